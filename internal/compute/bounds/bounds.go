// Package bounds finds the ranges to which a predicate limits columns, so that a scan can skip files and pages.
package bounds

import (
	"math"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// RangeOf returns an expression that lies in a closed range whenever term is true, or nil. A nil end is unlimited.
func RangeOf(term operators.Expr) (e operators.Expr, low, high operators.Value) {
	if args, ok := operators.AsCall(term, operators.Like); ok {
		return rangeOfLike(args[0], args[1])
	}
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

// rangeOfLike returns the range of the texts that start with the plain ASCII characters that start a pattern.
func rangeOfLike(text, pattern operators.Expr) (e operators.Expr, low, high operators.Value) {
	literal, ok := pattern.(*operators.Literal)
	if !ok || literal.Value == nil || !text.Type().IsPlainText() {
		return nil, nil, nil
	}
	prefix := literal.Value.(string)
	end := strings.IndexFunc(prefix, func(c rune) bool { return c > '~' || strings.ContainsRune(`%_\`, c) })
	if end <= 0 {
		return nil, nil, nil
	}
	return text, prefix[:end], prefix[:end-1] + string(rune(prefix[end-1]+1))
}

// ChoicesOf returns the values of an IN for which [RangeOf] gives a range, and nil for any other term.
func ChoicesOf(term operators.Expr) (choices []operators.Value) {
	args, isIn := operators.AsCall(term, operators.In)
	e, _, _ := RangeOf(term)
	if !isIn || e == nil {
		return nil
	}
	for _, arg := range args[1:] {
		choices = append(choices, arg.(*operators.Literal).Value)
	}
	return choices
}

// Overlaps reports whether a bound allows any value from least to greatest.
func Overlaps(bound platforms.Bound, t operators.Type, least, greatest operators.Value) bool {
	compare := func(a, b operators.Value) int { return eval.Compare(t, a, b) }
	if bound.Values == nil {
		return (bound.Max == nil || compare(least, bound.Max) <= 0) &&
			(bound.Min == nil || compare(greatest, bound.Min) >= 0)
	}
	at, _ := slices.BinarySearchFunc(bound.Values, least, compare)
	return at < len(bound.Values) && compare(bound.Values[at], greatest) <= 0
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
