package spark_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/wayang/wayang"
)

const partitionedRows = `SELECT n, (ARRAY['a/b c+%', '', 'NULL', NULL])[n % 4 + 1] AS kind,
	DATE '2026-01-01' + CAST(n % 3 AS INTEGER) AS day FROM generate_series(1, 60) n`

func TestReadsAndWritesPartitionedFolders(t *testing.T) {
	c, dir := connectTo(t, serverURL(t)), t.TempDir()
	source, byKind := filepath.Join(dir, "source"), []string{"kind", "day"}
	check(t, inGo(c).SQL(partitionedRows).ToFile(source, wayang.WriteOptions{PartitionBy: byKind}).Run(t.Context()))
	plan, err := c.Read(source).Filter("day = DATE '2026-01-02'").To(wayang.Discard).Explain(t.Context())
	if err != nil || !strings.Contains(plan.String(), "(files: 4)") {
		t.Errorf("the partitions are not pruned: %v\n%s", err, plan)
	}

	got, want := filepath.Join(dir, "got"), filepath.Join(dir, "want")
	for _, write := range []struct {
		filter string
		mode   wayang.WriteMode
	}{{"n > 0", wayang.Replace}, {"n < 9", wayang.Append}, {"day = DATE '2026-01-02' AND n < 30", wayang.Replace}} {
		options := wayang.WriteOptions{PartitionBy: byKind, Mode: write.mode}
		job := c.Read(source).Filter(write.filter).ToFile(got, options)
		expectOnSpark(t, job)
		check(t, job.Run(t.Context()))
		check(t, inGo(c).Read(source).Filter(write.filter).ToFile(want, options).Run(t.Context()))
		expectEqualRows(t, inGo(c).Read(got).Sort("n"), inGo(c).Read(want).Sort("n"))
	}
	failing := c.Read(source).Select("60 / (n - 59) AS n, kind, day")
	expectFailure(t, failing.ToFile(got, wayang.WriteOptions{PartitionBy: byKind}).Run(t.Context()), "division by zero")
	expectEqualRows(t, inGo(c).Read(got).Sort("n"), inGo(c).Read(want).Sort("n"))
	expectOnly(t, dir, "got", "source", "want")
	if hidden, _ := filepath.Glob(filepath.Join(got, ".wayang-*", "*")); len(hidden) > 0 {
		t.Errorf("the folder keeps %v", hidden)
	}
}

func TestReadsNestedColumns(t *testing.T) {
	c, dir := connectTo(t, serverURL(t)), t.TempDir()
	lines, path := filepath.Join(dir, "a.jsonl"), filepath.Join(dir, "a.parquet")
	check(t, os.WriteFile(lines, []byte(`{"id": 1, "who": {"Full name": "é", "tags": ["a", null]}, "items": [{"n": 2}, null]}
{"id": 2, "who": {"Full name": null, "tags": []}, "items": [{"n": null}, {"n": 3}]}
{"id": 3, "who": null, "items": null}
`), 0o600))
	check(t, inGo(c).Read(lines).ToFile(path).Run(t.Context()))
	expectAsInGo(t, c, func(c *wayang.Context) *wayang.Table {
		return c.Read(path).Derive(`(who)."Full name" AS name`, "(items[2]).n AS n", "cardinality((who).tags) AS tags").Sort("id")
	})
}

func TestFailsWhereGoDoes(t *testing.T) {
	c, path := connectTo(t, serverURL(t)), filepath.Join(t.TempDir(), "a.parquet")
	type row struct {
		Nothing *int64   `parquet:"nothing"`
		Zero    int32    `parquet:"zero"`
		Note    string   `parquet:"note"`
		Notes   []string `parquet:"notes,list"`
	}
	check(t, parquet.WriteFile(path, []row{{Note: "\xff", Notes: []string{"a", "\xff"}}}))
	for expression, want := range map[string]string{
		"nothing + 1 / zero": "division by zero", "(1 / zero) / nothing": "division by zero",
		"nothing < 1 / zero": "division by zero", "length(note)": "not UTF-8", "cardinality(notes)": "not UTF-8",
		"nothing" + strings.Repeat(" + (nothing", 12) + " + 1 / zero" + strings.Repeat(")", 12): "division by zero",
	} {
		expectOnSpark(t, c.Read(path).Select(expression).To(wayang.Discard))
		for _, on := range []*wayang.Context{inGo(c), c} {
			_, err := on.Read(path).Select(expression).Collect(t.Context())
			expectFailure(t, err, want)
		}
	}
}
