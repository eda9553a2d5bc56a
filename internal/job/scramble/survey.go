package scramble

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	pilotRows = 100_000 // that are looked at to choose what to list and what to keep whole

	// A long tail is kept whole up to about tailRows, but within these shares of the table.
	tailRows                     = 20_000
	leastTailShare, tailShareCap = 0.001, 0.005
	outlierShare                 = 0.02 // of the table, for all tails together
	// A tail is long if its end is so many times as far from the median as its start is.
	longTail = 2
)

// totals collects aggregates of all of some rows, so that one pass computes them.
type totals struct {
	calls []operators.AggregateCall
	err   error
}

// add returns the position of the aggregate's value.
func (t *totals) add(f operators.Func, args ...operators.Expr) int {
	aggregate, err := operators.NewAggregateCall(f, args...)
	aggregate.Asked = true // so that it may leave a resident table's platform, as a user's would
	t.calls, t.err = append(t.calls, aggregate), cmp.Or(t.err, err)
	return len(t.calls) - 1
}

// addWhere is add for only the rows that meet a condition.
func (t *totals) addWhere(condition operators.Expr, f operators.Func, args ...operators.Expr) int {
	at := t.add(f, args...)
	t.calls[at].Filter = condition
	return at
}

func (t *totals) compute(job Job, rows operators.Node) ([]operators.Value, error) {
	const mostAtOnce = 1000 // PostgreSQL's rows have at most 1,664 columns
	if t.err != nil {
		return nil, t.err
	}
	var values []operators.Value
	for calls := range slices.Chunk(t.calls, mostAtOnce) {
		err := eachRow(job, &operators.Aggregate{Input: rows, Calls: calls}, func(row []operators.Value) {
			values = append(values, row...)
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func eachRow(job Job, rows operators.Node, use func([]operators.Value)) error {
	return job.Query(operators.Projection{Node: rows, Cols: rows.Columns()}, func(batch *vector.Batch) error {
		for i := range batch.Len {
			use(batch.Row(i))
		}
		return nil
	})
}

func countRows(job Job, rows operators.Node) (int64, error) {
	var t totals
	t.add(operators.Count)
	values, err := t.compute(job, rows)
	if err != nil {
		return 0, err
	}
	return values[0].(int64), nil
}

// countsBy returns the groups of some keys, each with the number of its rows.
func countsBy(rows operators.Node, keys ...operators.Column) *operators.Aggregate {
	var t totals
	t.add(operators.Count)
	return &operators.Aggregate{Input: rows, Keys: keys, Calls: t.calls}
}

func hasRange(t operators.Type) bool { return t.IsNumeric() || t.IsTime() }

// measure adds some rows to the manifest's count and to its columns' ranges, and returns how many they are.
func (m *manifest) measure(job Job, rows operators.Projection) (int64, error) {
	var t totals
	count, first := t.add(operators.Count), make([]int, len(rows.Cols))
	for field, c := range rows.Cols {
		if hasRange(c.Type) || canBeKey(c.Type) {
			first[field] = t.add(operators.Count, c.Ref())
		}
		if hasRange(c.Type) {
			t.add(operators.Min, c.Ref())
			t.add(operators.Max, c.Ref())
		}
	}
	values, err := t.compute(job, rows.Node)
	if err != nil {
		return 0, err
	}
	for field, c := range rows.Cols {
		known, at := &m.Columns[field], first[field]
		known.HasNulls = known.HasNulls || at == count || values[at] != values[count]
		if hasRange(c.Type) {
			err = errors.Join(err, widen(&known.Min, c.Type, values[at+1], -1), widen(&known.Max, c.Type, values[at+2], 1))
		}
	}
	m.Rows += values[count].(int64)
	return values[count].(int64), err
}

// widen moves the end of a range to a value that lies beyond it in a direction.
func widen(end **string, t operators.Type, value operators.Value, direction int) error {
	old, err := valueOf(t, *end)
	if value != nil && (old == nil || eval.Compare(t, value, old)*direction > 0) {
		*end = textOf(t, value)
	}
	return err
}

// tail is the values of a column beyond a fence.
type tail struct {
	fence  **string // in the manifest
	start  *string
	length float64 // as for longTail
}

// plan looks at some random rows, to choose the manifest's domains and fences. Bad choices cost only speed. The rows
// are drawn with another seed than the blocks, so what is kept whole does not bias those.
func (m *manifest) plan(job Job, rows operators.Projection, platform string) error {
	pilot := rows.Node
	if m.Rows > pilotRows {
		unit := modPrime(number(&pilot, platform))
		draw, end := drawOf(extend(&pilot, "unit", unit), ^m.Seed), operators.Int(prime*pilotRows/m.Rows)
		pilot = operators.Where(pilot, operators.Predicate(operators.Less, draw, end))
	}
	err := m.planFrom(job, pilot, rows.Cols, m.kind() != sample.Hashed)
	if errors.Is(err, optimizer.ErrResident) { // its platform has no percentiles
		return m.planFrom(job, pilot, rows.Cols, false)
	}
	return err
}

func (m *manifest) planFrom(job Job, pilot operators.Node, columns []operators.Column, findsTails bool) error {
	share := min(max(tailRows/float64(m.Rows), leastTailShare), tailShareCap)
	var t totals
	distinctAt, quantilesAt := map[int]int{}, map[int]int{}
	for field, c := range columns {
		if canBeListed(c.Type) {
			distinctAt[field] = t.add(operators.Count, c.Ref())
			t.calls[distinctAt[field]].Distinct = true
		}
		if findsTails && c.Type.IsNumeric() {
			quantilesAt[field] = t.add("percentile_disc", c.Ref(), double(share))
			t.add("percentile_disc", c.Ref(), double(0.5))
			t.add("percentile_disc", c.Ref(), double(1-share))
		}
	}
	values, err := t.compute(job, pilot)
	if err != nil {
		return err
	}
	distinct := map[int]int64{}
	var tails []tail
	for field, c := range columns {
		known := &m.Columns[field]
		if at, ok := distinctAt[field]; ok {
			distinct[field] = values[at].(int64)
		}
		if at, ok := quantilesAt[field]; ok && values[at] != nil {
			low, median, high := textOf(c.Type, values[at]), textOf(c.Type, values[at+1]), textOf(c.Type, values[at+2])
			tails = append(tails, tail{&known.Low, low, tailLength(median, low, known.Min)})
			tails = append(tails, tail{&known.High, high, tailLength(median, high, known.Max)})
		}
	}
	slices.SortStableFunc(tails, func(a, b tail) int { return cmp.Compare(b.length, a.length) })
	for _, longest := range tails[:min(len(tails), int(outlierShare/share))] {
		if longest.length > longTail {
			*longest.fence = longest.start
		}
	}
	m.chooseDomains(columns, distinct)
	return nil
}

func tailLength(median, start, end *string) float64 {
	if end == nil || *start == *end {
		return 0
	}
	var numbers [3]float64
	for i, number := range []*string{median, start, end} {
		numbers[i], _ = strconv.ParseFloat(*number, 64) // which gives an infinity for a number that is too large
	}
	length := math.Abs((numbers[2] - numbers[0]) / (numbers[1] - numbers[0]))
	if math.IsNaN(length) {
		return math.Inf(1)
	}
	return length
}

// outliers returns the conditions under which a row lies beyond a fence.
func (m *manifest) outliers(columns []operators.Column) ([]operators.Expr, error) {
	var conditions []operators.Expr
	for field, c := range columns {
		beyond := []operators.Func{operators.Less, operators.Greater}
		for side, text := range []*string{m.Columns[field].Low, m.Columns[field].High} {
			fence, err := valueOf(c.Type, text)
			if err != nil {
				return nil, err
			}
			if fence != nil {
				limit := &operators.Literal{Of: c.Type, Value: fence}
				conditions = append(conditions, operators.Predicate(beyond[side], c.Ref(), limit))
			}
		}
	}
	return conditions, nil
}

// mostRowsOfAKey leaves out the keys that have a NULL, whose rows are units of their own.
func mostRowsOfAKey(job Job, rows operators.Projection, key []int) (int64, error) {
	var columns []operators.Column
	var present []operators.Expr
	for _, field := range key {
		columns = append(columns, rows.Cols[field])
		isNull := operators.Predicate(operators.IsNull, rows.Cols[field].Ref())
		present = append(present, operators.Predicate(operators.Not, isNull))
	}
	groups := countsBy(operators.Where(rows.Node, present...), columns...)
	var t totals
	t.add(operators.Max, groups.Calls[0].Column.Ref())
	values, err := t.compute(job, groups)
	if err != nil {
		return 0, err
	}
	most, _ := values[0].(int64)
	return max(most, 1), nil
}
