package syntax

// Pivot turns the values of some expressions into columns.
type Pivot struct {
	At         int
	Input      *Table
	Aggregates []Item // none means count(*)
	Axes       []PivotAxis
	GroupBy    []*Expr // nil means every column that is not otherwise read
}

// PivotAxis is an expression or a Row, and those of its values that become columns.
type PivotAxis struct {
	Expr   *Expr
	Values []Item
}

// Unpivot turns columns into rows.
type Unpivot struct {
	At           int
	Input        *Table
	Columns      []Item // each a Name, a Row of names or a Star
	Name         string
	Values       []string
	IncludeNulls bool
}

// reshaped reads a table, and then:
//
//	{(pivot | unpivot) alias}
func (p *parser) reshaped(t *Table) *Table {
	for {
		switch {
		case p.at("pivot", "("):
			t = &Table{At: t.At, Pivot: p.pivot(t)}
		case p.at("unpivot", "("), p.at("unpivot", "include", "nulls"), p.at("unpivot", "exclude", "nulls"):
			t = &Table{At: t.At, Unpivot: p.unpivot(t)}
		default:
			return t
		}
		p.countTable(t.At)
		p.alias(t)
	}
}

// pivot reads:
//
//	PIVOT ( item,… FOR pivotAxis {pivotAxis} [GROUP BY expr,…] )
func (p *parser) pivot(input *Table) *Pivot {
	pivot := &Pivot{At: p.take().Start, Input: input}
	p.open("(")
	pivot.Aggregates = commaList(p, p.item)
	p.expect("for")
	for more := true; more; more = p.atName() || p.at("(") {
		pivot.Axes = append(pivot.Axes, p.pivotAxis())
	}
	if p.accept("group", "by") {
		pivot.GroupBy = commaList(p, p.expr)
	}
	p.close(")")
	return pivot
}

// pivotAxis reads:
//
//	expr [IN ( item,… )]
func (p *parser) pivotAxis() PivotAxis {
	axis := PivotAxis{Expr: p.exprAbove(likeLevel)}
	if !p.accept("in") {
		return axis
	}
	if p.peek().opensQuery {
		p.unsupported(p.peek().Start, "a query in a PIVOT's IN")
	}
	axis.Values = parenthesizedList(p, p.labelledItem)
	return axis
}

// labelledItem reads an item whose alias may be text:
//
//	star starModifiers | expr [[AS] (label | 'text')]
func (p *parser) labelledItem() Item {
	item := Item{Expr: p.expr()}
	if item.Expr.Kind == Star {
		p.starModifiers(&item)
	}
	hasAs := p.accept("as")
	switch {
	case p.peek().Kind == StringToken:
		item.Alias = p.take().Text
	case hasAs, p.atAlias():
		item.Alias = p.label().Name
	}
	return item
}

// unpivot reads:
//
//	UNPIVOT [(INCLUDE | EXCLUDE) NULLS] ( (label | ( label,… )) FOR label IN ( unpivoted,… ) )
func (p *parser) unpivot(input *Table) *Unpivot {
	unpivot := &Unpivot{At: p.take().Start, Input: input}
	unpivot.IncludeNulls = p.accept("include", "nulls")
	if !unpivot.IncludeNulls {
		p.accept("exclude", "nulls")
	}
	p.open("(")
	unpivot.Values = oneOrList(p, p.labelText)
	p.expect("for")
	unpivot.Name = p.labelText()
	p.expect("in")
	unpivot.Columns = parenthesizedList(p, p.unpivoted)
	p.close(")")
	return unpivot
}

func (p *parser) labelText() string { return p.label().Name }

// unpivoted reads:
//
//	COLUMNS ( labelledItem ) | labelledItem
func (p *parser) unpivoted() Item {
	if !p.at("columns", "(") {
		return p.labelledItem()
	}
	p.take()
	p.open("(")
	item := p.labelledItem()
	p.close(")")
	return item
}

// reshapingQuery reads a query that is one of these:
//
//	PIVOT table ON pivotAxis,… [USING item,…] [GROUP BY expr,…]
//	UNPIVOT table ON unpivoted,… [INTO NAME label VALUE label,…]
func (p *parser) reshapingQuery() *Select {
	keyword := p.take()
	t := &Table{At: keyword.Start}
	enclosing := p.tables
	p.tables = 0
	input := p.table()
	p.tables = enclosing
	p.expect("on")
	if keyword.key == "pivot" {
		t.Pivot = &Pivot{At: t.At, Input: input, Axes: commaList(p, p.pivotAxis)}
		if p.accept("using") {
			t.Pivot.Aggregates = commaList(p, p.item)
		}
		if p.accept("group", "by") {
			t.Pivot.GroupBy = commaList(p, p.expr)
		}
	} else {
		t.Unpivot = &Unpivot{At: t.At, Input: input, Name: "name", Values: []string{"value"}}
		t.Unpivot.Columns = commaList(p, p.unpivoted)
		if p.accept("into", "name") {
			t.Unpivot.Name = p.labelText()
			p.expect("value")
			t.Unpivot.Values = commaList(p, p.labelText)
		}
	}
	return &Select{Items: []Item{{Expr: &Expr{Kind: Star, At: t.At}}}, From: []*Table{t}}
}
