// Package csv reads and writes files of separated values, as programs, people and spreadsheets save them.
package csv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/internal/storage/formats/textfile"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Format is CSV, whose separator is guessed.
var Format = formats.Format{Open: open, Reopen: reopen, NewEncoder: newEncoder}

// TSV is CSV with a tab as its default separator.
var TSV = formats.Format{
	Open: func(ctx context.Context, files []formats.File, options operators.ReadOptions) (formats.Dataset, error) {
		options.Separator = cmp.Or(options.Separator, "tab")
		return open(ctx, files, options)
	},
	Reopen: reopen,
	NewEncoder: func(w io.Writer, fields []operators.Field, options operators.WriteOptions) (formats.Encoder, error) {
		options.Separator = cmp.Or(options.Separator, "tab")
		return newEncoder(w, fields, options)
	},
}

type dataset struct {
	options operators.ReadOptions
	style   cell.Style
	sources []formats.File
	files   []*textfile.File
	tables  []*table // one for each file
	columns []*column

	mu     sync.Mutex
	oddity map[int]error // see [dataset.findOddities]
}

type column struct {
	name     string
	typ      operators.Type
	declared bool
	copied   bool // whether it is a further reading of another column
	parser   *cell.Parser
}

// open tries the other quotings itself where the sample is enough to contradict the usual one.
func open(ctx context.Context, sources []formats.File, options operators.ReadOptions) (formats.Dataset, error) {
	d, err := openAs(ctx, sources, options)
	err = requote(ctx, sources, options, err)
	if wrong, ok := errors.AsType[*platforms.WrongGuessError](err); ok {
		d, err = openAs(ctx, sources, wrong.Quoting.Apply(options))
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

func reopen(opened formats.Dataset, sources []formats.File) formats.Dataset {
	d := opened.(*dataset)
	return &dataset{
		options: d.options, style: d.style, tables: d.tables, columns: d.columns,
		sources: sources, files: textfile.Reopen(d.files, sources),
	}
}

func openAs(ctx context.Context, sources []formats.File, options operators.ReadOptions) (*dataset, error) {
	given, err := newDialect(options)
	if err != nil {
		return nil, err
	}
	d := &dataset{options: options, sources: sources, tables: make([]*table, len(sources))}
	d.style, err = cell.NewStyle(options, ',')
	if err != nil {
		return nil, err
	}
	d.files, err = textfile.OpenAll(ctx, sources, options, headLines, func(i int, head *textfile.Chunk) (err error) {
		d.tables[i], err = sniff(head, given, options, d.style)
		return err
	})
	if err != nil {
		return nil, err
	}
	d.style, _ = cell.NewStyle(options, d.separator()) // the options were checked above
	if err := d.matchColumns(); err != nil {
		return nil, err
	}
	if err := d.declareTypes(); err != nil {
		return nil, err
	}
	d.addCopies()
	sample, err := d.guessTypes(ctx)
	if err != nil {
		return nil, err
	}
	d.warnOfFiles(ctx)
	sample.warn(ctx)
	return d, nil
}

// separator returns the separator that says the most about the table's decimal mark.
func (d *dataset) separator() byte {
	for _, separator := range []byte(";,") {
		uses := func(t *table) bool { return t.separator == separator && t.declared == nil }
		if slices.ContainsFunc(d.tables, uses) {
			return separator
		}
	}
	return '\t'
}

// matchColumns unites the files' columns by name, in any letter case.
func (d *dataset) matchColumns() error {
	known := map[string]int{}
	for i, t := range d.tables {
		before := len(d.columns)
		t.positions = slices.Repeat([]int{-1}, before)
		for position, name := range t.names {
			at, ok := known[name]
			if !ok {
				at, ok = known[strings.ToLower(name)]
			}
			if !ok || t.positions[at] >= 0 {
				at = len(d.columns)
				d.columns, t.positions = append(d.columns, &column{name: name}), append(t.positions, -1)
				if _, taken := known[strings.ToLower(name)]; !taken {
					known[strings.ToLower(name)] = at
				}
				known[name] = at
			}
			t.positions[at] = position
			if t.declared != nil && !d.columns[at].declared {
				d.columns[at].typ, d.columns[at].declared = t.declared[position], true
			}
		}
		if before > 0 && len(t.names) > 0 && len(d.columns) == before+len(t.names) {
			return fmt.Errorf("%s shares no column with the files before it: it starts with %q, and they with %q; "+
				"if the files have no header, give the option columns", d.files[i].Name, t.names[0], d.columns[0].name)
		}
	}
	if len(d.columns) == 0 {
		return fmt.Errorf("%s is empty, so its columns are unknown; the option columns names them", d.files[0].Name)
	}
	for _, t := range d.tables {
		t.positions = append(t.positions, slices.Repeat([]int{-1}, len(d.columns)-len(t.positions))...)
	}
	return nil
}

// warnOfFiles tells of the first file about which something was guessed, and the first that lacks a column.
func (d *dataset) warnOfFiles(ctx context.Context) {
	if i := slices.IndexFunc(d.tables, func(t *table) bool { return len(t.notes) > 0 }); i >= 0 {
		for _, note := range d.tables[i].notes {
			platforms.Warn(ctx, note)
		}
	}
	for i, t := range d.tables {
		if missing := slices.Index(t.positions, -1); missing >= 0 && len(t.names) > 0 {
			platforms.Warn(ctx, fmt.Sprintf("%s lacks the column %q of other files, which is NULL in its rows",
				d.files[i].Name, d.columns[missing].name))
			return
		}
	}
}

func (d *dataset) declareTypes() error {
	names := make([]string, len(d.columns))
	for i, c := range d.columns {
		names[i] = c.name
	}
	for _, name := range slices.Sorted(maps.Keys(d.options.Types)) {
		at := slices.Index(names, name)
		if at < 0 {
			at = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
		}
		if at < 0 {
			return fmt.Errorf("the option types names %q, which is not a column%s", name, suggest.Hint(name, names))
		}
		t := d.options.Types[name]
		if t.Contains(lacksText) || t.IsNested() && t.Contains(operators.Bytes.Equal) {
			return fmt.Errorf("the option types gives column %q the type %s, which CSV cannot hold", name, t)
		}
		d.columns[at].typ, d.columns[at].declared = t, true
	}
	return nil
}

func lacksText(t operators.Type) bool {
	return t.Kind == operators.KindNull || t.Kind >= operators.KindObject
}

// addCopies adds a column for each further type in which the options ask to read one.
func (d *dataset) addCopies() {
	for _, wanted := range d.options.Copies {
		at := slices.IndexFunc(d.columns, func(c *column) bool { return c.name == wanted.Of })
		if at < 0 {
			continue
		}
		d.columns = append(d.columns, &column{name: wanted.Name, typ: wanted.Type, declared: true, copied: true})
		for _, t := range d.tables {
			t.positions = append(t.positions, t.positions[at])
		}
	}
}

func (d *dataset) Fields() []operators.Field {
	fields := make([]operators.Field, len(d.columns))
	for i, c := range d.columns {
		fields[i] = operators.Field{Name: c.name, Type: c.typ}
	}
	return fields
}

func (d *dataset) Statistics(ctx context.Context) (*platforms.Statistics, error) {
	return textfile.Statistics(ctx, d, d.files)
}

func (d *dataset) Scan(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	shared := &widener{dataset: d, wider: map[int]operators.Type{}}
	return textfile.Scan(ctx, d.files, files, func() textfile.Parser {
		return newReader(shared, request.Fields).read
	}), nil
}

// value returns what a field says, unless it is NULL. A quoted empty field is text, which other types read as NULL.
func (d *dataset) value(t *table, raw []byte, scratch *[]byte) (text []byte, present bool) {
	text, quoted := t.text(raw, scratch)
	for _, null := range d.options.Nulls {
		if string(text) == null && (!quoted || null == "") {
			return nil, false
		}
	}
	return text, quoted || len(text) > 0
}

// MayBeWrong implements [formats.Guesser].
func (d *dataset) MayBeWrong() bool { return !textfile.SampledWhole(d.files) }
