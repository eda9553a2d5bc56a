package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wayang/wayang/cmd/wayang/internal/bench/shapes"
	"github.com/wayang/wayang/pipelines/everyday"
)

func everydaySuite() Suite {
	return Suite{
		Name: "everyday", About: "queries over logs, time series, JSON, wide tables and skewed keys, in others' files",
		Repeats: 3, Cases: everydayCases, Verdict: worstRatios,
	}
}

func everydayCases(ctx context.Context, env *Env) ([]Case, error) {
	queries, err := readQueries(everyday.Files)
	if err != nil {
		return nil, err
	}
	return casesOnEverydayTables(ctx, env, queries)
}

func freshSuite() Suite {
	return Suite{
		Name: "fresh", About: "300 queries that a generator draws from --seed, over the tables of everyday",
		Repeats: 1, Cases: freshCases, Verdict: worstRatios,
	}
}

func freshCases(ctx context.Context, env *Env) ([]Case, error) {
	queries := make([]query, 300)
	for i := range queries {
		seed := env.Seed + uint64(i)
		shape, text := shapes.Draw(seed)
		queries[i] = query{name: fmt.Sprintf("%d-%s", seed, shape), text: text}
	}
	cases, err := casesOnEverydayTables(ctx, env, queries)
	for i := range cases {
		cases[i].Text = queries[i].text
	}
	return cases, err
}

// casesOnEverydayTables makes the tables, unless --data names a folder that an earlier run made.
func casesOnEverydayTables(ctx context.Context, env *Env, queries []query) ([]Case, error) {
	dir := filepath.Join(env.Scratch, "everyday")
	if len(env.Data) > 0 {
		dir = env.Data[0]
	}
	_, err := os.Stat(dir)
	if errors.Is(err, os.ErrNotExist) {
		err = makeEverydayTables(ctx, env, dir)
	}
	if err != nil {
		return nil, err
	}
	return casesOnFiles(ctx, env, dir, queries)
}

func makeEverydayTables(ctx context.Context, env *Env, dir string) error {
	script, err := everyday.Files.ReadFile("make.py")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	_, _, err = runProcess(ctx, env.Python, "-c", string(script), dir, fmt.Sprint(env.Scale))
	if err != nil {
		err = fmt.Errorf("making the tables needs Java, and a python3 with duckdb, pyarrow and pyspark: %w", err)
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}
