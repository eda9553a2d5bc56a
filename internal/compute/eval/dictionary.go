package eval

import (
	"slices"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// onlyVariable returns the position of e's only operand that is not a literal, or else -1.
func onlyVariable(e operators.Expr) int {
	operands := e.Operands()
	at := slices.IndexFunc(operands, func(e operators.Expr) bool { return !isLiteral(e) })
	if at < 0 || !allLiterals(operands[at+1:]) {
		return -1
	}
	return at
}

// onlyVariableText is [onlyVariable] for an operand that is text.
func onlyVariableText(e operators.Expr) int {
	at := onlyVariable(e)
	if at < 0 || vector.LayoutOf(e.Operands()[at].Type()) != vector.Strings {
		return -1
	}
	return at
}

// A dictionaryCache holds what was computed from each entry of the latest dictionary.
type dictionaryCache[T any] struct {
	dict   *vector.Vector
	rows   int // seen with dict
	tried  bool
	result *T
}

// get returns the result for the dictionary of args[at], or nil if rows are to be computed one by one. The entries
// are computed once as many rows as entries have been seen, so that a large dictionary at most doubles the work.
// If that fails, only the rows can tell whether the entry at fault is in use.
func (c *dictionaryCache[T]) get(args []*vector.Vector, at, rows int, compute func([]*vector.Vector, int) *T) *T {
	v := args[at]
	if v.Layout != vector.Dictionary || v.Dict.Len == 0 {
		return nil
	}
	if v.Dict != c.dict {
		*c = dictionaryCache[T]{dict: v.Dict}
	}
	if c.rows += rows; !c.tried && c.rows >= v.Dict.Len {
		entries := slices.Clone(args)
		entries[at] = v.Dict
		c.tried, c.result = true, compute(entries, v.Dict.Len)
	}
	return c.result
}

// testPerEntry makes a test of one text argument look its answers up by dictionary code.
func testPerEntry(perRow test, at int) test {
	var cache dictionaryCache[[]uint8]
	testEntries := func(args []*vector.Vector, n int) *[]uint8 {
		passed, err := perRow(args, firstRows(n), make([]int32, n))
		if err != nil {
			return nil
		}
		passes := make([]uint8, n)
		for _, code := range passed {
			passes[code] = 1
		}
		return &passes
	}
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		passes := cache.get(args, at, len(rows), testEntries)
		if passes == nil || args[at].Len == 1 {
			return perRow(args, rows, out)
		}
		return selectCodes(args[at].Codes[:args[at].Len], *passes, rows, out), nil
	}
}

func selectCodes(codes []int32, passes []uint8, rows, out []int32) []int32 {
	n := 0
	if len(rows) == len(codes) {
		for row, code := range codes {
			out[n] = int32(row)
			n += int(passes[code])
		}
		return out[:n]
	}
	for _, row := range rows {
		out[n] = row
		n += int(passes[codes[row]])
	}
	return out[:n]
}

// entryResults is a function's result for each entry of a dictionary.
type entryResults struct {
	values *vector.Vector
	widest int64
	dict   *vector.Vector // the values without their NULLs, if they are text
}

// applyToEntries returns a function's results for n values, or nil if it fails or they are too large to keep.
func applyToEntries(s *scope, perRow application, args []*vector.Vector, n int) *entryResults {
	var values *vector.Vector
	var err error
	s.aside(true, func() { values, err = perRow(args, n) })
	if err != nil || values.Len != n {
		return nil
	}
	return newEntryResults(values.Clone())
}

func newEntryResults(values *vector.Vector) *entryResults {
	entries := &entryResults{values: values, widest: pieces.Widest(values, 0, values.Len)}
	if values.Layout == vector.Strings {
		dict := *values
		dict.Valid, entries.dict = nil, &dict
	}
	return entries
}

// applyPerEntry makes a strict function of one text argument look its results up by dictionary code. Results that
// are text form a dictionary in turn.
func applyPerEntry(s *scope, perRow application, at int, result operators.Type) application {
	var cache dictionaryCache[entryResults]
	compute := func(args []*vector.Vector, n int) *entryResults { return applyToEntries(s, perRow, args, n) }
	out := vector.New(result)
	return func(args []*vector.Vector, n int) (*vector.Vector, error) {
		entries := cache.get(args, at, n, compute)
		if entries == nil {
			return perRow(args, n)
		}
		return out, entries.pick(s, out, args[at].Codes[:n], args[at])
	}
}

// pick makes out the results for some codes, and NULL where the argument is. A dictionary is counted as it would be
// once a consumer spells it out.
func (e *entryResults) pick(s *scope, out *vector.Vector, codes []int32, argument *vector.Vector) (err error) {
	if e.dict == nil {
		err = s.copyRows(out, e.values, codes)
	} else {
		out.Reset()
		out.Layout, out.Len, out.Dict, out.Codes = vector.Dictionary, len(codes), e.dict, codes
		out.CopyNulls(0, e.values, codes)
		size := e.widest * int64(len(codes))
		if size > vector.BatchBytes {
			size = sizeOf(out)
		}
		err = s.add(size)
	}
	if err == nil && argument != nil && argument.MayHaveNulls() {
		intersectValid(out, argument)
	}
	return err
}
