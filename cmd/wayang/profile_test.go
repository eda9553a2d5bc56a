package main

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var workloads = flag.String("workloads", "", "for BenchmarkWorkloads: `DATA=QUERIES,…`, pairs of folders")

// BenchmarkWorkloads runs folders of queries in this process. Its CPU profile is default.pgo, which guides the compiler.
func BenchmarkWorkloads(b *testing.B) {
	if *workloads == "" {
		b.Skip("it needs -workloads")
	}
	for workload := range strings.SplitSeq(*workloads, ",") {
		data, queries, _ := strings.Cut(workload, "=")
		paths, err := filepath.Glob(filepath.Join(queries, "*.sql"))
		if err != nil || len(paths) == 0 {
			b.Fatalf("%s has no .sql files", queries)
		}
		b.Run(filepath.Base(queries), func(b *testing.B) {
			for b.Loop() {
				for _, path := range paths {
					runQueriesOf(b, path, data)
				}
			}
		})
	}
}

func runQueriesOf(b *testing.B, path, data string) {
	script, err := os.Open(path)
	if err != nil {
		b.Fatal(err)
	}
	defer script.Close()
	var messages strings.Builder
	args := []string{"sql", "--quiet", "--read-only", "--format=csv", "--data", data}
	if execute(b.Context(), args, script, io.Discard, &messages) != succeeded {
		b.Logf("%s is left out: %s", path, &messages)
	}
}
