package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

// sheet is what it takes to read the cells of one sheet.
type sheet struct {
	name, part string
	from1904   bool
	styles     []kind
	strings    []string
}

// row is a row that has some cell.
type row struct {
	number int
	values []value
	sums   bool // whether some cell has a formula that adds up cells above it
}

func (r *row) at(column int) value {
	if column < len(r.values) {
		return r.values[column]
	}
	return value{}
}

func (r *row) isTotal() bool {
	label, _ := lo.Find(r.values, value.filled)
	return r.sums || slices.ContainsFunc([]string{"total", "totals", "subtotal", "grand total", "sum"},
		func(word string) bool { return strings.EqualFold(word, strings.Trim(label.text, " :")) })
}

func (r *row) set(column int, v value) {
	for len(r.values) <= column {
		r.values = append(r.values, value{})
	}
	r.values[column] = v
}

// errStop ends a reading early.
var errStop = errors.New("no more rows are wanted")

// readRows calls visit with each row in turn. The row is valid until visit returns.
func (s *sheet) readRows(ctx context.Context, w *workbook, visit func(*row) error) error {
	var current row
	column := 0
	flush := func() error {
		if len(current.values) == 0 {
			return nil
		}
		return visit(&current)
	}
	err := w.walk(ctx, s.part, mostSheetBytes, func(decoder *xml.Decoder, element xml.StartElement) (err error) {
		switch element.Name.Local {
		case "row":
			if err := flush(); err != nil {
				return err
			}
			number, err := strconv.Atoi(cmp.Or(attribute(element, "r"), strconv.Itoa(current.number+1)))
			if err != nil || number <= current.number || number > mostRows {
				return fmt.Errorf("the row after row %d has the number %q", current.number, attribute(element, "r"))
			}
			current, column = row{number: number, values: current.values[:0]}, 0
		case "c":
			column, err = s.readCell(decoder, element, &current, column)
		}
		return err
	})
	if err == nil {
		err = flush()
	}
	if errors.Is(err, errStop) {
		return nil
	}
	return err
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// readCell puts a cell in its row. A cell with no name is in the given column. It returns the next column.
func (s *sheet) readCell(decoder *xml.Decoder, element xml.StartElement, r *row, column int) (int, error) {
	if name := attribute(element, "r"); name != "" {
		var ok bool
		column, _, ok = parseCell(name)
		if !ok {
			return 0, fmt.Errorf("row %d has a cell named %q", r.number, name)
		}
	}
	if column >= mostColumns || r.number == 0 {
		return 0, fmt.Errorf("after row %d, a cell lies outside the sheet", r.number)
	}
	stored, err := readContent(decoder)
	if err != nil {
		return 0, err
	}
	v, err := s.valueOf(attribute(element, "t"), attribute(element, "s"), stored)
	if err != nil {
		return 0, fmt.Errorf("cell %s: %w", cellName(column, r.number), err)
	}
	if v.kind != empty {
		r.set(column, v)
	}
	r.sums = r.sums || stored.formula != "" && sumsAbove(stored.formula, cellName(column, r.number-1))
	return column + 1, nil
}

// sumsAbove reports whether a formula is a total of a range that ends in the given cell.
func sumsAbove(formula, above string) bool {
	return strings.HasPrefix(formula, "SUBTOTAL(") ||
		strings.HasPrefix(formula, "SUM(") && strings.HasSuffix(formula, ":"+above+")")
}

// content is what a cell or a shared string holds.
type content struct {
	value, formula string
	hasFormula     bool
}

// readContent reads to the end of the current element. It joins the runs of a text, without their phonetic guides.
func readContent(decoder *xml.Decoder) (content, error) {
	var c content
	var value []byte
	inside := ""
	for depth := 1; depth > 0; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			inside = token.Name.Local
			c.hasFormula = c.hasFormula || inside == "f"
			if inside == "rPh" || inside == "extLst" {
				err = decoder.Skip()
			} else {
				depth++
			}
		case xml.EndElement:
			inside = ""
			depth--
		case xml.CharData:
			switch inside {
			case "v", "t":
				value = append(value, token...)
			case "f":
				c.formula = string(token)
			}
		}
		if err != nil {
			return c, err
		}
	}
	c.value = string(value)
	return c, nil
}

func (s *sheet) valueOf(cellType, style string, stored content) (value, error) {
	format := number
	if at, err := strconv.Atoi(style); err == nil && at >= 0 && at < len(s.styles) {
		format = s.styles[at]
	}
	switch {
	case stored.value == "" && stored.hasFormula && cellType != "str":
		return value{failure, "a formula that has never been calculated; save the workbook in a spreadsheet"}, nil
	case cellType == "inlineStr":
		return value{text, unescape(stored.value)}, nil
	case stored.value == "":
		return value{}, nil
	}
	switch cellType {
	case "s":
		at, err := strconv.Atoi(strings.TrimSpace(stored.value))
		if err != nil || at < 0 || at >= len(s.strings) {
			return value{}, fmt.Errorf("it refers to text number %s, of %d", stored.value, len(s.strings))
		}
		return value{text, s.strings[at]}, nil
	case "str":
		return value{text, unescape(stored.value)}, nil
	case "b":
		return value{boolean, strconv.FormatBool(stored.value == "1" || stored.value == "true")}, nil
	case "e":
		return value{failure, stored.value}, nil
	case "d":
		return isoValue(format, stored.value), nil
	default:
		return numberAs(format, strings.TrimSpace(stored.value), s.from1904)
	}
}
