package wayang_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/postgres"
)

// sampledTables are select lists over a row's number i, and u and v, which are uniform from 0 to 1.
var sampledTables = []struct {
	name    string
	rows    int
	columns string
}{
	{"sales", 120_000, `i AS id, ['north', 'south', 'east'][1 + i % 3] AS region, (i % 3)::integer AS zone,
		floor(30000 * v)::integer AS customer, (i % 50)::integer AS product, (100 * u)::decimal(9, 2) AS amount,
		(1 + i % 7)::integer AS quantity, 1e6 + u AS level, CASE WHEN i % 2 = 0 THEN u END AS half,
		CASE WHEN i = 5 THEN 'one' WHEN i % 2 = 0 THEN 'web' ELSE 'shop' END AS channel, floor(4 * u * u)::integer AS grade,
		TIMESTAMP '2026-01-01' + i * INTERVAL '1 minute' AS sold, CASE WHEN i = 9 THEN 1e9 ELSE u END AS spiky,
		CASE WHEN i % 3 = 0 THEN 'a' WHEN i % 3 = 1 THEN 'b' END AS tag`},
	{"customers", 30_000, "(i - 1)::integer AS customer, i % 2 AS segment"},
	{"products", 51, "i - 1 AS product, CASE WHEN i = 51 THEN 'unsold' ELSE 'kind' || i % 2 END AS kind, 1 + u AS price"},
	// One customer in 30,000 has half of these rows.
	{"visits", 20_000, "CASE WHEN i % 2 = 0 THEN 77 ELSE i END AS customer"},
}

func sampledRows(wc *wayang.Context, rows int, columns string) *wayang.Table {
	const random = "(row_hash(%d, i) & 9007199254740991) / 9007199254740992::double"
	text := fmt.Sprintf("SELECT i, "+random+" AS u, "+random+" AS v FROM generate_series(1, %d) s (i)", 1, 2, rows)
	return wc.SQL(text).Select(columns)
}

func scrambledContext(t *testing.T) *wayang.Context {
	t.Helper()
	dir, wc := t.TempDir(), wayang.New()
	for _, table := range sampledTables {
		path := filepath.Join(dir, table.name+".parquet")
		if err := sampledRows(wc, table.rows, table.columns).ToFile(path).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	wc.AddFolder(dir)
	scrambleSales(t, wc, "")
	return wc
}

func scrambleSales(t *testing.T, wc *wayang.Context, schema string) {
	t.Helper()
	hashed := wayang.ScrambleOptions{Hash: []string{"customer"}}
	_, err1 := wc.CreateScramble(t.Context(), schema+"sales", wayang.ScrambleOptions{})
	_, err2 := wc.CreateScramble(t.Context(), schema+"sales", hashed)
	_, err3 := wc.CreateScramble(t.Context(), schema+"customers", hashed)
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
}

// withNotice returns a query's rows, and the notice that came with them.
func withNotice(t *testing.T, wc *wayang.Context, query string) (*wayang.Result, string) {
	t.Helper()
	var notices []string
	result, err := wc.With(wayang.WithWarnings(func(m string) { notices = append(notices, m) })).SQL(query).Collect(t.Context())
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return result, strings.Join(notices, "\n")
}

func numberIn(value any) (float64, bool) {
	switch value := value.(type) {
	case int64:
		return float64(value), true
	case wayang.Decimal:
		return value.Float64(), true
	}
	number, ok := value.(float64)
	return number, ok
}

// checkBound runs a query exactly and within 10%. It compares their types and their rows, which must be ordered.
func checkBound(t *testing.T, wc *wayang.Context, query, wantNotice string) {
	t.Helper()
	exact, unasked := withNotice(t, wc, query)
	got, notice := withNotice(t, wc, query+" ERROR WITHIN 10%")
	if !strings.Contains(notice, wantNotice) || unasked != "" {
		t.Errorf("%s:\nthe notice is %q, want %q; unasked it is %q", query, notice, wantNotice, unasked)
	}
	tolerance := 1e-9
	if strings.HasPrefix(notice, "sampled") {
		tolerance = 0.1
	}
	isClose := func(a, b any) bool {
		x, isNumber := numberIn(a)
		y, bothNumbers := numberIn(b)
		return isNumber && bothNumbers && math.Abs(x-y) <= tolerance*math.Abs(y) || reflect.DeepEqual(a, b)
	}
	sameRows := slices.EqualFunc(got.Rows, exact.Rows, func(a, b wayang.Row) bool { return slices.EqualFunc(a, b, isClose) })
	sameTypes := slices.EqualFunc(got.Fields, exact.Fields, func(a, b wayang.Field) bool {
		return a.Name == b.Name && a.Type.Equal(b.Type)
	})
	if !sameRows || !sameTypes {
		t.Errorf("%s:\ngot  %v %v\nwant %v %v", query, got.Fields, got.Rows, exact.Fields, exact.Rows)
	}
}

const isSampled = "sampled: within 10% at 95% confidence"

var sampledQueries = []string{
	"SELECT count(*), count(half), sum(quantity), avg(quantity), sum(amount), avg(amount), avg(half) FROM sales",
	"SELECT region, sum(amount * quantity), count(*) FILTER (WHERE amount > 50) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT round(100.0 * sum(CASE WHEN zone = 1 THEN amount ELSE 0 END) / nullif(sum(amount), 0), 2) FROM sales",
	"SELECT sum(amount) / count(*), sum(quantity) / 7, coalesce(sum(amount), 0), -sum(amount) FROM sales WHERE id > 60000",
	"SELECT var_samp(level), stddev_pop(amount), median(amount), quantile_disc(amount, 0.9) FROM sales",
	"SELECT region, median(half) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT count(DISTINCT customer) FROM sales WHERE zone = 1",
	"SELECT region, zone, count(*) FROM sales GROUP BY 1, 2 ORDER BY 1",
	"SELECT tag, count(*) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT upper(region), count(*) FROM sales WHERE region <> 'east' GROUP BY 1 ORDER BY 1",
	"SELECT date_trunc('month', sold), sum(amount) FROM sales WHERE sold >= '2026-02-01' GROUP BY 1 ORDER BY 1",
	"SELECT right(id::text, 1) AS d, count(*) FROM sales WHERE right(id::text, 1) IN ('1', '2') GROUP BY 1 ORDER BY 1",
	"SELECT id % 3, amount > 50, count(*) FROM sales GROUP BY 1, 2 ORDER BY 1, 2",
	"SELECT CASE WHEN half < 0.5 THEN 'low' ELSE 'other' END, count(*) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT channel, sum(amount), avg(amount) FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT count(*), sum(amount) FROM sales WHERE channel = 'one'",
	"SELECT sum(spiky) FROM sales",
	"SELECT grade, count(*) FROM sales GROUP BY 1 HAVING count(*) > 40000",
	"SELECT grade FROM sales GROUP BY 1 ORDER BY count(*) DESC LIMIT 1",
	"SELECT region, count(*) FROM sales GROUP BY 1 ORDER BY 1 LIMIT 1 OFFSET 1",
	"SELECT region, CASE WHEN count(*) > 10 THEN 'many' ELSE 'few' END FROM sales GROUP BY 1 ORDER BY 1",
	"SELECT kind, sum(amount * price) FROM sales JOIN products USING (product) GROUP BY 1 ORDER BY 1",
	"SELECT kind, count(*) FROM sales LEFT JOIN products p ON sales.product = p.product + 25 GROUP BY 1 ORDER BY 1",
	"SELECT segment, sum(amount) FROM sales s, customers c WHERE s.customer = c.customer GROUP BY 1 ORDER BY 1",
	"SELECT count(*) FROM customers c WHERE EXISTS (SELECT 1 FROM sales WHERE customer = c.customer AND zone = 1)",
	"SELECT count(*) FROM sales WHERE product IN (SELECT product FROM products WHERE kind = 'kind1')",
	"WITH big AS (SELECT amount * 2 AS twice FROM sales WHERE amount > 20) SELECT sum(twice) FROM big",
}

var exactQueries = map[string]string{
	"SELECT max(amount) FROM sales":                                                                "max cannot be estimated",
	"SELECT count(DISTINCT product) FROM sales":                                                    "hashed on the counted column",
	"SELECT sum(amount) FROM sales WHERE id < 50":                                                  "too few rows",
	"SELECT count(*), sum(amount) FROM sales WHERE id < 0":                                         "too few rows",
	"SELECT sum(amount - 50) FROM sales":                                                           "too near zero",
	"SELECT sum(amount) - 50 * count(*) FROM sales":                                                "too near zero",
	"SELECT sum(1 / (amount - 50.005)) FROM sales":                                                 "nothing limits",
	"SELECT sum(CASE WHEN id = 11 THEN 1e7 ELSE 1 END) FROM sales":                                 "large enough",
	"SELECT count(*) FROM sales LEFT JOIN visits USING (customer)":                                 "large enough",
	"SELECT id = 11, count(*) FROM sales GROUP BY 1 ORDER BY 1":                                    "may be missing",
	"SELECT zone, count(*) FROM sales WHERE zone < 2 OR id = 2 GROUP BY 1 ORDER BY 1":              "may be missing",
	"SELECT md5(id::text) AS h, count(*) FROM sales GROUP BY 1 ORDER BY 1 LIMIT 2":                 "no group is missing",
	"SELECT region FROM sales GROUP BY 1 HAVING count(*) >= 40000 ORDER BY 1":                      "threshold of HAVING",
	"SELECT region FROM sales GROUP BY 1 ORDER BY sum(amount) LIMIT 1":                             "LIMIT",
	"SELECT sum(amount)::text FROM sales":                                                          "only arithmetic",
	"SELECT region, count(*) FROM sales GROUP BY ROLLUP (1) ORDER BY 1":                            "grouping sets",
	"SELECT avg(n) FROM (SELECT count(*) AS n FROM sales GROUP BY product)":                        "no table that has a scramble",
	"SELECT count(*) FROM sales a JOIN sales b USING (id)":                                         "cannot be sampled with the rest",
	"WITH s AS (SELECT id + 1 AS n FROM sales) SELECT sum(k) FROM (SELECT (SELECT n) AS k FROM s)": "subquery",
	"SELECT count(*) FROM products":                                                                "no table that has a scramble",
	"SELECT id FROM sales ORDER BY 1 LIMIT 1":                                                      "does not end in an aggregate",
}

func TestSampledAnswers(t *testing.T) {
	wc := scrambledContext(t)
	t.Run("shapes", func(t *testing.T) {
		for _, query := range sampledQueries {
			checkBound(t, wc, query, isSampled)
		}
		for query, reason := range exactQueries {
			checkBound(t, wc, query, reason)
		}
		zoned := wc.With(wayang.WithTimeZone("Asia/Kathmandu"))
		const byMonth = "SELECT extract(month FROM sold AT TIME ZONE 'UTC'), count(*) FROM sales "
		checkBound(t, zoned, byMonth+"GROUP BY 1 ORDER BY 1", isSampled)
		// In this zone the last 15 minutes are in March.
		checkBound(t, zoned, byMonth+"WHERE sold < '2026-02-28 18:30' GROUP BY 1 ORDER BY 1", "exact")
	})
	t.Run("margins", func(t *testing.T) { testMargins(t, wc) })
	t.Run("front ends", func(t *testing.T) { testAskingForBounds(t, wc) })
	t.Run("progress", func(t *testing.T) { testEstimates(t, wc) })
	t.Run("grants", func(t *testing.T) {
		wc.AddView("north", "SELECT amount FROM sales WHERE region = 'north'")
		checkBound(t, wc, "SELECT sum(amount) FROM north", isSampled)
		checkBound(t, wc.With(wayang.WithGrants("fs.sales")), "SELECT sum(amount) FROM sales", isSampled)
		checkBound(t, wc.With(wayang.WithGrants("fs.north")), "SELECT sum(amount) FROM north", "not granted; read all rows")
	})
}

func testMargins(t *testing.T, wc *wayang.Context) {
	const query = "SELECT sum(amount), margin(sum(amount)), margin(sum(amount) / count(*)) FROM sales"
	exact, _ := withNotice(t, wc, query)
	got, _ := withNotice(t, wc, query+" ERROR WITHIN 5% CONFIDENCE 99.9%")
	again, _ := withNotice(t, wc, query+" ERROR WITHIN 5% CONFIDENCE 99.9%")
	want, _ := numberIn(exact.Rows[0][0])
	sum, _ := numberIn(got.Rows[0][0])
	margin := got.Rows[0][1].(float64)
	if exact.Rows[0][1] != 0.0 || math.Abs(sum-want) > margin || margin > 0.05*sum || got.Rows[0][2] == 0.0 {
		t.Errorf("got %v, and exactly %v", got.Rows, exact.Rows)
	}
	if again.Rows[0][0].(wayang.Decimal).Cmp(got.Rows[0][0].(wayang.Decimal)) != 0 {
		t.Errorf("got %v, and then %v", got.Rows, again.Rows)
	}
	for query, want := range map[string]string{
		"SELECT margin(amount) FROM sales":                           "needs an aggregate",
		"SELECT count(*) FROM sales ERROR WITHIN 2":                  "expected a percentage",
		"SELECT count(*) FROM sales ERROR WITHIN 0%":                 "above 0%",
		"SELECT count(*) FROM sales ERROR WITHIN 2% CONFIDENCE 100%": "below 100%",
	} {
		if _, err := wc.SQL(query).Collect(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", query, err, want)
		}
	}
	if _, notice := withNotice(t, wc, "SELECT count(*) error FROM sales error"); notice != "" {
		t.Error(notice)
	}
}

func testAskingForBounds(t *testing.T, wc *wayang.Context) {
	dir := t.TempDir()
	pipeline := filepath.Join(dir, "p.yaml")
	err := os.WriteFile(pipeline, []byte(`version: 1
datasets:
  totals:
    - table: sales
    - aggregate: {by: [region], values: {total: sum(amount), off: margin(sum(amount))}}
    - error_within: {error: 10%, confidence: 99%}
    - write: totals.csv
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	totals := wc.Table("sales").GroupBy("region").Aggregate("sum(amount) AS total")
	bounded, out := wc.With(wayang.WithErrorBound(0.1, 0.99)), filepath.Join(dir, "out.csv")
	loose := wc.With(wayang.WithErrorBound(0.5, 0))
	both := totals.ErrorWithin(0.1, 0.99).As("a").Join(totals.As("b"), "a.region = b.region")
	for name, job := range map[string]*wayang.Job{
		"YAML":    wc.Pipeline(pipeline),
		"Go":      totals.ErrorWithin(0.1, 0.99).ToFile(out),
		"setting": bounded.SQL("SELECT avg(amount) FROM sales").ToFile(out),
		"own":     loose.SQL("SELECT avg(amount) FROM sales ERROR WITHIN 10% CONFIDENCE 99%").ToFile(out),
		"beside":  both.Select("a.total - b.total AS off").ToFile(out),
	} {
		plan, err := job.RunWithPlan(t.Context())
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if len(plan.Sampling) != 1 || !strings.HasPrefix(plan.Sampling[0].String(), "sampled: within 10% at 99%") {
			t.Errorf("%s: %v", name, plan.Sampling)
		}
	}
	if _, notice := withNotice(t, bounded, "FROM products"); notice != "" {
		t.Error(notice)
	}
	for query, want := range map[string]string{"sum": "The answer is sampled", "min": "The answer is exact: min cannot"} {
		lines, _ := withNotice(t, bounded, "EXPLAIN SELECT "+query+"(amount) FROM sales")
		if !strings.HasPrefix(lines.Rows[0][0].(string), want) {
			t.Errorf("%s: %v", query, lines.Rows)
		}
	}
}

func testEstimates(t *testing.T, wc *wayang.Context) {
	for bound, endsSampled := range map[float64]bool{0.05: true, 0.0001: false} {
		table := wc.Table("sales").GroupBy("region").Aggregate("sum(amount)").Sort("region").ErrorWithin(bound, 0)
		var all []*wayang.Approximation
		for estimate, err := range table.Approximations(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, estimate)
		}
		want, err := table.Collect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		first, last := all[0], all[len(all)-1]
		if len(all) < 3 || first.Final || len(first.Rows) != 3 || first.Sampling.Margin <= all[len(all)-2].Sampling.Margin {
			t.Errorf("within %v: %d estimates, the first %+v", bound, len(all), first)
		}
		if !last.Final || last.Sampling.Sampled != endsSampled || fmt.Sprint(last.Rows) != fmt.Sprint(want.Rows) {
			t.Errorf("within %v: the last is %+v, want %v", bound, last, want.Rows)
		}
		for _, err := range table.Approximations(t.Context()) {
			if err != nil {
				t.Error(err)
			}
			break
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, err := range wc.SQL("SELECT count(*) FROM sales ERROR WITHIN 5%").Approximations(cancelled) {
		if !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

// TestOwnBlocksAreSampledAsClusters has row groups whose rows are alike, so that each counts for little.
func TestOwnBlocksAreSampledAsClusters(t *testing.T) {
	type row struct {
		I, Side, Spike, X int64
	}
	const rowsInGroup = 20
	rows := make([]row, 2000*rowsInGroup)
	for i := range rows {
		rows[i] = row{I: int64(i), Side: int64(i % 2), Spike: 1, X: int64(50 + i/rowsInGroup%40)}
	}
	rows[7].Spike = 1e6
	dir, wc := t.TempDir(), wayang.New()
	if err := parquet.WriteFile(filepath.Join(dir, "t.parquet"), rows, parquet.MaxRowsPerRowGroup(rowsInGroup)); err != nil {
		t.Fatal(err)
	}
	wc.AddFolder(dir)
	checkBound(t, wc, "SELECT side, sum(x) FROM t GROUP BY 1 ORDER BY 1", "from the table's own blocks")
	checkBound(t, wc, "SELECT sum(spike) FROM t", "large enough")
	checkBound(t, wc, "SELECT sum(x) FROM t WHERE i < 500", "exact")
}

func TestSampledAnswersInPostgres(t *testing.T) {
	wc := wayang.New(wayang.WithOpener(postgres.Open, "postgres", "postgresql"))
	if err := wc.Connect("pg", pgtest.NewSchema(t).URL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = wc.Close() })
	for _, table := range sampledTables[:3] {
		if err := sampledRows(wc, table.rows, table.columns).ToTable("pg."+table.name, wayang.Create).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	scrambleSales(t, wc, "pg.")
	wc = wc.With(wayang.WithSearchPath("pg"))
	for _, query := range sampledQueries {
		checkBound(t, wc, query, isSampled)
	}
	checkBound(t, wc.With(wayang.WithResident("pg.sales")), sampledQueries[1], isSampled)
}
