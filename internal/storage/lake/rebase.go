package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms"
)

// rebase moves a write to the table's latest version. It fails with an error that wraps [platforms.ErrFileChanged] if
// the write would not have done the same on that version.
func (t *Transaction) rebase(ctx context.Context) error {
	latest, err := orNone(t.table.Snapshot(ctx, AsOf{}))
	switch {
	case err != nil:
		return err
	case latest == nil && t.base == nil:
		return nil
	case latest == nil, t.base != nil && latest.TableID != t.base.TableID:
		return t.conflict()
	}
	for _, entry := range t.state {
		if latest.State[entry.Key] != entry.Old {
			return fmt.Errorf("%s: %w", t.table.Name(), platforms.ErrStateChanged)
		}
	}
	if t.base != nil && latest.Version == t.base.Version && sameDefinition(&latest.Definition, &t.base.Definition) {
		t.base = latest // whose other metadata may be newer
		return nil
	}
	definition, _, err := t.define(ctx, latest) // a rival may also have added a constraint
	if err != nil {
		return err
	}
	if !t.fits(definition, latest) {
		return t.conflict()
	}
	if err := t.rebaseFiles(ctx, latest); err != nil {
		return err
	}
	t.base, t.Definition = latest, definition
	return nil
}

func (t *Transaction) conflict() error {
	return fmt.Errorf("%s: %w", t.table.Name(), place.ErrConflict)
}

// fits reports whether the write's files are right under the definition that it has on a later version.
func (t *Transaction) fits(later *Definition, latest *Snapshot) bool {
	own := t.Definition
	if later.Rewrite != own.Rewrite || !later.Partitioning.equal(own.Partitioning) || len(later.Fields) < len(own.Fields) {
		return false
	}
	if !slices.EqualFunc(own.Fields, later.Fields[:len(own.Fields)], sameField) {
		return false
	}
	// A rival may have added columns, unless new rows would have had a value in one.
	added := later.Fields[len(own.Fields):]
	return len(added) == 0 || len(added) <= len(latest.Fields) && !slices.ContainsFunc(added, func(field Field) bool {
		return field.NotNull || field.Default != nil || field.WriteDefault != nil
	})
}

func sameDefinition(a, b *Definition) bool {
	return slices.EqualFunc(a.Fields, b.Fields, sameField) && a.Partitioning.equal(b.Partitioning)
}

func sameField(a, b Field) bool {
	return a.ID == b.ID && a.Name == b.Name && a.Type.Equal(b.Type) && a.NotNull == b.NotNull &&
		a.StoredName() == b.StoredName() && slices.EqualFunc(a.Children, b.Children, sameField)
}

// rebaseFiles checks the files that rivals have added, removed or deleted from.
func (t *Transaction) rebaseFiles(ctx context.Context, latest *Snapshot) error {
	if t.operation == Append && !t.Definition.Rewrite {
		return nil
	}
	before, err := t.files(ctx)
	if err != nil {
		return err
	}
	after, err := t.table.Files(ctx, latest, Filter{})
	if err != nil {
		return err
	}
	changed := append(without(before, after), without(after, before)...)
	if slices.ContainsFunc(changed, t.dependsOn()) {
		return t.conflict()
	}
	current := byKey(after)
	removed := make([]*File, len(t.removed))
	for i, file := range t.removed {
		removed[i] = current[file.key()]
		if removed[i] == nil {
			return t.conflict()
		}
	}
	t.removed, t.baseFiles, t.listedBase = removed, after, true
	return nil
}

// dependsOn returns the test for a file that may hold rows which the write replaces.
func (t *Transaction) dependsOn() func(*File) bool {
	switch {
	case t.operation == Overwrite, t.Definition.Rewrite:
		return func(*File) bool { return true }
	case t.operation == OverwritePartitions:
		replaces := t.replacedPartitions()
		return func(file *File) bool { return file.Partitioning.ID != t.Definition.Partitioning.ID || replaces(file) }
	case t.operation == Upsert && len(t.keys) > 0:
		return newPruner(t.keysInBase()).mayMatch
	default:
		return func(*File) bool { return false }
	}
}
