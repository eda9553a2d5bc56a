package cell

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats/textfile"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Writer appends the text of value i of a vector.
type Writer func(dst []byte, v *vector.Vector, i int) []byte

// CheckWritable refuses the fields that have no text form.
func CheckWritable(fields []operators.Field) error {
	for _, field := range fields {
		if kind := field.Type.Kind; kind == operators.KindObject || kind == operators.KindUnsupported {
			return fmt.Errorf("column %q has the type %s, which cannot be written as text", field.Name, field.Type)
		}
		if err := CheckWritable(field.Type.Members()); err != nil {
			return err
		}
	}
	return nil
}

// Names returns the names of fields, with a suffix on each repeat.
func Names(fields []operators.Field) []string {
	return textfile.UniqueNames(lo.Map(fields, func(f operators.Field, _ int) string { return f.Name }))
}

// TextWriter writes values other than NULL as a cast to TEXT does, and nested ones as JSON.
func TextWriter(t operators.Type) Writer {
	switch t.Kind {
	case operators.KindText, operators.KindNumeric:
		return func(dst []byte, v *vector.Vector, i int) []byte { return append(dst, v.Bytes(i)...) }
	case operators.KindBytes:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return hex.AppendEncode(append(dst, `\x`...), v.Bytes(i))
		}
	case operators.KindBoolean:
		return func(dst []byte, v *vector.Vector, i int) []byte { return strconv.AppendBool(dst, v.Ints[i] != 0) }
	case operators.KindDecimal:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return scalar.AppendDecimal(dst, v.Decimal(i), int(t.Scale))
		}
	case operators.KindReal, operators.KindDouble:
		size := floatBits(t)
		return func(dst []byte, v *vector.Vector, i int) []byte { return scalar.AppendFloat(dst, v.Floats[i], size) }
	case operators.KindDate:
		return func(dst []byte, v *vector.Vector, i int) []byte { return scalar.AppendDate(dst, v.Ints[i]) }
	case operators.KindTime:
		return func(dst []byte, v *vector.Vector, i int) []byte { return scalar.AppendTime(dst, v.Ints[i]) }
	case operators.KindTimestamp, operators.KindTimestampTZ:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return scalar.AppendTimestamp(dst, v.Ints[i], t.Kind == operators.KindTimestampTZ)
		}
	case operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return scalar.AppendNanos(dst, v.Ints[i], t.HasZone())
		}
	case operators.KindInterval:
		return func(dst []byte, v *vector.Vector, i int) []byte { return scalar.AppendInterval(dst, v.Spans[i]) }
	case operators.KindList, operators.KindStruct, operators.KindMap:
		return JSONWriter(t)
	default:
		return func(dst []byte, v *vector.Vector, i int) []byte { return strconv.AppendInt(dst, v.Ints[i], 10) }
	}
}

func floatBits(t operators.Type) int {
	if t.Kind == operators.KindReal {
		return 32
	}
	return 64
}

// JSONWriter writes any value as JSON. Decimals keep all their digits; what JSON has no type for is a string.
func JSONWriter(t operators.Type) Writer {
	write := jsonValueWriter(t)
	return func(dst []byte, v *vector.Vector, i int) []byte {
		if v.IsNull(i) {
			return append(dst, "null"...)
		}
		return write(dst, v, i)
	}
}

// appendDocument embeds a JSON value on one line. Its line breaks can only be white space.
func appendDocument(dst []byte, v *vector.Vector, i int) []byte {
	start := len(dst)
	dst = append(dst, v.Bytes(i)...)
	for at := start; at < len(dst); at++ {
		if dst[at] == '\n' || dst[at] == '\r' {
			dst[at] = ' '
		}
	}
	return dst
}

func jsonValueWriter(t operators.Type) Writer {
	if t.IsJSON() {
		return appendDocument
	}
	switch t.Kind {
	case operators.KindText:
		return func(dst []byte, v *vector.Vector, i int) []byte { return appendJSONString(dst, v.Bytes(i)) }
	case operators.KindBytes:
		return quoted(func(dst []byte, v *vector.Vector, i int) []byte {
			return base64.StdEncoding.AppendEncode(dst, v.Bytes(i))
		})
	case operators.KindReal, operators.KindDouble:
		number, word := TextWriter(t), quoted(TextWriter(t))
		return func(dst []byte, v *vector.Vector, i int) []byte {
			if math.IsNaN(v.Floats[i]) || math.IsInf(v.Floats[i], 0) {
				return word(dst, v, i)
			}
			return number(dst, v, i)
		}
	case operators.KindNumeric:
		number, word := TextWriter(t), quoted(TextWriter(t))
		return func(dst []byte, v *vector.Vector, i int) []byte {
			if isFloatWord(v.Text(i)) {
				return word(dst, v, i)
			}
			return number(dst, v, i)
		}
	case operators.KindTimestamp, operators.KindTimestampTZ, operators.KindNanoTimestamp, operators.KindNanoTimestampTZ:
		return quoted(isoTimestamp(TextWriter(t)))
	case operators.KindDate, operators.KindTime, operators.KindInterval:
		return quoted(TextWriter(t))
	case operators.KindList:
		return listWriter('[', JSONWriter(t.Element()), ']')
	case operators.KindMap:
		return listWriter('{', entryWriter(t.Element().Members()), '}')
	case operators.KindStruct:
		object := ObjectWriter(t.Members())
		return func(dst []byte, v *vector.Vector, i int) []byte { return object(dst, v.Children, i) }
	default:
		return TextWriter(t)
	}
}

// ObjectWriter writes row i of some columns as a JSON object.
func ObjectWriter(fields []operators.Field) func(dst []byte, columns []*vector.Vector, i int) []byte {
	keys, values := make([][]byte, len(fields)), make([]Writer, len(fields))
	for j, name := range Names(fields) {
		if j > 0 {
			keys[j] = []byte{','}
		}
		keys[j], values[j] = append(appendJSONString(keys[j], []byte(name)), ':'), JSONWriter(fields[j].Type)
	}
	return func(dst []byte, columns []*vector.Vector, i int) []byte {
		dst = append(dst, '{')
		for j, write := range values {
			dst = write(append(dst, keys[j]...), columns[j], i)
		}
		return append(dst, '}')
	}
}

func quoted(write Writer) Writer {
	return func(dst []byte, v *vector.Vector, i int) []byte { return append(write(append(dst, '"'), v, i), '"') }
}

func isoTimestamp(write Writer) Writer {
	return func(dst []byte, v *vector.Vector, i int) []byte {
		start := len(dst)
		dst = write(dst, v, i)
		if space := bytes.IndexByte(dst[start:], ' '); space >= 0 { // infinity has none
			dst[start+space] = 'T'
		}
		if local, zoned := bytes.CutSuffix(dst, []byte("+00")); zoned {
			return append(local, 'Z')
		}
		return dst
	}
}

func listWriter(opening byte, element Writer, closing byte) Writer {
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, opening)
		for j := v.Offsets[i]; j < v.Offsets[i+1]; j++ {
			if j > v.Offsets[i] {
				dst = append(dst, ',')
			}
			dst = element(dst, v.Children[0], int(j))
		}
		return append(dst, closing)
	}
}

func entryWriter(entry []operators.Field) Writer {
	key, value := JSONWriter(entry[0].Type), JSONWriter(entry[1].Type)
	return func(dst []byte, v *vector.Vector, i int) []byte {
		start := len(dst)
		if dst = key(dst, v.Children[0], i); dst[start] != '"' {
			dst = appendJSONString(dst[:start], bytes.Clone(dst[start:]))
		}
		return value(append(dst, ':'), v.Children[1], i)
	}
}

func appendJSONString(dst, text []byte) []byte {
	dst = append(dst, '"')
	start, all := 0, byte(0)
	begin := len(dst)
	for i, c := range text {
		if all |= c; c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst, start = append(append(dst, text[start:i]...), '\\'), i+1
		if short := bytes.IndexByte([]byte("\"\\\n\r\t"), c); short >= 0 {
			dst = append(dst, `"\nrt`[short])
		} else {
			dst = hex.AppendEncode(append(dst, "u00"...), text[i:i+1])
		}
	}
	if dst = append(dst, text[start:]...); all >= utf8.RuneSelf && !utf8.Valid(text) {
		dst = append(dst[:begin], bytes.ToValidUTF8(dst[begin:], []byte("\ufffd"))...)
	}
	return append(dst, '"')
}
