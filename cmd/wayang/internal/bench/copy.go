package bench

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
)

const (
	copiedTable = "wayang_bench_copy"
	copySummary = `SELECT count(*), sum(l_orderkey), sum(l_extendedprice), max(l_shipdate), max(l_comment),
		min(trim(l_shipmode)) FROM `
)

func copySuite() Suite {
	return Suite{
		Name: "copy", About: "lineitem from a database to Parquet, and from Parquet to a new table",
		Repeats: 3, Cases: copyCases,
	}
}

func copyCases(ctx context.Context, env *Env) ([]Case, error) {
	datasets, err := tpchDatasets(ctx, env)
	if err != nil {
		return nil, err
	}
	var cases []Case
	for _, data := range datasets {
		if data.database == nil {
			return nil, errors.New("each --data folder needs a PostgreSQL or MySQL --platform that holds its tables")
		}
		cases = append(cases, exportCase(env, data), importCase(env, data))
	}
	return cases, nil
}

func exportCase(env *Env, data tpchData) Case {
	file := quote(filepath.Join(env.Scratch, "lineitem.parquet"))
	statement := "COPY (SELECT * FROM db.lineitem) TO " + file
	contenders := copyContenders(env, data, statement, file, func(context.Context) error { return nil })
	return Case{Name: path.Join(data.name, data.database.engine()+"-to-parquet"), Contenders: contenders}
}

func importCase(env *Env, data tpchData) Case {
	drop := func(ctx context.Context) error { return data.database.exec(ctx, "DROP TABLE "+copiedTable) }
	statement := fmt.Sprintf("CREATE TABLE db.%s AS SELECT * FROM %s", copiedTable, quote(data.paths["lineitem"]))
	contenders := copyContenders(env, data, statement, "db."+copiedTable, drop)
	return Case{Name: path.Join(data.name, "parquet-to-"+data.database.engine()), Contenders: contenders}
}

// copyContenders run a statement that makes a copy. Off the clock, each then sums the copy up and removes it.
func copyContenders(env *Env, data tpchData, statement, copied string, remove func(context.Context) error) []Contender {
	database := Platform{Name: "db", URL: data.database.URL}
	contenders := []Contender{env.Wayang("wayang", "sql", database.flag(), statement)}
	if env.scannerOf(data.database) != "" {
		contenders = env.besideDuckDB(contenders[0], env.attach(data), statement)
	}
	summary := env.Wayang("summary", "sql", database.flag(), copySummary+copied)
	for i, contender := range contenders {
		contenders[i].Run = func(ctx context.Context) (Sample, Output, error) {
			sample, _, err := measure(ctx, contender)
			if err != nil {
				return Sample{}, nil, err
			}
			_, output, err := summary.Run(ctx)
			return sample, output, errors.Join(err, remove(ctx))
		}
	}
	return contenders
}
