package mysql

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// The most that a connection's prepared statements may hold.
const maxStatements, maxStatementBytes = 1024, 64 << 20

type statement struct {
	sql        string
	mode       mysql.Mode // in which it was prepared
	parameters int
	types      []byte         // two for each parameter; a client sends them only when they change
	long       map[int][]byte // values that were sent ahead in pieces
	overflowed bool           // some piece did not fit
	bytes      int
}

func (c *connection) hasRoomFor(bytes int) bool {
	for _, s := range c.statements {
		bytes += len(s.sql) + s.bytes
	}
	return bytes <= maxStatementBytes
}

// describe checks a statement. One that is no query is checked in full only when it runs.
func (c *connection) describe(ctx context.Context, text string) (core.Description, error) {
	statement, err := c.parse(text, c.state.Mode())
	if query, ok := statement.Action.(*mysql.Query); ok {
		return c.session.Describe(ctx, c.query(text, query, nil))
	}
	return core.Description{Parameters: statement.Parameters}, err
}

func (c *connection) prepare(ctx context.Context, text string) error {
	description, err := c.describe(ctx, text)
	if err != nil {
		return err
	}
	if len(c.statements) >= maxStatements || !c.hasRoomFor(len(text)) || description.Parameters > math.MaxUint16 {
		return core.Errorf(core.StateTooLarge,
			"a connection may prepare %d statements of 64 MiB in all, with 65,535 parameters each", maxStatements)
	}
	s := &statement{sql: text, mode: c.state.Mode(), parameters: description.Parameters, long: map[int][]byte{}}
	fields := description.Fields
	c.lastStatement++
	c.statements[c.lastStatement] = s
	reply := order.AppendUint16(order.AppendUint32([]byte{0}, c.lastStatement), uint16(len(fields)))
	c.write(append(order.AppendUint16(reply, uint16(s.parameters)), 0, 0, 0))
	c.writeColumns(slices.Repeat([]operators.Field{{Name: "?", Type: operators.Text}}, s.parameters))
	c.writeColumns(fields)
	return nil
}

func (c *connection) answerStatement(ctx context.Context, command byte, body *cursor) error {
	id := uint32(body.number(4))
	s := c.statements[id]
	switch {
	case command == closeStatement:
		delete(c.statements, id)
		return nil
	case command == sendLongData: // it has no reply, so a failure waits for the execution
		parameter := int(body.number(2))
		if s != nil && c.hasRoomFor(len(body.rest)) {
			s.long[parameter], s.bytes = append(s.long[parameter], body.rest...), s.bytes+len(body.rest)+1
		} else if s != nil {
			s.overflowed = true
		}
		return nil
	case s == nil:
		return core.Errorf(core.StateGeneral, "there is no prepared statement %d", id)
	}
	defer func() { s.long, s.bytes, s.overflowed = map[int][]byte{}, 0, false }()
	if command == resetStatement {
		c.writeOK()
		return nil
	}
	params, err := s.bind(body)
	if err != nil {
		return err
	}
	return c.run(ctx, s.sql, s.mode, params, binaryRow)
}

func (s *statement) bind(body *cursor) (wayang.Params, error) {
	const cursorFlagsAndRepeats = 5 // without a cursor in the reply, a client just reads all of the rows
	if s.overflowed {
		return nil, errTooLarge
	}
	params := wayang.Params{}
	body.bytes(cursorFlagsAndRepeats)
	if s.parameters == 0 {
		return params, body.err("execute")
	}
	nulls := body.bytes(uint64(s.parameters+7) / 8)
	if body.number(1) == 1 {
		s.types = body.bytes(2 * uint64(s.parameters))
	}
	if body.short || s.types == nil {
		return nil, errMalformed
	}
	for i := range s.parameters {
		var value any
		var err error
		if long, ok := s.long[i]; ok {
			value = textOrBytes(long, s.types[2*i])
		} else if nulls[i/8]>>(i%8)&1 == 0 {
			value, err = readValue(body, s.types[2*i], s.types[2*i+1] != 0)
		}
		if err != nil {
			return nil, fmt.Errorf("parameter %d: %w", i+1, err)
		}
		params[strconv.Itoa(i+1)] = value
	}
	return params, body.err("execute")
}

// textOrBytes goes by the content too, since some drivers send all bytes as strings.
func textOrBytes(value []byte, code byte) any {
	if code >= typeTinyBlob && code <= typeBlob || !utf8.Valid(value) || slices.Contains(value, 0) {
		return value
	}
	return string(value)
}

var integerSizes = map[byte]uint64{typeTiny: 1, typeShort: 2, typeYear: 2, typeInt24: 4, typeLong: 4, typeLongLong: 8}

func readValue(body *cursor, code byte, unsigned bool) (any, error) {
	if size := integerSizes[code]; size > 0 {
		bits := body.number(size)
		if unsigned {
			return bits, nil
		}
		return int64(bits<<(64-8*size)) >> (64 - 8*size), nil
	}
	switch code {
	case typeFloat:
		return &operators.Literal{Of: operators.Real, Value: float64(math.Float32frombits(uint32(body.number(4))))}, nil
	case typeDouble:
		return math.Float64frombits(body.number(8)), nil
	case typeDecimal, typeNewDecimal:
		return wayang.ParseDecimal(string(body.counted()))
	case typeDate, typeDateTime, typeTimestamp:
		return readDatetime(&cursor{rest: body.counted()}, code)
	case typeTime:
		return readTime(&cursor{rest: body.counted()})
	default:
		return textOrBytes(body.counted(), code), nil
	}
}

// readDatetime, like readTime, relies on the cursor's zeros for the parts that a client leaves out.
func readDatetime(parts *cursor, code byte) (*operators.Literal, error) {
	t, text := operators.Date, fmt.Sprintf("%04d-%02d-%02d", parts.number(2), parts.number(1), parts.number(1))
	if code != typeDate {
		t = operators.Timestamp
		text += fmt.Sprintf(" %02d:%02d:%02d.%06d", parts.number(1), parts.number(1), parts.number(1), parts.number(4))
	}
	value, err := operators.ParseValue(t, text)
	return &operators.Literal{Of: t, Value: value}, err
}

func readTime(parts *cursor) (*operators.Literal, error) {
	const mostHours = 838
	isNegative, hours := parts.number(1) != 0, 24*parts.number(4)+parts.number(1)
	if hours > mostHours {
		return nil, core.Errorf("22008", "a time has at most %d hours", mostHours)
	}
	seconds := (60*hours+parts.number(1))*60 + parts.number(1)
	micros := int64(1e6*seconds + parts.number(4))
	if isNegative {
		micros = -micros
	}
	return &operators.Literal{Of: operators.Interval, Value: operators.Span{Micros: micros}}, nil
}
