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
	advanced := c.sourcesOfNewRows(part.Roots...)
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
			for _, source := range apart.sourcesOfNewRows(write) {
				if slices.Contains(advanced, source) {
					return fmt.Errorf("%s: %s gives each new row only once, so %s would miss the rows of this run; "+
						"run the dataset %s too", write.Place, source, write.Target, dataset.Name)
				}
			}
		}
	}
	return nil
}

// sourcesOfNewRows names the sources under some roots that give only what is new since the last run.
func (c *Compilation) sourcesOfNewRows(roots ...operators.Node) []string {
	var names []string
	for _, n := range operators.Walk(operators.Children, roots...) {
		scan, ok := n.(*operators.Scan)
		if ok && givesOnlyNewRows(scan.Table) {
			names = append(names, scan.Table.String())
		}
	}
	return names
}
