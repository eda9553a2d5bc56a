package joinorder

import (
	"math"
	"slices"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// mostSearched is the most leaves for which every order is tried. More are joined greedily.
const mostSearched = 10

// part is the join of some leaves, with the cheapest known way to have its rows at each site.
type part struct {
	leaves set
	load   cost.Load
	ways   []way
	access []*cost.Access // for a leaf, by site: the table behind it, if an index there could reach it
}

type way struct {
	cost        float64
	site        int   // where the last join runs
	left, right *part // nil for a leaf
}

type search struct {
	*graph
	sites []*cost.Site
}

func (g *graph) search() *part {
	s := &search{graph: g, sites: []*cost.Site{g.Sites[0]}}
	homes := make([]*cost.Site, len(g.leaves))
	for i, leaf := range g.leaves {
		homes[i] = g.home(leaf.node)
		if !slices.Contains(s.sites, homes[i]) {
			s.sites = append(s.sites, homes[i])
		}
	}
	if g.Forced != nil {
		s.sites = []*cost.Site{g.Forced}
	}
	parts := make([]*part, len(g.leaves))
	for i := range parts {
		parts[i] = s.leaf(i, homes[i])
	}
	if len(parts) <= mostSearched {
		parts = s.exhaustive(parts)
	}
	return s.greedy(parts)
}

func (s *search) newPart(leaves set) *part {
	return &part{leaves: leaves, load: s.load(leaves), ways: slices.Repeat([]way{{cost: math.Inf(1)}}, len(s.sites))}
}

func (s *search) leaf(i int, home *cost.Site) *part {
	p := s.newPart(1 << i)
	p.access = make([]*cost.Access, len(s.sites))
	p.load.Scanned = cost.Scanned(s.Estimator, s.leaves[i].node)
	moves := s.Channels.Moves(p.load)
	for at, site := range s.sites {
		p.ways[at] = way{cost: moves.Between(home, site), site: at}
		if access, ok := site.AccessTo(s.leaves[i].node); ok {
			p.access[at] = &access
		}
	}
	return p
}

// exhaustive finds the best tree for every set of leaves that needs no cross join, smaller sets first. It returns
// the largest such sets that make up the whole: usually one.
func (s *search) exhaustive(leaves []*part) []*part {
	best := make([]*part, 1<<len(leaves))
	for _, leaf := range leaves {
		best[leaf.leaves] = leaf
	}
	for whole := set(1); int(whole) < len(best); whole++ {
		interrupt.Check(s.ctx)
		for a := (whole - 1) & whole; a > whole&^a; a = (a - 1) & whole {
			left, right := best[a], best[whole&^a]
			if left != nil && right != nil && s.link(left, right) > crossed {
				if best[whole] == nil {
					best[whole] = s.newPart(whole)
				}
				s.consider(best[whole], left, right)
			}
		}
		if best[whole] != nil && !whole.single() {
			s.considerMoves(best[whole])
		}
	}
	best = slices.DeleteFunc(best, func(p *part) bool { return p == nil })
	slices.SortStableFunc(best, func(a, b *part) int { return b.leaves.size() - a.leaves.size() })
	var cover []*part
	var covered set
	for _, p := range best {
		if p.leaves&covered == 0 {
			cover, covered = append(cover, p), covered|p.leaves
		}
	}
	return cover
}

// pairing is what the join of two parts would be like.
type pairing struct {
	possible, linked bool
	rows             float64
}

func (s *search) pairing(a, b *part) pairing {
	link := s.link(a, b)
	if link == impossible {
		return pairing{}
	}
	return pairing{true, link > crossed, s.load(a.leaves | b.leaves).Rows}
}

func (p pairing) beats(other pairing) bool {
	return p.possible && (!other.possible || p.linked && !other.linked || p.linked == other.linked && p.rows < other.rows)
}

// greedy joins the two parts with the smallest result until one is left, crossing parts only when it must.
func (s *search) greedy(parts []*part) *part {
	pairings := make([][]pairing, len(parts)) // of each part with those before it
	for i := range parts {
		for j := range i {
			pairings[i] = append(pairings[i], s.pairing(parts[i], parts[j]))
		}
	}
	for range len(parts) - 1 {
		interrupt.Check(s.ctx)
		var later, earlier int
		var best pairing
		for i := range parts {
			for j, candidate := range pairings[i] {
				if parts[i] != nil && parts[j] != nil && candidate.beats(best) {
					later, earlier, best = i, j, candidate
				}
			}
		}
		joined := s.newPart(parts[later].leaves | parts[earlier].leaves)
		s.consider(joined, parts[earlier], parts[later])
		s.considerMoves(joined)
		parts[earlier], parts[later] = joined, nil
		for other, p := range parts {
			if p != nil && other != earlier {
				pairings[max(other, earlier)][min(other, earlier)] = s.pairing(p, joined)
			}
		}
	}
	return parts[0]
}

// linkKind is what a join of two parts could be on.
type linkKind uint8

const (
	impossible linkKind = iota
	crossed
	conditioned
	keyed
)

func (g *graph) testOf(p *part) *operators.Join {
	if !p.leaves.single() {
		return nil
	}
	return g.leaves[p.leaves.first()].test
}

func (g *graph) link(a, b *part) linkKind {
	if g.testOf(a) != nil {
		a, b = b, a
	}
	if g.testOf(b) != nil {
		if g.testOf(a) != nil || !g.leaves[b.leaves.first()].needs.within(a.leaves) {
			return impossible
		}
		return keyed
	}
	for _, c := range g.classes {
		if c.leaves&a.leaves != 0 && c.leaves&b.leaves != 0 {
			return keyed
		}
	}
	link := crossed
	for _, c := range g.conditions {
		if c.links(a.leaves, b.leaves) {
			if _, hashable := operators.AsCall(c.term, operators.NotDistinct); hashable {
				return keyed
			}
			link = conditioned
		}
	}
	return link
}

// costLink says what an engine could join two parts by.
func (g *graph) costLink(a, b *part) cost.Link {
	if g.link(a, b) == keyed {
		return cost.Keyed
	}
	sides := joincond.Sides(func(e operators.Expr) joincond.Side {
		switch leaves := g.leavesOf(e); {
		case leaves != 0 && leaves.within(a.leaves):
			return joincond.Left
		case leaves != 0 && leaves.within(b.leaves):
			return joincond.Right
		default:
			return joincond.Neither
		}
	})
	for _, c := range g.conditions {
		if c.links(a.leaves, b.leaves) && sides.Indexable(c.term) {
			return cost.Ranged
		}
	}
	return cost.Unkeyed
}

// consider offers whole the join of two of its parts, at each site.
func (s *search) consider(whole, left, right *part) {
	if s.testOf(left) != nil || s.testOf(right) == nil && left.load.Rows < right.load.Rows {
		left, right = right, left
	}
	link := s.costLink(left, right)
	for at, site := range s.sites {
		join := site.Join(left.load, right.load, whole.load, link)
		join = min(join, s.lookup(at, left, right), s.lookup(at, right, left))
		total := left.ways[at].cost + right.ways[at].cost + join
		if total < whole.ways[at].cost || whole.ways[at].left == nil {
			whole.ways[at] = way{total, at, left, right}
		}
	}
}

// lookup returns the cost of searching an index of inner for each row of outer, or infinity.
func (s *search) lookup(at int, outer, inner *part) float64 {
	best := math.Inf(1)
	if inner.access == nil || inner.access[at] == nil || s.testOf(outer) != nil {
		return best
	}
	try := func(key operators.Expr) {
		if c, ok := s.sites[at].Lookup(*inner.access[at], key, outer.load.Rows); ok {
			best = min(best, c)
		}
	}
	if test := s.testOf(inner); test != nil {
		keys, _ := s.analysis.JoinKeys(test)
		for _, key := range keys {
			try(key.Right)
		}
	}
	for _, c := range s.classes {
		for _, m := range c.members {
			if m.leaf == inner.leaves && c.leaves&outer.leaves != 0 {
				try(m.expr)
			}
		}
	}
	return best
}

// considerMoves offers each site the rows as another site makes them.
func (s *search) considerMoves(p *part) {
	if len(s.sites) == 1 {
		return
	}
	moves, made := s.Channels.Moves(p.load), slices.Clone(p.ways)
	for to := range s.sites {
		for from, w := range made {
			w.cost += moves.Between(s.sites[from], s.sites[to])
			if w.cost < p.ways[to].cost {
				p.ways[to] = w
			}
		}
	}
}
