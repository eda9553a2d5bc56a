package operators

import (
	"maps"
	"slices"

	"github.com/samber/lo"
)

// Func names a scalar, aggregate or window function. Unless its row in the table says otherwise, it means what
// PostgreSQL's function of that name means under the C collation in UTC.
type Func string

// The scalar functions that planners look for. The others are known by their names in SQL.
const (
	And            Func = "and" // of any number of terms
	Or             Func = "or"  // of any number of terms
	Not            Func = "not"
	Equal          Func = "="
	NotEqual       Func = "<>"
	Less           Func = "<"
	LessOrEqual    Func = "<="
	Greater        Func = ">"
	GreaterOrEqual Func = ">="
	NotDistinct    Func = "is not distinct from"
	IsNull         Func = "is null"
	In             Func = "in" // the value, then the list
	Like           Func = "like"
	ILike          Func = "ilike"
	Add            Func = "+"
	Subtract       Func = "-"
	Multiply       Func = "*"
	Divide         Func = "/"
	Modulo         Func = "%"
	Negate         Func = "negate"
	Concat         Func = "||"
	Coalesce       Func = "coalesce"
	Extract        Func = "extract"
	// OnlyRow takes a value and a row count. It gives the value, or fails if a scalar subquery had several rows.
	OnlyRow Func = "only_row"
)

type function struct {
	typing   typing
	lenient  bool // a NULL argument does not always make the result NULL
	total    bool // it cannot fail
	volatile bool
	hidden   bool // no user can call it, so no platform but go needs to have it
}

var (
	textToText     = signature(Text, Text)
	trimming       = oneOf(textToText, signature(Text, Text, Text))
	padding        = signature(Text, Text, BigInt, Text)
	doubleToDouble = signature(Double, Double)
	comparison     = function{typing: compares(2, 2), total: true}
	bitwise        = function{typing: signature(BigInt, BigInt, BigInt), total: true}
)

// functions holds every scalar function. Each larger family has a file of its own.
var functions = lo.Assign(coreFunctions, mathFunctions, textFunctions, arrayFunctions, timeFunctions(), jsonFunctions())

var coreFunctions = map[Func]function{
	And: {typing: variadic(Boolean, Boolean), lenient: true, total: true},
	Or:  {typing: variadic(Boolean, Boolean), lenient: true, total: true},
	Not: {typing: signature(Boolean, Boolean), total: true},

	// The arguments of a comparison are alike; see [Type.Alike].
	Equal: comparison, NotEqual: comparison,
	Less: comparison, LessOrEqual: comparison, Greater: comparison, GreaterOrEqual: comparison,
	NotDistinct: {typing: compares(2, 2), lenient: true, total: true},
	In:          {typing: compares(2, unbounded), lenient: true, total: true},
	IsNull:      {typing: anyOne(Boolean), lenient: true, total: true},

	// Coalesce guards its later arguments as CASE does.
	Coalesce:   {typing: unifies(1, unbounded), lenient: true, total: true},
	"nullif":   {typing: nullsIf, lenient: true, total: true},
	"greatest": {typing: unifies(1, unbounded), lenient: true, total: true},
	"least":    {typing: unifies(1, unbounded), lenient: true, total: true},
	OnlyRow:    {typing: keepsFirst(BigInt), lenient: true},

	// Two numbers arrive as two integers, two DECIMALs (of one scale, except for *), two NUMERICs, two REALs or two
	// DOUBLEs. A division takes no DECIMALs.
	Add: {typing: oneOf(arithmetic(Add),
		commutes(Date, Date, BigInt), commutes(Timestamp, Timestamp, Interval),
		commutes(TimestampTZ, TimestampTZ, Interval), commutes(Time, Time, Interval),
		signature(Interval, Interval, Interval), commutes(Timestamp, Date, Time), movesNanos(commutes))},
	Subtract: {typing: oneOf(arithmetic(Subtract),
		signature(Integer, Date, Date), signature(Date, Date, BigInt),
		signature(Interval, Timestamp, Timestamp), signature(Interval, TimestampTZ, TimestampTZ),
		signature(Interval, Time, Time), signature(Timestamp, Timestamp, Interval),
		signature(TimestampTZ, TimestampTZ, Interval), signature(Time, Time, Interval),
		signature(Interval, Interval, Interval), movesNanos(inOrder))},
	Multiply: {typing: oneOf(arithmetic(Multiply), commutes(Interval, Interval, Double))},
	Divide:   {typing: oneOf(arithmetic(Divide), signature(Interval, Interval, Double))},
	Modulo:   {typing: arithmetic(Modulo)},
	Negate:   {typing: oneOf(keepsNumber, signature(Interval, Interval))},
	"&":      bitwise, "|": bitwise,

	"abs":  {typing: keepsNumber},
	"sign": {typing: wholeNumber, total: true},
	"ceil": {typing: wholeNumber, total: true}, "floor": {typing: wholeNumber, total: true},
	// With a number of digits, a DOUBLE is rounded as its shortest decimal form would be.
	"round": {typing: oneOf(wholeNumber, toDigits)}, "trunc": {typing: oneOf(wholeNumber, toDigits)},
	"sqrt": {typing: doubleToDouble}, "cbrt": {typing: doubleToDouble},
	"exp":   {typing: oneOf(ofExactArguments(1), doubleToDouble)},
	"ln":    {typing: oneOf(ofExactArguments(1), doubleToDouble)},
	"log10": {typing: oneOf(ofExactArguments(1), doubleToDouble)},
	"sin":   {typing: doubleToDouble}, "cos": {typing: doubleToDouble}, "tan": {typing: doubleToDouble},
	"asin": {typing: doubleToDouble}, "acos": {typing: doubleToDouble}, "atan": {typing: doubleToDouble},
	"degrees": {typing: doubleToDouble}, "radians": {typing: doubleToDouble},
	"atan2":        {typing: signature(Double, Double, Double)},
	"power":        {typing: oneOf(ofExactArguments(2), signature(Double, Double, Double))},
	"width_bucket": {typing: buckets},
	"random":       {typing: signature(Double), total: true, volatile: true},
	// row_hash gives well-mixed bits that depend only on its arguments' values, in every release.
	"row_hash": {typing: anyMany(BigInt), lenient: true, total: true},

	Margin: {typing: doubleToDouble, total: true, hidden: true},

	Concat: {typing: concatenates, total: true},
	// In a pattern, a backslash quotes the next character.
	Like: {typing: signature(Boolean, Text, Text)}, ILike: {typing: signature(Boolean, Text, Text)},
	"upper": {typing: textToText, total: true}, "lower": {typing: textToText, total: true},
	"initcap": {typing: textToText, total: true}, "reverse": {typing: textToText, total: true},
	"md5":   {typing: oneOf(textToText, signature(Text, Bytes)), total: true},
	"btrim": {typing: trimming, total: true},
	"ltrim": {typing: trimming, total: true}, "rtrim": {typing: trimming, total: true},
	"lpad": {typing: padding}, "rpad": {typing: padding},
	"left": {typing: signature(Text, Text, BigInt)}, "right": {typing: signature(Text, Text, BigInt)},
	"char_length":  {typing: signature(Integer, Text), total: true},
	"octet_length": {typing: oneOf(signature(Integer, Text), signature(Integer, Bytes)), total: true},
	"substring":    {typing: oneOf(signature(Text, Text, BigInt), signature(Text, Text, BigInt, BigInt))},
	"strpos":       {typing: signature(Integer, Text, Text), total: true},
	"starts_with":  {typing: signature(Boolean, Text, Text), total: true},
	"replace":      {typing: signature(Text, Text, Text, Text), total: true},
	"translate":    {typing: signature(Text, Text, Text, Text), total: true},
	"repeat":       {typing: signature(Text, Text, BigInt)},
	"split_part":   {typing: signature(Text, Text, Text, BigInt)},
	"ascii":        {typing: signature(Integer, Text), total: true},
	"chr":          {typing: signature(Text, BigInt)},
	"concat_ws":    {typing: variadic(Text, Text), lenient: true, total: true},

	// Patterns are RE2. The last text argument holds the flags, i and (for regexp_replace) g.
	"regexp_like":    {typing: signature(Boolean, Text, Text, Text)},
	"regexp_count":   {typing: signature(Integer, Text, Text, Text)},
	"regexp_replace": {typing: signature(Text, Text, Text, Text, Text)},
	// regexp_extract gives the numbered group of the first match (0 for all of it), or NULL.
	"regexp_extract":        {typing: signature(Text, Text, Text, BigInt)},
	"regexp_split_to_array": {typing: signature(List(Text), Text, Text)},
	"string_to_array":       {typing: signature(List(Text), Text, Text), lenient: true, total: true},

	// The first argument of extract is a literal that names the unit, in lower case and singular. That of date_trunc
	// may be any text.
	Extract:      {typing: extracts},
	"date_trunc": {typing: truncatesTime},
	// timezone is AT TIME ZONE, with the zone first.
	"timezone":       {typing: changesZone},
	"age":            {typing: signature(Interval, Timestamp, Timestamp)},
	"make_date":      {typing: signature(Date, BigInt, BigInt, BigInt)},
	"make_timestamp": {typing: signature(Timestamp, BigInt, BigInt, BigInt, BigInt, BigInt, Double)},
	"to_timestamp":   {typing: oneOf(signature(TimestampTZ, Double), signature(TimestampTZ, Text, Text))},
	"to_date":        {typing: signature(Date, Text, Text)},
	"to_char":        {typing: formatsTime},

	"array":       {typing: makesList, lenient: true, total: true},
	"cardinality": {typing: overList(Integer), total: true},
	// subscript gives a list's element (from 1), a map's value, or the member of a struct that a literal names.
	// Whatever is missing is NULL.
	"subscript":       {typing: subscripts, total: true},
	"array_contains":  {typing: searchesList, lenient: true, total: true}, // the list, then x, as x = ANY (list)
	"array_to_string": {typing: signature(Text, List(Text), Text), total: true},
	"generate_series": {typing: oneOf(signature(List(BigInt), BigInt, BigInt, BigInt),
		signature(List(AnyDecimal), AnyDecimal, AnyDecimal, AnyDecimal),
		signature(List(Timestamp), Timestamp, Timestamp, Interval),
		signature(List(TimestampTZ), TimestampTZ, TimestampTZ, Interval))},
}

// ScalarFuncs returns every scalar function, sorted.
func ScalarFuncs() []Func {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(f Func) bool { return functions[f].hidden })
}

// Strict reports whether f is a scalar function that gives NULL whenever an argument is NULL.
func (f Func) Strict() bool {
	function, ok := functions[f]
	return ok && !function.lenient
}
