package job

import (
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// SamplesOfName returns a table and its samples.
func (c *Compilation) SamplesOfName(name string) (*operators.Table, sample.Offer, error) {
	table, err := c.scrambled(name)
	if err != nil {
		return nil, sample.Offer{}, err
	}
	offer, err := c.samplesOf(table)
	return table, offer, err
}

// RunAhead runs a graph.
func (c *Compilation) RunAhead(rows operators.Projection, emit platforms.Emit) error {
	return loadHost{c}.Query(rows, emit)
}
