package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/files"
)

// query is a statement that both Wayang and DuckDB run.
type query struct {
	name, text string
	peerText   string // DuckDB's spelling, where that differs
}

func (q query) wayang(env *Env, name string, flags []string, more ...string) Contender {
	return env.Wayang(name, "sql", slices.Concat(flags, more, []string{"--escape-formulas=false", "--", q.text})...)
}

// duckDB returns the DuckDB CLI running the query over files.
func (q query) duckDB(env *Env, paths map[string]string) Contender {
	return env.duckDB(q.views(paths) + q.text)
}

var (
	endOfStatement = regexp.MustCompile(`(?m);\s*$`)
	onlyComments   = regexp.MustCompile(`^(\s|--.*)*$`)
	nameComment    = regexp.MustCompile(`(?m)^-- name: (\S+)$`)
)

// readQueries returns the statements of the .sql files in a folder. A statement is named FILE/NAME if it has a line
// "-- name: NAME". Otherwise it is named after its file, with a number if the file has several. What follows a line
// "-- duckdb:" is DuckDB's spelling.
func readQueries(folder fs.FS) ([]query, error) {
	names, _ := fs.Glob(folder, "*.sql") // the pattern is well formed
	var queries []query
	for _, file := range names {
		text, err := fs.ReadFile(folder, file)
		if err != nil {
			return nil, err
		}
		statements := slices.DeleteFunc(endOfStatement.Split(string(text), -1), onlyComments.MatchString)
		for i, statement := range statements {
			q := query{name: strings.TrimSuffix(file, ".sql")}
			q.text, q.peerText, _ = strings.Cut(statement, "-- duckdb:")
			match := nameComment.FindStringSubmatch(statement)
			if match != nil {
				q.name = path.Join(q.name, match[1])
			} else if len(statements) > 1 {
				q.name += fmt.Sprintf("-%d", i+1)
			}
			queries = append(queries, q)
		}
	}
	return queries, nil
}

// casesOnFiles returns a case for each query over the tables of a folder, on go beside DuckDB.
func casesOnFiles(ctx context.Context, env *Env, dir string, queries []query) ([]Case, error) {
	paths, err := new(files.System).Folder(ctx, dir)
	if err != nil {
		return nil, err
	}
	return lo.Map(queries, func(q query, _ int) Case {
		ours := q.wayang(env, "wayang", []string{"--data=" + dir, "--on=go"})
		return Case{Name: q.name, Contenders: env.besideDuckDB(ours, q.views(paths), cmp.Or(q.peerText, q.text))}
	}), nil
}

// worstRatios sums up all the cases that have a peer, and lists those that lose most to it.
func worstRatios(results []Result) []string {
	const listed = 10
	paired := lo.Filter(results, func(r Result, _ int) bool { return len(r.Timings) > 1 })
	if len(paired) == 0 {
		return nil
	}
	loss := func(r Result) float64 { return r.ratioTo(r.Timings[1]) }
	slices.SortFunc(paired, func(a, b Result) int { return cmp.Compare(loss(b), loss(a)) })
	summary := strings.TrimSpace(comparison(paired, paired[0].Timings[1].Name))
	lines := []string{fmt.Sprintf("%d cases, %s", len(paired), summary)}
	for _, result := range paired[:min(listed, len(paired))] {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%.2f× %s\n%s", loss(result), result.Name, result.Text)))
	}
	return lines
}

func tpcdsSuite() Suite {
	return Suite{
		Name: "tpcds", About: "the TPC-DS queries, or any others, of a --queries folder over the tables of --data",
		Repeats: 3, Cases: tpcdsCases, Verdict: worstRatios,
	}
}

func tpcdsCases(ctx context.Context, env *Env) ([]Case, error) {
	if len(env.Data) != 1 || env.Queries == "" {
		return nil, errors.New("TPC-DS needs a --queries folder of .sql files, and one --data folder, which this makes:\n" +
			"  pipx run tpcgen-cli==4.0.0 tpcds parquet --scale-factor 1 --output-dir ds1")
	}
	queries, err := readQueries(os.DirFS(env.Queries))
	if err != nil {
		return nil, err
	}
	if len(queries) == 0 {
		return nil, fmt.Errorf("%s has no .sql file", env.Queries)
	}
	return casesOnFiles(ctx, env, env.Data[0], queries)
}
