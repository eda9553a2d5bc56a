package delta

import (
	"fmt"
	"strings"
	"time"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
)

func partitioningOf(fields []lake.Field, columns []string) (*lake.Partitioning, error) {
	partitioning, taken := &lake.Partitioning{}, map[int]bool{}
	for _, name := range columns {
		at := formats.FieldNamed(formats.FieldsOf(fields), name)
		switch {
		case at < 0 && strings.Contains(name, "("):
			return nil, fmt.Errorf("partition_by names %q, but a Delta table is partitioned only by whole columns", name)
		case at < 0:
			var names []string
			for _, field := range fields {
				names = append(names, field.Name)
			}
			return nil, fmt.Errorf("the table is to be partitioned by %q, which is not a column%s",
				name, suggest.Hint(name, names))
		case taken[at]:
			return nil, fmt.Errorf("partition_by names %q twice", name)
		case fields[at].Type.Kind >= operators.KindList:
			return nil, fmt.Errorf("partition_by names %q, but a table cannot be partitioned by a %s",
				name, fields[at].Type)
		}
		field := &fields[at]
		taken[at] = true
		partitioning.Fields = append(partitioning.Fields,
			lake.PartitionField{Name: field.Name, Source: field.ID, Transform: lake.Identity, Type: field.Type})
	}
	return partitioning, nil
}

// partitionKeys returns the name that each partition column has in the log.
func partitionKeys(d *lake.Definition) (keys []string) {
	for _, by := range d.Partitioning.Fields {
		for i := range d.Fields {
			if d.Fields[i].ID == by.Source {
				keys = append(keys, d.Fields[i].StoredName())
			}
		}
	}
	return keys
}

func parsePartition(by *lake.Partitioning, keys []string, texts map[string]*string) ([]operators.Value, error) {
	values := make([]operators.Value, len(keys))
	for i, key := range keys {
		text, given := texts[key]
		if !given {
			text = inAnyCase(texts, key)
		}
		if text == nil || *text == "" {
			continue
		}
		field := by.Fields[i]
		if field.Type.Kind == operators.KindBytes {
			values[i] = *text
			continue
		}
		var err error
		values[i], err = operators.ParseValue(field.Type, *text)
		if err != nil {
			return nil, fmt.Errorf("partition %q: %w", field.Name, err)
		}
	}
	return values, nil
}

func inAnyCase(texts map[string]*string, key string) *string {
	for other, text := range texts {
		if strings.EqualFold(other, key) {
			return text
		}
	}
	return nil
}

func formatPartition(by *lake.Partitioning, keys []string, values []operators.Value) map[string]*string {
	texts := map[string]*string{}
	for i, value := range values {
		texts[keys[i]] = nil
		if value != nil {
			texts[keys[i]] = new(partitionText(by.Fields[i].Type, value))
		}
	}
	return texts
}

func partitionText(t operators.Type, value operators.Value) string {
	switch t.Kind {
	case operators.KindBoolean, operators.KindBytes:
		return fmt.Sprint(value)
	case operators.KindTimestampTZ:
		return time.UnixMicro(value.(int64)).UTC().Format("2006-01-02T15:04:05.000000Z")
	default:
		return operators.FormatValue(t, value)
	}
}

// CheckPartition implements [lake.PartitionChecker]. It refuses a value whose text would not read back as itself.
func (*table) CheckPartition(by lake.PartitionField, value operators.Value) error {
	text := partitionText(by.Type, value)
	if text == "" {
		return fmt.Errorf("the partition column %q has an empty value, which a Delta table gives back as NULL", by.Name)
	}
	if !isSpelledPlainly(by.Type, value) {
		return fmt.Errorf("the partition column %q has the value %s, which a Delta log cannot hold",
			by.Name, operators.FormatValue(by.Type, value))
	}
	return nil
}
