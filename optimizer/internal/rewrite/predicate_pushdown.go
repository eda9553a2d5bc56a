package rewrite

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// pushPredicates moves each term of each filter as far down as it can go. A sample by fraction moves as a term does.
//
//	Filter a.v > 1 AND a.k = b.k          Join on a.k = b.k
//	  Join on true                   →      Filter a.v > 1 (Scan a)
//	    Scan a                              Scan b
//	    Scan b
//
// A term passes a node if it keeps or drops together all the input rows that an output row depends on. So it never
// passes a limit, or a node that this rule does not know.
func pushPredicates(p *part) op.Node {
	return (&pusher{forest: p.forest, bounds: map[op.Node][]op.Expr{}}).push(p.root, nil)
}

type pusher struct {
	*forest
	// bounds has an entry for each node that push has returned: comparisons with literals that hold for its rows.
	bounds map[op.Node][]op.Expr
}

// push returns the rows of n that pass the terms. It may overwrite the slice.
func (p *pusher) push(n op.Node, terms []*term) op.Node {
	known, pushed := p.bounds[n]
	if pushed && len(terms) == 0 {
		return n
	}
	p.check()
	known = withBounds(boundsAmong(terms), known)
	result := p.pushInto(n, terms)
	p.record(result, known)
	return result
}

func (p *pusher) pushInto(n op.Node, terms []*term) op.Node {
	switch n := n.(type) {
	case *op.Filter:
		return p.filter(n, terms)
	case *op.Project:
		return p.project(n, terms)
	case *op.Join:
		return p.join(n, terms)
	case *op.AsOfJoin:
		return p.asOfJoin(n, terms)
	case *op.Union:
		return p.union(n, terms)
	case *op.Sort:
		return p.through(n, terms, func(*term) bool { return true })
	case *op.Barrier:
		return p.through(n, terms, func(t *term) bool { return t.movable })
	case *op.Aggregate:
		keys := op.MaskOf(n.Keys...)
		return p.through(n, terms, func(t *term) bool { return len(keys) > 0 && sameForGroup(t, keys) })
	case *op.GroupingSets:
		return p.groupingSets(n, terms)
	case *op.Window:
		keys := op.MaskOf(n.Partition...)
		return p.through(n, terms, func(t *term) bool { return sameForGroup(t, keys) })
	case *op.Unnest:
		return p.through(n, terms, func(t *term) bool { return t.movable && t.within(p.analysis.Columns(n.Input)) })
	case *op.Sample:
		if n.Count == op.NoLimit {
			return p.hinted(p.push(n.Input, slices.Insert(terms, 0, p.sampleTerm(n))), n.Rows)
		}
	}
	return filtered(p.mapInputs(n, func(input op.Node) op.Node { return p.push(input, nil) }), terms)
}

func (p *pusher) sampleTerm(n *op.Sample) *term {
	t := p.newTerms(n.Predicate(), n.Meta)[0]
	t.sample = n
	return t
}

// filter takes a whole run of filters at once.
func (p *pusher) filter(n *op.Filter, terms []*term) op.Node {
	var runs [][]*term
	input := op.Node(n)
	for filter, ok := n, true; ok; filter, ok = input.(*op.Filter) {
		if filter != n && filter.Rows > 0 {
			break
		}
		runs, input = append(runs, p.newTerms(filter.Predicate, filter.Meta)), filter.Input
	}
	slices.Reverse(runs)
	return p.hinted(p.push(input, slices.Insert(terms, 0, slices.Concat(runs...)...)), n.Rows)
}

// hinted gives a result the number of rows that the user expected of the node that it replaces, if any.
func (p *pusher) hinted(result op.Node, rows float64) op.Node {
	hinted := inherit(result, op.Meta{Rows: rows})
	p.bounds[hinted] = p.bounds[result]
	return hinted
}

func (p *pusher) through(n op.Node, terms []*term, canPass func(*term) bool) op.Node {
	passing, staying := divide(terms, canPass)
	return filtered(op.WithInputs(n, p.push(n.Inputs()[0], passing)), staying)
}

// sameForGroup reports whether a term gives one answer for all rows with equal keys. Some equal values can be told
// apart (0 and -0, a month and 30 days), though not by a comparison.
func sameForGroup(t *term, keys op.ColumnMask) bool {
	if !t.within(keys) || op.Volatile(t.expr) {
		return false
	}
	distinguishable := false
	eachColumn(t.expr, func(c op.Column) { distinguishable = distinguishable || c.Type.HasDistinguishableEquals() })
	return !distinguishable || costClass(t.expr) <= 1
}

// project rewrites terms over the projection's input. That repeats the projection's work, so it is done only under
// the same pin, and only a few times for one term.
func (p *pusher) project(n *op.Project, terms []*term) op.Node {
	const mostProjections = 8
	var columns []op.Column
	computed := map[op.ColumnID]op.Expr{}
	for _, item := range n.Items {
		if len(terms) > 0 && !item.Passes() {
			columns, computed[item.Column.ID] = append(columns, item.Column), item.Expr
		}
	}
	mask, rewritten := op.MaskOf(columns...), map[*term]op.Expr{}
	passing, staying := divide(terms, func(t *term) bool {
		if !t.columns.Intersects(mask) {
			return true
		}
		if t.notes.Pin != n.Pin || n.Cost > 0 || t.sample != nil || t.inlined == mostProjections {
			return false
		}
		e := op.Substitute(t.expr, computed)
		rewritten[t] = e
		return !op.Larger(e, mostInlined) && !op.Volatile(e)
	})
	for i, t := range slices.Backward(passing) {
		if !t.columns.Intersects(mask) {
			continue
		}
		parts := p.newTerms(simplify(rewritten[t]), t.notes)
		for _, part := range parts {
			part.inlined = t.inlined + 1
		}
		passing = slices.Replace(passing, i, i+1, parts...)
	}
	return filtered(op.WithInputs(n, p.push(n.Input, passing)), staying)
}

func (p *pusher) union(n *op.Union, terms []*term) op.Node {
	inputs := n.Inputs()
	for i, branch := range n.Branches {
		r := renaming{}
		for j, c := range n.Cols {
			r[c.ID] = branch.Cols[j]
		}
		inputs[i] = p.push(branch.Node, p.renamed(terms, r))
	}
	return op.WithInputs(n, inputs...)
}

// renamed returns copies of the terms that read other columns.
func (p *pusher) renamed(terms []*term, r renaming) []*term {
	copies := make([]*term, len(terms))
	for i, t := range terms {
		renamed := *t
		renamed.expr, renamed.joinKey = r.expr(t.expr), false
		renamed.columns = p.analysis.ReadBy(renamed.expr)
		if t.sample != nil {
			sample := *t.sample
			sample.By = r.columns(sample.By)
			renamed.sample = &sample
		}
		copies[i] = &renamed
	}
	return copies
}
