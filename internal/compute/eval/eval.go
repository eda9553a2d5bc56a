// Package eval computes expressions over vectors, with PostgreSQL's meaning under the C collation in UTC.
//
// An expression is compiled to one of two things. A program computes values: it is a list of steps, one for each
// distinct subexpression, and each step applies a kernel to whole vectors. A selector finds the rows for which a
// predicate holds: it applies tests, which write row numbers instead of booleans. CASE, COALESCE, AND and OR give
// each operand a program or selector of its own, and run it on only the rows that reach it.
//
// Inside the package, a vector of one value stands for that value in every row, so a constant is never expanded.
// Nothing runs on an empty selection. An error caused by a value wraps a [scalar.Condition].
//
// A result can be far larger than its arguments, so the steps count the bytes of text and lists that they make. When
// the count passes [pieces.MaxBytes], the rows are computed again in smaller pieces.
package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Projection computes a list of expressions. It is for one goroutine.
type Projection struct {
	*scope
	cutter   pieces.Cutter
	piece    vector.Batch
	program  *program
	expanded []*vector.Vector
	results  []*vector.Vector
	zeros    []int32
}

// NewProjection compiles expressions over batches of the input columns.
func NewProjection(input []operators.Column, exprs []operators.Expr) (*Projection, error) {
	exprs, err := prepare(input, exprs...)
	if err != nil {
		return nil, err
	}
	s := newScope(input)
	p := &Projection{scope: s, program: newProgram(s, exprs...), results: make([]*vector.Vector, len(exprs))}
	for _, e := range exprs {
		p.expanded = append(p.expanded, vector.New(e.Type()))
	}
	return p, nil
}

// Eval returns a vector for each expression, with one value for each of the rows, which ascend; nil means all.
// The vectors may share the batch's memory. They must not be changed, and are valid until the next call.
func (p *Projection) Eval(batch *vector.Batch, rows []int32) ([]*vector.Vector, error) {
	if rows == nil {
		rows = firstRows(batch.Len)
	}
	if len(rows) == 0 {
		for i, v := range p.expanded {
			v.Reset()
			p.results[i] = v
		}
		return p.results, nil
	}
	p.begin(false)
	return p.compute(batch, rows)
}

// Each is [Projection.Eval] in bounded memory. It passes the results to use in order, in one batch or several.
func (p *Projection) Each(batch *vector.Batch, rows []int32, use func(*vector.Batch) error) error {
	if rows == nil {
		rows = firstRows(batch.Len)
	}
	compute := func(from, to int) (_ int64, err error) {
		p.begin(to-from > 1)
		p.piece.Len = to - from
		p.piece.Columns, err = p.compute(batch, rows[from:to])
		return p.made, err
	}
	return p.cutter.Each(len(rows), compute, func() error { return use(&p.piece) })
}

func (p *Projection) compute(batch *vector.Batch, rows []int32) ([]*vector.Vector, error) {
	values, err := p.program.run(batch, rows)
	if err != nil {
		return nil, err
	}
	for i, v := range values {
		p.results[i] = v
		if v.Len >= len(rows) {
			continue
		}
		p.results[i] = p.expanded[i]
		err := p.copyRows(p.expanded[i], v, resize(&p.zeros, len(rows)))
		if err != nil {
			return nil, err
		}
	}
	return p.results, nil
}

// Predicate finds the rows for which an expression is true. It is for one goroutine.
type Predicate struct {
	*scope
	selector selector
	cutter   pieces.Cutter
	passed   []int32 // of all the pieces, if there are several
}

// NewPredicate compiles a boolean expression over batches of the input columns.
func NewPredicate(input []operators.Column, predicate operators.Expr) (*Predicate, error) {
	exprs, err := prepare(input, predicate)
	if err != nil {
		return nil, err
	}
	s := newScope(input)
	return &Predicate{scope: s, selector: newSelector(s, exprs[0], true), passed: []int32{}}, nil
}

// Select returns those of the rows that pass. Rows ascend, and nil means all. The result is never nil, and is valid
// until the next call.
func (p *Predicate) Select(batch *vector.Batch, rows []int32) ([]int32, error) {
	if rows == nil {
		rows = firstRows(batch.Len)
	}
	p.passed = p.passed[:0]
	var latest []int32
	whole := false
	compute := func(from, to int) (_ int64, err error) {
		p.begin(to-from > 1)
		whole = to-from == len(rows)
		latest, err = p.selector(batch, rows[from:to])
		return p.made, err
	}
	keep := func() error {
		if !whole {
			p.passed = append(p.passed, latest...)
		}
		return nil
	}
	err := p.cutter.Each(len(rows), compute, keep)
	if whole {
		return latest, err
	}
	return p.passed, err
}

// Constant computes an expression that reads no column.
func Constant(e operators.Expr) (operators.Value, error) { return constant(e, false) }

// SmallConstant is [Constant] for a planner: it fails rather than make a value of many megabytes.
func SmallConstant(e operators.Expr) (operators.Value, error) { return constant(e, true) }

func constant(e operators.Expr, onlySmall bool) (operators.Value, error) {
	if literal, ok := e.(*operators.Literal); ok {
		return literal.Value, nil
	}
	exprs, err := prepare(nil, e)
	if err != nil {
		return nil, err
	}
	return computeOnce(exprs[0], onlySmall)
}

// computeOnce computes an expression that reads no column. With onlySmall, it fails on a large result.
func computeOnce(e operators.Expr, onlySmall bool) (operators.Value, error) {
	if onlySmall && mayTakeLong(e) {
		return nil, errors.New("it may take too long to compute while planning")
	}
	s := newScope(nil)
	s.folding = onlySmall
	values, err := newProgram(s, e).run(&vector.Batch{Len: 1}, firstRows(1))
	if err != nil {
		return nil, err
	}
	return values[0].Value(0), nil
}

// longMatch is the product of the lengths of a text and a pattern from which a match may take a noticeable time.
const longMatch = 1 << 26

// mayTakeLong reports whether e takes texts that are slow to match with each other. Nothing can cancel a fold.
func mayTakeLong(e operators.Expr) bool {
	longest := 0
	for _, operand := range e.Operands() {
		text, _ := literalOf[string](operand)
		if len(text)*longest > longMatch {
			return true
		}
		longest = max(longest, len(text))
	}
	return false
}

// prepare checks that the expressions can be compiled, and folds their constant parts.
func prepare(input []operators.Column, exprs ...operators.Expr) ([]operators.Expr, error) {
	var err error
	columns := operators.MaskOf(input...)
	isFaulty := func(e operators.Expr) bool {
		err = check(columns, e)
		return err != nil
	}
	prepared := make([]operators.Expr, len(exprs))
	for i, e := range exprs {
		if operators.Contains(e, isFaulty) {
			return nil, err
		}
		prepared[i] = cheapest(e)
	}
	return prepared, nil
}

// cheapest returns an expression with the value of e that only this package can compute.
func cheapest(e operators.Expr) operators.Expr {
	e = operators.Rewrite(e, fold)
	e = operators.Rewrite(e, func(e operators.Expr) operators.Expr { return fuse(withoutNumericCasts(e)) })
	return operators.Rewrite(e, withPackedOperands)
}

func check(input operators.ColumnMask, e operators.Expr) error {
	switch e := e.(type) {
	case *operators.Ref:
		if !input.Has(e.Column) {
			return fmt.Errorf("the column %s is not among the expression's inputs", e.Column.Name)
		}
	case *operators.Call:
		if e.Go == nil && kernels[e.Func] == nil && tests[e.Func] == nil && !guards(e) {
			return fmt.Errorf("there is no function %s", e.Func)
		}
	case *operators.Subquery:
		return fmt.Errorf("%s must become a join before it can be computed", operators.Format(e))
	}
	return nil
}

// fold computes an operation on literals. One that fails is kept, to fail only if some row reaches it, and so is a
// large result, which no budget would count, and a series, which is far larger as a literal than as a vector.
func fold(e operators.Expr) operators.Expr {
	_, isSeries := operators.AsCall(e, "generate_series")
	if len(e.Operands()) == 0 || isSeries || !allLiterals(e.Operands()) || operators.Volatile(e) {
		return e
	}
	value, err := computeOnce(e, true)
	if err != nil {
		return e
	}
	return &operators.Literal{Of: e.Type(), Value: value}
}

func allLiterals(exprs []operators.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e operators.Expr) bool { return !isLiteral(e) })
}

func isLiteral(e operators.Expr) bool {
	_, ok := e.(*operators.Literal)
	return ok
}

// literalOf returns e's value, if e is a literal that holds a T.
func literalOf[T any](e operators.Expr) (value T, ok bool) {
	if literal, isLiteral := e.(*operators.Literal); isLiteral {
		value, ok = literal.Value.(T)
	}
	return value, ok
}
