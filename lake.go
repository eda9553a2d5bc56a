package wayang

import (
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/storage/lake"
)

// TableFormat is a way to keep a table as Parquet files with a log: the Format of package platforms/delta or
// platforms/iceberg.
type TableFormat = lake.Format

// WithTableFormat lets jobs read and write the tables of a format. Without it, they refuse such a table's folder.
func WithTableFormat(format TableFormat) Option {
	return func(s *settings) { s.Lakes = job.WithEntries(s.Lakes, format, format.Name) }
}
