package syntax

import (
	"strings"

	"github.com/wayang/wayang/operators"
)

// catalogTypes returns the types that the tables of pg_catalog and information_schema have, by name.
func catalogTypes() map[string]operators.Type {
	types := map[string]operators.Type{
		"sql_identifier": operators.Name, "character_data": operators.Text, "yes_or_no": operators.Text,
		"cardinal_number": operators.Integer,
	}
	for _, t := range operators.AliasTypes() {
		types[t.Alias()] = t
	}
	delete(types, operators.Letter.Alias()) // only in quotes is char that type
	return types
}

// acceptSystemSchema reads the schema before the name of a built-in type or operator, if there is one.
func (p *parser) acceptSystemSchema() {
	if p.ahead(1).key == "." && isSystemSchema(p.peek().Text) {
		p.next += 2
	}
}

func isSystemSchema(name string) bool {
	return strings.EqualFold(name, "pg_catalog") || strings.EqualFold(name, "information_schema")
}

// acceptTypeName reads the name of a type, which may be in quotes.
func (p *parser) acceptTypeName() (t Type, known bool) {
	name := p.peek()
	if name.Kind != NameToken {
		return typeNames.accept(p)
	}
	if name.Text == operators.Letter.Alias() {
		return Type{Type: operators.Letter, Label: p.take().Text}, true
	}
	for _, candidate := range typeNames[name.Text] {
		if len(candidate.keys) == 1 {
			p.take()
			return candidate.meaning, true
		}
	}
	return Type{}, false
}

// peekQualifiedOperator is peekOperator for the following, which binds as an operator without a level of its own does:
//
//	OPERATOR ( [pg_catalog .] symbol )
func (p *parser) peekQualifiedOperator() (op operator, tokens int) {
	symbol := 2
	if isSystemSchema(p.ahead(2).Text) && p.ahead(3).key == "." {
		symbol = 4
	}
	if !isOperatorSymbol(p.ahead(symbol)) || p.ahead(symbol+1).key != ")" {
		return operator{}, 0
	}
	op = operator{level: otherLevel, name: p.ahead(symbol).key}
	for _, known := range operatorTable[op.name] {
		if known.meaning.name != "" {
			op.name, op.not = known.meaning.name, known.meaning.not
		}
	}
	return op, symbol + 2
}
