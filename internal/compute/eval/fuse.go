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
	roundedQuotient operators.Func = "rounded quotient" // dividend, divisor, places, the name of the rounding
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
	name := &operators.Literal{Of: operators.Text, Value: string(call.Func)}
	args := []operators.Expr{asFixedPoint(operands[0]), asFixedPoint(operands[1]), operators.Int(places), name}
	return &operators.Call{Func: roundedQuotient, Args: args, Result: call.Result}
}

// asFixedPoint gives a NUMERIC constant a DECIMAL type with the same scale, if there is one.
func asFixedPoint(e operators.Expr) operators.Expr {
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

// roundQuotient rounds a quotient of NUMERICs, which was itself rounded to 16 digits or more. While the dividend has
// fewer digits than that at the result's scale, no quotient is close enough to a boundary for the first rounding to
// matter, so one division of integers gives the answer.
func roundQuotient(call *operators.Call) kernel {
	const exactDigits = 16
	wanted, _ := literalOf[int64](call.Args[2])
	name, _ := literalOf[string](call.Args[3])
	places, way := int(wanted), roundingsByName[operators.Func(name)].ofNumber
	careful := func(dst []byte, r row) ([]byte, error) {
		quotient, err := r.number(0).Div(r.number(1))
		if err != nil {
			return nil, err
		}
		quotient, err = quotient.Round(places, way).Checked()
		return quotient.Append(dst), err
	}
	dividend, divisor := call.Args[0].Type(), call.Args[1].Type()
	shift := places + int(divisor.Scale) - int(dividend.Scale)
	if !dividend.IsFixedPoint() || !divisor.IsFixedPoint() || max(shift, -shift) >= exactDigits {
		return writes(careful)
	}
	up, down := int64(scalar.Pow10(max(shift, 0)).Lo), int64(scalar.Pow10(max(-shift, 0)).Lo)
	limit := int64(scalar.Pow10(exactDigits).Lo)
	mostDividend, mostDivisor := limit/up, limit/down
	return writes(func(dst []byte, r row) ([]byte, error) {
		if r.frame.args[0].Layout != vector.Ints || r.frame.args[1].Layout != vector.Ints {
			return careful(dst, r)
		}
		a, b := r.int(0), r.int(1)
		if a <= -mostDividend || a >= mostDividend || b <= 0 || b >= mostDivisor {
			return careful(dst, r)
		}
		return scalar.AppendDecimal(dst, scalar.Widen(way.Divide(a*up, b*down)), places), nil
	})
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
