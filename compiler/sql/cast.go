package sql

import (
	"math/big"
	"slices"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

func (s *scope) cast(e *syntax.Expr) operators.Expr {
	at, valueSyntax, to := e.At, e.Args[0], *e.Type
	if valueSyntax.Kind == syntax.Array && len(valueSyntax.Args) == 0 && to.Kind == operators.KindList {
		return &operators.Literal{Of: to.Type, Value: []operators.Value{}}
	}
	if valueSyntax.Kind == syntax.Array && to.Kind == operators.KindList && e.Kind == syntax.Cast {
		valueSyntax = withTextCast(valueSyntax, to.Element())
	}
	value := s.expr(valueSyntax)
	if isVector(to.Type) {
		return s.convert(at, value, to.Type, e.Kind == syntax.TryCast)
	}
	if to.Kind >= operators.KindDate && to.Kind <= operators.KindNanoTimestampTZ {
		return s.timeCast(e, value)
	}
	if written, ok := quotedText(value); ok && to.Kind == operators.KindList && e.Kind == syntax.Cast {
		return s.arrayOf(valueSyntax.At, written, to.Element())
	}
	isFlatList := to.Kind == operators.KindList && !to.Element().IsNested()
	if isFlatList && value.Type().IsPlainText() && e.Kind == syntax.Cast {
		value = s.apply(at, operators.ParseList, value)
	}
	if to.Digits > 0 {
		return s.fitted(e, value)
	}
	if to.Kind == operators.KindNumeric && value.Type().IsFixedPoint() {
		if constant, ok := fold(&operators.Cast{Arg: value, To: to.Type}); ok && !s.inference.occursIn(value) {
			return constant
		}
		to.Type = exactDecimal(value.Type()) // the same digits, in the faster form
	}
	value = s.convert(min(at, valueSyntax.At), value, to.Type, e.Kind == syntax.TryCast)
	if to.Length > 0 {
		value = s.apply(at, "left", value, operators.Int(int64(to.Length)))
	}
	return value
}

// withTextCast casts the quoted elements of an ARRAY, which would otherwise take the type of the other elements before
// a cast of the whole gives them their own, as in ARRAY[1, 'NaN']::float8[].
func withTextCast(array *syntax.Expr, element operators.Type) *syntax.Expr {
	if !element.IsFloat() && element.Kind != operators.KindNumeric {
		return array
	}
	result := *array
	result.Args = slices.Clone(array.Args)
	for i, arg := range array.Args {
		if arg.Kind == syntax.String {
			result.Args[i] = &syntax.Expr{
				Kind: syntax.Cast, At: arg.At, Type: &syntax.Type{Type: element}, Args: []*syntax.Expr{arg},
			}
		}
	}
	return &result
}

// exactDecimal returns the DECIMAL that holds every value of an integer or DECIMAL type.
func exactDecimal(t operators.Type) operators.Type {
	decimal, _ := operators.CommonType(t, operators.Decimal(max(int(t.Scale), 1), int(t.Scale)))
	return decimal
}

func constantText(e operators.Expr) (string, bool) {
	literal, ok := e.(*operators.Literal)
	if !ok || literal.Of.Kind != operators.KindText {
		return "", false
	}
	value, ok := literal.Value.(string)
	return value, ok
}

// convert casts a value. Quoted text is read at once, so that a mistake in it is reported with its place.
func (s *scope) convert(at int, e operators.Expr, to operators.Type, try bool) operators.Expr {
	if converted := s.aliasCast(at, e, to, try); converted != nil {
		return converted
	}
	cast, err := operators.NewCast(e, to, try)
	if !s.check(at, err) {
		return null()
	}
	s.inference.observe(cast)
	if literal, ok := e.(*operators.Literal); !ok || !literal.Untyped {
		return cast
	}
	value, err := operators.Coerce(e, to)
	if err == nil {
		return value
	}
	if !try {
		s.check(at, err)
	}
	return operators.NullOf(to)
}

// constant binds an expression whose value must be known now.
func (s *scope) constant(e *syntax.Expr, user string, t operators.Type) *operators.Literal {
	bound := s.coerce(e.Start(), s.in(user, 0).expr(e), t, user)
	if s.inference.occursIn(bound) {
		return sampleOf(t)
	}
	value, ok := fold(bound)
	if !ok {
		allowed := "a literal or a parameter"
		if t.IsNumeric() {
			allowed += ", or a sum or product of whole numbers"
		}
		s.errorf(e.Start(), "%s must be %s", user, allowed)
		return operators.NullOf(t)
	}
	// A client that declares a parameter's type has it described as a NULL of that type.
	if s.inference != nil && value.Value == nil {
		return sampleOf(t)
	}
	return value
}

func constantsOf(exprs []operators.Expr) ([]operators.Value, bool) {
	values := make([]operators.Value, len(exprs))
	for i, e := range exprs {
		literal, ok := fold(e)
		if !ok {
			return nil, false
		}
		values[i] = literal.Value
	}
	return values, true
}

// fold computes the few constant expressions that the graph needs as values. The optimizer folds the rest.
func fold(e operators.Expr) (*operators.Literal, bool) {
	if literal, ok := e.(*operators.Literal); ok {
		return literal, true
	}
	args, ok := constantsOf(e.Operands())
	if !ok {
		return nil, false
	}
	switch e := e.(type) {
	case *operators.Cast:
		// Text carries these values exactly from one type to the other.
		from := e.Arg.Type()
		if args[0] == nil {
			return operators.NullOf(e.To), true
		}
		keepsDigits := from.IsInteger() && e.To.IsNumeric() || from.Kind == operators.KindNumeric && e.To.IsFloat() ||
			from.Kind == operators.KindDecimal && e.To.Kind == operators.KindDecimal && from.Scale <= e.To.Scale
		dependsOnZone := e.To.HasZone() && !from.HasZone()
		if from.Kind != operators.KindReal && !dependsOnZone && (operators.Widens(from, e.To) || keepsDigits) {
			value, err := operators.ParseValue(e.To, operators.FormatValue(from, args[0]))
			return &operators.Literal{Of: e.To, Value: value}, err == nil
		}
	case *operators.Call:
		if len(args) == 2 && e.Args[0].Type().IsInteger() && e.Args[1].Type().IsInteger() {
			return foldIntegers(e.Func, args[0], args[1])
		}
	}
	return nil, false
}

func foldIntegers(f operators.Func, left, right operators.Value) (*operators.Literal, bool) {
	operation := map[operators.Func]func(result, a, b *big.Int) *big.Int{
		operators.Add: (*big.Int).Add, operators.Subtract: (*big.Int).Sub, operators.Multiply: (*big.Int).Mul,
	}[f]
	a, knownA := left.(int64)
	b, knownB := right.(int64)
	if operation == nil || !knownA || !knownB {
		return nil, false
	}
	result := operation(new(big.Int), big.NewInt(a), big.NewInt(b))
	return operators.Int(result.Int64()), result.IsInt64()
}
