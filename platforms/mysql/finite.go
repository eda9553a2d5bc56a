package mysql

import (
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
)

// The server has no NaN, no infinities and only the years 1 to 9999. A node's inputs may be computed anywhere and then
// loaded, so it runs there only if each float, date and timestamp among them is known to be one that the server holds.
// That is so for values that come from its own tables or from constants, by way of functions that keep them so.

// checkInputs declines a node whose inputs may hold other values. A write is exempt, as it fails at such a value.
func (p *platform) checkInputs(node operators.Node) error {
	if _, isWrite := node.(*operators.Write); isWrite {
		return nil
	}
	t := tracer{p.Platform, p.isMySQL.Load(), map[traced]bool{}}
	for _, input := range node.Inputs() {
		for _, c := range input.Columns() {
			if t.holds(input, c) {
				continue
			}
			if c.Type.IsFloat() {
				return fmt.Errorf("a %s from elsewhere may be NaN or infinite, which MySQL has no form for", c.Type)
			}
			return fmt.Errorf("a %s from elsewhere may be outside MySQL's years, 1 to 9999", c.Type)
		}
	}
	return nil
}

func isAlwaysHeld(t operators.Type) bool { return !t.IsFloat() && !t.IsInstant() }

// tracer follows columns back to where their values come from.
type tracer struct {
	platform        string
	hasNegativeZero bool
	known           map[traced]bool
}

type traced struct {
	node   operators.Node
	column operators.ColumnID
}

// holds reports whether the server can hold every value of one of a node's columns.
func (t tracer) holds(n operators.Node, c operators.Column) bool {
	if isAlwaysHeld(c.Type) {
		return true
	}
	held, isKnown := t.known[traced{n, c.ID}]
	if !isKnown {
		held = t.trace(n, c)
		t.known[traced{n, c.ID}] = held
	}
	return held
}

func (t tracer) trace(n operators.Node, c operators.Column) bool {
	switch n := n.(type) {
	case *operators.Scan:
		return n.Table.Platform == t.platform
	case *operators.Values:
		at := operators.IndexOf(n.Cols, c.ID)
		return !slices.ContainsFunc(n.Rows, func(row []operators.Value) bool { return !t.isHeld(c.Type, row[at]) })
	case *operators.Union:
		at := operators.IndexOf(n.Cols, c.ID)
		return !slices.ContainsFunc(n.Branches, func(b operators.Projection) bool { return !t.holds(b.Node, b.Cols[at]) })
	case *operators.Project:
		at := slices.IndexFunc(n.Items, func(item operators.Item) bool { return item.Column.ID == c.ID })
		return t.holdsAll(n.Input, n.Items[at].Expr)
	case *operators.Aggregate:
		for _, call := range n.Calls {
			if call.Column.ID == c.ID {
				return slices.Contains(closedFunctions, call.Func) && t.holdsAll(n.Input, call.Args...)
			}
		}
	case *operators.Window:
		for _, call := range n.Calls {
			if call.Column.ID == c.ID {
				return slices.Contains(closedFunctions, call.Func) && t.holdsAll(n.Input, call.Args...)
			}
		}
	case *operators.Filter, *operators.Join, *operators.Sort, *operators.Limit:
	default:
		return false
	}
	for _, input := range n.Inputs() {
		if operators.IndexOf(input.Columns(), c.ID) >= 0 {
			return t.holds(input, c)
		}
	}
	return false
}

// closedFunctions give a value that the server holds, or fail, if it holds their arguments.
var closedFunctions = []operators.Func{
	operators.Coalesce, "nullif", "greatest", "least", "abs", operators.OnlyRow,
	operators.Min, operators.Max, operators.AnyValue, operators.Sum, operators.Avg,
	"lag", "lead", "first_value", "last_value", "nth_value",
}

// holdsAll is holds for expressions over a node's columns.
func (t tracer) holdsAll(n operators.Node, exprs ...operators.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e operators.Expr) bool { return !t.holdsExpr(n, e) })
}

func (t tracer) holdsExpr(n operators.Node, e operators.Expr) bool {
	if isAlwaysHeld(e.Type()) {
		return true
	}
	switch e := e.(type) {
	case *operators.Ref:
		return t.holds(n, e.Column)
	case *operators.Literal:
		return t.isHeld(e.Of, e.Value)
	case *operators.Case:
		return t.holdsAll(n, e.Operands()...)
	case *operators.Cast:
		from := e.Arg.Type()
		return (operators.Widens(from, e.To) || from.IsInstant()) && t.holdsExpr(n, e.Arg)
	case *operators.Call:
		return t.isClosed(e) && t.holdsAll(n, e.Args...)
	default:
		return false
	}
}

func (t tracer) isClosed(call *operators.Call) bool {
	switch call.Func {
	case operators.Add, operators.Subtract:
		return call.Result.IsFloat()
	case operators.Multiply, operators.Divide, operators.Negate:
		return call.Result.IsFloat() && (t.hasNegativeZero || keepsSignOfZero(call.Func, literalsOf(call.Args)))
	case "date_trunc":
		unit, _ := literalsOf(call.Args)[0].(string)
		return truncations[unit] != "" && len(call.Args) == 2
	default:
		return slices.Contains(closedFunctions, call.Func)
	}
}

// literalsOf returns the value of each expression that is a constant, and nil for the others.
func literalsOf(exprs []operators.Expr) []operators.Value {
	values := make([]operators.Value, len(exprs))
	for i, e := range exprs {
		if constant, ok := e.(*operators.Literal); ok {
			values[i] = constant.Value
		}
	}
	return values
}

func (t tracer) isHeld(of operators.Type, value operators.Value) bool {
	switch value := value.(type) {
	case float64:
		return checkFloat(value, t.hasNegativeZero) == nil
	case int64:
		return isInCalendar(of, value)
	default:
		return true
	}
}
