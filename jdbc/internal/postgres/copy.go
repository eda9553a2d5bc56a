package postgres

import (
	"bytes"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// What comes before and after the rows of a binary COPY.
const (
	binaryHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	binaryTrailer = "\xff\xff"
)

// copyOut carries out COPY … TO STDOUT.
func (c *connection) copyOut(parsed command.Copy, values []*operators.Literal) (tag string, err error) {
	options, err := readCopyOptions(parsed.Options)
	if err != nil {
		return "", err
	}
	rows, err := c.startQuery(parsed.Query, values)
	if err != nil {
		return "", err
	}
	defer rows.close()
	var count int64
	if options.format == "binary" {
		count, err = c.copyBinary(rows)
	} else {
		count, err = c.copyLines(rows, options)
	}
	if err != nil {
		return "", err
	}
	c.send(&pgproto3.CopyDone{})
	return countedTag("COPY", count), nil
}

func (c *connection) startCopy(rows *result, format uint16) {
	columns := slices.Repeat([]uint16{format}, len(rows.fields))
	c.send(&pgproto3.CopyOutResponse{OverallFormat: byte(format), ColumnFormatCodes: columns})
}

// copyBinary puts the header in the message of the first row, as PostgreSQL does. Some readers rely on that.
func (c *connection) copyBinary(rows *result) (int64, error) {
	c.startCopy(rows, binaryFormat)
	out := &output{encoder: newDataRows(rows.fields, formats{binaryFormat}, c.settings)}
	out.encoder.messageType = copyDataType
	unsent := []byte(binaryHeader)
	out.send = func(messages []byte) error {
		if unsent != nil {
			end := 1 + network.Uint32(messages[1:])
			c.send(&pgproto3.CopyData{Data: append(unsent, messages[headerBytes:end]...)})
			unsent, messages = nil, messages[end:]
		}
		return c.sendEncoded(messages)
	}
	count, err := c.read(rows, command.All, out)
	if err == nil {
		c.send(&pgproto3.CopyData{Data: append(unsent, binaryTrailer...)})
	}
	return count, err
}

func (c *connection) copyLines(rows *result, options copyOptions) (int64, error) {
	forced, err := options.forcedColumns(rows.fields)
	if err != nil {
		return 0, err
	}
	c.startCopy(rows, textFormat)
	if options.header {
		c.send(&pgproto3.CopyData{Data: options.headerLine(rows.fields)})
	}
	return c.read(rows, command.All, &output{options.lines(rows.fields, forced, c.settings), c.sendEncoded})
}

func (o copyOptions) headerLine(fields []wayang.Field) (line []byte) {
	protect := o.protector(make([]bool, len(fields)))
	for i, field := range fields {
		if i > 0 {
			line = append(line, o.delimiter)
		}
		line = protect(append(line, field.Name...), len(line), i)
	}
	return append(line, '\n')
}

// forcedColumns says which columns are always quoted.
func (o copyOptions) forcedColumns(fields []wayang.Field) ([]bool, error) {
	forced := slices.Repeat([]bool{o.quotesAll}, len(fields))
	for _, name := range o.quoted {
		i := slices.IndexFunc(fields, func(f wayang.Field) bool { return compiler.Identifier{Name: name}.Matches(f.Name) })
		if i < 0 {
			return nil, core.Errorf(core.StateUnknownColumn, "FORCE_QUOTE names the column %q, which is not copied", name)
		}
		forced[i] = true
	}
	return forced, nil
}

// lines returns the encoder of the text and CSV formats.
func (o copyOptions) lines(fields []wayang.Field, forced []bool, s *settings) *encoder {
	return &encoder{messageType: copyDataType, newRowWriter: func() rowWriter {
		return o.lineWriter(writersOf(fields, nil, s), o.protector(forced))
	}}
}

func (o copyOptions) lineWriter(writers []writer, protect protector) rowWriter {
	return func(dst []byte, columns []*vector.Vector, row int) (_ []byte, err error) {
		for i := 0; i < len(writers) && err == nil; i++ {
			if i > 0 {
				dst = append(dst, o.delimiter)
			}
			if isNull(columns[i], row) {
				dst = append(dst, o.null...)
				continue
			}
			start := len(dst)
			dst, err = writers[i](dst, columns[i], row)
			dst = protect(dst, start, i)
		}
		return append(dst, '\n'), err
	}
}

// protector escapes or quotes a column's value, which is the end of dst, so that it reads back as it is.
type protector func(dst []byte, start, column int) []byte

func (o copyOptions) protector(forced []bool) protector {
	if o.format == "csv" {
		return o.csvProtector(forced)
	}
	return o.textProtector()
}

func (o copyOptions) textProtector() protector {
	const controls, letters = "\b\f\n\r\t\v", "bfnrtv"
	special := setOf(controls + `\` + string(o.delimiter))
	return func(dst []byte, start, _ int) []byte {
		if !special.occursIn(dst[start:]) {
			return dst
		}
		text := bytes.Clone(dst[start:])
		dst = dst[:start]
		for _, c := range text {
			if special[c] {
				dst = append(dst, '\\')
			}
			if control := strings.IndexByte(controls, c); control >= 0 {
				c = letters[control]
			}
			dst = append(dst, c)
		}
		return dst
	}
}

func (o copyOptions) csvProtector(forced []bool) protector {
	const endOfData = `\.` // if it is alone on a line
	special := setOf("\n\r" + string(o.delimiter) + string(o.quote))
	return func(dst []byte, start, column int) []byte {
		text := dst[start:]
		isMistakable := string(text) == o.null || len(forced) == 1 && string(text) == endOfData
		if forced[column] || isMistakable || special.occursIn(text) {
			return quoteFrom(dst, start, o.quote, o.escape)
		}
		return dst
	}
}
