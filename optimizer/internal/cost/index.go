package cost

import (
	"math"
	"slices"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/platforms"
)

// Access is a table of this platform, perhaps filtered, that an index could reach in place of a scan.
type Access struct {
	Scan     *operators.Scan
	ScanCost float64 // of the scan and the operators over it
	mixed    bool    // whether it is searched for rows that were loaded
}

func (s *Site) usesIndexes() bool {
	_, priced := s.Costs[platforms.LookupWork]
	return priced
}

// AccessTo returns the access that n is, if it is one.
func (s *Site) AccessTo(n operators.Node) (Access, bool) {
	switch n := n.(type) {
	case *operators.Scan:
		if !s.usesIndexes() || n.Table.Platform != s.Name {
			return Access{}, false
		}
		return Access{Scan: n, ScanCost: s.Node(n)}, true
	case *operators.Filter, *operators.Project:
		access, ok := s.AccessTo(n.Inputs()[0])
		if ok {
			access.ScanCost += s.Node(n)
		}
		return access, ok
	default:
		return Access{}, false
	}
}

// Lookup returns what it costs to search an index on key for some values, less the scan that this spares.
func (s *Site) Lookup(access Access, key operators.Expr, searches float64) (float64, bool) {
	ref, ok := key.(*operators.Ref)
	if !ok {
		return 0, false
	}
	table := s.estimator.Of(access.Scan)
	column, _ := table.Column(ref.Column.ID)
	if !column.Indexed() {
		return 0, false
	}
	return s.search(access, column, searches, searches*table.Rows.Mid/column.Domain), true
}

// search returns the cost of finding rows through an index, less the part of the scan that this spares.
func (s *Site) search(access Access, column estimate.Column, searches, found float64) float64 {
	together := max(found-searches, 0) * (1 - column.Scatter())
	spared := max(1-found/max(s.estimator.Rows(access.Scan), 1), 0)
	cost := s.price(platforms.LookupWork, searches, found-together) - spared*access.ScanCost
	if access.mixed {
		cost += s.price(platforms.MixWork, 0, found-together)
	}
	return cost
}

func (s *Site) filter(n *operators.Filter) float64 {
	input := s.estimator.Of(n.Input)
	best := s.price(platforms.FilterWork, input.Rows.Mid, input.Rows.Mid*Operations(n.Predicate))
	scan, isScan := n.Input.(*operators.Scan)
	if !isScan {
		return best
	}
	access, ok := s.AccessTo(scan)
	if !ok {
		return best
	}
	for _, c := range scan.Cols {
		column, _ := input.Column(c.ID)
		if !column.Indexed() {
			continue
		}
		unserved := func(term operators.Expr) bool { return !searchable(term, c) }
		terms := slices.DeleteFunc(operators.Conjuncts(n.Predicate), unserved)
		if len(terms) > 0 {
			found := input.Rows.Mid * input.Selectivity(terms...).Mid
			best = min(best, s.search(access, column, 1, found))
		}
	}
	return best
}

// searchable reports whether an index on c can serve a term.
func searchable(term operators.Expr, c operators.Column) bool {
	call, ok := term.(*operators.Call)
	if !ok {
		return false
	}
	switch call.Func {
	case operators.Equal, operators.In, operators.Less, operators.LessOrEqual, operators.Greater, operators.GreaterOrEqual:
		return operators.Same(call.Args[0], c.Ref()) && len(operators.ColumnsOf(call.Args[1:]...)) == 0
	default:
		return false
	}
}

// Link is the best that a join's condition offers an engine.
type Link uint8

// The links, from the worst.
const (
	Unkeyed Link = iota
	Ranged       // inequalities, or an OR of equalities
	Keyed        // an equality
)

// Join returns the cost of joining two inputs by hashing, by searching sorted rows, or by trying every pair.
func (s *Site) Join(left, right, output Load, link Link) float64 {
	if left.Rows < right.Rows {
		left, right = right, left
	}
	hashing := s.carry(platforms.BuildWork, right) + s.price(platforms.ProbeWork, left.Rows, output.values())
	if link == Keyed {
		return hashing
	}
	pairing := s.price(platforms.PairWork, left.Rows*right.Rows, 0) + s.price(platforms.ProbeWork, 0, output.values())
	if link == Unkeyed || !s.RangeJoins {
		return pairing
	}
	searching := s.price(platforms.SortWork, (left.Rows+right.Rows)*math.Log2(right.Rows+1), 0)
	return min(pairing, hashing+searching+s.price(platforms.PairWork, output.Rows, 0))
}

func (s *Site) linkOf(n *operators.Join) Link {
	analysis := s.estimator.Analysis
	keys, rest := analysis.JoinKeys(n)
	switch {
	case len(keys) > 0:
		return Keyed
	case joincond.Between(analysis.Columns(n.Left), analysis.Columns(n.Right)).Indexable(rest...):
		return Ranged
	default:
		return Unkeyed
	}
}

// join prices the best way to run a join, searching the indexes of only the inputs that it may.
func (s *Site) join(n *operators.Join, may func(operators.Node) bool) float64 {
	keys, _ := s.estimator.Analysis.JoinKeys(n)
	left, right := s.load(n.Left), s.load(n.Right)
	mixed := s.mixes(n)
	best := s.Join(left, right, s.load(n), s.linkOf(n))
	if mixed {
		best += s.price(platforms.MixWork, s.ownRows(n), 0)
	}
	search := func(inner operators.Node, key operators.Expr, searches float64) {
		if access, ok := s.AccessTo(inner); ok && may(inner) {
			access.mixed = mixed
			if lookup, ok := s.Lookup(access, key, searches); ok {
				best = min(best, lookup)
			}
		}
	}
	for _, key := range keys {
		if n.Kind != operators.FullJoin {
			search(n.Right, key.Right, left.Rows)
		}
		if n.Kind == operators.InnerJoin || n.Kind == operators.SemiJoin {
			search(n.Left, key.Left, right.Rows)
		}
	}
	return best
}

func always(operators.Node) bool { return true }

// LostIndexes returns how much more than [Site.Node] says a join costs because other nodes read its inputs too. Such
// an input is computed in full, so an index spares nothing.
func (s *Site) LostIndexes(join *operators.Join, shared func(operators.Node) bool) float64 {
	if join.Cost > 0 || !s.usesIndexes() {
		return 0
	}
	// Only a scan under filters and projections can be reached by an index.
	var private func(operators.Node) bool
	private = func(n operators.Node) bool {
		switch n := n.(type) {
		case *operators.Filter:
			return !shared(n) && private(n.Input)
		case *operators.Project:
			return !shared(n) && private(n.Input)
		default:
			return !shared(n)
		}
	}
	if private(join.Left) && private(join.Right) {
		return 0
	}
	return s.join(join, private) - s.join(join, always)
}
