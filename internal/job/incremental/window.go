package incremental

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/gofunc"
	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// mostHashes is the most rows in a window that has no mark.
const mostHashes = 5_000_000

// windows handles the rows that are told apart by their hashes. It fetches them before the job runs, and holds the new
// ones, so the hashes that the job stores are of exactly the rows that it writes. All other rows stay in the job's own
// plan.
type windows struct {
	*cursorSource
	rows    operators.Node     // the input, with the columns for any marks
	columns []operators.Column // of the input
	starts  []position
	next    *position

	hasher  hasher // for the next position
	hashes  []uint64
	sifters []*sifter // one for each start
}

// sifter keeps the fetched rows that one earlier position has not seen.
type sifter struct {
	hasher hasher
	seen   map[uint64]int // how often, since rows can be equal
	picked []int32        // scratch
	held   []*vector.Batch
}

func (s *cursorSource) newWindows(rows operators.Node, starts []position, next *position) *windows {
	return &windows{cursorSource: s, rows: rows, columns: s.input.Columns(), starts: starts, next: next}
}

// split fills in the rows of each increment, given the condition that they meet apart from their hashes.
func (w *windows) split(conditions []operators.Expr, increments []increment) error {
	fetched := w.fetched()
	for i, start := range w.starts {
		hasher, missing := w.newHasher(start.hashed)
		if missing != "" && len(start.seen) > 0 {
			increments[i].repeats = fmt.Errorf("the column %q has gone, by which the last run's rows are known", missing)
		}
		w.sifters = append(w.sifters, &sifter{hasher: hasher, seen: countHashes(start.seen)})
	}
	if fetched != nil {
		if err := w.fetch(fetched, conditions); err != nil {
			return err
		}
	}
	for i, condition := range conditions {
		if fetched != nil {
			condition = operators.AllOf(condition, operators.Predicate(operators.Not, fetched))
		}
		rest := operators.Projection{Node: operators.Where(w.rows, condition), Cols: w.columns}
		if w.fetchesAll(w.starts[i]) {
			rest.Node = &operators.Values{Cols: w.columns}
		}
		var err error
		increments[i].rows, err = w.withHeld(rest, w.sifters[i].held)
		if err != nil {
			return err
		}
	}
	return nil
}

// fetched returns the condition for the rows that have or need a hash, or nil if none do. It is never NULL.
func (w *windows) fetched() operators.Expr {
	var ranges []operators.Expr
	if w.next.mark == "" {
		ranges = append(ranges, w.inWindow(*w.next))
	}
	for _, start := range w.starts {
		if len(start.seen) == 0 {
			continue
		}
		ranges = append(ranges, w.isNull())
		if start.latest != nil {
			upToLatest := compare(operators.LessOrEqual, w.step.Cursor, start.latest)
			ranges = append(ranges, operators.AllOf(w.inWindow(start), upToLatest))
		}
	}
	if len(ranges) == 0 {
		return nil
	}
	return anyOf(ranges...)
}

// fetchesAll reports whether no value lies between the fetched ranges, so that the source need not be read again.
func (w *windows) fetchesAll(start position) bool {
	if w.next.mark != "" {
		return false
	}
	reached := start.watermark
	if len(start.seen) > 0 {
		reached = w.greater(reached, start.latest)
	}
	return w.next.watermark == nil || reached != nil && eval.Compare(w.step.Cursor.Type(), reached, w.next.watermark) >= 0
}

// fetch reads the rows with three kinds of columns after their own: the cursor, whether they are in the next window,
// and each of the conditions.
func (w *windows) fetch(fetched operators.Expr, conditions []operators.Expr) error {
	items := operators.PassThrough(w.columns)
	for _, e := range append([]operators.Expr{w.step.Cursor, w.inWindow(*w.next)}, conditions...) {
		items = append(items, operators.NewItem("window", e))
	}
	query := &operators.Project{Input: operators.Where(w.rows, fetched), Items: items}
	names := build.Names(w.step.columns)
	w.hasher, _ = w.newHasher(names)
	err := w.job.Query(operators.Projection{Node: query, Cols: query.Columns()}, func(batch *vector.Batch) error {
		rows, added := &vector.Batch{Len: batch.Len, Columns: batch.Columns[:len(w.columns)]}, batch.Columns[len(w.columns):]
		if err := w.remember(rows, added[0], added[1]); err != nil {
			return err
		}
		for i, s := range w.sifters {
			if err := s.sift(rows, added[2+i], w.columns, w.memory); err != nil {
				return err
			}
		}
		return nil
	})
	slices.Sort(w.hashes) // so that the same rows give the same position
	for _, hash := range w.hashes {
		w.next.seen, w.next.hashed = binary.BigEndian.AppendUint64(w.next.seen, hash), names
	}
	return err
}

// remember adds the rows of the next window to the next position.
func (w *windows) remember(rows *vector.Batch, cursor, inWindow *vector.Vector) error {
	if w.next.mark != "" {
		return nil
	}
	cursor = cursor.Clone() // whose values are kept
	for row := range rows.Len {
		if inWindow.Value(row) == true {
			w.hashes = append(w.hashes, w.hasher.hash(rows, row))
			w.next.latest = w.greater(w.next.latest, cursor.Value(row))
		}
	}
	if len(w.hashes) > mostHashes {
		return fmt.Errorf("more than the limit of %d rows are within the look-back of the cursor's greatest value, or "+
			"have none; choose a finer cursor or a shorter lookback", mostHashes)
	}
	return nil
}

func (s *sifter) sift(rows *vector.Batch, wanted *vector.Vector, columns []operators.Column, memory *platforms.Budget) error {
	s.picked = s.picked[:0]
	for row := range rows.Len {
		if wanted.Value(row) == true && !s.hasSeen(rows, row) {
			s.picked = append(s.picked, int32(row))
		}
	}
	if len(s.picked) == 0 {
		return nil
	}
	held := vector.NewBatch(columns)
	table.Gather(held, rows, s.picked)
	s.held = append(s.held, held)
	return memory.Reserve("the rows within an incremental load's look-back", held.Size())
}

func (s *sifter) hasSeen(rows *vector.Batch, row int) bool {
	if len(s.seen) == 0 {
		return false
	}
	hash := s.hasher.hash(rows, row)
	if s.seen[hash] == 0 {
		return false
	}
	s.seen[hash]--
	return true
}

func countHashes(seen []byte) map[uint64]int {
	counts := make(map[uint64]int, len(seen)/state.HashBytes)
	for hash := range slices.Chunk(seen, state.HashBytes) {
		counts[binary.BigEndian.Uint64(hash)]++
	}
	return counts
}

// withHeld returns the union of some rows and the held ones.
func (w *windows) withHeld(rest operators.Projection, held []*vector.Batch) (operators.Projection, error) {
	if len(held) == 0 {
		return rest, nil
	}
	scan := operators.NewScan(&operators.Table{
		Platform: platforms.Go, Name: "the latest rows of " + w.step.Name, Fields: operators.FieldsOf(w.columns),
		Handle: gofunc.Batches(held),
	})
	union, err := operators.NewUnion(rest, operators.Projection{Node: scan, Cols: scan.Cols})
	if err != nil {
		return rest, err
	}
	return operators.Projection{Node: union, Cols: union.Cols}, nil
}

// hasher hashes some columns of a row. Its hashes are stored, so they depend only on the text of each value.
type hasher struct {
	columns []int
	text    []byte // scratch
}

// newHasher returns the hasher of the named columns, and the name of one that is missing, if any.
func (w *windows) newHasher(names []string) (h hasher, missing string) {
	left := slices.Clone(w.step.columns)
	for _, name := range names {
		at := slices.IndexFunc(left, func(c operators.Column) bool { return c.Name == name })
		if at < 0 {
			missing = name
			continue
		}
		h.columns = append(h.columns, operators.IndexOf(w.columns, left[at].ID))
		left = slices.Delete(left, at, at+1)
	}
	return h, missing
}

func (h *hasher) hash(rows *vector.Batch, row int) uint64 {
	h.text = h.text[:0]
	for _, column := range h.columns {
		v := rows.Columns[column]
		h.text = table.AppendText(h.text, v.Type, v.Value(row))
	}
	sum := sha256.Sum256(h.text)
	return binary.BigEndian.Uint64(sum[:])
}
