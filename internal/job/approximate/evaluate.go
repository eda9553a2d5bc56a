package approximate

import (
	"math"
	"slices"

	"github.com/wayang/wayang/operators"
)

// evaluator computes expressions over intervals.
type evaluator struct {
	precision
	// known gives the interval of a column, and of any other expression that needs no taking apart.
	known func(operators.Expr) (interval, bool)
}

func (v evaluator) evaluate(e operators.Expr) interval {
	if x, ok := v.known(e); ok {
		return x
	}
	if literal, ok := e.(*operators.Literal); ok {
		return constant(literal.Of, literal.Value)
	}
	if !canEvaluate(e) {
		return anyOf(e.Type())
	}
	if choice, ok := e.(*operators.Case); ok {
		return v.choose(choice)
	}
	args := make([]interval, len(e.Operands()))
	for i, operand := range e.Operands() {
		args[i] = v.evaluate(operand)
	}
	call, isCall := e.(*operators.Call)
	if isCall && lenientFunctions[call.Func] != nil {
		return lenientFunctions[call.Func](args)
	}
	nullness := no
	for _, arg := range args {
		nullness = max(nullness, arg.null)
	}
	if nullness == yes {
		return null
	}
	result := args[0]
	if isCall {
		result = strictFunctions[call.Func](v.precision, args)
	}
	result = inType(e, result)
	result.null = max(result.null, nullness)
	return result
}

// canEvaluate reports whether the interval of an expression follows from those of its operands.
func canEvaluate(e operators.Expr) bool {
	if _, isCase := e.(*operators.Case); isCase {
		return true
	}
	isOpaque := func(e operators.Expr) bool { return !isMeasurable(e.Type()) }
	if isOpaque(e) || slices.ContainsFunc(e.Operands(), isOpaque) {
		return false
	}
	switch e := e.(type) {
	case *operators.Cast:
		return e.To.IsNumeric() && !e.Try
	case *operators.Call:
		return strictFunctions[e.Func] != nil || lenientFunctions[e.Func] != nil
	default:
		return false
	}
}

// anyOf returns the interval of a value of which only the type is known.
func anyOf(t operators.Type) interval {
	if t.Kind == operators.KindBoolean {
		return truth(true, true, true)
	}
	return unbounded
}

// inType rounds a result as its type does.
func inType(e operators.Expr, x interval) interval {
	switch {
	case !dropsDigits(e):
		return x
	case isCallOf(e, operators.Divide):
		return x.through(math.Trunc)
	default:
		return toPlaces(x, float64(e.Type().Scale), math.Round)
	}
}

// dropsDigits reports whether e is a division of integers, or a cast that drops digits.
func dropsDigits(e operators.Expr) bool {
	cast, isCast := e.(*operators.Cast)
	if !isCast {
		return isCallOf(e, operators.Divide) && e.Type().IsInteger()
	}
	from := cast.Arg.Type()
	return hasScale(cast.To) && (!hasScale(from) || from.Scale > cast.To.Scale)
}

func hasScale(t operators.Type) bool { return t.IsInteger() || t.Kind == operators.KindDecimal }

func isCallOf(e operators.Expr, f operators.Func) bool {
	_, is := operators.AsCall(e, f)
	return is
}

func toPlaces(x interval, places float64, round func(float64) float64) interval {
	scale := math.Pow(10, places)
	return x.through(func(value float64) float64 { return round(value*scale) / scale })
}

func (v evaluator) choose(choice *operators.Case) interval {
	var results []interval
	last := choice.Else
	for _, when := range choice.Whens {
		holds := v.evaluate(when.Condition).isTrue()
		if holds == yes {
			last = when.Then
			break
		}
		if holds == maybe {
			results = append(results, v.evaluate(when.Then))
		}
	}
	if len(results) > 0 && !isMeasurable(choice.Type()) {
		return unbounded
	}
	result := v.evaluate(last)
	for _, other := range results {
		result = either(result, other)
	}
	return result
}

type strictFunction func(precision, []interval) interval

// strictFunctions give NULL for a NULL, so they need not look for one.
var strictFunctions = map[operators.Func]strictFunction{
	operators.Add:      ofTwo(precision.add),
	operators.Subtract: ofTwo(precision.subtract),
	operators.Multiply: ofTwo(precision.multiply),
	operators.Divide:   ofTwo(precision.divide),
	operators.Modulo:   remainder,
	operators.Negate:   func(p precision, args []interval) interval { return p.subtract(point(0), args[0]) },

	"div": func(p precision, args []interval) interval { return p.divide(args[0], args[1]).through(math.Trunc) },

	"abs": absolute, "power": power,
	"round": rounding(math.Round), "trunc": rounding(math.Trunc),
	"floor": rising(math.Floor), "ceil": rising(math.Ceil),
	"sqrt": rising(math.Sqrt), "cbrt": rising(math.Cbrt),
	"exp": rising(math.Exp), "ln": rising(math.Log), "log10": rising(math.Log10),

	operators.Less:           comparison(true, false, false),
	operators.LessOrEqual:    comparison(true, true, false),
	operators.Equal:          comparison(false, true, false),
	operators.NotEqual:       comparison(true, false, true),
	operators.GreaterOrEqual: comparison(false, true, true),
	operators.Greater:        comparison(false, false, true),
	operators.Not:            func(_ precision, args []interval) interval { return args[0].not() },
}

var lenientFunctions = map[operators.Func]func([]interval) interval{
	operators.And: conjunction, operators.Or: disjunction,
	operators.IsNull: func(args []interval) interval { return truth(args[0].null != no, args[0].null != yes, false) },

	operators.Coalesce: coalesce, "nullif": nullIf,
	"least": extreme(math.Min), "greatest": extreme(math.Max),
}

func ofTwo(f func(precision, interval, interval) interval) strictFunction {
	return func(p precision, args []interval) interval { return f(p, args[0], args[1]) }
}

func rising(f func(float64) float64) strictFunction {
	return func(_ precision, args []interval) interval { return args[0].through(f) }
}

func rounding(round func(float64) float64) strictFunction {
	return func(_ precision, args []interval) interval {
		switch {
		case len(args) == 1:
			return args[0].through(round)
		case args[1].isPoint():
			return toPlaces(args[0], args[1].estimate, round)
		default:
			return unbounded
		}
	}
}

func absolute(p precision, args []interval) interval {
	switch x := args[0]; {
	case x.low >= 0:
		return x
	case x.high <= 0:
		return p.subtract(point(0), x)
	default:
		return between(0, math.Abs(x.estimate), x.magnitude())
	}
}

func power(p precision, args []interval) interval {
	base, exponent := args[0], args[1].estimate
	if math.Mod(exponent, 2) == 0 {
		base = absolute(p, args)
	}
	if !args[1].isPoint() || exponent <= 0 || base.low < 0 {
		return unbounded
	}
	return base.through(func(x float64) float64 { return math.Pow(x, exponent) })
}

// remainder has the sign of its dividend.
func remainder(_ precision, args []interval) interval {
	x, most := args[0], args[1].magnitude()
	return between(max(min(x.low, 0), -most), math.Mod(x.estimate, args[1].estimate), min(max(x.high, 0), most))
}

func extreme(pick func(a, b float64) float64) func([]interval) interval {
	return func(args []interval) interval {
		result := args[0]
		for _, arg := range args[1:] {
			if result.null != no || arg.null != no {
				result = either(result, arg)
				continue
			}
			result = between(pick(result.low, arg.low), pick(result.estimate, arg.estimate), pick(result.high, arg.high))
		}
		return result
	}
}

func coalesce(args []interval) interval {
	first := args[0]
	if first.null == no || len(args) == 1 {
		return first
	}
	rest := coalesce(args[1:])
	if first.null == yes {
		return rest
	}
	first.null = no
	return either(first, rest)
}

func nullIf(args []interval) interval {
	x := args[0]
	if x.null == yes || args[1].null == yes {
		return x
	}
	less, equal, greater := orders(x, args[1])
	switch {
	case equal && !less && !greater && args[1].null == no:
		return null
	case equal:
		x.null = maybe
	}
	return x
}
