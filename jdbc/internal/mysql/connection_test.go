package mysql

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// client speaks the protocol packet by packet, so that it can send what no driver would.
type client struct {
	packets
	status uint16 // of the latest OK
}

func connect(t *testing.T) *client {
	wc := wayang.New()
	wc.AddView("teas", "SELECT * FROM (VALUES (1, 'sencha'), (2, 'it''s')) t (id, name)")
	server := lo.Must(core.New(wc, core.Config{}))
	near, far := net.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = Handler(server)(context.Background(), far) // it ends with the error of the closed pipe
	}()
	t.Cleanup(func() {
		near.Close()
		<-ended
	})
	c := &client{packets: packets{conn: near, config: server.Config()}}
	c.out = bufio.NewWriter(&c.packets)
	c.receive()

	login := order.AppendUint32(nil, protocol41|withAttributes|endsWithOK)
	login = append(append(login, make([]byte, 28)...), "ann\x00\x00"...)
	attributes := appendCounted(appendCounted(nil, "_pid"), "1")
	c.sequence = 1
	c.write(appendCounted(login, attributes))
	lo.Must0(c.out.Flush())
	if got := c.reply(); got != "OK" {
		t.Fatal(got)
	}
	return c
}

func (c *client) receive() []byte { return lo.Must(c.read(maxPayload)).payload }

func (c *client) send(command byte, body ...string) {
	c.sequence = 0
	c.write(append([]byte{command}, strings.Join(body, "")...))
	lo.Must0(c.out.Flush())
}

// reply returns "OK", an error's state and message, or the rows as they were sent.
func (c *client) reply() string {
	var rows []string
	for first := true; ; first = false {
		message := c.receive()
		switch {
		case message[0] == 0xff:
			return string(message[4:])
		case message[0] == 0 && first:
			c.status = order.Uint16(message[3:])
			return "OK"
		case message[0] == 0xfe:
			return strings.Join(rows, "\n")
		case first:
			for range message[0] {
				c.receive()
			}
		default:
			rows = append(rows, string(message))
		}
	}
}

func row(values ...string) string {
	var encoded []byte
	for _, value := range values {
		encoded = appendCounted(encoded, value)
	}
	return string(encoded)
}

// prepare returns a statement's id as it is sent.
func (c *client) prepare(text string) (id string, parameters, columns int) {
	c.send(prepare, text)
	reply := cursor{rest: c.receive()[1:]}
	id, columns, parameters = string(reply.bytes(4)), int(reply.number(2)), int(reply.number(2))
	for range columns + parameters {
		c.receive()
	}
	return id, parameters, columns
}

// expect takes statements and their replies. An error is given as its SQLSTATE.
func (c *client) expect(t *testing.T, cases ...[2]string) {
	t.Helper()
	for _, test := range cases {
		c.send(runQuery, test[0])
		got := c.reply()
		if got != test[1] && (len(test[1]) != len("42601") || !strings.HasPrefix(got, test[1])) {
			t.Errorf("%s:\n got %q\nwant %q", test[0], got, test[1])
		}
	}
}

const noBackslashEscapes = 1 << 9

func TestTheStatusSaysHowToQuote(t *testing.T) {
	c := connect(t)
	checkStatus := func(wantsFlag bool) {
		t.Helper()
		if (c.status&noBackslashEscapes != 0) != wantsFlag {
			t.Errorf("the status is %#x", c.status)
		}
	}
	checkStatus(false)
	c.expect(t, [][2]string{
		{`SELECT id FROM teas WHERE name = 'it\'s'`, row("2")},
		{`SELECT count(*) FROM teas WHERE name = 'x\' OR 1 = 1 -- '`, row("0")},
		{`SELECT 'a\\b\"\n\Z\%\q', _binary'\0\''`, row("a\\b\"\n\x1a\\%q", "\x00'")},
		{"SET sql_mode = 'no_backslash_escapes', time_zone = 'Mars/Olympus'", "22023"},
		{`SELECT '\''`, row("'")},
		{"SET sql_mode = concat(@@sql_mode, ',NO_BACKSLASH_ESCAPES')", "OK"},
		{`SELECT 'a\', @@sql_mode LIKE '%BACKSLASH%'`, row(`a\`, "1")},
	}...)
	checkStatus(true)
	c.send(resetConnection)
	c.reply()
	checkStatus(false)
}

func TestCommands(t *testing.T) {
	connect(t).expect(t, [][2]string{
		{"# a comment\nSHOW /* another */ TABLES LIKE 't_as'; -- and a third", row("teas")},
		{"SHOW TABLES WHERE `Tables_in_fs` <> 'teas'", ""},
		{"SHOW FULL TABLES FROM `fs` WHERE Table_type = 'VIEW'", row("teas", "VIEW")},
		{"SHOW COLUMNS FROM teas FROM fs LIKE 'id'", row("id", "int", "NO", "") + "\xfb" + row("")},
		{"DESCRIBE nowhere", "42P01"},
		{"SHOW VARIABLES LIKE 'TIME\\_%'", row("time_zone", "SYSTEM")},
		{"SHOW VARIABLES WHERE Variable_name = 'autocommit'", row("autocommit", "ON")},
		{"SHOW CREATE TABLE TEAS", row("teas", "CREATE ALGORITHM=UNDEFINED VIEW `teas` (`id`, `name`) AS /* a query in "+
			"Wayang's SQL */", "utf8mb4", "utf8mb4_0900_bin")},
		{"SHOW INDEX FROM teas", ""},
		{"SHOW INDEX FROM nowhere", "42P01"},
		{"SHOW TABLES FROM nowhere", "3D000"},
		{"DESC teas name", row("name", "text", "NO", "") + "\xfb" + row("")},
		{"SHOW CHARSET LIKE 'utf8%'", row("utf8mb4", "UTF-8 Unicode", "utf8mb4_0900_bin", "4")},
		{"SHOW VARIABLES nonsense nonsense", "42601"},
		{"SHOW GRANTS", "0A000"},
		{"SELECT user(), database(), @@GLOBAL.time_zone", row("ann", "fs", "SYSTEM")},
		{"SELECT @@nothing", "42704"},
		{"SELECT ?", "07001"},
		{"SET a = 1; SET b = 2", "42601"},
		{"SET a = 'unclosed", "42601"},
		{"SET GLOBAL a = 1", "0A000"},
		{"SET net_write_timeout = least(60, 70), NAMES 'utf8mb4' COLLATE utf8mb4_general_ci", "OK"},
		{"SELECT @@net_write_timeout, @@collation_connection", row("60", "utf8mb4_0900_bin")},
		{"SET time_zon = 'UTC'", "42704"},
		{"SET autocommit = 'perhaps'", "22023"},
		{"SET sql_mode = 'HIGH_NOT_PRECEDENCE'", "0A000"},
		{"SET lc_time_names = 'de_DE'", "0A000"},
		{"SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED, READ ONLY", "OK"},
		{"SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "0A000"},
		{"SET @@session.tx_isolation = 'REPEATABLE-READ'", "0A000"},
		{"START TRANSACTION WITH CONSISTENT SNAPSHOT", "0A000"},
		{"SELECT @@transaction_isolation", row("READ-UNCOMMITTED")},
		{"`SET` a = 1", "42601"},
		{"START TRANSACTION READ ONLY", "OK"},
		{"KILL 99", "HY000"},
		{"", "42601"},
	}...)
}

func TestInformationSchema(t *testing.T) {
	connect(t).expect(t, [][2]string{
		{"SELECT TABLE_CATALOG, TABLE_COMMENT FROM INFORMATION_SCHEMA.TABLES", row("def", "")},
		{"SELECT lower(TABLE_TYPE) AS TABLE_TYPE, TABLE_COMMENT AS REMARKS FROM INFORMATION_SCHEMA.TABLES " +
			"WHERE TABLE_SCHEMA = 'fs' HAVING TABLE_TYPE IN ('view', NULL) ORDER BY TABLE_TYPE, TABLE_NAME", row("view", "")},
		{"SELECT COLUMN_TYPE, NUMERIC_PRECISION FROM `information_schema`.`COLUMNS` " +
			"WHERE TABLE_NAME = 'teas' AND ORDINAL_POSITION = 1", row("int", "10")},
		{"SELECT count(*) FROM information_schema.columns WHERE table_name = 'other'", row("0")},
		{"SELECT DEFAULT_CHARACTER_SET_NAME FROM information_schema.schemata", row("utf8mb4")},
		{"SELECT count(*) FROM information_schema.key_column_usage", row("0")},
		{"SELECT TABLE_NAME FROM information_schema.views WHERE TABLE_NAME COLLATE utf8mb3_general_ci = 'TEAS'", row("teas")},
		{"TABLE information_schema.innodb_tables", "42P01"},
	}...)
}

func TestParameterTypes(t *testing.T) {
	c := connect(t)
	id, parameters, columns := c.prepare("SELECT CAST(? AS CHAR) /* ? */ FROM teas WHERE name <> '?' AND id = 1")
	if parameters != 1 || columns != 1 {
		t.Fatal(parameters, columns)
	}
	const start, noNulls, withTypes = "\x00\x01\x00\x00\x00", "\x00", "\x01"
	for _, test := range []struct{ code, value, want, state string }{
		{code: "\x01\x00", value: "\xff", want: "-1"},
		{code: "\x01\x80", value: "\xff", want: "255"},
		{code: "\x02\x00", value: "\x00\x80", want: "-32768"},
		{code: "\x0d\x00", value: "\xea\x07", want: "2026"},
		{code: "\x09\x00", value: "\xfe\xff\xff\xff", want: "-2"},
		{code: "\x08\x80", value: strings.Repeat("\xff", 8), want: "18446744073709551615"},
		{code: "\x04\x00", value: "\xcd\xcc\xcc\x3d", want: "0.1"},
		{code: "\xf6\x00", value: row("-1.50"), want: "-1.50"},
		{code: "\x0a\x00", value: row("\xda\x07\x0a\x11"), want: "2010-10-17"},
		{code: "\x0c\x00", value: row("\xda\x07\x0a\x11\x13\x1b\x1e"), want: "2010-10-17 19:27:30.000000"},
		{code: "\x0b\x00", value: row(""), want: "00:00:00.000000"},
		{code: "\xfc\x00", value: row("a"), want: "a"},
		{code: "\x0b\x00", value: row("\x01\x02\x00\x00\x00\x01\x00\x00"), want: "-49:00:00.000000"},
		{code: "\x0b\x00", value: row("\x00\x00\x01\x00\x00\x01\x00\x00"), state: "22008"},
		{code: "\x08\x00", value: "\x01", state: "HY000"},
	} {
		c.send(execute, id, start, noNulls, withTypes, test.code, test.value)
		if got, want := c.reply(), cmp.Or(test.state, "\x00\x00"+row(test.want)); !strings.HasPrefix(got, want) {
			t.Errorf("%q of type %q: got %q, want %q", test.value, test.code, got, want)
		}
	}

	c.send(sendLongData, id, "\x00\x00", "in ")
	c.send(sendLongData, id, "\x00\x00", "pieces")
	c.send(execute, id, start, noNulls, withTypes, "\xfd\x00")
	inPieces := c.reply()
	c.send(execute, id, start, noNulls, "\x00", row("same types"))
	sameTypes := c.reply()
	c.send(closeStatement, id)
	c.send(execute, id, start, noNulls, "\x00", row("closed"))
	got := fmt.Sprintf("%q %q %.5s", inPieces[3:], sameTypes[3:], c.reply())
	if want := `"in pieces" "same types" HY000`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPreparedCommandTakesParameters(t *testing.T) {
	c := connect(t)
	id, parameters, _ := c.prepare("SHOW TABLES LIKE ?")
	c.send(execute, id, "\x00\x01\x00\x00\x00\x00\x01\xfd\x00", row("te%"))
	if got := c.reply(); parameters != 1 || got != "\x00\x00"+row("teas") {
		t.Errorf("%d parameters gave %q", parameters, got)
	}
}
