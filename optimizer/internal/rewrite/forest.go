package rewrite

import (
	"context"
	"slices"

	op "github.com/wayang/wayang/operators"
)

// part is a piece of the graph: a tree that rules rewrite, or one opaque node that they leave alone.
type part struct {
	*forest
	root     op.Node
	original []op.Column // the columns of the node that the part was made from
	columns  []op.Column // what stands for each of them in root
	table    *op.Table   // through which trees scan the part
	opaque   bool
	inputs   []*part // of an opaque node

	used    bool
	needed  []bool    // for each column
	ordered bool      // whether a consumer minds the order of the rows
	filters [][]*term // for each reader, the terms that it applies to the rows at once
	built   op.Node
}

// forest is a graph cut into parts.
type forest struct {
	ctx      context.Context
	analysis op.Analysis

	parts   []*part // producers first
	roots   []*part
	partOf  map[op.Node]*part
	readers map[op.Node]int
	hoisted map[op.Node]op.Node // the invariant behind each placeholder of a loop
	names   map[op.ColumnID]string
}

func newForest(ctx context.Context, roots []op.Node) *forest {
	f := &forest{
		ctx: ctx, partOf: map[op.Node]*part{}, readers: map[op.Node]int{},
		hoisted: map[op.Node]op.Node{}, names: map[op.ColumnID]string{},
	}
	for _, root := range roots {
		f.readers[root]++
	}
	for _, n := range slices.Backward(op.Walk(f.survey, roots...)) {
		f.check()
		f.learnNames(n)
	}
	for _, root := range roots {
		p := f.part(root)
		p.need(p.original, true)
		f.roots = append(f.roots, p)
	}
	return f
}

// survey returns the nodes below n, and counts n as a reader of each.
func (f *forest) survey(n op.Node) []op.Node {
	if loop, ok := n.(*op.Loop); ok {
		for _, invariant := range loop.Invariants {
			f.hoisted[invariant.Inside] = invariant.Node
		}
	}
	below := children(n)
	for i, child := range below {
		below[i] = f.resolve(child)
		f.readers[below[i]]++
	}
	return below
}

// resolve puts a hoisted invariant back into its loop, where rules can work on it together with the body.
func (f *forest) resolve(n op.Node) op.Node {
	for f.hoisted[n] != nil {
		n = f.hoisted[n]
	}
	return n
}

func children(n op.Node) []op.Node {
	if loop, ok := n.(*op.Loop); ok {
		return append([]op.Node{loop.Initial.Node}, loop.Body()...)
	}
	return n.Inputs()
}

// learnNames notes the last name that the job gives to each column, for the node that computes it to use.
func (f *forest) learnNames(n op.Node) {
	name := func(c op.Column, name string) {
		if f.names[c.ID] == "" {
			f.names[c.ID] = name
		}
	}
	for _, c := range delivered(n) {
		name(c, c.Name)
	}
	if project, ok := n.(*op.Project); ok {
		for _, item := range project.Items {
			if ref, ok := item.Expr.(*op.Ref); ok && !item.Passes() {
				name(ref.Column, f.nameOf(item.Column))
			}
		}
	}
}

func (f *forest) nameOf(c op.Column) string {
	if name := f.names[c.ID]; name != "" {
		return name
	}
	return c.Name
}

func delivered(n op.Node) []op.Column {
	switch n := n.(type) {
	case *op.Output:
		return n.Cols
	case *op.Write:
		return n.Cols
	default:
		return nil
	}
}

// relational reports whether the rules know n's kind. They leave any other node, and its columns, as it is.
func relational(n op.Node) bool {
	switch n.(type) {
	case *op.Scan, *op.Values, *op.Filter, *op.Project, *op.Join, *op.Aggregate, *op.Window, *op.Sort, *op.Limit,
		*op.Union, *op.Unnest, *op.GroupingSets, *op.Sample, *op.AsOfJoin, *op.Barrier:
		return true
	default:
		return false
	}
}

// shared reports whether n is computed once for several consumers. A bare scan is better read by each of them,
// with its own columns and filters.
func (f *forest) shared(n op.Node) bool { return f.readers[n] > 1 && !rereadable(n) }

func rereadable(n op.Node) bool {
	switch n := n.(type) {
	case *op.Scan:
		return op.BehaviorOf(n).Repeatable
	case *op.Project:
		return !slices.ContainsFunc(n.Items, computes) && rereadable(n.Input)
	default:
		return false
	}
}

func (f *forest) part(n op.Node) *part {
	n = f.resolve(n)
	if f.partOf[n] != nil {
		return f.partOf[n]
	}
	p := &part{forest: f, root: n, original: n.Columns(), opaque: !relational(n)}
	p.columns = p.original
	if p.opaque {
		for _, child := range children(n) {
			p.inputs = append(p.inputs, f.part(child))
		}
	} else {
		root, renamed := (&copier{forest: f, taken: map[op.ColumnID]bool{}}).copy(n)
		p.root, p.columns = root, renamed.columns(p.original)
	}
	p.needed, p.table = make([]bool, len(p.columns)), &op.Table{Fields: op.FieldsOf(p.columns), Handle: p}
	if p.opaque || f.shared(n) {
		f.partOf[n] = p
	}
	f.parts = append(f.parts, p)
	return p
}

// scanned returns the part that n stands for, or nil.
func scanned(n op.Node) *part {
	if scan, ok := n.(*op.Scan); ok {
		p, _ := scan.Table.Handle.(*part)
		return p
	}
	return nil
}

// need notes a reader that takes all the rows.
func (p *part) need(columns []op.Column, ordered bool) {
	p.used, p.ordered, p.filters = true, p.ordered || ordered, append(p.filters, nil)
	wanted := op.MaskOf(columns...)
	for i, c := range p.original {
		p.needed[i] = p.needed[i] || wanted.Has(c)
	}
}

func (p *part) neededColumns() []op.Column {
	var columns []op.Column
	for i, c := range p.columns {
		if p.needed[i] {
			columns = append(columns, c)
		}
	}
	return distinct(columns)
}

// demand tells the parts that p reads what it needs of them.
func (p *part) demand() {
	if !p.opaque {
		demandOf(p.root, p.ordered, op.Bool(true))
		return
	}
	switch n := p.root.(type) {
	case *op.Output, *op.Write:
		p.inputs[0].need(delivered(n), true)
	case *op.Apply:
		for i, from := range n.From {
			p.inputs[i].need(from.Cols, true)
		}
	case *op.Algorithm:
		for i, from := range p.carryingLess(n).From {
			p.inputs[i].need(from.Cols, true)
		}
	case *op.Loop:
		p.inputs[0].need(n.Initial.Cols, n.State.Ordered)
		p.inputs[1].need(n.Step.Cols, n.State.Ordered)
		if n.While != nil {
			p.inputs[2].need(nil, false)
		}
	default:
		for _, input := range p.inputs {
			input.need(input.original, true)
		}
	}
}

// carryingLess returns a copy of the part's algorithm that carries only the needed columns.
func (p *part) carryingLess(n *op.Algorithm) *op.Algorithm {
	needed, carried, operands := op.MaskOf(p.neededColumns()...), n.Cols[:n.Carried], n.Operands()
	less, kept := *n, keep(carried, needed.Has)
	less.From, less.Cols, less.Carried = slices.Clone(n.From), slices.Concat(kept, n.Cols[n.Carried:]), len(kept)
	less.From[0].Cols = slices.Concat(operands, pick(n.From[0].Cols[len(operands):], carried, needed))
	return &less
}

// demandOf takes the predicate of the filter right above n.
func demandOf(n op.Node, ordered bool, predicate op.Expr) {
	if p := scanned(n); p != nil {
		scan := n.(*op.Scan)
		p.used, p.ordered = true, p.ordered || ordered
		p.readThrough(scan, predicate)
		for _, field := range scan.Fields {
			p.needed[field] = true
		}
	}
	predicate = op.Bool(true)
	if filter, ok := n.(*op.Filter); ok {
		predicate = filter.Predicate
	}
	for _, input := range n.Inputs() {
		demandOf(input, op.NeedsOrderedInput(n, ordered), predicate)
	}
}

func distinct(columns []op.Column) []op.Column { return op.Distinct(nil, columns).Keys }
