package optimizer

import (
	"cmp"
	"math"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/dag"
	"github.com/wayang/wayang/platforms"
)

// doubt is an input of a join whose size is unsure, and which could run by itself as one stage.
type doubt struct {
	plan            *Plan
	node            operators.Node
	platform        int
	columns         []operators.Column  // that the rest of the job needs
	compared        operators.ColumnSet // by the join
	low, rows, high float64
	cost            float64 // of bringing the rows into this process
	delay           float64 // the cost of the work that could have overlapped with that
	hinted          bool
	streams         bool // it gives its first rows at once, and may be run again
	holdable        bool // the plan has its rows in this process anyway, and they are few
}

// riskOfHint returns what to add to the cost of a hinted filter that runs away from its table. If the hint is too high,
// the whole table moves for nothing, and no checkpoint can tell in time. At the table, the filter costs little.
func (p *planner) riskOfHint(platform int, n operators.Node) float64 {
	const chanceOfWrongHint = 0.25
	filter, ok := n.(*operators.Filter)
	if !ok || filter.Notes().Rows == 0 {
		return 0
	}
	scan := platforms.SoleScan(filter)
	if scan == nil {
		return 0
	}
	home, err := p.find(scan.Table.Platform)
	if err != nil || home == 0 || home == platform || p.accepts(home, n) != nil {
		return 0
	}
	return chanceOfWrongHint * p.channels.Moves(cost.LoadOf(p.estimator, scan)).Fetch(p.sites[home])
}

// mostMeasured is the most operators in a part of a job that runs first. Each candidate is searched, so a bound keeps
// a long chain of joins from taking the square of its length.
const mostMeasured = 100

// doubter finds the doubts of a plan.
type doubter struct {
	plan   *Plan
	graph  *dag.Graph // as it was before reducing
	hinted []bool     // for each node, whether it or a node under it has a hint
	size   []int      // for each node, the operators under it as a tree, up to just over mostMeasured
}

func newDoubter(plan *Plan) *doubter {
	g := dag.New(plan.planner.estimator.Analysis, plan.rewritten)
	f := &doubter{plan, g, make([]bool, len(g.Nodes)), make([]int, len(g.Nodes))}
	for i, n := range g.Nodes {
		f.hinted[i], f.size[i] = n.Notes().Rows > 0, 1
		for _, input := range n.Inputs() {
			f.hinted[i] = f.hinted[i] || f.hinted[g.Index(input)]
			f.size[i] = min(f.size[i]+f.size[g.Index(input)], mostMeasured+1)
		}
	}
	return f
}

// doubts returns the plan's doubts: hints first, and then the cheapest to settle.
func (plan *Plan) doubts(mostBytes float64) []*doubt {
	spans := slices.ContainsFunc(plan.Stages, func(s *Stage) bool { return s.platform != plan.Stages[0].platform })
	f := newDoubter(plan)
	var hinted, others []*doubt
	seen := map[operators.Node]bool{}
	for _, join := range lo.Filter(f.graph.Nodes, func(n operators.Node, _ int) bool { return isJoin(n) }) {
		for _, input := range join.Inputs() {
			if !spans && !f.hinted[f.graph.Index(input)] {
				continue
			}
			d := f.doubtUnder(input)
			if d == nil || seen[d.node] || !spans && !d.hinted {
				continue
			}
			seen[d.node] = true
			d.columns, d.compared = f.graph.Needed(d.node).Among(d.node.Columns()), operators.Reads(join)
			d.weigh(mostBytes)
			switch {
			case slices.ContainsFunc(d.columns, isOpaque):
			case d.hinted && (d.holdable || d.streams):
				hinted = append(hinted, d)
			case d.holdable:
				others = append(others, d)
			}
		}
	}
	byCost := func(a, b *doubt) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(hinted, byCost)
	slices.SortStableFunc(others, byCost)
	return append(hinted, others...)
}

func isJoin(n operators.Node) bool {
	_, ok := n.(*operators.Join)
	return ok
}

func isOpaque(c operators.Column) bool { return c.Type.Kind == operators.KindObject }

// doubtUnder returns the doubt about a join's input or, if that cannot run by itself, about the nearest node on the
// way down to its own input that can.
func (f *doubter) doubtUnder(n operators.Node) *doubt {
	for {
		if f.size[f.graph.Index(n)] <= mostMeasured {
			d := f.doubtOf(n)
			if d == nil || d.separable(f.graph) {
				return d
			}
		}
		inputs := n.Inputs()
		if len(inputs) != 1 {
			return nil
		}
		n = inputs[0]
	}
}

// doubtOf returns nil if a node's size is sure.
func (f *doubter) doubtOf(n operators.Node) *doubt {
	p := f.plan.planner
	rows := p.estimator.Of(n).Rows
	d := &doubt{plan: f.plan, node: n, low: rows.Low, rows: rows.Mid, high: rows.High}
	d.hinted = f.hinted[f.graph.Index(n)]
	if d.hinted {
		d.low, d.high = min(d.low, d.rows/hintError), max(d.high, d.rows*hintError)
	}
	d.low, d.high = max(d.low, 1), min(d.high, p.ceiling(n))
	if d.high < unsureSpread*d.low {
		return nil
	}
	return d
}

// ceiling returns the most rows that a node can have, whatever any hint says.
func (p *planner) ceiling(n operators.Node) float64 {
	switch n := n.(type) {
	case *operators.Scan:
		if p.statisticsOf(n.Table) != nil {
			return p.estimator.Of(withRows(n, 0)).Rows.High
		}
	case *operators.Values:
		return float64(len(n.Rows))
	case *operators.Filter, *operators.Project, *operators.Aggregate, *operators.Window, *operators.Sort,
		*operators.Limit, *operators.Sample:
		return p.ceiling(n.Inputs()[0])
	}
	return math.Inf(1)
}

// separable reports whether the plan computes the node as it stands, on one platform, and for the node alone. Only
// then does running it first neither add work nor compute a shared node twice.
func (d *doubt) separable(g *dag.Graph) bool {
	p, pl := d.plan.planner, d.plan.placement
	if !pl.Has(d.node) || operators.Ordered(d.node) || p.staysInEngine(d.node) {
		return false
	}
	d.platform, d.streams = pl.platformOf(d.node), true
	inside := operators.PostOrder(d.node)
	outside := func(n operators.Node) bool { return !slices.Contains(inside, n) }
	for _, n := range inside {
		if pl.platformOf(n) != d.platform || p.expands(d.platform, n) {
			return false
		}
		if n != d.node && slices.ContainsFunc(g.Consumers(n), outside) {
			return false
		}
		switch n := n.(type) {
		case *operators.Scan:
			once := n.Table.ReadsOnce()
			if p.probed[n.Table] || once && d.platform != 0 {
				return false
			}
			d.streams = d.streams && !once
		case *operators.Filter, *operators.Project:
		case *operators.Sample:
			d.streams = d.streams && n.Count == operators.NoLimit
		default:
			d.streams = false
		}
	}
	return true
}

// weigh finds what it would take to measure the node.
func (d *doubt) weigh(mostBytes float64) {
	p, pl := d.plan.planner, d.plan.placement
	site, load := p.sites[d.platform], p.loadOf(pl.Graph, d.node)
	d.cost = site.Nodes(operators.PostOrder(d.node)) + p.channels.Moves(load).Export(site)
	moves := slices.ContainsFunc(pl.Consumers(d.node), func(consumer operators.Node) bool {
		return isOutput(consumer) || pl.platformOf(consumer) != d.platform
	})
	d.holdable = (d.platform == 0 || moves) && 2*load.Rows*load.Width <= mostBytes
	d.delay = max(min(d.cost, d.plan.Cost-d.cost), 0)
	if moves && d.platform == 0 {
		d.delay = 0 // an engine starts only when its inputs are loaded
	}
}
