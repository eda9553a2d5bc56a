package formats

// Grouped is a [Dataset] whose files are made of groups of rows, each of which can be read alone.
type Grouped interface {
	RowGroups() []RowGroup
	// Only returns a dataset that has a file for each of some groups.
	Only(groups []RowGroup) Dataset
}

// RowGroup is one of the groups of a file.
type RowGroup struct {
	File, Number int // positions in the dataset and in the file
	Rows         int64
}
