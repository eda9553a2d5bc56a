package eval

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// Printing and parsing a NUMERIC take longer than arithmetic does, so the rewrites here give it other forms where
// nobody sees its text. One whose scale is known, such as a rounded quotient, is computed as a DECIMAL and cast last.
// Any other is packed while it passes between two kernels.

// packedNumeric is the type of NUMERICs that may be in the form of [scalar.Number.Pack].
var packedNumeric = operators.Type{Kind: operators.KindNumeric, Precision: 1}

func writerOfNumerics(t operators.Type) func(scalar.Number, []byte) []byte {
	if t.Precision == packedNumeric.Precision {
		return scalar.Number.Pack
	}
	return scalar.Number.Append
}

// AsDecimal returns a NUMERIC expression as a DECIMAL with the same digits, if all its values have one scale and fit.
func AsDecimal(e operators.Expr) (operators.Expr, bool) {
	if e.Type().Kind != operators.KindNumeric {
		return nil, false
	}
	decimal, ok := fixedPointUnder(cheapest(e))
	if !ok {
		return nil, false
	}
	return &operators.Cast{Arg: e, To: decimal.Type()}, true
}

// AsSummand returns an expression in the form that is quickest to add up. A NUMERIC becomes a DECIMAL, or a NUMERIC
// that only [scalar.ReadNumber] reads.
func AsSummand(e operators.Expr) operators.Expr {
	_, isCall := e.(*operators.Call)
	decimal, ok := AsDecimal(e)
	switch {
	case ok:
		return decimal
	case isCall && e.Type().Kind == operators.KindNumeric:
		return &operators.Cast{Arg: e, To: packedNumeric}
	default:
		return e
	}
}

// fixedPointUnder returns the integer or DECIMAL that e casts to NUMERIC.
func fixedPointUnder(e operators.Expr) (operators.Expr, bool) {
	cast, ok := e.(*operators.Cast)
	if !ok || cast.To.Kind != operators.KindNumeric || !cast.Arg.Type().IsFixedPoint() {
		return nil, false
	}
	return cast.Arg, true
}

// asFixedPoint returns an integer or DECIMAL with the digits of a NUMERIC constant or cast, or else e.
func asFixedPoint(e operators.Expr) operators.Expr {
	if under, ok := fixedPointUnder(e); ok {
		return under
	}
	text, isConstant := literalOf[string](e)
	if !isConstant {
		return e
	}
	digits, precision, scale, err := scalar.ParseExactDecimal(text)
	if err != nil {
		return e
	}
	return &operators.Literal{Of: operators.Decimal(precision, scale), Value: digits}
}

var (
	sumsAndProducts = []operators.Func{operators.Add, operators.Subtract, operators.Multiply}
	divisions       = []operators.Func{operators.Divide, operators.Modulo, "div"}
)

func isNumericArithmetic(call *operators.Call) bool {
	isOperator := slices.Contains(sumsAndProducts, call.Func) || slices.Contains(divisions, call.Func)
	return isOperator && call.Result.Kind == operators.KindNumeric
}

// withoutNumericCasts hands integers and DECIMALs straight to the arithmetic, comparisons and casts of NUMERICs.
func withoutNumericCasts(e operators.Expr) operators.Expr {
	switch e := e.(type) {
	case *operators.Cast:
		under, ok := fixedPointUnder(e.Arg)
		if ok && e.To.IsNumeric() {
			return &operators.Cast{Arg: under, To: e.To, Try: e.Try}
		}
	case *operators.Call:
		if isNumericArithmetic(e) {
			return inDecimals(&operators.Call{
				Func: e.Func, Args: []operators.Expr{asFixedPoint(e.Args[0]), asFixedPoint(e.Args[1])}, Result: e.Result,
			})
		}
		for i := 0; accepted[e.Func] != 0 && i < len(e.Args); i++ {
			if under, ok := fixedPointUnder(e.Args[i]); ok {
				args := slices.Clone(e.Args)
				args[i] = under
				return e.WithOperands(args) // a comparison knows its kind by the NUMERIC that is left
			}
		}
	}
	return e
}

// inDecimals computes a sum, a difference or a product of DECIMALs as one, if that cannot overflow.
func inDecimals(call *operators.Call) operators.Expr {
	isDecimal := func(e operators.Expr) bool { return e.Type().Kind == operators.KindDecimal }
	if slices.Contains(divisions, call.Func) || !isDecimal(call.Args[0]) || !isDecimal(call.Args[1]) {
		return call
	}
	decimal, err := operators.NewCall(call.Func, call.Args...)
	if err != nil || !isDecimal(decimal) || decimal.Type().Precision == operators.MaxPrecision {
		return call
	}
	return &operators.Cast{Arg: operators.Rewrite(decimal, fold), To: call.Result}
}

// computesNumbers reports whether a call reads its arguments with [numberAt], and writes with [writerOfNumerics].
func computesNumbers(call *operators.Call) bool {
	_, rounds := roundingsByName[call.Func]
	return isNumericArithmetic(call) || rounds && call.Result.Kind == operators.KindNumeric
}

// withPackedOperands lets the operands of e give packed NUMERICs, if e can read those.
func withPackedOperands(e operators.Expr) operators.Expr {
	readsNumbers := false
	switch e := e.(type) {
	case *operators.Call:
		readsNumbers = e.Go == nil && (computesNumbers(e) || accepted[e.Func] != 0)
	case *operators.Cast:
		readsNumbers = e.To.IsFixedPoint() || e.To.Kind == operators.KindDouble || e.To.Equal(packedNumeric)
	}
	for i := 0; readsNumbers && i < len(e.Operands()); i++ {
		call, ok := e.Operands()[i].(*operators.Call)
		if ok && call.Go == nil && computesNumbers(call) {
			operands := slices.Clone(e.Operands())
			operands[i] = &operators.Call{Func: call.Func, Args: call.Args, Result: packedNumeric}
			e = e.WithOperands(operands)
		}
	}
	return e
}
