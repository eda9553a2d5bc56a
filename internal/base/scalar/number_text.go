package scalar

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
)

// ParseNumber reads a number with the scale that it is written in, NaN or an infinity.
func ParseNumber(text string) (Number, error) {
	plain, ok := parsePlainNumber(text)
	if ok {
		return plain, nil
	}
	switch strings.ToLower(trimSpace(text)) {
	case "nan":
		return nan, nil
	case "infinity", "+infinity", "inf", "+inf":
		return infinity(1), nil
	case "-infinity", "-inf":
		return infinity(-1), nil
	}
	written, err := scanNumber(text)
	if err != nil {
		return Number{}, err
	}
	scale := max(-written.exponent, 0)
	switch {
	case scale > MaxScale, written.digits != "" && len(written.digits)+written.exponent > MaxWholeDigits:
		return Number{}, ErrOutOfRange.Errorf("%s is out of range for NUMERIC", Quote(text))
	case written.digits == "":
		return Number{scale: int32(scale)}, nil
	}
	digits, _ := new(big.Int).SetString(written.digits, 10) // scanNumber has checked them
	digits.Mul(digits, bigPow10(max(written.exponent, 0)))
	if written.negative {
		digits.Neg(digits)
	}
	return NumberOfBig(digits, scale), nil
}

// parsePlainNumber reads up to 38 digits, with perhaps a minus sign and a point, and allocates nothing.
func parsePlainNumber(text string) (Number, bool) {
	const wordDigits = 19
	rest, negative := strings.CutPrefix(text, "-")
	var high, low uint64
	count, point := 0, -1
	for i := range len(rest) {
		switch digit := rest[i] - '0'; {
		case digit <= 9 && count < wordDigits:
			high = high*10 + uint64(digit)
			count++
		case digit <= 9 && count < maxDecimalDigits:
			low = low*10 + uint64(digit)
			count++
		case rest[i] == '.' && point < 0:
			point = count
		default:
			return Number{}, false
		}
	}
	digits := Int128{Lo: high}
	if count > wordDigits {
		digits, _ = digits.Mul(Pow10(count - wordDigits))
		digits = digits.Add(Int128{Lo: low})
	}
	if point < 0 {
		point = count
	}
	return Number{small: digits.negatedIf(negative), scale: int32(count - point)}, count > 0
}

// A packed number is this byte, the scale, and the digits as an Int128. No number's text starts so.
const packedMark, packedBytes = 0, 18

// Pack appends x in a form that only [ReadNumber] reads, and that is quicker than text to write and to read.
func (x Number) Pack(dst []byte) []byte {
	if x.large != nil || !x.IsFinite() || x.scale > math.MaxUint8 {
		return x.Append(dst)
	}
	dst = append(dst, packedMark, byte(x.scale))
	dst = binary.LittleEndian.AppendUint64(dst, x.small.Lo)
	return binary.LittleEndian.AppendUint64(dst, uint64(x.small.Hi))
}

// ReadNumber returns the number that [Number.Append] or [Number.Pack] wrote. The empty text, which a NULL may hold,
// gives 0.
func ReadNumber(text string) Number {
	switch {
	case len(text) == packedBytes && text[0] == packedMark:
		return Number{small: Int128{Lo: wordAt(text, 2), Hi: int64(wordAt(text, 10))}, scale: int32(text[1])}
	case text == "":
		return Number{}
	case len(text) <= maxDecimalDigits && text[len(text)-1] <= '9': // neither long, NaN nor infinite
		return readShortNumber(text)
	}
	x, _ := ParseNumber(text)
	return x
}

func wordAt(text string, at int) uint64 { return binary.LittleEndian.Uint64([]byte(text[at : at+8])) }

func readShortNumber(text string) Number {
	magnitude, negative := strings.CutPrefix(text, "-")
	point := 0
	for point < len(magnitude) && magnitude[point] != '.' {
		point++
	}
	fraction := magnitude[min(point+1, len(magnitude)):]
	digits := Int128{}.followedBy(magnitude[:point]).followedBy(fraction)
	return Number{small: digits.negatedIf(negative), scale: int32(len(fraction))}
}

// followedBy returns x with more decimal digits after its own.
func (x Int128) followedBy(digits string) Int128 {
	for ; len(digits) >= 8; digits = digits[8:] {
		// Each step joins neighbours: digits to pairs, pairs to fours, and those to the whole.
		word := wordAt(digits, 0) & 0x0f0f0f0f0f0f0f0f
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		word = (word*10_000 + word>>32) & 0xffffffff
		x = x.timesWord(1e8).Add(Int128{Lo: word})
	}
	var rest uint64
	for i := range len(digits) {
		rest = rest*10 + uint64(digits[i]-'0')
	}
	return x.timesWord(Pow10(len(digits)).Lo).Add(Int128{Lo: rest})
}

// NumberOfFloat returns a float taken to so many significant digits, without trailing zeros.
func NumberOfFloat(f float64, significant int) Number {
	switch {
	case math.IsNaN(f):
		return nan
	case math.IsInf(f, 0):
		return infinity(int(math.Copysign(1, f)))
	}
	digits, scale := DecimalOf(f, significant)
	for scale > 0 && digits%10 == 0 {
		digits, scale = digits/10, scale-1
	}
	return WholeNumber(digits).Mul(PowerOfTen(-scale))
}

// Append writes x as PostgreSQL prints it.
func (x Number) Append(dst []byte) []byte {
	switch {
	case x.IsNaN():
		return append(dst, "NaN"...)
	case x.class == positiveInfinity:
		return append(dst, "Infinity"...)
	case x.class == negativeInfinity:
		return append(dst, "-Infinity"...)
	case x.large == nil:
		return AppendDecimal(dst, x.small, x.Scale())
	}
	digits, negative := strings.CutPrefix(x.large.String(), "-")
	if negative {
		dst = append(dst, '-')
	}
	digits = strings.Repeat("0", max(x.Scale()+1-len(digits), 0)) + digits
	whole := len(digits) - x.Scale()
	dst = append(dst, digits[:whole]...)
	if x.scale > 0 {
		dst = append(append(dst, '.'), digits[whole:]...)
	}
	return dst
}

// String returns what [Number.Append] writes.
func (x Number) String() string { return string(x.Append(nil)) }

// TrimScale returns a number's text without the zeros that end its fraction. Equal numbers have one such text.
func TrimScale(text string) string {
	if !strings.Contains(text, ".") {
		return text
	}
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

// AppendNumberKey takes what [Number.Append] wrote, and appends bytes that compare as the number does.
func AppendNumberKey(dst []byte, text string) []byte {
	const lowest, negatives, zero, positives, highest, unordered = 0, 1, 2, 3, 4, 5
	switch text {
	case "-Infinity":
		return append(dst, lowest)
	case "Infinity":
		return append(dst, highest)
	case "NaN":
		return append(dst, unordered)
	}
	magnitude, negative := strings.CutPrefix(TrimScale(text), "-")
	whole, fraction, _ := strings.Cut(magnitude, ".")
	whole = strings.TrimPrefix(whole, "0")
	if whole == "" && fraction == "" {
		return append(dst, zero)
	}
	// A longer whole part is a larger one. Among those of one length, the digits decide.
	start := len(dst)
	dst = append(dst, positives)
	if len(whole) < math.MaxUint8 {
		dst = append(dst, byte(len(whole)))
	} else {
		dst = append(dst, math.MaxUint8, byte(len(whole)>>16), byte(len(whole)>>8), byte(len(whole)))
	}
	dst = append(append(dst, whole...), fraction...)
	if !negative {
		return dst
	}
	dst = append(dst, 0) // once inverted, it sorts after any further digit
	for i := start; i < len(dst); i++ {
		dst[i] = ^dst[i]
	}
	dst[start] = negatives
	return dst
}
