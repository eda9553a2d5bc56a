package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/testing/texttest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

type (
	options = operators.ReadOptions
	types   = map[string]operators.Type
	values  = []operators.Value
)

func lines(records ...string) string { return strings.Join(records, "\n") + "\n" }

// Each column must come out the same whether the sample sees all of it or only its first value.
func TestTypes(t *testing.T) {
	var cases []texttest.Case
	for column, want := range map[string]string{
		`1 null -2`:                           "BIGINT / 1 / NULL / -2",
		`1 2.50`:                              "DECIMAL(18,2) / 1.00 / 2.50",
		`1 12345678901234567890123`:           "DECIMAL(38,0) / 1 / 12345678901234567890123",
		`1 1` + strings.Repeat("0", 39) + "1": "TEXT / '1' / '1" + strings.Repeat("0", 39) + "1'",
		`0.5 1E-3 NaN "-Infinity"`:            "DOUBLE / 0.5 / 0.001 / NaN / -Infinity",
		`true false`:                          "BOOLEAN / true / false",
		`"1" "true" "3/4/2026"`:               "TEXT / '1' / 'true' / '3/4/2026'",
		`"\u00e9\ud83d\ude00\n\\\/" ""`:       `TEXT / 'é😀\n\\/' / ''`,
		`"2026-01-02" ""`:                     "TEXT / '2026-01-02' / ''",
		`"2026-01-02" "2026-01-02T03:04:05Z"`: "TIMESTAMPTZ / 2026-01-02 00:00:00+00 / 2026-01-02 03:04:05+00",
		`[1] [] null [null,2.5]`:              "DECIMAL(18,1)[] / {1.0} / {} / NULL / {NULL,2.5}",
		`{"x":1} {"y":[{"z":true}]} {}`:       `STRUCT(x BIGINT, y STRUCT(z BOOLEAN)[]) / (1,) / (,"{(t)}") / (,)`,
	} {
		file := lines(lo.Map(strings.Fields(column), func(v string, _ int) string { return `{"a":` + v + `}` })...)
		for _, rows := range []int{0, 1} {
			cases = append(cases, texttest.Case{
				Name: column, File: file, Options: options{SampleRows: rows}, Want: "a " + want,
			})
		}
	}
	texttest.Run(t, Format, cases)
}

func TestKeys(t *testing.T) {
	late := lines(`{"a":1,"z":0}`, `{"b":2,"a":3}`, `{"c":"x"}`)
	all := "a BIGINT, z BIGINT, b BIGINT, c TEXT / 1 0 NULL NULL / 3 NULL 2 NULL / NULL NULL NULL 'x'"
	manyKeys := lo.Times(maxMembers+1, func(i int) string { return fmt.Sprintf(`"k%d":%d`, i, i) })
	texttest.Run(t, Format, []texttest.Case{
		{Name: "missing", File: late, Want: all},
		{Name: "late", File: late, Options: options{SampleRows: 1}, Want: all},
		{
			Name: "late and not wanted", File: late, Options: options{SampleRows: 1}, Columns: []int{0},
			Want: "a BIGINT / 1 / 3 / NULL", Warning: "sample_rows: -1",
		},
		{Name: "spaces", File: "\ufeff { \"\\u0061\" : 1 } \r\n\r\n{\"a\":2}", Want: "a BIGINT / 1 / 2"},
		{
			Name: "mixed kinds", File: lines(`{"a":1}`, `{"a":"x"}`, `{"a":[1]}`),
			Want: `a JSON / '1' / '\'x\'' / '[1]'`, Warning: "a number in one place and an array in another",
		},
		{
			Name: "mixed scalars", File: lines(`{"a":1}`, `{"a":"x"}`),
			Want: "a TEXT / '1' / 'x'", Warning: "a number in one place and a string in another",
		},
		{
			Name: "other dates", File: `{"a":["3/4/2026"]}`,
			Want: "a TEXT[] / {3/4/2026}", Warning: `"a[]" is read as TEXT`,
		},
		{
			Name: "date_format", File: `{"a":"3/4/2026"}`, Options: options{DateFormat: "DD/MM/YYYY"},
			Want: "a DATE / 2026-04-03",
		},
		{Name: "files", File: `{"a":1}`, More: []string{"", `{"b":2}`}, Want: "a BIGINT, b BIGINT / 1 NULL / NULL 2"},
		{
			Name: "declared", File: `{"a":"07","m":{"1":2},"s":{"x":1,"y":2}}`,
			Options: options{Types: types{
				"a": operators.Integer, "m": operators.Map(operators.BigInt, operators.BigInt), "n": operators.Date,
				"s": operators.Struct(operators.Field{Name: "y", Type: operators.Text}),
			}},
			Want:    `a INTEGER, m MAP(BIGINT, BIGINT), s STRUCT(y TEXT), n DATE / 7 {"(1,2)"} (2) NULL`,
			Warning: `names "n"`,
		},
		{
			Name: "ids as keys", File: `{"m":{` + strings.Join(manyKeys, ",") + `}}`,
			Want: "m MAP(TEXT, TEXT) / {" + strings.Join(lo.Times(maxMembers+1, func(i int) string {
				return fmt.Sprintf(`"(k%d,%d)"`, i, i)
			}), ",") + "}",
		},
	})
}

func TestBadInput(t *testing.T) {
	cases := []texttest.Case{
		{
			Name: "skipped", File: lines(`{"s":"p","a":[1]}`, `{"s":null,"a":[2,"x"]}`, `{"s":`, `{"s":"q","a":[3]}`),
			Options: options{SkipMalformed: true, Types: types{"a": operators.List(operators.BigInt)}},
			Want:    "s TEXT, a BIGINT[] / 'p' {1} / 'q' {3}",
			Warning: `skipped 2 malformed rows, such as t:2:18: column "a"`,
		},
	}
	for line, want := range map[string]string{
		`[{"a":1}]`:                         "t:2:1: found '[', but JSON needs an object for each row",
		`{`:                                 "t:2:2: the record ends where JSON needs a key",
		`{"a":1},`:                          "t:2:8: found ','",
		`{'a':1}`:                           "t:2:2: found '\\'', but JSON needs a key in double quotes",
		`{"a":01}`:                          "no leading zero",
		`{"a":1.}`:                          "needs a digit",
		`{"a":"\x"}`:                        "t:2:8: found 'x'",
		`{"a":1,"a":2}`:                     `t:2:8: the key "a" comes twice`,
		"{\"a\":\"\xe9\"}":                  "t:2:7: the byte 0xE9 is not UTF-8",
		`{"a":` + strings.Repeat("[", 1000): "deeper than the limit of 100",
	} {
		cases = append(cases, texttest.Case{Name: want, File: lines(`{"a":1}`, line), Error: want})
	}
	texttest.Run(t, Format, cases)
}

func TestWrongGuessNamesItsPlace(t *testing.T) {
	files := []formats.File{texttest.File("t", lines(`{"a":1}`, `{"a":1.5}`, `{"a":1.25}`))}
	_, err := texttest.ReadOnce(Format, files, options{SampleRows: 1}, nil)
	wrong, ok := errors.AsType[*platforms.WrongGuessError](err)
	if !ok || wrong.Place != "t:2:6" || wrong.Value != "1.5" || wrong.Wider.String() != "DECIMAL(18,2)" {
		t.Errorf("got %v", err)
	}
}

func TestWrite(t *testing.T) {
	table := texttest.Table{Rows: []values{nil, nil}}
	declared := types{}
	var want []string
	for i, c := range []struct {
		typ   operators.Type
		value operators.Value
		json  string
	}{
		{operators.Text, "é\"\\\n\x00", `"é\"\\\n\u0000"`},
		{operators.Bytes, "\x00\xff", `"AP8="`},
		{operators.Boolean, true, "true"},
		{operators.BigInt, int64(math.MinInt64), "-9223372036854775808"},
		{operators.Decimal(38, 2), scalar.Pow10(30), "10000000000000000000000000000.00"},
		{operators.Double, math.Inf(-1), `"-Infinity"`},
		{operators.Double, 1e300, "1e+300"},
		{operators.Date, int64(-719162), `"0001-01-01"`},
		{operators.Timestamp, int64(500000), `"1970-01-01T00:00:00.5"`},
		{operators.TimestampTZ, int64(0), `"1970-01-01T00:00:00Z"`},
		{operators.Interval, operators.Span{Days: 2}, `"2 days"`},
		{operators.List(operators.Text), values{"", nil}, `["",null]`},
		{operators.Map(operators.BigInt, operators.Boolean), values{values{int64(1), false}}, `{"1":false}`},
		{operators.Struct(operators.Field{Name: "x", Type: operators.Time}), values{int64(0)}, `{"x":"00:00:00"}`},
	} {
		name := fmt.Sprint("c", i)
		table.Fields, declared[name] = append(table.Fields, operators.Field{Name: name, Type: c.typ}), c.typ
		table.Rows[0], table.Rows[1] = append(table.Rows[0], c.value), append(table.Rows[1], nil)
		want = append(want, `"`+name+`":`+c.json)
	}
	file := texttest.Write(t, Format.NewEncoder, table, operators.WriteOptions{})
	if first, _, _ := strings.Cut(file, "\n"); first != "{"+strings.Join(want, ",")+"}" || !json.Valid([]byte(first)) {
		t.Errorf("got %s", first)
	}
	texttest.Run(t, Format, []texttest.Case{{File: file, Options: options{Types: declared}, Want: table.String()}})
}

func TestArray(t *testing.T) {
	a := operators.Field{Name: "a", Type: operators.BigInt}
	table := texttest.Table{Fields: []operators.Field{a, a}}
	const row = `{"a":1,"a_2":null}`
	for _, want := range []string{lines("[", "]"), lines("[", row, "]"), lines("[", row+",", row, "]")} {
		if got := texttest.Write(t, NewArrayEncoder, table, operators.WriteOptions{}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		table.Rows = append(table.Rows, values{int64(1), nil})
	}
}

func BenchmarkScan(b *testing.B) {
	const record = `{"id":1234567,"price":21168.23,"day":"1996-03-13","tags":["a","b"],"note":"regular courts above"}`
	file := texttest.File("t", strings.Repeat(record+"\n", 300_000))
	dataset := lo.Must(Format.Open(b.Context(), []formats.File{file}, options{}))
	b.SetBytes(file.Size)
	for b.Loop() {
		lo.Must0(texttest.Scan(b.Context(), dataset, 1, lo.Range(5), func(*vector.Batch, int) {}))
	}
}

func FuzzRead(f *testing.F) {
	f.Add(lines(`{"a":[1,{"b":"\u00e9"}],"c":-1.5e3}`, `{"c":"2026-01-02","d":{"e":null}}`))
	f.Add("[ {\"a\":1},\n{\"a\":\"],\"} ]")
	f.Fuzz(func(t *testing.T, data string) {
		files := []formats.File{texttest.File("t", data)}
		_, whole := texttest.ReadOnce(Format, files, options{SampleRows: -1}, nil)
		if _, wrong := errors.AsType[*platforms.WrongGuessError](whole); wrong {
			t.Errorf("a guess from every record is wrong: %v", whole)
		}
		if _, err := texttest.Read(Format, files, options{SampleRows: 1}, nil); err != nil && whole == nil {
			t.Errorf("a small sample fails: %v", err)
		}
	})
}
