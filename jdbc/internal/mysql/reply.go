package mysql

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func (c *connection) status() (flags uint16) {
	const autoCommit, noBackslashEscapes = 1 << 1, 1 << 9
	if !c.manualCommit {
		flags |= autoCommit
	}
	if !c.backslashEscapes { // a client that splices parameters into SQL learns from this how to quote them
		flags |= noBackslashEscapes
	}
	return flags
}

func (c *connection) ok(header byte) []byte {
	return append(order.AppendUint16([]byte{header, 0, 0}, c.status()), 0, 0)
}

func (c *connection) writeOK() { c.write(c.ok(0)) }

func (c *connection) writeEnd() {
	const header, shortLength = 0xfe, 5
	if c.endsWithOK {
		c.write(c.ok(header))
	} else {
		c.write(c.ok(header)[:shortLength])
	}
}

// errorNumbers are MySQL's numbers for the states that clients act on.
var errorNumbers = map[string]uint16{
	core.StateBadLogin: 1045, core.StateTooMany: 1040, core.StateUnknownColumn: 1054, core.StateSyntax: 1064,
	core.StateUnknownTable: 1146, core.StateUnsupported: 1235, core.StateReadOnly: 1290, core.StateCancelled: 1317,
	core.StateTimeout: 3024, stateUnknownSchema: 1049,
}

const stateUnknownSchema = "3D000"

// writeError may also follow some rows, in place of their end.
func (c *connection) writeError(err error) {
	const unknownError = 1105
	failure, ok := errors.AsType[*core.Error](err)
	if !ok {
		failure = &core.Error{SQLState: core.StateGeneral, Message: err.Error()}
	}
	message := order.AppendUint16([]byte{0xff}, cmp.Or(errorNumbers[failure.SQLState], unknownError))
	c.write(append(message, "#"+failure.SQLState+failure.Message...))
}

// The types of columns and parameters.
const (
	typeDecimal    = 0x00
	typeTiny       = 0x01
	typeShort      = 0x02
	typeLong       = 0x03
	typeFloat      = 0x04
	typeDouble     = 0x05
	typeTimestamp  = 0x07
	typeLongLong   = 0x08
	typeInt24      = 0x09
	typeDate       = 0x0a
	typeTime       = 0x0b
	typeDateTime   = 0x0c
	typeYear       = 0x0d
	typeNewDecimal = 0xf6
	typeTinyBlob   = 0xf9
	typeBlob       = 0xfc
	typeVarString  = 0xfd
)

const utf8Collation, binaryCollation = 46, 63 // utf8mb4_bin compares by bytes, as Wayang does

// columnType is a kind as MySQL knows it. A kind that has none is text.
type columnType struct {
	name           string
	code, decimals byte
	length         uint32
}

var columnTypes = map[operators.Kind]columnType{
	operators.KindBoolean:     {"tinyint", typeTiny, 0, 1},
	operators.KindSmallInt:    {"smallint", typeShort, 0, 6},
	operators.KindInteger:     {"int", typeLong, 0, 11},
	operators.KindBigInt:      {"bigint", typeLongLong, 0, 20},
	operators.KindNumeric:     {"decimal", typeNewDecimal, 30, 67}, // the most digits that MySQL declares
	operators.KindReal:        {"float", typeFloat, 31, 12},
	operators.KindDouble:      {"double", typeDouble, 31, 22},
	operators.KindBytes:       {"blob", typeBlob, 0, math.MaxUint16},
	operators.KindDate:        {"date", typeDate, 0, 10},
	operators.KindTime:        {"time", typeTime, 6, 17},
	operators.KindTimestamp:   {"datetime", typeDateTime, 6, 26},
	operators.KindTimestampTZ: {"timestamp", typeTimestamp, 6, 26},
}

func columnTypeOf(t operators.Type) columnType {
	if t.Kind == operators.KindDecimal {
		const signAndPoint = 2
		return columnType{"decimal", typeNewDecimal, t.Scale, uint32(t.Precision + min(t.Scale+1, signAndPoint))}
	}
	return cmp.Or(columnTypes[t.InMicros().Kind], columnType{"text", typeVarString, 0, math.MaxUint16})
}

func (c *connection) writeColumns(fields []operators.Field) {
	const fixedBytes, notNull, isBinary = 0x0c, 1, 1 << 7
	for _, field := range fields {
		t, collation, flags := columnTypeOf(field.Type), uint16(binaryCollation), uint16(isBinary)
		if t.code == typeVarString {
			collation, flags = utf8Collation, 0
		}
		if field.NotNull {
			flags |= notNull
		}
		var message []byte
		for _, name := range []string{catalogName, "", "", "", field.Name, field.Name} {
			message = appendCounted(message, name)
		}
		message = order.AppendUint32(order.AppendUint16(append(message, fixedBytes), collation), t.length)
		c.write(append(order.AppendUint16(append(message, t.code), flags), t.decimals, 0, 0))
	}
	if len(fields) > 0 && !c.endsWithOK {
		c.writeEnd()
	}
}

// rowFormat appends row i of a page, given a writer of each column's text.
type rowFormat func(dst []byte, page *vector.Batch, i int, texts []cell.Writer) []byte

// writeResult streams a query's rows.
func (c *connection) writeResult(ctx context.Context, query core.Query, format rowFormat) error {
	result, err := c.session.Query(ctx, query)
	if err != nil {
		return err
	}
	defer result.Close()
	fields := result.Fields()
	texts := make([]cell.Writer, len(fields))
	for j, field := range fields {
		texts[j] = textWriter(field.Type)
	}
	c.write(appendLength(nil, len(fields)))
	c.writeColumns(fields)
	for more := true; more; {
		page, err := result.Next(ctx, vector.BatchRows)
		if err != nil {
			return err
		}
		more = page.More
		if err := c.writePage(page, fields, format, texts); err != nil {
			return err
		}
	}
	c.writeEnd()
	return nil
}

func (c *connection) writePage(page *core.Page, fields []operators.Field, format rowFormat, texts []cell.Writer) error {
	defer page.Release()
	if err := checkTimes(fields, page.Batch); err != nil {
		return err
	}
	rows := page.Buffer[:0]
	for i := range page.Len {
		start := len(rows)
		rows = append(rows, make([]byte, headerBytes)...)
		rows = c.frame(format(rows, page.Batch, i, texts), start)
	}
	page.Buffer = rows
	if _, err := c.out.Write(rows); err != nil {
		return err
	}
	if !page.More { // the mark of the end goes out with these rows
		return nil
	}
	return c.out.Flush()
}

// calendarOf returns the day of a date or timestamp, and its time.
func calendarOf(v *vector.Vector, i int) (year, month, day int, micros int64) {
	days := microsAt(v, i)
	if v.Type.Kind != operators.KindDate {
		days, micros = scalar.FloorDiv(days, scalar.MicrosPerDay)
	}
	year, month, day = scalar.CivilFromDays(days)
	return year, month, day, micros
}

// microsAt returns a date as it is, and a timestamp in microseconds.
func microsAt(v *vector.Vector, i int) int64 {
	if !v.Type.HasNanos() {
		return v.Ints[i]
	}
	micros, _ := scalar.SplitNanos(v.Ints[i])
	return micros
}

// checkTimes refuses a date or a timestamp that is outside the years 1 to 9999, or has nanoseconds.
func checkTimes(fields []operators.Field, page *vector.Batch) error {
	for j, v := range page.Columns {
		for i := 0; v.Type.IsTime() && i < v.Len; i++ {
			lacked := whatMySQLLacks(v, i)
			if lacked != "" {
				return core.Errorf("22008", "column %q holds %s, which MySQL's dates lack; cast it to TEXT",
					fields[j].Name, lacked)
			}
		}
	}
	return nil
}

func whatMySQLLacks(v *vector.Vector, i int) string {
	const firstDay, dayAfterLast = -719162, 2932897
	day := microsAt(v, i)
	if v.Type.IsTimestamp() {
		day = scalar.DateOf(day)
	}
	switch {
	case v.IsNull(i):
		return ""
	case scalar.IsInfiniteDate(day):
		return string(scalar.AppendDate(nil, day))
	case day < firstDay || day >= dayAfterLast:
		year, _, _ := scalar.CivilFromDays(day)
		return "the year " + strconv.Itoa(year)
	case v.Type.HasNanos() && v.Ints[i]%scalar.NanosPerMicro != 0:
		return "nanoseconds"
	default:
		return ""
	}
}

func textWriter(t operators.Type) cell.Writer {
	switch t.InMicros().Kind {
	case operators.KindBoolean:
		return func(dst []byte, v *vector.Vector, i int) []byte { return append(dst, '0'+byte(v.Ints[i])) }
	case operators.KindBytes:
		return func(dst []byte, v *vector.Vector, i int) []byte { return append(dst, v.Bytes(i)...) }
	case operators.KindTimestamp, operators.KindTimestampTZ:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return scalar.AppendTimestamp(dst, microsAt(v, i), false)
		}
	default:
		return cell.TextWriter(t)
	}
}

func appendText(dst []byte, v *vector.Vector, i int, text cell.Writer) []byte {
	start := len(dst)
	dst = text(append(dst, 0), v, i)
	var length [9]byte
	return slices.Replace(dst, start, start+1, appendLength(length[:0], len(dst)-start-1)...)
}

func textRow(dst []byte, page *vector.Batch, i int, texts []cell.Writer) []byte {
	const null = 0xfb
	for j, v := range page.Columns {
		if v.IsNull(i) {
			dst = append(dst, null)
		} else {
			dst = appendText(dst, v, i, texts[j])
		}
	}
	return dst
}

func binaryRow(dst []byte, page *vector.Batch, i int, texts []cell.Writer) []byte {
	const firstNullBit = 8 + 2 // after a header byte and two reserved bits
	start := len(dst)
	dst = append(dst, make([]byte, (firstNullBit+len(page.Columns)+7)/8)...)
	for j, v := range page.Columns {
		if bit := firstNullBit + j; v.IsNull(i) {
			dst[start+bit/8] |= 1 << (bit % 8)
		} else {
			dst = appendBinary(dst, v, i, texts[j])
		}
	}
	return dst
}

func appendBinary(dst []byte, v *vector.Vector, i int, text cell.Writer) []byte {
	switch v.Type.InMicros().Kind {
	case operators.KindBoolean:
		return append(dst, byte(v.Ints[i]))
	case operators.KindSmallInt:
		return order.AppendUint16(dst, uint16(v.Ints[i]))
	case operators.KindInteger:
		return order.AppendUint32(dst, uint32(v.Ints[i]))
	case operators.KindBigInt:
		return order.AppendUint64(dst, uint64(v.Ints[i]))
	case operators.KindReal:
		return order.AppendUint32(dst, math.Float32bits(float32(v.Floats[i])))
	case operators.KindDouble:
		return order.AppendUint64(dst, math.Float64bits(v.Floats[i]))
	case operators.KindDate:
		year, month, day, _ := calendarOf(v, i)
		return append(order.AppendUint16(append(dst, 4), uint16(year)), byte(month), byte(day))
	case operators.KindTimestamp, operators.KindTimestampTZ:
		year, month, day, micros := calendarOf(v, i)
		return appendClock(append(order.AppendUint16(append(dst, 11), uint16(year)), byte(month), byte(day)), micros)
	case operators.KindTime:
		return appendClock(append(dst, 12, 0, 0, 0, 0, 0), v.Ints[i]) // no sign and no days
	default:
		return appendText(dst, v, i, text)
	}
}

func appendClock(dst []byte, micros int64) []byte {
	seconds := micros / 1e6
	return order.AppendUint32(append(dst, byte(seconds/3600), byte(seconds/60%60), byte(seconds%60)), uint32(micros%1e6))
}
