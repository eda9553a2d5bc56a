package bench

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed loads.py
var dltScript string

const (
	loadSchema  = "wayang_bench_loads" // holds the sources; each target's schema has this prefix
	loadSummary = "(SELECT count(*), sum(id), sum(amount), max(updated_at), max(note) FROM %s)"

	// sourceSQL makes a year of orders.
	sourceSQL = `
CREATE TABLE %[1]s AS SELECT n AS id, n * 7919 %% 50000 AS customer_id, (ARRAY['new', 'paid', 'sent'])[1 + n %% 3] AS status,
  (n * 104729 %% 100000 / 100.0)::numeric(12, 2) AS amount, 'note ' || n * 31 %% 50021 AS note,
  now() - interval '366 days' + n * interval '365 days' / %[2]d AS updated_at
FROM generate_series(1::bigint, %[2]d) AS n;
ALTER TABLE %[1]s ADD PRIMARY KEY (id);
CREATE INDEX ON %[1]s (updated_at);
ANALYZE %[1]s`

	// changeSQL changes some orders, whose ids lie a stride apart and end at the latest, and adds as many.
	changeSQL = `
UPDATE %[1]s SET amount = amount + 1, updated_at = now()
WHERE id IN (SELECT (SELECT max(id) FROM %[1]s) - n * %[3]d FROM generate_series(0, %[2]d - 1) AS n);
INSERT INTO %[1]s SELECT (SELECT max(id) FROM %[1]s) + n, n, 'new', 1, 'note', now() FROM generate_series(1, %[2]d) AS n`

	loadPipeline = `version: 1
datasets:
  orders:
    - table: pg.%s
    - incremental: {cursor: updated_at}
    - %s, mode: upsert, key: [id]}
`
)

func loadsSuite() Suite {
	return Suite{
		Name: "loads", About: "incremental loads from PostgreSQL beside dlt: the first, an increment, and a larger target",
		Repeats: 1, Cases: loadCases,
	}
}

// loadBench is the suite's database.
type loadBench struct {
	*Env
	database Platform
	targets  int // how many have been made
}

// loadSource is a table of orders, which is made when it is first needed.
type loadSource struct {
	table string
	rows  int
}

func loadCases(ctx context.Context, env *Env) (cases []Case, err error) {
	at := slices.IndexFunc(env.Platforms, func(p Platform) bool { return strings.HasPrefix(p.URL, "postgres") })
	if at < 0 {
		return nil, errors.New("the suite needs a PostgreSQL --platform in which it may create schemas")
	}
	b := &loadBench{Env: env, database: Platform{Name: "pg", URL: env.Platforms[at].URL}}
	env.cleanUp = b.dropSchemas
	if err := errors.Join(b.dropSchemas(ctx), b.database.exec(ctx, "CREATE SCHEMA "+loadSchema)); err != nil {
		return nil, err
	}
	tools := []string{"wayang"}
	if exec.CommandContext(ctx, env.Python, "-c", "import importlib.metadata as m; m.version('dlt')").Run() == nil {
		tools = append(tools, "dlt")
	}
	rows := max(int(1e6*env.Scale), 200)
	small, large := loadSource{"small", rows}, loadSource{"large", 10 * rows}
	changed := rows / 200 // and as many are added, which makes 1%
	equal, err := ParseCSV(strings.NewReader("equal\ntrue\n"))
	for _, kind := range []string{"postgres", "delta"} {
		first, increment := Case{Name: "first/" + kind}, Case{Name: "increment/" + kind}
		for _, tool := range tools {
			first.Contenders = append(first.Contenders, b.firstLoad(tool, kind, small))
			increment.Contenders = append(increment.Contenders, b.increment(tool, tool, kind, small, changed, true))
		}
		cases = append(cases, first, increment)
		for _, spread := range []string{"recent", "scattered"} {
			cases = append(cases, Case{Name: "growth/" + kind + "-" + spread, Contenders: []Contender{
				b.increment("wayang", "wayang", kind, large, changed, spread == "scattered"),
				b.increment("tenth-size", "wayang", kind, small, changed, spread == "scattered"),
			}})
		}
	}
	for i := range cases {
		cases[i].Want = &equal
	}
	return cases, err
}

func (b *loadBench) dropSchemas(ctx context.Context) error {
	return b.database.exec(ctx, `DO $$ DECLARE s text; BEGIN
  FOR s IN SELECT nspname FROM pg_namespace WHERE starts_with(nspname, '`+loadSchema+`') LOOP
    EXECUTE format('DROP SCHEMA %I CASCADE', s);
  END LOOP;
END $$`)
}

func (s loadSource) name() string { return loadSchema + "." + s.table }

func (b *loadBench) makeSource(ctx context.Context, s loadSource) error {
	return b.database.exec(ctx, fmt.Sprintf("DO $$ BEGIN IF to_regclass('%s') IS NULL THEN %s; END IF; END $$",
		s.name(), fmt.Sprintf(sourceSQL, s.name(), s.rows)))
}

// firstLoad loads all rows into a new target.
func (b *loadBench) firstLoad(tool, kind string, from loadSource) Contender {
	return Contender{Name: tool, Run: func(ctx context.Context) (Sample, Output, error) {
		load, err := b.newLoad(ctx, tool, kind, from)
		if err != nil {
			return Sample{}, nil, err
		}
		return load.Run(ctx)
	}}
}

// increment changes some rows and loads them. Off the clock, it first loads all that its target lacks.
func (b *loadBench) increment(name, tool, kind string, from loadSource, changed int, scattered bool) Contender {
	stride := 1
	if scattered {
		stride = from.rows / changed
	}
	var load Contender
	return Contender{Name: name, Run: func(ctx context.Context) (_ Sample, _ Output, err error) {
		if load.Run == nil {
			load, err = b.newLoad(ctx, tool, kind, from)
		}
		if err == nil {
			_, _, err = load.Run(ctx)
		}
		if err == nil {
			err = b.database.exec(ctx, fmt.Sprintf(changeSQL, from.name(), changed, stride))
		}
		if err != nil {
			return Sample{}, nil, err
		}
		return load.Run(ctx)
	}}
}

// newLoad returns the load into a new target. Its answer is whether the target then equals the source.
func (b *loadBench) newLoad(ctx context.Context, tool, kind string, from loadSource) (Contender, error) {
	b.targets++
	name := fmt.Sprint(loadSchema, "_", b.targets)
	target, step := "pg."+name+".orders", "write_table: {table: pg."+name+".orders"
	if kind != "postgres" {
		target = quote(filepath.Join(b.Scratch, name, "orders"))
		step = "write: {path: " + name + "/orders, format: " + kind
	}
	pipeline := filepath.Join(b.Scratch, name+".yaml")
	err := errors.Join(b.makeSource(ctx, from), b.database.exec(ctx, "CREATE SCHEMA "+name),
		os.WriteFile(pipeline, fmt.Appendf(nil, loadPipeline, from.name(), step), 0o600))
	load := b.Wayang(tool, "run", b.database.flag(), pipeline)
	if tool == "dlt" {
		load = b.dlt(from.table, kind, name)
	}
	query := "SELECT EXISTS (" + fmt.Sprintf(loadSummary+" INTERSECT "+loadSummary, "pg."+from.name(), target) + ") AS equal"
	return Contender{Name: tool, Run: func(ctx context.Context) (Sample, Output, error) {
		sample, _, err := measure(ctx, load)
		return sample, func() (Answer, error) {
			_, answer, err := answerOf(ctx, b.Wayang("the comparison", "sql", b.database.flag(), query), 0)
			return answer, err
		}, err
	}}, err
}

func (b *loadBench) dlt(table, kind, name string) Contender {
	return Contender{Name: "dlt", Run: func(ctx context.Context) (Sample, Output, error) {
		args := []string{"-c", dltScript, b.database.URL, loadSchema, table, kind, name, b.Scratch}
		sample, printed, err := runProcess(ctx, b.Python, args...)
		if err != nil {
			return sample, nil, err
		}
		nanoseconds, err := strconv.ParseInt(strings.TrimSpace(printed), 10, 64)
		sample.Wall = time.Duration(nanoseconds)
		return sample, nil, err
	}}
}
