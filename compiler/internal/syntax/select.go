package syntax

// selectQuery reads:
//
//	selectList [FROM from] selectClauses
func (p *parser) selectQuery() *Select {
	s := &Select{}
	p.selectList(s)
	if p.at("into") {
		p.notQuery(p.place(), "SELECT INTO")
	}
	if p.accept("from") {
		s.From = p.from()
	}
	p.selectClauses(s)
	return s
}

// fromFirst reads a query that selects * unless it says otherwise:
//
//	(FROM | TABLE) from [selectList] selectClauses
func (p *parser) fromFirst() *Select {
	s := &Select{Items: []Item{{Expr: &Expr{Kind: Star, At: p.take().Start}}}}
	s.From = p.from()
	if p.at("select") {
		p.selectList(s)
	}
	p.selectClauses(s)
	return s
}

// selectList reads:
//
//	SELECT [ALL | DISTINCT | DISTINCT ON ( expr,… )] item,…
//
// EXISTS reads no column, so its query may have no items.
func (p *parser) selectList(s *Select) {
	isInExists := p.next >= 2 && p.tokens[p.next-2].key == "exists" && p.tokens[p.next-1].key == "("
	p.expect("select")
	switch {
	case isInExists && p.at("from"):
		s.Items = []Item{{Expr: &Expr{Kind: Number, At: p.place(), Text: "1"}, EndAt: p.place()}}
		return
	case p.accept("distinct", "on"):
		s.DistinctOn = parenthesizedList(p, p.expr)
	case p.accept("distinct"):
		s.Distinct = true
	default:
		p.accept("all")
	}
	s.Items = commaList(p, p.item)
}

// selectClauses reads:
//
//	[WHERE expr] [groupBy] [HAVING expr] [WINDOW namedWindow,…] [QUALIFY expr]
func (p *parser) selectClauses(s *Select) {
	if p.accept("where") {
		s.Where = p.expr()
	}
	if p.at("group", "by") {
		s.GroupBy = p.groupBy()
	}
	if p.accept("having") {
		s.Having = p.expr()
	}
	if p.accept("window") {
		s.Windows = commaList(p, p.namedWindow)
	}
	if p.accept("qualify") {
		s.Qualify = p.expr()
	}
}

// itemEnds are the tokens that can follow an item, beside the end of the text.
var itemEnds = setOf(", ) ; from where group having window qualify union intersect except order limit offset fetch")

func endsItem(t *Token) bool { return t.Kind == endToken || itemEnds[t.key] }

// item reads:
//
//	star starModifiers | expr [[AS] label]
func (p *parser) item() Item {
	item := Item{Expr: p.expr()}
	if item.Expr.Kind == Star {
		p.starModifiers(&item)
	}
	if p.accept("as") || p.atAlias() || reservedLabels[p.peek().key] && endsItem(p.ahead(1)) {
		item.Alias = p.label().Name
	}
	item.EndAt = p.place()
	return item
}

// starModifiers reads these, whose parentheses are optional around one entry:
//
//	[EXCLUDE ( qualifiedName,… )] [REPLACE ( expr AS label,… )] [RENAME ( qualifiedName AS label,… )]
func (p *parser) starModifiers(item *Item) {
	if p.accept("exclude") {
		item.Exclude = oneOrList(p, p.qualifiedName)
	}
	if p.accept("replace") {
		item.Replace = oneOrList(p, func() Replacement {
			value := p.expr()
			p.expect("as")
			return Replacement{Value: value, Column: p.simpleName()}
		})
	}
	if p.accept("rename") {
		item.Rename = oneOrList(p, func() Renaming {
			column := p.qualifiedName()
			p.expect("as")
			return Renaming{Column: column, Alias: p.label().Name}
		})
	}
}

func oneOrList[T any](p *parser, entry func() T) []T {
	if p.at("(") {
		return parenthesizedList(p, entry)
	}
	return []T{entry()}
}

// groupBy reads:
//
//	GROUP BY ALL | GROUP BY [ALL | DISTINCT] groupingEntry,…
func (p *parser) groupBy() *GroupBy {
	g := &GroupBy{At: p.place()}
	p.expect("group", "by")
	if p.accept("all") {
		if endsItem(p.peek()) {
			return g
		}
	} else {
		g.Distinct = p.accept("distinct")
	}
	g.Entries = commaList(p, p.groupingEntry)
	return g
}

// groupingEntry reads:
//
//	(ROLLUP | CUBE) ( expr,… ) | GROUPING SETS ( groupingEntry,… ) | expr
//
// A row, as in (a, b) or (), stands for its entries together.
func (p *parser) groupingEntry() *Expr {
	e := &Expr{Kind: GroupingSet, At: p.place()}
	switch {
	case p.at("rollup", "("), p.at("cube", "("):
		e.Text = p.take().key
		e.Args = parenthesizedList(p, p.expr)
	case p.at("grouping", "sets", "("):
		p.expect("grouping", "sets")
		e.Text = "grouping sets"
		e.Args = parenthesizedList(p, p.groupingEntry)
	default:
		return p.expr()
	}
	return e
}
