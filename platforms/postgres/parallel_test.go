package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	ledgerRows = 30_000
	ledgerSQL  = `CREATE TABLE ledger AS
		SELECT i::bigint AS id, 1::bigint AS version, 1.5::numeric(4,1) AS amount FROM generate_series(1, 30000) i;`
)

// readLedger reads the rows above id 10 as if they were many, and calls meanwhile when the first arrive. It checks
// that a read which succeeds has the first version of each row, once.
func (s *server) readLedger(table string, meanwhile func() error) error {
	s.t.Helper()
	scan := s.scan(table)
	ten := &operators.Literal{Of: operators.BigInt, Value: int64(10)}
	root := operators.Where(scan, operators.Predicate(operators.Greater, scan.Cols[0].Ref(), ten))
	stage := &platforms.Stage{Root: root, Rows: map[operators.Node]float64{root: 1e7, scan: 1e7}}
	session := s.begin(stage)
	defer session.Close(context.Background())
	seen, rows := map[int64]bool{}, 0
	_, err := session.Run(s.t.Context(), stage, nil, func(batch *vector.Batch) error {
		first := rows == 0
		rows += batch.Len
		for i, id := range batch.Columns[0].Ints[:batch.Len] {
			if batch.Columns[1].Ints[i] == 1 {
				seen[id] = true
			}
		}
		if first {
			return meanwhile()
		}
		return nil
	})
	if want := ledgerRows - 10; err == nil && (rows != want || len(seen) != want) {
		s.t.Errorf("read %d rows, with %d distinct ones of version 1; want %d of each", rows, len(seen), want)
	}
	return err
}

// readersSQL is the FROM clause for the platform's connections that hold a lock on the ledger.
func (s *server) readersSQL() string {
	return " FROM pg_stat_activity WHERE application_name = '" + s.schema +
		"' AND pid IN (SELECT pid FROM pg_locks WHERE relation = 'ledger'::regclass)"
}

func TestParallelReadKeepsOneSnapshot(t *testing.T) {
	for params, want := range map[string]string{"parallel_reads=3": "3", "parallel_reads=8&pool_max_conns=2": "2"} {
		s := newServer(t, ledgerSQL, params)
		err := s.readLedger("ledger", func() error {
			if got := s.ask("SELECT count(*)" + s.readersSQL()); got != want {
				t.Errorf("%s: %s connections read; want %s", params, got, want)
			}
			s.exec(`UPDATE ledger SET version = 2 WHERE id % 3 = 0; DELETE FROM ledger WHERE id % 3 = 1;
				INSERT INTO ledger SELECT i, 1, 1 FROM generate_series(40000, 41000) i`)
			s.exec("VACUUM (TRUNCATE false) ledger")
			return nil
		})
		if left := s.ask("SELECT count(*)" + s.readersSQL()); err != nil || left != "0" {
			t.Errorf("%s: got %v, with %s transactions left open", params, err, left)
		}
	}
}

func TestReadsThatAreNotSplit(t *testing.T) {
	s := newServer(t, ledgerSQL+`CREATE VIEW viewed AS TABLE ledger; CREATE MATERIALIZED VIEW kept AS TABLE ledger;
		CREATE TABLE parent (LIKE ledger); CREATE TABLE child () INHERITS (parent); INSERT INTO child TABLE ledger`)
	for table, params := range map[string]string{
		"ledger": "parallel_reads=4&pool_max_conns=1", "child": "parallel_reads=1",
		"viewed": "parallel_reads=2", "kept": "parallel_reads=2", "parent": "parallel_reads=2",
	} {
		if err := s.reopened(params).readLedger(table, func() error { return nil }); err != nil {
			t.Errorf("%s with %s: %v", table, params, err)
		}
	}
}

func TestParallelReadFails(t *testing.T) {
	s := newServer(t, ledgerSQL, "parallel_reads=3", "pool_max_conns=3")
	enough := errors.New("enough")
	if err := s.readLedger("ledger", func() error { return enough }); !errors.Is(err, enough) {
		t.Errorf("after the consumer failed, got %v", err)
	}
	err := s.readLedger("ledger", func() error {
		s.exec("SELECT pg_terminate_backend(pid, 20000)" + s.readersSQL())
		return nil
	})
	if err == nil {
		t.Error("the read succeeded without its connections")
	}
	all, ok := s.forJobs.TryReserve(t.Context(), 3)
	if !ok {
		t.Fatal("the failed reads kept connections")
	}
	all.Release(3)
	s.exec("UPDATE ledger SET amount = 'NaN' WHERE id = 20000")
	if err := s.readLedger("ledger", func() error { return nil }); err == nil || !strings.Contains(err.Error(), "NaN") {
		t.Errorf("for a NaN, got %v", err)
	}
}

func TestHelperDoesNotQueueBehindAnExclusiveLock(t *testing.T) {
	s, ctx := newServer(t, ledgerSQL), t.Context()
	conns := must(s.dial(ctx, 2))
	first, helper := conns[0], conns[1]
	defer first.pooled.Release()
	defer helper.pooled.Release()
	must(0, first.takeSnapshot(ctx, []*operators.Table{s.table("ledger")}))
	truncation := s.admin.PgConn().Exec(ctx, "TRUNCATE ledger")
	for waits := false; !waits; {
		const sql = "SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'ledger'::regclass AND NOT granted)"
		if err := helper.pooled.QueryRow(ctx, sql).Scan(&waits); err != nil {
			t.Fatal(err)
		}
	}
	if joined, err := helper.join(ctx, first.snapshot); joined || err != nil {
		t.Errorf("got %v, %v; want the helper to stay out", joined, err)
	}
	first.endTransaction(ctx)
	if err := truncation.Close(); err != nil {
		t.Error(err)
	}
}

func TestHelpersWanted(t *testing.T) {
	scan := &operators.Scan{Table: &operators.Table{}}
	filter, sort := &operators.Filter{Input: scan}, &operators.Sort{Input: scan}
	for _, c := range []struct {
		root        operators.Node
		kept, table float64
		want        int
	}{{filter, 1e7, 1e7, 3}, {filter, 2e5, 3e5, 1}, {filter, 1e5, 1e5, 0}, {filter, 1e6, 1e8, 0}, {sort, 1e7, 1e7, 0}} {
		stage := &platforms.Stage{Root: c.root, Rows: map[operators.Node]float64{c.root: c.kept, scan: c.table}}
		if got := (&platform{readers: 4}).helpersWanted(stage); got != c.want {
			t.Errorf("%T of %g rows in %g: got %d, want %d", c.root, c.kept, c.table, got, c.want)
		}
	}
}

func TestOnlyARestartGoesOnWithoutItsConnection(t *testing.T) {
	for sequel, want := range map[platforms.Sequel]string{platforms.MayRestart: "<nil>", platforms.Continues: "was lost"} {
		s, ctx := newServer(t, ledgerSQL, "pool_max_conns=1"), t.Context()
		job := platforms.Job{Stages: []*platforms.Stage{{Root: s.scan("ledger")}}, Sequel: sequel}
		shared := must(s.Snapshot(ctx, job))
		read := func(meanwhile string) error {
			session, err := shared.Begin(ctx, job)
			if err != nil {
				return err
			}
			defer session.Close(ctx)
			s.exec(meanwhile)
			_, err = session.Run(ctx, job.Stages[0], nil, func(*vector.Batch) error { return nil })
			return err
		}
		if read("SELECT pg_terminate_backend(pid, 20000)"+s.readersSQL()) == nil {
			t.Error("the read succeeded without its connection")
		}
		if err := read("SELECT 1"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v; want %s", err, want)
		}
		must(0, shared.Close(ctx))
	}
}
