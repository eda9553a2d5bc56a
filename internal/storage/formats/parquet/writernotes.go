package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"strings"
	"time"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// writerNotes is what Arrow and Spark say about a file in its footer's keys and values. Parquet's own schema has no
// way to say it, and without it some values would be misread.
type writerNotes struct {
	units    []unit // for each leaf; empty if no leaf is a duration
	calendar sparkCalendar
}

// unit is what the integers of a duration count: so many nanoseconds, or months. It is zero for any other leaf.
type unit time.Duration

const months unit = -1

func readNotes(meta *fileMetaData) writerNotes {
	values := map[string]string{}
	for _, pair := range meta.KeyValueMetadata {
		values[pair.Key] = pair.Value
	}
	leaves := 0
	for _, e := range meta.Schema {
		if e.NumChildren.V == 0 && e.Type.Valid {
			leaves++
		}
	}
	// Both list their types in the order of the leaves. A schema that does not match was copied from another file.
	units := arrowUnits(values["ARROW:schema"], leaves)
	if len(units) != leaves {
		units = sparkUnits(values["org.apache.spark.sql.parquet.row.metadata"])
	}
	if len(units) != leaves {
		units = nil
	}
	return writerNotes{units, readSparkCalendar(values)}
}

// apply corrects the meaning of a leaf.
func (w writerNotes) apply(n *node, e *format.SchemaElement) {
	w.calendar.apply(n)
	if w.units == nil || w.units[n.leaf.index] == 0 || e.LogicalType.Value != nil {
		return
	}
	u := w.units[n.leaf.index]
	if u == months && n.typ.Kind == operators.KindInteger || u != months && n.typ.Kind == operators.KindBigInt {
		n.typ, n.leaf.order, n.leaf.portable = operators.Interval, unordered, false
		n.leaf.decode, n.leaf.nanos = eachValue(n.leaf.width, u.appendSpan), u == unit(time.Nanosecond)
	}
}

func (u unit) appendSpan(v *vector.Vector, value []byte) error {
	if u == months {
		v.AppendSpan(operators.Span{Months: int32(binary.LittleEndian.Uint32(value))})
		return nil
	}
	count := [1]int64{int64(binary.LittleEndian.Uint64(value))}
	if convertUnit(count[:], time.Duration(u), operators.Interval) != nil {
		return errors.New("a duration is out of range")
	}
	v.AppendSpan(operators.Span{Micros: count[0]})
	return nil
}

// The parts of Arrow's Message.fbs and Schema.fbs that lead to a duration. A slot is an offset in a table's vtable.
const (
	messageHeaderSlot = 8
	schemaFieldsSlot  = 6
	fieldKindSlot     = 8
	fieldTypeSlot     = 10
	fieldChildrenSlot = 14
	durationUnitSlot  = 4
	durationKind      = 18
)

// arrowUnits reads the unit of each leaf from an Arrow schema, or returns nil. Arrow's own package would link all of
// its arrays into every program for these few fields.
func arrowUnits(encoded string, leaves int) (units []unit) {
	message, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || len(message) == 0 {
		return nil
	}
	defer guard.Recover(&err) // flatbuffers checks no offset, and a damaged schema is ignored
	const continuation = "\xff\xff\xff\xff"
	if string(message[:lengthBytes]) == continuation {
		message = message[lengthBytes:]
	}
	message = message[lengthBytes:]
	root := flatbuffers.Table{Bytes: message, Pos: flatbuffers.GetUOffsetT(message)}
	walk := arrowWalk{mostLeaves: leaves}
	walk.fields(subtable(root, messageHeaderSlot), schemaFieldsSlot, 0)
	return walk.units
}

type arrowWalk struct {
	units      []unit
	mostLeaves int
}

// fields adds the leaves below the fields that a slot lists, and returns how many fields it lists.
func (w *arrowWalk) fields(parent flatbuffers.Table, slot flatbuffers.VOffsetT, depth int) int {
	offset := flatbuffers.UOffsetT(parent.Offset(slot))
	if offset == 0 || depth > maxDepth {
		return 0
	}
	count, first := parent.VectorLen(offset), parent.Vector(offset)
	for i := 0; i < count && len(w.units) <= w.mostLeaves; i++ {
		at := first + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT)
		field := flatbuffers.Table{Bytes: parent.Bytes, Pos: parent.Indirect(at)}
		if w.fields(field, fieldChildrenSlot, depth+1) == 0 {
			w.units = append(w.units, arrowUnit(field))
		}
	}
	return count
}

func arrowUnit(field flatbuffers.Table) unit {
	if field.GetByteSlot(fieldKindSlot, 0) != durationKind {
		return 0
	}
	const byDefault = 1
	duration := subtable(field, fieldTypeSlot)
	units := [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}
	return unit(units[duration.GetInt16Slot(durationUnitSlot, byDefault)])
}

func subtable(parent flatbuffers.Table, slot flatbuffers.VOffsetT) flatbuffers.Table {
	var table flatbuffers.Table
	parent.Union(&table, flatbuffers.UOffsetT(parent.Offset(slot)))
	return table
}

// sparkUnits reads the unit of each leaf from Spark's schema, which is JSON. It returns nil if none is an interval.
func sparkUnits(encoded string) []unit {
	var schema any
	if !strings.Contains(encoded, `"interval `) || json.Unmarshal([]byte(encoded), &schema) != nil {
		return nil
	}
	return appendSparkUnits(nil, schema)
}

func appendSparkUnits(units []unit, sparkType any) []unit {
	nested, isNested := sparkType.(map[string]any)
	name, _ := sparkType.(string)
	switch {
	case strings.HasPrefix(name, "interval year"), name == "interval month":
		return append(units, months)
	case strings.HasPrefix(name, "interval "):
		return append(units, unit(time.Microsecond))
	case !isNested:
		return append(units, 0)
	}
	fields, _ := nested["fields"].([]any)
	for _, field := range fields {
		described, _ := field.(map[string]any)
		units = appendSparkUnits(units, described["type"])
	}
	for _, key := range []string{"elementType", "keyType", "valueType", "sqlType"} {
		if part, ok := nested[key]; ok {
			units = appendSparkUnits(units, part)
		}
	}
	return units
}
