package mysql_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// The rows of these statements are compared with a real MySQL's in package jdbc/internal/mysql.
const statements = "../../jdbc/internal/mysql/testdata/statements.sql"

type catalog struct{}

func (catalog) Table(_ context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	switch name[len(name)-1].Name {
	case "halves":
		return compiler.Entry{View: compiler.Source{Text: "SELECT 1 / 2 AS half"}}, nil
	case "orders":
		return compiler.Entry{Table: &operators.Table{Name: "orders", Fields: []operators.Field{
			{Name: "id", Type: operators.Integer}, {Name: "qty", Type: operators.Integer},
			{Name: "price", Type: operators.Decimal(10, 2)}, {Name: "weight", Type: operators.Double},
			{Name: "status", Type: operators.Text}, {Name: "note", Type: operators.Text},
			{Name: "day", Type: operators.Date}, {Name: "ts", Type: operators.Timestamp},
			{Name: "at_time", Type: operators.Time}, {Name: "paid", Type: operators.Boolean},
		}}}, nil
	default:
		return compiler.Entry{}, errors.New("unknown table")
	}
}

// bind returns a query's rows, or no rows for another statement.
func bind(ctx context.Context, text string) (sql.Relation, error) {
	src := compiler.Source{Text: text}
	statement, err := mysql.Parse(src, mysql.Mode{}, new(mysql.Session))
	query, isQuery := statement.Action.(*mysql.Query)
	if !isQuery {
		return sql.Relation{}, err
	}
	src.Dialect = query
	parsed, err := sql.Parse(src)
	if err != nil {
		return sql.Relation{}, err
	}
	return (&sql.Binder{Catalog: catalog{}}).Bind(ctx, parsed)
}

func TestErrorsHaveTheirPlacesInTheClientsText(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT '茶', `qtty` FROM orders":                      `1:13: unknown column "qtty"; did you mean "qty"?`,
		"SELECT 1 /*! + 2 */ -- c\n  FROM `nowhere`":          "2:8: unknown table",
		"SELECT id,\n  DATE_FORMT(day, '%Y') FROM orders":     `2:3: the function date_formt is not supported; did you mean "date_format"?`,
		"SELECT LEFT(note) FROM orders":                       "1:8: left cannot take this number of arguments: 1",
		"SELECT id FROM orders WHERE SUM(qty) > 1":            "1:29: the aggregate function sum is not allowed in WHERE",
		"SELECT COUNT(*), o.note FROM orders o":               `1:18: column "note" must be a key`,
		"SELECT 'a''b' FROM FROM orders":                      `1:20: syntax error at "FROM"`,
		"SELECT 1 2 'x'":                                      `1:10: syntax error at "2"`,
		"SELECT id FROM orders WHERE":                         "1:28: syntax error: the text ends too soon",
		"SELECT (1":                                           "1:10: syntax error: the text ends too soon",
		"SELECT 'a":                                           "1:8: syntax error: a quote is not closed",
		"SELECT 1; SELECT 2":                                  "1:11: syntax error: a second statement starts here",
		"SELECT 1, DATE '2024-02-30'":                         `1:11: "2024-02-30" is not a value of this type`,
		"SELECT day + INTERVAL 1 FORTNIGHT FROM orders":       `1:8: "fortnight" is not a unit of time`,
		"SELECT 1, @@no_such":                                 `1:11: unknown system variable "no_such"`,
		"SET time_zone = CONCAT('a',, 'b')":                   `1:28: syntax error at ","`,
		"  DELETE FROM orders":                                "1:3: DELETE is not a query",
		"SELECT ROW_NUMBER() OVER nowhere AS n FROM `orders`": `1:26: unknown window "nowhere"`,
	} {
		_, err := bind(t.Context(), text)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, ":"+want) {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestAViewStaysInWayangsSQL(t *testing.T) {
	r, err := bind(t.Context(), "SELECT half, 1 / 2 FROM halves")
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(r.Fields[0].Column.Type, r.Fields[1].Column.Type); got != "BIGINT DECIMAL(38,4)" {
		t.Error(got)
	}
}

// A Go function would keep a filter or a grouping from running in the database that has the table.
func TestCommonExpressionsNeedNoGoFunction(t *testing.T) {
	for expression := range strings.SplitSeq(`qty / 3; SUM(price) / COUNT(*); qty = '3'; day >= '2024-01-01';
		ts < DATE_SUB(NOW(), INTERVAL 7 DAY); ts >= STR_TO_DATE('2024-01-01', '%Y-%m-%d'); DATE_FORMAT(ts, '%Y-%m-01');
		YEAR(day); WEEK(day); DATE(ts) - INTERVAL WEEKDAY(ts) DAY; CONCAT(status, qty, day, ts); IF(paid, price, 0);
		CAST(price AS DECIMAL(4, 1)); ROUND(weight, 2); UNIX_TIMESTAMP(ts) DIV 300; TIMESTAMPDIFF(DAY, day, ts);
		note LIKE CONCAT('%', 'a', '%'); GROUP_CONCAT(id ORDER BY id); day IN ('2024-01-01', '2024-1-2')`, ";") {
		r, err := bind(t.Context(), "SELECT "+expression+" AS x FROM orders")
		if err != nil {
			t.Fatal(err)
		}
		if plan := operators.Explain(r.Node); strings.Contains(plan, "mysql.") {
			t.Errorf("%s:\n%s", expression, plan)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(before, after string, depth int) string {
		return "SELECT " + strings.Repeat(before, depth) + "qty" + strings.Repeat(after, depth) + " FROM orders"
	}
	for text, want := range map[string]string{
		nested("(", ")", 101):                                    "nested more than 100 deep",
		nested("1 + ", "", 20_000):                               "chained more than 1000 deep",
		nested("NOT ", "", 20_000):                               "chained more than 1000 deep",
		nested("CASE WHEN 1 THEN ", " END", 5000):                "chained more than 1000 deep",
		nested("GREATEST(1, ", ")", 60):                          "the query is too large",
		nested("AVG((SELECT ", " FROM orders))", 40):             "the query is too large",
		"SELECT 1" + strings.Repeat(" UNION SELECT 1", 2000):     "chained more than 1000 deep",
		"SELECT '" + strings.Repeat("a", 1<<20) + "'":            "at most 1048576 bytes",
		nested("qty = 1 OR ", "", 5000):                          "<nil>",
		"SELECT 1" + strings.Repeat(" UNION ALL SELECT 1", 2000): "<nil>",

		"SELECT qty IN (" + strings.Repeat("'1', ", 10_000) + "2) FROM orders": "<nil>",
	} {
		if _, err := bind(t.Context(), text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s: got %v, want %s", text, err, want)
		}
	}
}

// FuzzCompile checks that any text gives a graph, or an error with a place, and that no constant in it panics.
func FuzzCompile(f *testing.F) {
	all, err := os.ReadFile(statements)
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(all)) {
		f.Add(strings.TrimLeft(line, "!?"))
	}
	f.Add("SHOW FULL COLUMNS FROM a.b LIKE 'c'")
	f.Fuzz(func(t *testing.T, text string) {
		r, err := bind(t.Context(), text)
		if placed, ok := errors.AsType[*compiler.Error](err); err != nil && (!ok || placed.Position.Line == 0) {
			t.Fatalf("%q: the error has no place: %v", text, err)
		}
		project, ok := r.Node.(*operators.Project)
		if !ok {
			return
		}
		for _, item := range project.Items {
			if _, err := eval.SmallConstant(item.Expr); strings.Contains(fmt.Sprint(err), "panic") {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
