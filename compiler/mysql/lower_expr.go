package mysql

import (
	"slices"
	"strconv"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// foreign returns a node that the rule of that name binds. It stands where its first operand does.
func foreign(rule string, args ...*syntax.Expr) *syntax.Expr {
	return foreignAt(args[0].At, rule, args...)
}

func foreignAt(at int, rule string, args ...*syntax.Expr) *syntax.Expr {
	return syntax.Finished(&syntax.Expr{Kind: syntax.Foreign, At: at, Text: rule, Args: args})
}

func (l *lowerer) keyword(word string) *syntax.Expr {
	return &syntax.Expr{Kind: syntax.Keyword, At: l.at, Text: word}
}

func (l *lowerer) typed(literal *operators.Literal) *syntax.Expr {
	return &syntax.Expr{Kind: syntax.Typed, At: l.at, Bound: literal}
}

func (l *lowerer) text(value string) *syntax.Expr { return l.typed(textLiteral(value)) }

func (l *lowerer) condition(written ast.Expr) *syntax.Expr {
	return foreign("as condition", l.expr(written))
}

func (l *lowerer) exprs(written ast.Exprs) []*syntax.Expr {
	return lo.Map(written, func(e ast.Expr, _ int) *syntax.Expr { return l.expr(e) })
}

func withoutParentheses(e ast.Expr) ast.Expr {
	for {
		inner, ok := e.(*ast.ParenExpr)
		if !ok {
			return e
		}
		e = inner.Expr
	}
}

func (l *lowerer) expr(written ast.Expr) *syntax.Expr {
	if !l.enter() {
		return l.keyword("null")
	}
	defer l.leave()
	switch e := withoutParentheses(written).(type) {
	case *ast.SQLVal:
		return l.literal(e)
	case *ast.NullVal:
		return l.keyword("null")
	case ast.BoolVal:
		return l.keyword(strconv.FormatBool(bool(e)))
	case *ast.ColName:
		return l.column(e)
	case ast.ValTuple:
		entries := l.exprs(ast.Exprs(e))
		return syntax.Finished(&syntax.Expr{Kind: syntax.Row, At: entries[0].At, Args: entries})
	case *ast.Subquery:
		return l.subquery(syntax.Subquery, e)
	case *ast.AndExpr:
		return foreign("and", l.terms(e)...)
	case *ast.OrExpr:
		return foreign("or", l.terms(e)...)
	case *ast.XorExpr:
		return foreign("xor", l.expr(e.Left), l.expr(e.Right))
	case *ast.NotExpr:
		return foreign("not", l.expr(e.Expr))
	case *ast.IsExpr:
		return negatedIf(e.Operator, "not ", func(test string) *syntax.Expr { return foreign(test, l.expr(e.Expr)) })
	case *ast.RangeCond:
		return negatedIf(e.Operator, "not ", func(test string) *syntax.Expr {
			return foreign(test, l.expr(e.Left), l.expr(e.From), l.expr(e.To))
		})
	case *ast.ComparisonExpr:
		return negatedIf(e.Operator, "not ", func(test string) *syntax.Expr { return l.comparison(test, e) })
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.UnaryExpr:
		return foreign("prefix "+strings.TrimSpace(e.Operator), l.expr(e.Expr))
	case *ast.CollateExpr:
		return foreign("collate", l.expr(e.Expr), l.text(strings.ToLower(l.token(e.Collation).text)))
	case *ast.CaseExpr:
		return l.cases(e)
	case *ast.FuncExpr:
		return l.call(e)
	case *ast.IntervalExpr:
		l.expr(e.Expr)
		return l.unsupported("an interval that is not added to a date")
	default:
		return l.unsupported("this kind of expression")
	}
}

// negatedIf lowers an operator without the word that negates it, and then negates the result.
func negatedIf(operator, word string, lower func(operator string) *syntax.Expr) *syntax.Expr {
	e := lower(strings.Replace(operator, word, "", 1))
	if strings.Contains(operator, word) {
		return foreign("not", e)
	}
	return e
}

// terms lowers a run of ANDs or of ORs without recursion, since tools write very long ones.
func (l *lowerer) terms(run ast.Expr) []*syntax.Expr {
	_, isAnd := run.(*ast.AndExpr)
	var terms ast.Exprs
	for {
		if and, ok := run.(*ast.AndExpr); ok && isAnd {
			terms, run = append(terms, and.Right), and.Left
		} else if or, ok := run.(*ast.OrExpr); ok && !isAnd {
			terms, run = append(terms, or.Right), or.Left
		} else {
			terms = append(terms, run)
			slices.Reverse(terms)
			return l.exprs(terms)
		}
	}
}

func (l *lowerer) literal(written *ast.SQLVal) *syntax.Expr {
	index, isNegative := strings.CutPrefix(strings.TrimPrefix(string(written.Val), ":v"), "-")
	switch t := l.token(index); t.kind {
	case stringToken:
		return l.text(t.text)
	case bytesToken:
		return l.typed(&operators.Literal{Of: operators.Bytes, Value: t.text})
	case hexToken:
		return foreign("hex literal", l.typed(&operators.Literal{Of: operators.Bytes, Value: t.text}))
	case parameterToken:
		return &syntax.Expr{Kind: syntax.Parameter, At: l.at, Text: t.text}
	case numberToken:
		if isNegative {
			return l.number("-" + t.text)
		}
		return l.number(t.text)
	default:
		return l.unsupported("this kind of literal")
	}
}

func (l *lowerer) number(digits string) *syntax.Expr {
	const mostDigits = 65
	if !strings.ContainsAny(digits, "eE") && len(digits) <= mostDigits+len("-.") {
		return &syntax.Expr{Kind: syntax.Number, At: l.at, Text: digits}
	}
	x, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		l.fail(l.src.Errorf(l.at, "this number is too large for a DOUBLE"))
	}
	return l.typed(&operators.Literal{Of: operators.Double, Value: x})
}

// bareCalls are the functions that need no parentheses.
const bareCalls = " current_date current_time current_timestamp localtime localtimestamp utc_date utc_time " +
	"utc_timestamp current_user "

func (l *lowerer) column(written *ast.ColName) *syntax.Expr {
	switch t := l.token(written.Name.String()); {
	case !written.Qualifier.IsEmpty():
	case t.kind == systemToken:
		value, err := l.session.read(t.text)
		if err != nil {
			l.fail(l.src.Errorf(l.at, "%w", err))
		}
		return l.typed(value)
	case t.kind == userToken:
		return l.typed(l.session.userVariable(t.text))
	case hasWord(bareCalls, t.key):
		return l.function(t, nil)
	}
	name := l.name(written.Qualifier.DbQualifier.String(), written.Qualifier.Name.String(), written.Name.String())
	return &syntax.Expr{Kind: syntax.Name, At: l.at, Name: name}
}

func (l *lowerer) subquery(kind syntax.Kind, written ast.Expr) *syntax.Expr {
	subquery, ok := withoutParentheses(written).(*ast.Subquery)
	if !ok {
		l.fail(l.src.Errorf(l.at, "%w: a subquery must follow", syntax.ErrSyntax))
		return l.keyword("null")
	}
	l.block.isMaterialized = true
	q := l.query(subquery.Select, false)
	return syntax.Finished(&syntax.Expr{Kind: kind, At: q.At, Query: q})
}

var comparisonFuncs = map[string]operators.Func{
	"=": operators.Equal, "!=": operators.NotEqual, "<=>": operators.NotDistinct,
	"<": operators.Less, "<=": operators.LessOrEqual, ">": operators.Greater, ">=": operators.GreaterOrEqual,
}

var quantifiers = map[string]syntax.Kind{"any": syntax.Any, "some": syntax.Any, "all": syntax.All}

// comparison leaves the shape of a comparison to the binder, which asks [Query.Compare] about each pair of values.
func (l *lowerer) comparison(operator string, written *ast.ComparisonExpr) *syntax.Expr {
	left := l.expr(written.Left)
	switch operator {
	case ast.InStr:
		return l.membership(left, written.Right)
	case ast.RegexpStr:
		return foreign("regexp_like", left, l.expr(written.Right))
	case ast.LikeStr:
		if written.Escape != nil {
			return foreign("like", left, l.expr(written.Right), l.expr(written.Escape))
		}
		return foreign("like", left, l.expr(written.Right))
	}
	e := &syntax.Expr{Kind: syntax.Operator, At: left.At, Text: string(comparisonFuncs[operator])}
	if call, ok := written.Right.(*ast.FuncExpr); ok {
		name, args := l.nameAndArguments(call)
		if kind, isQuantified := quantifiers[name.key]; isQuantified && len(args) == 1 {
			e.Kind, e.Args = kind, []*syntax.Expr{left, l.subquery(syntax.Subquery, exprOf(args[0]))}
			return syntax.Finished(e)
		}
	}
	e.Args = []*syntax.Expr{left, l.expr(written.Right)}
	return syntax.Finished(e)
}

func (l *lowerer) membership(left *syntax.Expr, written ast.Expr) *syntax.Expr {
	list := []*syntax.Expr{l.expr(written)}
	if list[0].Kind == syntax.Row {
		list = list[0].Args
	}
	e := &syntax.Expr{Kind: syntax.In, At: left.At, Args: append([]*syntax.Expr{left}, list...)}
	switch {
	case len(list) == 1 && list[0].Kind == syntax.Subquery:
		e.Args, e.Query = e.Args[:1], list[0].Query
	case left.Kind != syntax.Row:
		return foreign("in", e.Args...)
	}
	return syntax.Finished(e)
}

func (l *lowerer) binary(e *ast.BinaryExpr) *syntax.Expr {
	_, addsToRight := e.Left.(*ast.IntervalExpr)
	_, addsToLeft := e.Right.(*ast.IntervalExpr)
	switch {
	case e.Operator == ast.PlusStr && addsToRight:
		return l.dateArithmetic("date_add", e.Right, e.Left)
	case e.Operator == ast.PlusStr && addsToLeft:
		return l.dateArithmetic("date_add", e.Left, e.Right)
	case e.Operator == ast.MinusStr && addsToLeft:
		return l.dateArithmetic("date_sub", e.Left, e.Right)
	}
	left, right := l.expr(e.Left), l.expr(e.Right)
	switch e.Operator {
	case ast.JSONExtractOp:
		return foreign("json_extract", left, right)
	case ast.JSONUnquoteExtractOp:
		return foreign("json_unquote", foreign("json_extract", left, right))
	default:
		return foreign(e.Operator, left, right)
	}
}

// dateArithmetic gives a rule the date, the amount and its unit. An amount that is no interval counts days.
func (l *lowerer) dateArithmetic(rule string, date, amount ast.Expr) *syntax.Expr {
	interval, ok := amount.(*ast.IntervalExpr)
	if !ok {
		interval = &ast.IntervalExpr{Expr: amount, Unit: "day"}
	}
	return foreign(rule, l.expr(date), l.expr(interval.Expr), l.unit(interval.Unit))
}

func (l *lowerer) unit(spelled string) *syntax.Expr {
	return l.text(strings.TrimPrefix(l.token(spelled).key, "sql_tsi_"))
}

// cases gives its rule the subject if there is one, each WHEN and its THEN, and the ELSE.
func (l *lowerer) cases(e *ast.CaseExpr) *syntax.Expr {
	var args []*syntax.Expr
	if e.Expr != nil {
		args = append(args, l.expr(e.Expr))
	}
	for _, when := range e.Whens {
		args = append(args, l.expr(when.Cond), l.expr(when.Val))
	}
	if e.Else == nil {
		return foreign("case of", append(args, l.keyword("null"))...)
	}
	return foreign("case of", append(args, l.expr(e.Else))...)
}
