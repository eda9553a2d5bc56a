package eval

import (
	"maps"

	"github.com/wayang/wayang/internal/base/jsondoc"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// jsonKernels returns the kernels of the JSON functions.
func jsonKernels() map[operators.Func]kernel {
	table := map[operators.Func]kernel{
		"->": planned(jsonPart), "->>": planned(jsonPart), "#>": planned(jsonPart), "#>>": planned(jsonPart),

		"jsonb_contains":   planned(jsonContains),
		"jsonb_exists":     binary(func(doc, key string) (bool, error) { return jsondoc.Has(doc, key), nil }),
		"jsonb_exists_any": jsonHasKeys(true),
		"jsonb_exists_all": jsonHasKeys(false),

		"jsonb_concat":      makesJSON(always(jsonConcat)),
		"jsonb_delete":      makesJSON(jsonDelete),
		"jsonb_delete_path": makesJSON(changingJSON(jsonDeletePath)),
		"jsonb_set":         makesJSON(changingJSON(jsonSet)),
		"jsonb_set_lax":     makesJSON(changingJSON(jsonSetLax)),
		"jsonb_insert":      makesJSON(changingJSON(jsonInsert)),
		"jsonb_pretty":      writes(jsonPretty),

		"jsonb_path_query":       planned(jsonPathItems),
		"jsonb_path_query_array": planned(jsonPathArray),
		"jsonb_path_query_first": planned(jsonPathFirst),
		"jsonb_path_exists":      planned(jsonPathExists),
		"jsonb_path_match":       planned(jsonPathMatch),

		"array_to_json":         makesJSON(toJSONOnLines),
		"row_to_json":           makesJSON(toJSONOnLines),
		operators.MakeStruct:    planned(structOf),
		operators.JSONAgg:       makesJSON(jsonAgg),
		operators.JSONObjectAgg: makesJSON(jsonObjectAgg),
	}
	for _, prefix := range []operators.Func{"json", "jsonb"} {
		maps.Copy(table, map[operators.Func]kernel{
			"to_" + prefix:                  makesJSON(toJSON),
			prefix + "_build_array":         makesJSON(jsonBuildArray),
			prefix + "_build_object":        makesJSON(jsonBuildObject),
			prefix + "_object":              makesJSON(jsonObject),
			prefix + "_strip_nulls":         makesJSON(always(jsonStripNulls)),
			prefix + "_typeof":              total(func(doc string) string { return jsondoc.KindOf(doc).String() }),
			prefix + "_array_length":        unary(jsonArrayLength),
			prefix + "_object_keys":         appends(jsonKeys),
			prefix + "_array_elements":      appends(jsonElements),
			prefix + "_array_elements_text": appends(jsonElements),
			prefix + "_each":                appends(jsonMembers),
			prefix + "_each_text":           appends(jsonMembers),
		})
	}
	return table
}

// textsUpToNull appends the elements of a list that come before its first NULL, and reports whether there is a NULL.
func (r row) textsUpToNull(dst []string, position int) (_ []string, hasNull bool) {
	for elements, i, to := r.list(position); i < to; i++ {
		if elements.IsNull(i) {
			return dst, true
		}
		dst = append(dst, elements.Text(i))
	}
	return dst, false
}

// jsonPart is the operators that give a part of a document, as JSON or as text.
func jsonPart(call *operators.Call) kernel {
	find, asText := jsonFinder(call), !call.Result.IsJSON()
	return writes(func(dst []byte, r row) ([]byte, error) {
		switch part := find(r); {
		case part == "", asText && part == "null":
			return nil, errNull
		case asText:
			return append(dst, jsondoc.Text(part)...), nil
		default:
			return append(dst, part...), nil
		}
	})
}

func jsonFinder(call *operators.Call) func(row) string {
	canonical := call.Args[0].Type().Subtype == operators.SubtypeJSONB
	switch call.Args[1].Type().Kind {
	case operators.KindText:
		return func(r row) string { return jsondoc.Field(r.text(0), r.text(1), canonical) }
	case operators.KindList:
		var path []string
		return func(r row) string {
			var hasNull bool
			path, hasNull = r.textsUpToNull(path[:0], 1)
			if hasNull {
				return ""
			}
			return jsondoc.At(r.text(0), path, canonical)
		}
	default:
		return func(r row) string {
			doc, position := r.text(0), r.int(1)
			if canonical && jsondoc.KindOf(doc).IsScalar() && (position == 0 || position == -1) {
				return doc // PostgreSQL stores a scalar as an array of one element
			}
			return jsondoc.Element(doc, position)
		}
	}
}

func jsonContains(call *operators.Call) kernel {
	var needed []string
	if part, isConstant := literalOf[string](call.Args[1]); isConstant {
		needed = jsondoc.Strings(part)
	}
	return binary(func(doc, part string) (bool, error) {
		return !lacksAny(doc, needed) && jsondoc.Contains(doc, part), nil
	})
}

// jsonHasKeys gives the deciding result if any key does. It skips the keys that are NULL.
func jsonHasKeys(deciding bool) kernel {
	return nary(func(r row) (bool, error) {
		for keys, i, to := r.list(1); i < to; i++ {
			if !keys.IsNull(i) && jsondoc.Has(r.text(0), keys.Text(i)) == deciding {
				return deciding, nil
			}
		}
		return !deciding, nil
	})
}

func expectJSON(doc string, wanted jsondoc.Kind) error {
	if kind := jsondoc.KindOf(doc); kind != wanted {
		return scalar.ErrInvalidArgument.Errorf("expected a JSON %s, not the %s %s", wanted, kind, scalar.Quote(doc))
	}
	return nil
}

func jsonArrayLength(doc string) (int64, error) {
	return int64(jsondoc.Len(doc)), expectJSON(doc, jsondoc.Array)
}

// appendJSONPart adds a value to a vector of JSON, or its text to a vector of TEXT.
func appendJSONPart(out *vector.Vector, value string) {
	switch {
	case out.Type.IsJSON():
		out.AppendText(value)
	case value == "null":
		out.AppendNull()
	default:
		out.AppendText(jsondoc.Text(value))
	}
}

func jsonKeys(out *vector.Vector, r row) error {
	for key := range jsondoc.Parts(r.text(0)) {
		out.Children[0].AppendText(key)
	}
	out.EndValue()
	return expectJSON(r.text(0), jsondoc.Object)
}

func jsonElements(out *vector.Vector, r row) error {
	for _, element := range jsondoc.Parts(r.text(0)) {
		appendJSONPart(out.Children[0], element)
	}
	out.EndValue()
	return expectJSON(r.text(0), jsondoc.Array)
}

func jsonMembers(out *vector.Vector, r row) error {
	entries := out.Children[0]
	for key, value := range jsondoc.Parts(r.text(0)) {
		entries.Children[0].AppendText(key)
		appendJSONPart(entries.Children[1], value)
		entries.Advance(1)
	}
	out.EndValue()
	return expectJSON(r.text(0), jsondoc.Object)
}
