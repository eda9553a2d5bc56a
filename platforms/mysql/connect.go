package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	mysqldriver "github.com/go-sql-driver/mysql"
)

const (
	// readingMode is not strict, or a statement that fills a temporary table would fail where a query only warns. Under
	// NO_BACKSLASH_ESCAPES, text is quoted as in standard SQL.
	readingMode = "NO_BACKSLASH_ESCAPES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION"
	writingMode = readingMode + ",STRICT_ALL_TABLES"

	// lockSeconds is how long a statement waits for a table, and a job for another that writes the same one.
	lockSeconds = 60
)

// settings fixes whatever could change an answer or cut it short, gives sorts and joins room, and lets a connection
// wait while its job works elsewhere.
var settings = []string{
	"sql_mode = '" + readingMode + "'", "time_zone = '+00:00'", "lc_messages = 'en_US'",
	"autocommit = 1", "completion_type = 0", "foreign_key_checks = 1", "unique_checks = 1",
	// With any limit, MySQL's hash join gives rows as it goes, and does not first write its whole input to disk.
	"sql_select_limit = 9223372036854775807",
	"sql_big_selects = 1", "sql_safe_updates = 0", "sql_auto_is_null = 0",
	"max_sort_length = " + strconv.Itoa(maxKeyBytes), "group_concat_max_len = 1073741824",
	"sort_buffer_size = 16777216", "join_buffer_size = 33554432",
	"lock_wait_timeout = " + strconv.Itoa(lockSeconds),
	"wait_timeout = 2147483", "net_read_timeout = 2147483", "net_write_timeout = 2147483",
}

// flavor is what sets MySQL and MariaDB apart.
type flavor struct {
	name      string
	oldest    []int  // the first version that has all that the dialect writes
	collation string // it compares bytes, and does not ignore trailing spaces
	settings  []string
}

// Both servers would move a condition on a group's bytes below a view's GROUP BY, which ignores letter case. MariaDB's
// cache of subqueries ignores it too, and its other two rewrites misplace conditions.
var (
	flavorMySQL = &flavor{"MySQL", []int{8, 0, 22}, "utf8mb4_0900_bin", []string{
		"optimizer_switch = 'derived_condition_pushdown=off'",
		"information_schema_stats_expiry = 0",
		"range_optimizer_max_mem_size = 268435456", // past which a list of keys is not looked up in an index
	}}
	flavorMariaDB = &flavor{"MariaDB", []int{10, 6, 0}, "utf8mb4_nopad_bin", []string{
		"optimizer_switch = 'condition_pushdown_for_derived=off,subquery_cache=off," +
			"condition_pushdown_from_having=off,split_materialized=off'",
		"join_cache_level = 8", "join_buffer_space_limit = 134217728", // a join without an index is then a hash join
	}}
)

// server is what a connection has learned about the other end.
type server struct {
	*flavor
	identity    string // tells the server from others behind the same address
	packetBytes int    // the size of the largest statement
	foldsNames  bool   // it stores the names of tables in lower case
	loadsData   bool   // it allows LOAD DATA LOCAL
	mustCarry   bool   // the user may not create temporary tables
}

// driverConn is what database/sql asks of the driver's connection.
type driverConn interface {
	driver.Conn
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.SessionResetter
	driver.Validator
}

// wire is a connection of the driver's that has been set up.
type wire struct {
	driverConn
	server
	id string // for KILL
}

// connector makes a [wire].
type connector struct {
	driver.Connector
	timeout time.Duration
}

func newConnector(config *mysqldriver.Config) (driver.Connector, error) {
	config.Logger = &mysqldriver.NopLogger{}
	// The driver quotes the parameters. A server would guess their types and lengths from where they stand.
	config.InterpolateParams = true
	config.MaxAllowedPacket = 0 // ask the server
	inner, err := mysqldriver.NewConnector(config)
	return connector{inner, config.Timeout}, err
}

// Connect implements [driver.Connector].
func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	inner, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	w := &wire{driverConn: inner.(driverConn)}
	if err := w.setUp(ctx); err != nil {
		_ = w.Close() // the first error says more
		return nil, err
	}
	return w, nil
}

const describeServerSQL = `SELECT connection_id(), version(), concat(@@hostname, ':', @@port, ':', @@server_id),
  @@max_allowed_packet, @@lower_case_table_names, @@local_infile + 0, @@log_bin AND @@binlog_format = 'STATEMENT'
LIMIT 1`

func (w *wire) setUp(ctx context.Context) error {
	rows, err := w.texts(ctx, describeServerSQL)
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		return errors.New("the server does not describe itself")
	}
	facts := rows[0]
	w.id, w.identity, w.foldsNames, w.loadsData = facts[0], facts[2], facts[4] == "1", facts[5] == "1"
	w.packetBytes = int(number(facts[3]))
	w.flavor, err = flavorOf(facts[1])
	if err != nil {
		return err
	}
	// Under READ COMMITTED, a statement that fills a temporary table locks no row. A log of statements forbids that level.
	isolation := "READ COMMITTED"
	if facts[6] == "1" {
		isolation = "REPEATABLE READ"
	}
	for _, sql := range []string{
		"SET NAMES utf8mb4 COLLATE " + w.collation + ", " + strings.Join(slices.Concat(settings, w.settings), ", "),
		"SET SESSION TRANSACTION ISOLATION LEVEL " + isolation,
	} {
		if _, err := w.ExecContext(ctx, sql, nil); err != nil {
			return err
		}
	}
	return w.probeTemporaryTables(ctx)
}

// probeTemporaryTables prepares a statement without running it, for which the server checks the user's rights.
func (w *wire) probeTemporaryTables(ctx context.Context) error {
	statement, err := w.PrepareContext(ctx, "CREATE TEMPORARY TABLE wayang_probe (n INT)")
	if errorNumber(err) != 0 {
		w.mustCarry = true
		return nil
	}
	if err != nil {
		return err
	}
	return statement.Close()
}

func flavorOf(version string) (*flavor, error) {
	found := flavorMySQL
	if strings.Contains(version, "MariaDB") {
		found = flavorMariaDB
	}
	parts := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &parts[0], &parts[1], &parts[2])
	if err != nil || slices.Compare(parts, found.oldest) < 0 {
		return nil, fmt.Errorf("the server's version is %s, and Wayang needs %s %d.%d.%d or later",
			version, found.name, found.oldest[0], found.oldest[1], found.oldest[2])
	}
	return found, nil
}

// scan runs a query, and passes each row to use. The values are valid only during the call.
func (w *wire) scan(ctx context.Context, sql string, args []driver.NamedValue, use func([]driver.Value) error) error {
	rows, err := w.QueryContext(ctx, sql, args)
	if err != nil {
		return err
	}
	// Closing the rows would read those that are left without heeding ctx, so this reads them all even after a failure.
	var failure error
	row := make([]driver.Value, len(rows.Columns()))
	for err = rows.Next(row); err == nil; err = rows.Next(row) {
		if failure == nil {
			failure = use(row)
		}
	}
	if errors.Is(err, io.EOF) {
		return errors.Join(failure, rows.Close())
	}
	_ = rows.Close() // the first error says more
	if failure != nil {
		return failure
	}
	return err
}

// null is what [wire.texts] gives for NULL.
const null = "\x00"

// texts returns the rows of a query as text.
func (w *wire) texts(ctx context.Context, sql string, args ...driver.NamedValue) (rows [][]string, err error) {
	err = w.scan(ctx, sql, args, func(values []driver.Value) error {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = null
			if value != nil {
				row[i] = string(bytesOf(value))
			}
		}
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// number reads a count from the server's catalog, or gives 0.
func number(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}
