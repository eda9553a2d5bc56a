package sql

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// call is a function call, and the name that its name stands for.
type call struct {
	at      int
	written string // the name that the user wrote
	name    string
	args    []*syntax.Expr
	builtIn bool // it is part of a definition, so no function of the program's takes its place
	syntax.Modifiers
}

func newCall(e *syntax.Expr) *call {
	c := &call{at: e.At, written: e.Text, name: cmp.Or(aliases[e.Text], e.Text), args: e.Args, builtIn: e.Expanded}
	if e.Modifiers != nil {
		c.Modifiers = *e.Modifiers
	}
	return c
}

// shapeOf returns the key of a shorthand, such as "mod(_, _)".
func shapeOf(name string, args int) string {
	return name + "(" + strings.TrimSuffix(strings.Repeat("_, ", args), ", ") + ")"
}

func (s *scope) refuseModifiers(c *call) {
	if c.Keyword != "" {
		keyword := strings.ToUpper(c.Keyword)
		s.errorf(c.At, "%s is not an aggregate function, so it takes no %s", c.written, keyword)
	}
}

func (s *scope) call(c *call) operators.Expr {
	if own := s.Functions[c.written]; own != nil && !c.builtIn {
		return s.goCall(c, own)
	}
	if c.IgnoreNulls && !slices.Contains(pickingFunctions, c.name) {
		return s.unsupported(c.at, "IGNORE NULLS for "+c.written)
	}
	if isJSONFunction(c.name) {
		return s.jsonCall(c)
	}
	c.args = s.positional(c)
	if c.name == "array_length" && len(c.args) == 2 && s.err == nil && !c.args[1].Is(syntax.Number, "1") {
		c.name = "array_upper" // which knows the inner dimensions, but which fewer engines have
	}
	if c.Within != nil && hypotheticalRanks[c.name] != "" {
		return s.hypotheticalRank(c)
	}
	if definition, ok := compoundAggregates[shapeOf(c.name, len(c.args))]; ok && s.err == nil {
		return s.compoundAggregate(c, definition)
	}
	if definition, ok := shorthands[shapeOf(c.name, len(c.args))]; ok && s.err == nil {
		return s.shorthand(c, s.expand(c.at, definition, c.args))
	}
	f := operators.Func(c.name)
	_, returnsRows := rowFunctions[c.name]
	isSystem, returnsSystemRows := s.systemHas(c.name)
	switch known := functionNames()[c.name]; {
	case s.err != nil:
		return null()
	case c.builtIn && f == operators.MakeStruct:
		return s.apply(c.at, f, s.exprs(c.args)...)
	case returnsRows, returnsSystemRows:
		return s.unnestCall(c)
	case trueTypeColumns[c.name] != "":
		return s.trueType(c)
	case isSystem:
		return s.systemCall(c)
	case known == unknownFunction:
		return s.unknownFunction(c)
	case known == scalarFunction:
		return s.scalarCall(c)
	case c.Over != nil:
		return s.windowCall(c)
	case f.IsAggregate():
		return s.aggregateCall(c)
	case c.Within != nil:
		return s.unsupported(c.at, "WITHIN GROUP for "+c.written)
	case !slices.Contains(operators.WindowFuncs(), f):
		return s.errorf(c.at, "%s cannot take this number of arguments: %d", c.written, len(c.args))
	default:
		return s.errorf(c.at, "the window function %s needs an OVER clause", c.written)
	}
}

// shorthand binds what a call stands for. If that is a call too, it takes over the modifiers.
func (s *scope) shorthand(c *call, meaning *syntax.Expr) operators.Expr {
	if c.name == "date_part" {
		s.refuseModifiers(c)
		return s.withInfinities(c.at, s.expr(meaning), operators.Double)
	}
	if meaning.Kind != syntax.Call {
		s.refuseModifiers(c)
		return s.expr(meaning)
	}
	inner := newCall(meaning)
	inner.written, inner.Modifiers = c.written, c.Modifiers
	return s.call(inner)
}

func (s *scope) unknownFunction(c *call) operators.Expr {
	if slices.Contains(refusedFunctions, c.name) {
		return s.unsupported(c.at, "the function "+c.name)
	}
	if slices.Contains(callLikeWords, c.name) {
		return s.unexpected(c.at)
	}
	names := append(lo.Keys(functionNames()), lo.Keys(s.Functions)...)
	if s.System != nil {
		names = append(names, s.System.Names()...)
	}
	slices.Sort(names)
	return s.errorf(c.at, "%w %q%s", ErrUnknownFunction, c.name, suggest.Hint(c.name, names))
}

func (s *scope) scalarCall(c *call) operators.Expr {
	s.refuseModifiers(c)
	if c.name == "grouping" {
		return s.groupingCall(c)
	}
	if c.name == string(operators.Margin) {
		return s.marginCall(c)
	}
	if c.name == "normalize" {
		c.args = withNormalForm(c.args)
	}
	args := s.exprs(c.args)
	if s.err != nil {
		return null()
	}
	if bound := s.arrayForm(c, args); bound != nil {
		return bound
	}
	if bound := s.textForm(c, args); bound != nil {
		return bound
	}
	return s.typedCall(c, args)
}

// sampleUnits can stand for a parameter that gives a function its unit of time.
var sampleUnits = map[string]string{"extract": "epoch", "date_trunc": "day"}

// typedCall binds a scalar function, of which a few mean different things for different types.
func (s *scope) typedCall(c *call, args []operators.Expr) operators.Expr {
	has := func(i int, kind operators.Kind) bool { return i < len(args) && args[i].Type().Kind == kind }
	switch {
	case c.name == "concat" && len(args) > 0:
		return s.concatenation(c.at, append([]operators.Expr{text("")}, args...))
	case c.name == "concat_ws" && len(args) > 1:
		return s.concatenation(c.at, args)
	case c.written == "length" && has(0, operators.KindBytes):
		return s.apply(c.at, "octet_length", args...)
	case c.written == "substring" && len(args) == 3 && has(1, operators.KindText):
		return s.similarSubstring(c, args[0])
	case c.written == "substring" && has(1, operators.KindText):
		return s.regexpSubstring(c, args)
	case c.name == "age" && len(args) == 2 && (args[0].Type().HasZone() || args[1].Type().HasZone()):
		for i, arg := range args {
			instant := s.coerce(c.at, operators.InMicros(arg), operators.TimestampTZ, "age")
			args[i] = s.convert(c.at, instant, operators.Timestamp, false)
		}
	case (c.name == "round" || c.name == "trunc") && len(args) == 2:
		args[1] = s.places(c.args[1].Start(), args[1])
	case c.name == "to_char" && len(args) == 2 && args[0].Type().IsNumeric():
		return s.apply(c.at, operators.FormatNumber, args...)
	case c.name == "nullif" && len(args) == 2:
		return s.nullIf(c.at, args[0], args[1])
	case sampleUnits[c.name] != "" && len(args) > 0 && s.inference.occursIn(args[0]):
		s.inference.learn(args[0], operators.Text)
		args[0] = text(sampleUnits[c.name])
	case !slices.Contains(scalarFuncs(), operators.Func(c.name)):
		return s.errorf(c.at, "%s cannot take this number of arguments: %d", c.written, len(args))
	}
	return s.extracted(c.at, s.apply(c.at, operators.Func(c.name), args...))
}

// nullIf compares two values as = does. Its result is the first value, which therefore keeps its own type, except that
// an exact number becomes the kind of number that it is compared as.
func (s *scope) nullIf(at int, value, other operators.Expr) operators.Expr {
	result := s.apply(at, "nullif", value, other)
	own, compared := value.Type(), result.Type()
	if compared.Kind == operators.KindDecimal && own.IsInteger() {
		own = exactDecimal(own)
	}
	staysExact :=
		own.Kind == operators.KindDecimal && compared.IsFixedPoint()
	keepsType := own.Kind == operators.KindReal || own.IsTime() || staysExact
	if !keepsType || own.Alike(compared) {
		return result
	}
	return s.convert(at, result, own, false)
}

// concatenation joins values of any type, written as PostgreSQL prints them, with the first between the others.
func (s *scope) concatenation(at int, args []operators.Expr) operators.Expr {
	return s.apply(at, "concat_ws", s.printedAfterFirst(at, args)...)
}

// printedAfterFirst converts every argument but the first to text, as PostgreSQL prints it.
func (s *scope) printedAfterFirst(at int, args []operators.Expr) []operators.Expr {
	for i := 1; i < len(args); i++ {
		isBoolean := args[i].Type().Kind == operators.KindBoolean
		args[i] = s.convert(at, operators.Printed(args[i]), operators.Text, false)
		if isBoolean {
			args[i] = s.apply(at, "left", args[i], operators.Int(1))
		}
	}
	return args
}

// regexpSubstring binds substring(text FROM pattern): the first group's match, or without groups the whole match.
func (s *scope) regexpSubstring(c *call, args []operators.Expr) operators.Expr {
	pattern, ok := constantText(args[1])
	if !ok || len(args) != 2 {
		return s.unsupported(c.at, "substring with a pattern that is not constant")
	}
	compiled, err := regexp.Compile(pattern)
	if !s.check(c.args[1].At, err) {
		return null()
	}
	return s.apply(c.at, "regexp_extract", args[0], args[1], operators.Int(int64(min(compiled.NumSubexp(), 1))))
}
