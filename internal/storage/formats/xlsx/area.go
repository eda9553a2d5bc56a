package xlsx

import (
	"fmt"
	"strconv"
	"strings"
)

// The size of a sheet. Here columns count from 0, and rows from 1, as in a cell's name.
const (
	mostColumns = 1 << 14
	mostRows    = 1 << 20
)

func columnName(column int) string {
	last := string(rune('A' + column%26))
	if column < 26 {
		return last
	}
	return columnName(column/26-1) + last
}

func cellName(column, row int) string { return columnName(column) + strconv.Itoa(row) }

// parseCell reads a name such as B3. If the name has only letters, the row is the last.
func parseCell(name string) (column, row int, ok bool) {
	letters := strings.TrimRight(name, "0123456789")
	for _, letter := range strings.ToUpper(letters) {
		if letter < 'A' || letter > 'Z' || column > mostColumns {
			return 0, 0, false
		}
		column = column*26 + int(letter-'A') + 1
	}
	row = mostRows
	if letters != name {
		row, _ = strconv.Atoi(name[len(letters):]) // one that is too long comes out too large
	}
	return column - 1, row, column > 0 && column <= mostColumns && row > 0 && row <= mostRows
}

// area is a rectangle of cells, with its last column and row.
type area struct{ left, top, right, bottom int }

var wholeSheet = area{0, 1, mostColumns - 1, mostRows}

// parseArea reads a range such as B3:F40, B3:F or B:F. With no end, it is open.
func parseArea(text string) (area, error) {
	a := wholeSheet
	first, last, closed := strings.Cut(strings.ReplaceAll(text, "$", ""), ":")
	if !strings.ContainsAny(first, "0123456789") {
		first += "1"
	}
	var ok bool
	a.left, a.top, ok = parseCell(first)
	if closed && ok {
		a.right, a.bottom, ok = parseCell(last)
	}
	if !ok || a.left > a.right || a.top > a.bottom {
		return a, fmt.Errorf("%q is not a range such as B3:F40", text)
	}
	return a, nil
}
