package mysql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// conn is a connection that a job or the catalog has reserved.
type conn struct {
	*platform
	server
	pooled   *sql.Conn // nil until it is first used
	reserved platforms.Reservation
	lost     bool // the connection has closed, and taken any transaction and temporary tables with it
	reading  bool // it holds the job's snapshot
	hidden   []hiddenTable
}

func (c *conn) connect(ctx context.Context) error {
	pooled, err := c.pool.Conn(ctx)
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", c.Platform, c.explain(ctx, err))
	}
	c.pooled = pooled
	return pooled.Raw(func(raw any) error {
		c.server = raw.(*wire).server
		c.isMySQL.Store(c.flavor == flavorMySQL)
		return nil
	})
}

// disconnect gives the connection back to the pool, or else closes it, so that the server discards what it holds.
func (c *conn) disconnect(reusable bool) {
	if c.pooled == nil {
		return
	}
	if !reusable {
		_ = c.pooled.Raw(func(any) error { return driver.ErrBadConn })
	}
	_ = c.pooled.Close() // it fails only if it is closed already
	c.pooled, c.lost, c.hidden = nil, false, nil
}

// Release implements [sqlgen.Conn].
func (c *conn) Release(_ context.Context, clean bool) {
	c.disconnect(clean)
	c.reserved.Release(1)
}

// do runs statements, and stops them on the server if ctx ends. They are to run under the context that they are given,
// whose end closes the connection.
func (c *conn) do(ctx context.Context, statements func(context.Context, *wire) error) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if c.pooled == nil {
		if err := c.connect(ctx); err != nil {
			return err
		}
	}
	c.lost = true // unless the statements return, and leave it open
	err := c.pooled.Raw(func(raw any) error {
		w := raw.(*wire)
		err := c.cancellable(ctx, w, statements)
		c.lost = !w.IsValid()
		return err
	})
	if errors.Is(err, driver.ErrSkip) || errors.Is(err, errPacketTooLarge) {
		return fmt.Errorf("a statement is larger than the server's max_allowed_packet, %d bytes", c.packetBytes)
	}
	return c.explain(ctx, err)
}

func (c *conn) exec(ctx context.Context, statements ...string) error {
	return c.do(ctx, func(ctx context.Context, w *wire) error {
		for _, sql := range statements {
			if _, err := w.ExecContext(ctx, sql, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

// texts returns the rows of a query as text, given the text of each parameter.
func (c *conn) texts(ctx context.Context, sql string, params ...string) ([][]string, error) {
	statement := sqlgen.Statement{SQL: sql}
	for _, param := range params {
		statement.Params = append(statement.Params, &operators.Literal{Of: operators.Text, Value: param})
	}
	return c.textsOf(ctx, statement)
}

func (c *conn) textsOf(ctx context.Context, statement sqlgen.Statement) (rows [][]string, err error) {
	err = c.do(ctx, func(ctx context.Context, w *wire) error {
		rows, err = w.texts(ctx, statement.SQL, argumentsOf(statement)...)
		return err
	})
	return rows, err
}

// argumentsOf returns a statement's parameters, which are all text.
func argumentsOf(statement sqlgen.Statement) []driver.NamedValue {
	args := make([]driver.NamedValue, len(statement.Params))
	for i, param := range statement.Params {
		args[i] = driver.NamedValue{Ordinal: i + 1, Value: param.Value}
	}
	return args
}

// Exec implements [sqlgen.Conn].
func (c *conn) Exec(ctx context.Context, statement sqlgen.Statement) error {
	if statement.SQL == "COMMIT" || statement.SQL == "ROLLBACK" {
		c.reading = false
		return c.exec(ctx, statement.SQL)
	}
	return c.do(ctx, func(ctx context.Context, w *wire) error {
		if _, err := w.ExecContext(ctx, statement.SQL, argumentsOf(statement)); err != nil {
			return err
		}
		return w.checkWarnings(ctx, isCutShort)
	})
}

// Query implements [sqlgen.Conn].
func (c *conn) Query(
	ctx context.Context, statement sqlgen.Statement, columns []operators.Column, emit platforms.Emit,
) error {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	decoder := newDecoder(columns)
	err := c.do(running, func(ctx context.Context, w *wire) error {
		err := w.scan(ctx, statement.SQL, argumentsOf(statement), func(row []driver.Value) error {
			err := decoder.add(row)
			if err == nil && decoder.isFull() {
				err = decoder.flush(running, emit)
			}
			if err != nil {
				stop(err)
			}
			return err
		})
		if err != nil {
			return err
		}
		return w.checkWarnings(ctx, isCutShort)
	})
	if err != nil {
		return err
	}
	// Only the server's word that the statement is complete tells the last row from a lost connection.
	return decoder.flush(ctx, emit)
}

// isCutShort reports whether a warning says that a value or a result is not whole.
func isCutShort(code string) bool {
	const groupConcatCut, packetOverflow, recursionCut = "1260", "1301", "1931"
	return slices.Contains([]string{groupConcatCut, packetOverflow, recursionCut}, code)
}

// checkWarnings returns the first of the last statement's warnings that matters, as an error.
func (w *wire) checkWarnings(ctx context.Context, matters func(code string) bool) error {
	warnings, err := w.texts(ctx, "SHOW WARNINGS")
	for _, warning := range warnings {
		if code, message := warning[1], warning[2]; matters(code) {
			return fmt.Errorf("%s (%s warning %s)", message, w.name, code)
		}
	}
	return err
}
