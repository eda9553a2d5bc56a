package operators

import (
	"math"
	"regexp/syntax"
	"slices"
	"strings"
)

// MayFail reports whether evaluating e can be an error for some row.
func MayFail(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		switch e := e.(type) {
		case *Call:
			return !functions[e.Func].total && !safeArguments(e)
		case *Cast:
			return !e.Try && !safeCast(e.Arg.Type(), e.To)
		case *Subquery:
			return true
		default:
			return false
		}
	})
}

func safeCast(from, to Type) bool {
	return Widens(from, to) || from.IsTime() && to.IsInstant() || Relabels(from, to) ||
		to.IsPlainText() && from.Kind != KindBytes
}

// safeArguments reports whether the types and literals of a call rule out every way in which its function fails.
func safeArguments(e *Call) bool {
	switch e.Func {
	case Add, Subtract, Multiply, Negate, "abs", "round", "trunc":
		if e.Result.Kind == KindDecimal {
			return e.Result.Precision < MaxPrecision
		}
		wide := func(arg Expr) bool { return arg.Type().Kind == KindBigInt }
		return e.Result.IsInteger() && !slices.ContainsFunc(e.Args, wide)
	case Divide, Modulo:
		return e.Result.IsInteger() && literalFrom(e.Args[1], 1)
	case Extract:
		return !ExtractsGrowingField(e)
	case "date_trunc":
		unit, _ := literalText(e.Args[0])
		return len(e.Args) == 2 && slices.Contains(TruncatedUnits(e.Result), unit) // a zone may be unknown
	case "substring":
		return literalFrom(e.Args[1], 0) && literalFrom(e.Args[len(e.Args)-1], 0)
	case "left", "right":
		return literalFrom(e.Args[1], math.MinInt32+1)
	case Like, ILike:
		pattern, ok := literalText(e.Args[1])
		return ok && !strings.HasSuffix(pattern, `\`)
	case "regexp_like":
		pattern, isText := literalText(e.Args[1])
		flags, hasFlags := literalText(e.Args[2])
		_, err := syntax.Parse(pattern, syntax.Perl)
		return isText && hasFlags && (flags == "" || flags == "i") && err == nil
	default:
		return false
	}
}

// literalFrom reports whether e is an integer literal from lowest to the highest INTEGER.
func literalFrom(e Expr, lowest int64) bool {
	literal, ok := e.(*Literal)
	if !ok {
		return false
	}
	value, ok := literal.Value.(int64)
	return ok && value >= lowest && value <= math.MaxInt32
}

func literalText(e Expr) (string, bool) {
	literal, ok := e.(*Literal)
	if !ok {
		return "", false
	}
	text, ok := literal.Value.(string)
	return text, ok
}
