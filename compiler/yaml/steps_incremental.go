package yaml

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
)

// Loader is an [Environment] that remembers earlier runs. In any other, as in a test, every row is new.
type Loader interface {
	// Incremental returns those of some rows that are new since the last run.
	Incremental(rows sql.Relation, increment build.Increment) (sql.Relation, error)
	// Saw is told the rows of each step. From their columns it can work out those of a target that does not exist yet.
	Saw(rows sql.Relation)
}

var incrementalKind = kind{"incremental", selector, new(incrementalStep),
	"Keeps only the rows that are [new since the last run](incremental.md). " +
		"Directly after a read of files or of a lake table, it needs no cursor.",
	`- incremental: {cursor: placed}`}

type incrementalStep struct {
	Cursor   expr `yaml:"cursor,short" doc:"The column whose value grows with each new or changed row, such as updated_at or id."`
	Lookback text `yaml:"lookback" doc:"How far a late row's cursor may lie below the greatest so far. By default 1 hour for a timestamp, 1 day for a date, and 0 for a number."`
	ID       text `yaml:"id" doc:"The name under which the position is stored. By default the pipeline's and the dataset's, as in nightly.orders."`
}

func (s *incrementalStep) compile(c *chain) (sql.Relation, error) {
	if c.inLoop {
		return c.rows, errors.New("incremental cannot be inside a loop; put it before")
	}
	file := filepath.Base(c.document.root.Position().File)
	increment := build.Increment{
		Name: strings.TrimSuffix(file, filepath.Ext(file)) + "." + strings.ToLower(c.dataset.name),
		Dir:  c.options.Dir, Place: c.notes().Place,
	}
	var cursorErr, lookbackErr, nameErr error
	if s.Cursor.Node != nil {
		increment.Cursor, cursorErr = c.binder.Expr(c.ctx, c.rows, s.Cursor.source(c.rows))
		increment.CursorText = strings.TrimSpace(s.Cursor.Text)
	}
	if s.Lookback.Node != nil {
		increment.Lookback, lookbackErr = c.expand(s.Lookback.Original().Source())
	}
	if s.ID.Node != nil {
		increment.Name, nameErr = c.expand(s.ID.Original().Source())
		increment.Named = true
	}
	err := errors.Join(cursorErr, lookbackErr, nameErr)
	loader, remembers := c.env.(Loader)
	if err != nil || c.blind || !remembers {
		return c.rows, err
	}
	return loader.Incremental(c.rows, increment)
}
