package sql

import (
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

var mirrored = map[operators.Func]operators.Func{
	operators.Equal: operators.Equal, operators.NotDistinct: operators.NotDistinct,
	operators.Less: operators.Greater, operators.Greater: operators.Less,
	operators.LessOrEqual: operators.GreaterOrEqual, operators.GreaterOrEqual: operators.LessOrEqual,
}

// splitAsOf reports whether the condition has the form that ASOF needs: equalities, and one inequality. It returns
// them with the left side's operand first, and the inequality last.
func (f *fromClause) splitAsOf(on operators.Expr, left, right joinSide) (comparisons []*operators.Call, ok bool) {
	var inequalities []*operators.Call
	for _, term := range operators.Conjuncts(on) {
		call, isCall := term.(*operators.Call)
		if !isCall || mirrored[call.Func] == "" || !repeatable(call) {
			return nil, false
		}
		if f.readsOnly(call.Args[0], right) {
			call = operators.Predicate(mirrored[call.Func], call.Args[1], call.Args[0])
		}
		switch {
		case !f.readsOnly(call.Args[0], left) || !f.readsOnly(call.Args[1], right):
			return nil, false
		case call.Func == operators.Equal, call.Func == operators.NotDistinct:
			comparisons = append(comparisons, call)
		default:
			inequalities = append(inequalities, call)
		}
	}
	return append(comparisons, inequalities...), len(inequalities) == 1
}

func (f *fromClause) readsOnly(e operators.Expr, side joinSide) bool {
	read := f.analysis.ReadBy(e)
	return read.Len() > 0 && read.SubsetOf(f.analysis.Columns(side.node))
}

// asOf builds the node of an ASOF JOIN, over sides that compute what its condition compares.
func (f *fromClause) asOf(j *syntax.Join, left, right joinSide, on operators.Expr) operators.Node {
	calls, ok := f.splitAsOf(on, left, right)
	if !ok {
		f.errorf(j.At, "an ASOF JOIN needs one inequality between its two sides, and may have equalities beside it")
		return left.node
	}
	if len(f.analysis.OuterColumns(right.node)) > 0 {
		f.unsupported(j.At, "an ASOF JOIN whose right side reads other tables")
		return left.node
	}
	if !f.spend(j.At, f.analysis.Columns(left.node).Len()) {
		return left.node
	}
	lefts, rights := extend(left.node), extend(right.node)
	comparisons := make([]operators.ColumnComparison, len(calls))
	for i, call := range calls {
		common := f.apply(j.At, operators.Coalesce, call.Args...).Type()
		comparisons[i] = operators.ColumnComparison{
			Left:  lefts.localColumn("key", castTo(call.Args[0], common)),
			Func:  call.Func,
			Right: rights.localColumn("key", castTo(call.Args[1], common)),
		}
	}
	last := len(comparisons) - 1
	return &operators.AsOfJoin{
		Meta: f.place(j.At), Left: lefts.done(), Right: rights.done(),
		Keys: comparisons[:last], Time: comparisons[last], Outer: j.Kind == syntax.Left,
	}
}

func castTo(e operators.Expr, t operators.Type) operators.Expr {
	if e.Type().Equal(t) {
		return e
	}
	return &operators.Cast{Arg: e, To: t}
}
