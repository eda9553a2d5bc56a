package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestScrambleCommands(t *testing.T) {
	inFolder(t, map[string]string{"project/wayang.yaml": "data: [../lake]\nscrambles: samples\n"})
	const sales = "COPY (SELECT n %% 2 AS shop, n AS id FROM generate_series(1, 60000) t(n)) TO 'lake/sales/%d.parquet'"
	const query = "SELECT shop, count(*) FROM sales GROUP BY shop ERROR WITHIN 20%"
	check := func(wantStatus int, want string, args ...string) {
		t.Helper()
		status, stdout, stderr := call(t, "", append(args, "--config=project/wayang.yaml", "--format=csv")...)
		if status != wantStatus || !strings.Contains(stdout+stderr, want) {
			t.Errorf("%q gives %d and %q, want %q", args, status, stdout+stderr, want)
		}
	}
	succeed(t, "sql", fmt.Sprintf(sales, 1))
	check(succeeded, "sales,uniform,7,60000,", "scramble", "create", "sales", "--seed=7")
	check(succeeded, "sales,hashed on id,0,60000,60000,0,", "scramble", "create", "sales", "--hash=id", "--share=100%")
	check(succeeded, "sampled:", "sql", query)
	if _, err := os.Stat("project/samples"); err != nil {
		t.Error(err)
	}
	check(succeeded, "exact:", "sql", query, "--scrambles=elsewhere")

	succeed(t, "sql", fmt.Sprintf(sales, 2))
	check(succeeded, "stale: the file sales/2.parquet is new", "scramble", "list")
	check(succeeded, "exact: its scramble is out of date", "sql", query)
	check(succeeded, "sales,uniform,7,120000,", "scramble", "append")
	check(succeeded, "sampled:", "sql", query)

	check(succeeded, "dropped_scrambles\n2\n", "scramble", "drop", "lake/sales")
	check(failed, "it has no scramble", "scramble", "append", "sales")
	check(failed, `did you mean "sales"`, "scramble", "create", "sale")
	check(misused, "expected a share", "scramble", "create", "sales", "--share=200%")
}
