package xlsx

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// notAvailable is the error value by which a spreadsheet marks a missing value.
const notAvailable = "#N/A"

// column finds the type of a column from all of its cells, and then reads them.
type column struct {
	guess     *cell.Guess
	looks     *cell.Guess // what the text cells would be in a CSV file
	kinds     [failure + 1]bool
	wordPlace string // of the first text that is no other value

	typ operators.Type
	// typed reads the cells that are not text, and spelled reads text as the options say.
	typed, spelled *cell.Parser
	nulls          []string
}

func (c *column) isNull(v value) bool {
	switch v.kind {
	case empty:
		return true
	case text, failure:
		return slices.Contains(c.nulls, strings.TrimSpace(v.text)) || v == value{failure, notAvailable}
	default:
		return false
	}
}

// observe takes a cell, and reports whether it is the first that makes the column TEXT.
func (c *column) observe(v value) bool {
	if c.isNull(v) || !v.filled() || v.kind == failure {
		return false
	}
	c.kinds[v.kind] = true
	if v.kind == text {
		c.looks.Add([]byte(v.text))
	}
	return c.guess.Add([]byte(v.text))
}

func (c *column) has(kinds ...kind) bool {
	return slices.ContainsFunc(kinds, func(k kind) bool { return c.kinds[k] })
}

// guessedType is TEXT if every cell is text, whatever that text looks like. Beside other cells, a text such as 12
// counts as the value that it spells.
func (c *column) guessedType() operators.Type {
	switch {
	case c.has(duration) && !c.has(text, number, boolean, date, timestamp):
		return operators.Interval
	case c.has(number, boolean, date, timestamp, clock, duration):
		return c.guess.Type()
	case c.has(text):
		return operators.Text
	default:
		return operators.Null
	}
}

// doubt returns what a user should know about a column that is read as TEXT, or "".
func (c *column) doubt() string {
	word, others, odd := c.guess.FirstWord()
	switch {
	case c.typ.Kind != operators.KindText:
		return ""
	case c.looks.Type().Kind != operators.KindText:
		return fmt.Sprintf("is read as TEXT, since it has cells that hold text; to read them as %s, give the option types",
			c.looks.Type().Kind)
	case odd:
		return fmt.Sprintf("is read as TEXT, not %s, because of %s in cell %s; if that means NULL, list it in the "+
			"option nulls", others.Kind, scalar.Quote(word), c.wordPlace)
	default:
		return c.looks.Doubt()
	}
}

func (c *column) append(to *vector.Vector, v value) error {
	switch {
	case c.isNull(v), v.kind == text && !v.filled() && c.typ.Kind != operators.KindText:
		to.AppendNull()
		return nil
	case v.kind == failure && strings.HasPrefix(v.text, "#"):
		return fmt.Errorf("it holds the error %s; to read that as NULL, give the option nulls: [%s]",
			v.text, scalar.Quote(v.text))
	case v.kind == failure:
		return fmt.Errorf("it holds %s", v.text)
	case v.kind == text:
		return c.spelled.Append(to, []byte(v.text))
	default:
		return c.typed.Append(to, []byte(v.text))
	}
}
