package estimate

import (
	"encoding/binary"
	"math"
	"sort"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Column describes the values of one column at one node.
type Column struct {
	// Domain is how many values the column could take, and Distinct how many it does. A filter on another column
	// lowers only Distinct: the keys that are left still meet those of the whole domain in a join.
	Domain, Distinct float64
	Guessed          bool // no statistic supports Domain
	NullFraction     float64
	Width            float64 // mean bytes

	span       span
	origin     operators.Node // the node that made the column
	originRows float64
	source     operators.ColumnID          // the column there; zero for one that is computed
	among      []subset                    // what joins have confined the values to
	statistics *platforms.ColumnStatistics // nil unless the column comes straight from a table
}

// Indexed reports whether the column comes from a table that has an index on it.
func (c Column) Indexed() bool { return c.statistics != nil && c.statistics.Indexed }

// Scatter returns the chance that two rows with neighbouring values are stored apart.
func (c Column) Scatter() float64 {
	if c.statistics == nil {
		return 1
	}
	return 1 - c.statistics.Correlation*c.statistics.Correlation
}

// ShareInRangeOf returns the fraction of the column's values that lie between the least and the greatest of another's.
func (c Column) ShareInRangeOf(t operators.Type, other Column) float64 {
	if !c.span.known() || !other.span.known() {
		return 1
	}
	return c.shareWithin(t, other.span).Mid
}

// span is a range of values, as [position] maps them.
type span struct{ low, high float64 }

var unbounded = span{math.Inf(-1), math.Inf(1)}

func (s span) known() bool { return !math.IsInf(s.low, 0) && !math.IsInf(s.high, 0) }

func (s span) intersect(t span) span { return span{max(s.low, t.low), min(s.high, t.high)} }

// position maps a value to a number, keeping the order of its type.
func position(t operators.Type, value operators.Value) (float64, bool) {
	switch value := value.(type) {
	case int64:
		const microsPerDay = 86400e6 // a timestamp is in days, so that a cast from a date changes nothing
		switch {
		case t.IsInfinite(value):
			const farDay = 1e9 // as a histogram's bound it must still be a number
			return math.Copysign(farDay, float64(value)), false
		case t.HasNanos():
			return float64(value) / microsPerDay / 1000, true
		case t.IsTimestamp():
			return float64(value) / microsPerDay, true
		default:
			return float64(value), true
		}
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case operators.Int128:
		return value.Float(int(t.Scale)), true
	case string:
		var prefix [8]byte
		copy(prefix[:], value)
		return float64(binary.BigEndian.Uint64(prefix[:])), true
	default:
		return 0, false
	}
}

func discrete(t operators.Type) bool { return t.IsInteger() || t.Kind == operators.KindDate }

func defaultWidth(t operators.Type) float64 {
	switch {
	case t.Kind == operators.KindText, t.Kind == operators.KindBytes:
		return 24
	case t.IsNested(), t.Kind == operators.KindObject:
		return 64
	default:
		return 8
	}
}

// unknownColumn describes a column that the given node makes, of which only the type is known.
func unknownColumn(t operators.Type, origin operators.Node, rows float64) Column {
	domain := max(rows, 1)
	if t.Kind == operators.KindBoolean {
		domain = min(domain, 2)
	}
	return Column{
		Domain: domain, Distinct: domain, Guessed: true, Width: defaultWidth(t),
		span: unbounded, origin: origin, originRows: rows,
	}
}

func (c Column) withStatistics(t operators.Type, statistics *platforms.ColumnStatistics) Column {
	c.statistics, c.NullFraction = statistics, statistics.NullFraction
	if statistics.Width > 0 {
		c.Width = statistics.Width
	}
	low, hasLow := position(t, statistics.Min)
	high, hasHigh := position(t, statistics.Max)
	if hasLow && hasHigh {
		c.span = span{low, high}
	}
	switch {
	case statistics.Distinct > 0:
		c.Domain, c.Guessed = statistics.Distinct, false
	case c.span.known() && discrete(t):
		c.Domain, c.Guessed = high-low+1, false
	}
	c.Domain = max(min(c.Domain, c.originRows), 1)
	c.Distinct = c.Domain
	return c
}

// thin describes the column after a random share of its rows is kept.
func (c *Column) thin(rows, share float64) {
	if share < 1 && c.Distinct > 1 {
		copies := max(rows/c.Distinct, 1)
		c.Distinct = max(c.Distinct*(1-math.Pow(1-share, copies)), 1)
	}
}

// shareWithin returns the fraction of the column's values that lie in the wanted span.
func (c Column) shareWithin(t operators.Type, wanted span) Interval {
	if !c.span.known() {
		if wanted.known() {
			return guessed(0.1).fraction()
		}
		return guessed(1.0 / 3).fraction()
	}
	wanted = wanted.intersect(c.span)
	if wanted.low > wanted.high {
		return measured(0)
	}
	whole := c.mass(t, c.span)
	if whole <= 0 {
		return measured(1).fraction()
	}
	return measured(max(c.mass(t, wanted)/whole, 1/c.Domain)).fraction()
}

// mass returns a number that is proportional to the rows in a span.
func (c Column) mass(t operators.Type, s span) float64 {
	if c.statistics == nil || len(c.statistics.Histogram)+len(c.statistics.Common) == 0 {
		if discrete(t) {
			return s.high - s.low + 1
		}
		return s.high - s.low
	}
	common, others := 0.0, 1-c.statistics.NullFraction
	for _, value := range c.statistics.Common {
		others -= value.Fraction
		if at, _ := position(t, value.Value); at >= s.low && at <= s.high {
			common += value.Fraction
		}
	}
	return common + max(others, 0)*(c.shareBelow(t, s.high)-c.shareBelow(t, s.low))
}

// shareBelow returns the fraction of the uncommon values that lie below a position.
func (c Column) shareBelow(t operators.Type, at float64) float64 {
	bounds := c.statistics.Histogram
	if len(bounds) < 2 {
		bounds = []operators.Value{c.statistics.Min, c.statistics.Max}
	}
	bound := func(i int) float64 {
		p, _ := position(t, bounds[i])
		return p
	}
	next := sort.Search(len(bounds), func(i int) bool { return bound(i) > at })
	if next == 0 || next == len(bounds) {
		return float64(next) / float64(len(bounds))
	}
	within := (at - bound(next-1)) / (bound(next) - bound(next-1))
	return (float64(next-1) + within) / float64(len(bounds)-1)
}

// shareEqualTo returns the fraction of rows in which the column has the given value.
func (c Column) shareEqualTo(t operators.Type, value operators.Value) Interval {
	if c.Guessed {
		return guessed(max(1/c.Domain, 0.02)).fraction()
	}
	others, rest := 1-c.NullFraction, c.Domain
	if c.statistics != nil && !t.IsNested() {
		for _, common := range c.statistics.Common {
			if common.Value == value {
				return measured(common.Fraction).fraction()
			}
			others, rest = others-common.Fraction, rest-1
		}
	}
	return measured(max(others, 0) / max(rest, 1)).fraction()
}
