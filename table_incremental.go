package wayang

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job"
)

// IncrementalOptions says how [Table.Incremental] tells new rows from old ones.
type IncrementalOptions struct {
	// Cursor is the column whose value grows with each new or changed row, such as updated_at. Without one, the table
	// must come straight from files or a lake table, whose new files or versions are then read.
	Cursor string
	// Lookback is how far a late row's cursor may lie below the greatest so far, such as "2 hours" or "1000". By
	// default it is 1 hour for a timestamp, 1 day for a date, and 0 for a number.
	Lookback string
	// Dir is where the folder .wayang goes, which keeps the position for outputs that cannot hold it themselves, such
	// as a single file or the caller. By default it is the working directory.
	Dir string
}

// Incremental keeps the rows that are new since the last run. Each folder and table that the rows go to stores the
// position under the given name, in the commit of the rows. So no row is missed or doubled, even if a job is killed.
func (t *Table) Incremental(name string, options ...IncrementalOptions) *Table {
	place, given := job.Caller(), lastOf(options)
	return t.then(place, func(c *job.Compilation, rows sql.Relation) (sql.Relation, error) {
		if name == "" {
			return rows, errors.New("an incremental load needs a name")
		}
		increment := build.Increment{
			Name: name, Named: true, CursorText: given.Cursor, Lookback: given.Lookback, Dir: cmp.Or(given.Dir, "."),
			Place: place.Position().String(),
		}
		binder, err := c.Binder(nil)
		if given.Cursor != "" && err == nil {
			increment.Cursor, err = binder.Expr(c.Context(), rows, place.Source(given.Cursor))
		}
		if err != nil {
			return rows, err
		}
		return c.Incremental(rows, increment)
	})
}

// WithFullRefresh starts each incremental step from the beginning. The rows then take the place of all that their
// outputs have, except for a history and for an output that other loads feed too.
func WithFullRefresh() Option { return func(s *settings) { s.FullRefresh = true } }

// LoadState is how far an incremental load has got in one output.
type LoadState struct {
	Load     string    // its name
	Holder   string    // the folder, table or file that stores the position
	Position string    // for people to read; empty before the first run
	Moved    time.Time // when the position last changed
}

// State returns where the job's incremental loads stand. It runs nothing.
func (j *Job) State(ctx context.Context) ([]LoadState, error) {
	stands, err := j.inner().State(ctx)
	states := make([]LoadState, len(stands))
	for i, stand := range stands {
		states[i] = LoadState{Load: stand.Load, Holder: stand.Holder}
		if stand.Position != nil {
			states[i].Position, states[i].Moved = stand.Position.String(), stand.Position.Time
		}
	}
	return states, err
}

// ResetState forgets the positions of the job's incremental loads, so that its next run reads every row. The outputs
// keep their rows, so an append then gets them a second time; [WithFullRefresh] replaces them instead.
func (j *Job) ResetState(ctx context.Context) error { return j.inner().ResetState(ctx) }
