package mysql

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/wayang/wayang/compiler/mysql"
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
	if c.state.Mode().NoBackslashEscapes { // a client that splices parameters into SQL learns from this how to quote them
		flags |= noBackslashEscapes
	}
	return flags
}

func (c *connection) writeOK() {
	c.write(append(order.AppendUint16([]byte{0, 0, 0}, c.status()), 0, 0))
}

// writeEnd ends columns or rows. Its two forms have the status and the number of warnings in opposite orders.
func (c *connection) writeEnd(warnings int) {
	const header = 0xfe
	if c.endsWithOK {
		c.write(order.AppendUint16(order.AppendUint16([]byte{header, 0, 0}, c.status()), uint16(warnings)))
	} else {
		c.write(order.AppendUint16(order.AppendUint16([]byte{header}, uint16(warnings)), c.status()))
	}
}

// errorNumbers are MySQL's numbers for the states that clients act on.
var errorNumbers = map[string]uint16{
	core.StateBadLogin: 1045, core.StateTooMany: 1040, core.StateUnknownColumn: 1054, core.StateSyntax: 1064,
	core.StateUnknownTable: 1146, core.StateUnsupported: 1235, core.StateReadOnly: 1290, core.StateCancelled: 1317,
	core.StateTimeout: 3024, stateUnknownSchema: 1049, stateUnknownVariable: 1193,
	"21000": 1242, "22003": 1690, "22007": 1525,
}

const (
	stateUnknownSchema, stateUnknownVariable = "3D000", "42704"
	unknownError                             = 1105
)

// writeError may also follow some rows, in place of their end.
func (c *connection) writeError(err error) {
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
	typeJSON       = 0xf5
	typeNewDecimal = 0xf6
	typeTinyBlob   = 0xf9
	typeBlob       = 0xfc
	typeVarString  = 0xfd
)

// On the wire, a collation only names a character set. The number of utf8mb4_bin fits the one byte of the greeting, and
// every driver knows it.
const utf8Collation, binaryCollation = 46, 63

const catalogName = "def" // the only one that MySQL has

// columnType is a kind as MySQL knows it. A kind that has none is text.
type columnType struct {
	code, decimals byte
	length         uint32
}

var columnTypes = map[operators.Kind]columnType{
	operators.KindBoolean:     {typeTiny, 0, 1},
	operators.KindSmallInt:    {typeShort, 0, 6},
	operators.KindInteger:     {typeLong, 0, 11},
	operators.KindBigInt:      {typeLongLong, 0, 20},
	operators.KindNumeric:     {typeNewDecimal, 30, 67}, // the most digits that MySQL declares
	operators.KindReal:        {typeFloat, 31, 12},
	operators.KindDouble:      {typeDouble, 31, 22},
	operators.KindBytes:       {typeBlob, 0, math.MaxUint16},
	operators.KindDate:        {typeDate, 0, 10},
	operators.KindTime:        {typeTime, 6, 17},
	operators.KindInterval:    {typeTime, 6, 17},
	operators.KindTimestamp:   {typeDateTime, 6, 26},
	operators.KindTimestampTZ: {typeTimestamp, 6, 26},
}

func columnTypeOf(t operators.Type) columnType {
	if t.IsJSON() {
		return columnType{typeJSON, 0, math.MaxUint32}
	}
	if t.Kind == operators.KindDecimal {
		const signAndPoint = 2
		return columnType{typeNewDecimal, t.Scale, uint32(t.Precision + min(t.Scale+1, signAndPoint))}
	}
	return cmp.Or(columnTypes[t.InMicros().Kind], columnType{typeVarString, 0, math.MaxUint16})
}

func (c *connection) writeColumns(fields []operators.Field) {
	const fixedBytes, notNull, isUnsigned, isBinary = 0x0c, 1, 1 << 5, 1 << 7
	for _, field := range fields {
		t, collation, flags := columnTypeOf(field.Type), uint16(binaryCollation), uint16(isBinary)
		if t.code == typeVarString || t.code == typeJSON {
			collation, flags = utf8Collation, 0
		}
		if field.Type.Equal(mysql.Unsigned) {
			t, flags = columnTypes[operators.KindBigInt], flags|isUnsigned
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
		c.writeEnd(0)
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
	c.warnings = result.Warnings()
	c.writeEnd(len(c.warnings))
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

// timeAt returns the microseconds of a TIME of MySQL's.
func timeAt(v *vector.Vector, i int) int64 {
	if v.Type.Kind == operators.KindInterval {
		return v.Spans[i].Micros
	}
	return v.Ints[i]
}

// checkTimes refuses a date or a timestamp that is outside the years 1 to 9999, or has nanoseconds.
func checkTimes(fields []operators.Field, page *vector.Batch) error {
	for j, v := range page.Columns {
		for i := 0; v.Type.IsTime() && i < v.Len; i++ {
			lacked := whatMySQLLacks(v, i)
			if lacked != "" {
				return core.Errorf("22008", "column %q holds %s, which MySQL's dates lack; cast it to CHAR",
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
		return func(dst []byte, v *vector.Vector, i int) []byte { return mysql.AppendDatetime(dst, microsAt(v, i)) }
	case operators.KindTime, operators.KindInterval:
		return func(dst []byte, v *vector.Vector, i int) []byte { return mysql.AppendTime(dst, timeAt(v, i)) }
	case operators.KindReal:
		return func(dst []byte, v *vector.Vector, i int) []byte { return mysql.AppendFloat(dst, v.Floats[i], 32) }
	case operators.KindDouble:
		return func(dst []byte, v *vector.Vector, i int) []byte { return mysql.AppendFloat(dst, v.Floats[i], 64) }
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
	case operators.KindTime, operators.KindInterval:
		return appendBinaryTime(dst, timeAt(v, i))
	}
	if v.Type.Equal(mysql.Unsigned) {
		return order.AppendUint64(dst, v.Decimal(i).Lo)
	}
	return appendText(dst, v, i, text)
}

func appendBinaryTime(dst []byte, micros int64) []byte {
	var sign byte
	if micros < 0 {
		sign, micros = 1, -micros
	}
	days := uint32(micros / scalar.MicrosPerDay)
	return appendClock(order.AppendUint32(append(dst, 12, sign), days), micros%scalar.MicrosPerDay)
}

func appendClock(dst []byte, micros int64) []byte {
	seconds := micros / 1e6
	return order.AppendUint32(append(dst, byte(seconds/3600), byte(seconds/60%60), byte(seconds%60)), uint32(micros%1e6))
}
