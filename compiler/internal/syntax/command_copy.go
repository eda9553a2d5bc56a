package syntax

import "github.com/wayang/wayang/compiler/command"

// copyCommand reads what follows COPY. It refuses every end but the client, so that no client can name a file.
//
//	(( query ) | [BINARY] table columnList) TO STDOUT [WITH] (( copyOption,… ) | {plainCopyOption})
func (p *parser) copyCommand() command.Command {
	var c command.Copy
	if p.at("(") {
		p.open("(")
		c.Query = p.embeddedQuery()
		p.close(")")
	} else {
		if p.accept("binary") {
			c.Options = []command.Setting{{Name: "format", Values: []string{"binary"}}}
		}
		c.Query = p.copiedTable()
	}
	if p.at("from") {
		p.notQuery(p.place(), "COPY FROM")
	}
	p.expect("to")
	if p.peek().Kind == StringToken || p.at("program") {
		p.errorf(p.place(), `COPY to a file or a program is %w on a server; use TO STDOUT, or psql's \copy`, ErrUnsupported)
	}
	p.expect("stdout")
	p.accept("with")
	if p.at("(") {
		c.Options = append(c.Options, parenthesizedList(p, p.copyOption)...)
		return c
	}
	for p.peek().Kind != endToken {
		c.Options = append(c.Options, p.plainCopyOption())
	}
	return c
}

// copiedTable reads a table and its columns, and returns the query of them.
func (p *parser) copiedTable() command.Query {
	at := p.place()
	table, columns := p.textOf(func() { p.qualifiedName() }), "*"
	if p.accept("(") {
		columns = p.textOf(func() { commaList(p, p.name) })
		p.expect(")")
	}
	return p.impliedQuery(at, "SELECT "+columns+" FROM "+table)
}

// copyOption reads:
//
//	label [value | * | ( label,… )]
func (p *parser) copyOption() command.Setting {
	option := command.Setting{Name: p.foldedName()}
	switch {
	case p.at(","), p.at(")"), p.accept("*"):
	case p.at("("):
		option.Values = parenthesizedList(p, p.foldedName)
	default:
		option.Values = []string{p.settingValue()}
	}
	return option
}

// plainCopyOption reads an option in the spelling without parentheses:
//
//	BINARY | CSV | HEADER | (DELIMITER | NULL | QUOTE | ESCAPE | ENCODING) [AS] string | FORCE QUOTE (* | label,…)
func (p *parser) plainCopyOption() command.Setting {
	switch {
	case p.at("binary"), p.at("csv"):
		return command.Setting{Name: "format", Values: []string{p.take().key}}
	case p.accept("header"):
		return command.Setting{Name: "header"}
	case p.accept("force", "quote", "*"):
		return command.Setting{Name: "force_quote"}
	case p.accept("force", "quote"):
		return command.Setting{Name: "force_quote", Values: commaList(p, p.foldedName)}
	default:
		name := p.foldedName()
		p.accept("as")
		return command.Setting{Name: name, Values: []string{p.settingValue()}}
	}
}
