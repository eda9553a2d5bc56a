package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
)

const (
	// endless gives ten thousand million rows, and slow gives one, after hours.
	endless = "WITH s AS (SELECT n FROM generate_series(1, 100000) n) SELECT a.n AS a, b.n AS b FROM s a, s b"
	slow    = "SELECT count(*) FROM (" + endless + ") t WHERE md5((a + b)::text) = ''"
)

// server is a running server of a folder that has the table teas.
type server struct {
	*jdbc.Server
	t            testing.TB
	wayang       *wayang.Context
	dir, address string
}

func newServer(t testing.TB, config jdbc.Config, options ...wayang.Option) *server {
	t.Helper()
	s := &server{t: t, dir: t.TempDir(), wayang: wayang.New(options...)}
	s.write("teas.csv", "id,name,price\n1,sencha,4.50\n2,it's \\ 茶,20.00\n3,,7.25\n")
	s.wayang.AddFolder(s.dir)
	s.Server = lo.Must(jdbc.NewServer(s.wayang, config))
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	s.address = listener.Addr().String()
	served := make(chan error)
	go func() { served <- s.ServePostgres(listener) }()
	t.Cleanup(func() {
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		_ = s.Shutdown(ctx) // it cancels what the test left open
		if err := errors.Join(<-served, s.wayang.Close()); err != nil {
			t.Error(err)
		}
	})
	return s
}

func (s *server) write(name, content string) {
	lo.Must0(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

func (s *server) url() string { return "postgres://ann@" + s.address + "/wayang?sslmode=disable" }

// connect takes more parameters for the URL, such as "&timezone=UTC".
func (s *server) connect(parameters string) *pgx.Conn {
	s.t.Helper()
	conn, err := pgx.Connect(s.t.Context(), s.url()+parameters)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func realPostgres(t *testing.T) string {
	url := os.Getenv("WAYANG_TEST_POSTGRES")
	if url == "" {
		t.Skip("WAYANG_TEST_POSTGRES is not set")
	}
	return url
}

func stateOf(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return fmt.Sprint(err)
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}
