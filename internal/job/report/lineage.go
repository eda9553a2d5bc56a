package report

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/operators"
)

// Lineage knows which columns each column of a graph is computed from. Columns that only choose, pair, group or order
// rows do not count.
type Lineage struct {
	from    map[operators.ColumnID][]operators.Column
	scanned map[operators.ColumnID]Source
}

// NewLineage traces the graph under some roots.
func NewLineage(roots []operators.Node) *Lineage {
	l := &Lineage{map[operators.ColumnID][]operators.Column{}, map[operators.ColumnID]Source{}}
	for _, n := range operators.Walk(operators.Children, roots...) {
		l.trace(n)
	}
	return l
}

// Columns describes the columns of an output.
func (l *Lineage) Columns(columns []operators.Column) []Column {
	described := make([]Column, len(columns))
	for i, column := range columns {
		described[i] = Column{Name: column.Name, Type: column.Type.String(), Sources: l.sources(column)}
	}
	return described
}

func (l *Lineage) sources(column operators.Column) []Source {
	sources, seen := []Source{}, operators.ColumnSet{}
	for pending := []operators.Column{column}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen.Has(next) {
			continue
		}
		seen.Add(next)
		pending = append(pending, l.from[next.ID]...)
		if source, ok := l.scanned[next.ID]; ok {
			sources = append(sources, source)
		}
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return cmp.Or(cmp.Compare(a.Table, b.Table), cmp.Compare(a.Column, b.Column))
	})
	return slices.Compact(sources)
}

func (l *Lineage) trace(n operators.Node) {
	switch n := n.(type) {
	case *operators.Scan:
		for i, field := range n.Fields {
			l.scanned[n.Cols[i].ID] = Source{n.Table.String(), n.Table.Fields[field].Name}
		}
	case *operators.Project:
		for _, item := range n.Items {
			if !item.Passes() {
				l.computed(item.Column, item.Expr)
			}
		}
	case *operators.Aggregate:
		l.aggregated(n.Calls)
	case *operators.GroupingSets:
		l.aggregated(n.Calls)
		for _, key := range n.Keys {
			l.computed(key.Out, key.In.Ref())
		}
	case *operators.Window:
		for _, call := range n.Calls {
			l.computed(call.Column, call.Args...)
		}
	case *operators.Unnest:
		l.computed(n.Element, n.List)
	case *operators.Union:
		for _, branch := range n.Branches {
			l.paired(n.Cols, branch.Cols)
		}
	case *operators.Loop:
		l.paired(n.Cols, n.State.Cols)
		l.paired(n.State.Cols, n.Initial.Cols)
		l.paired(n.State.Cols, n.Step.Cols)
	default:
		l.opaque(n)
	}
}

// opaque lets each new column of an operator, such as a Go function, come from all that the operator reads.
func (l *Lineage) opaque(n operators.Node) {
	_, own := operators.Composition(n)
	if len(own) == 0 {
		return
	}
	passed := operators.ColumnSet{}
	for _, input := range n.Inputs() {
		passed.Add(input.Columns()...)
	}
	for _, column := range own {
		if !passed.Has(column) {
			l.from[column.ID] = append(l.from[column.ID], operators.NamedColumns(n)...)
			l.computed(column, operators.Expressions(n)...)
		}
	}
}

func (l *Lineage) aggregated(calls []operators.AggregateCall) {
	for _, call := range calls {
		l.computed(call.Column, call.Args...)
	}
}

func (l *Lineage) paired(columns, from []operators.Column) {
	for i, column := range columns {
		l.from[column.ID] = append(l.from[column.ID], from[i])
	}
}

func (l *Lineage) computed(column operators.Column, exprs ...operators.Expr) {
	for _, e := range exprs {
		switch e := e.(type) {
		case *operators.Ref:
			l.from[column.ID] = append(l.from[column.ID], e.Column)
		case *operators.Subquery:
			if e.Value != nil {
				l.computed(column, e.Value)
			}
		default:
			l.computed(column, e.Operands()...)
		}
	}
}
