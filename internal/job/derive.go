package job

import (
	"slices"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
)

// derivation is a step that adds the columns of a select list without parameters.
type derivation struct {
	input *Recipe
	items []sql.Named
}

// NewDerivation returns the step that adds the columns of a select list without parameters.
func (e *Environment) NewDerivation(place Place, input *Recipe, items []sql.Named) *Recipe {
	d := &derivation{input, items}
	recipe := e.NewRecipe(place, d.build)
	recipe.derives = d
	return recipe
}

func (d *derivation) build(c *Compilation) (sql.Relation, error) {
	rows, err := c.Relation(d.input)
	if err != nil {
		return rows, err
	}
	binder, err := c.Binder(nil)
	if err != nil {
		return rows, err
	}
	return binder.Derive(c.ctx, rows, d.items)
}

// asRun returns what compiles the step. If it ends a long run of derivations whose rows nothing else reads, that
// binds them all as one.
func (r *Recipe) asRun() func(*Compilation) (sql.Relation, error) {
	var run []*derivation // the last first
	for step := r; step.derives != nil && len(run) < mostDepth; step = step.derives.input {
		if step != r && step.readers.Load() > 1 {
			break
		}
		run = append(run, step.derives)
	}
	if len(run) < build.LongRun {
		return r.build
	}
	if len(run) == mostDepth {
		return func(*Compilation) (sql.Relation, error) { return sql.Relation{}, errTooDeep }
	}
	whole := &derivation{input: run[len(run)-1].input}
	for _, d := range slices.Backward(run) {
		whole.items = append(whole.items, d.items...)
	}
	return whole.build
}
