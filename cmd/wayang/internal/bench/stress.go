package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wayang/wayang/pipelines/stress"
)

func stressSuite() Suite {
	return Suite{
		Name: "stress", About: "large groupings, sorts, windows and skewed joins: 20M rows at --scale 1",
		Repeats: 3, Cases: stressCases,
	}
}

func stressCases(ctx context.Context, env *Env) ([]Case, error) {
	const rowsAtScale1, fewestRows = 20e6, 2000
	dir := filepath.Join(env.Scratch, "stress")
	if err := os.CopyFS(dir, stress.Files); err != nil {
		return nil, err
	}
	rows := fmt.Sprintf("--set=rows=%d", max(int(rowsAtScale1*env.Scale), fewestRows))
	if _, _, err := env.Wayang("make", "run", rows, filepath.Join(dir, "data", "make.yaml")).Run(ctx); err != nil {
		return nil, err
	}
	queries, err := readQueries(stress.Files)
	if err != nil {
		return nil, err
	}
	for i := range queries {
		queries[i].name = fmt.Sprintf("scale%v/%s", env.Scale, queries[i].name)
	}
	return casesOnFiles(ctx, env, filepath.Join(dir, "data", "out"), queries)
}
