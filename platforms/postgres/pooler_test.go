package postgres_test

import (
	"context"
	"errors"
	"net/url"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/databasetest"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/platformtest"
	"github.com/wayang/wayang/platforms/postgres"
)

func throughPooler(database string) databasetest.Engine {
	return databasetest.Engine{Open: postgres.Open, Cascades: true, Create: func(t *testing.T, script string) string {
		schema := pgtest.NewSchema(t)
		schema.Exec(t, script)
		return schema.Pooled(t, database)
	}}
}

func TestPromisesThroughAPooler(t *testing.T) { databasetest.Run(t, throughPooler("postgres")) }

func TestConformanceThroughAPooler(t *testing.T) {
	platformtest.Run(t, platformtest.Engine{Tables: true, Open: func(t *testing.T, name string) platforms.Platform {
		platform, err := postgres.Open(name, pgtest.NewSchema(t).Pooled(t, "postgres"))
		if err != nil {
			t.Fatal(err)
		}
		return platform
	}})
}

// leftoversSQL describes all that an earlier client may have left in a session, or still holds in another.
const leftoversSQL = `SELECT concat_ws(' ',
  (SELECT string_agg(name, ',') FROM pg_settings WHERE source = 'session' AND name <> 'application_name'),
  (SELECT string_agg(name, ',') FROM pg_prepared_statements),
  (SELECT string_agg(relname, ',') FROM pg_class WHERE relnamespace = pg_my_temp_schema()),
  (SELECT string_agg(locktype, ',') FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'advisory'))`

// expectNoLeftovers has other clients take every connection of a pool, and look around.
func expectNoLeftovers(t *testing.T, pooled string, size int) {
	t.Helper()
	address, _ := url.Parse(pooled)
	address.RawQuery = "sslmode=disable"
	for range size {
		other, err := pgconn.Connect(t.Context(), address.String())
		if err != nil {
			t.Fatal(err)
		}
		defer other.Close(t.Context())
		defer func() { _ = other.Exec(t.Context(), "ROLLBACK").Close() }()
		results, err := other.Exec(t.Context(), "BEGIN; "+leftoversSQL).ReadAll()
		if err != nil || len(results[1].Rows[0][0]) > 0 {
			t.Errorf("the next client finds %q, %v", results[len(results)-1].Rows, err)
		}
	}
}

const shopSQL = `CREATE TABLE items (id int PRIMARY KEY, name text); INSERT INTO items VALUES (1, 'a'), (2, 'b');
	CREATE TABLE stalls (id int); INSERT INTO stalls VALUES (1);
	CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END';
	CREATE TRIGGER stall AFTER INSERT ON stalls EXECUTE FUNCTION stall()`

func TestASmallPoolServesEveryJobAndKeepsNothing(t *testing.T) {
	for database, size := range map[string]int{"pool1": 1, "pool2": 2} {
		schema := pgtest.NewSchema(t)
		schema.Exec(t, shopSQL)
		pooled := schema.Pooled(t, database) + "&work_mem=5MB&options=-c%20lock_timeout%3D99s"
		db := throughPooler(database).Connect(t, pooled)
		db.AddLateFile()
		for _, step := range []func(){
			func() { db.Succeeds(db.Write("items(id, name)", wayang.Append, "(3, 'c')")) },
			func() {
				db.Succeeds(db.Write("made(id)", wayang.Create, "(7)"), db.Write("too(id)", wayang.Create, "(8)"))
			},
			func() { db.Fails("duplicate key", db.Write("items(id, name)", wayang.Append, "(3, 'c')")) },
			func() {
				db.Succeeds(db.Table("items").Select("id + 1 AS id, name").Pin(platforms.Go).ToTable("db.items", wayang.Replace))
			},
			func() { db.Gives("SELECT sum(id) FROM items UNION ALL SELECT id FROM made ORDER BY 1", "7; 9") },
			func() { db.Gives("SELECT count(*), min(v) FROM items, late", "150003,0.5") },
			func() { db.Gives("SELECT 1 / (id - 2) FROM items", "error: division by zero") },
			func() {
				ctx, cancel := context.WithCancel(t.Context())
				go func() {
					awaitSleepers(schema, "1")
					cancel()
				}()
				if err := db.Write("stalls(id)", wayang.Append, "(2)").Run(ctx); !errors.Is(err, context.Canceled) {
					t.Errorf("a cancelled write gave %v", err)
				}
				awaitSleepers(schema, "0")
			},
		} {
			step()
			expectNoLeftovers(t, pooled, size)
		}
	}
}

// awaitSleepers waits until so many sessions sleep with a lock on the table stalls.
func awaitSleepers(schema pgtest.Schema, count string) {
	const sql = `SELECT count(*)::text FROM pg_stat_activity
		WHERE wait_event = 'PgSleep' AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'stalls'::regclass)`
	for got := ""; got != count; time.Sleep(10 * time.Millisecond) {
		if schema.Admin.QueryRow(context.Background(), sql).Scan(&got) != nil {
			return
		}
	}
}

// The job is killed inside the transaction of its write, when it has committed temporary tables and holds locks.
func TestAKilledJobLeavesNothingInThePool(t *testing.T) {
	const variable = "WAYANG_DOOMED_JOB_URL"
	if pooled := os.Getenv(variable); pooled != "" {
		db := throughPooler("pool1").Connect(t, pooled)
		stalling := db.SQL("SELECT id FROM items").ToTable("db.stalls", wayang.Replace)
		db.Succeeds(stalling, db.Write("made(id)", wayang.Create, "(7)"))
		return
	}
	schema := pgtest.NewSchema(t)
	schema.Exec(t, shopSQL)
	pooled := schema.Pooled(t, "pool1")
	job := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	job.Env = append(os.Environ(), variable+"="+pooled)
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	awaitSleepers(schema, "1")
	if err := job.Process.Kill(); err != nil || job.Wait() == nil {
		t.Fatalf("the job was not killed: %v", err)
	}
	expectNoLeftovers(t, pooled, 1)
	awaitSleepers(schema, "0")
	throughPooler("pool1").Connect(t, pooled).Gives("SELECT id FROM stalls", "1")
}

func TestTheSettingsOfAURLHoldThroughAPooler(t *testing.T) {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, `CREATE TABLE items (id int); CREATE VIEW settings AS
		SELECT current_setting('work_mem') AS a, current_setting('lock_timeout') AS b, current_setting('TimeZone') AS c`)
	params := ",%22No%20Such%22&work_mem=5MB&options=-c%20lock_timeout%3D99s&default_transaction_read_only=on"
	db := throughPooler("postgres").Connect(t, schema.Pooled(t, "postgres")+params)
	db.Gives("SELECT * FROM settings", "5MB,99s,UTC")
	db.Fails("read-only", db.Write("items(id)", wayang.Append, "(1)"))
}
