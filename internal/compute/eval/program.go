package eval

import (
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A computation gives a value for each of the rows, or one for all of them. The vector is valid until the next call.
type computation func(batch *vector.Batch, rows []int32) (*vector.Vector, error)

// A program computes expressions over one selection, each distinct subexpression once.
type program struct {
	input   *scope
	steps   []computation
	values  []*vector.Vector // of each step
	outputs []int            // the step of each expression
	results []*vector.Vector
}

func newProgram(input *scope, exprs ...operators.Expr) *program {
	c := compiler{program: &program{input: input}, known: map[string][]compiled{}}
	for _, e := range exprs {
		c.outputs = append(c.outputs, c.compile(e))
	}
	c.values, c.results = make([]*vector.Vector, len(c.steps)), make([]*vector.Vector, len(exprs))
	return c.program
}

func newComputation(input *scope, e operators.Expr) computation {
	p := newProgram(input, e)
	return func(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
		results, err := p.run(batch, rows)
		if err != nil {
			return nil, err
		}
		return results[0], nil
	}
}

func (p *program) run(batch *vector.Batch, rows []int32) (results []*vector.Vector, err error) {
	for i, step := range p.steps {
		p.values[i], err = step(batch, rows)
		if err == nil {
			err = p.input.ctx.Err()
		}
		if err != nil {
			return nil, err
		}
	}
	for i, step := range p.outputs {
		p.results[i] = p.values[step]
	}
	return p.results, nil
}

type compiler struct {
	*program
	known    map[string][]compiled // by a key that the same expressions share, and few others
	constant []bool                // for each step, whether its value is the same for all rows of all batches
}

type compiled struct {
	expr operators.Expr
	step int
}

// compile returns the step that computes e.
func (c *compiler) compile(e operators.Expr) int {
	e = withoutNullChoices(e)
	var operands []int
	for _, operand := range eagerOperands(e) {
		operands = append(operands, c.compile(operand))
	}
	key := fmt.Sprint(operands)
	switch e := e.(type) {
	case *operators.Ref:
		key = fmt.Sprint("#", e.Column.ID)
	case *operators.Literal:
		key = fmt.Sprint(e.Value)
	}
	if at := slices.IndexFunc(c.known[key], func(k compiled) bool { return operators.Same(k.expr, e) }); at >= 0 {
		return c.known[key][at].step
	}
	c.known[key] = append(c.known[key], compiled{e, len(c.steps)})
	step, constant := c.newStep(e, operands), isLiteral(e)
	varies := slices.ContainsFunc(operands, func(operand int) bool { return !c.constant[operand] })
	if len(operands) > 0 && !varies && !operators.Volatile(e) { // it was too large to fold, or it fails
		step, constant = c.input.once(step), true
	}
	c.steps, c.constant = append(c.steps, step), append(c.constant, constant)
	return len(c.steps) - 1
}

// eagerOperands returns the operands that must be computed for every row before e is.
func eagerOperands(e operators.Expr) []operators.Expr {
	switch {
	case guards(e):
		return nil
	case isSetLookup(e):
		return e.Operands()[:1]
	default:
		return e.Operands()
	}
}

func (c *compiler) newStep(e operators.Expr, operands []int) computation {
	if guards(e) {
		return newGuarded(c.input, e)
	}
	switch e := e.(type) {
	case *operators.Ref:
		return readColumn(c.input.find(e.Column.ID), e.Type())
	case *operators.Literal:
		constant := vector.New(e.Of)
		constant.AppendValue(e.Value)
		return func(*vector.Batch, []int32) (*vector.Vector, error) { return constant, nil }
	}
	p, args := c.program, make([]*vector.Vector, len(operands))
	apply := newApplication(c.input, e)
	return func(_ *vector.Batch, rows []int32) (*vector.Vector, error) {
		n := len(rows)
		if len(operands) > 0 {
			n = 1
		}
		for i, operand := range operands {
			args[i] = p.values[operand]
			n = max(n, args[i].Len)
		}
		return apply(args, n)
	}
}

// An application computes a call or a cast for n rows of its operands.
type application func(args []*vector.Vector, n int) (*vector.Vector, error)

func newApplication(s *scope, e operators.Expr) application {
	f := newFrame(s, e.Type())
	switch e := e.(type) {
	case *operators.Cast:
		f.kernel, f.try = cast(e.Arg.Type(), e.To), e.Try
	case *operators.Call:
		if e.Go != nil {
			return goApplication(s, e)
		}
		if test := newTest(s, e); test != nil {
			f.kernel = asBooleans(test)
			return f.apply
		}
		f.call, f.kernel, f.lenient = e, kernels[e.Func], !e.Func.Strict()
		if fused := fusedKernels[e.Func]; fused != nil {
			f.kernel, f.lenient = fused, false
		}
	}
	if f.lenient {
		return f.apply
	}
	return perDistinctValue(s, e, f.apply)
}

// perDistinctValue spares a strict function of one variable the values that repeat, where that is cheap.
func perDistinctValue(s *scope, e operators.Expr, perRow application) application {
	at := onlyVariable(e)
	if at < 0 {
		return perRow
	}
	operand := e.Operands()[at].Type()
	if vector.LayoutOf(operand) == vector.Strings {
		return applyPerEntry(s, perRow, at, e.Type())
	}
	if step := tabulationStep(e, operand); step > 0 {
		t := &tabulation{scope: s, perRow: perRow, at: at, step: step, out: vector.New(e.Type())}
		return t.apply
	}
	return perRow
}

// readColumn gives a column's selected values. A dictionary stays one.
func readColumn(index int, t operators.Type) computation {
	selected := vector.New(t)
	return func(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
		column := batch.Columns[index]
		if len(rows) == batch.Len {
			return column, nil
		}
		selected.Reset()
		if column.Layout != vector.Dictionary {
			selected.AppendRows(column, rows)
			return selected, nil
		}
		selected.Layout, selected.Dict, selected.Len = vector.Dictionary, column.Dict, len(rows)
		pick(resize(&selected.Codes, len(rows)), column.Codes, rows)
		selected.CopyNulls(0, column, rows)
		return selected, nil
	}
}
