package build

import (
	"context"
	"errors"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

// Increment describes a step that gives only the rows that are new since the last run.
type Increment struct {
	// Name is what its position is stored under. Named says that the user chose it.
	Name  string
	Named bool
	// Cursor grows with each new or changed row, and CursorText is how it was written. Without one, the step goes by
	// new files or by a table's versions.
	Cursor     operators.Expr
	CursorText string
	// Lookback is how far a new row's cursor may lie below those of earlier rows. If empty, it depends on the type.
	Lookback string
	// Dir is the folder below which the position is kept for outputs that cannot hold it.
	Dir   string
	Place string
}

// deleteMarker is the name of the column that says which rows of a write are deletions.
const deleteMarker = "(deleted)"

// Write returns the root that stores some rows. For an upsert or a history, newest may name the column that orders the
// versions of a key, and deleteWhen may be the condition for the rows that delete theirs.
func Write(
	ctx context.Context, binder *sql.Binder, rows sql.Relation, target *operators.Target,
	newest string, deleteWhen compiler.Source,
) (*operators.Write, error) {
	write := &operators.Write{Input: rows.Node, Cols: rows.Columns(), Target: target}
	if (newest != "" || deleteWhen.Text != "") && !target.Mode.HasKey() {
		return write, errors.New("only an upsert and a history can keep the newest row, or delete rows")
	}
	target.Newest = newest
	if deleteWhen.Text == "" {
		return write, nil
	}
	condition, err := binder.Expr(ctx, rows, deleteWhen)
	if err != nil {
		return write, err
	}
	condition, err = operators.Coerce(condition, operators.Boolean)
	if err != nil {
		return write, deleteWhen.Errorf(0, "this is no condition: %w", err)
	}
	whenTrue := operators.When{Condition: condition, Then: operators.Bool(true)}
	holds, err := operators.NewCase([]operators.When{whenTrue}, operators.Bool(false))
	if err != nil {
		return write, err
	}
	marker := operators.NewItem(deleteMarker, holds)
	write.Input, write.Cols = operators.Extend(rows.Node, marker), append(write.Cols, marker.Column)
	target.DeleteMarker = deleteMarker
	return write, nil
}
