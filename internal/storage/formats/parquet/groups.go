package parquet

import "github.com/wayang/wayang/internal/storage/formats"

// RowGroups implements [formats.Grouped].
func (d *dataset) RowGroups() []formats.RowGroup {
	var groups []formats.RowGroup
	for i, f := range d.files {
		for j, group := range f.groups {
			groups = append(groups, formats.RowGroup{File: i, Number: j, Rows: group.rows})
		}
	}
	return groups
}

// Only implements [formats.Grouped].
func (d *dataset) Only(groups []formats.RowGroup) formats.Dataset {
	part := &dataset{fields: d.fields}
	for _, group := range groups {
		f := *d.files[group.File]
		f.groups = f.groups[group.Number : group.Number+1]
		part.files = append(part.files, &f)
	}
	return part
}
