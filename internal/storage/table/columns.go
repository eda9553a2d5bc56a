package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// columns is the fields of the rows that a writer gets, and the part that each plays, by position.
type columns struct {
	fields      []operators.Field
	partitionBy []int
	stored      []int // those in the files: all others
	upsertKey   []int
}

func splitColumns(fields []operators.Field, options operators.WriteOptions) (c columns, err error) {
	c.fields = fields
	c.partitionBy, err = findColumns(fields, "partition_by", options.PartitionBy, "a folder cannot be named for")
	if err != nil {
		return c, err
	}
	c.upsertKey, err = findColumns(fields, "key", options.Key, "a row cannot be identified by")
	if err != nil {
		return c, err
	}
	for i := range fields {
		if !slices.Contains(c.partitionBy, i) {
			c.stored = append(c.stored, i)
		}
	}
	if len(c.stored) == 0 && len(c.partitionBy) > 0 {
		return c, errors.New("partition_by names every column, which leaves none for the files")
	}
	return c, nil
}

// findColumns returns the positions of the columns that an option names, which must not be nested.
func findColumns(fields []operators.Field, option string, names []string, whyNotNested string) ([]int, error) {
	var positions []int
	for _, name := range names {
		at := formats.FieldNamed(fields, name)
		switch {
		case at < 0:
			var known []string
			for _, field := range fields {
				known = append(known, field.Name)
			}
			return nil, fmt.Errorf("%s names %q, which is not a column%s", option, name, suggest.Hint(name, known))
		case slices.Contains(positions, at):
			return nil, fmt.Errorf("%s names %q twice", option, name)
		case fields[at].Type.Kind >= operators.KindList:
			return nil, fmt.Errorf("%s names %q, but %s a %s", option, name, whyNotNested, fields[at].Type)
		}
		positions = append(positions, at)
	}
	return positions, nil
}

// AppendKey appends bytes that are the same for two values exactly if the values are. Their types must be alike.
func AppendKey(key []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(key, 0)
	}
	if v.Type.Kind == operators.KindNumeric {
		return AppendText(key, v.Type, v.Value(row))
	}
	switch v.Layout {
	case vector.Ints, vector.Wides:
		digits := v.Decimal(row)
		key = binary.AppendVarint(append(key, 1), int64(digits.Lo))
		return binary.AppendVarint(key, digits.Hi)
	case vector.Strings, vector.Dictionary:
		key = binary.AppendUvarint(append(key, 1), uint64(len(v.Bytes(row))))
		return append(key, v.Bytes(row)...)
	default:
		return AppendText(key, v.Type, v.Value(row))
	}
}

// AppendText is a slower [AppendKey] for types that need not be alike: it gives 1.50 the bytes of 1.5.
func AppendText(key []byte, t operators.Type, value operators.Value) []byte {
	if value == nil {
		return append(key, 0)
	}
	text := operators.FormatValue(t, value)
	switch {
	case t.Kind == operators.KindDecimal, t.Kind == operators.KindNumeric:
		text = scalar.TrimScale(text)
	case t.IsFloat() && text == "-0":
		text = "0"
	}
	key = binary.AppendUvarint(append(key, 1), uint64(len(text)))
	return append(key, text...)
}
