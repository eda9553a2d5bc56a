package main

import "testing"

func TestBenchLakes(t *testing.T) {
	usePython(t, "WAYANG_TEST_LAKES")
	report := benchReport(t, "lakes", "--scale=0.001", "--repeats=0", "--run=delta/upsert|iceberg/lookup-by-stat")
	wantChecked(t, report, 2, "deltalake", "pyiceberg")
}
