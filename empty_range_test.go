package wayang_test

import (
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
)

// The statistics of a Parquet file show that the filter leaves no key, which must not upset the join's estimate.
func TestJoinOnKeysThatAFilterRulesOut(t *testing.T) {
	c, folder := wayang.New(), t.TempDir()
	runNumerics(t, c.SQL("SELECT k FROM generate_series(1, 3) k").ToFile(filepath.Join(folder, "t.parquet")))
	c.AddFolder(folder)
	expectNumerics(t, c.SQL("SELECT count(*) FROM t a LEFT JOIN t b USING (k) WHERE a.k <= 0"), "[[0]]")
}
