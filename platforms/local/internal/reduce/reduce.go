// Package reduce holds the states of aggregate functions, for many groups at once. A state can take rows or absorb
// another state, which is what parallel grouping and window frames are both made of.
package reduce

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// Call is a function over columns of a prepared input, given by position.
type Call struct {
	Func     operators.Func
	Args     []int
	Filter   int  // a boolean column, or -1
	Distinct bool // a [Set] takes this only for a call that [Lists]
	Order    []order.Key
	// ByMembers says that Args are the members of a struct that min or max takes, which is not made. The call then
	// skips a row in which a column of Present is NULL.
	ByMembers bool
	Present   []int
	Fraction  operators.Value // of a percentile
	Result    operators.Type
}

// ShowsInputOrder reports whether the result depends on the order in which the rows arrive.
func (c Call) ShowsInputOrder() bool { return ShowsOrder(c.Func) && len(c.Order) == 0 && !c.Distinct }

// required returns the columns in which a NULL makes the call skip a row.
func (c *Call) required() []int {
	switch {
	case c.ByMembers:
		return c.Present
	case c.Func == "array_agg":
		return nil
	case c.Func == "string_agg":
		return c.Args[:1]
	default:
		return c.Args
	}
}

// shareable identifies a state that several calls can have in common: sums and averages, or percentiles.
type shareable struct {
	column, filter int
	percentile     bool
}

func (c *Call) shareable() (shareable, bool) {
	if c.Distinct || c.Func != operators.Sum && c.Func != operators.Avg && !isPercentile(c.Func) {
		return shareable{}, false
	}
	return shareable{c.Args[0], c.Filter, isPercentile(c.Func)}, true
}

// kernel is one function's state for each group.
type kernel interface {
	resize(groups int)
	size() int64
	// add takes a row for each entry of groups. No required argument is NULL.
	add(groups []int32, args []*vector.Vector) error
	// merge makes each of groups absorb the matching one of from, in order. Other may be the kernel itself.
	merge(groups []int32, other kernel, from []int32) error
	// result appends the value for each of groups. It may be called concurrently.
	result(call *Call, dst *vector.Vector, groups []int32) error
}

// sizer is a kernel whose results may be text or lists.
type sizer interface {
	// resultSize returns at least the bytes of a group's result.
	resultSize(group int32) int64
}

// slots is the part that kernels with states of a fixed size have in common.
type slots[T any] struct{ states []T }

func (s *slots[T]) resize(groups int) { s.states = store.Extended(s.states, groups)[:groups] }

func (s *slots[T]) size() int64 {
	var state T
	return int64(cap(s.states)) * int64(unsafe.Sizeof(state))
}

func newKernel(call *Call, types []operators.Type) (kernel, error) {
	if call.ByMembers {
		e := newPooledExtremes(call.Result, map[operators.Func]int{operators.Min: -1, operators.Max: 1}[call.Func])
		e.takesMembers = true
		return e, nil
	}
	t := types[call.Args[0]]
	switch call.Func {
	case operators.Sum, operators.Avg:
		return newSums(t), nil
	case operators.Min, "bool_and":
		return newExtremes(t, -1), nil
	case operators.Max, "bool_or":
		return newExtremes(t, 1), nil
	case operators.AnyValue:
		return newExtremes(t, 0), nil
	case MostFrequent:
		return newMostFrequent(types[call.Args[1]]), nil
	}
	if combine := bitwise[call.Func]; combine != nil {
		return &bitStates{combine: combine}, nil
	}
	if variances[call.Func] != nil {
		return newVariances(t), nil
	}
	if covariances[call.Func] != nil {
		return &covarianceStates{}, nil
	}
	return nil, fmt.Errorf("the go platform has no aggregate function %s", call.Func)
}

// Env is what a [Set] may use.
type Env struct {
	flow.Env
	Context context.Context
	Holder  string // the operator's name in errors, such as "a window"
	// File takes the rows of large groups, for calls that list. Sets that are merged must share it.
	File *spill.File
}

// Set is the states of several calls. Only [Set.Result] may be called concurrently, and for other groups.
type Set struct {
	calls      []Call
	kernels    []kernel // for each call
	distinct   []kernel // each once
	collectors []*collector
	sizers     []sizer // for each call whose results vary in size
	feeds      []*feed
	selection  selection
	account    store.Account
}

// NewSet returns states, for no group yet, of calls over an input with the given types.
func NewSet(env Env, calls []Call, types []operators.Type) (*Set, error) {
	s := &Set{calls: calls, account: env.Account(env.Holder)}
	shared, feeds := map[shareable]kernel{}, map[string]*feed{}
	for i := range calls {
		call := &calls[i]
		state, shares := call.shareable()
		k := shared[state]
		if !shares || k == nil {
			var err error
			k, err = s.addKernel(env, call, types, s.feedFor(call, feeds))
			if err != nil {
				return nil, err
			}
		}
		if shares {
			shared[state] = k
		}
		if pieces.Varies(vector.LayoutOf(call.Result)) {
			s.sizers = append(s.sizers, k.(sizer))
		}
		s.kernels = append(s.kernels, k)
	}
	return s, nil
}

func (s *Set) addKernel(env Env, call *Call, types []operators.Type, f *feed) (k kernel, err error) {
	columns := call.Args
	switch {
	case call.Func == operators.Count:
		k, columns = &counts{}, nil
	case Lists(call.Func):
		var c *collector
		c, columns = newCollector(env, call, types)
		k, s.collectors = c, append(s.collectors, c)
	default:
		k, err = newKernel(call, types)
	}
	if err != nil {
		return nil, err
	}
	f.attach(k, columns, types)
	s.distinct = append(s.distinct, k)
	return k, nil
}

func (s *Set) feedFor(call *Call, feeds map[string]*feed) *feed {
	skipped := fmt.Sprint(call.Filter, call.required())
	if feeds[skipped] == nil {
		feeds[skipped] = &feed{filter: call.Filter, required: call.required(), selection: &s.selection}
		s.feeds = append(s.feeds, feeds[skipped])
	}
	return feeds[skipped]
}

// Resize sets the number of groups, to more or to none. New ones have seen no row.
func (s *Set) Resize(groups int) error {
	for _, k := range s.distinct {
		k.resize(groups)
	}
	return s.charge()
}

func (s *Set) charge() error {
	var size int64
	for _, k := range s.distinct {
		size += k.size()
	}
	return s.account.Set(size)
}

// Bytes returns the memory of the states, without the rows that calls list.
func (s *Set) Bytes() int64 { return s.account.Held() }

// ListedRows returns how many rows are in memory for calls that list.
func (s *Set) ListedRows() (rows int) {
	for _, c := range s.collectors {
		rows += c.rows.Len()
	}
	return rows
}

// Add gives each row of a batch to its group.
func (s *Set) Add(groups []int32, b *vector.Batch) error {
	for _, f := range s.feeds {
		if err := f.add(groups, b); err != nil {
			return err
		}
	}
	return s.charge()
}

// Merge makes each of groups absorb the matching one of from, in order. Other may be s itself, unless a call [Lists].
// Such a call may take the rows from other, so each of its groups is merged once.
func (s *Set) Merge(groups []int32, other *Set, from []int32) error {
	for i, k := range s.distinct {
		if err := k.merge(groups, other.distinct[i], from); err != nil {
			return err
		}
	}
	return s.charge()
}

// Finish comes after the last row, and before the first result of a call that [Lists]. It may use so many workers.
func (s *Set) Finish(ctx context.Context, workers int) error {
	for _, c := range s.collectors {
		if err := c.finish(ctx, flow.Env{Workers: workers}); err != nil {
			return err
		}
	}
	return s.charge()
}

// Fit returns how many of the given groups have results that make one batch: at least one.
func (s *Set) Fit(groups []int32) int {
	var size int64
	for i := 0; len(s.sizers) > 0 && i < len(groups); i++ {
		for _, sizer := range s.sizers {
			size += sizer.resultSize(groups[i])
		}
		if size > vector.BatchBytes {
			return max(i, 1)
		}
	}
	return len(groups)
}

// Result replaces the values of a vector for each call with the results for the given groups.
func (s *Set) Result(dst []*vector.Vector, groups []int32) error {
	for i, k := range s.kernels {
		dst[i].Reset()
		if err := k.result(&s.calls[i], dst[i], groups); err != nil {
			return err
		}
	}
	return nil
}

// Release gives the states' memory back to the budget.
func (s *Set) Release() {
	s.account.Release()
	for _, c := range s.collectors {
		c.release()
	}
}
