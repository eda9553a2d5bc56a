package incremental

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// The look-backs of a step that states none.
const (
	timestampLookback = "1 hour"
	dateLookback      = "1 day"
)

// lookbackOf checks a step's cursor, and returns how far a new row's value may lie below those of earlier rows.
func lookbackOf(step *Step) (*operators.Literal, error) {
	text := strings.TrimSpace(step.Lookback)
	if step.Cursor == nil {
		if text != "" {
			return nil, errors.New("a lookback needs a cursor")
		}
		return nil, nil
	}
	if operators.HasSubquery(step.Cursor) || operators.Volatile(step.Cursor) || len(operators.ColumnsOf(step.Cursor)) == 0 {
		return nil, errors.New("the cursor must be a column, or be computed from the columns of its row alone")
	}
	t := step.Cursor.Type()
	lookback, example := &operators.Literal{Of: t}, "a number, such as 1000"
	switch {
	case t.Kind == operators.KindDate:
		text = cmp.Or(text, dateLookback)
		lookback.Of, example = operators.Interval, "a time with its unit, such as 3 days"
	case t.IsTime():
		text = cmp.Or(text, timestampLookback)
		lookback.Of, example = operators.Interval, "a time with its unit, such as 2 hours"
	case t.Kind == operators.KindText && text != "":
		return nil, errors.New("a cursor of text takes no lookback; cast it to a timestamp or a number")
	case !t.IsNumeric() && t.Kind != operators.KindText:
		return nil, fmt.Errorf("the cursor is %s, but must be a timestamp, a date, a number or text", t)
	case text == "":
		return nil, nil
	}
	var err error
	lookback.Value, err = operators.ParseValue(lookback.Of, text)
	zero, _ := operators.ParseValue(lookback.Of, "0")
	number, notNumber := strconv.ParseFloat(text, 64)
	lacksUnit := t.IsTime() && notNumber == nil && number != 0
	if err != nil || lacksUnit || eval.Compare(lookback.Of, lookback.Value, zero) < 0 {
		return nil, fmt.Errorf("for a cursor of type %s, the lookback is %s, and not %q", t, example, text)
	}
	return lookback, nil
}

// settleWatermark returns the next position, apart from which rows of its window have been read.
//
// A transaction that starts now writes no value below the greatest one so far, less the look-back. But one that is
// open may hold any value, so that bound becomes the watermark only when all that are open now have ended.
func (s *cursorSource) settleWatermark(ctx context.Context, last position) (position, platforms.Transactions, error) {
	latest, bound, err := s.probe(ctx, last.watermark, time.Now())
	if err != nil {
		return position{}, platforms.Transactions{}, err
	}
	open, err := s.openTransactions(ctx) // after the probe, or one could start in between and hold a lower value
	next := position{watermark: last.watermark, latest: s.greater(last.latest, latest)}
	isOpen := map[string]bool{}
	for _, id := range open.IDs {
		isOpen[id] = true
	}
	stillOpen := slices.DeleteFunc(slices.Clone(last.awaited), func(id string) bool { return !isOpen[id] })
	switch {
	case len(open.IDs) == 0 && !open.Renamed:
		next.watermark = s.greater(next.watermark, bound)
	case last.next != nil && (len(stillOpen) > 0 || open.Renamed):
		next.next, next.awaited = last.next, stillOpen
	default:
		next.watermark = s.greater(next.watermark, last.next)
		next.next, next.awaited = bound, open.IDs
	}
	return next, open, err
}

// watermarkByClock returns a watermark for a cursor that holds the time of the write, given when the oldest open
// transaction started.
func (s *cursorSource) watermarkByClock(
	ctx context.Context, last operators.Value, oldest time.Time,
) (operators.Value, error) {
	const widestZone = 14 * time.Hour
	if !s.step.Cursor.Type().HasZone() { // so its writer may have used any zone's time
		oldest = oldest.Add(-widestZone)
	}
	_, bound, err := s.probe(ctx, last, oldest)
	return s.greater(last, bound), err
}

// probe returns the greatest value of the cursor from a watermark on, and that value less the look-back. A time counts
// as no later than limit, so that one row from the future does not hide all that follow it.
func (s *cursorSource) probe(
	ctx context.Context, watermark operators.Value, limit time.Time,
) (latest, bound operators.Value, err error) {
	binder, err := s.job.Binder(map[string]any{"limit_time": limit})
	if err != nil {
		return nil, nil, err
	}
	t, item := s.step.Cursor.Type(), operators.NewItem("c", s.step.Cursor)
	values := &operators.Project{Input: s.input, Items: []operators.Item{item}}
	if watermark != nil {
		values.Input = operators.Where(s.input, compare(operators.GreaterOrEqual, s.step.Cursor, watermark))
	}
	expression := "latest"
	if t.IsTime() {
		expression = "least(latest, :limit_time)"
	}
	if s.step.lookback != nil {
		binder.Params["lookback"] = s.step.lookback
		expression += " - :lookback"
	}
	binder.Relations = func(context.Context, compiler.Identifier) (sql.Relation, bool, error) {
		return sql.NewRelation(values, values.Columns()), true, nil
	}
	query := "SELECT latest, " + expression + " FROM (SELECT max(c) AS latest FROM source) AS s WHERE latest IS NOT NULL"
	rows, err := binder.Query(ctx, compiler.Source{Text: query})
	if err != nil {
		return nil, nil, err
	}
	result := &operators.Project{Input: rows.Node}
	for _, column := range rows.Columns() {
		value, err := operators.NewCast(column.Ref(), t, false)
		if err != nil {
			return nil, nil, err
		}
		result.Items = append(result.Items, operators.NewItem(column.Name, value))
	}
	err = s.job.Query(operators.Projection{Node: result, Cols: result.Columns()}, func(batch *vector.Batch) error {
		row := batch.Clone().Row(0)
		latest, bound = row[0], row[1]
		return nil
	})
	return latest, bound, err
}

// openTransactions asks each platform that the rows come from.
func (s *cursorSource) openTransactions(ctx context.Context) (all platforms.Transactions, err error) {
	asked, startsAreKnown := map[string]bool{}, true
	for _, table := range tablesUnder(s.input) {
		tracker := s.job.Tracker(table.Platform)
		if tracker == nil || asked[table.Platform] {
			continue
		}
		asked[table.Platform] = true
		open, err := tracker.OpenTransactions(ctx)
		if err != nil {
			return all, err
		}
		all.IDs, all.Renamed = append(all.IDs, open.IDs...), all.Renamed || open.Renamed
		startsAreKnown = startsAreKnown && (!open.Oldest.IsZero() || len(open.IDs) == 0 && !open.Renamed)
		if all.Oldest.IsZero() || !open.Oldest.IsZero() && open.Oldest.Before(all.Oldest) {
			all.Oldest = open.Oldest
		}
	}
	if !startsAreKnown {
		all.Oldest = time.Time{}
	}
	return all, nil
}

// greater returns the greater of two values of the cursor, where nil is the least.
func (s *cursorSource) greater(a, b operators.Value) operators.Value {
	if a == nil || b != nil && eval.Compare(s.step.Cursor.Type(), a, b) < 0 {
		return b
	}
	return a
}
