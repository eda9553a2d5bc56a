package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// A timestamp is decoded in the unit of the vector that takes it. That is the table's, which may differ from the file's.

var errNanosRange = fmt.Errorf("%w for TIMESTAMP(9); the option types can read the column as TIMESTAMP", errTimeRange)

func timeMeaning(t operators.Type, unit format.TimeUnit, decode plainDecoder) meaning {
	if unit.Value == nil {
		return meaning{}
	}
	stored := unit.Value.Duration()
	if stored == time.Nanosecond && t.IsTimestamp() {
		t = t.InNanos()
	}
	return meaning{t, signedOrder, func(v *vector.Vector, src []byte, n int) ([]byte, error) {
		rest, err := decode(v, src, n)
		if err != nil {
			return nil, err
		}
		return rest, convertUnit(v.Ints[v.Len-n:], stored, v.Type)
	}}
}

// convertUnit turns counts of a unit into values of a type of time. Nanoseconds that the type lacks are cut.
func convertUnit(values []int64, stored time.Duration, to operators.Type) error {
	wanted, errRange := time.Microsecond, errTimeRange
	if to.HasNanos() {
		wanted, errRange = time.Nanosecond, errNanosRange
	}
	if stored == wanted {
		return nil
	}
	if stored < wanted {
		for i, value := range values {
			values[i], _ = scalar.SplitNanos(value)
		}
		return nil
	}
	factor := int64(stored / wanted)
	limit := math.MaxInt64 / factor
	for i, value := range values {
		switch {
		case value >= -limit && value <= limit:
			values[i] = value * factor
		case !to.IsInfinite(value):
			return errRange
		}
	}
	return nil
}

// toMidnights turns dates into timestamps of a type.
func toMidnights(dates []int64, to operators.Type) (err error) {
	for i, date := range dates {
		dates[i], err = scalar.DateAt(date, 0)
		if err != nil {
			return errTimeRange
		}
	}
	return convertUnit(dates, time.Microsecond, to)
}

// appendInt96 reads nanoseconds since midnight and a Julian day.
func appendInt96(v *vector.Vector, value []byte) error {
	const julianEpoch = 2_440_588
	micros, nanos := scalar.FloorDiv(int64(binary.LittleEndian.Uint64(value)), scalar.NanosPerMicro)
	days := int64(int32(binary.LittleEndian.Uint32(value[8:]))) - julianEpoch
	timestamp, fits := scalar.Mul64(days, scalar.MicrosPerDay).Add(scalar.Widen(micros)).Narrow()
	if !fits {
		return errTimeRange
	}
	if v.Type.HasNanos() {
		var err error
		timestamp, err = scalar.JoinNanos(timestamp, nanos)
		if err != nil {
			return errNanosRange
		}
	}
	v.AppendInt(timestamp)
	return nil
}

var errLostNanos = errors.New("a value has nanoseconds, which would be lost; to cut them, name the column with its " +
	"type in the option types")

// guardNanos keeps the columns whose types the user has not given from losing nanoseconds. It takes an INT96 to hold
// only microseconds, which is all that Spark writes there, and which reach past the year 2261. A value with nanoseconds
// proves that guess wrong.
func (d *dataset) guardNanos(given map[string]operators.Type) {
	for _, f := range d.files {
		for i, n := range f.columns {
			field := d.fields[i]
			_, isGiven := given[field.Name]
			if n == nil || isGiven || field.Type.HasNanos() {
				continue
			}
			if n.leaf == nil || n.leaf.physical != format.Int96 {
				n.refuseRounding()
				continue
			}
			n.leaf.failAtNanos(func() error {
				return &platforms.WrongGuessError{
					Place: f.Name, Column: field.Name, Value: "nanoseconds", Guessed: field.Type, Wider: field.Type.InNanos(),
				}
			})
		}
	}
}
