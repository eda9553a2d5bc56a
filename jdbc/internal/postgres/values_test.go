package postgres_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/samber/lo"

	"github.com/wayang/wayang/jdbc"
)

// samples holds the texts of awkward values, by type.
func samples() map[string][]string {
	random := rand.New(rand.NewPCG(1, 2))
	digits := func(most int) string {
		return string(lo.Times(random.IntN(most)+1, func(int) byte { return "00000123459"[random.IntN(11)] }))
	}
	numbers := func(whole, fraction int) []string {
		drawn := lo.Times(40, func(i int) string { return "-"[:i%2] + digits(whole) + "." + digits(fraction) })
		return append(drawn, "0", "0.00", "1", "10000", "0.0001", "-0.5")
	}
	doubles := lo.Times(40, func(int) string { return strconv.FormatFloat(math.Float64frombits(random.Uint64()), 'g', -1, 64) })
	floats := []string{"0", "-0", "0.1", "1e6", "1e-5", "1234567", "1e15", "3.4e38", "NaN", "Infinity", "-Infinity"}
	times := []string{
		"2026-01-31 13:45:00.5", "1999-12-31 23:59:59.999999", "2026-10-25 00:30:00", "1890-01-01", "0001-01-01 BC",
		"12345-06-07 08:09:10", "infinity", "-infinity",
	}
	documents := []string{`{"b": [1, 2.50],  "a":"é\n"}`, `null`, `"x y"`}
	return map[string][]string{
		"boolean": {"t", "f"}, "smallint": {"0", "-32768", "32767"}, "integer": {"-2147483648", "2147483647"},
		"bigint": {"-9223372036854775808", "9223372036854775807"}, "oid": {"0", "4294967295"},
		"numeric(12,2)": numbers(10, 2), "numeric(9,0)": {"0", "100000000", "-12"}, "numeric(38,9)": numbers(29, 9),
		"numeric": append(numbers(50, 50), "NaN", "Infinity", "-Infinity", "1e100"),
		"real":    floats, "float8": append(doubles, floats...),
		"text": {"", "NULL", "null", " a b ", `"\`, "{a,b}", "(a)", "茶\t\n"}, "char(3)": {"", "a", "茶茶茶"}, "name": {"a b"},
		"bytea": {"", `\x00ff5c`}, "uuid": {"A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"}, "json": documents, "jsonb": documents,
		"date": {"2026-01-31", "1969-12-31", "4713-01-01 BC", "12345-06-07", "infinity", "-infinity"},
		"time": {"00:00", "13:45:00.25", "24:00:00"}, "timestamp": times, "timestamptz": times,
		"interval": {"0", "1 year 2 mons 3 days 04:05:06.7", "-1 day +2 hours", "-0.000001 s", "100000 hours", "-14 mons"},
	}
}

// answer is a query's result, without the names of its columns.
type answer struct {
	Types []string
	Rows  [][]string
	State string
}

func ask(t *testing.T, conn *pgconn.PgConn, format int16, query string, params ...parameter) answer {
	values := lo.Map(params, func(p parameter, _ int) []byte { return p.value })
	oids := lo.Map(params, func(p parameter, _ int) uint32 { return p.oid })
	formats := lo.Map(params, func(p parameter, _ int) int16 { return p.format })
	result := conn.ExecParams(t.Context(), query, values, oids, formats, []int16{format}).Read()
	a := answer{State: stateOf(result.Err)}
	for _, field := range result.FieldDescriptions {
		a.Types = append(a.Types, fmt.Sprint(field.DataTypeOID, field.DataTypeSize))
	}
	for _, row := range result.Rows {
		a.Rows = append(a.Rows, lo.Map(row, func(value []byte, _ int) string { return showValue(value) }))
	}
	return a
}

type parameter struct {
	value  []byte
	oid    uint32
	format int16
}

// withoutNoise drops bits that mean nothing: the payload of a NaN, and the scale of an infinite numeric.
var withoutNoise = strings.NewReplacer("7ff8000000000001", "7ff8000000000000", "d0000020", "d0000000", "f0000020", "f0000000")

func TestValuesHaveTheBytesOfPostgreSQL(t *testing.T) {
	const zone = "&timezone=Europe/Amsterdam"
	peer := lo.Must(pgconn.Connect(t.Context(), realPostgres(t)+zone))
	defer peer.Close(t.Context())
	own := newServer(t, jdbc.Config{}).connect(zone).PgConn()
	compare := func(format int16, query string, params ...parameter) {
		want := ask(t, peer, format, query, params...)
		expect(t, "PostgreSQL's state for "+query, want.State, "<nil>")
		got, what := ask(t, own, format, query, params...), fmt.Sprintf("%.60s in format %d", query, format)
		expect(t, what, append(got.Types, got.State), append(want.Types, want.State))
		expect(t, what, len(got.Rows), len(want.Rows))
		for _, pair := range lo.Zip2(lo.Flatten(got.Rows), lo.Flatten(want.Rows)) {
			expect(t, what, withoutNoise.Replace(pair.A), withoutNoise.Replace(pair.B))
		}
	}
	for name, texts := range samples() {
		literals := lo.Map(texts, func(text string, _ int) string { return "'" + text + "'::" + name })
		literals = append(literals, "NULL::"+name)
		rows := "(VALUES (" + strings.Join(literals, "), (") + ")) t (v)"
		arrays := "SELECT ARRAY[" + strings.Join(literals, ", ") + "], ARRAY[]::" + name + "[], NULL::" + name + "[]"
		for format := range int16(2) {
			compare(format, "SELECT v FROM "+rows)
			compare(format, arrays)
			// Each value that PostgreSQL sends is then a parameter.
			for _, query := range []string{"SELECT " + strings.Join(literals, ", "), arrays} {
				sent := peer.ExecParams(t.Context(), query, nil, nil, nil, []int16{format}).Read()
				var params []parameter
				var items []string
				for i, value := range sent.Rows[0] {
					params = append(params, parameter{value, sent.FieldDescriptions[i].DataTypeOID, format})
					items = append(items, "$"+strconv.Itoa(i+1))
				}
				compare(1-format, "SELECT "+strings.Join(items, ", "), params...)
			}
		}
	}
}

func TestColumnsHaveTheModifiersOfPostgreSQL(t *testing.T) {
	const query = "SELECT 1::numeric(12,2), 1::numeric, 'a'::char(5), '{1}'::numeric(5,1)[], 'a'::text"
	description := lo.Must(newServer(t, jdbc.Config{}).connect("").Prepare(t.Context(), "", query))
	modifiers := lo.Map(description.Fields, func(f pgconn.FieldDescription, _ int) int32 { return f.TypeModifier })
	expect(t, "modifiers", modifiers, []int32{786438, -1, 9, 327685, -1})
}

func TestValuesThatPostgreSQLLacks(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	s.write("nested.jsonl", `{"point": {"x": 1, "y": "a"}, "grid": [[1], [2, 3]], "points": [{"x": 1}]}`+"\n")
	conn := s.connect("&timezone=Asia/Tokyo").PgConn()
	for format := range int16(2) {
		expect(t, "nested values", ask(t, conn, format, "SELECT * FROM nested"), answer{
			Types: []string{"114 -1", "114 -1", "114 -1"}, State: "<nil>",
			Rows: [][]string{{`"{\"x\":1,\"y\":\"a\"}"`, `"[[1],[2,3]]"`, `"[{\"x\":1}]"`}},
		})
	}
	const nanos = "SELECT '2026-01-01 00:00:00.123456789'::timestamp(9), '2026-01-01 00:00:00.000000001Z'::timestamptz(9)"
	expect(t, "nanoseconds", ask(t, conn, 0, nanos), answer{
		Types: []string{"1114 8", "1184 8"}, State: "<nil>",
		Rows: [][]string{{`"2026-01-01 00:00:00.123456789"`, `"2026-01-01 09:00:00.000000001+09"`}},
	})
	expect(t, "nanoseconds in binary", ask(t, conn, 1, nanos).State, "22008")
	expect(t, "whole microseconds in binary", ask(t, conn, 1, "SELECT '2000-01-01 00:00:00.000001'::timestamp(9)").Rows,
		[][]string{{"0x0000000000000001"}})
	const between = "SELECT t > $1, t = $2, t < $3 FROM (SELECT '2026-01-01 00:00:00.000000002'::timestamp(9) AS t) t"
	expect(t, "nanoseconds in parameters", ask(t, conn, 0, between, parameter{value: []byte("2026-01-01 00:00:00.000000001")},
		parameter{value: []byte("2026-01-01 00:00:00.000000002")}, parameter{value: []byte("9999-12-31")}).Rows,
		[][]string{{`"t"`, `"t"`, `"t"`}})
}

func TestParametersWorkWhereTheyDoInPostgreSQL(t *testing.T) {
	const table = `(VALUES (1::bigint, 'ab'::text, 2.50::numeric(5,2), DATE '2026-01-31', TIMESTAMPTZ '2026-01-31 12:00Z',
		'{"k": [7]}'::jsonb, ARRAY['x'], 0.5::float8)) t (n, s, d, day, at, doc, tags, f)`
	peer := lo.Must(pgconn.Connect(t.Context(), realPostgres(t)+"&timezone=UTC"))
	defer peer.Close(t.Context())
	own := newServer(t, jdbc.Config{}).connect("").PgConn()
	for item, values := range map[string]string{
		"n IN ($1, $2)": "1|2", "n BETWEEN $1 AND $2": "0|2", "d = $1": "2.504", "d * $1": "1.001", "d / $1": "3",
		"round(d, $1)": "1", "round(f::numeric, $1)": "3", "coalesce($1, d)": "1.2345", "greatest(n, $1)": "5",
		"s LIKE $1": "a%", "s LIKE '%' || $1 || '%'": "b", "s ~ $1": "^a", "substr(s, $1, $2)": "2|1", "lower($1)": "A",
		"replace(s, $1, $2)": "a|c", "concat(s, $1::text)": "c", "s = ANY($1)": "{ab,c}", "d = ANY($1)": "{2.501,3}",
		"day = ANY($1)": "{2026-01-31}", "tags && $1": "{x}", "$1 = ANY(tags)": "x", "tags[$1]": "1", "tags || $1": "{y}",
		"date_trunc($1, at)": "month", "date_part($1, at)": "year", "to_char(at, $1)": "YYYY", "at AT TIME ZONE $1": "Asia/Tokyo",
		"at > $1": "2026-01-01", "at - $1::interval": "1 day", "at + $1": "1 hour", "day + $1::integer": "1", "day - $1": "2026-01-01",
		"at - $1": "2026-01-01", "$1 * INTERVAL '1 day'": "1.5", "make_date($1, $2, $3)": "2026|1|2", "to_timestamp($1)": "1.5",
		"doc ->> $1": "k", "doc @> $1": `{"k": [7]}`, "doc #>> $1": "{k,0}", "doc ? $1": "k",
		"CASE WHEN $1 THEN $2 ELSE n END": "t|4", "CASE s WHEN $1 THEN $2 END": "ab|x", "$1::bigint IS NULL OR n = $1": "1",
		"nullif(n, $1)": "1", "f * $1": "0.1", "power(f, $1)": "2", "$1::numeric(4,1)": "1.25", "$1::varchar(2)": "abc",
		"string_agg(s, $1)": ",", "count(*) FILTER (WHERE n > $1)": "0", "sum(d * $1)": "2", "ntile($1) OVER ()": "2",
		"lag(n, $1, $2) OVER ()": "1|9", "percentile_cont($1) WITHIN GROUP (ORDER BY f)": "0.5",
		"sum(n) OVER (ROWS $1 PRECEDING)": "1", "(SELECT count(*) FROM unnest($1::text[]))": "{a,b}",
		"(SELECT max(v) FROM generate_series(n, $1) v)": "3", "(SELECT 1::bigint UNION SELECT $1 ORDER BY 1 LIMIT $2 OFFSET $3)": "2|1|1",
		"(n, s) = ($1, $2)": "1|ab", "$1 = $2": "a|a", "n IS DISTINCT FROM $1": "1",
	} {
		params := lo.Map(strings.Split(values, "|"), func(value string, _ int) []byte { return []byte(value) })
		answers := lo.Map([]*pgconn.PgConn{own, peer}, func(conn *pgconn.PgConn, _ int) string {
			if _, err := conn.Prepare(t.Context(), "", "SELECT "+item+" FROM "+table, nil); err != nil {
				return err.Error()
			}
			result := conn.ExecPrepared(t.Context(), "", params, nil, nil).Read()
			return fmt.Sprintf("%s %v", result.Rows, result.Err)
		})
		expect(t, item, answers[0], answers[1])
	}
}
