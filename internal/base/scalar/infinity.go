package scalar

import (
	"math"
	"strings"
)

// The values of infinity. Their negations are -infinity. They sort as plain integers, so no comparison treats them
// apart, and they are what DuckDB writes to Parquet. A timestamp in nanoseconds has the same two.
const (
	InfiniteDate      = math.MaxInt32
	InfiniteTimestamp = math.MaxInt64
)

// IsInfiniteDate reports whether a date is infinity or -infinity.
func IsInfiniteDate(day int64) bool { return day >= InfiniteDate || day <= -InfiniteDate }

// IsInfiniteTimestamp reports whether a timestamp is infinity or -infinity.
func IsInfiniteTimestamp(timestamp int64) bool {
	return timestamp == InfiniteTimestamp || timestamp <= -InfiniteTimestamp
}

func signOfInfinity(value int64) int64 { return value>>63 | 1 }

// DateOf returns the day of a timestamp.
func DateOf(timestamp int64) int64 {
	if IsInfiniteTimestamp(timestamp) {
		return signOfInfinity(timestamp) * InfiniteDate
	}
	day, _ := FloorDiv(timestamp, MicrosPerDay)
	return day
}

// DateAt is [Timestamp] for a date that may be infinite.
func DateAt(date, clock int64) (int64, error) {
	if IsInfiniteDate(date) {
		return signOfInfinity(date) * InfiniteTimestamp, nil
	}
	return Timestamp(date, clock)
}

// ParseInfinity returns 1 for the word infinity, -1 for -infinity, and 0 for any other text.
func ParseInfinity(text string) int64 {
	negative, word := cutSign(trimSpace(text))
	switch {
	case !strings.EqualFold(word, "infinity"):
		return 0
	case negative:
		return -1
	default:
		return 1
	}
}

func appendInfinity(dst []byte, value int64) []byte {
	if value < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}
