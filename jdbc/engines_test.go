package jdbc_test

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/jdbc/sqldriver"
)

// database is a PostgreSQL database of a test's own.
type database struct {
	url   string
	admin *pgx.Conn
}

func newDatabase(t *testing.T) *database {
	server := os.Getenv("WAYANG_TEST_POSTGRES")
	if server == "" {
		t.Skip("WAYANG_TEST_POSTGRES is not set")
	}
	name, owner := "test_"+strings.ToLower(cryptorand.Text()), lo.Must(pgx.Connect(t.Context(), server))
	lo.Must(owner.Exec(t.Context(), "CREATE DATABASE "+name))
	separator := "?"
	if strings.Contains(server, "?") {
		separator = "&"
	}
	d := &database{url: server + separator + "dbname=" + name}
	d.admin = lo.Must(pgx.Connect(t.Context(), d.url))
	t.Cleanup(func() {
		ctx := context.Background()
		d.admin.Close(ctx)
		lo.Must(owner.Exec(ctx, "DROP DATABASE "+name+" WITH (FORCE)"))
		owner.Close(ctx)
	})
	lo.Must(d.admin.Exec(t.Context(), `
		CREATE TABLE numbers AS SELECT n::bigint FROM generate_series(1, 20000) n;
		CREATE VIEW sleepy AS SELECT 1::bigint AS n FROM pg_sleep(600);
		CREATE SCHEMA sales;
		CREATE TABLE sales."Orders" (id int PRIMARY KEY, place point)`))
	return d
}

func (d *database) count(query string) (count int) {
	lo.Must0(d.admin.QueryRow(context.Background(), "SELECT count(*) FROM "+query).Scan(&count))
	return count
}

const (
	busyBackends = `pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND state <> 'idle'
		AND backend_type = 'client backend'`
	sleepers = busyBackends + " AND wait_event = 'PgSleep'"
	// A table whose transaction is still open shows only as a lock.
	temporaryTables = `(SELECT oid FROM pg_class WHERE relpersistence = 't' UNION ALL SELECT relation FROM pg_locks
		WHERE mode = 'AccessExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())) t`
)

func TestACancelReachesPostgreSQL(t *testing.T) {
	d := newDatabase(t)
	f := newFixture(t, jdbc.Config{})
	lo.Must0(f.wayang.Connect("pg", d.url))
	for name, cancel := range map[string]func(c *strictClient, id string){
		"an interrupt": func(c *strictClient, id string) { c.sendAs(id, "INTERRUPT", nil) },
		"a disconnect": func(c *strictClient, _ string) { c.socket.Close() },
	} {
		c := f.connect("interrupt")
		id := c.send("EXECUTE_QUERY", statement("s", "SELECT * FROM pg.sleepy", 0))
		eventually(t, "PostgreSQL sleeps", func() bool { return d.count(sleepers) == 1 })
		start := time.Now()
		cancel(c, id)
		eventually(t, name+" ends the statement", func() bool { return d.count(busyBackends) == 0 })
		t.Log(name, "ended the statement in", time.Since(start))
	}
}

func TestADatabaseInTheCatalog(t *testing.T) {
	d := newDatabase(t)
	f := newFixture(t, jdbc.Config{})
	lo.Must0(f.wayang.Connect("pg", d.url))
	c := f.connect()
	expect(t, "schemas", rowsOf(c.ok("GET_SCHEMAS", nil)), `[["fs","demo"],["pg","demo"],["pg.sales","demo"]]`)
	expect(t, "columns", len(c.ok("GET_COLUMNS", object{"schemaPattern": "pg.sales"})["rows"].([]any)), 2)
	expect(t, "a schema as it is listed", rowsOf(c.ok("EXECUTE_QUERY",
		statement("s", `SELECT count(*) FROM "pg.sales"."Orders"`, 0))), "[[0]]")

	lo.Must0(f.wayang.Connect("down", d.url+"_missing&user=private_user&password=private_password"))
	c.ok("GET_SCHEMAS", nil)
	c.ok("GET_TABLES", object{"schemaPattern": "pg"})
	for _, reply := range []object{c.call("GET_TABLES", nil),
		c.call("EXECUTE_QUERY", statement("s", "TABLE down.t", 0))} {
		if shown := fmt.Sprint(reply); reply["errorCode"] == nil || strings.Contains(shown, "private") {
			t.Error("a database that refuses the server:", shown)
		}
	}
}

// storm has clients run queries, and then cancel them, leave them or read a little of them.
func storm(t *testing.T, f *fixture, queries ...string) {
	var clients sync.WaitGroup
	count := 200
	if testing.Short() {
		count = 40
	}
	for i := range count {
		random := rand.New(rand.NewPCG(1, uint64(i)))
		query, pause := queries[random.IntN(len(queries))], time.Duration(random.IntN(300))*time.Millisecond
		if i%2 == 0 {
			c := f.connect()
			clients.Go(func() {
				c.send("EXECUTE_QUERY", statement("s", query, 10))
				time.Sleep(pause)
				c.socket.Close()
			})
			continue
		}
		db := f.open(sqldriver.Connector{FetchSize: 10})
		clients.Go(func() {
			defer db.Close()
			if err := db.Ping(); err != nil {
				t.Error(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), pause)
			defer cancel()
			if _, err := readAll(ctx, db, query); err != nil && !errors.Is(err, context.DeadlineExceeded) {
				t.Error(query, err)
			}
		})
	}
	clients.Wait()
	for _, gauge := range []string{"sockets", "connections", "cursors", "queries_running", "queries_waiting"} {
		f.awaitMetric("wayang_"+gauge, 0)
	}
	expect(t, "failed queries", f.metric(`wayang_queries_total{outcome="failed"}`), 0)
}

func TestAStormLeavesNothing(t *testing.T) {
	f := newFixture(t, jdbc.Config{})
	goroutines := runtime.NumGoroutine()
	storm(t, f, endless, slow, "SELECT * FROM teas")
	eventually(t, "no goroutine is left", func() bool { return runtime.NumGoroutine() <= goroutines })
}

func TestAStormLeavesNothingInPostgreSQL(t *testing.T) {
	d := newDatabase(t)
	f := newFixture(t, jdbc.Config{}, wayang.WithPlacement("pg"))
	goroutines := runtime.NumGoroutine()
	lo.Must0(f.wayang.Connect("pg", d.url))
	const loading = "SELECT name FROM teas JOIN pg.sleepy ON n = id"
	c := f.connect()
	c.send("EXECUTE_QUERY", statement("s", loading, 0))
	eventually(t, "the query has a temporary table", func() bool {
		return d.count(sleepers) == 1 && d.count(temporaryTables) > 0
	})
	c.socket.Close()

	storm(t, f, loading, "SELECT * FROM teas, pg.numbers", "SELECT * FROM teas JOIN pg.numbers ON n = id",
		"TABLE pg.numbers")
	eventually(t, "PostgreSQL is idle and clean", func() bool {
		return d.count(busyBackends)+d.count(temporaryTables) == 0
	})
	expect(t, "a query afterwards", lo.Must(readAll(t.Context(), f.open(sqldriver.Connector{}),
		"SELECT count(*) FROM teas, pg.numbers")), [][]any{{int64(60_000)}})
	lo.Must0(f.wayang.Close())
	const ofTheLastClient = 4
	eventually(t, "no goroutine is left", func() bool { return runtime.NumGoroutine() <= goroutines+ofTheLastClient })
}

func TestWhatIsKeptOfADatabaseIsNeverStale(t *testing.T) {
	d, f := newDatabase(t), newFixture(t, jdbc.Config{})
	lo.Must0(f.wayang.Connect("db", d.url))
	db := f.open(sqldriver.Connector{})
	for _, step := range [][3]string{
		{"SELECT 1", "SELECT * FROM db.t", "unknown table"},
		{"CREATE TABLE t AS SELECT 10 AS a", "SELECT * FROM db.t WHERE a > '9'", "[[10]]"},
		{"ALTER TABLE t ALTER a TYPE text", "SELECT * FROM db.t WHERE a > '9'", "[]"},
		{"ALTER TABLE t ALTER a SET NOT NULL", "SELECT a IS NULL FROM db.t", "[[false]]"},
		{"ALTER TABLE t ALTER a DROP NOT NULL; UPDATE t SET a = NULL", "SELECT a IS NULL FROM db.t", "[[true]]"},
		{"ALTER TABLE t RENAME a TO b", "SELECT b FROM db.t", "[[<nil>]]"},
		{"CREATE TYPE e AS ENUM ('b'); ALTER TABLE t ADD e e DEFAULT 'b'", "SELECT * FROM db.t", "[[<nil> b]]"},
		{"ALTER TYPE e RENAME VALUE 'b' TO 'c'", "SELECT e FROM db.t WHERE e = 'c'", "[[c]]"},
		{"DROP TABLE t; CREATE VIEW t AS SELECT true AS z", "SELECT * FROM db.t", "[[true]]"},
		{"ALTER VIEW t SET SCHEMA sales", "SELECT * FROM db.t", "unknown table"},
	} {
		lo.Must(d.admin.Exec(t.Context(), step[0]))
		for range 2 {
			if got := mysqlRows(t.Context(), db, step[1]); !strings.Contains(got, step[2]) {
				t.Errorf("after %s: got %s", step[0], got)
			}
		}
	}
}
