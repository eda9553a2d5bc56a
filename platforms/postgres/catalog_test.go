package postgres

import (
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

const customTypes = `
CREATE TYPE mood AS ENUM ('sad', 'ok', 'Happy');
CREATE DOMAIN price AS numeric(6,2);
CREATE DOMAIN prices AS price[];
CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);`

const anID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"

func TestColumnTypes(t *testing.T) {
	s := newServer(t, customTypes)
	for _, c := range []struct{ declared, stored, field, want, failure string }{
		{"char(5)", "ab", "CHAR(5)", "ab   ", ""},
		{"varchar(5)[]", `{a," b"}`, "TEXT[]", `{a," b"}`, ""},
		{"char(3)[]", `{a}`, "CHAR(3)[]", `{"a  "}`, ""},
		{"uuid", strings.ToUpper(anID), "UUID", anID, ""},
		{"jsonb", `{"a":1}`, "JSONB", `{"a": 1}`, ""},
		{"mood", "Happy", "mood", "Happy", ""},
		{"mood[]", "{ok,NULL}", "mood[]", "{ok,NULL}", ""},
		{"name", "x", "TEXT", "x", ""},
		{"price", "1.5", "DECIMAL(6,2)", "1.50", ""},
		{"prices", "{1.5}", "DECIMAL(6,2)[]", "{1.50}", ""},
		{"int[]", "[0:1]={1,2}", "INTEGER[]", "{1,2}", ""},
		{"numeric", "-1.5000000000000", "NUMERIC", "-1.5000000000000", ""},
		{"numeric(3,-2)", "1234", "DECIMAL(5,0)", "1200", ""},
		{"numeric(60,1)", "1", "NUMERIC", "1.0", ""},
		{"timestamptz", "2024-01-01 00:00+02", "TIMESTAMPTZ", "2023-12-31 22:00:00+00", ""},
		{"numeric", "0.0000000001", "NUMERIC", "0.0000000001", ""},
		{"numeric", "NaN", "NUMERIC", "NaN", ""},
		{"numeric[]", "{1e-5,-inf}", "NUMERIC[]", "{0.00001,-Infinity}", ""},
		{"numeric(5,2)", "NaN", "DECIMAL(5,2)", "", `a value of It's.Odd "Name" is NaN`},
		{"date", "infinity", "DATE", "infinity", ""},
		{"timestamp", "-infinity", "TIMESTAMP", "-infinity", ""},
		{"date[]", "{infinity}", "DATE[]", "{infinity}", ""},
		{"numeric(5,2)[]", "{NaN}", "DECIMAL(5,2)[]", "", `It's.Odd "Name" is NaN`},
		{"int[]", "{{1},{2}}", "INTEGER[]", "", "several dimensions"},
		{"point", "(1,2)", "point", "(1,2)", ""},
		{"box[]", "{(1,1),(0,0)}", "box[]", "", "box[] cannot be carried"},
	} {
		s.exec(`DROP TABLE IF EXISTS "It's"; CREATE TABLE "It's" (id int, "Odd ""Name""" ` + c.declared + `);` +
			`INSERT INTO "It's" VALUES (1, '` + c.stored + `'), (2, NULL); ANALYZE "It's"`)
		scan := s.scan("It's", `Odd "Name"`)
		if got := scan.Cols[0].Type.String(); got != c.field {
			t.Errorf("%s is %s, want %s", c.declared, got, c.field)
		}
		if c.failure != "" {
			s.expectError(c.failure, scan)
		} else {
			s.expect(c.want+"; NULL", scan)
		}
		s.expect("1; 2", s.scan("It's", "id"))
		must(s.Statistics(t.Context(), scan.Table))
	}
}

func TestNaNIsAnErrorEvenIfItStaysOnTheServer(t *testing.T) {
	s := newServer(t, "CREATE TABLE t (d numeric(5,2)); INSERT INTO t VALUES (1), (NULL), ('NaN')")
	scan := s.scan("t")
	counting := func(f operators.Func) operators.Node {
		kept := operators.Where(scan, call(f, scan.Cols[0].Ref(), operators.Int(5)))
		return &operators.Aggregate{Input: kept, Calls: []operators.AggregateCall{operators.CountRows()}}
	}
	s.expectError("t.d is NaN", counting(operators.Greater))
	s.expect("1", counting(operators.Less))
}

func TestNumericScaleComesFromTheURL(t *testing.T) {
	s := newServer(t, "CREATE TABLE t AS SELECT 1e-12::numeric AS n", "numeric_scale=12")
	s.expect("0.000000000001", s.scan("t"))
}

func TestEqualityOfTextsUsesIndexes(t *testing.T) {
	s := newServer(t, customTypes+`
		CREATE TABLE t (id uuid, m mood, c char(4), v varchar(9), de text COLLATE "de-x-icu", f text COLLATE folded);
		INSERT INTO t VALUES ('`+anID+`', 'ok', 'ab', 'ab', 'ab', 'ab');
		CREATE INDEX ON t (id); CREATE INDEX ON t (m); CREATE INDEX ON t (c);
		CREATE INDEX ON t (v); CREATE INDEX ON t (de);
		SET enable_seqscan = off`)
	for _, c := range []struct {
		field, value   string
		found, indexed bool
	}{
		{"id", anID, true, true}, {"id", strings.ToUpper(anID), false, false}, {"id", "no uuid", false, false},
		{"m", "ok", true, true}, {"m", "no label", false, false},
		{"c", "ab", true, true}, {"c", "ab ", false, false},
		{"v", "ab", true, true}, {"de", "ab", true, true},
		{"f", "ab", true, false}, {"f", "AB", false, false},
	} {
		scan := s.scan("t", c.field)
		value := must(operators.Coerce(scan.Cols[0].Ref(), operators.Text))
		args := append([]operators.Expr{value}, slices.Repeat([]operators.Expr{text(c.value)}, longList)...)
		var want string
		if c.found {
			want = s.ask("SELECT " + c.field + " FROM t")
		}
		s.expect(want, operators.Where(scan, operators.Predicate(operators.In, args...)))
		equal := operators.Where(scan, operators.Predicate(operators.Equal, args[:2]...))
		s.expect(want, equal)
		plan := s.ask("EXPLAIN " + strings.ReplaceAll(s.sql(equal), "$1", sqlgen.QuoteText(c.value)+"::text"))
		if strings.Contains(plan, "Index Cond") != c.indexed {
			t.Errorf("%s = %q: %s", c.field, c.value, plan)
		}
	}
	texts := s.scan("t", "c", "v", "de", "f")
	for _, a := range texts.Cols {
		for _, b := range texts.Cols {
			s.expect("ab  ,ab,ab,ab", operators.Where(texts, call(operators.Equal, a.Ref(), b.Ref())))
		}
	}
}

func TestTablesAndStatistics(t *testing.T) {
	s := newServer(t, `
		CREATE TABLE "T" (id int PRIMARY KEY, kind char(3), word text);
		INSERT INTO "T" SELECT n, CASE WHEN n % 4 > 0 THEN 'a' END, chr(65 + n % 2 * 32 + n % 26) || n
		FROM generate_series(1, 1000) n;
		CREATE VIEW v AS SELECT id FROM "T" WHERE kind IS NULL;
		ANALYZE "T"`)
	own := lo.Filter(
		must(s.Tables(t.Context())),
		func(n platforms.TableName, _ int) bool { return n.Schema == s.schema },
	)
	if want := []platforms.TableName{
		{Schema: s.schema, Name: "T", Default: true}, {Schema: s.schema, Name: "v", Default: true, View: true},
	}; !slices.Equal(own, want) {
		t.Errorf("got %v", own)
	}
	table := s.table("T")
	stats := must(s.Statistics(t.Context(), table))
	id, kind, word := stats.Columns[0], stats.Columns[1], stats.Columns[2]
	if stats.Rows != 1000 || !table.Fields[0].NotNull || id.Distinct != 1000 || !id.Indexed || id.Max != int64(1000) {
		t.Errorf("%v rows; id %+v", stats.Rows, id)
	}
	if kind.Indexed || kind.NullFraction != 0.25 ||
		kind.Common[0] != (platforms.CommonValue{Value: "a  ", Fraction: 0.75}) {
		t.Errorf("kind %+v", kind)
	}
	if bounds, _ := lo.FromAnySlice[string](word.Histogram); len(bounds) == 0 || !slices.IsSorted(bounds) {
		t.Errorf("word %+v", word)
	}
	if rows := must(s.Statistics(t.Context(), s.table("v"))).Rows; rows != 250 {
		t.Errorf("the view has %v rows", rows)
	}
}
