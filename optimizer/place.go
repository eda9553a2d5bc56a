package optimizer

import (
	"errors"
	"math"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/dag"
	"github.com/wayang/wayang/optimizer/internal/enumerate"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
)

// placement is a graph with a platform for each node. Its problem has an operator for each node, in the same order.
type placement struct {
	*dag.Graph
	problem enumerate.Problem
	choices []int
	cost    float64
	upTo    []float64 // see costUpTo
}

func (pl *placement) chosen(n operators.Node) enumerate.Alternative {
	i := pl.Index(n)
	return pl.problem.Operators[i][pl.choices[i]]
}

func (pl *placement) platformOf(n operators.Node) int { return pl.chosen(n).Platform }

// costUpTo returns the cost of a node, of all that it reads and of their moves: the most that rewriting it can save.
// A shared node counts once for each path to it.
func (pl *placement) costUpTo(n operators.Node) float64 {
	if pl.upTo == nil {
		pl.upTo = make([]float64, len(pl.Nodes))
		for _, edge := range pl.problem.Edges {
			pl.upTo[edge.Producer] += pl.problem.EdgeCost(edge, pl.choices)
		}
		for i, node := range pl.Nodes {
			pl.upTo[i] += pl.chosen(node).Cost
			for _, input := range node.Inputs() {
				pl.upTo[i] += pl.upTo[pl.Index(input)]
			}
		}
	}
	return pl.upTo[pl.Index(n)]
}

func isOutput(n operators.Node) bool {
	_, ok := n.(*operators.Output)
	return ok
}

// place finds the cheapest placement of a graph.
func (p *planner) place(roots []operators.Node) (*placement, error) {
	pl := &placement{Graph: dag.New(p.estimator.Analysis, roots)}
	pl.problem.Operators = make([][]enumerate.Alternative, len(pl.Nodes))
	pl.problem.Edges = make([]enumerate.Edge, 0, len(pl.Nodes))
	shared := pl.Shared
	for i, n := range pl.Nodes {
		interrupt.Check(p.ctx)
		alternatives, err := p.inflate(n)
		if err != nil {
			return nil, err
		}
		alternatives = slices.Clone(alternatives)
		for a, alternative := range alternatives {
			if isJoin(n) {
				alternatives[a].Cost += p.sites[alternative.Platform].LostIndexes(n.(*operators.Join), shared)
			}
		}
		pl.problem.Operators[i] = alternatives
	}
	// Consumers go first, because a node with several doubles its alternatives.
	for _, n := range slices.Backward(pl.Nodes) {
		p.connect(pl, n)
	}
	for _, site := range p.sites {
		pl.problem.Startup = append(pl.problem.Startup, site.Startup())
	}
	solution := enumerate.Solve(p.ctx, &pl.problem)
	const combinationsPerUnit = 100
	p.work += len(pl.Nodes)*len(p.sites) + solution.Work/combinationsPerUnit
	if math.IsInf(solution.Cost, 1) {
		p.exportShared(pl)
		solution = enumerate.Solve(p.ctx, &pl.problem)
	}
	if math.IsInf(solution.Cost, 1) {
		return nil, errors.New("no conversions lead from the platforms that hold the job's rows to those that need them")
	}
	pl.choices, pl.cost = solution.Choices, solution.Cost
	return pl, nil
}

// exportShared rules out holding shared rows on their platform. The search of an entangled graph is not exact, and may
// have found only ways to hold rows that some consumer cannot reach.
func (p *planner) exportShared(pl *placement) {
	for i, n := range pl.Nodes {
		if !pl.Shared(n) || p.staysInEngine(n) {
			continue
		}
		alternatives := pl.problem.Operators[i]
		for held := range len(alternatives) / 2 {
			alternatives[held].Cost = math.Inf(1)
		}
	}
}

// loadOf returns the size of the columns of a node that are needed.
func (p *planner) loadOf(g *dag.Graph, n operators.Node) cost.Load {
	columns := g.Needed(n)
	return cost.Load{
		Rows: p.estimator.Rows(n), Columns: float64(columns.Len()), Width: p.estimator.Width(n, columns),
		Scanned: cost.Scanned(p.estimator, n),
	}
}

// connect adds the cost of bringing a node's rows to all of its consumers.
//
// Rows for several consumers are either held on their platform, if all are there, or exported once to a buffer from
// which each consumer takes them. Making that part of the node's alternative leaves each edge's cost a matter of
// its two ends alone.
func (p *planner) connect(pl *placement, n operators.Node) {
	i, consumers := pl.Index(n), pl.Consumers(n)
	if len(consumers) == 0 {
		return
	}
	moves := p.channels.Moves(p.loadOf(pl.Graph, n))
	alternatives, held := pl.problem.Operators[i], len(pl.problem.Operators[i])
	shared, leaves := len(consumers) > 1, slices.ContainsFunc(consumers, isOutput)
	for a, alternative := range alternatives[:held] {
		site := p.sites[alternative.Platform]
		switch {
		case shared:
			alternative.Cost += moves.Export(site)
			if p.staysInEngine(n) {
				alternative.Cost = math.Inf(1)
			}
			alternatives = append(alternatives, alternative)
			alternatives[a].Cost += moves.Hold(site)
			if leaves {
				alternatives[a].Cost = math.Inf(1)
			}
		case leaves:
			alternatives[a].Cost += moves.Fetch(site)
		}
	}
	pl.problem.Operators[i] = alternatives

	for _, consumer := range consumers {
		if isOutput(consumer) {
			continue
		}
		edge := enumerate.Edge{Producer: i, Consumer: pl.Index(consumer)}
		ends := pl.problem.Operators[edge.Consumer]
		edge.Cost = make([]float64, 0, len(alternatives)*len(ends))
		for a, from := range alternatives {
			for _, to := range ends {
				switch {
				case a >= held:
					edge.Cost = append(edge.Cost, moves.Import(p.sites[to.Platform]))
				case shared && from.Platform != to.Platform:
					edge.Cost = append(edge.Cost, math.Inf(1))
				default:
					edge.Cost = append(edge.Cost, moves.Between(p.sites[from.Platform], p.sites[to.Platform]))
				}
			}
		}
		pl.problem.Edges = append(pl.problem.Edges, edge)
	}
}
