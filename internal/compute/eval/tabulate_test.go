package eval

import (
	"math/rand/v2"
	"testing"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A single row is never tabulated, so it gives the wanted result.
func TestTabulatedResultsAreThoseOfSingleRows(t *testing.T) {
	const day = scalar.MicrosPerDay
	text := func(s string) expr { return &operators.Literal{Of: operators.Text, Value: s} }
	span := func(s operators.Span) expr { return &operators.Literal{Of: operators.Interval, Value: s} }
	call := func(f operators.Func, args ...expr) expr { return must(operators.NewCall(f, args...)) }
	instant, number := operators.NewColumn("t", operators.Timestamp), operators.NewColumn("n", operators.Integer)
	ts, n, ten := instant.Ref(), number.Ref(), must(operators.ParseValue(operators.AnyDecimal, "10"))
	exprs := []expr{
		must(operators.NewCast(n, operators.Text, false)), call("chr", n), call("repeat", text("ab"), n),
		call(operators.Divide, &operators.Literal{Of: operators.AnyDecimal, Value: ten}, n),
		call("time_bucket", span(operators.Span{Months: 1}), ts),
		call("time_bucket", span(operators.Span{Micros: 90 * scalar.MicrosPerMinute}), ts),
		call("time_bucket", span(operators.Span{Micros: 90 * scalar.MicrosPerSecond}), ts),
		call("date_trunc", text("week"), ts), call("date_trunc", text("hour"), ts),
	}
	for unit := range dateFields {
		if e, err := operators.NewCall(operators.Extract, text(unit), ts); err == nil {
			exprs = append(exprs, e)
		}
	}
	for letter := range percentFields() {
		exprs = append(exprs, call("strftime", ts, text("%"+string(letter))))
	}
	for name := range timeFields() {
		exprs = append(exprs, call("to_char", ts, text(name)))
	}
	input, random := []operators.Column{instant, number}, rand.New(rand.NewPCG(1, 2))
	var batches []*vector.Batch
	for _, spread := range []int64{day / 24, day / 24, 3 * day, 40 * day, day / 24, 1000 * day} {
		b, start := vector.NewBatch(input), random.Int64N(4*day)-2*day
		for range 300 {
			b.AppendRow(values{start + random.Int64N(spread), random.Int64N(20)*2 + 1 - 2*int64(len(batches)/4)})
		}
		for _, v := range b.Columns {
			v.SetNull(7)
			v.Ints[7] = -1 << 40
		}
		batches = append(batches, b)
	}
	for _, e := range exprs {
		whole, single := must(NewProjection(input, []expr{e})), must(NewProjection(input, []expr{e}))
		for _, b := range batches {
			got, err := whole.Eval(b, nil)
			failed := false
			for i := range b.Len {
				want, wantErr := single.Eval(b, []int32{int32(i)})
				failed = failed || wantErr != nil
				if err == nil && wantErr == nil && got[0].Value(i) != want[0].Value(0) {
					t.Fatalf("%s of %v is %v, want %v", operators.Format(e), b.Row(i), got[0].Value(i), want[0].Value(0))
				}
			}
			if failed != (err != nil) {
				t.Fatalf("%s: got the error %v", operators.Format(e), err)
			}
		}
	}
}

func TestTabulatedTextsFormADictionary(t *testing.T) {
	input := []operators.Column{operators.NewColumn("n", operators.Integer)}

	for values, want := range map[int64]vector.Layout{5: vector.Dictionary, 1000: vector.Strings} {
		p := must(NewProjection(input, []expr{must(operators.NewCast(input[0].Ref(), operators.Text, false))}))
		b := vector.NewBatch(input)
		for i := range int64(1000) {
			b.AppendRow([]operators.Value{values + i%values})
		}
		if got := must(p.Eval(b, nil))[0].Layout; got != want {
			t.Errorf("%d values give the layout %d, want %d", values, got, want)
		}
	}
}
