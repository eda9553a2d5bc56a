package lake

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/internal/storage/formats/parquet"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Share is data files that hold the fields of a scan alike. An engine that knows nothing of the table's format can
// read them as plain Parquet files.
type Share struct {
	Columns []parquet.StoredColumn // one for each field
	Files   []SharedFile
}

// SharedFile is a file of a [Share].
type SharedFile struct {
	Address string
	// Constants has a value for each field. It is that of every row, if the files lack the field.
	Constants []operators.Value
	Deleted   vector.Bitmap // nil if no row is
}

// Reach returns nil if an engine can read the file at an address, and otherwise the reason why not.
type Reach func(address string) error

// unsharedError is the reason why only this process can read a file.
type unsharedError struct{ error }

// CheckShares says why an engine cannot read some fields of the table, going by its newest and its oldest sampled file.
func (s *Source) CheckShares(ctx context.Context, fields []int, reach Reach) error {
	files, err := s.files(ctx, Filter{Sample: true})
	if err != nil || len(files) == 0 {
		return err
	}
	_, _, err = s.share(ctx, files[len(files)-1], fields, reach)
	if err == nil {
		_, _, err = s.share(ctx, files[0], fields, reach)
	}
	return err
}

// Shares divides the files that a scan needs. It returns those that an engine can read, and a scan of the others, which
// is nil if there are none.
func (s *Source) Shares(
	ctx context.Context, request platforms.ScanRequest, reach Reach,
) ([]*Share, platforms.Scanner, error) {
	files, err := s.prunedFiles(ctx, request.Bounds)
	if err != nil {
		return nil, nil, err
	}
	deleted, err := s.reader.deletedRows(ctx, files)
	if err != nil {
		return nil, nil, err
	}
	shared, columns := make([]*SharedFile, len(files)), make([][]parquet.StoredColumn, len(files))
	err = place.Each(ctx, positions(len(files)), func(i int) (err error) {
		shared[i], columns[i], err = s.share(ctx, files[i], request.Fields, reach)
		if errors.As(err, new(unsharedError)) {
			return nil
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var shares []*Share
	var others []*File
	alike := map[string]*Share{}
	for i, file := range shared {
		if file == nil {
			others = append(others, files[i])
			continue
		}
		if deleted != nil {
			file.Deleted = deleted[i]
		}
		key := shareKey(columns[i])
		if alike[key] == nil {
			alike[key] = &Share{Columns: columns[i]}
			shares = append(shares, alike[key])
		}
		alike[key].Files = append(alike[key].Files, *file)
	}
	if len(others) == 0 {
		return shares, nil, nil
	}
	rest, err := s.reader.scan(ctx, others, request)
	return shares, rest, err
}

func shareKey(columns []parquet.StoredColumn) string {
	var key []byte
	for _, column := range columns {
		key = fmt.Appendf(key, "%q %s,", column.Name, column.Type)
	}
	return string(key)
}

// share fails with an [unsharedError] for a file that the engine cannot read.
func (s *Source) share(
	ctx context.Context, file *File, fields []int, reach Reach,
) (*SharedFile, []parquet.StoredColumn, error) {
	address, err := file.Place.Address(file.Place.Path)
	if err == nil {
		err = reach(address)
	}
	if err != nil {
		return nil, nil, unsharedError{err}
	}
	stored, err := s.stored.Get(file.Place.Key(), func() ([]parquet.StoredColumn, error) {
		return storedColumns(ctx, s.reader.mapping, file.Place)
	})
	if err != nil {
		return nil, nil, err
	}
	shared := &SharedFile{Address: address}
	var columns []parquet.StoredColumn
	for _, at := range fields {
		field, column := &s.Snapshot.Fields[at], stored[at]
		value, isConstant := file.constant(field)
		switch {
		case isConstant:
			column = parquet.StoredColumn{}
		case !column.Portable:
			err := fmt.Errorf("%s does not hold %q plainly", file.Place.Name(file.Place.Path), field.Name)
			return nil, nil, unsharedError{err}
		case column.Name == "":
			value = field.Default
		}
		shared.Constants, columns = append(shared.Constants, value), append(columns, column)
	}
	return shared, columns, nil
}

func storedColumns(ctx context.Context, m parquet.Mapping, p place.Place) ([]parquet.StoredColumn, error) {
	file, err := OpenFile(ctx, p)
	if err != nil {
		return nil, err
	}
	return m.Stored(ctx, file)
}
