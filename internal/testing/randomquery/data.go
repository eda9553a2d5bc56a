package randomquery

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Table is a table whose values are SQL literals, each to be cast to its column's type.
type Table struct {
	Name           string
	Columns, Types []string
	Rows           [][]string
}

// EnumName is the type of the columns that hold EnumLabels.
const EnumName = "mood"

// EnumLabels are in ascending order, which is not that of their bytes.
var EnumLabels = words("sad|ok|Happy|ecstatic|a b")

// domain is a kind of column.
type domain struct {
	name, sqlType string
	shape
	values []string
}

func words(values string) []string { return strings.Split(values, "|") }

var (
	texts = words(`|a|A|b|B|a |ab|Ab|aB c| a|z|Z|é|É|Émile|ß|σς|日本語|😀|ｚ|10|9|-3|1.5|a%|a_b|O'Neil|C:\tmp|a,b;c|"|true`)

	domains = []domain{
		{"id", "INTEGER", shape{kind: integer, size: 2, narrow: true}, nil},
		{"k", "INTEGER", shape{kind: integer, size: 1, narrow: true}, words("0|1|1|2|2|3|-1")},
		{"n", "SMALLINT", shape{kind: integer, size: 5, narrow: true}, words("0|1|2|3|5|7|-7|10|32767|-32768")},
		{"i", "INTEGER", shape{kind: integer, size: 10, narrow: true},
			words("0|1|2|-1|-2|7|100|2147483647|-2147483648")},
		{"big", "BIGINT", shape{kind: integer, size: 19},
			words("0|1|2|-1|2147483648|9007199254740992|9007199254740993|" +
				"9223372036854775807|-9223372036854775808")},
		{"d", "DECIMAL(9,2)", shape{kind: decimal, size: 7, scale: 2},
			words("0|1|2|0.1|0.07|0.5|1.5|2.5|-2.5|-0.05|10.1|9999999.99")},
		{"wide", "DECIMAL(30,6)", shape{kind: decimal, size: 24, scale: 6}, words("0|1|0.1|2.5|-0.000001|1.000005|" +
			"9223372036854.775808|999999999999999999999999.999999|-123456789012345678901234.5")},
		{"f", "DOUBLE PRECISION", shape{kind: float, size: 3, dyadic: true},
			words("0|1|2|0.5|-0.5|1.5|2.5|-2.5|0.25|100")},
		{"odd", "DOUBLE PRECISION", shape{kind: float, size: 3, dyadic: true, endless: true},
			words("0|-0|1|2|-2.5|NaN|NaN|Infinity|-Infinity")},
		{"x", "DOUBLE PRECISION", shape{kind: float, size: 324}, words("0|1|0.1|0.3|0.30000000000000004|1.005|1e15|" +
			"9007199254740992|1e300|-1.7976931348623157e308|5e-324")},
		{"s", "TEXT", shape{kind: str}, texts},
		{"u", "VARCHAR(8)", shape{kind: str}, words("a|A|b|B|a |é|")},
		{"ok", "BOOLEAN", shape{kind: boolean}, words("true|false")},
		{"dt", "DATE", shape{kind: date},
			words("2024-01-31|2024-02-29|2024-03-10|2024-12-30|2021-01-03|1970-01-01|1969-12-31|" +
				"1582-10-10|0001-01-01|9999-12-31")},
		{"ts", "TIMESTAMP", shape{kind: timestamp},
			words("2024-01-31 00:00:00|2024-02-29 12:00:00.5|2024-03-10 02:30:00|" +
				"2024-11-03 01:30:00|2024-12-31 23:59:59.999999|1969-12-31 23:59:59.5|1970-01-01 00:00:00|1900-03-01 06:07:08")},
		{"tz", "TIMESTAMPTZ", shape{kind: instant},
			words("2024-01-31 00:00:00+00|2024-01-31 05:30:00+05:30|2024-03-10 07:00:00+00|" +
				"2024-09-28 14:00:00+00|2024-12-31 23:59:59.999999-08|1969-12-31 23:59:59.5+00")},
		{"until", "DATE", shape{kind: date, endless: true}, words("infinity|infinity|-infinity|2024-02-29|9999-12-31")},
		{"ends", "TIMESTAMP", shape{kind: timestamp, endless: true}, words("infinity|-infinity|2024-01-31 00:00:00")},
		{"due", "TIMESTAMPTZ", shape{kind: instant, endless: true}, words("infinity|-infinity|2024-03-10 07:00:00+00")},

		// These are written as their types print them.
		{"q", "NUMERIC", shape{kind: numeric}, words("0|1|1.0|1.00|-2.5|9|10|0.76923076923076923077|NaN|Infinity|" +
			"-Infinity|0.0000000000333333333333333333|123456789012345678901234567890123456789012.5")},
		{"nick", "CITEXT", shape{kind: citext}, words("a|A|b|B|ab|Ab|AB|a |_|")},
		{"guid", "UUID", shape{kind: uuid}, words("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|" +
			"00000000-0000-0000-0000-000000000001|" +
			"7fffffff-ffff-ffff-ffff-ffffffffffff|80000000-0000-0000-0000-000000000000")},
		{"feeling", EnumName, shape{kind: enum}, EnumLabels},
		{"code", "CHAR(3)", shape{kind: padded}, words("a  |A  |ab |abc|é  |   | a |a\t ")},
		{"doc", "JSONB", shape{kind: jsonb}, words(`null|true|"a"|"B"|9|10|-1.5|[]|{}|[1, 2]|["a", [10]]|{"a": 1}|` +
			`{"a": "b", "k": 2}|{"b": null, "ab": {"a": [1, "é"]}}|{"a": [{"k": 1}, {"k": 10}]}`)},
	}

	// The rarest values are in few tables, so that an engine that cannot store them still holds the others.
	schemas = []struct {
		name    string
		rows    int
		columns []string
	}{
		{"a", 30, words("id|k|n|i|d|f|s|u|ok|dt|ts")},
		{"b", 14, words("id|k|n|big|d|x|s|u|ok|dt|tz|until")},
		{"c", 4, words("id|k|i|f|u|ok|dt|ends")},
		{"rare", 12, words("id|k|big|wide|odd|s|ts|tz|due")},
		{"twins", 16, words("k|u|ok")},
		{"vacant", 0, words("id|k|d|f|s|ok|dt")},
		{"typed", 18, words("id|k|q|nick|guid|feeling|code|doc")},
	}
)

func domainOf(column string) domain {
	return domains[slices.IndexFunc(domains, func(d domain) bool { return d.name == column })]
}

func quote(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

// Tables returns the tables that every query reads. The seed decides only their values.
func Tables(seed uint64) []Table {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0xda7a))}
	var tables []Table
	for _, schema := range schemas {
		table := Table{Name: schema.name, Columns: schema.columns, Rows: make([][]string, schema.rows)}
		for _, column := range schema.columns {
			d, nulls := domainOf(column), pick(g, 0, 15, 15, 30)
			table.Types = append(table.Types, d.sqlType)
			for i, position := range g.Perm(schema.rows) {
				value := "NULL"
				if d.values == nil {
					value = strconv.Itoa(position)
				} else if !g.chance(nulls) {
					value = quote(pick(g, d.values...))
				}
				table.Rows[i] = append(table.Rows[i], value)
			}
		}
		tables = append(tables, table)
	}
	moods := Table{Name: "moods", Columns: []string{"feeling"}, Types: []string{EnumName}}
	for _, label := range EnumLabels {
		moods.Rows = append(moods.Rows, []string{quote(label)})
	}
	return append(tables, moods)
}
