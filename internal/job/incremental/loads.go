package incremental

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

type progress = state.Progress

// Job is what loads need of the job that they are part of.
type Job interface {
	Binder(params map[string]any) (*sql.Binder, error)
	// Query runs a query apart from the job, and before it.
	Query(rows operators.Projection, emit platforms.Emit) error
	// Tracker returns the named platform, or nil if it knows nothing of transactions.
	Tracker(platform string) platforms.Tracker
	// IsResident reports whether a table's rows must stay on its platform.
	IsResident(table *operators.Table) (bool, error)
	// State returns the entries that are stored with a target, and whether it can hold any.
	State(target *operators.Target) (entries map[string]string, kept bool, err error)
	// Stored returns the rows that a write's target has, or nil if it is new.
	Stored(write *operators.Write) (*operators.Table, error)
	// Reads reports whether a table's rows are some of a target's.
	Reads(table *operators.Table, target *operators.Target) bool
}

// Options are the settings of one run.
type Options struct {
	// FullRefresh starts each step from the beginning, and replaces the rows that its outputs have.
	FullRefresh bool
	// Dry says that the job will not run, so no source is read to find its next position.
	Dry bool
	// Moves says that the run may store positions.
	Moves  bool
	Memory *platforms.Budget
}

// Loads is the loads of one attempt at a job. A nil one has none. Whoever found it closes it.
type Loads struct {
	job     Job
	options Options
	memory  *platforms.Budget
	outputs []*output
	loads   []*load
}

// output is a root of the job.
type output struct {
	root    operators.Node
	write   *operators.Write // nil for rows that go to the caller
	nodes   []operators.Node // all that it reads
	readers []*reader        // one for each load that feeds it

	holds   bool // it can hold positions, which are then in entries
	entries map[string]string
	dropped []string // the entries that a full refresh removes
	cleared bool     // a full refresh replaces its rows
}

// load is a source whose position is kept.
type load struct {
	name    string
	step    *Step // nil for a topic's group, and for a guard
	source  source
	nodes   []operators.Node // those that stand for its rows in the graph
	readers []*reader

	file   *state.File // nil unless a reader needs it
	stored string      // in the file
	next   state.Position
	tables []*operators.Table // that its increments read
}

// reader is an output, as one load feeds it.
type reader struct {
	*output
	load *load
	// keeper says where its position is stored.
	keeper keeper
	own    *state.Position // nil if none is stored
	from   *state.Position // where its rows start: own, unless it follows another reader
	rows   int             // which of the load's increments it gets
}

type keeper uint8

const (
	nobody keeper = iota
	itsTarget
	theFile
)

// Find returns the loads under a job's roots, and reads their positions. It returns nil if there are none.
func Find(ctx context.Context, job Job, steps Steps, roots []operators.Node, options Options) (*Loads, error) {
	l := &Loads{job: job, options: options}
	loadOf := l.findLoads(steps, roots)
	if len(l.loads) == 0 && !slices.ContainsFunc(roots, isMerge) {
		return nil, nil
	}
	l.memory = options.Memory.Share()
	for _, root := range roots {
		out := &output{root: root, nodes: operators.Walk(operators.Children, root)}
		out.write, _ = root.(*operators.Write)
		l.outputs = append(l.outputs, out)
		for _, n := range out.nodes {
			out.feed(loadOf[n])
		}
		if err := l.addGuard(out); err != nil {
			return l, err
		}
		if err := l.chooseKeepers(out); err != nil {
			return l, err
		}
	}
	for _, load := range l.loads {
		if err := l.openFile(ctx, load); err != nil {
			return l, err
		}
	}
	return l, nil
}

// findLoads returns the load of each node that stands for one.
func (l *Loads) findLoads(steps Steps, roots []operators.Node) map[operators.Node]*load {
	loadOf, byName := map[operators.Node]*load{}, map[string]*load{}
	for _, n := range operators.Walk(operators.Children, roots...) {
		found := l.loadAt(steps, n)
		if found == nil {
			continue
		}
		if byName[found.name] == nil {
			byName[found.name] = found
			l.loads = append(l.loads, found)
		}
		loadOf[n] = byName[found.name]
		loadOf[n].nodes = append(loadOf[n].nodes, n)
	}
	return loadOf
}

func (l *Loads) loadAt(steps Steps, n operators.Node) *load {
	switch n := n.(type) {
	case *operators.Project:
		if step := steps.Of(n.Input); step != nil {
			return &load{name: step.Name, step: step, source: l.newSource(step, n.Input.(*operators.Filter))}
		}
	case *operators.Scan:
		if log := logOf(n.Table); log != nil {
			return &load{name: log.Extent().Reader, source: &logSource{log.Extent()}}
		}
	}
	return nil
}

// feed makes the output a reader of a load, which may be nil.
func (o *output) feed(load *load) {
	if load == nil || o.readerOf(load) != nil {
		return
	}
	r := &reader{output: o, load: load}
	o.readers, load.readers = append(o.readers, r), append(load.readers, r)
}

func (o *output) readerOf(load *load) *reader {
	for _, r := range o.readers {
		if r.load == load {
			return r
		}
	}
	return nil
}

// reads reports whether the output's rows are computed from those that a target has.
func (l *Loads) reads(o *output, target *operators.Target) bool {
	return slices.ContainsFunc(o.nodes, func(n operators.Node) bool {
		scan, ok := n.(*operators.Scan)
		return ok && l.job.Reads(scan.Table, target)
	})
}

// chooseKeepers settles which positions a write stores in its target, and reads those that are there.
func (l *Loads) chooseKeepers(o *output) (err error) {
	if o.write == nil {
		return nil
	}
	target := o.write.Target
	// A group has a position of its own, which is enough where a repeat does no harm.
	harmless := (target.Mode == operators.Upsert || target.Mode == operators.Replace) && !l.reads(o, target)
	var kept []*reader
	for _, r := range o.readers {
		if _, isGroup := r.load.source.(*logSource); !isGroup || !harmless {
			kept = append(kept, r)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	o.entries, o.holds, err = l.job.State(target)
	for _, r := range kept {
		switch {
		case o.holds:
			r.keeper = itsTarget
		case r.load.step != nil:
			r.keeper = theFile
		}
	}
	return err
}

// openFile reads a step's file if some output needs it. Rows that go to the caller follow the step's writes, and so
// need it only if there are none.
func (l *Loads) openFile(ctx context.Context, load *load) (err error) {
	if load.step == nil {
		return nil
	}
	if !slices.ContainsFunc(load.readers, func(r *reader) bool { return r.write != nil }) {
		for _, r := range load.readers {
			r.keeper = theFile
		}
	}
	if !slices.ContainsFunc(load.readers, func(r *reader) bool { return r.keeper == theFile }) {
		return nil
	}
	load.file = state.FileOf(load.step.Dir, load.name)
	if l.options.Moves {
		if err := load.file.Lock(); err != nil {
			return err
		}
	}
	load.stored, err = load.file.Read(ctx)
	if errors.Is(err, state.ErrCorrupt) {
		load.stored, err = " ", nil // which only a run that needs the position refuses
	}
	return err
}

// stored returns the text of the reader's position, and the name of what holds it.
func (r *reader) stored() (text, holder string) {
	switch r.keeper {
	case itsTarget:
		return r.entries[r.load.name], r.write.Target.String()
	case theFile:
		return r.load.stored, r.load.file.Path()
	default:
		return "", ""
	}
}

// decode reads the reader's position.
func (r *reader) decode() (*state.Position, error) {
	text, holder := r.stored()
	position, err := state.Decode(text)
	if errors.Is(err, state.ErrCorrupt) {
		return nil, fmt.Errorf("%s: %w; --full-refresh starts the load %s again", holder, err, r.load.name)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", holder, err)
	}
	return position, nil
}

// wrap gives an error the place of the load's step.
func (l *load) wrap(err error) error {
	if err == nil || l.step == nil {
		return err
	}
	return fmt.Errorf("%s: %w", l.step.Place, err)
}

// Close releases the files and the memory.
func (l *Loads) Close() {
	if l == nil {
		return
	}
	l.memory.ReleaseAll()
	for _, load := range l.loads {
		if load.file != nil {
			load.file.Unlock()
		}
	}
}
