package operators

import "github.com/wayang/wayang/internal/base/scalar"

// Value is one value of a known [Type], outside any hot path: a literal, a statistic, a cell in a test.
//
//	NULL                      nil
//	BOOLEAN                   bool
//	SMALLINT, INTEGER, BIGINT int64
//	DECIMAL                   Int128, the number times 10^scale
//	NUMERIC                   string, as PostgreSQL prints it
//	REAL, DOUBLE              float64
//	TEXT, BYTES               string
//	DATE                      int64, days since 1970-01-01
//	TIME                      int64, microseconds since midnight
//	TIMESTAMP, TIMESTAMPTZ    int64, microseconds since 1970-01-01 (in UTC)
//	TIMESTAMP(9)              int64, nanoseconds since 1970-01-01; with a zone too
//	INTERVAL                  Span
//	list, struct, map         []Value, holding the elements, members or entries
//
// An infinite date is ±[math.MaxInt32], and an infinite timestamp ±[math.MaxInt64].
type Value = any

// Int128 is a signed 128-bit integer: a decimal's digits.
type Int128 = scalar.Int128

// Span is the value of an INTERVAL: months, days and microseconds.
type Span = scalar.Interval
