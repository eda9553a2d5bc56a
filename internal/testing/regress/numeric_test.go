package regress

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wayang/wayang"
)

// newNumbers returns a table of NUMERICs.
func newNumbers(t *testing.T, values []string) onPostgres {
	db := newOnPostgres(t)
	db.Exec(t, "CREATE TABLE n AS SELECT id::int, x::numeric FROM unnest('{"+strings.Join(values, ",")+
		"}'::text[]) WITH ORDINALITY v (x, id)")
	return db
}

// A rounded quotient of small operands takes a shorter way, which must give the digits of the long one.
func TestRoundedQuotients(t *testing.T) {
	db := newNumbers(t, strings.Fields(`0 1 -1 2 3 7 -8 0.125 0.005 -2.5 29 200 99999.995 33333333333.333 66666666666.667
		9999999999999.999 4999999999999.999 10000000000000 999999999999999.999 NULL`))
	db.Exec(t, "CREATE TABLE d AS SELECT id, x::numeric(18,3) AS x, round(x)::bigint AS whole FROM n")
	for _, form := range []string{"round(Q), trunc(Q), ceil(Q), floor(Q)", "round(Q, 2), trunc(Q, 3), round(Q, 15)"} {
		for _, quotient := range []string{"a.x / b.x", "a.whole / b.x", "a.x / b.id", "a.x / 7.0", "a.x / (b.id::numeric / 3)"} {
			db.agree(t, "SELECT "+strings.ReplaceAll(form, "Q", quotient)+" FROM d a, d b WHERE b.x <> 0 ORDER BY a.id, b.id")
		}
	}
}

func TestNumericArithmetic(t *testing.T) {
	values := strings.Fields(`0 0.00 1 1.0 -1 9999 10000 0.0001 0.5 -2.5 1e37 -1e38 1e-38 1e300 -1.5e260 NaN inf -inf
		99999999999999999999999999999999999999 -170141183460469231731687303715884105728 18446744073709551616 NULL`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		digits := make([]byte, 1+random.IntN(1+random.IntN(50)))
		for i := range digits {
			digits[i] = "001234567899"[random.IntN(12)]
		}
		values = append(values, fmt.Sprintf("%s%se%d", "-"[random.IntN(2):], digits, random.IntN(34)-30))
	}
	n := newNumbers(t, values)
	for _, e := range []string{
		"a.x + b.x, a.x - b.x, a.x * b.x", "a.x / nullif(b.x, 0), a.x % nullif(b.x, 0), div(a.x, nullif(b.x, 0))",
		"(a.x < b.x)::text, (a.x = b.x)::text, (a.x >= b.id)::text", "gcd(a.x, b.x), lcm(a.x, b.x)",
		"round(a.x, b.id - 25), trunc(a.x, b.id - 25), b.id::numeric(9,2) / 7, a.x / b.id", "a.x / b.x",
	} {
		n.agree(t, "SELECT a.x, b.x, "+e+" FROM n a, n b ORDER BY a.id, b.id")
	}
	for _, e := range []string{
		"round(x), trunc(x), ceil(x), floor(x), abs(x), -x, sign(x), @ x", "scale(x), min_scale(x), trim_scale(x)",
		"x::float8::numeric, x::text::numeric", "x::int", "x::numeric(50,1)",
		"CASE WHEN abs(x) < 1e40 THEN x::numeric(80,39) END", "CASE WHEN abs(x) < 1e9 THEN x::int END",
		"CASE WHEN abs(x) < 1e20 THEN x::numeric(30,7) END", "(x IN (1, 0.5, 'NaN'))::text, factorial(id)",
		"width_bucket(nullif(x, 'NaN'), -2.5, 10000, 77), width_bucket(nullif(x, 'NaN'), 1, -1, 4)",
		"width_bucket(x, ARRAY[-1, 0.5, 10000])", "id << id, -id >> 2, id::int2 << 11, id::int8 << id, ~id, id # 5",
		"gcd(id, -12), lcm(id, -12)", "rank() OVER (ORDER BY x DESC), count(*) OVER (PARTITION BY x)",
		"avg(x) OVER (ORDER BY id ROWS 2 PRECEDING), sum(x) OVER (ORDER BY id ROWS 1 PRECEDING)",
		"count(*) OVER (ORDER BY x RANGE BETWEEN 1.5 PRECEDING AND 1 FOLLOWING), avg(id) OVER (ORDER BY id)",
		"sind(id * 90), cosd(id * 90), tand(id * 90 + 45), sind(30), cosd(60), asind(0.5), acosd(-0.5), atand(1)",
	} {
		n.agree(t, "SELECT x, "+e+" FROM n ORDER BY id")
	}
	for _, query := range []string{
		"SELECT x FROM n ORDER BY x, id", "SELECT x FROM n ORDER BY x DESC, id LIMIT 30",
		"SELECT id % 9, sum(x), avg(x), min(x), max(x), count(DISTINCT x), avg(id) FROM n GROUP BY 1 ORDER BY 1",
		"SELECT a.id, b.id FROM n a JOIN n b ON a.x = b.x ORDER BY 1, 2",
		"SELECT a.id, b.id FROM n a JOIN n b ON a.x = b.id ORDER BY 1, 2",
		"SELECT array_agg(x ORDER BY id)::text FROM n", "SELECT * FROM generate_series(1, -1.5, -0.25)",
		"SELECT round(100.0 * 29 / 200), floor(0.3 / 0.1), 1e40 + 1, 1e-30 * 1e-30, '{1.0,2.50}'::numeric[]::text",
		"SELECT * FROM (VALUES (1.0::numeric), (2.50::numeric), (3)) v", "SELECT 1e131071 * 10",
	} {
		n.agree(t, query)
	}

	// The values reach PostgreSQL as they left it.
	copying := n.places["go"].SQL("SELECT id, x + 0 AS x FROM n").ToTable("pg.copied", wayang.Create)
	if err := copying.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	var changed int
	err := n.Admin.QueryRow(t.Context(), "SELECT count(*) FROM n FULL JOIN copied c USING (id) "+
		"WHERE n.x::text IS DISTINCT FROM c.x::text").Scan(&changed)
	if err != nil || changed > 0 {
		t.Errorf("%d values changed, %v", changed, err)
	}
}

func TestNumberFormats(t *testing.T) {
	n := newNumbers(t, strings.Fields(`0 1 -1 0.1 -0.1 -0.001 12 -12 13 22 103 485 -485 148.5 3999 4000 999.995 1234.5678
		-34338492.215397047 4567890123456789 0.00001234 9.9996 NaN inf -inf`))
	for format := range strings.SplitSeq(`9|999|0999|990|9099|99.99|.99|9.|990.90|0.000|9,999,999.99|9G999D99|FM999|`+
		`FM999.99|FM990.0999|FM0999999.999900|FM9,999.|FM.99|FM99999999999999999.99999999999999999|S999|999S|S999.99|`+
		`999.99S|FMS999.99|FM999.99S|S0999|9S99|MI999|999MI|999.99MI|FM999MI|PL999|999PL|SG999|9SG99|999.9SG|999PR|`+
		`FM999PR|999.99PR|FM999.99PR|99999999999999999999.999PR|RN|rn|FMRN|999th|FM9999TH|99V99|99V999|9.99EEEE|`+
		`9EEEE|L999.99|S 9 9 9 . 9 9|"a\"b"999 \"x|é999%|B999|Fm999|9.9.9|S999S|9EEEE9|`, "|") {
		for _, value := range []string{"x", "x::float8", "x::float4", "id"} {
			finite := " WHERE abs(x) < 1e9"
			if !strings.Contains(strings.ToUpper(format), "RN") && !strings.Contains(strings.ToUpper(format), "TH") {
				finite = ""
			}
			n.agree(t, fmt.Sprintf("SELECT x, to_char(%s, '%s') FROM n%s ORDER BY id", value, format, finite))
		}
	}
	delete(n.places, "pg")
	for format := range strings.SplitSeq(`99G999G999D999|999999.99|FM9.999999MI|S99.99|99.99S|999.9PR| 9 9 . 9 9 S|`+
		`L99,999.99|99th|9V99|SG999|FM9,999|99|"x"99`, "|") {
		for text := range strings.SplitSeq(`-34,338,492.654|<564.2>|0.00001-|5.01-|-5.01|+1|.0| . 0 1-|$1,234.56|42nd|`+
			`1234|1,234|x12|-|12 3`, "|") {
			n.agree(t, fmt.Sprintf("SELECT to_number('%s', '%s')", text, format))
		}
	}
}
