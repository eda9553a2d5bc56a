package platforms

import (
	"context"
	"errors"

	"github.com/wayang/wayang/operators"
)

// The interfaces in this file let a platform's tables be sampled for approximate answers.

// Stamper is a platform that can tell cheaply that a table has not changed. Only its tables can have scrambles.
type Stamper interface {
	// Stamp describes a table as it is now. It fails with [ErrNoStamp] if the table's rows can change unnoticed.
	Stamp(ctx context.Context, table *operators.Table) (Stamp, error)
}

// ErrNoStamp is wrapped by the error for a table whose rows can change without a write, as those of a view can.
var ErrNoStamp = errors.New("nothing shows when its rows change")

// Stamp is what a [Stamper] knows of a table without reading its rows.
type Stamp struct {
	// Identity changes if the table or one of its columns is replaced. It may be empty unless the platform is a
	// [Tracker], whose marks hold for one table only.
	Identity string
	// Parts identifies each table that holds some of the rows, such as a partition.
	Parts []string
	// State is the same in two stamps only if the rows are. It may also change while they stay, and is empty while it
	// cannot be trusted.
	State string
}

// FileDatabase is a platform whose tables may be in one local file. Their scrambles are then kept beside that.
type FileDatabase interface {
	// File returns the file's absolute path, or "" if there is none.
	File() string
}

// Keeper is a platform that can keep scrambles among its tables. Jobs create and fill those as they do any table.
type Keeper interface {
	// IndexTable readies a new table, whose rows are in the order of an integer column, for reads of a range of that
	// column. If that takes an index, it gets the given name.
	IndexTable(ctx context.Context, table TableName, column, index string) error
	// DropTable removes a table, if it exists.
	DropTable(ctx context.Context, table TableName) error
}

// Pager is a platform that can read chosen pages of a table, at the cost of those alone.
type Pager interface {
	// Pages returns how many pages a table has, and the most rows that one can hold. It returns no pages for a table
	// that it cannot read so.
	Pages(ctx context.Context, table *operators.Table) (pages, mostRows int64, err error)
	// OnlyPages returns the table with only the rows of some pages, and one more INTEGER field for each page's label.
	OnlyPages(table *operators.Table, pages []Page) *operators.Table
}

// Page is one of the pieces in which a table is stored: a database's page, or a row group of Parquet.
type Page struct {
	Number int64 // from 0
	Label  int32
}
