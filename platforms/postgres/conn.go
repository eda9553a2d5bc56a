package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/netfault"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/vector"
)

// conn is a connection that a job or the catalog has taken from the pool.
type conn struct {
	*platform
	pooled   *pgxpool.Conn
	wire     *pgconn.PgConn // of pooled; once closed, it is safe to use even after pooled is released
	behind   *pooler        // nil for a direct connection
	holding  bool           // its transaction only keeps the pooler from giving the server's session to another client
	helpers  helpers
	snapshot snapshot // of its transaction, if it is in one that reads
}

// client runs the queries whose arguments and results the driver converts.
type client struct {
	conn    *pgx.Conn
	options []any
}

// client prepares no named statement behind a pooler, where it would outlive the transaction.
func (c *conn) client() client {
	if c.behind != nil {
		return client{c.pooled.Conn(), []any{pgx.QueryExecModeExec}}
	}
	return client{conn: c.pooled.Conn()}
}

func (c client) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return c.conn.Query(ctx, sql, slices.Concat(c.options, args)...)
}

func (c client) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return c.conn.QueryRow(ctx, sql, slices.Concat(c.options, args)...)
}

// resultFormats asks for binary values, except where the text is the same: the server sends that with less work.
func resultFormats(columns []operators.Column) []int16 {
	formats := slices.Repeat([]int16{pgtype.BinaryFormatCode}, max(len(columns), 1))
	for i, column := range columns {
		oid := pgvalue.OID(column.Type)
		if oid == pgtype.TextOID || oid == pgtype.BPCharOID {
			formats[i] = pgtype.TextFormatCode
		}
	}
	return formats
}

// start sends a statement, with its parameters in binary form.
func (c *conn) start(ctx context.Context, statement sqlgen.Statement, formats []int16) (*pgconn.ResultReader, error) {
	values, types := make([][]byte, len(statement.Params)), make([]uint32, len(statement.Params))
	for i, param := range statement.Params {
		var err error
		if values[i], err = encodeParameter(param); err != nil {
			return nil, err
		}
		types[i] = pgvalue.OID(param.Of)
	}
	binary := []int16{pgtype.BinaryFormatCode}
	paramFormats := binary[:min(len(values), 1)]
	return c.wire.ExecParams(ctx, statement.SQL, values, types, paramFormats, formats), nil
}

func (c *conn) Exec(ctx context.Context, statement sqlgen.Statement) error {
	if statement.SQL == "COMMIT" || statement.SQL == "ROLLBACK" {
		return explain(ctx, c.end(ctx, statement.SQL))
	}
	defer c.autocommit(ctx)
	result, err := c.start(ctx, statement, nil)
	if err == nil {
		_, err = result.Close()
	}
	return explain(ctx, err)
}

func (c *conn) Query(
	ctx context.Context, statement sqlgen.Statement, columns []operators.Column, emit platforms.Emit,
) error {
	defer c.autocommit(ctx)
	running, stop := context.WithCancel(ctx)
	defer stop()
	result, err := c.start(running, statement, resultFormats(columns))
	if err != nil {
		return err
	}
	last, err := emitFullBatches(ctx, result, columns, emit)
	if err != nil {
		stop() // or Close would read all the rest
		_, _ = result.Close()
		return err
	}
	// Only the server's word that the statement is complete tells the last row from a lost connection.
	if _, err := result.Close(); err != nil || last.Len == 0 {
		return explain(ctx, err)
	}
	return emit(last)
}

// emitFullBatches reads every row, and returns those that are left over.
func emitFullBatches(
	ctx context.Context, result *pgconn.ResultReader, columns []operators.Column, emit platforms.Emit,
) (*vector.Batch, error) {
	batch, bytes := vector.NewBatch(columns), 0
	var decoders []pgvalue.Decoder
	for result.NextRow() {
		for i := len(decoders); i < len(columns); i++ {
			decoders = append(decoders, pgvalue.DecoderFor(columns[i].Type, result.FieldDescriptions()[i].DataTypeOID))
		}
		for i, value := range result.Values()[:len(columns)] {
			if value == nil {
				batch.Columns[i].AppendNull()
			} else if err := decoders[i](batch.Columns[i], value); err != nil {
				return nil, fmt.Errorf("column %s: %w", columns[i].Name, err)
			}
			bytes += len(value)
		}
		batch.Len++
		if batch.Len == vector.BatchRows || bytes >= vector.BatchBytes {
			if err := context.Cause(ctx); err != nil {
				return nil, err
			}
			if err := emit(batch); err != nil {
				return nil, err
			}
			batch.Reset()
			bytes = 0
		}
	}
	return batch, nil
}

// serverError is an error from the server, in the words that matter to a user.
type serverError struct{ *pgconn.PgError }

func (e serverError) Unwrap() error { return e.PgError }

// Is reports whether the error may pass: a broken connection, a conflict between transactions, a lock that was not
// free, too many clients, or a server that is stopping or starting.
func (e serverError) Is(target error) bool {
	const transient = "08000 08001 08003 08004 08006 40001 40P01 53300 55P03 57P01 57P02 57P03 57P05"
	return target == platforms.ErrTransient && slices.Contains(strings.Fields(transient), e.Code)
}

func (e serverError) Error() string {
	const invalidText = "22P02"
	if _, raised, ok := strings.Cut(e.Message, failureMark); ok && e.Code == invalidText {
		return strings.TrimSuffix(raised, `"`)
	}
	if e.Message == "query_wait_timeout" {
		return "PgBouncer had no free connection to the server within its query_wait_timeout; raise its pool_size"
	}
	return strings.Join(lo.Compact([]string{e.Message, e.Detail, e.Where}), ": ") + " (SQLSTATE " + e.Code + ")"
}

// explain returns the error to show for one of the driver's.
func explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if fromServer, ok := errors.AsType[*pgconn.PgError](err); ok {
		if fromServer.SeverityUnlocalized == "FATAL" {
			return fmt.Errorf("PostgreSQL ended the connection: %w", serverError{fromServer})
		}
		return serverError{fromServer}
	}
	lost := pgconn.Timeout(err) || netfault.Dropped(err) || errors.Is(err, pgconn.ErrConnClosed)
	if refusal, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		// The driver's error holds the whole configuration, and has a line for each attempt.
		err = errors.New(strings.Join(strings.Fields(refusal.Error()), " "))
	} else if lost {
		err = fmt.Errorf("the connection to PostgreSQL was lost: %w", err)
	}
	if lost {
		return platforms.Transient(err)
	}
	return err
}
