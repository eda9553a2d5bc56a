// Package callback lets an engine in this process have Go compute the functions that it would get wrong. The SQL
// calls one function of the platform's, and describes the real call in a last argument such as
//
//	'round: DOUBLE, const BIGINT -> DOUBLE'
//
// so that a statement's text is all that a connection needs.
package callback

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// SQL calls a function with some arguments and then a description.
func SQL(function, description string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ", " + sqlgen.QuoteText(description) + ")"
}

// Spell writes a scalar call or a cast as a call of the named function.
func Spell(function string, c sqlgen.Call) (string, error) {
	if c.Result.IsNested() || slices.ContainsFunc(c.Args, func(t sqlgen.Term) bool { return t.Type.IsNested() }) {
		return "", errors.New("it has no exact form for lists")
	}
	types := lo.Map(c.Args, func(t sqlgen.Term, _ int) string {
		if t.Literal != nil {
			return "const " + nameOf(t.Type)
		}
		return nameOf(t.Type)
	})
	return SQL(function, fmt.Sprintf("%s: %s -> %s", c.Func, strings.Join(types, ", "), nameOf(c.Result)), c.Bare()...), nil
}

// Assignment returns the call that converts a value for a column. It reads no date whose order is in doubt.
func Assignment(value sqlgen.Term, to operators.Type) sqlgen.Call {
	c := sqlgen.Call{Func: "CAST", Args: []sqlgen.Term{value}, Result: to}
	if value.Type.Kind == operators.KindText && (to.IsTime() || to.Kind == operators.KindTime) {
		c.Func = operators.ReadISO
	}
	return c
}

// nameOf writes a type for [TypeNamed]. An engine here only gets calls in which a subtype of text acts as TEXT,
// or as JSON.
func nameOf(t operators.Type) string {
	if t.Kind == operators.KindText && !t.IsJSON() {
		return t.Kind.String()
	}
	return t.String()
}

// Call is a compiled description. It is for one goroutine.
type Call struct {
	*eval.Projection
	Columns   []operators.Column // of the batches to evaluate: the arguments that are not constant
	Positions []int              // of those among all the arguments
}

// Compile reads a description, and asks for the value of each constant argument.
func Compile(description string, constant func(position int, t operators.Type) operators.Value) (c Call, err error) {
	name, signature, _ := strings.Cut(description, ": ")
	arguments, result, _ := strings.Cut(signature, " -> ")
	var operands []operators.Expr
	for i, argument := range strings.Split(arguments, ", ") {
		typeName, isConstant := strings.CutPrefix(argument, "const ")
		if t := TypeNamed(typeName); isConstant {
			operands = append(operands, &operators.Literal{Of: t, Value: constant(i, t)})
		} else {
			column := operators.NewColumn("argument", t)
			c.Columns, c.Positions = append(c.Columns, column), append(c.Positions, i)
			operands = append(operands, column.Ref())
		}
	}
	var e operators.Expr = &operators.Call{Func: operators.Func(name), Args: operands, Result: TypeNamed(result)}
	if name == "CAST" || name == "TRY_CAST" {
		e = &operators.Cast{Arg: operands[0], To: e.Type(), Try: name == "TRY_CAST"}
	}
	c.Projection, err = eval.NewProjection(c.Columns, []operators.Expr{e})
	return c, err
}

// TypeNamed is the inverse of Type.String, for the types that are not nested.
func TypeNamed(name string) operators.Type {
	for kind := range operators.KindNanoTimestampTZ + 1 {
		if name == kind.String() {
			return operators.Type{Kind: kind}
		}
	}
	for _, t := range []operators.Type{operators.JSON, operators.JSONB} {
		if name == t.String() {
			return t
		}
	}
	var precision, scale int
	_, _ = fmt.Sscanf(name, "DECIMAL(%d,%d)", &precision, &scale)
	return operators.Decimal(precision, scale)
}

// Functions returns [sqlgen.Standard], with every other scalar function spelled by inGo.
func Functions(inGo sqlgen.Spelling) map[operators.Func]sqlgen.Spelling {
	functions := sqlgen.Standard()
	for _, f := range operators.ScalarFuncs() {
		if functions[f] == nil {
			functions[f] = inGo
		}
	}
	return functions
}
