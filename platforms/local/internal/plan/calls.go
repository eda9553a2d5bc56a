package plan

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/group"
	"github.com/wayang/wayang/platforms/local/internal/order"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

// prepared is the input that an operator wants: a column for each expression that it needs, computed beforehand.
type prepared struct {
	columns []operators.Column
	exprs   []operators.Expr
	alike   map[string][]int // the positions of the added expressions, by their text
}

// prepare starts an input with the given columns.
func prepare(columns []operators.Column) *prepared {
	p := &prepared{columns: slices.Clone(columns), alike: map[string][]int{}}
	for _, column := range columns {
		p.exprs = append(p.exprs, column.Ref())
	}
	return p
}

// add returns the position of an expression's column.
func (p *prepared) add(e operators.Expr) int {
	if ref, ok := e.(*operators.Ref); ok {
		if at := operators.IndexOf(p.columns, ref.Column.ID); at >= 0 {
			return at
		}
	}
	text := operators.Format(e)
	for _, at := range p.alike[text] {
		if operators.Same(p.exprs[at], e) {
			return at
		}
	}
	p.alike[text] = append(p.alike[text], len(p.exprs))
	p.columns, p.exprs = append(p.columns, operators.NewColumn("", e.Type())), append(p.exprs, e)
	return len(p.exprs) - 1
}

func (p *prepared) addOrder(keys []operators.SortKey) []order.Key {
	var added []order.Key
	for _, key := range keys {
		added = append(added, orderKey(key, p.add(key.Column.Ref())))
	}
	return added
}

func (p *prepared) addCall(f operators.Func, args []operators.Expr, filter operators.Expr, result operators.Type) (
	call reduce.Call, err error,
) {
	call = reduce.Call{Func: f, Filter: -1, Result: result}
	if f == "percentile_cont" || f == "percentile_disc" {
		if call.Fraction, err = eval.Constant(args[1]); err != nil {
			return call, err
		}
		if fraction, ok := call.Fraction.(float64); ok && !(fraction >= 0 && fraction <= 1) {
			return call, scalar.ErrOutOfRange.Errorf("the fraction of %s must be from 0 to 1, not %v", f, fraction)
		}
		args = args[:1]
	}
	if filter != nil {
		call.Filter = p.add(filter)
	}
	for _, arg := range args {
		if reduce.TakesExact(f) {
			arg = beforeRounding(arg)
		}
		if filter != nil && operators.MayFail(arg) {
			guard := operators.When{Condition: filter, Then: arg}
			arg = &operators.Case{Whens: []operators.When{guard}, Else: operators.NullOf(arg.Type())}
		}
		call.Args = append(call.Args, p.add(arg))
	}
	return call, nil
}

func (p *prepared) addAggregateCall(call operators.AggregateCall) (reduce.Call, error) {
	if members, terms := comparedMembers(call); members != nil {
		return p.addByMembers(call, members, terms)
	}
	args := call.Args
	if (call.Func == operators.Sum || call.Func == operators.Avg) && !call.Distinct && len(call.Order) == 0 {
		args = []operators.Expr{eval.AsSummand(args[0])}
	}
	prepared, err := p.addCall(call.Func, args, call.Filter, call.Column.Type)
	prepared.Distinct, prepared.Order = call.Distinct, p.addOrder(call.Order)
	return prepared, err
}

// beforeRounding returns the integer or decimal that e casts to a float, or else e.
func beforeRounding(e operators.Expr) operators.Expr {
	cast, ok := e.(*operators.Cast)
	if ok && cast.Arg.Type().IsFixedPoint() {
		return cast.Arg
	}
	return e
}

func (c *compiler) aggregate(n *operators.Aggregate) (stream, error) {
	input, err := c.compile(n.Input)
	if err != nil {
		return stream{}, err
	}
	p, calls := prepare(n.Keys), make([]reduce.Call, len(n.Calls))
	for i, call := range n.Calls {
		if calls[i], err = p.addAggregateCall(call); err != nil {
			return stream{}, flow.At(n.Place, err)
		}
	}
	types := store.Types(p.columns)
	rows := flow.Dense(c.env, flow.Project(c.env, input.flow, input.columns, p.exprs, n.Place), types)
	if slices.ContainsFunc(calls, reduce.Call.ShowsInputOrder) {
		rows = inOrderIfAny(n.Input, rows)
	}
	s := stream{group.Flow(c.env, rows, types, len(n.Keys), calls), n.Columns(), origins{}}
	for _, key := range n.Keys {
		s.origins[key.ID] = input.origins[key.ID]
	}
	return s, nil
}
