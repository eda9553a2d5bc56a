package rewrite

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/joincond"
	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/decorrelate"
)

// routing is where the terms above and inside a join end up.
type routing struct {
	*forest
	join                   *op.Join
	leftCols, rightCols    op.ColumnMask
	above, on, left, right []*term
	passing                []*term // to the left from above the join, in the memory of the list that they came in
}

func (p *pusher) join(n *op.Join, terms []*term) op.Node {
	if decided, rest := p.decideMark(n, terms); decided != nil {
		return p.push(decided, rest)
	}
	if anti, rest := p.detectAntiJoin(n, terms); anti != nil {
		return p.push(anti, rest)
	}
	r := &routing{forest: p.forest, join: n, passing: terms[:0]}
	r.leftCols, r.rightCols = p.analysis.Columns(n.Left), p.analysis.Columns(n.Right)
	for _, t := range p.newTerms(n.On, n.Helping()) {
		r.routeCondition(t)
	}
	for _, t := range terms {
		r.routeFilter(t)
	}
	join := *n
	for _, t := range r.on {
		t.expr = r.leftSideFirst(t.expr)
	}
	join.Left = p.push(n.Left, slices.Insert(r.passing, 0, r.left...))
	join.Right, join.On = p.push(n.Right, r.right), conjunction(arranged(r.on))
	return filtered(p.inferBounds(&join), r.above)
}

// asOfJoin filters the right side by nothing but its keys, since any other term would change which row is the nearest.
func (p *pusher) asOfJoin(n *op.AsOfJoin, terms []*term) op.Node {
	passing, staying := divide(terms, func(t *term) bool { return t.movable && t.within(p.analysis.Columns(n.Left)) })
	left := p.push(n.Left, passing)
	var onKeys []*term
	for _, key := range n.Keys {
		onKeys = append(onKeys, p.missing(n.Right, p.bounds[left], key.Left.Ref(), key.Right.Ref())...)
	}
	return filtered(op.WithInputs(n, left, p.push(n.Right, onKeys)), staying)
}

// decideMark turns a mark join into a semi or anti join if a term tests just the mark.
func (p *pusher) decideMark(n *op.Join, terms []*term) (op.Node, []*term) {
	if n.Kind != op.MarkJoin {
		return nil, nil
	}
	for i, t := range terms {
		if !t.columns.Has(n.Mark) {
			continue
		}
		found := op.Same(t.expr, n.Mark.Ref())
		if found || op.Same(t.expr, op.Predicate(op.Not, n.Mark.Ref())) {
			join := &op.Join{Meta: withoutRows(n.Meta), Kind: op.AntiJoin, Left: n.Left, Right: n.Right, On: n.On}
			if found {
				join.Kind = op.SemiJoin
			}
			return withConstant(join, n.Mark, found), slices.Delete(terms, i, i+1)
		}
	}
	return nil, nil
}

// routeCondition places a term of the join's own condition. It may filter a side whose unmatched rows are not kept.
func (r *routing) routeCondition(t *term) {
	kind := r.join.Kind
	filtersLeft, filtersRight := kind == op.InnerJoin || kind == op.SemiJoin, kind != op.FullJoin
	switch {
	case t.movable && filtersLeft && t.within(r.leftCols):
		r.left = append(r.left, t)
	case t.movable && filtersRight && t.within(r.rightCols):
		r.right = append(r.right, t)
	default:
		r.on = append(r.on, t)
		r.imply(t, filtersLeft, filtersRight)
	}
}

// routeFilter places a term from above the join. It may filter a side that is never padded with NULLs.
func (r *routing) routeFilter(t *term) {
	kind := r.join.Kind
	inner, keepsLeftRows := kind == op.InnerJoin, kind == op.LeftJoin || kind == op.MarkJoin
	free := t.movable || inner && r.joinKeyOf(t)
	switch {
	case kind == op.FullJoin:
		r.above = append(r.above, t)
	case t.within(r.leftCols) && (free || keepsLeftRows && len(r.above) == 0 && !op.Volatile(t.expr)):
		r.passing = append(r.passing, t)
	case free && inner && t.within(r.rightCols):
		r.right = append(r.right, t)
	case (free || r.servesAsIndex(t)) && inner && t.notes.Pin == r.join.Pin && t.sample == nil:
		r.on = append(r.on, t)
		r.imply(t, true, true)
	default:
		r.above = append(r.above, t)
		r.imply(t, true, inner)
	}
}

// servesAsIndex reports whether a term that may fail should still enter the join's condition, where it comes last. An
// index can serve it there, and yet it fails for no pair that the earlier terms discard.
func (r *routing) servesAsIndex(t *term) bool {
	return len(r.above) == 0 && joincond.Between(r.leftCols, r.rightCols).Indexable(t.expr)
}

// joinKeyOf is [decorrelate.IsCrossJoinKey]. A term remembers the answer on its way down a chain of cross joins.
func (r *routing) joinKeyOf(t *term) bool {
	t.joinKey = t.joinKey && op.IsTrue(r.join.On) || decorrelate.IsCrossJoinKey(&r.analysis, r.join, t.expr)
	return t.joinKey
}

// imply filters a side by what an OR over both sides says about that side alone, whichever choice is true.
//
//	(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)   implies   a.x IN (1, 3)
func (r *routing) imply(t *term, left, right bool) {
	choices, ok := op.AsCall(t.expr, op.Or)
	if !ok {
		return
	}
	if left {
		r.left = append(r.left, r.impliedFor(r.leftCols, choices, t.notes)...)
	}
	if right {
		r.right = append(r.right, r.impliedFor(r.rightCols, choices, t.notes)...)
	}
}

func (r *routing) impliedFor(side op.ColumnMask, choices []op.Expr, notes op.Meta) []*term {
	implied := make([]op.Expr, len(choices))
	for i, choice := range choices {
		own := keep(r.newTerms(choice, notes), func(t *term) bool { return t.movable && t.within(side) })
		if len(own) == 0 {
			return nil
		}
		implied[i] = conjunction(own)
	}
	return r.newTerms(connect(op.Or, implied), notes.Helping())
}

// leftSideFirst writes a comparison between the sides of a join in the order of the sides.
func (r *routing) leftSideFirst(e op.Expr) op.Expr {
	call, ok := e.(*op.Call)
	if !ok || mirrored[call.Func] == "" {
		return e
	}
	readsLeft := func(e op.Expr) bool { return r.analysis.ReadBy(e).Intersects(r.leftCols) }
	if !readsLeft(call.Args[0]) && readsLeft(call.Args[1]) {
		return mirror(call)
	}
	return e
}
