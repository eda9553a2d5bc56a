package operators

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/base/suggest"
)

// TypeNames returns the type that each name stands for. A name is in lower case, with single spaces.
func TypeNames() map[string]Type {
	types := map[string]Type{}
	for names, t := range map[string]Type{
		"bool, boolean":         Boolean,
		"int2, smallint":        SmallInt,
		"int4, int, integer":    Integer,
		"int8, bigint":          BigInt,
		"numeric, decimal, dec": AnyDecimal,
		"float4, real":          Real,

		"float8, float, double precision, double": Double,
		"text, string, char, character":           Text,
		"varchar, character varying":              Text,
		"bpchar":                                  AnyChar,
		"citext":                                  CIText,
		"json":                                    JSON,
		"jsonb":                                   JSONB,
		"uuid":                                    UUID,
		"bytea, bytes, blob, varbinary":           Bytes,
		"date":                                    Date,
		"interval":                                Interval,
		"time, time without time zone":            Time,
		"timestamp, timestamp without time zone":  Timestamp,
		"timestamptz, timestamp with time zone":   TimestampTZ,
	} {
		for name := range strings.SplitSeq(names, ", ") {
			types[name] = t
		}
	}
	return types
}

// typeSyntax matches a name, up to two numbers in parentheses, and pairs of brackets.
var typeSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([^(\[]+?) ?(?:\( ?(\d{1,9}) ?(?:, ?(\d{1,9}) ?)?\))?((?: ?\[ ?\])*)$`)
})

// ParseType reads a type that is written outside a query, such as DATE, DECIMAL(12,2) or BIGINT[] in a struct tag.
// The length of a text type is dropped.
func ParseType(text string) (Type, error) {
	if nested := nestedSyntax().FindStringSubmatch(text); nested != nil {
		return parseNestedType(nested[1], nested[2], nested[3])
	}
	words := strings.Fields(strings.ToLower(text))
	parts := typeSyntax().FindStringSubmatch(strings.Join(words, " "))
	if parts == nil {
		return Type{}, fmt.Errorf("%q is not a type", text)
	}
	name, size, scale, brackets := parts[1], parts[2], parts[3], parts[4]
	names := TypeNames()
	t, known := names[name]
	if !known {
		return Type{}, fmt.Errorf("unknown type %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(names))))
	}
	switch {
	case size == "", t.Kind == KindText && scale == "":
	case t.IsTimestamp() && size == "6" && scale == "":
	case t.IsTimestamp() && size == "9" && scale == "":
		t = t.InNanos()
	case t.Kind == KindNumeric:
		digits, _ := strconv.Atoi(size) // the pattern admits only numbers that fit
		places, _ := strconv.Atoi(cmp.Or(scale, "0"))
		if digits < 1 || digits > MaxPrecision || places > digits {
			return Type{}, fmt.Errorf("a DECIMAL has 1 to %d digits, and a scale no larger than that", MaxPrecision)
		}
		t = Decimal(digits, places)
	default:
		return Type{}, fmt.Errorf("%s cannot have a size", t)
	}
	for range strings.Count(brackets, "[") {
		t = List(t)
	}
	return t, nil
}
