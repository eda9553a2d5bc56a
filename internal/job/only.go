package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/operators"
)

// checkOnly refuses to run a part of a pipeline if that would use up new rows which a skipped output needs too.
func (c *Compilation) checkOnly(part *yaml.Program, document *yaml.Document, path string, options yaml.Options) error {
	chosen := options.Only
	if len(chosen) == 0 {
		return nil
	}
	advanced := c.sourcesOfNewRows(true, part.Roots...)
	if len(advanced) == 0 {
		return nil
	}
	apart := c.env.Inspect(c.ctx)
	defer apart.Close()
	options.Only = nil
	whole, err := apart.compilePipeline(document, path, options)
	if err != nil {
		return err
	}
	for _, dataset := range whole.Datasets {
		if slices.ContainsFunc(chosen, func(name string) bool { return strings.EqualFold(name, dataset.Name) }) {
			continue
		}
		for _, root := range dataset.Roots {
			write, writes := root.(*operators.Write)
			if !writes {
				continue
			}
			_, keepsPosition, err := loadHost{apart}.State(write.Target)
			if err != nil {
				return err
			}
			for _, source := range apart.sourcesOfNewRows(!keepsPosition, write) {
				if slices.Contains(advanced, source) {
					return fmt.Errorf("%s: %s gives each new row only once, so %s would miss the rows of this run; "+
						"run the dataset %s too", write.Place, source, write.Target, dataset.Name)
				}
			}
		}
	}
	return nil
}

// sourcesOfNewRows names the queues under some roots, and if asked their incremental steps too. An output that keeps
// its own position of a step catches up when it next runs.
func (c *Compilation) sourcesOfNewRows(withSteps bool, roots ...operators.Node) []string {
	var names []string
	for _, n := range operators.Walk(operators.Children, roots...) {
		scan, ok := n.(*operators.Scan)
		if ok && givesOnlyNewRows(scan.Table) {
			names = append(names, scan.Table.String())
		}
		if step := c.increments.Of(n); step != nil && withSteps {
			names = append(names, step.Name)
		}
	}
	return names
}
