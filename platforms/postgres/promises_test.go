package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/databasetest"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/postgres"
)

func withParameters(params string) databasetest.Engine {
	return databasetest.Engine{Open: postgres.Open, Cascades: true, Create: func(t *testing.T, script string) string {
		schema := pgtest.NewSchema(t)
		schema.Exec(t, script)
		return schema.URL + params
	}}
}

var usual = withParameters("")

func TestPromises(t *testing.T) { databasetest.Run(t, usual) }

func TestPromisesWithAPoolOfOne(t *testing.T) {
	databasetest.Run(t, withParameters("&pool_max_conns=1"))
}

const partitionedShop = `CREATE TABLE customers (id int PRIMARY KEY, name text) PARTITION BY RANGE (id);
	CREATE TABLE low PARTITION OF customers FOR VALUES FROM (0) TO (10);
	CREATE TABLE high PARTITION OF customers DEFAULT;
	CREATE VIEW listed AS TABLE customers;
	CREATE TABLE orders (customer int) PARTITION BY LIST (customer); CREATE TABLE all_orders PARTITION OF orders DEFAULT;
	INSERT INTO customers VALUES (1, 'a'), (2, 'b'); INSERT INTO orders VALUES (1);`

func TestCascadesThroughPartitionsAndViews(t *testing.T) {
	for _, referred := range []string{"customers", "low"} {
		db := usual.New(t, partitionedShop+
			"ALTER TABLE orders ADD FOREIGN KEY (customer) REFERENCES "+referred+" ON DELETE CASCADE")
		for _, target := range []string{"customers", "low", "listed"} {
			db.Fails("would change all_orders", db.Write(target+"(id, name)", wayang.Replace, "(2, 'x')"))
		}
		for _, target := range []string{"customers", "low"} {
			db.Succeeds(db.Write(target+"(id, name)", wayang.Replace, "(1, '"+target+"')"))
			db.Gives("SELECT * FROM customers, orders", "1,"+target+",1")
		}
	}
}

func TestATableThatRefersToItself(t *testing.T) {
	for _, action := range []string{"", "ON DELETE SET NULL"} {
		db := usual.New(t, `CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff `+action+`);
			CREATE TABLE desks (owner int REFERENCES staff ON DELETE CASCADE);
			INSERT INTO staff VALUES (1, NULL), (2, 1); INSERT INTO desks VALUES (2)`)
		db.Fails("foreign key", db.Write("staff(id, boss)", wayang.Replace, "(2, 1)"))
		db.Succeeds(db.Write("staff(id, boss)", wayang.Replace, "(2, 3), (3, NULL)"))
		db.Gives("SELECT * FROM staff, desks ORDER BY id", "2,3,2; 3,NULL,2")
	}
}

func TestChildrenByInheritanceAreNotWritten(t *testing.T) {
	db := usual.New(t, `CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child () INHERITS (parent);
		CREATE VIEW viewed AS TABLE parent`)
	db.Succeeds(db.Write("parent(id)", wayang.Replace, "(1)"), db.Write("child(id)", wayang.Append, "(2)"))
	db.Fails("would change child", db.Write("parent(id)", wayang.Replace, "(3)"))
	db.Fails("would change child", db.Write("viewed(id)", wayang.Replace, "(3)"))
	db.Fails("would change child", db.Write("parent(id)", wayang.Upsert, "(2)", "id"))
	db.Succeeds(db.Write("parent(id)", wayang.Upsert, "(1), (3)", "id"))
	db.Gives("SELECT id FROM parent ORDER BY id", "1; 2; 3")
}

// asNewRole runs a script in which $role is a role with no rights of its own, and connects as that role.
func asNewRole(t *testing.T, script string) databasetest.DB {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, "CREATE ROLE "+schema.Name)
	t.Cleanup(func() { schema.Exec(t, "DROP OWNED BY "+schema.Name+"; DROP ROLE "+schema.Name) })
	schema.Exec(t, strings.ReplaceAll("GRANT USAGE ON SCHEMA $role TO $role;"+script, "$role", schema.Name))
	return usual.Connect(t, schema.URL+"&role="+schema.Name)
}

func TestRowSecurity(t *testing.T) {
	db := asNewRole(t, `CREATE TABLE hidden (id int PRIMARY KEY); CREATE TABLE shown (id int);
		INSERT INTO hidden VALUES (1), (2); INSERT INTO shown VALUES (1);
		ALTER TABLE hidden ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON hidden USING (id > 1);
		ALTER TABLE shown ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON shown TO $role USING (true);
		CREATE VIEW viewed AS TABLE hidden; ALTER VIEW viewed OWNER TO $role; GRANT ALL ON hidden, shown TO $role`)
	db.Fails("row security may hide", db.Write("hidden(id)", wayang.Replace, "(3)"))
	db.Fails("row-level security", db.Write("viewed(id)", wayang.Replace, "(3)"))
	db.Succeeds(db.Write("hidden(id)", wayang.Upsert, "(3)", "id"), db.Write("shown(id)", wayang.Replace, "(3)"))
	db.Gives("SELECT * FROM hidden, shown ORDER BY 1", "2,3; 3,3")
}

func TestCascadeIntoATableThatTheRoleCannotRead(t *testing.T) {
	db := asNewRole(t, databasetest.Shop("ON DELETE CASCADE")+"; GRANT ALL ON customers TO $role")
	db.Fails("would change orders", db.Write("customers(id)", wayang.Replace, "(1)"))
	db.Succeeds(db.Write("customers(id)", wayang.Replace, "(1), (2)"))
}

func TestSnapshotWithoutTheRightToLock(t *testing.T) {
	db := asNewRole(t, `CREATE TABLE t AS SELECT 1 AS a, 2 AS b; CREATE MATERIALIZED VIEW m AS SELECT 3 AS c;
		GRANT SELECT (a) ON t TO $role; GRANT SELECT ON m TO $role`)
	db.Context = db.With(wayang.WithPlacement(platforms.Go))
	db.Gives("SELECT a, c FROM t, m", "1,3")
}

// TRUNCATE would empty a table even for a snapshot that is older.
func TestTruncateWaitsForTheJob(t *testing.T) {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, "CREATE TABLE a AS SELECT 1::bigint AS n; CREATE TABLE b AS SELECT 2 AS m; SET lock_timeout = 20")
	db := usual.Connect(t, schema.URL)
	type number struct{ N int64 }
	first := wayang.Map(wayang.FromTable[number](db.Table("a")), func(n number) number {
		if _, err := schema.Admin.Exec(t.Context(), "TRUNCATE b"); err == nil {
			t.Error("the table was truncated")
		}
		return n
	})
	if got := db.Answer(first.Table().CrossJoin(db.Table("b"))); got != "1,2" {
		t.Error(got)
	}
	schema.Exec(t, "RESET lock_timeout")
}

func TestJobsOnTwoSmallPoolsDoNotDeadlock(t *testing.T) {
	db := withParameters("&pool_max_conns=1").New(t, "CREATE TABLE t AS SELECT generate_series(1, 30000) AS n; ANALYZE t")
	url := withParameters("&pool_max_conns=1").Create(t, "CREATE TABLE t AS SELECT generate_series(1, 30000) AS n")
	c := db.With(wayang.WithPlacement(""), wayang.WithOpener(postgres.Open, "postgres"))
	if err := c.Connect("other", url); err != nil {
		t.Fatal(err)
	}
	var jobs sync.WaitGroup
	for _, names := range [][2]string{{"db.t", "other.t"}, {"other.t", "db.t"}} {
		jobs.Go(func() {
			for range 5 {
				few := c.Table(names[0]).Filter("n % 10000 = 0").ExpectRows(10)
				if got := db.Answer(few.JoinUsing(c.Table(names[1]), "n").Aggregate("count(*)")); got != "3" {
					t.Error(got)
				}
			}
		})
	}
	jobs.Wait()
}

func TestTextIsReadAsCopyReadsIt(t *testing.T) {
	db := usual.New(t, `CREATE DOMAIN code AS bit(3); CREATE DOMAIN short AS varchar(2)[];
		CREATE TABLE t (b bit(3), v varbit(3), bs bit(3)[], d code, c char(2), cs varchar(2)[], s short, ns int[],
			j jsonb, raw bytea, span interval, host inet);
		CREATE VIEW shown AS SELECT t::text AS whole FROM t`)
	for column, text := range map[string]string{
		"b": "10101", "v": "10101", "bs": "{10101}", "d": "10", "c": "abc", "cs": "{abc}", "s": "{abc}", "ns": "{1.5}",
	} {
		db.Fails("SQLSTATE 22", db.Write("t("+column+")", wayang.Append, "('"+text+"')"))
	}
	db.Succeeds(db.Write("t(b, v, bs, d, c, cs, s, ns, j, raw, span, host)", wayang.Append,
		`('101', '1', '{101}', '111', 'ab', '{ab}', '{ab}', '{1,2}', '[1]', '\x01', '1 day', '10.0.0.1')`))
	db.Gives("SELECT whole FROM shown", `(101,1,{101},111,ab,{ab},{ab},"{1,2}",[1],"\\x01","1 day",10.0.0.1)`)
}

func TestIdentityColumnsTakeGivenValues(t *testing.T) {
	db := usual.New(t, `CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, k text UNIQUE,
		twice int GENERATED ALWAYS AS (id * 2) STORED); CREATE TABLE u (id int REFERENCES t); `)
	db.Succeeds(db.Write("t(id, k)", wayang.Append, "(7, 'a')"), db.Write("u(id)", wayang.Append, "(7)"))
	db.Succeeds(db.Write("t(id, k)", wayang.Upsert, "(7, 'a'), (8, 'b')", "k"))
	db.Fails("cannot change the column id", db.Write("t(id, k)", wayang.Upsert, "(9, 'b')", "k"))
	db.Succeeds(db.Write("t(id, k)", wayang.Replace, "(7, 'c')"))
	db.Gives("SELECT * FROM t", "7,c,14")
}

func TestNotNullIsTrustedOnlyWhereItIsEnforced(t *testing.T) {
	db := usual.New(t, `CREATE TABLE parent (n int NOT NULL); CREATE TABLE child () INHERITS (parent);
		INSERT INTO parent VALUES (1); CREATE TABLE probe AS SELECT 5 AS n;
		ALTER TABLE child ALTER n DROP NOT NULL;
		INSERT INTO child VALUES (NULL)`)
	for _, platform := range []string{"db", platforms.Go} {
		db.Context = db.With(wayang.WithPlacement(platform))
		db.Gives("SELECT count(*) FROM probe WHERE n NOT IN (SELECT n FROM parent)", "0")
		db.Gives("SELECT count(n), count(*) FILTER (WHERE n IS NULL) FROM parent", "1,1")
	}
}

func TestArraysMeanTheSameEverywhere(t *testing.T) {
	db := usual.New(t, `CREATE TABLE t (a int[], s varchar[]);
		INSERT INTO t VALUES ('[0:1]={1,2}', '[0:0]={x}'), ('{1,2}', '{x}'), ('{}', NULL);
		CREATE TABLE odd AS SELECT '{{1},{2}}'::int[] AS grid, '{NaN}'::numeric[] AS nan, '{infinity}'::date[] AS never`)
	for _, platform := range []string{"db", platforms.Go} {
		db.Context = db.With(wayang.WithPlacement(platform))
		db.Gives("SELECT count(*) FROM t WHERE a = ARRAY[1, 2] AND s = ARRAY['x']", "2")
		db.Gives("SELECT count(DISTINCT a), sum(a[1]), count(s[1]) FROM t", "2,2,2")
		db.Gives("SELECT count(*) FROM t x JOIN t y USING (a)", "5")
		db.Gives("SELECT cardinality(grid) FROM odd", "error: several dimensions")
		db.Gives("SELECT cardinality(nan) FROM odd", "1")
		db.Gives("SELECT cardinality(never) FROM odd", "1")
	}
}

func TestStatisticsOfEqualAndOfCloseValues(t *testing.T) {
	db := usual.New(t, `CREATE TABLE t (x float8, y float8, d numeric(4,1), big bigint, n int);
		INSERT INTO t SELECT 0.1, n, 0.1, 100000000 + n, n FROM unnest('{3,4,6,7,3,4,6,7}'::int[]) n;
		INSERT INTO t VALUES (NULL, 9, NULL, 1, NULL)`)
	onGo := db.With(wayang.WithPlacement(platforms.Go))
	for _, function := range []string{"covar_pop", "covar_samp", "corr", "regr_slope", "regr_intercept", "regr_r2"} {
		for _, args := range []string{"x, y", "y, x", "x, x", "d, y", "y, d", "big, x", "d, n", "n, d", "big, n", "n, -big"} {
			query := fmt.Sprintf("SELECT %[1]s(%[2]s), %[1]s(%[2]s) FILTER (WHERE n > 99) FROM t", function, args)
			db.Gives(query, db.Answer(onGo.SQL(query)))
		}
	}
}

func TestCancellingEndsAWaitForALock(t *testing.T) {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, "CREATE TABLE t AS SELECT 1 AS n")
	db := usual.Connect(t, schema.URL+"&pool_max_conns=1")
	schema.Exec(t, "BEGIN; LOCK TABLE t IN SHARE MODE")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := db.Write("t(n)", wayang.Replace, "(2)").Run(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
	schema.Exec(t, "ROLLBACK")
	db.Gives("SELECT n FROM t", "1")
}

func TestJobsThatCreateOneTableAtOnce(t *testing.T) {
	db := usual.New(t, "SELECT 1")
	rows := db.SQL("SELECT n, -n AS m FROM generate_series(1, 20000) n").Pin(platforms.Go).Select("m, n, m AS again")
	var jobs sync.WaitGroup
	for range 3 {
		jobs.Go(func() { db.Succeeds(rows.Pin(platforms.Go).ToTable("db.t", wayang.Append)) })
	}
	jobs.Wait()
	db.Gives("SELECT count(*), max(m), max(n), min(again) FROM t", "60000,-1,20000,-20000")
	failing := db.SQL("SELECT 1 / (n - 19999) AS n FROM generate_series(1, 20000) n").Pin(platforms.Go)
	db.Fails("division by zero", failing.ToTable("db.u", wayang.Create))
	if _, err := rows.Pin(platforms.Go).ToTable("db.u", wayang.Create).Analyze(t.Context()); err != nil {
		t.Error(err)
	}
	db.Gives("SELECT * FROM db.u", "error: unknown table")
}
