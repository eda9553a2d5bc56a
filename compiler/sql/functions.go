package sql

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// aliases are other names for the functions of the graph.
var aliases = map[string]string{
	"ceiling": "ceil", "pow": "power",
	"length": "char_length", "character_length": "char_length", "len": "char_length",
	"substr": "substring", "lcase": "lower", "ucase": "upper", "instr": "strpos",
	"ifnull": "coalesce", "nvl": "coalesce", "iif": "if", "datepart": "date_part",
	"every": "bool_and", "mean": "avg", "stddev": "stddev_samp", "variance": "var_samp",
	"quantile_cont": "percentile_cont", "quantile_disc": "percentile_disc",
	"list_contains": "array_contains", "element_at": "subscript", "split": "string_to_array",
	"string_split": "string_to_array", "regexp_substr": "regexp_extract",
	"max_by": "arg_max", "min_by": "arg_min",
	"transaction_timestamp": "now", "statement_timestamp": "now",
}

// shorthands define operators, and forms of functions, in SQL. $1 is the first argument as written.
var shorthands = lo.Assign(coreShorthands, mathShorthands, arrayShorthands, textShorthands, timeShorthands())

var coreShorthands = map[string]string{
	"between(_, _, _)":           "$1 >= $2 AND $1 <= $3",
	"between symmetric(_, _, _)": "$1 BETWEEN $2 AND $3 OR $1 BETWEEN $3 AND $2",
	"is true(_)":                 "$1 IS NOT DISTINCT FROM true",
	"is false(_)":                "$1 IS NOT DISTINCT FROM false",
	"is not true(_)":             "$1 IS DISTINCT FROM true",
	"is not false(_)":            "$1 IS DISTINCT FROM false",
	"is unknown(_)":              "$1 IS NOT DISTINCT FROM NULL::boolean",
	"is not unknown(_)":          "$1 IS DISTINCT FROM NULL::boolean",
	"~(_, _)":                    "regexp_like($1, $2, '')",
	"~*(_, _)":                   "regexp_like($1, $2, 'i')",
	"^(_, _)":                    "power($1, $2)",
	"at time zone(_, _)":         "timezone($2, $1)",

	"if(_, _, _)":   "CASE WHEN $1 THEN $2 ELSE $3 END",
	"nvl2(_, _, _)": "CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END",

	"mod(_, _)": "$1 % $2",
	"log(_)":    "log10($1)",
	"log(_, _)": "ln($2) / ln($1)",
	"log2(_)":   "ln($1) / ln(2)",
	"cot(_)":    "1 / tan($1)",
	"pi()":      "DOUBLE PRECISION '3.141592653589793'",
	"isnan(_)":  "$1::double = DOUBLE PRECISION 'NaN'",

	"position(_, _)":          "strpos($2, $1)",
	"overlay(_, _, _)":        "overlay($1, $2, $3, length($2))",
	"overlay(_, _, _, _)":     "substr($1, 1, $3 - 1) || $2 || substr($1, $3 + $4)",
	"lpad(_, _)":              "lpad($1, $2, ' ')",
	"rpad(_, _)":              "rpad($1, $2, ' ')",
	"bit_length(_)":           "(8 * octet_length($1))::integer",
	"contains(_, _)":          "strpos($1, $2) > 0",
	"ends_with(_, _)":         "starts_with(reverse($1), reverse($2))",
	"regexp_like(_, _)":       "regexp_like($1, $2, '')",
	"regexp_count(_, _)":      "regexp_count($1, $2, '')",
	"regexp_replace(_, _, _)": "regexp_replace($1, $2, $3, '')",
	"regexp_extract(_, _)":    "regexp_extract($1, $2, 0)",

	"now()":           "current_timestamp",
	"date(_)":         "$1::date",
	"age(_)":          "age(current_date, $1)",
	"date_part(_, _)": "extract($1, $2)", // and then [scope.withInfinities]
	"year(_)":         "extract(year FROM $1)::integer",
	"quarter(_)":      "extract(quarter FROM $1)::integer",
	"month(_)":        "extract(month FROM $1)::integer",
	"week(_)":         "extract(week FROM $1)::integer",
	"day(_)":          "extract(day FROM $1)::integer",
	"hour(_)":         "extract(hour FROM $1)::integer",
	"minute(_)":       "extract(minute FROM $1)::integer",
	"second(_)":       "floor(extract(second FROM $1))::integer",
	"make_interval(_, _, _, _, _, _, _)": "INTERVAL '1 month' * (12 * $1 + $2)::integer + " +
		"INTERVAL '1 day' * (7 * $3 + $4)::integer + INTERVAL '1 minute' * (60 * $5 + $6)::bigint + " +
		"INTERVAL '1 second' * $7",
	"last_day(_)":        "(date_trunc('month', $1) + INTERVAL '1 month -1 day')::date",
	"array_length(_, _)": "CASE WHEN $2 = 1 THEN nullif(cardinality($1), 0) END",

	"median(_)":        "percentile_cont($1, 0.5)",
	"count_if(_)":      "count(nullif($1, false))",
	"regr_count(_, _)": "count(CASE WHEN $2 IS NOT NULL THEN $1 END)",
	"regr_avgx(_, _)":  "avg(CASE WHEN $1 IS NOT NULL THEN $2 END)",
	"regr_avgy(_, _)":  "avg(CASE WHEN $2 IS NOT NULL THEN $1 END)",
}

// refusedFunctions are well-known functions whose nearest name would mislead.
var refusedFunctions = strings.Fields(`clock_timestamp convert date_format date_sub dateadd group_concat listagg`)

type functionKind uint8

const (
	unknownFunction functionKind = iota
	scalarFunction
	windowFunction // or an aggregate
)

var scalarFuncs = sync.OnceValue(operators.ScalarFuncs)

// functionNames holds every name that can be called.
var functionNames = sync.OnceValue(func() map[string]functionKind {
	names := map[string]functionKind{}
	add := func(name string, kind functionKind) {
		if name[0] >= 'a' && name[0] <= 'z' && !strings.Contains(name, " ") {
			names[name] = kind
		}
	}
	for _, f := range scalarFuncs() {
		add(string(f), scalarFunction)
	}
	for _, internal := range []operators.Func{
		operators.And, operators.Or, operators.Not, operators.In, operators.Like, operators.ILike,
		operators.Negate, operators.OnlyRow,
	} {
		delete(names, string(internal))
	}
	for _, f := range append(operators.AggregateFuncs(), operators.WindowFuncs()...) {
		add(string(f), windowFunction)
	}
	for shape := range shorthands {
		add(shape[:strings.IndexByte(shape, '(')], scalarFunction)
	}
	for name := range rowFunctions {
		add(name, scalarFunction)
	}
	for name := range strings.FieldsSeq("cast try_cast exists grouping margin concat trim " +
		"gen_random_uuid num_nulls num_nonnulls") {
		add(name, scalarFunction)
	}
	for shape := range compoundAggregates {
		add(shape[:strings.IndexByte(shape, '(')], windowFunction)
	}
	maps.Copy(names, jsonCompounds)
	for alias, name := range aliases {
		add(alias, names[name])
	}
	return names
})

// Functions returns the name of every function that a query can call, in order.
func Functions() []string { return slices.Sorted(maps.Keys(functionNames())) }

// parsedShorthands holds the tree of each definition that has been used.
var parsedShorthands sync.Map

// expand returns a shorthand's definition with the arguments in it. Its own parts take the place of the call.
func (s *scope) expand(at int, definition string, args []*syntax.Expr) *syntax.Expr {
	s.spend(at, len(definition))
	parsed, ok := parsedShorthands.Load(definition)
	if !ok {
		items, err := syntax.ParseItems(compiler.Source{Text: definition})
		if !s.check(at, err) {
			return &syntax.Expr{Kind: syntax.Keyword, Text: "null"}
		}
		parsed, _ = parsedShorthands.LoadOrStore(definition, items[0].Expr)
	}
	return substitute(parsed.(*syntax.Expr), at, args)
}

func substitute(e *syntax.Expr, at int, args []*syntax.Expr) *syntax.Expr {
	if e == nil {
		return nil
	}
	if e.Kind == syntax.Parameter {
		return args[e.Text[0]-'1']
	}
	result := *e
	result.Expanded = true
	result.At, result.Args = at, make([]*syntax.Expr, len(e.Args))
	for i, arg := range e.Args {
		result.Args[i] = substitute(arg, at, args)
	}
	return &result
}
