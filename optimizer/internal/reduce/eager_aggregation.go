package reduce

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
)

// aggregateEagerly proposes to aggregate in two phases, the first of them below a join or a union.
//
//	Aggregate [sum(x)] by [k]           Aggregate [sum(s)] by [k]
//	  Join on a.id = b.id         →       Join on a.id = b.id
//	    Scan a                              Aggregate [s = sum(x)] by [k, a.id] (Scan a)
//	    Scan b                              Scan b
//
// It is safe because the first phase groups by every column that is read on the way up, so the rows that it merges
// would have met the same fate.
func (g Graph) aggregateEagerly(n *operators.Aggregate) []operators.Node {
	first, ok := operators.Split(n.Calls)
	if !ok {
		return nil
	}
	inputs := g.pushed(n.Input, operators.MaskOf(n.Keys...), first.Calls, 0)
	inputs = append(inputs, g.pushedWithoutConditions(n, first.Calls)...)
	return merging(n, first, len(n.Keys), inputs, func(calls []operators.AggregateCall) operators.Node {
		return &operators.Aggregate{Meta: n.Meta, Keys: n.Keys, Calls: calls}
	})
}

// aggregateSetsEagerly also proposes to group by all the keys of grouping sets right below them. A database then reads
// its rows once, and not once for each set.
func (g Graph) aggregateSetsEagerly(n *operators.GroupingSets) []operators.Node {
	first, ok := operators.Split(n.Calls)
	if !ok {
		return nil
	}
	keys := operators.Distinct(n.Input, operators.NamedColumns(n)).Keys
	inputs := g.pushed(n.Input, operators.MaskOf(keys...), first.Calls, 0)
	finest := &operators.Aggregate{Meta: n.Helping(), Input: n.Input, Keys: keys, Calls: first.Calls}
	if len(keys) > 0 && g.shrinks(finest) {
		inputs = append(inputs, finest)
	}
	return merging(n, first, len(n.Keys), inputs, func(calls []operators.AggregateCall) operators.Node {
		sets := *n
		sets.Calls = calls
		return &sets
	})
}

// merging returns the second phase of n over each of the inputs. The columns of n's calls follow its keys.
func merging(
	n operators.Node, first operators.Partial, keys int, inputs []operators.Node,
	withCalls func([]operators.AggregateCall) operators.Node,
) []operators.Node {
	if len(inputs) == 0 {
		return nil
	}
	second, err := first.Merged()
	if err != nil {
		return nil
	}
	results, err := second.Results()
	if err != nil {
		return nil
	}
	items := operators.PassThrough(n.Columns())
	for i, result := range results {
		items[keys+i].Expr = result
	}
	final, proposals := withCalls(second.Calls), make([]operators.Node, len(inputs))
	for i, input := range inputs {
		proposals[i] = &operators.Project{Input: operators.WithInputs(final, input), Items: items}
	}
	return proposals
}

// pushed returns the ways to compute the calls somewhere below n. Each has n's kept columns and those of the calls.
func (g Graph) pushed(
	n operators.Node, kept operators.ColumnMask, calls []operators.AggregateCall, depth int,
) []operators.Node {
	if depth == deepest || !g.private(n) || slices.ContainsFunc(operators.Expressions(n), operators.Volatile) {
		return nil
	}
	var ways []operators.Node
	switch n := n.(type) {
	case *operators.Filter:
		for _, input := range g.pushed(n.Input, g.keptBelow(n, kept, n.Input), calls, depth+1) {
			ways = append(ways, operators.WithInputs(n, input))
		}
	case *operators.Project:
		ways = g.pushedThroughProject(n, kept, calls, depth)
	case *operators.Union:
		ways = g.pushedIntoUnion(n, kept, calls)
	case *operators.Join:
		for i, side := range n.Inputs() {
			if !g.mayAggregate(n, i, calls) {
				continue
			}
			keys := g.keptBelow(n, kept, side)
			inputs := g.pushed(side, keys, calls, depth+1)
			if count := keys.Len(); count > 0 && count <= mostKeys {
				inputs = append(inputs, g.grouped(side, keys, calls)...)
			}
			for _, input := range inputs {
				ways = append(ways, withInput(n, i, input))
			}
		}
	}
	return ways
}

// mostKeys is the most columns that the first phase groups by. More would seldom merge any rows.
const mostKeys = 32

// grouped returns the first phase over n, if it would merge enough rows.
func (g Graph) grouped(n operators.Node, keys operators.ColumnMask, calls []operators.AggregateCall) []operators.Node {
	partial := &operators.Aggregate{Input: n, Keys: sorted(keys.Among(n.Columns())), Calls: calls}
	if !g.shrinks(partial) {
		return nil
	}
	return []operators.Node{partial}
}

func sorted(columns []operators.Column) []operators.Column {
	return operators.SetOf(columns...).Sorted()
}

func (g Graph) shrinks(partial *operators.Aggregate) bool {
	const leastRowsPerGroup = 3
	input := g.Estimator.Of(partial.Input)
	return leastRowsPerGroup*input.Groups(partial.Keys).Mid < input.Rows.Mid
}

// keptBelow returns the columns of an input that n reads or keeps.
func (g Graph) keptBelow(n operators.Node, kept operators.ColumnMask, input operators.Node) operators.ColumnMask {
	return kept.Union(g.Estimator.Analysis.Reads(n)).Intersection(g.columns(input))
}

// mayAggregate reports whether the calls can be computed over one input of a join.
func (g Graph) mayAggregate(join *operators.Join, side int, calls []operators.AggregateCall) bool {
	arguments := operators.Expressions(&operators.Aggregate{Calls: calls})
	read := g.Estimator.Analysis.ReadBy(arguments...)
	if !read.SubsetOf(g.columns(join.Inputs()[side])) || slices.ContainsFunc(arguments, risky) {
		return false
	}
	if side == 0 || join.Kind != operators.LeftJoin {
		return join.Kind == operators.InnerJoin || side == 0 && join.Kind != operators.FullJoin
	}
	// A row that the join pads with NULLs must add nothing, as the padded partial result does not.
	return !slices.ContainsFunc(calls, func(call operators.AggregateCall) bool {
		if len(call.Args) == 0 {
			return true
		}
		_, isColumn := call.Args[0].(*operators.Ref)
		return !isColumn
	})
}

// risky reports whether e could fail, short of an overflow, on a row that the join would have dropped.
func risky(e operators.Expr) bool {
	call, ok := e.(*operators.Call)
	if ok && (call.Func == operators.Add || call.Func == operators.Subtract || call.Func == operators.Multiply) {
		return slices.ContainsFunc(call.Args, risky)
	}
	if ok && call.Func == operators.Divide && isNonZero(call.Args[1]) {
		return risky(call.Args[0])
	}
	return operators.MayFail(e) || operators.Volatile(e)
}

// isNonZero reports whether e is a literal that anything can be divided by.
func isNonZero(e operators.Expr) bool {
	if _, ok := e.(*operators.Literal); !ok {
		return false
	}
	quotient, err := operators.NewCall(operators.Divide, e, e)
	if err == nil {
		_, err = eval.Constant(quotient)
	}
	return err == nil
}

// substituted writes the definitions of columns into the calls. It reports false if an argument grows large: along a
// chain of projections that each read a column twice, it would double at each step.
func substituted(
	calls []operators.AggregateCall, definitions map[operators.ColumnID]operators.Expr,
) (_ []operators.AggregateCall, ok bool) {
	const mostParts = 200
	ok = true
	changed := operators.MapExpressions(&operators.Aggregate{Calls: calls}, func(e operators.Expr) operators.Expr {
		result := operators.Substitute(e, definitions)
		ok = ok && (result == e || !operators.Larger(result, mostParts))
		return result
	})
	return changed.(*operators.Aggregate).Calls, ok
}

func (g Graph) pushedThroughProject(
	n *operators.Project, kept operators.ColumnMask, calls []operators.AggregateCall, depth int,
) []operators.Node {
	definitions := map[operators.ColumnID]operators.Expr{}
	project := &operators.Project{Meta: n.Meta}
	for _, item := range n.Items {
		if !item.Passes() {
			definitions[item.Column.ID] = item.Expr
		}
		if kept.Has(item.Column) {
			project.Items = append(project.Items, item)
		}
	}
	below, ok := substituted(calls, definitions)
	if !ok {
		return nil
	}
	ways := g.pushed(n.Input, g.Estimator.Analysis.ReadBy(operators.Expressions(project)...), below, depth+1)
	project.Items = append(project.Items, operators.PassThrough((&operators.Aggregate{Calls: calls}).Columns())...)
	for i, input := range ways {
		ways[i] = operators.WithInputs(project, input)
	}
	return ways
}

func (g Graph) pushedIntoUnion(
	n *operators.Union, kept operators.ColumnMask, calls []operators.AggregateCall,
) []operators.Node {
	whole := &operators.Aggregate{Input: n, Keys: sorted(kept.Among(n.Cols)), Calls: calls}
	if !g.shrinks(whole) {
		return nil
	}
	union := &operators.Union{Meta: n.Meta, Cols: whole.Columns()}
	for _, branch := range n.Branches {
		definitions := map[operators.ColumnID]operators.Expr{}
		for i, c := range n.Cols {
			definitions[c.ID] = branch.Cols[i].Ref()
		}
		var columns []operators.Column
		for _, key := range whole.Keys {
			columns = append(columns, branch.Cols[operators.IndexOf(n.Cols, key.ID)])
		}
		partial := operators.Distinct(branch.Node, columns)
		renamed, _ := substituted(calls, definitions) // a column for a column makes nothing larger
		for _, call := range renamed {
			call.Column = operators.NewColumn(call.Column.Name, call.Column.Type)
			partial.Calls, columns = append(partial.Calls, call), append(columns, call.Column)
		}
		union.Branches = append(union.Branches, operators.Projection{Node: partial.OrOneRow(), Cols: columns})
	}
	return []operators.Node{union}
}
