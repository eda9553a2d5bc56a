package window

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// A span is the positions from start up to end.
type span struct{ start, end int }

// spans is what an exclusion leaves of a frame: the rows before those left out, the current row, and the rows after.
// Any of them may be empty.
type spans [3]span

// exclude returns what is left of the frame of the row at position i.
func (s *framer) exclude(i int, frame span) spans {
	start, end := frame.start, frame.end
	if s.Exclude == operators.ExcludeNone {
		return spans{{start, end}, {end, end}, {end, end}}
	}
	first, after := i, i+1
	if s.Exclude != operators.ExcludeCurrentRow {
		first, after = s.peers.around(i)
	}
	first, after = min(max(first, start), end), min(max(after, start), end)
	current := span{first, first}
	if s.Exclude == operators.ExcludeTies && i >= start && i < end {
		current = span{i, i + 1}
	}
	return spans{{start, first}, current, {after, end}}
}

// keep returns those of rows, which has an entry for each position within the frame's bounds, that the spans have.
func (frame spans) keep(rows []int32) []int32 {
	start := frame[0].start
	kept := rows[:frame[0].end-start]
	for _, part := range frame[1:] {
		kept = append(kept, rows[part.start-start:part.end-start]...)
	}
	return kept
}

// candidates numbers, from 0, the positions whose value a call may pick: all, or those that are not NULL.
type candidates struct {
	ignoresNulls bool
	present      []int32
	earlier      []int32 // for each position, and for the end, how many candidates come before it
}

func (s *stretch) findCandidates(account *store.Account) error {
	const positionBytes = 2 * 4
	s.among = make([]candidates, len(s.Calls))
	for i, call := range s.Calls {
		if !call.Frame.IgnoreNulls {
			continue
		}
		err := account.Add(int64(s.len) * positionBytes)
		if err != nil {
			return err
		}
		present, earlier := make([]int32, 0, s.len), make([]int32, s.len+1)
		err = s.eachValue(call.Args[0], 0, func(v *vector.Vector, first int) {
			for at := range v.Len {
				if !v.IsNull(at) {
					present = append(present, int32(first+at))
				}
				earlier[first+at+1] = int32(len(present))
			}
		})
		if err != nil {
			return err
		}
		s.among[i] = candidates{ignoresNulls: true, present: present, earlier: earlier}
	}
	return nil
}

// before returns how many candidates come before a position.
func (c *candidates) before(position int) int {
	if !c.ignoresNulls {
		return position
	}
	return int(c.earlier[position])
}

func (c *candidates) position(number int) int32 {
	if !c.ignoresNulls {
		return int32(number)
	}
	return c.present[number]
}

func (c *candidates) count(frame spans) (count int) {
	for _, part := range frame {
		count += c.before(part.end) - c.before(part.start)
	}
	return count
}

// nth returns the position of a frame's nth candidate, counting from 1, or -1 if there are fewer.
func (c *candidates) nth(frame spans, n int64) int32 {
	for _, part := range frame {
		first := c.before(part.start)
		count := int64(c.before(part.end) - first)
		if n <= count {
			return c.position(first + int(n) - 1)
		}
		n -= count
	}
	return -1
}

// shifted returns the position of the candidate so many steps from position i, or -1 if the partition has none.
func (c *candidates) shifted(partition span, i, steps int) int32 {
	if steps == 0 {
		return int32(i)
	}
	number := c.before(i) + steps
	if steps > 0 {
		number = c.before(i+1) + steps - 1
	}
	if number < c.before(partition.start) || number >= c.before(partition.end) {
		return -1
	}
	return c.position(number)
}
