package lake

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// errMissing does not wrap fs.ErrNotExist, which would say that there is no table.
var errMissing = errors.New("the table needs this file, but it is missing; its version may have expired")

// reader reads the files of one snapshot. It opens only those that a scan needs, and each of them once. It is safe
// for concurrent use.
type reader struct {
	table   string
	mapping parquet.Mapping

	footers  memo.Map[parquet.Footer]  // by path
	deleted  memo.Map[vector.Bitmap]   // by path
	equality memo.Map[map[string]bool] // by the path of a file of equality deletes
}

// newReader reads a snapshot's files as some fields, which may be wider than its own.
func newReader(table string, s *Snapshot, fields []Field) *reader {
	return &reader{table: table, mapping: parquet.Mapping{Columns: fields, ByName: s.MatchByName}}
}

// OpenFile prepares to read a file that a table's metadata names. Its errors name the file.
func OpenFile(ctx context.Context, p place.Place) (formats.File, error) {
	entry, err := p.Store.Stat(ctx, p.Path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && entry.Folder {
		err = errMissing
	}
	return p.File(entry), p.Wrap(p.Path, err)
}

func readFooter(
	ctx context.Context, m parquet.Mapping, p place.Place, constants map[int]operators.Value,
) (parquet.Footer, error) {
	file, err := OpenFile(ctx, p)
	if err != nil {
		return parquet.Footer{}, err
	}
	return m.ReadFooter(ctx, file, constants)
}

func (r *reader) footer(ctx context.Context, file *File) (parquet.Footer, error) {
	return r.footers.Get(file.Place.Key(), func() (parquet.Footer, error) {
		footer, err := readFooter(ctx, r.mapping, file.Place, file.constants(r.mapping.Columns))
		if err == nil && file.Rows != Unknown && footer.Rows() != file.Rows {
			err = fmt.Errorf("the file has %d rows, but the table records %d", footer.Rows(), file.Rows)
			err = file.Place.Wrap(file.Place.Path, err)
		}
		return footer, err
	})
}

// constants returns the values of the fields by which the file is partitioned, by position.
func (f *File) constants(fields []Field) map[int]operators.Value {
	if len(f.Partition) == 0 {
		return nil
	}
	constants := map[int]operators.Value{}
	for i := range fields {
		value, ok := f.constant(&fields[i])
		if ok {
			constants[i] = value
		}
	}
	return constants
}

// dataset returns some files as one table, with their deleted rows.
func (r *reader) dataset(ctx context.Context, files []*File) (formats.Dataset, error) {
	footers := make([]parquet.Footer, len(files))
	err := place.EachOf(ctx, len(files), func(i int) (err error) {
		footers[i], err = r.footer(ctx, files[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	return r.mapping.Dataset(footers), nil
}

func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// scan reads the rows that the table holds in some files.
func (r *reader) scan(ctx context.Context, files []*File, request platforms.ScanRequest) (platforms.Scanner, error) {
	for _, at := range request.Fields {
		field := &r.mapping.Columns[at]
		if field.Type.Kind == operators.KindUnsupported {
			return nil, fmt.Errorf("%s: column %q has the type %s, which is not supported", r.table, field.Name, field.Type)
		}
	}
	if len(files) > fewFiles {
		return &windowScanner{reader: r, files: files, request: request, windows: map[int]platforms.Scanner{}}, nil
	}
	return r.scanAtOnce(ctx, files, request)
}

// scanAtOnce opens all of some files, and starts a scan whose workers are each a [platforms.LazyReader].
func (r *reader) scanAtOnce(
	ctx context.Context, files []*File, request platforms.ScanRequest,
) (platforms.Scanner, error) {
	dataset, err := r.dataset(ctx, files)
	if err != nil {
		return nil, err
	}
	deleted, err := r.deletedRows(ctx, files)
	if err != nil {
		return nil, err
	}
	scanner, err := dataset.Scan(ctx, positions(len(files)), request)
	if err != nil || deleted == nil {
		return scanner, err
	}
	return liveScanner{scanner, deleted}, nil
}

// ReadFile hands some fields of a Parquet file to use, in the order of its rows. A batch is valid during the call.
func ReadFile(ctx context.Context, p place.Place, fields []Field, use func(*vector.Batch) error) error {
	return readRows(ctx, parquet.Mapping{Columns: fields}, p, nil, use)
}

func readRows(
	ctx context.Context, m parquet.Mapping, p place.Place, constants map[int]operators.Value, use func(*vector.Batch) error,
) error {
	footer, err := readFooter(ctx, m, p, constants)
	if err != nil {
		return err
	}
	request := platforms.ScanRequest{Fields: positions(len(m.Columns))}
	scanner, err := m.Dataset([]parquet.Footer{footer}).Scan(ctx, []int{0}, request)
	if err != nil {
		return err
	}
	return drain(ctx, scanner, use)
}

// drain hands all rows of a scan to use, in their order, and closes the scan.
func drain(ctx context.Context, scanner platforms.Scanner, use func(*vector.Batch) error) error {
	worker := scanner.NewWorker()
	for {
		batch, _, err := worker.Next(ctx)
		if errors.Is(err, io.EOF) {
			return scanner.Close()
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return errors.Join(err, scanner.Close())
		}
	}
}
