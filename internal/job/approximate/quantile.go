package approximate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A quantity is an expression of which quantiles are wanted, in the rows that pass a filter.
type quantity struct{ value, filter operators.Expr }

// A histogram counts values in buckets that are equally wide in proportion. Unlike quantiles, histograms add up.
type histogram struct {
	buckets map[bucketID]bucket
	sorted  []bucket // nil after a change
}

type bucketID struct{ sign, magnitude float64 }

type bucket struct {
	least, greatest float64
	whole, sampled  float64 // its rows in the whole part, and in the blocks that have been read
}

func (m *measures) quantile(call operators.AggregateCall) (estimator, error) {
	literal, isLiteral := m.defined.expand(call.Args[1]).(*operators.Literal)
	if !isLiteral || literal.Value == nil {
		return nil, refusal("a quantile needs a constant fraction to be estimated")
	}
	fraction := floatOf(literal.Of, literal.Value)
	if fraction <= 0 || fraction >= 1 {
		return nil, refusal("the least or greatest value cannot be estimated from a sample")
	}
	at := slices.IndexFunc(m.quantities, func(q quantity) bool {
		return operators.Same(q.value, call.Args[0]) && operators.Same(q.filter, call.Filter)
	})
	if at < 0 {
		at, m.quantities = len(m.quantities), append(m.quantities, quantity{call.Args[0], call.Filter})
	}
	// A group whose values are all NULL is in no histogram, so a count has to find it.
	_, err := m.totalOf(call, operators.Count)
	return func(j judge, g *group) interval { return j.quantile(g, at, fraction, call.Func == "percentile_cont") }, err
}

// histogramOf returns rows of keys, a replicate that only tells the whole part from the rest, a bucket's id, and its
// rows and extremes. The buckets are narrow enough to use up little of an error bound.
func (q quantity) histogramOf(
	rows operators.Node, keys []operators.Column, replicate operators.Column, bound float64,
) operators.Node {
	const bucketsInBound = 12
	double := func(x float64) operators.Expr { return &operators.Literal{Of: operators.Double, Value: x} }
	value := operators.NewItem("value", asDouble(q.value))
	present := operators.Predicate(operators.Not, operators.Predicate(operators.IsNull, value.Column.Ref()))
	if q.filter != nil {
		rows = operators.Where(rows, q.filter)
	}
	rows = operators.Where(operators.Extend(rows, value), present)

	x := value.Column.Ref()
	logarithm := onDoubles("ln", onDoubles("greatest", onDoubles("abs", x), double(math.SmallestNonzeroFloat64)))
	position := onDoubles(operators.Multiply, logarithm, double(bucketsInBound/bound))
	first := &operators.Literal{Of: replicate.Type, Value: int64(0)}
	bucketed := &operators.Project{Input: rows, Items: append(operators.PassThrough(keys),
		operators.NewItem("part", &operators.Call{
			Func: "least", Args: []operators.Expr{replicate.Ref(), first}, Result: replicate.Type,
		}),
		operators.NewItem("sign", onDoubles("sign", x)),
		operators.NewItem("magnitude", onDoubles("floor", position)),
	)}
	grouping := bucketed.Columns()
	bucketed.Items = append(bucketed.Items, operators.Item{Column: value.Column, Expr: x})
	count := operators.CountRows()
	count.Asked = true
	calls := []operators.AggregateCall{count, summary(operators.Min, x), summary(operators.Max, x)}
	return &operators.Aggregate{Input: bucketed, Keys: grouping, Calls: calls}
}

// addBuckets takes the rows that [quantity.histogramOf] gives.
func (gs *groups) addBuckets(batch *vector.Batch, quantity int) {
	columns := batch.Columns[len(gs.keys)+1:]
	gs.each(batch, func(g *group, replicate, row int) {
		at := func(i int) float64 { return floatOf(columns[i].Type, columns[i].Value(row)) }
		id, read := bucketID{at(0), at(1)}, bucket{sampled: at(2), least: at(3), greatest: at(4)}
		if math.IsNaN(read.least) { // it sorts last, and is no answer
			id, read.least, read.greatest = bucketID{1, math.Inf(1)}, math.Inf(1), math.Inf(1)
		}
		if replicate == sample.InWhole {
			read.whole, read.sampled = read.sampled, 0
		}
		g.histograms[quantity].add(id, read)
	})
}

func (h *histogram) add(id bucketID, b bucket) {
	if h.buckets == nil {
		h.buckets = map[bucketID]bucket{}
	}
	if known, ok := h.buckets[id]; ok {
		b = bucket{min(b.least, known.least), max(b.greatest, known.greatest), b.whole + known.whole, b.sampled + known.sampled}
	}
	h.buckets[id], h.sorted = b, nil
}

func (h *histogram) inOrder() []bucket {
	if h.sorted == nil {
		h.sorted = slices.SortedFunc(maps.Values(h.buckets), func(a, b bucket) int { return cmp.Compare(a.least, b.least) })
	}
	return h.sorted
}

// quantile finds the buckets that the quantile can be in. The rows up to a bucket's end, less the fraction of all rows,
// are a total like any other. The quantile lies after an end where that excess is surely negative, and before one where
// it is surely positive.
func (j judge) quantile(g *group, quantity int, fraction float64, interpolates bool) interval {
	buckets := g.histograms[quantity].inOrder()
	if len(buckets) == 0 {
		return g.withoutValues()
	}
	var rest, all float64
	for _, b := range buckets {
		rest += b.sampled / j.read
		all += b.sampled/j.read + b.whole
	}
	// A unit of n rows has a term whose square is at most n times the sum of its rows' squares.
	doubt := func(restBelow float64) float64 {
		const interpolated = 1 // row
		if !g.open {
			return interpolated
		}
		squares := restBelow*(1-fraction)*(1-fraction) + (rest-restBelow)*fraction*fraction
		return interpolated + j.margin(j.unitRows*squares, j.unitRows*max(fraction, 1-fraction))
	}
	x := between(math.Inf(-1), 0, math.Inf(1))
	if !g.open {
		x.low, x.high = buckets[0].least, buckets[len(buckets)-1].greatest
	}
	excess, restBelow := -fraction*all, 0.0
	for _, b := range buckets {
		if excess+doubt(restBelow) < 0 {
			x.low = b.least
		}
		rows := b.whole + b.sampled/j.read
		if excess < 0 {
			x.estimate = b.least
			if interpolates {
				x.estimate += (b.greatest - b.least) * min(-excess/rows, 1)
			}
		}
		excess, restBelow = excess+rows, restBelow+b.sampled/j.read
		if excess-doubt(restBelow) > 0 {
			x.high = b.greatest
			break
		}
	}
	return x
}
