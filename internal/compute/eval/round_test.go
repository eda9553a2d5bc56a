package eval

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func TestRoundingIn64BitsIsThatIn128(t *testing.T) {
	random, from := rand.New(rand.NewPCG(1, 2)), operators.Decimal(18, 2)
	for _, r := range []rounding{upward, downward, towardZero, toNearest} {
		f, v := newFrame(newScope(nil), operators.BigInt), vector.New(from)
		f.kernel = r.narrowly(from, operators.BigInt, nil)
		for range 2000 {
			v.AppendInt(random.Int64N(600) - 300 + random.Int64N(3)*1e17 - 1e17)
		}
		got := must(f.apply([]*vector.Vector{v}, v.Len))
		for i, x := range v.Ints {
			if want := r.drop(scalar.Widen(x), 2); got.Decimal(i) != want {
				t.Fatalf("%d becomes %d, want %v", x, got.Ints[i], want)
			}
		}
	}
}

func TestRoundingInFloatsIsThatOfTheShortestDecimal(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 50_000 {
		r, places := []rounding{towardZero, toNearest}[i%2], random.IntN(6)
		x := float64(random.Int64N(1<<(1+random.IntN(50)))-5) / math.Pow10(random.IntN(8))
		want := x
		if digits, scale := scalar.DecimalOf(x, -1); scale > places {
			want = r.drop(scalar.Widen(digits), scale-places).Float(places)
		}
		got, sure := r.clearlyToPlaces(x, int64(places))
		if sure && math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%v to %d places is %v, want %v", x, places, got, want)
		}
	}
}
