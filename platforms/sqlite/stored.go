package sqlite

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlite/internal/capi"
)

// A table may hold any value in any column, so each is checked as it is turned into its working form.

const (
	// floatDigits is the most decimal digits that always survive a real.
	floatDigits = 15
	// driftDigits says how far past a decimal's last digit the errors of floating-point arithmetic are forgiven.
	driftDigits = 6
	// The Julian day on which 1970 began.
	julianEpoch = 2440587.5
)

var errMisfit = errors.New("the value does not fit the type")

// timeUnits are the meanings that numeric_times may give to a number in a column of dates or timestamps.
var timeUnits = map[string]func(float64) float64{
	"seconds":      func(n float64) float64 { return n * 1e6 },
	"milliseconds": func(n float64) float64 { return n * 1e3 },
	"julian":       func(n float64) float64 { return math.Round((n-julianEpoch)*scalar.MicrosPerDay/1e3) * 1e3 },
}

// converter turns a value that is not NULL from one form into another.
type converter func(capi.Value) (capi.Value, error)

// reader returns what turns the stored values of a column into their working form.
func reader(t operators.Type, timeUnit string) converter {
	switch t.Kind {
	case operators.KindText:
		return func(v capi.Value) (capi.Value, error) {
			return capi.Unchanged(), misfitUnless(v.Class == capi.Text && utf8.ValidString(v.Data))
		}
	case operators.KindBytes:
		return func(v capi.Value) (capi.Value, error) {
			return capi.Value{Class: capi.Blob, Data: v.Data}, misfitUnless(v.Class >= capi.Text)
		}
	case operators.KindSmallInt, operators.KindInteger, operators.KindBigInt:
		return integerReader(64 - 16<<(t.Kind-operators.KindSmallInt))
	case operators.KindBoolean:
		return readBoolean
	case operators.KindReal, operators.KindDouble:
		return func(v capi.Value) (capi.Value, error) { return readFloat(v, t) }
	case operators.KindDecimal:
		return func(v capi.Value) (capi.Value, error) { return readDecimal(v, t) }
	case operators.KindDate, operators.KindTimestamp, operators.KindTimestampTZ:
		toMicros := timeUnits[timeUnit]
		return func(v capi.Value) (capi.Value, error) { return readInstant(v, t, toMicros) }
	default:
		return func(v capi.Value) (capi.Value, error) {
			value, err := operators.ParseValue(t, v.Data)
			if v.Class != capi.Text || err != nil {
				return v, errMisfit
			}
			return workingValue(t, value), nil
		}
	}
}

func misfitUnless(fits bool) error {
	if fits {
		return nil
	}
	return errMisfit
}

func integerReader(spareBits int) converter {
	return func(v capi.Value) (capi.Value, error) {
		if v.Class == capi.Real && v.Float == math.Trunc(v.Float) && math.Abs(v.Float) <= 1<<53 {
			v = capi.Int(int64(v.Float))
		}
		return v, misfitUnless(v.Class == capi.Integer && v.Int<<spareBits>>spareBits == v.Int)
	}
}

func readBoolean(v capi.Value) (capi.Value, error) {
	if v.Class != capi.Text {
		return v, misfitUnless(v.Class == capi.Integer && v.Int&^1 == 0)
	}
	truth, err := scalar.ParseBool(v.Data)
	if truth {
		return capi.Int(1), err
	}
	return capi.Int(0), err
}

func readFloat(v capi.Value, t operators.Type) (capi.Value, error) {
	f := v.Float
	switch v.Class {
	case capi.Integer:
		f = float64(v.Int)
		if f >= 1<<63 || int64(f) != v.Int {
			return v, errMisfit
		}
	case capi.Text, capi.Blob:
		return v, misfitUnless(v.Class == capi.Text && v.Data == notANumber)
	}
	if t.Kind == operators.KindReal {
		narrow := float64(float32(f))
		return workingFloat(narrow), misfitUnless(math.IsInf(narrow, 0) == math.IsInf(f, 0))
	}
	return workingFloat(f), nil
}

func readDecimal(v capi.Value, t operators.Type) (capi.Value, error) {
	scale, digits, ok := int(t.Scale), operators.Int128{}, false
	switch v.Class {
	case capi.Integer:
		digits, ok = atScale(scalar.Widen(v.Int), 0, scale)
	case capi.Real:
		digits, ok = decimalOfReal(v.Float, scale)
		// Drift explains a tiny real in a column of cents, but not in one that declares no scale.
		ok = ok && (v.Float == 0 || digits != operators.Int128{} || t.Precision < operators.MaxPrecision)
	default:
		if parsed, _, from, err := scalar.ParseExactDecimal(v.Data); err == nil {
			digits, ok = atScale(parsed, from, scale)
		}
	}
	return workingDecimal(digits), misfitUnless(ok && digits.Fits(int(t.Precision)))
}

// atScale rescales a decimal, and reports whether it is still the same number.
func atScale(digits operators.Int128, from, to int) (operators.Int128, bool) {
	rescaled, overflow := digits.Rescale(from, to)
	back, _ := rescaled.Rescale(to, from)
	return rescaled, !overflow && back == digits
}

// decimalOfReal returns the decimal that a real stands for, if there is one at the scale.
func decimalOfReal(f float64, scale int) (operators.Int128, bool) {
	if math.IsInf(f, 0) {
		return operators.Int128{}, false
	}
	scaled := f * math.Pow10(scale)
	whole := math.Round(scaled)
	if math.Abs(whole) < math.Pow10(floatDigits) &&
		(whole/math.Pow10(scale) == f || math.Abs(scaled-whole) < math.Pow10(-driftDigits)) {
		return scalar.Widen(int64(whole)), true
	}
	for _, significant := range []int{-1, floatDigits} {
		digits, from := scalar.DecimalOf(f, significant)
		if rescaled, ok := atScale(scalar.Widen(digits), from, scale); ok {
			return rescaled, true
		}
	}
	return operators.Int128{}, false
}

// goZone matches the end of a time that Go's String method wrote, as some drivers store it.
var goZone = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ([+-]\d{4}) [\w+-]+( m=\S+)?$`) })

func readInstant(v capi.Value, t operators.Type, toMicros func(float64) float64) (_ capi.Value, err error) {
	var micros int64
	switch {
	case v.Class == capi.Text && isInfinity(v.Data):
		value, err := operators.ParseValue(t, v.Data)
		return workingValue(t, value), err
	case v.Class == capi.Text && startsWithDate(v.Data):
		if micros, err = scalar.ParseTimestamp(v.Data, true); err != nil {
			micros, err = scalar.ParseTimestamp(goZone().ReplaceAllString(v.Data, "$1"), true)
		}
	case v.Class <= capi.Real && toMicros != nil:
		exact := math.Round(toMicros(v.Float + float64(v.Int)))
		micros, err = int64(exact), misfitUnless(math.Abs(exact) <= 1<<53)
	default:
		err = errMisfit
	}
	if err != nil || t.Kind != operators.KindDate {
		return capi.Int(micros), err
	}
	return capi.Int(micros / scalar.MicrosPerDay), misfitUnless(micros%scalar.MicrosPerDay == 0)
}

// isInfinity takes only the spellings that sort after, and before, every text that starts with a date.
func isInfinity(text string) bool { return text == "infinity" || text == "-infinity" }

// startsWithDate reports whether text starts as YYYY-MM-DD does, and so sorts by its day.
func startsWithDate(text string) bool {
	return len(text) >= len("2026-01-31") && text[0]-'0' <= 9 && text[4] == '-' && text[7] == '-' && text[9]-'0' <= 9 &&
		!strings.Contains(text, "BC") && !strings.Contains(text, "bc")
}

// misfit explains why a stored value cannot be read.
func misfit(column string, t operators.Type, v capi.Value) error {
	var shown, hint string
	switch v.Class {
	case capi.Integer, capi.Real:
		shown = spelled(v)
	case capi.Text:
		shown = "the text " + scalar.Quote(v.Data)
	default:
		shown = "a blob"
	}
	switch {
	case t.IsInstant() && v.Class <= capi.Real:
		hint = "; numeric_times in the URL says what such numbers count"
	case t.Precision == operators.MaxPrecision && v.Class == capi.Real:
		hint = "; numeric_scale in the URL sets the scale of a column that declares none"
	}
	return scalar.ErrInvalidText.Errorf("the column %s holds %s, which is not a value of its type, %s%s",
		column, shown, t, hint)
}

// storedForm returns a working value as other programs expect it in a table.
func storedForm(t operators.Type, v capi.Value) (capi.Value, error) {
	switch {
	case t.Kind == operators.KindDecimal:
		return storedDecimal(wideOf(v), t), nil
	case t.Kind < operators.KindDate:
		return v, nil
	}
	text := operators.FormatValue(t, valueOf(t, v))
	if isInfinity(text) {
		return capi.String(text), nil
	}
	if t.IsInstant() && !startsWithDate(text) {
		return v, fmt.Errorf("%s is outside SQLite's years, 1 to 9999", text)
	}
	if t.Kind == operators.KindTimestampTZ {
		text += ":00" // SQLite's date functions need the offset's minutes
	}
	return capi.String(text), nil
}

// storedDecimal returns a number if one holds the decimal. Otherwise it returns the digits as a blob, since a
// numeric column would round them if they were text.
func storedDecimal(digits operators.Int128, t operators.Type) capi.Value {
	if whole, ok := atScale(digits, int(t.Scale), 0); ok {
		if n, fits := whole.Narrow(); fits {
			return capi.Int(n)
		}
	}
	f := digits.Float(int(t.Scale))
	if back, ok := decimalOfReal(f, int(t.Scale)); ok && back == digits && math.Abs(f) < 1<<53 {
		return workingFloat(f)
	}
	return capi.Bytes(capi.Blob, scalar.AppendDecimal(nil, digits, int(t.Scale)))
}
