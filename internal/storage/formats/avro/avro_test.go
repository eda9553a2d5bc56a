package avro

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/wayang/wayang/internal/testing/texttest"
)

// file has one record, whose one field has the given name and type.
func file(t *testing.T, name, typ string, value any) string {
	t.Helper()
	schema := avro.MustParse(`{"type": "record", "name": "R", "fields": [{"name": "` + name + `", "type": ` + typ + `}]}`)
	var out bytes.Buffer
	writer, err := ocf.NewWriter(&out, schema, ocf.WithCodec(ocf.SnappyCodec()))
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writer.Encode(map[string]any{name: value}), writer.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestRead(t *testing.T) {
	data, err := os.ReadFile("testdata/fastavro.avro")
	if err != nil {
		t.Fatal(err)
	}
	orders, small := string(data), file(t, "n", `"int"`, 1)
	texttest.Run(t, Format, []texttest.Case{
		{
			Name: "plain types", File: orders, Columns: []int{0, 1, 2, 7},
			Want: "id INTEGER, note TEXT, price DECIMAL(9,2), state TEXT / 1 NULL -12.50 'done' / 2 'é' -12.50 'done'",
		},
		{
			Name: "times", File: orders, Columns: []int{3, 4, 5},
			Want: "day DATE, at TIMESTAMPTZ, local TIMESTAMP" +
				" / 1969-12-31 2026-01-02 03:04:05.006+00 2026-01-02 03:04:05.000007" +
				" / 1969-12-31 2026-01-02 03:04:05.006+00 2026-01-02 03:04:05.000007",
		},
		{
			Name: "nested", File: orders, Columns: []int{8, 9, 10, 11},
			Want: "tags TEXT[], counts MAP(TEXT, BIGINT), home STRUCT(city TEXT), work STRUCT(city TEXT)" +
				` / {a,b} {"(x,1)","(y,2)"} NULL (Oslo) / {} {"(x,1)","(y,2)"} (Rome) (Oslo)`,
		},
		{Name: "unions and recursion", File: orders, Columns: []int{12, 13}, Want: `either JSON, next JSON / '\'seven\'' NULL / '7' NULL`},
		{
			Name: "nanoseconds", File: file(t, "at", `{"type": "long", "logicalType": "local-timestamp-nanos"}`, int64(1)),
			Want: "at TIMESTAMP(9) / 1970-01-01 00:00:00.000000001",
		},
		{
			Name: "an evolved schema", File: small, More: []string{file(t, "N", `"long"`, 1<<40), file(t, "s", `"string"`, "x")},
			Want: "n BIGINT, s TEXT / 1 NULL / 1099511627776 NULL / NULL 'x'",
		},
		{Name: "a conflict", File: small, More: []string{file(t, "n", `"string"`, "x")}, Error: `u: column "n" is TEXT`},
		{Name: "cut short", File: small[:len(small)-5], Error: "t: record 1"},
		{Name: "not Avro", File: "a,b\n1,2\n", Error: "t cannot be read as Avro"},
	})
}
