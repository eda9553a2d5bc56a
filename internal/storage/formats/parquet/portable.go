package parquet

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/format"
	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/formats"
)

// Layout implements [formats.Portable].
func (d *dataset) Layout(_ context.Context, fields []int) (formats.Layout, error) {
	for _, f := range d.files {
		if lo.SomeBy(f.groups, func(g rowGroup) bool { return lo.SomeBy(g.chunks, hasRareCodec) }) {
			return formats.Layout{}, fmt.Errorf("%s has a compression that some programs lack", f.Name)
		}
		names := lo.CountValuesBy(f.root.childNames(), strings.ToLower)
		for _, at := range fields {
			field, stored := d.fields[at], f.columns[at]
			if stored == nil || stored.name != field.Name || !stored.typ.Equal(field.Type) ||
				names[strings.ToLower(field.Name)] > 1 || !stored.isPortable() {
				return formats.Layout{}, fmt.Errorf("%s does not hold %q plainly as %s", f.Name, field.Name, field.Type)
			}
		}
	}
	return formats.Layout{}, nil
}

// isPortable reports whether every reader takes the same values from a column.
func (n *node) isPortable() bool {
	if len(n.children) == 0 {
		return n.leaf != nil && n.leaf.portable
	}
	names := n.childNames()
	for _, child := range n.children {
		mayBeRenamed := lo.Contains(names, child.name+"_1") // as the second member of one name is
		if mayBeRenamed || !child.isPortable() {
			return false
		}
	}
	return true
}

func hasRareCodec(c chunk) bool { return c.codec == format.Brotli || c.codec == format.Lz4 }

// isPortable reports whether an annotation leaves a reader no choice, such as how to round nanoseconds.
func isPortable(logical format.LogicalTypeValue) bool {
	switch logical := logical.(type) {
	case nil, *format.StringType, *format.IntType, *format.DecimalType, *format.DateType:
		return true
	case *format.TimeType:
		return !logical.IsAdjustedToUTC && logical.Unit.Value.Duration() != time.Nanosecond
	case *format.TimestampType:
		return logical.Unit.Value.Duration() != time.Nanosecond
	default:
		return false
	}
}
