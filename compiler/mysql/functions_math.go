package mysql

import (
	"math"

	"github.com/wayang/wayang/operators"
)

func mathRules() map[string]body {
	return map[string]body{
		"abs(number)":           keepingDigits("abs($1)"),
		"sign(number)":          defined("sign($1)::bigint"),
		"ceil, ceiling(number)": toWhole("ceil"),
		"floor(number)":         toWhole("floor"),
		"round(number, int?)":   toPlaces("round"),
		"truncate(number, int)": toPlaces("trunc"),

		// Outside its domain, a function gives NULL.
		"sqrt(double)":        defined("CASE WHEN $1 >= 0 THEN sqrt($1) END"),
		"ln, log(double)":     defined("CASE WHEN $1 > 0 THEN ln($1) END"),
		"log10(double)":       defined("CASE WHEN $1 > 0 THEN log10($1) END"),
		"log2(double)":        defined("CASE WHEN $1 > 0 THEN ln($1) / ln(2::double) END"),
		"log(double, double)": defined("CASE WHEN $1 > 0 AND $1 <> 1 AND $2 > 0 THEN ln($2) / ln($1) END"),
		"asin(double)":        defined("CASE WHEN abs($1) <= 1 THEN asin($1) END"),
		"acos(double)":        defined("CASE WHEN abs($1) <= 1 THEN acos($1) END"),
		"exp(double)":         defined("CASE WHEN $1 < -745 THEN 0 ELSE exp($1) END"),

		"pow, power(double, double)":  defined("power($1, $2)"),
		"sin(double)":                 defined("sin($1)"),
		"cos(double)":                 defined("cos($1)"),
		"tan(double)":                 defined("tan($1)"),
		"cot(double)":                 defined("cot($1)"),
		"atan(double)":                defined("atan($1)"),
		"atan, atan2(double, double)": defined("atan2($1, $2)"),
		"degrees(double)":             defined("degrees($1)"),
		"radians(double)":             defined("radians($1)"),
		"pi()":                        defined("pi()"),
		"rand()":                      defined("random()"),
		"rand(any)":                   func(b *builder, _ []value) value { return b.unsupported("RAND with a seed") },
	}
}

// toWhole gives a BIGINT for a decimal that surely fits one.
func toWhole(f operators.Func) body {
	const bigintDigits = 18
	return func(b *builder, args []value) value {
		v := args[0]
		if v.class() == integerClass || v.isUnsigned {
			return v
		}
		whole := b.call(f, v)
		if v.class() == doubleClass {
			return whole
		}
		if v.is(operators.KindDecimal) && whole.Type().Precision <= bigintDigits {
			return b.cast(whole, operators.BigInt)
		}
		return whole.showing(0)
	}
}

func toPlaces(f operators.Func) body {
	return func(b *builder, args []value) value {
		v, count := args[0], intValue(0)
		if len(args) > 1 {
			count = args[1]
		}
		if v.class() == doubleClass {
			return b.roundDouble(f, v, count)
		}
		n, isKnown := constantAs[int64](b, count)
		places := int(max(-operators.MaxPrecision, min(n, mostPlaces)))
		switch {
		case v.class() == integerClass && isKnown && n >= 0:
			return v
		case v.class() == integerClass:
			return b.cast(b.call(f, v, count), operators.BigInt)
		case !isKnown:
			return withMostPlaces(b.call(f, v, count), args[:1])
		case v.places != ownPlaces:
			places = min(places, v.places)
		}
		return b.call(f, v, intValue(places)).showing(max(places, 0))
	}
}

// roundDouble scales a float, rounds half to even, and scales it back.
func (b *builder) roundDouble(f operators.Func, v, count value) value {
	scale := b.sql("power(10::double, least(abs($1), 308)::double)", count)
	n, isKnown := constantAs[int64](b, count)
	if isKnown {
		scale = doubleValue(math.Pow10(int(min(max(n, -n), math.MaxInt16))))
	}
	up := b.sql("$1 / $2", b.call(f, b.sql("$1 * $2", v, scale)), scale)
	down := b.sql("$1 * $2", b.call(f, b.sql("$1 / $2", v, scale)), scale)
	switch {
	case !isKnown:
		return b.sql("CASE WHEN $1 >= 0 THEN $2 WHEN $1 < 0 THEN $3 END", count, up, down)
	case n == 0:
		return b.call(f, v)
	case n > 0:
		return up
	default:
		return down
	}
}
