package mysql

import (
	"slices"
	"strconv"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// lowerer turns the parser's tree into the binder's. It keeps the first error, and goes on with harmless nodes.
type lowerer struct {
	src     compiler.Source
	session *Session
	tokens  []token
	closers []int
	err     error

	at    int // the position of the latest token that the tree has named
	depth int
	block *block
}

// block is what is known of the SELECT that is being lowered.
type block struct {
	hasKeys, hasRollup bool
	isMaterialized     bool // it has an aggregate, a window or a subquery, so MySQL would store its rows
}

func (l *lowerer) fail(err error) {
	if l.err == nil {
		l.err = err
	}
}

func (l *lowerer) unsupported(feature string) *syntax.Expr {
	if l.err == nil {
		l.fail(syntax.Unsupported(l.src, l.at, feature))
	}
	return l.keyword("null")
}

// enter bounds the depth of the recursion. Unless it reports false, a call of leave must follow.
func (l *lowerer) enter() bool {
	if l.depth >= syntax.MaxDepth && l.err == nil {
		l.fail(l.src.Errorf(l.at, "operators, joins or set operations are chained more than %d deep", syntax.MaxDepth))
	}
	if l.err == nil {
		l.depth++
	}
	return l.err == nil
}

func (l *lowerer) leave() { l.depth-- }

// token returns the token that a name or a literal of the tree stands for. Any other is a word as it was written.
func (l *lowerer) token(spelled string) token {
	i, err := strconv.Atoi(spelled)
	if err != nil || i < 0 || i >= len(l.tokens) {
		return token{kind: wordToken, start: l.at, text: spelled, key: strings.ToLower(spelled)}
	}
	l.at = l.tokens[i].start
	return l.tokens[i]
}

// identifier returns a name that matches in any letter case, as MySQL's do even in quotes.
func (l *lowerer) identifier(spelled string) compiler.Identifier {
	t := l.token(spelled)
	if t.kind == systemToken || t.kind == userToken {
		l.fail(unexpected(l.src, t))
	}
	return compiler.Identifier{Name: t.text}
}

// name returns the parts that are not empty, and leaves the position at the first.
func (l *lowerer) name(parts ...string) []compiler.Identifier {
	parts = lo.Compact(parts)
	name := make([]compiler.Identifier, len(parts))
	for i, part := range slices.Backward(parts) {
		name[i] = l.identifier(part)
	}
	return name
}

func (l *lowerer) columnNames(columns ast.Columns) []compiler.Identifier {
	return lo.Map(columns, func(c ast.ColIdent, _ int) compiler.Identifier { return l.identifier(c.String()) })
}

// query lowers a query. MySQL merges a simple derived table into the query around it, so that its quotients keep their
// hidden digits. If mayMerge is false, or the query is not simple, its values are stored.
func (l *lowerer) query(statement ast.SelectStatement, mayMerge bool) *syntax.Query {
	if !l.enter() {
		return &syntax.Query{}
	}
	defer l.leave()
	switch s := statement.(type) {
	case *ast.Select:
		return l.selectQuery(s, mayMerge)
	case *ast.ParenSelect:
		return l.query(s.Select, mayMerge)
	case *ast.SetOp:
		return l.setOperation(s)
	default:
		l.unsupported("this kind of query")
		return &syntax.Query{}
	}
}

func (l *lowerer) with(q *syntax.Query, with *ast.With) {
	if with == nil {
		return
	}
	if len(with.Ctes) > syntax.MaxCTEs {
		l.unsupported("a WITH clause of over " + strconv.Itoa(syntax.MaxCTEs) + " queries")
	}
	q.Recursive = with.Recursive
	for _, cte := range with.Ctes {
		name := l.identifier(cte.As.String())
		q.With = append(q.With, syntax.CTE{
			At: l.at, Name: name, Columns: l.columnNames(cte.Columns), Query: l.derived(cte.Expr),
		})
	}
}

func (l *lowerer) derived(table ast.SimpleTableExpr) *syntax.Query {
	subquery, ok := table.(*ast.Subquery)
	if !ok {
		l.unsupported("VALUES")
		return &syntax.Query{}
	}
	return l.query(subquery.Select, true)
}

func (l *lowerer) ending(q *syntax.Query, order ast.OrderBy, limit *ast.Limit, lock *ast.Lock, into *ast.Into) {
	if lock != nil && lock.Type != "" || into != nil {
		l.unsupported("INTO, or locking rows,")
	}
	q.Order = l.sortKeys(order)
	if limit != nil {
		q.Limit, q.Offset = l.rowCount(limit.Rowcount), l.rowCount(limit.Offset)
	}
}

func (l *lowerer) sortKeys(order ast.OrderBy) []syntax.SortKey {
	var keys []syntax.SortKey
	for _, key := range order {
		isDescending := key.Direction == ast.DescScr
		keys = append(keys, syntax.SortKey{Expr: l.expr(key.Expr), Descending: isDescending, NullsFirst: !isDescending})
	}
	return keys
}

// rowCount lowers the number of a LIMIT or OFFSET, which may be nil. Clients write 2^64-1 for no limit.
func (l *lowerer) rowCount(written ast.Expr) *syntax.Expr {
	const plenty = 1 << 61
	if written == nil {
		return nil
	}
	count := l.expr(written)
	if count.Kind != syntax.Number {
		return count
	}
	n, err := strconv.ParseUint(count.Text, 10, 64)
	if err != nil {
		l.fail(l.src.Errorf(l.at, "%w: a number of rows must be a whole number", syntax.ErrSyntax))
	}
	return l.typed(operators.Int(int64(min(n, plenty))))
}

var setOperations = map[string]syntax.SetOp{"union": syntax.Union, "intersect": syntax.Intersect, "except": syntax.Except}

func (l *lowerer) setOperation(s *ast.SetOp) *syntax.Query {
	name, quantifier, _ := strings.Cut(s.Type, " ")
	q := &syntax.Query{Op: setOperations[name], All: quantifier == "all"}
	l.with(q, s.With)
	operands, first := []ast.SelectStatement{s.Right}, s.Left
	for s.Type == ast.UnionAllStr {
		inner, ok := first.(*ast.SetOp) // in parentheses, it would be a ParenSelect
		if !ok || inner.Type != s.Type {
			break
		}
		operands, first = append(operands, inner.Right), inner.Left
	}
	for _, operand := range slices.Backward(append(operands, first)) {
		// Its values are stored only once they have the type of the whole column.
		q.Operands = append(q.Operands, l.query(operand, true))
	}
	q.At = q.Operands[0].At
	l.ending(q, s.OrderBy, s.Limit, s.Lock, s.Into)
	return q
}

func (l *lowerer) selectQuery(s *ast.Select, mayMerge bool) *syntax.Query {
	defer func(outer *block) { l.block = outer }(l.block)
	l.block = &block{hasKeys: len(s.GroupBy) > 0}
	clauses := &syntax.Select{Distinct: s.QueryOpts.Distinct, HavingPrefersAliases: true}
	q := &syntax.Query{Select: clauses}
	l.with(q, s.With)
	texts := l.itemTexts(s)
	q.At = l.at
	clauses.GroupBy = l.groupBy(s.GroupBy)
	for i, item := range s.SelectExprs {
		clauses.Items = append(clauses.Items, l.item(item, lo.NthOrEmpty(texts, i)))
	}
	isSimple := !l.block.isMaterialized && !l.block.hasKeys && s.Having == nil && !clauses.Distinct && s.Limit == nil
	clauses.From = l.tables(s.From)
	if s.Where != nil {
		clauses.Where = l.condition(s.Where.Expr)
	}
	for i := range clauses.Items {
		item := &clauses.Items[i]
		item.EndAt = l.at + 1 // only the later clauses know its alias
		if item.Expr.Kind != syntax.Star && (!mayMerge || !isSimple || clauses.From == nil) {
			item.Expr = foreign("as stored", item.Expr)
		}
	}
	clauses.Having = l.having(s.Having)
	for _, window := range s.Window {
		name := l.identifier(window.Name.String())
		clauses.Windows = append(clauses.Windows, syntax.NamedWindow{Name: name, Definition: l.window(window)})
	}
	l.ending(q, s.OrderBy, s.Limit, s.Lock, s.Into)
	if l.block.hasRollup && q.Order == nil && !clauses.Distinct {
		q.Order = l.rollupOrder(clauses.GroupBy.Entries[0].Args, clauses.Items)
	}
	return q
}

// rollupOrder sorts by the keys with each total after its group, as MySQL does unasked. It returns nil if a key cannot
// be written a second time.
func (l *lowerer) rollupOrder(keys []*syntax.Expr, items []syntax.Item) []syntax.SortKey {
	hasStar := slices.ContainsFunc(items, func(item syntax.Item) bool { return item.Expr.Kind == syntax.Star })
	var order []syntax.SortKey
	for _, key := range keys {
		if key.Kind == syntax.Number {
			position, _ := strconv.Atoi(key.Text) // the binder reports one that is wrong
			if hasStar || position < 1 || position > len(items) {
				return nil
			}
			key = items[position-1].Expr
		}
		if key.HasSubquery() {
			return nil
		}
		key = foreign("as stored", key)
		isTotal := l.aggregateCall("grouping", nil, key)
		order = append(order, syntax.SortKey{Expr: isTotal}, syntax.SortKey{Expr: key, NullsFirst: true})
	}
	return order
}

// itemTexts returns each entry of a select list as the client wrote it, and leaves the position at the SELECT.
func (l *lowerer) itemTexts(s *ast.Select) (texts []string) {
	const listEnds = " from where group having window order limit union intersect except into for lock ) "
	if len(s.Comments) == 0 {
		return nil
	}
	i, _ := strconv.Atoi(strings.Trim(string(s.Comments[0]), "/*")) // the respeller wrote it
	l.at = l.tokens[i].start
	for i++; hasWord(" distinct distinctrow all straight_join"+hints, l.tokens[i].key); {
		i++
	}
	for first := i; ; i++ {
		t := l.tokens[i]
		isLast := t.kind == endToken || hasWord(listEnds, t.key) && l.tokens[i-1].key != "."
		if isLast || t.key == "," {
			texts = append(texts, l.src.Text[l.tokens[first].start:l.tokens[i-1].end])
			first = i + 1
		}
		if isLast {
			return texts
		}
		i = max(i, l.closers[i])
	}
}

func (l *lowerer) item(written ast.SelectExpr, text string) syntax.Item {
	const longestName = 255
	item, ok := written.(*ast.AliasedExpr)
	if !ok {
		return syntax.Item{Expr: l.argument(written)}
	}
	e := l.expr(item.Expr)
	if !item.As.IsEmpty() {
		return syntax.Item{Expr: e, Alias: l.identifier(item.As.String()).Name}
	}
	// A column, a string or a number gives its own name, also in parentheses.
	switch inner := withoutParentheses(item.Expr).(type) {
	case *ast.ColName:
		if e.Kind == syntax.Name {
			text = e.Name[len(e.Name)-1].Name
		}
	case *ast.SQLVal:
		t := l.token(string(inner.Val))
		if t.kind == stringToken || t.kind == numberToken && !strings.Contains(text, "-") {
			text = lo.CoalesceOrEmpty(strings.TrimLeft(t.text, " \t\n\r"), text)
		}
	case *ast.NullVal:
		text = "NULL"
	}
	return syntax.Item{Expr: e, Alias: lo.Substring(strings.ToValidUTF8(text, "?"), 0, longestName)}
}

func (l *lowerer) groupBy(written ast.GroupBy) *syntax.GroupBy {
	if len(written) == 0 {
		return nil
	}
	keys := l.exprs(ast.Exprs(written))
	for i, key := range keys {
		if key.Kind == syntax.Number && strings.ContainsAny(key.Text, ".eE") { // a constant, and not a position
			keys[i] = foreign("as stored", key)
		}
	}
	at, last := keys[0].At, keys[len(keys)-1]
	if last.Kind == syntax.Name && last.Name[0].Name == rollup {
		l.block.hasRollup = true
		keys = []*syntax.Expr{{Kind: syntax.GroupingSet, At: at, Text: "rollup", Args: keys[:len(keys)-1]}}
	}
	return &syntax.GroupBy{At: at, Entries: keys}
}

func (l *lowerer) having(written *ast.Where) *syntax.Expr {
	var terms []*syntax.Expr
	if written != nil {
		terms = append(terms, l.condition(written.Expr))
	}
	if l.block.hasRollup { // MySQL gives no total of no rows
		count := l.aggregateCall("count", nil, &syntax.Expr{Kind: syntax.Star, At: l.at})
		terms = append(terms, foreign("as condition", count))
	}
	if len(terms) < 2 {
		return lo.FirstOrEmpty(terms)
	}
	return foreign("and", terms...)
}
