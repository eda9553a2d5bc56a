package pgcatalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/job/pgcatalog"
	"github.com/wayang/wayang/internal/testing/golden"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlite"
)

// fixture has the files people and pets, the view names, and a database shop with the tables people and orders.
type fixture struct {
	*wayang.Context
	dir string

	mu       sync.Mutex
	warnings []string
}

func newFixture(t testing.TB, options ...wayang.Option) *fixture {
	f := &fixture{dir: t.TempDir()}
	f.Context = wayang.New(append(options, wayang.WithOpener(sqlite.Open, "sqlite"), wayang.WithWarnings(f.warn))...)
	t.Cleanup(func() { lo.Must0(f.Close()) })
	f.write("people.csv", "id,name,born\n1,Ada,1815-12-10\n")
	f.write("pets.csv", "owner,weight\n1,4.5\n")
	f.AddFolder(f.dir)
	f.AddView("names", "SELECT name FROM people")
	lo.Must0(f.Connect("shop", "sqlite:"+filepath.Join(t.TempDir(), "shop.db")))
	lo.Must0(f.SQL("SELECT 1::bigint AS id, 'Oslo' AS city").ToTable("shop.people", wayang.Replace).Run(t.Context()))
	lo.Must0(f.SQL("SELECT 1::bigint AS id").ToTable("shop.orders", wayang.Replace).Run(t.Context()))
	return f
}

func (f *fixture) write(name, content string) {
	lo.Must0(os.WriteFile(filepath.Join(f.dir, name), []byte(content), 0o600))
}

func (f *fixture) warn(message string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.warnings = append(f.warnings, message)
}

// warnedOf returns what the warnings since the last call say cannot be opened or listed.
func (f *fixture) warnedOf() []string {
	var names []string
	for _, warning := range f.warnings {
		names = append(names, regexp.MustCompile(`^(?:the columns of|platform) (\S+)`).FindStringSubmatch(warning)[1])
	}
	f.warnings = nil
	slices.Sort(names)
	return slices.Compact(names)
}

// answer returns a line for each row of a query, or the first line of its error.
func answer(t testing.TB, c *wayang.Context, query string, args ...any) string {
	result, err := c.SQL(query, args...).Collect(t.Context())
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return "error: " + regexp.MustCompile(`\S*(\.go:\d+: |/)`).ReplaceAllString(first, "")
	}
	lines := lo.Map(result.Rows, func(row []any, _ int) string { return strings.TrimSpace(fmt.Sprintln(row...)) })
	return strings.Join(lines, "\n")
}

func wantAnswer(t *testing.T, c *wayang.Context, query, want string) {
	t.Helper()
	if got := answer(t, c, query); got != want {
		t.Errorf("%s\ngave %q, want %q", query, got, want)
	}
}

func TestAnswers(t *testing.T) {
	f := newFixture(t)
	golden.Cases(t, "testdata/answers.txt", func(t *testing.T, query string) string {
		return answer(t, f.Context, query)
	})
}

func TestEveryTableCanBeRead(t *testing.T) {
	f := newFixture(t)
	tables := answer(t, f.Context, "SELECT oid::regclass FROM pg_class WHERE oid < 16384")
	for table := range strings.FieldsSeq(tables) {
		result, err := f.SQL("SELECT * FROM " + table).Collect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for _, field := range result.Fields {
			if field.Type.Kind == operators.KindNull {
				t.Errorf("%s.%s has no type", table, field.Name)
			}
		}
	}
	if count := len(strings.Fields(tables)); count < 100 {
		t.Errorf("there are only %d system tables: %s", count, tables)
	}
}

func TestNoArgumentBreaksAFunction(t *testing.T) {
	f := newFixture(t)
	awkward := []string{
		"NULL", "''", "'pets'", "-1", "1700", "1.5", "true", "ARRAY[NULL]::text[]", "ARRAY[1]", "'pets'::regclass",
	}
	for _, name := range new(pgcatalog.System).Names() {
		for i, first := range awkward {
			args := []string{first, awkward[(i*3+1)%len(awkward)], awkward[(i*7+2)%len(awkward)]}
			for count := range 1 + len(args) {
				query := fmt.Sprintf("SELECT %q(%s)", name, strings.Join(args[:count], ", "))
				if got := answer(t, f.Context, query); strings.Contains(got, "panic") {
					t.Errorf("%s: %s", query, got)
				}
			}
		}
	}
}

func TestOIDsDependOnlyOnNames(t *testing.T) {
	const oids = "SELECT 'pets'::regclass::oid, 'shop.orders'::regclass::oid, 'shop'::regnamespace::oid"
	f := newFixture(t)
	before := answer(t, f.Context, oids)
	for i := range 20000 { // of which some have the same hash
		f.AddView(fmt.Sprint("view", i), "SELECT 1")
	}
	wantAnswer(t, f.Context, oids, before)
	wantAnswer(t, f.Context, "SELECT count(*) - count(DISTINCT oid), max(oid) < 2 ^ 31 FROM pg_class", "0 true")
}

func TestAFileWinsOverTheBareNameOfASystemTable(t *testing.T) {
	f := newFixture(t)
	f.write("pg_settings.csv", "own\n7\n")
	wantAnswer(t, f.Context, "SELECT * FROM pg_settings", "7")
	wantAnswer(t, f.Context, "SELECT 'pg_catalog.pg_settings'::regclass", "pg_catalog.pg_settings")
}

func TestSearchPath(t *testing.T) {
	shop := newFixture(t).With(wayang.WithSearchPath("$user", "public", "shop"))
	wantAnswer(t, shop, "SELECT current_schema, current_schemas(true)", "shop [pg_catalog shop fs]")
	wantAnswer(t, shop, "SELECT oid::regclass FROM pg_class WHERE relname = 'people' ORDER BY oid::regclass::text",
		"fs.people\npeople")
	wantAnswer(t, shop, "SELECT attname FROM pg_attribute WHERE attrelid = 'people'::regclass AND attnum = 2", "city")
}

func TestGrantsHideTables(t *testing.T) {
	f := newFixture(t)
	pets := answer(t, f.Context, "SELECT 'pets'::regclass::oid")
	f.AddView("listing", "SELECT relname FROM pg_class WHERE oid > 16384")
	c := f.With(wayang.WithGrants("fs.names", "fs.listing"))
	wantAnswer(t, c, "SELECT * FROM listing ORDER BY 1", "listing\nnames")
	wantAnswer(t, c, "SELECT nspname FROM pg_namespace WHERE oid > 16384", "fs")
	wantAnswer(t, c, "SELECT column_name FROM information_schema.columns ORDER BY 1", "name\nrelname")
	wantAnswer(t, c, "SELECT to_regclass('pets'), pg_get_viewdef('names'), current_schemas(false)", "<nil> <nil> [fs]")
	wantAnswer(t, c, "SELECT "+pets+"::regclass, has_table_privilege("+pets+", 'SELECT')", pets+" <nil>")
}

func TestSession(t *testing.T) {
	var changes sync.Map
	c := newFixture(t).With(wayang.WithSession(wayang.Session{
		User: "Ann", ProcessID: 42,
		Settings: func() []wayang.Setting { return []wayang.Setting{{Name: "DateStyle", Value: "ISO, MDY"}} },
		Set: func(name, value string, _ bool) (string, error) {
			changes.Store(name, value)
			return strings.ToUpper(value), nil
		},
	}))
	wantAnswer(t, c, "SELECT user, pg_backend_pid(), current_setting('datestyle'), 10::regrole", `Ann 42 ISO, MDY "Ann"`)
	wantAnswer(t, c, "SELECT setting FROM pg_settings WHERE name = 'DateStyle'", "ISO, MDY")
	const set = "SELECT set_config('timezone', 'utc', false)"
	lo.Must(c.Prepare(t.Context(), set))
	if _, changed := changes.Load("timezone"); changed {
		t.Error("preparing set_config carried it out")
	}
	wantAnswer(t, c, set, "UTC")
}

func TestParameterTypes(t *testing.T) {
	statement, err := newFixture(t).Prepare(t.Context(), `SELECT 1 FROM pg_class
		WHERE oid = $1 AND oid = ANY ($2::oid[]) AND oid = $3::regclass AND relkind = $4 AND pg_table_size($5) > 0`)
	if err != nil {
		t.Fatal(err)
	}
	oid, text := operators.OID, operators.Text
	want := []operators.Type{oid, operators.List(oid), text, operators.Letter, text}
	for i, param := range statement.Params {
		if !param.Type.Equal(want[i]) {
			t.Errorf("parameter %s is %s %s", param.Name, param.Type, param.Type.Alias())
		}
	}
}
