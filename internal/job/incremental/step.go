package incremental

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Steps holds a job's incremental steps, by the predicates of their markers. A marker is a filter that keeps every
// row, under a projection that gives its columns new ids. The projection is what [Loads.Advance] replaces.
type Steps map[*operators.Literal]*Step

// Step is one incremental step.
type Step struct {
	build.Increment
	columns  []operators.Column // that the user sees
	lookback *operators.Literal // nil if there is none
}

// Of returns the step whose marker a node is, or nil.
func (s Steps) Of(n operators.Node) *Step {
	filter, ok := n.(*operators.Filter)
	if !ok {
		return nil
	}
	predicate, _ := filter.Predicate.(*operators.Literal)
	return s[predicate]
}

// Mark adds a step, and returns its rows.
func (s Steps) Mark(rows sql.Relation, increment build.Increment) (sql.Relation, error) {
	step := &Step{Increment: increment, columns: rows.Columns()}
	for _, other := range s {
		if other.Name == step.Name {
			return rows, fmt.Errorf("two incremental steps have the name %q; give one another id", step.Name)
		}
	}
	if readsGroup(rows.Node) && step.Cursor == nil {
		return rows, nil // which is incremental already
	}
	if err := s.checkInput(rows.Node, step); err != nil {
		return rows, err
	}
	var err error
	step.lookback, err = lookbackOf(step)
	if err != nil {
		return rows, err
	}
	predicate := operators.Bool(true)
	s[predicate] = step
	rows.Node = &operators.Filter{Input: rows.Node, Predicate: predicate}
	return rows.Renumbered(), nil
}

func readsGroup(n operators.Node) bool {
	scan, ok := n.(*operators.Scan)
	return ok && logOf(scan.Table) != nil
}

func (s Steps) checkInput(input operators.Node, step *Step) error {
	for _, n := range operators.Walk(operators.Children, input) {
		if s.Of(n) != nil {
			return errors.New("these rows come from another incremental step, so they are new already")
		}
		scan, ok := n.(*operators.Scan)
		if !ok {
			continue
		}
		if _, isQueue := scan.Table.Handle.(platforms.Queue); isQueue {
			return fmt.Errorf("%s keeps its own position; name a group in its URL, and give no cursor", scan.Table.Name)
		}
		if scan.Table.ReadsOnce() {
			return fmt.Errorf("%s can be read only once, so it has no earlier rows to leave out", scan.Table.Name)
		}
	}
	if step.Cursor != nil {
		return nil
	}
	if scan, ok := input.(*operators.Scan); ok {
		listing, err := files.List(scan.Table)
		_, hasVersions := scan.Table.Handle.(platforms.Versioned)
		if listing != nil || hasVersions || err != nil {
			return err
		}
	}
	return errors.New("without a cursor, incremental must directly follow a read of files or of a lake table; " +
		"otherwise name the column that grows, as in {cursor: updated_at}")
}

// newSource returns the source of a step's rows, given its marker.
func (l *Loads) newSource(step *Step, marker *operators.Filter) source {
	if step.Cursor != nil {
		return &cursorSource{Loads: l, step: step, input: marker.Input}
	}
	scan := marker.Input.(*operators.Scan)
	if versioned, ok := scan.Table.Handle.(platforms.Versioned); ok {
		return &versionSource{scan: scan, table: versioned}
	}
	return &fileSource{scan: scan, dir: step.Dir, dry: l.options.Dry}
}

// source finds the rows between two positions.
type source interface {
	// describe returns a text that changes if the source no longer means what a stored position was taken of.
	describe() string
	// advance returns the source's next position, and the increment that leads there from each of some earlier
	// ones. The zero progress stands for the start. The earlier positions are in the order of their runs.
	advance(ctx context.Context, from []progress) (progress, []increment, error)
}

// increment is the rows between two positions.
type increment struct {
	// rows has, for a step, a column for each that the step's input has.
	rows operators.Projection
	// offsets has, for a group, where to start in the partitions in which the group is behind.
	offsets map[int32]int64
	// repeats, if not nil, says why the rows may include some that were read before.
	repeats error
}
