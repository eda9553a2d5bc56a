package randomquery

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"
)

// kind is a family of types. It is the letter that stands for an argument in a [rule].
type kind byte

const (
	integer   kind = 'i'
	decimal   kind = 'd'
	float     kind = 'f'
	str       kind = 's'
	boolean   kind = 'b'
	date      kind = 'D'
	timestamp kind = 'T'
	instant   kind = 'Z'
	interval  kind = 'V' // only ever a difference of timestamps, so that equal ones are written alike

	// Values of these kinds that are equal may be written differently, and no rule lets that difference out.
	numeric kind = 'Q'
	citext  kind = 'C'

	uuid   kind = 'U'
	enum   kind = 'E'
	padded kind = 'H'
	jsonb  kind = 'J'
)

// hasExtremes reports whether PostgreSQL has min and max for the kind.
func (k kind) hasExtremes() bool { return k != uuid && k != jsonb }

func (k kind) isTime() bool { return k == date || k == timestamp || k == instant }

// mixesWith returns the kinds that can be compared with k.
func (k kind) mixesWith() []kind {
	for _, family := range [][]kind{{integer, decimal, float}, {date, timestamp, instant}} {
		if slices.Contains(family, k) {
			return family
		}
	}
	return []kind{k}
}

// shape is what is known about an expression's values: enough to tell that an operation on them cannot fail.
type shape struct {
	kind    kind
	size    int  // the most digits before the point; for a float, also the most zeros after it
	scale   int  // of a decimal
	narrow  bool // an integer is known not to be a BIGINT
	dyadic  bool // floats add up exactly, in any order
	endless bool // a float may be NaN or infinite, or a date or timestamp infinite
	unfit   bool // the reference cannot say whether computing it fails
	inexact bool // the last digits of a float are unspecified
}

// safe reports whether the values fit their type, and any that they may be mixed with.
func (s shape) safe() bool {
	switch s.kind {
	case integer:
		return s.size <= 18
	case decimal:
		return s.size <= 28 && s.scale <= 10
	default:
		return s.size <= 300
	}
}

// or returns the shape of values that come from s or from other.
func (s shape) or(other shape) shape {
	family := s.kind.mixesWith()
	return shape{
		kind: family[max(slices.Index(family, s.kind), slices.Index(family, other.kind))],
		size: max(s.size, other.size), scale: max(s.scale, other.scale), narrow: s.narrow && other.narrow,
		dyadic: s.dyadic && other.dyadic, endless: s.endless || other.endless,
	}
}

// value is an expression.
type value struct {
	text
	shape
	private bool // a subquery cannot refer to it
}

func textsOf(values []value) []text {
	return lo.Map(values, func(v value, _ int) text { return v.text })
}

// scope is what an expression may refer to.
type scope struct {
	own, outer []value
	flat       bool // it may hold no subquery
}

// inner returns what a subquery sees of s.
func (s scope) inner() []value {
	return slices.Concat(lo.Reject(s.own, func(v value, _ int) bool { return v.private }), s.outer)
}

func ofKind(values []value, k kind) []value {
	return lo.Filter(values, func(v value, _ int) bool { return v.kind == k })
}

func (g *generator) literal(k kind) value {
	candidates := lo.Filter(domains, func(d domain, _ int) bool { return d.kind == k && d.values != nil })
	if k == interval {
		return value{text: plain("INTERVAL %s", pick(g, "'0'", "'1 day'", "'-30 days'", "'12:00:00.5'")),
			shape: shape{kind: k}}
	}
	d := candidates[min(g.IntN(len(candidates)), g.IntN(len(candidates)))]
	written, s := pick(g, d.values...), d.shape
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(written, "-"), ".")
	switch {
	case k == enum: // no cast of Wayang's names such a type
		label := "(SELECT feeling FROM %s " + g.alias() + " WHERE feeling = " + quote(written) + ")"
		return value{text: text{fmt.Sprintf(label, tableMark+"moods"), fmt.Sprintf(label, "moods")}, shape: s}
	case g.chance(6):
		return value{text: plain("CAST(NULL AS %s)", d.sqlType), shape: s}
	case k == str:
		return value{text: text{quote(written), quote(written) + "::text"}, shape: s}
	case k == boolean:
		return value{text: plain("%s", written), shape: s}
	case k == integer && len(whole) < 19, k == decimal && fraction != "":
		if written[0] == '-' {
			written = "(" + written + ")"
		}
		return value{text: plain("%s", written), shape: shape{kind: k, size: len(whole), scale: len(fraction)}}
	default:
		return value{text: plain("CAST(%s AS %s)", quote(written), d.sqlType), shape: s}
	}
}
