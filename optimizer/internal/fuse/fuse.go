// Package fuse computes aggregates that read the same tables in the same way in one pass. That covers a subquery which
// is written twice, and totals that differ in their filters:
//
//	Aggregate [a = count()]                   Project [a] (@1)
//	  Filter k = 1 (Scan t)             →     Project [b] (@1)
//	Aggregate [b = sum(v)]                    @1 Aggregate [a = count() filter k = 1, b = sum(v) filter k = 2]
//	  Filter k = 2 (Scan t)                        Filter k = 1 OR k = 2 (Scan t)
//
// It runs before joins are ordered, while subplans that were written alike still have one shape. The method follows
// Bruno et al., "Computation Reuse via Fusion in Amazon Athena" (2022).
package fuse

import (
	"context"
	"slices"

	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/dag"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// These bounds keep the search in proportion to the size of the graph.
const (
	mostGroups  = 16 // that an aggregate is compared with
	mostMembers = 64 // of a group
	mostNodes   = 64 // of a subplan
)

type fuser struct {
	ctx       context.Context
	estimator *estimate.Estimator
	graph     *dag.Graph
	platform  string
	grouping  bool      // whether attempts only ask if two aggregates belong to one group
	visited   []op.Node // by the latest attempt
}

// Apply returns the graph with its aggregates fused. It takes only those whose tables are on the given platform, since
// a database may have an index for each.
func Apply(ctx context.Context, roots []op.Node, estimator *estimate.Estimator, platform string) []op.Node {
	f := &fuser{ctx: ctx, estimator: estimator, graph: dag.New(estimator.Analysis, roots), platform: platform}
	replacements, gone := map[op.Node]op.Node{}, map[op.Node]bool{}
	for _, group := range f.groups() {
		members := slices.DeleteFunc(group, func(n op.Node) bool { return gone[n] })
		if len(members) < 2 {
			continue
		}
		whole, ok := f.attempt(members)
		if !ok {
			continue
		}
		for i, n := range members {
			replacements[n] = whole.restore(i, n.Columns())
		}
		for _, n := range f.visited {
			gone[n] = true
		}
	}
	if len(replacements) == 0 {
		return roots
	}
	return replace(roots, replacements)
}

// groups returns sets of aggregates that can each be fused with the first of their set, consumers before producers.
func (f *fuser) groups() (groups [][]op.Node) {
	f.grouping = true
	defer func() { f.grouping = false }()
	byTable := map[*op.Table][]int{}
	firstTables := make([]*op.Table, len(f.graph.Nodes))
	for i, n := range f.graph.Nodes {
		if scan, ok := n.(*op.Scan); ok {
			firstTables[i] = scan.Table
		} else if inputs := n.Inputs(); len(inputs) > 0 {
			firstTables[i] = firstTables[f.graph.Index(inputs[0])]
		}
	}
	for i, n := range slices.Backward(f.graph.Nodes) {
		table := firstTables[i]
		aggregate, ok := n.(*op.Aggregate)
		if !ok || table == nil || table.Platform != f.platform || needsNoRows(aggregate) {
			continue
		}
		latest := byTable[table][max(len(byTable[table])-mostGroups, 0):]
		at := slices.IndexFunc(latest, func(group int) bool {
			_, ok := f.attempt([]op.Node{groups[group][0], n})
			return ok && len(groups[group]) < mostMembers
		})
		if at >= 0 {
			groups[latest[at]] = append(groups[latest[at]], n)
		} else {
			byTable[table], groups = append(byTable[table], len(groups)), append(groups, []op.Node{n})
		}
	}
	return groups
}

// needsNoRows reports whether a table's own summary may answer an aggregate, as long as it stays by itself.
func needsNoRows(n *op.Aggregate) bool {
	_, overScan := n.Input.(*op.Scan)
	return overScan && len(n.Keys) == 0 && !slices.ContainsFunc(n.Calls, func(call op.AggregateCall) bool {
		return call.Distinct || call.Func != op.Min && call.Func != op.Max && call.Func != op.Count
	})
}

func (f *fuser) attempt(aggregates []op.Node) (*fusion, bool) {
	interrupt.Check(f.ctx)
	f.visited = f.visited[:0]
	return f.fuseOperators(aggregates)
}

// replace also replaces nodes below a replacement.
func replace(roots []op.Node, replacements map[op.Node]op.Node) []op.Node {
	done := map[op.Node]op.Node{}
	var all func([]op.Node) []op.Node
	all = func(nodes []op.Node) []op.Node {
		changed := make([]op.Node, len(nodes))
		for i, n := range nodes {
			if replacements[n] != nil {
				n = replacements[n]
			}
			if done[n] == nil {
				done[n] = op.WithInputs(n, all(n.Inputs())...)
			}
			changed[i] = done[n]
		}
		return changed
	}
	return all(roots)
}
