package avro

import (
	"errors"
	"slices"

	"github.com/samber/lo"
	"github.com/twmb/avro"

	"github.com/wayang/wayang/operators"
)

// columnsOf returns the columns of a file.
func columnsOf(schema *avro.Schema) ([]operators.Field, error) {
	columns := typeOf(schema.Root().ExpandReferences())
	if columns.Kind != operators.KindStruct {
		return nil, errors.New("its values are not records with fields, so it has no columns")
	}
	return columns.Members(), nil
}

var plainTypes = map[string]operators.Type{
	"null": operators.Null, "boolean": operators.Boolean, "int": operators.Integer, "long": operators.BigInt,
	"float": operators.Real, "double": operators.Double, "string": operators.Text, "enum": operators.Text,
	"bytes": operators.Bytes, "fixed": operators.Bytes,
}

var logicalTypes = map[string]operators.Type{
	"date": operators.Date, "time-millis": operators.Time, "time-micros": operators.Time,
	"timestamp-millis": operators.TimestampTZ, "local-timestamp-millis": operators.Timestamp,
	"timestamp-micros": operators.TimestampTZ, "local-timestamp-micros": operators.Timestamp,
	"timestamp-nanos": operators.NanoTimestampTZ, "local-timestamp-nanos": operators.NanoTimestamp,
	"uuid": operators.UUID, "duration": operators.Interval, "big-decimal": operators.AnyDecimal,
}

func typeOf(node *avro.SchemaNode) operators.Type {
	logical := ""
	if node.OkLogicalType() {
		logical = node.LogicalType
	}
	if t, ok := logicalTypes[logical]; ok {
		return t
	}
	switch {
	case logical == "decimal" && node.Precision > operators.MaxPrecision:
		return operators.AnyDecimal
	case logical == "decimal":
		return operators.Decimal(node.Precision, node.Scale)
	case len(node.Fields) > 0:
		return operators.Struct(lo.Map(node.Fields, func(f avro.SchemaField, _ int) operators.Field {
			return operators.Field{Name: f.Name, Type: typeOf(&f.Type)}
		})...)
	case node.Type == "array":
		return operators.List(typeOf(node.Items))
	case node.Type == "map":
		return operators.Map(operators.Text, typeOf(node.Values))
	case node.Type == "union":
		return typeOfUnion(node.Branches)
	default: // what is left is a record with no fields, or a reference to a record that it lies in
		return lo.ValueOr(plainTypes, node.Type, operators.JSON)
	}
}

func typeOfUnion(branches []avro.SchemaNode) operators.Type {
	types := lo.Map(branches, func(branch avro.SchemaNode, _ int) operators.Type { return typeOf(&branch) })
	types = slices.DeleteFunc(types, operators.Null.Equal)
	switch {
	case len(types) == 0:
		return operators.Null
	case len(types) == 1, lo.EveryBy(types, operators.Text.Equal):
		return types[0]
	case lo.EveryBy(types, operators.Type.IsInteger):
		return operators.BigInt
	case lo.EveryBy(types, operators.Type.IsFloat):
		return operators.Double
	default:
		return operators.JSON
	}
}
