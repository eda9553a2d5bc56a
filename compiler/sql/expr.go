package sql

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// expr binds an expression. Where SQL uses an operand twice, as BETWEEN does, it is bound twice, so that no two
// subqueries share a column.
func (s *scope) expr(e *syntax.Expr) operators.Expr {
	if !s.spend(e.At, 1) {
		return null()
	}
	if s.block != nil && s.allows&aggregates != 0 {
		if i := s.repeatedKey(e); i >= 0 {
			return s.block.keys[i].expr
		}
	}
	bound := s.exprOfKind(e)
	if e.Not && e.Text != "is null" { // for a row, IS NOT NULL is not the opposite of IS NULL
		return s.apply(e.At, operators.Not, bound)
	}
	return bound
}

func (s *scope) exprOfKind(e *syntax.Expr) operators.Expr {
	switch e.Kind {
	case syntax.Name:
		return s.column(e)
	case syntax.String:
		return &operators.Literal{Of: operators.Text, Value: e.Text, Untyped: true, Zone: s.TimeZone, Now: s.Now.UnixMicro()}
	case syntax.Number:
		return s.number(e.At, e.Text)
	case syntax.Parameter:
		return s.parameter(e)
	case syntax.Keyword:
		return s.keyword(e)
	case syntax.Operator:
		return s.operator(e)
	case syntax.In:
		return s.membership(e)
	case syntax.Any, syntax.All:
		return s.quantified(e)
	case syntax.Call:
		return s.call(newCall(e))
	case syntax.Cast, syntax.TryCast:
		return s.cast(e)
	case syntax.Collate:
		return s.collate(e)
	case syntax.Member:
		return s.member(e.At, s.expr(e.Args[0]), e.Name[0])
	case syntax.Subscript:
		return s.subscript(e.At, s.exprs(e.Args))
	case syntax.Row:
		return s.unsupported(e.At, "a row outside a comparison")
	case syntax.Array:
		return s.array(e)
	case syntax.Case:
		return s.cases(e)
	case syntax.Subquery:
		return s.scalarSubquery(e)
	case syntax.Exists:
		return &operators.Subquery{Kind: operators.ExistsSubquery, Plan: s.query(e.Query).Node}
	case syntax.ArrayQuery:
		return s.arrayQuery(e)
	case syntax.Foreign:
		return s.foreign(e)
	case syntax.Typed:
		return e.Bound
	default:
		return s.unexpected(e.At)
	}
}

func (s *scope) exprs(list []*syntax.Expr) []operators.Expr {
	return lo.Map(list, func(e *syntax.Expr, _ int) operators.Expr { return s.expr(e) })
}

func (s *scope) condition(e *syntax.Expr) operators.Expr {
	return s.coerce(e.Start(), s.expr(e), operators.Boolean, s.clause)
}

// coerce converts e to the type that its user needs, if that takes no cast.
func (s *scope) coerce(at int, e operators.Expr, to operators.Type, user string) operators.Expr {
	coerced, err := operators.Coerce(e, to)
	if err != nil {
		s.errorf(at, "%s: %w", user, err)
		return operators.NullOf(to)
	}
	s.inference.observe(coerced)
	return coerced
}

// apply calls a scalar function.
func (s *scope) apply(at int, f operators.Func, args ...operators.Expr) operators.Expr {
	if s.err != nil {
		return null()
	}
	e, err := operators.NewCall(f, args...)
	if !s.check(at, err) {
		return null()
	}
	if len(args) == 0 && operators.Volatile(e) {
		s.volatileCalls++
	}
	s.inference.observe(e.Operands()...)
	return e
}

func text(value string) *operators.Literal {
	return &operators.Literal{Of: operators.Text, Value: value}
}

// settled returns e with the type that it has when nothing asks for another.
func settled(e operators.Expr) operators.Expr {
	if literal, ok := e.(*operators.Literal); ok && literal.Untyped {
		return &operators.Literal{Of: literal.Of, Value: literal.Value}
	}
	return e
}

func (s *scope) number(at int, digits string) operators.Expr {
	number, err := operators.NewNumber(digits)
	if !s.check(at, err) {
		return null()
	}
	return number
}

func (s *scope) keyword(e *syntax.Expr) operators.Expr {
	now := s.Now.UnixMicro()
	local := s.localTime(e.At, now)
	day, timeOfDay := scalar.FloorDiv(local, scalar.MicrosPerDay)
	switch e.Text {
	case "null":
		return null()
	case "true", "false":
		return operators.Bool(e.Text == "true")
	case "current_date":
		return &operators.Literal{Of: operators.Date, Value: day}
	case "current_time", "localtime":
		return &operators.Literal{Of: operators.Time, Value: timeOfDay}
	case "current_timestamp":
		return &operators.Literal{Of: operators.TimestampTZ, Value: now}
	case "localtimestamp":
		return &operators.Literal{Of: operators.Timestamp, Value: local}
	default:
		return s.unexpected(e.At)
	}
}

func (s *scope) operator(e *syntax.Expr) operators.Expr {
	f := operators.Func(e.Text)
	switch {
	case f == operators.And, f == operators.Or, f == operators.Not:
		user := strings.ToUpper(e.Text)
		return s.apply(e.At, f, lo.Map(e.Args, func(arg *syntax.Expr, _ int) operators.Expr {
			return s.coerce(arg.Start(), s.expr(arg), operators.Boolean, user)
		})...)
	case f == operators.IsNull:
		return s.isNull(e)
	case e.Text == "similar to":
		return s.similar(e)
	case e.Text == "overlaps":
		return s.overlaps(e)
	case isComparison(f):
		return s.comparison(e, f)
	case len(e.Args) == 1 && (f == operators.Add || f == operators.Subtract):
		return s.sign(e)
	case len(e.Args) == 2 && f == operators.Concat:
		return s.apply(e.At, f, s.operands(e)...)
	case len(e.Args) == 2 && f == "&&":
		return s.overlap(e)
	case e.Text == syntax.Slice:
		return s.apply(e.At, operators.Slice, s.exprs(e.Args)...)
	case len(e.Args) == 2 && jsonOperators[e.Text] != "":
		return s.jsonOperator(e)
	case len(e.Args) == 2 && (e.Text == "@>" || e.Text == "<@"):
		return s.containment(e)
	case len(e.Args) == 2 && slices.Contains(arithmeticOperators, e.Text):
		return s.arithmetic(e.At, f, s.expr(e.Args[0]), s.expr(e.Args[1]))
	}
	if definition, ok := shorthands[shapeOf(e.Text, len(e.Args))]; ok {
		return s.expr(s.expand(e.At, definition, e.Args))
	}
	return s.unsupported(e.At, "the operator "+e.Text)
}

// containment binds a @> b, and b <@ a.
func (s *scope) containment(e *syntax.Expr) operators.Expr {
	args := s.operands(e)
	if e.Text == "<@" {
		slices.Reverse(args)
	}
	return s.apply(e.At, "@>", args...)
}

var arithmeticOperators = []string{"+", "-", "*", "/", "%", "&", "|", "#", "<<", ">>"}

// arithmetic applies an operator. A parameter beside a number takes that number's type.
func (s *scope) arithmetic(at int, f operators.Func, left, right operators.Expr) operators.Expr {
	if left.Type().IsNumeric() {
		s.inference.learn(right, left.Type())
	}
	if right.Type().IsNumeric() {
		s.inference.learn(left, right.Type())
	}
	return s.apply(at, f, left, right)
}

func (s *scope) sign(e *syntax.Expr) operators.Expr {
	if number := e.Args[0]; number.Kind == syntax.Number && e.Text == "-" && number.Text[0] != '-' {
		return s.number(e.At, "-"+number.Text)
	}
	value := s.expr(e.Args[0])
	switch t := value.Type(); {
	case e.Text == "+" && t.IsNumeric():
		return value
	case e.Text == "-" && (t.IsNumeric() || t.Kind == operators.KindInterval), t.Kind == operators.KindNull:
		return s.apply(e.At, operators.Negate, value)
	default:
		return s.errorf(e.At, "there is no operator %s %s; a CAST may help", e.Text, t)
	}
}

func (s *scope) collate(e *syntax.Expr) operators.Expr {
	name := e.Name[len(e.Name)-1]
	if !name.Matches("C") && !name.Matches("POSIX") && !name.Matches("default") {
		return s.unsupported(e.At, `a collation other than "C"`)
	}
	return s.coerce(e.At, s.expr(e.Args[0]), operators.Text, "COLLATE")
}

func (s *scope) cases(e *syntax.Expr) operators.Expr {
	if s.allows&unnests != 0 {
		s = s.in("CASE", aggregates|windows)
	}
	subject, branches, last := e.Args[0], e.Args[1:len(e.Args)-1], e.Args[len(e.Args)-1]
	var whens []operators.When
	for branch := range slices.Chunk(branches, 2) {
		var condition operators.Expr
		if at := branch[0].Start(); subject == nil {
			condition = s.coerce(at, s.expr(branch[0]), operators.Boolean, "WHEN")
		} else {
			condition = s.compareRows(at, operators.Equal, s.steady(subject, len(branches) > 2), s.row(branch[0]))
		}
		whens = append(whens, operators.When{Condition: condition, Then: s.expr(branch[1])})
	}
	otherwise := null()
	if last != nil {
		otherwise = s.expr(last)
	}
	result, err := operators.NewCase(whens, otherwise)
	if !s.check(e.At, err) {
		return null()
	}
	s.inference.observe(result.Operands()...)
	return result
}

// steady binds a row that must have one value, even if it is repeated.
func (s *scope) steady(e *syntax.Expr, repeated bool) []operators.Expr {
	row := s.row(e)
	if repeated && slices.ContainsFunc(row, operators.Volatile) {
		s.errorf(e.At, "comparing one random value with several is %w; compute it in a subquery first", ErrUnsupported)
	}
	return row
}
