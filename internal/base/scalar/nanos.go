package scalar

import (
	"bytes"
	"strings"
)

// NanosPerMicro converts between the units of TIMESTAMP(9) and of TIMESTAMP.
const NanosPerMicro = 1000

// ErrNanosRange is the error for a timestamp whose nanoseconds since 1970 do not fit 64 bits.
var ErrNanosRange = ErrTimeOutOfRange.Errorf(
	"timestamp out of range for TIMESTAMP(9), whose years are 1678 to 2261; cast the other values to TIMESTAMP")

// SplitNanos returns the microsecond in which a timestamp in nanoseconds falls, and the nanoseconds after its start.
func SplitNanos(timestamp int64) (micros, nanos int64) {
	if IsInfiniteTimestamp(timestamp) {
		return timestamp, 0
	}
	return FloorDiv(timestamp, NanosPerMicro)
}

// JoinNanos is the inverse of [SplitNanos]. With an error, it returns the nearest finite value.
func JoinNanos(micros, nanos int64) (int64, error) {
	if IsInfiniteTimestamp(micros) {
		return micros, nil
	}
	joined, fits := Mul64(micros, NanosPerMicro).Add(Widen(nanos)).Narrow()
	if !fits || IsInfiniteTimestamp(joined) {
		return signOfInfinity(micros) * (InfiniteTimestamp - 1), ErrNanosRange
	}
	return joined, nil
}

// CutNanos takes the digits after the sixth from the seconds in a time's text, and returns them as nanoseconds. Any
// digit after the ninth is dropped.
func CutNanos(text string) (rest string, nanos int64) {
	const microDigits, nanoDigits = 6, 9
	colon := max(strings.IndexByte(text, ':'), 0)
	point := strings.IndexAny(text[colon:], ".,")
	if point < 0 {
		return text, 0
	}
	start := colon + point + 1
	s := timeScanner{rest: text[start:]}
	digits := s.digits(len(text))
	if len(digits) <= microDigits {
		return text, 0
	}
	for i := microDigits; i < nanoDigits; i++ {
		nanos *= 10
		if i < len(digits) {
			nanos += int64(digits[i] - '0')
		}
	}
	return text[:start+microDigits] + s.rest, nanos
}

// ReadNanos reads a timestamp in nanoseconds with read, which is [ParseTimestamp] or [CastTimestamp].
func ReadNanos(read func(string, bool) (int64, error), text string, zoned bool) (int64, error) {
	text, nanos := CutNanos(text)
	micros, err := read(text, zoned)
	if err != nil {
		return 0, err
	}
	return JoinNanos(micros, nanos)
}

// AppendNanos is [AppendTimestamp] for a timestamp in nanoseconds.
func AppendNanos(dst []byte, timestamp int64, zoned bool) []byte {
	micros, nanos := SplitNanos(timestamp)
	switch {
	case nanos == 0:
		return AppendTimestamp(dst, micros, zoned)
	case zoned:
		return Zone{}.AppendInstant(dst, micros, nanos, false)
	default:
		day, clock := FloorDiv(micros, MicrosPerDay)
		return appendClockNanos(append(appendDay(dst, day), ' '), clock, nanos)
	}
}

func appendClockNanos(dst []byte, clock, nanos int64) []byte {
	if nanos == 0 {
		return AppendTime(dst, clock)
	}
	fraction := clock % MicrosPerSecond
	dst = append(AppendTime(dst, clock-fraction), '.')
	return bytes.TrimRight(appendZeroPadded(dst, uint64(fraction*NanosPerMicro+nanos), 9), "0")
}
