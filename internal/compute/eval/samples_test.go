package eval

import (
	"math/rand/v2"

	"github.com/wayang/wayang/operators"
)

// A sample is a function, the pools of its arguments, and how PostgreSQL spells it if not as a call or an operator.
type sample struct {
	name     string
	build    func(args ...operators.Expr) (operators.Expr, error)
	pools    []pool
	postgres string
	// PostgreSQL's result may differ in the last digit, or there is none.
	approximate, ownFunction bool
}

func call(f operators.Func, postgres string, pools ...pool) sample {
	build := func(args ...operators.Expr) (operators.Expr, error) { return operators.NewCall(f, args...) }
	return sample{name: string(f), build: build, pools: pools, postgres: postgres}
}

func samples() []sample {
	all := mathSamples()
	for _, group := range [][]sample{
		logicSamples(), numberSamples(), textSamples(), timeSamples(), calendarSamples(), listSamples(), castSamples(),
		jsonSamples(), arraySamples(), stringSamples(),
	} {
		all = append(all, group...)
	}
	return all
}

func logicSamples() []sample {
	all := []sample{
		call("and", "$1 AND $2 AND $3", booleans, booleans, booleans),
		call("or", "$1 OR $2 OR $3", booleans, booleans, booleans),
		call("not", "NOT $1", booleans),
		call("only_row", "(SELECT $1 FROM generate_series(1, greatest($2, 1)))", texts, counts),
	}
	pairs := [][2]pool{{integers, bigInts}, {prices, bigInts}, {prices, fractions}, {prices, doubles}, {dates, stamps}}
	for _, p := range allPools {
		pairs = append(pairs, [2]pool{p, p})
		hashed := call("row_hash", "", p, integers)
		hashed.ownFunction = true
		all = append(all, hashed, call("is null", "$1 IS NULL", p), call("in", "$1 IN ($2, $3, $4)", p, p, p, p),
			call("in", "$1 IN ($2, $3, $4)", p, p.literals(), p.literals(), p.literals()), call("nullif", "", p, p),
			call("coalesce", "", p, p, p), call("greatest", "", p, p, p), call("least", "", p, p, p), sample{
				name: "case", pools: []pool{booleans, p, booleans, p, p},
				postgres: "CASE WHEN $1 THEN $2 WHEN $3 THEN $4 ELSE $5 END",
				build: func(args ...operators.Expr) (operators.Expr, error) {
					whens := []operators.When{{Condition: args[0], Then: args[1]}, {Condition: args[2], Then: args[3]}}
					return operators.NewCase(whens, args[4])
				},
			}, sample{
				name: "between", pools: []pool{p, p, p}, postgres: "$1 > $2 AND $3 >= $1",
				build: func(args ...operators.Expr) (operators.Expr, error) {
					return operators.NewCall("and", operators.Predicate(">", args[0], args[1]),
						operators.Predicate(">=", args[2], args[0]))
				},
			})
	}
	for _, pair := range pairs {
		for _, f := range []operators.Func{"=", "<>", "<", "<=", ">", ">=", "is not distinct from"} {
			all = append(all, call(f, "$1 "+string(f)+" $2", pair[0], pair[1]))
		}
	}
	return all
}

func numberSamples() []sample {
	places := numbers("0|1|2|-1|-3|5").literals()
	all := []sample{
		call("&", "$1 & $2", bigInts, integers), call("|", "$1 | $2", bigInts, bigInts),
		call("/", "$1::bigint / $2", integers, integers), call("/", "$1 / $2", bigInts, bigInts),
		call("/", "$1 / $2", prices, fractions),
		call("/", "$1 / $2", reals, reals), call("/", "$1 / $2", doubles, doubles),
		call("sqrt", "", doubles), call("degrees", "", doubles), call("radians", "", doubles),
		call("exp", "", doubles), call("ln", "", doubles), call("power", "", doubles, factors),
		call("power", "", doubles, doubles), call("width_bucket", "", factors, factors, factors, counts),
	}
	for _, f := range []operators.Func{"+", "-", "*", "%"} {
		spelling := "$1 " + string(f) + " $2"
		all = append(all, call(f, "$1::bigint "+string(f)+" $2", integers, smallInts),
			call(f, spelling, bigInts, bigInts),
			call(f, spelling, prices, prices), call(f, spelling, prices, bigInts), call(f, spelling, wides, wides),
			call(f, spelling, fractions, prices), call(f, spelling, fractions, fractions))
		if f != "%" {
			all = append(all, call(f, spelling, reals, reals), call(f, spelling, doubles, doubles))
		}
	}
	for _, p := range numberPools {
		arg := "$1"
		if p.of.IsInteger() {
			arg = "$1::bigint"
		}
		all = append(all, call("negate", "-"+arg, p), call("abs", "abs("+arg+")", p), call("sign", "", p),
			call("ceil", "", p), call("floor", "", p))
		for _, f := range []operators.Func{"round", "trunc"} {
			all = append(all, call(f, "", p))
			if !p.of.IsFloat() {
				all = append(all, call(f, "", p, places))
			}
		}
	}
	all = append(all, call("round", "round($1::text::numeric, $2)", factors, places),
		call("trunc", "trunc($1::text::numeric, $2)", factors, places))
	for _, s := range []sample{
		call("cbrt", "", doubles), call("log10", "", doubles), call("sin", "", doubles), call("cos", "", doubles),
		call("tan", "", doubles), call("asin", "", doubles), call("acos", "", doubles), call("atan", "", doubles),
		call("atan2", "", doubles, doubles),
	} {
		s.approximate = true
		all = append(all, s)
	}
	return all
}

func textSamples() []sample {
	const unicodeCase = `$1 COLLATE "C.utf8"`
	flags := words("|i|ic|z")
	all := []sample{
		call("||", "$1 || $2", texts, texts), call("||", "$1 || $2", blobs, blobs),
		call("||", "$1 || $2", texts, prices),
		call("like", "$1 LIKE $2", texts, likePatterns), call("ilike", unicodeCase+" ILIKE $2", texts, likePatterns),
		call("md5", "", blobs), call("octet_length", "", blobs),
		call("chr", "", numbers("0|65|233|26085|55296|1114112|-1")),
		call("substring", "", texts, integers, integers), call("substring", "", texts, counts, counts),
		call("split_part", "", texts, words("|,|a|ab|本"), counts), call("replace", "", texts, words("|a|ab|本"), texts),
		call("lpad", "", texts, counts, texts), call("rpad", "", texts, counts, texts),
		call("translate", "", texts, texts, texts), call("concat_ws", "", texts, texts, texts, texts),
		call("regexp_like", "", texts, regexPool, flags),
		call("regexp_count", "regexp_count($1, $2, 1, $3)", texts, regexPool, flags),
		call("regexp_replace", "", texts, regexPool, words(`|X|<\&>|\2\1|\\1|\q$1\`), words("|g|gi")),
		call("regexp_extract", "regexp_substr($1, $2, 1, 1, '', $3)", texts, words("(a)(b)|(x)?(a)"),
			numbers("0|1|2|-1")),
		call("regexp_split_to_array", "", texts, words(`|,|a*|\s+|b|(`)),
	}
	for _, f := range []operators.Func{"upper", "lower", "initcap"} {
		all = append(all, call(f, string(f)+"("+unicodeCase+")", texts))
	}
	for _, f := range []operators.Func{
		"reverse", "md5", "btrim", "ltrim", "rtrim", "char_length", "octet_length", "ascii",
	} {
		all = append(all, call(f, "", texts))
	}
	for _, f := range []operators.Func{"btrim", "ltrim", "rtrim", "strpos", "starts_with"} {
		all = append(all, call(f, "", texts, texts))
	}
	for _, f := range []operators.Func{"left", "right", "substring", "repeat"} {
		all = append(all, call(f, "", texts, counts))
	}
	return all
}

func timeSamples() []sample {
	const clockUnits = "microsecond|millisecond|second|minute|hour|"
	const spanUnits = "day|month|quarter|year|decade|century|millennium|"
	const dateUnits = spanUnits + "week|dow|isodow|doy|isoyear|"
	extracts := func(units string, p pool) sample {
		return call("extract", "pg_catalog.extract($1, $2)", words(units+"epoch").literals(), p)
	}
	all := []sample{
		call("+", "$1 + $2", dates, integers), call("-", "$1 - $2", dates, counts), call("-", "$1 - $2", dates, dates),
		call("+", "$1 + $2", dates, clocks), call("-", "$1 - $2", clocks, clocks), call("-", "$1 - $2", stamps, stamps),
		call("-", "$1 - $2", zoned, zoned), call("*", "$1 * $2", spans, factors), call("/", "$1 / $2", spans, factors),
		call("negate", "-$1", spans),
		// PostgreSQL 15 takes infinity for a day in the year 294277 here, and gives a meaningless age.
		call("age", "", poolOf(operators.Timestamp, instants), poolOf(operators.Timestamp, instants)),
		extracts(dateUnits, dates), extracts(clockUnits+dateUnits, stamps), extracts(clockUnits+dateUnits, zoned),
		extracts(clockUnits, clocks), extracts(clockUnits+spanUnits, spans),
		call("make_date", "", numbers("2024|1900|0|-1|-4714"), numbers("0|2|12|13"), numbers("0|1|29|31")),
		call("make_timestamp", "", numbers("2024|-5"), numbers("2"), numbers("29"), numbers("0|23|24|-1"),
			numbers("0|59|60"), poolOf(operators.Double, "0|59.9999999|60|60.5|1.25|-1|NaN")),
		call("to_timestamp", "", poolOf(operators.Double, "0|-0.5|0.0000005|1700000000.123456|1e13|-1e12|NaN")),
		call("to_timestamp", "", timeInputs, inputFormats), call("to_date", "", timeInputs, inputFormats),
	}
	for _, p := range []pool{dates, stamps, zoned, clocks, spans} {
		all = append(all, call("+", "$1 + $2", p, spans), call("-", "$1 - $2", p, spans))
	}
	for _, p := range []pool{stamps, zoned} {
		all = append(all, call("date_trunc", "", words(clockUnits+spanUnits+"week").literals(), p),
			call("date_trunc", "", words(clockUnits+spanUnits+"week").literals(), p, zones),
			call("timezone", "", zones, p), call("to_char", "", p, outputFormats))
	}
	return all
}

func listSamples() []sample {
	const series = "CASE WHEN num_nulls($1, $2, $3) = 0 THEN ARRAY(SELECT generate_series($1, $2, $3)) END"
	nearby := poolOf(operators.Timestamp, "2024-01-31|2024-05-31|2024-02-02 12:00")
	return []sample{
		call("array", "ARRAY[$1, $2]", texts, texts), call("array", "ARRAY[$1, $2]", integers, wides),
		call("cardinality", "", intLists), call("subscript", "$1[$2]", textLists, counts),
		call("array_contains", "$2 = ANY ($1)", intLists, integers),
		call("array_contains", "$2 = ANY ($1)", textLists, texts),
		call("array_to_string", "", textLists, texts), call("string_to_array", "", texts, words("|,|ab|本")),
		call("generate_series", series, counts, counts, counts),
		call("generate_series", series, nearby, nearby, poolOf(operators.Interval, "0|1 mon|-1 mon|500 hours")),
	}
}

func castSamples() []sample {
	var all []sample
	for _, target := range allPools {
		for _, from := range allPools {
			if from.of.Kind == operators.KindText {
				from = castInput(target.of)
			}
			if _, err := operators.NewCast(operators.NullOf(from.of), target.of, false); err != nil {
				continue
			}
			for _, try := range []bool{false, true} {
				s := sample{name: "cast to " + target.of.String(), pools: []pool{from}, postgres: "$1"}
				s.ownFunction = try
				s.build = func(args ...operators.Expr) (operators.Expr, error) {
					return operators.NewCast(args[0], target.of, try)
				}
				if from.of.Kind == operators.KindBoolean && target.of.IsInteger() {
					s.postgres = "$1::int"
				} else if from.of.IsInteger() && target.of.Kind == operators.KindBoolean {
					s.postgres = "$1 <> 0"
				}
				all = append(all, s)
			}
		}
	}
	return all
}

func castInput(to operators.Type) pool {
	switch {
	case to.IsInteger():
		return castInputs[operators.KindBigInt]
	case to.IsFloat():
		return castInputs[operators.KindDouble]
	case to.IsInstant():
		return castInputs[operators.KindTimestamp]
	case to.Kind == operators.KindText || to.IsNested():
		return texts
	default:
		return castInputs[to.Kind]
	}
}

// rows returns every combination of the pools' values, or a seeded choice of them if there are too many.
func (s sample) rows(most int) [][]operators.Value {
	values, combinations := make([][]operators.Value, len(s.pools)), 1
	for i, p := range s.pools {
		for _, text := range p.texts {
			values[i] = append(values[i], parse(p.of, text))
		}
		if !p.literal || s.name == "in" {
			values[i] = append(values[i], nil)
		}
		combinations *= len(values[i])
	}
	random := rand.New(rand.NewPCG(1, uint64(combinations)))
	rows := make([][]operators.Value, min(most, combinations))
	for n := range rows {
		choice := n
		if combinations > most {
			choice = random.IntN(combinations)
		}
		for _, of := range values {
			rows[n], choice = append(rows[n], of[choice%len(of)]), choice/len(of)
		}
	}
	return rows
}

// over builds the expression with the row's values as literals, except where a column is given.
func (s sample) over(row []operators.Value, columns map[int]operators.Column) operators.Expr {
	args := make([]operators.Expr, len(row))
	for i, value := range row {
		args[i] = &operators.Literal{Of: s.pools[i].of, Value: value}
		if column, ok := columns[i]; ok {
			args[i] = column.Ref()
		}
	}
	return must(s.build(args...))
}
