package incremental

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// smallWindow is the most rows of a window that are told apart by their hashes although their transactions could.
// Hashes stay true when a table is restored or loaded again, but take room in every commit. Tests lower it.
var smallWindow int64 = 2000

// cursorSource gives the rows that are new by a column whose values grow.
//
// A position has a watermark, below which all rows have been read. Rows may still appear at or above it: they tie with
// the greatest value, or their transactions commit late. So each run reads that window again, and leaves out the rows
// that the last run read. It knows those by the transactions that wrote them, or else by their hashes:
//
//	increment = unread(last position), except for unread(next position)
//	unread(p) = rows in p's window, whose transaction is not in p's mark or whose hash is not among p's
type cursorSource struct {
	*Loads
	step  *Step
	input operators.Node
}

// position is a [state.Cursor] with values in place of their texts. The zero position is the start.
type position struct {
	watermark, latest, next operators.Value
	awaited                 []string
	mark                    string
	seen                    []byte
	hashed                  []string
}

func (s *cursorSource) describe() string {
	var tables []string
	for _, table := range tablesUnder(s.input) {
		name := strings.TrimPrefix(table.Schema+"."+table.Name, ".")
		if table.Platform == platforms.Go { // whose paths may change from run to run
			name = "files"
		}
		tables = append(tables, name)
	}
	slices.Sort(tables)
	return strings.Join(slices.Compact(tables), ", ") + " by " + s.step.CursorText
}

func (s *cursorSource) advance(ctx context.Context, from []progress) (progress, []increment, error) {
	starts := make([]position, len(from))
	for i, start := range from {
		var err error
		starts[i], err = s.decode(start.Cursor)
		if err != nil {
			return progress{}, nil, err
		}
	}
	increments := make([]increment, len(from))
	if s.options.Dry {
		for i, start := range starts {
			rows := operators.Where(s.input, s.inWindow(start))
			increments[i].rows = operators.Projection{Node: rows, Cols: s.input.Columns()}
		}
		return progress{}, increments, nil
	}
	next, err := s.nextPosition(ctx, starts)
	if err != nil {
		return progress{}, nil, err
	}
	// The condition for each increment is over one more column for each mark.
	rows, conditions := s.input, make([]operators.Expr, len(starts))
	var deferred operators.Expr = operators.Bool(false)
	if next.mark != "" {
		rows, deferred, err = s.unread(ctx, rows, next)
		if err != nil {
			return progress{}, nil, err
		}
	}
	for i, start := range starts {
		var unread operators.Expr
		rows, unread, err = s.unread(ctx, rows, start)
		if errors.Is(err, platforms.ErrStaleMark) {
			increments[i].repeats, err = err, nil
		}
		if err != nil {
			return progress{}, nil, err
		}
		conditions[i] = operators.AllOf(unread, operators.Predicate(operators.Not, deferred))
	}
	err = s.newWindows(rows, starts, &next).split(conditions, increments)
	return progress{Cursor: s.encode(next)}, increments, err
}

// nextPosition returns the position after this run, without its hashes.
func (s *cursorSource) nextPosition(ctx context.Context, starts []position) (position, error) {
	last := starts[len(starts)-1]
	for _, start := range starts {
		last.watermark = s.greater(last.watermark, start.watermark)
	}
	next, open, err := s.settleWatermark(ctx, last)
	if err != nil {
		return next, err
	}
	resident, err := s.residentTable()
	if err != nil {
		return next, err
	}
	scan, tracker := s.trackedScan()
	canUseClock := !open.Oldest.IsZero() && s.step.Cursor.Type().IsTime()
	large := resident != nil
	if !large && (tracker != nil || canUseClock) {
		large, err = s.isLarge(next)
	}
	if large && tracker != nil && err == nil {
		next.mark, err = tracker.Mark(ctx, scan.Table)
	}
	switch {
	case !large || next.mark != "" || err != nil:
	case resident != nil:
		err = fmt.Errorf("%s is resident, but telling its new rows from the old would take them off its platform", resident)
	case canUseClock:
		next.watermark, err = s.watermarkByClock(ctx, next.watermark, open.Oldest)
	}
	return next, err
}

func (s *cursorSource) residentTable() (*operators.Table, error) {
	for _, table := range tablesUnder(s.input) {
		resident, err := s.job.IsResident(table)
		if resident || err != nil {
			return table, err
		}
	}
	return nil, nil
}

// isLarge reports whether a position's window has more rows than a small one.
func (s *cursorSource) isLarge(p position) (large bool, err error) {
	beyond := &operators.Limit{Input: operators.Where(s.input, s.inWindow(p)), Offset: smallWindow, Count: 1}
	count := &operators.Aggregate{Input: beyond, Calls: []operators.AggregateCall{operators.CountRows()}}
	err = s.job.Query(operators.Projection{Node: count, Cols: count.Columns()}, func(batch *vector.Batch) error {
		large = batch.Columns[0].Ints[0] > 0
		return nil
	})
	return large, err
}

// trackedScan returns the one table that the rows are some of, with its platform if that tracks transactions.
func (s *cursorSource) trackedScan() (*operators.Scan, platforms.Tracker) {
	scan := scanUnderFilters(s.input)
	if scan == nil {
		return nil, nil
	}
	return scan, s.job.Tracker(scan.Table.Platform)
}

// scanUnderFilters returns nil unless a node only picks rows of a table.
func scanUnderFilters(n operators.Node) *operators.Scan {
	switch n := n.(type) {
	case *operators.Scan:
		return n
	case *operators.Filter:
		return scanUnderFilters(n.Input)
	default:
		return nil
	}
}

// unread returns the condition for the rows of a position's window that its mark, if it has one, does not rule out. It
// also returns the rows with the column that the condition needs. If the mark is stale, both are still of use.
func (s *cursorSource) unread(
	ctx context.Context, rows operators.Node, p position,
) (operators.Node, operators.Expr, error) {
	if p.mark == "" {
		return rows, s.inWindow(p), nil
	}
	scan := scanUnderFilters(rows)
	if scan == nil || s.job.Tracker(scan.Table.Platform) == nil {
		return rows, s.inWindow(p), fmt.Errorf("the steps before this one have changed, as if %w", platforms.ErrStaleMark)
	}
	table, err := s.job.Tracker(scan.Table.Platform).Since(ctx, scan.Table, p.mark)
	if err != nil {
		return rows, s.inWindow(p), fmt.Errorf("%s: %w", scan.Table, err)
	}
	since := operators.NewColumn("written_since", operators.Boolean)
	wider := &operators.Scan{
		Meta: scan.Meta, Table: table,
		Fields: append(slices.Clip(scan.Fields), len(table.Fields)-1), Cols: append(slices.Clip(scan.Cols), since),
	}
	r := &rewriter{done: map[operators.Node]operators.Node{scan: wider}}
	return r.node(rows), operators.AllOf(s.inWindow(p), since.Ref()), nil
}

// inWindow returns the condition for the rows of a position's window. It is never NULL.
func (s *cursorSource) inWindow(p position) operators.Expr {
	if p.watermark == nil {
		return operators.Bool(true)
	}
	return anyOf(compare(operators.GreaterOrEqual, s.step.Cursor, p.watermark), s.isNull())
}

func (s *cursorSource) isNull() operators.Expr {
	if ref, ok := s.step.Cursor.(*operators.Ref); ok && operators.NotNull(s.input).Has(ref.Column) {
		return operators.Bool(false)
	}
	return operators.Predicate(operators.IsNull, s.step.Cursor)
}

func compare(f operators.Func, e operators.Expr, value operators.Value) operators.Expr {
	return operators.Predicate(f, e, &operators.Literal{Of: e.Type(), Value: value})
}

// anyOf leaves constants for the optimizer to fold.
func anyOf(conditions ...operators.Expr) operators.Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return operators.Predicate(operators.Or, conditions...)
}

func (s *cursorSource) decode(stored *state.Cursor) (p position, err error) {
	if stored == nil {
		return p, nil
	}
	t := s.step.Cursor.Type()
	parse := func(text *string) operators.Value {
		if text == nil || err != nil {
			return nil
		}
		var value operators.Value
		value, err = operators.ParseValue(t, *text)
		return value
	}
	p = position{
		watermark: parse(stored.Watermark), latest: parse(stored.Latest), next: parse(stored.Next),
		awaited: stored.Awaited, mark: stored.Mark, seen: stored.Seen, hashed: stored.Hashed,
	}
	if err != nil {
		return p, fmt.Errorf("the cursor has become %s, which the last run's value is not: %w; "+
			"start again with --full-refresh", t, err)
	}
	return p, nil
}

func (s *cursorSource) encode(p position) *state.Cursor {
	format := func(value operators.Value) *string {
		if value == nil {
			return nil
		}
		return new(operators.FormatValue(s.step.Cursor.Type(), value))
	}
	return &state.Cursor{
		Watermark: format(p.watermark), Latest: format(p.latest), Next: format(p.next),
		Awaited: p.awaited, Mark: p.mark, Seen: p.seen, Hashed: p.hashed,
	}
}
