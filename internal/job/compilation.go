package job

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/compute/govalue"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/incremental"
	"github.com/wayang/wayang/internal/job/pgcatalog"
	"github.com/wayang/wayang/internal/job/scramble"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Compilation turns recipes into a graph, for one attempt at one job. It is not safe for concurrent use.
type Compilation struct {
	*run
	catalog           *catalog.Catalog
	system            *pgcatalog.System
	platforms         []platforms.Platform
	functions         map[string]*operators.GoFunction
	connectors        map[string]platforms.Connector // by URL scheme, made at first use
	hasExplain        bool                           // the job has an EXPLAIN statement, even one that could not be bound
	bound             bool                           // the job's recipes have compiled
	replacedByDefault map[*operators.Target]bool     // the files that a write replaces without saying so
	origins           map[*operators.Table]origin
	library           *scramble.Library // nil until first use

	// These serve the search for the columns of targets that do not exist yet.
	mayWrite bool
	targets  []string // their paths and names
	missed   []*absence
	standIns map[*operators.Table]*absence
	shapes   [][]operators.Field

	asCompiled
	datasets []yaml.Dataset // of the job's pipelines
	topics   []*operators.Target

	relations  map[*Recipe]compiled
	placed     build.Placed
	loops      []*openLoop // the outermost first
	reading    loopSet     // the loops whose states the step being compiled has read
	depth      int         // the steps being compiled, each waiting for the next
	caches     map[*Cache]sql.Relation
	extraRoots []operators.Node // the outputs that steps add: assertions, and those that fill caches
	explains   []*explanation   // the EXPLAIN statements that have not run yet
	increments incremental.Steps
	loads      *incremental.Loads // nil until the graph is complete
	finishers  []func() error     // called after the job has succeeded
}

func (r *run) newCompilation() *Compilation {
	c := &Compilation{
		run: r, replacedByDefault: map[*operators.Target]bool{},
		relations: map[*Recipe]compiled{}, placed: build.Placed{},
		caches:     map[*Cache]sql.Relation{},
		origins:    map[*operators.Table]origin{},
		increments: incremental.Steps{}, standIns: map[*operators.Table]*absence{},
	}
	c.catalog = c.newCatalog()
	if r.env.grants != nil {
		c.catalog = c.catalog.Restricted(r.env.grants, r.seal)
	}
	r.env.mu.RLock()
	defer r.env.mu.RUnlock()
	c.functions = r.env.functions
	for _, platform := range r.env.platforms {
		c.use(platform)
	}
	return c
}

// Inspect returns a compilation that belongs to no job, for looking up tables and columns. The caller closes it.
func (e *Environment) Inspect(ctx context.Context) *Compilation {
	return e.newRun(ctx).newCompilation()
}

// Close ends a compilation that [Environment.Inspect] returned.
func (c *Compilation) Close() {
	c.endAttempt()
	c.close()
}

func (c *Compilation) use(platform platforms.Platform) {
	if tables, ok := platform.(platforms.Catalog); ok && len(c.platforms) > 0 {
		c.catalog.Add(catalog.HolderOf(platform.Profile().Name, withoutScrambles{tables}))
	}
	c.useLakeCatalog(platform)
	c.platforms = append(c.platforms, platform)
}

// Context returns the job's context.
func (c *Compilation) Context() context.Context { return c.ctx }

// Catalog returns the tables as this attempt sees them.
func (c *Compilation) Catalog() *catalog.Catalog { return c.catalog }

// Table implements [compiler.Catalog].
func (c *Compilation) Table(ctx context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	return c.catalog.Table(ctx, name)
}

// Binder returns a binder for SQL whose parameters have the given Go values.
func (c *Compilation) Binder(params map[string]any) (*sql.Binder, error) {
	if c.env.badGrant != nil {
		return nil, fmt.Errorf("a grant: %w", c.env.badGrant)
	}
	zone, err := c.timeZone()
	if err != nil {
		return nil, err
	}
	binder := &sql.Binder{
		Catalog: withStandIns{c.catalog.Searching(c.env.SearchPath), c}, Params: map[string]*operators.Literal{},
		Paths: c.paths(), Functions: c.functions, Now: c.now, TimeZone: zone, InfiniteTimes: c.infiniteTimes,
		System: c.system,
	}
	if binder.Paths != nil {
		binder.Rows = c.rowsOf
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		literal, err := govalue.Literal(params[name])
		if err != nil {
			return nil, fmt.Errorf("parameter %s: %w", name, err)
		}
		binder.Params[name] = literal
	}
	return binder, nil
}
