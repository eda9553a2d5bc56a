package incremental

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/job/merge"
	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Attach gives each target the positions to store with its rows. limited has the tables whose rows pass a LIMIT.
func (l *Loads) Attach(ctx context.Context, limited map[*operators.Table]bool) {
	if l == nil || !l.options.Moves {
		return
	}
	for _, load := range l.loads {
		if load.isPreview(limited) {
			if load.step != nil {
				platforms.Warn(ctx, "the load "+load.name+" stays where it was, since the job only shows some of its rows")
			}
			for _, r := range load.readers {
				r.keeper = nobody
			}
		}
	}
	for _, o := range l.outputs {
		for _, name := range o.dropped {
			o.change(name, "")
		}
		for _, r := range o.readers {
			if r.keeper == itsTarget {
				position := r.load.next
				position.Columns = columnsOf(o.write)
				o.change(r.load.name, position.Encode())
			}
		}
	}
}

// isPreview reports whether a LIMIT keeps the load from moving. For a step's writes, it is a filter like any other.
func (l *load) isPreview(limited map[*operators.Table]bool) bool {
	writes := slices.ContainsFunc(l.readers, func(r *reader) bool { return r.write != nil })
	isLimited := slices.ContainsFunc(l.tables, func(table *operators.Table) bool { return limited[table] })
	return isLimited && (l.step == nil || !writes)
}

// change has the output's commit set an entry. One that stays as it is matters only beside other changes.
func (o *output) change(name, text string) {
	target := o.write.Target
	if o.entries[name] != text || o.cleared {
		target.State = append(target.State, operators.StateChange{Key: name, Old: o.entries[name], New: text})
	}
}

// Save stores the positions that no output holds. It is called once all outputs are committed.
func (l *Loads) Save(ctx context.Context) error {
	if l == nil || !l.options.Moves {
		return nil
	}
	for _, load := range l.loads {
		if !slices.ContainsFunc(load.readers, func(r *reader) bool { return r.keeper == theFile }) {
			continue
		}
		if err := load.file.Write(context.WithoutCancel(ctx), load.next.Encode()); err != nil {
			// The cause is not wrapped, since it must not make the job start again.
			return fmt.Errorf("%s (the job's outputs are committed, so the next run repeats their rows)", err.Error())
		}
	}
	return nil
}

// Stand is where a load stands in one of the places that hold its position.
type Stand struct {
	Load, Holder string
	Position     *state.Position // nil if the load has not run
}

// Stands returns the stored positions.
func (l *Loads) Stands() (stands []Stand, err error) {
	if l == nil {
		return nil, nil
	}
	for _, load := range l.loads {
		for _, r := range load.readers {
			stand := Stand{Load: load.name}
			_, stand.Holder = r.stored()
			known := slices.ContainsFunc(stands, func(s Stand) bool {
				return s.Load == stand.Load && s.Holder == stand.Holder
			})
			if r.keeper == nobody || load.name == guardName || known {
				continue
			}
			stand.Position, err = r.decode()
			if err != nil {
				return nil, err
			}
			stands = append(stands, stand)
		}
	}
	return stands, nil
}

// Forget deletes the files of the loads, and returns writes of no rows that remove the positions in their targets.
func (l *Loads) Forget(ctx context.Context) (writes []operators.Node, err error) {
	if l == nil {
		return nil, nil
	}
	for _, load := range l.loads {
		if load.file == nil {
			continue
		}
		if err := load.file.Remove(ctx); err != nil {
			return nil, err
		}
	}
	for _, o := range l.outputs {
		for _, r := range o.readers {
			if r.keeper == itsTarget {
				o.change(r.load.name, "")
			}
		}
		if !o.holds || len(o.write.Target.State) == 0 {
			continue
		}
		write, err := l.emptyWrite(o.write)
		if err != nil {
			return nil, err
		}
		writes = append(writes, write)
	}
	return writes, nil
}

// emptyWrite returns an append of no rows that the target takes, whatever has become of the source's columns.
func (l *Loads) emptyWrite(write *operators.Write) (*operators.Write, error) {
	stored, err := l.job.Stored(write)
	if err != nil {
		return nil, err
	}
	target, fields := write.Target, operators.FieldsOf(merge.RowColumns(write))
	if stored != nil && target.Platform == platforms.Go {
		fields = stored.Fields
	} else if stored != nil {
		// The table's other columns may be ones that cannot be written.
		fields = slices.DeleteFunc(slices.Clone(stored.Fields), func(f operators.Field) bool {
			return fieldNamed(fields, f.Name) == nil
		})
	}
	target.Mode, target.Key, target.Newest, target.DeleteMarker = operators.Append, nil, "", ""
	none := &operators.Values{}
	for _, field := range fields {
		none.Cols = append(none.Cols, operators.NewColumn(field.Name, field.Type))
	}
	return &operators.Write{Meta: write.Meta, Input: none, Cols: none.Cols, Target: target}, nil
}
