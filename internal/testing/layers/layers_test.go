package layers

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/wayang/wayang"

// A room is a group of packages that may import each other, and those of lower floors.
type room struct {
	floor int
	// folders holds packages, and with /... also the packages below them. The first room that matches counts.
	folders []string
}

var rooms = []room{
	{1, []string{"internal/base/..."}},
	{2, []string{"operators/..."}},
	{3, []string{"platforms", "platforms/vector"}},
	{4, []string{"internal/compute/..."}},
	{5, []string{"internal/storage/..."}},
	{9, []string{"jdbc/...", "platforms/platformtest/...", "internal/testing/...", "pipelines/..."}},
	{6, []string{"compiler/..."}},
	{6, []string{"optimizer/..."}},
	{6, []string{"platforms/..."}},
	{7, []string{"internal/job/..."}},
	{8, []string{""}},
	{10, []string{"cmd/...", "examples/..."}},
}

func (r room) holds(path string) bool {
	return slices.ContainsFunc(r.folders, func(folder string) bool {
		top, deep := strings.CutSuffix(folder, "/...")
		return path == top || deep && strings.HasPrefix(path, top+"/")
	})
}

func roomOf(path string) int {
	return slices.IndexFunc(rooms, func(r room) bool { return r.holds(path) })
}

func mayImport(from, to string) bool {
	a, b := roomOf(from), roomOf(to)
	return a >= 0 && b >= 0 && (a == b || rooms[b].floor < rooms[a].floor)
}

// list returns the words that go list prints for each package.
func list(t *testing.T, format string, packages ...string) [][]string {
	t.Helper()
	// The test cache does not see what go list reads. A walk over the module makes any changed file run the test again.
	if err := filepath.WalkDir("../../..", func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
		t.Fatal(err)
	}
	args := append([]string{"list", "-e", "-tags", "duckdb", "-f", format}, packages...)
	out, err := exec.Command("go", args...).Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	var lines [][]string
	for line := range strings.Lines(string(out)) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func inModule(path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, module)
	return strings.TrimPrefix(rest, "/"), ok
}

func TestNoImportRunsUpward(t *testing.T) {
	for _, line := range list(t, `{{.ImportPath}} {{join .Imports " "}}`, module+"/...") {
		from, _ := inModule(line[0])
		if roomOf(from) < 0 {
			t.Errorf("%s is on no floor", from)
		}
		for _, imported := range line[1:] {
			to, ours := inModule(imported)
			if ours && !mayImport(from, to) {
				t.Errorf("%s imports %s, which is neither in its room nor on a lower floor", line[0], imported)
			}
		}
	}
}

func TestRule(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     bool
	}{
		{"platforms/postgres", "platforms/sqlgen", true},
		{"", "internal/job", true},
		{"internal/compute/govalue", "compiler/sql", false},
		{"platforms/sqlgen", "compiler", false},
		{"optimizer", "platforms/postgres", false},
		{"platforms/local", "platforms/platformtest", false},
		{"internal/other", "operators", false},
	} {
		if got := mayImport(c.from, c.to); got != c.want {
			t.Errorf("%q may import %q: got %t", c.from, c.to, got)
		}
	}
}

// A program pays, in build time and size, only for the engines and stores that it imports.
func TestTheLibraryLinksNoClients(t *testing.T) {
	heavy := []string{
		"dolthub/", "google.golang.org/", "jackc/pgx", "modernc.org/", "aws-sdk", "azure-sdk", "franz-go",
		"RoaringBitmap", "storage/delta", "storage/iceberg",
	}
	for _, line := range list(t, `{{.ImportPath}} {{join .Deps " "}}`, module, module+"/jdbc/sqldriver") {
		for _, dependency := range line[1:] {
			isHeavy := slices.ContainsFunc(heavy, func(name string) bool { return strings.Contains(dependency, name) })
			if isHeavy {
				t.Errorf("%s links %s", line[0], dependency)
			}
		}
	}
}
