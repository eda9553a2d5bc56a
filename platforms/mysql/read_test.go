package mysql_test

import (
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/databasetest"
	"github.com/wayang/wayang/internal/testing/mysqltest"
	"github.com/wayang/wayang/platforms"
)

// onEach runs a test on each server, in a database that a script has filled.
func onEach(t *testing.T, script string, test func(*testing.T, fixture)) {
	t.Parallel()
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		f := fixture{server: server, database: server.NewDatabase(t), t: t}
		f.database.Exec(t, script)
		f.DB = f.connect("")
		test(t, f)
	})
}

type fixture struct {
	databasetest.DB
	server   mysqltest.Server
	database mysqltest.Database
	t        *testing.T
}

func (f fixture) connect(options string) databasetest.DB {
	return engine(f.server).Connect(f.t, f.database.URL+options)
}

// givesAnywhere checks an answer both on the server and on go.
func (f fixture) givesAnywhere(query, want string) {
	f.t.Helper()
	f.Gives(query, want)
	onGo := f.DB
	onGo.Context = f.With(wayang.WithPlacement(platforms.Go))
	onGo.Gives(query, want)
}

func TestTypes(t *testing.T) {
	const script = `CREATE TABLE t (
		a TINYINT UNSIGNED, b SMALLINT UNSIGNED, c MEDIUMINT UNSIGNED, d INT(12) UNSIGNED ZEROFILL, e BIGINT UNSIGNED,
		flag BIT(1), bits BIT(10), long_bits BIT(64), y YEAR, f FLOAT, money DOUBLE(10,2), wide DECIMAL(65,10) ZEROFILL,
		size ENUM('small', 'it''s', '', 'large,x'), tags SET('a', 'b'), doc JSON, old VARCHAR(9) CHARACTER SET latin1,
		code CHAR(5), raw BINARY(2), moment TIMESTAMP(3) NULL, place POINT) ENGINE = MyISAM;
	INSERT INTO t VALUES (255, 65535, 16777215, 4294967295, 18446744073709551615, 1, 1023, 18446744073709551615, 2155,
		16777215, 0.1, 1234567890123456789012345678901234567890123.5, 'it''s', 'b,a', '{"a": [1, "é"]}', 'Größe €', 'ab',
		'a', '2038-01-19 03:14:07.5', point(1, 2));
	INSERT INTO t (a, e, y, size) VALUES (0, 0, 0, 'large,x'), (1, 1, 1901, 'small');
	CREATE VIEW v AS SELECT a, upper(old) AS loud FROM t`
	onEach(t, script, func(_ *testing.T, f fixture) {
		for values, want := range map[string]string{
			"a, b, c, d, e":                     "255,65535,16777215,4294967295,18446744073709551615",
			"a - 256, 0 - d, -e, d::text":       "-1,-4294967295,-18446744073709551615,4294967295",
			"e + 1, e > -1, e % 10":             "18446744073709551616,true,5",
			"flag, bits, long_bits, y, y = 155": "true,1023,18446744073709551615,2155,false",
			"f::double, money, money = 0.101":   "16777215,0.1,false",
			"wide, wide * 2 > 1":                "1234567890123456789012345678901234567890123.5000000000,true",
			"size, tags, doc::jsonb -> 'a'":     `it's,a,b,[1, "é"]`,
			"old, octet_length(old), old = '😀'": "Größe €,11,false",
			"code || '|', raw, moment":          `ab|,\x6100,2038-01-19 03:14:07.5+00`,
			"place":                             "error: place",
		} {
			f.givesAnywhere("SELECT "+values+" FROM db.t WHERE a = 255", want)
		}
		f.givesAnywhere("SELECT size FROM db.t ORDER BY size", "small; it's; large,x")
		f.givesAnywhere("SELECT y FROM db.t WHERE y < 70", "0")
		f.givesAnywhere("SELECT sum(e), max(e) FROM db.t", "18446744073709551616,18446744073709551615")
		f.givesAnywhere("SELECT loud FROM db.v WHERE a > 1", "GRÖßE €")
	})
}

func TestValuesThatNoTypeHolds(t *testing.T) {
	const script = `SET sql_mode = 'ALLOW_INVALID_DATES';
	CREATE TABLE t (id INT, zero DATE NOT NULL, part DATE, never DATETIME, stamp TIMESTAMP NULL, span TIME, flag TINYINT(1));
	INSERT INTO t VALUES (1, '2020-02-29', '0001-01-01', '9999-12-31 23:59:59', NULL, '24:00:00', 1),
		(2, '0000-00-00', '2020-00-05', '2021-02-31 10:00:00', 0, '30:00:00', 2)`
	onEach(t, script, func(_ *testing.T, f fixture) {
		for _, column := range []string{"zero", "part", "never", "stamp", "span", "flag"} {
			f.givesAnywhere("SELECT "+column+" AS other FROM db.t", "error: t."+column)
			f.givesAnywhere("SELECT count("+column+"), count(DISTINCT "+column+") FROM db.t", "error: t."+column)
		}
		f.Fails("t.zero", f.SQL("SELECT zero FROM db.t").ToTable("db.copy", wayang.Create))
		f.Gives("SELECT * FROM db.t WHERE id = 1", "1,2020-02-29,0001-01-01,9999-12-31 23:59:59,NULL,24:00:00,true")
		lenient := f.connect("&zero_dates=null&tinyint1=integer")
		lenient.Gives("SELECT zero, part, never, stamp, flag FROM db.t WHERE zero IS NULL", "NULL,NULL,NULL,NULL,2")
		lenient.Gives("SELECT count(*), min(part) FROM db.t WHERE zero < '2030-01-01'", "1,0001-01-01")
	})
}

func TestCollationsChangeNoAnswer(t *testing.T) {
	const script = `CREATE TABLE new (s VARCHAR(9), KEY (s));
	CREATE TABLE old (s VARCHAR(9) CHARACTER SET latin1, KEY (s));
	INSERT INTO new VALUES ('a'), ('A'), ('a '), ('á'), ('😀'), ('😁'), ('?'), ('B');
	INSERT INTO old VALUES ('a'), ('á'), ('?'), ('b');
	CREATE VIEW groups_of AS SELECT s, count(*) AS n FROM new GROUP BY s`
	onEach(t, script, func(_ *testing.T, f fixture) {
		for query, want := range map[string]string{
			"SELECT s FROM db.new ORDER BY s":                                                  "?; A; B; a; a ; á; 😀; 😁",
			"SELECT count(DISTINCT s), max(s) FROM db.new":                                     "8,😁",
			"SELECT s FROM db.new WHERE s IN ('a', '😀') ORDER BY s":                            "a; 😀",
			"SELECT s FROM db.old WHERE s IN ('á', '😀')":                                       "á",
			"SELECT count(*) FROM db.new WHERE NOT s = 'a'":                                    "7",
			"SELECT count(*) FROM db.new JOIN db.new AS same USING (s)":                        "8",
			"SELECT s FROM db.new JOIN db.old USING (s) ORDER BY s":                            "?; a; á",
			"SELECT s FROM db.old WHERE s NOT IN (SELECT s FROM db.new)":                       "b",
			"SELECT count(*) FROM db.new n WHERE EXISTS (SELECT 1 FROM db.old WHERE s < n.s)":  "7",
			"SELECT count(*) FROM db.new n WHERE EXISTS (SELECT 1 FROM db.old WHERE s >= n.s)": "6",
			"SELECT min(n) >= 3 FROM db.groups_of WHERE s IN ('a', 'A', 'á')":                  "true",
		} {
			f.givesAnywhere(query, want)
		}
	})
}

func TestTextKeysUseAnIndex(t *testing.T) {
	const script = `CREATE TABLE digits (d INT); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
	CREATE TABLE users (mail VARCHAR(20) CHARACTER SET latin1 PRIMARY KEY, n INT);
	INSERT INTO users SELECT concat('u', a.d, b.d, c.d), 1 FROM digits a, digits b, digits c;
	CREATE TABLE logins (mail VARCHAR(20)); INSERT INTO logins VALUES ('u123'), ('U124'); ANALYZE TABLE users, logins`
	onEach(t, script, func(t *testing.T, f fixture) {
		for _, query := range []string{
			"SELECT n FROM db.users WHERE mail = 'u123'",
			"SELECT n FROM db.users WHERE mail IN ('u123', 'U124')",
			"SELECT n FROM db.users JOIN db.logins USING (mail)",
		} {
			f.Gives(query, "1")
			plan, err := f.SQL(query).To(wayang.Discard).Explain(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			statement := strings.ReplaceAll(plan.Stages[0].Statement, "?", "'u123'")
			var serverPlan string
			if err := f.database.Admin.QueryRow("EXPLAIN FORMAT=JSON " + statement).Scan(&serverPlan); err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(serverPlan, `"key": "PRIMARY"`) {
				t.Errorf("%s uses no index:\n%s", statement, serverPlan)
			}
		}
	})
}

func TestLongTextIsSortedAndGroupedWhole(t *testing.T) {
	const script = `CREATE TABLE t (id INT, s TEXT);
	INSERT INTO t VALUES (1, concat(repeat('x', 20000), 'b')), (2, concat(repeat('x', 20000), 'a')), (3, 'y')`
	onEach(t, script, func(_ *testing.T, f fixture) {
		f.Gives("SELECT id FROM db.t ORDER BY s LIMIT 2", "2; 1")
		f.connect("").Gives("SELECT count(*) FROM (SELECT DISTINCT s FROM db.t) AS d", "3")
	})
}

func TestArithmeticAtTheEdges(t *testing.T) {
	const script = `CREATE TABLE t (zero INT, least BIGINT, half BIGINT, tiny DOUBLE, wide DECIMAL(38,0));
	INSERT INTO t VALUES (0, -9223372036854775808, -4611686018427387904, 1e-320, 99999999999999999999999999999999999999)`
	onEach(t, script, func(_ *testing.T, f fixture) {
		for value, want := range map[string]string{
			"half * 2, least / 1, least % -1": "-9223372036854775808,-9223372036854775808,0",
			"zero - least":                    "error: out of range",
			"least / -1":                      "error: out of range",
			"wide + 1":                        "error: out of range",
			"half::integer":                   "error: out of range",
			"tiny * 1e-9::double":             "error: out of range",
			"half % zero":                     "error: division by zero",
			"zero * -tiny":                    "-0",
		} {
			f.givesAnywhere("SELECT "+value+" FROM db.t", want)
		}
	})
}

func TestNullsMatchInAJoin(t *testing.T) {
	const script = `CREATE TABLE t (id INT, moment DATETIME(6));
	INSERT INTO t VALUES (1, NULL), (1, '2024-03-10'), (1, NULL), (1, '2020-01-01'), (1, NULL)`
	onEach(t, script, func(_ *testing.T, f fixture) {
		f.Gives("SELECT count(*) FROM db.t a JOIN db.t b ON a.id = b.id AND a.moment IS NOT DISTINCT FROM b.moment", "11")
	})
}

func TestWindowsOverOneRow(t *testing.T) {
	const script = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)"
	onEach(t, script, func(_ *testing.T, f fixture) {
		for call, want := range map[string]string{
			"count(*) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)":              "0",
			"lag(id) OVER w, lead(id) OVER w, nth_value(id, 2) OVER w, ntile(3) OVER w, sum(id) OVER w": "NULL,NULL,NULL,1,1",
		} {
			f.Gives("SELECT "+call+" FROM db.t WHERE id = 1 WINDOW w AS (ORDER BY id)", want)
			f.Gives("SELECT "+call+" FROM (SELECT min(id) AS id FROM db.t) AS one WINDOW w AS (ORDER BY id)", want)
		}
	})
}

// Values that the server lacks must not fail a job that could keep them elsewhere.
func TestInfinitiesStayOutside(t *testing.T) {
	onEach(t, "CREATE TABLE t (id INT); INSERT INTO t VALUES (1)", func(_ *testing.T, f fixture) {
		f.Gives(`SELECT id, f, d FROM db.t JOIN (
			SELECT n, repeat('NaN', n)::double AS f, repeat('infinity', n)::date AS d
			FROM generate_series(1, 1) n) AS v ON n = id ORDER BY f`, "1,NaN,infinity")
	})
}

func TestStatistics(t *testing.T) {
	const script = `CREATE TABLE t (id INT PRIMARY KEY, kind VARCHAR(5), day DATE, KEY (day));
	CREATE TABLE small (n INT); INSERT INTO small VALUES (1), (NULL)`
	onEach(t, script, func(t *testing.T, f fixture) {
		f.Succeeds(f.SQL(`SELECT n AS id, CASE WHEN n % 4 = 0 THEN 'rare' ELSE 'usual' END AS kind,
			DATE '2020-01-01' + n * 37 % 1000 AS day FROM generate_series(1, 4000) n`).ToTable("db.t", wayang.Append))
		f.database.Exec(t, "ANALYZE TABLE t")
		catalog := open(t, f.database.URL).(platforms.Catalog)
		statisticsOf := func(name string) *platforms.Statistics {
			table, err := catalog.Table(t.Context(), platforms.TableName{Name: name})
			if err != nil {
				t.Fatal(err)
			}
			statistics, err := catalog.Statistics(t.Context(), table)
			if err != nil {
				t.Fatal(err)
			}
			return statistics
		}
		large := statisticsOf("t")
		id, kind, day := large.Columns[0], large.Columns[1], large.Columns[2]
		if large.Rows < 2000 || large.Rows > 8000 || !id.Indexed || id.Max != int64(4000) || id.Correlation < 0.9 {
			t.Errorf("got %g rows, and for id %+v", large.Rows, id)
		}
		if kind.Indexed || kind.Distinct != 2 || len(kind.Common) != 2 || !day.Indexed || len(day.Histogram) == 0 {
			t.Errorf("got for kind %+v, and for day %+v", kind, day)
		}
		if small := statisticsOf("small"); !small.Exact || small.Rows != 2 || small.Columns[0].NullFraction != 0.5 {
			t.Errorf("got %+v", small)
		}
	})
}
