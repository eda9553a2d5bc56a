package pgcatalog_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/testing/golden"
)

// Opening a broken table, or listing a broken platform, gives a warning. Each case lists those that its query touches.
func TestOnlyWhatIsAskedForIsOpened(t *testing.T) {
	f := newFixture(t)
	f.write("broken.parquet", "not Parquet")
	f.write("bad.db", "not SQLite")
	lo.Must0(f.Connect("down", "sqlite:"+filepath.Join(f.dir, "bad.db")))
	golden.Cases(t, "testdata/opened.txt", func(t *testing.T, query string) string {
		rows := answer(t, f.Context, query)
		return fmt.Sprint(rows, "\ntouched: ", f.warnedOf())
	})
}

// A LIMIT hides a table from the conditions above it, so the same query over limited tables gives the right rows.
func TestNarrowingChangesNoAnswer(t *testing.T) {
	f := newFixture(t)
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	term := func() string {
		return pick("c.relname = 'people'", "c.relname LIKE 'pe%'", "c.relname IS NULL", "c.relkind = 'v'",
			"a.attnum = 1", "true",
			"a.attrelid = 'pets'::regclass", "a.attrelid IS NULL", "coalesce(a.attrelid, 0) <> 'names'::regclass",
			"c.relnamespace IN (SELECT oid FROM <pg_namespace> n WHERE nspname = 'shop')",
			"a.attrelid NOT IN (SELECT oid FROM <pg_class> d WHERE relname = 'people')",
			"a.attrelid = (SELECT max(oid) FROM <pg_class> d WHERE relname = 'people')",
			"EXISTS (SELECT 1 FROM <pg_attribute> b WHERE b.attrelid = c.oid AND attname = 'city')")
	}
	condition := func() string {
		form := pick("%s AND %s", "(%s OR %s)", "(NOT %s AND %s)", "CASE WHEN %s THEN %s ELSE a.attnum > 1 END")
		return fmt.Sprintf(form, term(), term())
	}
	tables := func(form string) *strings.Replacer {
		return strings.NewReplacer("<pg_class>", fmt.Sprintf(form, "pg_class"),
			"<pg_attribute>", fmt.Sprintf(form, "pg_attribute"), "<pg_namespace>", fmt.Sprintf(form, "pg_namespace"))
	}
	direct, limited := tables("%s"), tables("(SELECT * FROM %s LIMIT 100000)")
	for range 150 {
		columns := pick("<pg_attribute>", "(SELECT attrelid, max(attnum) AS attnum FROM <pg_attribute> x GROUP BY 1)",
			"(SELECT attrelid, rank() OVER ("+pick("", "PARTITION BY attrelid")+" ORDER BY attname) AS attnum "+
				"FROM <pg_attribute> x)")
		query := fmt.Sprintf("SELECT count(*), sum(c.oid), sum(a.attrelid * a.attnum) FROM <pg_class> c %s JOIN %s a "+
			"ON a.attrelid = c.oid AND %s WHERE %s",
			pick("", "LEFT", "RIGHT", "FULL"), columns, pick("true", "c.relname = 'pets'", "a.attnum = 2"), condition())
		want := answer(t, f.Context, limited.Replace(query))
		if strings.HasPrefix(want, "error") {
			t.Fatalf("%s\n%s", query, want)
		}
		wantAnswer(t, f.Context, direct.Replace(query), want)
	}
}

// BenchmarkManyFiles runs the kinds of query with which psql finds and describes one of 2,000 files.
func BenchmarkManyFiles(b *testing.B) {
	f := newFixture(b)
	for i := range 2000 {
		f.write(fmt.Sprintf("t%d.csv", i), "id\n1\n")
	}
	oid := answer(b, f.Context, "SELECT 't7'::regclass::oid")
	const classes = "SELECT nspname, relname FROM pg_class c LEFT JOIN pg_namespace n ON n.oid = relnamespace WHERE "
	for _, c := range []struct{ name, query string }{
		{"query", "SELECT * FROM t7"},
		{"list", classes + "pg_table_is_visible(c.oid)"},
		{"find", classes + "relname ~ '^(t7)$' AND pg_table_is_visible(c.oid)"},
		{"describe", "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = " + oid},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				lo.Must(f.SQL(c.query).Collect(b.Context()))
			}
		})
	}
}
