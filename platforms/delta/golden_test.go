package delta_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
	"github.com/wayang/wayang/internal/testing/shared"
)

// Each table must read as its expected rows, and again after we have compacted and rewritten it.
func TestGoldenTables(t *testing.T) {
	u, folder := laketest.NewUser(t), t.TempDir()
	u.Check(exec.Command("tar", "-xzf", shared.Glob(t, "delta-golden.tar.gz")[0], "-C", folder).Run())
	tables := u.Glob(folder, "*", "delta")
	if len(tables) == 0 {
		t.Fatal("the archive has no tables")
	}
	for _, path := range tables {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			table := laketest.Table{User: laketest.NewUser(t), Format: "delta", Path: path}
			expected := table.Wayang.Read(filepath.Join(path, "..", "expected"))
			want := table.Rows(expected)
			table.Expect(table.All(), want)
			_, err := table.Wayang.CompactTable(t.Context(), path)
			table.Check(err)
			table.Expect(table.All(), want)
			for range 2 {
				table.Write(wayang.Replace, "SELECT * FROM $table")
			}
			table.Expect(table.All(), want)
		})
	}
}
