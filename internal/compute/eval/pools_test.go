package eval

import (
	"strings"

	"github.com/wayang/wayang/operators"
)

// A pool is awkward values of one type, in their text form. Every pool also yields NULL.
type pool struct {
	of      operators.Type
	texts   []string
	literal bool // the function takes only a literal here
}

func poolOf(t operators.Type, texts string) pool {
	return pool{of: t, texts: strings.Split(texts, "|")}
}
func words(texts string) pool   { return poolOf(operators.Text, texts) }
func numbers(texts string) pool { return poolOf(operators.Integer, texts) }

func (p pool) literals() pool {
	p.literal = true
	return p
}

// parse reads a list as its elements between semicolons.
func parse(t operators.Type, text string) operators.Value {
	if text == "NULL" {
		return nil
	}
	if t.Kind != operators.KindList {
		return must(operators.ParseValue(t, text))
	}
	elements := []operators.Value{}
	for _, element := range strings.FieldsFunc(text, func(c rune) bool { return c == ';' }) {
		elements = append(elements, parse(t.Element(), element))
	}
	return elements
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	nines    = "99999999999999999999999999999999999999"
	instants = "2024-01-31 13:45:10.123456|2024-02-29|2024-03-10 02:30|2024-11-03 01:30|2024-12-31 23:59:59.999999|" +
		"1969-12-31 23:59:59.5|1970-01-01|2000-01-01 12:00|2021-01-03 00:00:01|2023-03-26 02:30|2023-10-29 02:30|" +
		"0001-01-01|0001-12-31 12:13 BC|0101-03-22 BC|1900-03-01 11:00|2052-07-12 09:05:03.04|12345-06-23 01:02:03"
	infinities = "|infinity|-infinity"
)

var (
	booleans  = poolOf(operators.Boolean, "true|false")
	smallInts = poolOf(operators.SmallInt, "0|1|-1|7|32767|-32768")
	integers  = numbers("0|1|-1|2|7|-7|1000|32768|2147483647|-2147483648")
	counts    = numbers("0|1|2|3|5|9|-1|-2|-9")
	bigInts   = poolOf(operators.BigInt, "0|1|-1|3|-10|2147483648|3037000500|-3037000499|9007199254740993|"+
		"4611686018427387904|9223372036854775807|-9223372036854775808")
	prices = poolOf(operators.Decimal(15, 2), "0|0.07|0.5|-0.5|1|-2.5|2.49|10.1|-155.55|32767.5|9999999999999.99")
	wides  = poolOf(operators.Decimal(38, 0), "0|1|-3|9223372036854775807|9223372036854775808|-9223372036854775809|"+
		"10000000000000000000|123456789012345678901234567|"+nines+"|-"+nines)
	fractions = poolOf(operators.Decimal(30, 18), "0|1e-18|-0.5|0.1|1.005|-9.223372036854775808|123456789.987654321|"+
		"0.9007199254740993|999999999999.999999999999999999")
	reals   = poolOf(operators.Real, "0|-0|1|-1.5|2.5|0.1|16777216|1234567|1e-4|3e38|1e-44|NaN|Infinity|-Infinity")
	doubles = poolOf(operators.Double, "0|-0|1|-1|2|0.5|-0.8|2.5|-3.5|0.1|10|1000|27|0.999999|1.005|709.5|-740|1e15|"+
		"123456.789|2147483647.5|9223372036854775807|1e-5|1e300|-1e308|1e-300|5e-324|NaN|Infinity|-Infinity")
	factors = poolOf(operators.Double, "0|1|-1|2|0.5|-0.3|1.7|3|7|1000.001|1e300|NaN")
	texts   = words("|a|A|b|a |  a b  |ab|aab|abab|a,b,,c,|,|Émile zola|émile|日本語|本|" +
		"50%_off|O'Neil|C:\\tmp|x\ny|3rd-ÄRA")
	blobs  = poolOf(operators.Bytes, `|a|\x00|\x00ff|\xff`)
	dates  = poolOf(operators.Date, instants+infinities)
	stamps = poolOf(operators.Timestamp, instants+infinities)
	zoned  = poolOf(operators.TimestampTZ, instants+infinities)
	clocks = poolOf(operators.Time, "00:00|13:45:10.123456|23:59:59.999999|24:00|00:00:00.5")
	spans  = poolOf(operators.Interval, "0|1 day|24 hours|1 mon|30 days|-1 mon|1 year 2 mons 3 days 04:05:06.7|"+
		"-13 mons 40 days -25:00:00.000001|1 us|1234 years|-7 mons")
	intLists  = poolOf(operators.List(operators.Integer), "|1|1;2|2;1;7|NULL|1;NULL|32768")
	textLists = poolOf(operators.List(operators.Text), `|a|a;b|1;2|a b;NULL;null|{;";\;,`)

	numberPools = []pool{smallInts, integers, bigInts, prices, wides, fractions, reals, doubles}
	allPools    = append([]pool{
		booleans, texts, blobs, dates, stamps, zoned, clocks, spans, intLists, textLists,
	}, numberPools...)

	likePatterns = words(`|%|_|a|a%|%a|%b%|a_|_a%|%a_b%|%a%b|a%a|%ab%ab%|___|%_本_|%\%%|%\__ff|C:\\%|É%|%_%_|\a%|x_y`)
	regexPool    = words(`a|^a|b$|a+|(a)(b)|(x)?a|[[:space:]]+|,|本|\d|(`)
	zones        = words("UTC|America/New_York|Europe/Berlin|europe/berlin|Asia/Kolkata|Pacific/Chatham|EST|CET|pdt|" +
		"UTC+3|-05:30|+2|Etc/GMT-14|Mars/Olympus|Local")
	outputFormats = words(`|YYYY-MM-DD HH24:MI:SS.US|yyy yy y IYYY IY IW ID IDDD|Month MONTH month Mon MON mon RM rm|` +
		`Day DAY day Dy DY dy D DDD W WW Q CC J|HH HH12 AM pm A.M. p.m. BC ad B.C. a.d.|` +
		`FMMonth FMDDth, FMYYYY FMHH12|` +
		`DDTH DDDth MS FF1 FF2 FF5 FMMS SSSS SSSSS|"Year:" YYYY\"T"a\"b" 日|TZ tz OF TZH:TZM|FM-DD fmDay`)
	timeInputs = words("2024-02-29|2023-02-29|20240229|24-2-9|2024/02/29 13:45:10.5| 2024 - 02 - 29|5 Dec 2000|" +
		"05 december 99|2024-02-29T01:02:03 -05:30|12:30 AM|1:05 pm|13:05 pm|" +
		"2024 366|2023 366|0044-03-15 BC|x||2024-13-01")
	inputFormats = words(`YYYY-MM-DD|YYYYMMDD|YY-MM-DD|YYYY-MM-DD HH24:MI:SS.MS|DD Mon YYYY|DD Month YY|HH12:MI AM|` +
		`YYYY-MM-DD"T"HH24:MI:SS TZH:TZM|YYYY DDD|YYYY-MM-DD BC|YYYY YYYY`)
)

// castInputs is text to cast to each kind of type, well formed or not.
var castInputs = map[operators.Kind]pool{
	operators.KindBoolean: words("t|TRUE| yes |n|of|o|on|1|0|2||truer"),
	operators.KindBigInt: words("0|-0|+7| 12 |1.0|1e3||-|1 2|0x10|1_000|32768|-2147483649|9223372036854775808|" +
		"-9223372036854775808|\u00a01"),
	operators.KindDecimal: words("0|.5|5.|.|-0.005|0.004|1e2|1E-2|1e|+1.5| 2 |1,5||9999999999999.995|" +
		"1e-30|1e38|1e37|--1|" +
		nines + ".5|0e99|0.000000000000000000500"),
	operators.KindDouble: words("0|-0|.5|5.|1e23|1e309|1e-400|1e39|1e-46|4.9e-324|nan|-inf|+Infinity|in|1_0| 1 ||e5|" +
		"1.17549435e-38|9007199254740993|8.41e21|5e22|0.0001|100000|1000000|123456789012345678|-nan"),
	operators.KindBytes: words(`|abc|é|\x|\x0aFF|\x0|\x 0a ff|\xzz|a\\b|\101\377|\400|a\`),
	operators.KindTimestamp: words("2024-02-29|2023-02-29|2024-2-9|2024-02-29T13:45|2024-02-29 24:00|" +
		"2024-02-29 24:00:01|" +
		"2024-02-29 23:59:60|2024-02-29 1:2:3.9999995|2024-02-29 10:00:00.0000005Z|2024-02-29 01:00+05:30|" +
		"2024-02-29 23:00 -0800|2024-02-29 10:00 UTC|0000-01-01|0001-02-29 BC|4714-11-24 BC|" +
		"4714-11-23 BC| 2024-01-01 ||" +
		"2024-13-01|2024-01-01 10:60|20240229|2024/02/29|2024-02-29  10:00|2024-02-29t10:00z|294246-12-31 23:59:59|" +
		"2024-02-29 1:05 PM|2024-02-29 12:05am|2024-02-29 13:05 PM|2024-02-29 10:00:00+00 bc|2024-02-29 10"),
	operators.KindTime: words("0:0|13:45|24:00|24:00:00.1|23:59:60|23:59:59.9999999|1:2:3.5|25:00||noon|1:05 pm|" +
		"12:00 AM|1:2.5"),
	operators.KindInterval: words("1|1.5|1 day|-1.5 days|1.5 months|1.55 years|0.3 weeks|2h30m|1 2:03|1:2:3.5|-1:30|" +
		"1 day -1:00|@ 1 year 2 mons ago|P1Y2M3DT4H5M6.5S|PT1M|P1W|P|100:00|1.5 us|2.5 ms|3 centuries|" +
		"1 fortnight||day|" +
		"2147483648 days|-2147483648 days|178956971 years|1-2|-1-2 3 4:05:06|1 day 1 day|1:2.5|" +
		"P1|P1.5|PT1|PT1.5|PT10:30|PT10:30.5|P0001-02|P0001-02-03|P0001-02-03T04:05:06.5|P00010203T040506|P1DT040506|" +
		"PT2562047788.0152155019444|PT-2562047788.0152155022222|PT2562047789|P-1Y-2.5M|P1Y2|P1H|PT1D|P1DT|P1Y1Y|" +
		"9223372036854775807 us|- 1 day|.5 hours|1:60|1 day, 2 hours"),
}
