package yaml

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/internal/joined"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

const (
	maxColumns = 10_000 // each self-join doubles them
	maxSteps   = 20_000 // with aliases expanded, and a loop's counted each time that its types are widened
)

// chain compiles the steps of a dataset, or of a loop in one.
type chain struct {
	*compilation
	dataset *dataset
	binder  *sql.Binder
	step    *step
	rows    sql.Relation // so far; its node is nil before the first step
	// blind says that an error has left the columns unknown. Later steps are then bound against no columns, for the
	// errors that have nothing to do with them.
	blind    bool
	started  bool // whether a step has been compiled
	readRows bool // whether this step has read the rows so far by name

	inLoop bool
	states map[string]func() (sql.Relation, error) // of the enclosing loops, by name in lower case
}

func (c *compilation) newChain(d *dataset) *chain {
	binder := c.binder
	binder.Params = c.literals
	chain := &chain{compilation: c, dataset: d, binder: &binder}
	binder.Relations = chain.relation
	return chain
}

func (c *chain) run(steps steps) {
	steps = c.withParams(steps)
	for len(steps) > 0 {
		items, length := deriveRun(steps)
		taken := steps[:max(length, 1)]
		if length < build.LongRun || !c.runAtOnce(taken, items) {
			c.runInTurn(taken)
		}
		steps = steps[len(taken):]
	}
}

// runAtOnce compiles a long run of derive steps as one. If that fails it reports nothing, and returns false.
func (c *chain) runAtOnce(run steps, items selection) bool {
	if c.blind || c.rows.Node == nil || c.stepsCompiled+len(run) > maxSteps {
		return false
	}
	rows, ok := c.deriveAtOnce(items)
	if !ok || len(rows.Fields) > maxColumns {
		return false
	}
	c.step, c.stepsCompiled = &run[0], c.stepsCompiled+len(run)
	c.rows, c.started = c.finished(rows), true
	return true
}

func (c *chain) runInTurn(steps steps) {
	for i := range steps {
		c.stepsCompiled++
		if c.stepsCompiled == maxSteps+1 {
			c.report(steps[i].key.Errorf("the pipeline expands to more than the limit of %d steps", maxSteps))
		}
		if c.stepsCompiled > maxSteps || c.ctx.Err() != nil {
			c.loseColumns()
			return
		}
		c.step, c.readRows = &steps[i], false
		rows, err := c.compileStep(!c.started)
		c.started = true
		c.reportStep(err)
		switch kind := c.step.kind; {
		case err == nil && !c.blind:
			c.rows = rows
		case kind == nil || c.rows.Node == nil || kind.role != selector && kind.role != sink:
			c.loseColumns()
		}
	}
}

// loseColumns leaves one column, which no name reaches, for * to stand for.
func (c *chain) loseColumns() {
	nameless := &operators.Values{Cols: []operators.Column{operators.NewColumn("", operators.Text)}}
	c.rows, c.blind = sql.NewRelation(nameless, nameless.Cols), true
}

func (c *chain) result() (sql.Relation, error) {
	if c.blind {
		return sql.Relation{}, errReported
	}
	return c.rows, nil
}

func (c *chain) reportStep(err error) {
	for _, err := range joined.Split(err) {
		if _, placed := errors.AsType[*compiler.Error](err); !placed {
			err = placeAt(c.step.key, err)
		}
		switch {
		case !errors.Is(err, sql.ErrUnknownColumn):
			c.report(err)
		case c.blind:
		case hasReference(c.step.value):
			c.report(withRemark(err, " (in SQL, ${x} is a name and :x is a value)"))
		default:
			c.report(err)
		}
	}
}

func (c *chain) compileStep(first bool) (sql.Relation, error) {
	s := c.step
	if s.action == nil {
		return c.rows, errReported
	}
	switch role := s.kind.role; {
	case role == macro:
		return s.action.compile(c)
	case role == source && !first:
		return c.rows, fmt.Errorf("%s starts a dataset, so it must be the first step; "+
			"give it a dataset of its own, and join or union that", s.kind.name)
	case role != source && role != query && c.rows.Node == nil:
		return c.rows, fmt.Errorf("%s has no rows to work on; start with read, table, from, values or sql", s.kind.name)
	case role == sink && c.inLoop:
		return c.rows, fmt.Errorf("%s cannot be inside a loop; put it after", s.kind.name)
	}
	c.reportStep(c.checkPin())
	rows, err := c.actionOf(s).compile(c)
	switch {
	case err != nil || c.blind || s.kind.role == sink:
		return c.rows, err
	case len(rows.Fields) > maxColumns:
		return rows, fmt.Errorf("the rows have more than the limit of %d columns", maxColumns)
	case s.kind.role == query && !first && !c.readRows:
		return rows, fmt.Errorf("this query ignores the steps before it; read their rows FROM %s", c.dataset.name)
	}
	return c.finished(rows), nil
}

// finished gives the rows of the step its notes, and the dataset's name.
func (c *chain) finished(rows sql.Relation) sql.Relation {
	rows.Node = c.settle(rows.Node)
	if loader, ok := c.env.(Loader); ok {
		loader.Saw(rows)
	}
	return qualified(rows, c.dataset.name)
}

// settle gives the step's notes to its new nodes, which later nodes can then share.
func (c *chain) settle(top operators.Node) operators.Node { return c.placed.Annotate(top, c.notes()) }

// qualified lets the columns that have no qualifier go by the dataset's name.
func qualified(rows sql.Relation, name string) sql.Relation {
	taken := map[string]bool{}
	for _, field := range rows.Fields {
		if field.Qualifier == name {
			taken[field.Name] = true
		}
	}
	rows.Fields = slices.Clone(rows.Fields)
	for i, field := range rows.Fields {
		if field.Qualifier == "" && !taken[field.Name] {
			rows.Fields[i].Qualifier = name
		}
	}
	return rows
}

// relation finds what a name in SQL stands for, ahead of the catalog: a loop's state, the rows so far, or a dataset.
func (c *chain) relation(ctx context.Context, name compiler.Identifier) (sql.Relation, bool, error) {
	folded := strings.ToLower(name.Name)
	if state := c.states[folded]; state != nil {
		rows, err := state()
		return rows, true, err
	}
	d := c.datasets[folded]
	switch {
	case d == nil || !name.Matches(d.name):
		if outer := c.options.Binder.Relations; outer != nil {
			return outer(ctx, name)
		}
		return sql.Relation{}, false, nil
	case d != c.dataset:
		rows, err := c.rowsOf(d)
		return rows, true, err
	case c.rows.Node == nil:
		// As in a WITH clause, a dataset's first step may read the table whose name it takes.
		return sql.Relation{}, false, nil
	default:
		c.readRows = true
		rows, err := c.result()
		return rows, true, err
	}
}

// named returns a dataset, or else a table, qualified by its name.
func (c *chain) named(name text) (sql.Relation, error) {
	if hasReference(name.Original()) {
		quoted, err := c.withNames(name.Original())
		if err != nil {
			return sql.Relation{}, err
		}
		return c.binder.Table(c.ctx, quoted.Source())
	}
	rows, found, err := c.relation(c.ctx, compiler.Identifier{Name: name.Text})
	switch {
	case err != nil:
		return rows, placeAt(name.Node, err)
	case found:
		return rows.As(name.Text), nil
	default:
		return c.binder.Table(c.ctx, name.Source())
	}
}

// bindEach binds a list as a whole. If that fails it binds each item alone, so as to find every error.
func bindEach[T any](items []T, bind func([]T) (sql.Relation, error)) (sql.Relation, error) {
	rows, err := bind(items)
	if err == nil || len(items) == 1 {
		return rows, err
	}
	errs := []error{err}
	for i := range items {
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			break
		}
		_, err = bind(items[i : i+1])
		errs = append(errs, err)
	}
	return rows, errors.Join(errs...)
}
