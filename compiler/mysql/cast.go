package mysql

import (
	"strings"

	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func castRules() map[string]body {
	return map[string]body{
		"as stored(any)":                         ofFirst((*builder).stored),
		"cast as signed(any)":                    ofFirst((*builder).signed),
		"cast as unsigned(any)":                  func(b *builder, args []value) value { return b.unsigned(b.signed(args[0])) },
		"cast as double, cast as real(double)":   unchanged,
		"cast as float(double)":                  defined("$1::real"),
		"cast as decimal(any, int?, int)":        castToDecimal,
		"cast as char, cast as nchar(any, int?)": castToText,
		"cast as binary, prefix binary(bytes)":   unchanged,
		"cast as json(any)":                      castToJSON,
		"cast as date(date)":                     unchanged,
		"cast as datetime(datetime, int?)":       castToFraction,
		"cast as time(time, int?)":               castToFraction,

		"date literal(text)":      timeLiteral(dateClass),
		"time literal(text)":      timeLiteral(timeClass),
		"timestamp literal(text)": timeLiteral(datetimeClass),
	}
}

// signed is the cast, which reads any text by the digits that it starts with.
func (b *builder) signed(v value) value {
	v.spellsTime = false
	return b.cast(b.integer(v), operators.BigInt)
}

// size returns an optional argument that must be a constant from zero up to a limit.
func (b *builder) size(args []value, i, absent, most int) int {
	if i >= len(args) {
		return absent
	}
	n, ok := constantAs[int64](b, args[i])
	if !ok || n < 0 || n > int64(most) {
		b.errorf("a number of digits here must be a constant from 0 to %d", most)
		return absent
	}
	return int(n)
}

// castToDecimal gives the largest value of the type for one that is too large.
func castToDecimal(b *builder, args []value) value {
	const defaultDigits, mostDigits = 10, 65
	digits := b.size(args, 1, 0, mostDigits)
	if digits == 0 {
		digits = defaultDigits
	}
	places := b.size(args, 2, 0, min(digits, mostPlaces))
	v, to := b.decimal(args[0]), operators.Decimal(digits, places)
	if digits > operators.MaxPrecision || operators.Widens(v.Type(), to) {
		return b.cast(v, to)
	}
	nines := "0" + strings.Repeat("9", digits-places) + "." + strings.Repeat("9", places)
	most := b.checked(operators.NewNumber(strings.TrimSuffix(nines, ".")))
	if !args[0].class().isExact() { // the conversion runs on go anyway, and should do so only once
		return b.cast(b.kernel("clamp", b.cast(v, operators.AnyDecimal), b.cast(most, operators.AnyDecimal)), to)
	}
	limit := b.folded(b.cast(most, to))
	return b.sql("CASE WHEN $1 > $2 THEN $3 WHEN $1 < -$2 THEN -$3 ELSE $4 END", v, most, limit, b.cast(v, to))
}

func castToText(b *builder, args []value) value {
	text := plain(b.text(args[0]).Expr)
	if len(args) == 1 {
		return text
	}
	return b.call("left", text, args[1])
}

func castToJSON(b *builder, args []value) value {
	if args[0].class() == textClass {
		return b.document(args[0])
	}
	return b.json(args[0])
}

func castToFraction(b *builder, args []value) value {
	return b.withFraction(args[0], b.size(args, 1, 0, mostFraction))
}

// timeLiteral is stricter than a cast: the text must be just what the type says.
func timeLiteral(of class) body {
	return func(b *builder, args []value) value {
		text, _ := constantAs[string](b, args[0])
		parsed, ok := kernel.ParseDatetime(text, b.zone())
		if of == timeClass {
			parsed, ok = kernel.ParseTime(text)
		}
		if !ok || parsed.HasRest || parsed.HasClock == (of == dateClass) {
			b.Fail(scalar.ErrInvalidTime.Errorf("%s is not a value of this type", scalar.Quote(text)))
		}
		return b.folded(b.as(of, args[0]))
	}
}
