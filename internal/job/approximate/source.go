package approximate

import (
	"slices"

	"github.com/wayang/wayang/operators"
)

// source is the input of an aggregate, seen as a join of leaves. Its expressions read the leaves' columns.
type source struct {
	root    operators.Node
	leaves  []*leaf
	terms   []operators.Expr // hold for every row
	defined definitions
	readers map[operators.Node]int
}

// A leaf is a part of a source that is not taken further apart.
type leaf struct {
	node    operators.Node
	columns operators.ColumnSet
	// kind is that of the join of which the leaf is the right side. Only an inner one gives each row a row of the leaf.
	kind  operators.JoinKind
	on    []operators.Expr     // the terms of that join, unless it is inner
	above []*operators.Project // between the leaf and the source's root
}

func newSource(root operators.Node) (*source, error) {
	var analysis operators.Analysis
	properties := analysis.Of(root)
	if !properties.Repeatable || properties.SideEffects {
		return nil, refusal("the aggregate's input could differ each time that it is read")
	}
	s := &source{root: root, defined: definitions{}, readers: map[operators.Node]int{}}
	for _, n := range operators.Walk(operators.Children, root) {
		if _, isState := n.(*operators.Placeholder); isState {
			return nil, refusal("the query reads the state of a loop")
		}
		for _, child := range operators.Children(n) {
			s.readers[child]++
		}
	}
	if err := s.addNode(root, nil); err != nil {
		return nil, err
	}
	for _, leaf := range s.leaves {
		if len(analysis.OuterColumns(leaf.node)) > 0 {
			return nil, refusal("a lateral join cannot be estimated")
		}
	}
	return s, nil
}

func (s *source) addNode(n operators.Node, above []*operators.Project) error {
	if s.readers[n] > 1 {
		return refusal("the query reads the same rows in two places")
	}
	switch n := n.(type) {
	case *operators.Sort:
		return s.addNode(n.Input, above)
	case *operators.Project:
		if err := s.addNode(n.Input, append(slices.Clip(above), n)); err != nil {
			return err
		}
		return s.defined.add(n)
	case *operators.Filter:
		err := s.addNode(n.Input, above)
		s.terms = append(s.terms, s.termsOf(n.Predicate)...)
		return err
	case *operators.Join:
		if n.Kind != operators.FullJoin && n.Kind != operators.MarkJoin {
			return s.addJoin(n, above)
		}
	}
	s.leaves = append(s.leaves, &leaf{node: n, columns: operators.SetOf(n.Columns()...), above: above})
	return nil
}

func (s *source) addJoin(n *operators.Join, above []*operators.Project) error {
	if err := s.addNode(n.Left, above); err != nil {
		return err
	}
	if n.Kind != operators.InnerJoin {
		columns := operators.SetOf(n.Right.Columns()...)
		s.leaves = append(s.leaves, &leaf{node: n.Right, columns: columns, kind: n.Kind, on: s.termsOf(n.On)})
		return nil
	}
	err := s.addNode(n.Right, above)
	s.terms = append(s.terms, s.termsOf(n.On)...)
	return err
}

// termsOf splits a predicate. A term that every branch of an OR has, such as a join's condition, is a term of its own.
func (s *source) termsOf(predicate operators.Expr) []operators.Expr {
	terms := operators.Conjuncts(s.defined.expand(predicate))
	for _, term := range terms {
		branches, isOr := operators.AsCall(term, operators.Or)
		if !isOr {
			continue
		}
		common := operators.Conjuncts(branches[0])
		for _, branch := range branches[1:] {
			own := operators.Conjuncts(branch)
			common = slices.DeleteFunc(common, func(e operators.Expr) bool {
				return !slices.ContainsFunc(own, func(other operators.Expr) bool { return operators.Same(e, other) })
			})
		}
		terms = append(terms, common...)
	}
	return terms
}

// joinTerms returns the terms that a row of a leaf must meet to be joined.
func (s *source) joinTerms(l *leaf) []operators.Expr {
	if l.kind == operators.InnerJoin {
		return s.terms
	}
	return l.on
}

func (s *source) leafOf(column operators.Column) *leaf {
	at := slices.IndexFunc(s.leaves, func(l *leaf) bool { return l.columns.Has(column) })
	return s.leaves[at]
}

// keysBetween returns the equalities among some terms that have one side over each of two sets of columns.
func keysBetween(terms []operators.Expr, left, right operators.ColumnSet) (keys []operators.JoinKey) {
	for _, term := range terms {
		args, isEquality := operators.AsCall(term, operators.Equal)
		switch {
		case !isEquality:
		case readsOnly(args[0], left) && readsOnly(args[1], right):
			keys = append(keys, operators.JoinKey{Left: args[0], Right: args[1]})
		case readsOnly(args[1], left) && readsOnly(args[0], right):
			keys = append(keys, operators.JoinKey{Left: args[1], Right: args[0]})
		}
	}
	return keys
}

// readsOnly reports whether e reads some columns of a set, and nothing else.
func readsOnly(e operators.Expr, columns operators.ColumnSet) bool {
	read := operators.ColumnsOf(e)
	return len(read) > 0 && read.SubsetOf(columns) && !operators.HasSubquery(e)
}

func scansOf(root operators.Node) (scans []*operators.Scan) {
	for _, n := range operators.Walk(operators.Children, root) {
		if scan, ok := n.(*operators.Scan); ok {
			scans = append(scans, scan)
		}
	}
	return scans
}
