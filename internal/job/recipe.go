package job

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// The limits of a job that is built in Go.
const (
	mostDepth   = 20_000 // steps that each read the one before
	mostColumns = 65_535 // each self-join doubles them
)

var errTooDeep = fmt.Errorf("the job has a chain of more than the limit of %d steps", mostDepth)

// Recipe is one step of the fluent API. What it means never changes, and each attempt compiles it afresh, so a job
// sees today's files and schemas.
type Recipe struct {
	registry *Registry
	grants   [][]catalog.Grant // of the context in which it was made
	place    Place
	build    func(*Compilation) (sql.Relation, error)
	derives  *derivation  // if the step does nothing else
	readers  atomic.Int64 // the steps and sinks that have been made from it, in any job
}

// compiled is a recipe's rows in one attempt.
type compiled struct {
	rows  sql.Relation
	loops loopSet // whose states the rows depend on
}

// NewRecipe returns the step that build compiles. It gets the rows of earlier steps from [Compilation.Relation].
func (e *Environment) NewRecipe(place Place, build func(*Compilation) (sql.Relation, error)) *Recipe {
	return &Recipe{registry: e.Registry, grants: e.grants, place: place, build: build}
}

// Read returns the recipe, which may be nil, and counts a reader. Whatever makes a step or a sink calls it for each
// of its inputs.
func (r *Recipe) Read() *Recipe {
	if r != nil {
		r.readers.Add(1)
	}
	return r
}

// Revised returns another version of the step, which reads the same inputs and has the node that revise makes of its
// last one.
func (r *Recipe) Revised(revise func(*Compilation, operators.Node) (operators.Node, error)) *Recipe {
	if r.derives != nil {
		r.derives.input.Read()
	}
	revised := func(c *Compilation) (sql.Relation, error) {
		rows, err := c.descend(r.build)
		if err != nil {
			return rows, err
		}
		rows.Node, err = revise(c, rows.Node)
		return rows, err
	}
	return &Recipe{registry: r.registry, grants: r.grants, place: r.place, build: revised}
}

// Relation compiles a recipe once, so that every step that reads it shares its nodes.
func (c *Compilation) Relation(r *Recipe) (sql.Relation, error) {
	if r == nil {
		return sql.Relation{}, errors.New("a table is missing, or a dataset: make one with a Context")
	}
	if r.registry != c.env.Registry {
		return sql.Relation{}, r.place.Wrap(errors.New("a job cannot use the tables of two unrelated contexts"))
	}
	if !c.env.obeys(r.grants) {
		return sql.Relation{}, r.place.Wrap(errOtherGrants)
	}
	result, done := c.relations[r]
	if !done {
		outer := c.reading
		c.reading = 0
		rows, err := c.compile(r)
		if err != nil {
			return rows, r.place.Wrap(err)
		}
		result, c.reading = compiled{rows, c.reading}, outer
		c.relations[r] = result
		c.forgetAfterRound(r, result.loops)
	}
	c.reading |= result.loops
	return result.rows, nil
}

func (c *Compilation) compile(r *Recipe) (sql.Relation, error) {
	rows, err := c.descend(r.asRun())
	if err != nil {
		return rows, err
	}
	if len(rows.Fields) > mostColumns {
		return rows, fmt.Errorf("the rows have more than the limit of %d columns", mostColumns)
	}
	if r.place != (Place{}) {
		rows.Node = c.Settle(rows.Node, r.place)
	}
	c.placed[rows.Node] = true
	c.Saw(rows)
	return rows, c.ctx.Err()
}

// descend calls build, which compiles a step's inputs before the step. So a chain that is too long is refused before
// any of it is compiled.
func (c *Compilation) descend(build func(*Compilation) (sql.Relation, error)) (sql.Relation, error) {
	if c.depth == mostDepth {
		return sql.Relation{}, errTooDeep
	}
	c.depth++
	rows, err := build(c)
	c.depth--
	return rows, err
}

// Placed reports whether a node belongs to a step that is already compiled.
func (c *Compilation) Placed(n operators.Node) bool { return c.placed[n] }

// Note gives a name, a pin or hints to the step whose last node is top. The step stays open to further notes.
func (c *Compilation) Note(top operators.Node, notes operators.Meta) operators.Node {
	return c.placed.Note(top, notes)
}

// Fields returns the columns of a recipe's rows.
func (c *Compilation) Fields(r *Recipe) (fields []operators.Field, err error) {
	defer guard.Recover(&err)
	relation, err := c.Relation(r)
	if err != nil {
		return nil, err
	}
	return fieldsOf(relation), nil
}

func fieldsOf(relation sql.Relation) []operators.Field {
	columns, notNull := relation.Columns(), operators.NotNull(relation.Node)
	fields := operators.FieldsOf(columns)
	for i, column := range columns {
		fields[i].NotNull = notNull.Has(column)
	}
	return fields
}

// Assert adds the outputs of a check to the job.
func (c *Compilation) Assert(roots ...*operators.Output) error {
	if c.inLoop() {
		return errors.New("an assertion cannot be inside a loop; put it after")
	}
	for _, root := range roots {
		c.extraRoots = append(c.extraRoots, root)
	}
	return nil
}

// Settle gives the new nodes under top their place, ahead of the end of their step, so that several nodes can share
// them.
func (c *Compilation) Settle(top operators.Node, place Place) operators.Node {
	return c.placed.Annotate(top, operators.Meta{Place: place.Position().String()})
}

// ProjectionOf returns a relation's node with the columns that it shows.
func ProjectionOf(r sql.Relation) operators.Projection {
	return operators.Projection{Node: r.Node, Cols: r.Columns()}
}

// OutputOf returns the root that hands a relation's rows to a sink.
func OutputOf(r sql.Relation, sink platforms.Sink) operators.Node {
	return &operators.Output{Input: r.Node, Cols: r.Columns(), Handle: sink}
}

// WriteOf returns the root that stores a relation's rows. newest and deleteWhen are as for [build.Write].
func (c *Compilation) WriteOf(
	r sql.Relation, target *operators.Target, place Place, newest, deleteWhen string,
) (operators.Node, error) {
	binder, err := c.Binder(nil)
	if err != nil {
		return nil, err
	}
	write, err := build.Write(c.ctx, binder, r, target, newest, place.Source(deleteWhen))
	write.Place = place.Position().String()
	return write, err
}

// ScanOf returns all of a source in this process.
func ScanOf(name string, source platforms.Source, fields ...operators.Field) *operators.Scan {
	return operators.NewScan(&operators.Table{Platform: platforms.Go, Name: name, Fields: fields, Handle: source})
}
