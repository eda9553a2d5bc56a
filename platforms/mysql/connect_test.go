package mysql_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/mysqltest"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/mysql"
	"github.com/wayang/wayang/platforms/vector"
)

func open(t *testing.T, url string) platforms.Platform {
	platform, err := mysql.Open("db", url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = platform.Close() })
	return platform
}

func listTables(t *testing.T, url string) error {
	_, err := open(t, url).(platforms.Catalog).Tables(t.Context())
	return err
}

// as returns the database's URL with another user.
func (f fixture) as(user *url.Userinfo) string {
	address, err := url.Parse(f.database.URL)
	if err != nil {
		f.t.Fatal(err)
	}
	address.User = user
	return address.String()
}

func TestBadURLsShowNoPassword(t *testing.T) {
	for _, address := range []string{
		"mysql://u:hush@h", "mysql://u:hush/x@h/db", "mysql://u:12/hush@h/db", "mysql://u:hush#x@h/db",
		"mysql://u:hush%zz@h/db", "mysql://u:a@hush@h/db", "mysql://u%3Ahush@h/db", "mysql://u@h/db&password=hush",
		"mysql://u:hush@tcp(h:3306)/db", "mysql://u:hush@h/db?allowAllFiles=true", "mysql://u@h/db?password=hush",
		"mysql://u:hush@h/db?ssl-mode=hush", "mysql://u:hush@h/db?ssl-mode=VERIFY_CA", "mysql://u:hush@h/db?pool_max_conns=0",
	} {
		if _, err := mysql.Open("db", address); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gave %v", address, err)
		}
	}
}

func TestAWrongPasswordIsFinal(t *testing.T) {
	onEach(t, "SELECT 1", func(t *testing.T, f fixture) {
		err := listTables(t, f.as(url.UserPassword("wayang", "hush")))
		if err == nil || strings.Contains(err.Error(), "hush") || errors.Is(err, platforms.ErrTransient) {
			t.Errorf("got %v", err)
		}
	})
}

func TestTLS(t *testing.T) {
	const script = `CREATE VIEW one AS SELECT 1 AS n`
	onEach(t, script, func(t *testing.T, f fixture) {
		if f.server == mysqltest.MariaDB { // which has no certificate
			if err := listTables(t, f.database.URL+"&ssl-mode=REQUIRED"); err == nil {
				t.Error("the connection was made without TLS")
			}
			return
		}
		user := f.newUser("REQUIRE SSL")
		var folder string
		if err := f.database.Admin.QueryRow("SELECT @@datadir").Scan(&folder); err != nil {
			t.Fatal(err)
		}
		file := func(name string) string { return url.QueryEscape(filepath.Join(folder, name)) }
		certified := "&ssl-cert=" + file("client-cert.pem") + "&ssl-key=" + file("client-key.pem")
		for options, connects := range map[string]bool{
			"": true, "&ssl-mode=required": true, "&ssl-ca=" + file("ca.pem") + certified: true,
			"&ssl-mode=DISABLED": false, "&ssl-ca=" + file("client-cert.pem"): false,
			"&ssl-mode=VERIFY_IDENTITY&ssl-ca=" + file("ca.pem"): false, // the certificate names no host
		} {
			if err := listTables(t, user+options); (err == nil) != connects {
				t.Errorf("the options %q gave %v", options, err)
			}
		}
	})
}

// newUser returns the URL of a user who may only read the database.
func (f fixture) newUser(clauses string) string {
	name := f.database.Name
	f.database.Exec(f.t, fmt.Sprintf("CREATE USER %s IDENTIFIED BY 'p@ss' %s; GRANT SELECT ON %[1]s.* TO %[1]s", name, clauses))
	f.t.Cleanup(func() { f.database.Exec(f.t, "DROP USER "+name) })
	return f.as(url.UserPassword(name, "p@ss"))
}

func TestAUserWhoMayOnlyRead(t *testing.T) {
	const script = "CREATE TABLE t (id INT PRIMARY KEY, s VARCHAR(9)); INSERT INTO t VALUES (1, 'a'), (2, 'b')"
	onEach(t, script, func(t *testing.T, f fixture) {
		db := engine(f.server).Connect(t, f.newUser(""))
		arriving := db.SQL(`SELECT n AS id, repeat('"😀\', n) AS text, 1.50 AS d, '\x00ff'::bytea AS raw, n = 1 AS first,
			9223372036854775807 AS most, NULL::time AS clock FROM generate_series(0, 1) n`).Pin(platforms.Go)
		joined := arriving.CrossJoin(db.Table("db.t").Select("id AS k, s")).Pin("db").Filter("k > id").Sort("id, k")
		const want = `0,,1.50,\x00ff,false,9223372036854775807,NULL,1,a; 0,,1.50,\x00ff,false,9223372036854775807,NULL,2,b; ` +
			`1,"😀\,1.50,\x00ff,true,9223372036854775807,NULL,2,b`
		if got := db.Answer(joined); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		db.Fails("denied", db.Write("t(id)", wayang.Append, "(3)"))
	})
}

const endless = "SELECT max(a.n + b.n + c.n + d.n) FROM db.t a, db.t b, db.t c, db.t d"

// sessions returns the ids of the database's sessions that are running [endless].
func (f fixture) sessions() (ids []int64) {
	rows, err := f.database.Admin.Query(
		"SELECT id FROM information_schema.processlist WHERE db = database() AND info LIKE 'SELECT max(%'")
	if err != nil {
		f.t.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		ids = append(ids, 0)
		if err := rows.Scan(&ids[len(ids)-1]); err != nil {
			f.t.Fatal(err)
		}
	}
	return ids
}

// whileRunning starts [endless], calls meanwhile with its session, and returns the job's error.
func (f fixture) whileRunning(ctx context.Context, meanwhile func(id int64)) error {
	ended := make(chan error, 1)
	go func() { ended <- f.SQL(endless).To(wayang.Discard).Run(ctx) }()
	for len(ended) == 0 {
		if ids := f.sessions(); len(ids) > 0 {
			meanwhile(ids[0])
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	return <-ended
}

func TestStopping(t *testing.T) {
	onEach(t, "CREATE TABLE t (n INT)", func(t *testing.T, f fixture) {
		f.Succeeds(f.SQL("SELECT n FROM generate_series(1, 2000) n").ToTable("db.t", wayang.Append))
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if err := f.whileRunning(ctx, func(int64) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelling gave %v", err)
		}
		if ids := f.sessions(); len(ids) > 0 {
			t.Error("the server is still running the statement")
		}
		err := f.whileRunning(t.Context(), func(id int64) { f.database.Exec(t, fmt.Sprint("KILL ", id)) })
		if !errors.Is(err, platforms.ErrTransient) {
			t.Errorf("a lost connection gave %v", err)
		}
		f.Gives("SELECT count(*) FROM db.t", "2000")
	})
}

func TestASinkThatPanicsSpoilsNoConnection(t *testing.T) {
	onEach(t, "CREATE TABLE t (n INT)", func(_ *testing.T, f fixture) {
		f.Succeeds(f.SQL("SELECT n FROM generate_series(1, 9000) n").ToTable("db.t", wayang.Append))
		f.Fails("boom", f.Table("db.t").To(platforms.SinkFunc(func(*vector.Batch) error { panic("boom") })))
		f.Gives("SELECT count(*) FROM db.t", "9000")
	})
}

// askForFile plays a server that answers the first query by asking for a file, and returns what the client sends.
func askForFile(listener net.Listener, path string) (sent string, err error) {
	conn, err := listener.Accept()
	if err != nil {
		return "", err
	}
	defer conn.Close()
	const greeting = "\x0a8.4.0\x00\x01\x00\x00\x00abcdefgh\x00\xff\xf7\x21\x02\x00\x08\x00\x15" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00ijklmnopqrst\x00mysql_native_password\x00"
	for _, packet := range []struct {
		sequence byte
		payload  string
	}{{0, greeting}, {2, "\x00\x00\x00\x02\x00\x00\x00"}, {1, "\xfb" + path}} {
		header := []byte{byte(len(packet.payload)), byte(len(packet.payload) >> 8), 0, packet.sequence}
		if _, err := conn.Write(append(header, packet.payload...)); err != nil {
			return "", err
		}
		if _, err := io.ReadFull(conn, header); err != nil {
			return "", err
		}
		answer := make([]byte, int(header[0])|int(header[1])<<8)
		if _, err := io.ReadFull(conn, answer); err != nil {
			return "", err
		}
		sent = string(answer)
	}
	return sent, nil
}

func TestAServerGetsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private")
	if err := os.WriteFile(path, []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address, failed := "mysql://u:p@"+listener.Addr().String()+"/db", make(chan error)
	go func() { failed <- listTables(t, address) }()
	if sent, err := askForFile(listener, path); sent != "" || err != nil {
		t.Errorf("the server got %q, and %v", sent, err)
	}
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	if err := <-failed; err == nil {
		t.Error("the request was no error")
	}
}
