package parquet

import (
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// textOf returns a line of types and a line for each row.
func textOf(t *testing.T, d formats.Dataset) string {
	t.Helper()
	rows, err := readRows(d, everything(d))
	check(t, err)
	lines := make([]string, len(rows)+1)
	for i, field := range d.Fields() {
		lines[0] += field.Type.String() + "|"
		for j, r := range rows {
			lines[j+1] += operators.FormatValue(field.Type, r[i]) + "|"
		}
	}
	return strings.Join(lines, "\n")
}

func withKey(t *testing.T, data []byte, key, value string) []byte {
	return withFooter(t, data, func(meta *format.FileMetaData) {
		isKey := func(pair format.KeyValue) bool { return pair.Key == key }
		meta.KeyValueMetadata = slices.DeleteFunc(meta.KeyValueMetadata, isKey)
		meta.KeyValueMetadata = append(meta.KeyValueMetadata, format.KeyValue{Key: key, Value: value})
	})
}

// The file is from pyarrow, and has a duration in each of its four units.
func TestArrowDurations(t *testing.T) {
	data := readFile(t, "testdata/arrow-durations.parquet")
	const want = "STRUCT(a SMALLINT, d INTERVAL)[]|MAP(TEXT, INTERVAL)|BIGINT|INTERVAL|INTERVAL|\n" +
		`{"(1,00:00:01)"}|{"(k,00:00:00.005)"}|7|-36:00:00|00:00:01.5|`
	if got := textOf(t, mustOpen(t, data)); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	for _, damaged := range []string{"?", "AAAA", "/////wAAAAD/////"} {
		if got := mustOpen(t, withKey(t, data, "ARROW:schema", damaged)).Fields()[3].Type; got != operators.BigInt {
			t.Errorf("with the schema %s: got %s", damaged, got)
		}
	}
}

// The file is from Spark 4.1.2 in UTC, with both rebase modes set to LEGACY. Each row's first three columns were cast
// from one text.
func TestSparksLegacyCalendarAndIntervals(t *testing.T) {
	data := readFile(t, "testdata/spark-legacy.parquet")
	want := "DATE|TIMESTAMP|TIMESTAMP|INTERVAL[]|INTERVAL|"
	for _, instant := range []string{
		"0001-01-01 00:00:00", "1000-03-01 12:00:00", "1582-10-04 23:59:59", "1582-10-15 00:00:00",
		"1850-06-01 01:00:00", "2026-03-04 05:06:07",
	} {
		want += "\n" + instant[:10] + "|" + instant + "|" + instant + "|{26:00:00}|1 year 2 mons|"
	}
	d := mustOpen(t, data)
	if got := textOf(t, d); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	if _, err := d.(formats.Portable).Layout(t.Context(), []int{0}); err == nil {
		t.Error("another program would not rebase the dates")
	}

	d = mustOpen(t, withKey(t, data, "org.apache.spark.timeZone", "Europe/Paris"))
	_, err := readRows(d, platforms.ScanRequest{Fields: []int{0, 2}})
	check(t, err)
	_, err = readRows(d, everything(d))
	wantError(t, err, `column "t"`, "Spark's legacy calendar")
}

func TestSpark2AlwaysWroteTheLegacyCalendar(t *testing.T) {
	data := column(t, operators.Date, int64(-719164))
	for version, want := range map[string]string{"2.4.8": "0001-01-01", "3.5.0": "0001-12-30 BC"} {
		if got := textOf(t, mustOpen(t, withKey(t, data, "org.apache.spark.version", version))); got != "DATE|\n"+want+"|" {
			t.Errorf("Spark %s: got %s", version, got)
		}
	}
}

func TestTheOlderTimestampAnnotationIsUTC(t *testing.T) {
	data := withFooter(t, column(t, operators.Timestamp, int64(0)), func(meta *format.FileMetaData) {
		meta.Schema[1].LogicalType.Value = nil
	})
	if got := textOf(t, mustOpen(t, data)); got != "TIMESTAMPTZ|\n1970-01-01 00:00:00+00|" {
		t.Errorf("got %s", got)
	}
}

func TestColumnsThatPandasTypesByTheirNulls(t *testing.T) {
	floats, empty := column(t, operators.Double, 0.5, nil), column(t, operators.Double, nil)
	if got := textOf(t, mustOpen(t, column(t, operators.BigInt, int64(1)), floats)); got != "DOUBLE|\n1|\n0.5|\nNULL|" {
		t.Errorf("got %s", got)
	}
	if got := textOf(t, mustOpen(t, empty, column(t, operators.Text, "x"))); got != "TEXT|\nNULL|\nx|" {
		t.Errorf("got %s", got)
	}
	d := mustOpen(t, floats, column(t, operators.BigInt, int64(1<<53+1)))
	_, err := readRows(d, everything(d))
	wantError(t, err, `1.parquet: column "x"`, "9007199254740993")
}

func TestNanosecondsAreCutOnlyOnRequest(t *testing.T) {
	for nanos, refused := range map[int64]bool{2000: false, 2001: true} {
		data := withFooter(t, column(t, operators.Time, nanos), func(meta *format.FileMetaData) {
			meta.Schema[1].LogicalType.Value = &format.TimeType{Unit: format.TimeUnit{Value: &format.NanoSeconds{}}}
		})
		read := func(types map[string]operators.Type) ([][]operators.Value, error) {
			d, err := open(t.Context(), filesOf(data), operators.ReadOptions{Types: types})
			check(t, err)
			return readRows(d, everything(d))
		}
		if _, err := read(nil); (err != nil) != refused {
			t.Errorf("%d ns: got the error %v", nanos, err)
		}
		rows, err := read(map[string]operators.Type{"x": operators.Time})
		if err != nil || rows[0][0] != int64(2) {
			t.Errorf("%d ns as TIME: got %v, %v", nanos, rows, err)
		}
	}
}
