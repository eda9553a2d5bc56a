package mysql

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// BeginReads implements [sqlgen.Isolator]. The server cannot show one snapshot to two connections, so the job's stages
// take turns on this one.
func (c *conn) BeginReads(ctx context.Context, tables []*operators.Table, _ []sqlgen.Conn) ([]sqlgen.Conn, error) {
	statements := []string{"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "START TRANSACTION WITH CONSISTENT SNAPSHOT"}
	for _, table := range tables {
		// Having opened a table, the transaction keeps others from truncating or altering it.
		statements = append(statements, "SELECT 1 FROM "+nameOf(table)+" LIMIT 0")
	}
	err := c.exec(ctx, statements...)
	c.reading = err == nil
	return nil, err
}

// EndStage implements [sqlgen.Isolator]. A statement that fails leaves its transaction as it was.
func (c *conn) EndStage(context.Context, bool) error {
	if c.lost {
		return platforms.Transient(errors.New("the connection to MySQL was lost"))
	}
	return nil
}

// ReadsBlockWriters implements [sqlgen.Isolator].
func (*conn) ReadsBlockWriters(context.Context) bool { return false }

// Overlaps implements [sqlgen.Isolator]. It takes a view to read every table.
func (*conn) Overlaps(_ context.Context, table *operators.Table, others []*operators.Table) (bool, error) {
	return slices.ContainsFunc(others, func(other *operators.Table) bool {
		return other.Schema == table.Schema && other.Name == table.Name || relationOf(other).isView()
	}), nil
}

// Fingerprint implements [sqlgen.Isolator]. It sums a hash of each row.
func (c *conn) Fingerprint(ctx context.Context, table *operators.Table, from sqlgen.Statement) (string, error) {
	const longValue = 255
	values := make([]string, len(table.Fields))
	for field, f := range table.Fields {
		value, _ := read(table, field, "t."+quoteName(f.Name))
		value = castTo(value, operators.Bytes)
		length := columnOf(table, field).length
		if length > longValue || f.Type.IsJSON() || f.Type.Kind == operators.KindUnsupported {
			value = "sha2(t." + quoteName(f.Name) + ", 256)" // or the row might not fit max_allowed_packet
		}
		values[field] = "coalesce(hex(" + value + "), '-')"
	}
	hash := "conv(left(sha2(concat_ws(',', " + strings.Join(values, ", ") + "), 256), 15), 16, 10)"
	from.SQL = "SELECT count(*), sum(CAST(" + hash + " AS SIGNED)) " + from.SQL
	rows, err := c.textsOf(ctx, from)
	if err != nil {
		return "", err
	}
	return strings.Join(rows[0], " "), nil
}
