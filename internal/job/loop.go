package job

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

// openLoop is a loop whose round is being compiled.
type openLoop struct {
	state      *Recipe
	rows       *operators.Placeholder
	dependents []*Recipe // compiled from its state, and from that of no loop inside it
}

// loopSet has a bit for each position in [Compilation.loops].
type loopSet uint64

const mostNestedLoops = 64

// NewLoopState returns the recipe that stands for the rows with which a round of a loop starts.
func (e *Environment) NewLoopState(place Place) *Recipe {
	var state *Recipe
	state = e.NewRecipe(place, func(c *Compilation) (sql.Relation, error) {
		level := slices.IndexFunc(c.loops, func(loop *openLoop) bool { return loop.state == state })
		if level < 0 {
			return sql.Relation{}, errors.New("this loop's state is used outside its rounds")
		}
		c.reading |= 1 << level
		rows := c.loops[level].rows
		return sql.NewRelation(rows, rows.Cols), nil
	})
	return state
}

// Loop compiles a loop. Its body is the step and then the condition, if it has one, both made from state.
func (c *Compilation) Loop(initial sql.Relation, rounds int, state *Recipe, body []*Recipe) (sql.Relation, error) {
	if len(c.loops) == mostNestedLoops {
		return initial, fmt.Errorf("loops are nested deeper than the limit of %d", mostNestedLoops)
	}
	loop, err := build.Loop(ProjectionOf(initial), rounds, func(loop *operators.Loop) error {
		return c.round(loop, state, body)
	})
	if err != nil {
		return initial, err
	}
	return sql.NewRelation(loop, loop.Cols), nil
}

func (c *Compilation) round(loop *operators.Loop, state *Recipe, body []*Recipe) error {
	open, level := &openLoop{state: state, rows: loop.State}, len(c.loops)
	c.loops, c.placed[loop.State] = append(c.loops, open), true
	defer func() {
		// The round may be compiled again, for a state of wider types.
		for _, r := range open.dependents {
			delete(c.relations, r)
		}
		c.loops = c.loops[:level]
		c.reading &^= 1 << level
	}()
	step, err := c.Relation(body[0])
	if err != nil {
		return err
	}
	loop.Step = ProjectionOf(step)
	if len(body) == 1 {
		return nil
	}
	while, err := c.Relation(body[1])
	loop.While = while.Node
	return err
}

// forgetAfterRound makes a recipe's rows last only as long as the innermost of the loops that they depend on.
func (c *Compilation) forgetAfterRound(r *Recipe, loops loopSet) {
	if loops != 0 {
		innermost := c.loops[bits.Len64(uint64(loops))-1]
		innermost.dependents = append(innermost.dependents, r)
	}
}

// inLoop reports whether the inputs of the step that is being compiled depend on the state of a loop.
func (c *Compilation) inLoop() bool { return c.reading != 0 }
