package table

import (
	"fmt"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Cast converts values to the type of a table's column, and refuses any that would change. It is for one goroutine.
type Cast struct {
	column string
	to     operators.Type
	casts  *eval.Projection // the new values, and those cast back; nil if the values stay as they are
}

// NewCast returns the cast for the named column.
func NewCast(column string, from, to operators.Type) (*Cast, error) {
	c := &Cast{column: column, to: to}
	// A subtype of text is written with its own bytes, as it is to a new file.
	if from.Equal(to) || from.Kind == operators.KindText && to.IsPlainText() {
		return c, nil
	}
	given := operators.NewColumn(column, from)
	cast, err := operators.NewCast(given.Ref(), to, true)
	if err != nil {
		return nil, err
	}
	back, err := operators.NewCast(cast, from, true)
	if err != nil { // nothing casts to the type of a bare NULL, which has no value to lose
		back = given.Ref()
	}
	c.casts, err = eval.NewProjection([]operators.Column{given}, []operators.Expr{cast, back})
	return c, err
}

// Apply returns a vector that is valid until the next call.
func (c *Cast) Apply(given *vector.Vector) (*vector.Vector, error) {
	if c.casts == nil {
		return given, nil
	}
	results, err := c.casts.Eval(&vector.Batch{Len: given.Len, Columns: []*vector.Vector{given}}, nil)
	if err != nil {
		return nil, fmt.Errorf("the column %q is %s: %w", c.column, c.to, err)
	}
	for row := range given.Len {
		if eval.CompareAt(given, row, results[1], row) != 0 {
			return nil, fmt.Errorf("the column %q is %s, which cannot hold the %s %s",
				c.column, c.to, given.Type, operators.FormatValue(given.Type, given.Value(row)))
		}
	}
	return results[0], nil
}
