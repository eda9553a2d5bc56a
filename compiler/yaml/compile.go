package yaml

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/internal/joined"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/base/location"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// Environment is what a pipeline reads and writes. Its errors need no position.
type Environment interface {
	compiler.Catalog
	// AddPlatform registers a platform. A relative path in the URL is relative to dir.
	AddPlatform(name, url, dir string) error
	// Platforms returns the names that a step can be pinned to.
	Platforms() []string
	// Read describes a file, a folder, a glob or a URL.
	Read(ctx context.Context, path string, options operators.ReadOptions) (*operators.Table, error)
	// FileTarget describes a file or a URL to write, without touching it.
	FileTarget(path string, options operators.WriteOptions) (*operators.Target, error)
	// TableTarget describes a table to write, without touching it. Only the mode, key and partitions are set.
	TableTarget(ctx context.Context, name []compiler.Identifier, options operators.WriteOptions) (*operators.Target, error)
}

// Options are the settings of one run.
type Options struct {
	Dir       string                      // what the pipeline's paths are relative to
	Set       map[string]string           // values for its params
	LookupEnv func(string) (string, bool) // for ${env.NAME}; if nil, no variable is set
	// Only names the datasets whose outputs are wanted; by default all. Those that they read keep only their checks.
	Only []string
	// Test names one of [Document.Tests]. The program then reads nothing but that test's fixtures, and writes nothing.
	Test string
	// Binder binds the pipeline's SQL, once params and datasets have been added to a copy. Its catalog is by default
	// the environment.
	Binder sql.Binder
}

// Program is a compiled pipeline.
type Program struct {
	// Roots are the graph's Write and Output nodes, in the order of the file. The Handle of an Output is a [*Print] or
	// a [*build.Assertion].
	Roots    []operators.Node
	Datasets []Dataset // those that were compiled, each after those that it reads

	// These are set for a test.
	Expected []Expectation
	Fails    compiler.Source // a part of the error that a check must give, or else empty
}

// Dataset is a compiled dataset.
type Dataset struct {
	Name  string
	Rows  operators.Projection // after its last step
	Roots []operators.Node
}

// Compile looks up the pipeline's tables and files, and builds its graph.
func (d *Document) Compile(ctx context.Context, env Environment, options Options) (*Program, error) {
	c := &compilation{
		ctx: ctx, env: env, options: options, document: d, binder: options.Binder, errs: slices.Clone(d.errs),
		datasets: map[string]*dataset{}, placed: build.Placed{}, written: map[[3]string]*tree.Node{},
		outputs: map[string]sql.Relation{},
	}
	if err := guard.Func(func() error { c.run(); return nil })(); err != nil {
		c.report(d.root.Errorf("%w", err))
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(c.errs) > 0 {
		return nil, joinInOrder(c.errs, c.secrets...)
	}
	return &c.program, nil
}

// compilation is the state of one call of Compile.
type compilation struct {
	ctx      context.Context
	env      Environment
	options  Options
	document *Document
	binder   sql.Binder
	test     *test // nil unless a test is being compiled
	program  Program

	scope                 // of the step under way
	top             scope // of a step that is in no template
	failedPlatforms []string
	datasets        map[string]*dataset      // by name in lower case
	underWay        []*dataset               // each reads the next
	placed          build.Placed             // the nodes of finished steps
	written         map[[3]string]*tree.Node // the step that writes each target
	outputs         map[string]sql.Relation  // the rows for each target, by its name as it is written
	stepsCompiled   int
	analysis        operators.Analysis

	errs    []error
	secrets []string
}

type dataset struct {
	name   string
	steps  steps
	dir    string // of the file that declares it
	wanted bool   // whether its outputs are
	begun  bool
	done   bool
	rows   sql.Relation
	err    error // errReported, if the columns are unknown
	roots  []operators.Node
}

func (c *compilation) run() {
	if c.options.Test != "" {
		c.enterTest()
	}
	if c.binder.Catalog == nil {
		c.binder.Catalog = c.env
	}
	if c.binder.Now.IsZero() {
		c.binder.Now = time.Now()
	}
	c.binder.Catalog = catalog{c.binder.Catalog, c}
	c.bindParams()
	if c.test == nil {
		c.addPlatforms()
	}
	declared := c.declareDatasets()
	for _, d := range declared {
		if d.wanted {
			c.compileDataset(d)
		}
	}
	for _, d := range declared {
		c.program.Roots = append(c.program.Roots, d.roots...)
	}
	switch {
	case c.test != nil:
		c.expect()
	case len(c.errs) > 0 || len(c.program.Roots) > 0:
	case len(c.options.Only) > 0:
		c.report(keyOr(c.document.root, "datasets").Errorf("the chosen datasets have no output and no check"))
	default:
		c.report(keyOr(c.document.root, "datasets").Errorf(
			"the pipeline has no effect: add a write, write_table, print or assert step"))
	}
}

// declareDatasets returns the datasets in the order of the file.
func (c *compilation) declareDatasets() []*dataset {
	var declared []*dataset
	for _, e := range c.document.pipeline.Datasets {
		d := &dataset{name: e.key.Text, steps: e.value, dir: c.dirOf(e.key), wanted: len(c.options.Only) == 0}
		declared, c.datasets[strings.ToLower(d.name)] = append(declared, d), d
	}
	for _, name := range c.options.Only {
		d := c.datasets[strings.ToLower(name)]
		if d == nil {
			c.report(keyOr(c.document.root, "datasets").Errorf("cannot run only %q: the pipeline has no such dataset%s",
				name, suggest.Hint(name, c.document.pipeline.Datasets.names())))
			continue
		}
		d.wanted = true
	}
	return declared
}

// report records errors, which have their positions.
func (c *compilation) report(err error) {
	for _, err := range joined.Split(err) {
		if !errors.Is(err, errReported) {
			c.errs = append(c.errs, withRemark(err, c.via()))
		}
	}
}

func (c *compilation) addPlatforms() {
	for _, platform := range c.document.pipeline.Platforms {
		if err := c.addPlatform(platform.key.Text, platform.value); err != nil {
			c.report(err)
			c.failedPlatforms = append(c.failedPlatforms, platform.key.Text)
		}
	}
}

func (c *compilation) addPlatform(name string, written text) error {
	url, err := c.address(written)
	switch {
	case err == nil:
		return placeAt(written.Node, c.env.AddPlatform(name, url, c.dirOf(written.Node)))
	case slices.Contains(c.env.Platforms(), name):
		return nil // the run has brought its own, so the URL's variables need not be set
	default:
		return err
	}
}

// placeAt gives an error of the environment's a place in the pipeline.
func placeAt(n *tree.Node, err error) error {
	if err == nil {
		return nil
	}
	return n.Errorf("%w", err)
}

// Shorter passwords are hidden only inside URLs, as hiding them everywhere would garble a message.
const shortestSecret = 4

// address expands a path or a URL, and remembers its passwords.
func (c *compilation) address(written text) (string, error) {
	expanded, err := c.expand(written.Original().Source())
	if err != nil {
		return "", err
	}
	for _, secret := range redact.Secrets(expanded) {
		if secret.End-secret.Start >= shortestSecret {
			c.secrets = append(c.secrets, expanded[secret.Start:secret.End])
		}
	}
	if written.Style == tree.Block {
		expanded = strings.TrimSpace(expanded)
	}
	if strings.ContainsFunc(expanded, unicode.IsControl) {
		return "", written.Errorf(`this holds a tab or a line break; in double quotes, write \ as \\`)
	}
	return expanded, nil
}

// path returns a URL as it is, and a path as seen from the folder of the dataset's file.
func (c *compilation) path(written text) (string, error) {
	path, err := c.address(written)
	return location.Path(c.dir, path), err
}

func (c *compilation) compileDataset(d *dataset) {
	if d.done {
		return
	}
	c.underWay, d.begun = append(c.underWay, d), true
	reader := c.scope
	c.scope = c.top
	c.dir = d.dir
	chain := c.newChain(d)
	chain.run(d.steps)
	c.scope, c.underWay = reader, c.underWay[:len(c.underWay)-1]
	d.rows, d.err = chain.result()
	d.done = true
	if !d.wanted {
		d.roots = slices.DeleteFunc(d.roots, func(root operators.Node) bool { return build.AssertionOf(root) == nil })
	}
	rows := operators.Projection{Node: d.rows.Node, Cols: d.rows.Columns()}
	c.program.Datasets = append(c.program.Datasets, Dataset{d.name, rows, d.roots})
}

// rowsOf compiles a dataset when it is first read, which is what lets datasets come in any order.
func (c *compilation) rowsOf(d *dataset) (sql.Relation, error) {
	if d.begun && !d.done {
		cycle := lo.Map(c.underWay[slices.Index(c.underWay, d):], func(d *dataset, _ int) string { return d.name })
		return sql.Relation{}, fmt.Errorf("the datasets read each other in a cycle: %s → %s",
			strings.Join(cycle, " → "), d.name)
	}
	c.compileDataset(d)
	return d.rows, d.err
}

// otherDatasets returns the names that the dataset under way could mean.
func (c *compilation) otherDatasets() []string {
	return lo.Without(c.document.pipeline.Datasets.names(), c.underWay[len(c.underWay)-1].name)
}

// catalog is the environment's, with errors that know about the pipeline.
type catalog struct {
	compiler.Catalog
	c *compilation
}

func (t catalog) Table(ctx context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	entry, err := t.Catalog.Table(ctx, name)
	if err == nil {
		return entry, nil
	}
	if t.c.mayBeOnFailedPlatform(name) {
		return entry, errReported
	}
	if nearest := suggest.Nearest(name[0].Name, t.c.otherDatasets()); len(name) == 1 && nearest != "" {
		err = fmt.Errorf("%w (the nearest dataset is %q)", err, nearest)
	}
	return entry, err
}

func (c *compilation) mayBeOnFailedPlatform(table []compiler.Identifier) bool {
	return len(table) == 1 && len(c.failedPlatforms) > 0 || slices.ContainsFunc(c.failedPlatforms, table[0].Matches)
}
