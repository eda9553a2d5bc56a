package xlsx

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/internal/storage/formats/csv"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// headRows is how many rows are looked at to find the header.
const headRows = 100

// table is the rows of one sheet below its header.
type table struct {
	file   formats.File
	sheet  *sheet
	merges []area
	fill   bool           // whether a merged cell's value goes to each of its rows
	area   area           // of the rows
	names  map[int]string // of the columns that the header or the options name
	// columns has the sheet's column for each of the dataset's fields, or -1.
	columns []int
}

func (t *table) wrap(err error) error {
	if t.sheet == nil {
		return fmt.Errorf("%s: %w", t.file.Name, err)
	}
	return fmt.Errorf("%s: %w", t.name(), err)
}

func (t *table) name() string { return fmt.Sprintf("%s, sheet %q", t.file.Name, t.sheet.name) }

// locate finds the sheet, and its header.
func (t *table) locate(ctx context.Context, w *workbook, options operators.ReadOptions, style cell.Style) error {
	var others []string
	var err error
	t.sheet, others, err = w.sheet(ctx, options.Sheet)
	if err != nil {
		return err
	}
	if options.Sheet == "" && len(others) > 0 {
		platforms.Warn(ctx, fmt.Sprintf("%s is read, and not %q; the option sheet chooses", t.name(), others))
	}
	t.area = wholeSheet
	if options.Range != "" {
		t.area, err = parseArea(options.Range)
		if err != nil {
			return fmt.Errorf("the option range: %w", err)
		}
	}
	t.area.top += options.SkipRows
	t.merges, err = t.sheet.readMerges(ctx, w)
	if err != nil {
		return err
	}
	var head []row
	err = t.readRows(ctx, w, func(r *row) error {
		head = append(head, row{number: r.number, values: slices.Clone(r.values)})
		if len(head) == headRows {
			return errStop
		}
		return nil
	})
	t.fill = lo.FromPtrOr(options.FillMerged, true)
	if err == nil {
		t.readHeader(ctx, head, options, style)
	}
	return err
}

// readRows calls visit with each row that has a value in the table's area.
func (t *table) readRows(ctx context.Context, w *workbook, visit func(*row) error) error {
	merged := filler{ahead: t.merges}
	return t.sheet.readRows(ctx, w, func(r *row) error {
		if t.fill {
			merged.fill(r)
		}
		r.values = r.values[:min(len(r.values), t.area.right+1)]
		clear(r.values[:min(len(r.values), t.area.left)])
		switch {
		case r.number > t.area.bottom:
			return errStop
		case r.number < t.area.top, !slices.ContainsFunc(r.values, value.filled):
			return nil
		default:
			return visit(r)
		}
	})
}

// readHeader names the columns, and moves the table's area below any title and header.
func (t *table) readHeader(ctx context.Context, head []row, options operators.ReadOptions, style cell.Style) {
	t.names = map[int]string{}
	columns := usedColumns(head)
	hasHeader := lo.FromPtr(options.Header)
	if len(head) > 0 && options.Header == nil && len(options.Columns) == 0 {
		var title int
		title, hasHeader = findHeader(head, columns, style)
		if options.SkipRows > 0 || options.Range != "" {
			title, hasHeader = 0, hasHeader || title > 0
		}
		head = head[title:]
		t.area.top = head[0].number
		t.tellOfGuess(ctx, title, hasHeader)
	}
	if hasHeader && len(head) > 0 {
		t.readNames(head)
	}
	left := max(t.area.left, lo.FirstOrEmpty(columns))
	for i, name := range options.Columns {
		t.names[left+i] = name
	}
}

func (t *table) tellOfGuess(ctx context.Context, title int, hasHeader bool) {
	if title > 0 {
		platforms.Warn(ctx, fmt.Sprintf("%s: row %d is taken for the header, and what is above it for a title; "+
			"the option skip_rows: %d settles it", t.name(), t.area.top, t.area.top-1))
	}
	if !hasHeader {
		platforms.Warn(ctx, fmt.Sprintf("%s: row %d looks like data, so the columns are named column1 and on; "+
			"the options header and columns settle it", t.name(), t.area.top))
	}
}

// readNames reads a header from the first rows. It has as many rows as its merged cells span.
func (t *table) readNames(head []row) {
	top := head[0].number
	bottom := top
	for _, merged := range t.merges {
		if merged.top == top {
			bottom = max(bottom, merged.bottom)
		}
	}
	for _, r := range lo.TakeWhile(head, func(r row) bool { return r.number <= bottom }) {
		for _, merged := range t.merges {
			for column := merged.left; merged.top == r.number && r.number < bottom && column <= merged.right; column++ {
				r.set(column, r.at(merged.left)) // the name of a group of columns
			}
		}
		for column, v := range r.values {
			if v.filled() {
				t.names[column] = strings.Join(strings.Fields(t.names[column]+" "+v.text), " ")
			}
		}
	}
	t.area.top = bottom + 1
}

// usedColumns returns the columns that the rows fill. A cell that is alone in its row may be a title beside the table,
// so it counts only if all are alone.
func usedColumns(rows []row) []int {
	wide := lo.Filter(rows, func(r row, _ int) bool { return lo.CountBy(r.values, value.filled) > 1 })
	if len(wide) > 0 {
		rows = wide
	}
	used := map[int]bool{}
	for _, r := range rows {
		for column, v := range r.values {
			if v.filled() {
				used[column] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// findHeader returns how many rows are a title, and whether the next is a header.
func findHeader(head []row, columns []int, style cell.Style) (title int, hasHeader bool) {
	// Titles, labels with their values and names of groups each fill few columns. A header then names them all.
	first := slices.IndexFunc(head, func(r row) bool {
		filled := lo.CountBy(r.values, value.filled)
		return filled > max(2, len(columns)/2) || filled == len(columns)
	})
	isName := func(column int) bool { return head[first].at(column).kind == text }
	if len(columns) == 1 && len(head) > 2 && head[1].number > head[0].number+1 && head[2].at(columns[0]).kind != text {
		first = 1 // only an empty row tells a title from the name of a single column
	}
	if first > 0 && lo.EveryBy(columns, isName) {
		title, hasHeader = judgeAsCSV(head[first:], columns, style)
		if title == 0 && hasHeader {
			return first, true
		}
	}
	return judgeAsCSV(head, columns, style)
}

func judgeAsCSV(head []row, columns []int, style cell.Style) (title int, hasHeader bool) {
	var grid []csv.GridRow
	var positions []int // in head, of each row of the grid
	add := func(position int, values []value) {
		g := csv.GridRow{Cells: make([][]byte, len(columns)), IsText: make([]bool, len(columns))}
		for i, v := range values {
			g.Cells[i], g.IsText[i] = []byte(v.text), v.kind == text
		}
		grid, positions = append(grid, g), append(positions, position)
	}
	for i, r := range head {
		if i > 0 && r.number > head[i-1].number+1 {
			add(i, nil) // an empty row often ends a title
		}
		filled := lo.Filter(r.values, func(v value, _ int) bool { return v.filled() })
		if len(filled) == 1 && filled[0].kind == text {
			add(i, filled) // a title may be centred
		} else {
			add(i, lo.Map(columns, func(column, _ int) value { return r.at(column) }))
		}
	}
	title, hasHeader = csv.FindHeader(grid, style)
	return positions[title], hasHeader
}
