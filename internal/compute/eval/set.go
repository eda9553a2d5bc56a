package eval

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// isSetLookup reports whether e is IN with a list of literals.
func isSetLookup(e operators.Expr) bool {
	args, ok := operators.AsCall(e, operators.In)
	return ok && allLiterals(args[1:])
}

// withoutNullChoices turns x IN (1, NULL) into x IN (1) OR NULL, so that the lookup is NULL only if x is.
func withoutNullChoices(e operators.Expr) operators.Expr {
	isNull := func(e operators.Expr) bool { return e.(*operators.Literal).Value == nil }
	if !isSetLookup(e) || !slices.ContainsFunc(e.Operands()[1:], isNull) {
		return e
	}
	choices := slices.DeleteFunc(slices.Clone(e.Operands()[1:]), isNull)
	lookup := operators.Predicate(operators.In, slices.Insert(choices, 0, e.Operands()[0])...)
	return operators.Predicate(operators.Or, lookup, operators.NullOf(operators.Boolean))
}

// inSet looks the only argument up among the call's literals.
func inSet(_ *scope, call *operators.Call) test {
	t := call.Args[0].Type()
	var values []operators.Value
	for _, choice := range call.Args[1:] {
		values = append(values, choice.(*operators.Literal).Value)
	}
	slices.SortFunc(values, func(a, b operators.Value) int { return Compare(t, a, b) })
	sorted := vector.New(t)
	for _, value := range values {
		sorted.AppendValue(value)
	}
	switch {
	case sorted.Layout == vector.Strings && !t.EqualsByKey():
		return inTexts(sorted)
	case sorted.Layout == vector.Ints && sorted.Len > 0:
		return inInts(sorted)
	default:
		return inSorted(sorted)
	}
}

// selectWhere makes a test of a function of the first argument.
func selectWhere(passes func(v *vector.Vector, i int) bool) test {
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		v, mask, n := args[0], maskOf(args[0].Len), 0
		for _, row := range rows {
			out[n] = row
			n += bit(passes(v, int(row)&mask))
		}
		return out[:n], nil
	}
}

func inSorted(sorted *vector.Vector) test {
	return selectWhere(func(v *vector.Vector, i int) bool {
		_, found := sort.Find(sorted.Len, func(j int) int { return CompareAt(v, i, sorted, j) })
		return found
	})
}

// inTexts rules most values out by their length and last byte, before it hashes them.
func inTexts(choices *vector.Vector) test {
	const slots = 1 << 12
	slotOf := func(text string) int {
		if text == "" {
			return 0
		}
		return (len(text)<<8 | int(text[len(text)-1])) % slots
	}
	set, likely := make(map[string]bool, choices.Len), make(vector.Bitmap, slots/64)
	for i := range choices.Len {
		set[choices.Text(i)] = true
		likely.Set(slotOf(choices.Text(i)))
	}
	return selectWhere(func(v *vector.Vector, i int) bool {
		text := v.Text(i)
		return likely.Has(slotOf(text)) && set[text]
	})
}

// inInts uses a bitmap if the choices lie close together, and a hash table if not.
func inInts(sorted *vector.Vector) test {
	const widest = 1 << 18
	first := sorted.Ints[0]
	width := uint64(sorted.Ints[sorted.Len-1] - first)
	if width >= widest {
		return inScatteredInts(sorted)
	}
	members, search := make(vector.Bitmap, (width+1)/64+1), inSorted(sorted)
	for _, choice := range sorted.Ints {
		members.Set(int(choice - first))
	}
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		if args[0].Layout != vector.Ints || args[0].Len == 1 {
			return search(args, rows, out)
		}
		values, n := args[0].Ints, 0
		for _, row := range rows {
			out[n] = row
			n += bit(members.Has(int(min(uint64(values[row]-first), width+1))))
		}
		return out[:n], nil
	}
}

// inScatteredInts rules most values out by a bitmap of hashes, before it looks them up.
func inScatteredInts(sorted *vector.Vector) test {
	const goldenRatio = 0x9e3779b97f4a7c15
	hashBits := min(bits.Len(uint(sorted.Len))+8, 24)
	hash := func(value int64) int { return int(uint64(value) * goldenRatio >> ((64 - hashBits) & 63)) }
	set, likely, search := make(map[int64]bool, sorted.Len), make(vector.Bitmap, 1<<hashBits/64), inSorted(sorted)
	for _, choice := range sorted.Ints {
		set[choice] = true
		likely.Set(hash(choice))
	}
	return func(args []*vector.Vector, rows, out []int32) ([]int32, error) {
		if args[0].Layout != vector.Ints || args[0].Len == 1 {
			return search(args, rows, out)
		}
		values, n := args[0].Ints, 0
		for _, row := range rows {
			if likely.Has(hash(values[row])) && set[values[row]] {
				out[n] = row
				n++
			}
		}
		return out[:n], nil
	}
}

// inList is IN with choices that vary from row to row.
func inList(r row) (bool, error) {
	if r.isNull(0) {
		return false, errNull
	}
	var unknown error
	for i := 1; i < r.count(); i++ {
		if r.isNull(i) {
			unknown = errNull
		} else if compareArguments(r, 0, i) == 0 {
			return true, nil
		}
	}
	return false, unknown
}
