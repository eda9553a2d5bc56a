package postgres_test

import (
	"testing"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/wayang/wayang/jdbc"
)

// pgjdbc and psycopg declare the type of each parameter.
func TestADeclaredParameterCanStandForAConstant(t *testing.T) {
	conn := newServer(t, jdbc.Config{}).connect("").PgConn()
	for _, c := range []struct {
		query       string
		oid         uint32
		value, want string
	}{
		{"SELECT percentile_cont($1) WITHIN GROUP (ORDER BY id) FROM teas", pgtype.Float8OID, "0.25", "1.5"},
		{"SELECT sum(id) OVER (ORDER BY id ROWS $1 PRECEDING) FROM teas ORDER BY id DESC", pgtype.Int4OID, "1", "5"},
		{"SELECT count(*) FROM teas TABLESAMPLE BERNOULLI ($1)", pgtype.Int4OID, "100", "3"},
	} {
		if _, err := conn.Prepare(t.Context(), "", c.query, []uint32{c.oid}); err != nil {
			t.Fatal(c.query, err)
		}
		result := conn.ExecPrepared(t.Context(), "", [][]byte{[]byte(c.value)}, nil, nil).Read()
		if result.Err != nil {
			t.Fatal(c.query, result.Err)
		}
		expect(t, c.query, string(result.Rows[0][0]), c.want)
	}
}
