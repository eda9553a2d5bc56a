package syntax

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// elementType reads:
//
//	STRUCT ( member,… ) | MAP ( typeName , typeName ) | scalarType
func (p *parser) elementType() *Type {
	at := p.place()
	switch {
	case p.at("struct", "("):
		p.take()
		return &Type{Type: p.structOf(at, parenthesizedList(p, p.typedName)), Label: "struct"}
	case p.at("map", "("):
		p.take()
		types := parenthesizedList(p, p.partType)
		if len(types) != 2 {
			p.errorf(at, "a MAP has a key type and a value type")
			return &Type{}
		}
		return &Type{Type: operators.Map(types[0], types[1]), Label: "map"}
	default:
		return p.scalarType()
	}
}

func (p *parser) structOf(at int, members []operators.Field) operators.Type {
	names := map[string]bool{}
	for _, member := range members {
		if names[member.Name] {
			p.errorf(at, "two members are named %q", member.Name)
		}
		names[member.Name] = true
	}
	return operators.Struct(slices.Clip(members)...)
}

// typedName reads:
//
//	label typeName
func (p *parser) typedName() operators.Field {
	if kind := p.peek().Kind; kind != WordToken && kind != NameToken {
		p.unexpected()
	}
	name := p.take().Text
	return operators.Field{Name: name, Type: p.partType()}
}

// columnDefinition is typedName for a column, whose name is in lower case unless it is quoted.
func (p *parser) columnDefinition() operators.Field {
	isQuoted := p.peek().Kind == NameToken
	column := p.typedName()
	if !isQuoted {
		column.Name = strings.ToLower(column.Name)
	}
	return column
}

func (p *parser) partType() operators.Type { return p.typeName().Type }
