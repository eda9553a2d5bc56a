package mysql

import "github.com/wayang/wayang/operators"

func jsonRules() map[string]body {
	return map[string]body{
		"json_extract(document, text...)":             extractJSON,
		"json_unquote(any)":                           ofFirst((*builder).unquoted),
		"json_quote(text)":                            computed("json_quote"),
		"json_valid(any)":                             isValidJSON,
		"json_type(document)":                         computed("json_type"),
		"json_length(document, text?)":                computed("json_length"),
		"json_contains(document, document, text?)":    computed("json_contains"),
		"json_contains_path(document, text, text...)": computed("json_contains_path"),
		"json_keys(document, text?)": func(b *builder, args []value) value {
			return b.normalJSON("json_keys", args...)
		},
		"json_array(json?...)": func(b *builder, args []value) value {
			return b.normalJSON("json_array", each(args, b.normal)...)
		},
		"json_object(any?...)": buildObject,
	}
}

// normalJSON calls a kernel whose result is in normal form.
func (b *builder) normalJSON(kernel string, args ...value) value {
	v := b.kernel(kernel, args...)
	v.isNormal = true
	return v
}

// normal rewrites JSON as MySQL prints it. That is put off, so that a path into a document rewrites only what it finds.
func (b *builder) normal(v value) value {
	if v.isNormal {
		return v
	}
	return b.normalJSON("normal json", v)
}

// document reads text as JSON.
func (b *builder) document(v value) value {
	switch v.class() {
	case jsonClass:
		return v
	case textClass, nullClass:
		return b.kernel("text as json", b.text(v))
	default:
		return b.errorf("a JSON document must be JSON or text, not %s", v.Type())
	}
}

// json makes a JSON value of any other. Text becomes a string.
func (b *builder) json(v value) value {
	var text value
	switch class := v.class(); {
	case class == jsonClass:
		return v
	case class == bytesClass:
		return b.unsupported("a binary string in JSON")
	case class == doubleClass:
		return b.normalJSON("double as json", b.double(v))
	case v.is(operators.KindBoolean) && !isColumn(v):
		text = b.cast(v, operators.Text)
	case class.isExact(), class == nullClass:
		text = b.text(value{v.Expr, traits{places: v.heldPlaces}})
	case class == datetimeClass, class == timeClass:
		text = b.kernel("json_quote", b.text(v.showing(mostFraction)))
	default:
		text = b.kernel("json_quote", b.text(v))
	}
	result := b.cast(text, operators.JSON)
	result.isNormal = true
	return result
}

// isColumn tells a BOOLEAN column, which clients know as a TINYINT, from a test.
func isColumn(v value) bool {
	_, ok := v.Expr.(*operators.Ref)
	return ok
}

func (b *builder) unquoted(v value) value {
	if v.class().isNumber() || v.class().isTemporal() {
		return b.errorf("JSON_UNQUOTE takes JSON or text, not %s", v.Type())
	}
	return b.kernel("json_unquote", b.characters(v))
}

func extractJSON(b *builder, args []value) value {
	found := b.kernel("json_extract", args...)
	found.isNormal = args[0].isNormal
	return found
}

func isValidJSON(b *builder, args []value) value {
	if class := args[0].class(); class == textClass || class == jsonClass {
		return b.kernel("json_valid", args[0])
	}
	return b.unlessNull(plain(operators.Bool(false)), args[0])
}

func buildObject(b *builder, args []value) value {
	if len(args)%2 == 1 {
		return b.errorf("JSON_OBJECT takes a value after each key")
	}
	for i := 0; i < len(args); i += 2 {
		args[i], args[i+1] = b.characters(args[i]), b.normal(b.json(args[i+1]))
	}
	return b.normalJSON("json_object", args...)
}
