package spark_test

import (
	"bytes"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/shared"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/iceberg"
)

func connectWithLakes(t *testing.T, address string) *wayang.Context {
	t.Helper()
	return connectTo(t, address, wayang.WithTableFormat(iceberg.Format), wayang.WithTableFormat(delta.Format))
}

func TestExecutorsWriteAndReadLakeTables(t *testing.T) {
	c := connectWithLakes(t, serverURL(t))
	source := writeRows(t, c, filepath.Join(t.TempDir(), "a.parquet"), 6)
	for format, partitionBy := range map[string][]string{
		"iceberg": {"bucket(5, n)", "truncate(1, note)", "month(day)", "hour(local)", "bucket(3, instant)", "price"},
		"delta":   {"even", "day", "local", "price"},
	} {
		rows := func(c *wayang.Context) *wayang.Table {
			return c.Read(source).Select(`n, "Small One" AS small, price, wide, "a.b" AS note, day, local, instant, even`)
		}
		path := filepath.Join(t.TempDir(), "{a,b} %41+")
		job := rows(c).ToFile(path, wayang.WriteOptions{Format: format, PartitionBy: partitionBy})
		expectOnSpark(t, job)
		check(t, job.Run(t.Context()))

		// Replacing the partitions that go computes leaves none of Spark's files only if both compute the same ones.
		expectEqualRows(t, inGo(c).Read(path).Sort("n").Drop("small"), rows(inGo(c)).Drop("small"))
		check(t, rows(inGo(c)).Filter("n > 1").ToFile(path, wayang.WriteOptions{PartitionBy: partitionBy}).Run(t.Context()))
		expectEqualRows(t, inGo(c).Read(path).Sort("n").Drop("small"), rows(inGo(c)).Drop("small"))

		wider := rows(inGo(c)).Derive("n + 10 AS n, small * 5000000000 AS small, 'new' AS added")
		check(t, wider.ToFile(path, wayang.WriteOptions{Mode: wayang.Append}).Run(t.Context()))
		expectAsInGo(t, c, func(c *wayang.Context) *wayang.Table { return c.Read(path).Filter("price < 1.5").Sort("n") })

		failing := rows(c).Derive("1 / (n - 6) AS n").ToFile(path, wayang.WriteOptions{Mode: wayang.Append})
		expectFailure(t, failing.Run(t.Context()), "division by zero")
		expectAsInGo(t, c, func(c *wayang.Context) *wayang.Table { return c.Read(path).Aggregate("count(*)") })
	}
}

func TestReadsLakeFilesWithDeletedRows(t *testing.T) {
	const name = "dv-partitioned-with-checkpoint"
	c, dir := connectWithLakes(t, serverURL(t)), t.TempDir()
	check(t, exec.Command("tar", "-xzf", shared.Glob(t, "delta-golden.tar.gz")[0], "-C", dir, name).Run())
	expectAsInGo(t, c, func(c *wayang.Context) *wayang.Table { return c.Read(filepath.Join(dir, name, "delta")).Sort("col1") })
}

// Only their folders, which Spark escapes, tell the files apart. It cannot read the one in the middle.
func TestReadsLakeFilesOfOneName(t *testing.T) {
	c, path := connectWithLakes(t, serverURL(t)), t.TempDir()
	rows := inGo(c).SQL("SELECT * FROM (VALUES (1, 'a +%'), (2, 'b'), (3, 'c/é')) t (id, part)")
	check(t, rows.ToFile(path, wayang.WriteOptions{Format: "delta", PartitionBy: []string{"part"}}).Run(t.Context()))
	commit := filepath.Join(path, "_delta_log", "00000000000000000000.json")
	log, err := os.ReadFile(commit)
	check(t, err)
	files, err := fs.Glob(os.DirFS(path), "part=*/*.parquet")
	check(t, err)
	for i, name := range []string{"same +.parquet", "_hidden.parquet", "same +.parquet"} {
		file := filepath.Join(path, files[i])
		check(t, os.Rename(file, filepath.Join(filepath.Dir(file), name)))
		log = bytes.ReplaceAll(log, []byte(filepath.Base(file)), []byte(url.PathEscape(name)))
	}
	check(t, os.WriteFile(commit, log, 0o600))
	expectAsInGo(t, c, func(c *wayang.Context) *wayang.Table { return c.Read(path).Sort("id") })
}

func TestLakeWorkThatStaysHere(t *testing.T) {
	dir := t.TempDir()
	c := connectWithLakes(t, "sc://127.0.0.1:1?sees="+filepath.Join(dir, "seen"))
	rows := c.SQL("SELECT 1 AS id, 'a' AS name")
	for _, write := range []struct {
		options wayang.WriteOptions
		on      string
	}{
		{wayang.WriteOptions{Format: "delta", Mode: wayang.Append}, "spark"},
		{wayang.WriteOptions{Format: "delta", Mode: wayang.Upsert, Key: []string{"id"}}, "go"},
		{wayang.WriteOptions{Format: "iceberg", PartitionBy: []string{"bucket(4, name)"}}, "go"},
	} {
		plan, err := rows.ToFile(filepath.Join(dir, "seen", "t"), write.options).Explain(t.Context())
		check(t, err)
		if plan.Stages[len(plan.Stages)-1].Platform != write.on {
			t.Errorf("the write is not on %s:\n%s", write.on, plan)
		}
	}
	expectOnly(t, dir)
	unseen := filepath.Join(dir, "t")
	check(t, rows.Pin("go").ToFile(unseen, wayang.WriteOptions{Format: "iceberg"}).Run(t.Context()))
	_, err := c.Read(unseen).Pin("spark").Collect(t.Context())
	expectFailure(t, err, "does not see")
}
