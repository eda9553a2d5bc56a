package sql

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// jsonOperators holds the function of each operator that only JSON has.
var jsonOperators = map[string]string{
	"->": "->", "->>": "->>", "#>": "#>", "#>>": "#>>", "#-": "jsonb_delete_path",
	"?": "jsonb_exists", "?|": "jsonb_exists_any", "?&": "jsonb_exists_all",
	"@?": "jsonb_path_exists", "@@": "jsonb_path_match",
}

// jsonCompounds are the functions that are bound as calls of other ones.
var jsonCompounds = map[string]functionKind{
	"json_agg": windowFunction, "jsonb_agg": windowFunction,
	"json_object_agg": windowFunction, "jsonb_object_agg": windowFunction,
	"json_extract_path": scalarFunction, "jsonb_extract_path": scalarFunction,
	"json_extract_path_text": scalarFunction, "jsonb_extract_path_text": scalarFunction,
	"json_to_record": scalarFunction, "jsonb_to_record": scalarFunction,
	"json_to_recordset": scalarFunction, "jsonb_to_recordset": scalarFunction,
	"jsonb_contained": scalarFunction,
}

// withJSONRowFunctions adds the JSON functions that return rows to a table.
func withJSONRowFunctions(table map[string]operators.Func) map[string]operators.Func {
	for suffix := range strings.FieldsSeq("each each_text object_keys array_elements array_elements_text") {
		for _, name := range []string{"json_" + suffix, "jsonb_" + suffix} {
			table[name] = operators.Func(name)
		}
	}
	table["jsonb_path_query"] = "jsonb_path_query"
	return table
}

const pathParameters = "target path vars={} silent=false"

// jsonParameters names the parameters of the functions that have optional ones. A default follows its name.
var jsonParameters = map[string]string{
	"array_to_json":          "array pretty=false",
	"row_to_json":            "record pretty=false",
	"jsonb_set":              "jsonb_in path replacement create_if_missing=true",
	"jsonb_set_lax":          "jsonb_in path replacement create_if_missing=true null_value_treatment=use_json_null",
	"jsonb_insert":           "jsonb_in path replacement insert_after=false",
	"jsonb_path_query":       pathParameters,
	"jsonb_path_query_array": pathParameters,
	"jsonb_path_query_first": pathParameters,
	"jsonb_path_exists":      pathParameters,
	"jsonb_path_match":       pathParameters,
}

// takeTextArrays are the functions whose second argument is an array of keys.
var takeTextArrays = strings.Fields(`#> #>> jsonb_delete_path jsonb_exists_any jsonb_exists_all jsonb_set jsonb_set_lax
	jsonb_insert`)

// isJSONFunction reports whether a name is that of a built-in JSON function.
func isJSONFunction(name string) bool {
	return strings.Contains(name, "json") && functionNames()[name] != unknownFunction
}

func (s *scope) jsonOperator(e *syntax.Expr) operators.Expr {
	c := &call{at: e.At, written: e.Text, name: jsonOperators[e.Text], args: e.Args}
	if jsonParameters[c.name] != "" { // the operators of paths are silent
		silent := &syntax.Expr{Kind: syntax.Keyword, At: e.At, Text: "true"}
		c.args = append(slices.Clip(c.args), namedArgument("silent", silent))
	}
	return s.apply(c.at, operators.Func(c.name), s.jsonArgs(c)...)
}

func namedArgument(name string, value *syntax.Expr) *syntax.Expr {
	return &syntax.Expr{Kind: syntax.NamedArgument, At: value.At, Text: name, Args: []*syntax.Expr{value}}
}

func (s *scope) jsonCall(c *call) operators.Expr {
	if rowFunctions[c.name] != "" {
		return s.unnestCall(c)
	}
	if jsonCompounds[c.name] == windowFunction {
		return s.jsonAggregate(c)
	}
	if givesRecords(c.name) {
		return s.errorf(c.at, "call %s in FROM, with columns such as AS t (id integer, name text)", c.written)
	}
	s.refuseModifiers(c)
	if last := len(c.args) - 1; last >= 0 && c.args[last].Is(syntax.NamedArgument, syntax.Variadic) {
		return s.jsonVariadic(c, c.args[:last], c.args[last].Args[0])
	}
	args := s.jsonArgs(c)
	switch {
	case c.name == "jsonb_contained":
		slices.Reverse(args)
		return s.apply(c.at, "jsonb_contains", args...)
	case strings.Contains(c.name, "_extract_path") && len(args) > 1:
		for i := 1; i < len(args); i++ {
			args[i] = s.coerce(c.at, args[i], operators.Text, c.written)
		}
		return s.jsonExtract(c, args[0], s.apply(c.at, "array", args[1:]...))
	default:
		return s.apply(c.at, operators.Func(c.name), args...)
	}
}

func (s *scope) jsonExtract(c *call, doc, path operators.Expr) operators.Expr {
	if strings.HasSuffix(c.name, "_text") {
		return s.apply(c.at, "#>>", doc, path)
	}
	return s.apply(c.at, "#>", doc, path)
}

// jsonVariadic binds a call whose last arguments are the elements of an array.
func (s *scope) jsonVariadic(c *call, leading []*syntax.Expr, written *syntax.Expr) operators.Expr {
	list := s.textArray(written.At, s.expr(written))
	isFlat := list.Type().Kind == operators.KindList && !list.Type().Element().IsNested()
	prefix, suffix, _ := strings.Cut(c.name, "_")
	switch {
	case !isFlat:
		return s.errorf(written.At, "VARIADIC takes an array of one dimension, not %s", list.Type())
	case len(leading) == 0 && suffix == "build_array":
		return s.asFamilyOf(c, s.apply(c.at, operators.JSONAgg, list))
	case len(leading) == 0 && suffix == "build_object":
		return s.apply(c.at, operators.Func(prefix+"_object"), list)
	case len(leading) == 1 && strings.HasPrefix(suffix, "extract_path"):
		return s.jsonExtract(c, s.document(c, s.expr(leading[0])), list)
	default:
		return s.unsupported(written.At, "VARIADIC in this call of "+c.written)
	}
}

// asFamilyOf converts a document to the type that a function's name starts with.
func (s *scope) asFamilyOf(c *call, doc operators.Expr) operators.Expr {
	if strings.HasPrefix(c.name, "jsonb") {
		return s.convert(c.at, doc, operators.JSONB, false)
	}
	return s.convert(c.at, doc, operators.JSON, false)
}

// document converts a function's first argument, so that it may be TEXT, or the other type of JSON.
func (s *scope) document(c *call, arg operators.Expr) operators.Expr {
	t, takesBoth := arg.Type(), !strings.HasPrefix(c.name, "json")
	if t.Kind != operators.KindText && t.Kind != operators.KindNull || takesBoth && t.IsJSON() {
		return arg
	}
	return s.asFamilyOf(c, arg)
}

// textArray reads quoted text, such as '{a,b}', as an array. It leaves other values as they are.
func (s *scope) textArray(at int, arg operators.Expr) operators.Expr {
	if written, ok := quotedText(arg); ok {
		return s.arrayOf(at, written, operators.Text)
	}
	return arg
}

// jsonArgs binds the arguments of a JSON function, with the defaults of those that are left out.
func (s *scope) jsonArgs(c *call) []operators.Expr {
	var args []operators.Expr
	for _, arg := range s.withDefaults(c) {
		if s.err == nil {
			args = append(args, s.printedBySystem(c.at, s.record(arg)))
		}
	}
	builds := strings.Contains(c.name, "to_json") || strings.Contains(c.name, "_build_")
	for i, arg := range args {
		switch {
		case builds && jsonParameters[c.name] == "":
			args[i] = settled(arg)
		case strings.HasSuffix(c.name, "_object") && !builds, i == 1 && slices.Contains(takeTextArrays, c.name):
			args[i] = s.textArray(c.at, arg)
		case i == 0 && !builds:
			args[i] = s.document(c, arg)
		}
	}
	return args
}

func (s *scope) withDefaults(c *call) []*syntax.Expr {
	full := &call{at: c.at, written: c.written, args: slices.Clip(c.args)}
	positional := len(c.args)
	if first := slices.IndexFunc(c.args, isNamed); first >= 0 {
		positional = first
	}
	var names []string
	for i, parameter := range strings.Fields(jsonParameters[c.name]) {
		name, value, isOptional := strings.Cut(parameter, "=")
		names = append(names, name)
		isGiven := slices.ContainsFunc(c.args, func(arg *syntax.Expr) bool { return arg.Is(syntax.NamedArgument, name) })
		if isOptional && i >= positional && !isGiven {
			full.args = append(full.args, namedArgument(name, &syntax.Expr{Kind: syntax.String, At: c.at, Text: value}))
		}
	}
	return s.inOrderOf(signature{names: names}, full)
}

// jsonAggregate binds an aggregate as array_agg and a function of its list, so it takes whatever array_agg does.
func (s *scope) jsonAggregate(c *call) operators.Expr {
	collecting, finish, count := *c, operators.JSONAgg, 1
	collecting.name = "array_agg"
	if strings.HasSuffix(c.name, "_object_agg") {
		finish, count = operators.JSONObjectAgg, 2
		collecting.args = []*syntax.Expr{{Kind: syntax.Row, At: c.at, Args: c.args}}
	}
	if len(c.args) != count {
		return s.errorf(c.at, "%s cannot take this number of arguments: %d", c.written, len(c.args))
	}
	list := s.printedBySystem(c.at, s.call(&collecting))
	if c.name == "jsonb_agg" {
		return s.apply(c.at, "to_jsonb", list)
	}
	return s.asFamilyOf(c, s.apply(c.at, finish, list))
}

func givesRecords(name string) bool {
	return isJSONFunction(name) && strings.Contains(name, "_to_record")
}

// records binds a call of json_to_record or its siblings as a list of structs with the given members.
func (s *scope) records(c *call, members []operators.Field) []unnest {
	s.refuseModifiers(c)
	args, record := s.jsonArgs(c), operators.Struct(members...)
	if len(args) != 1 || len(members) == 0 || !args[0].Type().IsJSON() {
		s.errorf(c.at, "%s takes one document, and needs columns such as AS t (id integer, name text)", c.written)
		return nil
	}
	var list operators.Expr
	if strings.HasSuffix(c.name, "set") {
		list = s.convert(c.at, args[0], operators.List(record), false)
	} else {
		list = s.apply(c.at, "array", s.convert(c.at, args[0], record, false))
	}
	return []unnest{{at: c.at, list: list, element: operators.NewColumn(c.name, record), shown: record}}
}

// jsonMember reads a member of a JSON object: in its own type if the shape of the JSON has it, and else as JSON.
func (s *scope) jsonMember(at int, doc operators.Expr, name compiler.Identifier) operators.Expr {
	found := compiler.Find(name, doc.Type().Shape(), func(f operators.Field) string { return f.Name })
	if len(found) > 1 {
		return s.errorf(at, "member %q is ambiguous: it may be %q or %q", name.Name, found[0].Name, found[1].Name)
	}
	if len(found) == 0 {
		return s.apply(at, "->", doc, text(name.Name))
	}
	member := found[0]
	if !member.Type.IsJSON() && !member.Type.IsNested() {
		return s.convert(at, s.apply(at, "->>", doc, text(member.Name)), member.Type, false)
	}
	part := s.apply(at, "->", doc, text(member.Name))
	part = s.apply(at, "nullif", part, &operators.Literal{Of: operators.JSON, Value: "null"})
	return s.convert(at, part, member.Type, false)
}

// subscript binds value[index]. A JSON takes only a key, which names a member as it does of a struct.
func (s *scope) subscript(at int, args []operators.Expr) operators.Expr {
	key, isKey := constantText(args[1])
	if args[0].Type().Subtype == operators.SubtypeJSON && isKey {
		return s.jsonMember(at, args[0], compiler.Identifier{Name: key, Quoted: true})
	}
	if isVector(args[0].Type()) {
		args[1] = s.apply(at, operators.Add, args[1], operators.Int(1))
	}
	return s.apply(at, "subscript", args...)
}
