package operators

import "math"

// Barrier passes on the rows of a view whose reader may not see the tables behind it. No expression above it that can
// fail is evaluated below it, where its error would tell of a row that the view leaves out.
type Barrier struct {
	Meta
	Input Node
	View  string
}

// Expand implements [Composite]. No engine moves a predicate or a join below a limit.
func (n *Barrier) Expand() Node { return &Limit{Meta: n.Meta, Input: n.Input, Count: math.MaxInt64} }

// Inputs implements [Node].
func (n *Barrier) Inputs() []Node { return []Node{n.Input} }

// Columns implements [Node].
func (n *Barrier) Columns() []Column { return columnSource(n).Columns() }

func (n *Barrier) rebuild(in []Node, m Meta) Node { return &Barrier{m, in[0], n.View} }

func (*Barrier) expressions() []Expr { return nil }

func (n *Barrier) withExpressions([]Expr) Node { return n }

func (*Barrier) namedColumns() []Column { return nil }

func (n *Barrier) describe(*printer) string { return "Barrier of view " + n.View }

func (*Barrier) behavior() Behavior {
	return Behavior{KeepsOrder, ignoresOrder, repeatable, cannotFail, noSideEffects}
}

func (n *Barrier) notNull(a *Analysis) ColumnMask { return a.NotNull(n.Input) }

func (n *Barrier) dependencies(a *Analysis) dependencies { return a.dependenciesOf(n.Input) }
