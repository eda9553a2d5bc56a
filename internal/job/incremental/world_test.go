package incremental_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/duckdb"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/sqlite"
)

// world is a working directory and a context. Its platform src is a SQLite file that the test changes.
type world struct {
	*testing.T
	*wayang.Context
	src *sql.DB
}

func newWorld(t *testing.T, options ...wayang.Option) *world {
	t.Chdir(t.TempDir())
	options = append(options, wayang.WithTableFormat(delta.Format), wayang.WithTableFormat(iceberg.Format),
		wayang.WithOpener(sqlite.Open, "sqlite"),
		wayang.WithOpener(postgres.Open, "postgres"), wayang.WithOpener(duckdb.Open, "duckdb"))
	w := &world{T: t, Context: wayang.New(options...)}
	t.Cleanup(func() { w.must(w.Close()) })
	var err error
	w.src, err = sql.Open("sqlite", "src.db")
	w.must(err)
	t.Cleanup(func() { w.must(w.src.Close()) })
	w.exec("CREATE TABLE orders (id INTEGER, v TEXT, at TIMESTAMP)")
	w.must(w.Connect("src", "sqlite:src.db"))
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) exec(statement string) {
	w.Helper()
	_, err := w.src.Exec(statement)
	w.must(err)
}

func (w *world) file(path, text string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

// postgres connects the platform pg to a new schema.
func (w *world) postgres() pgtest.Schema {
	schema := pgtest.NewSchema(w.T)
	w.must(w.Connect("pg", schema.URL))
	return schema
}

// pipeline returns the job with some datasets, whose text has tabs for indentation.
func (w *world) pipeline(datasets string, options ...wayang.Option) *wayang.Job {
	w.file("job.yaml", "version: 1\ndatasets:"+strings.ReplaceAll(datasets, "\t", "  ")+"\n")
	return w.With(options...).Pipeline("job.yaml")
}

func (w *world) run(jobs ...*wayang.Job) {
	w.Helper()
	w.must(wayang.Together(jobs...).Run(w.T.Context()))
}

func (w *world) fails(job *wayang.Job, parts ...string) {
	w.Helper()
	err := job.Run(w.T.Context())
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			w.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

// want compares some columns of the rows, sorted, as CSV with a space between the rows.
func (w *world) want(rows *wayang.Table, columns, want string) {
	w.Helper()
	var text strings.Builder
	sorted := rows.Select(columns).Sort(columns)
	w.run(sorted.ToWriter(&text, "csv", wayang.WriteOptions{Header: new(false)}))
	got := strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", " ")
	if got != want {
		w.Fatalf("got the rows %q, want %q", got, want)
	}
}

// target is a folder or a table.
type target struct {
	*world
	name   string
	format string // empty for a database
}

// forEachTarget runs a test for each kind of target that can hold state.
func forEachTarget(t *testing.T, test func(w *world, to target)) {
	for _, kind := range []string{"parquet", "csv", "delta", "iceberg", "sqlite", "postgres", "duckdb"} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t)
			to := target{world: w, name: "db.mart"}
			switch kind {
			case "postgres":
				w.postgres()
				to.name = "pg.mart"
			case "sqlite":
				w.must(w.Connect("db", "sqlite:mart.db"))
			case "duckdb":
				if err := w.Connect("db", "duckdb:mart.duckdb"); err != nil {
					t.Skip(err)
				}
			default:
				to.name, to.format = "mart", kind
			}
			test(w, to)
		})
	}
}

func (to target) write(rows *wayang.Table, o wayang.TableOptions) *wayang.Job {
	if to.format == "" {
		return rows.ToTableWith(to.name, o)
	}
	return rows.ToFile(to.name, wayang.WriteOptions{
		Format: to.format, Mode: o.Mode, Key: o.Key, Newest: o.Newest, DeleteWhen: o.DeleteWhen,
	})
}

// step returns the target's step in a pipeline, with more of its options.
func (to target) step(options string) string {
	if to.format == "" {
		return "write_table: {table: " + to.name + ", " + options + "}"
	}
	return "write: {path: mart, format: " + to.format + ", " + options + "}"
}

func (to target) readStep() string {
	if to.format == "" {
		return "table: " + to.name
	}
	return "read: mart"
}

func (to target) rows() *wayang.Table {
	if to.format == "" {
		return to.Table(to.name)
	}
	return to.Read(to.name)
}

var (
	appending = wayang.TableOptions{Mode: wayang.Append}
	upserting = wayang.TableOptions{Mode: wayang.Upsert, Key: []string{"id"}}
)

// newOrders returns the new rows of src.orders.
func newOrders(wc *wayang.Context) *wayang.Table {
	return wc.Table("src.orders").Incremental("orders", wayang.IncrementalOptions{Cursor: "at"})
}
