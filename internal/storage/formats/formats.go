// Package formats is what a file format provides, with one subpackage for each. A format knows bytes and columns;
// finding files, partition folders and atomic replacement belong to the files package.
package formats

import (
	"context"
	"io"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Format reads and writes one kind of file.
type Format struct {
	// Open finds the columns of one or more files, which are matched by name.
	Open func(ctx context.Context, files []File, options operators.ReadOptions) (Dataset, error)
	// Reopen, which may be nil, gives a dataset that Open returned other files to read, with the same names and bytes.
	// It does not change that dataset, and the two may be used at once.
	Reopen func(opened Dataset, files []File) Dataset
	// NewEncoder starts a file. By now the options name their compression.
	NewEncoder func(w io.Writer, fields []operators.Field, options operators.WriteOptions) (Encoder, error)
}

// File is a file in some store.
type File struct {
	Name string // for messages; its extension tells a text format whether it is compressed
	Size int64
	Open func(ctx context.Context) (Contents, error)
	// Remote says that a read costs a round trip, so that a few large ones beat many small ones.
	Remote bool
	// Stamper may be nil. See [File.Stamp].
	Stamper func() string
}

// Stamp returns a text that stands for the file's name and bytes in any job. It returns "" if there is none, or if the
// job has no cache and so no use for one.
func (f File) Stamp(ctx context.Context) string {
	if f.Stamper == nil || !memo.Keeps(ctx) {
		return ""
	}
	return f.Stamper()
}

// Contents is an open [File]. ReadAt may be called concurrently, and on a remote store each call is a request.
type Contents interface {
	io.ReaderAt
	io.Closer
}

// Dataset is the files of one table.
type Dataset interface {
	Fields() []operators.Field
	Statistics(ctx context.Context) (*platforms.Statistics, error)
	// Scan reads the files at the given ascending positions, and numbers its morsels with [Morsel].
	Scan(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error)
}

// Ranged is a [Dataset] that knows the range of each file's values without reading them.
type Ranged interface {
	// Range encloses the values of a field in a file, except NULL. A nil end is unlimited.
	Range(file, field int) (least, greatest operators.Value)
}

// Model is a [Dataset] whose one row is a trained model.
type Model interface {
	Signature() *operators.Signature
}

// Guesser is a [Dataset] whose types are guessed from its rows.
type Guesser interface {
	// MayBeWrong reports whether some rows were not in the sample, so that a scan may give a [WrongGuessError].
	MayBeWrong() bool
}

// Portable is a [Dataset] that another program may be able to read, with the same result.
type Portable interface {
	// Layout says how to read the given fields, or why another program might get other values for them.
	Layout(ctx context.Context, fields []int) (Layout, error)
}

// Layout is what another program must be told about a table's files. For Parquet, that is nothing.
type Layout struct {
	Separator byte // of CSV as RFC 4180 has it, whose columns are the dataset's fields; zero for Parquet
	Header    bool
}

const morselBits = 32

// Morsel numbers the nth morsel of the file at the given position in its dataset.
func Morsel(file, n int) int { return file<<morselBits | n }

// FileOf returns the position of the file that a morsel belongs to.
func FileOf(morsel int) int { return morsel >> morselBits }

// Encoder writes one file.
type Encoder interface {
	// Encode takes the next batch, which the caller may reuse once it returns.
	Encode(batch *vector.Batch) error
	// Close ends the file and any goroutines, and leaves the writer open. It is called on every path out.
	Close() error
}
