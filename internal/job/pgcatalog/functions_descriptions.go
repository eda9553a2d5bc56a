package pgcatalog

import (
	"fmt"
	"math"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
)

// descriptionFunctions returns the functions that describe an object.
func descriptionFunctions() map[string]function {
	oid, text, integer, boolean := operators.OID, operators.Text, operators.Integer, operators.Boolean
	table, option := operators.RegClass, record("option_name option_value", text, text)
	all := map[string]function{
		"format_type":     returning(text, oid, integer).takingNulls().from(formatType),
		"pg_typeof":       {parameters: []operators.Type{anyType}, fewest: 1, forTypes: typeOfArgument},
		"pg_get_userbyid": returning(operators.Name, oid).from(userByID),
		"pg_get_viewdef":  returning(text, table, anyType).optional(1).from(viewDefinition),
		"pg_size_pretty":  returning(text, operators.BigInt).from(prettySize),

		"pg_table_is_visible":     returning(boolean, oid).from(tableIsVisible),
		"pg_type_is_visible":      returning(boolean, oid).from(visibleIfNamed(typeName)),
		"pg_function_is_visible":  returning(boolean, oid).from(visibleIfNamed(routineName)),
		"pg_collation_is_visible": returning(boolean, oid).always(true),

		"pg_get_function_result":             returning(text, oid).from(routineResult),
		"pg_get_function_arguments":          returning(text, oid).from(routineArguments),
		"pg_get_function_identity_arguments": returning(text, oid).from(routineArguments),

		"pg_tablespace_location":     returning(text, oid).always(""),
		"pg_relation_is_publishable": returning(boolean, table).always(false),
		"pg_relation_is_updatable":   returning(integer, table, boolean).always(int64(0)),
		"pg_column_is_updatable":     returning(boolean, table, integer, boolean).always(false),

		"_pg_char_max_length":         typeFact(columnType.maxLength),
		"_pg_char_octet_length":       typeFact(columnType.octetLength),
		"_pg_numeric_precision":       typeFact(columnType.precision),
		"_pg_numeric_precision_radix": typeFact(columnType.radix),
		"_pg_numeric_scale":           typeFact(columnType.scale),
		"_pg_datetime_precision":      typeFact(columnType.timePrecision),

		"_pg_expandarray":        {parameters: []operators.Type{anyType}, fewest: 1, rows: true, forTypes: expandArray},
		"pg_get_keywords":        returningRows(keywordType()).from(keywords),
		"pg_options_to_table":    returningRows(option, operators.List(text)).from(options),
		"pg_partition_ancestors": returningRows(record("relid", table), table).always([]operators.Value{}),
	}
	return lo.Assign(all, absentFunctions())
}

// absentFunctions give NULL, as PostgreSQL's do for an object that does not exist. The catalog has no comments, defaults,
// indexes, constraints, triggers or sequences, and does not know the sizes of tables.
func absentFunctions() map[string]function {
	oid, text, integer, boolean := operators.OID, operators.Text, operators.Integer, operators.Boolean
	table, bigint := operators.RegClass, operators.BigInt
	all := map[string]function{}
	for names, f := range map[string]function{
		"obj_description shobj_description": returning(text, oid, text).optional(1),
		"col_description":                   returning(text, oid, integer),
		"pg_get_expr":                       returning(text, text, oid, boolean).optional(1),
		"pg_get_indexdef":                   returning(text, oid, integer, boolean).optional(2),
		"pg_get_serial_sequence":            returning(text, text, text),

		"pg_get_constraintdef pg_get_triggerdef pg_get_ruledef":   returning(text, oid, boolean).optional(1),
		"pg_get_partkeydef pg_get_partition_constraintdef":        returning(text, oid),
		"pg_get_statisticsobjdef pg_get_statisticsobjdef_columns": returning(text, oid),
		"pg_get_functiondef pg_get_function_sqlbody":              returning(text, oid),
		"pg_operator_is_visible pg_opclass_is_visible":            returning(boolean, oid),
		"pg_opfamily_is_visible pg_conversion_is_visible":         returning(boolean, oid),
		"pg_ts_config_is_visible pg_ts_dict_is_visible":           returning(boolean, oid),
		"pg_statistics_obj_is_visible":                            returning(boolean, oid),
		"pg_stat_get_numscans":                                    returning(bigint, oid),
		"pg_database_size pg_tablespace_size":                     returning(bigint, anyType),
		"pg_table_size pg_indexes_size pg_total_relation_size":    returning(bigint, table),
		"pg_relation_size":                                        returning(bigint, table, text).optional(1),
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = f.always(nil)
		}
	}
	return all
}

func formatType(_ *System, args arguments) operators.Value {
	if args[0] == nil {
		return nil
	}
	switch t := types().byOID[args.int(0)]; {
	case args.int(0) == 0:
		return noObject
	case t == nil:
		return "???"
	case args[1] == nil:
		return t.sqlName
	default:
		return columnType{t, args.int(1)}.String()
	}
}

func typeOfArgument(types []operators.Type) function {
	return returning(operators.RegType, anyType).takingNulls().always(typeOf(types[0]).oid)
}

func typeFact(fact func(columnType) operators.Value) function {
	f := returning(operators.Integer, operators.OID, operators.Integer)
	return f.from(func(_ *System, args arguments) operators.Value {
		t := types().byOID[args.int(0)]
		if t == nil {
			return nil
		}
		return fact(columnType{t, args.int(1)})
	})
}

func userByID(s *System, args arguments) operators.Value {
	if args.int(0) != roleOID {
		return fmt.Sprintf("unknown (OID=%d)", args.int(0))
	}
	return s.user()
}

func viewDefinition(s *System, args arguments) operators.Value {
	r := s.relation(args.int(0))
	if r == nil {
		return nil
	}
	return s.queryOf(r)
}

// queryOf returns the SQL of a view, or NULL if the account may not see it or another engine holds it.
func (s *System) queryOf(r *relation) operators.Value {
	if !r.View || r.Holder != catalog.DefaultSchema {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	query, shown := s.inspector.QueryOf(r.Name)
	if !shown {
		return nil
	}
	return query
}

// prettySize writes a number of bytes in the first unit that needs at most five digits for it.
func prettySize(_ *System, args arguments) operators.Value {
	const most, step = 10 * 1024, 1024
	size := float64(args.int(0))
	units := strings.Fields("bytes kB MB GB TB PB")
	for len(units) > 1 && math.Abs(math.Round(size)) >= most {
		size, units = size/step, units[1:]
	}
	return fmt.Sprintf("%.0f %s", math.Round(size), units[0])
}

func tableIsVisible(s *System, args arguments) operators.Value {
	r := s.relation(args.int(0))
	if r == nil {
		return nil
	}
	return s.isVisible(r)
}

// visibleIfNamed is for the objects that are all in pg_catalog.
func visibleIfNamed(name func(*System, int64) string) func(*System, arguments) operators.Value {
	return func(s *System, args arguments) operators.Value {
		if name(s, args.int(0)) == "" {
			return nil
		}
		return true
	}
}

func routineResult(_ *System, args arguments) operators.Value {
	if r := routines().byOID[args.int(0)]; r != nil {
		return r.result.sqlName
	}
	return nil
}

func routineArguments(_ *System, args arguments) operators.Value {
	if r := routines().byOID[args.int(0)]; r != nil {
		return r.parameter.sqlName
	}
	return nil
}

func record(names string, types ...operators.Type) operators.Type {
	return operators.Struct(lo.Map(strings.Fields(names), func(name string, i int) operators.Field {
		return operators.Field{Name: name, Type: types[i]}
	})...)
}

// expandArray returns the function that gives each element of an array with its position.
func expandArray(types []operators.Type) function {
	list := operators.List(operators.Text) // for which any other type is then refused
	if types[0].Kind == operators.KindList {
		list = types[0]
	}
	f := returningRows(record("x n", list.Element(), operators.Integer), list)
	return f.from(func(_ *System, args arguments) operators.Value {
		return lo.Map(args.list(0), func(element operators.Value, i int) operators.Value {
			return []operators.Value{element, int64(i + 1)}
		})
	})
}

func keywordType() operators.Type {
	text := operators.Text
	return record("word catcode barelabel catdesc baredesc", text, operators.Letter, operators.Boolean, text, text)
}

// keywords lists the words that Wayang's SQL reserves, which are fewer than PostgreSQL's.
func keywords(*System, arguments) operators.Value {
	return lo.Map(sql.ReservedWords(), func(word string, _ int) operators.Value {
		return []operators.Value{word, "R", false, "reserved", "requires AS"}
	})
}

// options splits each name=value of a list.
func options(_ *System, args arguments) operators.Value {
	return lo.Map(args.list(0), func(option operators.Value, _ int) operators.Value {
		text, _ := option.(string)
		name, value, hasValue := strings.Cut(text, "=")
		if !hasValue {
			return []operators.Value{name, nil}
		}
		return []operators.Value{name, value}
	})
}
