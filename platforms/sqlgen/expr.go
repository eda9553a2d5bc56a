package sqlgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// maxTermBytes stops spellings that repeat an argument from growing without bound when they are nested.
const maxTermBytes = 4 << 20

// scope renders expressions over the columns of a block.
type scope struct {
	*query
	terms   map[operators.ColumnID]Term
	guarded bool // the expression is evaluated only for some rows
	opaque  bool // constants must be hidden from the engine's planner
}

func (q *query) over(b *block) scope { return scope{query: q, terms: b.terms} }

func (s scope) guarding() scope {
	s.guarded = true
	return s
}

func (s scope) expr(e operators.Expr) Term {
	switch e := e.(type) {
	case *operators.Ref:
		return s.hidden(s.column(e.Column))
	case *operators.Literal:
		return s.hidden(s.literal(e))
	case *operators.Case:
		return s.caseOf(e)
	case *operators.Cast:
		term := s.cast(e)
		term.mayFail = term.mayFail || operators.MayFail(e)
		return term
	case *operators.Call:
		term := s.spell(s.Functions[e.Func], Call{Func: e.Func, Args: s.operands(e), Result: e.Result})
		if len(e.Args) == 0 && operators.Volatile(e) {
			term.traits = traits{volatile: true}
		}
		term.foldable = term.foldable || s.mayFold(e)
		term.mayFail = term.mayFail || operators.MayFail(e)
		return term
	default:
		s.fail(errors.New("a subquery must be turned into a join first"))
		return Term{}
	}
}

func (s scope) exprs(exprs []operators.Expr) []Term {
	return lo.Map(exprs, func(e operators.Expr, _ int) Term { return s.expr(e) })
}

func (s scope) operands(e operators.Expr) []Term {
	// The optimizer leaves a call on literals only if it fails, which it must not do where there are no rows. A column
	// that is a constant is written as a literal too.
	onLiterals := lo.EveryBy(e.Operands(), func(operand operators.Expr) bool {
		if ref, ok := operand.(*operators.Ref); ok {
			return s.terms[ref.Column.ID].constant
		}
		_, ok := operand.(*operators.Literal)
		return ok
	})
	// It also leaves the reading of an opaque constant, which an index needs to see.
	onLiterals = onLiterals && e.Type().Subtype != operators.SubtypeOpaque
	s.opaque = s.opaque || (s.guarded || onLiterals) && s.Opaque != nil && s.mayFold(e) && mayFail(e)
	s.opaque = s.opaque || s.Opaque != nil && s.mayDropFailure(e)
	if args, ok := operators.AsCall(e, operators.Coalesce); ok {
		return append(s.exprs(args[:1]), s.guarding().exprs(args[1:])...)
	}
	return s.exprs(e.Operands())
}

// mayDropFailure reports whether e has a constant that fails beside a constant column. If that column is NULL, the
// engine's planner would reduce e to NULL, and so skip the error.
func (s scope) mayDropFailure(e operators.Expr) bool {
	isConstantColumn := func(operand operators.Expr) bool {
		ref, ok := operand.(*operators.Ref)
		return ok && s.terms[ref.Column.ID].constant
	}
	fails := func(operand operators.Expr) bool { return s.mayFold(operand) && mayFail(operand) }
	return lo.SomeBy(e.Operands(), isConstantColumn) && lo.SomeBy(e.Operands(), fails)
}

// mayFail adds to [operators.MayFail] the difference of two dates, which fails if one is infinite.
func mayFail(e operators.Expr) bool {
	args, subtracts := operators.AsCall(e, operators.Subtract)
	return operators.MayFail(e) || subtracts && args[0].Type().Kind == operators.KindDate
}

// mayFold reports whether the engine's planner might reduce e to a constant other than NULL.
func (s scope) mayFold(e operators.Expr) bool {
	switch e := e.(type) {
	case *operators.Ref:
		return s.terms[e.Column.ID].foldable
	case *operators.Case:
		return s.mayFold(e.Whens[0].Condition)
	case *operators.Call:
		if e.Func == operators.Coalesce {
			return s.mayFold(e.Args[0])
		}
		if e.Func == operators.And || e.Func == operators.Or {
			return slices.ContainsFunc(e.Args, s.mayFold)
		}
	}
	return lo.EveryBy(e.Operands(), s.mayFold)
}

func (s scope) hidden(t Term) Term {
	if !s.opaque || !t.foldable {
		return t
	}
	return t.With(s.Opaque(t))
}

func (s scope) column(c operators.Column) Term {
	term, ok := s.terms[c.ID]
	if !ok {
		s.fail(fmt.Errorf("the column %s is not among the operator's inputs", c.Name))
	}
	term.Literal, term.Exact = nil, nil
	return term
}

func (q *query) literal(l *operators.Literal) Term {
	term := Term{Type: l.Of, Literal: l, traits: traitsOf(nil)}
	typeName := q.typeName(l.Of)
	if l.Value == nil || q.err != nil {
		return term.With("CAST(NULL AS " + typeName + ")")
	}
	sql, err := q.Literal(l, q.bind)
	q.fail(err)
	return term.With(sql)
}

func (s scope) cast(e *operators.Cast) Term {
	c, widens := Call{Func: "CAST", Args: s.operands(e), Result: e.To}, operators.Widens(e.Arg.Type(), e.To)
	if operators.Relabels(e.Arg.Type(), e.To) && !s.TextSubtypes {
		term := c.Args[0]
		term.Type = e.To
		return term
	}
	if e.Try && !widens {
		c.Func = "TRY_CAST"
		return s.spell(s.TryCast, c)
	}
	term := s.spell(s.Cast, c)
	keepsText := s.TextSubtypes && castsToOwnText(e)
	if keepsText || widens && !e.To.IsFloat() && e.Arg.Type().Kind != operators.KindNull {
		term.Origin = c.Args[0].Origin
	}
	if from := e.Arg.Type(); e.To.Kind == operators.KindDouble && from.IsFixedPoint() {
		term.Exact = &c.Args[0]
	}
	return term
}

// castsToOwnText reports whether a cast only takes a subtype of text for TEXT, or drops the length of a CHAR(n).
func castsToOwnText(e *operators.Cast) bool {
	from := e.Arg.Type()
	return from.Kind == operators.KindText && e.To.IsPlainText() || from.Length() > 0 && e.To.Equal(operators.AnyChar)
}

func (s scope) caseOf(e *operators.Case) Term {
	if len(e.Whens) == 0 {
		return s.expr(e.Else)
	}
	operands := e.Operands()
	terms := append(s.exprs(operands[:1]), s.guarding().exprs(operands[1:])...)
	var sql strings.Builder
	sql.WriteString("CASE")
	for i := range e.Whens {
		sql.WriteString(" WHEN " + terms[2*i].bare + " THEN " + terms[2*i+1].bare)
	}
	if otherwise := terms[len(terms)-1]; otherwise.Literal == nil || otherwise.Literal.Value != nil {
		sql.WriteString(" ELSE " + otherwise.bare)
	}
	term := Term{Type: e.Type(), traits: traitsOf(terms)}
	term.foldable = terms[0].foldable
	return term.With(sql.String() + " END")
}

func (q *query) spell(spelling Spelling, c Call) Term {
	q.typeName(c.Result)
	spelling = q.allowingForNumerics(spelling, c)
	if spelling == nil {
		q.fail(fmt.Errorf("%s has no exact equivalent there", c.Func))
	}
	if q.err != nil {
		return Term{Type: c.Result}
	}
	c.query = q
	sql, err := spelling(c)
	switch {
	case err != nil:
		q.fail(fmt.Errorf("%s: %w", c.Func, err))
	case len(sql) > maxTermBytes:
		q.fail(fmt.Errorf("%s: its SQL would be too long", c.Func))
	case repeatsVolatile(sql, c.Args):
		q.fail(fmt.Errorf("%s: it would compute a random argument twice", c.Func))
	}
	return Term{Type: c.Result, traits: traitsOf(c.Args)}.With(sql)
}

func repeatsVolatile(sql string, args []Term) bool {
	return slices.ContainsFunc(args, func(arg Term) bool {
		return arg.volatile && strings.Count(sql, arg.bare) >
			lo.SumBy(args, func(other Term) int { return strings.Count(other.bare, arg.bare) })
	})
}

// conjuncts returns the terms of a predicate, to be joined by AND.
func (s scope) conjuncts(predicate operators.Expr) []string {
	return lo.Map(operators.Conjuncts(predicate), func(e operators.Expr, _ int) string { return s.expr(e).conjunct() })
}
