package mysql

import (
	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// atLeastZero stands for $2 as a count, which keeps a NULL.
const atLeastZero = "CASE WHEN $2 < 0 THEN 0 ELSE $2 END"

func textRules() map[string]body {
	return map[string]body{
		"concat(octets...)":            concatenate,
		"concat_ws(text, text...)":     applied("concat_ws"),
		"lower, lcase(text)":           defined("lower($1)"),
		"upper, ucase(text)":           defined("upper($1)"),
		"ltrim(text)":                  defined("ltrim($1)"),
		"rtrim(text)":                  defined("rtrim($1)"),
		"trim side(text, text, text?)": trim,
		"reverse(text)":                defined("reverse($1)"),
		"replace(text, text, text)":    defined("replace($1, $2, $3)"),
		"repeat(text, int)":            defined("repeat($1, $2)"),
		"space(int)":                   defined("repeat(' ', $1)"),
		"left(text, int)":              defined("left($1, " + atLeastZero + ")"),
		"right(text, int)":             defined("right($1, " + atLeastZero + ")"),
		"lpad(text, int, text)":        padding("lpad"),
		"rpad(text, int, text)":        padding("rpad"),
		"quote(text)":                  computed("quote"),
		"format(number, int)":          formatNumber,

		"substring, substr, mid(text, int, int?)": substring,
		"substring_index(text, text, int)":        computed("substring_index"),
		// MySQL tests the position against the bytes, so it appends to a text that has more bytes than characters.
		"insert(text, int, int, text)": defined("CASE WHEN $2 IS NULL OR $3 IS NULL OR $4 IS NULL THEN NULL " +
			"WHEN $2 < 1 OR $2 > length($1) + 1 OR $2 > octet_length($1) THEN $1 " +
			"WHEN $3 < 0 OR $3 > length($1) THEN left($1, $2 - 1) || $4 " +
			"ELSE left($1, $2 - 1) || $4 || substr($1, $2 + $3) END"),

		"length, octet_length(octets)":          defined("octet_length($1)"),
		"bit_length(octets)":                    defined("8 * octet_length($1)"),
		"char_length, character_length(octets)": defined("length($1)"),
		"ascii(bytes)":                          defined("CASE WHEN octet_length($1) = 0 THEN 0 ELSE get_byte($1, 0) END"),
		"instr(text, text)":                     defined("strpos($1, $2)"),
		"locate, position(text, text)":          defined("strpos($2, $1)"),
		"find_in_set(text, text)":               computed("find_in_set"),
		"locate(text, text, int)": defined("CASE WHEN $1 IS NULL OR $2 IS NULL OR $3 IS NULL THEN NULL " +
			"WHEN $3 < 1 OR $3 > length($2) + 1 THEN 0 " +
			"ELSE coalesce(nullif(strpos(substr($2, $3), $1), 0) + $3 - 1, 0) END"),

		"char(int...)":         computed("char"),
		"hex(any)":             hexadecimal,
		"unhex(octets)":        computed("unhex"),
		"bin(text)":            inBase(2),
		"oct(text)":            inBase(8),
		"conv(text, int, int)": computed("conv"),
		"to_base64(octets)":    computed("to_base64"),
		"from_base64(octets)":  computed("from_base64"),
		"md5(octets)":          defined("md5($1)"),
		"sha, sha1(octets)":    computed("sha1"),
		"crc32(octets)":        computed("crc32"),
		"sha2(bytes, int)": defined("encode(CASE $2 WHEN 224 THEN sha224($1) WHEN 256 THEN sha256($1) " +
			"WHEN 0 THEN sha256($1) WHEN 384 THEN sha384($1) WHEN 512 THEN sha512($1) END, 'hex')"),

		"regexp_like(text, text, text?)":                    computed("regexp_like"),
		"regexp_substr(text, text, int?, int, text)":        computed("regexp_substr"),
		"regexp_instr(text, text, int?, int, int, text)":    computed("regexp_instr"),
		"regexp_replace(text, text, text, int?, int, text)": computed("regexp_replace"),
	}
}

// concatenate joins halves, so that many arguments make no deep tree.
func concatenate(b *builder, args []value) value {
	if hasClass(args, bytesClass) {
		args = each(args, b.bytes)
	}
	if len(args) == 1 {
		return plain(args[0].Expr)
	}
	half := (len(args) + 1) / 2
	return b.call(operators.Concat, concatenate(b, args[:half]), concatenate(b, args[half:]))
}

// trim takes the side, perhaps what to remove, and the text.
func trim(b *builder, args []value) value {
	side, _ := constantAs[string](b, args[0])
	part, text := textValue(" "), args[len(args)-1]
	if len(args) == 3 {
		part = args[1]
	}
	if written, _ := constantAs[string](b, part); lo.RuneLength(written) != 1 {
		return b.kernel("trim", args[0], part, text)
	}
	functions := map[string]operators.Func{"leading": "ltrim", "trailing": "rtrim", "both": "btrim"}
	return b.call(functions[side], text, part)
}

func padding(f string) body {
	return defined("CASE WHEN $2 < 0 THEN NULL WHEN $3 = '' AND $2 > length($1) THEN '' ELSE " + f + "($1, $2, $3) END")
}

// substring counts a negative start from the end. It gives nothing from a start outside the text.
func substring(b *builder, args []value) value {
	start, isKnown := constantAs[int64](b, args[1])
	if !isKnown || start < 1 {
		args[1] = b.sql("CASE WHEN $2 = 0 OR $2 < -length($1) THEN length($1) + 1 WHEN $2 < 0 THEN length($1) + $2 + 1 "+
			"ELSE $2 END", args[0], args[1])
	}
	if len(args) == 3 {
		args[2] = b.sql(atLeastZero, args[0], args[2])
	}
	return b.call("substring", args...)
}

func formatNumber(b *builder, args []value) value {
	count, isKnown := constantAs[int64](b, args[1])
	if !isKnown {
		return b.unsupported("FORMAT with places that are not constant")
	}
	places := int(max(0, min(count, mostPlaces)))
	if args[0].class() == doubleClass {
		rounded := b.roundDouble("round", args[0], intValue(places))
		return b.kernel("with commas", b.kernel("fixed", rounded, intValue(places)))
	}
	return b.kernel("with commas", b.sql("round($1, $2)::text", b.cast(args[0], operators.AnyDecimal), intValue(places)))
}

func hexadecimal(b *builder, args []value) value {
	v := args[0]
	if v.class() == doubleClass {
		v = b.decimal(v) // which rounds half away from zero
	}
	if v.class().isNumber() {
		return b.sql("upper(to_hex($1::bigint))", b.integer(v))
	}
	return b.sql("upper(encode($1, 'hex'))", b.bytes(v))
}

func inBase(base int) body {
	return func(b *builder, args []value) value { return b.kernel("conv", args[0], intValue(10), intValue(base)) }
}
