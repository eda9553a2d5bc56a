package csv

import (
	"github.com/wayang/wayang/internal/storage/formats/cell"
)

// GridRow is a row of a spreadsheet.
type GridRow struct {
	Cells  [][]byte
	IsText []bool // whether each cell is stored as text, which counts as its quotes would in a file
}

// FindHeader applies CSV's rules to the first rows of a spreadsheet, which are of one width. It returns how many of
// them are a title, and whether the next one is a header.
func FindHeader(rows []GridRow, style cell.Style) (title int, hasHeader bool) {
	records := make([]record, len(rows))
	for i, row := range rows {
		records[i] = record{cells: row.Cells, quoted: row.IsText}
	}
	title = titleRows(records, style)
	return title, judgeHeader(records[title], records[title+1:], style) != likelyData
}
