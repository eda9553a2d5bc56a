package pgcatalog

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
)

//go:embed types.txt
var typesText string

// dataType is a row of pg_type.
type dataType struct {
	oid, array, element, length, collation int64
	kind, category, align, storage         string
	preferred                              bool
	routines, name, sqlName                string
}

func (t *dataType) isArray() bool { return t.routines == arrayRoutines }

const arrayRoutines = "array_"

// typeSet is all types, arrays included.
type typeSet struct {
	all    []*dataType
	byOID  map[int64]*dataType
	byName map[string]*dataType
}

var types = sync.OnceValue(func() typeSet {
	set := typeSet{byOID: map[int64]*dataType{}, byName: map[string]*dataType{}}
	add := func(t *dataType) {
		set.all = append(set.all, t)
		set.byOID[t.oid], set.byName[t.name] = t, t
	}
	for _, w := range linesOf(typesText) {
		t := &dataType{
			oid: number(w[0]), array: number(w[1]), element: number(w[2]), length: number(w[3]), kind: w[4],
			category: w[5], preferred: w[6] == "t", align: w[7], storage: w[8], collation: number(w[9]),
			routines: w[10], name: w[11], sqlName: strings.Join(w[12:], " "),
		}
		add(t)
		if t.array != 0 {
			add(arrayOf(t))
		}
	}
	return set
})

func arrayOf(element *dataType) *dataType {
	array := &dataType{
		oid: element.array, element: element.oid, length: -1, collation: element.collation, kind: "b", category: "A",
		align: "i", storage: "x", routines: arrayRoutines, name: "_" + element.name, sqlName: element.sqlName + "[]",
	}
	if element.align == "d" {
		array.align = "d"
	}
	if element.name == "record" {
		array.kind, array.category = element.kind, element.category
	}
	return array
}

// columnType is a type with its modifier, such as the length of a character type, or -1.
type columnType struct {
	*dataType
	modifier int64
}

// typeOf returns the type that clients are told for a column.
func typeOf(t operators.Type) columnType {
	switch {
	case t.Alias() != "":
		return columnType{types().byName[t.Alias()], -1}
	case t.Kind == operators.KindList && t.Element().Alias() != "":
		return columnType{types().byName["_"+t.Element().Alias()], -1}
	}
	told := pgvalue.TypeOf(t)
	return columnType{types().byOID[int64(told.OID)], int64(told.Modifier)}
}

// modifierHeader is added to the modifier of a type of varying length.
const modifierHeader = 4

// String returns the type as format_type does.
func (t columnType) String() string {
	switch {
	case t.isArray():
		return columnType{types().byOID[t.element], t.modifier}.String() + "[]"
	case t.modifier < 0 && t.name == "bpchar":
		return t.name // since character means character(1)
	case t.modifier < 0:
		return t.sqlName
	case t.name == "numeric":
		return fmt.Sprintf("numeric(%d,%d)", t.precision(), t.scale())
	case t.maxLength() != nil:
		return fmt.Sprintf("%s(%d)", t.sqlName, t.maxLength())
	case t.timePrecision() != nil && t.name != "date":
		first, rest, _ := strings.Cut(t.sqlName, " ")
		return strings.TrimSpace(fmt.Sprintf("%s(%d) %s", first, t.timePrecision(), rest))
	default:
		return t.sqlName
	}
}

// The methods below give what information_schema says of a type: an int64, or nil if it does not apply.

func (t columnType) maxLength() operators.Value {
	if t.modifier < 0 || t.name != "bpchar" && t.name != "varchar" {
		return nil
	}
	return t.modifier - modifierHeader
}

func (t columnType) octetLength() operators.Value {
	const longestCharacter, longestText int64 = 4, 1 << 30
	switch {
	case t.name != "text" && t.name != "bpchar" && t.name != "varchar":
		return nil
	case t.modifier < 0:
		return longestText
	default:
		return longestCharacter * (t.modifier - modifierHeader)
	}
}

// binaryDigits holds the precision of the binary numbers.
var binaryDigits = map[string]operators.Value{
	"int2": int64(16), "int4": int64(32), "int8": int64(64),
	"float4": int64(24), "float8": int64(53),
}

func (t columnType) precision() operators.Value {
	if t.name == "numeric" && t.modifier >= 0 {
		return (t.modifier - modifierHeader) >> 16
	}
	return binaryDigits[t.name]
}

func (t columnType) radix() operators.Value {
	switch {
	case t.name == "numeric":
		return int64(10)
	case binaryDigits[t.name] != nil:
		return int64(2)
	default:
		return nil
	}
}

func (t columnType) scale() operators.Value {
	switch {
	case t.name == "numeric" && t.modifier >= 0:
		return (t.modifier - modifierHeader) & 0xffff
	case t.name == "int2", t.name == "int4", t.name == "int8":
		return int64(0)
	default:
		return nil
	}
}

func (t columnType) timePrecision() operators.Value {
	const microseconds int64 = 6
	switch {
	case t.name == "date":
		return int64(0)
	case t.category != "D" && t.category != "T":
		return nil
	case t.modifier < 0:
		return microseconds
	default:
		return t.modifier & 0xffff
	}
}

// routine is a row of pg_proc: a function that reads or writes the values of a type. No query can call one, but
// clients tell arrays and binary forms by their names.
type routine struct {
	oid               int64
	name              string
	parameter, result *dataType
}

// routineSet is all routines.
type routineSet struct {
	all    []*routine
	byOID  map[int64]*routine
	byName map[string]*routine
}

var routines = sync.OnceValue(func() routineSet {
	const firstOID = 7000 // PostgreSQL 15 has no object from here to 9999
	set := routineSet{byOID: map[int64]*routine{}, byName: map[string]*routine{}}
	add := func(name string, parameter, result *dataType) {
		if set.byName[name] != nil {
			return
		}
		r := &routine{firstOID + int64(len(set.all)), name, parameter, result}
		set.all = append(set.all, r)
		set.byOID[r.oid], set.byName[name] = r, r
	}
	named := types().byName
	for _, t := range types().all {
		own := t
		if t.isArray() {
			own = named["anyarray"]
		}
		add(t.routines+"in", named["cstring"], own)
		add(t.routines+"out", own, named["cstring"])
		add(t.routines+"recv", named["internal"], own)
		add(t.routines+"send", own, named["bytea"])
	}
	return set
})
