package wayang_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

// The go platform computes most quotients without their text. A cast to text and back, at each @, takes the long way.
func TestQuotientsAreThoseOfTheirTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var csv strings.Builder
	csv.WriteString("k,a,b\n")
	for i := range 5000 {
		a := fmt.Sprintf("%.2f", float64(random.Int64N(2<<random.IntN(45))-20)/100)
		if i%50 == 0 {
			a = ""
		}
		fmt.Fprintf(&csv, "%d,%s,%d.%d\n", i%7, a, random.IntN(40)-9, 1+random.IntN(9))
	}
	path := filepath.Join(t.TempDir(), "t.csv")
	if err := os.WriteFile(path, []byte(csv.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	wc := wayang.New()
	defer wc.Close()
	types := map[string]operators.Type{"a": operators.Decimal(16, 2), "b": operators.Decimal(4, 1)}
	wc.AddFiles("t", path, wayang.ReadOptions{Types: types})
	type row struct{ X, Y *string }
	for _, query := range []string{
		"SELECT sum((a / b)@)::text x, avg((a / 3)@)::text y FROM t GROUP BY k",
		"SELECT sum(round((a / b)@, 2))::text x, avg(trunc((a / -7)@, 1))::text y FROM t GROUP BY k",
		"SELECT (floor((a / 16)@) * 16)::text x, count(*)::text y FROM t GROUP BY floor((a / 16)@) * 16",
		"SELECT max(ceil((a / b)@))::text x, ceil((a / b)@)::text y FROM t GROUP BY ROLLUP (ceil((a / b)@))",
		"SELECT (((a / b)@ * k)@ - (b / 3)@)::text x, (a / b)@::double::text y FROM t",
		"SELECT (round((a / b)@)::bigint)::text x, (round((a / 8)@, 1) + 0.05)::text y FROM t",
		"SELECT (a > (a / b)@)::text x, ((a / 1.0)@ <= a)::text y FROM t",
		"SELECT (a::numeric@ = q)::text x, (a::numeric@ < q)::text y FROM t JOIN (SELECT a, max(a / 1) q FROM t " +
			"GROUP BY a) u USING (a)",
	} {
		var results [2][]row
		for i, step := range []string{"", "::text::numeric"} {
			rows := wc.SQL(strings.ReplaceAll(query, "@", step) + " ORDER BY 1, 2")
			results[i] = collect(t, wayang.FromTable[row](rows))
		}
		if len(results[0]) == 0 || !reflect.DeepEqual(results[0], results[1]) {
			t.Errorf("%s gives other rows the long way", query)
		}
	}
}
