package table

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// schema says how the stored columns of a writer's rows become the columns of a table's files.
type schema struct {
	base    *Snapshot         // the table that the rows join; nil if it is new, or they replace its rows
	inBase  []int             // for each written column, its position in the base's fields
	given   []operators.Field // the stored columns as they come
	source  []int             // for each written column, its position in given
	written []operators.Field
}

// matchSchema checks the rows against the table that they are added to.
func (w *writer) matchSchema(ctx context.Context) (*schema, error) {
	s := &schema{given: pick(w.fields, w.stored)}
	var err error
	s.base, err = w.readBase(ctx)
	if err != nil {
		return nil, err
	}
	if s.base == nil {
		s.written = s.given
		for i := range s.given {
			s.source = append(s.source, i)
		}
		return s, nil
	}
	if err := w.compareFields(s.base); err != nil {
		return nil, w.wrap(fmt.Errorf("%w; the folder has (%s), and the rows have (%s)",
			err, Describe(s.base.Fields), Describe(w.fields)))
	}
	for at, field := range s.base.Fields {
		if s.base.Partitions[at] != nil {
			continue
		}
		source := formats.FieldNamed(s.given, field.Name)
		written := operators.Field{Name: field.Name, Type: field.Type}
		if w.Type != filetype.Parquet { // the types of text are only guesses
			written.Type = s.given[source].Type
		}
		s.inBase = append(s.inBase, at)
		s.source = append(s.source, source)
		s.written = append(s.written, written)
	}
	for source, field := range s.given {
		if !slices.Contains(s.source, source) {
			s.source = append(s.source, source)
			s.written = append(s.written, operators.Field{Name: field.Name, Type: field.Type})
		}
	}
	return s, nil
}

func (w *writer) readBase(ctx context.Context) (*Snapshot, error) {
	if w.change.Mode == operators.Replace || w.Clear {
		return nil, nil
	}
	options := ReadOptions(w.Type, w.Options, pick(w.fields, w.stored))
	if w.change.Mode == operators.Append {
		base, err := w.commit.Base(ctx, options, true)
		if w.Type == filetype.Text { // lines have no names or types to match
			return nil, err
		}
		return base, err
	}
	if w.Type == filetype.Parquet {
		return w.commit.Base(ctx, options, false)
	}
	// An upsert writes old rows anew, so no guess may fail later, or take text such as 1.10 for a number.
	sample, err := w.commit.Base(ctx, options, true)
	if sample == nil || err != nil {
		return nil, err
	}
	options.SampleRows, options.Types = -1, map[string]operators.Type{}
	for _, field := range pick(w.fields, w.stored) {
		at := formats.FieldNamed(sample.Fields, field.Name)
		if at < 0 || field.Type.Kind != operators.KindText {
			continue
		}
		guessed := sample.Fields[at].Type
		isString := !guessed.IsNumeric() && !guessed.IsNested() && guessed.Kind != operators.KindBoolean
		if w.Type != filetype.JSONL || isString { // JSON's other values would gain quotes
			options.Types[sample.Fields[at].Name] = operators.Text
		}
	}
	return w.commit.Base(ctx, options, false)
}

// ReadOptions returns the options that read back files which were written with some options and fields.
func ReadOptions(
	t *filetype.Type, written operators.WriteOptions, stored []operators.Field,
) (options operators.ReadOptions) {
	if t != filetype.CSV && t != filetype.TSV {
		return options
	}
	options.Separator = written.Separator
	if t == filetype.CSV {
		options.Separator = cmp.Or(options.Separator, ",")
	}
	if written.NullText != "" {
		options.Nulls = []string{written.NullText}
	}
	options.Header = cmp.Or(written.Header, new(true))
	if !*options.Header {
		for _, field := range stored {
			options.Columns = append(options.Columns, field.Name)
		}
	}
	return options
}

// compareFields returns the first difference that keeps the rows from joining a table.
func (w *writer) compareFields(base *Snapshot) error {
	matched := make([]bool, len(w.fields))
	for i, field := range base.Fields {
		at := formats.FieldNamed(w.fields, field.Name)
		if at < 0 || matched[at] {
			return fmt.Errorf("the rows lack the column %q", field.Name)
		}
		matched[at] = true
		given := w.fields[at].Type
		guessed := w.Type != filetype.Parquet && base.Partitions[i] == nil
		fits := Converts(given, field.Type) || guessed && mayBeGuessOf(given, field.Type)
		if given.Kind == operators.KindText && !w.hasValues[at] && !field.Type.IsNested() {
			fits = true // an empty column of a CSV file is taken for text
		}
		mustBeEqual := guessed || base.Partitions[i] != nil // since a key is then compared as text
		if mustBeEqual && given.IsTime() && field.Type.IsTime() && slices.Contains(w.upsertKey, at) {
			fits = given.Equal(field.Type)
		}
		if !fits {
			return fmt.Errorf("the column %q is %s in the folder, but %s in the rows", field.Name, field.Type, given)
		}
	}
	// The rows of the older files are NULL in a new column, so it cannot identify them.
	hasNames := w.Options.Header == nil || *w.Options.Header
	for at, field := range w.fields {
		canAdd := w.AddsColumns && hasNames && slices.Contains(w.stored, at) && !slices.Contains(w.upsertKey, at)
		if !matched[at] && !canAdd {
			return fmt.Errorf("the folder lacks the column %q", field.Name)
		}
	}
	return nil
}

// Converts reports whether a column of one type takes the values of another, as far as each fits exactly.
func Converts(from, to operators.Type) bool {
	switch {
	case from.Kind == operators.KindNull, from.Equal(to), from.IsNumeric() && to.IsNumeric():
		return true
	case from.Kind == operators.KindText: // of any subtype, such as UUID
		return to.IsPlainText() || to.IsJSON() || to.Equal(operators.UUID)
	case from.Kind == operators.KindList && to.Kind == operators.KindList:
		return Converts(from.Element(), to.Element())
	default:
		return from.IsTime() && to.IsTimestamp() && from.HasZone() == to.HasZone()
	}
}

// mayBeGuessOf reports whether values of a type, once written as text, could be read as the guessed type.
func mayBeGuessOf(written, guessed operators.Type) bool {
	switch written.Kind {
	case operators.KindText, operators.KindBytes, operators.KindTime, operators.KindInterval:
		return true
	default:
		return guessed.Kind == operators.KindText || guessed.Kind == operators.KindNull ||
			written.IsNested() && guessed.IsNested()
	}
}

// Describe lists fields with their types, for a message.
func Describe(fields []operators.Field) string {
	parts := make([]string, len(fields))
	for i, field := range fields {
		parts[i] = field.Name + " " + field.Type.String()
	}
	return strings.Join(parts, ", ")
}

// converter puts columns in a table's order and types. It is for one goroutine.
type converter struct {
	schema *schema
	casts  []*Cast // for each written column
	batch  vector.Batch
}

func (s *schema) newConverter() (*converter, error) {
	c := &converter{schema: s, casts: make([]*Cast, len(s.written))}
	c.batch.Columns = make([]*vector.Vector, len(s.written))
	for i, field := range s.written {
		given := s.given[s.source[i]]
		var err error
		c.casts[i], err = NewCast(field.Name, given.Type, field.Type)
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// convert returns a batch that is valid until the next call. A value that would change is an error.
func (c *converter) convert(batch *vector.Batch) (*vector.Batch, error) {
	c.batch.Len = batch.Len
	for i, cast := range c.casts {
		var err error
		c.batch.Columns[i], err = cast.Apply(batch.Columns[c.schema.source[i]])
		if err != nil {
			return nil, err
		}
	}
	return &c.batch, nil
}
