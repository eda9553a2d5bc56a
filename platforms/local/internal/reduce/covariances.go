package reduce

import (
	"math"

	"github.com/wayang/wayang/internal/compute/precise"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// covariances gives each function of two variables its value, and says whether it has one. They take y first.
var covariances = map[operators.Func]func(s *scatter) (precise.Float, bool){
	"covar_samp":     func(s *scatter) (precise.Float, bool) { return s.xy.Over(precise.Of(s.n - 1)), s.n > 1 },
	"covar_pop":      func(s *scatter) (precise.Float, bool) { return s.xy.Over(precise.Of(s.n)), true },
	"corr":           func(s *scatter) (precise.Float, bool) { return s.correlation(), s.xx.High != 0 && s.yy.High != 0 },
	"regr_slope":     func(s *scatter) (precise.Float, bool) { return s.xy.Over(s.xx), s.xx.High != 0 },
	"regr_intercept": func(s *scatter) (precise.Float, bool) { return s.intercept(), s.xx.High != 0 },
	"regr_r2":        func(s *scatter) (precise.Float, bool) { return s.determination(), s.xx.High != 0 },
}

// scatter is the means of n points, and the sums of the squares and products of their distances from those means.
type scatter struct {
	n            float64
	meanX, meanY precise.Float
	xx, yy, xy   precise.Float
}

func (s *scatter) correlation() precise.Float { return s.xy.Over(s.xx.Sqrt()).Over(s.yy.Sqrt()) }

func (s *scatter) determination() precise.Float {
	if s.yy.High == 0 {
		return precise.Of(1)
	}
	correlation := s.correlation()
	return correlation.Times(correlation)
}

func (s *scatter) intercept() precise.Float {
	const roundingError = 0x1p-96
	intercept := s.meanY.Minus(s.xy.Over(s.xx).Times(s.meanX))
	if math.Abs(intercept.High) < roundingError*math.Abs(s.meanY.High) {
		return precise.Float{}
	}
	return intercept
}

type covarianceStates struct{ slots[covarianceState] }

type covarianceState struct {
	x, y             moments
	products         precise.Float // of the distances of x and y from their origins
	originX, originY float64
	n                float64
	poison           float64 // as in floatSum
}

func (s *covarianceStates) add(groups []int32, args []*vector.Vector) error {
	ys, xs := args[0].Floats, args[1].Floats
	for i, g := range groups {
		state := &s.states[g]
		if state.n == 0 {
			state.originX, state.originY = xs[i], ys[i]
		}
		dx, dy := floatDistance(xs[i], state.originX), floatDistance(ys[i], state.originY)
		state.x.add(dx)
		state.y.add(dy)
		state.products.AccumulateProduct(dx, dy)
		state.n++
		state.poison += xs[i]*0 + ys[i]*0
	}
	for _, g := range touched(groups, len(s.states)) {
		state := &s.states[g]
		state.x.settle()
		state.y.settle()
		state.products = state.products.Settled()
	}
	return nil
}

func (s *covarianceStates) merge(groups []int32, other kernel, from []int32) error {
	source := other.(*covarianceStates).states
	for i, g := range groups {
		s.states[g].absorb(source[from[i]])
	}
	return nil
}

func (s *covarianceState) absorb(more covarianceState) {
	if more.n == 0 {
		return
	}
	if s.n == 0 {
		*s = more
		return
	}
	dx, dy := floatDistance(more.originX, s.originX), floatDistance(more.originY, s.originY)
	shifts := dx.Times(more.y.shiftedSum(more.n, dy)).Plus(dy.Times(more.x.sum))
	s.products = s.products.Plus(more.products).Plus(shifts)
	s.x.absorb(more.x, more.n, dx)
	s.y.absorb(more.y, more.n, dy)
	s.n += more.n
	s.poison += more.poison
}

func (s *covarianceState) scatter() *scatter {
	n := precise.Of(s.n)
	return &scatter{
		n:     s.n,
		meanX: s.x.sum.Over(n).Plus(precise.Of(s.originX)),
		meanY: s.y.sum.Over(n).Plus(precise.Of(s.originY)),
		xx:    s.x.centeredSquares(s.n),
		yy:    s.y.centeredSquares(s.n),
		xy:    centered(s.products, s.x.sum, s.y.sum, s.n),
	}
}

func (s *covarianceStates) result(call *Call, dst *vector.Vector, groups []int32) error {
	statistic := covariances[call.Func]
	for _, g := range groups {
		state := &s.states[g]
		if state.n == 0 {
			dst.AppendNull()
			continue
		}
		points := state.scatter()
		if state.poison == 0 && !finite(points.xx.High+points.yy.High) {
			return outOfRange(call)
		}
		value, ok := statistic(points)
		if ok {
			dst.AppendFloat(value.High)
		} else {
			dst.AppendNull()
		}
	}
	return nil
}
