//go:build duckdb

package duckdb

import (
	"fmt"
	"strings"

	capi "github.com/duckdb/duckdb-go-bindings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/internal/callback"
)

// narrowDigits is the most digits that DuckDB keeps in 64 bits.
const narrowDigits = 18

// engineTypes has DuckDB's type for each kind without parameters, and the bytes of a value if it is an integer.
var engineTypes = [...]struct {
	name  string
	id    capi.Type
	width int
}{
	operators.KindNull:        {"INTEGER", capi.TypeInteger, 4},
	operators.KindBoolean:     {"BOOLEAN", capi.TypeBoolean, 1},
	operators.KindSmallInt:    {"SMALLINT", capi.TypeSmallInt, 2},
	operators.KindInteger:     {"INTEGER", capi.TypeInteger, 4},
	operators.KindBigInt:      {"BIGINT", capi.TypeBigInt, 8},
	operators.KindNumeric:     {"VARCHAR", capi.TypeVarchar, 0},
	operators.KindReal:        {"FLOAT", capi.TypeFloat, 0},
	operators.KindDouble:      {"DOUBLE", capi.TypeDouble, 0},
	operators.KindText:        {"VARCHAR", capi.TypeVarchar, 0},
	operators.KindBytes:       {"BLOB", capi.TypeBlob, 0},
	operators.KindDate:        {"DATE", capi.TypeDate, 4},
	operators.KindTimestamp:   {"TIMESTAMP", capi.TypeTimestamp, 8},
	operators.KindTimestampTZ: {"TIMESTAMP WITH TIME ZONE", capi.TypeTimestampTZ, 8},
	operators.KindTime:        {"TIME", capi.TypeTime, 8},
	operators.KindInterval:    {"INTERVAL", capi.TypeInterval, 0},

	operators.KindNanoTimestamp: {"TIMESTAMP_NS", capi.TypeTimestampNS, 8},
}

// castTypes are DuckDB's other types that are read, by a cast, as one of ours.
var castTypes = map[string]operators.Type{
	"TINYINT": operators.SmallInt, "UTINYINT": operators.SmallInt, "USMALLINT": operators.Integer,
	"UINTEGER": operators.BigInt, "UBIGINT": operators.Decimal(20, 0),
	"HUGEINT": operators.Decimal(operators.MaxPrecision, 0), "UHUGEINT": operators.Decimal(operators.MaxPrecision, 0),
	"TIMESTAMP_S": operators.Timestamp, "TIMESTAMP_MS": operators.Timestamp,
	"UUID": operators.UUID, "JSON": operators.Text,
}

func typeName(t operators.Type) (string, error) {
	switch {
	case t.Kind == operators.KindDecimal:
		return t.String(), nil
	case t.Kind == operators.KindList:
		name, err := typeName(t.Element())
		return name + "[]", err
	case int(t.Kind) < len(engineTypes):
		return engineTypes[t.Kind].name, nil
	default:
		return "", fmt.Errorf("%s is not carried to or from DuckDB", t)
	}
}

// declare names the type of a new column. A UUID is text in a statement, and DuckDB's own type in a table.
func declare(t operators.Type) (string, error) {
	if t.Subtype == operators.SubtypeUUID {
		return "UUID", nil
	}
	return typeName(t)
}

// castTo is for a type that typeName has accepted.
func castTo(sql string, t operators.Type) string {
	name, _ := typeName(t)
	return "CAST(" + sql + " AS " + name + ")"
}

// typeDeclared returns the type as which a column is read.
func typeDeclared(name string) operators.Type {
	if element, ok := strings.CutSuffix(name, "[]"); ok && typeDeclared(element).Kind != operators.KindUnsupported {
		return operators.List(typeDeclared(element))
	}
	for kind := operators.KindBoolean; int(kind) < len(engineTypes); kind++ {
		if engineTypes[kind].name == name && kind != operators.KindNumeric { // which is only held as a VARCHAR
			return operators.Type{Kind: kind}
		}
	}
	base, _, _ := strings.Cut(name, "(")
	switch t, ok := castTypes[base]; {
	case strings.HasSuffix(name, "]"):
	case ok:
		return t
	case base == "ENUM":
		return enumDeclared(name)
	case base == "DECIMAL":
		return callback.TypeNamed(name)
	}
	return operators.Unsupported(name)
}

// logicalType returns a type that the caller destroys.
func logicalType(t operators.Type) capi.LogicalType {
	switch t.Kind {
	case operators.KindDecimal:
		return capi.CreateDecimalType(t.Precision, t.Scale)
	case operators.KindList:
		element := logicalType(t.Element())
		defer capi.DestroyLogicalType(&element)
		return capi.CreateListType(element)
	default:
		return capi.CreateLogicalType(engineTypes[t.Kind].id)
	}
}

// typeOfVector does not look into a list or struct.
func typeOfVector(v capi.Vector) operators.Type {
	logical := capi.VectorGetColumnType(v)
	defer capi.DestroyLogicalType(&logical)
	switch id := capi.GetTypeId(logical); id {
	case capi.TypeDecimal:
		return operators.Decimal(int(capi.DecimalWidth(logical)), int(capi.DecimalScale(logical)))
	case capi.TypeList:
		return operators.List(operators.Null)
	case capi.TypeStruct:
		return operators.Struct()
	default:
		for kind := operators.KindBoolean; int(kind) < len(engineTypes); kind++ {
			if engineTypes[kind].id == id && kind != operators.KindNumeric {
				return operators.Type{Kind: kind}
			}
		}
		return operators.Unsupported("another type")
	}
}

// widthOf returns the bytes of a value that DuckDB holds as an integer.
func widthOf(t operators.Type) int {
	switch {
	case t.Kind != operators.KindDecimal:
		return engineTypes[t.Kind].width
	case t.Precision <= 4:
		return 2
	case t.Precision <= 9:
		return 4
	case t.Precision <= narrowDigits:
		return 8
	default:
		return 16
	}
}
