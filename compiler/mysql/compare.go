package mysql

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/mysql/internal/kernel"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func comparisonRules() map[string]body {
	return map[string]body{
		"as condition(condition)":   unchanged,
		"and(condition...)":         applied(operators.And),
		"or(condition...)":          applied(operators.Or),
		"xor(condition, condition)": applied(operators.NotEqual),
		"not, prefix !(condition)":  applied(operators.Not),
		"is null, isnull(any)":      applied(operators.IsNull),
		"is true(condition)":        defined("$1 IS TRUE"),
		"is false(condition)":       defined("$1 IS FALSE"),
		"between(any, any, any)":    between,
		"in(any, any...)":           inList,
		"like(any, any, text?)":     like,
		"collate(text, text)":       collate,
		"strcmp(octets, octets)": func(b *builder, args []value) value {
			return b.sql("CASE WHEN $1 < $2 THEN -1 WHEN $1 > $2 THEN 1 WHEN $1 = $2 THEN 0 END", b.comparable(args)...)
		},
	}
}

// applied returns the body that is one of the graph's functions.
func applied(f operators.Func) body {
	return func(b *builder, args []value) value { return b.call(f, args...) }
}

// collation is how text compares, if a COLLATE clause has chosen another way than by its bytes.
type collation uint8

const (
	byBytes           collation = iota
	withoutEndSpaces            // as under utf8mb4_bin
	withoutLetterCase           // near enough to a _ci collation for the names in the catalog
)

func collate(b *builder, args []value) value {
	v := plain(args[0].Expr)
	name, _ := constantAs[string](b, args[1])
	charset, rest, _ := strings.Cut(name, "_")
	switch {
	case name == Collation:
	case isUTF8(charset) && rest == "bin":
		v.collation = withoutEndSpaces
	case isUTF8(charset) && strings.HasSuffix(rest, "_ci") && b.readsCatalog:
		v.collation = withoutLetterCase
	default:
		return b.unsupported("a collation that is not binary, such as " + name + ",")
	}
	return v
}

// collated returns texts whose bytes compare as the texts do under the collation that one of them has.
func (b *builder) collated(texts []value) []value {
	switch lo.Max(lo.Map(texts, func(v value, _ int) collation { return v.collation })) {
	case withoutEndSpaces:
		return each(texts, func(v value) value { return b.sql("rtrim($1)", v) })
	case withoutLetterCase:
		return each(texts, func(v value) value { return b.sql("lower($1)", v) })
	default:
		return texts
	}
}

// ordered returns a key that sorts as a value does.
func (b *builder) ordered(v value) value {
	if v.class() == jsonClass {
		return b.unsupported("sorting JSON, without a CAST or ->>,")
	}
	return b.collated([]value{v})[0]
}

func (b *builder) grouped(v value) value {
	if v.collation != byBytes && !b.readsCatalog {
		return b.unsupported("grouping under another collation than " + Collation)
	}
	return v
}

// operator is [builder.compare] for = and its kin. Beside a DATE, they drop the time of text that is not constant.
func (b *builder) operator(f operators.Func, left, right value) value {
	beside := func(v, other value) value {
		if other.class() != dateClass || !v.class().isString() {
			return v
		}
		if _, isConstant := b.constant(v); isConstant {
			return v
		}
		return b.date(b.comparableMoment(v))
	}
	return b.compare(f, beside(left, right), beside(right, left))
}

func (b *builder) compare(f operators.Func, left, right value) value {
	pair := []value{left, right}
	if !hasClass(pair, jsonClass) {
		return b.call(f, b.comparable(pair)...)
	}
	order := b.kernel("compare json", each(pair, b.json)...)
	if f == operators.NotDistinct {
		return b.unsupported("<=> for JSON")
	}
	return b.call(f, order, intValue(0))
}

// comparable converts values to the type in which MySQL compares them all.
func (b *builder) comparable(values []value) []value {
	all := func(test func(class) bool) bool {
		return lo.EveryBy(values, func(v value) bool { return v.class() == nullClass || test(v.class()) })
	}
	switch {
	case all(class.isString):
		return b.comparableStrings(values)
	case lo.EveryBy(values, func(v value) bool { return v.is(operators.KindBoolean) }):
		return values
	case hasClass(values, dateClass) || hasClass(values, datetimeClass):
		if lo.EveryBy(values, b.comparesAsMoment) {
			return each(values, b.comparableMoment)
		}
	case hasClass(values, timeClass) && all(func(c class) bool { return !c.isNumber() }):
		return each(values, b.time)
	}
	if hasClass(values, integerClass) || hasClass(values, decimalClass) {
		values = each(values, b.wholeConstant)
	}
	values = each(values, b.number)
	if hasClass(values, doubleClass) {
		return each(values, b.double)
	}
	return values
}

func (b *builder) comparableStrings(values []value) []value {
	isText := func(v value) bool {
		_, wasText := textOfBytes(v)
		return v.class() != bytesClass || wasText
	}
	if lo.EveryBy(values, isText) {
		return b.collated(each(values, b.text))
	}
	return each(values, b.bytes)
}

// wholeConstant reads text such as '42' as the integer, so that the column beside it needs no cast.
func (b *builder) wholeConstant(v value) value {
	if v.class() != textClass {
		return v
	}
	text, _ := constantAs[string](b, v)
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return v
	}
	return intValue(n)
}

// comparesAsMoment is false for a number, unless it is a constant that spells a date.
func (b *builder) comparesAsMoment(v value) bool {
	if !v.class().isNumber() {
		return true
	}
	_, isDate := constantAs[int64](b, b.moment(v))
	return isDate
}

// comparableMoment takes text that is no date for one before all others, as MySQL does. As a constant it is an error,
// except for the zero date.
func (b *builder) comparableMoment(v value) value {
	if v.class().hasDate() {
		return v
	}
	moment := b.moment(v)
	if !v.class().isString() {
		return moment
	}
	earliest := plain(&operators.Literal{Of: operators.Date, Value: int64(kernel.FirstDay - 1)})
	text, isConstant := constantAs[string](b, v)
	if !isConstant {
		return b.sql("CASE WHEN $1 IS NOT NULL THEN coalesce($2, $3) END", v, moment, earliest)
	}
	switch _, isValid := kernel.ParseDatetime(text, b.zone()); {
	case isValid:
		return moment
	case strings.HasPrefix(text, "0000-00-00"):
		return earliest
	default:
		b.Fail(scalar.ErrInvalidTime.Errorf("%s is not a date", scalar.Quote(text)))
		return null()
	}
}

func between(b *builder, args []value) value {
	if hasClass(args, jsonClass) {
		return b.unsupported("BETWEEN for JSON, without a CAST or ->>,")
	}
	return b.sql("$1 >= $2 AND $1 <= $3", b.comparable(args)...)
}

// inList compares the value with each entry in the type that those two ask for.
func inList(b *builder, args []value) value {
	if len(args) == 2 {
		return b.operator(operators.Equal, args[0], args[1])
	}
	if hasClass(args, jsonClass) {
		return b.unsupported("IN for JSON, without a CAST or ->>,")
	}
	var lists [][]value // each is a form of the value, and the entries that it is compared with
	for _, entry := range args[1:] {
		pair := b.comparable([]value{args[0], entry})
		i := slices.IndexFunc(lists, func(list []value) bool { return operators.Same(list[0].Expr, pair[0].Expr) })
		if i < 0 {
			lists = append(lists, pair)
		} else {
			lists[i] = append(lists[i], pair[1])
		}
	}
	terms := lo.Map(lists, func(list []value, _ int) value { return b.call(operators.In, list...) })
	if len(terms) == 1 {
		return terms[0]
	}
	return b.call(operators.Or, terms...)
}

func like(b *builder, args []value) value {
	escape, isKnown := b.defaultEscape, true
	if len(args) == 3 {
		escape, isKnown = constantAs[string](b, args[2])
	}
	if !isKnown || utf8.RuneCountInString(escape) > 1 {
		return b.errorf("ESCAPE takes one constant character, or none")
	}
	subject, pattern := b.text(args[0]), b.text(args[1])
	written, isConstant := constantAs[string](b, pattern)
	if isConstant {
		written = withBackslashes(written, escape)
		pattern, escape = textValue(written), `\`
	}
	// In a binary string, _ stands for a byte.
	countsCharacters := !isConstant || strings.Contains(strings.NewReplacer(`\\`, "", `\_`, "").Replace(written), "_")
	if hasClass(args[:2], bytesClass) && countsCharacters {
		return b.unsupported("LIKE for a binary string, with a pattern that may have _,")
	}
	if max(args[0].collation, args[1].collation) == withoutLetterCase {
		return b.sql("$1 ILIKE $2 ESCAPE $3", subject, pattern, textValue(escape))
	}
	return b.sql("$1 LIKE $2 ESCAPE $3", subject, pattern, textValue(escape))
}

// withBackslashes restates a pattern with the backslash as its escape. An escape at the end stands for itself.
func withBackslashes(pattern, escape string) string {
	var out strings.Builder
	isQuoted := false
	for i, c := range pattern {
		if !isQuoted && string(c) == escape && i+len(escape) < len(pattern) {
			isQuoted = true
			continue
		}
		if c == '\\' || isQuoted && (c == '%' || c == '_') {
			out.WriteByte('\\')
		}
		out.WriteRune(c)
		isQuoted = false
	}
	return out.String()
}
