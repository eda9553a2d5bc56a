package mysql

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// insertBytes is the size at which an INSERT is sent.
const insertBytes = 512 << 10

// CreateTemporary implements [sqlgen.Stager].
func (c *conn) CreateTemporary(ctx context.Context, table string, columns []operators.Column) error {
	definition, err := columnDefinitions(columns, nil, workingType)
	if err != nil {
		return err
	}
	return c.exec(ctx, "CREATE TEMPORARY TABLE "+table+" ("+definition+")"+c.tableCollation())
}

// Load implements [sqlgen.Conn].
func (c *conn) Load(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error {
	if c.loadsData {
		return c.loadData(ctx, table, encoder{asData, columns, c.flavor}, rows)
	}
	return c.insert(ctx, table, encoder{asValues, columns, c.flavor}, rows)
}

// Fill implements [sqlgen.Definer].
func (c *conn) Fill(ctx context.Context, table string, columns []operators.Column, rows platforms.Reader) error {
	return c.Load(ctx, table, columns, rows)
}

// store runs a statement that stores rows. Any warning fails it, since the server then changes or skips a row.
func (c *conn) store(ctx context.Context, sql string) error {
	return c.do(ctx, func(ctx context.Context, w *wire) error {
		if _, err := w.ExecContext(ctx, sql, nil); err != nil {
			return err
		}
		return w.checkWarnings(ctx, func(string) bool { return true })
	})
}

// loadData streams rows as the file of a LOAD DATA LOCAL. The driver gives a server only the files and readers that
// have been registered, and this reader's name cannot be guessed.
func (c *conn) loadData(ctx context.Context, table string, e encoder, rows platforms.Reader) error {
	name, data := rand.Text(), &dataReader{ctx: ctx, encoder: e, rows: rows}
	mysqldriver.RegisterReaderHandler(name, func() io.Reader { return data })
	defer mysqldriver.DeregisterReaderHandler(name)
	// MariaDB would close the connection to stop this statement. The reader ends it, if the server is still taking rows.
	patient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(cancelTimeout, func() { cancel(context.Cause(ctx)) }) })()
	err := c.store(patient, "LOAD DATA LOCAL INFILE 'Reader::"+name+"' INTO TABLE "+table+
		" CHARACTER SET binary FIELDS TERMINATED BY X'09' ESCAPED BY X'5C' LINES TERMINATED BY X'0A'")
	switch {
	case data.end != nil && !errors.Is(data.end, io.EOF):
		return data.end
	case data.end == nil && err == nil:
		return errors.New("the server did not ask for the rows")
	default:
		return err
	}
}

// dataReader gives rows as text. It hides a failure from the driver, which would close the connection.
type dataReader struct {
	encoder
	ctx          context.Context
	rows         platforms.Reader
	text, unread []byte
	end          error
}

func (r *dataReader) Read(into []byte) (int, error) {
	for len(r.unread) == 0 {
		if r.end == nil {
			r.end = r.encodeNext()
		}
		if r.end != nil {
			return 0, io.EOF
		}
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *dataReader) encodeNext() error {
	if err := context.Cause(r.ctx); err != nil {
		return err
	}
	batch, err := r.rows.Next(r.ctx)
	if err != nil {
		return err
	}
	r.text = r.text[:0]
	for row := range batch.Len {
		r.text, err = r.appendRow(r.text, batch, row)
		if err != nil {
			return err
		}
	}
	r.unread = r.text
	return nil
}

// insert is for a server that forbids LOAD DATA LOCAL, as MySQL does unless it is told otherwise.
func (c *conn) insert(ctx context.Context, table string, e encoder, rows platforms.Reader) error {
	head := fmt.Sprintf("INSERT INTO %s VALUES ", table)
	sql, most := []byte(head), min(insertBytes, c.packetBytes/2)
	send := func() error {
		if len(sql) == len(head) {
			return nil
		}
		withoutComma := string(sql[:len(sql)-1])
		sql = sql[:len(head)]
		return c.store(ctx, withoutComma)
	}
	var values []byte
	err := platforms.Drain(ctx, rows, func(batch *vector.Batch) (err error) {
		for row := range batch.Len {
			values, err = e.appendRow(values[:0], batch, row)
			if err == nil && len(sql)+len(values) > most {
				err = send()
			}
			if err != nil {
				return err
			}
			sql = append(sql, values...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return send()
}
