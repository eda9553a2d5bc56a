package pgvalue

import (
	"fmt"
	"math/bits"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A numeric is four 16-bit words (the number of groups, the power of the first, the sign, the scale) and then its
// groups of four decimal digits. Zero groups at either end are left out.
const (
	groupDigits     = 4
	groupBase       = 10_000
	numericNegative = 0x4000
	int64Digits     = 18

	numericHeaderBytes = 8
)

var powersOf10 = [...]uint64{1, 10, 100, 1000, groupBase}

func decodeNumeric(v *vector.Vector, data []byte) error {
	weight, sign, groups := int(int16(network.Uint16(data[2:]))), network.Uint16(data[4:]), data[8:]
	if sign > numericNegative {
		return scalar.ErrOutOfRange.Errorf("a numeric that is NaN or infinite cannot be read")
	}
	// wanted counts the digits, from the first group's to the last of the vector's scale, that are still to come.
	wanted := groupDigits*(weight+1) + int(v.Type.Scale)
	narrow := wanted <= int64Digits
	var hi, lo, overflow uint64
	for wanted > 0 || len(groups) > 0 {
		var group uint64
		if len(groups) > 0 {
			group, groups = uint64(network.Uint16(groups)), groups[2:]
		}
		taken := max(min(wanted, groupDigits), 0)
		if taken < groupDigits {
			dropped := powersOf10[groupDigits-taken]
			overflow, group = overflow|group%dropped, group/dropped
		}
		wanted -= groupDigits
		if narrow {
			lo = lo*powersOf10[taken] + group
			continue
		}
		var lost uint64
		lost, hi, lo = multiplyAdd(hi, lo, powersOf10[taken], group)
		overflow |= lost | hi>>63
	}
	digits := operators.Int128{Hi: int64(hi), Lo: lo}
	if overflow != 0 || !narrow && !digits.Fits(int(v.Type.Precision)) {
		return fmt.Errorf("a numeric does not fit %s", v.Type)
	}
	if sign == numericNegative {
		digits = digits.Neg()
	}
	v.AppendDecimal(digits)
	return nil
}

// multiplyAdd returns the 128-bit number times factor plus addend, in three words.
func multiplyAdd(hi, lo, factor, addend uint64) (top, middle, bottom uint64) {
	spill, bottom := bits.Mul64(lo, factor)
	bottom, carry := bits.Add64(bottom, addend, 0)
	top, middle = bits.Mul64(hi, factor)
	middle, carry = bits.Add64(middle, spill, carry)
	return top + carry, middle, bottom
}

// TrimNumeric drops the zero groups at both ends of a numeric, in place. PostgreSQL takes such groups, but never sends
// them.
func TrimNumeric(data []byte) []byte {
	weight, groups := network.Uint16(data[2:]), data[numericHeaderBytes:]
	for len(groups) > 0 && network.Uint16(groups) == 0 {
		weight, groups = weight-1, groups[2:]
	}
	for len(groups) > 0 && network.Uint16(groups[len(groups)-2:]) == 0 {
		groups = groups[:len(groups)-2]
	}
	if len(groups) == 0 {
		weight = 0
	}
	network.PutUint16(data, uint16(len(groups)/2))
	network.PutUint16(data[2:], weight)
	return append(data[:numericHeaderBytes], groups...)
}

func appendNumeric(dst []byte, digits scalar.Int128, scale int) []byte {
	var groups [operators.MaxPrecision/groupDigits + 2]uint16
	first := len(groups)
	magnitude := digits.Abs()
	hi, lo := uint64(magnitude.Hi), magnitude.Lo
	// The last group is short unless the scale is a multiple of four.
	for taken := (scale+groupDigits-1)%groupDigits + 1; hi|lo != 0; taken = groupDigits {
		var group uint64
		divisor := powersOf10[taken]
		if hi == 0 {
			lo, group = lo/divisor, lo%divisor
		} else {
			lo, group = bits.Div64(hi%divisor, lo, divisor)
			hi /= divisor
		}
		first--
		groups[first] = uint16(group * powersOf10[groupDigits-taken])
	}
	count, sign := len(groups)-first, 0
	if digits.Sign() < 0 {
		sign = numericNegative
	}
	for _, word := range [...]int{count, count - 1 - (scale+groupDigits-1)/groupDigits, sign, scale} {
		dst = network.AppendUint16(dst, uint16(word))
	}
	for _, group := range groups[first:] {
		dst = network.AppendUint16(dst, group)
	}
	return dst
}
