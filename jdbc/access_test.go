package jdbc_test

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"fmt"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/samber/lo"

	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/jdbc/sqldriver"
)

// door is a user's way in through one listener.
type door struct {
	protocol string
	*sql.DB
}

// doors returns a client of each listener. Those of PostgreSQL's add their notices to a text, which may be nil.
func (f *fixture) doors(user, password string, notices *strings.Builder) []door {
	mysql := f.listenMySQL()
	mysql.User, mysql.Passwd = user, password
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = f.ServePostgres(listener) }() // the fixture's shutdown ends it
	config := lo.Must(pgx.ParseConfig("postgres://" + listener.Addr().String() + "/wayang?sslmode=disable"))
	config.User, config.Password = user, password
	if notices != nil {
		config.OnNotice = noticesTo(notices)
	}
	postgres := stdlib.OpenDB(*config)
	f.t.Cleanup(func() { postgres.Close() })
	connector := sqldriver.Connector{User: user, Password: password, ConnectTimeout: time.Minute}
	return []door{{"jdbc", f.open(connector)}, {"mysql", f.openMySQL(mysql)}, {"postgres", postgres}}
}

// loggedTo returns a logger, and what reads its records so far.
func loggedTo(t *testing.T) (*slog.Logger, func() string) {
	file := lo.Must(os.Create(filepath.Join(t.TempDir(), "log")))
	t.Cleanup(func() { file.Close() })
	return slog.New(slog.NewTextHandler(file, nil)), func() string { return string(lo.Must(os.ReadFile(file.Name()))) }
}

func TestAccountsOfEveryVersionLogInEverywhere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "accounts")
	text := append(lo.Must(os.ReadFile("testdata/accounts-version1")), lo.Must(os.ReadFile("testdata/accounts-version2"))...)
	lo.Must0(os.WriteFile(path, text, 0o600))
	f := newFixture(t, jdbc.Config{AccountsFile: path})
	for user, password := range map[string]string{"ann": "secret", "bob": "it's old", "cat": "secret", "dan": "it's new"} {
		for _, d := range f.doors(user, password, nil) {
			expect(t, user+" over "+d.protocol, mysqlRows(t.Context(), d.DB, "SELECT count(*) FROM teas"), "[[3]]")
		}
	}
}

func TestAFileOfGrantsOpensAndChanges(t *testing.T) {
	path := filepath.Join(t.TempDir(), "grants")
	lo.Must0(os.WriteFile(path, lo.Must(os.ReadFile("testdata/grants-version1")), 0o600))
	expect(t, "version 1", lo.Must(jdbc.ReadGrants(path)), map[string][]string{
		"cat": {"fs.cheap", "shop.*", `"shop.sales"."Orders, #1"`}, "dan": {"*"}, "*": {"teas"},
	})
	lo.Must0(jdbc.Revoke(path, "cat", "cheap"))
	lo.Must0(jdbc.Revoke(path, "dan", "*"))
	lo.Must0(jdbc.Grant(path, "cat", "shop.*", "a", "fs.a"))
	for _, err := range []error{
		jdbc.Revoke(path, "cat", "a", "teas"), jdbc.Grant(path, "cat", "a.b.c.d"), jdbc.Grant(path, "c t", "a"),
		jdbc.Grant(path, "cat", "\"b\ncat: *\n\""), jdbc.Grant(path, "cat", "a, *"), jdbc.Grant(path, "cat", "b --,*"),
	} {
		if err == nil {
			t.Error("a bad change was made")
		}
	}
	expect(t, "the text", string(lo.Must(os.ReadFile(path))), `version 1
# Who may read what.
cat: shop.* # and what everyone may
cat: "shop.sales"."Orders, #1"
*: teas
cat: a
`)
	for text, want := range map[string]string{
		"\ufeffversion 1\r\n\r\nann : a ,b\r\n": "<nil>", "version 2": "grants:1: this release", "\nann a": "grants:2: a line of",
		"ann: a b": `"a b" is not a name`, "ann: *.a": "is not a name", "ann:" + secretHash: "grants:1: a line of",
	} {
		lo.Must0(os.WriteFile(path, []byte(text), 0o600))
		if _, err := jdbc.ReadGrants(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestChangesReachOpenConnections(t *testing.T) {
	accounts, grants := filepath.Join(t.TempDir(), "accounts"), filepath.Join(t.TempDir(), "grants")
	lo.Must0(os.WriteFile(accounts, []byte("ann:"+secretHash), 0o600))
	lo.Must0(jdbc.Grant(grants, "ann", "cheap"))
	logger, logged := loggedTo(t)
	f := newFixture(t, jdbc.Config{AccountsFile: accounts, GrantsFile: grants, Logger: logger})
	var statements []*sql.Stmt
	var connections []*sql.Conn
	for _, d := range f.doors("ann", "secret", nil) {
		connection := lo.Must(d.Conn(t.Context()))
		defer connection.Close()
		connections = append(connections, connection)
		statements = append(statements, lo.Must(connection.PrepareContext(t.Context(), "SELECT name FROM cheap")))
	}
	each := func(want string) {
		t.Helper()
		for i, statement := range statements {
			var name string
			err := statement.QueryRowContext(t.Context()).Scan(&name)
			if got := fmt.Sprint(name, err); !strings.Contains(got, want) {
				t.Errorf("listener %d: got %s, want %s", i, got, want)
			}
		}
	}
	each("sencha")
	lo.Must0(jdbc.Revoke(grants, "ann", "cheap"))
	each("unknown table")
	lo.Must0(jdbc.Grant(grants, "*", "fs.*"))
	each("sencha")

	for _, path := range []string{accounts, grants} {
		good := lo.Must(os.ReadFile(path))
		lo.Must0(os.WriteFile(path, []byte("garbage"), 0o600))
		each("sencha")
		lo.Must0(os.Remove(path))
		each("sencha")
		lo.Must0(os.WriteFile(path, good, 0o600))
	}
	expect(t, "warnings", strings.Count(logged(), "cannot reload"), 4)

	lo.Must0(jdbc.WriteAccount(accounts, "bob", "new", false))
	bob := f.doors("bob", "new", nil)
	lo.Must0(bob[0].Ping())
	lo.Must0(jdbc.RemoveAccount(accounts, "ann"))
	f.awaitMetric("wayang_connections", 1) // though no client has asked anything
	for i, connection := range connections {
		if _, err := connection.ExecContext(t.Context(), "SELECT 1"); err == nil {
			t.Errorf("listener %d still answers", i)
		}
	}
	lo.Must0(jdbc.RemoveAccount(accounts, "bob"))
	for _, d := range bob {
		if got := mysqlRows(t.Context(), d.DB, "SELECT name FROM cheap"); strings.Contains(got, "sencha") {
			t.Errorf("%s answers the last account after its removal", d.protocol)
		}
	}
}

func TestACertificateIsRenewedWithoutARestart(t *testing.T) {
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	renew := func(paths ...string) (der []byte) {
		key, template := lo.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), &x509.Certificate{SerialNumber: big.NewInt(1)}
		der = lo.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
		blocks := map[string]*pem.Block{
			certFile: {Type: "CERTIFICATE", Bytes: der},
			keyFile:  {Type: "PRIVATE KEY", Bytes: lo.Must(x509.MarshalPKCS8PrivateKey(key))},
		}
		for _, path := range paths {
			lo.Must0(os.WriteFile(path, pem.EncodeToMemory(blocks[path]), 0o600))
		}
		return der
	}
	first := renew(certFile, keyFile)
	f := newFixture(t, jdbc.Config{CertFile: certFile, KeyFile: keyFile})
	serves := func(der []byte) bool {
		client := &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			return lo.Validate(bytes.Equal(state.PeerCertificates[0].Raw, der), "another certificate")
		}}
		return f.open(sqldriver.Connector{TLS: client, ConnectTimeout: time.Minute}).Ping() == nil
	}
	expect(t, "the first", serves(first), true)
	renew(certFile)
	expect(t, "the first, while the new one lacks its key", serves(first), true)
	expect(t, "the renewed", serves(renew(certFile, keyFile)), true)
}

func TestClientsThatNeverLogInMakeWay(t *testing.T) {
	f := newFixture(t, jdbc.Config{Accounts: map[string]string{"ann": secretHash}, MaxConnections: 2})
	connector := sqldriver.Connector{User: "ann", Password: "secret", ConnectTimeout: time.Minute}
	earlier := lo.Must(f.open(connector).Conn(t.Context()))
	defer earlier.Close()
	for range 100 {
		defer lo.Must(net.Dial("tcp", f.address)).Close()
	}
	expect(t, "a later login", f.open(connector).Ping(), nil)
	expect(t, "an earlier one", earlier.PingContext(t.Context()), nil)
}

func TestARevokedViewOfNoTableIsNotAnswered(t *testing.T) {
	grants := filepath.Join(t.TempDir(), "grants")
	lo.Must0(os.WriteFile(grants, nil, 0o600))
	f := newFixture(t, jdbc.Config{Accounts: map[string]string{"ann": secretHash}, GrantsFile: grants})
	f.wayang.AddView("rate", "SELECT 42")
	for _, d := range f.doors("ann", "secret", nil) {
		lo.Must0(jdbc.Grant(grants, "ann", "rate"))
		statement, rate := lo.Must(d.Prepare("SELECT * FROM rate")), 0
		for range 3 {
			lo.Must0(statement.QueryRow().Scan(&rate))
		}
		lo.Must0(jdbc.Revoke(grants, "ann", "rate"))
		if statement.QueryRow().Scan(&rate) == nil {
			t.Errorf("%s still answers", d.protocol)
		}
	}
}

func TestAViewCanShowEachUserTheirOwnRows(t *testing.T) {
	accounts := map[string]string{"sencha": secretHash, "bob": secretHash}
	f := newFixture(t, jdbc.Config{Accounts: accounts, Grants: map[string][]string{"*": {"mine"}}})
	f.wayang.AddView("mine", "SELECT id FROM teas WHERE name = current_user")
	for user, want := range map[string]string{"sencha": "[[1]]", "bob": "[]"} {
		for _, d := range f.doors(user, "secret", nil) {
			expect(t, user+" over "+d.protocol, mysqlRows(t.Context(), d.DB, "SELECT id FROM mine"), want)
		}
	}
}
