package incremental

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
)

// chooseStarts settles the position from which each reader gets its rows.
func (l *Loads) chooseStarts() error {
	for _, o := range l.outputs {
		for _, r := range o.readers {
			if err := l.startFromOwn(r); err != nil {
				return r.load.wrap(err)
			}
		}
		if err := l.refresh(o); err != nil {
			return err
		}
	}
	for _, load := range l.loads {
		l.followTargets(load)
		followWrites(load)
	}
	return nil
}

func (l *Loads) startFromOwn(r *reader) (err error) {
	step := r.load.step
	r.own, err = r.decode()
	if l.options.FullRefresh && (err == nil || errors.Is(err, state.ErrCorrupt)) && step != nil {
		return nil
	}
	r.from = r.own
	if err != nil || step == nil {
		return err
	}
	_, holder := r.stored()
	source := r.load.source.describe()
	if r.own != nil && r.own.Source != source {
		return fmt.Errorf("%s was loaded from %s, but the step reads %s; start again with --full-refresh, "+
			"or give the step another id if both are to feed it", holder, r.own.Source, source)
	}
	if r.own != nil || step.Named || r.keeper != itsTarget || r.write.Target.Mode != operators.Append {
		return nil
	}
	for _, name := range r.otherEntries() {
		if r.mayBeFormerName(name) {
			return fmt.Errorf("%s has rows of the same source from the load %q; if this step was only renamed, "+
				"give it that id, and otherwise one of its own", holder, name)
		}
	}
	return nil
}

// otherEntries returns the names of the loads that feed the output, but not in this job.
func (o *output) otherEntries() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(o.entries)), func(name string) bool {
		return name == guardName || slices.ContainsFunc(o.readers, func(r *reader) bool { return r.load.name == name })
	})
}

// mayBeFormerName reports whether an entry could be the reader's own, from before its file or dataset was renamed.
func (r *reader) mayBeFormerName(name string) bool {
	other, err := state.Decode(r.entries[name])
	return err == nil && other != nil && !other.Named && other.Source == r.load.source.describe()
}

// refresh settles whether a full refresh replaces an output's rows. It keeps a history, which the source cannot give
// again, and the rows of other loads.
func (l *Loads) refresh(o *output) error {
	hasStep := slices.ContainsFunc(o.readers, func(r *reader) bool { return r.load.step != nil })
	if !l.options.FullRefresh || !o.holds || !hasStep || o.write.Target.Mode == operators.History {
		return nil
	}
	var others []string
	for _, name := range o.otherEntries() {
		if slices.ContainsFunc(o.readers, func(r *reader) bool { return r.mayBeFormerName(name) && r.own == nil }) {
			o.dropped = append(o.dropped, name)
		} else {
			others = append(others, name)
		}
	}
	for _, r := range o.readers {
		if _, isGroup := r.load.source.(*logSource); isGroup {
			others = append(others, r.load.name)
		}
	}
	o.cleared = len(others) == 0
	if o.cleared || o.write.Target.Mode != operators.Append {
		return nil
	}
	return fmt.Errorf("%s: a full refresh would erase the rows that %s has from the load %q; "+
		"to start all of its loads again, delete it", o.write.Place, o.write.Target, others[0])
}

// followTargets handles a write that reads another output of the same load, as in total = sum(lake + new rows). Such a
// write commits first. If the job is then killed, the other output still lacks the new rows, so the write needs them
// again. Only a write that a repeat would harm goes by its own position.
func (l *Loads) followTargets(load *load) {
	for _, r := range load.readers {
		for _, other := range load.readers {
			if r.write == nil || other == r || other.keeper != itsTarget || !l.reads(r.output, other.write.Target) {
				continue
			}
			other.write.Target.CommitsLast = true
			mode := r.write.Target.Mode
			switch {
			case mode == operators.Append || l.reads(r.output, r.write.Target):
			case mode == operators.Replace || runOf(other.from) < runOf(r.from):
				r.from = other.from
			}
		}
	}
}

// followWrites gives checks and prints every row that some write gets.
func followWrites(load *load) {
	var writes []*reader
	for _, r := range load.readers {
		if r.write != nil {
			writes = append(writes, r)
		}
	}
	if len(writes) == 0 {
		return
	}
	oldest := slices.MinFunc(writes, byRun)
	for _, r := range load.readers {
		if r.write == nil {
			r.from = oldest.from
		}
	}
}

func byRun(a, b *reader) int { return int(runOf(a.from) - runOf(b.from)) }

func runOf(p *state.Position) int64 {
	if p == nil {
		return 0
	}
	return p.Run
}
