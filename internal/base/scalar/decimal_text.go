package scalar

import (
	"math/bits"
	"strconv"
	"strings"
)

const maxDecimalDigits = 38

// writtenNumber is a number as written: its digits, without leading zeros, times ten to the exponent.
type writtenNumber struct {
	negative bool
	digits   string
	exponent int
}

func scanNumber(text string) (writtenNumber, error) {
	var number writtenNumber
	rest := trimSpace(text)
	number.negative, rest = cutSign(rest)
	valid := true
	if at := strings.IndexAny(rest, "eE"); at >= 0 {
		exponent, err := strconv.ParseInt(rest[at+1:], 10, 24)
		rest, number.exponent, valid = rest[:at], int(exponent), err == nil
	}
	whole, fraction, _ := strings.Cut(rest, ".")
	if !valid || !allDigits(whole+fraction) {
		return number, ErrInvalidText.Errorf("%s is not a number", Quote(text))
	}
	number.digits = strings.TrimLeft(whole+fraction, "0")
	number.exponent -= len(fraction)
	return number, nil
}

func cutSign(text string) (negative bool, rest string) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[0] == '-', text[1:]
	}
	return false, text
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return text != ""
}

// scaled returns the number times 10^scale, rounded half away from zero, if that has at most precision digits.
func (n writtenNumber) scaled(precision, scale int) (Int128, bool) {
	length := len(n.digits) + n.exponent + scale
	if n.digits == "" || length < 0 {
		return Int128{}, true
	}
	if length > precision {
		return Int128{}, false
	}
	kept := n.digits[:min(length, len(n.digits))]
	var hi, lo, carry uint64
	for i := range length {
		carry, lo = bits.Mul64(lo, 10)
		hi = hi*10 + carry
		if i < len(kept) {
			lo, carry = bits.Add64(lo, uint64(kept[i]-'0'), 0)
			hi += carry
		}
	}
	if length < len(n.digits) && n.digits[length] >= '5' {
		if length == precision && strings.Trim(kept, "9") == "" {
			return Int128{}, false
		}
		lo, carry = bits.Add64(lo, 1, 0)
		hi += carry
	}
	if n.negative {
		hi, lo = twosComplement(hi, lo)
	}
	return Int128{Lo: lo, Hi: int64(hi)}, true
}

func twosComplement(hi, lo uint64) (uint64, uint64) {
	lo, borrow := bits.Sub64(0, lo, 0)
	return -hi - borrow, lo
}

// ParseDecimal reads a number as DECIMAL(precision, scale), rounding half away from zero as a cast does.
func ParseDecimal(text string, precision, scale int) (Int128, error) {
	number, err := scanNumber(text)
	if err != nil {
		return Int128{}, err
	}
	digits, fits := number.scaled(precision, scale)
	if !fits {
		return Int128{}, ErrOutOfRange.Errorf("%s is out of range for DECIMAL(%d,%d)", Quote(text), precision, scale)
	}
	return digits, nil
}

// ParseExactDecimal reads a number with the precision and scale that it is written in.
func ParseExactDecimal(text string) (digits Int128, precision, scale int, err error) {
	number, err := scanNumber(text)
	if err != nil {
		return Int128{}, 0, 0, err
	}
	scale = max(-number.exponent, 0)
	precision = max(len(number.digits)+max(number.exponent, 0), scale, 1)
	if precision > maxDecimalDigits {
		return Int128{}, 0, 0, ErrOutOfRange.Errorf("%s has more than %d digits", Quote(text), maxDecimalDigits)
	}
	digits, _ = number.scaled(precision, scale)
	return digits, precision, scale, nil
}

// AppendDecimal writes digits with scale of them after the point.
func AppendDecimal(dst []byte, digits Int128, scale int) []byte {
	hi, lo := uint64(digits.Hi), digits.Lo
	if digits.Hi < 0 {
		dst = append(dst, '-')
		hi, lo = twosComplement(hi, lo)
	}
	var buffer [40]byte
	text := buffer[:0]
	if hi == 0 {
		text = strconv.AppendUint(text, lo, 10)
	} else {
		upper, lower := bits.Div64(hi, lo, 1e19)
		text = appendZeroPadded(strconv.AppendUint(text, upper, 10), lower, 19)
	}
	whole := max(len(text)-scale, 0)
	if dst = append(dst, text[:whole]...); whole == 0 {
		dst = append(dst, '0')
	}
	if scale == 0 {
		return dst
	}
	dst = append(dst, '.')
	for range scale - len(text) {
		dst = append(dst, '0')
	}
	return append(dst, text[whole:]...)
}

func appendZeroPadded(dst []byte, value uint64, width int) []byte {
	switch { // those of dates and times
	case width == 2 && value < 100:
		return appendTwoDigits(dst, int(value))
	case width == 4 && value < 10_000:
		return appendTwoDigits(appendTwoDigits(dst, int(value/100)), int(value%100))
	}
	var buffer [20]byte
	text := strconv.AppendUint(buffer[:0], value, 10)
	for range width - len(text) {
		dst = append(dst, '0')
	}
	return append(dst, text...)
}

// Quote returns text for a message, cut short if it is long.
func Quote(text string) string {
	const most = 60
	if len(text) > most {
		return strconv.Quote(strings.ToValidUTF8(text[:most], "")) + "…"
	}
	return strconv.Quote(text)
}
