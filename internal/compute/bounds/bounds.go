// Package bounds finds the ranges to which a predicate limits columns, so that a scan can skip files and pages.
package bounds

import (
	"math"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// RangeOf returns an expression that lies in a closed range whenever term is true, or nil. A nil end is unlimited.
func RangeOf(term operators.Expr) (e operators.Expr, low, high operators.Value) {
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

// OnField returns a range as the bound of a scan's field. It leaves out an end that the field's type cannot hold.
func OnField(field int, t operators.Type, low, high operators.Value) platforms.Bound {
	held := func(end operators.Value) operators.Value {
		switch value := end.(type) {
		case int64:
			if t.Kind == operators.KindSmallInt && (value < math.MinInt16 || value > math.MaxInt16) ||
				t.Kind == operators.KindInteger && (value < math.MinInt32 || value > math.MaxInt32) {
				return nil
			}
		case operators.Int128:
			if !value.Fits(int(t.Precision)) {
				return nil
			}
		}
		return end
	}
	return platforms.Bound{Field: field, Min: held(low), Max: held(high)}
}
