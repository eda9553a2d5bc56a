package yaml

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/location"
	"github.com/wayang/wayang/operators"
)

// fixture is rows for a test. It is written like the value of a read step or of a values step, or as a list that has
// a mapping for each row.
type fixture struct {
	at     *tree.Node
	file   *readStep // nil if the rows are inline
	inline valuesStep
}

func (f *fixture) decode(d *decoder, n *tree.Node) {
	f.at = n
	_, hasPath := n.Get("path")
	faults := d.faults
	switch {
	case n.Kind == tree.Scalar || hasPath:
		f.file = new(readStep)
		d.into(n, f.file)
	case n.Kind == tree.List:
		f.decodeRecords(d, n.Items)
	default:
		d.into(n, &f.inline)
		if d.faults == faults {
			f.inline.check(d, n)
		}
	}
}

// decodeRecords takes a key that a row lacks for NULL.
func (f *fixture) decodeRecords(d *decoder, items []*tree.Node) {
	records := make([]entries[datum], len(items))
	for i, item := range items {
		d.into(item, &records[i])
		for _, cell := range records[i] {
			if !slices.Contains(f.inline.names(), cell.key.Text) {
				f.inline.Columns = append(f.inline.Columns, text{cell.key})
			}
		}
	}
	names := f.inline.names()
	for _, record := range records {
		row := slices.Repeat([]datum{{new(tree.Node)}}, len(names))
		for _, cell := range record {
			row[slices.Index(names, cell.key.Text)] = cell.value
		}
		f.inline.Rows = append(f.inline.Rows, row)
	}
}

func (*fixture) form() form {
	records := object{"type": "array", "items": formOf(reflect.TypeFor[entries[datum]]()).schema}
	return form{"rows", anyOf(records, formOf(readKind.valueType()).schema, formOf(valuesKind.valueType()).schema)}
}

// read opens the fixture's file, whose path is relative to the file of the test.
func (f fixture) read(c *compilation, options operators.ReadOptions) (*operators.Table, error) {
	table, err := c.test.files.Read(c.ctx, location.Path(c.dirOf(f.at), f.file.Path.Text), options)
	return table, placeAt(f.at, err)
}

// entry returns the rows as a table or a view. The options are those of the read that they stand in for.
func (f fixture) entry(c *compilation, options operators.ReadOptions) (compiler.Entry, error) {
	if f.file != nil {
		if f.at.Kind == tree.Mapping {
			options = f.file.ReadOptions
		}
		table, err := f.read(c, options)
		return compiler.Entry{Table: table}, err
	}
	if len(f.inline.Columns) == 0 {
		return compiler.Entry{}, f.at.Errorf("these rows have no columns; for an empty table write {columns: [...]}")
	}
	values, err := f.inline.values(func(column int) operators.Type { return f.columnType(column, options.Types) })
	if err != nil {
		return compiler.Entry{}, err
	}
	locate := func(int) compiler.Position { return f.at.Position() }
	return compiler.Entry{View: compiler.Source{Text: queryOf(values), Locate: locate}}, nil
}

var (
	isoTimestamp     = pattern(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$`)
	isoTimestampZone = pattern(`^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[-+]\d\d(:?\d\d)?)$`)
)

// columnType returns the type that the fixture or the source declares, or else a guess. Unlike a values step, it knows
// timestamps, and makes whole numbers BIGINT as the readers of files do.
func (f fixture) columnType(column int, declared map[string]operators.Type) operators.Type {
	name := f.inline.Columns[column].Text
	if t, found := f.inline.Types.find(name); found {
		return t
	}
	if t, found := declared[name]; found {
		return t
	}
	return f.inline.commonType(column, func(n *tree.Node) operators.Type {
		guess := guessType(n)
		switch {
		case guess.Kind == operators.KindInteger:
			return operators.BigInt
		case n.Style == tree.Plain && isoTimestamp().MatchString(n.Text):
			return operators.Timestamp
		case n.Style == tree.Plain && isoTimestampZone().MatchString(n.Text):
			return operators.TimestampTZ
		default:
			return guess
		}
	})
}

// queryOf returns SQL for some rows, which is the form in which a catalog can hold them.
func queryOf(values *operators.Values) string {
	rows, filter := values.Rows, ""
	if len(rows) == 0 {
		rows, filter = [][]operators.Value{make([]operators.Value, len(values.Cols))}, " WHERE false"
	}
	tuples := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, value := range row {
			t, literal := values.Cols[j].Type, "NULL"
			if value != nil {
				literal = "'" + strings.ReplaceAll(operators.FormatValue(t, value), "'", "''") + "'"
			}
			cells[j] = fmt.Sprintf("CAST(%s AS %s)", literal, t)
		}
		tuples[i] = "(" + strings.Join(cells, ", ") + ")"
	}
	names := lo.Map(values.Cols, func(column operators.Column, _ int) string { return quoteName(column.Name) })
	return fmt.Sprintf("SELECT * FROM (VALUES %s) AS given (%s)%s",
		strings.Join(tuples, ", "), strings.Join(names, ", "), filter)
}

// asWritten returns the rows for comparing. Inline values stay text, to be read as the type of what they are compared
// with.
func (f fixture) asWritten(c *compilation) (operators.Projection, error) {
	if f.file == nil {
		values, err := f.inline.values(func(int) operators.Type { return operators.Text })
		return operators.Projection{Node: values, Cols: values.Cols}, err
	}
	table, err := f.read(c, f.file.ReadOptions)
	if err != nil {
		return operators.Projection{}, err
	}
	scan := operators.NewScan(table)
	return operators.Projection{Node: scan, Cols: scan.Cols}, nil
}

// fixtureStep takes the place of a dataset's first step.
type fixtureStep struct {
	fixture
	replaced action
}

func (s *fixtureStep) compile(c *chain) (sql.Relation, error) {
	options, optionsErr := s.options(c)
	entry, err := s.entry(c.compilation, options)
	if err := errors.Join(optionsErr, err); err != nil {
		return sql.Relation{}, err
	}
	if entry.Table != nil {
		scan := operators.NewScan(entry.Table)
		return s.qualified(sql.NewRelation(scan, scan.Cols)), nil
	}
	rows, err := c.binder.Query(c.ctx, entry.View)
	return s.qualified(rows), err
}

// options returns those of the replaced step that apply to the fixture: all for a file of the same kind, and otherwise
// the columns' types.
func (s *fixtureStep) options(c *chain) (operators.ReadOptions, error) {
	read, reads := s.replaced.(*readStep)
	switch {
	case !reads:
		return operators.ReadOptions{}, nil
	case s.file == nil:
		return operators.ReadOptions{Types: read.Types}, nil
	case filepath.Ext(s.file.Path.Text) != filepath.Ext(read.Path.Text):
		return operators.ReadOptions{}, nil
	}
	options := read.ReadOptions
	err := c.expandOptions(c.step.value, &options)
	return options, err
}

// qualified gives the rows the name by which later steps know those of the replaced step.
func (s *fixtureStep) qualified(rows sql.Relation) sql.Relation {
	switch step := s.replaced.(type) {
	case *fromStep:
		return rows.As(step.Text)
	case *tableStep:
		name, err := sql.ParseName(step.Source())
		if err == nil {
			return rows.As(name[len(name)-1].Name)
		}
	}
	return rows
}
