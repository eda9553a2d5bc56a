package syntax

import "github.com/wayang/wayang/operators"

// errorBound reads:
//
//	[ERROR WITHIN number % [CONFIDENCE number %]]
func (p *parser) errorBound() operators.ErrorBound {
	at := p.place()
	if !p.accept("error", "within") {
		return operators.ErrorBound{}
	}
	text := p.percentage()
	if p.accept("confidence") {
		text += " confidence " + p.percentage()
	}
	bound, err := operators.ParseErrorBound(text)
	if err != nil {
		p.errorf(at, "%w", err)
	}
	return bound
}

func (p *parser) percentage() string {
	if p.peek().Kind != NumberToken || p.ahead(1).key != "%" {
		p.errorf(p.place(), "%w: expected a percentage, such as 2%%", ErrSyntax)
		return ""
	}
	return p.take().Text + p.take().Text
}
