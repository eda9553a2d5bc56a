package plan

import (
	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
)

// origins gives, for a column of a stream, columns of scans below it. If the stream's consumer drops every row in
// which the column is NULL or outside some set, those scans may drop such rows too.
type origins map[operators.ColumnID][]origin

type origin struct {
	scan   *flow.Scan
	column int
}

func (o origins) of(e operators.Expr) []origin {
	if ref, ok := e.(*operators.Ref); ok {
		return o[ref.Column.ID]
	}
	return nil
}

// bound tells the scans of the ranges that a predicate allows.
func (o origins) bound(predicate operators.Expr) {
	for _, term := range operators.Conjuncts(predicate) {
		column, low, high := bounds.RangeOf(term)
		choices := bounds.ChoicesOf(term)
		for _, origin := range o.of(column) {
			if choices != nil {
				origin.scan.Among(origin.column, choices)
			} else {
				origin.scan.Bound(origin.column, low, high)
			}
		}
	}
}
