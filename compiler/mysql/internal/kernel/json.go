package kernel

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"github.com/tidwall/gjson"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// A JSON value is its text. It is in normal form if it is written as MySQL prints it: each key once, the shorter keys
// first, and a space after each comma and colon.
func jsonKernels() map[string]kernel {
	return map[string]kernel{
		"text as json":   failing(operators.JSON, func(r row) (operators.Value, error) { return checked(r.text(0)) }),
		"normal json":    failing(operators.JSON, normalForm),
		"double as json": total(operators.JSON, func(r row) operators.Value { return jsonDouble(r.float(0)) }),
		"json as double": total(operators.Double, jsonAsDouble),
		"json_quote":     total(operators.Text, func(r row) operators.Value { return jsonString(r.text(0)) }),
		"json_unquote":   failing(operators.Text, unquote),
		"json_valid":     total(operators.Boolean, func(r row) operators.Value { return gjson.Valid(r.text(0)) }),
		"json_type":      total(operators.Text, func(r row) operators.Value { return jsonType(r.json(0)) }),
		"compare json": total(operators.BigInt, func(r row) operators.Value {
			return int64(compareJSON(r.json(0), r.json(1)))
		}),
		"json_array":         lenient(total(operators.JSON, buildArray)),
		"json_object":        lenient(failing(operators.JSON, buildObject)),
		"sorted json keys":   total(operators.JSON, func(r row) operators.Value { return objectText(members(r.json(0))) }),
		"json_extract":       failing(operators.JSON, extract),
		"json_length":        failing(operators.BigInt, atPath(1, length)),
		"json_keys":          failing(operators.JSON, atPath(1, keys)),
		"json_contains":      failing(operators.Boolean, atPath(2, containsArgument)),
		"json_contains_path": failing(operators.Boolean, containsPath),
	}
}

func (r row) json(i int) gjson.Result { return gjson.Parse(r.text(i)) }

// checked refuses text that is not JSON, or that nests more deeply than MySQL allows.
func checked(text string) (string, error) {
	const mostDepth = 100
	depth, inString := 0, false
	for i := 0; i < len(text) && depth <= mostDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case !inString && (c == '[' || c == '{'):
			depth++
		case !inString && (c == ']' || c == '}'):
			depth--
		}
	}
	if depth > mostDepth {
		return "", scalar.ErrTooLarge.Errorf("JSON is nested more than %d deep", mostDepth)
	}
	if !gjson.Valid(text) {
		return "", scalar.ErrInvalidText.Errorf("%s is not JSON", scalar.Quote(text))
	}
	return text, nil
}

func normalForm(r row) (operators.Value, error) {
	text, err := checked(r.text(0))
	if err != nil {
		return nil, err
	}
	return normal(gjson.Parse(text)), nil
}

func normal(value gjson.Result) string {
	switch {
	case value.IsObject():
		all := members(value)
		for i := range all {
			all[i].value.Raw = normal(all[i].value)
		}
		return objectText(all)
	case value.IsArray():
		return arrayText(lo.Map(value.Array(), func(element gjson.Result, _ int) string { return normal(element) }))
	case value.Type == gjson.String:
		return jsonString(value.Str)
	case value.Type == gjson.Number && jsonType(value) == "DOUBLE":
		return jsonDouble(value.Num)
	case value.Raw == "-0":
		return "0"
	default:
		return value.Raw
	}
}

type member struct {
	key   string
	value gjson.Result
}

// members returns an object's members in MySQL's order.
func members(object gjson.Result) []member {
	var all []member
	object.ForEach(func(key, value gjson.Result) bool {
		all = append(all, member{key.Str, value})
		return true
	})
	return sorted(all)
}

// sorted keeps the last member of each key.
func sorted(all []member) []member {
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b member) int { return cmp.Or(len(a.key)-len(b.key), cmp.Compare(a.key, b.key)) })
	return slices.CompactFunc(all, func(a, b member) bool { return a.key == b.key })
}

func objectText(all []member) string {
	texts := lo.Map(all, func(m member, _ int) string { return jsonString(m.key) + ": " + m.value.Raw })
	return "{" + strings.Join(texts, ", ") + "}"
}

func arrayText(elements []string) string { return "[" + strings.Join(elements, ", ") + "]" }

func jsonString(text string) string {
	const escaped, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	out := []byte{'"'}
	for _, c := range []byte(text) {
		switch i := strings.IndexByte(escaped, c); {
		case i >= 0:
			out = append(out, '\\', letters[i])
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}

func jsonDouble(x float64) string {
	const width = 34
	text := string(appendFloat(nil, x, 64, width))
	switch {
	case math.IsInf(x, 0), math.IsNaN(x):
		return jsonString(text)
	case strings.ContainsAny(text, ".e"):
		return text
	default:
		return text + ".0"
	}
}

func jsonAsDouble(r row) operators.Value {
	value := r.json(0)
	if value.Type == gjson.String {
		return leadingDouble(value.Str)
	}
	return value.Float()
}

func unquote(r row) (operators.Value, error) {
	text := r.text(0)
	if len(text) < 2 || text[0] != '"' || text[len(text)-1] != '"' {
		return text, nil
	}
	_, err := checked(text)
	unquoted := gjson.Parse(text).Str
	if err == nil && strings.Contains(unquoted, "\x00") {
		err = scalar.ErrInvalidText.Errorf("text cannot hold the character zero")
	}
	return unquoted, err
}

func jsonType(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "OBJECT"
	case value.IsArray():
		return "ARRAY"
	case value.IsBool():
		return "BOOLEAN"
	case value.Type == gjson.String:
		return "STRING"
	case value.Type == gjson.Null:
		return "NULL"
	}
	if _, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
		return "INTEGER"
	}
	if _, err := strconv.ParseUint(value.Raw, 10, 64); err == nil {
		return "UNSIGNED INTEGER"
	}
	return "DOUBLE"
}

var typeRanks = map[string]int{"NULL": -1, "STRING": 1, "OBJECT": 2, "ARRAY": 3, "BOOLEAN": 4} // numbers have 0

func compareJSON(a, b gjson.Result) int {
	if order := typeRanks[jsonType(a)] - typeRanks[jsonType(b)]; order != 0 {
		return order
	}
	switch {
	case a.IsArray():
		return slices.CompareFunc(a.Array(), b.Array(), compareJSON)
	case a.IsObject():
		return slices.CompareFunc(members(a), members(b), func(a, b member) int {
			return cmp.Or(cmp.Compare(a.key, b.key), compareJSON(a.value, b.value))
		})
	case a.Type == gjson.Number:
		return cmp.Or(cmp.Compare(a.Num, b.Num), cmp.Compare(a.Int(), b.Int())) // integers have more digits
	default:
		return cmp.Compare(a.String(), b.String())
	}
}

// jsonOrNull returns an argument, with JSON's null for NULL.
func (r row) jsonOrNull(i int) string {
	if r.isNull(i) {
		return "null"
	}
	return r.text(i)
}

func buildArray(r row) operators.Value { return arrayText(lo.Times(r.count(), r.jsonOrNull)) }

func buildObject(r row) (operators.Value, error) {
	var all []member
	for i := 0; i < r.count(); i += 2 {
		if r.isNull(i) {
			return nil, scalar.ErrInvalidArgument.Errorf("the key of a JSON object cannot be NULL")
		}
		all = append(all, member{r.text(i), gjson.Result{Raw: r.jsonOrNull(i + 1)}})
	}
	return objectText(sorted(all)), nil
}

func length(_ row, value gjson.Result) operators.Value {
	switch {
	case value.IsObject():
		return int64(len(members(value)))
	case value.IsArray():
		return int64(len(value.Array()))
	default:
		return int64(1)
	}
}

func keys(_ row, value gjson.Result) operators.Value {
	quoted := lo.Map(members(value), func(m member, _ int) string { return jsonString(m.key) })
	return orNull(arrayText(quoted), value.IsObject())
}

func containsArgument(r row, value gjson.Result) operators.Value { return contains(value, r.json(1)) }

func contains(whole, part gjson.Result) bool {
	switch {
	case whole.IsArray():
		return lo.EveryBy(elements(part), func(wanted gjson.Result) bool {
			return slices.ContainsFunc(whole.Array(), func(element gjson.Result) bool { return contains(element, wanted) })
		})
	case whole.IsObject():
		return part.IsObject() && lo.EveryBy(members(part), func(wanted member) bool {
			found := memberNamed(whole, wanted.key)
			return found.Exists() && contains(found, wanted.value)
		})
	default:
		return compareJSON(whole, part) == 0
	}
}
