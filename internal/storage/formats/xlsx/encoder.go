package xlsx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klauspost/compress/zip"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Excel's limits.
const (
	excelDigits    = 15
	mostCharacters = 1<<15 - 1
	longestName    = 31
)

// textStyle is the position of the format @, with which a text stays text even when someone edits its cell.
const textStyle = 1

type encoder struct {
	archive *zip.Writer
	sheet   io.Writer
	pending bytes.Buffer // XML that is not yet in sheet
	columns []outputColumn
	row     int // the number of the current row
	spelled []byte
}

type outputColumn struct {
	operators.Field
	letters string
	spell   cell.Writer
	style   int
}

func newEncoder(w io.Writer, fields []operators.Field, options operators.WriteOptions) (formats.Encoder, error) {
	if err := cell.CheckWritable(fields); err != nil {
		return nil, err
	}
	name := cmp.Or(options.Sheet, "Sheet1")
	switch {
	case len(fields) == 0 || len(fields) > mostColumns:
		return nil, fmt.Errorf("a sheet holds 1 to %d columns, not %d", mostColumns, len(fields))
	case utf16Length(name) > longestName, strings.ContainsAny(name, `:\/?*[]`), strings.Trim(name, "'") != name,
		strings.ContainsFunc(name, unicode.IsControl):
		return nil, fmt.Errorf(`the option sheet takes at most %d characters, none of : \ / ? * [ ], and no `+
			"apostrophe at either end", longestName)
	}
	e := &encoder{archive: zip.NewWriter(w)}
	err := writeSkeleton(e.archive, name, e.startSheet(fields))
	if err != nil {
		return nil, err
	}
	e.sheet, err = e.archive.Create(sheetPart)
	if err != nil || options.Header != nil && !*options.Header {
		return e, err
	}
	return e, e.addRow(func(i int) error { return e.addText(&e.columns[i], e.columns[i].Name) })
}

// startSheet describes the columns, and returns the number formats that they use.
func (e *encoder) startSheet(fields []operators.Field) []string {
	numberFormats := []string{"General", textStyle: "@"}
	e.pending.WriteString(xml.Header + `<worksheet xmlns="` + mainNamespace + `"><cols>`)
	for i, name := range cell.Names(fields) {
		t := fields[i].Type
		format := numberFormat(t)
		if !slices.Contains(numberFormats, format) {
			numberFormats = append(numberFormats, format)
		}
		e.columns = append(e.columns, outputColumn{
			Field: operators.Field{Name: name, Type: t}, letters: columnName(i), spell: cell.TextWriter(t),
			style: slices.Index(numberFormats, format),
		})
		width := min(max(len(name), len(format), 12), 60) + 2 // a date that is wider than its column shows as ####
		fmt.Fprintf(&e.pending, `<col min="%[1]d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
	}
	e.pending.WriteString("</cols><sheetData>")
	return numberFormats
}

func numberFormat(t operators.Type) string {
	switch {
	case t.Kind == operators.KindDate:
		return "yyyy-mm-dd"
	case t.IsTimestamp():
		return "yyyy-mm-dd hh:mm:ss"
	case t.Kind == operators.KindTime:
		return "hh:mm:ss"
	case t.Kind == operators.KindDecimal && t.Scale > 0:
		return "0." + strings.Repeat("0", min(int(t.Scale), excelDigits))
	case t.IsInteger():
		return "0" // the usual format shows twelve digits as 1.23457E+11
	default:
		return "General"
	}
}

func (e *encoder) Encode(batch *vector.Batch) error {
	for row := range batch.Len {
		err := e.addRow(func(i int) error { return e.addValue(&e.columns[i], batch.Columns[i], row) })
		if err != nil {
			return err
		}
	}
	_, err := e.pending.WriteTo(e.sheet)
	return err
}

func (e *encoder) addRow(addCell func(column int) error) error {
	e.row++
	if e.row > mostRows {
		return fmt.Errorf("a sheet holds at most %d rows; write CSV or Parquet", mostRows)
	}
	fmt.Fprintf(&e.pending, `<row r="%d">`, e.row)
	for i := range e.columns {
		if err := addCell(i); err != nil {
			return fmt.Errorf("cell %s, in column %q: %w", cellName(i, e.row), e.columns[i].Name, err)
		}
	}
	e.pending.WriteString("</row>")
	return nil
}

// addValue writes a value as a boolean or a number where Excel holds it so, and otherwise as text.
func (e *encoder) addValue(c *outputColumn, v *vector.Vector, row int) error {
	if v.IsNull(row) {
		return nil
	}
	if c.Type.Kind == operators.KindBoolean {
		fmt.Fprintf(&e.pending, `<c r="%s%d" t="b"><v>%d</v></c>`, c.letters, e.row, v.Ints[row])
		return nil
	}
	e.spelled = c.spell(e.spelled[:0], v, row)
	spelled, isNumber := string(e.spelled), c.Type.IsNumeric() && keepsItsValue(c.Type, string(e.spelled))
	if days, exact := serial(v, row); exact {
		spelled, isNumber = strconv.FormatFloat(days, 'f', -1, 64), true
	}
	if !isNumber {
		return e.addText(c, spelled)
	}
	fmt.Fprintf(&e.pending, `<c r="%s%d" s="%d"><v>%s</v></c>`, c.letters, e.row, c.style, spelled)
	return nil
}

// keepsItsValue reports whether Excel would show a number as it is, apart from the last places of a long fraction.
func keepsItsValue(t operators.Type, spelled string) bool {
	const shownPlaces = 4
	n, err := strconv.ParseFloat(spelled, 64)
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(spelled, "-"), ".")
	digits := len(whole) + min(len(strings.TrimRight(fraction, "0")), shownPlaces)
	return err == nil && !math.IsNaN(n) && !math.IsInf(n, 0) && (t.IsFloat() || digits <= excelDigits)
}

// serial returns a date or a time in days, and whether Excel reads that as the same.
func serial(v *vector.Vector, row int) (days float64, exact bool) {
	switch {
	case v.Type.Kind == operators.KindDate:
		days = float64(v.Ints[row]) - epoch1900
		return days, days > missingDay && days <= lastDay
	case v.Type.IsTimestamp():
		perMilli := int64(1000)
		if v.Type.HasNanos() {
			perMilli *= scalar.NanosPerMicro
		}
		days = float64(v.Ints[row]/perMilli-epoch1900*millisPerDay) / millisPerDay
		return days, v.Ints[row]%perMilli == 0 && days >= missingDay+1 && days < lastDay+1
	case v.Type.Kind == operators.KindTime:
		days = float64(v.Ints[row]) / scalar.MicrosPerDay
		return days, v.Ints[row]%1000 == 0 && days < 1
	default:
		return 0, false
	}
}

func (e *encoder) addText(c *outputColumn, text string) error {
	if len(text) > mostCharacters && utf16Length(text) > mostCharacters {
		return fmt.Errorf("a cell holds at most %d characters", mostCharacters)
	}
	fmt.Fprintf(&e.pending, `<c r="%s%d" s="%d" t="inlineStr"><is><t xml:space="preserve">`, c.letters, e.row, textStyle)
	err := xml.EscapeText(&e.pending, []byte(escape(text)))
	e.pending.WriteString("</t></is></c>")
	return err
}

func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }

func (e *encoder) Close() error {
	e.pending.WriteString("</sheetData></worksheet>")
	if _, err := e.pending.WriteTo(e.sheet); err != nil {
		return err
	}
	return e.archive.Close()
}
