package job_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/sqlite"
	"github.com/wayang/wayang/platforms/stores/s3"
	"github.com/wayang/wayang/platforms/vector"
)

// keeper looks after the scrambles of the tables in a folder and on some platforms.
type keeper struct {
	*testing.T
	dir  string
	wc   *wayang.Context
	env  job.Environment // with the same tables and options
	urls []string        // each platform's name and URL in turn
}

func newKeeper(t *testing.T, urls ...string) *keeper { return keeperIn(t, t.TempDir(), urls) }

// with returns another process over the same tables.
func (k *keeper) with(options ...wayang.Option) *keeper {
	return keeperIn(k.T, k.dir, k.urls, options...)
}

func keeperIn(t *testing.T, dir string, urls []string, options ...wayang.Option) *keeper {
	options = append(options, wayang.WithOpener(postgres.Open, "postgres", "postgresql"), wayang.WithPaths(true),
		wayang.WithOpener(sqlite.Open, "sqlite"), wayang.WithStore(s3.Open, "s3"),
		wayang.WithTableFormat(delta.Format), wayang.WithTableFormat(iceberg.Format))
	k := &keeper{T: t, dir: dir, wc: wayang.New(options...), env: job.NewEnvironment(), urls: urls}
	for _, option := range options {
		option(&k.env.Settings)
	}
	k.wc.AddFolder(dir)
	k.env.AddFolder(dir)
	for pair := range slices.Chunk(urls, 2) {
		k.must(k.wc.Connect(pair[0], pair[1]))
		k.must(k.env.Connect(pair[0], pair[1]))
	}
	t.Cleanup(func() {
		k.must(k.wc.Close())
		k.must(k.env.Close())
	})
	return k
}

func (k *keeper) must(err error) {
	k.Helper()
	if err != nil {
		k.Fatal(err)
	}
}

func (k *keeper) mustFail(err error, part string) {
	k.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		k.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func (k *keeper) path(name string) string { return filepath.Join(k.dir, name) }

func (k *keeper) write(name, query string, options ...wayang.WriteOptions) {
	k.Helper()
	k.must(k.wc.SQL(query).ToFile(k.path(name), options...).Run(k.Context()))
}

func (k *keeper) writeText(name, text string) {
	k.Helper()
	k.must(os.WriteFile(k.path(name), []byte(text), 0o600))
}

// salesSQL has a long tail of amounts, one rare region and some NULLs.
func salesSQL(from, to int) string {
	return fmt.Sprintf(`SELECT CAST(n AS BIGINT) AS id, CAST(n / 3 AS INTEGER) AS basket,
  CASE WHEN n %% 1000 = 7 THEN 'rare' WHEN n %% 4 = 0 THEN NULL ELSE 'r' || n %% 2 END AS region, n %% 3 = 0 AS paid,
  CAST(1e6 / (1 + n * 7919 %% 100003) AS DOUBLE) AS amount, DATE '2026-01-01' + CAST(n %% 5 AS INTEGER) AS day
FROM generate_series(%d, %d) AS t(n)`, from, to)
}

func (k *keeper) create(table string, options wayang.ScrambleOptions) wayang.Scramble {
	k.Helper()
	made, err := k.wc.CreateScramble(k.Context(), table, options)
	k.must(err)
	return made
}

func (k *keeper) append(table string) error {
	_, err := k.wc.AppendScrambles(k.Context(), table)
	return err
}

func (k *keeper) tableNames() (names []string) {
	k.Helper()
	tables, err := k.wc.Tables(k.Context())
	k.must(err)
	for _, table := range tables {
		names = append(names, table.Name)
	}
	return names
}

func (k *keeper) run(query string) error {
	return k.wc.SQL(query).ToWriter(io.Discard, "csv").Run(k.Context())
}

// drawn is a sample with its rows.
type drawn struct {
	*sample.Sample
	fields []operators.Field
	all    [][]operators.Value // of the table
	read   func(from, to int) [][]operators.Value
}

// offer returns a table's samples, which can be read until the test ends, and why others cannot be used.
func (k *keeper) offer(table string) (samples []drawn, unusable string) {
	k.Helper()
	c := k.env.Inspect(k.Context())
	k.Cleanup(c.Close)
	described, offer, err := c.SamplesOfName(table)
	k.must(err)
	rowsOf := func(n operators.Node) (rows [][]operators.Value) {
		k.must(c.RunAhead(operators.Projection{Node: n, Cols: n.Columns()}, func(batch *vector.Batch) error {
			for i := range batch.Len {
				rows = append(rows, batch.Row(i))
			}
			return nil
		}))
		return rows
	}
	for _, s := range offer.Samples {
		read := func(from, to int) [][]operators.Value {
			rows, _, err := s.Read(operators.NewScan(described), from, to)
			k.must(err)
			return rowsOf(rows)
		}
		samples = append(samples, drawn{s, described.Fields, rowsOf(operators.NewScan(described)), read})
	}
	return samples, strings.Join(offer.Unusable, "; ")
}

// fresh returns a table's one sample, after testing all that it states.
func (k *keeper) fresh(table string) drawn {
	k.Helper()
	samples, unusable := k.offer(table)
	if len(samples) != 1 {
		k.Fatalf("%s has %d samples: %s", table, len(samples), unusable)
	}
	k.checkFacts(samples[0])
	return samples[0]
}

func (k *keeper) stale(table, reason string) {
	k.Helper()
	samples, unusable := k.offer(table)
	if len(samples) > 0 || !strings.Contains(unusable, reason) {
		k.Fatalf("%s has %d samples, and the reason %q; want none, and %q", table, len(samples), unusable, reason)
	}
}

func (k *keeper) checkFacts(s drawn) {
	k.Helper()
	middle := len(s.Blocks) * 3 / 4
	front, back := s.read(0, middle), s.read(middle, len(s.Blocks))
	if int64(len(s.all)) != s.Rows || int64(len(front)) != s.RowsIn(middle) ||
		int64(len(front)+len(back)) != s.RowsIn(len(s.Blocks)) {
		k.Fatalf("read %d and %d of %d rows from %+v", len(front), len(back), len(s.all), s.Blocks)
	}
	unread, whole := map[string]int{}, map[string]int{}
	for _, row := range s.all {
		unread[fmt.Sprint(row)]++
	}
	var wholeRows int64
	for _, row := range slices.Concat(front, back) {
		key := fmt.Sprint(row[:len(s.fields)])
		unread[key]--
		if unread[key] < 0 {
			k.Fatalf("the row %s is not the table's, or is repeated", key)
		}
		if row[len(s.fields)] == int64(sample.InWhole) {
			whole[key]++
			wholeRows++
		}
	}
	if wholeRows != s.WholeRows {
		k.Fatalf("%d rows are whole, not %d", wholeRows, s.WholeRows)
	}
	rest := slices.DeleteFunc(slices.Clone(s.all), func(row []operators.Value) bool { return whole[fmt.Sprint(row)] > 0 })
	k.checkRest(s, rest)
}

func (k *keeper) checkRest(s drawn, rest [][]operators.Value) {
	k.Helper()
	for field, c := range s.Columns {
		t := s.fields[field].Type
		for _, row := range rest {
			value := row[field]
			if value == nil && c.NoNulls ||
				value != nil && c.Min != nil && (eval.Compare(t, value, c.Min) < 0 || eval.Compare(t, value, c.Max) > 0) {
				k.Fatalf("%s has %v, against %+v", s.fields[field].Name, value, c)
			}
		}
	}
	for _, domain := range s.Domains {
		listed := map[string]bool{}
		for _, values := range domain.Rows {
			listed[fmt.Sprint(values)] = true
		}
		for _, row := range rest {
			var values []operators.Value
			for _, field := range domain.Fields {
				values = append(values, row[field])
			}
			if !listed[fmt.Sprint(values)] {
				k.Fatalf("the domain of %v lacks %v", domain.Fields, values)
			}
		}
	}
}

// contents returns the stored rows in a fixed order.
func (s drawn) contents() []string {
	var rows []string
	for _, row := range s.read(0, len(s.Blocks)) {
		rows = append(rows, fmt.Sprint(row))
	}
	slices.Sort(rows)
	return rows
}
