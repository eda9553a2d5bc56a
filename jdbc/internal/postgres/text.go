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
	case t.Kind == operators.KindText:
		return func(dst []byte, v *vector.Vector, i int) ([]byte, error) { return append(dst, v.Bytes(i)...), nil }
	case t.HasZone():
		return instantWriter(t, s.zone())
	case isArray(t):
		return arrayTextWriter(textWriter(t.Element(), s))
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

// quoteFrom puts the end of dst in quotes. Within them, the escape comes before each quote and each escape.
func quoteFrom(dst []byte, start int, quote, escape byte) []byte {
	text := bytes.Clone(dst[start:])
	dst = append(dst[:start], quote)
	for _, c := range text {
		if c == quote || c == escape {
			dst = append(dst, escape)
		}
		dst = append(dst, c)
	}
	return append(dst, quote)
}

func arrayTextWriter(element writer) writer {
	special := setOf(`{},"\` + " \t\n\r\v\f")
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
				dst = quoteFrom(dst, start, '"', '\\')
			}
		}
		return append(dst, '}'), err
	}
}
