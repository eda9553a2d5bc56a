package approximate

import (
	"fmt"
	"math"
	"slices"

	"github.com/wayang/wayang/operators"
)

// measures is what must be read of each group to estimate a query's aggregates.
type measures struct {
	*limits
	totals     []*total
	quantities []quantity
	estimators map[operators.ColumnID]estimator
}

// An estimator gives the value of one aggregate in one group.
type estimator func(judge, *group) interval

func newMeasures(l *limits, calls []operators.AggregateCall) (*measures, error) {
	m := &measures{limits: l, estimators: map[operators.ColumnID]estimator{}}
	for _, call := range calls {
		estimator, err := m.estimatorOf(call)
		if err != nil {
			return nil, err
		}
		m.estimators[call.Column.ID] = estimator
	}
	return m, m.boundTotals()
}

func (m *measures) boundTotals() error {
	for _, total := range m.totals {
		if err := total.bound(m.limits); err != nil {
			return err
		}
	}
	return nil
}

// summed returns the arguments of the sums.
func (m *measures) summed() (exprs []operators.Expr) {
	for _, total := range m.totals {
		if total.arg != nil {
			exprs = append(exprs, total.arg)
		}
	}
	return exprs
}

var numericEstimators = map[operators.Func]func(*measures, operators.AggregateCall) (estimator, error){
	operators.Sum: (*measures).sum, operators.Avg: (*measures).average,
	"var_pop": (*measures).spread, "var_samp": (*measures).spread,
	"stddev_pop": (*measures).spread, "stddev_samp": (*measures).spread,
	"percentile_cont": (*measures).quantile, "percentile_disc": (*measures).quantile,
}

// checkFunction refuses a call that no sample can estimate.
func checkFunction(call operators.AggregateCall) error {
	switch {
	case call.Func == operators.Count:
		return nil
	case numericEstimators[call.Func] == nil:
		return refusal(fmt.Sprintf("%s cannot be estimated from a sample", call.Func))
	case call.Distinct:
		return refusal(fmt.Sprintf("%s of distinct values cannot be estimated", call.Func))
	case !call.Args[0].Type().IsNumeric():
		return refusal(fmt.Sprintf("%s can be estimated only for numbers", call.Func))
	default:
		return nil
	}
}

func (m *measures) estimatorOf(call operators.AggregateCall) (estimator, error) {
	readsSubquery := func(e operators.Expr) bool { return operators.HasSubquery(m.defined.expand(e)) }
	switch {
	case call.Filter != nil && operators.HasSubquery(call.Filter) || slices.ContainsFunc(call.Args, readsSubquery):
		return nil, refusal("an aggregate of a subquery cannot be estimated")
	case call.Distinct && !m.isKey(call.Args[0]):
		return nil, refusal("a count of distinct values needs a scramble that is hashed on the counted column")
	case call.Func == operators.Count:
		return m.count(call)
	default:
		return numericEstimators[call.Func](m, call)
	}
}

// totalOf returns the position of the total that applies a function to the rows of a call.
func (m *measures) totalOf(of operators.AggregateCall, f operators.Func, args ...operators.Expr) (int, error) {
	call, err := operators.NewAggregateCall(f, args...)
	if err != nil {
		return 0, err
	}
	call.Filter, call.Distinct, call.Asked = of.Filter, of.Distinct, of.Asked
	at := slices.IndexFunc(m.totals, func(t *total) bool {
		return t.call.Func == f && t.call.Distinct == call.Distinct && operators.Same(t.call.Filter, call.Filter) &&
			slices.EqualFunc(t.call.Args, call.Args, operators.Same)
	})
	if at >= 0 {
		return at, nil
	}
	t := &total{call: call}
	if f == operators.Sum {
		t.arg = m.defined.expand(args[0])
	}
	m.totals = append(m.totals, t)
	return len(m.totals) - 1, nil
}

// moments returns the positions of the count of a call's values, and then of the sum of each of some expressions.
func (m *measures) moments(call operators.AggregateCall, summed ...operators.Expr) ([]int, error) {
	count, err := m.totalOf(call, operators.Count, call.Args[0])
	positions := []int{count}
	for i := 0; i < len(summed) && err == nil; i++ {
		var sum int
		sum, err = m.totalOf(call, operators.Sum, summed[i])
		positions = append(positions, sum)
	}
	return positions, err
}

func (m *measures) count(call operators.AggregateCall) (estimator, error) {
	at, err := m.totalOf(call, operators.Count, call.Args...)
	return func(j judge, g *group) interval { return j.rounded(j.total(g, at), 0) }, err
}

func (m *measures) sum(call operators.AggregateCall) (estimator, error) {
	at, err := m.totalOf(call, operators.Sum, widened(call.Args[0]))
	return func(j judge, g *group) interval {
		sum := j.total(g, at)
		if hasScale(call.Column.Type) {
			sum = j.rounded(sum, float64(call.Column.Type.Scale))
		}
		switch {
		case g.tallies[at].hasValue:
		case !g.open:
			return null
		case !m.totals[at].neverNull || g.found:
			sum.null = maybe
		}
		return sum
	}, err
}

func (m *measures) average(call operators.AggregateCall) (estimator, error) {
	at, err := m.moments(call, widened(call.Args[0]))
	return func(j judge, g *group) interval {
		if g.tallies[at[0]].seen() == 0 {
			return g.withoutValues()
		}
		return j.divide(j.total(g, at[1]), j.total(g, at[0]))
	}, err
}

// spread estimates a variance or a standard deviation. The values are measured from the middle of their range, so that
// a large common offset neither costs digits nor inflates the reach.
func (m *measures) spread(call operators.AggregateCall) (estimator, error) {
	const floatNoise = 1e-13
	values := m.valuesOf(m.defined.expand(call.Args[0]))
	middle := &operators.Literal{Of: operators.Double, Value: 0.0}
	if !math.IsInf(values.magnitude(), 0) {
		middle.Value = values.low/2 + values.high/2
	}
	distance := onDoubles(operators.Subtract, call.Args[0], middle)
	at, err := m.moments(call, distance, onDoubles(operators.Multiply, distance, distance))
	ofSample := call.Func == "var_samp" || call.Func == "stddev_samp"
	return func(j judge, g *group) interval {
		seen := g.tallies[at[0]].seen()
		if seen == 0 || seen == 1 && ofSample {
			return g.withoutValues()
		}
		count := j.total(g, at[0])
		mean, meanSquare := j.divide(j.total(g, at[1]), count), j.divide(j.total(g, at[2]), count)
		variance := j.subtract(meanSquare, j.multiply(mean, mean))
		variance = j.add(variance, j.around(0, &form{slack: floatNoise * meanSquare.estimate}))
		if ofSample {
			variance = j.add(variance, j.divide(variance, j.subtract(count, point(1))))
		}
		if call.Func == "stddev_pop" || call.Func == "stddev_samp" {
			return variance.through(func(x float64) float64 { return math.Sqrt(max(x, 0)) })
		}
		return variance
	}, err
}

// withoutValues returns an aggregate that is NULL over the rows that have been read.
func (g *group) withoutValues() interval {
	if g.open {
		return unbounded
	}
	return null
}

// widened returns a REAL as a DOUBLE, whose sums lose fewer digits.
func widened(e operators.Expr) operators.Expr {
	if e.Type().Kind == operators.KindReal {
		return asDouble(e)
	}
	return e
}

func asDouble(e operators.Expr) operators.Expr {
	if e.Type().Equal(operators.Double) {
		return e
	}
	return &operators.Cast{Arg: e, To: operators.Double}
}

func onDoubles(f operators.Func, args ...operators.Expr) operators.Expr {
	return &operators.Call{Func: f, Args: args, Result: operators.Double}
}
