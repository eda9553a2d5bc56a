package mysql_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	driver "github.com/go-sql-driver/mysql"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/golden"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/jdbc/internal/mysql"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/sqlite"
)

// tables have their columns in Wayang's SQL, and rows that both dialects read alike.
var tables = []struct{ name, columns, rows string }{
	{
		"orders",
		"id integer, customer_id integer, qty integer, big bigint, price decimal(10,2), rate decimal(8,5), weight double, " +
			"status text, note text, code text, day date, ts timestamp, at_time time, paid boolean",
		`(1, 1, 3, 10000000000, 19.99, 0.07500, 1.5, 'new', 'Hello World', '42', '2024-01-31', '2024-01-31 10:15:30', '10:15:30', true),
		(2, 1, 0, -7, 0.00, 0.12345, 0, 'paid', 'hello', '3.7kg', '2024-02-29', '2024-02-29 23:59:59.999999', '23:59:59.5', false),
		(3, 2, -4, 86400, -5.25, -1.50000, -2.5, 'Paid', ' padded ', 'abc', '2023-12-31', '2023-12-31 00:00:00', '00:00:00', true),
		(4, 2, 7, 1, 100.50, 2.00000, 1e15, 'new', 'Ünïcödé 茶', '-12', '2023-01-01', '2023-01-01 12:00:00.25', '12:00:00', NULL),
		(5, 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
		(6, NULL, 12, 255, 1234.56, 0.33333, 0.1, 'void', '', '', '2021-01-03', '2021-01-03 06:07:08', '06:07:08', false),
		(7, 3, 1, 1700000000, 2.50, 0.00001, 3.5, 'paid', 'a,b,c', '2024-03-15', '2020-12-31', '2024-03-31 01:30:00', '01:30:00', true),
		(8, 4, 2, 20240315, 0.05, 99.99999, 123456.789, 'new ', '50%_off', '1e2', '1999-07-04', '1969-12-31 23:59:59', '18:45:00', true),
		(9, 4, 3, 3, 19.99, 1.00000, 1e-7, 'paid', 'it''s', '2024-03-15 08:09:10', '2024-12-30', '2024-10-27 01:30:00', '08:09:10', false)`,
	},
	{
		"customers", "id integer, name text, country text, joined date, seen timestamptz, score real, profile text",
		`(1, 'Ann', 'NO', '2020-05-17', '2024-06-01 22:30:00', 1.25, '{"age": 41, "tags": ["a", "b"], "home": {"city": "Oslo"}}'),
		(2, 'bob', 'SE', '2021-11-30', '2024-01-01 00:00:00.5', 0.1, '{"tags":[],"age":7.50,"vip":true,"home":null}'),
		(3, 'Çelik', NULL, NULL, NULL, NULL, NULL),
		(4, 'Dee', 'NO', '2024-02-29', '2024-03-31 01:30:00', -3, '[1, "two", [3], {"k": "v"}]'),
		(5, 'Eve', 'no', '2019-01-01', '2023-12-31 23:00:00', 100, '"text"')`,
	},
}

// pair is a connection to our listener, and one to a real MySQL that has the same tables.
type pair struct{ ours, theirs *sql.Conn }

func connectTo(t *testing.T, config *driver.Config) *sql.Conn {
	config.Net, config.Logger = "tcp", new(driver.NopLogger)
	db := sql.OpenDB(lo.Must(driver.NewConnector(config)))
	conn := lo.Must(db.Conn(t.Context()))
	t.Cleanup(func() {
		conn.Close()
		db.Close()
	})
	return conn
}

func execute(conn *sql.Conn, statement string) {
	lo.Must(conn.ExecContext(context.Background(), statement))
}

// rowsOf returns the query that gives a table's rows their types.
func rowsOf(wc *wayang.Context, columns, rows string) *wayang.Table {
	var casts []string
	for i, column := range strings.Split(columns, ", ") {
		name, typeName, _ := strings.Cut(column, " ")
		casts = append(casts, fmt.Sprintf("CAST(column%d AS %s) AS %q", i+1, typeName, name))
	}
	return wc.SQL("SELECT " + strings.Join(casts, ", ") + " FROM (VALUES " + rows + ") t")
}

// inParquet returns a context that has the tables in files.
func inParquet(t *testing.T) *wayang.Context {
	wc, dir := wayang.New(), t.TempDir()
	for _, table := range tables {
		lo.Must0(rowsOf(wc, table.columns, table.rows).ToFile(filepath.Join(dir, table.name+".parquet")).Run(t.Context()))
	}
	wc.AddFolder(dir)
	return wc
}

// serve starts a listener, and returns the settings of its clients.
func serve(t *testing.T, wc *wayang.Context) *driver.Config {
	server := lo.Must(core.New(wc, core.Config{}))
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener, "mysql", mysql.Handler(server)) }() // the shutdown ends it
	t.Cleanup(func() {
		if err := errors.Join(server.Shutdown(context.Background()), wc.Close()); err != nil {
			t.Error(err)
		}
	})
	config := driver.NewConfig()
	config.Addr = listener.Addr().String()
	return config
}

// newPair makes MySQL's tables by the statements that our listener shows for its own.
func newPair(t *testing.T, wc *wayang.Context, database string) pair {
	address := os.Getenv("WAYANG_TEST_MYSQL")
	if address == "" {
		t.Skip("WAYANG_TEST_MYSQL is not set")
	}
	ours, theirs, parsed := serve(t, wc), driver.NewConfig(), lo.Must(url.Parse(address))
	theirs.Addr, theirs.User = parsed.Host, parsed.User.Username()
	theirs.Passwd, _ = parsed.User.Password()
	ours.DBName = database
	p := pair{connectTo(t, ours), connectTo(t, theirs)}

	own := "listener_" + strings.ToLower(rand.Text())
	execute(p.theirs, "CREATE DATABASE "+own)
	t.Cleanup(func() { execute(p.theirs, "DROP DATABASE "+own) })
	execute(p.theirs, "USE "+own)
	execute(p.theirs, "SET NAMES utf8mb4 COLLATE utf8mb4_0900_bin, time_zone = '+00:00', group_concat_max_len = 1000000")
	for _, table := range tables {
		shown, err := ask(t.Context(), p.ours, "SHOW CREATE TABLE "+table.name)
		if err != nil {
			t.Fatal(err)
		}
		execute(p.theirs, shown.rows[0][1].String)
		execute(p.theirs, "INSERT INTO "+table.name+" VALUES "+table.rows)
	}
	return p
}

type answer struct {
	columns []*sql.ColumnType
	rows    [][]sql.NullString
}

func ask(ctx context.Context, conn *sql.Conn, query string, args ...any) (a answer, err error) {
	rows, err := conn.QueryContext(ctx, query, args...)
	if err != nil {
		return a, err
	}
	defer rows.Close()
	a.columns = lo.Must(rows.ColumnTypes())
	for rows.Next() {
		row := make([]sql.NullString, len(a.columns))
		if err := rows.Scan(lo.Times(len(row), func(i int) any { return &row[i] })...); err != nil {
			return a, err
		}
		a.rows = append(a.rows, row)
	}
	return a, rows.Err()
}

// family returns a column's type without its size. A DECIMAL keeps its scale.
func family(column *sql.ColumnType) string {
	switch name := column.DatabaseTypeName(); {
	case strings.HasSuffix(name, "INT"), name == "YEAR":
		return "INT"
	case name == "DECIMAL":
		_, scale, _ := column.DecimalSize()
		return fmt.Sprintf("DECIMAL(%d)", scale)
	case strings.HasSuffix(name, "CHAR"), strings.HasSuffix(name, "TEXT"), name == "NULL":
		return "TEXT"
	case strings.HasSuffix(name, "BINARY"), strings.HasSuffix(name, "BLOB"):
		return "BYTES"
	case name == "TIMESTAMP":
		return "DATETIME"
	default:
		return name
	}
}

// sameValue allows for the last digits of a float, and for zeros at the end of a fraction.
func sameValue(family string, a, b sql.NullString) bool {
	withoutZeros := func(text string) string {
		if !strings.Contains(text, ".") {
			return text
		}
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	switch {
	case a == b, a.Valid != b.Valid:
		return a == b
	case family == "DOUBLE", family == "FLOAT":
		x, _ := strconv.ParseFloat(a.String, 64)
		y, _ := strconv.ParseFloat(b.String, 64)
		return math.Abs(x-y) <= 1e-9*max(math.Abs(x), math.Abs(y))
	case strings.HasPrefix(family, "DECIMAL"), strings.HasSuffix(family, "TIME"):
		return withoutZeros(a.String) == withoutZeros(b.String)
	default:
		return false
	}
}

var endsWithOrder = regexp.MustCompile(`(?i)(ORDER BY ([^()]|\([^()]*\))*|WITH ROLLUP)$`)

// difference returns how two answers differ in names, types or rows, or "".
func difference(query string, ours, theirs answer) string {
	if len(ours.columns) != len(theirs.columns) || len(ours.rows) != len(theirs.rows) {
		return fmt.Sprintf("got %v\nMySQL has %v", ours.rows, theirs.rows)
	}
	if !endsWithOrder.MatchString(query) {
		byText := func(a, b []sql.NullString) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) }
		slices.SortFunc(ours.rows, byText)
		slices.SortFunc(theirs.rows, byText)
	}
	var found []string
	for j, column := range theirs.columns {
		if name := ours.columns[j].Name(); name != column.Name() {
			found = append(found, fmt.Sprintf("column %d is named %q, and in MySQL %q", j+1, name, column.Name()))
		}
		hasValues := false
		for i, row := range theirs.rows {
			hasValues = hasValues || row[j].Valid
			if !sameValue(family(column), ours.rows[i][j], row[j]) {
				found = append(found, fmt.Sprintf("%s is %v in row %d, and in MySQL %v", column.Name(), ours.rows[i][j], i+1, row[j]))
				break
			}
		}
		if got, want := family(ours.columns[j]), family(column); got != want && hasValues {
			found = append(found, fmt.Sprintf("%s is a %s, and in MySQL a %s", column.Name(), got, want))
		}
	}
	return strings.Join(found, "\n")
}

func isRefusal(err error) bool {
	failure, ok := errors.AsType[*driver.MySQLError](err)
	return ok && failure.Number == 1235
}

// checkStatements runs each line of testdata/statements.sql on both servers. It returns how many gave the same rows.
func (p pair) checkStatements(t *testing.T) (agreed int) {
	for line := range strings.Lines(string(lo.Must(os.ReadFile("testdata/statements.sql")))) {
		line = strings.TrimSpace(line)
		if line == "" || strings.HasPrefix(line, "--") {
			continue
		}
		query := strings.TrimLeft(line, "!?")
		ours, ourErr := ask(t.Context(), p.ours, query)
		theirs, theirErr := ask(t.Context(), p.theirs, query)
		switch {
		case line[0] == '!' && ourErr != nil && theirErr != nil, line[0] == '?' && isRefusal(ourErr) && theirErr == nil:
		case line != query, ourErr != nil, theirErr != nil:
			t.Errorf("%s\nour error: %v\nMySQL's: %v", line, ourErr, theirErr)
		case difference(query, ours, theirs) != "":
			t.Errorf("%s\n%s", query, difference(query, ours, theirs))
		case len(theirs.columns) > 0:
			agreed++
		}
	}
	return agreed
}

func TestStatementsGiveMySQLsRows(t *testing.T) {
	agreed := newPair(t, inParquet(t), "fs").checkStatements(t)
	t.Log(agreed, "statements agree")
	if agreed < 300 {
		t.Error("too few statements agree")
	}
}

// Each database runs those parts of a statement that it can.
func TestStatementsOverDatabasesGiveMySQLsRows(t *testing.T) {
	for name, urlOf := range map[string]func(*testing.T) string{
		"postgres": func(t *testing.T) string { return pgtest.NewSchema(t).URL },
		"sqlite":   func(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "shop.db") },
	} {
		t.Run(name, func(t *testing.T) {
			wc := wayang.New(wayang.WithOpener(postgres.Open, "postgres", "postgresql"), wayang.WithOpener(sqlite.Open, "sqlite"))
			lo.Must0(wc.Connect("shop", urlOf(t)))
			for _, table := range tables {
				lo.Must0(rowsOf(wc, table.columns, table.rows).ToTable("shop."+table.name, wayang.Create).Run(t.Context()))
			}
			newPair(t, wc.With(wayang.WithPlacement("shop")), "shop").checkStatements(t)
		})
	}
}

// SQLAlchemy reflects a table by parsing the text of SHOW CREATE TABLE.
func TestSQLAlchemy(t *testing.T) {
	python := os.Getenv("WAYANG_TEST_PSYCOPG")
	if python == "" {
		t.Skip("WAYANG_TEST_PSYCOPG is not set")
	}
	wc := inParquet(t)
	wc.AddView("large", "SELECT id, price::numeric(8, 1) AS price, ARRAY[id, qty] AS pair FROM orders WHERE price > 100")
	script := exec.CommandContext(t.Context(), python, "testdata/with_sqlalchemy.py", "mysql+pymysql://ann@"+serve(t, wc).Addr+"/fs")
	output, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	golden.File(t, "testdata/with_sqlalchemy.out", string(output))
}

// The binary protocol has its own forms of parameters and of rows.
func TestPreparedStatementsGiveMySQLsRows(t *testing.T) {
	p := newPair(t, inParquet(t), "fs")
	for query, args := range map[string][]any{
		"SELECT * FROM orders WHERE id > ? ORDER BY id LIMIT ?, ?":                       {1, 1, 7},
		"SELECT * FROM customers WHERE name <> ? ORDER BY id":                            {"bob"},
		"SELECT id FROM orders WHERE day >= ? AND price > ? AND paid = ? ORDER BY id":    {"2023-01-01", 1.5, true},
		"SELECT id, DATE_FORMAT(ts, ?), ROUND(price, 1), qty / ? FROM orders ORDER BY 1": {"%Y-%m", 3},
		"SELECT id FROM orders WHERE status IN (?, ?) OR note LIKE ? ORDER BY id":        {"new", "void", "%s"},
		"SELECT id, day + INTERVAL ? DAY, CONCAT(?, note) FROM orders ORDER BY id":       {3, "x"},
		"SELECT ~qty, TIMEDIFF(ts, '2024-02-28 00:00:00') FROM orders WHERE id < ?":      {4},
		"SELECT JSON_EXTRACT(profile, ?) FROM customers ORDER BY id":                     {"$.tags"},
	} {
		ours, ourErr := ask(t.Context(), p.ours, query, args...)
		theirs, theirErr := ask(t.Context(), p.theirs, query, args...)
		if err := errors.Join(ourErr, theirErr); err != nil {
			t.Errorf("%s\n%v", query, err)
		} else if found := difference(query, ours, theirs); found != "" {
			t.Errorf("%s\n%s", query, found)
		}
	}
}
