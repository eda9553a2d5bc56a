package eval

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

type expr = operators.Expr

func fn(f operators.Func, args ...expr) expr { return must(operators.NewCall(f, args...)) }
func as(t operators.Type, e expr) expr       { return must(operators.NewCast(e, t, false)) }
func tryAs(t operators.Type, e expr) expr    { return must(operators.NewCast(e, t, true)) }
func num(text string) expr                   { return must(operators.NewNumber(text)) }
func float(text string) expr                 { return as(operators.Double, str(text)) }

func str(text string) expr { return &operators.Literal{Of: operators.Text, Value: text, Untyped: true} }

func when(condition, then, otherwise expr) expr {
	return must(operators.NewCase([]operators.When{{Condition: condition, Then: then}}, otherwise))
}

type values = []operators.Value

var (
	null  = operators.NullOf(operators.Null)
	point = operators.Struct(operators.Field{Name: "x", Type: operators.BigInt},
		operators.Field{Name: "s", Type: operators.Text})
	table  = &vector.Batch{Len: 4}
	fields []operators.Column

	colN     = addColumn(operators.BigInt, int64(7), int64(0), nil, int64(-2))
	colText  = addColumn(operators.Text, "12", "x y", nil, "12")
	colPoint = addColumn(point, values{int64(1), "a b"}, values{nil, ""}, nil, values{int64(1), "a"})
	colMap   = addColumn(operators.Map(operators.Text, operators.BigInt),
		values{values{"k", int64(1)}, values{"12", int64(2)}}, values{}, nil, values{values{"k", nil}})
)

func addColumn(t operators.Type, cells ...operators.Value) expr {
	v := vector.New(t)
	for _, cell := range cells {
		v.AppendValue(cell)
	}
	if t.Kind == operators.KindText {
		v = encode(v)
	}
	table.Columns, fields = append(table.Columns, v), append(fields, operators.NewColumn("c", t))
	return fields[len(fields)-1].Ref()
}

func TestValues(t *testing.T) {
	nonZero, quotient := fn("<>", colN, num("0")), fn("/", num("14"), colN)
	for _, c := range []struct {
		e    expr
		want string // one value stands for all rows
	}{
		{when(nonZero, quotient, null), "2|NULL|NULL|-7"},
		{when(fn(">", colN, num("7")), fn("/", num("1"), num("0")), colN), "7|0|NULL|-2"},
		{fn("coalesce", colN, quotient, num("5")), "7|0|5|-2"},
		{fn("and", nonZero, fn(">", quotient, num("0"))), "true|false|NULL|false"},
		{fn("or", fn("not", nonZero), fn(">", quotient, num("0"))), "true|true|NULL|false"},
		{when(nonZero, as(operators.Integer, colText), null), "12|NULL|NULL|12"},
		{tryAs(operators.Integer, colText), "12|NULL|NULL|12"},
		{tryAs(operators.List(operators.Integer), fn("array", colText, str("1"))), "{12,1}|NULL|{NULL,1}|{12,1}"},
		{fn("regexp_extract", fn("upper", colText), str("[A-Z]"), num("0")), "NULL|X|NULL|NULL"},
		{fn("in", colN, num("7"), null), "true|NULL|NULL|NULL"},
		{fn("subscript", colPoint, str("x")), "1|NULL|NULL|1"},
		{fn("subscript", colMap, colText), "2|NULL|NULL|NULL"},
		{fn("cardinality", colMap), "2|0|NULL|1"},
		{fn(">", colPoint, &operators.Literal{Of: point, Value: values{int64(1), "a"}}), "true|true|NULL|false"},
		{as(operators.Text, when(fn(">=", colN, num("0")), colPoint, null)), `(1,"a b")|(,"")|NULL|NULL`},
		{fn("subscript", fn("array", fn("array", colN), fn("array", num("5000000000"))), num("1")),
			"{7}|{0}|{NULL}|{-2}"},
		{fn("*", num("9223372036854775.807"), colN), "64563604257983430.649|0.000|NULL|-18446744073709551.614"},
		{fn("round", float("1.005"), num("2")), "1.01"},
		{fn("round", float("-1250"), num("-2")), "-1300"},
		{fn("round", float("2.5")), "2"},
		{fn("floor", fn("log10", num("1000"))), "3"},
		{fn("power", float("1.1"), num("100")), "13780.61233982238"},
		{fn(">", float("NaN"), float("Infinity")), "true"},
		{float("1e23"), "9.999999999999999e+22"},
		{fn("timezone", str("America/New_York"), as(operators.Timestamp, str("2024-03-10 02:30"))),
			"2024-03-10 07:30:00+00"},
		{fn("timezone", str("America/New_York"), as(operators.Date, str("2024-03-10"))), "2024-03-09 19:00:00"},
		{fn("date_trunc", str("hour"), str("2025-10-26 00:20Z"), str("Europe/Paris")), "2025-10-26 00:00:00+00"},
		{fn("date_trunc", str("hour"), str("2025-10-26 01:20Z"), str("Europe/Paris")), "2025-10-26 01:00:00+00"},
		{fn("date_trunc", str("day"), str("2025-10-26 12:00Z"), str("Europe/Paris")), "2025-10-25 22:00:00+00"},
		{fn("date_trunc", str("day"), as(operators.Timestamp, str("2025-01-01 23:30")), str("Europe/Paris")),
			"2025-01-01 23:00:00+00"},
		{as(operators.Interval, str("PT-2562047788.0152155022222")), "-2562047788:00:54.775429"},
		{as(operators.Interval, str("P0001-02-03T04:05")), "1 year 2 mons 3 days 04:05:00"},
		{fn("string_to_array", colText, null), `{1,2}|{x," ",y}|NULL|{1,2}`},
		{fn("regexp_like", str("a\nb"), str("a.b"), str("")), "false"},
		{fn("substring", str("日本語"), num("-9223372036854775808"), num("9223372036854775807")), ""},
		// These bits are promised for every release.
		{fn("row_hash", colN), "-5137267319001854395|-6411193824288604561|5856526978248764891|86066801628284986"},
		{fn("row_hash", colText, colPoint, colMap, float("-0"), as(operators.Interval, str("1 day"))),
			"9040707120152374888|-794570952796113695|-7152472428155633798|8371486902335650376"},
	} {
		results, err := must(NewProjection(fields, []expr{c.e})).Eval(table, nil)
		if err != nil {
			t.Errorf("%s: %v", operators.Format(c.e), err)
			continue
		}
		got := make([]string, table.Len)
		for i := range got {
			got[i] = operators.FormatValue(results[0].Type, results[0].Value(i))
		}
		if strings.Join(got, "|") != c.want && !slices.Equal(slices.Compact(slices.Clone(got)), []string{c.want}) {
			t.Errorf("%s = %s, want %s", operators.Format(c.e), strings.Join(got, "|"), c.want)
		}
	}
}

func TestErrors(t *testing.T) {
	huge := num("9223372036854775807")
	for _, c := range []struct {
		e         expr
		condition error
		message   string
	}{
		{fn("/", num("1"), colN), scalar.ErrDivisionByZero, "division by zero"},
		{fn("+", huge, colN), scalar.ErrOutOfRange, "BIGINT out of range"},
		{fn("*", num(nines), colN), scalar.ErrOutOfRange, "DECIMAL(38,0) out of range"},
		{as(operators.Integer, colText), scalar.ErrInvalidText, `"x y" is not an integer`},
		{as(operators.Decimal(5, 0), float("NaN")), scalar.ErrOutOfRange, "DECIMAL(5,0) cannot hold NaN"},
		{fn("only_row", colText, colN), scalar.ErrSeveralRows, "more than one row"},
		{fn("like", colText, str(`%\`)), scalar.ErrInvalidPattern, "must not end with escape character"},
		{fn("regexp_like", colText, str(`(a)\1`), str("")), scalar.ErrInvalidPattern, "invalid escape sequence"},
		{fn("timezone", str("../UTC"), str("2024-01-01")), scalar.ErrInvalidArgument, "not recognized"},
		{fn("to_date", colText, str("TZ")), scalar.ErrInvalidArgument, "to_date does not support the format TZ"},
		{fn("+", as(operators.Date, str("2024-01-01")), huge), scalar.ErrTimeOutOfRange, "date out of range"},
		{fn("repeat", colText, huge), scalar.ErrTooLarge, "limit of 64 MiB"},
		{fn("lpad", colText, huge, str("ab")), scalar.ErrTooLarge, "limit of 64 MiB"},
		{fn("generate_series", colN, huge, num("1")), scalar.ErrTooLarge, "limited to 100000000 values"},
	} {
		_, err := must(NewProjection(fields, []expr{c.e})).Eval(table, nil)
		if !errors.Is(err, c.condition) || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %v, want %s", operators.Format(c.e), err, c.message)
		}
	}
	if _, err := Constant(colN); err == nil {
		t.Error("a column is a constant")
	}
	wide := must(NewProjection(nil, []expr{fn("repeat", str("x"), num("1000000"))}))
	if _, err := wide.Eval(&vector.Batch{Len: vector.BatchRows}, nil); !errors.Is(err, scalar.ErrTooLarge) {
		t.Errorf("2 GB of text in one vector: %v", err)
	}
}

func TestSharingSparesRandom(t *testing.T) {
	random := func() expr { return fn("+", fn("random"), num("1")) }
	p := must(NewProjection(fields, []expr{fn("negate", colN), fn("negate", colN), random(), random()}))
	results := must(p.Eval(table, nil))
	if results[0] != results[1] {
		t.Error("one expression is computed twice")
	}
	if a, b := results[2].Floats, results[3].Floats; a[0] == a[1] || a[0] == b[0] {
		t.Errorf("random numbers repeat: %v and %v", a, b)
	}
}

func TestCompareAgreesWithCompareAt(t *testing.T) {
	for _, p := range allPools {
		rows := sample{pools: []pool{p, p}}.rows(math.MaxInt)
		a, b := awkwardVector(p.of, rows, 0, false), awkwardVector(p.of, rows, 1, true)
		for i, row := range rows {
			if got, want := Compare(p.of, row[0], row[1]), CompareAt(a, i, b, i); got != want {
				t.Errorf("%s: %v compares as %d, and in vectors as %d", p.of, row, got, want)
			}
		}
	}
}

// TestNestedGuards compares random trees over a batch with the same trees over each row's literals.
func TestNestedGuards(t *testing.T) {
	random, small := rand.New(rand.NewPCG(5, 6)), poolOf(operators.BigInt, "0|1|2|-3")
	for range 150 {
		seed := random.Uint64()
		s := sample{pools: []pool{small, small, small}, build: func(args ...expr) (expr, error) {
			return treeMaker{rand.New(rand.NewPCG(seed, 0)), args}.boolean(4), nil
		}}
		columns := map[int]operators.Column{}
		for i := range s.pools {
			columns[i] = operators.NewColumn("x", small.of)
		}
		checkVectors(t, s, s.rows(70), columns, false)
	}
}

type treeMaker struct {
	*rand.Rand
	leaves []expr
}

func (m treeMaker) boolean(depth int) expr {
	switch choice := m.IntN(6); {
	case depth <= 1 || choice == 0:
		return fn([]operators.Func{"=", "<>", "<", ">=", "in"}[m.IntN(5)], m.number(depth-1), m.number(depth-1))
	case choice == 1:
		return fn("not", m.boolean(depth-1))
	case choice == 2:
		return fn("is null", m.number(depth-1))
	default:
		return fn([]operators.Func{"and", "or"}[m.IntN(2)], m.boolean(depth-1), m.boolean(depth-1), m.boolean(1))
	}
}

func (m treeMaker) number(depth int) expr {
	switch choice := m.IntN(5); {
	case depth <= 0 && choice == 0:
		return operators.Int(m.Int64N(3))
	case depth <= 0:
		return m.leaves[m.IntN(len(m.leaves))]
	case choice < 2:
		return when(m.boolean(depth-1), m.number(depth-1), m.number(depth-1))
	default:
		return fn([]operators.Func{"+", "*", "coalesce"}[choice-2], m.number(depth-1), m.number(depth-1))
	}
}

func TestLikeAgreesWithRegexps(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	spell := func(alphabet string, most int) (text string) {
		for range random.IntN(most) {
			text += string([]rune(alphabet)[random.IntN(utf8.RuneCountInString(alphabet))])
		}
		return text
	}
	column := operators.NewColumn("s", operators.Text)
	for _, alphabet := range []string{"aab`é", "aaAbBkK@", "aAkÉ\u212a"} {
		texts := vector.New(operators.Text)
		for range 200 {
			texts.AppendText(spell(alphabet, 14))
		}
		batch := &vector.Batch{Len: texts.Len, Columns: []*vector.Vector{texts}}
		for i := range 1000 {
			pattern, like, flags := spell("aaabKé%%%_", 12), operators.Like, ""
			if i%3 == 0 {
				pattern = "%" + spell("aabk", 4) + "%"
			}
			if i%2 == 0 {
				like, flags = operators.ILike, "(?i)"
			}
			same := regexp.MustCompile(flags + "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
			checkSelection(t, []operators.Column{column}, fn(like, column.Ref(), str(pattern)), batch,
				firstRows(batch.Len)[random.IntN(3):], func(n int32) bool { return same.MatchString(texts.Text(int(n))) })
		}
	}
}
