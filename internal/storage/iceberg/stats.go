package iceberg

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

// Column implements [lake.Stats].
func (f *contentFile) Column(field *lake.Field) lake.ColumnStats {
	stats := lake.NoStats
	if n, known := f.NullCounts.get(field.ID); known {
		stats.Nulls = n
	}
	if n, known := f.NaNCounts.get(field.ID); known || !field.Type.IsFloat() {
		stats.NaNs = n
	}
	if bound, known := f.LowerBounds.get(field.ID); known {
		stats.Min = decodeBound(field.Type, bound)
	}
	if bound, known := f.UpperBounds.get(field.ID); known {
		stats.Max = decodeBound(field.Type, bound)
	}
	return stats
}

// metric says what manifests record about one column.
type metric struct {
	field  *lake.Field
	length int // at which its bounds are cut; zero if it has only counts
}

// metricsOf returns the metrics that a table's properties ask for. The names of the fields follow a prefix.
func metricsOf(properties map[string]string, prefix string, fields []lake.Field) []metric {
	var metrics []metric
	for i := range fields {
		field := &fields[i]
		if field.Type.Kind == operators.KindStruct {
			metrics = append(metrics, metricsOf(properties, prefix+field.Name+".", field.Children)...)
		}
		mode := strings.ToLower(cmp.Or(properties["write.metadata.metrics.column."+prefix+field.Name],
			properties["write.metadata.metrics.default"], "truncate(16)"))
		if field.Type.IsNested() || mode == "none" {
			continue
		}
		m := metric{field: field}
		_, _ = fmt.Sscanf(mode, "truncate(%d)", &m.length) // any other mode has no length
		if mode == "full" {
			m.length = math.MaxInt
		}
		metrics = append(metrics, m)
	}
	return metrics
}

// record adds what is known about one column.
func (f *contentFile) record(m metric, stats lake.ColumnStats) {
	id, t := m.field.ID, m.field.Type
	if stats.Nulls != lake.Unknown {
		f.ValueCounts = append(f.ValueCounts, columnValue[int64]{id, f.Rows})
		f.NullCounts = append(f.NullCounts, columnValue[int64]{id, stats.Nulls})
	}
	if stats.NaNs != lake.Unknown && t.IsFloat() {
		f.NaNCounts = append(f.NaNCounts, columnValue[int64]{id, stats.NaNs})
	}
	if m.length <= 0 || isUUID(t) {
		return
	}
	if text, ok := stats.Min.(string); ok {
		stats.Min = prefixOf(t, text, m.length)
	}
	if text, ok := stats.Max.(string); ok {
		stats.Max = shortUpperBound(t, text, m.length)
	}
	if stats.Min != nil {
		f.LowerBounds = append(f.LowerBounds, columnValue[string]{id, encodeBound(t, stats.Min, lower)})
	}
	if stats.Max != nil {
		f.UpperBounds = append(f.UpperBounds, columnValue[string]{id, encodeBound(t, stats.Max, upper)})
	}
}

// shortUpperBound returns at most n characters or bytes that do not sort before a value, or nil if there are none.
func shortUpperBound(t operators.Type, value string, n int) operators.Value {
	prefix := prefixOf(t, value, n)
	if len(prefix) == len(value) {
		return value
	}
	for prefix != "" {
		last, size := rune(prefix[len(prefix)-1]), 1
		if t.Kind == operators.KindText {
			last, size = utf8.DecodeLastRuneInString(prefix)
		}
		prefix = prefix[:len(prefix)-size]
		switch {
		case t.Kind == operators.KindBytes && last < math.MaxUint8:
			return prefix + string([]byte{byte(last + 1)})
		case t.Kind == operators.KindText && last < unicode.MaxRune:
			return prefix + string(last+1) // a surrogate becomes U+FFFD, which is greater still
		}
	}
	return nil
}
