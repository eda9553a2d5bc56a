package approximate

import (
	"cmp"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// The reasons for which a judge does not accept a sample.
const (
	missingGroup refusal = "a group may be missing from the sample: it is rare, or has no rows"
	tooNearLimit refusal = "the groups on both sides of the LIMIT are too close to be told apart"
	tooNearTest  refusal = "a group is too close to the threshold of HAVING"
	tooWide      refusal = "an aggregate has too few rows, varies too much or is too near zero to be estimated that closely"
	heavyTail    refusal = "a few unread rows could be large enough to break the bound"
)

// A judge decides whether the groups answer a query. With a share beyond that which was read, it predicts whether they
// would, if the estimates and their variances stayed as they are.
type judge struct {
	*query
	*measures
	precision
	read      float64 // the share of the units that has been read
	tolerance float64
	// ignoresReach serves only to tell a heavy tail from other causes.
	ignoresReach bool
}

// total returns the estimate of one total.
func (j judge) total(g *group, at int) interval {
	tally := g.tallies[at]
	if !g.open {
		return point(tally.whole)
	}
	f := new(form)
	if tally.replicates != nil {
		f = formOf(tally.replicates, j.read)
	}
	if !j.ignoresReach {
		f.reach = j.totals[at].reach
	}
	return j.around(tally.whole+sumOf(tally.replicates)/j.read, f)
}

// rounded moves an estimate to the nearest value that its type has.
func (j judge) rounded(x interval, places float64) interval {
	if x.form == nil {
		return x
	}
	nearest := toPlaces(x, places, math.Round).estimate
	x.form.slack += math.Abs(nearest - x.estimate)
	return j.around(nearest, x.form)
}

// evaluate returns one of the query's expressions in a group.
func (j judge) evaluate(e operators.Expr, g *group) interval {
	return evaluator{j.precision, func(e operators.Expr) (interval, bool) {
		if !j.readsEstimate(e) {
			value, ok := j.constantIn(g, e)
			if !ok {
				return unbounded, true
			}
			return constant(e.Type(), value), true
		}
		if ref, ok := e.(*operators.Ref); ok {
			return j.estimators[ref.Column.ID](j, g), true
		}
		if args, ok := operators.AsCall(e, operators.Margin); ok {
			x := j.evaluate(args[0], g)
			margin := point(x.margin())
			margin.null = x.null
			return margin, true
		}
		return interval{}, false
	}}.evaluate(e)
}

// constantIn computes an expression that reads only a group's keys. It reports whether that succeeded.
func (j judge) constantIn(g *group, e operators.Expr) (operators.Value, bool) {
	switch e := e.(type) {
	case *operators.Literal:
		return e.Value, true
	case *operators.Ref:
		return g.keys[operators.IndexOf(j.aggregate.Keys, e.Column.ID)], true
	}
	if value, known := g.constants[e]; known {
		return value, true
	}
	keys := definitions{}
	for i, key := range j.aggregate.Keys {
		keys[key.ID] = &operators.Literal{Of: key.Type, Value: g.keys[i]}
	}
	value, err := eval.Constant(operators.Substitute(e, keys))
	if err != nil {
		return nil, false
	}
	if g.constants == nil {
		g.constants = map[operators.Expr]operators.Value{}
	}
	g.constants[e] = value
	return value, true
}

// A candidate is a group that may be in the result.
type candidate struct {
	*group
	doubt refusal // why it may not be there at all; empty if it surely is
	ranks []rank
}

// A rank is a group's value of one sort key.
type rank struct {
	interval
	exact   operators.Value
	isExact bool
}

// accept returns the groups of the result, or why they are not known well enough.
func (j judge) accept(all []*group) ([]*group, refusal) {
	candidates := make([]candidate, len(all))
	for i, g := range all {
		candidates[i].group = g
		if !g.found {
			candidates[i].doubt = missingGroup
		}
	}
	for _, step := range j.steps {
		var why refusal
		if step.condition != nil {
			candidates = j.filter(candidates, step.condition)
		} else if step.limit != nil {
			candidates, why = j.limit(candidates, step)
		}
		if why != "" {
			return nil, why
		}
	}
	if why := doubtAmong(candidates); why != "" {
		return nil, why
	}
	kept := make([]*group, len(candidates))
	for i, c := range candidates {
		kept[i] = c.group
		for _, e := range j.bounded {
			if !j.evaluate(e, c.group).within(j.tolerance) {
				return nil, tooWide
			}
		}
	}
	return kept, ""
}

func doubtAmong(candidates []candidate) (doubt refusal) {
	for _, c := range candidates {
		doubt = cmp.Or(doubt, c.doubt)
	}
	return doubt
}

func (j judge) filter(candidates []candidate, condition operators.Expr) (kept []candidate) {
	for _, c := range candidates {
		holds := j.evaluate(condition, c.group).isTrue()
		if holds == maybe {
			c.doubt = cmp.Or(c.doubt, tooNearTest)
		}
		if holds != no {
			kept = append(kept, c)
		}
	}
	return kept
}

// limit keeps the groups that the exact query would: each surely comes after those skipped, and before those dropped.
func (j judge) limit(candidates []candidate, s step) ([]candidate, refusal) {
	for i, c := range candidates {
		candidates[i].ranks = j.ranksOf(c.group, s.order)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		if (a.doubt == "") != (b.doubt == "") {
			return cmp.Compare(a.doubt, b.doubt)
		}
		order, _ := compareRanks(a.ranks, b.ranks, s.order)
		return order
	})
	start, end := min(s.limit.Offset, int64(len(candidates))), int64(len(candidates))
	if s.limit.Count != operators.NoLimit {
		end = start + min(s.limit.Count, end-start)
	}
	if why := doubtAmong(candidates[:end]); why != "" {
		return nil, why
	}
	for _, cut := range []int64{start, end} {
		for _, after := range candidates[cut:] {
			for _, before := range slices.Backward(candidates[:cut]) {
				order, sure := compareRanks(before.ranks, after.ranks, s.order)
				if order > 0 || !sure {
					return nil, cmp.Or(after.doubt, tooNearLimit)
				}
			}
		}
	}
	return candidates[start:end], ""
}

func (j judge) ranksOf(g *group, order []sortKey) []rank {
	ranks := make([]rank, len(order))
	for i, key := range order {
		ranks[i].interval = unbounded
		switch {
		case !j.readsEstimate(key.expr):
			ranks[i].exact, ranks[i].isExact = j.constantIn(g, key.expr)
			if ranks[i].isExact {
				ranks[i].interval = constant(operators.Text, ranks[i].exact) // which only says whether it is NULL
			}
		case isMeasurable(key.expr.Type()):
			ranks[i].interval = j.evaluate(key.expr, g)
		}
	}
	return ranks
}

// compareRanks orders two groups by their estimates, and reports whether their exact values are surely in that order.
func compareRanks(a, b []rank, keys []sortKey) (order int, sure bool) {
	sure = true
	for i, key := range keys {
		x, y := a[i], b[i]
		sure = sure && x.null != maybe && y.null != maybe
		switch {
		case x.null == yes || y.null == yes:
			order = cmp.Compare(x.null, y.null)
			if key.NullsFirst != key.Descending {
				order = -order
			}
		case x.isExact && y.isExact:
			order = eval.Compare(key.expr.Type(), x.exact, y.exact)
		default:
			less, equal, greater := orders(x.interval, y.interval)
			order, sure = cmp.Compare(x.estimate, y.estimate), sure && (!equal || !less && !greater)
		}
		if key.Descending {
			order = -order
		}
		if order != 0 {
			break
		}
	}
	return order, sure
}
