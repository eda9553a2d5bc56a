package eval

import (
	"math"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/compute/precise"
	"github.com/wayang/wayang/operators"
)

// tests holds the predicates that select rows directly.
var tests = map[operators.Func]func(*scope, *operators.Call) test{
	operators.Equal: comparison, operators.NotEqual: comparison,
	operators.Less: comparison, operators.LessOrEqual: comparison,
	operators.Greater: comparison, operators.GreaterOrEqual: comparison,
	operators.In:   inSet,
	operators.Like: like, operators.ILike: like,
}

// kernels holds every other scalar function that does not guard its operands. Each larger family has a file of its own.
var kernels = lo.Assign(
	coreKernels, mathKernels, arrayKernels, bytesKernels, formatKernels, matchKernels, timeKernels(), jsonKernels(),
	sessionZoneKernels(),
)

var coreKernels = map[operators.Func]kernel{
	operators.Not:         not,
	operators.IsNull:      isNull,
	operators.NotDistinct: nary(notDistinct),
	operators.In:          nary(inList),
	operators.OnlyRow:     onlyRow,
	"nullif":              choosing(nullIf),
	"greatest":            extremeOf(1),
	"least":               extremeOf(-1),

	operators.Add:      planned(addition.plan),
	operators.Subtract: planned(subtraction.plan),
	operators.Multiply: planned(multiplication.plan),
	operators.Divide:   planned(division.plan),
	operators.Modulo:   planned(modulo.plan),
	operators.Negate:   signed(scalar.Int128.Neg, scalar.Number.Neg, func(x float64) float64 { return -x }),
	"abs":              signed(scalar.Int128.Abs, scalar.Number.Abs, math.Abs),
	"&":                binary(func(a, b int64) (int64, error) { return a & b, nil }),
	"|":                binary(func(a, b int64) (int64, error) { return a | b, nil }),

	"sign":         planned(sign),
	"ceil":         planned(upward.plan),
	"floor":        planned(downward.plan),
	"round":        planned(toNearest.plan),
	"trunc":        planned(towardZero.plan),
	"sqrt":         unary(squareRoot),
	"cbrt":         total(math.Cbrt),
	"exp":          byFirstKind(unary(exponential), nary(exactExponential)),
	"ln":           logarithm(precise.Of(1)),
	"log10":        logarithm(log10E),
	"power":        byFirstKind(binary(power), nary(exactPower)),
	"sin":          upTo(math.MaxFloat64, math.Sin),
	"cos":          upTo(math.MaxFloat64, math.Cos),
	"tan":          upTo(math.MaxFloat64, math.Tan),
	"asin":         upTo(1, arcSine),
	"acos":         upTo(1, arcCosine),
	"atan":         total(math.Atan),
	"atan2":        binary(arcTangent2),
	"degrees":      unary(degrees),
	"radians":      unary(radians),
	"width_bucket": planned(buckets),
	"random":       nary(random),
	"row_hash":     nary(rowHash),

	// A job replaces the margin of an estimate with a number, so the values that arrive here are exact.
	operators.Margin: total(func(float64) float64 { return 0 }),

	operators.Concat: writes(concatenate),
	"concat_ws":      writes(concatenateWith),
	"upper":          writes(upperCase.write),
	"lower":          writes(lowerCase.write),
	"initcap":        writes(capitalize),
	"reverse":        writes(reverse),
	"md5":            writes(digest),
	"btrim":          trimming(strings.Trim),
	"ltrim":          trimming(strings.TrimLeft),
	"rtrim":          trimming(strings.TrimRight),
	"lpad":           padding(true),
	"rpad":           padding(false),
	"left":           binary(left),
	"right":          binary(right),
	"char_length":    total(charLength),
	"octet_length":   total(octetLength),
	"substring":      nary(substring),
	"strpos":         binary(position),
	"starts_with":    binary(startsWith),
	"replace":        writes(replace),
	"translate":      writes(translate),
	"repeat":         writes(repeat),
	"split_part":     nary(splitPart),
	"ascii":          total(codePoint),
	"chr":            writes(character),

	operators.Extract: planned(extract),
	"date_trunc":      planned(truncateTime),
	"timezone":        planned(atTimeZone),
	"age":             failingAtInfinity(errInfiniteOperand, binary(age)),
	"make_date":       nary(makeDate),
	"make_timestamp":  nary(makeTimestamp),
	"to_timestamp":    planned(toTimestamp),
	"to_date":         planned(parseTime),
	"to_char":         formatInUTC(formatTime),

	"regexp_like":           withRegexps("ci", regexpLike),
	"regexp_count":          withRegexps("ci", regexpCount),
	"regexp_replace":        withRegexps("cgi", regexpReplace),
	"regexp_extract":        withRegexps("", regexpExtract),
	"regexp_split_to_array": withRegexps("", regexpSplit),

	"array":           planned(makeList),
	"cardinality":     nary(cardinality),
	"subscript":       planned(subscript),
	"array_contains":  nary(listContains),
	"array_to_string": writes(joinList),
	"string_to_array": appends(splitText),
	"generate_series": planned(series),
}
