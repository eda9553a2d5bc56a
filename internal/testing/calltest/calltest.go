// Package calltest compares a platform's scalar functions and casts with those of Go, in few jobs. It is for engines
// on which each job is slow.
package calltest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

type sample struct {
	of    operators.Type
	texts []string
}

// awkward has values of each type at which an engine's functions could part from Go's.
var awkward = []sample{
	{operators.Text, []string{"", "a", "aab ", "É_é%ß", "😀\uffff", "\uffff", "aÿb日", "ǅİ", " a a"}},
	{operators.SmallInt, []string{"0", "-32768", "3"}},
	{operators.Integer, []string{"0", "1", "2", "-2", "2147483647"}},
	{operators.BigInt, []string{"0", "2", "-1", "9007199254740993", "9223372036854775807", "-9223372036854775808"}},
	{operators.Decimal(4, 4), []string{"0", "0.5", "-0.9999"}},
	{operators.Decimal(18, 2), []string{"0", "0.07", "-2.5", "9999999999999999.99"}},
	{operators.Decimal(38, 2), []string{"0.07", "-1.5", "-1e30", "6e35"}},
	{operators.Decimal(38, 34), []string{"0", "1e-34", "-1234.5"}},
	{operators.Real, []string{"0.1", "-2.5", "3e38", "1e-45", "NaN"}},
	{operators.Double, []string{"0", "-0", "0.5", "-2.5", "1.005", "1e308", "5e-324", "NaN", "Infinity", "-Infinity"}},
	{operators.Boolean, []string{"true", "false"}},
	{operators.Bytes, []string{"", `\x00ff`, `\x00`, "a"}},
	{operators.Date, []string{
		"2024-01-31", "1969-12-31", "0001-03-15 BC", "2021-01-03", "294246-12-31", "infinity", "-infinity",
	}},
	{operators.Timestamp, []string{
		"2024-01-31 00:00:00", "1969-12-31 23:59:59.5", "4714-11-24 01:02:03 BC", "infinity",
	}},
	{operators.TimestampTZ, []string{"2024-12-31 23:59:59.999999+00", "1999-10-31 01:30:00+02", "-infinity"}},
	{operators.Time, []string{"00:00:00", "23:59:59.999999"}},
	{operators.Interval, []string{"1 mon", "-1 mon 31 days", "-1 year 2 days -03:04:05.6"}},
}

// trials is random rows with two columns of each type, and every call on them that the platform accepts.
type trials struct {
	platforms.Platform
	input *operators.Placeholder
	rows  [][]operators.Value
	calls []operators.Expr
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTrials(platform platforms.Platform) *trials {
	r := &trials{Platform: platform, input: &operators.Placeholder{}, rows: make([][]operators.Value, 300)}
	random := rand.New(rand.NewPCG(1, 1))
	awkward := lo.Filter(awkward, func(s sample, _ int) bool {
		input := &operators.Placeholder{Cols: []operators.Column{operators.NewColumn("value", s.of)}}
		return platform.Accepts(operators.Extend(input, operators.NewItem("result", operators.Int(1)))) == nil
	})
	for _, sample := range slices.Concat(awkward, awkward) {
		r.input.Cols = append(r.input.Cols, operators.NewColumn(sample.of.String(), sample.of))
		for i := range r.rows {
			var value operators.Value
			if at := random.IntN(len(sample.texts) + 1); at < len(sample.texts) {
				value = lo.Must(operators.ParseValue(sample.of, sample.texts[at]))
			}
			r.rows[i] = append(r.rows[i], value)
		}
	}
	refs := lo.Map(r.input.Cols, func(c operators.Column, _ int) operators.Expr { return c.Ref() })
	texts := func(values ...string) []operators.Expr {
		return lo.Map(values, func(v string, _ int) operators.Expr { return &operators.Literal{Of: operators.Text, Value: v} })
	}
	constants := append(texts("%a", "_", `%\_é\%_`, "a%b%"), operators.Int(1), operators.Int(-1))
	units := texts("epoch", "year", "quarter", "month", "week", "day", "doy", "dow", "isodow", "hour", "minute", "second")
	for i, a := range refs[:len(awkward)] {
		for _, b := range refs[len(awkward):] {
			r.add(operators.NewCast(a, b.Type(), false))
		}
		for _, f := range operators.ScalarFuncs() {
			r.add(operators.NewCall(f, a))
			r.add(operators.NewCall(f, a, refs[len(awkward)+i], a))
			r.add(operators.NewCall(f, a, refs[2], refs[len(awkward)+2]))
			for j, b := range slices.Concat(refs[len(awkward):], constants) {
				if i == j || a.Type().IsNumeric() != b.Type().IsNumeric() || a.Type().IsInstant() || random.IntN(5) == 0 ||
					j >= len(awkward) && !slices.Contains([]operators.Func{"=", "<>", "<", "<=", ">", ">="}, f) {
					r.add(operators.NewCall(f, a, b))
				}
			}
		}
		for _, unit := range units {
			r.add(operators.NewCall(operators.Extract, unit, a))
			r.add(operators.NewCall("date_trunc", unit, a))
		}
	}
	random.Shuffle(len(r.calls), func(i, j int) { r.calls[i], r.calls[j] = r.calls[j], r.calls[i] })
	r.addRarer(refs[:len(awkward)], texts("", "a", "é.", "😀%\uffff", " +12\n", "1.5", "\x011", "99999999999", "-32768"))
	return r
}

// addRarer adds calls that an engine may accept only with constants, and TRY_CAST.
func (r *trials) addRarer(refs, texts []operators.Expr) {
	span := &operators.Literal{Of: operators.Interval, Value: operators.Span{Months: 13, Days: -2, Micros: 1}}
	for _, a := range slices.Concat(refs, texts) {
		for _, b := range refs {
			r.add(operators.NewCast(a, b.Type(), true))
			if slices.Contains(texts, a) {
				r.add(operators.NewCast(a, b.Type(), false))
			}
		}
		r.add(operators.NewCall(operators.Add, a, span))
		r.add(operators.NewCall(operators.Subtract, a, span))
	}
	for _, f := range operators.ScalarFuncs() {
		for _, count := range []operators.Expr{operators.Int(0), operators.Int(2), operators.Int(5)} {
			r.add(operators.NewCall(f, refs[0], count))
			r.add(operators.NewCall(f, refs[0], operators.Int(2), count))
			r.add(operators.NewCall(f, refs[0], count, refs[0]))
			r.add(operators.NewCall(f, refs[0], texts[1], count))
		}
		for _, text := range texts[:4] {
			r.add(operators.NewCall(f, refs[0], text))
			r.add(operators.NewCall(f, refs[0], text, texts[2]))
		}
	}
}

func (r *trials) add(call operators.Expr, err error) {
	if err == nil && r.Accepts(operators.Extend(r.input, operators.NewItem("result", call))) == nil {
		r.calls = append(r.calls, call)
	}
}

func (r *trials) inGo(call operators.Expr, row []operators.Value) (operators.Value, error) {
	literals := map[operators.ColumnID]operators.Expr{}
	for i, c := range r.input.Cols {
		literals[c.ID] = &operators.Literal{Of: c.Type, Value: row[i]}
	}
	return eval.Constant(operators.Substitute(call, literals))
}

type oneBatch struct{ batch *vector.Batch }

func (r *oneBatch) Next(context.Context) (*vector.Batch, error) {
	batch := r.batch
	if r.batch = nil; batch == nil {
		return nil, io.EOF
	}
	return batch, nil
}

func (r *trials) run(t *testing.T, root *operators.Project, rows [][]operators.Value) (got [][]operators.Value, err error) {
	stage := &platforms.Stage{Root: root, Inputs: []*operators.Placeholder{root.Input.(*operators.Placeholder)}}
	input := vector.NewBatch(root.Input.Columns())
	for _, row := range rows {
		input.AppendRow(row)
	}
	session, err := r.Begin(t.Context(), platforms.Job{Stages: []*platforms.Stage{stage}})
	must(t, err)
	_, err = session.Run(t.Context(), stage, []platforms.Reader{&oneBatch{input}}, func(batch *vector.Batch) error {
		got = append(got, lo.Times(batch.Len, batch.Row)...)
		return nil
	})
	return got, errors.Join(err, session.Close(t.Context()))
}

// Values compares results: those of every call, or of a sample. One job computes many calls, each guarded by a column
// that says whether Go has a value for the row.
func Values(t *testing.T, platform platforms.Platform, every bool) {
	r := newTrials(platform)
	chunks := lo.Chunk(r.calls, 120)
	if t.Logf("%d calls", len(r.calls)); len(r.calls) == 0 {
		t.Fatal("the platform accepts no call")
	}
	if !every {
		chunks = chunks[:1]
	}
	for _, calls := range chunks {
		input := &operators.Placeholder{Cols: slices.Clone(r.input.Cols), Ordered: true}
		root, rows := &operators.Project{Input: input}, lo.Map(r.rows, func(row []operators.Value, _ int) []operators.Value {
			return slices.Clone(row)
		})
		want := make([][]operators.Value, len(rows))
		for _, call := range calls {
			succeeds := operators.NewColumn("succeeds", operators.Boolean)
			guarded := &operators.Case{
				Whens: []operators.When{{Condition: succeeds.Ref(), Then: call}}, Else: operators.NullOf(call.Type()),
			}
			input.Cols, root.Items = append(input.Cols, succeeds), append(root.Items, operators.NewItem("result", guarded))
			for i, row := range r.rows {
				value, err := r.inGo(call, row)
				rows[i], want[i] = append(rows[i], err == nil), append(want[i], value)
			}
		}
		got, err := r.run(t, root, rows)
		must(t, err)
		if len(got) != len(want) {
			t.Fatalf("got %d rows, want %d", len(got), len(want))
		}
		for j, call := range calls {
			for i := range want {
				if !same(call, got[i][j], want[i][j]) {
					t.Errorf("%s is %#v, want %#v", r.describe(call, r.rows[i]), got[i][j], want[i][j])
					break
				}
			}
		}
	}
}

// inexact functions may differ in their last digits.
var inexact = []operators.Func{"exp", "ln", "log10", "power", "cbrt", "sin", "cos", "tan", "asin", "acos", "atan"}

func same(e operators.Expr, got, want operators.Value) bool {
	x, isFloat := got.(float64)
	y, wantsFloat := want.(float64)
	call, isCall := e.(*operators.Call)
	return fmt.Sprint(got) == fmt.Sprint(want) ||
		isFloat && wantsFloat && isCall && slices.Contains(inexact, call.Func) && math.Abs(x/y-1) < 1e-14
}

func (r *trials) describe(call operators.Expr, row []operators.Value) string {
	return fmt.Sprintf("%s of %#v", operators.Format(call), r.operands(call, row))
}

func (r *trials) operands(call operators.Expr, row []operators.Value) []operators.Value {
	used := operators.ColumnsOf(call)
	return lo.Filter(row, func(_ operators.Value, i int) bool { return lo.HasKey(used, r.input.Cols[i].ID) })
}

// Failures compares errors. Each ends its job, so it tries at most one for each function and type of result.
func Failures(t *testing.T, platform platforms.Platform, every bool) {
	r := newTrials(platform)
	tried := map[string]bool{}
	for _, call := range r.calls {
		name := "cast"
		if call, ok := call.(*operators.Call); ok {
			name = string(call.Func)
		}
		for _, row := range r.rows[:40] {
			if slices.Contains(r.operands(call, row), nil) {
				continue // beside a NULL, an engine need not compute the operand that fails
			}
			_, err := r.inGo(call, row)
			want, _ := errors.AsType[*scalar.Condition](err)
			if kind := fmt.Sprint(name, call.Type().Kind, want); want != nil && !tried[kind] && (every || len(tried) < 2) {
				tried[kind] = true
				root := &operators.Project{Input: r.input, Items: []operators.Item{operators.NewItem("result", call)}}
				if got, err := r.run(t, root, [][]operators.Value{row}); !errors.Is(err, want) {
					t.Errorf("%s gave %v, %v; want %v", r.describe(call, row), got, err, want)
				}
			}
		}
	}
}
