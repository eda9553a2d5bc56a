package mysql

import (
	"fmt"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// value is an expression, and what MySQL's type for it says beyond Wayang's.
type value struct {
	operators.Expr
	traits
}

type traits struct {
	// places is the digits that are shown after the point, in a NUMERIC or in the seconds of a time. A quotient holds
	// more digits than it shows, and is rounded only when it is stored or converted to text.
	places, heldPlaces int

	isUnsigned bool // it is a BIGINT UNSIGNED, which has the type Unsigned
	isHex      bool // it is bytes such as 0x41, which can also stand for a number
	spellsTime bool // it is the text of a date that was added to, whose number is still that of the date
	isNormal   bool // it is JSON in MySQL's normal form
	collation  collation
	branches   []value // the results of a CASE or an IF, each of which becomes text in its own way
}

const (
	// ownPlaces marks a NUMERIC of a table's, each of whose values has its own scale.
	ownPlaces = -1
	// The most digits after the point in a DECIMAL, and in a time.
	mostPlaces, mostFraction = 30, 6
)

// Unsigned is the type of a result column that MySQL has as BIGINT UNSIGNED. No other result column has this type.
var Unsigned = operators.Decimal(20, 0)

// class is a type as MySQL's rules tell types apart. The numbers are in widening order.
type class uint8

const (
	nullClass class = iota
	integerClass
	decimalClass
	doubleClass
	textClass
	bytesClass
	jsonClass
	dateClass
	datetimeClass
	timeClass
)

func (c class) isNumber() bool   { return c >= integerClass && c <= doubleClass }
func (c class) isExact() bool    { return c == integerClass || c == decimalClass }
func (c class) isString() bool   { return c == textClass || c == bytesClass }
func (c class) hasDate() bool    { return c == dateClass || c == datetimeClass }
func (c class) isTemporal() bool { return c >= dateClass }

func (v value) class() class {
	switch t := v.Type(); {
	case t.Kind == operators.KindNull:
		return nullClass
	case t.Kind == operators.KindBoolean, t.IsInteger():
		return integerClass
	case t.IsFloat():
		return doubleClass
	case t.IsNumeric():
		return decimalClass
	case t.IsJSON():
		return jsonClass
	case t.Kind == operators.KindBytes:
		return bytesClass
	case t.Kind == operators.KindDate:
		return dateClass
	case t.IsTimestamp():
		return datetimeClass
	case t.Kind == operators.KindTime, t.Kind == operators.KindInterval:
		return timeClass
	default:
		return textClass
	}
}

func (v value) is(kind operators.Kind) bool { return v.Type().Kind == kind }

// plain returns a value of which only its type is known.
func plain(e operators.Expr) value {
	v := value{Expr: e}
	switch {
	case v.is(operators.KindNumeric):
		v.places, v.heldPlaces = ownPlaces, ownPlaces
	case v.class() == datetimeClass, v.class() == timeClass:
		v.places = mostFraction
	case v.is(operators.KindDecimal):
		v.places, v.heldPlaces = int(e.Type().Scale), int(e.Type().Scale)
	}
	return v
}

// showing returns v with so many digits after its point.
func (v value) showing(places int) value {
	v.places, v.heldPlaces = places, places
	return v
}

func valueOf(bound syntax.Value) value {
	if literal, ok := bound.Expr.(*operators.Literal); ok && literal.Untyped { // a parameter
		return plain(&operators.Literal{Of: literal.Of, Value: literal.Value})
	}
	if known, ok := bound.Note.(traits); ok {
		return value{bound.Expr, known}
	}
	return plain(bound.Expr)
}

func (v value) noted() syntax.Value { return syntax.Value{Expr: v.Expr, Note: v.traits} }

func null() value { return plain(operators.NullOf(operators.Null)) }

func textLiteral(text string) *operators.Literal {
	return &operators.Literal{Of: operators.Text, Value: text}
}

func textValue(text string) value { return plain(textLiteral(text)) }

func intValue[T int | int64](n T) value { return plain(operators.Int(int64(n))) }

func exprsOf(values []value) []operators.Expr {
	return lo.Map(values, func(v value, _ int) operators.Expr { return v.Expr })
}

// each converts all the values in one way.
func each(values []value, convert func(value) value) []value {
	return lo.Map(values, func(v value, _ int) value { return convert(v) })
}

// builder builds expressions at one place in the text. After an error, each step gives NULL.
type builder struct {
	syntax.Binder
	options
}

func (b *builder) errorf(format string, args ...any) value {
	b.Fail(fmt.Errorf(format, args...))
	return null()
}

func (b *builder) unsupported(feature string) value {
	return b.errorf("%s is %w", feature, syntax.ErrUnsupported)
}

func (b *builder) checked(e operators.Expr, err error) value {
	if b.Fail(err) {
		return null()
	}
	return plain(e)
}

// sql builds an expression of Wayang's SQL, in which $1 is the first argument.
func (b *builder) sql(definition string, args ...value) value {
	return b.checked(b.Define(definition, exprsOf(args)...), nil)
}

// call applies one of the graph's functions.
func (b *builder) call(f operators.Func, args ...value) value {
	return b.checked(operators.NewCall(f, exprsOf(args)...))
}

// cast converts as Wayang's SQL does.
func (b *builder) cast(v value, to operators.Type) value {
	return b.checked(operators.NewCast(v.Expr, to, false))
}

// kernel calls a Go function. If it can, it does so at once, so that the result runs on every platform.
func (b *builder) kernel(name string, args ...value) value {
	return b.folded(b.checked(kernel.Call(name, exprsOf(args)...)))
}

// folded returns v as a literal, if its value is known.
func (b *builder) folded(v value) value {
	if known, ok := b.constant(v); ok {
		v.Expr = &operators.Literal{Of: v.Type(), Value: known}
	}
	return v
}

// constant computes a value that depends on no row. What fails is left to fail if the query ever needs it.
func (b *builder) constant(v value) (known operators.Value, ok bool) {
	varies := operators.Contains(v.Expr, func(e operators.Expr) bool {
		switch e.(type) {
		case *operators.Ref, *operators.Subquery:
			return true
		default:
			return e.Type().HasZone() // whose casts the job has yet to restate for its zone
		}
	})
	if varies || b.Fail(nil) || operators.Volatile(v.Expr) {
		return nil, false
	}
	known, err := eval.SmallConstant(v.Expr)
	return known, err == nil
}

// constantAs returns a constant that is not NULL.
func constantAs[T any](b *builder, v value) (T, bool) {
	known, _ := b.constant(v)
	typed, ok := known.(T)
	return typed, ok
}

// zone returns Wayang's name for the session's time zone.
func (b *builder) zone() string {
	_, zone := b.Clock()
	return zone
}
