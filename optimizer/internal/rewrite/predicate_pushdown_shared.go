package rewrite

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// pushIntoShared has a shared part drop the rows that each of its readers would drop. The readers keep their filters.
//
//	Filter year = 2001 AND total > 0 (@1)         Filter year = 2001 AND total > 0 (@1)
//	Filter year = 2002 (@1)                  →    Filter year = 2002 (@1)
//	@1 Aggregate by [year]                        @1 Aggregate by [year]
//	                                                   Filter year IN (2001, 2002)
//
// It takes the OR of the readers' terms column by column, so that each OR can sink as far as its own column.
func pushIntoShared(p *part) op.Node {
	if len(p.filters) == 0 || len(p.filters) > mostCompared {
		return p.root
	}
	var implied []op.Expr
	var tried []op.ColumnMask
	for _, t := range p.filters[0][:min(len(p.filters[0]), mostCompared)] {
		readsSame := func(columns op.ColumnMask) bool { return t.within(columns) && columns.SubsetOf(t.columns) }
		if slices.ContainsFunc(tried, readsSame) {
			continue
		}
		tried = append(tried, t.columns)
		choices := make([]op.Expr, len(p.filters))
		for i, terms := range p.filters {
			choices[i] = conjunction(keep(terms, func(other *term) bool { return readsSame(other.columns) }))
		}
		implied = append(implied, connect(op.Or, choices))
	}
	filtered := op.Where(p.root, implied...)
	if filtered == p.root {
		return p.root
	}
	p.root = filtered
	p.apply([]rule{simplifyOuterJoins, pushPredicates})
	return p.root
}

// readThrough notes a reader of the part, which scans it and keeps only the rows for which predicate is true.
func (p *part) readThrough(scan *op.Scan, predicate op.Expr) {
	if op.IsTrue(predicate) {
		p.filters = append(p.filters, nil)
		return
	}
	r := renaming{}
	for i, c := range scan.Cols {
		r.set(c, p.columns[scan.Fields[i]])
	}
	terms := p.newTerms(r.expr(predicate), op.Meta{})
	p.filters = append(p.filters, keep(terms, func(t *term) bool { return t.movable }))
}
