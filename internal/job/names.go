package job

import (
	"cmp"
	"slices"

	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/optimizer/explain"
)

// datasetNames finds the dataset that a node of a plan comes from. Rewriting replaces the nodes, but keeps their
// places and their targets.
type datasetNames struct {
	ofPlace  map[string]string // empty for a place in a template that several datasets use
	ofTarget map[string]string
}

func namesOf(datasets []yaml.Dataset) datasetNames {
	names, seen := datasetNames{map[string]string{}, map[string]string{}}, map[operators.Node]bool{}
	unseen := func(n operators.Node) []operators.Node {
		return slices.DeleteFunc(operators.Children(n), func(child operators.Node) bool { return seen[child] })
	}
	for _, dataset := range datasets {
		for _, n := range operators.Walk(unseen, append(slices.Clip(dataset.Roots), dataset.Rows.Node)...) {
			seen[n] = true
			place := n.Notes().Place
			other, taken := names.ofPlace[place]
			names.ofPlace[place] = dataset.Name
			if place == "" || taken && other != dataset.Name {
				names.ofPlace[place] = ""
			}
			if write, ok := n.(*operators.Write); ok {
				names.ofTarget[write.Target.String()] = dataset.Name
			}
		}
	}
	return names
}

// describe adds to a stage's description the dataset that it computes, and what its outputs are for.
func (names datasetNames) describe(stage *optimizer.Stage, described *explain.Stage) {
	described.Dataset = names.ofTarget[described.Target]
	for _, output := range stage.Outputs {
		switch sink := output.Handle.(type) {
		case *checkSink:
			for _, f := range sink.findings {
				described.Dataset, described.Checks = f.of.Dataset, append(described.Checks, f.Text)
			}
		case *rowCount:
			described.Dataset = sink.dataset
		default:
			described.Dataset, described.Output = cmp.Or(described.Dataset, names.ofPlace[output.Place]), true
		}
	}
	if len(names.ofPlace) == 0 {
		return
	}
	for _, n := range slices.Backward(operators.PostOrder(stage.Root)) {
		described.Dataset = cmp.Or(described.Dataset, names.ofPlace[n.Notes().Place])
	}
}
