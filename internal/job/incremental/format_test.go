package incremental_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
)

// The folder is a job after its first run, with positions in a commit record, a state table and a file.
func TestVersion1OfTheStateOpens(t *testing.T) {
	kept, err := filepath.Abs("testdata/state-v1")
	w := newWorld(t)
	w.must(err)
	w.must(os.CopyFS(".", os.DirFS(kept)))
	w.file("orders.csv", "id,amount,at\n1,1.50,2026-01-01 08:00:00\n2,2.50,2026-01-01 12:00:00\n3,,\n4,1,2026-01-01 12:00:00\n")
	w.file("logs/a.csv", "n\n1\n2\n3\n")
	w.run(w.SQL("SELECT 2 AS n").ToFile("delta", wayang.WriteOptions{Format: "delta", Mode: wayang.Append}))
	w.run(w.Pipeline("job.yaml"))
	w.must(w.Connect("db", "sqlite:mart.db"))
	w.want(w.Read("lake"), "id", "1 2 3 4")
	w.want(w.Table("db.orders"), "id", "1 2 3 4")
	w.want(w.Read("new.csv"), "n", "3")
	w.want(w.Table("db.versions"), "n", "1 2")
}
