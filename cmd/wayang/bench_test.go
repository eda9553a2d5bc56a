package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/cmd/wayang/internal/bench"
	"github.com/wayang/wayang/internal/testing/pgtest"
)

const actAsCommand = "WAYANG_ACT_AS_COMMAND"

// TestMain lets the test binary stand in for the command, which wayang bench starts for each job.
func TestMain(m *testing.M) {
	if os.Getenv(actAsCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func putOnPath(t *testing.T, program string) {
	t.Setenv("PATH", filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
}

// usePython puts first on the path the Python that an engine of .ci/engines names.
func usePython(t *testing.T, variable string) {
	t.Helper()
	if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set")
	}
	putOnPath(t, os.Getenv(variable))
}

// benchReport runs a suite that must succeed, and whose every answer must have been compared with another.
func benchReport(t *testing.T, args ...string) bench.Report {
	t.Helper()
	t.Setenv(actAsCommand, "1")
	if duckdb := os.Getenv("WAYANG_TEST_DUCKDB"); duckdb != "" {
		putOnPath(t, duckdb)
	}
	status, stdout, stderr := call(t, "", slices.Concat([]string{"bench", "--quiet", "--format=json"}, args)...)
	var report bench.Report
	if err := json.Unmarshal([]byte(stdout), &report); status != succeeded || err != nil {
		t.Fatalf("status %d, %v: %s", status, err, stderr)
	}
	return report
}

func wantChecked(t *testing.T, report bench.Report, cases int, against ...string) {
	t.Helper()
	if len(report.Results) != cases {
		t.Errorf("%d cases, want %d", len(report.Results), cases)
	}
	for _, result := range report.Results {
		if !lo.Some(result.Checked, against) {
			t.Errorf("%s was checked against %q, want one of %q", result.Name, result.Checked, against)
		}
	}
}

func TestBenchWordCount(t *testing.T) {
	wantChecked(t, benchReport(t, "wordcount", "--scale=0.001", "--repeats=1"), 2, "known answer")
}

func TestBenchEverydayTables(t *testing.T) {
	if testing.Short() {
		t.Skip("Spark writes some of the tables")
	}
	usePython(t, "WAYANG_TEST_DUCKDB2")
	data := "--data=" + filepath.Join(t.TempDir(), "tables")
	everyday := benchReport(t, "everyday", data, "--scale=0.001", "--repeats=0")
	wantChecked(t, everyday, max(len(everyday.Results), 80), "duckdb")

	fresh := benchReport(t, "fresh", data, "--seed=1000", "--run=^10[0-3]")
	wantChecked(t, fresh, 40, "duckdb")
	if len(fresh.Verdict) != 11 || !strings.Contains(fresh.Verdict[1], "SELECT") {
		t.Errorf("want a summary and the ten worst queries, got %q", fresh.Verdict)
	}
}

func TestBenchQueriesOfAFolder(t *testing.T) {
	usePython(t, "WAYANG_TEST_DUCKDB2")
	inFolder(t, map[string]string{
		"data/teas.csv": "name,grams\nsencha,7\nmatcha,2\n",
		"queries/a.sql": "-- Two statements.\nSELECT max(grams) / 2 FROM teas;\nSELECT min(name) FROM teas;\n-- End.\n",
	})
	report := benchReport(t, "tpcds", "--data=data", "--queries=queries", "--repeats=1")
	wantChecked(t, report, 2, "duckdb")
	if peer := report.Results[1].Timings[1]; report.Results[1].Name != "a-2" || peer.Samples[0].Wall <= 0 {
		t.Errorf("the second result is %+v", report.Results[1])
	}
}

func TestBenchML(t *testing.T) {
	wantChecked(t, benchReport(t, "ml", "--scale=0.001", "--repeats=0", "--run=logistic"), 1, "known answer")
	ranked := benchReport(t, "ml", "--scale=0.001", "--repeats=0", "--run=pagerank").Results
	if len(ranked) != 1 || !strings.HasPrefix(ranked[0].Digest, "1:") {
		t.Errorf("got %v, want one case with one row", ranked)
	}
}

func TestBenchTPCH(t *testing.T) {
	data := os.Getenv("WAYANG_TEST_TPCH")
	if data == "" || os.Getenv("WAYANG_TEST_DUCKDB") == "" {
		t.Skip("WAYANG_TEST_TPCH or WAYANG_TEST_DUCKDB is not set")
	}
	// psql takes the search path only as an option.
	database := "--platform=pg=" + strings.Replace(pgtest.NewSchema(t).URL, "search_path=", "options=-csearch_path%3D", 1)
	if status, _, stderr := call(t, "", "bench", "load", "--data", data, database); status != succeeded {
		t.Fatal(stderr)
	}
	t.Run("tpch", func(t *testing.T) {
		queries, count := "q", 22
		if testing.Short() {
			queries, count = "q05", 1
		}
		report := benchReport(t, "tpch", "--data", data, database, "--repeats=0", "--run=/"+queries)
		report.Results = slices.DeleteFunc(report.Results, func(r bench.Result) bool {
			return len(r.Checked) == 0 && strings.Contains(r.Name, "/postgres/") // psql is not installed
		})
		wantChecked(t, report, max(3*count, len(report.Results)), "duckdb", "psql")
	})
	t.Run("sampled", func(t *testing.T) {
		report := benchReport(t, "sampled", "--data", data, database, "--repeats=1", "--run=make|q06|/revenue")
		wantChecked(t, report, 9, "exact", "copy")
		if verdict := strings.Join(report.Verdict, "\n"); strings.Count(verdict, "dashboard: 1 of 1 sampled") != 3 {
			t.Errorf("the verdict is %q", verdict)
		}
	})
	t.Run("beside DuckDB's scanner", func(t *testing.T) {
		usePython(t, "WAYANG_TEST_SCANNER")
		wantChecked(t, benchReport(t, "copy", "--data", data, database, "--repeats=1"), 2, "duckdb")
		report := benchReport(t, "tpch", "--data", data, database, "--repeats=1", "--run=facts.*q05")
		wantChecked(t, report, 2, "duckdb")
		if len(report.Results[0].Timings) != 2 {
			t.Errorf("DuckDB was not timed: %+v", report.Results[0])
		}
	})
	t.Run("placement", func(t *testing.T) {
		queries, count := "q(05|10|17|21)", 4
		if testing.Short() {
			queries, count = "q05", 1
		}
		report := benchReport(t, "placement", "--data", data, database, "--repeats=0", "--cutoff=0",
			"--run=(facts.*|/postgres)/"+queries+"|/q03")
		for _, rival := range []string{"on-go", "on-postgres", "pinned", "duckdb"} {
			wantChecked(t, report, 3*count+8, rival)
		}
		own := t.TempDir()
		if err := os.WriteFile(filepath.Join(own, "a.sql"), []byte("SELECT count(*) FROM lineitem, region"), 0o600); err != nil {
			t.Fatal(err)
		}
		wantChecked(t, benchReport(t, "placement", "--data", data, database, "--queries", own, "--repeats=0", "--cutoff=0"), 1, "pinned")
	})
	t.Run("jdbc", func(t *testing.T) {
		report := benchReport(t, "jdbc", "--data", data, database, "--repeats=0")
		wantChecked(t, report, 4, "postgres")
		report.Results = slices.DeleteFunc(report.Results, func(r bench.Result) bool {
			return strings.HasSuffix(r.Name, "/first-page")
		})
		wantChecked(t, report, 2, "duckdb")
	})
	t.Run("postgres", func(t *testing.T) {
		jar, cases := os.Getenv("WAYANG_TEST_PGJDBC"), 2
		t.Setenv("CLASSPATH", jar)
		if jar != "" {
			cases++
		}
		report := benchReport(t, "postgres", "--data", data, database, "--repeats=0", "--scale=0.001")
		wantChecked(t, report, cases, "postgres")
	})
	t.Run("Q5 is split between the platforms", func(t *testing.T) {
		dir := t.TempDir()
		for _, table := range []string{"lineitem.parquet", "orders.parquet", "nation.parquet"} {
			if err := os.Symlink(filepath.Join(data, table), filepath.Join(dir, table)); err != nil {
				t.Fatal(err)
			}
		}
		if on := stagesOfQ5(t, database, "--data", dir); !lo.Every(on, []string{"go", "pg"}) {
			t.Errorf("the stages are on %q", on)
		}
	})
	t.Run("Q5 is one statement with every table in PostgreSQL", func(t *testing.T) {
		if on := stagesOfQ5(t, database); !slices.Equal(on, []string{"pg"}) {
			t.Errorf("the stages are on %q", on)
		}
	})
}

// stagesOfQ5 returns the platform of each stage.
func stagesOfQ5(t *testing.T, flags ...string) []string {
	t.Helper()
	query, err := os.ReadFile("../../pipelines/tpch/q05.sql")
	if err != nil {
		t.Fatal(err)
	}
	_, stdout, stderr := call(t, "", append(flags, "explain", "--format=json", "--sql="+string(query))...)
	var plan wayang.Plan
	if err := json.Unmarshal([]byte(stdout), &plan); err != nil {
		t.Fatal(err, stderr)
	}
	return lo.Map(plan.Stages, func(stage wayang.Stage, _ int) string { return stage.Platform })
}

func TestBenchFolder(t *testing.T) {
	inFolder(t, map[string]string{
		"data/teas.csv":     "name,price\nsencha,4.50\n",
		"jobs/total.sql":    "SELECT sum(price) FROM teas",
		"jobs/listing.yaml": "version: 1\ndatasets:\n  all:\n    - table: teas\n    - print: {}\n",
		"right/total.txt":   "4.50\n",
		"wrong/total.txt":   "4.60\n",
	})
	report := benchReport(t, "jobs", "--data=data", "--repeats=2", "--save=saved.json")
	if samples := report.Results[1].Timings[0].Samples; len(samples) != 2 || samples[0].Wall <= 0 {
		t.Errorf("the samples are %v", samples)
	}
	wantChecked(t, benchReport(t, "jobs", "--data=data", "--repeats=0", "--baseline=saved.json"), 2, "baseline")
	wantChecked(t, benchReport(t, "jobs", "--data=data", "--repeats=0", "--answers=right", "--run=tot"), 1, "known answer")

	if err := os.WriteFile("data/teas.csv", []byte("name,price\nsencha,4.55\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"jobs --data=data --baseline=saved.json", failed, "total: the answer differs from that of the baseline"},
		{"jobs --data=data --answers=wrong --run=total", failed, `the row ["4.55"] against ["4.60"]`},
		{"jobs --data=data --answers=data", failed, "data has no answer"},
		{"jobs --run=total", failed, `unknown table "teas"`},
		{"jobs --run=none", failed, `no case matches "none"`},
		{"jobs --baseline=data/teas.csv", failed, "is not a report"},
		{"tpch --data=data", failed, "lacks the TPC-H tables region"},
		{"tcph", misused, `"tpch"`},
		{"jobs --max-regression=5%", misused, "needs --baseline"},
		{"jobs --baseline=saved.json --max-regression=5", misused, "not a percentage"},
	} {
		if status, _, stderr := call(t, "", strings.Fields("bench "+c.args)...); status != c.status || !strings.Contains(stderr, c.want) {
			t.Errorf("bench %s: status %d, want %d and %q in:\n%s", c.args, status, c.status, c.want, stderr)
		}
	}
}
