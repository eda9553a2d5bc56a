package job

import (
	"fmt"
	"time"

	"github.com/wayang/wayang/internal/base/memo"
	"github.com/wayang/wayang/internal/compute/digest"
	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/platforms"
)

// A query is bound afresh each time, and a kept plan is found by the graph that comes of that. So whatever gives a
// query its meaning is in the key without being listed: views, grants, parameters, now(), the time zone, the search
// path and the types of columns.

// estimateLifetime is how long a database's statistics are used, and a plan that rests on them. A database does not say
// when those change, and they never decide an answer.
const estimateLifetime = 5 * time.Second

// tableKey returns a text that stands for a table's columns and statistics, or "" if the table has none.
func tableKey(table *operators.Table) string {
	var contents any
	if source, isLake := table.Handle.(*lake.Source); isLake && source.IsWhole() {
		contents = []any{source.Table.Identity(), source.ID(), source.Version()}
	} else if stamp := files.Key(table); stamp != "" {
		contents = stamp
	} else if table.Platform != platforms.Go {
		contents = []any{table.Handle, time.Now().Truncate(estimateLifetime).Unix()}
	} else {
		return ""
	}
	return digest.Of(table.Platform, table.Schema, table.Name, table.Fields, contents)
}

// keptStatistics is an [optimizer.Options.Statistics].
func (c *Compilation) keptStatistics(catalog platforms.Catalog, table *operators.Table) (*platforms.Statistics, error) {
	if _, isLake := table.Handle.(*lake.Source); isLake { // which learns from its estimate what its footers can answer
		return catalog.Statistics(c.ctx, table)
	}
	return memo.Keep(c.ctx, "statistics", tableKey(table), func() (*platforms.Statistics, int64, error) {
		statistics, err := catalog.Statistics(c.ctx, table)
		const bytesOfAColumn, bytesOfAValue = 256, 64
		var bytes int
		for i := 0; statistics != nil && i < len(statistics.Columns); i++ {
			column := statistics.Columns[i]
			bytes += bytesOfAColumn + (bytesOfAValue+int(column.Width))*(len(column.Common)+len(column.Histogram))
		}
		return statistics, int64(bytes), err
	})
}

// planOrReuse optimizes a graph, unless the cache has the plan of an equal one. An EXPLAIN takes nothing from there.
func (c *Compilation) planOrReuse(roots []operators.Node, options optimizer.Options) (*optimizer.Plan, error) {
	if c.env.Kept == nil || c.purpose != toCommit || c.hasExplain {
		return optimizer.Optimize(c.ctx, roots, options)
	}
	options.Statistics = c.keptStatistics
	key, tables, size := c.planKey(roots, options)
	if key == "" {
		return optimizer.Optimize(c.ctx, roots, options)
	}
	template, err := memo.Keep(c.ctx, "plan", key, func() (*optimizer.Template, int64, error) {
		plan, err := optimizer.Optimize(c.ctx, roots, options)
		if err != nil {
			return nil, 0, err
		}
		checkpoint, err := plan.Checkpoint(c.ctx, executor.HeldBytes(c.env.Memory))
		if checkpoint != nil || err != nil {
			return nil, 0, err
		}
		const bytesOfAPlan, bytesPerByteOfKey = 4096, 8
		return plan.Template(tables), int64(bytesOfAPlan + bytesPerByteOfKey*size), nil
	})
	if err != nil {
		return nil, err
	}
	if template == nil {
		return optimizer.Optimize(c.ctx, roots, options)
	}
	for _, table := range tables {
		if source, isLake := table.Handle.(*lake.Source); isLake {
			_, _ = source.Statistics(c.ctx) // as planning would have; a failure is the scan's to report
		}
	}
	return template.Plan(roots[0].(*operators.Output), tables, options), nil
}

// planKey returns the key of a query's plan, with its tables and a measure of its size. A job has none if it is more
// than a query, calls a Go function, or reads a table that has no key.
func (c *Compilation) planKey(
	roots []operators.Node, options optimizer.Options,
) (key string, tables []*operators.Table, size int) {
	if len(roots) != 1 || options.Seen != nil || options.Resident != nil || c.env.Reasons {
		return "", nil, 0
	}
	output, isQuery := roots[0].(*operators.Output)
	if !isQuery {
		return "", nil, 0
	}
	choices := []any{options.On, options.NoRewrites, options.NoCheckpoints}
	if options.Costs != nil || options.Model != nil {
		choices = append(choices, fmt.Sprintf("%#v %#v", options.Costs, options.Model))
	}
	for _, platform := range options.Platforms {
		choices = append(choices, platform.Profile().Name)
	}
	identify := func(table *operators.Table) string {
		tables = append(tables, table)
		return tableKey(table)
	}
	key, size = digest.OfGraph(identify, choices, output.Meta, output.Cols, output.Input)
	return key, tables, size
}
