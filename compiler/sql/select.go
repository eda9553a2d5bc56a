package sql

import (
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// A block is one SELECT while it is bound. Its expressions are first bound over the input's columns. Each call of an
// aggregate, a window function or unnest is set aside here and replaced by its column. Then finish stacks up the nodes.
type block struct {
	input  Relation
	place  operators.Meta
	uses   []use
	called ability // the kinds of function in the output that is being bound

	keys            []groupKey
	keyOutputs      operators.ColumnSet
	keyIndex        exprIndex
	writtenKeys     map[string]int // the keys that have a subquery, by fingerprint
	sets            [][]int        // positions in keys; nil without GROUP BY
	aggregates      []aggregate
	aggregateIndex  exprIndex
	groupings       []grouping
	groupingColumns map[string]operators.Column // by the positions of their keys
	pivotFilter     operators.Expr              // the rows that a PIVOT gives the aggregates that are being bound, or nil
	having          operators.Expr

	namedWindows map[string][]namedWindow // by folded name
	windows      []window
	windowIndex  exprIndex
	qualify      operators.Expr

	unnests     []unnest
	unnestIndex exprIndex
}

// use is the place of a column's name, kept in case the column turns out not to be grouped.
type use struct {
	ref *operators.Ref
	src *compiler.Source
	at  int
}

func (s *scope) newBlock(input Relation, clause string, allows ability) *scope {
	s = s.over(input.Fields, clause)
	s.block, s.allows = &block{input: input}, allows
	return s
}

func (b *block) isGrouped() bool { return b.sets != nil || len(b.aggregates) > 0 }

func (s *scope) selectQuery(q *syntax.Query) Relation {
	clauses, aliases := q.Select, newAliasTable(q.Select.Items)
	input := s.from(clauses.From)
	if clauses.Where != nil {
		in := s.over(input.Fields, "WHERE")
		in.aliases = aliases
		input = in.filter(input, clauses.Where)
	}
	if clauses.GroupBy != nil {
		input = input.separated()
	}
	s = s.newBlock(input, "the select list", aggregates|windows|unnests)
	s.aliases, s.block.place = aliases, s.place(q.At)
	list := &selectList{outputs: s.outputs(clauses.Items)}
	groupsByAll := clauses.GroupBy != nil && clauses.GroupBy.Entries == nil
	if clauses.GroupBy != nil && !groupsByAll {
		s.groupBy(clauses.GroupBy, list)
	}
	for _, definition := range clauses.Windows {
		s.defineWindow(definition)
	}
	s.bindOutputs(list.outputs)
	if groupsByAll {
		s.groupByAll(clauses.GroupBy.At, list.outputs)
	}
	if clauses.Having != nil {
		s.having(clauses)
	}
	if clauses.Qualify != nil {
		s.qualify(clauses.Qualify)
	}
	tail := s.ending(q, list)
	s.distinct(q, tail, list)
	for i, o := range list.outputs {
		if s.isUntyped(o.expr) {
			list.outputs[i].untyped = o.expr
		}
	}
	return s.finish(list.outputs, tail)
}

// filter keeps the rows of r, whose fields s sees, for which a condition is true.
func (s *scope) filter(r Relation, condition *syntax.Expr) Relation {
	predicate := s.condition(condition)
	return Relation{&operators.Filter{Meta: s.place(condition.Start()), Input: r.Node, Predicate: predicate}, r.Fields}
}

func (s *scope) having(clauses *syntax.Select) {
	b, in := s.block, s.in("HAVING", aggregates)
	in.prefersAliases = clauses.HavingPrefersAliases
	isFilter := in.prefersAliases
	b.having = in.condition(clauses.Having)
	if isFilter && !b.isGrouped() {
		b.input.Node, b.having = operators.Where(b.input.Node, b.having), nil
	}
}

// qualify binds QUALIFY, which filters on the results of window functions as HAVING does on those of aggregates.
func (s *scope) qualify(condition *syntax.Expr) {
	s.block.qualify = s.in("QUALIFY", aggregates|windows).condition(condition)
	if len(s.block.windows) == 0 {
		s.errorf(condition.Start(), "QUALIFY needs a window function, in itself or in the select list; use WHERE")
	}
}

// finish builds the block's nodes. Tail may be nil.
func (s *scope) finish(outputs []output, tail *ending) Relation {
	b, node := s.block, s.block.input.Node
	if tail == nil {
		tail = &ending{count: operators.NoLimit}
	}
	if s.err == nil && (b.isGrouped() || b.having != nil) {
		s.liftAll(outputs, tail)
		node = b.aggregate()
		if b.having != nil {
			node = &operators.Filter{Meta: b.place, Input: node, Predicate: b.having}
		}
	}
	if s.err != nil {
		return oneRow()
	}
	node = b.applyWindows(node)
	if b.qualify != nil {
		node = &operators.Filter{Meta: b.place, Input: node, Predicate: b.qualify}
	}
	if len(b.unnests) > 0 {
		node = s.applyUnnests(node)
	}
	return tail.apply(node, outputs, b.place)
}
