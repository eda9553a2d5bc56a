package reduce

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// selects reports whether a call over values of type t is a percentile that needs no sort.
func selects(call *Call, t operators.Type) bool { return isPercentile(call.Func) && hasOrdinals(t) }

func isPercentile(f operators.Func) bool { return f == "percentile_cont" || f == "percentile_disc" }

// appendSelected appends a percentile of some ordinals, which it reorders. If ctx ends, the result means nothing.
func appendSelected(ctx context.Context, call *Call, values []int64, dst *vector.Vector) {
	fraction, ok := call.Fraction.(float64)
	switch {
	case !ok || len(values) == 0:
		dst.AppendNull()
	case call.Func == "percentile_disc":
		appendOrdinal(dst, quickselect(ctx, values, discretePosition(fraction, len(values))))
	default:
		position, part := continuousPosition(fraction, len(values))
		low := quickselect(ctx, values, position)
		high := low
		if part > 0 {
			high = slices.Min(values[position+1:])
		}
		dst.AppendFloat(interpolate(floatOf(low), floatOf(high), part))
	}
}

// quickselect returns the value that a sort would put at a position, and leaves no smaller one after it.
func quickselect(ctx context.Context, values []int64, position int) int64 {
	const few, many = 12, 1 << 16
	for len(values) > few {
		if len(values) > many && ctx.Err() != nil {
			return 0
		}
		pivot := choosePivot(values, position)
		below := moveBelow(values, pivot)
		switch {
		case position < below:
			values = values[:below]
			continue
		case below > len(values)/4:
			values, position = values[below:], position-below
			continue
		case pivot == math.MaxInt64:
			return pivot
		}
		through := below + moveBelow(values[below:], pivot+1) // the pivot may be a common value
		if position < through {
			return pivot
		}
		values, position = values[through:], position-through
	}
	slices.Sort(values)
	return values[position]
}

// choosePivot samples the values for one that lies close to a position, on the side of the middle. The position then
// falls in the smaller part.
func choosePivot(values []int64, position int) int64 {
	const samples, margin = 128, 8
	draw := func() int64 { return values[rand.IntN(len(values))] }
	if len(values) < 32*samples {
		a, b := draw(), draw()
		return max(min(a, b), min(max(a, b), draw()))
	}
	var sample [samples]int64
	for i := range sample {
		sample[i] = draw()
	}
	slices.Sort(sample[:])
	at := int(int64(position) * samples / int64(len(values)))
	if at < samples/2 {
		return sample[at+margin]
	}
	return sample[at-margin]
}

// moveBelow moves the values below a pivot to the start, and returns their number. It has no branch to mispredict.
func moveBelow(values []int64, pivot int64) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		step := 0
		if value < pivot {
			step = 1
		}
		below += step
	}
	return below
}
