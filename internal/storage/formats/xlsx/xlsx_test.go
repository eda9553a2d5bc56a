package xlsx

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/testing/texttest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

type rows = [][]any

// styled is a number in a format.
type styled struct {
	number float64
	format string
}

func book(t *testing.T, cells rows, edits ...func(*excelize.File) error) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	f := excelize.NewFile()
	for y, values := range cells {
		for x, v := range values {
			name := cellName(x, y+1)
			if s, ok := v.(styled); ok {
				style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &s.format})
				must(err)
				must(f.SetCellStyle("Sheet1", name, name, style))
				v = s.number
			}
			must(f.SetCellValue("Sheet1", name, v))
		}
	}
	for _, edit := range edits {
		must(edit(f))
	}
	data, err := f.WriteToBuffer()
	must(err)
	return data.String()
}

func merging(areas ...string) func(*excelize.File) error {
	return func(f *excelize.File) (err error) {
		for _, a := range areas {
			first, last, _ := strings.Cut(a, ":")
			err = f.MergeCell("Sheet1", first, last)
		}
		return err
	}
}

// withXML returns a workbook whose sheet has the header x and then the given XML.
func withXML(t *testing.T, text string) string {
	t.Helper()
	plain := book(t, rows{{"x"}})
	in, _ := zip.NewReader(strings.NewReader(plain), int64(len(plain)))
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range in.File {
		reader, _ := part.Open()
		data, _ := io.ReadAll(reader)
		writer, _ := archive.Create(part.Name)
		if _, err := writer.Write(bytes.Replace(data, []byte("</sheetData>"), []byte(text+"</sheetData>"), 1)); err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLayouts(t *testing.T) {
	const want = "item TEXT, n BIGINT / 'tea' 1 / 'cake' 2"
	plain := rows{{"item", "n"}, {"tea", 1}, {"cake", 2}}
	titled := rows{{"Sales"}, {}, {nil, "item", "n"}, {nil, "tea", 1}, {}, {nil, "cake", 2}}
	twoSheets := book(t, plain, func(f *excelize.File) error {
		_, _ = f.NewSheet("Rates")
		return f.SetSheetCol("Rates", "A1", &[]any{"rate", 1.5})
	})
	regions := book(t, rows{{"region", "n"}, {"north", 1}, {nil, 2}, {nil, 3}}, merging("A2:A3"))
	texttest.Run(t, Format, []texttest.Case{
		{Name: "plain", File: book(t, plain), Want: want},
		{Name: "title, margin and gap", File: book(t, titled), Want: want, Warning: "row 3 is taken for the header"},
		{Name: "skip_rows", File: book(t, titled), Options: operators.ReadOptions{SkipRows: 2}, Want: want},
		{
			Name: "range", File: book(t, titled), Options: operators.ReadOptions{Range: "B3:C4"},
			Want: "item TEXT, n BIGINT / 'tea' 1",
		},
		{
			Name: "labels above", Want: want, Warning: "row 4 is taken",
			File: book(t, append(rows{{"Sales"}, {"Printed", "today"}, {}}, plain...), merging("A1:B1")),
		},
		{
			Name: "labels with no gap", Want: "a TEXT, b TEXT, n BIGINT / 'x' 'y' 1", Warning: "row 4 is taken",
			File: book(t, rows{{"Sales"}, {"Printed", 2026}, {"By", "Ann"}, {"a", "b", "n"}, {"x", "y", 1}}),
		},
		{Name: "a title over one column", File: book(t, rows{{"Rates"}, {}, {"n"}, {1}}), Want: "n BIGINT / 1", Warning: "row 3 is"},
		{Name: "no header", File: book(t, plain[1:]), Warning: "looks like data", Want: "column1 TEXT, column2 BIGINT / 'tea' 1 / 'cake' 2"},
		{Name: "columns", File: book(t, plain[1:]), Options: operators.ReadOptions{Columns: []string{"item", "n"}}, Want: want},
		{Name: "one column of text", File: book(t, rows{{"name"}, {"Ada"}, {"Bo"}}), Want: "name TEXT / 'Ada' / 'Bo'"},
		{
			Name: "a column with no name", File: book(t, rows{{nil, "n", "n"}, {"a", 1, 2}}),
			Want: "column1 TEXT, n BIGINT, n_2 BIGINT / 'a' 1 2",
		},
		{Name: "first sheet", File: twoSheets, Want: want, Warning: `and not ["Rates"]`},
		{Name: "sheet by name", File: twoSheets, Options: operators.ReadOptions{Sheet: "rates"}, Want: "rate DECIMAL(18,1) / 1.5"},
		{Name: "unknown sheet", File: twoSheets, Options: operators.ReadOptions{Sheet: "Rate"}, Error: `"Rates"`},
		{Name: "merged rows", File: regions, Want: "region TEXT, n BIGINT / 'north' 1 / 'north' 2 / NULL 3"},
		{
			Name: "fill_merged", File: regions, Options: operators.ReadOptions{FillMerged: new(false)},
			Want: "region TEXT, n BIGINT / 'north' 1 / NULL 2 / NULL 3",
		},
		{
			Name: "a header of two rows", Want: "region TEXT, Q1 plan BIGINT, Q1 fact BIGINT / 'north' 1 2",
			File: book(t, rows{{"region", "Q1"}, {nil, "plan", "fact"}, {"north", 1, 2}}, merging("A1:A2", "B1:C1")),
		},
		{
			Name: "files by name", File: book(t, plain), More: []string{book(t, rows{{"N", "note"}, {0.5, "half"}})},
			Want: "item TEXT, n DECIMAL(18,1), note TEXT / 'tea' 1.0 NULL / 'cake' 2.0 NULL / NULL 0.5 'half'",
		},
		{Name: "empty", File: book(t, nil), Error: "it is empty"},
		{Name: "not a workbook", File: "a,b\n1,2\n", Error: "t: this is not an Excel workbook"},
		{Name: "old format", File: "\xD0\xCF\x11\xE0 and so on", Error: "old format .xls"},
		{Name: "malformed XML", File: withXML(t, `<row><c><v>1</v></c></row><row><c></row>`), Error: "is damaged"},
	})
}

func TestCells(t *testing.T) {
	column := func(values ...any) string {
		cells := rows{{"x"}}
		for _, v := range values {
			cells = append(cells, []any{v})
		}
		return book(t, cells)
	}
	from1904 := func(f *excelize.File) error {
		return f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
	}
	texttest.Run(t, Format, []texttest.Case{
		{Name: "digits as text", File: column("007", "12"), Want: "x TEXT / '007' / '12'"},
		{Name: "dates as text", File: column("31.01.2026"), Want: "x TEXT / '31.01.2026'", Warning: "to read them as DATE"},
		{Name: "a number stored as text", File: column(7, "12"), Want: "x BIGINT / 7 / 12"},
		{Name: "a word among numbers", File: column(7, "n/a"), Want: "x TEXT / '7' / 'n/a'", Warning: "cell A3"},
		{Name: "Excel's spelling", File: withXML(t, `<row><c><v>1.1000000000000001</v></c></row>`), Want: "x DECIMAL(18,1) / 1.1"},
		{Name: "booleans", File: column(true, false), Want: "x BOOLEAN / true / false"},
		{
			Name: "formats hide no digit", Want: "x DECIMAL(18,3) / 0.125 / -3.000",
			File: column(styled{0.125, "0%"}, styled{-3, `[Red]#,##0 "days"`}),
		},
		{
			Name: "dates", File: column(styled{46023, "d mmm yy"}, styled{59, "m/d/yyyy"}, "2026-02-03"),
			Want: "x DATE / 2026-01-01 / 1900-02-28 / 2026-02-03",
		},
		{Name: "a hidden time", File: column(styled{46023.75, "dd.mm.yyyy"}), Want: "x TIMESTAMP / 2026-01-01 18:00:00"},
		{Name: "from 1904", File: book(t, rows{{"x"}, {styled{1, "yyyy-mm-dd"}}}, from1904), Want: "x DATE / 1904-01-02"},
		{Name: "times", File: column(styled{0.5104166666666666, "h:mm AM/PM"}), Want: "x TIME / 12:15:00"},
		{Name: "durations", File: column(styled{1.5, "[h]:mm"}, styled{0.25, "h:mm"}), Want: "x INTERVAL / 36:00:00 / 06:00:00"},
		{
			Name: "types", File: column("1.234,5", 2.5), Want: "x DOUBLE / 1234.5 / 2.5",
			Options: operators.ReadOptions{Decimal: ",", Types: map[string]operators.Type{"x": operators.Double}},
		},
		{
			Name: "a misfit", File: column(1, 2.5), Error: `t, sheet "Sheet1": cell A3, in column "x"`,
			Options: operators.ReadOptions{Types: map[string]operators.Type{"x": operators.Integer}},
		},
		{
			Name: "formulas", Want: "x BIGINT / 2 / NULL / 2", Warning: "row 4 looks like a total",
			File: withXML(t, `<row><c><f>1+1</f><v>2</v></c></row><row><c t="e"><f>NA()</f><v>#N/A</v></c></row>`+
				`<row><c><f>SUM(A2:A3)</f><v>2</v></c></row>`),
		},
		{Name: "an error value", File: withXML(t, `<row><c t="e"><v>#DIV/0!</v></c></row>`), Error: `cell A2, in column "x": it holds the error #DIV/0!`},
		{Name: "never calculated", File: withXML(t, `<row><c><f>1+1</f><v/></c></row>`), Error: "never been calculated"},
		{
			Name: "rich text", Want: `x TEXT / 'a b\rc'`,
			File: withXML(t, `<row><c t="inlineStr"><is><r><t>a </t></r> <r><t>b_x000D_c</t></r><rPh><t>z</t></rPh></is></c></row>`),
		},
		{Name: "a strict date", File: withXML(t, `<row><c t="d"><v>2026-01-02T03:04:05</v></c></row>`), Want: "x TIMESTAMP / 2026-01-02 03:04:05"},
	})
}

func TestWrittenValuesReadBack(t *testing.T) {
	for _, c := range []struct {
		typ    operators.Type
		values []string
	}{
		{operators.Text, []string{"=1+1", "007", " padded ", "a\r\nb", "_x000D_", "<&>", "😀", "bell\a", "_x0041_x0042_"}},
		{operators.BigInt, []string{"1", "9007199254740993"}},
		{operators.Decimal(38, 2), []string{"0.10", "12345678901234567890.12"}},
		{operators.Double, []string{"0.30000000000000004", "NaN"}},
		{operators.Date, []string{"2026-01-31", "1899-01-01", "9999-12-31"}},
		{operators.Timestamp, []string{"2026-01-31 23:59:59.999", "2026-01-31 00:00:00.000001"}},
		{operators.Time, []string{"23:59:59"}},
		{operators.Boolean, []string{"true"}},
	} {
		table := texttest.Table{Fields: []operators.Field{{Name: "x", Type: c.typ}}}
		for _, text := range c.values {
			v, err := operators.ParseValue(c.typ, text)
			if err != nil {
				t.Fatal(err)
			}
			table.Rows = append(table.Rows, []operators.Value{v})
		}
		file := texttest.Write(t, newEncoder, table, operators.WriteOptions{Sheet: "Out"})
		got, err := texttest.Read(Format, []formats.File{texttest.File("t", file)}, operators.ReadOptions{Sheet: "Out"}, nil)
		if err != nil || got.String() != table.String() {
			t.Errorf("got %s (%v), want %s", got, err, table)
		}
	}
}

func TestAnotherReaderSeesTextAsText(t *testing.T) {
	table := texttest.Table{
		Fields: []operators.Field{{Name: "t", Type: operators.Text}, {Name: "d", Type: operators.Date}},
		Rows:   [][]operators.Value{{"=1+1", int64(0)}},
	}
	f, err := excelize.OpenReader(strings.NewReader(texttest.Write(t, newEncoder, table, operators.WriteOptions{})))
	if err != nil {
		t.Fatal(err)
	}
	shown, _ := f.GetRows("Sheet1")
	formula, _ := f.GetCellFormula("Sheet1", "A2")
	if fmt.Sprint(shown) != "[[t d] [=1+1 1970-01-01]]" || formula != "" {
		t.Errorf("got %q, with the formula %q", shown, formula)
	}
}

func TestWriterRefusesTextThatExcelWouldCut(t *testing.T) {
	encoder, err := newEncoder(io.Discard, []operators.Field{{Name: "x", Type: operators.Text}}, operators.WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	batch := &vector.Batch{Columns: []*vector.Vector{vector.New(operators.Text)}}
	batch.AppendRow([]operators.Value{strings.Repeat("x", 32768)})
	if err := encoder.Encode(batch); !strings.Contains(fmt.Sprint(err), `cell A2, in column "x": a cell holds at most`) {
		t.Errorf("got %v", err)
	}
}
