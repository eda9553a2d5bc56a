package parquet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
)

// StoredColumn is how one file holds a column of a [Mapping].
type StoredColumn struct {
	Name string // empty if the file lacks the column
	Type operators.Type
	// Portable says that Spark gets the column's values if it reads that name and type, and casts them.
	Portable bool
}

// Stored describes each column in a file.
func (m Mapping) Stored(ctx context.Context, source formats.File) (stored []StoredColumn, err error) {
	err = guard.Func(func() error {
		f, err := readFooter(ctx, source)
		if err != nil {
			return err
		}
		stored = m.describe(f)
		_, err = m.mapMembers(f.root, m.Columns, nil) // refuses a type that is not the column's, or a narrower one
		return err
	})()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	return stored, nil
}

func (m Mapping) describe(f *file) []StoredColumn {
	rareCodec := slices.ContainsFunc(f.groups, func(g rowGroup) bool { return slices.ContainsFunc(g.chunks, hasRareCodec) })
	names := map[string]int{}
	for _, name := range f.root.childNames() {
		names[strings.ToLower(name)]++
	}
	stored := make([]StoredColumn, len(m.Columns))
	for i, n := range m.find(f.root, m.Columns) {
		stored[i].Portable = !rareCodec
		if n == nil {
			continue
		}
		wanted := m.Columns[i].Type
		stored[i].Name, stored[i].Type = n.name, n.typ
		switch {
		case n.leaf == nil, n.name == "", names[strings.ToLower(n.name)] > 1, n.typ.Kind == operators.KindNull:
			stored[i].Portable = false
		case n.leaf.physical == format.Int96 && !n.leaf.rebased: // which Spark writes by default, and reads as an instant
			stored[i].Type = operators.TimestampTZ
		case !n.leaf.portable, holdsBytes(wanted) && !n.typ.Equal(wanted):
			stored[i].Portable = false
		}
	}
	return stored
}
