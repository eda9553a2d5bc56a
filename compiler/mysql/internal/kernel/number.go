package kernel

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func numberKernels() map[string]kernel {
	return map[string]kernel{
		"text as double":  total(operators.Double, func(r row) operators.Value { return leadingDouble(r.text(0)) }),
		"text as integer": total(operators.BigInt, func(r row) operators.Value { return leadingInteger(r.text(0), 10) }),
		"text as decimal": failing(operators.AnyDecimal, func(r row) (operators.Value, error) {
			return operators.ParseValue(operators.AnyDecimal, leadingNumber(r.text(0)))
		}),
		"double as decimal": failing(operators.AnyDecimal, func(r row) (operators.Value, error) {
			return operators.ParseValue(operators.AnyDecimal, strconv.FormatFloat(r.float(0), 'f', -1, 64))
		}),
		"clamp":       total(operators.AnyDecimal, clamp),
		"mod":         total(operators.Double, func(r row) operators.Value { return remainder(r.float(0), r.float(1)) }),
		"<<":          total(operators.BigInt, func(r row) operators.Value { return r.int(0) << uint64(r.int(1)) }),
		">>":          total(operators.BigInt, shiftRight),
		"bit_count":   total(operators.BigInt, countBits),
		"conv":        total(operators.Text, convertBase),
		"with commas": total(operators.Text, func(r row) operators.Value { return withCommas(r.text(0)) }),
		"fixed": total(operators.Text, func(r row) operators.Value {
			return fixed(r.float(0), int(r.int(1)))
		}),
	}
}

// leadingNumber returns the number that a text starts with, or "0". That is how MySQL reads text as a number.
func leadingNumber(text string) string {
	r := reader(strings.TrimLeft(text, " \t"))
	start := string(r)
	r.sign()
	digits := len(r.takeAll(isDigit))
	if r.accept(".") {
		digits += len(r.takeAll(isDigit))
	}
	if digits == 0 {
		return "0"
	}
	if exponent := r; exponent.accept("e") || exponent.accept("E") {
		exponent.sign()
		if exponent.takeAll(isDigit) != "" {
			r = exponent
		}
	}
	return start[:len(start)-len(r)]
}

func leadingDouble(text string) float64 {
	x, _ := strconv.ParseFloat(leadingNumber(text), 64) // the only error comes with an infinity
	return max(-math.MaxFloat64, min(x, math.MaxFloat64))
}

// leadingInteger returns the 64 bits of the signed or unsigned integer that a text starts with, or of the nearest one.
func leadingInteger(text string, base int) int64 {
	r := reader(strings.TrimLeft(text, " \t"))
	isNegative := r.sign()
	digits := r.takeAll(func(c byte) bool {
		return isDigit(c) && int(c-'0') < base || isLetter(c) && int(c|0x20-'a')+10 < base
	})
	magnitude, _ := strconv.ParseUint(cmp.Or(digits, "0"), base, 64) // the only error comes with the largest value
	if isNegative {
		return -int64(min(magnitude, 1<<63))
	}
	return int64(magnitude)
}

// clamp keeps a NUMERIC between another and its negative.
func clamp(r row) operators.Value {
	x, most := scalar.ReadNumber(r.text(0)), scalar.ReadNumber(r.text(1))
	switch {
	case x.Cmp(most) > 0:
		return most.String()
	case x.Cmp(most.Neg()) < 0:
		return most.Neg().String()
	default:
		return r.text(0)
	}
}

func remainder(a, b float64) operators.Value { return orNull(math.Mod(a, b), b != 0) }

func shiftRight(r row) operators.Value { return int64(uint64(r.int(0)) >> uint64(r.int(1))) }

func countBits(r row) operators.Value { return int64(bits.OnesCount64(uint64(r.int(0)))) }

func convertBase(r row) operators.Value {
	from, to := max(r.int(1), -r.int(1)), max(r.int(2), -r.int(2))
	if r.text(0) == "" || min(from, to) < 2 || max(from, to) > 36 {
		return nil
	}
	n := leadingInteger(r.text(0), int(from))
	if r.int(2) < 0 {
		return strings.ToUpper(strconv.FormatInt(n, int(to)))
	}
	return strings.ToUpper(strconv.FormatUint(uint64(n), int(to)))
}

// fixed writes the shortest digits of a double that has been rounded, with zeros up to so many places.
func fixed(x float64, places int) string {
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
	switch {
	case len(fraction) > places:
		return strconv.FormatFloat(x, 'f', places, 64)
	case places == 0:
		return whole
	default:
		return whole + "." + fraction + strings.Repeat("0", places-len(fraction))
	}
}

// withCommas puts a comma between the thousands of a number.
func withCommas(digits string) string {
	first := strings.IndexAny(digits, "0123456789")
	for at := strings.IndexByte(digits+".", '.') - 3; at > first; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// AppendFloat writes a float of 32 or 64 bits as MySQL sends it to a client.
func AppendFloat(dst []byte, x float64, bitSize int) []byte {
	return appendFloat(dst, x, bitSize, math.MaxInt)
}

// appendFloat writes the shortest digits that identify a float, or as many of them as fit in a width.
func appendFloat(dst []byte, x float64, bitSize, width int) []byte {
	const mostZeros = 15
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return append(dst, operators.FormatValue(operators.Double, x)...)
	}
	if math.Signbit(x) {
		dst, x, width = append(dst, '-'), -x, width-1
	}
	mantissa, power := scientific(x, -1, bitSize)
	digits := len(strings.Replace(mantissa, ".", "", 1))
	plainWidth := max(digits, power+1) + 1 - min(power, 0)
	switch {
	case plainWidth <= width && power >= -mostZeros && (power < mostZeros || digits > power+1):
		return strconv.AppendFloat(dst, x, 'f', -1, bitSize)
	case plainWidth > width && power >= -3 && power < 0:
		return append(dst, strings.TrimRight(strconv.FormatFloat(x, 'f', width-len("0."), bitSize), "0")...)
	}
	if room := width - len("e"+strconv.Itoa(power)); len(mantissa) > room {
		mantissa, power = scientific(x, room-len("0."), bitSize)
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	return append(dst, mantissa+"e"+strconv.Itoa(power)...)
}

func scientific(x float64, places, bitSize int) (mantissa string, power int) {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', places, bitSize), "e")
	power, _ = strconv.Atoi(exponent)
	return mantissa, power
}

// floatText converts a float to text, in which MySQL gives a DOUBLE 22 characters and a FLOAT six digits.
func floatText(x float64, t operators.Type) string {
	const width, floatDigits = 22, 6
	if t.Kind == operators.KindReal {
		x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', floatDigits, 64), 64) // it reads what it wrote
	}
	return string(appendFloat(nil, x, 64, width))
}
