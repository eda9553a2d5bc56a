// Package xlsx reads and writes Excel workbooks. It reads a sheet twice, as a stream: first to find its header and the
// types of its columns, and then for its rows.
//
// It works on the zip and XML libraries directly, because Excelize changes values. Its row iterator drops each cell's
// type and style, and takes malformed XML for the last row. Its stream writer rounds numbers to 15 digits.
package xlsx

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/internal/storage/formats/textfile"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Format is the workbook of Office Open XML.
var Format = formats.Format{Open: open, NewEncoder: newEncoder}

type dataset struct {
	options       operators.ReadOptions
	strict, style cell.Style // the spellings of typed cells, and of text
	tables        []*table
	fields        []operators.Field
	columns       []*column // one for each field
	rows          int
}

func open(ctx context.Context, files []formats.File, options operators.ReadOptions) (formats.Dataset, error) {
	d := &dataset{options: options}
	var err error
	d.style, err = cell.NewStyle(options, ',')
	if err != nil {
		return nil, err
	}
	d.strict, _ = cell.NewStrictStyle(operators.ReadOptions{}) // it has no options to refuse
	for _, file := range files {
		t := &table{file: file}
		if err := d.survey(ctx, t); err != nil {
			return nil, t.wrap(err)
		}
		d.tables = append(d.tables, t)
	}
	if len(d.fields) == 0 {
		return nil, d.tables[0].wrap(errors.New("it is empty, so its columns are unknown; the option columns names them"))
	}
	return d, d.settleTypes(ctx)
}

// survey reads a sheet's header and rows, and adds its columns to those of the sheets before it.
func (d *dataset) survey(ctx context.Context, t *table) error {
	w, err := openWorkbook(ctx, t.file)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := t.locate(ctx, w, d.options, d.style); err != nil {
		return err
	}
	before := len(d.fields)
	named := slices.Sorted(maps.Keys(t.names))
	names := textfile.UniqueNames(lo.Map(named, func(at, _ int) string { return t.names[at] }))
	found := map[int]*column{}
	for i, at := range named {
		found[at] = d.match(t, at, names[i])
	}
	if before > 0 && len(named) > 0 && len(d.fields) == before+len(named) {
		return fmt.Errorf("it shares no column with the files before it: it starts with %q, and they with %q",
			names[0], d.fields[0].Name)
	}
	total := 0
	err = t.readRows(ctx, w, func(r *row) error {
		d.rows++
		if r.isTotal() {
			total = r.number
		}
		for at, v := range r.values {
			if found[at] == nil && v.filled() {
				found[at] = d.match(t, at, "column"+strconv.Itoa(at+1-t.area.left))
			}
			if found[at] != nil && found[at].observe(v) {
				found[at].wordPlace = cellName(at, r.number) + " of " + t.file.Name
			}
		}
		return nil
	})
	if total > 0 {
		platforms.Warn(ctx, fmt.Sprintf("%s: row %d looks like a total, and is read like any other; "+
			"a filter or the option range leaves it out", t.name(), total))
	}
	d.sortFields(t, before)
	return err
}

// match makes a sheet's column the source of the field of a name, which it adds if no sheet before has had it.
func (d *dataset) match(t *table, at int, name string) *column {
	field := formats.FieldNamed(d.fields, name)
	if field >= 0 && t.source(field) >= 0 {
		if d.fields[field].Name == name {
			return d.match(t, at, name+"_2")
		}
		field = -1
	}
	if field < 0 {
		field = len(d.fields)
		d.fields = append(d.fields, operators.Field{Name: name})
		d.columns = append(d.columns, &column{
			guess: cell.NewGuess(d.strict), looks: cell.NewGuess(d.style), nulls: d.options.Nulls,
		})
	}
	for len(t.columns) <= field {
		t.columns = append(t.columns, -1)
	}
	t.columns[field] = at
	return d.columns[field]
}

func (t *table) source(field int) int { return lo.NthOr(t.columns, field, -1) }

// sortFields puts the fields that a sheet has added in the sheet's order. One with no name is added at its first value.
func (d *dataset) sortFields(t *table, from int) {
	order := lo.Range(len(d.fields))
	slices.SortFunc(order[from:], func(a, b int) int { return t.source(a) - t.source(b) })
	t.columns = lo.Map(order, func(field, _ int) int { return t.source(field) })
	d.fields = lo.Map(order, func(field, _ int) operators.Field { return d.fields[field] })
	d.columns = lo.Map(order, func(field, _ int) *column { return d.columns[field] })
}

func (d *dataset) settleTypes(ctx context.Context) error {
	declared := map[int]operators.Type{}
	for _, name := range slices.Sorted(maps.Keys(d.options.Types)) {
		at := formats.FieldNamed(d.fields, name)
		if at < 0 {
			return fmt.Errorf("the option types names %q, which is not a column%s",
				name, suggest.Hint(name, cell.Names(d.fields)))
		}
		declared[at] = d.options.Types[name]
	}
	for i, c := range d.columns {
		c.typ = c.guessedType()
		c.typed = cell.NewParser(c.typ, d.strict, false)
		c.spelled = c.typed
		if t, ok := declared[i]; ok {
			c.typ, c.typed, c.spelled = t, cell.NewParser(t, d.strict, false), cell.NewParser(t, d.style, false)
		} else if doubt := c.doubt(); doubt != "" {
			platforms.Warn(ctx, fmt.Sprintf("%s: column %q %s", d.tables[0].name(), d.fields[i].Name, doubt))
		}
		d.fields[i].Type = c.typ
	}
	return nil
}

func (d *dataset) Fields() []operators.Field { return d.fields }

func (d *dataset) Statistics(context.Context) (*platforms.Statistics, error) {
	return &platforms.Statistics{Rows: float64(d.rows), Exact: true}, nil
}

func (d *dataset) Scan(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	fields := lo.Map(request.Fields, func(field, _ int) operators.Field { return d.fields[field] })
	read := func(ctx context.Context, file int, batch *vector.Batch, next func() bool) error {
		t := d.tables[file]
		if err := d.read(ctx, t, request.Fields, batch, next); err != nil {
			return t.wrap(err)
		}
		return nil
	}
	return formats.ScanRows(ctx, fields, files, read), nil
}

func (d *dataset) read(ctx context.Context, t *table, fields []int, batch *vector.Batch, next func() bool) error {
	w, err := openWorkbook(ctx, t.file)
	if err != nil {
		return err
	}
	defer w.Close()
	return t.readRows(ctx, w, func(r *row) error {
		for i, field := range fields {
			at := t.source(field)
			if at < 0 {
				batch.Columns[i].AppendNull()
			} else if err := d.columns[field].append(batch.Columns[i], r.at(at)); err != nil {
				return fmt.Errorf("cell %s, in column %q: %w", cellName(at, r.number), d.fields[field].Name, err)
			}
		}
		if !next() {
			return errStop
		}
		return nil
	})
}
