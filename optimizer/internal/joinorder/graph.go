package joinorder

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// set is some leaves of a graph, a bit each.
type set uint64

func (s set) within(other set) bool { return s&^other == 0 }
func (s set) size() int             { return bits.OnesCount64(uint64(s)) }
func (s set) single() bool          { return s.size() == 1 }
func (s set) first() int            { return bits.TrailingZeros64(uint64(s)) }

func (s span) set() set { return 1<<s.end - 1<<s.first }

// graph is the join graph of a tree: its inputs, and the conditions that tie them.
type graph struct {
	*walk
	leaves     []leaf
	classes    []class
	conditions []condition
	overlaps   []condition // corrections for keys of several columns; they have no term
	columns    []carried
	leafOf     map[operators.ColumnID]set // for the columns that conditions read
}

type leaf struct {
	node operators.Node
	// A leaf with a test is the right input of that semi or anti join, and can be joined only to rows that have
	// what the test needs.
	test  *operators.Join
	needs set
	share float64 // the factor by which the leaf multiplies the rows of a join, before any condition
}

// class is expressions, each over one leaf, that the conditions make equal. Any two of them may be joined on.
type class struct {
	members []member // in ascending order of domain
	leaves  set
}

type member struct {
	expr   operators.Expr
	leaf   set
	column estimate.Column
}

// condition is a term that is not part of a class.
type condition struct {
	term   operators.Expr
	leaves set
	share  float64
}

// links reports whether the condition is first tested where two sets of leaves are joined.
func (c condition) links(a, b set) bool {
	return c.leaves.within(a|b) && !c.leaves.within(a) && !c.leaves.within(b)
}

// carried is some columns of a leaf, which joins carry until they have met every leaf that needs them.
type carried struct {
	leaf, neededBy set
	always         bool
	count, width   float64
}

func (t *tree) analyze(neededAbove operators.ColumnMask) *graph {
	g := &graph{walk: t.walk, leafOf: map[operators.ColumnID]set{}}
	var relations []*estimate.Relation
	read := t.analysis.ReadBy(t.expressions()...)
	indexOf := map[operators.ColumnID]int{}
	for i, in := range t.inputs {
		g.leaves = append(g.leaves, leaf{in.node, in.test, in.guards.set(), g.shareOf(in)})
		if in.test != nil {
			continue
		}
		relations = append(relations, g.Estimator.Of(in.node))
		columns := t.analysis.Columns(in.node)
		kept := columns.Intersection(neededAbove)
		g.columns = append(g.columns,
			carried{leaf: 1 << i, always: true, count: float64(kept.Len()), width: g.Estimator.Width(in.node, kept)})
		for id := range columns.Intersection(read).IDs() {
			g.leafOf[id] = 1 << i
			if !kept.HasID(id) {
				indexOf[id] = len(g.columns)
				g.columns = append(g.columns, carried{leaf: 1 << i, count: 1, width: g.Estimator.ColumnWidth(id)})
			}
		}
	}
	need := func(e operators.Expr, by set) {
		for id := range t.analysis.ReadBy(e).IDs() {
			if i, ok := indexOf[id]; ok {
				g.columns[i].neededBy |= by
			}
		}
	}

	all := estimate.Beside(relations...)
	for _, written := range t.terms {
		interrupt.Check(t.ctx)
		if args, ok := operators.AsCall(written.expr, operators.Equal); ok {
			a, b := g.leavesOf(args[0]), g.leavesOf(args[1])
			if a.single() && b.single() && a != b {
				g.equate(member{args[0], a, all.Describe(args[0])}, member{args[1], b, all.Describe(args[1])})
				continue
			}
		}
		leaves := g.leavesOf(written.expr) | written.guards.set()
		g.conditions = append(g.conditions, condition{written.expr, leaves, all.Selectivity(written.expr).Mid})
		need(written.expr, leaves)
	}
	for i := range g.classes {
		g.classes[i].settleDomains()
		for _, m := range g.classes[i].members {
			need(m.expr, g.classes[i].leaves)
		}
	}
	for i, leaf := range g.leaves {
		if leaf.test != nil {
			g.leaves[i].needs |= g.leavesOf(leaf.test.On)
			need(leaf.test.On, 1<<i)
		}
	}
	g.findOverlaps()
	return g
}

func (g *graph) leavesOf(e operators.Expr) (leaves set) {
	for id := range g.analysis.ReadBy(e).IDs() {
		leaves |= g.leafOf[id]
	}
	return leaves
}

func (g *graph) shareOf(in input) float64 {
	if in.test == nil {
		return g.Estimator.Rows(in.node)
	}
	return g.Estimator.Rows(in.test) / max(g.Estimator.Rows(in.test.Left), 1)
}

func (g *graph) equate(members ...member) {
	var merged class
	for _, m := range members {
		has := func(c class) bool {
			return slices.ContainsFunc(c.members, func(other member) bool { return operators.Same(other.expr, m.expr) })
		}
		if i := slices.IndexFunc(g.classes, has); i >= 0 {
			merged = class{append(merged.members, g.classes[i].members...), merged.leaves | g.classes[i].leaves}
			g.classes = slices.Delete(g.classes, i, i+1)
		} else if !has(merged) {
			merged = class{append(merged.members, m), merged.leaves | m.leaf}
		}
	}
	g.classes = append(g.classes, merged)
}

func (c *class) settleDomains() {
	byDomain := func(a, b member) int { return cmp.Compare(a.column.Domain, b.column.Domain) }
	smallest := slices.MinFunc(c.members, byDomain).column
	for i, m := range c.members {
		c.members[i].column.Domain = estimate.SharedDomain(m.column, smallest)
	}
	slices.SortStableFunc(c.members, byDomain)
}

// in returns the class's members that lie in some leaves.
func (c *class) in(leaves set) []member {
	return slices.DeleteFunc(slices.Clone(c.members), func(m member) bool { return !m.leaf.within(leaves) })
}

// findOverlaps corrects for two leaves that are joined on several columns, which are not independent.
func (g *graph) findOverlaps() {
	for a := set(1); a.first() < len(g.leaves); a <<= 1 {
		for b := set(1); b < a; b <<= 1 {
			if g.classesBetween(a, b) < 2 {
				continue
			}
			var keys []estimate.KeyPair
			independent := 1.0
			for _, c := range g.classes {
				if (a | b).within(c.leaves) {
					key := estimate.KeyPair{Left: c.in(a)[0].column, Right: c.in(b)[0].column}
					keys, independent = append(keys, key), independent/max(key.Left.Domain, key.Right.Domain)
				}
			}
			share := estimate.KeySelectivity(keys).Mid / independent
			g.overlaps = append(g.overlaps, condition{leaves: a | b, share: share})
		}
	}
}

func (g *graph) classesBetween(a, b set) (count int) {
	for _, c := range g.classes {
		if (a | b).within(c.leaves) {
			count++
		}
	}
	return count
}

// load estimates the join of some leaves, which is the same in every order.
func (g *graph) load(leaves set) cost.Load {
	if leaves.single() {
		return cost.LoadOf(g.Estimator, g.leaves[leaves.first()].node)
	}
	const mostPairs = 1e250 // keeps the product finite
	l := cost.Load{Rows: 1}
	for rest := leaves; rest != 0; rest &= rest - 1 {
		l.Rows = min(l.Rows*g.leaves[rest.first()].share, mostPairs)
	}
	for _, c := range g.classes {
		seen := false
		for _, m := range c.members {
			if m.leaf.within(leaves) {
				if seen {
					l.Rows /= m.column.Domain
				}
				seen = true
			}
		}
	}
	for _, conditions := range [][]condition{g.conditions, g.overlaps} {
		for _, c := range conditions {
			if c.leaves.within(leaves) {
				l.Rows *= c.share
			}
		}
	}
	for _, c := range g.columns {
		if c.leaf.within(leaves) && (c.always || !c.neededBy.within(leaves)) {
			l.Columns, l.Width = l.Columns+c.count, l.Width+c.width
		}
	}
	l.Rows = max(l.Rows, 1)
	return l
}
