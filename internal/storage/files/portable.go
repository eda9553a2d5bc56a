package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// maxLendingRestarts is how often files may change under a job before it stops giving their paths to other programs.
const maxLendingRestarts = 2

// LocalFiles returns a table's portable files, for a program that reads only this machine's.
func LocalFiles(ctx context.Context, table *operators.Table, fields []int) (*platforms.PortableFiles, error) {
	s, ok := table.Handle.(platforms.FileSource)
	if !ok || !s.Local() {
		return nil, errors.New("the table is not in local files")
	}
	return s.PortableFiles(ctx, fields)
}

// Address implements [platforms.FileSource].
func (s *source) Address() (string, error) { return s.Place.Address(s.Place.Path) }

// Local implements [platforms.FileSource].
func (s *source) Local() bool { return s.Place.Local() }

// ParquetFile implements [platforms.FileSink].
func (s *sink) ParquetFile() (address, compression string, err error) {
	if s.fileType != filetype.Parquet || s.folder || s.mayBeFolder {
		return "", "", errors.New("the target is not one Parquet file")
	}
	address, err = s.location.Address(s.location.Path)
	return address, s.options.Compression, err
}

// PortableFiles implements [platforms.FileSource].
func (s *source) PortableFiles(ctx context.Context, fields []int) (*platforms.PortableFiles, error) {
	for _, field := range fields {
		if key := s.Partitions[field]; key != nil {
			return nil, fmt.Errorf("the column %q comes from the names of folders", key.Name)
		}
		if s.Fields[field].Type.IsNested() {
			return nil, fmt.Errorf("the column %q is nested", s.Fields[field].Name)
		}
	}
	return s.portableFiles(ctx, fields)
}

func (s *source) portableFiles(ctx context.Context, fields []int) (*platforms.PortableFiles, error) {
	if s.HasDeletedRows() {
		return nil, errors.New("the files hold rows that were deleted")
	}
	if s.Place.Local() && s.restarts >= maxLendingRestarts {
		return nil, errors.New("the files keep changing, and only this process can hold on to one version of them")
	}
	dataset, ok := s.Dataset.(formats.Portable)
	if !ok {
		return nil, errors.New("the files are neither Parquet nor CSV")
	}
	portable := &platforms.PortableFiles{Paths: make([]string, len(s.Files)), Fields: s.Dataset.Fields()}
	var err error
	for i, file := range s.Files {
		portable.Paths[i], err = s.Place.Address(file.Path)
		if err != nil {
			return nil, err
		}
	}
	layout, err := dataset.Layout(ctx, fields)
	portable.Separator, portable.Header = layout.Separator, layout.Header
	return portable, err
}

// VerifyPortable checks that another program, which has read a table's portable files, got the job's version of them.
// failure is that program's error, or nil. It returns an error that wraps [platforms.ErrFileChanged] if a file has
// changed, and otherwise failure. It ignores a table that is not in files.
func VerifyPortable(ctx context.Context, table *operators.Table, failure error) error {
	s, ok := table.Handle.(*source)
	if !ok {
		return failure
	}
	err := s.Verify(ctx, failure != nil)
	switch {
	case errors.Is(err, platforms.ErrFileChanged):
		return err
	case ctx.Err() != nil: // nobody waits for more rows
		return failure
	default:
		return cmp.Or(failure, err)
	}
}
