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

const (
	oldestVersion = 14
	mustCarryKey  = "wayang.must_carry"
)

// setUpSQL fixes every setting that could change an answer. Unless someone has asked for it, it also turns off the
// compiling of statements, which can take minutes for a long one over a few rows, and cannot be cancelled.
const setUpSQL = `
SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding'),
  NOT has_database_privilege(current_database(), 'TEMPORARY') OR current_setting('transaction_read_only')::boolean
FROM (
  SELECT
  FROM (VALUES ('TimeZone', 'UTC'), ('DateStyle', 'ISO, MDY'), ('IntervalStyle', 'postgres'),
    ('extra_float_digits', '1'), ('bytea_output', 'hex'), ('client_encoding', 'UTF8'),
    ('standard_conforming_strings', 'on'), ('transform_null_equals', 'off'), ('array_nulls', 'on'),
    ('jit', (SELECT CASE source WHEN 'default' THEN 'off' ELSE setting END FROM pg_settings WHERE name = 'jit'))
  ) AS settings(name, value)
  HAVING count(set_config(name, value, false)) > 0
) AS applied`

func setUp(ctx context.Context, c *pgx.Conn) error {
	var version int
	var encoding string
	var mustCarry bool
	if err := c.QueryRow(ctx, setUpSQL, pgx.QueryExecModeExec).Scan(&version, &encoding, &mustCarry); err != nil {
		return err
	}
	if version < oldestVersion {
		return fmt.Errorf("the server is PostgreSQL %d, and Wayang needs %d or later", version, oldestVersion)
	}
	if encoding != "UTF8" {
		return fmt.Errorf("the database's encoding is %s, and Wayang needs UTF8", encoding)
	}
	c.PgConn().CustomData()[mustCarryKey] = mustCarry
	return nil
}

// conn is a connection that a job has reserved.
type conn struct {
	*platform
	pooled   *pgxpool.Conn
	wire     *pgconn.PgConn // of pooled; once closed, it is safe to use even after pooled is released
	reserved platforms.Reservation
	helpers  helpers
	snapshot snapshot // of its transaction, if it is in one that reads
}

func (p *platform) newConn(pooled *pgxpool.Conn, reserved platforms.Reservation) *conn {
	return &conn{platform: p, pooled: pooled, wire: pooled.Conn().PgConn(), reserved: reserved}
}

// start sends a statement, with its parameters and results in binary form.
func (c *conn) start(ctx context.Context, statement sqlgen.Statement) (*pgconn.ResultReader, error) {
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
	return c.wire.ExecParams(ctx, statement.SQL, values, types, paramFormats, binary), nil
}

func (c *conn) Exec(ctx context.Context, statement sqlgen.Statement) error {
	result, err := c.start(ctx, statement)
	if err == nil {
		_, err = result.Close()
	}
	return explain(ctx, err)
}

func (c *conn) Query(
	ctx context.Context, statement sqlgen.Statement, columns []operators.Column, emit platforms.Emit,
) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	result, err := c.start(running, statement)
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

// reconnect replaces a connection that an earlier session of the job has lost, as cancelling a statement may do.
func (c *conn) reconnect(ctx context.Context) error {
	if !c.wire.IsClosed() {
		return nil
	}
	c.pooled.Release()
	pooled, err := c.pool.Acquire(ctx)
	if err == nil {
		c.pooled, c.wire = pooled, pooled.Conn().PgConn()
	}
	return explain(ctx, err)
}

// Release implements [sqlgen.Conn].
func (c *conn) Release(ctx context.Context, clean bool) {
	if !clean {
		_ = c.wire.Close(ctx) // the server rolls back and drops temporary tables, and the pool forgets the connection
	}
	c.pooled.Release()
	c.reserved.Release(1)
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
