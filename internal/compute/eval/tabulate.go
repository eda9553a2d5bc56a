package eval

import (
	"math"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A column of dates, statuses or quantities has few values, close together. A costly function of it is computed once
// for each value of their range, and looked up after that. So is a function of only the day, hour or minute of a
// timestamp. Results that are text form a dictionary, so the functions and the grouping above gain as well.

const mostTabulated = 1 << 16

// tabulationStep returns the step between the values of a call's or cast's one variable operand at which it is worth
// tabulating, or zero. The result is the same from one multiple of the step up to the next.
func tabulationStep(e operators.Expr, operand operators.Type) int64 {
	call, isCall := e.(*operators.Call)
	switch {
	case operators.Volatile(e):
		return 0
	case operand.Equal(operators.Timestamp), operand.Equal(operators.TimestampTZ):
		if isCall {
			return timeStep(call)
		}
	case operand.IsFixedPoint(), operand.Kind == operators.KindDate:
		if vector.LayoutOf(e.Type()) == vector.Strings || isCall && (call.Func == operators.Extract || call.Go != nil) {
			return 1
		}
	}
	return 0
}

// timeStep returns the day, the hour or the minute if a call reads no finer part of its timestamp, and otherwise zero.
func timeStep(call *operators.Call) int64 {
	if len(call.Args) != 2 {
		return 0
	}
	first, _ := literalOf[string](call.Args[0])
	second, _ := literalOf[string](call.Args[1])
	switch call.Func {
	case operators.Extract:
		return int64(bit(dateFields[first] != nil && first != "julian")) * scalar.MicrosPerDay
	case "date_trunc":
		return int64(bit(unitStarts[scalar.TimeUnit(first)] != nil)) * scalar.MicrosPerDay
	case "strftime":
		return templateStep(compilePercents(second))
	case "to_char":
		return templateStep(compileTemplate(second))
	case "time_bucket":
		width, isLiteral := literalOf[operators.Span](call.Args[0])
		for _, step := range [...]int64{scalar.MicrosPerDay, scalar.MicrosPerHour, scalar.MicrosPerMinute} {
			if isLiteral && width.Micros%step == 0 {
				return step
			}
		}
	}
	return 0
}

func templateStep(items template, err error) int64 {
	step := int64(bit(err == nil && len(items) > 0)) * scalar.MicrosPerDay
	for _, item := range items {
		if item.timeField == nil {
			continue
		}
		switch item.part {
		case hourPart, hour12Part, halfPart:
			step = min(step, scalar.MicrosPerHour)
		case minutePart:
			step = min(step, scalar.MicrosPerMinute)
		case secondPart, secondsOfDayPart, fractionPart:
			return 0
		}
	}
	return step
}

// keyRange is the multiples of a step, numbered from first to last.
type keyRange struct{ first, last int64 }

func (r keyRange) size() int { return int(r.last-r.first) + 1 }

func (r keyRange) union(other keyRange) keyRange {
	return keyRange{min(r.first, other.first), max(r.last, other.last)}
}

// tabulation applies a strict function through a table of its results, while the values allow.
type tabulation struct {
	scope  *scope
	perRow application
	at     int
	step   int64

	table   *entryResults
	covered keyRange // by the table
	seen    keyRange
	missed  int // rows that were computed one by one while seen was collected
	failed  bool

	codes []int32
	out   *vector.Vector
}

func (t *tabulation) apply(args []*vector.Vector, n int) (*vector.Vector, error) {
	const fewestRows = 16
	v := args[t.at]
	if t.failed || v.Layout != vector.Ints || v.Len < fewestRows {
		return t.perRow(args, n)
	}
	codes := resize(&t.codes, n)
	width := uint64(int64(t.covered.size())*t.step - 1)
	if t.table == nil || simd.SelectWithin(v.Ints[:n], t.covered.first*t.step, width, codes) < n {
		keys, narrow := t.keysOf(v)
		if !narrow || !t.covers(keys, args) {
			return t.perRow(args, n)
		}
	}
	fillCodes(codes, v.Ints, t.covered, t.step)
	return t.out, t.table.pick(t.scope, t.out, t.codes, v)
}

// keysOf returns the range of a vector's values, unless it is too wide or too far out.
func (t *tabulation) keysOf(v *vector.Vector) (keyRange, bool) {
	const farthest = 1 << 56 // which leaves out the infinities, and the timestamps near the ends of their range
	least, greatest, widest := int64(math.MaxInt64), int64(math.MinInt64), uint64(mostTabulated*t.step)
	for i, value := range v.Ints[:v.Len] {
		if !v.IsNull(i) {
			least, greatest = min(least, value), max(greatest, value)
		}
		if least <= greatest && uint64(greatest-least) > widest {
			return keyRange{}, false
		}
	}
	if least > greatest || least < -farthest || greatest > farthest {
		return keyRange{}, false
	}
	first, _ := scalar.FloorDiv(least, t.step)
	last, _ := scalar.FloorDiv(greatest, t.step)
	return keyRange{first, last}, last-first < mostTabulated
}

// covers reports whether the table has some keys. It makes a new table once twice as many rows have been computed one
// by one as that takes, so values that never repeat cost nothing more.
func (t *tabulation) covers(keys keyRange, args []*vector.Vector) bool {
	if t.table != nil && t.covered.union(keys) == t.covered {
		return true
	}
	rows, wider := args[t.at].Len, t.seen.union(keys)
	tooWide := wider.last-wider.first >= mostTabulated
	if t.table == nil && t.missed == 0 || tooWide || 8*keys.size() <= rows && 2*wider.size() > t.missed+rows {
		wider, t.missed = keys, 0 // the values are sorted, and have moved on
	}
	t.seen, t.missed = wider, t.missed+rows
	if 2*t.seen.size() > t.missed {
		return false
	}
	entries := slices.Clone(args)
	entries[t.at] = vector.New(args[t.at].Type)
	for key := t.seen.first; key <= t.seen.last; key++ {
		entries[t.at].AppendInt(key * t.step)
	}
	t.table, t.covered, t.missed = applyToEntries(t.scope, t.perRow, entries, t.seen.size()), t.seen, 0
	t.failed = t.table == nil // only the rows can tell whether the value at fault occurs
	return !t.failed
}

// fillCodes writes each value's place in a table. A value outside it lies under a NULL, and gets the last place.
// The common steps are spelled out, since a division by a constant is several times quicker.
func fillCodes(codes []int32, values []int64, keys keyRange, step int64) {
	base, last := keys.first*step, uint64(keys.size()-1)
	for i, value := range values[:len(codes)] {
		place := uint64(value - base)
		switch step {
		case scalar.MicrosPerDay:
			place /= scalar.MicrosPerDay
		case scalar.MicrosPerHour:
			place /= scalar.MicrosPerHour
		case scalar.MicrosPerMinute:
			place /= scalar.MicrosPerMinute
		}
		codes[i] = int32(min(place, last))
	}
}
