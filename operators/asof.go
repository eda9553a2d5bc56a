package operators

import (
	"fmt"
	"slices"
)

// AsOfJoin pairs each left row with one right row: of those whose keys and time pass the comparisons, the one whose time
// is nearest. If several are equally near, it takes any of them.
type AsOfJoin struct {
	Meta
	Left, Right Node
	Keys        []ColumnComparison // by = or IS NOT DISTINCT FROM
	Time        ColumnComparison   // by <, <=, > or >=
	Outer       bool               // whether a left row without a match is kept, padded with NULLs
}

// ColumnComparison compares a column of a join's left input with one of its right, of the same type.
type ColumnComparison struct {
	Left  Column
	Func  Func
	Right Column
}

// Predicate returns the comparison as an expression.
func (c ColumnComparison) Predicate() Expr { return Predicate(c.Func, c.Left.Ref(), c.Right.Ref()) }

func (n *AsOfJoin) comparisons() []ColumnComparison { return append(slices.Clip(n.Keys), n.Time) }

// Candidates returns the join that gives every pair that passes the comparisons, and not only the nearest.
func (n *AsOfJoin) Candidates() *Join {
	join := &Join{Meta: n.Meta, Left: n.Left, Right: n.Right}
	if n.Outer {
		join.Kind = LeftJoin
	}
	var terms []Expr
	for _, c := range n.comparisons() {
		terms = append(terms, c.Predicate())
	}
	join.On = AllOf(terms...)
	return join
}

// Expand implements [Composite]. Pairing each left row with every earlier right row would take quadratic time, so one
// sort finds the nearest instead:
//
//  1. The right side keeps one row for each key and time.
//  2. The left rows, and the right side's keys and times, are sorted together by key and time.
//  3. A running maximum of the right times gives each left row the nearest one.
//  4. An ordinary join asks for that very time.
func (n *AsOfJoin) Expand() Node {
	right := n.distinctRight()
	union := n.interleaved(right)
	compared, leftColumns := len(n.Keys)+1, n.Left.Columns()
	rightTime, isLeft := union.Cols[compared], union.Cols[compared+1]
	nearest := WindowCall{
		Column: NewColumn("nearest", rightTime.Type), Func: Max, Args: []Expr{rightTime.Ref()}, Frame: DefaultFrame(),
	}
	looksAhead := n.Time.Func == Less || n.Time.Func == LessOrEqual
	if looksAhead {
		nearest.Func = Min
	}
	// At equal times a left row sees the right row only if it comes after it.
	isStrict := n.Time.Func == Less || n.Time.Func == Greater
	window := &Window{
		Meta: n.Helping(), Input: union, Partition: union.Cols[:len(n.Keys)], Calls: []WindowCall{nearest},
		Order: []SortKey{{Column: union.Cols[len(n.Keys)], Descending: looksAhead}, {Column: isLeft, Descending: isStrict}},
	}
	left := &Project{Meta: n.Helping(), Input: &Filter{Meta: n.Helping(), Input: window, Predicate: isLeft.Ref()}}
	for i, c := range leftColumns {
		left.Items = append(left.Items, Item{Column: c, Expr: union.Cols[compared+2+i].Ref()})
	}
	left.Items = append(left.Items, PassThrough([]Column{nearest.Column})...)

	join := n.Candidates()
	join.Meta, join.Left, join.Right = n.Helping(), left, right
	join.On = AllOf(join.On, Predicate(Equal, nearest.Column.Ref(), n.Time.Right.Ref()))
	return &Project{Meta: n.Meta, Input: join, Items: PassThrough(n.Columns())}
}

// distinctRight returns one right row for each key and time.
func (n *AsOfJoin) distinctRight() Node {
	compared := ColumnSet{}
	for _, c := range n.comparisons() {
		compared.Add(c.Right)
	}
	number := WindowCall{Column: NewColumn(string(RowNumber), BigInt), Func: RowNumber, Frame: DefaultFrame()}
	numbered := &Window{Meta: n.Helping(), Input: n.Right, Partition: compared.Sorted(), Calls: []WindowCall{number}}
	return &Filter{Meta: n.Helping(), Input: numbered, Predicate: Predicate(LessOrEqual, number.Column.Ref(), Int(1))}
}

// interleaved returns the rows of both sides. Their columns are the keys, the time, the time of a right row, whether the
// row is a left one, and the columns of a left row.
func (n *AsOfJoin) interleaved(right Node) *Union {
	lefts, rights := &Project{Meta: n.Helping(), Input: n.Left}, &Project{Meta: n.Helping(), Input: right}
	union := &Union{Meta: n.Helping()}
	add := func(name string, left, right Expr) {
		lefts.Items, rights.Items = append(lefts.Items, NewItem(name, left)), append(rights.Items, NewItem(name, right))
		union.Cols = append(union.Cols, NewColumn(name, left.Type()))
	}
	for _, c := range n.comparisons() {
		add("key", c.Left.Ref(), c.Right.Ref())
	}
	add("time", NullOf(n.Time.Right.Type), n.Time.Right.Ref())
	add("is_left", Bool(true), Bool(false))
	for _, c := range n.Left.Columns() {
		add(c.Name, c.Ref(), NullOf(c.Type))
	}
	union.Branches = []Projection{{lefts, lefts.Columns()}, {rights, rights.Columns()}}
	return union
}

// Inputs implements [Node].
func (n *AsOfJoin) Inputs() []Node { return []Node{n.Left, n.Right} }

// Columns returns the left columns and then the right ones.
func (n *AsOfJoin) Columns() []Column { return appendColumns(nil, n) }

func (n *AsOfJoin) rebuild(in []Node, m Meta) Node {
	return &AsOfJoin{m, in[0], in[1], n.Keys, n.Time, n.Outer}
}

func (*AsOfJoin) expressions() []Expr { return nil }

func (n *AsOfJoin) withExpressions([]Expr) Node { return n }

func (n *AsOfJoin) namedColumns() (columns []Column) {
	for _, c := range n.comparisons() {
		columns = append(columns, c.Left, c.Right)
	}
	return columns
}

func (n *AsOfJoin) describe(p *printer) string {
	candidates := n.Candidates()
	return fmt.Sprintf("AsOfJoin %s on %s", candidates.Kind, p.expr(candidates.On))
}

// A tie between right rows may be broken either way.
func (*AsOfJoin) behavior() Behavior {
	return Behavior{LosesOrder, ignoresOrder, unrepeatable, cannotFail, noSideEffects}
}

func (n *AsOfJoin) notNull(a *Analysis) ColumnMask { return n.Candidates().notNull(a) }

func (n *AsOfJoin) dependencies(a *Analysis) dependencies { return a.dependenciesOf(n.Left) }
