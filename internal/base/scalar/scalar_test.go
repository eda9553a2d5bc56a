package scalar

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"
)

func toBig(x Int128) *big.Int {
	high := new(big.Int).Lsh(big.NewInt(x.Hi), 64)
	return high.Add(high, new(big.Int).SetUint64(x.Lo))
}

// anyDigits returns a number of at most 38 digits, of any length alike.
func anyDigits(random *rand.Rand) Int128 {
	_, x := Int128{Lo: random.Uint64(), Hi: random.Int64()}.QuoRem(Pow10(random.IntN(39)))
	return x.negatedIf(random.IntN(2) == 0)
}

func TestInt128AgreesWithBigNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x, y, scale := anyDigits(random), anyDigits(random), random.IntN(39)
		a, b := toBig(x), toBig(y)
		check := func(operation string, got Int128, want *big.Int) {
			if toBig(got).Cmp(want) != 0 {
				t.Fatalf("%v %s %v = %v, want %v", a, operation, b, toBig(got), want)
			}
		}
		if sum := new(big.Int).Add(a, b); x.Add(y).Fits(38) != (sum.CmpAbs(toBig(Pow10(38))) < 0) {
			t.Fatalf("%v + %v: wrong about its digits", a, b)
		} else if x.Add(y).Fits(38) {
			check("+", x.Add(y), sum)
		}
		want := new(big.Int).Mul(a, b)
		if product, overflow := x.Mul(y); overflow != (want.BitLen() > 127) {
			t.Fatalf("%v * %v: overflow is %v", a, b, overflow)
		} else if !overflow {
			check("*", product, want)
		}
		if y.Sign() != 0 {
			quotient, remainder := x.QuoRem(y)
			check("/", quotient, new(big.Int).Quo(a, b))
			check("%", remainder, new(big.Int).Rem(a, b))
		}
		exact := new(big.Rat).SetFrac(a, toBig(Pow10(scale)))
		double, _ := exact.Float64()
		single, _ := exact.Float32()
		text := string(AppendDecimal(nil, x, scale))
		if x.Float(scale) != double || x.Real(scale) != float64(single) || text != exact.FloatString(scale) {
			t.Fatalf("%v is written %s, and is the floats %v and %v", exact, text, x.Float(scale), x.Real(scale))
		}
		if read, err := ParseDecimal(text, 38, scale); err != nil || read != x {
			t.Fatalf("%s reads as %v, %v", text, toBig(read), err)
		}
	}
}

func TestShortcutsForNumbersAgreeWithTheLongWay(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func() Number {
		digits := Widen(random.Int64()>>random.IntN(64) - random.Int64N(3))
		if random.IntN(4) == 0 {
			digits = anyDigits(random)
		}
		return NumberOf(digits.negatedIf(random.IntN(2) == 0), random.IntN(1+random.IntN(39)))
	}
	for range 20_000 {
		x, y := draw(), draw()
		if ReadNumber(x.String()) != x || ReadNumber(string(x.Pack(nil))) != x {
			t.Fatalf("%s does not read back", x)
		}
		scale := max(x.Scale(), y.Scale())
		if x.Cmp(y) != x.BigAt(scale).Cmp(y.BigAt(scale)) {
			t.Fatalf("%s and %s are in the wrong order", x, y)
		}
		if x.Sign() == 0 || y.Sign() == 0 {
			continue
		}
		got, _ := x.Div(y)
		asLarge := Number{large: toBig(x.small), scale: x.scale}
		want := quotient(asLarge, y, quotientScale(x.leadingGroup(), y.leadingGroup(), scale), HalfAway)
		if got.String() != want.String() {
			t.Fatalf("%s / %s = %s, want %s", x, y, got, want)
		}
	}
}

func TestCalendarAgreesWithTheStandardLibrary(t *testing.T) {
	for day := int64(FirstDay); day <= LastDay; day += 1 + max(day, -day)/1000 {
		year, month, ofMonth := time.Unix(day*86400, 0).UTC().Date()
		y, m, d := CivilFromDays(day)
		if y != year || m != int(month) || d != ofMonth || DaysFromCivil(y, m, d) != day {
			t.Fatalf("day %d is %d-%d-%d, want %d-%d-%d", day, y, m, d, year, month, ofMonth)
		}
	}
	first, last := string(AppendDate(nil, FirstDay)), string(AppendDate(nil, LastDay))
	if first != "4714-11-24 BC" || last != "294246-12-31" {
		t.Errorf("dates run from %s to %s", first, last)
	}
}

func TestTextFormsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		instant := random.Int64N(LastDay*MicrosPerDay)>>random.IntN(64) + FirstDay*MicrosPerDay
		text := string(AppendTimestamp(nil, instant, true))
		if read, err := ParseTimestamp(text, true); err != nil || read != instant {
			t.Fatalf("%d is written %s, which reads as %d, %v", instant, text, read, err)
		}
		span := Interval{int32(random.Uint32()) >> random.IntN(33), int32(random.Uint32()) >> random.IntN(33),
			int64(random.Uint64()) >> random.IntN(65)}
		text = string(AppendInterval(nil, span))
		if read, err := ParseInterval(text); err != nil || read != span {
			t.Fatalf("%v is written %s, which reads as %v, %v", span, text, read, err)
		}
		float := math.Ldexp(random.NormFloat64(), random.IntN(200)-100)
		for bitSize, value := range map[int]float64{32: float64(float32(float)), 64: float} {
			text = string(AppendFloat(nil, value, bitSize))
			if read, err := ParseFloat(text, bitSize); err != nil || read != value {
				t.Fatalf("%v is written %s, which reads as %v, %v", value, text, read, err)
			}
		}
	}
}
