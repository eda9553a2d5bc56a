package lake

import (
	"context"
	"errors"
	"time"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
)

// The names of the formats, as the option format takes them.
const (
	Delta   = "delta"
	Iceberg = "iceberg"
)

// ErrStale is wrapped by the error for a commit whose base is no longer the latest version. It changed nothing.
var ErrStale = errors.New("another writer committed first")

// Format is a table format that a program has chosen to link.
type Format struct {
	Name string
	// Open returns the table at a place, which need not exist yet. It reads nothing.
	Open func(p place.Place, resolve Resolver) Table
}

// Resolver opens the store of a path or URL, for a file that lies outside its table's folder.
type Resolver func(ctx context.Context, url string) (place.Place, error)

// Table is the metadata of one table, as one job uses it. It is safe for concurrent use. Its errors name the file
// that is at fault, and any feature that it lacks.
type Table interface {
	// Name is the table's name in plans and messages. It holds no credentials.
	Name() string
	// Identity is a text that all spellings of the table share. It is never shown.
	Identity() string
	// Format is the name of the table's format.
	Format() string

	// Snapshot reads one version. If there is no table, the error wraps [io/fs.ErrNotExist]. No other error does.
	Snapshot(ctx context.Context, at AsOf) (*Snapshot, error)
	// Files lists the data files of a snapshot, in a stable order. It may leave out what the filter allows.
	Files(ctx context.Context, s *Snapshot, filter Filter) ([]*File, error)
	// History lists the versions that the table still records, the newest first.
	History(ctx context.Context) ([]Version, error)

	// Define settles the definition with which a write to base makes its files. The base is nil for a new table.
	// Define refuses a table that has a writer feature or a constraint which is not honoured. It changes nothing.
	Define(ctx context.Context, base *Snapshot, wanted Proposal) (*Definition, error)
	// StoredType returns the type in which the format keeps values of a type that is not nested, or why it cannot.
	StoredType(t operators.Type) (operators.Type, error)
	// Commit makes the version that follows base, in one step, or with a nil base the first one. If another writer
	// has done so, the error wraps [ErrStale]. After any other error, the commit may or may not have been made.
	Commit(ctx context.Context, base *Snapshot, change *Change) error
	// Expire gives up the versions that were replaced before a time. It deletes metadata, but no file of rows.
	Expire(ctx context.Context, before time.Time) (*Expiry, error)
}

// PartitionChecker is a [Table] that cannot record every partition value.
type PartitionChecker interface {
	// CheckPartition says why a value, which is not NULL, cannot be recorded.
	CheckPartition(by PartitionField, value operators.Value) error
}

// AsOf chooses a version by at most one of its fields. The zero value chooses the latest.
type AsOf struct {
	Version   *int64
	Timestamp time.Time // the last version that was committed at or before it
	Ref       string    // a branch or a tag
}

// Snapshot is one version of a table. It never changes.
type Snapshot struct {
	Definition
	// TableID tells the table from any other that has had its place.
	TableID string
	// Version is what [AsOf.Version] takes. Versions need not ascend.
	Version int64
	// State is what applications have stored with their commits, by [Change.State].
	State map[string]string
	// FileCount and RowCount are set if the format knows them without listing the files. They are estimates.
	FileCount, RowCount int64
	// Private belongs to the format.
	Private any
}

// Field is a column, or a part of a nested one.
type Field = formats.Column

// Definition is a table's columns and partitioning.
type Definition struct {
	Fields []Field
	// MatchByName says that files are matched with the fields by their stored names, even if the files have ids.
	MatchByName bool
	// Partitioning is that of new files. It is never nil.
	Partitioning *Partitioning
	// OmitsPartitionColumns says that the files do not hold the columns by which they are partitioned.
	OmitsPartitionColumns bool
	// DataFolder is where new files go.
	DataFolder place.Place
	// Rewrite is set by [Table.Define] if the base's files cannot be read under this definition. The write then
	// replaces them all.
	Rewrite bool
}

// Proposal is the definition that a write asks for.
type Proposal struct {
	Operation Operation
	// Fields are those of the base, with more of them or with wider types, at any depth. [Overwrite] may also drop
	// and move fields. A new field has the id zero, and no stored names. All types come from [Table.StoredType].
	// The definition has the same names and types in the same order.
	Fields []Field
	// PartitionBy is as the user wrote it, such as day or bucket(16, id). If it is empty, a table keeps its
	// partitioning. Otherwise it must mean the same as that of an existing table.
	PartitionBy []string
	// Trial says that the write is only being planned, so that not even a catalog's namespace may be made for it.
	Trial bool
}

// Operation is the kind of a commit.
type Operation uint8

// The operations.
const (
	Append              Operation = iota // adds rows
	Overwrite                            // replaces all rows
	OverwritePartitions                  // replaces the partitions that get rows
	Upsert                               // replaces or deletes the rows that have certain keys
	Compact                              // moves rows to other files, and changes none
)

// Change is one commit.
type Change struct {
	Operation Operation
	// Definition comes from [Table.Define], perhaps for an earlier base that had the same definition as this one.
	Definition *Definition
	// Added has files in the definition's partitioning, or in that of a removed file. Their Stats are [StatsByID].
	Added []*File
	// Removed has files that [Table.Files] gave for the commit's base.
	Removed []*File
	// State has the entries of [Snapshot.State] to set. An empty text removes an entry, and all others stay.
	State map[string]string
}

// Version is a line of a table's history.
type Version struct {
	Version   int64
	Time      time.Time
	Operation string            // in the format's own words
	Summary   map[string]string // such as the number of files that were added
}

// Expiry is the outcome of [Table.Expire].
type Expiry struct {
	Versions int // how many were given up
	// Unused has the files of rows and of deletes that only the versions which were given up need. Some may be gone.
	Unused []place.Place
	// Needed has those that any kept version needs, on any branch.
	Needed []place.Place
}
