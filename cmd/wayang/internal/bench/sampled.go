package bench

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/postgres"
)

const (
	sampledBound  = 0.05
	metadataBytes = 64 << 20 // a server keeps footers and plans too
)

//go:embed sampled.sql
var dashboardFiles embed.FS

// tpchScrambles has the table of each of the suite's scrambles, and then the key if it is hashed.
var tpchScrambles = [][]string{
	{"lineitem"}, {"lineitem", "l_orderkey"}, {"orders", "o_orderkey"}, {"orders", "o_custkey"}, {"customer", "c_custkey"},
}

// notices is what became of the bound of each case, by its name.
type notices map[string]wayang.Sampling

func sampledSuite() Suite {
	seen := notices{}
	return Suite{
		Name: "sampled", About: "TPC-H within 5% from scrambles, against exact answers in the same running process",
		Repeats: 3, Cases: seen.cases, Verdict: seen.verdict,
	}
}

func (seen notices) cases(ctx context.Context, env *Env) ([]Case, error) {
	datasets, err := tpchDatasets(ctx, env)
	if err != nil {
		return nil, err
	}
	dashboard, err := readQueries(dashboardFiles)
	if err != nil {
		return nil, err
	}
	var sites []*site
	env.cleanUp = func(ctx context.Context) (err error) {
		for _, s := range sites {
			err = errors.Join(err, s.close(ctx))
		}
		return err
	}
	folder := cmp.Or(env.Scrambles, filepath.Join(env.Scratch, "scrambles"))
	for _, data := range datasets {
		sites = append(sites, &site{name: path.Join(data.name, "files"), dir: data.dir, place: folder})
		if data.database != nil {
			sites = append(sites, &site{name: path.Join(data.name, "postgres"), database: data.database},
				&site{name: path.Join(data.name, "postgres-and-folder"), database: data.database, place: folder})
		}
	}
	var cases []Case
	for _, s := range sites {
		cases = append(cases, s.makingCase(env))
		for _, q := range tpchQueries() {
			cases = append(cases, s.queryCase(env, seen, path.Join("tpch", q.name), q.text))
		}
		for _, q := range dashboard {
			cases = append(cases, s.queryCase(env, seen, path.Join("dashboard", path.Base(q.name)), q.text))
		}
	}
	return cases, nil
}

// site is TPC-H's tables, in files or in a database, with a place for their scrambles. It is set up by the first run of
// a case, which is not timed.
type site struct {
	name     string
	dir      string
	database *Platform
	place    string // if it is empty, the scrambles go in a schema of their own

	wc        *wayang.Context
	schema    string
	scrambled bool
}

func (s *site) open(ctx context.Context, env *Env) error {
	if s.wc != nil {
		return nil
	}
	s.wc = wayang.New(wayang.WithOpener(postgres.Open, "postgres", "postgresql"), wayang.WithScrambles(s.place),
		wayang.WithMetadataCache(metadataBytes))
	if env.Memory > 0 {
		s.wc = s.wc.With(wayang.WithMemory(env.Memory))
	}
	if s.database == nil {
		s.wc.AddFolder(s.dir)
		return nil
	}
	err := s.wc.Connect(s.database.Name, s.database.URL)
	if err != nil || s.place != "" {
		return err
	}
	s.schema = "wayang_bench_" + strings.ToLower(rand.Text())
	s.wc = s.wc.With(wayang.WithScrambles(s.database.Name + "." + s.schema))
	return s.database.exec(ctx, "CREATE SCHEMA "+s.schema)
}

func (s *site) close(ctx context.Context) error {
	if s.wc == nil {
		return nil
	}
	err := s.wc.Close()
	if s.schema != "" {
		err = errors.Join(err, s.database.exec(ctx, "DROP SCHEMA IF EXISTS "+s.schema+" CASCADE"))
	}
	return err
}

// scramble makes the scrambles that the place lacks.
func (s *site) scramble(ctx context.Context, env *Env) error {
	if err := s.open(ctx, env); err != nil || s.scrambled {
		return err
	}
	for _, wanted := range tpchScrambles {
		table, key := wanted[0], wanted[1:]
		existing, err := s.wc.Scrambles(ctx, table)
		serves := func(made wayang.Scramble) bool { return made.Stale == "" && slices.Equal(made.Columns, key) }
		if err == nil && !slices.ContainsFunc(existing, serves) {
			_, err = s.wc.CreateScramble(ctx, table, wayang.ScrambleOptions{Hash: key})
		}
		if err != nil {
			return err
		}
	}
	s.scrambled = true
	return nil
}

func (s *site) queryCase(env *Env, seen notices, name, text string) Case {
	name = path.Join(s.name, name)
	within := func(contender string, bound float64) Contender {
		return Contender{Name: contender, Run: func(ctx context.Context) (Sample, Output, error) {
			if err := s.scramble(ctx, env); err != nil {
				return Sample{}, nil, err
			}
			note := func(sampling wayang.Sampling) { seen[name] = sampling }
			wc := s.wc.With(wayang.WithErrorBound(bound, 0), wayang.WithSampling(note))
			var printed bytes.Buffer
			start := time.Now()
			err := wc.SQL(text).ToWriter(&printed, "csv").Run(ctx)
			return Sample{Wall: time.Since(start)}, func() (Answer, error) {
				answer, err := ParseCSV(&printed)
				if seen[name].Sampled {
					answer.Bound = bound
				}
				return answer, err
			}, err
		}}
	}
	return Case{Name: name, Contenders: []Contender{within("sampled", sampledBound), within("exact", 0)}}
}

// makingCase compares making lineitem's scramble with copying the table to the same kind of place.
func (s *site) makingCase(env *Env) Case {
	scratch := filepath.Join(env.Scratch, "made")
	timed := func(name string, work func(context.Context, *wayang.Context) error) Contender {
		return Contender{Name: name, Run: func(ctx context.Context) (Sample, Output, error) {
			if err := s.open(ctx, env); err != nil {
				return Sample{}, nil, err
			}
			wc := s.wc
			if s.schema == "" {
				wc = wc.With(wayang.WithScrambles(scratch))
			}
			start := time.Now()
			err := work(ctx, wc)
			sample := Sample{Wall: time.Since(start)}
			if s.schema != "" {
				err = errors.Join(err, s.database.exec(ctx, "DROP TABLE IF EXISTS "+s.schema+".copy"))
			}
			return sample, func() (Answer, error) { return Answer{}, nil }, errors.Join(err, os.RemoveAll(scratch))
		}}
	}
	scramble := timed("scramble", func(ctx context.Context, wc *wayang.Context) error {
		_, err := wc.CreateScramble(ctx, "lineitem", wayang.ScrambleOptions{})
		return err
	})
	copied := timed("copy", func(ctx context.Context, wc *wayang.Context) error {
		rows := wc.SQL(readLineitem)
		if s.schema != "" {
			return rows.ToTable(s.database.Name+"."+s.schema+".copy", wayang.Create).Run(ctx)
		}
		return rows.ToFile(filepath.Join(scratch, "copy.parquet")).Run(ctx)
	})
	return Case{Name: path.Join(s.name, "make", "lineitem"), Contenders: []Contender{scramble, copied}}
}

// verdict gives, for each folder of queries, the speed of those that were sampled and the cost of those that were not.
func (seen notices) verdict(results []Result) (lines []string) {
	results = slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return !lo.HasKey(seen, r.Name) })
	for _, folder := range lo.PartitionBy(results, func(r Result) string { return path.Dir(r.Name) }) {
		var sampled []string
		var logSum, slowest float64
		slowestName := ""
		for _, r := range folder {
			ratio, notice := r.ratioTo(r.Timings[1]), seen[r.Name]
			if notice.Sampled {
				sampled = append(sampled, fmt.Sprintf("%s %.1f× from %.2g%%", path.Base(r.Name), 1/ratio, 100*notice.Share()))
				logSum -= math.Log(ratio)
			} else if ratio > slowest {
				slowest, slowestName = ratio, path.Base(r.Name)
			}
		}
		line := fmt.Sprintf("%s: %d of %d sampled", path.Dir(folder[0].Name), len(sampled), len(folder))
		if len(sampled) > 0 {
			line += fmt.Sprintf(", at a geometric mean of %.1f× the exact speed (%s)",
				math.Exp(logSum/float64(len(sampled))), strings.Join(sampled, ", "))
		}
		if slowestName != "" {
			line += fmt.Sprintf("; the others take at most %.2f× the exact time (%s)", slowest, slowestName)
		}
		lines = append(lines, line)
	}
	return lines
}

// checkWithinBound pairs the rows by the columns that have the same values in both answers, which are the groups' keys.
func (a Answer) checkWithinBound(want Answer) error {
	if len(a.Rows) == 0 {
		return nil
	}
	sortedColumn := func(rows [][]string, column int) []string {
		return slices.Sorted(slices.Values(lo.Map(rows, func(row []string, _ int) string { return row[column] })))
	}
	keys := lo.Filter(lo.Range(len(a.Rows[0])), func(column, _ int) bool {
		return slices.Equal(sortedColumn(a.Rows, column), sortedColumn(want.Rows, column))
	})
	byKeys := func(x, y []string) int {
		return slices.CompareFunc(keys, keys, func(column, _ int) int { return strings.Compare(x[column], y[column]) })
	}
	got, wanted := slices.SortedFunc(slices.Values(a.Rows), byKeys), slices.SortedFunc(slices.Values(want.Rows), byKeys)
	isWithin := func(x, y string) bool {
		estimate, isNumber := number(x)
		exact, _ := number(y)
		return x == y || isNumber && math.Abs(estimate-exact) <= a.Bound*math.Abs(exact)
	}
	for i := range got {
		if byKeys(got[i], wanted[i]) != 0 || !slices.EqualFunc(got[i], wanted[i], isWithin) {
			return fmt.Errorf("the row %q is not within %g%% of %q", got[i], 100*a.Bound, wanted[i])
		}
	}
	return nil
}
