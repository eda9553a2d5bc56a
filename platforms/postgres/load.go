package postgres

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	// analyzeSQL takes a quarter of the usual sample, which is enough to plan one statement.
	analyzeSQL = "SET LOCAL default_statistics_target = 25; ANALYZE "
	// maxCarriedBytes is a little under the largest message that the server takes.
	maxCarriedBytes = 1000 << 20
)

// Load implements [sqlgen.Conn].
func (c *conn) Load(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error {
	defer c.autocommit(ctx)
	if err := c.Fill(ctx, table, columns, rows); err != nil {
		return err
	}
	return explain(ctx, c.wire.Exec(ctx, analyzeSQL+table).Close())
}

// Fill implements [sqlgen.Creator].
func (c *conn) Fill(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error {
	source := &copySource{columns: columns, next: func() (*vector.Batch, error) { return rows.Next(ctx) }}
	source.unread.Reset([]byte(copyHeader))
	_, err := c.wire.CopyFrom(ctx, source, "COPY "+table+" FROM STDIN (FORMAT binary)")
	if source.err != nil && !errors.Is(source.err, io.EOF) {
		return source.err
	}
	return explain(ctx, err)
}

// copySource reads batches as COPY's binary format.
type copySource struct {
	columns []operators.Column
	next    func() (*vector.Batch, error)
	buffer  []byte
	unread  bytes.Reader
	err     error
}

func (s *copySource) Read(p []byte) (int, error) {
	for s.unread.Len() == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.err = s.fill()
		if errors.Is(s.err, io.EOF) {
			s.unread.Reset([]byte(copyTrailer))
		}
	}
	return s.unread.Read(p)
}

func (s *copySource) fill() (err error) {
	defer guard.Recover(&err) // the driver calls Read on a goroutine of its own
	batch, err := s.next()
	if err != nil {
		return err
	}
	s.buffer = s.buffer[:0]
	for row := range batch.Len {
		s.buffer = binary.BigEndian.AppendUint16(s.buffer, uint16(len(s.columns)))
		for i, v := range batch.Columns {
			if s.buffer, err = pgvalue.AppendField(s.buffer, v, row); err != nil {
				return fmt.Errorf("column %s: %w", s.columns[i].Name, err)
			}
		}
	}
	s.unread.Reset(s.buffer)
	return nil
}

// MustCarry implements [sqlgen.Carrier].
func (c *conn) MustCarry() bool { return c.wire.CustomData()[mustCarryKey] == true }

// encoded is the value of a parameter that is already in binary form.
type encoded []byte

func encodeParameter(l *operators.Literal) ([]byte, error) {
	if value, ok := l.Value.(encoded); ok {
		return value, nil
	}
	v := vector.New(l.Of)
	v.AppendValue(l.Value)
	return pgvalue.AppendValue([]byte{}, v, 0)
}

// Carry implements [sqlgen.Carrier], with an array for each column. Arrays do not nest, so lists travel as text.
func (c *conn) Carry(
	ctx context.Context, columns []operators.Column, rows platforms.Reader, memory *platforms.Budget,
) (*sqlgen.Carried, error) {
	arrays, count, err := encodeColumns(ctx, columns, rows, memory)
	if err != nil {
		return nil, err
	}
	carried := &sqlgen.Carried{}
	names, values := columnNames(len(columns)), make([]string, len(columns))
	for i, column := range columns {
		element := column.Type
		values[i] = names[i]
		if element.Kind == operators.KindList {
			values[i], element = castTo(names[i], element), operators.Text
		}
		pgvalue.AppendArrayHeader(arrays[i][:0], element, count)
		param := &operators.Literal{Of: operators.List(element), Value: encoded(arrays[i])}
		carried.Params = append(carried.Params, param)
	}
	carried.Query = func(params []string) string {
		return fmt.Sprintf("SELECT %s FROM unnest(%s) AS carried(%s)",
			strings.Join(values, ", "), strings.Join(params, ", "), strings.Join(names, ", "))
	}
	return carried, nil
}

// encodeColumns returns each column as an array whose header is yet to be written, and the number of rows.
func encodeColumns(
	ctx context.Context, columns []operators.Column, rows platforms.Reader, memory *platforms.Budget,
) (arrays [][]byte, count int, err error) {
	for range columns {
		arrays = append(arrays, make([]byte, pgvalue.ArrayHeaderBytes))
	}
	for reserved := 0; ; {
		batch, err := rows.Next(ctx)
		if errors.Is(err, io.EOF) {
			return arrays, count, nil
		} else if err != nil {
			return nil, 0, err
		}
		size := 0
		for i, v := range batch.Columns {
			if v.Type.Kind == operators.KindList {
				v = listsAsText(v, batch.Len)
			}
			if arrays[i], err = pgvalue.AppendFields(arrays[i], v, 0, batch.Len); err != nil {
				return nil, 0, fmt.Errorf("column %s: %w", columns[i].Name, err)
			}
			size += len(arrays[i])
		}
		if size > maxCarriedBytes {
			return nil, 0, errors.New("moving this many rows into PostgreSQL needs the TEMPORARY privilege")
		}
		if err := memory.Reserve("a move into PostgreSQL without temporary tables", int64(size-reserved)); err != nil {
			return nil, 0, err
		}
		reserved, count = size, count+batch.Len
	}
}

func listsAsText(lists *vector.Vector, count int) *vector.Vector {
	texts := vector.New(operators.Text)
	for i := range count {
		if lists.IsNull(i) {
			texts.AppendNull()
		} else {
			texts.AppendText(operators.FormatValue(lists.Type, lists.Value(i)))
		}
	}
	return texts
}
