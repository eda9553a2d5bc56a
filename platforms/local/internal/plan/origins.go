package plan

import (
	"math"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
)

// origins gives, for a column of a stream, columns of scans below it. If the stream's consumer drops every row in
// which the column is NULL or outside some set, those scans may drop such rows too.
type origins map[operators.ColumnID][]origin

type origin struct {
	scan   *flow.Scan
	column int
}

func (o origins) of(e operators.Expr) []origin {
	if ref, ok := e.(*operators.Ref); ok {
		return o[ref.Column.ID]
	}
	return nil
}

// bound tells the scans of the ranges that a predicate allows.
func (o origins) bound(predicate operators.Expr) {
	for _, term := range operators.Conjuncts(predicate) {
		column, low, high := rangeOf(term)
		for _, origin := range o.of(column) {
			origin.scan.Bound(origin.column, low, high)
		}
	}
}

// rangeOf returns an expression that lies in a closed range whenever term is true, or nil. A nil end is unlimited.
func rangeOf(term operators.Expr) (e operators.Expr, low, high operators.Value) {
	call, ok := term.(*operators.Call)
	if !ok || call.Func == operators.NotDistinct || joincond.Mirrored(call.Func) == "" && call.Func != operators.In {
		return nil, nil, nil
	}
	f, e, constants := call.Func, call.Args[0], call.Args[1:]
	if _, isLiteral := e.(*operators.Literal); isLiteral && f != operators.In {
		f, e, constants = joincond.Mirrored(f), call.Args[1], call.Args[:1]
	}
	t := e.Type()
	for _, constant := range constants {
		literal, ok := constant.(*operators.Literal)
		if !ok || literal.Value == nil || t.IsNested() || !literal.Of.Alike(t) {
			return nil, nil, nil
		}
		if low == nil || eval.Compare(t, literal.Value, low) < 0 {
			low = literal.Value
		}
		if high == nil || eval.Compare(t, literal.Value, high) > 0 {
			high = literal.Value
		}
	}
	switch f {
	case operators.Less:
		return e, nil, next(high, -1)
	case operators.LessOrEqual:
		return e, nil, high
	case operators.Greater:
		return e, next(low, 1), nil
	case operators.GreaterOrEqual:
		return e, low, nil
	default:
		return e, low, high
	}
}

// next returns the neighbour of a value that is counted in whole units, and any other value as it is.
func next(value operators.Value, step int64) operators.Value {
	if whole, ok := value.(int64); ok && whole > math.MinInt64 && whole < math.MaxInt64 {
		return whole + step
	}
	return value
}
