package mysql

import (
	"strconv"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// nameAndArguments undoes the respelling of a call. The parser itself makes a call of CONCAT for ||.
func (l *lowerer) nameAndArguments(call *ast.FuncExpr) (token, ast.SelectExprs) {
	index, isRespelled := exprOf(lo.FirstOrEmpty(call.Exprs)).(*ast.SQLVal)
	if isRespelled && call.Name.Lowered() == "max" {
		return l.token(string(index.Val)), call.Exprs[1:]
	}
	if call.Name.Lowered() != "concat" {
		l.token(call.Name.String())
		l.unsupported("a function whose name is quoted or has a database")
	}
	return l.token("concat"), call.Exprs
}

// exprOf returns the expression of an argument, or nil for a star.
func exprOf(argument ast.SelectExpr) ast.Expr {
	if aliased, ok := argument.(*ast.AliasedExpr); ok {
		return aliased.Expr
	}
	return nil
}

func (l *lowerer) argument(written ast.SelectExpr) *syntax.Expr {
	star, ok := written.(*ast.StarExpr)
	if !ok {
		return l.expr(exprOf(written))
	}
	if star.TableName.IsEmpty() {
		return &syntax.Expr{Kind: syntax.Star, At: l.at}
	}
	name := l.name(star.TableName.DbQualifier.String(), star.TableName.Name.String())
	return &syntax.Expr{Kind: syntax.Star, At: l.at, Name: name}
}

func (l *lowerer) arguments(written ast.SelectExprs) []*syntax.Expr {
	return lo.Map(written, func(argument ast.SelectExpr, _ int) *syntax.Expr { return l.argument(argument) })
}

func (l *lowerer) call(call *ast.FuncExpr) *syntax.Expr {
	name, args := l.nameAndArguments(call)
	if _, isAggregate := aggregates[name.key]; isAggregate {
		return l.aggregate(name, call, args)
	}
	if call.Distinct || call.Over != nil {
		return l.unsupported("DISTINCT or OVER for " + name.text)
	}
	e := l.specialCall(name.key, args)
	if e == nil {
		return l.function(name, l.arguments(args))
	}
	e.At = name.start
	return e
}

var dateArithmeticCalls = map[string]string{
	"date_add": "date_add", "adddate": "date_add", "date_sub": "date_sub", "subdate": "date_sub",
}

// specialCall lowers a call whose arguments are not all expressions. It returns nil for any other.
func (l *lowerer) specialCall(name string, args ast.SelectExprs) *syntax.Expr {
	first := exprOf(lo.FirstOrEmpty(args))
	switch e := first.(type) {
	case *ast.ConvertExpr:
		return l.cast(e)
	case *ast.ConvertUsingExpr:
		return l.withCharset(l.expr(e.Expr), e.Type)
	case *ast.CharExpr:
		return l.withCharset(foreignAt(l.at, "char", l.arguments(e.Exprs)...), lo.CoalesceOrEmpty(e.Type, "binary"))
	case *ast.GroupConcatExpr:
		return l.groupConcat(e)
	}
	var word string // the first argument, if it may be a keyword
	if column, ok := first.(*ast.ColName); ok && column.Qualifier.IsEmpty() {
		word = column.Name.String()
	}
	switch {
	case name == "exists" && len(args) == 1:
		return l.subquery(syntax.Exists, first)
	case dateArithmeticCalls[name] != "" && len(args) == 2:
		return l.dateArithmetic(dateArithmeticCalls[name], first, exprOf(args[1]))
	case name == "timestampadd" && len(args) == 3:
		return l.dateArithmetic("date_add", exprOf(args[2]), &ast.IntervalExpr{Expr: exprOf(args[1]), Unit: word})
	case hasWord(" extract timestampdiff get_format ", name) && word != "":
		return foreign(name, append([]*syntax.Expr{l.unit(word)}, l.arguments(args[1:])...)...)
	case name == "trim" && len(args) > 1 && hasWord(trimSides, l.token(word).key):
		return foreign("trim side", append([]*syntax.Expr{l.unit(word)}, l.arguments(args[1:])...)...)
	case name == "trim" && len(args) > 0:
		return foreign("trim side", append([]*syntax.Expr{l.text("both")}, l.arguments(args)...)...)
	default:
		return nil
	}
}

// function lowers a call of a scalar function.
func (l *lowerer) function(name token, args []*syntax.Expr) *syntax.Expr {
	l.at = name.start
	if value := l.session.valueOf(name.key); value != nil && len(args) == 0 {
		return l.typed(value)
	}
	switch {
	case name.key == "grouping":
		return l.aggregateCall("grouping", nil, stored(args)...)
	case name.key == "margin":
		return foreign("plain result", l.aggregateCall("margin", nil, args...))
	case name.key == "any_value" && len(args) == 1 && l.block.hasKeys:
		return l.aggregateCall("any_value", nil, stored(args)...)
	case name.key == "any_value" && len(args) == 1:
		return args[0]
	default:
		return foreignAt(name.start, strings.ToLower(name.text), args...)
	}
}

func stored(args []*syntax.Expr) []*syntax.Expr {
	return lo.Map(args, func(arg *syntax.Expr, _ int) *syntax.Expr { return foreign("as stored", arg) })
}

// cast gives its rule the value, and then the numbers in the type's parentheses.
func (l *lowerer) cast(e *ast.ConvertExpr) *syntax.Expr {
	value := l.expr(e.Expr)
	if e.Type.Charset != "" {
		value = l.withCharset(value, e.Type.Charset)
	}
	args := []*syntax.Expr{value}
	for _, size := range lo.Compact([]*ast.SQLVal{e.Type.Length, e.Type.Scale}) {
		args = append(args, l.literal(size))
	}
	name := strings.ToLower(e.Type.Type)
	switch {
	case name == "real" && l.session.mode.realAsFloat:
		name = "float"
	case strings.EqualFold(e.Type.Charset, "binary"):
		name = "binary"
	}
	return foreign("cast as "+name, args...)
}

func (l *lowerer) withCharset(value *syntax.Expr, spelled string) *syntax.Expr {
	switch charset := strings.ToLower(l.token(spelled).text); {
	case charset == "binary":
		return foreign("cast as binary", value)
	case isUTF8(charset):
		return foreign("cast as char", value)
	default:
		return l.unsupported("the character set " + charset)
	}
}

// aggregate says how a call of an aggregate or window function becomes one of the binder's.
type aggregate struct {
	name           string // the binder's
	argument       string // the rule for its first argument, if it has one
	result         string // the rule for its result, if it needs one
	fewest, most   int    // arguments
	takesDistinct  bool
	needsNoStorage bool // its argument keeps its hidden digits, unless the query has GROUP BY
}

func ofOne(name, argument, result string) aggregate {
	return aggregate{name: name, argument: argument, result: result, fewest: 1, most: 1}
}

func ofSet(name, argument, result string) aggregate {
	a := ofOne(name, argument, result)
	a.takesDistinct, a.needsNoStorage = true, true
	return a
}

var aggregates = map[string]aggregate{
	"count": {name: "count", result: "plain result", fewest: 1, most: 16, takesDistinct: true},
	"sum":   ofSet("sum", "as number", "sum result"),
	"avg":   ofSet("sum", "as number", "sum result"),
	"min":   ofSet("min", "as ordered", ""),
	"max":   ofSet("max", "as ordered", ""),

	"std":         ofOne("stddev_pop", "cast as double", "plain result"),
	"stddev":      ofOne("stddev_pop", "cast as double", "plain result"),
	"stddev_pop":  ofOne("stddev_pop", "cast as double", "plain result"),
	"stddev_samp": ofOne("stddev_samp", "cast as double", "plain result"),
	"variance":    ofOne("var_pop", "cast as double", "plain result"),
	"var_pop":     ofOne("var_pop", "cast as double", "plain result"),
	"var_samp":    ofOne("var_samp", "cast as double", "plain result"),

	"bit_and": ofOne("bit_and", "cast as signed", "bit_and result"),
	"bit_or":  ofOne("bit_or", "cast as signed", "bit_or result"),
	"bit_xor": ofOne("bit_xor", "cast as signed", "bit_or result"),

	"json_arrayagg":  ofOne("string_agg", "json element", "json_arrayagg result"),
	"json_objectagg": {name: "string_agg", result: "json_objectagg result", fewest: 2, most: 2},

	"row_number": {name: "row_number"}, "rank": {name: "rank"}, "dense_rank": {name: "dense_rank"},
	"percent_rank": {name: "percent_rank"}, "cume_dist": {name: "cume_dist"},
	"ntile":       ofOne("ntile", "", ""),
	"first_value": ofOne("first_value", "", ""),
	"last_value":  ofOne("last_value", "", ""),
	"nth_value":   {name: "nth_value", fewest: 2, most: 2},
	"lag":         {name: "lag", fewest: 1, most: 3},
	"lead":        {name: "lead", fewest: 1, most: 3},
}

func (l *lowerer) aggregate(name token, call *ast.FuncExpr, written ast.SelectExprs) *syntax.Expr {
	a := aggregates[name.key]
	if len(written) < a.fewest || len(written) > a.most || call.Distinct && !a.takesDistinct ||
		a.name == "count" && len(written) > 1 && !call.Distinct {
		l.fail(l.src.Errorf(l.at, "%w: %s cannot take these arguments", syntax.ErrSyntax, name.text))
		return l.keyword("null")
	}
	modifiers := &syntax.Modifiers{At: name.start, Distinct: call.Distinct}
	args := l.aggregateArguments(a, call, l.arguments(written))
	if call.Over != nil {
		modifiers.Over = l.window((*ast.WindowDef)(call.Over))
	}
	l.at = name.start
	result := l.aggregateCall(a.name, modifiers, args...)
	if a.result != "" {
		result = foreign(a.result, result)
	}
	if name.key == "avg" { // which is a division like any other
		return foreign("/", result, foreign("plain result", l.aggregateCall("count", modifiers, args...)))
	}
	return result
}

func (l *lowerer) aggregateArguments(a aggregate, call *ast.FuncExpr, args []*syntax.Expr) []*syntax.Expr {
	if len(args) == 0 || args[0].Kind == syntax.Star {
		return args
	}
	// With GROUP BY, MySQL keeps a running sum in a table, which rounds it at each step.
	keepsDigits := a.needsNoStorage && !call.Distinct && (!l.block.hasKeys || l.block.hasRollup || call.Over != nil)
	if !keepsDigits && a.argument != "cast as double" {
		args = stored(args)
	}
	if a.argument != "" {
		args[0] = foreign(a.argument, args[0])
	}
	switch {
	case a.name == "string_agg" && len(args) == 2:
		return []*syntax.Expr{foreign("json member", args...), l.text(", ")}
	case a.name == "string_agg":
		return []*syntax.Expr{args[0], l.text(", ")}
	case a.name == "count" && len(args) > 1:
		return []*syntax.Expr{foreign("whole row", args...)}
	default:
		return args
	}
}

func (l *lowerer) aggregateCall(name string, modifiers *syntax.Modifiers, args ...*syntax.Expr) *syntax.Expr {
	l.block.isMaterialized = true
	return syntax.Finished(&syntax.Expr{
		Kind: syntax.Call, Expanded: true, At: l.at, Text: name, Args: args, Modifiers: modifiers,
	})
}

func (l *lowerer) groupConcat(e *ast.GroupConcatExpr) *syntax.Expr {
	at, args, separator := l.at, l.arguments(e.Exprs), ","
	if !e.Separator.DefaultSeparator {
		separator = l.token(e.Separator.SeparatorString).text
	}
	if !isText(separator) {
		return l.unsupported("a separator that is not text")
	}
	modifiers := &syntax.Modifiers{At: at, Distinct: e.Distinct != "", Order: l.sortKeys(e.OrderBy)}
	for i, key := range modifiers.Order {
		position, err := strconv.Atoi(key.Expr.Text)
		if key.Expr.Kind == syntax.Number && err == nil && position >= 1 && position <= len(args) {
			modifiers.Order[i].Expr = args[position-1]
		}
	}
	l.at = at
	if !modifiers.Distinct {
		text := foreign("cast as char", foreign("concat", stored(args)...))
		return foreign("group_concat result", l.aggregateCall("string_agg", modifiers, text, l.text(separator)))
	}
	if len(args) > 1 {
		return l.unsupported("GROUP_CONCAT(DISTINCT …) of several values")
	}
	// The values must keep their type until they are sorted. MySQL sorts them even unasked.
	value := foreign("as stored", args[0])
	if modifiers.Order == nil {
		modifiers.Order = []syntax.SortKey{{Expr: value}}
	}
	return foreign("group_concat result", l.aggregateCall("array_agg", modifiers, value), l.text(separator))
}

func (l *lowerer) window(written *ast.WindowDef) *syntax.Window {
	w := &syntax.Window{At: l.at}
	if !written.NameRef.IsEmpty() {
		name := l.name(written.NameRef.String())
		w.Base = &syntax.Expr{Kind: syntax.Name, At: l.at, Name: name}
	}
	if len(written.PartitionBy) > 0 {
		w.Partition = stored(l.exprs(written.PartitionBy))
	}
	w.Order = l.sortKeys(written.OrderBy)
	w.Bare = w.Base != nil && w.Partition == nil && w.Order == nil && written.Frame == nil
	if frame := written.Frame; frame != nil {
		w.Frame = &syntax.Frame{At: l.at, Unit: operators.RangeFrame}
		w.Frame.Start, w.Frame.End = l.bound(frame.Extent.Start), l.bound(frame.Extent.End)
		if frame.Unit == ast.RowsUnit {
			w.Frame.Unit = operators.RowsFrame
		}
	}
	return w
}

var boundKinds = map[ast.BoundType]operators.BoundKind{
	ast.UnboundedPreceding: operators.UnboundedPreceding, ast.ExprPreceding: operators.Preceding,
	ast.CurrentRow:    operators.CurrentRow,
	ast.ExprFollowing: operators.Following, ast.UnboundedFollowing: operators.UnboundedFollowing,
}

func (l *lowerer) bound(written *ast.FrameBound) syntax.Bound {
	if written == nil {
		return syntax.Bound{Kind: operators.CurrentRow}
	}
	bound := syntax.Bound{Kind: boundKinds[written.Type]}
	if interval, ok := written.Expr.(*ast.IntervalExpr); ok {
		bound.Offset = foreign("frame interval", l.expr(interval.Expr), l.unit(interval.Unit))
	} else if written.Expr != nil {
		bound.Offset = l.expr(written.Expr)
	}
	return bound
}
