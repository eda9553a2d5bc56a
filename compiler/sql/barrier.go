package sql

import (
	"fmt"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/withhold"
	"github.com/wayang/wayang/operators"
)

// sealed returns the rows of a view that a query names, as a reader with grants may see them. If the view is broken,
// the error says only that. If it has read a hidden table, its rows are behind a barrier, under its own column names.
func (s *scope) sealed(at int, name []compiler.Identifier, r Relation, readHidden bool) Relation {
	if s.err != nil {
		summary := fmt.Sprintf("view %q cannot be read, and the cause is withheld", dotted(name))
		s.err = s.src.Errorf(at, "%w", withhold.Error(s.ctx, summary, s.err))
		return oneRow()
	}
	if !readHidden {
		return r
	}
	r = r.As("").Renumbered()
	r.Node = &operators.Barrier{Meta: s.place(at), Input: r.Node, View: dotted(name)}
	return r
}
