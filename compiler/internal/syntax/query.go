package syntax

import "strings"

// query reads:
//
//	[WITH [RECURSIVE] cte,…] union [ORDER BY sortKey,…] limits
func (p *parser) query() *Query {
	var ctes []CTE
	recursive := false
	if p.accept("with") {
		recursive = p.accept("recursive")
		ctes = commaList(p, p.cte)
	}
	if len(ctes) > MaxCTEs {
		p.errorf(ctes[MaxCTEs].At, "a WITH clause has at most %d queries", MaxCTEs)
	}
	q := p.union()
	q.With, q.Recursive = ctes, recursive
	q.Order = p.orderBy()
	p.limits(q)
	return q
}

// parenthesizedQuery reads:
//
//	( query )
func (p *parser) parenthesizedQuery() *Query {
	p.open("(")
	q := p.query()
	p.close(")")
	return q
}

// cte reads:
//
//	name columnList AS [[NOT] MATERIALIZED] ( query )
func (p *parser) cte() CTE {
	c := CTE{At: p.place()}
	c.Name = p.name()
	c.Columns = p.columnList()
	p.expect("as")
	// The optimizer decides what to materialize.
	if !p.accept("materialized") {
		p.accept("not", "materialized")
	}
	c.Query = p.parenthesizedQuery()
	if p.at("search") || p.at("cycle") {
		p.unsupported(p.place(), strings.ToUpper(p.peek().key))
	}
	return c
}

// union reads:
//
//	intersection {(UNION | EXCEPT) setOptions intersection}
func (p *parser) union() *Query {
	q := p.intersection()
	for {
		switch {
		case p.accept("union"):
			q = p.setOperation(q, Union, p.intersection)
		case p.accept("except"):
			q = p.setOperation(q, Except, p.intersection)
		default:
			return q
		}
	}
}

// intersection reads:
//
//	simpleQuery {INTERSECT setOptions simpleQuery}
func (p *parser) intersection() *Query {
	q := p.simpleQuery()
	for p.accept("intersect") {
		q = p.setOperation(q, Intersect, p.simpleQuery)
	}
	return q
}

// setOperation reads the options and the right operand of a set operation. The options are:
//
//	[ALL | DISTINCT] [BY NAME]
func (p *parser) setOperation(left *Query, op SetOp, operand func() *Query) *Query {
	q := &Query{At: left.At, Op: op, Operands: []*Query{left}, height: left.height + 1}
	q.All = p.accept("all")
	if !q.All {
		p.accept("distinct")
	}
	q.ByName = op == Union && p.accept("by", "name")
	if len(left.Operands) > 1 && op == Union && q.All && left.Op == Union && left.All && left.ByName == q.ByName {
		q = left
	}
	right := operand()
	q.Operands = append(q.Operands, right)
	q.height = max(q.height, right.height+1)
	p.checkDepth(right.At, q.height)
	return q
}

// simpleQuery reads:
//
//	select | fromFirst | reshapingQuery | VALUES valuesRow,… | ( query )
func (p *parser) simpleQuery() *Query {
	q := &Query{At: p.place()}
	switch {
	case p.at("select"):
		q.Select = p.selectQuery()
	case p.at("from"), p.at("table"):
		q.Select = p.fromFirst()
	case p.at("pivot"), p.at("unpivot"):
		q.Select = p.reshapingQuery()
	case p.accept("values"):
		q.Values = commaList(p, p.valuesRow)
	case p.at("("):
		inner := p.parenthesizedQuery()
		q.Operands, q.height = []*Query{inner}, inner.height
	case otherStatements[p.peek().key]:
		p.notQuery(q.At, strings.ToUpper(p.peek().key))
	default:
		p.unexpected()
	}
	return q
}

// valuesRow reads a row, whose parentheses the standard makes optional if it has one value:
//
//	( expr,… ) | expr
func (p *parser) valuesRow() *Expr {
	at := p.place()
	e := p.expr()
	if e.Kind != Row {
		return &Expr{Kind: Row, At: at, Args: []*Expr{e}}
	}
	if len(e.Args) == 0 {
		p.fail(Unexpected(p.src, at))
	}
	return e
}

// orderBy reads:
//
//	[ORDER BY sortKey,…]
func (p *parser) orderBy() []SortKey {
	if !p.accept("order", "by") {
		return nil
	}
	return commaList(p, p.sortKey)
}

// sortKey reads:
//
//	expr [ASC | DESC] [NULLS FIRST | NULLS LAST]
func (p *parser) sortKey() SortKey {
	key := SortKey{Expr: p.expr()}
	if !p.accept("asc") {
		key.Descending = p.accept("desc")
	}
	switch {
	case p.accept("nulls", "first"):
		key.NullsFirst = true
	case p.accept("nulls", "last"):
	default:
		key.NullsFirst = key.Descending
	}
	return key
}

// limits reads these, in either order:
//
//	[limit | fetch] [OFFSET expr [ROW | ROWS]]
func (p *parser) limits(q *Query) {
	for {
		switch {
		case q.Limit == nil && p.at("limit"):
			p.limit(q)
		case q.Limit == nil && p.at("fetch"):
			p.fetch(q)
		case q.Offset == nil && p.accept("offset"):
			q.Offset = p.expr()
			p.acceptRows()
		default:
			return
		}
	}
}

func (p *parser) acceptRows() bool { return p.accept("rows") || p.accept("row") }

// limit reads:
//
//	LIMIT ALL | LIMIT expr
func (p *parser) limit(q *Query) {
	at := p.take().Start
	if p.accept("all") {
		q.Limit = &Expr{Kind: Keyword, At: at, Text: "null"}
		return
	}
	q.Limit = p.expr()
	if p.accept(",") {
		p.errorf(p.place(), "%w: write LIMIT count OFFSET start", ErrSyntax)
	}
}

// fetch reads:
//
//	FETCH (FIRST | NEXT) [expr] (ROW | ROWS) (ONLY | WITH TIES)
func (p *parser) fetch(q *Query) {
	at := p.take().Start
	if !p.accept("first") {
		p.expect("next")
	}
	q.Limit = &Expr{Kind: Number, At: at, Text: "1"}
	if !p.acceptRows() {
		q.Limit = p.expr()
		if !p.acceptRows() {
			p.unexpected()
		}
	}
	q.WithTies = p.accept("with", "ties")
	if !q.WithTies {
		p.expect("only")
	}
}
