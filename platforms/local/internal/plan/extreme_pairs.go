package plan

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/reduce"
)

// arg_min and arg_max are the least and the greatest of CASE WHEN condition THEN struct END. Such a call takes the
// struct's members as they are, and the condition as a filter, so that no struct is made for each row.

// comparedMembers returns the members and the terms of the condition, or nil if the call is not of that kind.
func comparedMembers(call operators.AggregateCall) (members, terms []operators.Expr) {
	if call.Func != operators.Min && call.Func != operators.Max {
		return nil, nil
	}
	value := call.Args[0]
	choice, isCase := value.(*operators.Case)
	if isCase && len(choice.Whens) == 1 && operators.Same(choice.Else, operators.NullOf(choice.Type())) {
		value, terms = choice.Whens[0].Then, operators.Conjuncts(choice.Whens[0].Condition)
	}
	operands, isStruct := operators.AsCall(value, "struct of")
	if !isStruct || call.Filter != nil && slices.ContainsFunc(terms, operators.MayFail) {
		return nil, nil
	}
	for i := 1; i < len(operands); i += 2 { // each follows its name
		members = append(members, operands[i])
	}
	return members, terms
}

// addByMembers leaves it to the aggregate to skip NULL members, unless the terms must keep a member from failing.
func (p *prepared) addByMembers(call operators.AggregateCall, members, terms []operators.Expr) (reduce.Call, error) {
	var present []int
	var filters []operators.Expr
	if call.Filter != nil {
		filters = append(filters, call.Filter)
	}
	for _, term := range terms {
		at := slices.IndexFunc(members, func(member operators.Expr) bool {
			return operators.Same(term, operators.Predicate(operators.Not, operators.Predicate(operators.IsNull, member)))
		})
		if at < 0 || slices.ContainsFunc(members, operators.MayFail) {
			filters = append(filters, term)
		} else {
			present = append(present, at)
		}
	}
	var filter operators.Expr
	if len(filters) > 0 {
		filter = operators.AllOf(filters...)
	}
	prepared, err := p.addCall(call.Func, members, filter, call.Column.Type)
	if err != nil {
		return prepared, err
	}
	prepared.ByMembers = true
	for _, member := range present {
		prepared.Present = append(prepared.Present, prepared.Args[member])
	}
	return prepared, nil
}
