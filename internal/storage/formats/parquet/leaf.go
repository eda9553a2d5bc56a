package parquet

import (
	"encoding/binary"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// leaf says how the values of a primitive column are stored.
type leaf struct {
	index    int // among a row group's chunks
	physical format.Type
	width    int // of a plain value; zero if each has a length before it
	order    order
	decode   plainDecoder
	nanos    bool // each value starts with a count of nanoseconds
	portable bool // every reader takes the same values from it
	rebased  bool // its values are in Spark's legacy calendar
}

// order is how a leaf's stored values compare.
type order uint8

const (
	unordered      order = iota
	signedOrder          // as the physical type does
	unsignedOrder        // unsigned integers, and bytes
	bigEndianOrder       // decimals held in bytes
)

// meaning is what a physical type stands for under an annotation. The zero value is a pair that we cannot read.
type meaning struct {
	typ    operators.Type
	order  order
	decode plainDecoder
}

// Booleans are unpacked to four bytes each before they are decoded.
var physicalWidths = map[format.Type]int{
	format.Boolean: 4, format.Int32: 4, format.Int64: 8, format.Int96: 12, format.Float: 4, format.Double: 8,
}

func describeLeaf(e *format.SchemaElement) (operators.Type, *leaf) {
	l := &leaf{physical: e.Type.V, width: physicalWidths[e.Type.V]}
	if l.physical == format.FixedLenByteArray {
		l.width = int(e.TypeLength.V)
	}
	var m meaning
	logical := logicalType(e)
	switch l.physical {
	case format.Boolean:
		m = meaning{operators.Boolean, signedOrder, decodeInts[int32]}
	case format.Int32:
		m = intMeaning(logical, operators.Integer, decodeInts[int32])
	case format.Int64:
		m = intMeaning(logical, operators.BigInt, decodeInt64s)
	case format.Int96:
		m = meaning{operators.Timestamp, unordered, eachValue(l.width, appendInt96)}
	case format.Float:
		m = meaning{operators.Real, signedOrder, decodeFloats[float32]}
	case format.Double:
		m = meaning{operators.Double, signedOrder, decodeFloats[float64]}
	case format.ByteArray:
		m = bytesMeaning(e, logical, 0)
	case format.FixedLenByteArray:
		if l.width > 0 {
			m = bytesMeaning(e, logical, l.width)
		}
	}
	l.order, l.decode, l.portable = m.order, m.decode, m.order != unordered && isPortable(logical)
	l.nanos = l.physical == format.Int96 || l.physical == format.Int64 && countsNanos(logical)
	if m.typ.Kind == operators.KindTimestampTZ && e.LogicalType.Value == nil {
		l.portable = false // DuckDB takes the older annotation for a local time
	}
	switch _, alwaysNull := logical.(*format.NullType); {
	case m.decode == nil && logical != nil:
		return operators.Unsupported(logical.String()), l
	case m.decode == nil:
		return operators.Unsupported(l.physical.String()), l
	case alwaysNull:
		l.order, l.decode = unordered, refuseValues
		return operators.Null, l
	default:
		return m.typ, l
	}
}

func countsNanos(logical format.LogicalTypeValue) bool {
	var unit format.TimeUnit
	switch logical := logical.(type) {
	case *format.TimeType:
		unit = logical.Unit
	case *format.TimestampType:
		unit = logical.Unit
	}
	return unit.Value != nil && unit.Value.Duration() == time.Nanosecond
}

// refuseRounding makes the leaves at and below a node fail at a value that is not a whole number of microseconds.
func (n *node) refuseRounding() {
	for _, child := range n.children {
		child.refuseRounding()
	}
	if n.leaf != nil && n.leaf.nanos {
		n.leaf.failAtNanos(func() error { return errLostNanos })
	}
}

// failAtNanos makes a leaf fail at a value whose nanoseconds its vector would not keep.
func (l *leaf) failAtNanos(failure func() error) {
	decode := l.decode
	l.decode = func(v *vector.Vector, src []byte, count int) ([]byte, error) {
		for at := 0; !v.Type.HasNanos() && at+l.width <= min(len(src), count*l.width); at += l.width {
			if int64(binary.LittleEndian.Uint64(src[at:]))%1000 != 0 {
				return nil, failure()
			}
		}
		return decode(v, src, count)
	}
}

func intMeaning(logical format.LogicalTypeValue, bare operators.Type, decode plainDecoder) meaning {
	switch logical := logical.(type) {
	case nil, *format.NullType:
		return meaning{bare, signedOrder, decode}
	case *format.IntType:
		return sizedIntMeaning(logical, bare, decode)
	case *format.DecimalType:
		return decimalMeaning(logical, signedOrder, decode)
	case *format.DateType:
		return meaning{operators.Date, signedOrder, decode}
	case *format.TimeType:
		return timeMeaning(operators.Time, logical.Unit, decode)
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return timeMeaning(operators.TimestampTZ, logical.Unit, decode)
		}
		return timeMeaning(operators.Timestamp, logical.Unit, decode)
	default:
		return meaning{}
	}
}

func sizedIntMeaning(logical *format.IntType, bare operators.Type, decode plainDecoder) meaning {
	switch wide := bare.Kind == operators.KindBigInt; {
	case logical.IsSigned && !wide && logical.BitWidth <= 16:
		return meaning{operators.SmallInt, signedOrder, decode}
	case logical.IsSigned:
		return meaning{bare, signedOrder, decode}
	case wide:
		return meaning{operators.Decimal(20, 0), unsignedOrder, eachValue(8, appendUint64)}
	case logical.BitWidth == 8:
		return meaning{operators.SmallInt, unsignedOrder, decode}
	case logical.BitWidth == 16:
		return meaning{operators.Integer, unsignedOrder, decode}
	default:
		return meaning{operators.BigInt, unsignedOrder, decodeInts[uint32]}
	}
}

func decimalMeaning(d *format.DecimalType, o order, decode plainDecoder) meaning {
	if d.Scale < 0 || d.Precision < max(d.Scale, 1) || d.Precision > operators.MaxPrecision {
		return meaning{}
	}
	return meaning{operators.Decimal(int(d.Precision), int(d.Scale)), o, decode}
}

func bytesMeaning(e *format.SchemaElement, logical format.LogicalTypeValue, width int) meaning {
	decode := decodeByteArrays
	if width > 0 {
		decode = eachValue(width, appendBytes)
	}
	switch logical := logical.(type) {
	case nil, *format.NullType, *format.BsonType:
		if e.ConvertedType.V == deprecated.Interval && width == intervalBytes {
			return meaning{operators.Interval, unordered, eachValue(width, appendInterval)}
		}
		return meaning{operators.Bytes, unsignedOrder, decode}
	case *format.GeometryType, *format.GeographyType:
		return meaning{operators.Bytes, unordered, decode}
	case *format.JsonType:
		return meaning{operators.JSON, unsignedOrder, decode}
	case *format.StringType, *format.EnumType:
		return meaning{operators.Text, unsignedOrder, decode}
	case *format.DecimalType:
		return decimalMeaning(logical, bigEndianOrder, decodeDecimals(width))
	case *format.UUIDType:
		if width == 16 {
			return meaning{operators.UUID, unsignedOrder, eachValue(width, appendUUID)}
		}
	case *format.Float16Type:
		if width == 2 {
			return meaning{operators.Real, unordered, eachValue(width, appendFloat16)}
		}
	}
	return meaning{}
}
