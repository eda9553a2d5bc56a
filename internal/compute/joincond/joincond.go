// Package joincond finds the parts of a join's condition, other than its equality keys, that an index can serve:
// inequalities between the two sides, and an OR of equalities. The optimizer prices them, and the go platform runs them.
package joincond

import (
	"slices"

	op "github.com/wayang/wayang/operators"
)

// Side says which input of a join an expression reads.
type Side uint8

// The sides. An expression that reads no column, or both inputs, has neither.
const (
	Neither Side = iota
	Left
	Right
)

// Sides tells the side of an expression.
type Sides func(op.Expr) Side

// Between returns the sides of a join whose inputs have the given columns.
func Between(left, right op.ColumnMask) Sides {
	return func(e op.Expr) Side {
		read := new(op.Analysis).ReadBy(e)
		switch {
		case read.Len() == 0:
			return Neither
		case read.SubsetOf(left):
			return Left
		case read.SubsetOf(right):
			return Right
		default:
			return Neither
		}
	}
}

// Comparison compares an expression over a join's left input with one over its right.
type Comparison struct {
	Left, Right op.Expr
	Func        op.Func
	Term        op.Expr // as the condition has it
}

var mirrored = map[op.Func]op.Func{
	op.Equal: op.Equal, op.NotDistinct: op.NotDistinct,
	op.Less: op.Greater, op.Greater: op.Less, op.LessOrEqual: op.GreaterOrEqual, op.GreaterOrEqual: op.LessOrEqual,
}

// Mirrored returns the function that compares the same operands the other way round, or "" if there is none.
func Mirrored(f op.Func) op.Func { return mirrored[f] }

// IsEquality reports whether a hash table can serve the comparison.
func (c Comparison) IsEquality() bool { return c.Func == op.Equal || c.Func == op.NotDistinct }

// IsUpperBound reports whether the comparison limits its left operand from above.
func (c Comparison) IsUpperBound() bool { return c.Func == op.Less || c.Func == op.LessOrEqual }

// IsStrict reports whether the comparison is false for equal operands.
func (c Comparison) IsStrict() bool { return c.Func == op.Less || c.Func == op.Greater }

func (sides Sides) comparison(term op.Expr) (Comparison, bool) {
	call, ok := term.(*op.Call)
	if !ok || mirrored[call.Func] == "" || op.Volatile(call) {
		return Comparison{}, false
	}
	a, b := call.Args[0], call.Args[1]
	alike := a.Type().Alike(b.Type())
	switch [2]Side{sides(a), sides(b)} {
	case [2]Side{Left, Right}:
		return Comparison{a, b, call.Func, term}, alike
	case [2]Side{Right, Left}:
		return Comparison{b, a, mirrored[call.Func], term}, alike
	default:
		return Comparison{}, false
	}
}

// Inequalities returns those of the terms that compare the two sides by <, <=, > or >=.
func (sides Sides) Inequalities(terms []op.Expr) []Comparison {
	var found []Comparison
	for _, term := range terms {
		c, ok := sides.comparison(term)
		if ok && !c.IsEquality() {
			found = append(found, c)
		}
	}
	return found
}

// Disjunction is an OR in which each choice implies some equalities. A predicate over one side counts as the equality
// of its value with TRUE, so a.k = b.k OR b.k IS NULL is one.
type Disjunction struct {
	Term    op.Expr
	Choices [][]Comparison
	Exact   bool // whether the equalities are all that the choices say
}

// mostChoices bounds the hash tables of one join.
const mostChoices = 16

// Disjunction returns the first of the terms that is one.
func (sides Sides) Disjunction(terms []op.Expr) (Disjunction, bool) {
	for _, term := range terms {
		d, ok := sides.disjunction(term)
		if ok {
			return d, true
		}
	}
	return Disjunction{}, false
}

func (sides Sides) disjunction(term op.Expr) (d Disjunction, linksSides bool) {
	choices := choicesOf(term)
	if len(choices) < 2 || len(choices) > mostChoices || op.Volatile(term) {
		return d, false
	}
	d = Disjunction{Term: term, Exact: true}
	for _, choice := range choices {
		var keys []Comparison
		for _, part := range op.Conjuncts(choice) {
			c, compares := sides.comparison(part)
			switch side := sides(part); {
			case compares && c.IsEquality():
				keys, linksSides = append(keys, c), true
			case side == Left:
				keys = append(keys, Comparison{part, op.Bool(true), op.Equal, part})
			case side == Right:
				keys = append(keys, Comparison{op.Bool(true), part, op.Equal, part})
			default:
				d.Exact = false
			}
		}
		if len(keys) == 0 {
			return d, false
		}
		d.Choices = append(d.Choices, keys)
	}
	return d, linksSides
}

// choicesOf returns the operands of a nest of ORs, with each IN over columns spelled out.
func choicesOf(e op.Expr) (choices []op.Expr) {
	if args, ok := op.AsCall(e, op.Or); ok {
		for _, arg := range args {
			choices = append(choices, choicesOf(arg)...)
		}
		return choices
	}
	args, ok := op.AsCall(e, op.In)
	if !ok || len(args) > mostChoices+1 || len(op.ColumnsOf(args[1:]...)) == 0 {
		return []op.Expr{e}
	}
	for _, value := range args[1:] {
		choices = append(choices, op.Predicate(op.Equal, args[0], value))
	}
	return choices
}

// Indexable reports whether an index can serve any of the terms.
func (sides Sides) Indexable(terms ...op.Expr) bool {
	_, ok := sides.Disjunction(terms)
	return ok || len(sides.Inequalities(terms)) > 0
}

// Without returns the terms other than the served ones.
func Without(terms []op.Expr, served ...op.Expr) []op.Expr {
	return slices.DeleteFunc(slices.Clone(terms), func(term op.Expr) bool { return slices.Contains(served, term) })
}
