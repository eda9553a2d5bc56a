package postgres

import (
	"fmt"
	"math"
	"testing"

	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/internal/testing/slowlink"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const ledgerColumns = "(id bigint, version bigint, amount numeric(4,1))"

var partitionedLedgers = map[string]string{
	"range": `CREATE TABLE ledger ` + ledgerColumns + ` PARTITION BY RANGE (id);
		CREATE TABLE pruned PARTITION OF ledger FOR VALUES FROM (MINVALUE) TO (5);
		CREATE TABLE a (amount numeric(4,1), version bigint, id bigint);
		ALTER TABLE ledger ATTACH PARTITION a FOR VALUES FROM (5) TO (25000);
		CREATE TABLE b PARTITION OF ledger FOR VALUES FROM (25000) TO (50000);`,
	"list and hash": `CREATE TABLE ledger ` + ledgerColumns + ` PARTITION BY LIST (id);
		CREATE TABLE a PARTITION OF ledger FOR VALUES IN (11, 12);
		CREATE TABLE rest PARTITION OF ledger DEFAULT PARTITION BY HASH (id);
		CREATE TABLE b PARTITION OF rest FOR VALUES WITH (MODULUS 2, REMAINDER 0);
		CREATE TABLE c PARTITION OF rest FOR VALUES WITH (MODULUS 2, REMAINDER 1);`,
	"inheritance": `CREATE TABLE ledger ` + ledgerColumns + `; CREATE TABLE a (extra int) INHERITS (ledger);`,
}

func TestPartitionsAreReadInParallelAtOneSnapshot(t *testing.T) {
	const fillSQL = "INSERT INTO ledger SELECT i, 1, 1.5 FROM generate_series(1, 30000) i;"
	for name, script := range partitionedLedgers {
		script += fillSQL + "CREATE TABLE late " + ledgerColumns + "; INSERT INTO late SELECT 60000, 1, 1 FROM ledger;"
		attachSQL := "SELECT"
		switch name {
		case "range":
			attachSQL = "ALTER TABLE ledger ATTACH PARTITION late FOR VALUES FROM (50000) TO (70000)"
		case "inheritance":
			script += "WITH moved AS (DELETE FROM ledger WHERE id > 9000 RETURNING *) INSERT INTO a TABLE moved"
			attachSQL = "ALTER TABLE late INHERIT ledger"
		}
		s := newServer(t, script, "parallel_reads=3")
		err := s.readLedger("ledger", func() error {
			if got := s.ask("SELECT count(*)" + s.readersSQL()); got != "3" {
				t.Errorf("%s: %s connections read; want 3", name, got)
			}
			s.exec("UPDATE ledger SET version = 2, id = 30000 - id WHERE id % 3 = 0; DELETE FROM ledger WHERE id % 3 = 1")
			s.exec(attachSQL)
			return nil
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestParallelReadThroughAPooler(t *testing.T) {
	for database, want := range map[string]string{"pool1": "1", "pool2": "2", "postgres": "3"} {
		s := newServer(t, ledgerSQL)
		s.url = pgtest.Schema{Name: s.schema}.Pooled(t, database)
		s = s.reopened("parallel_reads=3")
		if database == "postgres" {
			s.patience *= 100
		}
		err := s.readLedger("ledger", func() error {
			if got := s.ask("SELECT count(*)" + s.readersSQL()); got > want || got < want && database == "postgres" {
				t.Errorf("%s: %s connections read; want %s", database, got, want)
			}
			s.exec("UPDATE ledger SET version = 2")
			return nil
		})
		if err != nil {
			t.Errorf("%s: %v", database, err)
		}
	}
}

func TestRangesShareThePagesEvenly(t *testing.T) {
	got := fmt.Sprintf("%q", (&extent{pages: []int64{10, 10, 0, 70}}).ranges(3))
	want := `["ctid >= '(0,0)' AND ctid < '(10,0)'" "ctid >= '(10,0)' AND ctid < '(40,0)'" "ctid >= '(40,0)'"]`
	if got != want {
		t.Errorf("got %s", got)
	}
	if got := (&extent{}).ranges(3); len(got) != 1 {
		t.Errorf("without pages, got %q", got)
	}
}

func TestConditionsPrunePartitions(t *testing.T) {
	for _, c := range []struct{ declared, first, second string }{
		{"int", "1", "2"}, {"bigint", "1", "2"}, {"numeric(5,1)", "1.5", "2.5"}, {"date", "2024-01-01", "2024-02-01"},
		{"timestamptz", "2024-01-01 00:00Z", "2024-02-01 00:00Z"},
		{"text", "a", "b"}, {"varchar(9)", "a", "b"}, {"char(2)", "a", "b"},
		{`text COLLATE "C"`, "a", "b"}, {"mood", "sad", "glad"},
		{"uuid", "00000000-0000-0000-0000-000000000001", "00000000-0000-0000-0000-000000000002"},
	} {
		s := newServer(t, fmt.Sprintf(`CREATE TYPE mood AS ENUM ('sad', 'glad');
			CREATE TABLE t (k %s) PARTITION BY LIST (k); CREATE TABLE one PARTITION OF t FOR VALUES IN ('%s');
			CREATE TABLE two PARTITION OF t FOR VALUES IN ('%s')`, c.declared, c.first, c.second))
		scan, conn := s.scan("t"), must(s.dial(t.Context(), 1))[0]
		key := scan.Cols[0]
		first := &operators.Literal{Of: key.Type, Value: must(operators.ParseValue(key.Type, c.first))}
		functions := []operators.Func{operators.Equal, operators.LessOrEqual}
		if takesCollation(key.Type) && c.declared != "mood" && c.declared != `text COLLATE "C"` {
			functions = functions[:1] // its partitions are in another order than Wayang's
		}
		for _, function := range functions {
			root := operators.Where(scan, operators.Predicate(function, key.Ref(), first))
			read := must(conn.planOf(t.Context(), &platforms.Stage{Root: root})).relations(map[string]bool{})
			if !read[qualifiedName(s.schema, "one")] || read[qualifiedName(s.schema, "two")] {
				t.Errorf("%s: %s reads %v", c.declared, s.sql(root), read)
			}
		}
		conn.Release(t.Context(), true)
	}
}

func TestStatisticsComeFromThePartitions(t *testing.T) {
	s := newServer(t, `CREATE TABLE t (id int, day int, customer int, kind text, note text) PARTITION BY RANGE (day);
		DO $$ BEGIN FOR i IN 0..39 LOOP
			EXECUTE format('CREATE TABLE t%s PARTITION OF t FOR VALUES FROM (%s) TO (%s)', i, 10 * i, 10 * i + 10);
		END LOOP; END $$;
		INSERT INTO t SELECT i, i % 400, abs(hashint4(i)) % 2000 * 7, CASE WHEN i % 7 = 0 THEN 'rare' ELSE 'usual' END,
			CASE WHEN i % 3 = 0 THEN 'x' END FROM generate_series(1, 40000) i;
		DO $$ BEGIN FOR i IN 0..39 LOOP EXECUTE format('ANALYZE t%s', i); END LOOP; END $$`)
	statistics := must(s.Statistics(t.Context(), s.table("t")))
	id, day, customer, kind, note := statistics.Columns[0], statistics.Columns[1], statistics.Columns[2],
		statistics.Columns[3], statistics.Columns[4]
	for name, pair := range map[string][2]float64{
		"rows": {statistics.Rows, 40000}, "ids": {id.Distinct, 40000}, "days": {day.Distinct, 400},
		"customers": {customer.Distinct, 2000}, "kinds": {kind.Distinct, 2}, "usual": {kind.Common[0].Fraction, 6.0 / 7},
		"NULLs": {note.NullFraction, 2.0 / 3}, "last day": {float64(day.Max.(int64)), 399},
		"middle id": {float64(id.Histogram[histogramBuckets/2].(int64)), 20000},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.25 {
			t.Errorf("%s: got %g, want %g", name, pair[0], pair[1])
		}
	}
}

// A busy machine can only make a link look farther, so the test has no upper bound on any time.
func TestASlowLinkIsMeasured(t *testing.T) {
	s := newServer(t, "")
	s.url = must(slowlink.Start(t.Context(), s.url, slowlink.Regional))
	s = s.reopened()
	must(0, s.MeasureLink(t.Context()))
	if got := s.Profile().Link; got.RoundTrip < slowlink.Regional.RoundTrip {
		t.Errorf("got %+v", got)
	}
	t.Log(s.Profile().Link)
}
