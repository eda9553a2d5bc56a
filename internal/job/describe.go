package job

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/job/planview"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/optimizer/explain"
	"github.com/wayang/wayang/platforms"
)

// latest returns the plan, as any checkpoints have changed it.
func (p *planned) latest() *optimizer.Plan {
	if p.execution == nil {
		return p.plan
	}
	return p.execution.Plan()
}

// describe returns the stages that have run, or else those that would.
func (p *planned) describe() (*explain.Plan, error) {
	if p.sealed.Load() {
		return p.describeSealed(), nil
	}
	var stages []executor.Progress
	if p.execution != nil {
		stages = p.execution.Progress()
	} else {
		for _, stage := range p.plan.Stages {
			stages = append(stages, executor.Progress{Stage: stage})
		}
	}
	plan := &explain.Plan{Objective: objectiveOf(p.env.Planning.Model), Cost: p.latest().Cost, Planning: p.planning}
	plan.Sampling = p.sampling
	ids := numberStages(stages)
	for _, progress := range stages {
		stage, err := describeStage(progress, ids)
		if err = cmp.Or(err, p.interrupted()); err != nil {
			return nil, err
		}
		p.names.describe(progress.Stage, &stage)
		if p.execution != nil {
			stage.Actual = &explain.Actual{
				Rows: progress.Rows, Bytes: progress.Bytes, Elapsed: progress.Elapsed, Done: progress.Done,
			}
		}
		plan.Stages = append(plan.Stages, stage)
	}
	return plan, nil
}

func objectiveOf(model platforms.CostModel) string {
	switch model.(type) {
	case nil, platforms.TimeModel:
		return "time"
	case platforms.MoneyModel:
		return "money"
	case platforms.EnergyModel:
		return "energy"
	default:
		return "custom"
	}
}

// interrupted returns the error of a job that was cancelled before it ran. A job that has run is described anyway.
func (p *planned) interrupted() error {
	if p.execution != nil {
		return nil
	}
	return p.ctx.Err()
}

// stageIDs numbers the stages from 1.
type stageIDs struct {
	ofStage map[*optimizer.Stage]int
	ofTable map[*operators.Table]int // for the table that holds the rows of a checkpoint
}

func numberStages(stages []executor.Progress) stageIDs {
	ids := stageIDs{map[*optimizer.Stage]int{}, map[*operators.Table]int{}}
	for i, progress := range stages {
		ids.ofStage[progress.Stage], ids.ofTable[progress.Table] = i+1, i+1
	}
	return ids
}

func describeStage(progress executor.Progress, ids stageIDs) (explain.Stage, error) {
	stage := progress.Stage
	profile, rows := stage.Platform.Profile(), stage.Estimate
	statement, err := stage.Platform.Describe(&stage.Stage)
	described := explain.Stage{
		ID: ids.ofStage[stage], Platform: profile.Name, Engine: profile.Engine, Statement: statement,
		Inputs: []int{}, Columns: []string{}, Checkpoint: progress.Table != nil,
		Estimate: explain.Estimate{
			Rows: math.Round(rows.Mid), LowRows: math.Floor(rows.Low), HighRows: math.Ceil(rows.High),
			Confidence: rows.Confidence, Bytes: math.Round(stage.Bytes), Cost: stage.Cost,
		},
	}
	sources := map[operators.Node]int{}
	for i, source := range stage.Sources {
		described.Inputs = append(described.Inputs, ids.ofStage[source])
		sources[stage.Inputs[i]] = ids.ofStage[source]
	}
	for _, c := range stage.Root.Columns() {
		described.Columns = append(described.Columns, c.Name)
	}
	if write, ok := stage.Root.(*operators.Write); ok {
		described.Target = write.Target.String()
	}
	described.Operators = operators.ExplainWith(func(n operators.Node) string {
		if id, isInput := sources[n]; isInput {
			return fmt.Sprintf(" from stage %d", id)
		}
		if scan, ok := n.(*operators.Scan); ok {
			id := ids.ofTable[scan.Table]
			if id > 0 && !slices.Contains(described.Inputs, id) {
				described.Inputs = append(described.Inputs, id)
			}
		}
		return fmt.Sprintf("  (%s)", planview.Count(stage.Rows[n], "row"))
	}, stage.Root)
	return described, err
}

func (p *planned) explain() (*explain.Plan, error) {
	if p.env.Reasons {
		return p.explainFully()
	}
	return p.describe()
}

// explainFully adds to the plan why it was chosen.
func (p *planned) explainFully() (*explain.Plan, error) {
	plan, err := p.describe()
	if err != nil || plan.Withheld {
		return plan, err
	}
	chosen := p.latest()
	for _, other := range chosen.Alternatives(p.ctx) {
		plan.Alternatives = append(plan.Alternatives, describeAlternative(other))
	}
	if err := p.interrupted(); err != nil {
		return nil, err
	}
	for _, o := range chosen.Obstacles() {
		plan.Obstacles = append(plan.Obstacles, explain.Obstacle{
			Operator: operators.Describe(o.Node), Place: o.Node.Notes().Place, Platform: o.Platform, Reason: o.Reason,
		})
	}
	if p.execution != nil {
		return plan, nil
	}
	checkpoint, err := chosen.Checkpoint(p.ctx, executor.HeldBytes(p.env.Memory))
	if checkpoint != nil {
		plan.Measures = operators.Explain(checkpoint.Stage.Root)
	}
	return plan, err
}

func describeAlternative(other optimizer.Alternative) explain.Alternative {
	described := explain.Alternative{Choice: other.Choice, Cost: other.Cost}
	for _, stage := range other.Stages {
		described.Platforms = append(described.Platforms, stage.Platform.Profile().Name)
		for _, source := range stage.Sources {
			described.Bytes += math.Round(source.Bytes)
		}
	}
	return described
}
