package incremental_test

import (
	"os"
	"testing"
	"time"

	"github.com/wayang/wayang"
)

func TestNewChangedAndGrownFiles(t *testing.T) {
	for extension, header := range map[string]string{"csv": "n\n", "jsonl": ""} {
		w := newWorld(t)
		line := func(n string) string {
			if extension == "csv" {
				return n + "\n"
			}
			return `{"n": ` + n + "}\n"
		}
		w.file("home/job.yaml", `version: 1
datasets: {logs: [read: logs, incremental: {}, write: {path: lake, mode: append}]}`)
		home := "home"
		load := func(name, text, want string) {
			t.Helper()
			w.file(home+"/logs/"+name+"."+extension, header+text)
			for range 2 {
				w.run(w.Pipeline(home + "/job.yaml"))
				w.want(w.Read(home+"/lake"), "n", want)
			}
		}
		load("b", line("1"), "1")
		load("a", line("2"), "1 2")
		load("b", line("1")+line("3")+line("1"), "1 1 2 3")
		w.must(os.Chtimes("home/logs/a."+extension, time.Time{}, time.Unix(1e9, 0)))
		home = "moved"
		w.must(os.Rename("home", home))
		load("c", line("4"), "1 1 2 3 4")
		load("a", line("5"), "1 1 2 3 4 5")
	}
}

func TestALineThatWasCutShortIsReadAgain(t *testing.T) {
	w := newWorld(t)
	rows := w.Read("log.csv").Incremental("log")
	for _, c := range [][2]string{{"1\n2", "1 2"}, {"1\n2\n3", "3"}, {"1\n2\n34\n5\n", "5 34"}} {
		w.file("log.csv", "n\n"+c[0])
		w.want(rows, "n", c[1])
	}
}

func TestARewrittenFolderIsNotAppendedAgain(t *testing.T) {
	w := newWorld(t)
	upsert := wayang.WriteOptions{Mode: wayang.Upsert, Key: []string{"id"}}
	rows := w.Read("in").Incremental("in")
	w.run(w.values("id, v", "(1, 'a'), (2, 'b')").ToFile("in", upsert))
	w.run(rows.ToTable("src.all", wayang.Append), rows.ToTable("src.latest", wayang.Upsert, "id"))
	w.run(w.values("id, v", "(2, 'c')").ToFile("in", upsert))
	w.fails(rows.ToTable("src.all", wayang.Append), "could double rows")
	w.run(rows.ToTable("src.latest", wayang.Upsert, "id"))
	w.want(w.Table("src.latest"), "id, v", "1,a 2,c")
}

func TestALakeTableGivesTheRowsThatItGained(t *testing.T) {
	for _, format := range []string{"delta", "iceberg"} {
		t.Run(format, func(t *testing.T) { testLakeSource(t, format) })
	}
}

func testLakeSource(t *testing.T, format string) {
	w := newWorld(t)
	job := w.Read("in").Incremental("in").ToTable("src.mart", wayang.Append)
	load := func(columns, rows string, mode wayang.WriteMode, want string) {
		t.Helper()
		options := wayang.WriteOptions{Format: format, Mode: mode}
		if mode == wayang.Upsert {
			options.Key = []string{"id"}
		}
		w.run(w.values(columns, rows).ToFile("in", options))
		for range 2 {
			w.run(job)
			w.want(w.Table("src.mart"), "id, v", want)
		}
	}
	load("id, v", "(1, 'a'), (2, 'b')", wayang.Append, "1,a 2,b")
	load("id, v", "(1, 'a')", wayang.Append, "1,a 1,a 2,b")
	load("id, v, note", "(2, 'c', 'new')", wayang.Upsert, "1,a 1,a 2,b 2,c")
	w.must(os.RemoveAll("in"))
	w.run(w.values("id, v, note", "(9, 'z', '')").ToFile("in", wayang.WriteOptions{Format: format}))
	w.fails(job, "is not the table that the last run read")
}
