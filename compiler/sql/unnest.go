package sql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// rowFunctions are the functions that return rows, each with the function that gives those rows as a list.
var rowFunctions = withJSONRowFunctions(map[string]operators.Func{
	"unnest":                "",
	"generate_series":       "generate_series",
	"regexp_matches":        "regexp_matches",
	"generate_subscripts":   "generate_series",
	"string_to_table":       "string_to_array",
	"regexp_split_to_table": "regexp_split_to_array",
})

// unnest is a list whose elements become rows.
type unnest struct {
	at      int
	list    operators.Expr
	element operators.Column
	shown   operators.Type // the type in which the query sees an element
}

// lists binds a call of one of the rowFunctions. Only unnest can give more than one list.
func (s *scope) lists(c *call) []unnest {
	s.refuseModifiers(c)
	if definition, ok := shorthands[shapeOf(c.name, len(c.args))]; ok {
		meaning := newCall(s.expand(c.at, definition, c.args))
		meaning.written = c.written
		return s.lists(meaning)
	}
	if c.name == "generate_subscripts" {
		s.errorf(c.at, "generate_subscripts takes an array, a dimension and optionally whether to reverse")
	}
	if isSystem, _ := s.systemHas(c.name); isSystem {
		return s.listOf(c, s.systemCall(c))
	}
	args, zoned := s.rowFunctionArgs(c), false
	if c.name == "generate_series" {
		args, zoned = s.seriesArgs(c.at, args)
	}
	if c.name == "string_to_table" && len(args) == 3 {
		args = []operators.Expr{s.splitWithNulls(c.at, args)}
	} else if f := rowFunctions[c.name]; f != "" {
		args = []operators.Expr{s.apply(c.at, f, args...)}
	}
	if len(args) == 0 {
		s.errorf(c.at, "unnest needs an array or a map")
	}
	var lists []unnest
	for _, list := range args {
		t := list.Type()
		if t.Kind != operators.KindList && t.Kind != operators.KindMap {
			s.errorf(c.at, "unnest needs an array or a map, not %s", t)
			return nil
		}
		shown := t.Element()
		if zoned {
			shown = operators.TimestampTZ
		}
		lists = append(lists, unnest{c.at, list, operators.NewColumn(c.name, t.Element()), shown})
	}
	return lists
}

// listOf returns the rows of a call, given them as a list.
func (s *scope) listOf(c *call, list operators.Expr) []unnest {
	if s.err != nil {
		return nil
	}
	element := list.Type().Element()
	return []unnest{{c.at, list, operators.NewColumn(c.name, element), element}}
}

func (s *scope) rowFunctionArgs(c *call) []operators.Expr {
	if isJSONFunction(c.name) {
		return s.jsonArgs(c)
	}
	return s.exprs(c.args)
}

// seriesArgs completes the arguments of generate_series. As in PostgreSQL, a series has a zone unless its bounds
// are timestamps without one. In UTC that changes only its type, so it is computed without the zone and shown with it.
func (s *scope) seriesArgs(at int, args []operators.Expr) (_ []operators.Expr, zoned bool) {
	if len(args) == 2 {
		return append(args, operators.Int(1)), false
	}
	if len(args) != 3 {
		return args, false
	}
	bounds, err := operators.Unify(operators.InMicros(args[0]), operators.InMicros(args[1]))
	if err != nil || !bounds[0].Type().IsInstant() {
		return args, false
	}
	zoned = bounds[0].Type().Kind != operators.KindTimestamp
	computedAs := operators.Timestamp
	if zoned && s.TimeZone != "" {
		computedAs = operators.TimestampTZ
	}
	for i, bound := range bounds {
		args[i] = s.convert(at, bound, computedAs, false)
	}
	return args, zoned
}

// unnestCall sets aside a call in a select list, and returns its element.
func (s *scope) unnestCall(c *call) operators.Expr {
	if s.allows&unnests == 0 {
		return s.errorf(c.at, "%s returns rows, which is not allowed in %s; call it in FROM", c.written, s.clause)
	}
	lists := s.in("the arguments of "+c.written, aggregates|windows).lists(c)
	if len(lists) != 1 {
		return s.errorf(c.at, "outside FROM, unnest takes one argument")
	}
	b, u := s.block, lists[0]
	b.called |= unnests
	hash := hashOf(u.list)
	if i := b.unnestIndex.find(hash, func(i int) bool { return operators.Same(b.unnests[i].list, u.list) }); i >= 0 {
		u.element = b.unnests[i].element
	} else {
		b.unnestIndex.add(hash, len(b.unnests))
		b.unnests = append(b.unnests, u)
	}
	return s.convert(c.at, u.element.Ref(), u.shown, false)
}

func (s *scope) applyUnnests(input operators.Node) operators.Node {
	node, elements, _ := s.zip(input, s.block.unnests, false)
	if len(elements) == 1 {
		return node
	}
	return operators.Extend(node, lo.Map(s.block.unnests, func(u unnest, i int) operators.Item {
		return operators.Item{Column: u.element, Expr: elements[i]}
	})...)
}

// zip unnests lists side by side, padding the shorter ones with NULLs. It returns each one's element.
func (s *scope) zip(
	input operators.Node, lists []unnest, outer bool,
) (node operators.Node, elements []operators.Expr, position operators.Column) {
	at, position := lists[0].at, operators.NewColumn("ordinality", operators.BigInt)
	result := &operators.Unnest{
		Input: input, List: lists[0].list, Element: lists[0].element, Position: position, Outer: outer,
	}
	if len(lists) == 1 {
		return result, []operators.Expr{result.Element.Ref()}, position
	}
	x := extend(input)
	var lengths []operators.Expr
	for _, u := range lists {
		if u.list.Type().Kind == operators.KindMap {
			s.unsupported(u.at, "unnesting a map beside another array or map")
		}
		list := x.column("list", u.list).Ref()
		lengths = append(lengths, s.apply(at, "cardinality", list))
		elements = append(elements, s.apply(at, "subscript", list, position.Ref()))
	}
	result.Input, result.Element = x.done(), operators.NewColumn("index", operators.BigInt)
	longest := s.apply(at, "greatest", lengths...)
	result.List = s.apply(at, "generate_series", operators.Int(1), longest, operators.Int(1))
	return result, elements, position
}

// tableFunction binds a call in FROM, for each row of input, which may be nil. The result has only the call's own fields.
func (s *scope) tableFunction(t *syntax.Table, input operators.Node, outer bool) Relation {
	c := newCall(t.Call)
	lists := s.tableLists(t, c)
	if s.err != nil {
		return oneRow()
	}
	isTable := input == nil || c.name == "generate_series" && !outer && isConstant(lists[0].list)
	rows := input
	if isTable {
		rows = oneRow().Node
	}
	node, elements, position := s.zip(rows, lists, outer)
	if isTable && input != nil { // a table like any other, which a join can index
		node = &operators.Join{Left: input, Right: node, On: operators.Bool(true)}
	}
	x, name := extend(node), c.name
	if len(lists) == 1 {
		name = cmp.Or(t.Alias, c.name)
	}
	if isJSONFunction(c.name) && strings.Contains(c.name, "_array_elements") {
		name = "value"
	}
	var fields []Field
	add := func(name string, e operators.Expr) {
		fields = append(fields, Field{Name: name, Column: x.localColumn(name, e)})
	}
	_, isSystem := s.systemHas(c.name)
	for i, element := range elements {
		isRecord := t.Definitions != nil || isSystem && element.Type().Kind == operators.KindStruct
		if lists[i].list.Type().Kind != operators.KindMap && !isRecord {
			add(name, s.convert(t.At, element, lists[i].shown, false))
			continue
		}
		for _, member := range element.Type().Members() {
			add(member.Name, s.apply(t.At, "subscript", element, text(member.Name)))
		}
	}
	if t.Ordinality {
		add(position.Name, position.Ref())
	}
	r := s.renamed(t.At, Relation{x.done(), fields}, cmp.Or(t.Alias, c.name), t.Columns)
	for i := range r.Fields {
		r.Fields[i].isRow = len(fields) == 1 && t.Definitions == nil
		r.Fields[i].padded, r.Fields[i].nullOnlyIfPadded = outer, t.Ordinality && i == len(fields)-1
	}
	return r
}

// tableLists binds a call in FROM as the lists of its rows.
func (s *scope) tableLists(t *syntax.Table, c *call) []unnest {
	_, isKnown := rowFunctions[c.name]
	isSystem, returnsRows := s.systemHas(c.name)
	switch {
	case givesRecords(c.name):
		return s.records(c, t.Definitions)
	case isSystem && !returnsRows, !isKnown && functionNames()[c.name] == scalarFunction:
		return s.listOf(c, s.apply(c.at, "array", s.call(c)))
	case !isKnown && !isSystem:
		hint := suggest.Hint(c.name, slices.Sorted(maps.Keys(rowFunctions)))
		s.errorf(t.At, "unknown table function %q%s", c.name, hint)
	case t.Definitions != nil:
		s.errorf(t.At, "the columns of %s take names, but no types", c.written)
	}
	return s.lists(c)
}

func isConstant(e operators.Expr) bool {
	return !operators.Volatile(e) && !operators.Contains(e, func(part operators.Expr) bool {
		switch part.(type) {
		case *operators.Ref, *operators.Subquery:
			return true
		default:
			return false
		}
	})
}
