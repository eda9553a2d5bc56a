package operators

import (
	"maps"
	"slices"
)

// NeverNull reports whether e can be shown not to be NULL when the given columns are not.
func NeverNull(e Expr, notNull ColumnSet) bool { return neverNull(e, notNull.Has) }

// NeverNull reports whether e can be shown not to be NULL in a row made of the rows of the given nodes.
func (a *Analysis) NeverNull(e Expr, nodes ...Node) bool {
	return neverNull(e, func(c Column) bool {
		return slices.ContainsFunc(nodes, func(n Node) bool { return a.NotNull(n).Has(c) })
	})
}

func neverNull(e Expr, notNull func(Column) bool) bool {
	mayBeNull := func(e Expr) bool { return !neverNull(e, notNull) }
	switch e := e.(type) {
	case *Ref:
		return notNull(e.Column)
	case *Literal:
		return e.Value != nil
	case *Cast:
		takesClock := e.To.Kind == KindTime && e.Arg.Type().IsTime() // an infinite timestamp has none
		return !e.Try && !takesClock && neverNull(e.Arg, notNull)
	case *Case:
		return neverNull(e.Else, notNull) && !slices.ContainsFunc(e.Whens, func(w When) bool { return mayBeNull(w.Then) })
	case *Call:
		switch e.Func {
		case IsNull, NotDistinct:
			return true
		case Coalesce:
			return slices.ContainsFunc(e.Args, func(arg Expr) bool { return neverNull(arg, notNull) })
		case Extract:
			return (ExtractsGrowingField(e) || !e.Args[1].Type().IsTime()) && neverNull(e.Args[1], notNull)
		case And, Or, Not, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, In, Like,
			Add, Subtract, Multiply, Divide, Modulo, Negate, Concat:
			return !slices.ContainsFunc(e.Args, mayBeNull)
		}
	}
	return false
}

// RejectedNulls returns columns that are not NULL in any row for which the predicate is true.
func RejectedNulls(predicate Expr) ColumnSet {
	rejected := ColumnSet{}
	for _, term := range Conjuncts(predicate) {
		if choices, ok := AsCall(term, Or); ok {
			common := RejectedNulls(choices[0])
			for _, choice := range choices[1:] {
				own := RejectedNulls(choice)
				maps.DeleteFunc(common, func(_ ColumnID, c Column) bool { return !own.Has(c) })
			}
			maps.Copy(rejected, common)
			continue
		}
		if negated, ok := AsCall(term, Not); ok {
			if tested, ok := AsCall(negated[0], IsNull); ok {
				term = tested[0]
			}
		}
		addPropagated(rejected, term)
	}
	return rejected
}

// addPropagated adds the columns whose being NULL makes e NULL.
func addPropagated(set ColumnSet, e Expr) {
	switch e := e.(type) {
	case *Ref:
		set.Add(e.Column)
	case *Cast:
		addPropagated(set, e.Arg)
	case *Call:
		if e.Func == In {
			addPropagated(set, e.Args[0])
		} else if e.Func.Strict() {
			for _, arg := range e.Args {
				addPropagated(set, arg)
			}
		}
	}
}
