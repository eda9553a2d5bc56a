package syntax

import (
	"strings"
	"unicode/utf8"
)

// expr reads an expression.
func (p *parser) expr() *Expr { return p.exprAbove(0) }

// exprAbove reads an expression whose operators bind more tightly than floor:
//
//	prefixed {operator operation}
func (p *parser) exprAbove(floor level) *Expr {
	left := p.prefixed()
	var previous operator
	for {
		op, tokens := p.peekOperator()
		if op.level <= floor {
			return left
		}
		if op.level == previous.level && !previous.form.chains() && op.form != postfixForm {
			p.errorf(p.place(), "%w: comparisons do not chain; use AND, or parentheses", ErrSyntax)
			return left
		}
		e := &Expr{Kind: Operator, At: p.place(), Text: op.name, Not: op.not, Args: []*Expr{left}}
		p.next += tokens
		p.operation(e, op)
		left, previous = p.finish(e), op
	}
}

// prefixed reads:
//
//	(NOT | + | - | operator) expr | primary
func (p *parser) prefixed() *Expr {
	var floor level
	switch t := p.peek(); {
	case t.key == "not":
		floor = notLevel
	case t.key == "+", t.key == "-":
		floor = signLevel
	case isOperatorSymbol(t) && operatorTable[t.key] == nil:
		floor = otherLevel
	default:
		return p.primary()
	}
	t := p.take()
	p.prefixes++
	p.checkDepth(t.Start, p.prefixes)
	operand := p.exprAbove(floor)
	p.prefixes--
	return p.finish(&Expr{Kind: Operator, At: t.Start, Text: t.key, Args: []*Expr{operand}})
}

// operation reads what follows an operator into e, which holds the left operand.
func (p *parser) operation(e *Expr, op operator) {
	switch op.form {
	case binaryForm, comparisonForm:
		p.rightOperand(e, op.level)
	case runForm:
		for more := true; more; more = p.accept(op.name) {
			e.Args = append(e.Args, p.exprAbove(op.level))
		}
	case postfixForm:
	case likeForm:
		p.like(e)
	case betweenForm:
		p.between(e)
	case inForm:
		p.in(e)
	case collateForm:
		p.collate(e)
	case castForm:
		e.Kind, e.Text, e.Type = Cast, "", p.typeName()
	case memberForm:
		p.member(e)
	case subscriptForm:
		p.subscript(e)
	}
}

var quantifiers = map[string]Kind{"any": Any, "some": Any, "all": All}

// rightOperand reads:
//
//	(ANY | SOME | ALL) ( query ) | (ANY | SOME | ALL) ( expr ) | expr
func (p *parser) rightOperand(e *Expr, floor level) {
	kind, quantified := quantifiers[p.peek().key]
	if !quantified || p.ahead(1).key != "(" {
		e.Args = append(e.Args, p.exprAbove(floor))
		return
	}
	p.take()
	e.Kind = kind
	e.Args = append(e.Args, p.parenthesized())
}

// like reads:
//
//	rightOperand [ESCAPE expr]
func (p *parser) like(e *Expr) {
	p.rightOperand(e, likeLevel)
	if e.Kind == Operator && p.accept("escape") {
		e.Args = append(e.Args, p.exprAbove(likeLevel))
	}
}

// between reads:
//
//	expr AND expr
func (p *parser) between(e *Expr) {
	low := p.exprAbove(likeLevel)
	p.expect("and")
	e.Args = append(e.Args, low, p.exprAbove(likeLevel))
}

// in reads:
//
//	( query ) | ( expr,… )
func (p *parser) in(e *Expr) {
	e.Kind = In
	switch {
	case p.peek().opensQuery:
		p.subquery(e)
	case p.at("(", ")"):
		p.errorf(p.place(), "%w: the list after IN is empty", ErrSyntax)
	default:
		e.Args = append(e.Args, parenthesizedList(p, p.expr)...)
	}
}

// collate reads the name of a collation.
func (p *parser) collate(e *Expr) {
	name := p.qualifiedName()
	e.Kind, e.At, e.Name = Collate, name.At, name.Name
}

// member reads what follows a dot:
//
//	label | *
func (p *parser) member(e *Expr) {
	if p.accept("*") {
		e.Kind = Star
		return
	}
	e.Kind, e.Name = Member, p.simpleName().Name
}

// subscript reads:
//
//	[ expr ]
func (p *parser) subscript(e *Expr) {
	p.next-- // the bracket was read as the operator, and must count as nesting
	followsBracket := p.tokens[p.next-1].key == "]"
	p.open("[")
	e.Kind = Subscript
	first := &Expr{Kind: Number, At: e.At, Text: "1"}
	if !p.at(":") {
		first = p.expr()
	}
	e.Args = append(e.Args, first)
	if p.acceptColon() {
		last := &Expr{Kind: Number, At: e.At, Text: "2147483647"}
		if !p.at("]") {
			last = p.expr()
		}
		e.Kind, e.Text, e.Args = Operator, Slice, append(e.Args, last)
	}
	p.close("]")
	// PostgreSQL reads a run of brackets with a slice among them as one slice of several dimensions.
	inner := e.Args[0]
	if followsBracket && (inner.Is(Operator, Slice) || inner.Kind == Subscript && e.Kind == Operator) {
		p.unsupported(e.At, "a slice of several dimensions")
	}
}

// Slice is the Text of the [Operator] list[first:last], which always has three Args.
const Slice = "[:]"

// acceptColon accepts the colon of a slice. The lexer reads the end of [first:last] as the parameter :last.
func (p *parser) acceptColon() bool {
	t := p.peek()
	first, _ := utf8.DecodeRuneInString(t.Text)
	if t.Kind != ParameterToken || t.Text == "" || !startsWord(first) {
		return p.accept(":")
	}
	t.Kind, t.key = WordToken, strings.ToLower(t.Text)
	t.Start++
	return true
}

// subquery reads a query in parentheses into e. Its expressions count toward e's height.
func (p *parser) subquery(e *Expr) {
	enclosing := p.tallest
	p.tallest = 0
	e.Query = p.parenthesizedQuery()
	e.hasSubquery, e.height = true, p.tallest
	p.tallest = enclosing
}

// finish notes what e's operands tell of it, and checks its height.
func (p *parser) finish(e *Expr) *Expr {
	for _, operand := range e.Args {
		e.include(operand)
	}
	p.tallest = max(p.tallest, e.height)
	p.checkDepth(e.At, int(e.height))
	return e
}

// include notes that part, which may be nil, is inside e.
func (e *Expr) include(part *Expr) {
	if part != nil {
		e.height = max(e.height, part.height+1)
		e.hasSubquery = e.hasSubquery || part.hasSubquery
	}
}
