package wayang

import (
	"context"

	"github.com/wayang/wayang/internal/job/scramble"
)

type (
	// ScrambleOptions says what scramble to make. The zero value makes a uniform one of half the rows. Stratify names
	// columns whose small groups are kept whole, Hash names a key whose rows stay together, Share is the part of the rows
	// to store, and Seed chooses the sample.
	ScrambleOptions = scramble.Options
	// Scramble describes a stored random sample of a table. Its Stale says why queries do not use it, or is empty.
	Scramble = scramble.Info
)

// WithScrambles sets where scrambles are kept: in a folder, at a store's URL, on a platform, or in platform.schema. By
// default those of files are in the folder .wayang-scrambles beside them, and those of a server's table in its schema.
func WithScrambles(place string) Option { return func(s *settings) { s.Scrambles = place } }

// CreateScramble stores a random sample of a table, from which queries with an error bound are answered. It replaces
// any of the same kind and columns. The table is given by its name in SQL, or by its path or URL.
func (c *Context) CreateScramble(ctx context.Context, table string, options ScrambleOptions) (Scramble, error) {
	return c.env.CreateScramble(ctx, table, options)
}

// AppendScrambles adds a table's new rows to each of its scrambles. It fails if rows were changed or deleted.
func (c *Context) AppendScrambles(ctx context.Context, table string) ([]Scramble, error) {
	return c.env.AppendScrambles(ctx, table)
}

// Scrambles describes the scrambles of a table, or of every table if the name is empty.
func (c *Context) Scrambles(ctx context.Context, table string) ([]Scramble, error) {
	return c.env.ListScrambles(ctx, table)
}

// DropScrambles removes the scrambles of a table, and returns how many there were.
func (c *Context) DropScrambles(ctx context.Context, table string) (int, error) {
	return c.env.DropScrambles(ctx, table)
}
