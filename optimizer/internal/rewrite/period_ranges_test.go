package rewrite

import (
	"math"
	"testing"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func TestPeriodRangesMeanWhatTheirComparisonsDo(t *testing.T) {
	const day = scalar.MicrosPerDay
	monday := scalar.DaysFromCivil(2024, 1, 1) // which starts every kind of period
	at := op.NewColumn("at", op.Timestamp)
	batch := vector.NewBatch([]op.Column{at})
	for _, value := range []op.Value{nil, int64(math.MaxInt64), int64(-math.MaxInt64)} {
		batch.AppendRow([]op.Value{value})
	}
	for _, after := range []int64{0, day / 24, day, 7 * day, 31 * day, 91 * day, 366 * day} {
		batch.AppendRow([]op.Value{monday*day + after})
		batch.AppendRow([]op.Value{monday*day + after - 1})
	}
	comparisons := [][]op.Expr{{&op.Cast{Arg: at.Ref(), To: op.Date}, &op.Literal{Of: op.Date, Value: monday}}}
	for unit := range periodLengths {
		period := &op.Call{
			Func: "date_trunc", Args: []op.Expr{&op.Literal{Of: op.Text, Value: unit}, at.Ref()}, Result: op.Timestamp,
		}
		comparisons = append(comparisons, []op.Expr{period, &op.Literal{Of: op.Timestamp, Value: monday * day}})
		within := op.Predicate(op.Less, period, &op.Literal{Of: op.Timestamp, Value: monday*day + 1})
		if _, ok := compareByPeriodRange(within); ok {
			t.Errorf("%s was rewritten", op.Format(within))
		}
	}
	for _, args := range comparisons {
		for _, f := range []op.Func{op.Less, op.LessOrEqual, op.Equal, op.NotEqual, op.GreaterOrEqual, op.Greater} {
			original := op.Predicate(f, args...)
			ranges, ok := compareByPeriodRange(original)
			if !ok {
				t.Fatalf("%s was not rewritten", op.Format(original))
			}
			both, err := eval.NewProjection([]op.Column{at}, []op.Expr{original, ranges})
			if err != nil {
				t.Fatal(err)
			}
			results, err := both.Eval(batch, nil)
			for i := range batch.Len {
				if err != nil || results[0].Value(i) != results[1].Value(i) {
					t.Fatalf("%s and %s differ at %v (%v)", op.Format(original), op.Format(ranges), batch.Row(i), err)
				}
			}
		}
	}
}
