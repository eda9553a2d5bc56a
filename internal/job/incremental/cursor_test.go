package incremental_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/job/incremental"
)

func TestAnAppendGetsEachRowOnce(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		job := to.write(newOrders(w.Context), appending)
		load := func(rows, want string) {
			w.Helper()
			w.exec("INSERT INTO orders VALUES " + rows)
			for range 2 {
				w.run(job)
				w.want(to.rows(), "id", want)
			}
		}
		load("(1, 'old', '2026-01-01 08:00:00'), (2, 'a', '2026-01-01 12:00:00'), (3, 'undated', NULL)", "1 2 3")
		load("(2, 'a', '2026-01-01 12:00:00'), (4, 'tie', '2026-01-01 12:00:00'), (5, 'late', '2026-01-01 11:30:00')",
			"1 2 2 3 4 5")
		load("(6, 'future', '2999-01-01 00:00:00'), (7, 'undated', NULL), (8, 'b', '2026-01-02 00:00:00')",
			"1 2 2 3 4 5 6 7 8")
		load("(9, 'now', datetime('now'))", "1 2 2 3 4 5 6 7 8 9")
	})
}

// The outputs of one job stand at different positions after it was killed between their commits.
func TestEachOutputCatchesUpFromItsOwnPosition(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		rows := newOrders(w.Context).Derive("2 * id AS twice").AssertNotNull("id")
		jobs := []*wayang.Job{
			to.write(rows, appending),
			rows.ToFile("lake", wayang.WriteOptions{Mode: wayang.Append}),
			rows.JoinUsing(rows.Select("id"), "id").ToFile("ids", wayang.WriteOptions{Mode: wayang.Append}),
		}
		random := rand.New(rand.NewPCG(1, 2))
		var want []string
		for id := range 8 {
			w.exec(fmt.Sprintf("INSERT INTO orders VALUES (%d, 'v', datetime('2026-01-01', '%d minutes'))", id, id*40))
			want = append(want, fmt.Sprint(id))
			random.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] })
			w.run(jobs[:1+random.IntN(len(jobs))]...)
		}
		w.run(jobs...)
		for _, rows := range []*wayang.Table{to.rows(), w.Read("lake"), w.Read("ids")} {
			w.want(rows, "id", strings.Join(want, " "))
		}
	})
}

func TestTwoRunsAtOnceLoadEachRowOnce(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		job := to.write(newOrders(w.Context), appending)
		for id := range 3 {
			w.exec(fmt.Sprintf("INSERT INTO orders VALUES (%d, 'v', '2026-01-0%d')", id, id+1))
			var runs sync.WaitGroup
			for range 3 {
				runs.Go(func() {
					err := job.Run(w.T.Context())
					if err != nil && !strings.Contains(err.Error(), "again") {
						w.Error(err)
					}
				})
			}
			runs.Wait()
		}
		w.want(to.rows(), "id", "0 1 2")
	})
}

func TestFullRefreshAndReset(t *testing.T) {
	for _, options := range []wayang.TableOptions{appending, upserting} {
		forEachTarget(t, func(w *world, to target) {
			job := to.write(newOrders(w.Context), options)
			position := func() string {
				states, err := job.State(w.T.Context())
				w.must(err)
				return states[0].Position
			}
			w.must(job.ResetState(w.T.Context()))
			w.exec("INSERT INTO orders VALUES (1, 'a', '2026-01-01'), (2, 'b', '2026-01-02'), (3, 'c', '2026-01-03')")
			w.run(job)
			w.exec("DELETE FROM orders WHERE id = 2; UPDATE orders SET v = 'z'")
			w.run(to.write(newOrders(w.With(wayang.WithFullRefresh())), options))
			w.run(job)
			w.want(to.rows(), "id, v", "1,z 3,z")
			if got := position(); got != "up to 2026-01-03 00:00:00" {
				w.Fatalf("got the position %q", got)
			}
			w.must(job.ResetState(w.T.Context()))
			w.want(to.rows(), "id, v", "1,z 3,z")
			if got := position(); got != "" {
				w.Fatalf("got the position %q after a reset", got)
			}
			w.exec("DELETE FROM orders WHERE id = 3; UPDATE orders SET id = 4")
			w.run(job)
			w.want(to.rows(), "id", "1 3 4")
		})
	}
}

func TestADeletedTargetIsLoadedAgain(t *testing.T) {
	w := newWorld(t)
	w.exec("INSERT INTO orders VALUES (1, 'a', '2026-01-01')")
	rows := newOrders(w.Context)
	lake := rows.ToFile("lake", wayang.WriteOptions{Mode: wayang.Append})
	job := wayang.Together(rows.ToTable("src.mart", wayang.Append), lake)
	w.run(job)
	w.exec("DROP TABLE mart")
	w.must(os.RemoveAll("lake"))
	w.run(job)
	w.run(job)
	w.want(w.Table("src.mart"), "id", "1")
	w.want(w.Read("lake"), "id", "1")
}

func TestRowsForTheCallerKeepTheirPositionInAFile(t *testing.T) {
	w := newWorld(t)
	rows := newOrders(w.Context)
	w.exec("INSERT INTO orders VALUES (1, 'a', '2026-01-01'), (2, 'b', '2026-01-02')")
	w.want(rows.Sort("id").Limit(1), "id", "1")
	w.fails(rows.Assert("id = 1").To(wayang.Discard), "id = 1")
	_, err := rows.To(wayang.Discard).Analyze(t.Context())
	w.must(err)
	w.want(rows, "id", "1 2")
	w.want(rows, "id", "")
	w.exec("INSERT INTO orders VALUES (3, 'c', '2026-01-02')")
	w.fails(rows.ToFile("new.csv"), "say mode: replace")
	w.run(rows.ToFile("new.csv", wayang.WriteOptions{Mode: wayang.Replace}))
	w.want(w.Read("new.csv"), "id", "3")
	w.file(".wayang/state/orders.json", "{")
	w.fails(rows.To(wayang.Discard), "orders.json: the stored state is corrupt")
	w.want(newOrders(w.With(wayang.WithFullRefresh())), "id", "1 2 3")
	w.file(".wayang/state/orders.json", `{"version": 2}`)
	w.fails(rows.To(wayang.Discard), "a later release")
}

func TestAChangeOfColumns(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		job := to.write(newOrders(w.Context), appending)
		w.exec("INSERT INTO orders VALUES (1, 'a', '2026-01-01')")
		w.run(job)
		w.exec("ALTER TABLE orders ADD note TEXT; INSERT INTO orders VALUES (2, 'b', '2026-01-01', 'new')")
		w.run(job)
		w.want(to.rows(), "id, note", "1, 2,new")
		w.fails(to.write(newOrders(w.Context).Derive("id + 0.5 AS id"), appending), `"id" has changed from BIGINT`, "it has (")
		w.fails(to.write(newOrders(w.Context).Drop("note"), appending), `lost the column "note"`, "the rows have (")
		w.exec("ALTER TABLE orders ADD must INTEGER NOT NULL DEFAULT 1")
		w.fails(job, `"must" is NOT NULL`)
		w.run(to.write(newOrders(w.With(wayang.WithFullRefresh())), appending))
		w.want(to.rows(), "id, must", "1,1 2,1")
	})
}

func TestALoadIsNotMistakenForAnother(t *testing.T) {
	w := newWorld(t)
	w.exec("INSERT INTO orders VALUES (1, 'a', '2026-01-01'); CREATE TABLE more AS SELECT id + 1 AS id, v, at FROM orders")
	job := func(dataset, table, incremental string, options ...wayang.Option) *wayang.Job {
		return w.pipeline(fmt.Sprintf(`
	%s:
		- table: src.%s
		- incremental: {%s}
		- select: [id]
		- write: {path: lake, mode: append}`, dataset, table, incremental), options...)
	}
	w.run(job("a", "orders", "cursor: id"))
	w.fails(job("a", "more", "cursor: id"), "was loaded from orders by id, but the step reads more by id")
	w.fails(job("b", "orders", "cursor: id"), `from the load "job.a"`)
	w.run(job("b", "orders", "cursor: id, id: job.a"))
	w.run(job("b", "more", "cursor: id"))
	w.want(w.Read("lake"), "id", "1 2")
	w.fails(job("b", "more", "cursor: id", wayang.WithFullRefresh()), "would erase the rows")

	w.fails(job("a", "orders", ""), "without a cursor")
	w.fails(job("a", "orders", "cursor: at, lookback: 3"), "a time with its unit")
	w.fails(job("a", "orders", "cursor: id, lookback: -1"), "a number")
	w.fails(job("a", "orders", "cursor: id > 1"), "the cursor is BOOLEAN")
	w.fails(job("a", "orders", `cursor: "random()"`), "must be a column")
}

// Transactions draw their cursors in one order and commit in another, some from within savepoints, and some long
// after they began. Each run must give all that is committed, once.
func TestNoRowOfAnOpenTransactionIsMissed(t *testing.T) {
	for _, c := range []struct {
		source, cursor string
		smallWindow    int64
	}{{"orders", "at", 1000}, {"orders", "at", 0}, {"orders", "id", 2}, {"seen", "id", 0}, {"seen", "at", 0}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			incremental.SetSmallWindow(t, c.smallWindow)
			w := newWorld(t)
			pg := w.postgres()
			pg.Exec(t, "CREATE TABLE orders (id serial, at timestamptz DEFAULT now()); CREATE VIEW seen AS TABLE orders")
			job := w.Table("pg."+c.source).Incremental("orders", wayang.IncrementalOptions{Cursor: c.cursor, Lookback: "0"}).
				ToFile("lake", wayang.WriteOptions{Mode: wayang.Append})
			writers := make([]*pgx.Conn, 3)
			for i := range writers {
				writers[i] = connect(w, pg.URL)
			}
			const insert = "INSERT INTO orders DEFAULT VALUES"
			actions := []string{"BEGIN", "BEGIN; " + insert, "BEGIN; SAVEPOINT s; " + insert + "; RELEASE s", insert, "COMMIT"}
			random := rand.New(rand.NewPCG(3, 4))
			for round := range 12 {
				for _, writer := range writers {
					action := actions[random.IntN(len(actions))]
					if round >= 10 {
						action = "COMMIT"
					}
					_, err := writer.Exec(t.Context(), action)
					w.must(err)
				}
				w.run(job)
				var want string
				const ids = "SELECT coalesce(string_agg(id::text, ' ' ORDER BY id), '') FROM orders"
				w.must(pg.Admin.QueryRow(t.Context(), ids).Scan(&want))
				w.want(w.Read("lake"), "id", want)
			}
		})
	}
}

func connect(w *world, url string) *pgx.Conn {
	conn, err := pgx.Connect(w.T.Context(), url)
	w.must(err)
	w.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

func TestARebuiltSourceIsNotAppendedAgain(t *testing.T) {
	incremental.SetSmallWindow(t, 0)
	w := newWorld(t)
	pg := w.postgres()
	pg.Exec(t, "CREATE TABLE orders AS SELECT id, DATE '2026-01-01' AS day FROM generate_series(1, 2) AS id")
	rows := w.Table("pg.orders").Incremental("orders", wayang.IncrementalOptions{Cursor: "day"})
	job := rows.ToTable("pg.mart", wayang.Append)
	w.run(job)
	pg.Exec(t, "VACUUM FULL orders")
	pg.Exec(t, "INSERT INTO orders VALUES (3, '2026-01-01')")
	w.run(job)
	w.want(w.Table("pg.mart"), "id", "1 2 3")
	pg.Exec(t, "TRUNCATE orders; INSERT INTO orders TABLE mart")
	w.fails(job, "has been rebuilt", "--full-refresh")
}

func TestCursorsOfEachType(t *testing.T) {
	for _, values := range [][3]string{
		{"5", "7", "7"}, {"1.5", "2.25", "2.25"}, {"a", "b", "b"}, {"2026-01-01", "2026-01-05", "2026-01-04"},
		{"2026-01-01 00:00:00.123456789", "2026-01-02 00:00:00.123456789", "2026-01-01 23:00:00.123456789"},
		{"2026-01-01T00:00:00+02:00", "2026-01-02T00:00:00Z", "2026-01-02T01:30:00+02:00"},
	} {
		w := newWorld(t)
		rows, text := w.Read("in.csv").Incremental("in", wayang.IncrementalOptions{Cursor: "c"}), "id,c\n"
		for id, value := range values {
			text += fmt.Sprint(id, ",", value, "\n")
			w.file("in.csv", text)
			w.want(rows, "id", fmt.Sprint(id))
		}
		w.want(rows, "id", "")
	}
}
