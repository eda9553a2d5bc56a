package wayang_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlite"
)

func expectNumerics(t *testing.T, table *wayang.Table, want string) {
	t.Helper()
	result, err := table.Collect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(result.Rows); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func runNumerics(t *testing.T, job *wayang.Job) {
	t.Helper()
	if err := job.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func withNumericSQLite(t *testing.T, options ...wayang.Option) *wayang.Context {
	c := wayang.New(append(options, wayang.WithOpener(sqlite.Open, "sqlite"))...)
	t.Cleanup(func() { c.Close() })
	path := filepath.Join(t.TempDir(), "n.db")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), c.Connect("db", "sqlite:"+path)); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestQuotientsAreExact(t *testing.T) {
	expectNumerics(t, wayang.New().SQL(`SELECT round(100.0 * 29 / 200), floor(0.3 / 0.1), round(avg(x)), avg(x),
		1.000000000123 ^ (-2147483648) FROM (VALUES (2), (3)) v (x)`),
		"[[15 3 3 2.5000000000000000 0.7678656556403084]]")
}

func TestNumericsAreWrittenEverywhere(t *testing.T) {
	c, folder := withNumericSQLite(t), t.TempDir()
	rows := c.SQL("SELECT 1.0 / 3 AS quotient, '0.76923076923076923077'::numeric AS stored")
	for name, want := range map[string]string{
		"a.csv":     "[[0.33333333333333333333 0.76923076923076923077]]",
		"a.jsonl":   "[[0.33333333333333333333 0.76923076923076923077]]",
		"a.parquet": "[[0.3333333333333333 0.76923076923076923077]]",
	} {
		path := filepath.Join(folder, name)
		runNumerics(t, rows.ToFile(path))
		var options wayang.ReadOptions
		if name != "a.parquet" {
			options.Types = map[string]operators.Type{"quotient": operators.AnyDecimal, "stored": operators.AnyDecimal}
		}
		expectNumerics(t, c.Read(path, options), want)
	}
	runNumerics(t, rows.Select("quotient").ToTable("db.made", wayang.Create))
	runNumerics(t, rows.Select("quotient").ToTable("db.made", wayang.Append))
	expectNumerics(t, c.SQL("SELECT * FROM db.made"), "[[0.3333333333333333] [0.3333333333333333]]")

}

func TestAnEngineWithoutNumericSumsAndDivides(t *testing.T) {
	c := withNumericSQLite(t, wayang.WithPlacement("db"))
	runNumerics(t, c.SQL("SELECT * FROM (VALUES (1, 2), (1, 3), (2, 7)) v (k, x)").ToTable("db.t", wayang.Create))
	averages := c.SQL("SELECT k, avg(x) FROM db.t WHERE x / 2.0 > 0.5 GROUP BY k ORDER BY k")
	expectNumerics(t, averages, "[[1 2.5000000000000000] [2 7.0000000000000000]]")
	plan, err := averages.To(wayang.Discard).Explain(t.Context())
	if err != nil || len(plan.Stages) != 1 || plan.Stages[0].Platform != "db" {
		t.Errorf("SQLite does not do all the work: %v\n%s", err, plan)
	}
	// As text, 17.5 would sort before 5.
	pinned := c.SQL("SELECT x / 0.4 AS q FROM db.t").Sort("q").Pin("db")
	expectNumerics(t, pinned, "[[5.0000000000000000] [7.5000000000000000] [17.5000000000000000]]")
}

func TestDecimalArithmetic(t *testing.T) {
	parse := func(text string) wayang.Decimal {
		d, err := wayang.ParseDecimal(text)
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
	a, b, large := parse("1.50"), parse("-0.7"), parse("1e40")
	quotient, err := a.Div(b)
	got := fmt.Sprint(a.Add(b), a.Sub(b), a.Mul(b), quotient, err, quotient.Round(2), b.Abs(), a.Neg(),
		a.Cmp(parse("1.5")), large.Add(a).Sub(large) == a, large.Float64())
	if want := "0.80 2.20 -1.050 -2.1428571428571429 <nil> -2.14 0.7 -1.50 0 true 1e+40"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := a.Div(wayang.Decimal{}); !errors.Is(err, platforms.ErrDivisionByZero) {
		t.Errorf("a division by zero gave %v", err)
	}
}
