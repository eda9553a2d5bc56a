package sql

import (
	"slices"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// join binds a join whose left side is bound.
func (f *fromClause) join(j *syntax.Join, left joinSide) joinSide {
	if f.err != nil {
		return left
	}
	isUnconditional := j.Kind == syntax.Cross || j.Kind <= syntax.Left && j.On != nil && j.On.Is(syntax.Keyword, "true")
	if j.Right.Call != nil && j.Right.Sample == nil && isUnconditional && !j.AsOf {
		right := f.add(f.lateralScope().tableFunction(j.Right, left.node, j.Kind == syntax.Left))
		f.checkQualifiers(j.Right.At, left, right)
		return f.since(left, right.node)
	}
	right := f.table(j.Right)
	f.checkQualifiers(j.Right.At, left, right)
	if (j.Kind == syntax.Right || j.Kind == syntax.Full) && f.err == nil {
		for _, c := range f.analysis.OuterColumns(right.node) {
			if left.hasColumn(c) {
				f.errorf(j.Right.At, "the right side of a RIGHT or FULL join cannot read the left side")
			}
		}
	}
	names := j.Using
	if j.Natural {
		names = f.commonNames(j.At, left, right)
	} else if names == nil {
		return f.joinOn(j, left, right)
	}
	var pairs fieldPairs
	for _, name := range names {
		pairs.add(f.scope, name, left, right)
	}
	return f.joinUsing(j, left, right, pairs.list)
}

// checkQualifiers refuses a table name that both sides of a join have, unless their schemas tell them apart.
func (f *fromClause) checkQualifiers(at int, left, right joinSide) {
	previous := ""
	for _, table := range right.fields() {
		if table.Qualifier == "" || table.Qualifier == previous {
			continue
		}
		previous = table.Qualifier
		for _, other := range left.inTable([]compiler.Identifier{{Name: table.Qualifier}}) {
			if other.schemas == nil || table.schemas == nil || slices.Equal(other.schemas, table.schemas) {
				f.errorf(at, "two tables here are named %q; give one an alias", table.Qualifier)
			}
		}
	}
}

func (f *fromClause) joinOn(j *syntax.Join, left, right joinSide) joinSide {
	var on operators.Expr = operators.Bool(true)
	if j.On != nil {
		on = f.seeing(f.since(left, nil).fieldRange, "a join's condition").condition(j.On)
	}
	return f.joined(j, left, right, on)
}

// joined builds the node of a join. After a semi or anti join, the right side's fields are gone.
func (f *fromClause) joined(j *syntax.Join, left, right joinSide, on operators.Expr) joinSide {
	if j.AsOf && f.err == nil {
		if j.Kind == syntax.Left {
			f.markPadded(right, on)
		}
		return f.since(left, f.asOf(j, left, right, on))
	}
	join := &operators.Join{Meta: f.place(j.At), Left: left.node, Right: right.node, On: on}
	switch j.Kind {
	case syntax.Inner, syntax.Cross:
	case syntax.Left:
		join.Kind = operators.LeftJoin
		f.markPadded(right, on)
	case syntax.Right:
		join.Kind, join.Left, join.Right = operators.LeftJoin, right.node, left.node
		f.markPadded(left, on)
	case syntax.Full:
		join.Kind = operators.FullJoin
		f.markPadded(left, operators.Bool(true))
		f.markPadded(right, operators.Bool(true))
	case syntax.Semi:
		join.Kind = operators.SemiJoin
		f.remove(right)
	case syntax.Anti:
		join.Kind = operators.AntiJoin
		f.remove(right)
	default:
		f.errorf(j.At, "there is no join of kind %d", j.Kind)
	}
	return f.since(left, join)
}

// commonNames returns the names that a natural join uses, in the order of the left side's columns.
func (f *fromClause) commonNames(at int, left, right joinSide) []*syntax.Expr {
	var positions []int
	for _, field := range right.inTable(nil) {
		positions = append(positions, left.named(nil, compiler.Identifier{Name: field.Name})...)
	}
	f.sortForStar(positions)
	var names []*syntax.Expr
	for _, i := range slices.Compact(positions) {
		names = append(names, &syntax.Expr{Kind: syntax.Name, At: at, Name: []compiler.Identifier{{Name: left.at(i).Name}}})
	}
	return names
}

// fieldPair is a column of USING: its position on each side, and their equality.
type fieldPair struct {
	left, right int
	equal       operators.Expr
}

type fieldPairs struct {
	list  []fieldPair
	taken map[int]bool // the left positions
}

func (pairs *fieldPairs) add(s *scope, name *syntax.Expr, left, right joinSide) {
	if name.Kind != syntax.Name || len(name.Name) != 1 {
		s.errorf(name.At, "%w: only the bare name of a column belongs here", ErrSyntax)
	}
	if !s.spend(name.At, 1) {
		return
	}
	find := func(side joinSide) (int, operators.Expr) {
		alone := &scope{binding: s.binding, src: s.src, visible: side.fieldRange}
		return alone.lookUp(name).position, alone.column(name)
	}
	leftPosition, leftValue := find(left)
	rightPosition, rightValue := find(right)
	if s.err == nil && pairs.taken[leftPosition] {
		s.errorf(name.At, "the join names column %q twice", left.at(leftPosition).Name)
	}
	if pairs.taken == nil {
		pairs.taken = map[int]bool{}
	}
	pairs.taken[leftPosition] = true
	equal := s.apply(name.At, operators.Equal, leftValue, rightValue)
	pairs.list = append(pairs.list, fieldPair{leftPosition, rightPosition, equal})
}

// joinUsing joins on the pairs, and shows one merged column in place of each.
func (f *fromClause) joinUsing(j *syntax.Join, left, right joinSide, pairs []fieldPair) joinSide {
	if f.err != nil {
		return left
	}
	terms := make([]operators.Expr, len(pairs))
	for i, pair := range pairs {
		terms[i] = pair.equal
	}
	if last := len(terms) - 1; j.AsOf {
		terms[last] = f.apply(j.At, operators.GreaterOrEqual, terms[last].Operands()...)
	}
	both := f.joined(j, left, right, operators.AllOf(terms...))
	if j.Kind == syntax.Semi || j.Kind == syntax.Anti {
		return both
	}
	x := extend(both.node)
	merged := make([]Field, len(pairs))
	for i, pair := range pairs {
		name := left.at(pair.left).Name
		merged[i] = Field{Name: name, Column: x.localColumn(name, f.mergedValue(j, pair))}
		f.names.hide(pair.left)
		f.names.hide(pair.right)
	}
	f.addBefore(left, merged)
	return f.since(left, x.done())
}

// mergedValue returns the value of a column of USING, in the type that its two sides have in common.
func (f *fromClause) mergedValue(j *syntax.Join, pair fieldPair) operators.Expr {
	left, right := f.names.fields[pair.left].Column, f.names.fields[pair.right].Column
	either := f.apply(j.At, operators.Coalesce, left.Ref(), right.Ref())
	switch {
	case j.Kind == syntax.Full, f.err != nil:
		return either
	case j.Kind == syntax.Right:
		return either.Operands()[1]
	default:
		return either.Operands()[0]
	}
}
