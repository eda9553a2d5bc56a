package syntax_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/testing/golden"
	"github.com/wayang/wayang/internal/testing/shared"
)

// fingerprint returns that of a query, or its error.
func fingerprint(query string) string {
	items, err := syntax.ParseItems(compiler.Source{Text: "(" + query + "\n)"})
	if err != nil {
		return err.Error()
	}
	return items[0].Expr.Fingerprint()
}

// checkPairs takes lines of two texts with ≡ or ≢ between.
func checkPairs(t *testing.T, prefix, lines string) {
	for line := range strings.SplitSeq(strings.TrimSpace(lines), "\n") {
		left, right, same := strings.Cut(line, "≡")
		if !same {
			left, right, _ = strings.Cut(line, "≢")
		}
		got, want := fingerprint(prefix+left), fingerprint(prefix+right)
		if (got == want) != same || got[0] != '(' || want[0] != '(' {
			t.Errorf("%s\n%s\n%s", line, got, want)
		}
	}
}

func TestPrecedence(t *testing.T) {
	checkPairs(t, "SELECT ", `
		a OR b AND NOT c IS NULL          ≡ a OR (b AND (NOT (c IS NULL)))
		a = b IS TRUE                     ≡ (a = b) IS TRUE
		a IS DISTINCT FROM b = c          ≡ a IS DISTINCT FROM (b = c)
		a IS NULL = b                     ≡ (a IS NULL) = b
		a = NOT b AND c                   ≡ (a = (NOT b)) AND c
		a = b LIKE c || d                 ≡ a = (b LIKE (c || d))
		a BETWEEN b + 1 AND c AND d       ≡ (a BETWEEN (b + 1) AND c) AND d
		a || b + c * d ^ e                ≡ a || (b + (c * (d ^ e)))
		a <-> b -> c                      ≡ (a <-> b) -> c
		a - b - c                         ≡ (a - b) - c
		a - b - c                         ≢ a - (b - c)
		a ^ b ^ c                         ≡ (a ^ b) ^ c
		-a ^ b                            ≡ (-a) ^ b
		-a[1].b::int                      ≡ -(((a[1]).b)::int)
		a ^ b AT TIME ZONE c COLLATE "C"  ≡ a ^ (b AT TIME ZONE (c COLLATE "C"))
		a*-b                              ≡ a * (-b)
		Name                              ≡ NAME
		"Name"                            ≢ "NAME"
		a::varchar(1)                     ≢ a::varchar(2)
		f(a ORDER BY b)                   ≢ f(a ORDER BY b DESC)
		trim(LEADING a FROM b)            ≡ ltrim(b, a)
		substring(a FOR b)                ≡ substring(a, 1, b)
		((SELECT 1) UNION (SELECT 2))     ≡ (SELECT 1 UNION SELECT 2)
		EXISTS (SELECT FROM a)            ≡ EXISTS (SELECT 1 FROM a)
		a IN ((SELECT 1))                 ≡ a IN (SELECT 1)
		a IN ((SELECT 1) + 1)             ≡ a IN (((SELECT 1) + 1))`)
	checkPairs(t, "", `
		TABLE a UNION TABLE b INTERSECT TABLE c    ≡ TABLE a UNION (TABLE b INTERSECT TABLE c)
		TABLE a EXCEPT TABLE b UNION TABLE c       ≡ (TABLE a EXCEPT TABLE b) UNION TABLE c
		TABLE a UNION TABLE b LIMIT 1              ≢ TABLE a UNION (TABLE b LIMIT 1)
		FROM a JOIN b JOIN c ON x ON y             ≡ FROM a JOIN (b JOIN c ON x) ON y
		FROM a CROSS JOIN b LEFT JOIN c ON x       ≡ FROM (a CROSS JOIN b) LEFT OUTER JOIN c ON x
		FROM a SELECT b OFFSET 1 ROW LIMIT 2       ≡ SELECT b FROM a OFFSET 1 FETCH NEXT 2 ROWS ONLY
		SELECT (pivot), (values) FROM a semi       ≡ SELECT pivot, values FROM a AS semi`)
}

func TestSplitReadsNoFurtherThanTheLongestStatement(t *testing.T) {
	// The byte at the end would be an error of its own, if the lexer reached it.
	for _, long := range []string{
		"SELECT 1" + strings.Repeat(", 1", syntax.MaxBytes/2),
		"SELECT '" + strings.Repeat("a", syntax.MaxBytes) + "'",
		"SELECT 1 /*" + strings.Repeat(" ", syntax.MaxBytes) + "*/",
	} {
		_, err := syntax.Split(compiler.Source{File: "q", Text: "SELECT 1;\n" + long + "`"})
		if want := "q:2:1: this statement is too long; the most is 1048576 bytes"; fmt.Sprint(err) != want {
			t.Errorf("%.20s: got %v, want %s", long, err, want)
		}
	}
	const count = 1100
	one := "SELECT 'é" + strings.Repeat(" ", 1000) + "';\n"
	statements, err := syntax.Split(compiler.Source{File: "q", Text: strings.Repeat(one, count)})
	if err != nil || len(statements) != count {
		t.Fatalf("a long script gave %d statements, and %v", len(statements), err)
	}
	last := statements[count-1]
	if got, want := last.Position(len(last.Text)).String(), "q:1100:1011"; got != want {
		t.Errorf("the script ends at %s, want %s", got, want)
	}
}

func TestRecursionIsBounded(t *testing.T) {
	const repeats = 20_000
	for _, c := range []struct{ start, repeated string }{
		{"", "("}, {"SELECT ", "("}, {"SELECT ", "["}, {"SELECT ", "a["}, {"SELECT ", "f("}, {"SELECT ", "- "},
		{"SELECT ", "NOT a = "}, {"SELECT ", "CASE "}, {"SELECT ", "CAST("}, {"SELECT ", "f() OVER (ORDER BY "},
		{"SELECT a", "::int"}, {"SELECT (a)", ".b"}, {"SELECT a", " IS NULL"}, {"SELECT ", "a IN ("},
		{"FROM ", "("}, {"FROM a", " JOIN a"}, {"FROM a", " UNPIVOT (a FOR b IN (c))"}, {"", "WITH a AS ("},
		{"TABLE a", " INTERSECT TABLE a"}, {"FROM a GROUP BY ", "GROUPING SETS ("}, {"", "PIVOT (FROM ("},
	} {
		_, err := syntax.Parse(compiler.Source{Text: c.start + strings.Repeat(c.repeated, repeats)})
		if message := fmt.Sprint(err); !strings.Contains(message, "more than") && !strings.Contains(message, "at most") {
			t.Errorf("%s%s…: got %s, want a limit", c.start, c.repeated, message)
		}
	}
}

func TestTPCDSParses(t *testing.T) {
	for _, path := range shared.Glob(t, "tpcds/q*.sql") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		statements, err := syntax.Split(compiler.Source{File: filepath.Base(path), Text: string(text)})
		for _, src := range statements {
			_, parseErr := syntax.Parse(src)
			err = errors.Join(err, parseErr)
		}
		if err != nil || len(statements) == 0 {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// FuzzParse checks that any text gives a tree, or an error with a place, and that spaces between tokens mean nothing.
func FuzzParse(f *testing.F) {
	for _, c := range golden.Read(f, "../../sql/testdata/*/*.txt") {
		f.Add(c.Input)
	}
	f.Fuzz(func(t *testing.T, text string) {
		src := compiler.Source{Text: text}
		_, splitErr := syntax.Split(src)
		statement, err := syntax.Parse(src)
		if err != nil {
			if placed, ok := errors.AsType[*compiler.Error](err); !ok || placed.Position.Line == 0 {
				t.Errorf("%q: the error has no place: %v", text, err)
			}
			return
		}
		if splitErr != nil {
			t.Errorf("%q parses, and does not split: %v", text, splitErr)
		}
		if treeOf(statement) != treeOf(respaced(t, src)) {
			t.Errorf("%q changes with its spacing", text)
		}
	})
}

func treeOf(statement *syntax.Statement) string {
	return (&syntax.Expr{Kind: syntax.Subquery, Query: statement.Query}).Fingerprint()
}

func respaced(t *testing.T, src compiler.Source) *syntax.Statement {
	tokens, err := syntax.Tokens(src)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(src.Text[token.Start:token.End] + " /* */ ")
	}
	statement, err := syntax.Parse(compiler.Source{Text: text.String()})
	if err != nil {
		t.Fatal(err)
	}
	return statement
}
