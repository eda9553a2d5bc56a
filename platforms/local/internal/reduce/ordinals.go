package reduce

import (
	"math"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// An ordinal is an integer that stands for a value: it orders as the value does, and gives it back.

func hasOrdinals(t operators.Type) bool {
	const narrowDigits = 18
	layout := vector.LayoutOf(t)
	isWide := t.Kind == operators.KindDecimal && t.Precision > narrowDigits
	return layout == vector.Floats || layout == vector.Ints && !isWide
}

// ordinalsOf returns the ordinals of as many values as there is room for. It may use that room.
func ordinalsOf(v *vector.Vector, room []int64) []int64 {
	n, ordinals := len(room), room
	if v.Layout == vector.Ints {
		return v.Ints[:n]
	}
	if v.Layout == vector.Wides {
		for i, value := range v.Wides[:n] {
			ordinals[i] = int64(value.Lo)
		}
		return ordinals
	}
	for i, value := range v.Floats[:n] {
		ordinals[i] = mirrorNegative(int64(math.Float64bits(value)))
		if math.IsNaN(value) {
			ordinals[i] = math.MaxInt64
		}
	}
	return ordinals
}

// mirrorNegative turns a float's bits into its ordinal, and back.
func mirrorNegative(bits int64) int64 { return bits ^ int64(uint64(bits>>63)>>1) }

func floatOf(ordinal int64) float64 { return math.Float64frombits(uint64(mirrorNegative(ordinal))) }

func appendOrdinal(dst *vector.Vector, ordinal int64) {
	if dst.Layout == vector.Floats {
		dst.AppendFloat(floatOf(ordinal))
	} else {
		dst.AppendInt(ordinal)
	}
}
