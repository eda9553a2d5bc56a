package lake

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A file ends once it is large, or once it is of a fair size and has many rows. An upsert rewrites whole files, so
// larger ones would slow it down.
const (
	largeFileBytes = 128 << 20
	fairFileBytes  = 32 << 20
	fairFileRows   = 1_000_000
)

// The names of our data files, by which expiry knows those that a killed job left.
const (
	dataPrefix    = "lake-"
	dataExtension = ".parquet"
)

func isDataFileName(name string) bool {
	id, ours := strings.CutPrefix(name, dataPrefix)
	return ours && uuid.Validate(strings.TrimSuffix(id, dataExtension)) == nil
}

// NewFile returns an unused place for a data file of a partition.
func (t *Transaction) NewFile(by *Partitioning, values []operators.Value) place.Place {
	const longest = 100 // bytes of a name or a value in a folder's name, which only helps people to find their way
	escape := func(text string) string {
		text = strings.ReplaceAll(url.QueryEscape(strings.TrimSuffix(text, ".")), "+", "%20")
		return text[:min(len(text), longest)]
	}
	parts := []string{t.Definition.DataFolder.Path}
	for i, field := range by.Fields {
		value := "__HIVE_DEFAULT_PARTITION__"
		if values[i] != nil {
			value = escape(operators.FormatValue(field.Type, values[i]))
		}
		parts = append(parts, strings.TrimLeft(escape(field.Name), ".")+"="+value)
	}
	return t.Definition.DataFolder.At(path.Join(append(parts, dataPrefix+uuid.NewString()+dataExtension)...))
}

// dataWriter writes the rows of one partition, to as many files as they need. It implements table.RowWriter.
type dataWriter struct {
	tx        *Transaction
	partition partition

	staged  *place.Staged // nil between files
	encoder formats.Encoder
	rows    int
	bytes   atomic.Int64
}

// counted is a file whose bytes are counted as they are written.
type counted struct {
	file  *place.Staged
	bytes *atomic.Int64
}

func (c counted) Write(p []byte) (int, error) {
	c.bytes.Add(int64(len(p)))
	return c.file.Write(p)
}

func (w *dataWriter) Write(ctx context.Context, batch *vector.Batch) error {
	if err := ctx.Err(); err != nil || batch.Len == 0 {
		return err
	}
	stored, err := w.storedColumns(batch)
	if err != nil {
		return fmt.Errorf("%s: %w", w.tx.table.Name(), err)
	}
	if err := w.startFile(ctx); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, w.staged.Cancel)
	err = w.encoder.Encode(stored)
	stop()
	if err != nil {
		return w.staged.Wrap(w.staged.Path, err)
	}
	w.rows += batch.Len
	bytes := w.bytes.Load()
	if bytes < largeFileBytes && (bytes < fairFileBytes || w.rows < fairFileRows) {
		return nil
	}
	return w.Prepare(ctx)
}

// storedColumns returns the columns that go into a file, and checks the values of all.
func (w *dataWriter) storedColumns(batch *vector.Batch) (*vector.Batch, error) {
	stored := &vector.Batch{Len: batch.Len}
	for i := range w.tx.fields {
		field, v := &w.tx.fields[i], batch.Columns[i]
		if field.NotNull && hasNull(v) {
			return nil, nullError(field)
		}
		if w.tx.Definition.stores(field) {
			stored.Columns = append(stored.Columns, v)
		}
	}
	return stored, nil
}

func nullError(field *Field) error {
	return fmt.Errorf("the column %q is NOT NULL, but a row has NULL in it", field.Name)
}

func hasNull(v *vector.Vector) bool {
	for row := 0; row < v.Len && v.MayHaveNulls(); row++ {
		if v.IsNull(row) {
			return true
		}
	}
	return false
}

// stores reports whether new files hold a top-level field.
func (d *Definition) stores(field *Field) bool {
	for _, by := range d.Partitioning.Fields {
		if d.OmitsPartitionColumns && by.Source == field.ID {
			return false
		}
	}
	return field.Type.Kind != operators.KindNull && field.Type.Kind != operators.KindUnsupported
}

func (w *dataWriter) startFile(ctx context.Context) error {
	if w.staged != nil {
		return nil
	}
	if err := w.tx.Start(ctx); err != nil {
		return err
	}
	p := w.tx.NewFile(w.partition.Partitioning, w.partition.values)
	staged, err := p.StageLike(ctx, p.Path, "")
	if err != nil {
		return err
	}
	w.rows = 0
	w.bytes.Store(0)
	w.encoder, err = parquet.NewEncoder(counted{staged, &w.bytes}, w.tx.StoredFields(), w.tx.resources.Options.Compression)
	if err != nil {
		return errors.Join(p.Wrap(p.Path, err), staged.Abort(context.WithoutCancel(ctx)))
	}
	w.staged = staged
	return nil
}

// Prepare ends the current file. No reader looks for it until the table's commit names it.
func (w *dataWriter) Prepare(ctx context.Context) error {
	if w.staged == nil {
		return nil
	}
	staged := w.staged
	w.staged = nil
	stop := context.AfterFunc(ctx, staged.Cancel)
	err := staged.Wrap(staged.Path, w.encoder.Close())
	stop()
	if err == nil {
		err = staged.Prepare(ctx)
	}
	if err == nil {
		w.tx.own(staged.Place)
		err = staged.Commit(ctx)
	}
	if err != nil {
		return errors.Join(err, staged.Abort(context.WithoutCancel(ctx)))
	}
	return w.tx.add(ctx, staged.Place, w.partition, true)
}

func (w *dataWriter) Stop() {
	if w.staged != nil {
		w.staged.Cancel()
		_ = w.encoder.Close() // nobody wants the file
		_ = w.staged.Abort(context.Background())
		w.staged = nil
	}
}

// describeFile reads the statistics of a new file from its footer. Our own writer gives no range to floats among which
// there is a NaN.
func describeFile(ctx context.Context, p place.Place, d *Definition, fields []Field, ours bool) (*File, error) {
	source, err := OpenFile(ctx, p)
	if err != nil {
		return nil, err
	}
	footer, err := parquet.Mapping{Columns: fields, ByName: d.MatchByName}.ReadFooter(ctx, source, nil)
	if err != nil {
		return nil, err
	}
	all := StatsByID{}
	for i, field := range fields {
		if field.Type.IsNested() {
			continue
		}
		var stats ColumnStats
		stats.Min, stats.Max, stats.Nulls = footer.Range(i, field.Type)
		if field.Type.IsFloat() && stats.Nulls < footer.Rows() && (!ours || stats.Max == nil) {
			stats.NaNs = Unknown
		}
		all[field.ID] = stats
	}
	return &File{Place: p, Size: source.Size, Rows: footer.Rows(), Stats: all}, nil
}
