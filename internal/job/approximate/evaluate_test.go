package approximate

import (
	"math/rand/v2"
	"testing"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// TestIntervalsHoldEveryValue compares the interval of an expression with what the engine computes at points in it.
func TestIntervalsHoldEveryValue(t *testing.T) {
	columns := []operators.Column{operators.NewColumn("a", operators.BigInt), operators.NewColumn("b", operators.BigInt)}
	rows := sql.NewRelation(&operators.Values{Cols: columns}, columns)
	random := rand.New(rand.NewPCG(3, 4))
	for _, text := range []string{
		"a + b", "a - b", "-a * b", "a / b", "a % b", "a / 2.5", "(a / 3.0)::integer", "(a / 7.0)::decimal(9, 1)",
		"abs(a)", "power(a, 2)", "power(a, 3)", "sqrt(a)", "ln(a)", "exp(a)", "floor(a / 3.0)", "round(a / 7.0, 1)",
		"trunc(a / 7.0)", "round(a, -1)", "least(a, b)", "greatest(a, b, 2)", "coalesce(a, b)", "coalesce(a, b, 50)",
		"nullif(a, b)", "a < b", "a >= b", "a = b", "a <> b", "NOT a > 0", "a > 0 AND b > 0", "a > 0 OR b > 0",
		"a IS NULL", "(a > b)::integer", "CASE WHEN a > b THEN a WHEN b > 3 THEN 100 END", "a IN (1, b)",
	} {
		e, err := new(sql.Binder).Expr(t.Context(), rows, compiler.Source{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		for range 300 {
			ranges, values := map[operators.ColumnID]interval{}, definitions{}
			for _, column := range columns {
				low, width := random.Int64N(21)-10, random.Int64N(3)*random.Int64N(6)
				x, value := between(float64(low), float64(low), float64(low+width)), operators.Int(low+random.Int64N(width+1))
				x.null = []certainty{no, no, maybe, yes}[random.IntN(4)]
				if x.null == yes || x.null == maybe && random.IntN(2) == 0 {
					value.Value = nil
				}
				ranges[column.ID], values[column.ID] = x, value
			}
			x := evaluator{known: func(e operators.Expr) (interval, bool) {
				ref, isRef := e.(*operators.Ref)
				if !isRef {
					return interval{}, false
				}
				return ranges[ref.Column.ID], true
			}}.evaluate(e)
			at := operators.Substitute(e, values)
			value, err := eval.Constant(at)
			if err == nil && !holds(x, constant(e.Type(), value)) {
				t.Fatalf("%s is %v, outside %+v, for %+v", operators.Format(at), value, x, ranges)
			}
		}
	}
}

func holds(x, value interval) bool {
	const noise = 1e-9
	if value.null == yes {
		return x.null != no
	}
	return x.null != yes && x.low <= value.low+noise*(1+value.magnitude()) && value.high <= x.high+noise*(1+value.magnitude())
}
