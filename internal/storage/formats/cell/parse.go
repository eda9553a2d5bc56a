package cell

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// ErrAmbiguous is wrapped by the error for a value with two meanings. Neither a wider type nor skipping mends that.
var ErrAmbiguous = errors.New("is ambiguous")

// ErrUnproven is the error for a number in a doubtful spelling, such as 12E3, that the sample holds no evidence for.
// The rest of the column may hold some.
var ErrUnproven = errors.New("the value may not be a number")

// Parser reads the values of one column exactly: it never rounds a decimal or drops a time. It is safe for concurrent
// use.
type Parser struct {
	typ     operators.Type
	style   Style
	guessed bool

	// For plain numbers:
	mark   byte  // the decimal mark, or a digit if it is unknown
	digits int   // the most before the mark
	limit  int64 // the greatest value
}

// NewParser returns a parser for a type, which reads nested values as JSON. If the type was guessed, the parser also
// refuses what would have led to another guess, such as a leading zero.
func NewParser(t operators.Type, style Style, guessed bool) *Parser {
	p := &Parser{typ: t, style: style, guessed: guessed, mark: '0', digits: narrowPrecision, limit: math.MaxInt64}
	switch {
	case style.marks == commaMark:
		p.mark = ','
	case style.marks == pointMark || style.preferPoint:
		p.mark = '.'
	}
	switch t.Kind {
	case operators.KindSmallInt:
		p.limit = math.MaxInt16
	case operators.KindInteger:
		p.limit = math.MaxInt32
	case operators.KindDecimal:
		p.digits = min(int(t.Precision), narrowPrecision) - int(t.Scale)
	}
	return p
}

// Append adds a value to v, or leaves v as it was and says why it cannot.
func (p *Parser) Append(v *vector.Vector, bytes []byte) error {
	text := strings.TrimSpace(view(bytes))
	switch kind := p.typ.Kind; {
	case kind == operators.KindText && !p.typ.IsJSON():
		v.AppendBytes(bytes)
		return nil
	case kind == operators.KindNumeric:
		return p.appendNumeric(v, text)
	case p.typ.IsNumeric():
		return p.appendNumber(v, bytes, text)
	case p.typ.IsTime():
		return p.appendInstant(v, bytes, text)
	case kind == operators.KindTime:
		if micros, ok := readTime(text); ok {
			v.AppendInt(micros)
			return nil
		}
	case kind == operators.KindBoolean && p.guessed && p.style.letters:
		if text == "t" || text == "f" {
			v.AppendValue(text == "t")
			return nil
		}
	case kind == operators.KindBoolean && otherClass(text) == Boolean:
		v.AppendValue(len(text) == len("true"))
		return nil
	}
	if p.guessed {
		return p.misfit(text, "")
	}
	parse := operators.ParseValue
	if p.typ.IsNested() {
		parse = eval.ParseJSON
	}
	value, err := parse(p.typ, view(bytes))
	if err == nil {
		v.AppendValue(value)
	}
	return err
}

// appendNumeric keeps the scale that a number is written in.
func (p *Parser) appendNumeric(v *vector.Vector, text string) error {
	written, err := p.readNumber(text)
	if err != nil {
		return err
	}
	spelled := written.word + written.whole + "." + written.fraction + written.exponent
	if written.negative {
		spelled = "-" + spelled
	}
	value, err := operators.ParseValue(p.typ, strings.TrimSuffix(spelled, "."))
	if err == nil {
		v.AppendValue(value)
	}
	return err
}

func (p *Parser) misfit(text, hint string) error {
	return fmt.Errorf("%s is not a value of %s%s", scalar.Quote(text), p.typ, hint)
}

func (p *Parser) appendNumber(v *vector.Vector, bytes []byte, text string) error {
	if p.typ.IsFloat() {
		if value, ok := p.plainFloat(text); ok {
			v.AppendFloat(value)
			return nil
		}
	} else if value, ok := p.plainNumber(bytes); ok {
		v.AppendDecimal(scalar.Widen(value))
		return nil
	}
	n, err := p.readNumber(text)
	switch {
	case err != nil:
		return err
	case p.guessed && (n.code || p.typ.IsFloat() && !n.survivesFloat() || p.typ.IsInteger() && n.fraction != ""):
		return p.misfit(text, "")
	case p.guessed && n.doubtful()&^p.style.trusted != 0:
		return ErrUnproven
	case p.typ.IsFloat():
		value, err := scalar.ParseFloat(n.String(), floatBits(p.typ))
		if err != nil {
			return p.misfit(text, ": it is out of range")
		}
		v.AppendFloat(value)
		return nil
	default:
		return p.appendExact(v, n, text)
	}
}

func (p *Parser) readNumber(text string) (number, error) {
	var found number
	count := 0
	for way := range decimalMarks {
		if !p.style.marks.has(way) {
			continue
		}
		switch n, ok := p.style.readNumber(text, decimalMarks[way]); {
		case !ok:
		case count == 0 && way > 0 && p.style.preferPoint && p.style.marks.several():
			return found, fmt.Errorf(`%s %w: the column's other numbers are read with a decimal point; `+
				`if it has decimal commas, give the option decimal: ","`, scalar.Quote(text), ErrAmbiguous)
		case count == 0:
			found, count = n, 1
		case n != found && (!p.style.preferPoint || found.fraction == ""):
			return found, fmt.Errorf(`%s %w: its mark may start a fraction or part thousands; `+
				`say which with the option decimal: "," or decimal: "."`, scalar.Quote(text), ErrAmbiguous)
		}
	}
	switch {
	case count > 0:
		return found, nil
	case p.style.onlyISO:
		return found, p.misfit(text, "")
	default:
		return found, p.misfit(text, "; the options decimal, thousands and nulls name other spellings")
	}
}

func (p *Parser) appendExact(v *vector.Vector, n number, text string) error {
	if n.word != "" {
		return p.misfit(text, "")
	}
	if _, scale := n.digits(); scale > int(p.typ.Scale) {
		return p.misfit(text, ": it would have to be rounded")
	}
	precision := int(p.typ.Precision)
	if p.typ.IsInteger() {
		precision = operators.MaxPrecision
	}
	digits, err := scalar.ParseDecimal(n.String(), precision, int(p.typ.Scale))
	narrow, fits := digits.Narrow()
	if err != nil || p.typ.IsInteger() && (!fits || narrow > p.limit || narrow < ^p.limit) {
		return p.misfit(text, ": it is out of range")
	}
	v.AppendDecimal(digits)
	return nil
}

func (p *Parser) appendInstant(v *vector.Vector, bytes []byte, text string) error {
	t, ok := instant{kind: operators.KindDate}, false
	if days, plain := plainDate(bytes); plain && p.style.dateFormat == nil {
		t.setDay(days)
	} else if scalar.ParseInfinity(text) != 0 {
		value, err := operators.ParseValue(p.typ, text)
		v.AppendValue(value)
		return err
	} else if t, ok = p.style.readInstant(text); !ok || t.orders&p.style.orders == 0 {
		return p.misfit(text, "; the options date_format and timestamp_format name other spellings")
	}
	days, agreed := t.day(p.style.orders)
	switch {
	case !agreed:
		return fmt.Errorf("%s %w: the day or the month may come first; say which with the option date_format: %s or %s",
			scalar.Quote(text), ErrAmbiguous, t.format(text, "DD", "MM"), t.format(text, "MM", "DD"))
	case t.kind > p.typ.InMicros().Kind && (p.guessed || t.kind == operators.KindTimestampTZ || t.micros != 0):
		return p.misfit(text, fmt.Sprintf(", but of %s", t.kind))
	case p.typ.HasNanos():
		nanos, err := t.inNanos(days)
		if err != nil {
			return p.misfit(text, ": it is out of range")
		}
		v.AppendInt(nanos)
	case t.nanos != 0 && p.guessed:
		return p.misfit(text, fmt.Sprintf(", but of %s", p.typ.InNanos()))
	case p.typ.Kind == operators.KindDate:
		v.AppendInt(days)
	default:
		v.AppendInt(t.inMicros(days))
	}
	return nil
}

// format spells the date_format of a date in digits whose year is last.
func (t *instant) format(text, first, second string) string {
	_, rest := leadingDigits(text)
	year := "YYYY"
	if t.shortYear {
		year = "YY"
	}
	return strings.Join([]string{first, second, year}, rest[:1])
}
