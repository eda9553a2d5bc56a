package postgres_test

import (
	"context"
	"io"
	"net"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/samber/lo"

	"github.com/wayang/wayang/jdbc"
)

// These benchmarks are for profiles. The command wayang bench postgres compares the server with PostgreSQL.

func BenchmarkRoundTrip(b *testing.B) {
	conn := newServer(b, jdbc.Config{}).connect("").PgConn()
	lo.Must(conn.Prepare(b.Context(), "one", "SELECT 1", nil))
	ctx := context.Background() // which the driver need not watch
	for b.Loop() {
		lo.Must0(conn.ExecPrepared(ctx, "one", nil, nil, nil).Read().Err)
	}
}

func BenchmarkLineitem(b *testing.B) {
	data := os.Getenv("WAYANG_TEST_TPCH")
	if data == "" {
		b.Skip("WAYANG_TEST_TPCH is not set")
	}
	s := newServer(b, jdbc.Config{})
	s.wayang.AddFolder(data)
	request := encode(startup, &pgproto3.Query{String: "SELECT * FROM lineitem"}, &pgproto3.Terminate{})
	for b.Loop() {
		conn := lo.Must(net.Dial("tcp", s.address))
		lo.Must(conn.Write(request))
		b.SetBytes(lo.Must(io.Copy(io.Discard, conn)))
		lo.Must0(conn.Close())
	}
}
