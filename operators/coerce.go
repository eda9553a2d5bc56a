package operators

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
)

// asDecimal returns the decimal type that holds every value of an integer or decimal type.
func asDecimal(t Type) Type {
	switch t.Kind {
	case KindSmallInt:
		return Decimal(5, 0)
	case KindInteger:
		return Decimal(10, 0)
	case KindBigInt:
		return Decimal(19, 0)
	default:
		return t
	}
}

func wholeDigits(t Type) int {
	t = asDecimal(t)
	return int(t.Precision - t.Scale)
}

// CommonType returns the type to which both t and u convert without being asked to.
func CommonType(t, u Type) (Type, bool) {
	if t.Kind > u.Kind {
		t, u = u, t
	}
	switch {
	case t.Kind == KindNull, t.Equal(u), t.IsInteger() && u.IsInteger(), t.IsInstant() && u.IsInstant():
		return u, true
	case u.HasNanos() && t.IsTime():
		if t.HasZone() {
			return NanoTimestampTZ, true
		}
		return u, true
	case t.Kind == KindText && u.Kind == KindText:
		return commonText(t, u)
	case t.IsNumeric() && u.Kind == KindDecimal:
		scale := int(max(t.Scale, u.Scale))
		return Decimal(max(wholeDigits(t), wholeDigits(u))+scale, scale), true
	case t.IsNumeric() && u.Kind == KindNumeric:
		return u, true
	case t.IsNumeric() && u.IsFloat():
		return Double, true
	case t.Kind == KindList && u.Kind == KindList:
		element, ok := CommonType(t.Element(), u.Element())
		return List(element), ok
	default:
		return Type{}, false
	}
}

// unifiedType is the type of a column or result that has values of both t and u, as in a CASE or a UNION. It is their
// [CommonType] except that, as in PostgreSQL, an integer or a decimal gives way to a REAL.
func unifiedType(t, u Type) (Type, bool) {
	switch {
	case t.IsNumeric() && u.IsNumeric() && max(t.Kind, u.Kind) == KindReal:
		return Real, true
	case t.Kind == KindList && u.Kind == KindList:
		element, ok := unifiedType(t.Element(), u.Element())
		return List(element), ok
	default:
		return CommonType(t, u)
	}
}

// Widens reports whether a cast from one type to the other cannot fail and keeps the order of values.
func Widens(from, to Type) bool {
	switch {
	case from.Kind == KindNull, from.Equal(to):
		return true
	case to.Kind == KindDecimal:
		return from.IsFixedPoint() && from.Scale <= to.Scale && wholeDigits(from) <= wholeDigits(to)
	case to.Kind == KindNumeric:
		return from.IsFixedPoint()
	case to.Kind == KindDouble:
		return from.IsFixedPoint() || from.IsFloat()
	case from.HasNanos():
		return to.Kind == KindNanoTimestampTZ
	default:
		return (from.IsInteger() && to.IsInteger() || from.IsInstant() && to.IsInstant()) && from.Kind <= to.Kind
	}
}

func castable(from, to Type) bool {
	either := func(a, b func(Type) bool) bool { return a(from) && b(to) || a(to) && b(from) }
	is := func(kinds ...Kind) func(Type) bool {
		return func(t Type) bool { return slices.Contains(kinds, t.Kind) }
	}
	switch {
	case from.Kind == KindNull, from.Equal(to):
		return true
	case from.Kind >= KindObject || to.Kind >= KindObject:
		return false
	case from.Kind == KindList && to.Kind == KindList:
		return castable(from.Element(), to.Element())
	case from.IsJSON() && to.IsNested():
		return true
	case from.Kind == KindText:
		return !to.IsNested()
	default:
		return to.Kind == KindText || either(Type.IsNumeric, Type.IsNumeric) || either(Type.IsTime, Type.IsTime) ||
			either(is(KindBoolean), Type.IsInteger) || either(is(KindTime), is(KindInterval)) ||
			from.IsTimestamp() && to.Kind == KindTime
	}
}

// NewCast returns CAST(e AS to), or TRY_CAST.
func NewCast(e Expr, to Type, try bool) (Expr, error) {
	if !castable(e.Type(), to) {
		return nil, fmt.Errorf("cannot cast %s to %s", e.Type(), to)
	}
	if literal, ok := e.(*Literal); ok && (literal.Value == nil || literal.Untyped && to.IsPlainText()) {
		return &Literal{Of: to, Value: literal.Value}, nil
	}
	if e.Type().Equal(to) {
		return e, nil
	}
	if parameter, ok := e.(*Literal); ok && to.HasZone() && parameter.UTCOffset != 0 {
		instant := &Literal{Of: TimestampTZ, Value: parameter.Value.(int64) - parameter.UTCOffset, Nanos: parameter.Nanos}
		return NewCast(instant, to, try)
	}
	if parameter, ok := e.(*Literal); ok && to.HasNanos() && parameter.Nanos != 0 {
		value, err := scalar.JoinNanos(parameter.Value.(int64), parameter.Nanos)
		if err == nil {
			return NewCast(&Literal{Of: parameter.Of.InNanos(), Value: value}, to, try)
		}
	}
	return &Cast{Arg: e, To: to, Try: try}, nil
}

// Coerce converts e to a type that its context asks for, if that needs no explicit cast.
func Coerce(e Expr, to Type) (Expr, error) {
	if text, ok := untypedText(e); ok && castable(Text, to) {
		if to.Subtype == SubtypeOpaque {
			return &Cast{Arg: &Literal{Of: Text, Value: text}, To: to}, nil // which only its engine can compute
		}
		zone, err := zoneOf(e.(*Literal))
		if err != nil {
			return nil, err
		}
		if now := e.(*Literal).Now; now != 0 && (to.IsTime() || to.Kind == KindTime) {
			text = zone.ResolveDay(text, now)
		}
		value, err := castText(to, text, zone)
		return &Literal{Of: to, Value: value}, err
	}
	common, ok := unifiedType(e.Type(), to)
	if !ok || common.Kind != to.Kind || common.Subtype != to.Subtype {
		return nil, mismatchError{fmt.Errorf("expected %s, not %s", to, e.Type())}
	}
	if literal, ok := e.(*Literal); ok && literal.Of.IsInteger() && literal.Value != nil {
		if to.IsInteger() {
			return &Literal{Of: to, Value: literal.Value}, nil
		}
	}
	return NewCast(e, to, false)
}

func zoneOf(l *Literal) (scalar.Zone, error) {
	if l.Zone == "" {
		return scalar.Zone{}, nil
	}
	return scalar.LoadZone(l.Zone)
}

// mismatchError says that types do not fit together, as opposed to a literal being malformed.
type mismatchError struct{ error }

func untypedText(e Expr) (string, bool) {
	literal, ok := e.(*Literal)
	if !ok || !literal.Untyped {
		return "", false
	}
	text, ok := literal.Value.(string)
	return text, ok
}

// NewNumber returns the literal for a number as SQL writes it: the first of INTEGER, BIGINT, DECIMAL and NUMERIC
// that holds it exactly.
func NewNumber(text string) (*Literal, error) {
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		if whole < math.MinInt32 || whole > math.MaxInt32 {
			return Int(whole), nil
		}
		return &Literal{Of: Integer, Value: whole}, nil
	}
	digits, precision, scale, err := scalar.ParseExactDecimal(text)
	if err != nil {
		value, err := ParseValue(AnyDecimal, text)
		return &Literal{Of: AnyDecimal, Value: value}, err
	}
	return &Literal{Of: Decimal(precision, scale), Value: digits}, err
}

// commonTypeOf returns the type that all of the expressions convert to. Untyped text takes the others' type, and
// is replaced in exprs where it brings digits of its own.
func commonTypeOf(exprs []Expr) (Type, error) { return mergedTypeOf(exprs, CommonType) }

func mergedTypeOf(exprs []Expr, merge func(t, u Type) (Type, bool)) (Type, error) {
	common := Null
	include := func(t Type) error {
		wider, ok := merge(common, t)
		if !ok {
			return mismatchError{fmt.Errorf("%s and %s do not mix without a CAST", common, t)}
		}
		common = wider
		return nil
	}
	for _, e := range exprs {
		if _, untyped := untypedText(e); !untyped {
			if err := include(e.Type()); err != nil {
				return common, err
			}
		}
	}
	for i, e := range exprs {
		text, untyped := untypedText(e)
		switch {
		case untyped && common.Kind == KindNull:
			common = Text
		case untyped && common.Subtype == SubtypeChar:
			common = AnyChar // the text is neither cut nor padded
		case untyped && common.Kind == KindDecimal:
			number, err := NewNumber(strings.TrimSpace(text))
			if err != nil {
				return common, err
			}
			exprs[i] = number
			common, _ = CommonType(common, number.Of)
		}
	}
	return common, nil
}

// Unify converts the expressions to their common type, as the branches of a CASE or a UNION are.
func Unify(exprs ...Expr) ([]Expr, error) { return unify(exprs, unifiedType, Type.Equal) }

// unify converts each expression to the common type, unless its own type is close enough to that.
func unify(exprs []Expr, merge func(t, u Type) (Type, bool), closeEnough func(own, common Type) bool) ([]Expr, error) {
	exprs = slices.Clone(exprs)
	common, err := mergedTypeOf(exprs, merge)
	for i := 0; i < len(exprs) && err == nil; i++ {
		if _, untyped := untypedText(exprs[i]); untyped || !closeEnough(exprs[i].Type(), common) {
			exprs[i], err = Coerce(exprs[i], common)
		}
	}
	return exprs, err
}

// NewCase types a CASE. Otherwise may be nil.
func NewCase(whens []When, otherwise Expr) (Expr, error) {
	if otherwise == nil {
		otherwise = NullOf(Null)
	}
	results := make([]Expr, 0, len(whens)+1)
	for _, w := range whens {
		results = append(results, w.Then)
	}
	results, err := Unify(append(results, otherwise)...)
	if err != nil {
		return nil, fmt.Errorf("the results of a CASE: %w", err)
	}
	typed := &Case{Else: results[len(whens)]}
	for i, w := range whens {
		condition, err := Coerce(w.Condition, Boolean)
		if err != nil {
			return nil, fmt.Errorf("the condition of a CASE: %w", err)
		}
		typed.Whens = append(typed.Whens, When{condition, results[i]})
	}
	return typed, nil
}
