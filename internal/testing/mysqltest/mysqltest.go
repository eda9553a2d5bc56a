// Package mysqltest gives a test a database of its own on the servers at WAYANG_TEST_MYSQL and WAYANG_TEST_MARIADB.
package mysqltest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"
)

// Server is the name of one of the two engines.
type Server string

// The servers.
const (
	MySQL   Server = "mysql"
	MariaDB Server = "mariadb"
)

// Each runs a test on each server, as a subtest of that name.
func Each(t *testing.T, test func(*testing.T, Server)) {
	for _, server := range []Server{MySQL, MariaDB} {
		t.Run(string(server), func(t *testing.T) {
			t.Parallel()
			test(t, server)
		})
	}
}

// Database is an empty database that is dropped when the test ends. Its default collation ignores letter case.
type Database struct {
	Name  string
	URL   string  // more options may follow an &
	Admin *sql.DB // a plain connection, in UTC and with an empty sql_mode
}

// NewDatabase makes a database, or skips the test if there is no server.
func (s Server) NewDatabase(t testing.TB) Database {
	t.Helper()
	variable := "WAYANG_TEST_" + strings.ToUpper(string(s))
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	address, err := url.Parse(os.Getenv(variable))
	if err != nil {
		t.Fatal(variable + " is not a URL")
	}
	config := mysql.NewConfig()
	config.Addr, config.User, config.MultiStatements = address.Host, address.User.Username(), true
	config.Passwd, _ = address.User.Password()
	config.Params = map[string]string{"sql_mode": "' '", "time_zone": "'+00:00'"}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		t.Fatal(err)
	}
	d := Database{Name: "test_" + strings.ToLower(rand.Text()), Admin: sql.OpenDB(connector)}
	address.Path, address.RawQuery = "/"+d.Name, "connect_timeout=60"
	d.URL = address.String()
	d.Admin.SetMaxOpenConns(1) // so that USE lasts
	t.Cleanup(func() {
		defer d.Admin.Close()
		d.Exec(t, "DROP DATABASE "+d.Name)
	})
	d.Exec(t, "CREATE DATABASE "+d.Name+" CHARACTER SET utf8mb4; USE "+d.Name)
	return d
}

// Exec runs statements that must succeed.
func (d Database) Exec(t testing.TB, script string) {
	t.Helper()
	if _, err := d.Admin.ExecContext(context.Background(), script); err != nil {
		t.Fatal(err)
	}
}
