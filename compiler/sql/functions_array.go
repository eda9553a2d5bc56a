package sql

import (
	"slices"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

var arrayShorthands = map[string]string{
	"array_position(_, _)": "array_position($1, $2, 1)",
	"array_lower(_, _)":    "(array_upper($1, $2) - array_length($1, $2) + 1)::integer",

	"generate_subscripts(_, _)": "generate_series(array_lower($1, $2), array_upper($1, $2))",
	"generate_subscripts(_, _, _)": "generate_series(" +
		"CASE WHEN $3 THEN array_upper($1, $2) ELSE array_lower($1, $2) END, " +
		"CASE WHEN $3 THEN array_lower($1, $2) WHEN NOT $3 THEN array_upper($1, $2) END, " +
		"CASE WHEN $3 THEN -1 ELSE 1 END)",
}

// listParameters holds the positions at which a function takes quoted text, such as '{1,2}', as an array.
var listParameters = map[string][]int{
	"array_cat": {0, 1}, "array_has_all": {0, 1}, "array_has_any": {0, 1}, "array_prepend": {1},
	"array_append": {0}, "array_remove": {0}, "array_replace": {0}, "array_position": {0}, "array_positions": {0},
}

// arrayForm binds the calls of array functions that need more than their typing. It returns nil for any other.
func (s *scope) arrayForm(c *call, args []operators.Expr) operators.Expr {
	switch {
	case listParameters[c.name] != nil:
		return s.apply(c.at, operators.Func(c.name), s.withQuotedArrays(c.at, args, listParameters[c.name])...)
	case c.written == "array_upper" && len(args) == 2 && isVector(args[0].Type()):
		last := s.apply(c.at, operators.Subtract, s.apply(c.at, "array_upper", args...), operators.Int(1))
		return s.convert(c.at, last, operators.Integer, false)
	case c.name == "array_fill" && len(args) == 2:
		return s.apply(c.at, "array_fill", settled(args[0]), s.quotedArray(c.at, args[1], operators.BigInt))
	case c.name == "array_to_string" && (len(args) == 2 || len(args) == 3):
		list := s.printedElements(c.at, args[0])
		if len(args) == 3 {
			list = s.apply(c.at, "array_replace", list, null(), args[2])
		}
		return s.apply(c.at, "array_to_string", list, args[1])
	case c.name == "string_to_array" && len(args) == 3:
		return s.splitWithNulls(c.at, args)
	default:
		return nil
	}
}

// splitWithNulls binds string_to_array with a third argument: the text that stands for NULL.
func (s *scope) splitWithNulls(at int, args []operators.Expr) operators.Expr {
	parts := s.apply(at, "string_to_array", args[:2]...)
	return s.apply(at, "array_replace", parts, args[2], null())
}

// printedElements converts the elements of a list of one dimension to text, as PostgreSQL prints them.
func (s *scope) printedElements(at int, list operators.Expr) operators.Expr {
	t := list.Type()
	if t.Kind != operators.KindList || t.Element().Kind == operators.KindList {
		return list
	}
	list = s.convert(at, list, operators.List(operators.Text), false)
	if t.Element().Kind == operators.KindBoolean {
		list = s.apply(at, "array_replace", list, text("true"), text("t"))
		list = s.apply(at, "array_replace", list, text("false"), text("f"))
	}
	return list
}

// quotedArray reads quoted text as an array. It leaves other values as they are.
func (s *scope) quotedArray(at int, arg operators.Expr, element operators.Type) operators.Expr {
	written, ok := quotedText(arg)
	if !ok {
		return arg
	}
	return s.arrayOf(at, written, element)
}

// withQuotedArrays reads quoted text at the given positions as arrays of the type that the other arguments have.
func (s *scope) withQuotedArrays(at int, args []operators.Expr, lists []int) []operators.Expr {
	element := operators.Text
	for i, arg := range args {
		_, isQuoted := quotedText(arg)
		t := arg.Type()
		if isQuoted || t.Kind == operators.KindNull {
			continue
		}
		element = t
		if t.Kind == operators.KindList && slices.Contains(lists, i) {
			element = t.Element()
		}
		break
	}
	if element.Kind == operators.KindDecimal { // whose scale must not round the quoted numbers
		element = operators.AnyDecimal
	}
	for i, arg := range args {
		if slices.Contains(lists, i) {
			args[i] = s.quotedArray(at, arg, element)
		}
	}
	return args
}

// arrayBeside reads quoted text as an array if it is compared with one. It leaves other values as they are.
func (s *scope) arrayBeside(at int, e, other operators.Expr) operators.Expr {
	if _, isQuoted := quotedText(e); !isQuoted || other.Type().Kind != operators.KindList {
		return e
	}
	if isVector(other.Type()) {
		return s.convert(at, e, other.Type(), false)
	}
	return s.withQuotedArrays(at, []operators.Expr{e, other}, []int{0, 1})[0]
}

// operands binds the two operands of ||, && or @>. Quoted text beside an array is an array.
func (s *scope) operands(e *syntax.Expr) []operators.Expr {
	args := s.exprs(e.Args)
	if args[0].Type().Kind != operators.KindList && args[1].Type().Kind != operators.KindList {
		return []operators.Expr{s.printedBySystem(e.At, args[0]), s.printedBySystem(e.At, args[1])}
	}
	return s.withQuotedArrays(e.At, args, []int{0, 1})
}

func (s *scope) overlap(e *syntax.Expr) operators.Expr {
	args := s.operands(e)
	isList := func(arg operators.Expr) bool { return arg.Type().Kind == operators.KindList }
	if !slices.ContainsFunc(args, isList) {
		return s.errorf(e.At, "the operator && takes two arrays; for conditions, write AND")
	}
	return s.apply(e.At, "&&", args...)
}
