package wayang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/postgres"
)

// twoHomes has the rows 1 to size as db.facts, whose id is indexed, and as the Parquet file keys.
func twoHomes(t testing.TB, size int, urlOptions string) (*wayang.Context, string) {
	t.Helper()
	schema, dir := pgtest.NewSchema(t), t.TempDir()
	schema.Exec(t, fmt.Sprintf(`CREATE TABLE facts AS
		SELECT i::bigint AS id, (i %% 1000)::bigint AS lot, (i %% 7)::bigint AS amount FROM generate_series(1, %d) AS i;
		ALTER TABLE facts ADD PRIMARY KEY (id); ANALYZE facts`, size))
	wc := wayang.New(wayang.WithOpener(postgres.Open, "postgres"))
	t.Cleanup(func() { _ = wc.Close() })
	if err := wc.Connect("db", schema.URL+urlOptions); err != nil {
		t.Fatal(err)
	}
	err := wc.SQL("SELECT id AS key, lot AS batch FROM db.facts").ToFile(filepath.Join(dir, "keys.parquet")).Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	wc.AddFolder(dir)
	return wc, dir
}

// hinted is a join of twoHomes' tables, of which one is filtered under a hint.
type hinted struct {
	name          string
	inFile        bool   // which one
	filter, other string // the filter, and that of the other table
	truth, hint   float64
}

// hintedJoins gives shares of the tables' size.
var hintedJoins = []hinted{
	{"file/too_low", true, "batch + 0 >= 0", "true", 1, 0.001},
	{"file/too_high", true, "batch + 0 = 7", "true", 0.001, 1},
	{"database/too_low", false, "lot + 0 >= 0", "key % 100 = 7 AND batch < 10", 1, 0.001},
	{"database/too_low_beside_many_keys", false, "lot + 0 >= 0", "batch < 20", 1, 0.001},
	{"database/too_high", false, "lot + 0 = 7", "batch < 300", 0.001, 1},
}

func (h hinted) table(wc *wayang.Context, rows float64) *wayang.Table {
	keys, facts := wc.Table("keys"), wc.Table("db.facts")
	if h.inFile {
		keys, facts = keys.Filter(h.filter).ExpectRows(int(rows)), facts.Filter(h.other)
	} else {
		keys, facts = keys.Filter(h.other), facts.Filter(h.filter).ExpectRows(int(rows))
	}
	return keys.Join(facts, "key = id").Aggregate("count(*) AS n, sum(amount * batch + lot) AS total")
}

func analyzed(t testing.TB, table *wayang.Table) *wayang.Plan {
	t.Helper()
	plan, err := table.To(wayang.Discard).Analyze(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestWrongHintsChangeNoAnswerEvenWithOneConnection(t *testing.T) {
	const size = 100_000
	wc, _ := twoHomes(t, size, "&pool_max_conns=1")
	for _, h := range hintedJoins {
		want := rowsOf(t, h.table(wc.With(wayang.WithoutReoptimization()), h.truth*size))
		if got := rowsOf(t, h.table(wc, h.hint*size)); got != want {
			t.Errorf("%s: got %s, want %s", h.name, got, want)
		}
		if plan := analyzed(t, h.table(wc, h.hint*size)); h.inFile && !plan.Stages[0].Checkpoint {
			t.Errorf("%s was not measured:\n%s", h.name, plan)
		}
		plan := analyzed(t, h.table(wc.With(wayang.WithoutReoptimization()), h.hint*size))
		if slices.ContainsFunc(plan.Stages, func(s wayang.Stage) bool { return s.Checkpoint }) {
			t.Errorf("%s was measured against the option:\n%s", h.name, plan)
		}
	}
}

func TestAHintDoesNotTakeAFilterFromItsDatabase(t *testing.T) {
	const size = 100_000
	wc, _ := twoHomes(t, size, "")
	tooHigh := hintedJoins[len(hintedJoins)-1]
	plan := analyzed(t, tooHigh.table(wc, size))
	if slices.ContainsFunc(plan.Stages, func(s wayang.Stage) bool { return s.Platform == "db" && s.Actual.Rows >= size }) {
		t.Errorf("the whole table was fetched:\n%s", plan)
	}
}

func TestRowsPastTheBufferFlowOnAndAreComputedOnce(t *testing.T) {
	const size = 100_000
	wc, _ := twoHomes(t, size, "")
	wc, h := wc.With(wayang.WithMemory(16<<20)), hintedJoins[0]
	plan := analyzed(t, h.table(wc, 100))
	measured, last := plan.Stages[0], plan.Stages[len(plan.Stages)-1]
	if !measured.Checkpoint || measured.Actual.Rows != size || !slices.Contains(last.Inputs, 1) ||
		strings.Count(plan.String(), "keys.parquet") != 1 || measured.Actual.Bytes < 1<<20 {
		t.Errorf("got\n%s", plan)
	}
	if got, want := rowsOf(t, h.table(wc, 100)), rowsOf(t, h.table(wc, size)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	// A failure past the buffer must not pass for the end of the rows, and a consumer may leave early.
	target := filepath.Join(t.TempDir(), "out.csv")
	h.filter = fmt.Sprintf("1 / (key - %d) <= 0", size)
	if err := h.table(wc, 100).ToFile(target).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "division by zero") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(target); err == nil {
		t.Error("the failed job wrote its file")
	}
	first := wc.Table("keys").Filter("batch + 0 >= 0").ExpectRows(100).Join(wc.Table("db.facts"), "key = id").Limit(1)
	if got := rowsOf(t, first.Aggregate("count(*)")); got != "[[1]]" {
		t.Errorf("got %s", got)
	}
}

func TestMeasuredVolatileRowsAreTheSameForEveryReader(t *testing.T) {
	wc, _ := twoHomes(t, 50_000, "")
	sample := wc.Table("keys").Filter("random() < 0.9").ExpectRows(40)
	joined := sample.Join(wc.Table("db.facts"), "key = id").Aggregate("sum(id) AS joined")
	both := joined.CrossJoin(sample.Aggregate("sum(key) AS alone")).Select("joined = alone")
	if plan, got := analyzed(t, both), rowsOf(t, both); got != "[[true]]" || !plan.Stages[0].Checkpoint {
		t.Errorf("got %s from\n%s", got, plan)
	}
}

func TestWarningsAreReportedOnceWhenAJobIsPlannedAgain(t *testing.T) {
	var mu sync.Mutex
	var warnings []string
	text := "n,code\n" + strings.Repeat("1,N/A\n2,7\n3,8\n4,9\n", 400_000) + "1.5,7\n"
	wc, _ := shop(t, map[string]string{"late.csv": text}, wayang.WithWarnings(func(message string) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, message)
	}))
	if got := rowsOf(t, wc.SQL("SELECT sum(n) > 4000001, count(code) FROM late")); got != "[[true 1600001]]" || len(warnings) != 1 {
		t.Errorf("got %s, with the warnings %q", got, warnings)
	}
}

// BenchmarkReoptimization runs each job with and without re-optimization, in turns. It reports how many times faster
// the first is: that should be 2 or more for a wrong hint, and 0.98 or more for a right one.
func BenchmarkReoptimization(b *testing.B) {
	const size = 1_000_000
	wc, _ := twoHomes(b, size, "")
	for _, h := range hintedJoins {
		for name, share := range map[string]float64{"wrong": h.hint, "right": h.truth} {
			b.Run(h.name+"/"+name, func(b *testing.B) {
				var times [2][]time.Duration
				for b.Loop() {
					for i, wc := range []*wayang.Context{wc, wc.With(wayang.WithoutReoptimization())} {
						start := time.Now()
						analyzed(b, h.table(wc, share*size))
						times[i] = append(times[i], time.Since(start))
					}
				}
				with, without := slices.Min(times[0]), slices.Min(times[1])
				b.ReportMetric(with.Seconds()*1000, "ms-with")
				b.ReportMetric(without.Seconds()*1000, "ms-without")
				b.ReportMetric(float64(without)/float64(with), "speedup")
			})
		}
	}
}
