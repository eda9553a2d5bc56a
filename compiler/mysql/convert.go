package mysql

import (
	"math"
	"strings"

	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/operators"
)

// MySQL converts any value to whatever type its user needs. Each method here is one of those conversions.

// number keeps a number as exact as it is. A date gives its digits, as in 20260131, and text gives a DOUBLE.
func (b *builder) number(v value) value {
	switch class := v.class(); {
	case class == nullClass, v.is(operators.KindBoolean):
		return b.cast(v, operators.BigInt)
	case class.isExact():
		return v
	case v.isHex:
		digits := b.kernel("conv", b.sql("encode($1, 'hex')", v), intValue(16), intValue(10))
		return b.unsigned(b.kernel("text as integer", b.sql("coalesce($1, '0')", digits)))
	case v.spellsTime:
		return b.double(b.sql("translate($1, '-: ', '')", v))
	case class == dateClass:
		return b.sql("year($1) * 10000 + month($1) * 100 + day($1)", v)
	case class.isTemporal():
		digits := b.sql("translate($1, ': ', '')", b.text(v))
		if class == datetimeClass {
			digits = b.sql("replace($1, '-', '')", digits)
		}
		return b.cast(digits, exactType(v.places))
	default:
		return b.double(v)
	}
}

// operand is [builder.number] for arithmetic, in which a bare NULL is a DOUBLE.
func (b *builder) operand(v value) value {
	if v.class() == nullClass {
		return b.double(v)
	}
	return b.number(v)
}

// readsAsText reports whether v becomes a number by the digits that it starts with.
func (v value) readsAsText() bool { return v.class().isString() && !v.isHex && !v.spellsTime }

// exactType returns the type of the digits of a time, or of its seconds.
func exactType(places int) operators.Type {
	const wholeDigits = 14
	if places == 0 {
		return operators.BigInt
	}
	return operators.Decimal(wholeDigits+places, places)
}

func (b *builder) double(v value) value {
	switch class := v.class(); {
	case class == doubleClass:
		return b.cast(v, operators.Double)
	case class == jsonClass:
		return b.kernel("json as double", v)
	case v.readsAsText():
		return b.kernel("text as double", v)
	default:
		return b.cast(b.number(v), operators.Double)
	}
}

// integer gives a BIGINT, which has the bits of an unsigned value. It rounds a number, and cuts the digits of text.
func (b *builder) integer(v value) value {
	switch class := v.class(); {
	case v.isUnsigned:
		return b.sql("(($1 + 9223372036854775808) % 18446744073709551616 - 9223372036854775808)::bigint", v)
	case v.Type().IsInteger():
		return v
	case class.isNumber(), class == nullClass:
		return b.cast(v, operators.BigInt)
	case v.readsAsText():
		return b.kernel("text as integer", v)
	case class == jsonClass:
		return b.sql("CASE WHEN left($1, 1) = '\"' THEN $2 ELSE $3 END",
			b.text(v), b.integer(b.unquoted(v)), b.integer(b.double(v)))
	default:
		return b.integer(b.number(v))
	}
}

// unsigned reads the bits of a BIGINT as an unsigned number.
func (b *builder) unsigned(bits value) value {
	if n, ok := constantAs[int64](b, bits); ok && n >= 0 {
		return intValue(n)
	}
	v := b.cast(b.sql("($1::decimal(20, 0) + 18446744073709551616) % 18446744073709551616", bits), Unsigned)
	v.isUnsigned = true
	return v
}

// decimal gives an exact number. That of a float has its shortest digits.
func (b *builder) decimal(v value) value {
	if v.readsAsText() {
		return b.kernel("text as decimal", v)
	}
	v = b.number(v)
	if v.class() == doubleClass {
		return b.kernel("double as decimal", v)
	}
	return v
}

func (b *builder) condition(v value) value {
	if v.is(operators.KindBoolean) || v.class() == nullClass {
		return b.cast(v, operators.Boolean)
	}
	return b.sql("$1 <> 0", b.number(v))
}

func (b *builder) text(v value) value {
	if choice, ok := v.Expr.(*operators.Case); ok && len(v.branches) == len(choice.Whens)+1 {
		return plain(withResults(choice, each(v.branches, b.text)))
	}
	switch v.class() {
	case textClass:
		return v
	case bytesClass:
		if text, ok := textOfBytes(v); ok {
			return text
		}
		return b.sql("convert_from($1, 'UTF8')", v)
	case jsonClass:
		return b.cast(b.normal(v), operators.Text)
	case doubleClass:
		return b.kernel("as text", v, intValue(0))
	case timeClass:
		return b.kernel("as text", b.time(v), intValue(v.places))
	case datetimeClass:
		format := "YYYY-MM-DD HH24:MI:SS"
		if v.places > 0 {
			format += ".FF" + string(rune('0'+v.places))
		}
		return b.sql("to_char($1, $2)", b.datetime(v), textValue(format))
	case dateClass, nullClass:
		return b.cast(v, operators.Text)
	default:
		return b.cast(b.stored(b.number(v)), operators.Text)
	}
}

// characters is text for a function that would count a binary string's bytes, and give bytes.
func (b *builder) characters(v value) value {
	if v.class() == bytesClass {
		return b.unsupported("a binary string here")
	}
	return b.text(v)
}

// textOfBytes finds the text that some bytes were made from.
func textOfBytes(v value) (value, bool) {
	if args, ok := operators.AsCall(v.Expr, "convert_to"); ok {
		return plain(args[0]), true
	}
	if literal, ok := v.Expr.(*operators.Literal); ok {
		text, isString := literal.Value.(string)
		return textValue(text), isString && isText(text)
	}
	return value{}, false
}

func (b *builder) bytes(v value) value {
	if v.class() == bytesClass {
		return plain(v.Expr)
	}
	return b.sql("convert_to($1, 'UTF8')", b.text(v))
}

// octets is for a function that takes the bytes of text as well.
func (b *builder) octets(v value) value {
	if v.class() == bytesClass {
		return plain(v.Expr)
	}
	return b.text(v)
}

// moment gives a DATE or a TIMESTAMP, whichever is nearer to the value. What is not a valid date gives NULL.
func (b *builder) moment(v value) value {
	switch v.class() {
	case dateClass:
		return v
	case datetimeClass:
		return b.cast(plain(operators.InMicros(v.Expr)), operators.Timestamp).showing(v.places)
	case timeClass:
		return b.sql("current_date + $1", b.time(v)).showing(v.places)
	case nullClass:
		return b.cast(v, operators.Timestamp).showing(0)
	}
	text, places := b.datetimeText(v)
	if written, ok := constantAs[string](b, text); ok {
		parsed, isValid := kernel.ParseDatetime(written, b.zone())
		if isValid && !parsed.HasClock {
			return b.folded(b.cast(b.kernel("text as datetime", text, textValue("")), operators.Date))
		}
		if isValid && !v.class().isNumber() {
			places = parsed.Fraction
		}
	}
	return b.kernel("text as datetime", text, textValue(b.zone())).showing(places)
}

// datetimeText returns the text that a value of another type is read from, and the most places that it may have.
func (b *builder) datetimeText(v value) (text value, places int) {
	switch class := v.class(); {
	case class == jsonClass:
		return b.unquoted(v), mostFraction
	case class.isNumber():
		return b.kernel("number as datetime text", b.text(b.decimal(v))), fractionOf(v)
	default:
		return b.text(v), mostFraction
	}
}

// fractionOf returns how many digits of a second a number can give.
func fractionOf(number value) int {
	if !number.class().isExact() || number.places == ownPlaces {
		return mostFraction
	}
	return min(number.places, mostFraction)
}

func (b *builder) datetime(v value) value {
	v = b.moment(v)
	return b.cast(v, operators.Timestamp).showing(v.places)
}

func (b *builder) date(v value) value { return b.cast(b.moment(v), operators.Date) }

// time gives an INTERVAL of microseconds, since MySQL's TIME may be negative or longer than a day.
func (b *builder) time(v value) value {
	switch class := v.class(); {
	case class == timeClass, class == nullClass:
		return b.cast(v, operators.Interval).showing(v.places)
	case class.hasDate():
		return b.sql("$1::time::interval", b.datetime(v)).showing(v.places)
	case class.isNumber():
		return b.kernel("text as time", b.text(b.decimal(v))).showing(fractionOf(v))
	case class == jsonClass:
		v = b.unquoted(v)
	}
	text, places := b.text(v), mostFraction
	if written, ok := constantAs[string](b, text); ok {
		parsed, _ := kernel.ParseTime(written)
		places = parsed.Fraction
	}
	return b.kernel("text as time", text).showing(places)
}

// stored returns a value as a table would hold it: a quotient is rounded, a test is a number, and JSON is normal.
func (b *builder) stored(v value) value {
	switch {
	case v.is(operators.KindNumeric) && v.places != ownPlaces:
		return b.cast(v, operators.Decimal(operators.MaxPrecision, v.places))
	case v.is(operators.KindBoolean) && !isColumn(v):
		return b.number(v)
	case v.class() == jsonClass:
		return b.normal(v)
	case v.isHex, v.spellsTime:
		return plain(v.Expr)
	default:
		v.branches = nil
		return v
	}
}

// tableColumn converts a column of a type that MySQL lacks to the type that clients are told it has.
func (b *builder) tableColumn(v value) value {
	switch t := v.Type(); {
	case t.IsNested():
		return b.cast(b.sql("to_json($1)", v), operators.JSON)
	case t.IsJSON():
		return b.cast(v, operators.JSON)
	case t.Kind == operators.KindText, t.Kind == operators.KindInterval:
		return b.cast(v, operators.Text)
	default:
		return v
	}
}

func (b *builder) resultColumn(v value) value {
	switch {
	case v.Type().HasZone() && b.zone() != "":
		return b.datetime(v)
	case v.Type().Equal(Unsigned) && !v.isUnsigned:
		return b.cast(v, operators.Decimal(int(Unsigned.Precision)+1, 0))
	default:
		return v
	}
}

// assigned converts a value to the type of a column.
func (b *builder) assigned(v, column value) value {
	switch class := column.class(); class {
	case nullClass:
		return b.unsupported("a recursive column that starts with a bare NULL")
	case integerClass:
		return b.cast(b.integer(v), operators.BigInt)
	case decimalClass:
		return b.stored(b.cast(b.decimal(v), operators.AnyDecimal).showing(column.places))
	case datetimeClass, timeClass:
		return b.withFraction(b.as(class, v), column.places)
	default:
		return b.as(class, v)
	}
}

// as converts a value to a class. For an exact number, the value must be one.
func (b *builder) as(class class, v value) value {
	switch class {
	case doubleClass:
		return b.double(v)
	case textClass:
		return b.text(v)
	case bytesClass:
		return b.bytes(v)
	case jsonClass:
		return b.normal(b.document(v))
	case dateClass:
		return b.date(v)
	case datetimeClass:
		return b.datetime(v)
	case timeClass:
		return b.time(v)
	default:
		return b.number(v)
	}
}

// withFraction rounds the seconds of a datetime or a time.
func (b *builder) withFraction(v value, places int) value {
	if places < v.places {
		v = b.call(operators.RoundSeconds, v, intValue(places))
	}
	return v.showing(places)
}

// power10 returns ten to a power, as an exact number.
func (b *builder) power10(exponent int) value {
	digits := "1" + strings.Repeat("0", max(exponent, 0))
	if exponent < 0 {
		digits = "0." + strings.Repeat("0", -exponent-1) + "1"
	}
	return b.checked(operators.NewNumber(digits))
}

func doubleValue(x float64) value {
	return plain(&operators.Literal{Of: operators.Double, Value: min(x, math.MaxFloat64)})
}
