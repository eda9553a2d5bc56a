package fuse

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/testing/golden"
	"github.com/wayang/wayang/internal/testing/plantest"
	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/optimizer/internal/rewrite"
	"github.com/wayang/wayang/platforms"
)

// catalog gives each name one table, as a job's does.
type catalog struct {
	compiler.Catalog
	entries map[string]compiler.Entry
}

func (c catalog) Table(ctx context.Context, name []compiler.Identifier) (entry compiler.Entry, err error) {
	entry, known := c.entries[name[0].Name]
	if !known {
		entry, err = c.Catalog.Table(ctx, name)
		c.entries[name[0].Name] = entry
	}
	return entry, err
}

// fused returns a query's plan if fusion changes it, and fails the test if that changes the answer.
func fused(t *testing.T, query string) (plan string, changed bool) {
	t.Helper()
	binder := plantest.NewBinder()
	binder.Catalog = catalog{binder.Catalog, map[string]compiler.Entry{}}
	roots, err := rewrite.Apply(t.Context(), plantest.Bind(t, binder, query))
	if err != nil {
		t.Fatal(err)
	}
	result := Apply(t.Context(), roots, estimate.New(t.Context(), plantest.Statistics), platforms.Go)
	if result[0] == roots[0] {
		return "", false
	}
	result = plantest.Checked(t, rewrite.Tidy(t.Context(), plantest.Checked(t, result)))
	answer := func(roots []op.Node) string {
		lines, err := plantest.Execute(t, roots)
		return plantest.Answer(lines, err, false)
	}
	if got, want := answer(result), answer(roots); got != want {
		t.Errorf("%s\ngot %s, want %s, from\n%s", query, got, want, op.Explain(result...))
	}
	return op.Explain(result...), true
}

func TestPlans(t *testing.T) {
	golden.Cases(t, "testdata/plans.txt", func(t *testing.T, query string) string {
		plan, changed := fused(t, query)
		if !changed {
			return "unchanged"
		}
		return plan
	})
}

// TestRandomQueries combines subqueries of one shape, whose numbers and calls differ now and then.
func TestRandomQueries(t *testing.T) {
	const queries = 400
	changes := 0
	for seed := range uint64(queries) {
		r := rand.New(rand.NewPCG(seed, 0))
		oneOf := func(choices ...string) string { return choices[r.IntN(len(choices))] }
		left := oneOf("a", "(SELECT * FROM a WHERE v > #)", "(SELECT k + # AS k, v FROM a WHERE k <> #)", "s",
			"(SELECT k, 10 / v AS v FROM a WHERE v > #)", "(SELECT k, max(v) AS v FROM a WHERE v < # GROUP BY k)")
		right := oneOf("b", "(SELECT * FROM b WHERE w <= # OR w IS NULL)", "(SELECT k, v AS w FROM s WHERE k > #)")
		join := oneOf("JOIN", "JOIN", "LEFT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN")
		from := left + " l " + oneOf("", join+" "+right+" r ON l.k = r.k") + oneOf("", " WHERE l.k < # AND l.v <> 3")
		key := oneOf("0, @ FROM "+from, "0, @ FROM "+from, "l.k, @ FROM "+from+" GROUP BY l.k")
		var branches []string
		for range 2 + r.IntN(3) {
			branch := strings.Replace(key, "@", oneOf("count(*)", "max(l.v)", "count(DISTINCT l.v)", "min(20 / l.v)",
				"count(l.k) FILTER (WHERE l.v > #)"), 1)
			for strings.Contains(branch, "#") {
				branch = strings.Replace(branch, "#", oneOf("2", "2", "2", "2", "0", "5", "20"), 1)
			}
			branches = append(branches, "SELECT "+branch)
		}
		query := fmt.Sprint("WITH s AS (SELECT DISTINCT k, v FROM a) ", strings.Join(branches, " UNION ALL "))
		if _, changed := fused(t, query); changed {
			changes++
		}
	}
	if changes < queries/3 {
		t.Errorf("only %d of %d queries were fused", changes, queries)
	}
}
