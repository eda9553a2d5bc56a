package optimizer_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/pipelines/tpch"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local"
	"github.com/wayang/wayang/platforms/postgres"
)

var (
	tpchRows = map[string]float64{
		"region": 5, "nation": 25, "supplier": 1e4, "customer": 15e4, "part": 2e5, "partsupp": 8e5, "orders": 15e5, "lineitem": 6e6,
	}
	tpchKeys = map[string]string{
		"regionkey": "region", "nationkey": "nation", "suppkey": "supplier", "custkey": "customer", "partkey": "part", "orderkey": "orders",
	}
)

func tpchStatistics(table *operators.Table) *platforms.Statistics {
	statistics := &platforms.Statistics{Rows: tpchRows[table.Name]}
	for _, field := range table.Fields {
		_, name, _ := strings.Cut(field.Name, "_")
		column := platforms.ColumnStatistics{Distinct: 25}
		if owner, isKey := tpchKeys[name]; isKey {
			column = platforms.ColumnStatistics{Distinct: tpchRows[owner], Indexed: table.Platform != platforms.Go}
		}
		statistics.Columns = append(statistics.Columns, column)
	}
	return statistics
}

// emptyTPCH is a real PostgreSQL whose empty tables claim to be at scale 1, with no round trip.
type emptyTPCH struct {
	platforms.Platform
	platforms.Catalog
}

func (emptyTPCH) Statistics(_ context.Context, table *operators.Table) (*platforms.Statistics, error) {
	return tpchStatistics(table), nil
}

// tpchLayout finds some tables on go, and the others in the database.
type tpchLayout struct {
	db      emptyTPCH
	schema  string
	inFiles []string
}

func (l tpchLayout) Table(ctx context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	table, err := l.db.Table(ctx, platforms.TableName{Schema: l.schema, Name: name[0].Name})
	if err == nil && slices.Contains(l.inFiles, table.Name) {
		table = &operators.Table{Platform: platforms.Go, Name: table.Name, Fields: table.Fields}
		table.Handle = tpchStatistics(table)
	}
	return compiler.Entry{Table: table}, err
}

// BenchmarkTPCH times all the planning before a query's first stage starts.
func BenchmarkTPCH(b *testing.B) {
	read := func(name string) string { return string(lo.Must(tpch.Files.ReadFile(name))) }
	schema := pgtest.NewSchema(b)
	schema.Exec(b, read("postgres/tables.sql"))
	server := lo.Must(postgres.Open("db", schema.URL+"&parallel_reads=2"))
	defer server.Close()
	db := emptyTPCH{server, server.(platforms.Catalog)}
	options := optimizer.Options{Platforms: []platforms.Platform{paper{profile: local.New().Profile()}, db}}
	for name, inFiles := range map[string][]string{
		"files": lo.Keys(tpchRows), "postgres": nil, "facts-in-postgres": lo.Without(lo.Keys(tpchRows), "orders", "lineitem"),
	} {
		binder := &sql.Binder{Catalog: tpchLayout{db, schema.Name, inFiles}}
		for q := 1; q <= 22; q++ {
			b.Run(fmt.Sprintf("%s/q%02d", name, q), func(b *testing.B) {
				relation := lo.Must(binder.Query(b.Context(), compiler.Source{Text: read(fmt.Sprintf("q%02d.sql", q))}))
				roots := []operators.Node{&operators.Output{Input: relation.Node, Cols: relation.Columns()}}
				timePlanning(b, roots, options)
			})
		}
	}
}
