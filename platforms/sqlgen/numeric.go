package sqlgen

import (
	"errors"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// ErrNumeric is why an engine that holds NUMERICs as text declines to group, sort or aggregate them.
var ErrNumeric = errors.New("the engine holds a NUMERIC only as text")

// passingNumerics are the functions that do not look into a value.
var passingNumerics = []operators.Func{
	operators.Coalesce, operators.IsNull, operators.Count, "lag", "lead", "first_value", "last_value", "nth_value",
}

// allowingForNumerics returns the spelling that takes the place of a function's own, where [Dialect.Numeric] applies.
func (q *query) allowingForNumerics(own Spelling, c Call) Spelling {
	isGoFunction := strings.HasPrefix(string(c.Func), "go.")
	if q.Numeric == nil || isGoFunction || slices.Contains(passingNumerics, c.Func) {
		return own
	}
	takesOne := slices.ContainsFunc(c.Args, func(t Term) bool { return t.Type.HasNumeric() })
	switch {
	case !takesOne && !c.Result.HasNumeric():
		return own
	case c.Func.IsAggregate():
		return Decline(ErrNumeric.Error())
	default:
		return q.Numeric
	}
}
