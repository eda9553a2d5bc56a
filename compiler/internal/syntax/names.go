package syntax

import (
	"strconv"

	"github.com/wayang/wayang/compiler"
)

func isName(t *Token) bool { return t.Kind == NameToken || t.Kind == WordToken && !reserved[t.key] }

func (p *parser) atName() bool { return isName(p.peek()) }

// atAlias reports whether the next token can be an alias that has no AS before it.
func (p *parser) atAlias() bool {
	return p.atName() && clauseStarts.match(p) == nil && refusedPhrases.match(p) == nil
}

// label reads a name, even one that is reserved.
func (p *parser) label() compiler.Identifier {
	if kind := p.peek().Kind; kind != WordToken && kind != NameToken {
		p.unexpected()
	}
	t := p.take()
	return compiler.Identifier{Name: t.Text, Quoted: t.Kind == NameToken}
}

// name reads a name that is quoted or not reserved.
func (p *parser) name() compiler.Identifier {
	if !p.atName() {
		p.unexpected()
	}
	return p.label()
}

// simpleName reads a label as an expression, which keeps its place.
func (p *parser) simpleName() *Expr {
	at := p.place()
	return &Expr{Kind: Name, At: at, Name: []compiler.Identifier{p.label()}}
}

// qualifiedName reads:
//
//	label {. label}
//
// It stops before the .* of t.*.
func (p *parser) qualifiedName() *Expr {
	e := p.simpleName()
	for !p.at(".", "*") && p.accept(".") {
		e.Name = append(e.Name, p.label())
	}
	return e
}

// columnList reads:
//
//	[( label,… )]
func (p *parser) columnList() []compiler.Identifier {
	if !p.at("(") {
		return nil
	}
	return parenthesizedList(p, p.label)
}

// parameters are those that a statement uses.
type parameters struct {
	names     []string // in order of first appearance
	seen      map[string]bool
	questions int
	numbered  bool
}

func (params *parameters) add(name string) {
	if params.seen == nil {
		params.seen = map[string]bool{}
	}
	if !params.seen[name] {
		params.seen[name] = true
		params.names = append(params.names, name)
	}
}

// parameter reads:
//
//	:name | $number | ?
func (p *parser) parameter() *Expr {
	t := p.take()
	name := t.Text
	switch {
	case name == "":
		p.params.questions++
		name = strconv.Itoa(p.params.questions)
	case isDigit(rune(name[0])):
		number, err := strconv.ParseUint(name, 10, 16)
		if err != nil || number == 0 {
			p.errorf(t.Start, "%w: parameters are numbered from $1 to $65535", ErrSyntax)
		}
		name = strconv.FormatUint(number, 10)
		p.params.numbered = true
	}
	if p.params.numbered && p.params.questions > 0 {
		p.errorf(t.Start, "%w: a statement uses either ? or $1, not both", ErrSyntax)
	}
	p.params.add(name)
	return &Expr{Kind: Parameter, At: t.Start, Text: name}
}
