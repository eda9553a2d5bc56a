package jdbc_test

import (
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/platforms/sqlite"
)

// listenMySQL returns the settings of a client of the fixture's MySQL listener.
func (f *fixture) listenMySQL() *mysql.Config {
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = f.ServeMySQL(listener) }() // the fixture's shutdown ends it
	config := mysql.NewConfig()
	config.Net, config.Addr, config.Logger, config.MaxAllowedPacket = "tcp", listener.Addr().String(), new(mysql.NopLogger), 0
	return config
}

func (f *fixture) openMySQL(config *mysql.Config) *sql.DB {
	db := sql.OpenDB(lo.Must(mysql.NewConnector(config)))
	db.SetMaxOpenConns(1)
	f.t.Cleanup(func() { db.Close() })
	return db
}

// mysqlRows returns a query's rows as text, or its error.
func mysqlRows(ctx context.Context, db *sql.DB, query string, args ...any) string {
	rows, err := readAll(ctx, db, query, args...)
	if err != nil {
		return err.Error()
	}
	for _, row := range rows {
		for i, value := range row {
			if text, ok := value.([]byte); ok {
				row[i] = string(text)
			}
		}
	}
	return fmt.Sprint(rows)
}

func TestMySQLStatements(t *testing.T) {
	f := newFixture(t, jdbc.Config{}, wayang.WithOpener(sqlite.Open, "sqlite"))
	lo.Must0(f.wayang.Connect("shop", "sqlite:"+t.TempDir()+"/shop.db"))
	lo.Must0(f.wayang.SQL("SELECT 'oolong' AS name, 1 AS price").ToTable("shop.teas", wayang.Create).Run(t.Context()))
	for name, query := range map[string]string{"far": "SELECT DATE '10000-01-01'", "failing": failing, "slow": slow} {
		f.wayang.AddView(name, query)
	}
	db := f.openMySQL(f.listenMySQL())
	for _, test := range [][2]string{
		{"SHOW DATABASES", "[[fs] [shop]]"},
		{"show full tables like 'te%';", "[[teas BASE TABLE]]"},
		{"DESCRIBE `fs`.`teas`", "[[id bigint YES  <nil> ] [name text YES  <nil> ] [price decimal("},
		{"SHOW VARIABLES WHERE Variable_name = 'sql_mode'", "[[sql_mode ONLY_FULL_GROUP_BY,STRICT"},
		{"SHOW WARNINGS", "[]"},
		{"/* hello */ SELECT @@session.time_zone, database(), '@@x`' LIMIT 1", "[[SYSTEM fs @@x`]]"},
		{"SELECT `name` FROM `teas` ORDER BY id LIMIT 1, 1", `[[it's \ 茶]]`},
		{"SELECT table_schema, count(*) FROM information_schema.COLUMNS GROUP BY 1 ORDER BY 1", "[[fs 7] [shop 2]]"},
		{"WITH t AS (SELECT * FROM information_schema.tables) SELECT table_name FROM t WHERE table_type = 'VIEW' AND table_name < 'd'", "[[cheap]]"},
		{"SET NAMES utf8mb4, SESSION sql_select_limit = 1", "[]"},
		{"SELECT id FROM teas ORDER BY id", "[[1]]"},
		{"SELECT id FROM teas ORDER BY id LIMIT 2", "[[1] [2]]"},
		{"SET sql_select_limit = -1", "Error 1235"},
		{"SET sql_select_limit := DEFAULT", "[]"},
		{"SHOW CREATE TABLE shop.teas", "[[teas CREATE TABLE `teas` (\n  `name` text,\n  `price` int\n) ENGINE"},
		{"SELECT name FROM cheap WHERE 1 / 2", "[[sencha]]"},
		{"EXPLAIN SELECT name FROM teas", "[["},
		{"SELECT table_name FROM information_schema.tables HAVING table_name = 'teas' ORDER BY 1 LIMIT 0, 1", "[[teas]]"},
		{"USE shop", "[]"},
		{"SELECT teas.name, cheap.name FROM teas, cheap", "[[oolong sencha]]"},
		{"WITH teas AS (SELECT name FROM teas) SELECT * FROM teas", "[[oolong]]"},
		{"SELECT name FROM teas WHERE EXISTS (WITH teas AS (SELECT 1) TABLE teas)", "[[oolong]]"},
		{"WITH teas (n) AS (SELECT 1 UNION SELECT 2) SELECT n, n FROM teas ORDER BY 1 DESC", "[[2 2] [1 1]]"},
		{"USE shoq", `Error 1049 (3D000): unknown database "shoq"; did you mean "shop"?`},
		{"SET NAMES latin1", "Error 1235"},
		{"SET time_zone = 'Asia/Tokyo'", "[]"},
		{"SELECT FROM_UNIXTIME(0), UNIX_TIMESTAMP('1970-01-01 09:00:01')", "[[1970-01-01 09:00:00 1]]"},
		{"SELECT CONVERT_TZ('2024-03-31 02:30:00', 'Europe/Oslo', 'UTC')", "[[2024-03-31 01:00:00]]"},
		{"DROP TABLE teas", "Error 1290"},
		{"SELECT * FROM tease", "Error 1146"},
		{"SELECT * FROM far", "Error 1105 (22008)"},
		{"SELECT YEARWEEK(date) FROM far", "Error 1105 (22008)"},
		{"SELECT * FROM failing", "Error 1105 (22012)"},
		{"SET max_execution_time = 1", "[]"},
		{"SELECT * FROM slow", "Error 3024"},
		{"SET max_execution_time = 0", "[]"},
		{"SELECT length(repeat('x', 17000000)), 1 = 1", "[[17000000 1]]"},
	} {
		if got := mysqlRows(t.Context(), db, test[0]); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%s:\n got %.300s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestMySQLParametersRoundTrip(t *testing.T) {
	f := newFixture(t, jdbc.Config{})
	config := f.listenMySQL()
	const text = `it's \' "; -- ? 茶\`
	when := time.Date(1969, 12, 31, 23, 59, 58, 999999000, time.UTC)
	for _, config.InterpolateParams = range []bool{false, true} {
		got := mysqlRows(t.Context(), f.openMySQL(config), "SELECT ?, ?, ?, CAST(? AS DATETIME(6)), DATE(?), TIME(?), ? + 1, ? = x'61', price FROM teas WHERE id = ?",
			text, int64(-1<<62), 0.1, when, "2026-02-28", "08:05:07.123456", nil, []byte("a"), 1)
		if want := "[[" + text + " -4611686018427387904 0.1 1969-12-31 23:59:58.999999 2026-02-28 08:05:07.123456 <nil> 1 4.50]]"; got != want {
			t.Errorf("spliced: %v:\n got %s\nwant %s", config.InterpolateParams, got, want)
		}
	}
}

// A driver that splices parameters into the text finds and writes them by MySQL's lexical rules.
func TestMySQLSplicedParametersKeepTheirMeaning(t *testing.T) {
	f := newFixture(t, jdbc.Config{})
	config := f.listenMySQL()
	config.InterpolateParams = true
	for _, mode := range []string{"'NO_BACKSLASH_ESCAPES'", "''"} {
		db := f.openMySQL(config)
		lo.Must(db.Exec("SET sql_mode = " + mode))
		for _, test := range []struct {
			query string
			arg   any
			want  string
		}{
			{"SELECT 10-?", -1, "11"},
			{"SELECT id FROM teas WHERE id > 1-? AND name IS NULL", -1, "3"},
			{"SELECT 10--?\n+1", 1, "12"},
			{"SELECT -?", -0.5, "0.5"},
			{"SELECT 7%?", -4, "3"},
			{"SELECT 1!=?", -1, "1"},
			{"SELECT 2*?", -3, "-6"},
			{"SELECT CAST(? AS CHAR)", -5, "-5"},
			{"SELECT 0+?", math.MinInt32, "-2147483648"},
			{"SELECT ?", int64(math.MinInt64), "-9223372036854775808"},
			{"SELECT ? > 1e299", 1e300, "1"},
			{"SELECT ? * 10000000 = 1", 1e-7, "1"},
			{"SELECT 1 /* /* */ + length(?) -- */", "*/ + 1 -- ", "11"},
			{"SELECT ?", "\\'\"\n\r\x1a\\%_$$", "\\'\"\n\r\x1a\\%_$$"},
			{"SELECT ?", []byte("\x00\xff'\\"), "\x00\xff'\\"},
			{"SELECT count(*) FROM teas WHERE name LIKE?", `it's _ %`, "1"},
		} {
			if got := mysqlRows(t.Context(), db, test.query, test.arg); got != "[["+test.want+"]]" {
				t.Errorf("sql_mode %s: %q with %q: got %q, want %q", mode, test.query, test.arg, got, test.want)
			}
		}
	}
}

func TestMySQLLogin(t *testing.T) {
	serverTLS, clientTLS := certificates(t)
	clientTLS.ServerName = "127.0.0.1"
	_, nativeHash, _ := strings.Cut(strings.TrimSpace(lo.Must(jdbc.AccountLine("old", "secret", true))), ":")
	accounts := map[string]string{"new": secretHash, "old": nativeHash}
	for _, allowPlain := range []bool{false, true} {
		f := newFixture(t, jdbc.Config{Accounts: accounts, TLS: serverTLS, AllowPlain: allowPlain})
		config := f.listenMySQL()
		for _, config.TLS = range []*tls.Config{nil, clientTLS} {
			for _, login := range [][2]string{{"new", "secret"}, {"old", "secret"}, {"new", "guess"}, {"old", "guess"}, {"new", ""}, {"nobody", "secret"}} {
				config.User, config.Passwd = login[0], login[1]
				err := f.openMySQL(config).PingContext(t.Context())
				want := accounts[login[0]] != "" && login[1] == "secret" && (allowPlain || config.TLS != nil)
				if _, refused := errors.AsType[*mysql.MySQLError](err); want && err != nil || !want && !refused {
					t.Errorf("%v with TLS %v: %v", login, config.TLS != nil, err)
				}
			}
		}
	}
}

func TestMySQLKillAndDisconnectStopTheJob(t *testing.T) {
	f := newFixture(t, jdbc.Config{})
	config := f.listenMySQL()
	f.wayang.AddView("slow", slow)
	db, failure := f.openMySQL(config), make(chan string)
	id := strings.Trim(mysqlRows(t.Context(), db, "SELECT connection_id()"), "[]")
	f.awaitMetric("wayang_cursors", 0)
	go func() { failure <- mysqlRows(t.Context(), db, "TABLE slow") }()
	f.awaitMetric("wayang_cursors", 1)
	lo.Must(f.openMySQL(config).ExecContext(t.Context(), "KILL QUERY "+id))
	if got := <-failure; !strings.HasPrefix(got, "Error 1317") {
		t.Error(got)
	}

	f.awaitMetric("wayang_cursors", 0)
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { failure <- mysqlRows(ctx, db, "TABLE slow") }()
	f.awaitMetric("wayang_cursors", 1)
	hangUp()
	<-failure
	f.awaitMetric("wayang_cursors", 0)
}

func TestMySQLBadMessageEndsOnlyItsSocket(t *testing.T) {
	f := newFixture(t, jdbc.Config{})
	config := f.listenMySQL()
	login := "\x22\x00\x00\x01\x00\x02" + strings.Repeat("\x00", 32)
	for _, message := range []string{"\xff\xff\xff\x01", "\x03\x00\x00\x01abc", login + "\x00\x00\x00\x00", login + "\xff\xff\xff\x00"} {
		socket := lo.Must(net.Dial("tcp", config.Addr))
		lo.Must(io.WriteString(socket, message))
		_, _ = io.Copy(io.Discard, socket) // returns only once the server hangs up
		socket.Close()
	}
	if got := mysqlRows(t.Context(), f.openMySQL(config), "SELECT 1"); got != "[[1]]" {
		t.Error(got)
	}
}

func TestMariaDBClient(t *testing.T) {
	client := os.Getenv("WAYANG_TEST_MARIADB_CLIENT")
	if client == "" {
		t.Skip("WAYANG_TEST_MARIADB_CLIENT is not set")
	}
	host, port, _ := net.SplitHostPort(newFixture(t, jdbc.Config{Accounts: map[string]string{"ann": secretHash}}).listenMySQL().Addr)
	output, err := exec.CommandContext(t.Context(), client, "--no-defaults", "--protocol=tcp", "-h", host, "-P", port, "-uann", "-psecret", "--raw",
		"-e", `USE fs; SHOW TABLES; SELECT id, 'a\\' AS b FROM teas WHERE name LIKE 'it''s%'`).CombinedOutput()
	if want := "Tables_in_fs\ncheap\nteas\nid\tb\n2\ta\\\n"; err != nil || !strings.HasSuffix(string(output), want) {
		t.Errorf("%v: %s", err, output)
	}
}
