package wayang_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

// catalogContext has two good files, a broken one and a view. It collects its warnings.
func catalogContext(t *testing.T) (*wayang.Context, *[]string) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"people.csv": "id,name,born\n1,Ada,1815-12-10\n2,Alan,1912-06-23\n", "pets.csv": "owner,weight\n1,4.5\n",
		"broken.parquet": "not Parquet",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	warnings := new([]string)
	c := wayang.New(wayang.WithWarnings(func(message string) { *warnings = append(*warnings, message) }))
	c.AddFolder(dir)
	c.AddView("names", "SELECT name FROM people")
	return c, warnings
}

func wantText(t *testing.T, table *wayang.Table, want string) {
	t.Helper()
	result, err := table.Collect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(result.Rows); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func fieldsText(fields []wayang.Field) string {
	var parts []string
	for _, field := range fields {
		parts = append(parts, field.Name+" "+field.Type.String())
	}
	return strings.Join(parts, ", ")
}

func TestPrepare(t *testing.T) {
	c, _ := catalogContext(t)
	statement, err := c.Prepare(t.Context(),
		"SELECT name, id + $3 AS n FROM people WHERE born > :since ORDER BY 1 LIMIT $1")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fieldsText(statement.Params), "1 BIGINT, 2 TEXT, 3 BIGINT, since DATE"; got != want {
		t.Errorf("got the parameters %s, want %s", got, want)
	}
	if got, want := fieldsText(statement.Fields), "name TEXT, n BIGINT"; got != want || !statement.HasLimit {
		t.Errorf("got the fields %s, want %s and a limit", got, want)
	}
	wantText(t, statement.Table(5, nil, 10, wayang.Params{"since": "1900-01-01"}), "[[Alan 12]]")
	wantText(t, statement.Table(1, nil, 20, wayang.Params{"since": "1800-01-01"}), "[[Ada 21]]")

	if _, err := c.Prepare(t.Context(), "SELECT $1 FROM peple"); !errors.Is(err, wayang.ErrUnknownTable) {
		t.Errorf("got %v, want an unknown table", err)
	}
}

func TestExplainAnalyzeRunsOnlyWithItsJob(t *testing.T) {
	c, _ := catalogContext(t)
	var calls atomic.Int64
	if err := wayang.AddFunction(c, "counted", func(n int64) (int64, error) { return n + calls.Add(1), nil }); err != nil {
		t.Fatal(err)
	}
	statement, err := c.Prepare(t.Context(), "EXPLAIN ANALYZE SELECT counted(id) FROM people")
	if err != nil || !statement.Analyze || fieldsText(statement.Fields) != "plan TEXT" {
		t.Fatalf("got %+v, %v", statement, err)
	}
	table := statement.Table()
	_, fieldsErr := table.Fields(t.Context())
	_, planErr := table.To(wayang.Discard).Explain(t.Context())
	if err := errors.Join(fieldsErr, planErr); err != nil || calls.Load() != 0 {
		t.Fatalf("describing made %d calls, and gave %v", calls.Load(), err)
	}
	result, err := table.Collect(t.Context())
	if err != nil || calls.Load() != 2 || !strings.Contains(fmt.Sprint(result.Rows), "people") {
		t.Errorf("running made %d calls, and gave %v, %v", calls.Load(), result, err)
	}
}

func TestInformationSchema(t *testing.T) {
	c, warnings := catalogContext(t)
	wantText(t, c.SQL("SELECT catalog_name, schema_name FROM information_schema.schemata"), "[[wayang fs]]")
	wantText(t, c.SQL("SELECT table_name, table_type FROM information_schema.tables ORDER BY 1"),
		"[[broken BASE TABLE] [names VIEW] [people BASE TABLE] [pets BASE TABLE]]")
	const columns = "SELECT column_name, data_type FROM information_schema.columns WHERE "
	wantText(t, c.SQL(columns+"table_name = $1 ORDER BY ordinal_position", "people"),
		"[[id bigint] [name text] [born date]]")
	wantText(t, c.SQL(columns+"table_name IN ('names', 'pets') ORDER BY 1"),
		"[[name text] [owner bigint] [weight numeric]]")
	if len(*warnings) > 0 {
		t.Errorf("a table that no query asked about was opened: %v", *warnings)
	}
	wantText(t, c.SQL(`SELECT t.table_name, count(column_name) FROM information_schema.tables t
		LEFT JOIN information_schema.columns USING (table_schema, table_name) GROUP BY 1 ORDER BY 1`),
		"[[broken 0] [names 1] [people 3] [pets 2]]")
	if len(*warnings) != 1 || !strings.Contains((*warnings)[0], "fs.broken") {
		t.Errorf("got the warnings %v, want one about the broken file", *warnings)
	}
	if _, err := c.SQL(columns + "table_name = 'broken'").Collect(t.Context()); err == nil {
		t.Error("the broken file has columns")
	}
	c.AddView("codes", "SELECT 'a'::char(3) AS code, NULL::uuid AS id, 1.5::decimal(4, 2) AS rate")
	wantText(t, c.SQL(`SELECT data_type, character_maximum_length, numeric_scale FROM information_schema.columns
		WHERE table_name = 'codes' ORDER BY ordinal_position`), "[[character 3 <nil>] [uuid <nil> <nil>] [numeric <nil> 2]]")
}

func TestSearchPathAndCatalogName(t *testing.T) {
	c, _ := catalogContext(t)
	var scans int
	robots := wayang.SystemTable{
		Fields: []wayang.Field{{Name: "name", Type: operators.Text}},
		Rows: func(_ context.Context, wanted func(column, value string) bool) (rows [][]operators.Value, _ error) {
			scans++
			for _, name := range []string{"Robby", "Talos"} {
				if wanted("name", name) {
					rows = append(rows, []operators.Value{name})
				}
			}
			return rows, nil
		},
	}
	lab := c.With(wayang.WithSystemTables("lab", map[string]wayang.SystemTable{"people": robots}),
		wayang.WithSearchPath("nowhere", "lab"), wayang.WithCatalogName("demo"))
	if _, err := lab.Prepare(t.Context(), "SELECT * FROM people"); err != nil || scans != 0 {
		t.Fatalf("preparing made %d scans, and gave %v", scans, err)
	}
	wantText(t, lab.SQL("SELECT name FROM people WHERE name > 'S'"), "[[Talos]]")
	wantText(t, lab.SQL("SELECT min(name) FROM names"), "[[Ada]]") // a view keeps its meaning
	wantText(t, lab.SQL("SELECT min(name) FROM demo.fs.people"), "[[Ada]]")
	wantText(t, lab.SQL("SELECT demo.fs.pets.owner, fs.pets.owner FROM pets"), "[[1 1]]")
	wantText(t, c.SQL("SELECT min(name) FROM people"), "[[Ada]]")
}
