package parquet

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
)

func randomType(random *rand.Rand, depth int) operators.Type {
	flat := []operators.Type{
		operators.Boolean, operators.Integer, operators.BigInt, operators.Real, operators.Double, operators.Text,
		operators.Decimal(9, 2), operators.Decimal(18, 0), operators.Decimal(38, 5), operators.Date, operators.Interval,
	}
	switch choice := random.IntN(6); {
	case depth == 0 || choice > 2:
		return flat[random.IntN(len(flat))]
	case choice == 0:
		return operators.List(randomType(random, depth-1))
	case choice == 1:
		return operators.Map(operators.Text, randomType(random, depth-1))
	default:
		return operators.Struct(operators.Field{Name: "a", Type: randomType(random, depth-1)},
			operators.Field{Name: "b", Type: randomType(random, depth-1)})
	}
}

// randomValue draws from about as many values as given. One in nullEvery is NULL.
func randomValue(random *rand.Rand, t operators.Type, values int64, nullEvery int) operators.Value {
	if random.IntN(nullEvery) == 0 {
		return nil
	}
	n, parts := random.Int64N(values), row{}
	switch t.Kind {
	case operators.KindBoolean:
		return n%2 == 0
	case operators.KindReal, operators.KindDouble:
		return float64(n) - 1.5
	case operators.KindText:
		return strings.Repeat(string(rune('a'+n%1000)), int(n%70))
	case operators.KindDecimal:
		digits, _ := scalar.Widen(n - 1).Mul(scalar.Pow10(int(t.Precision) - 7))
		return digits
	case operators.KindInterval:
		return operators.Span{Days: int32(n)}
	case operators.KindStruct:
		for _, member := range t.Members() {
			parts = append(parts, randomValue(random, member.Type, values, nullEvery))
		}
	case operators.KindList:
		for range random.IntN(4) {
			parts = append(parts, randomValue(random, t.Element(), values, nullEvery))
		}
	case operators.KindMap:
		for i := range random.IntN(3) {
			parts = append(parts, row{"kl"[i:], randomValue(random, t.Element().Members()[1].Type, values, nullEvery)})
		}
	default:
		return n - 1
	}
	return parts
}

func TestRandomRowsReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 120 {
		fields := []operators.Field{{Name: "a", Type: randomType(random, 3)}, {Name: "b", Type: randomType(random, 0)}}
		values, nullEvery := []int64{1, 5, 1e6}[random.IntN(3)], []int{1, 3, 3000, 1e9}[random.IntN(4)]
		rows := make([]row, []int{1, 7, 2048, 5000}[random.IntN(4)])
		if i%40 == 0 {
			rows = make([]row, pageEntries+100)
		}
		for j := range rows {
			rows[j] = row{
				randomValue(random, fields[0].Type, values, nullEvery),
				randomValue(random, fields[1].Type, values, nullEvery),
			}
		}
		data, err := encode(fields, rows, []string{"none", "snappy", "zstd", "gzip"}[i%4])
		check(t, err)
		d := mustOpen(t, data)
		got, err := readRows(d, everything(d))
		if err != nil || !reflect.DeepEqual(got, rows) || !d.Fields()[0].Type.Equal(fields[0].Type) {
			t.Fatalf("case %d, %s and %s: the rows differ (%v)", i, fields[0].Type, fields[1].Type, err)
		}
		readsLazilyAs(t, d, rows)
	}
}

func TestAFileWithoutRowsKeepsItsColumns(t *testing.T) {
	d := mustOpen(t, mustEncode(t, orderFields))
	if !reflect.DeepEqual(d.Fields(), orderFields) || countOf(t, d) != 0 {
		t.Errorf("got %v", d.Fields())
	}
}

func TestWhatParquetCannotHoldIsRefused(t *testing.T) {
	tests := []struct {
		field operators.Field
		value operators.Value
		want  string
	}{
		{operators.Field{Type: operators.Interval}, operators.Span{Micros: 1}, "whole milliseconds"},
		{operators.Field{Type: operators.Interval}, operators.Span{Days: -1}, "no negative parts"},
		{operators.Field{Type: operators.Integer}, int64(1 << 40), "out of range for INTEGER"},
		{operators.Field{Type: operators.Integer, NotNull: true}, nil, "holds a NULL"},
		{operators.Field{Type: operators.Map(operators.Text, operators.Text)}, row{row{nil, "v"}}, "key of a map"},
		{operators.Field{Type: operators.Text}, "\xff", "not UTF-8"},
		{operators.Field{Type: operators.Object("main.T")}, nil, "main.T cannot be written"},
	}
	for _, test := range tests {
		test.field.Name = "x"
		_, err := encode([]operators.Field{test.field}, []row{{test.value}}, "none")
		wantError(t, err, `column "x"`, test.want)
	}
	_, err := encode([]operators.Field{orderFields[0], orderFields[0]}, nil, "none")
	wantError(t, err, `two columns are named "id"`)
}

var errFull = errors.New("the disk is full")

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestAFailedWriteIsReported(t *testing.T) {
	data := orders(t, 100)
	for _, room := range []int{0, 100, len(data) - 1} {
		if err := copyOf(mustOpen(t, data), &fullDisk{room}); !errors.Is(err, errFull) {
			t.Errorf("with room for %d bytes: %v", room, err)
		}
	}
}
