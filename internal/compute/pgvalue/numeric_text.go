package pgvalue

import (
	"strings"

	"github.com/wayang/wayang/platforms/vector"
)

// The functions here convert between a numeric's binary form and the text that a NUMERIC is held as.

// specialSigns stand in the place of the sign for the values that are not finite.
var specialSigns = map[string]uint16{"NaN": 0xc000, "Infinity": 0xd000, "-Infinity": 0xf000}

func decodeAnyNumeric(v *vector.Vector, data []byte) error {
	weight, sign := int(int16(network.Uint16(data[2:]))), network.Uint16(data[4:])
	scale, groups := int(network.Uint16(data[6:])), data[8:]
	if sign > numericNegative {
		v.AppendText(specialWith(sign))
		return nil
	}
	// digit returns the digit that counts ten to a power.
	digit := func(power int) byte {
		at := 2 * (weight - power>>2)
		if at < 0 || at >= len(groups) {
			return '0'
		}
		return '0' + byte(uint64(network.Uint16(groups[at:]))/powersOf10[power&3]%10)
	}
	if sign == numericNegative {
		v.Data = append(v.Data, '-')
	}
	power := max(groupDigits*(weight+1)-1, 0)
	for power > 0 && digit(power) == '0' {
		power--
	}
	for ; power >= -scale; power-- {
		if power == -1 {
			v.Data = append(v.Data, '.')
		}
		v.Data = append(v.Data, digit(power))
	}
	v.EndValue()
	return nil
}

func specialWith(sign uint16) string {
	for text, its := range specialSigns {
		if its == sign {
			return text
		}
	}
	return "NaN"
}

// appendAnyNumeric leaves it to the server to drop the zero groups at either end.
func appendAnyNumeric(dst []byte, text string) []byte {
	sign, special := specialSigns[text]
	if special {
		return append(dst, 0, 0, 0, 0, byte(sign>>8), 0, 0, 0)
	}
	magnitude, negative := strings.CutPrefix(text, "-")
	if negative {
		sign = numericNegative
	}
	whole, fraction, _ := strings.Cut(magnitude, ".")
	wholeGroups, fractionGroups := (len(whole)+groupDigits-1)/groupDigits, (len(fraction)+groupDigits-1)/groupDigits
	for _, word := range [...]int{wholeGroups + fractionGroups, wholeGroups - 1, int(sign), len(fraction)} {
		dst = network.AppendUint16(dst, uint16(word))
	}
	dst = appendGroups(dst, whole, len(whole)-groupDigits*wholeGroups)
	return appendGroups(dst, fraction, 0)
}

// appendGroups writes the groups from a position among the digits, which have zeros before and after them.
func appendGroups(dst []byte, digits string, from int) []byte {
	for ; from < len(digits); from += groupDigits {
		var group uint16
		for at := from; at < from+groupDigits; at++ {
			group *= 10
			if at >= 0 && at < len(digits) {
				group += uint16(digits[at] - '0')
			}
		}
		dst = network.AppendUint16(dst, group)
	}
	return dst
}
