//go:build duckdb

package duckdb_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	capi "github.com/duckdb/duckdb-go-bindings"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/platforms/duckdb"
)

// file makes a database as another program would.
func file(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "test.duckdb")
	var db capi.Database
	var conn capi.Connection
	var result capi.Result
	lo.Must0(capi.Open(path, &db) == capi.StateSuccess && capi.Connect(db, &conn) == capi.StateSuccess)
	defer capi.Close(&db)
	defer capi.Disconnect(&conn)
	defer capi.DestroyResult(&result)
	if capi.Query(conn, script, &result) != capi.StateSuccess {
		t.Fatal(capi.ResultError(&result))
	}
	return path
}

func connect(t *testing.T, path string) *wayang.Context {
	c := wayang.New(wayang.WithOpener(duckdb.Open, "duckdb"), wayang.WithPlacement("db"))
	lo.Must0(c.Connect("db", "duckdb:"+path))
	t.Cleanup(func() { lo.Must0(c.Close()) })
	return c
}

// answer returns a query's rows as CSV on one line without the header, or its error.
func answer(t *testing.T, c *wayang.Context, sql string) string {
	var text strings.Builder
	if err := c.SQL(sql).ToWriter(&text, "csv").Run(t.Context()); err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(strings.Split(strings.TrimSpace(text.String()), "\n")[1:], "; ")
}

func TestTablesAsPeopleHaveThem(t *testing.T) {
	c := connect(t, file(t, `
		CREATE TABLE words AS SELECT s COLLATE nocase AS s FROM (VALUES ('a'), ('B'), ('A')) v(s);
		CREATE SCHEMA other;
		CREATE VIEW other.odd AS SELECT 200::UTINYINT AS u, 5::HUGEINT AS h, 'b'::ENUM('b', 'a') AS e, [[1], NULL] AS l,
			'00000000-0000-0000-0000-000000000001'::UUID AS id, {a: 1} AS record, 'infinity'::DATE AS never;
		CREATE TABLE floats AS SELECT f::DOUBLE AS f FROM (VALUES ('1'), ('-0.0'), ('NaN')) v(f);
		CREATE TABLE repeats AS SELECT (range % 2)::VARCHAR AS s FROM range(200000)`))
	for query, want := range map[string]string{
		"SELECT s FROM words ORDER BY s":                                  "A; B; a",
		"SELECT count(DISTINCT s), max(s) FROM words WHERE s <> 'b'":      "3,a",
		"SELECT count(*) FROM words a JOIN words b USING (s)":             "3",
		"SELECT s FROM words WHERE s LIKE 'a%' GROUP BY s":                "a",
		"SELECT u, h, e, cardinality(l), id FROM db.other.odd":            "200,5,b,2,00000000-0000-0000-0000-000000000001",
		"SELECT u FROM db.other.odd WHERE e < 'a'":                        "200",
		"SELECT record FROM db.other.odd":                                 "STRUCT(a INTEGER)",
		"SELECT never FROM db.other.odd":                                  "infinity",
		"SELECT f FROM floats ORDER BY f":                                 "-0; 1; NaN",
		"SELECT sum(CASE WHEN s <> '0' THEN 1 / s::int END) FROM repeats": "100000",
		"SELECT sum(1 / s::int) FROM repeats WHERE s <> '0'":              "100000",
		"SELECT count(CASE WHEN s = '2' THEN 1 / 0 END) FROM repeats":     "0",
	} {
		if got := answer(t, c, query); got != want && (!strings.HasPrefix(got, "error: ") || len(want) < 15 || !strings.Contains(got, want)) {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	if _, err := c.SQL("SELECT 1 / s::int FROM repeats").Collect(t.Context()); !errors.Is(err, scalar.ErrDivisionByZero) {
		t.Error(err)
	}
}

func TestUUIDsAndEnums(t *testing.T) {
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	c := connect(t, file(t, `CREATE TYPE status AS ENUM ('new', 'it''s, paid', 'done');
		CREATE TABLE t (id UUID, s status, ids UUID[], ss status[]);
		INSERT INTO t VALUES ('`+id+`', 'done', ['`+id+`'], ['new']), (NULL, 'it''s, paid', NULL, NULL)`))
	for _, target := range []string{"db.t", "db.copied"} {
		if err := c.Table("db.t").ToTable(target, wayang.Replace).Run(t.Context()); err != nil {
			t.Error(err)
		}
	}
	for query, want := range map[string]string{
		"SELECT s FROM t ORDER BY s":                               `"it's, paid"; done`,
		"SELECT max(s), count(DISTINCT s) FROM t WHERE s > 'new'":  "done,2",
		"SELECT s FROM t WHERE id = '" + strings.ToUpper(id) + "'": "done",
		"SELECT id, ids[1], ss[1] FROM copied WHERE s = 'done'":    id + "," + id + ",new",
	} {
		if got := answer(t, c, query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}

func TestFilesAreReadByDuckDBOnlyWhereItAgrees(t *testing.T) {
	dir := t.TempDir()
	file(t, fmt.Sprintf(`
		COPY (SELECT 'NaN'::DOUBLE AS a, 'x' AS b UNION ALL SELECT 1, '') TO '%[1]s/plain.parquet';
		COPY (SELECT '1969-12-31 23:59:59.9999995'::TIMESTAMP_NS AS a, 1 AS b) TO '%[1]s/nanos.parquet';
		COPY (SELECT 1 AS a, 2 AS b) TO '%[1]s/partitioned' (FORMAT parquet, PARTITION_BY b)`, dir))
	many := "a,b\n" + strings.Repeat("1,x\n", 50_000)
	for name, test := range map[string]struct {
		content string
		sample  int
		itself  bool
	}{
		"plain.parquet": {itself: true}, "nanos.parquet": {}, "partitioned": {},
		"plain.csv":      {"a,b\n1.5,\"x,\"\"y\"\"\nz\"\n,\"\"\n-2, \n3,\n", 0, true},
		"times.tsv":      {"a\tb\n2024-01-31\t2024-01-31T12:00:00.5\n\t\n", 0, true},
		"headless.csv":   {"1,true\n2,false", 0, true},
		"marked.csv":     {"\ufeff1,2\n3,4\n", 0, true},
		"grouped.csv":    {"a;b\n1.234,5;x\n", 0, false},
		"late_quote.csv": {"a,b\n1,x\n2, \"y\"\n", 0, false},
		"blank.csv":      {"a,b\n1,x\n\n2,y\n", 0, false},
		"sampled.csv":    {many, 0, false},
		"checked.csv":    {many, -1, true},
	} {
		path, c := filepath.Join(dir, name), connect(t, "")
		if test.content != "" {
			lo.Must0(os.WriteFile(path, []byte(test.content), 0o600))
		}
		c.AddFiles("t", path, wayang.ReadOptions{SampleRows: test.sample})
		const query = "SELECT DISTINCT * FROM t ORDER BY 1, 2"
		plan := lo.Must(c.SQL(query).To(wayang.Discard).Explain(t.Context()))
		got, want := answer(t, c, query), answer(t, c.With(wayang.WithPlacement("go")), query)
		if got != want || strings.HasPrefix(got, "error") || strings.Contains(plan.String(), "FROM read_") != test.itself {
			t.Errorf("%s: got %s, want %s, by\n%s", name, got, want, plan)
		}
	}
	c := connect(t, "")
	c.AddFolder(dir)
	c.AddFiles("floats", filepath.Join(dir, "plain.parquet"))
	if got := answer(t, c, "SELECT b FROM floats WHERE a > 5"); got != "x" {
		t.Errorf("NaN is the largest float, but got %q", got)
	}
}

func TestNoExtensionIsLoadedAndNoFileIsMadeByARead(t *testing.T) {
	c := connect(t, file(t, "CREATE VIEW v AS SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"))
	if got := answer(t, c, "SELECT * FROM v"); got != "false; false" {
		t.Errorf("the settings are %s", got)
	}
	missing := filepath.Join(t.TempDir(), "missing.duckdb")
	for path, want := range map[string]string{"../../pipelines/data/shop.db": "not a DuckDB file", missing: "no such file"} {
		if got := answer(t, connect(t, path), "SELECT * FROM db.customers"); !strings.Contains(got, want) {
			t.Errorf("%s: %s", path, got)
		}
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("a read made the file")
	}
}

func TestPlatformsOnOneFileShareIt(t *testing.T) {
	path := file(t, "CREATE TABLE t (n INTEGER)")
	first, second := connect(t, path), connect(t, path)
	before := answer(t, second, "SELECT count(*) FROM t")
	lo.Must0(first.SQL("SELECT 1 AS n").ToTable("db.t", wayang.Append).Run(t.Context()))
	if after := answer(t, second, "SELECT count(*) FROM t"); before != "0" || after != "1" {
		t.Errorf("got %s and then %s", before, after)
	}
}

func TestInfinitiesAndNanoseconds(t *testing.T) {
	c := connect(t, file(t, `CREATE TABLE t (id INTEGER, d DATE, n TIMESTAMP_NS);
		INSERT INTO t VALUES (1, 'infinity', '2026-01-01 00:00:00.000000001'), (2, '2026-01-01', '-infinity')`))
	rows := c.SQL("SELECT *, md5('a')::uuid AS u FROM t")
	for _, mode := range []wayang.WriteMode{wayang.Create, wayang.Append} {
		if err := rows.ToTable("db.copied", mode).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	for query, want := range map[string]string{
		"SELECT DISTINCT d + 1, n + INTERVAL '1 day' FROM copied ORDER BY 1": "2026-01-02,-infinity; " +
			"infinity,2026-01-02 00:00:00.000000001",
		"SELECT id FROM t WHERE n = '2026-01-01 00:00:00.000000001'":                                         "1",
		"SELECT count(*) FROM t WHERE n < d":                                                                 "2",
		"SELECT extract(year FROM d), n::date FROM t ORDER BY id LIMIT 1":                                    "Infinity,2026-01-01",
		"SELECT data_type FROM information_schema.columns WHERE table_name = 'copied' AND column_name = 'u'": "uuid",
	} {
		if got := answer(t, c, query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
}
