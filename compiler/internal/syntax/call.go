package syntax

import "strings"

// call reads what follows the name of a function:
//
//	( arguments ) [WITHIN GROUP ( ORDER BY sortKey )] [FILTER ( WHERE expr )] [OVER over]
//
// The few functions that have keywords between their arguments become ordinary calls.
func (p *parser) call(name *Expr) *Expr {
	parts := name.Name
	if len(parts) > 2 || len(parts) == 2 && !isSystemSchema(parts[0].Name) {
		p.unsupported(name.At, "a function in a schema")
	}
	e := &Expr{Kind: Call, At: name.At, Text: strings.ToLower(parts[len(parts)-1].Name)}
	switch {
	case e.Text != "trim" && p.at("(") && p.startsQuery(p.next+1):
		e.Args = []*Expr{p.parenthesized()}
	case p.accept("(", ")"):
	default:
		p.open("(")
		p.arguments(e)
		p.close(")")
	}
	p.callSuffixes(e)
	return p.finish(e)
}

func (p *parser) arguments(e *Expr) {
	switch e.Text {
	case "extract":
		e.Args = p.extractArguments()
	case "overlay":
		e.Args = p.overlayArguments()
	case "position":
		e.Args = p.positionArguments()
	case "substring", "substr":
		e.Args = p.substringArguments()
	case "trim":
		e.Text, e.Args = p.trimArguments()
	default:
		p.plainArguments(e)
	}
}

// plainArguments reads:
//
//	[ALL | DISTINCT] argument,… [nullTreatment] [ORDER BY sortKey,…]
func (p *parser) plainArguments(e *Expr) {
	if p.acceptModifier(e, "distinct") {
		e.Modifiers.Distinct = true
	} else {
		p.acceptModifier(e, "all")
	}
	e.Args = commaList(p, p.argument)
	p.nullTreatment(e)
	if p.acceptModifier(e, "order", "by") {
		e.Modifiers.Order = commaList(p, p.sortKey)
		e.includeKeys(e.Modifiers.Order)
	}
}

// Variadic is the name of the [NamedArgument] that stands for VARIADIC array. No parameter has it.
const Variadic = "VARIADIC"

// argument reads:
//
//	[VARIADIC | name (=> | :=)] expr
func (p *parser) argument() *Expr {
	if at := p.place(); p.accept("variadic") {
		return p.finish(&Expr{Kind: NamedArgument, At: at, Text: Variadic, Args: []*Expr{p.expr()}})
	}
	isNamed := p.atName() && (p.ahead(1).key == "=>" || p.ahead(1).key == ":" && p.ahead(2).key == "=")
	if !isNamed {
		return p.expr()
	}
	e := &Expr{Kind: NamedArgument, At: p.place(), Text: strings.ToLower(p.take().Text)}
	if !p.accept("=>") {
		p.expect(":", "=")
	}
	e.Args = []*Expr{p.expr()}
	return p.finish(e)
}

func (p *parser) callSuffixes(e *Expr) {
	if p.acceptModifier(e, "within", "group") {
		p.open("(")
		p.expect("order", "by")
		e.Modifiers.Within = new(p.sortKey())
		e.include(e.Modifiers.Within.Expr)
		p.close(")")
	}
	if p.at("filter", "(") && p.acceptModifier(e, "filter") {
		p.open("(")
		p.expect("where")
		e.Modifiers.Filter = p.expr()
		e.include(e.Modifiers.Filter)
		p.close(")")
	}
	p.nullTreatment(e)
	if p.acceptModifier(e, "over") {
		e.Modifiers.Over = p.over()
		e.includeKeys(e.Modifiers.Over.Order)
		for _, key := range e.Modifiers.Over.Partition {
			e.include(key)
		}
	}
}

// nullTreatment reads:
//
//	[(RESPECT | IGNORE) NULLS]
func (p *parser) nullTreatment(e *Expr) {
	if p.acceptModifier(e, "ignore", "nulls") {
		e.Modifiers.IgnoreNulls = true
	} else {
		p.accept("respect", "nulls")
	}
}

// acceptModifier is accept for the keywords of a modifier. If they come next, e has Modifiers afterwards.
func (p *parser) acceptModifier(e *Expr, keys ...string) bool {
	at := p.place()
	if !p.accept(keys...) {
		return false
	}
	if e.Modifiers == nil {
		e.Modifiers = &Modifiers{At: at, Keyword: strings.Join(keys, " ")}
	}
	return true
}

func (e *Expr) includeKeys(keys []SortKey) {
	for _, key := range keys {
		e.include(key.Expr)
	}
}

// extractArguments reads:
//
//	(name | expr) FROM expr | expr,…
func (p *parser) extractArguments() []*Expr {
	args := commaList(p, p.expr)
	if len(args) > 1 || !p.accept("from") {
		return args
	}
	unit := args[0]
	if unit.Kind == Name && len(unit.Name) == 1 {
		unit = &Expr{Kind: String, At: unit.At, Text: unit.Name[0].Name}
	}
	return []*Expr{unit, p.expr()}
}

// overlayArguments reads:
//
//	expr PLACING expr FROM expr [FOR expr] | expr,…
func (p *parser) overlayArguments() []*Expr {
	args := commaList(p, p.expr)
	if len(args) > 1 || !p.accept("placing") {
		return args
	}
	args = append(args, p.expr())
	p.expect("from")
	args = append(args, p.expr())
	if p.accept("for") {
		args = append(args, p.expr())
	}
	return args
}

// positionArguments reads:
//
//	expr IN expr
func (p *parser) positionArguments() []*Expr {
	part := p.exprAbove(likeLevel)
	p.expect("in")
	return []*Expr{part, p.expr()}
}

// substringArguments reads:
//
//	expr FROM expr [FOR expr] | expr FOR expr [FROM expr] | expr SIMILAR expr ESCAPE expr | expr,…
func (p *parser) substringArguments() []*Expr {
	args := commaList(p, p.expr)
	switch at := p.place(); {
	case len(args) > 1:
	case p.accept("from"):
		args = append(args, p.expr())
		if p.accept("for") {
			args = append(args, p.expr())
		}
	case p.accept("similar"):
		args = append(args, p.expr())
		p.expect("escape")
		args = append(args, p.expr())
	case p.accept("for"):
		start, length := &Expr{Kind: Number, At: at, Text: "1"}, p.expr()
		if p.accept("from") {
			start = p.expr()
		}
		args = append(args, start, length)
	}
	return args
}

// trimArguments returns the function that the following stands for, and its arguments:
//
//	[BOTH | LEADING | TRAILING] [[expr] FROM] expr,…
func (p *parser) trimArguments() (function string, args []*Expr) {
	switch {
	case p.accept("leading"):
		function = "ltrim"
	case p.accept("trailing"):
		function = "rtrim"
	default:
		p.accept("both")
		function = "btrim"
	}
	if p.accept("from") {
		return function, commaList(p, p.expr)
	}
	args = commaList(p, p.expr)
	if len(args) == 1 && p.accept("from") {
		return function, []*Expr{p.expr(), args[0]}
	}
	return function, args
}
