package vector

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

// Advance counts n values that the caller has appended to the layout's slices, none of them NULL.
func (v *Vector) Advance(n int) {
	v.Len += n
	if len(v.Valid) > 0 {
		v.Valid = v.Valid.Cover(v.Len)
	}
}

// SetNull makes value i NULL.
func (v *Vector) SetNull(i int) {
	v.Valid = v.Valid.Cover(v.Len)
	v.Valid.Clear(i)
}

// AppendInt adds a value to a vector of booleans, integers, dates, times or timestamps.
func (v *Vector) AppendInt(value int64) {
	v.Ints = append(v.Ints, value)
	v.Advance(1)
}

// AppendDecimal adds a decimal's digits, widening the vector if they need it.
func (v *Vector) AppendDecimal(value operators.Int128) {
	if narrow, fits := value.Narrow(); fits && v.Layout == Ints {
		v.AppendInt(narrow)
		return
	}
	v.Widen()
	v.Wides = append(v.Wides, value)
	v.Advance(1)
}

// Widen moves a decimal vector to the Wides layout.
func (v *Vector) Widen() {
	if v.Layout == Wides {
		return
	}
	v.Wides = slices.Grow(v.Wides[:0], v.Len)
	for _, narrow := range v.Ints[:v.Len] {
		v.Wides = append(v.Wides, scalar.Widen(narrow))
	}
	v.Layout, v.Ints = Wides, v.Ints[:0]
}

// AppendFloat adds a float.
func (v *Vector) AppendFloat(value float64) {
	v.Floats = append(v.Floats, value)
	v.Advance(1)
}

// AppendSpan adds an interval.
func (v *Vector) AppendSpan(value operators.Span) {
	v.Spans = append(v.Spans, value)
	v.Advance(1)
}

// AppendBytes adds a copy of value to a vector in the Strings layout.
func (v *Vector) AppendBytes(value []byte) {
	v.Data = append(v.Data, value...)
	v.EndValue()
}

// AppendText is [Vector.AppendBytes] for a string.
func (v *Vector) AppendText(value string) {
	v.Data = append(v.Data, value...)
	v.EndValue()
}

// EndValue adds the text or list made of all that was appended to Data, or to the child, since the last value.
func (v *Vector) EndValue() {
	end := len(v.Data)
	if v.Layout == Lists {
		end = v.Children[0].Len
	}
	v.Offsets = append(v.Offsets, int32(end))
	v.Advance(1)
}

// AppendNull adds a NULL.
func (v *Vector) AppendNull() {
	switch v.Layout {
	case Wides:
		v.AppendDecimal(operators.Int128{})
	case Floats:
		v.AppendFloat(0)
	case Spans:
		v.AppendSpan(operators.Span{})
	case Strings, Lists:
		v.EndValue()
	case Structs:
		for _, child := range v.Children {
			child.AppendNull()
		}
		v.Advance(1)
	default:
		v.AppendInt(0)
	}
	v.SetNull(v.Len - 1)
}

// Blank makes v hold n NULLs. It must hold nothing but NULLs already, which are kept.
func (v *Vector) Blank(n int) {
	if v.Len > n {
		v.Reset()
	}
	for v.Len < n {
		v.AppendNull()
	}
}

// AppendValue adds a value of the vector's type. It has no place on a hot path.
func (v *Vector) AppendValue(value operators.Value) {
	switch value := value.(type) {
	case bool:
		if value {
			v.AppendInt(1)
		} else {
			v.AppendInt(0)
		}
	case int64:
		v.AppendInt(value)
	case operators.Int128:
		v.AppendDecimal(value)
	case float64:
		v.AppendFloat(value)
	case operators.Span:
		v.AppendSpan(value)
	case string:
		v.AppendText(value)
	case []operators.Value:
		v.appendNested(value)
	default:
		v.AppendNull()
	}
}

func (v *Vector) appendNested(parts []operators.Value) {
	if v.Layout == Lists {
		for _, element := range parts {
			v.Children[0].AppendValue(element)
		}
		v.EndValue()
		return
	}
	for i, member := range parts {
		v.Children[i].AppendValue(member)
	}
	v.Advance(1)
}
