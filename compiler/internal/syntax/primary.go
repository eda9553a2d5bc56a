package syntax

// primary reads an expression that has no operator outside its brackets.
func (p *parser) primary() *Expr {
	switch t := p.peek(); {
	case t.Kind == StringToken:
		return &Expr{Kind: String, At: t.Start, Text: p.take().Text}
	case t.Kind == NumberToken:
		return &Expr{Kind: Number, At: t.Start, Text: p.take().Text}
	case t.Kind == ParameterToken:
		return p.parameter()
	case p.atRoundedClock():
		return p.roundedClock()
	case valueKeywords[t.key]:
		return &Expr{Kind: Keyword, At: t.Start, Text: p.take().key}
	case p.accept("*"):
		return &Expr{Kind: Star, At: t.Start}
	case p.at("("):
		return p.parenthesized()
	case p.at("["), p.at("array", "["):
		return p.array()
	case p.at("array") && p.ahead(1).opensQuery:
		return p.keywordAndSubquery(ArrayQuery)
	case p.at("exists", "("):
		return p.keywordAndSubquery(Exists)
	case p.at("row", "("):
		return p.row()
	case p.at("case"):
		return p.caseExpr()
	case p.at("cast", "("), p.at("try_cast", "("):
		return p.cast()
	case p.atTypedLiteral():
		return p.typedLiteral()
	case p.atName(), reservedFunctions[t.key] && p.ahead(1).key == "(":
		return p.nameOrCall()
	default:
		p.unexpected()
		return &Expr{Kind: Keyword, At: t.Start, Text: "null"}
	}
}

// nameOrCall reads:
//
//	qualifiedName [. *] | call
func (p *parser) nameOrCall() *Expr {
	name := p.qualifiedName()
	if p.at("(") {
		return p.call(name)
	}
	if p.accept(".", "*") {
		name.Kind = Star
	}
	return name
}

// parenthesized reads a subquery, an expression or a row:
//
//	( query ) | ( expr ) | ( [expr,…] )
func (p *parser) parenthesized() *Expr {
	if p.peek().opensQuery {
		e := &Expr{Kind: Subquery}
		p.subquery(e)
		e.At = e.Query.At
		return p.finish(e)
	}
	at := p.place()
	entries := p.exprsBetween("(", ")")
	if len(entries) == 1 {
		return entries[0]
	}
	return p.finish(&Expr{Kind: Row, At: at, Args: entries})
}

// exprsBetween reads any number of expressions in brackets.
func (p *parser) exprsBetween(opening, closing string) []*Expr {
	var list []*Expr
	p.open(opening)
	if !p.at(closing) {
		list = commaList(p, p.expr)
	}
	p.close(closing)
	return list
}

// row reads:
//
//	ROW ( [expr,…] )
func (p *parser) row() *Expr {
	e := &Expr{Kind: Row, At: p.take().Start}
	e.Args = p.exprsBetween("(", ")")
	return p.finish(e)
}

// array reads the following, whose inner brackets are literal:
//
//	[ARRAY] [ [expr,…] ]
func (p *parser) array() *Expr {
	e := &Expr{Kind: Array, At: p.place()}
	p.accept("array")
	e.Args = p.exprsBetween("[", "]")
	return p.finish(e)
}

// keywordAndSubquery reads:
//
//	(EXISTS | ARRAY) ( query )
func (p *parser) keywordAndSubquery(kind Kind) *Expr {
	e := &Expr{Kind: kind, At: p.take().Start}
	if !p.peek().opensQuery {
		p.errorf(e.At, "%w: EXISTS needs a subquery", ErrSyntax)
	}
	p.subquery(e)
	return p.finish(e)
}

// caseExpr reads:
//
//	CASE [expr] WHEN expr THEN expr {WHEN expr THEN expr} [ELSE expr] END
func (p *parser) caseExpr() *Expr {
	e := &Expr{Kind: Case, At: p.place()}
	p.open("case")
	var subject, otherwise *Expr
	if !p.at("when") {
		subject = p.expr()
	}
	e.Args = []*Expr{subject}
	p.expect("when")
	for more := true; more; more = p.accept("when") {
		condition := p.expr()
		p.expect("then")
		e.Args = append(e.Args, condition, p.expr())
	}
	if p.accept("else") {
		otherwise = p.expr()
	}
	e.Args = append(e.Args, otherwise)
	p.close("end")
	return p.finish(e)
}

// cast reads:
//
//	(CAST | TRY_CAST) ( expr AS typeName )
func (p *parser) cast() *Expr {
	e := &Expr{Kind: Cast, At: p.place()}
	if p.take().key == "try_cast" {
		e.Kind = TryCast
	}
	p.open("(")
	e.Args = []*Expr{p.expr()}
	p.expect("as")
	e.Type = p.typeName()
	p.close(")")
	return p.finish(e)
}
