package kernel

import (
	"crypto/sha1"
	"encoding/base64"
	"encoding/hex"
	"hash/crc32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

func textKernels() map[string]kernel {
	return map[string]kernel{
		"as text": total(operators.Text, func(r row) operators.Value {
			return textOf(r.args[0].Type, r.args[0].Value(r.index), int(r.int(1)))
		}),
		"joined":          failing(operators.Text, joined),
		"first bytes":     total(operators.Text, firstBytes),
		"substring_index": total(operators.Text, substringIndex),
		"find_in_set":     total(operators.BigInt, findInSet),
		"trim":            total(operators.Text, trim),
		"unhex":           total(operators.Bytes, unhex),
		"to_base64":       total(operators.Text, toBase64),
		"from_base64":     total(operators.Bytes, fromBase64),
		"quote":           lenient(total(operators.Text, quote)),
		"char":            lenient(total(operators.Bytes, bytesOfCodes)),
		"crc32": total(operators.BigInt, func(r row) operators.Value {
			return int64(crc32.ChecksumIEEE([]byte(r.text(0))))
		}),
		"sha1": total(operators.Text, func(r row) operators.Value {
			digest := sha1.Sum([]byte(r.text(0)))
			return hex.EncodeToString(digest[:])
		}),
	}
}

// textOf converts a value to text. A time shows so many digits of its seconds' fraction.
func textOf(t operators.Type, value operators.Value, fraction int) string {
	switch t.Kind {
	case operators.KindReal, operators.KindDouble:
		return floatText(value.(float64), t)
	case operators.KindTimestamp:
		return datetimeText(value.(int64), fraction)
	case operators.KindInterval:
		return string(AppendTime(nil, value.(operators.Span).Micros, fraction))
	default:
		return operators.FormatValue(t, value)
	}
}

// joined takes a list, a separator and the digits of a time's fraction. It skips NULLs.
func joined(r row) (operators.Value, error) {
	var out strings.Builder
	element, isEmpty := r.args[0].Type.Element(), true
	for _, value := range r.args[0].Value(r.index).([]operators.Value) {
		if value == nil {
			continue
		}
		if !isEmpty {
			out.WriteString(r.text(1))
		}
		out.WriteString(textOf(element, value, int(r.int(2))))
		isEmpty = false
		if out.Len() > maxText {
			return nil, errTooLong
		}
	}
	return orNull(out.String(), !isEmpty), nil
}

// firstBytes keeps the whole characters that fit in a number of bytes.
func firstBytes(r row) operators.Value {
	text := r.text(0)
	end := int(min(r.int(1), int64(len(text))))
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func substringIndex(r row) operators.Value {
	text, delimiter, count := r.text(0), r.text(1), r.int(2)
	if delimiter == "" || count == 0 {
		return ""
	}
	found := int64(strings.Count(text, delimiter))
	if count > found || count < -found {
		return text
	}
	// MySQL finds the delimiters from the left, also when it counts them from the right.
	passed, end := count, 0
	if count < 0 {
		passed = found + count + 1
	}
	for range passed {
		end += strings.Index(text[end:], delimiter) + len(delimiter)
	}
	if count < 0 {
		return text[end:]
	}
	return text[:end-len(delimiter)]
}

func findInSet(r row) operators.Value {
	if r.text(1) == "" {
		return int64(0)
	}
	return int64(slices.Index(strings.Split(r.text(1), ","), r.text(0)) + 1)
}

// trim takes the side, what to remove there as often as it is found, and the text.
func trim(r row) operators.Value {
	side, part, text := r.text(0), r.text(1), r.text(2)
	for part != "" && side != "trailing" && strings.HasPrefix(text, part) {
		text = text[len(part):]
	}
	for part != "" && side != "leading" && strings.HasSuffix(text, part) {
		text = text[:len(text)-len(part)]
	}
	return text
}

func unhex(r row) operators.Value {
	digits := r.text(0)
	decoded, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
	return orNull(string(decoded), err == nil)
}

func toBase64(r row) operators.Value {
	const lineLength = 76
	return strings.Join(lo.ChunkString(base64.StdEncoding.EncodeToString([]byte(r.text(0))), lineLength), "\n")
}

func fromBase64(r row) operators.Value {
	decoded, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(r.text(0)), ""))
	return orNull(string(decoded), err == nil)
}

var quoting = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\x1a", `\Z`)

func quote(r row) operators.Value {
	if r.isNull(0) {
		return "NULL"
	}
	return "'" + quoting.Replace(r.text(0)) + "'"
}

// bytesOfCodes is CHAR: the bytes of each 32-bit integer, without its leading zeros.
func bytesOfCodes(r row) operators.Value {
	var out []byte
	for i := range r.count() {
		if r.isNull(i) {
			continue
		}
		code := uint32(r.int(i))
		for shift := 24; shift >= 0; shift -= 8 {
			if code>>shift != 0 || shift == 0 {
				out = append(out, byte(code>>shift))
			}
		}
	}
	return string(out)
}
