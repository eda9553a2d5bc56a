package incremental_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wayang/wayang"
)

func (w *world) values(columns, rows string) *wayang.Table {
	return w.SQL("SELECT * FROM (VALUES " + rows + ") AS t(" + columns + ")")
}

func TestUpsertKeepsTheNewestAndDeletes(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		options := wayang.TableOptions{Mode: wayang.Upsert, Key: []string{"id"}, Newest: "n", DeleteWhen: "v = 'gone'"}
		load := func(rows, want string) {
			w.Helper()
			w.run(to.write(w.values("id, n, v", rows), options))
			w.want(to.rows(), "id, n, v", want)
		}
		load("(1, 1, 'a'), (1, 3, 'c'), (1, 2, 'b'), (2, 5, 'x'), (3, 1, 'y'), (3, 2, 'gone'), (4, 1, NULL)",
			"1,3,c 2,5,x 4,1,")
		load("(1, 2, 'late'), (2, 5, 'tie'), (2, 5, 'tie'), (4, NULL, 'undated'), (5, NULL, 'new')",
			"1,3,c 2,5,tie 4,1, 5,,new")
		load("(1, 2, 'gone'), (2, 6, 'gone'), (5, 1, 'dated'), (9, 1, 'gone')", "1,3,c 4,1, 5,1,dated")
		load("(1, 3, 'gone'), (4, 1, 'gone'), (5, 1, 'gone')", "")
		w.fails(to.write(w.values("id, n, v", "(NULL, 1, 'a'), (1, 1, 'b')"), options), "NULL")
	})
}

func TestDeletionWithoutAnOrderNeedsUniqueKeys(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		options := wayang.TableOptions{Mode: wayang.Upsert, Key: []string{"id"}, DeleteWhen: "v = 'gone'"}
		w.run(to.write(w.values("id, v", "(1, 'a'), (2, 'b'), (3, 'gone')"), options))
		w.fails(to.write(w.values("id, v", "(1, 'c'), (1, 'gone')"), options), "id = 1")
		w.run(to.write(w.values("id, v", "(2, 'gone')"), options))
		w.want(to.rows(), "id, v", "1,a")
	})
}

func TestDeletionFindsARowInAnyPartition(t *testing.T) {
	for _, format := range []string{"parquet", "delta"} {
		w := newWorld(t)
		options := wayang.WriteOptions{
			Format: format, PartitionBy: []string{"k"}, Mode: wayang.Upsert, Key: []string{"id", "k"}, DeleteWhen: "v = 0",
		}
		w.run(w.values("id, k, v", "(1, 'a', 1), (1, 'b', 1), (2, 'b', 1)").ToFile("mart", options))
		w.run(w.values("id, k, v", "(1, 'b', 0), (7, 'c', 0), (3, 'a', 1)").ToFile("mart", options))
		w.want(w.Read("mart"), "id, k", "1,a 2,b 3,a")
	}
}

func TestHistoryByTheTimeOfTheRun(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		options := wayang.TableOptions{Mode: wayang.History, Key: []string{"id"}, DeleteWhen: "v = 'gone'"}
		load := func(rows, want string) {
			w.Helper()
			w.run(to.write(w.values("id, v", rows), options))
			versions := to.rows().Select(`id, v, row_number() OVER (PARTITION BY id ORDER BY valid_from) AS n,
				CASE WHEN valid_to IS NULL THEN 'open'
				WHEN valid_to = lead(valid_from) OVER (PARTITION BY id ORDER BY valid_from) THEN 'next' ELSE 'ended' END AS e`)
			w.want(versions, "id, n, v, e", want)
		}
		load("(1, 'a'), (2, NULL), (3, 'c')", "1,1,a,open 2,1,,open 3,1,c,open")
		load("(1, 'b'), (2, NULL), (3, 'gone'), (4, 'gone')", "1,1,a,next 1,2,b,open 2,1,,open 3,1,c,ended")
		load("(1, 'a'), (3, 'c')", "1,1,a,next 1,2,b,next 1,3,a,open 2,1,,open 3,1,c,ended 3,2,c,open")
		w.fails(to.write(w.values("id, v", "(1, 'a'), (1, 'z')"), options), "id = 1")
		w.fails(to.write(w.values("id", "(1)"), wayang.TableOptions{Mode: wayang.History, Key: []string{"id"}}),
			`lost the column "v"`)
	})
}

func TestHistoryByAColumn(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		options := wayang.TableOptions{Mode: wayang.History, Key: []string{"id"}, Newest: "n", DeleteWhen: "v = 'gone'"}
		load := func(rows, want string) {
			w.Helper()
			for range 2 { // a repeat changes nothing
				w.run(to.write(w.values("id, n, v", rows), options))
				w.want(to.rows(), "id, valid_from, valid_to, v", want)
			}
		}
		load("(1, 10, 'a'), (1, 20, 'b'), (1, 20, 'b'), (2, 10, 'x'), (2, 40, 'gone')", "1,10,20,a 1,20,,b 2,10,40,x")
		load("(1, 15, 'late'), (2, 30, 'late')", "1,10,15,a 1,15,20,late 1,20,,b 2,10,30,x 2,30,40,late")
		load("(1, 20, 'gone'), (2, 50, 'back')", "1,10,15,a 1,15,20,late 1,20,20,b 2,10,30,x 2,30,40,late 2,50,,back")
		w.fails(to.write(w.values("id, n, v", "(1, NULL, 'gone'), (2, 60, 'y')"), options), "NULL")
	})
}

func TestHistoryNeedsItsOwnColumns(t *testing.T) {
	forEachTarget(t, func(w *world, to target) {
		history := wayang.TableOptions{Mode: wayang.History, Key: []string{"id"}}
		w.fails(to.write(w.values("id, valid_to", "(1, 2)"), history), "rename")
		w.run(to.write(w.values("id, v", "(1, 'a')"), upserting))
		w.fails(to.write(w.values("id, v", "(1, 'b')"), history), "it is no history", "it has (id")
	})
}

func TestAMergeAddsANewColumn(t *testing.T) {
	for _, mode := range []wayang.WriteMode{wayang.Upsert, wayang.History} {
		forEachTarget(t, func(w *world, to target) {
			options := wayang.TableOptions{Mode: mode, Key: []string{"id"}}
			w.run(to.write(w.values("id, v", "(1, 'a'), (2, 'b')"), options))
			w.run(to.write(w.values("note, id, v", "('new', 2, 'b'), (NULL, 3, 'c')"), options))
			rows := to.rows()
			if mode == wayang.History {
				rows = rows.Filter("valid_to IS NULL")
			}
			w.want(rows, "id, v, note", "1,a, 2,b,new 3,c,")
		})
	}
}

func TestAnUpsertRewritesOnlyTheFilesOfItsKeys(t *testing.T) {
	w := newWorld(t)
	options := wayang.WriteOptions{Mode: wayang.Upsert, Key: []string{"id"}}
	w.run(w.SQL("SELECT id, 0 AS v FROM generate_series(1, 600000) AS id").ToFile("mart", options))
	before, err := filepath.Glob("mart/*.parquet")
	w.must(err)
	w.run(w.values("id, v", "(600000, 1), (600001, 1)").ToFile("mart", options))
	gone := slices.DeleteFunc(slices.Clone(before), func(file string) bool {
		_, err := os.Stat(file)
		return err == nil
	})
	if len(before) < 2 || len(gone) != 1 {
		t.Errorf("of the files %q, these are gone: %q", before, gone)
	}
	w.want(w.Read("mart").Aggregate("count(*) AS n, sum(v) AS total"), "n, total", "600001,2")
}
