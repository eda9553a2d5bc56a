package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/samber/lo"

	"github.com/wayang/wayang/platforms"
)

const exportName = "export+duckdb"

func placementSuite() Suite {
	return Suite{
		Name: "placement", About: "the optimizer's plan against each forced placement, on TPC-H in files and PostgreSQL",
		Repeats: 3, Cases: placementCases, Verdict: placementVerdict,
	}
}

func placementCases(ctx context.Context, env *Env) ([]Case, error) {
	env.cleanUp = env.dropCopies
	if env.Queries != "" {
		return placementsOfQueries(ctx, env)
	}
	datasets, err := tpchDatasets(ctx, env)
	if err != nil {
		return nil, err
	}
	clusters := lo.Filter(env.Platforms, func(p Platform, _ int) bool { return p.isCluster() })
	var cases []Case
	for _, data := range datasets {
		var spreads []spread
		if data.database != nil {
			if spreads, err = tpchSpreads(ctx, env, data); err != nil {
				return nil, err
			}
		}
		if len(clusters) > 0 {
			spreads = slices.Insert(spreads, 0, spread{layout: allInFiles})
		}
		if spreads == nil {
			return nil, errors.New("each --data folder needs as a --platform a cluster, or a PostgreSQL with the " +
				"same tables, which wayang bench load makes")
		}
		for _, s := range spreads {
			more, err := placementsIn(env, data, s, clusters, tpchQueries())
			if err != nil {
				return nil, err
			}
			cases = append(cases, more...)
		}
	}
	return cases, nil
}

// placementsOfQueries returns the cases for the queries of a folder, such as TPC-DS's.
func placementsOfQueries(ctx context.Context, env *Env) ([]Case, error) {
	clusters, databases := lo.FilterReject(env.Platforms, func(p Platform, _ int) bool { return p.isCluster() })
	if len(env.Data) != 1 || len(databases) != 1 {
		return nil, errors.New("--queries needs one --data folder, and one PostgreSQL --platform in which it may create a schema")
	}
	queries, err := readQueries(os.DirFS(env.Queries))
	if err != nil {
		return nil, err
	}
	data, s, err := largeInPostgres(ctx, env, env.Data[0], databases[0])
	if err != nil {
		return nil, err
	}
	return placementsIn(env, data, s, clusters, queries)
}

func placementsIn(env *Env, data tpchData, s spread, clusters []Platform, queries []query) ([]Case, error) {
	dir, err := data.folderOf(env, s.layout)
	if err != nil {
		return nil, err
	}
	flags := []string{"--data=" + dir}
	type forced struct{ name, flag string }
	rivals := []forced{{"on-go", "--on=go"}}
	for _, database := range s.databases {
		engine, _, _ := strings.Cut(strings.Replace(database.URL, "postgresql", "postgres", 1), ":")
		flags = append(flags, database.flag())
		rivals = append(rivals, forced{"on-" + engine, "--on=" + database.Name})
	}
	if len(s.databases) > 0 {
		pins, err := writePins(env.Scratch, s.databases)
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, forced{"pinned", "--config=" + pins})
	}
	for _, cluster := range clusters {
		flags = append(flags, cluster.flag())
		rivals = append(rivals, forced{"on-" + cluster.Name, "--on=" + cluster.Name})
	}
	var cases []Case
	prepared := s.preparing()
	for _, q := range queries {
		contenders := []Contender{prepared(q.wayang(env, "chosen", flags))}
		for _, rival := range rivals {
			contenders = append(contenders, q.wayang(env, rival.name, flags, rival.flag).As(Rival))
		}
		contenders = append(contenders, q.duckDB(env, data.paths).As(Witness))
		if s.name == factsInPostgres.name && q.name == "q05" {
			contenders = append(contenders, exportThenDuckDB(env, data, q))
		}
		cases = append(cases, Case{Name: path.Join(data.name, s.name, q.name), Contenders: installed(contenders...)})
	}
	return cases, nil
}

// writePins writes a configuration under which some databases filter rows and pick columns, and do nothing else.
func writePins(dir string, databases []Platform) (file string, err error) {
	const forbidding = 1e13
	costs := platforms.Costs{platforms.FilterWork: {}, platforms.ProjectWork: {PerValue: forbidding}}
	allowed := []platforms.Work{platforms.Startup, platforms.ScanWork, platforms.FetchWork, platforms.FilterWork, platforms.ProjectWork}
	for _, work := range lo.Without(platforms.Works(), allowed...) {
		costs[work] = platforms.Rate{Fixed: forbidding}
	}
	byName := lo.SliceToMap(databases, func(p Platform) (string, platforms.Costs) { return p.Name, costs })
	text, err := yaml.Marshal(map[string]any{"costs": byName})
	if err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(dir, "pins"); err != nil {
		return "", err
	}
	file = filepath.Join(dir, "config.yaml")
	return file, os.WriteFile(file, text, 0o600)
}

// exportThenDuckDB is how the job is done without a tool that reads both sides.
func exportThenDuckDB(env *Env, data tpchData, q query) Contender {
	paths := maps.Clone(data.paths)
	var steps []Contender
	for _, table := range tpchFacts {
		paths[table] = filepath.Join(env.Scratch, table+".csv")
		steps = append(steps, env.psql(*data.database, "COPY "+table+" TO STDOUT (FORMAT csv, HEADER)", "--output", paths[table]))
	}
	return inTurn(exportName, append(steps, q.duckDB(env, paths))...)
}

func placementVerdict(results []Result) []string {
	const near, slack, far, ahead = 1.2, 50 * time.Millisecond, 2, 1.5
	var missed, beyond, winners, exports []string
	for _, result := range results {
		chosen, best := result.Timings[0].Median(), time.Duration(0)
		for _, other := range result.Timings[1:] {
			if other.Name == exportName {
				exports = append(exports, fmt.Sprintf("%s is %.1f× as fast as %s", result.Name, ratio(other.Median(), chosen), exportName))
			} else {
				best = min(cmp.Or(best, other.Median()), other.Median())
			}
		}
		noted := fmt.Sprintf("%s (%.2f×)", result.Name, ratio(chosen, best))
		if ratio(chosen-slack, best) > near {
			missed = append(missed, noted)
		}
		if ratio(chosen-slack, best) > far {
			beyond = append(beyond, noted)
		}
		if ratio(best, chosen) >= ahead {
			winners = append(winners, result.Name)
		}
	}
	within := len(results) - len(missed)
	return slices.Concat([]string{
		fmt.Sprintf("within %v× plus %v of the best other placement: %d of %d cases (%.0f%%)",
			near, slack, within, len(results), 100*float64(within)/float64(len(results))),
		fmt.Sprintf("not within that: %d %v", len(missed), missed),
		fmt.Sprintf("beyond %v× plus %v: %d %v", far, slack, len(beyond), beyond),
		fmt.Sprintf("at least %v× as fast as every other placement: %d %v", ahead, len(winners), winners),
	}, exports)
}
