package lake_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

func TestWriteModes(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Replace, numbers(1, 0, "none"), "part")
		table.Expect(table.Query("SELECT count(*) FROM $table"), "0")
		table.Write(wayang.Append, numbers(1, 3, "a"))
		table.Write(wayang.Upsert, "SELECT 3 AS id, 0 AS part, 'moved' AS note UNION ALL SELECT 5, 1, 'b'")
		table.Expect(table.All(), "1,1,a;2,0,a;3,0,moved;5,1,b")
		table.Write(wayang.Replace, numbers(7, 7, "c"), "part")
		table.Expect(table.All(), "2,0,a;3,0,moved;7,1,c")

		versions := len(table.Versions())
		table.Write(wayang.Append, numbers(1, 0, "none"))
		table.Write(wayang.Upsert, numbers(1, 0, "none"))
		table.Write(wayang.Replace, numbers(1, 0, "none"), "part")
		if len(table.Versions()) != versions {
			table.Error("writes without rows made versions")
		}
		table.Write(wayang.Replace, "SELECT id + 1 AS id, part, length(note) AS note FROM $table WHERE id > 2")
		table.Expect(table.All(), "4,0,5;8,1,1")
		withoutFormat := wayang.WriteOptions{Mode: wayang.Append}
		table.Check(table.Query("SELECT 9 AS id, 1 AS part").ToFile(table.Path, withoutFormat).Run(table.Context()))
		table.Expect(table.All(), "4,0,5;8,1,1;9,1,")
	})
}

func TestAnUpsertTouchesOnlyTheFilesOfItsKeys(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, numbers(10, 19, "between"))
		removeDataFiles(table)
		table.Write(wayang.Append, numbers(1, 2, "low"))
		table.Write(wayang.Append, numbers(30, 31, "high"))
		table.Write(wayang.Upsert, "SELECT n AS id, 0 AS part, 'new' AS note FROM unnest(ARRAY[2, 9, 20, 30]) AS n")
		table.Expect(table.Query("SELECT id, note FROM $table WHERE id < 2"), "1,low")
		table.Expect(table.Query("SELECT id, note FROM $table WHERE id >= 20"), "20,new;30,new;31,high")
	})
}

func expectColumns(table laketest.Table, want ...string) {
	table.Helper()
	fields, err := table.All().Fields(table.Context())
	table.Check(err)
	var got []string
	for _, field := range fields {
		got = append(got, field.Name+" "+field.Type.String())
	}
	if !slices.Equal(got, want) {
		table.Errorf("got the columns %q, want %q", got, want)
	}
}

func TestTheSchemaEvolves(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, `SELECT 1 AS id, CAST(0.5 AS REAL) AS f, CAST(1.25 AS DECIMAL(4,2)) AS d, ARRAY[1] AS l`)
		table.Write(wayang.Upsert, `SELECT 5000000000 AS "ID", 'x' AS note, CAST(0.1 AS DOUBLE) AS f,
			CAST(1e20 AS DECIMAL(30,2)) AS d, ARRAY[5000000000] AS l`)
		expectColumns(table, "id BIGINT", "f DOUBLE", "d DECIMAL(30,2)", "l BIGINT[]", "note TEXT")
		table.Write(wayang.Append, `SELECT CAST(3 AS SMALLINT) AS id, 2 AS d, NULL AS l, CAST(NULL AS TEXT) AS f`)
		table.Expect(table.All(), `1,0.5,1.25,[1],;3,,2.00,,;5000000000,0.1,100000000000000000000.00,[5000000000],x`)
		table.Expect(table.Query("SELECT id FROM $table WHERE f = 0.5 AND d < 2 AND id = 1"), "1")
	})
}

func TestStructsEvolve(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		lines := func(text string) string {
			file := filepath.Join(table.TempDir(), "rows.jsonl")
			table.Check(os.WriteFile(file, []byte(text), 0o600))
			return "SELECT * FROM '" + file + "'"
		}
		table.Write(wayang.Append, lines(`{"id": 1, "s": {"a": 1}, "l": [{"x": 1}]}`+"\n"+`{"id": 2}`))
		table.Write(wayang.Append, lines(`{"id": 3, "s": {"b": "new", "a": 3}, "l": [{"y": true, "x": 2}, null]}`))
		table.Expect(table.Query("SELECT id, s IS NULL, s.a, s.b, (l[1]).x, (l[1]).y FROM $table"),
			"1,false,1,,1,;2,true,,,,;3,false,3,new,2,true")
		table.Expect(table.Query("SELECT s.b FROM $table WHERE id <> 2"), ";new")
	})
}

func TestWrongWritesChangeNothing(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, numbers(1, 1, "a"), "part")
		for want, job := range map[string]*wayang.Job{
			`"id" is BIGINT in the table, but TEXT`: table.Writing(wayang.Append, "SELECT 'x' AS id"),
			"the rows have (id DATE)":               table.Writing(wayang.Append, "SELECT current_date AS id"),
			"cannot hold the DECIMAL(2,1) 1.5":      table.Writing(wayang.Append, "SELECT 1.5 AS id"),
			`the rows lack the column "note"`:       table.Writing(wayang.Upsert, "SELECT 1 AS id, 1 AS part"),
			`the rows lack the column "id"`: table.Writing(wayang.Append,
				"SELECT 1 AS ident, 1 AS part, 'a' AS note"),
			"two rows have the same key": table.Writing(wayang.Upsert,
				numbers(1, 1, "a")+" UNION ALL "+numbers(1, 1, "b")),
			"NULL in": table.Writing(wayang.Upsert,
				"SELECT NULL AS id, 1 AS part, 'a' AS note"),
			"partition": table.Writing(wayang.Append, numbers(1, 1, "a"), "note"),
			"INTERVAL": table.Writing(wayang.Append,
				"SELECT *, INTERVAL '1 day' AS i FROM $table"),
			"division by zero": wayang.Together(table.Writing(wayang.Append, numbers(2, 3, "b")),
				table.Query("SELECT 1 / (id - 1) FROM $table").To(wayang.Discard)),
		} {
			table.ExpectError(job.Run(table.Context()), want)
		}
		table.Expect(table.All(), "1,1,a")
		if len(dataFiles(table)) != 1 || len(table.Versions()) != 1 {
			table.Errorf("the table has the files %q and the versions %v", dataFiles(table), table.Versions())
		}

		plain := table.NewTable(table.Format)
		table.Check(table.All().ToFile(filepath.Join(plain.Path, "k=1", "a.csv")).Run(table.Context()))
		table.ExpectError(plain.Writing(wayang.Append, numbers(1, 1, "a")).Run(table.Context()), "holds", "a.csv")
	})
}

// hook is a sink that calls a function when its job's outputs are committed, before those that follow it.
type hook struct {
	platforms.Writer
	call func() error
}

func (h hook) Open(ctx context.Context, fields []operators.Field) (_ platforms.Writer, err error) {
	h.Writer, err = wayang.Discard.Open(ctx, fields)
	return h, err
}

func (h hook) Commit(context.Context) error { return h.call() }

// interrupted runs a job, and calls a function between its last check and its commit.
func interrupted(table laketest.Table, job *wayang.Job, call func() error) error {
	return wayang.Together(table.Query("SELECT 1").To(hook{call: call}), job).Run(table.Context())
}

func TestRivals(t *testing.T) {
	type write struct {
		mode  wayang.WriteMode
		query string
		by    []string
	}
	adds := func(id int, note string) write { return write{wayang.Append, numbers(id, id, note), nil} }
	upserts := func(id int, note string) write { return write{wayang.Upsert, numbers(id, id, note), nil} }
	replaces := func(id int, note string, by ...string) write { return write{wayang.Replace, numbers(id, id, note), by} }
	addsColumn := write{wayang.Append, "SELECT *, 1 AS x FROM $table", nil}
	changesType := write{wayang.Replace, "SELECT 1 AS id, 1 AS part, 1 AS note", nil}
	tests := map[string]struct {
		own, rival write
		want       string // empty for a conflict
	}{
		"appends":                {adds(1, "own"), adds(3, "r"), "1a;1own;2a;3r"},
		"append after replace":   {adds(1, "own"), replaces(3, "r"), "1own;3r"},
		"append after a column":  {adds(1, "own"), addsColumn, "1a;1a;1own;2a;2a"},
		"append after a type":    {adds(1, "own"), changesType, ""},
		"upserts of other keys":  {upserts(1, "own"), upserts(2, "r"), "1own;2r"},
		"upserts of one key":     {upserts(1, "own"), upserts(1, "r"), ""},
		"upserts of one new key": {upserts(9, "own"), adds(9, "r"), ""},
		"other partitions":       {replaces(1, "own", "part"), adds(4, "r"), "1own;2a;4r"},
		"one partition":          {replaces(1, "own", "part"), adds(3, "r"), ""},
		"replace after append":   {replaces(1, "own"), adds(4, "r"), ""},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			inBothFormats(t, func(table laketest.Table) {
				table.Write(wayang.Append, numbers(1, 2, "a"), "part")
				var rivals string
				var files int
				err := interrupted(table, table.Writing(test.own.mode, test.own.query, test.own.by...), func() error {
					table.Write(test.rival.mode, test.rival.query, test.rival.by...)
					rivals, files = table.Rows(table.All()), len(dataFiles(table))
					return nil
				})
				if test.want != "" {
					table.Check(err)
					table.Expect(table.Query("SELECT id || note FROM $table"), test.want)
					return
				}
				if err == nil {
					table.Error("the write did not fail")
				}
				table.Expect(table.All(), rivals)
				if len(dataFiles(table)) != files-1 {
					table.Errorf("the failed write left its file among %q", dataFiles(table))
				}
			})
		})
	}
}

func TestManyWritersMakeOneTable(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		const writers = 12
		var group errgroup.Group
		for n := range writers {
			group.Go(func() error { return table.Writing(wayang.Append, numbers(n, n, "a"), "part").Run(table.Context()) })
		}
		table.Check(group.Wait())
		table.Expect(table.Query("SELECT count(*), count(DISTINCT id) FROM $table"), "12,12")
	})
}

func TestAJobStartsAgainAfterAConflict(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, "SELECT 1 AS id, 0 AS counter")
		var group errgroup.Group
		for range 6 {
			increment := table.Writing(wayang.Upsert, "SELECT id, counter + 1 AS counter FROM $table")
			group.Go(func() error { return increment.Run(table.Context()) })
		}
		table.Check(group.Wait())
		table.Expect(table.All(), "1,6")
	})
}

func TestAnUncommittedTableIsNoPlainFolder(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		err := interrupted(table, table.Writing(wayang.Append, numbers(1, 2, "a"), "part"), func() error {
			table.ExpectFailure(table.All(), "has not been committed")
			return os.ErrClosed
		})
		table.ExpectError(err, os.ErrClosed.Error())
		if _, err := os.Stat(table.Path); err == nil {
			table.Errorf("the failed write left %q", table.Glob(table.Path, "*"))
		}
	})
}

func TestCompactionAndExpiry(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		for n := range 5 {
			table.Write(wayang.Append, numbers(n*2, n*2, "a"), "part")
		}
		table.Write(wayang.Append, numbers(1, 1, "a"))
		rows, before := table.Rows(table.All()), table.Versions()[0]
		for _, want := range []wayang.Compaction{{Removed: 5, Added: 1}, {}} {
			done, err := table.Wayang.CompactTable(table.Context(), table.Path)
			if err != nil || done != want {
				table.Fatalf("got %v and %v, want %v", done, err, want)
			}
		}
		expire := func(before time.Time, want int) error {
			done, err := table.Wayang.ExpireTable(table.Context(), table.Path, before)
			if done.Files != want {
				table.Errorf("expiry deleted %d files, want %d", done.Files, want)
			}
			return err
		}
		table.Check(expire(before.Time.Add(-time.Millisecond), 0))
		table.Expect(table.Query("SELECT * FROM $table FOR VERSION AS OF ?", before.Version), rows)

		// Age alone makes no file an orphan, and another program's file is never one.
		folder, lastWeek := filepath.Dir(dataFiles(table)[0]), time.Now().AddDate(0, 0, -7)
		killed, foreign := folder+"/lake-00000000-0000-4000-8000-000000000000.parquet", folder+"/part-0.parquet"
		for _, file := range []string{killed, foreign} {
			table.Check(os.WriteFile(file, nil, 0o600))
		}
		for _, file := range append(dataFiles(table), foreign) {
			table.Check(os.Chtimes(file, lastWeek, lastWeek))
		}
		running := table.Writing(wayang.Append, numbers(99, 99, "a"))
		table.Check(interrupted(table, running, func() error { return expire(time.Now().Add(time.Hour), 6) }))
		table.Expect(table.All(), rows+";99,1,a")
		if len(dataFiles(table)) != 3 || len(table.Glob(foreign)) != 1 {
			table.Errorf("the table has the files %q", table.Glob(folder, "*"))
		}
	})
}
