package spark

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// computingAllOperands makes scalar functions fail where one of their operands does. Spark's own stop at the first
// NULL operand, so that NULL + 1 / 0 would be NULL.
func computingAllOperands(functions spellings) spellings {
	for f, spelling := range functions {
		if f == operators.And || f == operators.Or || f == operators.Coalesce || slices.Contains(operators.WindowFuncs(), f) {
			continue
		}
		functions[f] = func(c sqlgen.Call) (string, error) { return computeOperands(c, spelling) }
	}
	return functions
}

// computeOperands computes those that Spark may have skipped, if the result is NULL. The test on their hash never holds,
// but Spark cannot know that.
func computeOperands(c sqlgen.Call, spelling sqlgen.Spelling) (string, error) {
	var skipped []string
	for i, arg := range c.Args {
		if arg.MayFail() && !arg.Type.IsNested() && maySkip(c, i) {
			skipped = append(skipped, arg.Bare())
		}
	}
	list := strings.Join(skipped, ", ")
	if isUnfitToRepeat(list) && len(c.Args) == 2 {
		return overLambda(c, spelling)
	}
	sql, err := spelling(c)
	if list == "" || err != nil {
		return sql, err
	}
	never := castTo("raise_error('')", c.Result)
	return "coalesce(" + sql + ", CASE WHEN hash(" + list + ") & 1 = 2 THEN " + never + " END)", nil
}

// maySkip reports whether Spark may find an operand NULL before it computes the one at a position.
func maySkip(c sqlgen.Call, position int) bool {
	first := -1
	switch {
	case !c.Args[0].Type.IsFixedPoint():
	case c.Func == operators.Add || c.Func == operators.Subtract || c.Func == operators.Multiply:
		first = 0
	case c.Func == operators.Divide || c.Func == operators.Modulo:
		first = 1
	}
	for i, other := range c.Args {
		isNull := other.Literal != nil && other.Literal.Value == nil
		if i != position && (isNull || other.Literal == nil && position != first) {
			return true
		}
	}
	return false
}

// overLambda computes two operands once each, and then the function of those.
func overLambda(c sqlgen.Call, spelling sqlgen.Spelling) (string, error) {
	operands := c.Args
	c.Args = slices.Clone(operands)
	for i, name := range []string{"x", "y"} {
		if operands[i].Literal == nil {
			c.Args[i] = termOf(operands[i].Type).With(name)
		}
	}
	body, err := spelling(c)
	return lambda(body, operands), err
}
