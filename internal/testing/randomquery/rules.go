package randomquery

import (
	"slices"
	"strings"
	"unicode"
)

// rule is an operator or a function.
type rule struct {
	result kind
	args   string // a [kind] or a letter of [constants] for each
	form   text
	// measure completes the result's shape. It reports false if the operation could fail on such arguments.
	measure func(result *shape, args []value) bool
}

// readsColumnsOf reports whether a scope has a column of the kind of some argument.
func (r rule) readsColumnsOf(s scope) bool {
	return slices.ContainsFunc(s.own, func(v value) bool { return strings.IndexByte(r.args, byte(v.kind)) >= 0 })
}

// constants are the arguments that are picked from a list.
var constants = map[byte][]string{
	'n': words("0|1|2|3|5|(-1)|(-2)"),
	'N': words("0|1|2|3"),
	'P': words("1|2|3|7"),
	'c': words("'a'|' '|','|'ab'|'é'|''|'%'"),
	'p': words(`'a%'|'%a%'|'_'|'%'|''|'A_'|'%\%'|'a\_b'|'é%'|'%本%'|'%\\%'|'__'|'%B'|'a'`),
	'r': {`'^a'`, `'[a-z]$'`, `'^.$'`, `'a|B'`, `'^[0-9]+$'`, `'\.'`, `'(ab)+'`, `'é'`},
	'u': words("'year'|'quarter'|'month'|'week'|'day'|'hour'|'minute'|'second'"),
	'e': words("year|quarter|month|week|day|dow|isodow|doy|isoyear|century|decade"),
	'v': words("'1 month'|'1 year'|'-1 month'|'1 day'|'36 hours'|'1 month 1 day'|'-0.5 seconds'"),
	'z': words("'UTC'|'America/New_York'|'Asia/Kolkata'|'Pacific/Chatham'"),
	'm': words("'YYYY-MM-DD'|'HH24:MI:SS'|'Mon DD, YYYY'|'IYYY-IW'"),
	'l': words("'sad'|'ok'|'Happy'|'a b'"),
	'k': words("'a'|'b'|'k'|'ab'|0|1|(-1)"),
	'g': words("'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'|'{7fffffffffffffffffffffffffffffff}'"),
	'j': words(`'{"a": 1.0}'|'[1]'|'"a"'|'{}'|'{"a": [{"k": 10}]}'|'{"ab": {"a": ["é"]}}'|'[[10], "a"]'`),
	'o': {"=", "<>", "<", ">="},
}

func same(result kind, args, form string, measure func(*shape, []value) bool) rule {
	return rule{result, args, text{form, form}, measure}
}

func differs(result kind, args, wayang, postgres string, measure func(*shape, []value) bool) rule {
	return rule{result, args, text{wayang, postgres}, measure}
}

// divided returns a rule in whose form Q is the quotient of the two arguments, a NUMERIC. Its digits depend on their
// scales, so the reference gives each value the scale of its column.
func divided(result kind, args, form string, measure func(*shape, []value) bool) rule {
	quoted := func(quotient string) string { return strings.ReplaceAll(form, "Q", quotient) }
	return differs(result, args, quoted("(#0 / nullif(#1, 0))"),
		quoted("(round(#0, #2) / nullif(round(#1, #3), 0))"), measure)
}

// The measures.

func total(*shape, []value) bool { return true }
func fails(*shape, []value) bool { return false }

func sized(size, scale int) func(*shape, []value) bool {
	return func(s *shape, _ []value) bool {
		s.size, s.scale = size, scale
		return true
	}
}

func likeFirst(s *shape, args []value) bool {
	*s = args[0].shape
	s.narrow = false
	return s.kind != integer || s.safe()
}

func added(s *shape, args []value) bool {
	a, b := args[0], args[len(args)-1]
	s.size, s.scale, s.endless = max(a.size, b.size)+1, max(a.scale, b.scale), a.endless || b.endless
	if s.kind == float {
		s.size += 17 // a difference can be that much smaller than its operands
	}
	return s.safe()
}

func multiplied(s *shape, args []value) bool {
	a, b := args[0], args[1]
	s.size, s.scale, s.endless = a.size+b.size, a.scale+b.scale, a.endless || b.endless
	if s.kind == float {
		s.size += s.scale
	}
	return s.safe()
}

func roundedTo(scale int) func(*shape, []value) bool {
	return func(s *shape, args []value) bool {
		s.size, s.scale = args[0].size+1, scale
		return s.safe() && !args[0].endless
	}
}

func converted(s *shape, args []value) bool {
	s.size, s.dyadic = args[0].size+args[0].scale, args[0].kind == integer && args[0].size <= 5
	return true
}

func under(size int) func(*shape, []value) bool {
	return func(s *shape, args []value) bool {
		s.size = size
		return args[0].size < size
	}
}

func isEndlessTime(v value) bool { return v.kind.isTime() && v.endless }

// ofFinite is the measure of an operation that fails for an infinite date or timestamp.
func ofFinite(measure func(*shape, []value) bool) func(*shape, []value) bool {
	return func(s *shape, args []value) bool {
		isEndless := slices.ContainsFunc(args, isEndlessTime)
		s.unfit = isEndless && s.kind == decimal // the field is infinite, and is a NUMERIC then
		return measure(s, args) && !isEndless
	}
}

func inexact(s *shape, _ []value) bool {
	s.inexact = true
	return false
}

// mapped spells a change of letter case that is Go's, for every letter of the data.
func mapped(arg string, change func(rune) rune) string {
	letters := strings.Join(texts, "") + "abcdefghijklmnopqrstuvwxyz"
	letters += strings.Map(unicode.ToUpper, letters) + strings.Map(unicode.ToLower, letters)
	var from []rune
	for _, letter := range letters {
		if change(letter) != letter && !strings.ContainsRune(string(from), letter) {
			from = append(from, letter)
		}
	}
	return "translate(" + arg + ", '" + string(from) + "', '" + strings.Map(change, string(from)) + "')"
}

var rules = slices.Concat(coreRules, jsonRules, typeRules, functionRules)

var coreRules = []rule{
	differs(integer, "ii", "(#0 + #1)", "(#0::int8 + #1)", added),
	differs(integer, "ii", "(#0 - #1)", "(#0::int8 - #1)", added),
	differs(integer, "in", "(#0 + #1)", "(#0::int8 + #1)", added),
	differs(integer, "ii", "(#0 * #1)", "(#0::int8 * #1)", multiplied),
	differs(integer, "ii", "(#0 / #1)", "(#0::int8 / #1)", fails),
	differs(integer, "ii", "(#0 % #1)", "(#0::int8 % #1)", fails),
	differs(integer, "iP", "(#0 / #1)", "(#0::int8 / #1)", likeFirst),
	same(integer, "iP", "(#0 % #1)", sized(1, 0)),
	differs(integer, "ii", "(#0 / nullif(#1, 0))", "(#0::int8 / nullif(#1, 0))", likeFirst),
	differs(integer, "ii", "CASE WHEN #1 <> 0 THEN #0 / #1 END", "CASE WHEN #1 <> 0 THEN #0::int8 / nullif(#1, 0) END",
		likeFirst),
	differs(integer, "i", "(- #0)", "(- #0::int8)", likeFirst),
	differs(integer, "i", "abs(#0)", "abs(#0::int8)", likeFirst),
	differs(integer, "ii", "(#0 & #1)", "(#0::int8 & #1)", added),
	same(integer, "i", "CAST(#0 AS SMALLINT)", under(5)),
	same(integer, "i", "CAST(#0 AS INTEGER)", under(10)),
	differs(integer, "i", "TRY_CAST(#0 AS SMALLINT)", "CASE WHEN #0 BETWEEN -32768 AND 32767 THEN #0 END", sized(5, 0)),
	same(integer, "d", "CAST(#0 AS BIGINT)", roundedTo(0)),
	same(integer, "f", "CAST(#0 AS BIGINT)", roundedTo(0)),
	same(integer, "b", "CAST(#0 AS INTEGER)", sized(1, 0)),
	same(integer, "s", "CAST(#0 AS INTEGER)", fails),
	differs(integer, "s", "CASE WHEN #0 IN ('10', '9', '-3') THEN CAST(#0 || '' AS INTEGER) END",
		"CASE #0 WHEN '10' THEN 10 WHEN '9' THEN 9 WHEN '-3' THEN -3 END", sized(2, 0)),
	same(integer, "s", "char_length(#0)", sized(6, 0)),
	same(integer, "s", "octet_length(#0)", sized(6, 0)),
	same(integer, "ss", "strpos(#0, #1)", sized(6, 0)),
	same(integer, "s", "ascii(#0)", sized(7, 0)),
	same(integer, "DD", "(#0 - #1)", ofFinite(sized(7, 0))),
	differs(integer, "D", "year(#0)", "extract(year FROM #0)::int", ofFinite(sized(5, 0))),
	differs(integer, "Z", "hour(#0)", "extract(hour FROM #0)::int", sized(2, 0)),

	same(decimal, "dd", "(#0 + #1)", added),
	same(decimal, "di", "(#0 - #1)", added),
	same(decimal, "id", "(#0 - #1)", added),
	same(decimal, "dd", "(#0 * #1)", multiplied),
	same(decimal, "di", "(#0 * #1)", multiplied),
	same(decimal, "dP", "(#0 % #1)", likeFirst),
	same(decimal, "d", "(- #0)", likeFirst),
	same(decimal, "d", "abs(#0)", likeFirst),
	same(decimal, "d", "round(#0, 1)", roundedTo(1)),
	same(decimal, "d", "round(#0, -1)", roundedTo(0)),
	same(decimal, "d", "trunc(#0, 1)", roundedTo(1)),
	same(decimal, "d", "round(#0)", roundedTo(0)),
	same(decimal, "d", "ceil(#0)", roundedTo(0)),
	same(decimal, "d", "floor(#0)", roundedTo(0)),
	same(decimal, "d", "CAST(#0 AS DECIMAL(30,1))", roundedTo(1)),
	same(decimal, "i", "CAST(#0 AS DECIMAL(24,3))", roundedTo(3)),
	same(decimal, "d", "CAST(#0 AS DECIMAL(4,1))", fails),
	same(decimal, "eD", "extract(#0 FROM #1)", ofFinite(sized(5, 0))),
	same(decimal, "eZ", "extract(#0 FROM #1)", ofFinite(sized(5, 0))),
	same(decimal, "T", "extract(second FROM #0)", sized(2, 6)),
	same(decimal, "Z", "extract(epoch FROM #0)", ofFinite(sized(12, 6))),
	same(decimal, "V", "extract(epoch FROM #0)", sized(12, 6)),

	same(float, "ff", "(#0 + #1)", added),
	same(float, "fi", "(#0 - #1)", added),
	same(float, "df", "(#0 - #1)", added),
	same(float, "ff", "(#0 * #1)", multiplied),
	same(float, "ff", "(#0 / #1)", fails),
	same(float, "ff", "(#0 / nullif(#1, 0))", multiplied),
	divided(float, "dd", "CAST(Q AS DOUBLE PRECISION)", multiplied),
	divided(float, "id", "CAST(Q * Q - Q AS DOUBLE PRECISION)", sized(150, 0)),
	divided(decimal, "di", "CAST(round(Q, 3) AS DECIMAL(38,3))", roundedTo(3)),
	divided(decimal, "di", "CAST(floor(Q) AS DECIMAL(38,0))", roundedTo(0)),
	divided(str, "dd", "CAST(Q AS TEXT)", total),
	divided(str, "di", "CAST(trim_scale(Q % 7) AS TEXT)", total),
	divided(str, "dd", "to_char(Q, 'FM9,999,990.099')", total),
	divided(boolean, "dd", "(Q < #0)", total),
	divided(boolean, "id", "(Q IN (0, 0.5, 1))", total),
	divided(integer, "dd", "scale(Q)", sized(4, 0)),
	differs(float, "di", "CAST(#0 / #1 AS DOUBLE PRECISION)", "CAST(round(#0, #2) / #1 AS float8)", fails),
	differs(integer, "ii", "gcd(#0, #1)", "gcd(#0::int8, #1)", added),
	same(float, "f", "(- #0)", likeFirst),
	same(float, "f", "abs(#0)", likeFirst),
	same(float, "f", "round(#0)", likeFirst),
	same(float, "f", "floor(#0)", likeFirst),
	same(float, "f", "ceil(#0)", likeFirst),
	same(float, "f", "trunc(#0)", likeFirst),
	same(float, "f", "sign(#0)", sized(1, 0)),
	same(float, "f", "sqrt(#0)", fails),
	same(float, "f", "sqrt(abs(#0))", added),
	same(float, "f", "ln(#0)", inexact),
	same(float, "fn", "power(#0, #1)", inexact),
	same(float, "i", "CAST(#0 AS DOUBLE PRECISION)", converted),
	same(float, "d", "CAST(#0 AS DOUBLE PRECISION)", converted),

	same(str, "ss", "(#0 || #1)", total),
	same(str, "si", "concat(#0, #1)", total),
	same(str, "css", "concat_ws(#0, #1, #2)", total),
	differs(str, "s", "upper(#0)", mapped("#0", unicode.ToUpper), total),
	differs(str, "s", "lower(#0)", mapped("#0", unicode.ToLower), total),
	same(str, "snN", "substring(#0 FROM #1 FOR #2)", total),
	differs(str, "si", "substr(#0, #1 % 4)", "substr(#0, (#1 % 4)::int)", total),
	differs(str, "si", "substr(#0, 1, #1 % 4)", "substr(#0, 1, (#1 % 4)::int)", fails),
	same(str, "sn", "left(#0, #1)", total),
	same(str, "sn", "right(#0, #1)", total),
	same(str, "s", "trim(#0)", total),
	same(str, "sc", "ltrim(#0, #1)", total),
	same(str, "ss", "rtrim(#0, #1)", total),
	same(str, "snc", "lpad(#0, #1, #2)", total),
	same(str, "scc", "replace(#0, #1, #2)", total),
	same(str, "scP", "split_part(#0, #1, #2)", total),
	same(str, "s", "reverse(#0)", total),
	same(str, "sn", "repeat(#0, #1)", total),
	same(str, "s", "CAST(#0 AS VARCHAR(2))", total),
	same(str, "i", "CAST(#0 AS TEXT)", total),
	same(str, "b", "CAST(#0 AS TEXT)", total),
	same(str, "f", "CAST(#0 + 0 AS TEXT)", total), // which of 0 and -0 stands for both is a tie
	differs(str, "d", "CAST(#0 AS TEXT)", "round(#0, #1)::text", total),
	same(str, "D", "CAST(#0 AS TEXT)", total),
	same(str, "T", "CAST(#0 AS TEXT)", total),
	same(str, "Z", "CAST(#0 AS TEXT)", total),
	same(str, "Tm", "to_char(#0, #1)", total),

	same(boolean, "sp", "(#0 LIKE #1)", total),
	same(boolean, "sp", "(#0 NOT LIKE #1)", total),
	differs(boolean, "sp", "(#0 ILIKE #1)",
		"("+mapped("#0", unicode.ToLower)+" LIKE "+mapped("#1", unicode.ToLower)+")", total),
	same(boolean, "sr", "(#0 ~ #1)", total),
	same(boolean, "ss", "starts_with(#0, #1)", total),
	same(boolean, "b", "(#0 IS TRUE)", total),
	same(boolean, "b", "(#0 IS NOT FALSE)", total),
	same(boolean, "bb", "(#0 = #1)", total),

	same(date, "Dn", "(#0 + #1)", total),
	differs(date, "Di", "(#0 - #1 % 400)", "(#0 - (#1 % 400)::int)", total),
	same(date, "T", "CAST(#0 AS DATE)", total),
	same(date, "Z", "CAST(#0 AS DATE)", total),

	same(timestamp, "Dv", "(#0 + INTERVAL #1)", total),
	same(timestamp, "Tv", "(#0 - INTERVAL #1)", total),
	same(timestamp, "uT", "date_trunc(#0, #1)", total),
	same(timestamp, "T", "CAST(#0 AS TIMESTAMP(0))", total),
	same(timestamp, "T", "date_bin('7 hours', #0, TIMESTAMP '2001-01-01')", total),
	differs(timestamp, "T", "time_bucket(INTERVAL '1 week', #0)", "date_trunc('week', #0)", total),
	differs(timestamp, "T", "time_bucket(INTERVAL '3 months', #0)", "date_trunc('quarter', #0)", total),
	same(timestamp, "D", "CAST(#0 AS TIMESTAMP)", total),
	same(timestamp, "Z", "CAST(#0 AS TIMESTAMP)", total),
	same(timestamp, "Zz", "(#0 AT TIME ZONE #1)", total),

	same(instant, "Zv", "(#0 + INTERVAL #1)", total),
	same(instant, "uZ", "date_trunc(#0, #1)", total),
	same(instant, "T", "CAST(#0 AS TIMESTAMPTZ)", total),
	same(instant, "Tz", "(#0 AT TIME ZONE #1)", total),

	same(interval, "TT", "(#0 - #1)", ofFinite(total)),
	same(interval, "TT", "justify_interval(#0 - #1)", ofFinite(total)),
	same(interval, "TT", "CAST(#0 - #1 AS INTERVAL DAY TO HOUR)", ofFinite(total)),
	same(interval, "ZZ", "(#0 - #1)", ofFinite(total)),
}
