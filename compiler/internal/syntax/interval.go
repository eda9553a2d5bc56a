package syntax

import (
	"slices"
	"strings"
)

// intervalFields are the units that can follow the type INTERVAL, from the largest.
var intervalFields = strings.Fields("year month day hour minute second")

// intervalQualifier reads the following, if it is there:
//
//	field [TO field] [( digits )]
func (p *parser) intervalQualifier(t *Type) {
	const day = 2
	at, first := p.place(), slices.Index(intervalFields, p.peek().key)
	if first < 0 {
		return
	}
	p.take()
	last := first
	if p.accept("to") {
		last = slices.Index(intervalFields, p.take().key)
		if last <= first || first < day && last >= day {
			p.errorf(at, "an interval's fields are YEAR TO MONTH, or run from DAY, HOUR or MINUTE to a smaller one")
			return
		}
	}
	t.Fields.First, t.Fields.Last = intervalFields[first], intervalFields[last]
	if t.Fields.Last == "second" && p.at("(") {
		p.secondDigits(t)
	}
}

// intervalText reads the fields after an interval's text. Where they are in another dialect's form, as in
// INTERVAL 3 WEEKS, it returns the text with its unit.
func (p *parser) intervalText(t *Type, value *Token) string {
	word := p.peek().key
	unit := strings.TrimSuffix(word, "s")
	isUnit := slices.Contains(intervalFields, unit) || unit == "week" || unit == "quarter"
	isStandard := slices.Contains(intervalFields, word) && (value.Kind != NumberToken || p.ahead(1).key == "to")
	if isStandard {
		p.intervalQualifier(t)
		return value.Text
	}
	if !isUnit {
		if value.Kind == NumberToken {
			p.unexpected()
		}
		return value.Text
	}
	at, text := p.take().Start, strings.TrimSpace(value.Text)
	// Other dialects disagree about a fraction of any larger unit.
	beyondDigits := strings.TrimFunc(strings.TrimLeft(text, "+-"), isDigit)
	if beyondDigits != "" && (unit != "second" || beyondDigits != ".") {
		p.errorf(at, "this interval's text is not a whole number of %sS; name the units inside it, "+
			"as in INTERVAL '1.5 days'", strings.ToUpper(unit))
	}
	return text + " " + unit
}
