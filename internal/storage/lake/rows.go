package lake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// partitionColumn holds the number of a row's partition. No table has a column of its name.
var partitionColumn = operators.Field{Name: "\x00partition", Type: operators.BigInt}

// rowWriter turns rows into the files of a transaction. It gives them the table's columns and a partition column, and
// leaves the rest to the writer of package table, which sorts them into partitions and carries out an upsert.
type rowWriter struct {
	tx        *Transaction
	conformer *conformer
	marked    bool  // the last column is a delete marker
	key       []int // positions in the transaction's fields
	numbers   *vector.Vector
	files     platforms.Writer
}

func (t *Transaction) newRowWriter(ctx context.Context, to table.Destination, given []operators.Field) (*rowWriter, error) {
	conformer, err := newConformer(t.fields, given)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.table.Name(), err)
	}
	w := &rowWriter{tx: t, conformer: conformer}
	fields := formats.FieldsOf(t.fields)
	for i := range fields {
		fields[i].NotNull = false // a row that only deletes may have NULL there
	}
	for _, name := range to.Options.Key {
		w.key = append(w.key, formats.FieldNamed(fields, name))
	}
	to.Format, to.Name, to.Type, to.Options.PartitionBy = &fileSet{tx: t}, t.table.Name(), filetype.Parquet, nil
	if to.Options.Mode != operators.Upsert {
		to.Options.Mode = operators.Append // the transaction knows what to replace
	}
	if len(t.Definition.Partitioning.Fields) > 0 || to.Options.Mode == operators.Upsert {
		w.numbers = vector.New(partitionColumn.Type)
		fields, to.Options.PartitionBy = append(fields, partitionColumn), []string{partitionColumn.Name}
	}
	if to.DeleteMarker != "" {
		w.marked, fields = true, append(fields, given[len(given)-1])
	}
	w.files, err = table.NewWriter(ctx, to, fields)
	return w, err
}

func (w *rowWriter) Write(ctx context.Context, batch *vector.Batch) error {
	rows, err := w.extend(batch)
	if err != nil {
		return fmt.Errorf("%s: %w", w.tx.table.Name(), err)
	}
	w.noteKeys(rows)
	if w.marked {
		rows.Columns = append(rows.Columns, batch.Columns[len(batch.Columns)-1])
	}
	return w.files.Write(ctx, rows)
}

func (w *rowWriter) extend(batch *vector.Batch) (*vector.Batch, error) {
	columns, err := w.conformer.conform(batch.Columns, batch.Len)
	if err != nil {
		return nil, err
	}
	rows := &vector.Batch{Len: batch.Len, Columns: columns}
	if w.numbers == nil {
		return rows, nil
	}
	by := w.tx.Definition.Partitioning
	values, err := by.valuesOf(w.tx.fields, rows)
	if err != nil {
		return nil, err
	}
	w.numbers.Reset()
	w.tx.numbering.number(w.numbers, by, values, rows.Len)
	rows.Columns = append(rows.Columns, w.numbers)
	return rows, nil
}

// noteKeys widens the transaction's range of keys to those of some rows.
func (w *rowWriter) noteKeys(rows *vector.Batch) {
	if rows.Len == 0 {
		return
	}
	for i, at := range w.key {
		v, least, greatest := rows.Columns[at], 0, 0
		for row := range rows.Len {
			if eval.CompareAt(v, row, v, greatest) > 0 {
				greatest = row
			} else if eval.CompareAt(v, row, v, least) < 0 {
				least = row
			}
		}
		if i == len(w.tx.keys) {
			w.tx.keys = append(w.tx.keys, Bound{&w.tx.fields[at], Range{v.Value(least), v.Value(greatest)}})
		}
		known := &w.tx.keys[i]
		if eval.Compare(v.Type, v.Value(least), known.Min) < 0 {
			known.Min = v.Value(least)
		}
		if eval.Compare(v.Type, v.Value(greatest), known.Max) > 0 {
			known.Max = v.Value(greatest)
		}
	}
}

// rewrite replaces some files of the base by new ones with the same rows, in the definition's types and partitions.
func (t *Transaction) rewrite(ctx context.Context, files []*File) error {
	if len(files) == 0 {
		return nil
	}
	to := table.Destination{Memory: t.resources.Memory, SpillDir: t.resources.SpillDir}
	to.Options.Compression = t.resources.Options.Compression
	w, err := t.newRowWriter(ctx, to, formats.FieldsOf(t.baseFields))
	if err != nil {
		return err
	}
	request := platforms.ScanRequest{Fields: positions(len(t.baseFields))}
	scanner, err := newReader(t.table.Name(), t.base, t.baseFields).scan(ctx, files, request)
	if err == nil {
		err = drain(ctx, scanner, func(batch *vector.Batch) error { return w.Write(ctx, batch) })
	}
	if err == nil {
		err = w.files.Prepare(ctx)
	}
	if err != nil {
		return errors.Join(err, w.files.Abort(context.WithoutCancel(ctx)))
	}
	t.remove(files...)
	return nil
}

// fileSet is a transaction as the writer of package table sees it. It implements [table.Committer] and [table.Commit],
// but leaves the commit itself to the transaction.
type fileSet struct {
	tx     *Transaction
	byPath map[string]*File // the files of the base, once an upsert has asked for them
}

func (*fileSet) Check(context.Context, table.Change) error                   { return nil }
func (s *fileSet) Begin(context.Context, table.Change) (table.Commit, error) { return s, nil }
func (*fileSet) Clear(context.Context, []operators.Value) error              { return nil }
func (*fileSet) Commit(context.Context) error                                { return nil }
func (*fileSet) Abort(context.Context) error                                 { return nil }

func (s *fileSet) Add(_ context.Context, number []operators.Value, _ []operators.Field) (table.RowWriter, error) {
	if len(number) == 0 {
		return &dataWriter{tx: s.tx, partition: partition{Partitioning: s.tx.Definition.Partitioning}}, nil
	}
	return &dataWriter{tx: s.tx, partition: s.tx.numbering.partition(number[0].(int64))}, nil
}

func (s *fileSet) AddBeside(_ context.Context, beside table.File, _ []operators.Field) (table.RowWriter, error) {
	file := s.byPath[beside.Path]
	return &dataWriter{tx: s.tx, partition: partition{file.Partitioning, file.Partition}}, nil
}

func (s *fileSet) Remove(_ context.Context, file table.File) error {
	s.tx.remove(s.byPath[file.Path])
	return nil
}

// Base returns the files that may hold an upsert's keys. Other rows already have the table's columns, and need no base.
func (s *fileSet) Base(ctx context.Context, _ operators.ReadOptions, sample bool) (*table.Snapshot, error) {
	t := s.tx
	if sample || t.operation != Upsert || t.base == nil {
		return nil, nil
	}
	files, err := t.files(ctx)
	if err == nil {
		files, err = matching(ctx, files, t.keysInBase())
	}
	if err != nil {
		return nil, err
	}
	numbers := &table.Partition{Field: partitionColumn}
	base := &table.Snapshot{
		Fields:     append(formats.FieldsOf(t.fields), partitionColumn),
		Partitions: map[int]*table.Partition{len(t.fields): numbers},
		Dataset:    &baseFiles{newReader(t.table.Name(), t.base, t.baseFields), files},
		Range: func(file, field int) (least, greatest operators.Value) {
			if !t.isDescribed(&t.fields[field]) {
				return nil, nil
			}
			values, _ := files[file].rangeOf(&t.fields[field])
			return values.Min, values.Max
		},
	}
	s.byPath = map[string]*File{}
	for _, file := range files {
		entry := platforms.StoreEntry{Path: file.Place.Key(), Size: file.Size}
		s.byPath[entry.Path] = file
		base.Files = append(base.Files, table.File{StoreEntry: entry})
		numbers.Values = append(numbers.Values, t.numbering.ofFile(file))
	}
	return base, nil
}

// isDescribed reports whether the statistics of the base's files are about a field as the write has it.
func (t *Transaction) isDescribed(field *Field) bool {
	return t.base != nil && slices.ContainsFunc(t.base.Fields, func(old Field) bool {
		return old.ID == field.ID && old.Type.Alike(field.Type)
	})
}

func (t *Transaction) keysInBase() []Bound {
	return slices.DeleteFunc(slices.Clone(t.keys), func(bound Bound) bool { return !t.isDescribed(bound.Field) })
}

// baseFiles is a [formats.Dataset] of the rows that some files hold for the table. It is scanned a file at a time.
type baseFiles struct {
	reader *reader
	files  []*File
}

func (b *baseFiles) Fields() []operators.Field { return formats.FieldsOf(b.reader.mapping.Columns) }

func (*baseFiles) Statistics(context.Context) (*platforms.Statistics, error) {
	return &platforms.Statistics{}, nil
}

func (b *baseFiles) Scan(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	return b.reader.scan(ctx, b.files[files[0]:files[0]+1], request)
}
