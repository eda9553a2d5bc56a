package reduce

import (
	"errors"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// The functions here are the listers for a group that is on disk. They see each row once, in order.

// batches passes all of a group's rows to use. The arguments are the first columns.
type batches func(use func(*vector.Batch) error) error

// valuesAt returns the values of the first argument at the positions from up to to.
func (each batches) valuesAt(t operators.Type, from, to int) (*vector.Vector, error) {
	values, passed := vector.New(t), 0
	enough := errors.New("the values are found")
	err := each(func(b *vector.Batch) error {
		start, end := max(from-passed, 0), min(to-passed, b.Len)
		if start < end {
			values.AppendRange(b.Columns[0], start, end)
		}
		passed += b.Len
		if passed >= to {
			return enough
		}
		return nil
	})
	if errors.Is(err, enough) {
		err = nil
	}
	return values, err
}

func streamInterpolated(call *Call, count int, dst *vector.Vector, each batches) error {
	fraction, ok := call.Fraction.(float64)
	if !ok {
		dst.AppendNull()
		return nil
	}
	position, part := continuousPosition(fraction, count)
	values, err := each.valuesAt(call.Result, position, position+2)
	if err != nil {
		return err
	}
	dst.AppendFloat(interpolate(values.Floats[0], values.Floats[values.Len-1], part))
	return nil
}

func streamPercentile(call *Call, count int, dst *vector.Vector, each batches) error {
	fraction, ok := call.Fraction.(float64)
	if !ok {
		dst.AppendNull()
		return nil
	}
	position := discretePosition(fraction, count)
	values, err := each.valuesAt(call.Result, position, position+1)
	if err != nil {
		return err
	}
	dst.AppendRange(values, 0, 1)
	return nil
}

func streamJoinedText(_ *Call, _ int, dst *vector.Vector, each batches) error {
	first := true
	err := each(func(b *vector.Batch) error {
		texts, separators := b.Columns[0], b.Columns[1]
		for row := range b.Len {
			if !first && !separators.IsNull(row) {
				dst.Data = append(dst.Data, separators.Bytes(row)...)
			}
			dst.Data, first = append(dst.Data, texts.Bytes(row)...), false
		}
		return nil
	})
	dst.EndValue()
	return err
}

func streamList(_ *Call, _ int, dst *vector.Vector, each batches) error {
	err := each(func(b *vector.Batch) error { return store.Append(dst.Children[0], b.Columns[0], store.All(b.Len)) })
	dst.EndValue()
	return err
}
