package main

import (
	"strings"
	"testing"
)

func TestTableCommands(t *testing.T) {
	inFolder(t, map[string]string{"load.yaml": `version: 1
datasets:
  rows:
    - sql: SELECT 1 AS id
    - write: {path: lake/iceberg, format: iceberg, mode: append}
    - write: {path: lake/delta, format: delta, mode: append}
`})
	succeed(t, "run", "load.yaml")
	succeed(t, "run", "load.yaml")
	for _, format := range []string{"iceberg", "delta"} {
		for _, step := range []struct{ line, want string }{
			{"compact lake/" + format, "removed_files,added_files\n2,1\n"},
			{"history --data lake " + format, "version,timestamp,operation,summary\n"},
			{"expire lake/" + format, "expired_versions,deleted_files\n0,0\n"},
			{"expire lake/" + format + " --older-than 0d", "expired_versions,deleted_files\n2,2\n"},
		} {
			got := succeed(t, strings.Fields("table "+step.line+" --format csv")...)
			if !strings.HasPrefix(got, step.want) {
				t.Errorf("%s prints %q, want %q", step.line, got, step.want)
			}
		}
		if got := succeed(t, "sql", "--data", "lake", "--format", "csv", "SELECT id FROM "+format); got != "id\n1\n1\n" {
			t.Errorf("the rows are %q", got)
		}
	}
	succeed(t, "sql", "COPY (SELECT 7 AS id) TO 'copy' (FORMAT iceberg, PARTITION_BY (truncate(5, id)))")
	succeed(t, "sql", "COPY (SELECT 8 AS id) TO 'plain.parquet'")
	for line, want := range map[string]string{
		"history plain.parquet":        "not an Iceberg or Delta table",
		"history copy/nothing":         "does not exist",
		"history nothing":              "unknown table",
		"expire copy --older-than -1d": "not an age",
	} {
		status, _, stderr := call(t, "", strings.Fields("table "+line)...)
		if status == succeeded || !strings.Contains(stderr, want) {
			t.Errorf("%s gives %d and %q, want %q", line, status, stderr, want)
		}
	}
}
