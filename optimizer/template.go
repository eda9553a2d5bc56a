package optimizer

import (
	"slices"

	"github.com/wayang/wayang/operators"
)

// Template is the stages of a plan, without the tables, the sink and the platforms of its job. Any number of jobs can
// use it at once, provided that each has the same graph and the same options.
type Template struct {
	stages []*Stage
	cost   float64
	tables []*operators.Table // that stand in for the job's
}

// Template returns the template of a plan that has one output, needs no checkpoint, and reads the given tables. It
// returns nil for a plan that reads another table, or has a loop.
func (plan *Plan) Template(tables []*operators.Table) *Template {
	for _, stage := range plan.Stages {
		for _, n := range operators.PostOrder(stage.Root) {
			_, isLoop := n.(*operators.Loop)
			scan, isScan := n.(*operators.Scan)
			if isLoop || isScan && !slices.Contains(tables, scan.Table) {
				return nil
			}
		}
	}
	t := &Template{cost: plan.Cost}
	for _, table := range tables {
		t.tables = append(t.tables, &operators.Table{Fields: table.Fields})
	}
	t.stages = copyStages(plan.Stages, tables, t.tables, nil)
	return t
}

// Plan returns the plan of another job. Its tables are in the order in which [Plan.Template] had the first job's.
func (t *Template) Plan(output *operators.Output, tables []*operators.Table, options Options) *Plan {
	stages := copyStages(t.stages, t.tables, tables, output.Handle)
	for _, stage := range stages {
		stage.Platform = options.Platforms[stage.platform]
	}
	return &Plan{Stages: stages, Cost: t.cost, written: []operators.Node{output}, options: options}
}

// copyStages returns stages that read other tables, hand their rows to another sink, and have no platform yet.
func copyStages(stages []*Stage, from, to []*operators.Table, sink any) []*Stage {
	copies := make([]*Stage, len(stages))
	for i, stage := range stages {
		copied := *stage
		copied.Platform, copied.Subgraph, copied.Sources, copied.Outputs = nil, nil, nil, nil
		copied.Rows = make(map[operators.Node]float64, len(stage.Rows))
		copied.Root = operators.Transform([]operators.Node{stage.Root}, func(original, n operators.Node) operators.Node {
			if scan, ok := n.(*operators.Scan); ok {
				other := *scan
				other.Table = to[slices.Index(from, scan.Table)]
				n = &other
			}
			copied.Rows[n] = stage.Rows[original]
			return n
		})[0]
		for _, source := range stage.Sources {
			copied.Sources = append(copied.Sources, copies[slices.Index(stages, source)])
		}
		for _, output := range stage.Outputs {
			other := &operators.Output{Meta: output.Meta, Input: copied.Root, Cols: output.Cols, Handle: sink}
			copied.Outputs = append(copied.Outputs, other)
		}
		copies[i] = &copied
	}
	return copies
}
