package bench

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed peer.py
var peerScript string

// duckDBModule is DuckDB as a Python module. Its newest versions come in no other form.
type duckDBModule struct {
	version  string        // empty if it is not installed
	scanners []string      // the paths of its extensions for databases
	startUp  time.Duration // of wayang, which is left off the clock beside the module, as Python's is
}

const describeModule = `import duckdb, glob
print(duckdb.__version__, *glob.glob(duckdb.__path__[0] + "_extension_*_scanner/**/*.duckdb_extension",
	recursive=True), sep="\n")`

// findModule looks for DuckDB in the environment's Python.
func (e *Env) findModule(ctx context.Context) error {
	description, _ := exec.CommandContext(ctx, e.Python, "-c", describeModule).Output()
	lines := strings.Split(strings.TrimSpace(string(description)), "\n")
	e.module.version, e.module.scanners = lines[0], lines[1:]
	if e.module.version == "" {
		return nil
	}
	return e.measureStartUp(ctx)
}

func (e *Env) measureStartUp(ctx context.Context) error {
	walls := make([]time.Duration, 9)
	for i := range walls {
		sample, _, err := measure(ctx, e.Wayang("wayang", "sql", "SELECT 1"))
		if err != nil {
			return err
		}
		walls[i] = sample.Wall
	}
	e.module.startUp = median(walls)
	return nil
}

// besideDuckDB returns a contender, and DuckDB running a statement after a setup. It prefers the module to the CLI.
func (e *Env) besideDuckDB(ours Contender, setup, statement string) []Contender {
	if e.module.version == "" {
		return installed(ours, e.duckDB(setup+statement))
	}
	return []Contender{e.started(ours), e.inModule(setup, statement)}
}

// started returns a contender whose time leaves out the start of wayang.
func (e *Env) started(ours Contender) Contender {
	return Contender{Name: ours.Name, Run: func(ctx context.Context) (Sample, Output, error) {
		start := time.Now()
		sample, output, err := ours.Run(ctx)
		sample.Wall = max(time.Since(start)-e.module.startUp, 1)
		return sample, output, err
	}}
}

func (e *Env) inModule(setup, statement string) Contender {
	const offset = 10 * time.Millisecond // as in ClickBench
	module := e.script("duckdb", peerScript, setup, statement)
	module.Offset = offset
	return module
}

// duckDB returns a contender that runs a script in the DuckDB CLI, if that is installed.
func (e *Env) duckDB(script string) Contender {
	if e.DuckDB == "" {
		return Contender{}
	}
	return Command("duckdb", e.DuckDB, "-init", os.DevNull, "-bail", "-csv", "-nullvalue", "", "-c", script)
}

// scannerOf returns the path of the module's extension for a database, or "" if there is none or no database.
func (e *Env) scannerOf(database *Platform) string {
	for _, path := range e.module.scanners {
		if database != nil && strings.HasPrefix(filepath.Base(path), database.engine()) {
			return path
		}
	}
	return ""
}

// attach returns the statements after which the module knows the schema of a dataset's database as db.
func (e *Env) attach(data tpchData) string {
	address, options := data.database.URL, "TYPE postgres, SCHEMA "+quote(data.schema)
	if data.database.isMySQL() {
		address, _, _ = strings.Cut(address, "?")
		options = "TYPE mysql"
	}
	return fmt.Sprintf("LOAD %s; ATTACH %s AS db (%s);\n", quote(e.scannerOf(data.database)), quote(address), options)
}

// names reports whether a query has the name of a table in it.
func (q query) names(table string) bool {
	return regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(table) + `\b`).MatchString(q.text)
}

// views defines for DuckDB only the tables that the query names, since its CLI would be timed opening the others.
func (q query) views(paths map[string]string) string {
	var script strings.Builder
	for _, table := range slices.Sorted(maps.Keys(paths)) {
		if q.names(table) {
			fmt.Fprintf(&script, "CREATE VIEW \"%s\" AS FROM %s;\n", table, quote(filesOf(paths[table])))
		}
	}
	return script.String()
}

// filesOf returns a pattern for the files of a table, since DuckDB does not take a folder.
func filesOf(path string) string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return path
	}
	if len(entries) > 0 && filepath.Ext(entries[0].Name()) == ".csv" {
		return filepath.Join(path, "*.csv")
	}
	return filepath.Join(path, "*.parquet")
}

// quote returns text as a literal for DuckDB.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
