package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// aggregate is a call of an aggregate function, whose order has no columns yet.
type aggregate struct {
	operators.AggregateCall
	order      []sortKey
	sortedArgs map[int]int // from an argument to the key of order whose column it reads
}

func (a aggregate) same(b aggregate) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && operators.Same(a.Filter, b.Filter) &&
		slices.EqualFunc(a.Args, b.Args, operators.Same) && sameOrder(a.order, b.order)
}

// aggregateCall sets a call aside in its block, and returns its column.
func (s *scope) aggregateCall(c *call) operators.Expr {
	in := s.in("the arguments of an aggregate function", 0)
	args, filter, order := in.aggregateArgs(c), in.aggregateFilter(c), in.sortKeys(c.Order)
	if s.err != nil {
		return null()
	}
	if owner := s.aggregator(args, filter); owner != s {
		return owner.aggregateCall(c)
	}
	if s.allows&aggregates == 0 {
		return s.errorf(c.at, "the aggregate function %s is not allowed in %s", c.written, s.clause)
	}
	typed, err := operators.NewAggregateCall(operators.Func(c.name), args...)
	if !s.check(c.at, err) {
		return null()
	}
	typed.Distinct, typed.Filter = c.Distinct, filter
	if pivot := s.block.pivotFilter; pivot != nil {
		typed.Filter = operators.AllOf(lo.Compact([]operators.Expr{pivot, filter})...)
	}
	a := aggregate{AggregateCall: typed}
	repeated := s.repeatedArgs(c, typed.Args, order)
	a.order = s.aggregateOrder(c, slices.Concat(args, typed.Args), order)
	if a.order != nil {
		a.sortedArgs = repeated
	}
	s.inference.observe(typed.Args...)
	return s.notedAsFirst(s.block.addAggregate(a).Ref(), args)
}

// addAggregate returns the column of a call, which it shares with an earlier call that is the same.
func (b *block) addAggregate(a aggregate) operators.Column {
	b.called |= aggregates
	hash := mix(hashOf(a.Args...), hashOf(append(sortExprs(a.order), a.Filter)...))
	if i := b.aggregateIndex.find(hash, func(i int) bool { return a.same(b.aggregates[i]) }); i >= 0 {
		return b.aggregates[i].Column
	}
	b.aggregateIndex.add(hash, len(b.aggregates))
	b.aggregates = append(b.aggregates, a)
	return a.Column
}

// aggregator returns the scope that a call belongs to: the innermost one whose columns it reads.
func (s *scope) aggregator(args []operators.Expr, filter operators.Expr) *scope {
	columns := s.analysis.ReadBy(lo.Compact(append(slices.Clip(args), filter))...)
	for owner := s; owner != nil && columns.Len() > 0; owner = owner.outer {
		if owner.owns(columns) {
			return owner
		}
	}
	return s
}

// owns reports whether one of the columns belongs to the rows of s, before or after their grouping.
func (s *scope) owns(columns operators.ColumnMask) bool {
	for id := range columns.IDs() {
		c := operators.Column{ID: id}
		if s.visible.hasColumn(c) || s.block != nil && s.block.keyOutputs.Has(c) {
			return true
		}
	}
	return false
}

func (s *scope) aggregateFilter(c *call) operators.Expr {
	if c.Filter == nil {
		return nil
	}
	return s.in("FILTER", s.allows).condition(c.Filter)
}

func (s *scope) aggregateArgs(c *call) []operators.Expr {
	isPercentile := c.name == "percentile_cont" || c.name == "percentile_disc"
	switch {
	case c.name == "count" && len(c.args) == 1 && isBareStar(c.args[0]) && !c.Distinct:
		return nil
	case c.name == "count" && len(c.args) == 0:
		s.errorf(c.at, "count needs an argument: count(*) counts rows")
	case c.Within != nil && !isPercentile && c.name != "mode":
		s.unsupported(c.at, "WITHIN GROUP for "+c.written)
	case c.Within != nil && c.Within.Descending && c.name != "percentile_cont":
		s.unsupported(c.Within.Expr.At, "a descending order for "+c.written)
	}
	exprs := c.args
	if c.Within != nil {
		exprs = append([]*syntax.Expr{c.Within.Expr}, exprs...)
	}
	if c.name == "array_agg" && len(exprs) == 1 {
		return []operators.Expr{settled(s.record(exprs[0]))}
	}
	if !isPercentile {
		return lo.Map(s.exprs(exprs), func(e operators.Expr, _ int) operators.Expr { return settled(e) })
	}
	if len(exprs) != 2 {
		s.errorf(c.at, "write %s(fraction) WITHIN GROUP (ORDER BY value)", c.name)
		return nil
	}
	fraction, ok := s.constant(exprs[1], "a percentile's fraction", operators.Double).Value.(float64)
	inRange := fraction >= 0 && fraction <= 1
	if !ok || !inRange {
		s.errorf(exprs[1].At, "a percentile's fraction must be from 0 to 1")
	}
	if c.Within != nil && c.Within.Descending {
		fraction = 1 - fraction
	}
	return []operators.Expr{s.expr(exprs[0]), &operators.Literal{Of: operators.Double, Value: fraction}}
}

// repeatedArgs makes each key of a DISTINCT call that repeats an argument's subquery the argument itself, so that it
// is computed once. It maps those arguments to their keys.
func (s *scope) repeatedArgs(c *call, args []operators.Expr, order []sortKey) map[int]int {
	repeated := map[int]int{}
	for key, written := range c.Order {
		if !c.Distinct || c.Within != nil || !written.Expr.HasSubquery() {
			continue
		}
		text := written.Expr.Fingerprint()
		arg := slices.IndexFunc(c.args, func(e *syntax.Expr) bool { return e.Fingerprint() == text })
		if arg >= 0 && arg < len(args) {
			order[key].expr, repeated[arg] = args[arg], lo.ValueOr(repeated, arg, key)
		}
	}
	return repeated
}

// aggregateOrder returns the order in which a call must see its rows.
func (s *scope) aggregateOrder(c *call, args []operators.Expr, order []sortKey) []sortKey {
	for i, key := range order {
		isKey := func(arg operators.Expr) bool { return operators.Same(arg, key.expr) }
		if c.Distinct && !slices.ContainsFunc(args, isKey) {
			s.errorf(c.Order[i].Expr.At, "with DISTINCT, each key of an aggregate's ORDER BY must be an argument")
		}
		if c.Filter != nil && operators.MayFail(key.expr) {
			// The key is computed before the aggregate, so it needs the filter's protection there.
			when := operators.When{Condition: s.in("FILTER", 0).condition(c.Filter), Then: key.expr}
			order[i].expr = &operators.Case{Whens: []operators.When{when}, Else: operators.NullOf(key.expr.Type())}
		}
	}
	switch c.name {
	case "string_agg", "array_agg":
		return order
	case "any_value":
		if len(order) > 0 {
			s.unsupported(c.Order[0].Expr.At, "ORDER BY in any_value")
		}
	}
	return nil
}
