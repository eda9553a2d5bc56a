package optimizer

import (
	"context"
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/internal/estimate"
	"github.com/wayang/wayang/platforms"
)

// Plan is a job cut into stages. Its methods, and those of the plans that come of it, must not be called concurrently.
type Plan struct {
	Stages []*Stage // each after those that it reads
	Cost   float64  // in the unit of the cost model

	planner   *planner
	written   []operators.Node // the graph as it was given
	rewritten []operators.Node // and as it was before reducing
	placement *placement
	options   Options // only of a plan that comes of a [Template], and so has no planner
}

// Stage is a maximal piece of the graph on one platform, with one root.
type Stage struct {
	platforms.Stage
	Platform platforms.Platform
	Sources  []*Stage            // what feeds each of Inputs, with the same columns in the same order
	Outputs  []*operators.Output // the outputs that take the root's rows
	Estimate Estimate            // of the root's rows
	Bytes    float64             // of the root's rows
	Cost     float64             // of the operators and of moving their result, without the platform's start-up
	// Subgraph gives the same rows as the root, with the work of the stages before it in place of placeholders.
	Subgraph operators.Node

	platform int
}

// Estimate is a number of rows: the value that was costed, and an interval with the chance that it holds the truth.
type Estimate = estimate.Interval

// Without plans the job again, for when a platform turns out to be down. It fails if the job needs that platform.
func (plan *Plan) Without(ctx context.Context, platform string) (*Plan, error) {
	p := plan.planner
	if p == nil && plan.written != nil {
		p = &planner{Options: plan.options, knowledge: newKnowledge()}
	}
	if p == nil || platform == p.On {
		return nil, fmt.Errorf("the job must run on %s", platform)
	}
	p.down[platform] = true
	return p.optimize(ctx, plan.written, p.Options)
}
