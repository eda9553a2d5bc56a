package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/wayang/wayang"
)

// Every query of the study has this bound.
const bound, confidence = 0.1, 0.95

// A dataSet is some tables that stay the same, and queries on them. Each trial scrambles them with a seed of its own.
type dataSet struct {
	name    string
	tables  []table
	queries []query
}

type table struct {
	name      string
	rows      int
	columns   string                  // a select list over the row's number i, and u and v, which are uniform from 0 to 1
	scrambles *wayang.ScrambleOptions // nil for a table that is read exactly
}

// A query is SELECT key, aggregates FROM from GROUP BY key ending.
type query struct {
	name       string
	key        string
	aggregates []string
	from       string
	ending     string
	benign     bool // most of its trials must be sampled
}

var (
	uniform     = &wayang.ScrambleOptions{}
	byCustomer  = &wayang.ScrambleOptions{Hash: []string{"customer"}}
	sumAndCount = []string{"sum(x)", "count(*)", "avg(x)"}
)

func facts(columns string) []table { return []table{{"t", 40_000, columns, uniform}} }

var dataSets = []dataSet{
	{"Uniform", facts("i % 4 AS g, 100 * u AS x"), []query{
		{"one sum", "0", []string{"sum(x)"}, "t WHERE g < 2", "", true},
		{"4 groups, 3 aggregates", "g", sumAndCount, "t", "", true},
		{"median, variance", "0", []string{"median(x)", "var_samp(x)"}, "t", "", true},
		{"a sum that cancels", "0", []string{"sum(x - 49)"}, "t", "", false},
	}},
	{"Skewed", facts("floor(3 * v * v)::integer AS g, -ln(1 - u) AS x"), []query{
		{"3 uneven groups, exponential values", "g", sumAndCount, "t", "", true},
		{"HAVING, 4% from a group's count", "g", []string{"count(*)"}, "t", "HAVING count(*) > 9200", false},
		{"the top 2 of the 3", "g", []string{"sum(x)"}, "t", "ORDER BY 2 DESC LIMIT 2", true},
	}},
	{"Heavy-tailed", facts("power(1 - u, -1 / 1.5) AS x, CASE WHEN i % 4000 = 0 THEN 1e-4 ELSE 1 + v END AS y"), []query{
		{"Pareto, shape 1.5", "0", sumAndCount, "t", "", false},
		{"10 rows that a quotient makes huge", "0", []string{"sum(1 / y)"}, "t", "", false},
	}},
	{"Clustered", facts("(i - 1) / 10000 AS g, (1 + (i / 500) % 7) * (1 + u) AS x"), []query{
		{"groups and values in runs", "g", sumAndCount, "t", "", true},
	}},
	{"Rare groups", facts("CASE WHEN i = 7 THEN 9 WHEN i % 1000 = 0 THEN 8 ELSE i % 3 END AS g, 100 * u AS x"), []query{
		{"groups of 1 and 40 rows", "g", sumAndCount, "t", "", true},
		{"a group that a filter leaves 20 rows", "g", sumAndCount, "t WHERE g <> 1 OR x < 0.15", "", false},
	}},
	{"Joins", []table{
		{"t", 40_000, "floor(20000 * v)::integer AS customer, i % 100 AS product, 100 * u AS x", byCustomer},
		{"customers", 20_000, "i - 1 AS customer, i % 2 AS segment", byCustomer},
		{"products", 100, "i - 1 AS product, i % 3 AS kind, 1 + u AS price", nil},
	}, []query{
		{"an exact table", "kind", []string{"sum(x * price)"}, "t JOIN products USING (product)", "", true},
		{"two hashed tables", "segment", sumAndCount, "t JOIN customers USING (customer)", "", true},
		{"distinct keys", "0", []string{"count(DISTINCT customer)"}, "t", "", true},
	}},
}

// write stores the table in a folder.
func (t table) write(ctx context.Context, dir string) error {
	const random = "(row_hash(%d, i) & 9007199254740991) / 9007199254740992::double"
	rows := fmt.Sprintf("SELECT i, "+random+" AS u, "+random+" AS v FROM generate_series(1, %d) s (i)", 1, 2, t.rows)
	return wayang.New().SQL(rows).Select(t.columns).ToFile(filepath.Join(dir, t.name+".parquet")).Run(ctx)
}
