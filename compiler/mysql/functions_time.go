package mysql

import (
	"strings"

	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/operators"
)

// daysBefore1970 is TO_DAYS('1970-01-01').
const daysBefore1970 = "719528"

func timeRules() map[string]body {
	return map[string]body{
		"now, sysdate, current_timestamp, localtime, localtimestamp(int?)": clock("localtimestamp", datetimeClass),

		"curdate, current_date()":     defined("current_date"),
		"curtime, current_time(int?)": clock("localtimestamp", timeClass),
		"utc_timestamp(int?)":         clock("", datetimeClass),
		"utc_date()":                  clock("", dateClass),
		"utc_time(int?)":              clock("", timeClass),

		"date(date)":                unchanged,
		"time(time)":                unchanged,
		"timestamp(datetime)":       unchanged,
		"year(moment)":              defined("year($1)"),
		"cast as year(any)":         castToYear,
		"quarter(moment)":           defined("quarter($1)"),
		"month(moment)":             defined("month($1)"),
		"day, dayofmonth(moment)":   defined("day($1)"),
		"dayofweek(moment)":         defined("extract(dow FROM $1)::integer + 1"),
		"weekday(moment)":           defined("extract(isodow FROM $1)::integer - 1"),
		"dayofyear(moment)":         defined("extract(doy FROM $1)::integer"),
		"weekofyear(moment)":        defined("week($1)"),
		"week(date, int?)":          week,
		"yearweek(date)":            computed("yearweek"),
		"yearweek(date, int)":       yearAndWeek,
		"dayname(datetime)":         defined("dayname($1)"),
		"monthname(datetime)":       defined("monthname($1)"),
		"last_day(datetime)":        defined("last_day($1)"),
		"hour(any)":                 clockField("hour"),
		"minute(any)":               clockField("minute"),
		"second(any)":               clockField("second"),
		"microsecond(any)":          clockField("microsecond"),
		"extract(text, any)":        extract,
		"to_days(date)":             defined("$1 - DATE '1970-01-01' + " + daysBefore1970),
		"to_seconds(datetime)":      defined("floor(extract(epoch FROM $1))::bigint + 86400 * " + daysBefore1970),
		"time_to_sec(time)":         defined("trunc(extract(epoch FROM $1))::bigint"),
		"unix_timestamp(any?)":      unixTimestamp,
		"from_unixtime(any, text?)": fromUnixTime,
		"sec_to_time(any)":          secondsAsTime,
		"maketime(int, int, any)":   makeTime,
		"period_add(int, int)":      computed("period_add"),
		"period_diff(int, int)":     computed("period_diff"),
		"from_days(int)": defined("CASE WHEN $1 BETWEEN 366 AND 3652424 " +
			"THEN DATE '1970-01-01' + ($1 - " + daysBefore1970 + ") END"),
		"makedate(int, int)": defined("CASE WHEN $1 BETWEEN 0 AND 9999 AND $2 BETWEEN 1 AND 3652424 THEN nullif(least(" +
			"make_date($1 + CASE WHEN $1 < 70 THEN 2000 WHEN $1 < 100 THEN 1900 ELSE 0 END, 1, 1) + ($2 - 1), " +
			"DATE '10000-01-01'), DATE '10000-01-01') END"),
		"convert_tz(datetime, text, text)": func(b *builder, args []value) value {
			return b.kernel("convert_tz", append(args, textValue(b.systemZone))...).showing(args[0].places)
		},

		"date_format(moment, text)": formatDatetime,
		"time_format(time, text)":   computed("time_format"),
		"str_to_date(text, text)":   parseFormatted,
		"get_format(text, text)":    standardFormat,
	}
}

// clock gives the statement's time, cut to the digits that are asked for. Without a definition, it is that of UTC.
func clock(definition string, as class) body {
	return func(b *builder, args []value) value {
		now, _ := b.Clock()
		micros := now.UnixMicro()
		if definition != "" {
			micros, _ = constantAs[int64](b, b.sql(definition))
		}
		places := b.size(args, 0, 0, mostFraction)
		unit, _ := constantAs[int64](b, b.power10(mostFraction-places))
		cut := plain(&operators.Literal{Of: operators.Timestamp, Value: micros - micros%max(unit, 1)})
		return b.folded(b.as(as, cut.showing(places)))
	}
}

func castToYear(b *builder, args []value) value {
	if !args[0].class().hasDate() {
		return b.unsupported("a cast to YEAR of anything but a date")
	}
	return b.sql("year($1)", b.moment(args[0]))
}

// weeksByMode has the modes that need no kernel: weeks from Sunday with a week 0, and those of ISO 8601.
var weeksByMode = map[int64]string{
	0: "(extract(doy FROM $1)::integer + 6 - extract(dow FROM $1)::integer) / 7",
	3: "week($1)",
}

func week(b *builder, args []value) value {
	mode := intValue(b.weekMode)
	if len(args) > 1 {
		mode = b.sql("coalesce($1, 0)", args[1])
	}
	if n, isKnown := constantAs[int64](b, mode); isKnown && weeksByMode[n] != "" {
		return b.sql(weeksByMode[n], args[0])
	}
	return b.kernel("week", args[0], mode)
}

func yearAndWeek(b *builder, args []value) value {
	return b.kernel("yearweek", args[0], b.sql("coalesce($1, 0)", args[1]))
}

// clockFields has each field's definition for a datetime, and for the microseconds of a time without its sign.
var clockFields = map[string][2]string{
	"hour":        {"hour($1)", "$1 / 3600000000"},
	"minute":      {"minute($1)", "$1 / 60000000 % 60"},
	"second":      {"second($1)", "$1 / 1000000 % 60"},
	"microsecond": {"extract(microsecond FROM $1)::bigint % 1000000", "$1 % 1000000"},
}

func clockField(unit string) body {
	return func(b *builder, args []value) value {
		if args[0].class().hasDate() {
			return b.sql(clockFields[unit][0], b.datetime(args[0]))
		}
		return b.sql(clockFields[unit][1], b.call("abs", b.micros(b.time(args[0]))))
	}
}

// micros returns the length of a time, or of the difference of two datetimes.
func (b *builder) micros(interval value) value {
	return b.sql("(extract(epoch FROM $1) * 1000000)::bigint", interval)
}

// extract writes the fields of a compound unit one after another, as in 202601 for YEAR_MONTH.
func extract(b *builder, args []value) value {
	unit, _ := constantAs[string](b, args[0])
	v, fields := args[1], kernel.FieldsOfUnit(unit)
	if _, isSimple := kernel.UnitLength(unit); isSimple {
		fields = []string{unit}
	}
	if fields == nil {
		return b.errorf("%q is not a unit of time", unit)
	}
	if len(fields) > 1 && fields[0] == "day" && !v.class().hasDate() {
		return b.unsupported("this unit for anything but a date")
	}
	var digits value
	for i, field := range fields {
		part := rules()[field][0].apply(b, []value{v})
		switch {
		case i == 0:
			digits = part
		case field == "microsecond":
			digits = b.sql("$1 * 1000000 + $2", digits, part)
		default:
			digits = b.sql("$1 * 100 + $2", digits, part)
		}
	}
	if _, isOfClock := clockFields[fields[0]]; isOfClock && !v.class().hasDate() {
		return b.sql("$1 * sign($2)::bigint", digits, b.micros(b.time(v)))
	}
	return digits
}

// lastUnixTime is the last second that MySQL converts, in the year 3001.
const lastUnixTime = "32536771199"

func unixTimestamp(b *builder, args []value) value {
	if len(args) == 0 {
		now, _ := b.Clock()
		return intValue(now.Unix())
	}
	instant := args[0]
	if !instant.Type().HasZone() || instant.Type().HasNanos() {
		local := b.datetime(instant)
		instant = local
		if b.zone() != "" {
			instant = b.kernel("as instant", local, textValue(b.zone())).showing(local.places)
		}
	}
	seconds := b.sql("extract(epoch FROM $1)", instant)
	seconds = b.sql("CASE WHEN $1 < 1 OR $1 >= "+lastUnixTime+" + 1 THEN 0 ELSE $1 END", seconds)
	if args[0].class().isTemporal() {
		return b.cast(seconds, exactType(instant.places))
	}
	return b.cast(b.sql("CASE WHEN $1 IS NOT NULL THEN coalesce($2, 0) END", args[0], seconds), exactType(instant.places))
}

// secondsOf returns an exact number of seconds, and how many of its places a time shows.
func (b *builder) secondsOf(v value) (seconds value, places int) {
	if v.class().isTemporal() {
		v = b.number(v)
	}
	return b.decimal(v), fractionOf(v)
}

func fromUnixTime(b *builder, args []value) value {
	seconds, places := b.secondsOf(args[0])
	// Whole seconds and their fraction are added apart, since a DOUBLE cannot hold all the digits of both.
	definition := "to_timestamp($1::double)::timestamp"
	if seconds.class() != integerClass {
		definition = "to_timestamp(floor($1)::double)::timestamp + " +
			"INTERVAL '1 microsecond' * round($1 % 1 * 1000000)::bigint"
	}
	local := b.sql("CASE WHEN $1 >= 0 AND $1 < "+lastUnixTime+" + 1 THEN "+definition+" END", seconds).showing(places)
	if len(args) == 2 {
		return formatDatetime(b, []value{local, args[1]})
	}
	if seconds.heldPlaces > places {
		return b.withFraction(local.showing(mostFraction), places)
	}
	return local
}

func secondsAsTime(b *builder, args []value) value {
	seconds, places := b.secondsOf(args[0])
	micros := b.sql("($1 * 1000000)::bigint", seconds)
	return b.withFraction(b.kernel("micros as time", micros), places)
}

func makeTime(b *builder, args []value) value {
	seconds, places := b.secondsOf(args[2])
	micros := b.sql("CASE WHEN $2 BETWEEN 0 AND 59 AND $3 >= 0 AND $3 < 60 THEN CASE WHEN $1 < 0 THEN -1 ELSE 1 END * "+
		"((abs($1) * 3600 + $2 * 60 + $3) * 1000000)::bigint END", args[0], args[1], seconds)
	return b.withFraction(b.kernel("micros as time", micros), places)
}

// templateFields has the field of to_char for each specifier that has one.
var templateFields = map[byte]string{
	'Y': "YYYY", 'y': "YY", 'm': "MM", 'c': "FMMM", 'M': "FMMonth", 'b': "Mon", 'd': "DD", 'e': "FMDD", 'j': "DDD",
	'W': "FMDay", 'a': "Dy", 'x': "IYYY", 'v': "IW", 'H': "HH24", 'k': "FMHH24", 'h': "HH12", 'I': "HH12", 'l': "FMHH12",
	'i': "MI", 'S': "SS", 's': "SS", 'f': "US", 'p': "AM", 'T': "HH24:MI:SS", 'r': "HH12:MI:SS AM",
}

// templateOf restates a format for to_char, which databases have too.
func templateOf(format string) (template string, ok bool) {
	var out strings.Builder
	for format != "" {
		literal, rest, hasField := strings.Cut(format, "%")
		if strings.ContainsAny(literal, `"\`) || hasField && (rest == "" || templateFields[rest[0]] == "") {
			return "", false
		}
		if strings.Trim(literal, "-/:. ") != "" || literal == "" && out.Len() > 0 {
			literal = `"` + literal + `"`
		}
		out.WriteString(literal)
		if hasField {
			out.WriteString(templateFields[rest[0]])
			rest = rest[1:]
		}
		format = rest
	}
	return out.String(), out.Len() > 0
}

func formatDatetime(b *builder, args []value) value {
	format, _ := constantAs[string](b, args[1])
	if template, ok := templateOf(format); ok {
		return b.sql("to_char($1, $2)", b.datetime(args[0]), textValue(template))
	}
	return b.kernel("date_format", args...)
}

// parseFormatted gives a date, a time or both, whichever a constant format has.
func parseFormatted(b *builder, args []value) value {
	format, isKnown := constantAs[string](b, args[1])
	if !isKnown {
		return b.kernel("str_to_date", args...)
	}
	places := 0
	if kernel.HasSpecifier(format, "f") {
		places = mostFraction
	}
	switch {
	case !kernel.HasSpecifier(format, kernel.ClockSpecifiers):
		return b.date(b.kernel("str_to_date", args...))
	case !kernel.HasSpecifier(format, kernel.DateSpecifiers):
		return b.kernel("str_to_date of time", args...).showing(places)
	default:
		return b.kernel("str_to_date", args...).showing(places)
	}
}

// standardFormats has each standard's formats of a date, of a time, and of both.
var standardFormats = map[string][3]string{
	"usa":      {"%m.%d.%Y", "%h:%i:%s %p", "%Y-%m-%d %H.%i.%s"},
	"eur":      {"%d.%m.%Y", "%H.%i.%s", "%Y-%m-%d %H.%i.%s"},
	"iso":      {"%Y-%m-%d", "%H:%i:%s", "%Y-%m-%d %H:%i:%s"},
	"jis":      {"%Y-%m-%d", "%H:%i:%s", "%Y-%m-%d %H:%i:%s"},
	"internal": {"%Y%m%d", "%H%i%s", "%Y%m%d%H%i%s"},
}

func standardFormat(b *builder, args []value) value {
	kind, _ := constantAs[string](b, args[0])
	standard, _ := constantAs[string](b, args[1])
	i, isKind := map[string]int{"date": 0, "time": 1, "datetime": 2, "timestamp": 2}[kind]
	formats, isStandard := standardFormats[strings.ToLower(standard)]
	if !isKind || !isStandard {
		return b.unsupported("this form of GET_FORMAT")
	}
	return textValue(formats[i])
}
