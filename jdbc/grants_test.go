package jdbc_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	mysqldriver "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/mysql"
	"github.com/wayang/wayang/platforms/sqlite"
)

func noticesTo(text *strings.Builder) pgconn.NoticeHandler {
	return func(_ *pgconn.PgConn, notice *pgconn.Notice) { text.WriteString(notice.Message) }
}

// newMySQLDatabase makes a database for the test, and returns its URL. It is on the server that a variable names.
func newMySQLDatabase(t *testing.T, variable, name string) string {
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	server, config := lo.Must(url.Parse(os.Getenv(variable))), mysqldriver.NewConfig()
	config.Net, config.Addr, config.User = "tcp", server.Host, server.User.Username()
	config.Passwd, _ = server.User.Password()
	admin := sql.OpenDB(lo.Must(mysqldriver.NewConnector(config)))
	lo.Must(admin.Exec("CREATE DATABASE " + name + " CHARACTER SET utf8mb4"))
	t.Cleanup(func() {
		lo.Must(admin.Exec("DROP DATABASE " + name))
		admin.Close()
	})
	server.Path = name
	return server.String()
}

// world is a server whose account sees the same as in any other world. All that is hidden differs: the names of tables,
// columns and platforms end in the world's mark, and so do the values in rows that its views leave out.
type world struct {
	doors   []door
	notices strings.Builder
	views   []string
}

// newWorld has hidden tables in files and in the database at a URL. That runs what it can, if forced.
func newWorld(t *testing.T, mark string, hiddenRows int, database string, forced bool) *world {
	marked := strings.NewReplacer("#", mark).Replace
	options := []wayang.Option{
		wayang.WithOpener(sqlite.Open, "sqlite"), wayang.WithOpener(mysql.Open, "mysql"),
		wayang.WithTableFormat(delta.Format),
	}
	if forced {
		options = append(options, wayang.WithPlacement("db"))
	}
	grants := map[string][]string{"ann": {"teas", "db.prices"}}
	w := new(world)
	sources := []string{"vault#", "lake#", "db.vault#"}
	shapes := []string{
		"SELECT id, code# AS code FROM % WHERE owner# = 'ann'",
		"SELECT id, code# AS code FROM % WHERE lower(upper(lower(reverse(owner#)))) = 'nna'", // which a planner would test last
		"SELECT id, code# AS code FROM % v JOIN db.staff# s ON v.owner# = s.name",
		"SELECT id, code# AS code FROM %, db.staff# WHERE owner# = name",
		"SELECT id, code# AS code FROM % WHERE owner# IN (SELECT name FROM db.staff#)",
		"SELECT id, code# AS code FROM % GROUP BY 1, 2 HAVING min(owner#) = 'ann'",
		"SELECT n AS id, (SELECT max(code#) FROM % WHERE id = n) AS code FROM generate_series(1, 3) n",
		"SELECT id, (code#::int + 0)::text AS code FROM % WHERE lower(reverse(owner#)) = 'nna'",
		"SELECT * FROM inner# UNION ALL SELECT id, code# FROM % WHERE owner# = 'nobody'",
	}
	for i := range len(sources) * len(shapes) {
		w.views = append(w.views, fmt.Sprint("v", i))
	}
	grants["ann"] = slices.Concat(grants["ann"], w.views, []string{"broken", "failing", "torn", "odd"})
	f := newFixture(t, jdbc.Config{Accounts: map[string]string{"ann": secretHash}, Grants: grants}, options...)
	wc := f.wayang.With(wayang.WithPlacement(""))
	lo.Must0(wc.Connect("db", database))
	lo.Must0(wc.Connect(marked("hr#"), "sqlite:"+filepath.Join(t.TempDir(), "hr.db")))

	rows := wc.SQL(marked(`SELECT n::int AS id, (n * 10)::text AS code#, 'ann' AS owner# FROM generate_series(1, 3) n
		UNION ALL SELECT -n::int + 1, 'secret#', 'bob#' FROM generate_series(1, ?) n`), hiddenRows)
	setUp := []*wayang.Job{
		rows.ToFile(filepath.Join(f.dir, marked("vault#.csv"))),
		rows.ToFile(filepath.Join(f.dir, marked("lake#")), wayang.WriteOptions{Format: "delta"}),
		rows.ToTable(marked("db.vault#"), wayang.Create), rows.ToTable(marked("hr#.pay#"), wayang.Create),
		wc.SQL("SELECT 'ann' AS name").ToTable(marked("db.staff#"), wayang.Create),
		wc.SQL("SELECT 1 AS id, 10 AS price").ToTable("db.prices", wayang.Create),
	}
	for _, job := range setUp {
		lo.Must0(job.Run(t.Context()))
	}
	f.write(marked("torn#.csv"), marked("id,code\n1,2\n\"secret#"))
	lo.Must0(os.Mkdir(filepath.Join(f.dir, marked("odd#")), 0o750))
	f.write(marked("odd#/a#.csv"), marked("id,code,x#\n1,10,3\n"))
	f.write(marked("odd#/b#.csv"), "id,code\n2,20\n") // which is warned of
	for i, view := range w.views {
		wc.AddView(view, marked(strings.ReplaceAll(shapes[i/len(sources)], "%", sources[i%len(sources)])))
	}
	for name, query := range map[string]string{
		"inner#": "SELECT id, code# AS code FROM db.vault# WHERE owner# LIKE '%nn'", "broken": "SELECT id, cod# FROM vault#",
		"failing": "SELECT id, code# AS code FROM vault# WHERE code#::int > 0", "torn": "SELECT * FROM torn#",
		"odd": "SELECT id, code::text FROM odd#",
	} {
		wc.AddView(marked(name), marked(query))
	}
	w.doors = f.doors("ann", "secret", &w.notices)
	return w
}

var varying = regexp.MustCompile(`[\d.]+ ?(ns|µs|ms|s)\b`)

// answer returns all that a client learns from a statement, apart from times and the order of rows.
func (w *world) answer(t *testing.T, listener int, statement string) string {
	w.notices.Reset()
	rows, err := readAll(t.Context(), w.doors[listener].DB, statement)
	lines := lo.Map(rows, func(row []any, _ int) string { return fmt.Sprintf("%s", row) })
	slices.Sort(lines)
	return varying.ReplaceAllString(fmt.Sprint(lines, err, w.notices.String()), "TIME")
}

// randomStatement returns a statement, and whether it must succeed.
func randomStatement(random *rand.Rand, views []string) (statement string, succeeds bool) {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	if random.IntN(4) == 0 {
		name := pick("", "", "fs.", "FS.", "db.", "db.public.", `"db.public".`, "wayang.fs.", "wayang.db.", "hrqq.", "hrq.") +
			pick("vaultqq", "VAULTQQ", `"vaultqq"`, "vault", "vaultq", "lakeqq", "innerqq", "payqq", "pay", "staff", "cheap")
		return strings.ReplaceAll(pick(
			"SELECT * FROM %", "EXPLAIN SELECT * FROM %", "SELECT * FROM % FOR VERSION AS OF 0", "SELECT * FROM '%.csv'",
			"SELECT '%'::regclass", "SELECT to_regclass('%')", "SELECT has_table_privilege('%', 'SELECT')", "DESCRIBE %",
			"SHOW CREATE TABLE %", "SHOW COLUMNS FROM %", "WITH w AS (SELECT 1) SELECT * FROM v0, %", "TABLE %",
			"SELECT pg_get_viewdef('%')", "SELECT pg_relation_size('%')", "COPY % TO STDOUT",
		), "%", name), false
	}
	fallible := pick("CAST(v.code AS DECIMAL(9, 0))", "CAST(v.code AS DECIMAL(9, 0)) + 1", "100 / v.id", "ln(v.id)", "sqrt(v.id)")
	statement = strings.ReplaceAll(pick(
		"SELECT id FROM @ v WHERE % > 5", "SELECT count(*) FROM @ v WHERE v.id < 3 AND % > 5", "SELECT max(%) > 0 FROM @ v",
		"SELECT v.id FROM @ v, db.prices p WHERE % = p.price", "SELECT v.id FROM @ v JOIN @ w ON % = w.id",
		"SELECT p.id FROM db.prices p LEFT JOIN @ v ON % = p.price", "SELECT count(*) FROM @ v GROUP BY % HAVING min(%) > 0",
		"SELECT id FROM db.prices p WHERE EXISTS (SELECT 1 FROM @ v WHERE % = p.price)",
		"SELECT id FROM db.prices WHERE price IN (SELECT % FROM @ v)", "SELECT id FROM @ v ORDER BY %, id LIMIT 1",
		"SELECT (SELECT count(*) FROM @ v WHERE % > p.id) FROM db.prices p",
		"WITH w AS (SELECT id, % AS x FROM @ v) SELECT a.id FROM w a, w b WHERE a.x = b.x AND a.x > 0",
		"SELECT id FROM (SELECT * FROM @ a UNION ALL SELECT * FROM @ b) v WHERE % > 5",
		"SELECT id FROM (SELECT DISTINCT id, code FROM @ a) v WHERE % > 5", "SELECT id FROM @ v WHERE v.code = '10' OR v.id < 1",
		"SELECT id FROM @ v WHERE v.code = 'secretqq' AND v.id < 1 + 1",
	), "%", fallible)
	for strings.Contains(statement, "@") {
		statement = strings.Replace(statement, "@", pick(views...), 1)
	}
	return pick("", "", "", "", "EXPLAIN ", "EXPLAIN ANALYZE ") + statement, true
}

// fixedStatements ask about the catalog, or fail. Each listener takes some of them.
var fixedStatements = []string{
	"SHOW DATABASES", "SHOW FULL TABLES", "SHOW TABLES FROM db", "SHOW TABLES FROM hrqq", "SHOW TABLE STATUS", "USE hrqq",
	"SHOW CREATE TABLE v0", "SHOW CREATE VIEW v0", "DESCRIBE v2", "DESCRIBE broken", "SHOW WARNINGS",
	"SELECT * FROM information_schema.schemata", "SELECT * FROM information_schema.tables",
	"SELECT * FROM information_schema.columns", "SELECT * FROM information_schema.views", "SELECT * FROM pg_views",
	"SELECT * FROM pg_catalog.pg_class", "SELECT * FROM pg_catalog.pg_namespace", "SELECT * FROM pg_catalog.pg_attribute",
	"SELECT pg_get_viewdef('v0')", "SELECT 'hrqq'::regnamespace", "SELECT pg_relation_size('v0')",
	"SELECT * FROM broken", "SELECT * FROM failing", "SELECT * FROM torn", "SELECT * FROM odd", "SHOW WARNINGS",
	"EXPLAIN SELECT * FROM odd", "EXPLAIN ANALYZE SELECT * FROM failing", "EXPLAIN SELECT count(*) FROM teas, db.prices",
	"SELECT owner FROM v0", "SELECT ownerqq FROM v0", "SELECT vaultqq.id FROM v0", "SELECT * FROM v1 FOR VERSION AS OF 0",
	"SELECT count(*) FROM v0 ERROR WITHIN 5%", "SELECT id + 'x' FROM v2", "SELECT row_to_json(v0) FROM v0",
	"SET search_path = hrqq, db", "SELECT * FROM payqq", "SELECT * FROM vaultqq", "SELECT current_schema()",
	"SET search_path = DEFAULT",
}

// turn is a statement to one listener, and its answer.
type turn struct {
	protocol, statement, answer string
	succeeds                    bool
}

func (w *world) interview(t *testing.T, seed uint64) (turns []turn) {
	ask := func(listener int, statement string, succeeds bool) {
		turns = append(turns, turn{w.doors[listener].protocol, statement, w.answer(t, listener, statement), succeeds})
	}
	for listener := range w.doors {
		for _, statement := range fixedStatements {
			ask(listener, statement, false)
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range 210 {
		statement, succeeds := randomStatement(random, w.views)
		ask(i%len(w.doors), statement, succeeds)
	}
	return turns
}

// If two servers that differ in all that is hidden answer alike, then no answer tells of what is hidden.
func TestNoStatementRevealsWhatIsNotGranted(t *testing.T) {
	name := fmt.Sprint("test_", rand.Uint64()) // which clients see, so the worlds have it in turn
	postgres := func(t *testing.T) string { return newDatabase(t).url }
	for seed, test := range []struct {
		name   string
		create func(*testing.T) string
		forced bool
	}{
		{"postgres, by cost", postgres, false},
		{"postgres", postgres, true},
		{"sqlite", func(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "db") }, true},
		{"mysql", func(t *testing.T) string { return newMySQLDatabase(t, "WAYANG_TEST_MYSQL", name) }, true},
		{"mariadb", func(t *testing.T) string { return newMySQLDatabase(t, "WAYANG_TEST_MARIADB", name) }, true},
	} {
		var one, other []turn
		t.Run(test.name, func(t *testing.T) {
			one = newWorld(t, "qq", 1, test.create(t), test.forced).interview(t, uint64(seed))
		})
		t.Run(test.name+", another world", func(t *testing.T) {
			other = newWorld(t, "zzz", 40, test.create(t), test.forced).interview(t, uint64(seed))
			for i, e := range one {
				if e != other[i] {
					t.Errorf("over %s, %s\ngives %.2000s\n   or %.2000s", e.protocol, e.statement, e.answer, other[i].answer)
				} else if e.succeeds && !strings.HasSuffix(e.answer, "<nil>") {
					t.Errorf("over %s, %s\nfails: %s", e.protocol, e.statement, e.answer)
				}
			}
		})
	}
}

// The database's view fails for any row but one, and so shows whether a condition has reached it.
func TestHarmlessConditionsPassAViewsBarrier(t *testing.T) {
	d, f := newDatabase(t), newFixture(t, jdbc.Config{})
	lo.Must(d.admin.Exec(t.Context(), "CREATE VIEW mined AS SELECT n, 1 / (n = 7)::int AS x FROM numbers"))
	lo.Must0(f.wayang.Connect("db", d.url))
	f.wayang.AddView("v", "SELECT n, x FROM db.mined WHERE n < 100")
	ann := f.wayang.With(wayang.WithGrants("v"))
	result, err := ann.SQL("SELECT x FROM v WHERE 10 / x > 1 AND n = 14 / 2").Collect(t.Context())
	if err != nil || fmt.Sprint(result.Rows) != "[[1]]" {
		t.Error(result, err)
	}
	_, err = ann.SQL("SELECT x FROM v WHERE 10 / x > 1").Collect(t.Context())
	expect(t, "the error", fmt.Sprint(err), "division by zero; the details are withheld, as they may tell of what is not granted")
}
