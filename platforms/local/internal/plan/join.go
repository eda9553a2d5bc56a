package plan

import (
	"maps"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/join"
	"github.com/wayang/wayang/platforms/local/internal/keys"
)

// joinKinds says what each kind of join gives.
var joinKinds = [...]struct {
	pairs       bool
	left, right join.Keep
}{
	operators.InnerJoin: {pairs: true},
	operators.LeftJoin:  {pairs: true, left: join.Unmatched},
	operators.FullJoin:  {pairs: true, left: join.Unmatched, right: join.Unmatched},
	operators.SemiJoin:  {left: join.Matched},
	operators.AntiJoin:  {left: join.Unmatched},
	operators.MarkJoin:  {left: join.Marked},
}

// joinInput is a side of a join while it is compiled.
type joinInput struct {
	stream
	node     operators.Node
	keys     []operators.Expr
	keep     join.Keep
	operands []operators.Item // of the residual
}

func (c *compiler) join(n *operators.Join) (stream, error) {
	j, columnOrigins, err := c.hashJoin(n, c.buildsLeft(n))
	if err != nil {
		return stream{}, err
	}
	return stream{j.Flow(), j.Output, columnOrigins}, nil
}

func (c *compiler) hashJoin(n *operators.Join, buildsLeft bool) (j *join.Join, _ origins, err error) {
	kind := joinKinds[n.Kind]
	left, right := &joinInput{node: n.Left, keep: kind.left}, &joinInput{node: n.Right, keep: kind.right}
	for _, side := range []*joinInput{left, right} {
		if side.stream, err = c.compile(side.node); err != nil {
			return nil, nil, err
		}
	}
	j = &join.Join{Env: c.env.Spilling(), Pairs: kind.pairs, Output: c.output(n), Place: n.Place}
	equalities, rest := c.analysis.JoinKeys(n)
	for _, key := range equalities {
		left.keys, right.keys = append(left.keys, key.Left), append(right.keys, key.Right)
		j.Keys = append(j.Keys, join.KeyOf(key.Left, key.Right, key.NullsMatch))
	}
	if len(equalities) == 0 {
		rest = hoisted(rest, left, right)
	}
	if len(rest) > 0 {
		j.Residual = operators.AllOf(rest...)
	}
	carried := c.needed[n].Union(c.analysis.ReadBy(rest...))
	build, probe := right, left
	if buildsLeft {
		build, probe = left, right
	}
	j.Build, j.Probe = c.joinSide(build, carried, n.Place), c.joinSide(probe, carried, n.Place)
	if probe.keep == join.None || probe.keep == join.Matched {
		j.Sieves, j.Limits = sievesFor(j.Keys, probe), limitsFor(rest, j, probe)
	}
	if j.Lasting = c.invariant(build.node); j.Lasting {
		c.loop.joins, build.origins = append(c.loop.joins, j), nil
	}
	return j, joinOrigins(n.Kind, equalities, left.origins, right.origins), nil
}

// buildsLeft prefers a side that a loop needs to index only once, and then the smaller.
func (c *compiler) buildsLeft(n *operators.Join) bool {
	if left, right := c.invariant(n.Left), c.invariant(n.Right); left != right {
		return left
	}
	left, leftKnown := c.estimates[n.Left]
	right, rightKnown := c.estimates[n.Right]
	if !leftKnown || !rightKnown {
		return false
	}
	// Groups are estimated as many as their rows only when nothing is known of the keys. Usually they are far fewer.
	return left < right || left == right && isGrouped(n.Left) && !isGrouped(n.Right)
}

func isGrouped(n operators.Node) bool {
	if project, ok := n.(*operators.Project); ok {
		return isGrouped(project.Input)
	}
	_, ok := n.(*operators.Aggregate)
	return ok
}

func (c *compiler) joinSide(input *joinInput, carried operators.ColumnMask, place string) join.Side {
	side, p := join.Side{Keep: input.keep}, prepare(carried.Among(input.columns))
	for _, item := range input.operands {
		p.columns, p.exprs = append(p.columns, item.Column), append(p.exprs, item.Expr)
	}
	for _, key := range input.keys {
		side.Keys = append(side.Keys, p.add(key))
	}
	side.Flow, side.Columns = flow.Project(c.env, input.flow, input.columns, p.exprs, place), p.columns
	return side
}

// sievesFor has the scans under the probe side drop the rows whose keys the build side lacks.
func sievesFor(joinKeys []keys.Key, probe *joinInput) []*flow.Sieve {
	sieves := make([]*flow.Sieve, len(joinKeys))
	for i, key := range joinKeys {
		if !key.Strict || !keys.Filterable(key.Type) {
			continue
		}
		sieves[i] = &flow.Sieve{}
		for _, origin := range probe.origins.of(probe.keys[i]) {
			origin.scan.Sift(origin.column, sieves[i])
		}
	}
	return sieves
}

// limitsFor has the scans under the probe side drop the rows that lie beyond all of the build side's.
func limitsFor(residual []operators.Expr, j *join.Join, probe *joinInput) (limits []join.Limit) {
	sides := joincond.Between(operators.MaskOf(j.Build.Columns...), operators.MaskOf(j.Probe.Columns...))
	for _, inequality := range sides.Inequalities(residual) {
		scans := probe.origins.of(inequality.Right)
		if len(scans) == 0 || !keys.Filterable(inequality.Right.Type()) {
			continue
		}
		limit := join.Limit{Comparison: inequality, Sieve: &flow.Sieve{}}
		for _, origin := range scans {
			origin.scan.Sift(origin.column, limit.Sieve)
		}
		limits = append(limits, limit)
	}
	return limits
}

// joinOrigins leaves out a side whose rows, if dropped, would make others unmatched. Where only matches are output,
// a key has the origins of its equal as well.
func joinOrigins(kind operators.JoinKind, equalities []operators.JoinKey, left, right origins) origins {
	switch kind {
	case operators.FullJoin:
		return nil
	case operators.LeftJoin, operators.AntiJoin, operators.MarkJoin:
		return left
	}
	both := origins{}
	maps.Copy(both, left)
	if kind == operators.InnerJoin {
		maps.Copy(both, right)
	}
	for _, key := range equalities {
		if ref, ok := key.Left.(*operators.Ref); ok {
			both[ref.Column.ID] = merged(both[ref.Column.ID], right.of(key.Right))
		}
		if ref, ok := key.Right.(*operators.Ref); ok && kind == operators.InnerJoin {
			both[ref.Column.ID] = merged(both[ref.Column.ID], left.of(key.Left))
		}
	}
	return both
}

// merged adds origins to a column's own, up to a few. Along a chain of joins on one key, each join would otherwise sift
// every scan before it.
func merged(own, more []origin) []origin {
	const mostOrigins = 8
	all := lo.Union(own, more)
	return all[:min(len(all), max(len(own), mostOrigins))]
}
