package eval

import (
	"github.com/wayang/wayang/internal/base/simd"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// guards reports whether e computes some of its operands for only some rows.
func guards(e operators.Expr) bool {
	switch e := e.(type) {
	case *operators.Case:
		return true
	case *operators.Call:
		return e.Func == operators.Coalesce || e.Func == operators.And || e.Func == operators.Or
	default:
		return false
	}
}

func newGuarded(input *scope, e operators.Expr) computation {
	call, ok := e.(*operators.Call)
	if !ok {
		return newCase(input, e.(*operators.Case))
	}
	terms := make([]computation, len(call.Args))
	for i, arg := range call.Args {
		terms[i] = newComputation(input, arg)
	}
	if call.Func == operators.Coalesce {
		return newCoalesce(input, terms, call.Result)
	}
	return newConnective(terms, int64(bit(call.Func == operators.Or)))
}

func newCase(input *scope, e *operators.Case) computation {
	var conditions []selector
	var outcomes []operators.Expr
	for _, when := range e.Whens {
		conditions = append(conditions, newSelector(input, when.Condition, true))
		outcomes = append(outcomes, when.Then)
	}
	outcomes = append(outcomes, e.Else)
	if allLiterals(outcomes) && !e.Type().IsNested() {
		return newLiteralCase(input, conditions, outcomes, e.Type())
	}
	branches := make([]computation, len(outcomes))
	for i, outcome := range outcomes {
		branches[i] = newComputation(input, outcome)
	}
	parts := newMerger(input, e.Type())
	var rest []int32
	var s sieve
	return func(batch *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
		parts.reset(batch)
		for i, open := 0, rows; len(open) > 0; i++ {
			taken := open
			if i < len(conditions) {
				if taken, err = conditions[i](batch, open); err != nil {
					return nil, err
				}
			}
			if len(taken) == 0 {
				continue
			}
			values, err := branches[i](batch, taken)
			if err != nil || len(taken) == len(rows) {
				return values, err
			}
			if err := parts.add(values, taken); err != nil {
				return nil, err
			}
			if len(taken) == len(open) {
				break
			}
			open = s.without(open, taken, resize(&rest, len(open)))
		}
		return parts.merge(rows)
	}
}

// newLiteralCase numbers each row with its branch, and looks the literals up. Texts come as a dictionary.
func newLiteralCase(input *scope, conditions []selector, literals []operators.Expr, t operators.Type) computation {
	values, out := vector.New(t), vector.New(t)
	for _, literal := range literals {
		values.AppendValue(literal.(*operators.Literal).Value)
	}
	entries, otherwise := newEntryResults(values), int32(len(conditions))
	var branches, picked, rest []int32
	return func(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
		simd.Fill(resize(&branches, batch.Len), otherwise)
		for i, open := 0, rows; i < len(conditions) && len(open) > 0; i++ {
			taken, err := conditions[i](batch, open)
			if err != nil {
				return nil, err
			}
			for _, row := range taken {
				branches[row] = int32(i)
			}
			if len(taken) > 0 && i+1 < len(conditions) {
				open = selectEqual(branches, otherwise, open, resize(&rest, len(open)))
			}
		}
		if len(rows) == batch.Len {
			return out, entries.pick(input, out, branches, nil)
		}
		pick(resize(&picked, len(rows)), branches, rows)
		return out, entries.pick(input, out, picked, nil)
	}
}

func selectEqual(values []int32, wanted int32, rows, out []int32) []int32 {
	n := 0
	for _, row := range rows {
		out[n] = row
		n += bit(values[row] == wanted)
	}
	return out[:n]
}

func newCoalesce(input *scope, terms []computation, t operators.Type) computation {
	parts := newMerger(input, t)
	var places, rest []int32
	return func(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
		parts.reset(batch)
		for i, open := 0, rows; len(open) > 0 && i < len(terms); i++ {
			values, err := terms[i](batch, open)
			if err != nil || len(open) == len(rows) && !values.MayHaveNulls() {
				return values, err
			}
			if err := parts.add(values, open); err != nil {
				return nil, err
			}
			nulls := withNullness(values, true, firstRows(len(open)), resize(&places, len(open)))
			pick(resize(&rest, len(nulls)), open, nulls)
			open = rest
		}
		return parts.merge(rows)
	}
}

// newConnective computes AND, which a 0 decides, or OR, which a 1 decides. A decided row sees no further term.
func newConnective(terms []computation, decisive int64) computation {
	out := vector.New(operators.Boolean)
	var open, places []int32 // the undecided rows, and where their results go
	return func(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
		out.Reset()
		out.Len = len(rows)
		truths := resize(&out.Ints, out.Len)
		open, places = append(open[:0], rows...), append(places[:0], firstRows(len(rows))...)
		for i := range truths {
			truths[i] = 1 - decisive
		}
		for t := 0; t < len(terms) && len(open) > 0; t++ {
			values, err := terms[t](batch, open)
			if err != nil {
				return nil, err
			}
			mask, n := maskOf(values.Len), 0
			for i, place := range places {
				open[n], places[n] = open[i], place
				if values.IsNull(i & mask) {
					out.SetNull(int(place))
					n++
					continue
				}
				truths[place] = values.Ints[i&mask]
				n += bit(truths[place] != decisive)
				if out.MayHaveNulls() && truths[place] == decisive {
					out.Valid.Set(int(place))
				}
			}
			open, places = open[:n], places[:n]
		}
		return out, nil
	}
}

// A merger puts values that were computed for parts of a selection back in row order.
type merger struct {
	scope     *scope
	pool, out *vector.Vector
	places    []int32 // in pool, for each row of the batch
	order     []int32
}

func newMerger(s *scope, t operators.Type) *merger {
	return &merger{scope: s, pool: vector.New(t), out: vector.New(t)}
}

func (m *merger) reset(batch *vector.Batch) {
	m.pool.Reset()
	resize(&m.places, batch.Len)
}

// add gives the rows their values, in place of any that they had.
func (m *merger) add(values *vector.Vector, rows []int32) error {
	start, mask, places := m.pool.Len, maskOf(values.Len), m.places
	for i, row := range rows {
		places[row] = int32(start + i&mask)
	}
	return m.scope.appendAll(m.pool, values)
}

func (m *merger) merge(rows []int32) (*vector.Vector, error) {
	pick(resize(&m.order, len(rows)), m.places, rows)
	return m.out, m.scope.copyRows(m.out, m.pool, m.order)
}
