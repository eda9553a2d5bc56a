package platformtest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/internal/testing/randomquery"
)

// reference is a PostgreSQL database with the C collation, in UTC, whose answers are the right ones.
type reference struct{ conn *pgconn.PgConn }

func newReference(t *testing.T) reference {
	config, err := pgx.ParseConfig(pgtest.NewDatabase(t, "TEMPLATE template0 ENCODING UTF8 LOCALE_PROVIDER libc LOCALE 'C'"))
	check(t, err)
	config.RuntimeParams = map[string]string{"timezone": "UTC", "jit": "off", "statement_timeout": "5s"}
	conn, err := pgx.ConnectConfig(t.Context(), config)
	check(t, err)
	t.Cleanup(func() { check(t, conn.Close(context.Background())) })
	labels := "'" + strings.Join(randomquery.EnumLabels, "', '") + "'"
	_, err = conn.Exec(t.Context(), "CREATE EXTENSION citext; CREATE TYPE "+randomquery.EnumName+" AS ENUM ("+labels+")")
	check(t, err)
	return reference{conn.PgConn()}
}

func (r reference) store(t *testing.T, table literalTable) {
	const script = "DROP TABLE IF EXISTS %[1]s; CREATE TABLE %[1]s AS %[2]s; ANALYZE %[1]s"
	check(t, r.conn.Exec(t.Context(), fmt.Sprintf(script, table.name, table.query())).Close())
}

// expectation is the rows that a query must give, or the error of the value that makes it fail.
type expectation struct {
	rows    []row
	failure error
}

var errNoReference = errors.New("PostgreSQL has no answer to compare with")

// ask returns the right answer, or an error that wraps errNoReference if there is none.
func (r reference) ask(ctx context.Context, query string) (expectation, error) {
	const mostRows = 2000
	result := r.conn.ExecParams(ctx, query, nil, nil, nil, nil).Read()
	if len(result.Rows) > mostRows {
		return expectation{}, fmt.Errorf("%w: too many rows", errNoReference)
	}
	failure, ok := errors.AsType[*pgconn.PgError](result.Err)
	const dataException, unsupported, timedOut = "22", "0A000", "57014"
	switch {
	case !ok:
		return expectation{rows: rowsOf(result)}, result.Err
	case failure.Code == unsupported, failure.Code == timedOut:
		return expectation{}, fmt.Errorf("%w: %s", errNoReference, failure.Message)
	case !strings.HasPrefix(failure.Code, dataException):
		return expectation{}, failure
	case r.conn.Exec(ctx, "EXPLAIN "+query).Close() != nil:
		return expectation{}, fmt.Errorf("%w: a constant fails, whether or not there are rows", errNoReference)
	default:
		return expectation{failure: failure}, nil
	}
}

func rowsOf(result *pgconn.Result) []row {
	rows := make([]row, len(result.Rows))
	for i, cells := range result.Rows {
		rows[i] = make(row, len(cells))
		for j, cell := range cells {
			switch {
			case cell == nil:
			case result.FieldDescriptions[j].DataTypeOID == pgtype.BoolOID:
				rows[i][j] = new(fmt.Sprint(cell[0] == 't'))
			default:
				rows[i][j] = new(string(cell))
			}
		}
	}
	return rows
}
