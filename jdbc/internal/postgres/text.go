package postgres

import (
	"bytes"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// textWriter writes values as PostgreSQL prints them. A timestamp in nanoseconds keeps all of its digits.
func textWriter(t operators.Type, s *settings) writer {
	switch {
	case t.Kind == operators.KindBoolean:
		return func(dst []byte, v *vector.Vector, i int) ([]byte, error) { return append(dst, "ft"[v.Ints[i]]), nil }
	case t.HasZone():
		return instantWriter(t, s.zone())
	case isArray(t):
		return arrayTextWriter(textWriter(t.Element(), s))
	case isRecord(t):
		return recordTextWriter(t, s)
	default:
		return infallible(cell.TextWriter(t))
	}
}

func infallible(write cell.Writer) writer {
	return func(dst []byte, v *vector.Vector, i int) ([]byte, error) { return write(dst, v, i), nil }
}

func isArray(t operators.Type) bool {
	return t.Kind == operators.KindList && pgvalue.TypeOf(t).OID != pgtype.JSONOID
}

func isRecord(t operators.Type) bool {
	return t.Kind == operators.KindStruct && pgvalue.TypeOf(t).OID == pgtype.RecordOID
}

func instantWriter(t operators.Type, zone scalar.Zone) writer {
	hasNanos := t.HasNanos()
	return func(dst []byte, v *vector.Vector, i int) ([]byte, error) {
		micros, nanos := v.Ints[i], int64(0)
		if hasNanos {
			micros, nanos = scalar.SplitNanos(micros)
		}
		return zone.AppendInstant(dst, micros, nanos, false), nil
	}
}

// byteSet holds some of the 256 bytes.
type byteSet [256]bool

func setOf(members string) *byteSet {
	set := new(byteSet)
	for _, c := range []byte(members) {
		set[c] = true
	}
	return set
}

func (s *byteSet) occursIn(text []byte) bool {
	for _, c := range text {
		if s[c] {
			return true
		}
	}
	return false
}

// quoteFrom puts the end of dst in quotes. Within them, escape gives the byte to write before a byte, or zero.
func quoteFrom(dst []byte, start int, quote byte, escape func(c byte) byte) []byte {
	text := bytes.Clone(dst[start:])
	dst = append(dst[:start], quote)
	for _, c := range text {
		if before := escape(c); before != 0 {
			dst = append(dst, before)
		}
		dst = append(dst, c)
	}
	return append(dst, quote)
}

const spaces = " \t\n\r\v\f"

func arrayTextWriter(element writer) writer {
	special := setOf(`{},"\` + spaces)
	escape := func(c byte) byte {
		if c == '"' || c == '\\' {
			return '\\'
		}
		return 0
	}
	return func(dst []byte, v *vector.Vector, i int) (_ []byte, err error) {
		dst = append(dst, '{')
		first, end := int(v.Offsets[i]), int(v.Offsets[i+1])
		for j := first; j < end && err == nil; j++ {
			if j > first {
				dst = append(dst, ',')
			}
			if isNull(v.Children[0], j) {
				dst = append(dst, "NULL"...)
				continue
			}
			start := len(dst)
			dst, err = element(dst, v.Children[0], j)
			if text := dst[start:]; len(text) == 0 || special.occursIn(text) || bytes.EqualFold(text, []byte("NULL")) {
				dst = quoteFrom(dst, start, '"', escape)
			}
		}
		return append(dst, '}'), err
	}
}

func recordTextWriter(t operators.Type, s *settings) writer {
	special := setOf(`(),"\` + spaces)
	escape := func(c byte) byte {
		if c == '"' || c == '\\' {
			return c
		}
		return 0
	}
	var members []writer
	for _, member := range t.Members() {
		members = append(members, textWriter(member.Type, s))
	}
	return func(dst []byte, v *vector.Vector, i int) (_ []byte, err error) {
		dst = append(dst, '(')
		for j := 0; j < len(members) && err == nil; j++ {
			if j > 0 {
				dst = append(dst, ',')
			}
			if isNull(v.Children[j], i) {
				continue
			}
			start := len(dst)
			dst, err = members[j](dst, v.Children[j], i)
			if len(dst) == start || special.occursIn(dst[start:]) {
				dst = quoteFrom(dst, start, '"', escape)
			}
		}
		return append(dst, ')'), err
	}
}
