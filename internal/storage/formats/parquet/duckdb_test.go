package parquet

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/testing/shared"
	"github.com/wayang/wayang/operators"
)

// readsAsDuckDB reads a file and writes it again. DuckDB must then find the same names and rows in both, which
// holds only if the reader and the writer each agree with it.
func readsAsDuckDB(t *testing.T, original []byte) {
	t.Helper()
	dir := t.TempDir()
	var copied bytes.Buffer
	d := mustOpen(t, original)
	check(t, copyOf(d, &copied))
	rows, err := readRows(d, everything(d))
	check(t, err)
	readsLazilyAs(t, d, rows)
	summarizesAs(t, d, rows)
	check(t, os.WriteFile(filepath.Join(dir, "a.parquet"), original, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "b.parquet"), copied.Bytes(), 0o600))
	got := duckdb(t, dir, `
		CREATE VIEW a AS SELECT COLUMNS(*)::TEXT FROM read_parquet('a.parquet', file_row_number = true);
		CREATE VIEW b AS SELECT COLUMNS(*)::TEXT FROM read_parquet('b.parquet', file_row_number = true);
		(FROM a EXCEPT ALL FROM b LIMIT 3) UNION ALL (FROM b EXCEPT ALL FROM a LIMIT 3);
		SELECT column_name FROM (DESCRIBE a) EXCEPT SELECT column_name FROM (DESCRIBE b);`)
	if got != "" {
		t.Errorf("the original and the copy differ in:\n%s", got)
	}
}

func TestFilesOfOtherWritersReadAsInDuckDB(t *testing.T) {
	for _, path := range shared.Glob(t, "parquet-testing/*.parquet") {
		t.Run(filepath.Base(path), func(t *testing.T) { readsAsDuckDB(t, readFile(t, path)) })
	}
}

const everyTypeQuery = `
	SELECT i AS id, COLUMNS(* EXCLUDE i) FROM (SELECT i,
		if(i % 7 = 0, NULL, i % 3 = 0) AS flag, (i % 200 - 100)::TINYINT AS tiny, (i % 256)::UTINYINT AS utiny,
		(65535 - i)::USMALLINT AS usmall, (4294967295 - i)::UINTEGER AS uint,
		(18446744073709551615 - i)::UBIGINT AS ubig,
		if(i > 3000, NULL, i * 1.5)::FLOAT AS r, if(i % 100 = 0, 'nan'::DOUBLE, i / 7) AS d,
		(i / 100 - 9)::DECIMAL(4,2) AS d4, if(i % 5 = 0, NULL, -i * 1001.01)::DECIMAL(18,3) AS d18,
		(i % 9 - 4) * 12345678901234567890123.45::DECIMAL(30,2) AS d38,
		if(i % 11 = 0, NULL, 'v' || i % 13) AS few, if(i % 3 = 0, NULL, repeat('é', i % 50) || i) AS many,
		encode('b' || i) AS blob, md5(i::TEXT)::UUID AS uuid, NULL::TEXT AS nothing,
		DATE '0001-01-01' + i::INT * 500 AS day, TIME '00:00:00' + to_microseconds(i * 1234567) AS time,
		TIMESTAMP '1969-12-31' + to_microseconds(i * 123456789) AS stamp, to_timestamp(i * 1000) AS zoned,
		(TIMESTAMP '1969-12-31' + to_seconds(i * 60))::TIMESTAMP_MS AS millis,
		(TIMESTAMP '1969-12-31' + to_seconds(i * 60))::TIMESTAMP_NS AS nanos,
		to_months(i::INT % 30) + to_days(i::INT) + to_milliseconds(i) AS span,
		if(i % 5 = 0, NULL, list_transform(range(i % 4), x -> if(x = 1, NULL, 't' || x))) AS list,
		if(i % 6 = 0, NULL, {a: if(i % 4 = 0, NULL, i), b: [{c: [i, NULL], d: 'x'}, NULL]}) AS struct,
		if(i % 9 = 0, NULL, MAP {'k': [i], 'l': NULL}) AS map, range(if(i = 17, 70000, 0)) AS long
	FROM range(5000) t(i))`

func TestEveryTypeReadsAsInDuckDB(t *testing.T) {
	for _, options := range []string{
		"COMPRESSION snappy, ROW_GROUP_SIZE 2048", "COMPRESSION zstd, PARQUET_VERSION v2", "COMPRESSION gzip",
		"COMPRESSION brotli, PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 0",
		"COMPRESSION lz4_raw", "COMPRESSION uncompressed",
	} {
		t.Run(options, func(t *testing.T) {
			dir := t.TempDir()
			duckdb(t, dir, fmt.Sprintf("COPY (%s) TO 't.parquet' (%s)", everyTypeQuery, options))
			readsAsDuckDB(t, readFile(t, dir, "t.parquet"))
		})
	}
}

func TestDuckDBReadsWhatWeWrite(t *testing.T) {
	pair := operators.Struct(operators.Field{Name: "a", Type: operators.Integer},
		operators.Field{Name: "b", Type: operators.Text})
	yearOne := scalar.DaysFromCivil(1, 1, 1)
	tests := []struct {
		typ    operators.Type
		values row
		want   string
	}{
		{operators.Boolean, row{false, true}, "BOOLEAN false true"},
		{operators.SmallInt, row{int64(0), int64(-32768)}, "SMALLINT 0 -32768"},
		{operators.BigInt, row{int64(0), int64(math.MinInt64)}, "BIGINT 0 -9223372036854775808"},
		{operators.Real, row{0.0, 1.5}, "FLOAT 0.0 1.5"},
		{operators.Double, row{math.Copysign(0, -1), math.NaN()}, "DOUBLE -0.0 nan"},
		{operators.Decimal(5, 2), row{scalar.Widen(0), scalar.Widen(-1)}, "DECIMAL(5,2) 0.00 -0.01"},
		{operators.Decimal(38, 0), row{scalar.Pow10(37).Neg()}, "DECIMAL(38,0) -1" + strings.Repeat("0", 37)},
		{operators.Text, row{"", "é"}, "VARCHAR  é"},
		{operators.Bytes, row{"\x00\xff"}, `BLOB \x00\xFF`},
		{operators.Date, row{int64(0), yearOne}, "DATE 1970-01-01 0001-01-01"},
		{operators.Time, row{int64(0), int64(1)}, "TIME 00:00:00 00:00:00.000001"},
		{operators.Timestamp, row{yearOne * scalar.MicrosPerDay}, "TIMESTAMP 0001-01-01 00:00:00"},
		{operators.TimestampTZ, row{int64(0)}, "TIMESTAMP WITH TIME ZONE 1970-01-01 00:00:00+00"},
		{operators.Interval, row{operators.Span{Months: 1, Days: 2, Micros: 3000}},
			"INTERVAL 1 month 2 days 00:00:00.003"},
		{operators.List(operators.Integer), row{row{}, row{int64(0), nil}}, "INTEGER[] [] [0, NULL]"},
		{pair, row{row{nil, "x"}}, "STRUCT(a INTEGER, b VARCHAR) {'a': NULL, 'b': x}"},
		{operators.Map(operators.Text, operators.Integer), row{row{}, row{row{"k", nil}}},
			"MAP(VARCHAR, INTEGER) {} {k=NULL}"},
	}
	dir, sql := t.TempDir(), "SET TimeZone = 'UTC';"
	for i, test := range tests {
		name := fmt.Sprintf("%d.parquet", i)
		check(t, os.WriteFile(filepath.Join(dir, name), column(t, test.typ, append(test.values, nil)...), 0o600))
		sql += "SELECT any_value(typeof(x)) || ' ' || string_agg(coalesce(x::TEXT, 'NULL'), ' ') FROM '" + name + "';"
	}
	lines := strings.Split(duckdb(t, dir, sql), "\n")
	for i, test := range tests {
		if want := test.want + " NULL"; lines[i] != want {
			t.Errorf("got %s, want %s", lines[i], want)
		}
	}
}

func TestDuckDBFiltersByOurStatistics(t *testing.T) {
	dir := t.TempDir()
	fields := []operators.Field{
		{Name: "f", Type: operators.Double}, {Name: "s", Type: operators.Text},
		{Name: "d", Type: operators.Decimal(30, 0)},
	}
	data := mustEncode(t, fields,
		row{1.0, "", scalar.Widen(-1)}, row{math.NaN(), "é", scalar.Pow10(25)}, row{nil, "z", nil})
	check(t, os.WriteFile(filepath.Join(dir, "t.parquet"), data, 0o600))
	for _, filter := range []string{"f > 5", "f IS NULL", "s = ''", "s > 'zz'", "d < 0", "d > 1000"} {
		if got := duckdb(t, dir, "SELECT count(*) FROM 't.parquet' WHERE "+filter); got != "1" {
			t.Errorf("%s keeps %s rows, want 1", filter, got)
		}
	}
}
