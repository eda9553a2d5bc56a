package files

import (
	"slices"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// RowGroups returns the row groups of the files, or nil if their format has none.
func (l *Listing) RowGroups() []formats.RowGroup {
	grouped, ok := l.source.Dataset.(formats.Grouped)
	if !ok {
		return nil
	}
	return grouped.RowGroups()
}

// Partitions returns the columns that come from the names of folders, by their positions in the table.
func (l *Listing) Partitions() map[int]*table.Partition { return l.source.Partitions }

// OnlyPages is [platforms.Pager.OnlyPages] for positions in [Listing.RowGroups].
func (l *Listing) OnlyPages(pages []platforms.Page) *operators.Table {
	whole, all := l.source.Snapshot, l.RowGroups()
	label := &table.Partition{Field: operators.Field{Name: "label", Type: operators.Integer, NotNull: true}}
	part := &table.Snapshot{
		Place: whole.Place, Fields: append(slices.Clip(whole.Fields), label.Field), Warnings: whole.Warnings,
		Partitions: map[int]*table.Partition{len(whole.Fields): label},
	}
	for field, key := range whole.Partitions {
		part.Partitions[field] = &table.Partition{Field: key.Field}
	}
	groups := make([]formats.RowGroup, len(pages))
	for i, page := range pages {
		groups[i] = all[page.Number]
		part.Files = append(part.Files, whole.Files[groups[i].File])
		label.Values = append(label.Values, int64(page.Label))
		for field, key := range whole.Partitions {
			part.Partitions[field].Values = append(part.Partitions[field].Values, key.Values[groups[i].File])
		}
	}
	part.Dataset = whole.Dataset.(formats.Grouped).Only(groups)
	// The handle is only a source, since another program would read the whole files.
	return &operators.Table{Platform: platforms.Go, Name: l.table.Name, Fields: part.Fields, Handle: part}
}
