package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// sink is the Handle of a target that is a file or a folder.
type sink struct {
	system      *System
	location    place.Location
	fileType    *filetype.Type
	options     operators.WriteOptions // with the mode and the compression settled
	folder      bool
	mayBeFolder bool       // it is a folder if one has its name, and otherwise a file
	table       lake.Table // in place of the location, for a table of a catalog

	// A job settles these after it has made the target.
	target *operators.Target
	clear  bool
}

// Target describes a file to replace, or a folder to write. Its Handle is a [platforms.Sink]. Nothing is touched until
// that is opened.
func (s *System) Target(text string, options operators.WriteOptions) (*operators.Target, error) {
	l, err := s.locate(text)
	if err != nil {
		return nil, err
	}
	out := &sink{system: s, location: l, options: options}
	if err := out.settle(strings.HasSuffix(text, "/")); err != nil {
		return nil, l.Wrap(l.Path, err)
	}
	out.target = &operators.Target{
		Platform: platforms.Go, Name: l.Name(l.Path), Mode: out.options.Mode, Key: options.Key, Handle: out,
	}
	return out.target, nil
}

// settle checks the path and the options, and chooses what they leave open.
func (s *sink) settle(endsInSlash bool) error {
	mode, name := s.options.Mode, filetype.Parse(s.location.Path)
	// Replacing all of a folder takes a mode that says so, since a path alone may be a slip.
	replacesAll := mode == operators.Replace && name.Type == nil
	s.folder = len(s.options.PartitionBy) > 0 || mode == operators.Append || mode.HasKey() ||
		mode == operators.Replace && endsInSlash || replacesAll && s.options.Format == "" || isLake(s.options.Format)
	s.mayBeFolder = replacesAll && !s.folder
	s.options.Mode = cmp.Or(mode, operators.Replace)
	switch {
	case mode > operators.History:
		return errors.New("the write mode is not one of Append, Upsert, History and Replace")
	case mode.HasKey() != (len(s.options.Key) > 0):
		return errors.New("an upsert needs the columns of its key, as a history does, and no other mode takes any")
	case endsInSlash && !s.folder:
		return errors.New("this names a folder; add a file's name, or set partition_by or mode")
	case strings.Contains(path.Base(s.location.Path), "*"):
		return errors.New("a write needs a name, not a pattern")
	case s.location.Local() && isDescriptor(s.location.Path):
		return errors.New("this stands for an open file, which cannot be replaced; print the rows")
	}
	if err := s.settleType(name); err != nil {
		return err
	}
	return s.settleCompression(name)
}

// isDescriptor reports whether a path is a link such as /dev/stdout. Following one would replace the log that it is
// redirected to.
func isDescriptor(path string) bool {
	return slices.ContainsFunc([]string{"/dev/std", "/dev/fd/", "/proc/self/fd/"}, func(prefix string) bool {
		return strings.HasPrefix(path, prefix)
	})
}

func (s *sink) settleType(name filetype.Name) error {
	if isLake(s.options.Format) {
		s.fileType = filetype.Parquet
		return nil
	}
	chosen, err := filetype.Named(s.options.Format)
	if err != nil {
		return err
	}
	s.fileType = cmp.Or(chosen, name.Type)
	mode := s.options.Mode
	switch {
	case s.fileType == nil && !s.folder:
		return filetype.ErrUnknown
	case s.fileType == nil:
		s.fileType = filetype.Parquet
	case s.fileType.NewEncoder == nil:
		return fmt.Errorf("the format %s can only be read; write Parquet", s.fileType.Name)
	case s.fileType == filetype.XLSX && (s.options.Compression != "" || name.Compression != ""):
		return errors.New("a workbook takes no further compression")
	case s.fileType == filetype.XLSX && mode != operators.Replace, s.fileType == filetype.Model && mode != operators.Replace,
		s.fileType == filetype.Text && mode.HasKey():
		return fmt.Errorf("the format %s does not take the mode %s", s.fileType.Name, mode)
	}
	return nil
}

// settleCompression chooses the compression, such that the file reads back by its name.
func (s *sink) settleCompression(name filetype.Name) error {
	if s.fileType == filetype.Parquet {
		s.options.Compression = cmp.Or(s.options.Compression, name.Compression, "snappy")
		return nil
	}
	implied := cmp.Or(name.Compression, "none")
	s.options.Compression = cmp.Or(s.options.Compression, implied)
	extension, ok := filetype.CompressionExtension(s.options.Compression)
	switch {
	case !ok:
		return fmt.Errorf("%s takes the compression none, gzip or zstd, not %q", s.fileType.Name, s.options.Compression)
	case s.folder, s.options.Compression == implied:
		return nil
	case extension == "":
		return fmt.Errorf("the name says %s, but the option compression says none", implied)
	default:
		return fmt.Errorf("with the compression %s, the name must end in %s", s.options.Compression, extension)
	}
}

func (s *sink) Open(ctx context.Context, fields []operators.Field) (platforms.Writer, error) {
	inLake, err := s.lakeSink(ctx)
	if err != nil {
		return nil, err
	}
	if inLake != nil {
		return inLake.Open(ctx, fields)
	}
	p, err := s.system.open(ctx, s.location)
	if err != nil {
		return nil, err
	}
	if !s.isFolder(ctx, p) {
		return s.openFile(ctx, p, fields)
	}
	to := s.destination()
	to.Format, to.Place = s.system.current().format(), p
	return table.NewWriter(ctx, to, fields)
}

// destination describes the write as the job has settled it, apart from the table format and the place.
func (s *sink) destination() table.Destination {
	to := table.Destination{
		Name: s.target.Name, Type: s.fileType, Options: s.options, Memory: s.system.Memory, SpillDir: s.system.SpillDir,
		DeleteMarker: s.target.DeleteMarker, AddsColumns: s.target.AddsColumns, Clear: s.clear, State: s.target.State,
	}
	to.Options.Mode, to.Options.Key = s.target.Mode, s.target.Key
	return to
}

func (s *sink) isFolder(ctx context.Context, p place.Place) bool {
	if !s.mayBeFolder {
		return s.folder
	}
	entry, err := p.Store.Stat(ctx, p.Path)
	return err == nil && entry.Folder
}

// IsParquet reports whether a target is a Parquet file or a folder of them.
func IsParquet(target *operators.Target) bool {
	s, ok := target.Handle.(*sink)
	return ok && s.fileType == filetype.Parquet
}

// TextColumns returns the text columns of a folder that a target adds rows to. A field of a CSV file that goes into
// one of them is best read as text, whatever it looks like. The result is empty for any other target, and for a folder
// that cannot be read, which the write reports.
func TextColumns(ctx context.Context, target *operators.Target) []operators.Field {
	s, ok := target.Handle.(*sink)
	if !ok || s.options.Mode == operators.Replace {
		return nil
	}
	const attempts = 10
	for range attempts {
		fields, err := s.columns(ctx)
		if !errors.Is(err, platforms.ErrFileChanged) {
			return slices.DeleteFunc(fields, func(f operators.Field) bool { return f.Type.Kind != operators.KindText })
		}
	}
	return nil
}

// columns returns those of the target's columns whose types it stores.
func (s *sink) columns(ctx context.Context) ([]operators.Field, error) {
	inLake, err := s.lakeSink(ctx)
	if err != nil {
		return nil, err
	}
	if inLake != nil {
		stored, err := s.storedInLake(ctx, inLake)
		if stored == nil {
			return nil, err
		}
		return stored.Fields, nil
	}
	p, err := s.system.open(ctx, s.location)
	if err != nil {
		return nil, err
	}
	return s.system.current().format().Columns(ctx, p)
}
