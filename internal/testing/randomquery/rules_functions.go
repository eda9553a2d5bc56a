package randomquery

// functionRules draw on each family of the rarer functions.
var functionRules = []rule{
	// Mathematics.
	differs(integer, "iN", "(CAST(#0 AS BIGINT) >> #1)", "(#0::int8 >> #1)", likeFirst),
	differs(integer, "ii", "(#0 # #1)", "(#0::int8 # #1)", added),
	differs(integer, "iP", "lcm(#0 % 100, #1)", "lcm(#0::int8 % 100, #1)", sized(3, 0)),
	same(integer, "d", "width_bucket(#0, -2, 10, 4)", sized(1, 0)),
	same(integer, "is", "num_nulls(#0, #1)", sized(1, 0)),

	// Text and bytes.
	same(str, "sis", "format('%s-%4s|%L', #0, #1, #2)", total),
	same(str, "s", "quote_ident(#0)", total),
	same(str, "s", "quote_nullable(#0)", total),
	same(str, "scc", "translate(#0, #1, #2)", total),
	same(str, "ssP", "overlay(#0 PLACING #1 FROM #2)", total),
	same(str, "s", "normalize(#0, NFKD)", total),
	same(str, "i", "to_hex(CAST(#0 AS BIGINT))", total),
	same(str, "s", "encode(convert_to(#0, 'UTF8'), 'base64')", total),
	same(str, "s", "left(encode(sha256(convert_to(#0, 'UTF8')), 'hex'), 5)", total),
	same(str, "s", "convert_from(decode(encode(convert_to(#0, 'UTF8'), 'escape'), 'escape'), 'UTF8')", total),
	same(integer, "s", "bit_count(convert_to(#0, 'UTF8'))", sized(7, 0)),

	// Patterns.
	same(str, "sr", "(regexp_match(#0, #1))[1]", total),
	same(str, "sr", "regexp_replace(#0, #1, '<\\&>', 'g')", total),
	same(integer, "sr", "regexp_instr(#0, #1)", sized(6, 0)),
	same(integer, "sr", "regexp_count(#0, #1)", sized(6, 0)),
	same(boolean, "s", "(#0 SIMILAR TO '(a|A)_*%')", total),

	// Formatting.
	same(str, "d", "to_char(#0, 'S999G990D00')", total),
	same(str, "i", "to_char(#0, 'FM0000MI')", total),
	differs(str, "T", "nullif(nullif(strftime(#0, '%d/%m %H'), 'infinity'), '-infinity')", "to_char(#0, 'DD/MM HH24')", total),
	same(date, "T", "to_date(to_char(#0, 'YYYY DDD BC'), 'YYYY DDD BC')", total),

	// Dates.
	differs(integer, "TT", "date_diff('day', #0, #1)",
		"CASE WHEN isfinite(#0) AND isfinite(#1) THEN #1::date - #0::date END", sized(7, 0)),
	same(boolean, "TTTT", "((#0, #1) OVERLAPS (#2, #3))", total),
	same(timestamp, "TN", "(#0 + make_interval(days => #1))", total),

	// Arrays.
	same(str, "ssN", "CAST((ARRAY[#0, #1, 'a'])[2:#2] AS TEXT)", total),
	same(str, "scs", "array_to_string(array_remove(string_to_array(#0, #1), #2), '-', '?')", total),
	same(str, "iii", "CAST(array_positions(ARRAY[CAST(#0 AS BIGINT)] || CAST(#1 AS BIGINT), CAST(#2 AS BIGINT)) AS TEXT)",
		total),
	same(integer, "sss", "array_position(ARRAY[#0 || '', #1], #2 || '')", sized(1, 0)),
	same(integer, "sc", "cardinality(string_to_array(#0, #1))", sized(6, 0)),
	same(boolean, "ss", "(ARRAY[#0 || '', 'a'] @> ARRAY[#1 || ''])", total),
	same(boolean, "ss", "(ARRAY[#0 || '', 'a'] && ARRAY[#1 || ''])", total),
}
