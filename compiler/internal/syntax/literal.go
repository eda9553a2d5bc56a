package syntax

import (
	"github.com/wayang/wayang/operators"
)

// atTypedLiteral reports whether something like DATE '2026-01-01' or INTERVAL 3 DAY comes next.
func (p *parser) atTypedLiteral() bool {
	name := typeNames.match(p)
	if name == nil {
		return otherTypes[p.peek().key] && p.ahead(1).Kind == StringToken
	}
	if p.at("interval") && p.ahead(1).Kind == NumberToken {
		return true
	}
	n := len(name.keys)
	if p.ahead(n).key == "(" && p.ahead(n+1).Kind == NumberToken {
		n += 2
		if p.ahead(n).key == "," {
			n += 2
		}
		if p.ahead(n).key != ")" {
			return false
		}
		n++
		if p.ahead(n+1).key == "time" && p.ahead(n+2).key == "zone" {
			n += 3
		}
	}
	return p.ahead(n).Kind == StringToken
}

// typedLiteral reads the following as a cast:
//
//	scalarType 'text' | INTERVAL ('text' | number) [field [TO field]]
func (p *parser) typedLiteral() *Expr {
	e := &Expr{Kind: Cast, At: p.place()}
	hasLength := p.ahead(1).key == "("
	e.Type = p.scalarType()
	if e.Type.Subtype == operators.SubtypeChar && !hasLength {
		e.Type.Type = operators.AnyChar // only in a cast does CHAR mean CHAR(1)
	}
	value := p.take()
	text := &Expr{Kind: String, At: value.Start, Text: value.Text}
	if e.Type.Kind == operators.KindInterval {
		text.Text = p.intervalText(e.Type, value)
	}
	e.Args = []*Expr{text}
	return e
}

// clockTypes holds the type of each keyword that can take a precision.
var clockTypes = map[string]operators.Type{
	"current_timestamp": operators.TimestampTZ, "localtimestamp": operators.Timestamp,
	"current_time": operators.Time, "localtime": operators.Time,
}

func (p *parser) atRoundedClock() bool {
	_, isClock := clockTypes[p.peek().key]
	return isClock && p.ahead(1).key == "(" && p.ahead(2).Kind == NumberToken
}

// roundedClock reads something like current_timestamp(0) as a cast.
func (p *parser) roundedClock() *Expr {
	word := p.take()
	t := &Type{Type: clockTypes[word.key], Label: word.key}
	p.secondDigits(t)
	return &Expr{Kind: Cast, At: word.Start, Type: t, Args: []*Expr{{Kind: Keyword, At: word.Start, Text: word.key}}}
}

// secondDigits reads a precision in parentheses.
func (p *parser) secondDigits(t *Type) {
	at := p.place()
	problem := t.modify(parenthesizedList(p, p.typeModifier), false)
	if problem != "" {
		p.errorf(at, "%s", problem)
	}
}
