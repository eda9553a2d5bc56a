package estimate

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
)

// KeyPair is the two sides of one equality of a join.
type KeyPair struct{ Left, Right Column }

// KeySelectivity returns the share of all pairs of rows whose keys are equal.
func KeySelectivity(keys []KeyPair) Interval {
	if len(keys) == 0 {
		return Exactly(1)
	}
	combinations, largest, confined, certainty := 1.0, 1.0, 1.0, measured(1)
	for _, key := range keys {
		domain := SharedDomain(key.Left, key.Right)
		combinations, largest = combinations*domain, max(largest, domain)
		confined *= domain / wholeDomain(key.Left, key.Right)
		if key.Left.Guessed && key.Right.Guessed {
			certainty = guessed(1)
		}
	}
	// A key of several columns is taken to be that of the smaller table, which has no more values than rows.
	if len(keys) > 1 {
		rows := confined * min(keys[0].Left.originRows, keys[0].Right.originRows)
		combinations = max(min(combinations, rows), largest)
	}
	return Exactly(1 / combinations).Times(certainty).fraction()
}

// subset is some of the values of a column.
type subset struct {
	source operators.ColumnID
	values float64
}

// SharedDomain returns how many values two columns that are compared draw from. That is fewer if an earlier join has
// confined both to the same values, so that testing rows against the same keys twice drops them only once.
func SharedDomain(a, b Column) float64 {
	domain := wholeDomain(a, b)
	for _, s := range slices.Concat(a.among, b.among) {
		if a.drawsFrom(s.source) && b.drawsFrom(s.source) {
			domain = min(domain, max(s.values, a.Distinct, b.Distinct))
		}
	}
	return domain
}

func (c Column) drawsFrom(source operators.ColumnID) bool {
	return c.source == source || slices.ContainsFunc(c.among, func(s subset) bool { return s.source == source })
}

func wholeDomain(a, b Column) float64 {
	// A guessed domain is only its table's row count. The smaller table usually holds the key that the other uses.
	if a.Guessed && a.Domain > b.Domain {
		return b.Domain
	}
	if b.Guessed && b.Domain > a.Domain {
		return a.Domain
	}
	return max(a.domainNear(b), b.domainNear(a))
}

// domainNear returns the column's domain, or only its part within another's range if a filter has left so few keys that
// all could lie there. A calendar of two centuries is filtered for years that the sales have.
func (c Column) domainNear(other Column) float64 {
	const dense = 0.5
	if !c.span.known() || !other.span.known() || c.Domain < dense*(c.span.high-c.span.low) {
		return c.Domain
	}
	overlap := c.span.intersect(other.span)
	if overlap.low > overlap.high { // the column's own range may be empty too, after a filter
		return c.Domain
	}
	near := c.Domain * (overlap.high - overlap.low + 1) / (c.span.high - c.span.low + 1)
	if c.Distinct > near {
		return c.Domain
	}
	return near
}

func (e *Estimator) join(n *operators.Join) *Relation {
	left, right := e.Of(n.Left), e.Of(n.Right)
	keys, rest := e.Analysis.JoinKeys(n)
	pairs := make([]KeyPair, len(keys))
	for i, key := range keys {
		pairs[i] = KeyPair{left.Describe(key.Left), right.Describe(key.Right)}
	}
	residual := Exactly(1)
	if len(rest) > 0 {
		residual = Beside(left, right).Selectivity(rest...)
	}
	matches := scaled(left.Rows.Times(right.Rows), KeySelectivity(pairs).Times(residual))
	if e.joinsOnRange(n, rest) {
		const rangesPerValue = 3
		matches = matches.atMost(left.Rows.atLeast(right.Rows).Times(guessed(rangesPerValue)))
	}
	matched := matchedShare(pairs, residual).atMost(Exactly(matches.Mid / max(left.Rows.Mid, 1)))

	var joined *Relation
	switch n.Kind {
	case operators.SemiJoin:
		joined = left.resized(scaled(left.Rows, matched))
	case operators.AntiJoin:
		return left.resized(scaled(left.Rows, matched.complement().atLeast(guessed(0.1))))
	case operators.MarkJoin:
		return e.extended(left.resized(left.Rows), n, n.Mark)
	case operators.LeftJoin:
		return padded(left, right, matches.atLeast(left.Rows), matched)
	case operators.FullJoin:
		return padded(left, right, matches.atLeast(left.Rows).atLeast(right.Rows), matched)
	default:
		joined = combined(matches, left.thinnedTo(matches), right.thinnedTo(matches))
		for _, key := range pairs { // only the rows whose keys the other side has bring their values
			domain := SharedDomain(key.Left, key.Right)
			joined.sources[0].share = min(joined.sources[0].share, key.Right.Distinct/domain)
			joined.sources[1].share = min(joined.sources[1].share, key.Left.Distinct/domain)
		}
	}
	for i, key := range keys {
		joined.confine(key.Left, pairs[i].Right)
		joined.confine(key.Right, pairs[i].Left)
	}
	return joined
}

// joinsOnRange reports whether two terms put a value of one side between two of the other. Such ranges seldom overlap
// much, so the two are far from independent.
func (e *Estimator) joinsOnRange(n *operators.Join, terms []operators.Expr) bool {
	const mostCompared = 16
	sides := joincond.Between(e.Analysis.Columns(n.Left), e.Analysis.Columns(n.Right))
	inequalities := sides.Inequalities(terms[:min(len(terms), mostCompared)])
	for i, a := range inequalities {
		for _, b := range inequalities[:i] {
			if a.IsUpperBound() != b.IsUpperBound() && (operators.Same(a.Left, b.Left) || operators.Same(a.Right, b.Right)) {
				return true
			}
		}
	}
	return false
}

// matchedShare returns the share of left rows whose keys are among the right ones.
func matchedShare(keys []KeyPair, residual Interval) Interval {
	share := measured(1)
	for _, key := range keys {
		share = share.atMost(measured(key.Right.Distinct / SharedDomain(key.Left, key.Right)))
	}
	if residual.Mid < 1 {
		share = share.Times(guessed(max(residual.Mid, 0.5)))
	}
	return share.fraction()
}

func padded(left, right *Relation, rows, matched Interval) *Relation {
	return combined(rows, left.whole(), source{Relation: right, share: 1, nulls: max(1-matched.Mid, 0.1)})
}

// confine notes that a key has only values that another column has.
func (r *Relation) confine(key operators.Expr, to Column) {
	const mostSubsets = 8 // a long chain of joins would otherwise double them at each step
	column, _ := asColumn(key)
	c, ok := r.Column(column.ID)
	if !ok {
		return
	}
	c.Distinct = min(c.Distinct, to.Distinct)
	if to.source != 0 {
		among := slices.Concat([]subset{{to.source, to.Distinct}}, to.among, c.among)
		c.among = among[:min(len(among), mostSubsets)]
	}
	r.set(column.ID, c)
}
