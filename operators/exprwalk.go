package operators

import (
	"math"
	"slices"
)

// Contains reports whether e, or any expression inside it, satisfies match. It does not enter subqueries.
func Contains(e Expr, match func(Expr) bool) bool {
	return match(e) || slices.ContainsFunc(e.Operands(), func(operand Expr) bool { return Contains(operand, match) })
}

// Rewrite applies change to e and everything inside it, from the leaves up, copying only what changes. It does
// not enter subqueries.
func Rewrite(e Expr, change func(Expr) Expr) Expr {
	operands := e.Operands()
	var rewritten []Expr
	for i, operand := range operands {
		if result := Rewrite(operand, change); result != operand {
			if rewritten == nil {
				rewritten = slices.Clone(operands)
			}
			rewritten[i] = result
		}
	}
	if rewritten != nil {
		e = e.WithOperands(rewritten)
	}
	return change(e)
}

// Substitute replaces references to columns with expressions. It does not enter subqueries.
func Substitute(e Expr, replacements map[ColumnID]Expr) Expr {
	return Rewrite(e, func(e Expr) Expr {
		if ref, ok := e.(*Ref); ok && replacements[ref.Column.ID] != nil {
			return replacements[ref.Column.ID]
		}
		return e
	})
}

// ColumnsOf returns the columns that the expressions read, with those that their subqueries take from outside.
func ColumnsOf(exprs ...Expr) ColumnSet {
	var a Analysis
	columns := ColumnSet{}
	for _, e := range exprs {
		a.eachColumn(e, func(c Column) { columns.Add(c) })
	}
	return columns
}

// Larger reports whether e, written out as a tree, has more than the given number of parts. It takes no longer than
// that number, however often e repeats a part.
func Larger(e Expr, parts int) bool {
	return Contains(e, func(Expr) bool {
		parts--
		return parts < 0
	})
}

// Same reports whether a and b are the same expression.
func Same(a, b Expr) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Type().Equal(b.Type()) && sameOperator(a, b) && slices.EqualFunc(a.Operands(), b.Operands(), Same)
}

func sameOperator(a, b Expr) bool {
	switch a := a.(type) {
	case *Ref:
		b, ok := b.(*Ref)
		return ok && a.Column.ID == b.Column.ID
	case *Literal:
		b, ok := b.(*Literal)
		return ok && sameValue(a.Value, b.Value)
	case *Call:
		b, ok := b.(*Call)
		return ok && a.Func == b.Func && !a.isVolatile()
	case *Cast:
		b, ok := b.(*Cast)
		return ok && a.Try == b.Try
	case *Case:
		_, ok := b.(*Case)
		return ok
	default:
		return false
	}
}

func sameValue(a, b Value) bool {
	switch a := a.(type) {
	case []Value:
		b, ok := b.([]Value)
		return ok && slices.EqualFunc(a, b, sameValue)
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	default:
		return a == b
	}
}

// HasSubquery reports whether e has a subquery anywhere in it.
func HasSubquery(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		_, ok := e.(*Subquery)
		return ok
	})
}

// Volatile reports whether e may give another value each time it is evaluated.
func Volatile(e Expr) bool {
	return Contains(e, func(e Expr) bool {
		call, ok := e.(*Call)
		return ok && call.isVolatile()
	})
}

func (c *Call) isVolatile() bool {
	if c.Go != nil {
		return c.Go.Volatile
	}
	return functions[c.Func].volatile
}
