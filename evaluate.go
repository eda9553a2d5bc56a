package wayang

import (
	"context"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
)

// Evaluate answers a query that is only a list of cheap expressions, such as SELECT $1 + 1, now(), on the calling
// goroutine and in microseconds. A server's clients send many of those. For any other query, and for one that fails, it
// reports false, and the caller runs a job.
func (c *Context) Evaluate(
	ctx context.Context, statement *sql.Statement, args ...any,
) (fields []Field, row []operators.Value, ok bool) {
	defer guard.Recover(new(error))
	compiled := c.env.Inspect(ctx)
	defer compiled.Close()
	rows, err := bindStatement(compiled, statement, args)
	if err != nil {
		return nil, nil, false
	}
	return compiled.Evaluate(rows)
}
