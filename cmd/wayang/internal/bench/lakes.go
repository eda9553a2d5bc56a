package bench

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"sync"
)

//go:embed lakes.py
var lakePeerScript string

// lakeSummary touches every column of lakeRows. The peers compute the same.
const lakeSummary = "SELECT count(*), sum(id), sum(part), sum(quantity), max(price), max(note) FROM "

// lakeRows returns the query for the rows with some ids. Each partition has the given number of them.
func lakeRows(first, last, step, perPartition, salt int) string {
	return fmt.Sprintf(`SELECT n AS id, n / %d AS part, (n * 7919 + %d) %% 1000 AS quantity,
		CAST(n * 104729 %% 1000003 AS DOUBLE) / 4 AS price, 'note ' || (n * 31 %% 50021) AS note
		FROM generate_series(CAST(%d AS BIGINT), %d, %d) AS n`, perPartition, salt, first, last, step)
}

// lakePeers has the peers of each format. deltalake reads through pyarrow, and deltalake-sql through DataFusion.
var lakePeers = map[string][]string{"delta": {"deltalake", "deltalake-sql"}, "iceberg": {"pyiceberg"}}

func lakesSuite() Suite {
	return Suite{
		Name: "lakes", About: "Delta and Iceberg: lookups, scans and an upsert, and TPC-H for each --data folder",
		Repeats: 3, Cases: lakeCases,
	}
}

func lakeCases(ctx context.Context, env *Env) (cases []Case, err error) {
	var datasets []tpchData
	if len(env.Data) > 0 {
		datasets, err = tpchDatasets(ctx, env)
		if err != nil {
			return nil, err
		}
	}
	if err := env.measureStartUp(ctx); err != nil {
		return nil, err
	}
	hasPeers := exec.CommandContext(ctx, env.Python, "-c", "import deltalake, pyiceberg").Run() == nil
	for _, format := range []string{"delta", "iceberg"} {
		l := lakeBench{Env: env, format: format}
		if hasPeers {
			l.peers = lakePeers[format]
		}
		cases = append(append(cases, l.manyFilesCases()...), l.largeTableCases(hasPeers)...)
		for _, data := range datasets {
			cases = append(cases, l.tpchCases(data)...)
		}
	}
	return cases, nil
}

// lakeBench makes the cases of one format.
type lakeBench struct {
	*Env
	format string
	peers  []string
}

func (l lakeBench) scaled(n int) int { return max(int(float64(n)*l.Scale), 1) }

// writing returns a contender that writes the rows of a query, with more options in YAML.
func (l lakeBench) writing(query, target, format, options string) Contender {
	return Contender{Name: "wayang", Run: func(ctx context.Context) (Sample, Output, error) {
		file := filepath.Join(l.Scratch, "write.yaml")
		const pipeline = "version: 1\ndatasets:\n  rows:\n    - %s\n    - write: {path: %q, format: %s, %s}\n"
		if err := os.WriteFile(file, fmt.Appendf(nil, pipeline, query, target, format, options), 0o600); err != nil {
			return Sample{}, nil, err
		}
		return l.Wayang("wayang", "run", file).Run(ctx)
	}}
}

func sqlStep(query string) string { return fmt.Sprintf("sql: %q", query) }
func readStep(file string) string { return fmt.Sprintf("read: %q", file) }

// after returns the cases with a setup that runs once, off the clock, and only if one of them does.
func after(setup Contender, cases ...Case) []Case {
	var once sync.Once
	var failure error
	for _, c := range cases {
		subject := c.Contenders[0]
		c.Contenders[0].Run = func(ctx context.Context) (Sample, Output, error) {
			once.Do(func() { _, _, failure = setup.Run(ctx) })
			if failure != nil {
				return Sample{}, nil, failure
			}
			return measure(ctx, subject)
		}
	}
	return cases
}

func (l lakeBench) peer(name string, arguments ...string) Contender {
	return l.script(name, lakePeerScript, append([]string{name}, arguments...)...)
}

// readCase sums up a table, or with a filter its rows that have a value in a column.
func (l lakeBench) readCase(name, table string, filter ...string) Case {
	query := lakeSummary + quote(table)
	if len(filter) > 0 {
		query += " WHERE " + filter[0] + " = " + filter[1]
	}
	contenders := []Contender{l.started(l.Wayang("wayang", "sql", query))}
	for _, peer := range l.peers {
		contenders = append(contenders, l.peer(peer, append([]string{"read", table}, filter...)...))
	}
	return Case{Name: path.Join(l.format, name), Contenders: contenders}
}

// manyFilesCases read a table of 10,000 files, which 20 commits have added.
func (l lakeBench) manyFilesCases() []Case {
	const commits, fileRows = 20, 100
	table, commitRows := filepath.Join(l.Scratch, l.format+"-files"), l.scaled(10_000/commits)*fileRows
	var appends []Contender
	for i := range commits {
		rows := lakeRows(i*commitRows, (i+1)*commitRows-1, 1, fileRows, 0)
		appends = append(appends, l.writing(sqlStep(rows), table, l.format, "mode: append, partition_by: [part]"))
	}
	id := commits * commitRows / 3
	return after(inTurn("setup", appends...),
		l.readCase("lookup-by-partition", table, "part", strconv.Itoa(id/fileRows)),
		l.readCase("lookup-by-statistics", table, "id", strconv.Itoa(id)),
		l.readCase("scan-of-small-files", table))
}

// largeTableCases read a table of 10M rows, and replace every hundredth of them. Only deltalake merges at that size.
func (l lakeBench) largeTableCases(hasPeers bool) []Case {
	const perPartition, step = 1000, 100
	last := l.scaled(10_000_000) - 1
	rows := sqlStep(lakeRows(0, last, 1, perPartition, 0))
	table, changes := filepath.Join(l.Scratch, l.format+"-large"), filepath.Join(l.Scratch, "changes.parquet")
	scan := after(l.writing(rows, table, l.format, ""), l.readCase("scan", table))

	ours, theirs := table+"-ours", table+"-theirs"
	setup := []Contender{
		l.writing(rows, ours, l.format, ""),
		l.writing(sqlStep(lakeRows(0, last, step, perPartition, 1)), changes, "parquet", ""),
	}
	upsert := l.writing(readStep(changes), ours, l.format, "mode: upsert, key: [id]")
	contenders := []Contender{l.summedUp(l.started(upsert), ours)}
	if hasPeers {
		setup = append(setup, l.writing(rows, theirs, "delta", ""))
		contenders = append(contenders, l.summedUp(l.peer("deltalake", "upsert", theirs, changes), theirs))
	}
	merging := Case{Name: path.Join(l.format, "upsert"), Contenders: contenders}
	return append(scan, after(inTurn("setup", setup...), merging)...)
}

// summedUp returns a writer whose answer is the summary of its table, which is computed off the clock.
func (l lakeBench) summedUp(writer Contender, table string) Contender {
	return Contender{Name: writer.Name, Run: func(ctx context.Context) (Sample, Output, error) {
		sample, _, err := measure(ctx, writer)
		if err != nil {
			return Sample{}, nil, err
		}
		_, output, err := l.Wayang("summary", "sql", lakeSummary+quote(table)).Run(ctx)
		return sample, output, err
	}}
}

// tpchCases run TPC-H on lake tables, beside the same rows in plain Parquet files from the same writer.
func (l lakeBench) tpchCases(data tpchData) []Case {
	tables, plain := filepath.Join(l.Scratch, l.format+"-"+data.name), filepath.Join(l.Scratch, "plain-"+data.name)
	var setup []Contender
	for _, name := range tpchTables {
		rows := readStep(data.paths[name])
		setup = append(setup, l.writing(rows, filepath.Join(tables, name), l.format, ""),
			l.writing(rows, filepath.Join(plain, name+".parquet"), "parquet", ""))
	}
	var cases []Case
	for _, q := range tpchQueries() {
		cases = append(cases, Case{Name: path.Join(l.format, data.name, q.name), Contenders: []Contender{
			q.wayang(l.Env, "wayang", []string{"--data=" + tables}),
			q.wayang(l.Env, "parquet", []string{"--data=" + plain}),
		}})
	}
	return after(inTurn("setup", setup...), cases...)
}
