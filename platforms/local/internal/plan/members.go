package plan

import (
	"maps"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// memberUses has the parts that a graph reads of its columns. A column that is not there is never read, and one
// with no parts is only tested for NULL.
type memberUses map[operators.ColumnID]platforms.Members

// membersOf returns the parts of a column that are read, or nil for all.
func (c *compiler) membersOf(column operators.Column) platforms.Members {
	if c.members != nil {
		return c.members[column.ID]
	}
	c.members = memberUses{}
	var nodes []operators.Node
	for _, root := range c.roots {
		c.members.noteWhole(root.Cols)
		nodes = append(nodes, root.Node)
	}
	for _, n := range slices.Backward(operators.PostOrder(nodes...)) {
		c.members.noteNode(n, &c.analysis)
	}
	return c.members[column.ID]
}

// noteNode notes what a node reads, once that is known of all its consumers.
func (u memberUses) noteNode(n operators.Node, analysis *operators.Analysis) {
	switch n := n.(type) {
	case *operators.Project:
		for _, item := range n.Items {
			if !item.Passes() {
				u.note(item.Expr, u[item.Column.ID])
			}
		}
	case *operators.Unnest:
		u.note(n.List, inElements(n.List, u[n.Element.ID]))
	case *operators.Filter, *operators.Join:
		u.noteAll(operators.Evaluated(n))
	case *operators.Aggregate:
		u.noteWhole(n.Keys)
		for _, call := range n.Calls {
			u.noteCall(call)
		}
	default:
		for _, input := range n.Inputs() {
			u.noteWhole(analysis.Reads(n).Among(input.Columns()))
		}
	}
}

func (u memberUses) noteCall(call operators.AggregateCall) {
	if call.Func == operators.Count && len(call.Args) == 1 && !call.Distinct {
		u.noteNullTest(call.Args[0])
	} else {
		u.noteAll(call.Args)
	}
	if call.Filter != nil {
		u.note(call.Filter, nil)
	}
	for _, key := range call.Order {
		u.note(key.Column.Ref(), nil)
	}
}

// noteNullTest records that an expression is read only to see whether it is NULL.
func (u memberUses) noteNullTest(e operators.Expr) {
	if e.Type().IsNested() {
		u.note(e, nil)
	} else {
		u.note(e, platforms.Members{})
	}
}

func (u memberUses) noteWhole(columns []operators.Column) {
	for _, column := range columns {
		u[column.ID] = nil
	}
}

func (u memberUses) noteAll(exprs []operators.Expr) {
	for _, e := range exprs {
		u.note(e, nil)
	}
}

// note records that some parts of an expression's value are read.
func (u memberUses) note(e operators.Expr, parts platforms.Members) {
	if ref, ok := e.(*operators.Ref); ok {
		if before, seen := u[ref.Column.ID]; seen {
			parts = unionOf(before, parts)
		}
		u[ref.Column.ID] = parts
		return
	}
	if args, ok := operators.AsCall(e, operators.IsNull); ok {
		u.noteNullTest(args[0])
		return
	}
	if args, ok := operators.AsCall(e, "cardinality"); ok {
		u.note(args[0], inElements(args[0], platforms.Members{}))
		return
	}
	args, ok := operators.AsCall(e, "subscript")
	if !ok {
		u.noteAll(e.Operands())
		return
	}
	inner := inElements(args[0], parts)
	if name, isLiteral := args[1].(*operators.Literal); isLiteral && args[0].Type().Kind == operators.KindStruct {
		member, _ := name.Value.(string)
		inner = platforms.Members{member: parts}
	}
	u.note(args[0], inner)
	u.noteAll(args[1:])
}

// inElements returns the parts of a list that are the given parts of its elements, and all of anything else.
func inElements(list operators.Expr, parts platforms.Members) platforms.Members {
	if list.Type().Kind != operators.KindList {
		return nil
	}
	return platforms.Members{list.Type().Members()[0].Name: parts}
}

func unionOf(a, b platforms.Members) platforms.Members {
	if a == nil || b == nil {
		return nil
	}
	union := maps.Clone(a)
	for name, parts := range b {
		if others, ok := a[name]; ok {
			parts = unionOf(others, parts)
		}
		union[name] = parts
	}
	return union
}
