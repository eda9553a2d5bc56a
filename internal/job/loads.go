package job

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job/incremental"
	"github.com/wayang/wayang/internal/job/merge"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Incremental returns those of some rows that are new since the last run.
func (c *Compilation) Incremental(rows sql.Relation, increment build.Increment) (sql.Relation, error) {
	if c.inLoop() {
		return rows, errors.New("an incremental step cannot be inside a loop; put it before")
	}
	return c.increments.Mark(rows, increment)
}

// findLoads reads the positions of the loads under some roots.
func (c *Compilation) findLoads(roots []operators.Node) (err error) {
	c.loads, err = incremental.Find(c.ctx, loadHost{c}, c.increments, roots, incremental.Options{
		FullRefresh: c.env.FullRefresh, Dry: c.purpose == toPlan, Moves: c.purpose == toCommit && !c.env.Peek,
		Memory: c.env.Memory,
	})
	return err
}

// planLoads plans the job over only the new rows, and gives its targets the positions to store.
func (c *Compilation) planLoads(roots []operators.Node) (*planned, error) {
	if err := c.checkReplacements(roots); err != nil {
		return nil, err
	}
	roots, err := c.withLoads(roots)
	if err != nil {
		return nil, err
	}
	p, err := c.optimize(roots)
	if err == nil && c.loads != nil {
		c.loads.Attach(c.ctx, limitedTables(p.plan))
		p.savesLoads = true
	}
	return p, err
}

// withLoads returns the roots over only the new rows, and with each merge as a plain write.
func (c *Compilation) withLoads(roots []operators.Node) ([]operators.Node, error) {
	err := c.findLoads(roots)
	if c.loads != nil && err == nil {
		// An earlier attempt's snapshots could lack rows that lie before the positions which this one finds.
		c.snapshots.Close(c.ctx)
		roots, err = c.loads.Advance(c.ctx)
	}
	if err != nil {
		return nil, err
	}
	roots = slices.Clone(roots)
	for i, root := range roots {
		write, ok := root.(*operators.Write)
		if !ok {
			continue
		}
		roots[i], err = c.plainWrite(write)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot write %s: %w", write.Place, write.Target, err)
		}
	}
	return roots, nil
}

// plainWrite returns a write that its target can carry out as it is.
func (c *Compilation) plainWrite(write *operators.Write) (*operators.Write, error) {
	target := write.Target
	cleared := c.loads.Clears(target)
	target.AddsColumns = c.merges(target) && (target.Mode.HasKey() || c.loads.Feeds(target))
	if !merge.Needed(target) && !cleared {
		return write, nil
	}
	if !c.merges(target) {
		return nil, fmt.Errorf("%s takes only plain writes", target.Platform)
	}
	var stored *operators.Table
	var err error
	if !cleared || target.Platform != platforms.Go {
		stored, err = loadHost{c}.Stored(write)
	}
	if merge.Needed(target) && err == nil {
		kept := stored
		if cleared {
			kept = nil
		}
		// The time is this attempt's, since a rival that it has waited for may have started after the run did.
		write, err = merge.Plan(c.ctx, sql.Binder{Catalog: c.catalog, Now: time.Now()}, write, kept)
	}
	if cleared && stored != nil && target.Mode != operators.Create {
		target.Mode, target.Key = operators.Replace, nil
	}
	if cleared {
		files.Clear(target)
	}
	return write, err
}

// merges reports whether a target's platform honours all that a target can say.
func (c *Compilation) merges(target *operators.Target) bool {
	_, is := c.platformNamed(target.Platform).(platforms.Merger)
	return is || target.Platform == platforms.Go
}

func (c *Compilation) platformNamed(name string) platforms.Platform {
	at := slices.Index(c.Platforms(), name)
	if at < 0 {
		return nil
	}
	return c.platforms[at]
}
