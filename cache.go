package wayang

import (
	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/job"
)

// WithMetadataCache keeps, within about so many bytes, what jobs would otherwise work out again: Parquet footers, the
// types guessed for CSV and JSON, the logs of lake tables, statistics and plans. It keeps no rows, and each job still
// sees the tables as they are when it starts. By default, or with zero, nothing is kept; a server has a cache of its own.
func WithMetadataCache(bytes int64) Option {
	return func(s *job.Settings) {
		s.Kept = nil
		if bytes > 0 {
			s.Kept = memo.NewCache(bytes)
		}
	}
}

// MetadataCacheUse returns the bytes that the cache holds, and how often it has had and lacked what a job asked for.
func (c *Context) MetadataCacheUse() (bytes, hits, misses int64) {
	use := c.env.Kept.Use()
	return use.Bytes, use.Hits, use.Misses
}
