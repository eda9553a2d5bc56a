package randomquery

// typeRules compute with NUMERICs, the subtypes of text, and dates that may be infinite.
var typeRules = []rule{
	same(numeric, "QQ", "(#0 + #1)", total),
	same(numeric, "Qd", "(#0 - #1)", total),
	same(numeric, "Qi", "(#0 * #1)", total),
	same(numeric, "QQ", "(trim_scale(#0) / nullif(trim_scale(#1), 0))", total),
	same(numeric, "QP", "(#0 % #1)", total),
	same(numeric, "QP", "div(#0, #1)", total),
	same(numeric, "Qn", "round(#0, #1)", total),
	same(numeric, "Q", "ceil(abs(#0))", total),
	same(numeric, "Q", "sign(#0)", total),
	same(str, "Q", "CAST(trim_scale(#0) AS TEXT)", total),
	same(integer, "Q", "min_scale(#0)", sized(4, 0)),
	same(float, "Q", "CAST(#0 AS DOUBLE PRECISION)", fails),
	same(boolean, "Qod", "(#0 #1 #2)", total),
	same(boolean, "ioQ", "(#0 #1 #2)", total),

	same(citext, "H", "CAST(CAST(#0 AS TEXT) AS CITEXT)", total),
	same(str, "C", "lower(CAST(#0 AS TEXT))", total),
	same(boolean, "Cp", "(#0 LIKE #1)", total),
	same(boolean, "Cr", "(#0 ~ #1)", total),
	same(boolean, "Coc", "(#0 #1 #2)", total),

	same(uuid, "s", "CAST(md5(#0) AS UUID)", total),
	same(str, "U", "CAST(#0 AS TEXT)", total),
	same(boolean, "Uog", "(#0 #1 #2)", total),

	same(str, "E", "CAST(#0 AS TEXT)", total),
	same(str, "EH", "concat(#0, #1)", total),
	same(boolean, "Eol", "(#0 #1 #2)", total),
	same(boolean, "Ell", "(#0 IN (#1, #2))", total),

	same(padded, "s", "CAST(#0 AS CHAR(3))", total),
	same(str, "H", "CAST(#0 AS TEXT)", total),
	same(str, "Hs", "(#0 || #1)", total),
	same(integer, "H", "char_length(#0)", sized(1, 0)),
	same(integer, "H", "octet_length(#0)", sized(2, 0)),
	same(boolean, "Hoc", "(#0 #1 #2)", total),
	same(boolean, "Hp", "(#0 LIKE #1)", total),

	same(boolean, "D", "isfinite(#0)", total),
	same(boolean, "Z", "isfinite(#0)", total),
	same(boolean, "To", "(#0 #1 'infinity')", total),
	same(decimal, "D", "extract(month FROM #0)", sized(2, 0)),
	same(float, "D", "date_part('year', #0)", endlessFloat),
	same(float, "Z", "date_part('epoch', #0)", endlessFloat),
}

func endlessFloat(s *shape, _ []value) bool {
	s.size, s.endless = 12, true
	return true
}
