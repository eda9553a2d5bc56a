package optimizer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/cost"
	"github.com/wayang/wayang/optimizer/internal/enumerate"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/optimizer/internal/fuse"
	"github.com/wayang/wayang/optimizer/internal/interrupt"
	"github.com/wayang/wayang/optimizer/internal/joinorder"
	"github.com/wayang/wayang/optimizer/internal/rewrite"
	"github.com/wayang/wayang/platforms"
)

// Options says where a job may run, and how to choose.
type Options struct {
	// Platforms are the candidates. The first is the one in this process.
	Platforms []platforms.Platform
	// On, if set, names the platform that runs every operator that it accepts and that is not pinned elsewhere.
	On string
	// Costs replaces some of the cost parameters of the named platforms.
	Costs map[string]platforms.Costs
	// Model prices work. It is [platforms.TimeModel] if nil.
	Model platforms.CostModel
	// NoRewrites runs the graph as written, as far as a platform can. The answer is the same.
	NoRewrites bool
	// NoCheckpoints keeps the first plan, however unsure its estimates are.
	NoCheckpoints bool
	// Seen, if not nil, gives the rows that a node had in an earlier run, which replace any estimate that is not exact.
	Seen func(operators.Node) (rows float64, ok bool)
	// Resident, if not nil, reports whether a table's rows must stay on its platform.
	Resident func(*operators.Table) (bool, error)
	// Statistics, if not nil, is called in place of the catalog's own method.
	Statistics func(platforms.Catalog, *operators.Table) (*platforms.Statistics, error)
}

// knowledge is what all plans of one job share.
type knowledge struct {
	statistics map[*operators.Table]*platforms.Statistics
	verdicts   map[question]error // what Accepts says
	widths     [enumerate.MaxPlatforms]widthLimit
	types      map[operators.Node][]operators.Column // see [planner.oneOfEachType]
	down       map[string]bool                       // by the platform's name
	probed     map[*operators.Table]bool             // read by a checkpoint that did not reach the end
	resident   map[*operators.Table]bool
	checks     int // the checkpoints so far
}

// planner holds the state of the search for one plan.
type planner struct {
	Options
	*knowledge
	ctx       context.Context
	estimator *estimate.Estimator
	sites     []*cost.Site // one for each of Platforms
	channels  *cost.Channels
	forced    int // the position of On, or -1
	inflated  map[operators.Node][]enumerate.Alternative
	pieces    map[operators.Node][]operators.Node // of each composite that some platform has declined
	work      int                                 // so far; see mostWork
	origins   map[operators.Node]operators.Node   // for a node that reducing has rebuilt, the one with the same rows
	twins     map[operators.Node]operators.Node   // for a node that was only given other inputs, the node that it was
	residents map[operators.Node]*operators.Table // see [planner.residentIn]
}

// Optimize plans the graph under the given [operators.Output] and [operators.Write] nodes. It stops as soon as ctx ends.
func Optimize(ctx context.Context, roots []operators.Node, options Options) (*Plan, error) {
	known := newKnowledge()
	plan, err := known.optimize(ctx, roots, options)
	if err == nil && plan.measureLinks(ctx) {
		return known.optimize(ctx, roots, options)
	}
	return plan, err
}

func newKnowledge() *knowledge {
	return &knowledge{
		statistics: map[*operators.Table]*platforms.Statistics{}, verdicts: map[question]error{},
		types: map[operators.Node][]operators.Column{},
		down:  map[string]bool{}, probed: map[*operators.Table]bool{}, resident: map[*operators.Table]bool{},
	}
}

func (k *knowledge) optimize(ctx context.Context, roots []operators.Node, options Options) (*Plan, error) {
	plan, err := interrupt.Run(ctx, func() (*Plan, error) {
		p, err := k.newPlanner(ctx, options)
		if err != nil {
			return nil, err
		}
		return p.plan(roots)
	})
	if errors.Is(err, ErrResident) && !options.NoRewrites {
		// A rewrite may have moved work that the resident platform declines to where it sees resident rows.
		options.NoRewrites = true
		if written, err := k.optimize(ctx, roots, options); err == nil {
			return written, nil
		}
	}
	return plan, err
}

func (k *knowledge) newPlanner(ctx context.Context, options Options) (*planner, error) {
	if count := len(options.Platforms); count == 0 || count > enumerate.MaxPlatforms {
		return nil, fmt.Errorf("a job needs from 1 to %d platforms, not %d", enumerate.MaxPlatforms, count)
	}
	p := &planner{
		Options: options, knowledge: k, ctx: ctx, forced: -1,
		inflated: map[operators.Node][]enumerate.Alternative{}, pieces: map[operators.Node][]operators.Node{},
		origins: map[operators.Node]operators.Node{}, twins: map[operators.Node]operators.Node{},
		residents: map[operators.Node]*operators.Table{},
	}
	p.estimator = estimate.New(ctx, p.statisticsOf)
	p.estimator.Seen = options.Seen
	model := options.Model
	if model == nil {
		model = platforms.TimeModel{}
	}
	for _, platform := range options.Platforms {
		profile := platform.Profile()
		profile.Costs = profile.Costs.With(options.Costs[profile.Name])
		p.sites = append(p.sites, cost.NewSite(profile, model, p.estimator))
	}
	p.channels = cost.NewChannels(p.sites)
	var err error
	if options.On != "" {
		p.forced, err = p.find(options.On)
	}
	return p, err
}

// continueUnder replaces the context, for a later call that goes on with the same plan.
func (p *planner) continueUnder(ctx context.Context) {
	p.ctx = ctx
	p.estimator.InterruptBy(ctx)
}

func (p *planner) plan(written []operators.Node) (*Plan, error) {
	rewritten, err := p.rewrite(written)
	if err != nil {
		return nil, err
	}
	rewritten = p.splitAverages(rewritten)
	best, err := p.search(rewritten)
	if err != nil {
		return nil, err
	}
	plan, err := p.cut(best)
	if err != nil {
		return nil, err
	}
	plan.planner, plan.written, plan.rewritten, plan.placement = p, written, rewritten, best
	return plan, nil
}

// search finds the cheapest way to run a rewritten graph.
func (p *planner) search(roots []operators.Node) (*placement, error) {
	if err := p.traceResidents(roots); err != nil {
		return nil, err
	}
	best, err := p.place(roots)
	if err != nil || p.NoRewrites {
		return best, err
	}
	return p.reduce(best), nil
}

func (p *planner) names() []string {
	return lo.Map(p.sites, func(site *cost.Site, _ int) string { return site.Name })
}

// find returns the position of the named platform.
func (p *planner) find(name string) (int, error) {
	if i := slices.IndexFunc(p.sites, func(site *cost.Site) bool { return site.Name == name }); i >= 0 {
		return i, nil
	}
	return -1, fmt.Errorf("no platform is named %q%s", name, suggest.Hint(name, p.names()))
}

// statisticsOf asks for each table's statistics once. They never change an answer, so a failure only makes the
// estimates guesses; whatever caused it will be reported when the table is read.
func (p *planner) statisticsOf(table *operators.Table) *platforms.Statistics {
	statistics, asked := p.statistics[table]
	if asked {
		return statistics
	}
	if i, err := p.find(table.Platform); err == nil {
		catalog, hasTables := p.Platforms[i].(platforms.Catalog)
		if hasTables && p.Statistics != nil {
			statistics, _ = p.Statistics(catalog, table)
		} else if hasTables {
			statistics, _ = catalog.Statistics(p.ctx, table)
		}
	}
	p.statistics[table] = statistics
	return statistics
}

func (p *planner) rewrite(roots []operators.Node) ([]operators.Node, error) {
	if p.NoRewrites {
		return rewrite.Lower(p.ctx, roots)
	}
	roots, err := rewrite.Apply(p.ctx, roots)
	if err != nil {
		return nil, err
	}
	roots = fuse.Apply(p.ctx, roots, p.estimator, p.sites[0].Name)
	orderer := joinorder.Orderer{Estimator: p.estimator, Sites: p.sites, Channels: p.channels}
	if p.forced >= 0 {
		orderer.Forced = p.sites[p.forced]
	}
	return rewrite.Tidy(p.ctx, orderer.Apply(p.ctx, roots)), nil
}
