// Package pgtest gives a test a schema of its own on the PostgreSQL server at WAYANG_TEST_POSTGRES.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Variable names the environment variable that holds the server's URL.
const Variable = "WAYANG_TEST_POSTGRES"

// Schema is an empty schema that is dropped when the test ends.
type Schema struct {
	Name  string
	URL   string    // has the schema as its search path; more parameters may follow an &
	Admin *pgx.Conn // a plain connection to the URL
}

// NewSchema makes a schema, or skips the test if there is no server.
func NewSchema(t testing.TB) Schema {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		t.Skip(Variable + " is not set")
	}
	s := Schema{Name: "test_" + strings.ToLower(rand.Text())}
	separator := "?"
	if strings.Contains(server, "?") {
		separator = "&"
	}
	s.URL = server + separator + "search_path=" + s.Name
	var err error
	if s.Admin, err = pgx.Connect(t.Context(), s.URL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		defer s.Admin.Close(context.Background())
		s.Exec(t, "DROP SCHEMA "+s.Name+" CASCADE")
	})
	s.Exec(t, "CREATE SCHEMA "+s.Name)
	return s
}

// PoolerVariable names the environment variable that holds the URL of a PgBouncer in front of the server.
const PoolerVariable = "WAYANG_TEST_PGBOUNCER"

// Pooled returns the schema's URL through a database of PgBouncer: postgres, or pool1 or pool2, whose pools have one
// and two connections. It skips the test if there is no PgBouncer.
func (s Schema) Pooled(t testing.TB, database string) string {
	t.Helper()
	pooler := os.Getenv(PoolerVariable)
	if pooler == "" {
		t.Skip(PoolerVariable + " is not set")
	}
	return strings.Replace(pooler, "/postgres?", "/"+database+"?", 1) + "&search_path=" + s.Name
}

// Exec runs statements that must succeed.
func (s Schema) Exec(t testing.TB, sql string) {
	t.Helper()
	if _, err := s.Admin.Exec(context.Background(), sql); err != nil {
		t.Fatal(err)
	}
}

// NewDatabase makes a database with the given options of CREATE DATABASE, and returns its URL. Unlike a schema, it has
// extensions of its own.
func NewDatabase(t testing.TB, options string) string {
	t.Helper()
	server, name := NewSchema(t), "test_"+strings.ToLower(rand.Text())
	server.Exec(t, "CREATE DATABASE "+name+" "+options)
	t.Cleanup(func() { server.Exec(t, "DROP DATABASE "+name+" WITH (FORCE)") })
	address, err := url.Parse(os.Getenv(Variable))
	if err != nil {
		t.Fatal(Variable + " is not a URL")
	}
	address.Path = "/" + name
	return address.String()
}
