package eval

import (
	"strings"

	"github.com/wayang/wayang/internal/base/jsondoc"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// These strict functions each do the work of two, without the value that would pass between them. Only [fuse] calls them.
const (
	roundedQuotient operators.Func = "rounded quotient" // dividend, divisor, the name of the rounding
	textContains    operators.Func = "contains as jsonb"
)

var fusedKernels = map[operators.Func]kernel{
	roundedQuotient: planned(roundQuotient),
	textContains:    planned(containsConstant),
}

var roundingsByName = map[operators.Func]rounding{
	"round": toNearest, "trunc": towardZero, "ceil": upward, "floor": downward,
}

// fuse returns a cheaper expression with the same value. The operands of e have been fused already.
func fuse(e operators.Expr) operators.Expr {
	call, ok := e.(*operators.Call)
	if !ok || call.Go != nil {
		return e
	}
	switch call.Func {
	case "round", "trunc", "ceil", "floor":
		return fuseRounding(call)
	case "->", "->>":
		return takeMemberFirst(call)
	case "jsonb_contains":
		text, isCast := uncanonical(call.Args[0])
		_, isConstant := literalOf[string](call.Args[1])
		if isCast && isConstant {
			return &operators.Call{Func: textContains, Args: []operators.Expr{text, call.Args[1]}, Result: call.Result}
		}
	}
	return e
}

// fuseRounding computes a rounded quotient of integers or DECIMALs as a DECIMAL, if that holds any such quotient.
func fuseRounding(call *operators.Call) operators.Expr {
	const mostPlaces = 15
	operands, isQuotient := operators.AsCall(call.Args[0], operators.Divide)
	places, isConstant := int64(0), true
	if len(call.Args) > 1 {
		places, isConstant = literalOf[int64](call.Args[1])
	}
	if !isQuotient || !isConstant || places < 0 || places > mostPlaces || call.Result.Kind != operators.KindNumeric {
		return call
	}
	dividend, divisor := operands[0].Type(), operands[1].Type()
	if !dividend.IsFixedPoint() || !divisor.IsFixedPoint() {
		return call
	}
	// The divisor may be as small as one in its last place, and rounding may carry.
	wholeDigits := scalar.NumberOf(boundsOf(dividend).high, int(dividend.Scale)).Exponent() + 1
	precision := max(wholeDigits, 0) + int(divisor.Scale) + 1 + int(places)
	if precision > operators.MaxPrecision {
		return call
	}
	name := &operators.Literal{Of: operators.Text, Value: string(call.Func)}
	rounded := &operators.Call{
		Func: roundedQuotient, Args: []operators.Expr{operands[0], operands[1], name},
		Result: operators.Decimal(precision, int(places)),
	}
	return &operators.Cast{Arg: rounded, To: call.Result}
}

// roundQuotient rounds a quotient of NUMERICs, which was itself rounded to 16 digits or more. While the dividend has
// fewer digits than that at the result's scale, no quotient is close enough to a boundary for the first rounding to
// matter, so one division of integers gives the answer.
func roundQuotient(call *operators.Call) kernel {
	const exactDigits = 16
	name, _ := literalOf[string](call.Args[2])
	places, way := int(call.Result.Scale), roundingsByName[operators.Func(name)].ofNumber
	careful := nary(func(r row) (scalar.Int128, error) {
		quotient, err := r.number(0).Div(r.number(1))
		digits, _ := quotient.Round(places, way).Digits() // which fit, by the choice of the type
		return digits, err
	})
	shift := places + int(call.Args[1].Type().Scale) - int(call.Args[0].Type().Scale)
	if max(shift, -shift) >= exactDigits {
		return careful
	}
	up, down := int64(scalar.Pow10(max(shift, 0)).Lo), int64(scalar.Pow10(max(-shift, 0)).Lo)
	limit := int64(scalar.Pow10(exactDigits).Lo)
	mostDividend, mostDivisor := limit/up, limit/down
	return func(f *frame) error {
		if f.args[0].Layout != vector.Ints || f.args[1].Layout != vector.Ints {
			return careful(f)
		}
		dividends, divisors, out := argument[int64](f, 0), argument[int64](f, 1), results[int64](f)
		aMask, bMask := maskOf(len(dividends)), maskOf(len(divisors))
		for i := range out {
			a, b := dividends[i&aMask], divisors[i&bMask]
			if b < 0 {
				a, b = -a, -b
			}
			if a > -mostDividend && a < mostDividend && b > 0 && b < mostDivisor {
				out[i] = way.Divide(a*up, b*down)
			} else if !f.out.IsNull(i) {
				return careful(f)
			}
		}
		return nil
	}
}

// uncanonical returns the text that e casts to JSONB. A constant is left only if its cast fails, which it must.
func uncanonical(e operators.Expr) (operators.Expr, bool) {
	cast, ok := e.(*operators.Cast)
	if !ok || cast.Try || !cast.To.Equal(operators.JSONB) || isLiteral(cast.Arg) {
		return nil, false
	}
	from := cast.Arg.Type()
	return cast.Arg, from.IsPlainText() || from.Subtype == operators.SubtypeJSON
}

// takeMemberFirst makes only the wanted member of a document canonical, and not all of it.
//
//	text::jsonb -> 'key'   →   (text::json -> 'key')::jsonb
func takeMemberFirst(call *operators.Call) operators.Expr {
	doc, isCast := uncanonical(call.Args[0])
	if !isCast || call.Args[1].Type().Kind != operators.KindText {
		return call
	}
	if !doc.Type().IsJSON() {
		doc = &operators.Cast{Arg: doc, To: operators.JSON}
	}
	member := &operators.Call{Func: "->", Args: []operators.Expr{doc, call.Args[1]}, Result: operators.JSON}
	canonical := &operators.Cast{Arg: member, To: operators.JSONB}
	if call.Func == "->" {
		return canonical
	}
	whole := &operators.Literal{Of: operators.List(operators.Text), Value: []operators.Value{}}
	return &operators.Call{Func: "#>>", Args: []operators.Expr{canonical, whole}, Result: call.Result}
}

// containsConstant is @> for a document that may not be canonical yet. Most documents lack one of the constant's
// strings, which a plain search shows unless an escape may hide it.
func containsConstant(call *operators.Call) kernel {
	part, _ := literalOf[string](call.Args[1])
	needed, isValid := jsondoc.Strings(part), call.Args[0].Type().IsJSON()
	var canonicalizer jsondoc.Canonicalizer
	var canonical []byte
	return unary(func(doc string) (_ bool, err error) {
		if !isValid {
			err = jsondoc.Check(doc)
		}
		if err != nil || lacksAny(doc, needed) && strings.IndexByte(doc, '\\') < 0 {
			return false, err
		}
		canonical, err = canonicalizer.Append(canonical[:0], doc)
		return err == nil && jsondoc.Contains(borrowedText(canonical), part), err
	})
}

func lacksAny(text string, parts []string) bool {
	for _, part := range parts {
		if !strings.Contains(text, part) {
			return true
		}
	}
	return false
}
