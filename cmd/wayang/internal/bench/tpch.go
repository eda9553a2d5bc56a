package bench

import (
	"context"
	"fmt"
	"path"

	"github.com/samber/lo"
)

func tpchSuite() Suite {
	return Suite{
		Name: "tpch", About: "the 22 TPC-H queries: on files, in PostgreSQL, split between files and a database, and on Spark",
		Repeats: 5, Cases: tpchCases,
	}
}

func tpchCases(ctx context.Context, env *Env) ([]Case, error) {
	datasets, err := tpchDatasets(ctx, env)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, data := range datasets {
		layouts := []layout{allInFiles}
		switch {
		case data.database == nil:
		case data.database.isMySQL():
			layouts = append(layouts, factsInMySQL)
		default:
			layouts = append(layouts, allInPostgres, factsInPostgres, factsInFiles)
		}
		for _, l := range layouts {
			flags, err := data.flags(env, l)
			if err != nil {
				return nil, err
			}
			for _, q := range tpchQueries() {
				contenders := tpchContenders(env, data, l, flags, q)
				cases = append(cases, Case{Name: path.Join(data.name, l.name, q.name), Contenders: contenders})
			}
		}
		cases = append(cases, sparkCases(env, data)...)
	}
	return cases, nil
}

func tpchContenders(env *Env, data tpchData, l layout, flags []string, q query) []Contender {
	switch l.name {
	case allInFiles.name:
		return env.besideDuckDB(q.wayang(env, "wayang", flags, "--on=go"), q.views(data.paths), q.text)
	case allInPostgres.name:
		return installed(q.wayang(env, "wayang", flags, "--on="+data.database.Name), env.psql(*data.database, q.text))
	}
	ours := q.wayang(env, "wayang", flags)
	if env.scannerOf(data.database) == "" {
		return installed(ours, q.duckDB(env, data.paths).As(Witness))
	}
	setup := env.attach(data) + q.views(lo.PickByKeys(data.paths, l.inFiles))
	for _, table := range lo.Without(tpchTables, l.inFiles...) {
		setup += fmt.Sprintf("CREATE VIEW %[1]s AS FROM db.%[1]s;\n", table)
	}
	return env.besideDuckDB(ours, setup, q.text)
}
