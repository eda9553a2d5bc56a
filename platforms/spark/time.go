package spark

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const (
	seconds = "extract(SECOND FROM {0})"
	micros  = "unix_micros(CAST({0} AS TIMESTAMP_LTZ))"
)

// Spark has a year 0, which is 1 BC.
var timeParts = map[string]string{
	"year":    "CASE WHEN year({0}) > 0 THEN year({0}) ELSE year({0}) - 1 END",
	"quarter": "quarter({0})", "month": "month({0})", "week": "weekofyear({0})", "day": "day({0})",
	"dow": "dayofweek({0}) - 1", "isodow": "weekday({0}) + 1", "doy": "dayofyear({0})",
	"hour": "hour({0})", "minute": "minute({0})",
	"second": seconds, "millisecond": seconds + " * 1000", "microsecond": seconds + " * 1000000",
	"epoch": "CAST(" + micros + " AS DECIMAL(19,0)) * 0.000001",
}

var truncatedUnits = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

func timeFunctions() spellings {
	return spellings{
		operators.Extract: typed(func(c sqlgen.Call) (string, error) {
			unit, _ := c.Text(0)
			if timeParts[unit] == "" || !c.Args[1].Type.IsInstant() {
				return "", fmt.Errorf("it has no exact form for the %s of %s", unit, c.Args[1].Type)
			}
			atInfinity := "NULL"
			if unit == "year" || unit == "epoch" {
				atInfinity = failure(scalar.ErrOutOfRange, "the "+unit+" of an infinite date or timestamp is not a DECIMAL")
			}
			return expand(ifInfinite(c.Args[1].Type, atInfinity, timeParts[unit]), c.Args[1]), nil
		}),
		"isfinite": func(c sqlgen.Call) (string, error) {
			if !c.Args[0].Type.IsInstant() {
				return "", fmt.Errorf("it has no exact form for %s", c.Args[0].Type)
			}
			return expand("NOT "+isInfinite(c.Args[0].Type, "{0}"), c.Args[0]), nil
		},
		"date_trunc": typed(func(c sqlgen.Call) (string, error) {
			unit, _ := c.Text(0)
			if len(c.Args) > 2 {
				return "", errors.New("it has no exact form in a time zone")
			}
			if !slices.Contains(truncatedUnits, unit) || !c.Result.IsInstant() {
				return "", fmt.Errorf("it has no exact form for the unit %q of %s", unit, c.Result)
			}
			start := "date_trunc('" + unit + "', {0})"
			truncated := ifInfinite(operators.TimestampTZ, "{0}", inRange(dayOf(start), start))
			return expand(truncated, as(c.Args[1], operators.TimestampTZ)), nil
		}),
	}
}

func timeArithmetic(c sqlgen.Call) (string, error) {
	a, b := c.Args[0], c.Args[1]
	switch {
	case a.Type.Kind == operators.KindDate && b.Type.Kind == operators.KindDate:
		either := isInfinite(a.Type, "{0}") + " AND {1} IS NOT NULL OR " + isInfinite(b.Type, "{1}") + " AND {0} IS NOT NULL"
		days := unless(either, scalar.ErrTimeOutOfRange, "cannot subtract infinite dates", "datediff({0}, {1})")
		return expand(days, a, b), nil
	case a.Type.Kind == operators.KindDate && b.Type.IsInteger():
		// The decimal cannot overflow, so that the error is the one for dates.
		day := "CAST(unix_date({0}) AS DECIMAL(19,0)) " + string(c.Func) + " {1}"
		moved := inRange(day, "date_from_unix_date(CAST("+day+" AS INT))")
		return expand(ifInfinite(a.Type, "if({1} IS NULL, NULL, {0})", moved), a, b), nil
	case a.Type.IsInstant() && b.Type.Kind == operators.KindInterval && b.Literal != nil:
		span, ok := b.Literal.Value.(operators.Span)
		if !ok {
			return castTo("NULL", c.Result), nil
		}
		sign := int64(-1)
		if c.Func == operators.Add {
			sign = 1
		}
		return shifted(a, span, sign)
	default:
		return "", fmt.Errorf("it has no exact form for %s and %s", a.Type, b.Type)
	}
}

// To Spark, an infinite date or timestamp is only a very distant one. It compares and sorts as it should, but every
// computation must look for it.
func isInfinite(t operators.Type, value string) string {
	infinity := int64(scalar.InfiniteTimestamp)
	if t.Kind == operators.KindDate {
		infinity = scalar.InfiniteDate
	}
	return fmt.Sprintf("%s IN (%dL, -%[2]dL)", sinceEpoch(t, value), infinity)
}

// sinceEpoch returns the days of a date, or the microseconds of a timestamp.
func sinceEpoch(t operators.Type, value string) string {
	if t.Kind == operators.KindDate {
		return "unix_date(" + value + ")"
	}
	return strings.ReplaceAll(micros, "{0}", value)
}

// ifInfinite chooses between two templates by whether their first term is infinite.
func ifInfinite(t operators.Type, then, otherwise string) string {
	return "CASE WHEN " + isInfinite(t, "{0}") + " THEN " + then + " ELSE " + otherwise + " END"
}

// bySign chooses between two values by whether the first term of a template lies after 1970.
func bySign(t operators.Type, later, earlier string) string {
	return "if(" + sinceEpoch(t, "{0}") + " > 0, " + later + ", " + earlier + ")"
}

// castInstant converts between a date and a timestamp, whose infinities are different days.
func castInstant(from, to operators.Type) string {
	infinity := func(sign int64) string {
		if to.Kind == operators.KindDate {
			return fmt.Sprintf("date_from_unix_date(%d)", sign*scalar.InfiniteDate)
		}
		return castTo(fmt.Sprintf("timestamp_micros(%dL)", sign*scalar.InfiniteTimestamp), to)
	}
	return ifInfinite(from, bySign(from, infinity(1), infinity(-1)), castTo("{0}", to))
}

func dayOf(timestamp string) string { return "unix_date(CAST(" + timestamp + " AS DATE))" }

// inRange guards an instant whose day, counted from 1970, may be one that only Spark has.
func inRange(day, value string) string {
	return unless(fmt.Sprintf("%s NOT BETWEEN %d AND %d", day, scalar.FirstDay, scalar.LastDay),
		scalar.ErrTimeOutOfRange, scalar.ErrTimeOutOfRange.Error(), value)
}

// shifted adds an interval's months, days and time in turn, as PostgreSQL does.
func shifted(instant sqlgen.Term, by operators.Span, sign int64) (string, error) {
	if by.Months == math.MinInt32 || by.Days == math.MinInt32 || by.Micros == math.MinInt64 {
		return "", errors.New("the interval is too large")
	}
	parts := []struct {
		unit  string
		count int64
	}{{"MONTH", int64(by.Months)}, {"DAY", int64(by.Days)}, {"MICROSECOND", by.Micros}}
	for _, part := range parts {
		if part.count != 0 {
			sum := fmt.Sprintf("timestampadd(%s, %dL, {0})", part.unit, sign*part.count)
			instant = instant.With(expand(ifInfinite(instant.Type, "{0}", inRange(dayOf(sum), sum)), instant))
		}
	}
	return instant.Bare(), nil
}
