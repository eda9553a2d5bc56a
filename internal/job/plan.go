package job

import (
	"time"

	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/job/history"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/optimizer/explain"
)

// planned is a job that is ready to run.
type planned struct {
	*Compilation
	plan       *optimizer.Plan
	written    []operators.Node // the graph before it was optimized
	checks     *checks
	sampling   []explain.Sampling // one for each error bound
	planning   time.Duration
	rates      map[string]history.Rates // by platform, if the job learns from a history
	peek       bool                     // whether queues stay as they were
	savesLoads bool                     // it is the job's own plan, and not that of an EXPLAIN in it
	execution  *executor.Execution      // nil until it runs
	names      datasetNames
	commits    executor.Commits
}

func (c *Compilation) optimize(roots []operators.Node) (*planned, error) {
	if err := checkTargets(roots); err != nil {
		return nil, err
	}
	written := roots
	roots, sampling, err := c.approximate(roots)
	if err != nil {
		return nil, err
	}
	roots, err = c.inTimeZone(roots)
	if err != nil {
		return nil, err
	}
	if c.sealed.Load() {
		roots = placeBarriers(roots)
	}
	resident, err := c.residents()
	if err != nil {
		return nil, err
	}
	options, start := c.env.Planning, time.Now()
	options.Platforms, options.Resident = c.shownEngines(), resident
	rates, err := c.recall(&options)
	if err != nil {
		return nil, err
	}
	checks := new(checks)
	plan, err := c.planWithCounts(checks.connect(roots), options)
	if err != nil {
		return nil, err
	}
	c.narrowSystemTables(roots, plan)
	peek := c.env.Peek || c.purpose == toTry
	return &planned{
		Compilation: c, plan: plan, checks: checks, names: namesOf(c.datasets), planning: time.Since(start),
		written: written, sampling: sampling, rates: rates, peek: peek,
	}, nil
}
