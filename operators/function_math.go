package operators

import "slices"

// The functions on numbers that planners and front ends look for.
const (
	// FormatNumber is to_char of a number.
	FormatNumber Func = "to_char of a number"
	// FitNumeric is a cast to NUMERIC(p, s) where no DECIMAL has those digits. It takes the value, p and s.
	FitNumeric Func = "fit to digits"
	// Exactly is a cast from NUMERIC to the call's DECIMAL type that fails where a cast would round. Its second
	// argument is a literal that names the column, for the error.
	Exactly Func = "exactly as"
	// Misfit is a condition that fails, since a column cannot store a value unchanged. It takes the value's text, and a
	// literal that describes the column.
	Misfit Func = "misfit"
)

var (
	twoNumerics  = signature(AnyDecimal, AnyDecimal, AnyDecimal)
	wholeOrExact = oneOf(signature(BigInt, BigInt, BigInt), twoNumerics)
	ofDouble     = function{typing: doubleToDouble}
)

var mathFunctions = map[Func]function{
	"div": {typing: twoNumerics},
	"gcd": {typing: wholeOrExact}, "lcm": {typing: wholeOrExact},
	"factorial": {typing: signature(AnyDecimal, BigInt)},
	// The scale of NaN and of an infinity is NULL.
	"scale": {typing: signature(Integer, AnyDecimal)}, "min_scale": {typing: signature(Integer, AnyDecimal)},
	"trim_scale": {typing: signature(AnyDecimal, AnyDecimal), total: true},

	"sinh": ofDouble, "cosh": ofDouble, "tanh": ofDouble, "asinh": ofDouble, "acosh": ofDouble, "atanh": ofDouble,
	"sind": ofDouble, "cosd": ofDouble, "tand": ofDouble, "cotd": ofDouble,
	"asind": ofDouble, "acosd": ofDouble, "atand": ofDouble,
	"atan2d": {typing: signature(Double, Double, Double)},

	"#": bitwise,
	// A shift keeps the width of its first argument, and takes the count modulo 32 or 64.
	"<<": {typing: shiftsBits, total: true}, ">>": {typing: shiftsBits, total: true},

	FormatNumber: {typing: oneOf(signature(Text, BigInt, Text), signature(Text, AnyDecimal, Text),
		signature(Text, Real, Text), signature(Text, Double, Text))},
	"to_number": {typing: signature(AnyDecimal, Text, Text)},
	FitNumeric:  {typing: fitsDigits},
	Exactly:     {hidden: true},
	Misfit:      {hidden: true},
}

func fitsDigits(args []Expr) ([]Expr, Type, error) {
	if len(args) != 3 || !literalFrom(args[1], MaxPrecision+1) || !literalFrom(args[2], 0) {
		return nil, Null, errNoOverload
	}
	return signature(AnyDecimal, AnyDecimal, BigInt, BigInt)(args)
}

func shiftsBits(args []Expr) ([]Expr, Type, error) {
	typed, _, err := signature(BigInt, BigInt, BigInt)(args)
	if err != nil {
		return nil, Null, err
	}
	return typed, typed[0].Type(), nil
}

// ofExactArguments takes the arguments of a power or a logarithm as NUMERIC, where rounding them to DOUBLE could
// change far more than the last digit of the result. That is so for any NUMERIC, and for constants with a fraction.
// Columns of DECIMAL are rounded, so that every engine can compute with them.
func ofExactArguments(count int) typing {
	exact := signature(Double, slices.Repeat([]Type{AnyDecimal}, count)...)
	return func(args []Expr) ([]Expr, Type, error) {
		isConstant := func(e Expr) bool {
			return !Contains(e, func(e Expr) bool { return len(e.Operands()) == 0 && !isLiteral(e) })
		}
		hasVariable := slices.ContainsFunc(args, func(e Expr) bool { return !isConstant(e) })
		if !hasKind(args, KindNumeric) && (hasVariable || !hasKind(args, KindDecimal)) {
			return nil, Null, errNoOverload
		}
		return exact(args)
	}
}

// buckets types width_bucket: over exact numbers if one is a decimal, over floats, or over a sorted list of bounds.
var buckets = oneOf(func(args []Expr) ([]Expr, Type, error) {
	if !hasKind(args, KindDecimal) && !hasKind(args, KindNumeric) {
		return nil, Null, errNoOverload
	}
	return signature(Integer, AnyDecimal, AnyDecimal, AnyDecimal, BigInt)(args)
}, signature(Integer, Double, Double, Double, BigInt), func(args []Expr) ([]Expr, Type, error) {
	if len(args) != 2 || args[1].Type().Kind != KindList {
		return nil, Null, errNoOverload
	}
	element, err := commonTypeOf([]Expr{args[0], NullOf(args[1].Type().Element())})
	if err != nil {
		return nil, Null, err
	}
	return signature(Integer, element, List(element))(args)
})

func hasKind(exprs []Expr, kind Kind) bool {
	return slices.ContainsFunc(exprs, func(e Expr) bool { return e.Type().Kind == kind })
}

func isLiteral(e Expr) bool {
	_, ok := e.(*Literal)
	return ok
}

// HasNumeric reports whether t is NUMERIC, or has one nested in it.
func (t Type) HasNumeric() bool {
	return t.Contains(func(part Type) bool { return part.Kind == KindNumeric })
}
