package platformtest

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// row is values as a cast to TEXT writes them. NULL is nil.
type row []*string

func (r row) String() string {
	cells := make([]string, len(r))
	for i, cell := range r {
		if cells[i] = "NULL"; cell != nil {
			cells[i] = strconv.Quote(*cell)
		}
	}
	return "(" + strings.Join(cells, ", ") + ")"
}

// answer is what a job gave.
type answer struct {
	fields []wayang.Field
	rows   []row
}

// Open implements [platforms.Sink].
func (a *answer) Open(ctx context.Context, fields []wayang.Field) (platforms.Writer, error) {
	a.fields = fields
	return platforms.SinkFunc(a.add).Open(ctx, fields)
}

func (a *answer) add(batch *vector.Batch) error {
	for i := range batch.Len {
		cells := make(row, len(a.fields))
		for j, value := range batch.Row(i) {
			if value != nil {
				cells[j] = new(operators.FormatValue(a.fields[j].Type, value))
			}
		}
		a.rows = append(a.rows, cells)
	}
	return nil
}

func ask(ctx context.Context, table *wayang.Table) (*answer, error) {
	got := new(answer)
	return got, table.To(got).Run(ctx)
}

// column is the type and place of a value in a row.
type column struct {
	operators.Type
	position int
}

// cellTest reports whether two texts stand for the same value of a column.
type cellTest func(t column, got, want string) bool

func sameText(_ column, got, want string) bool { return got == want }

// sameValue compares numbers by their values, and floats within the given relative error.
func sameValue(tolerance float64) cellTest {
	return func(t column, got, want string) bool {
		switch {
		case got == want:
			return true
		case t.Kind == operators.KindReal || t.Kind == operators.KindDouble:
			a, errA := strconv.ParseFloat(got, 64)
			b, errB := strconv.ParseFloat(want, 64)
			return errA == nil && errB == nil &&
				math.Abs(a-b) <= tolerance*min(math.Abs(a), math.Abs(b), math.MaxFloat64)
		case t.Subtype == operators.SubtypeCIText:
			return strings.EqualFold(got, want)
		case t.IsNumeric():
			a, okA := new(big.Rat).SetString(got)
			b, okB := new(big.Rat).SetString(want)
			return okA && okB && a.Cmp(b) == 0
		default:
			return false
		}
	}
}

func (a *answer) sameRow(got, want row, same cellTest) bool {
	if len(got) != len(want) {
		return false
	}
	for i := range got {
		if (got[i] == nil) != (want[i] == nil) || got[i] != nil &&
			!same(column{a.fields[i].Type, i}, *got[i], *want[i]) {
			return false
		}
	}
	return true
}

// differs returns how the answer is not the wanted rows in their order, or "".
func (a *answer) differs(want []row, same cellTest) string {
	for i := range min(len(a.rows), len(want)) {
		if !a.sameRow(a.rows[i], want[i], same) {
			return fmt.Sprintf("row %d is %s, want %s", i+1, a.rows[i], want[i])
		}
	}
	if len(a.rows) != len(want) {
		return fmt.Sprintf("got %d rows, want %d", len(a.rows), len(want))
	}
	return ""
}

// differsInAnyOrder is [answer.differs] for rows whose order is unspecified.
func (a *answer) differsInAnyOrder(want []row, same cellTest) string {
	extra, missing := a.rows, slices.Clone(want)
	for _, test := range []cellTest{sameText, same} { // so that a near match takes no other row's exact one
		extra = slices.DeleteFunc(slices.Clone(extra), func(got row) bool {
			i := slices.IndexFunc(missing, func(wanted row) bool { return a.sameRow(got, wanted, test) })
			if i >= 0 {
				missing = slices.Delete(missing, i, i+1)
			}
			return i >= 0
		})
	}
	if len(extra)+len(missing) == 0 {
		return ""
	}
	const shown = 3
	return fmt.Sprintf("of %d rows, %d are missing, such as %v, and there are %d others, such as %v",
		len(want), len(missing), missing[:min(shown, len(missing))], len(extra), extra[:min(shown, len(extra))])
}

// expectRows checks a table's rows, in order. Each is written as its values with commas between them.
func expectRows(t *testing.T, table *wayang.Table, rows ...string) {
	t.Helper()
	want := make([]row, len(rows))
	for i, text := range rows {
		for cell := range strings.SplitSeq(text, ",") {
			want[i] = append(want[i], &cell)
		}
	}
	got, err := ask(t.Context(), table)
	check(t, err)
	if difference := got.differs(want, sameText); difference != "" {
		t.Error(difference)
	}
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func quoteText(text string) string { return `'` + strings.ReplaceAll(text, `'`, `''`) + `'` }
