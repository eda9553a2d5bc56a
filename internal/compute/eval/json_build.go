package eval

import (
	"bytes"
	"slices"
	"strconv"
	"unsafe"

	"github.com/wayang/wayang/internal/base/jsondoc"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// A value of the type JSON keeps its white space, so each function here writes what PostgreSQL's does, to the byte.

// A jsonMaker appends a row's document.
type jsonMaker func(dst []byte, r row) ([]byte, error)

func always(maker jsonMaker) func(*operators.Call) jsonMaker {
	return func(*operators.Call) jsonMaker { return maker }
}

func makesJSON(plan func(*operators.Call) jsonMaker) kernel {
	return planned(func(call *operators.Call) kernel { return writesJSON(call.Result, plan(call)) })
}

// writesJSON lifts a maker, whose documents it makes canonical if their type is JSONB.
func writesJSON(t operators.Type, maker jsonMaker) kernel {
	if t.Subtype != operators.SubtypeJSONB {
		return writes(maker)
	}
	var canonicalizer jsondoc.Canonicalizer
	var draft []byte
	return writes(func(dst []byte, r row) ([]byte, error) {
		made, err := maker(draft[:0], r)
		if err != nil {
			return nil, err
		}
		draft = made
		return canonicalizer.Append(dst, borrowedText(draft))
	})
}

// borrowedText returns bytes as a string that must not outlive them.
func borrowedText(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

// separated appends the separator unless the part is the first.
func separated(dst []byte, part int, separator string) []byte {
	if part == 0 {
		return dst
	}
	return append(dst, separator...)
}

// A jsonWriter appends value i of a vector as to_json does, or null.
type jsonWriter func(dst []byte, v *vector.Vector, i int) []byte

// newJSONWriter returns a writer that puts the separator between the parts of a nested value, but not inside them.
func newJSONWriter(t operators.Type, separator string) jsonWriter {
	var write jsonWriter
	switch {
	case t.IsJSON():
		write = func(dst []byte, v *vector.Vector, i int) []byte { return append(dst, v.Bytes(i)...) }
	case t.Kind == operators.KindText:
		write = func(dst []byte, v *vector.Vector, i int) []byte { return jsondoc.AppendString(dst, v.Text(i)) }
	case t.IsInteger():
		write = func(dst []byte, v *vector.Vector, i int) []byte { return strconv.AppendInt(dst, v.Ints[i], 10) }
	case t.Kind == operators.KindList:
		write = jsonListWriter('[', newJSONWriter(t.Element(), ","), separator, ']')
	case t.Kind == operators.KindMap:
		write = jsonListWriter('{', jsonEntryWriter(t.Element().Members()), separator, '}')
	case t.Kind == operators.KindStruct:
		write = jsonStructWriter(t.Members(), separator)
	default:
		write = jsonScalarWriter(t)
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		if v.IsNull(i) {
			return append(dst, "null"...)
		}
		return write(dst, v, i)
	}
}

func jsonScalarWriter(t operators.Type) jsonWriter {
	write, one := textWriter(t), &frame{args: make([]*vector.Vector, 1)}
	var text []byte
	return func(dst []byte, v *vector.Vector, i int) []byte {
		one.args[0] = v
		text, _ = write(text[:0], row{one, i}) // every scalar has a text
		isNumber := t.IsNumeric() && text[len(text)-1] <= '9'
		if isNumber || t.Kind == operators.KindBoolean {
			return append(dst, text...)
		}
		if t.IsTimestamp() {
			text = inISOForm(text)
		}
		return jsondoc.AppendString(dst, borrowedText(text))
	}
}

// inISOForm gives a timestamp's text a T before its time, and minutes in its offset.
func inISOForm(text []byte) []byte {
	if space := bytes.IndexByte(text, ' '); space >= 0 {
		text[space] = 'T'
	}
	if offset := bytes.Index(text, []byte("+00")); offset >= 0 {
		return slices.Insert(text, offset+len("+00"), ':', '0', '0')
	}
	return text
}

func jsonListWriter(opening byte, element jsonWriter, separator string, closing byte) jsonWriter {
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, opening)
		from, to := int(v.Offsets[i]), int(v.Offsets[i+1])
		for j := from; j < to; j++ {
			dst = element(separated(dst, j-from, separator), v.Children[0], j)
		}
		return append(dst, closing)
	}
}

func jsonEntryWriter(entry []operators.Field) jsonWriter {
	key, value := jsonKeyWriter(entry[0].Type), newJSONWriter(entry[1].Type, ",")
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(key(dst, v.Children[0], i), ':')
		return value(dst, v.Children[1], i)
	}
}

// jsonKeyWriter writes any value as a string.
func jsonKeyWriter(t operators.Type) jsonWriter {
	write := newJSONWriter(t, ",")
	var text []byte
	return func(dst []byte, v *vector.Vector, i int) []byte {
		text = write(text[:0], v, i)
		if text[0] == '"' {
			return append(dst, text...)
		}
		return jsondoc.AppendString(dst, borrowedText(text))
	}
}

func jsonStructWriter(members []operators.Field, separator string) jsonWriter {
	keys, values := make([][]byte, len(members)), make([]jsonWriter, len(members))
	for i, member := range members {
		keys[i] = append(jsondoc.AppendString(separated(nil, i, separator), member.Name), ':')
		values[i] = newJSONWriter(member.Type, ",")
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, '{')
		for member, write := range values {
			dst = write(append(dst, keys[member]...), v.Children[member], i)
		}
		return append(dst, '}')
	}
}

func (w jsonWriter) firstArgument(dst []byte, r row) ([]byte, error) {
	v, i := r.at(0)
	return w(dst, v, i), nil
}

func toJSON(call *operators.Call) jsonMaker {
	return newJSONWriter(call.Args[0].Type(), ",").firstArgument
}

// toJSONOnLines starts a line for each part if its second argument is true.
func toJSONOnLines(call *operators.Call) jsonMaker {
	compact, lined := toJSON(call), newJSONWriter(call.Args[0].Type(), ",\n ")
	return func(dst []byte, r row) ([]byte, error) {
		if r.int(1) != 0 {
			return lined.firstArgument(dst, r)
		}
		return compact(dst, r)
	}
}

func jsonBuildArray(call *operators.Call) jsonMaker {
	var writers []jsonWriter
	for _, arg := range call.Args {
		writers = append(writers, newJSONWriter(arg.Type(), ","))
	}
	return func(dst []byte, r row) ([]byte, error) {
		dst = append(dst, '[')
		for position, write := range writers {
			v, i := r.at(position)
			dst = write(separated(dst, position, ", "), v, i)
		}
		return append(dst, ']'), nil
	}
}

var (
	errJSONKeyNull   = scalar.ErrInvalidArgument.Errorf("the key of a JSON object must not be NULL")
	errJSONKeyNested = scalar.ErrInvalidArgument.Errorf("the key of a JSON object must be a scalar, and not JSON")
	errJSONUnpaired  = scalar.ErrInvalidArgument.Errorf("a JSON object needs one value for each key")
)

// A jsonPairWriter appends the nth member of an object that is built of keys and values.
type jsonPairWriter func(dst []byte, n int, keys *vector.Vector, k int, values *vector.Vector, v int) ([]byte, error)

func newJSONPairWriter(keyType, valueType operators.Type) jsonPairWriter {
	key, value := jsonKeyWriter(keyType), newJSONWriter(valueType, ",")
	return func(dst []byte, n int, keys *vector.Vector, k int, values *vector.Vector, v int) ([]byte, error) {
		if keys.IsNull(k) {
			return nil, errJSONKeyNull
		}
		if keyType.IsNested() || keyType.IsJSON() {
			return nil, errJSONKeyNested
		}
		dst = key(separated(dst, n, ", "), keys, k)
		return value(append(dst, " : "...), values, v), nil
	}
}

func jsonBuildObject(call *operators.Call) jsonMaker {
	var writers []jsonPairWriter
	for pair := range slices.Chunk(call.Args, 2) {
		writers = append(writers, newJSONPairWriter(pair[0].Type(), pair[1].Type()))
	}
	return func(dst []byte, r row) (_ []byte, err error) {
		dst = append(dst, '{')
		for n := 0; n < len(writers) && err == nil; n++ {
			keys, k := r.at(2 * n)
			values, v := r.at(2*n + 1)
			dst, err = writers[n](dst, n, keys, k, values, v)
		}
		return append(dst, '}'), err
	}
}

// jsonObject takes a list of keys and a list of values, one list of both by turns, or a list of pairs.
func jsonObject(call *operators.Call) jsonMaker {
	element := call.Args[0].Type().Element()
	if element.Kind == operators.KindList {
		return jsonObjectOfPairs(newJSONPairWriter(element.Element(), element.Element()))
	}
	write := newJSONPairWriter(element, element)
	return func(dst []byte, r row) (_ []byte, err error) {
		keys, k, end := r.list(0)
		values, v, stride, isPaired := keys, k+1, 2, (end-k)%2 == 0
		if r.count() == 2 {
			var last int
			values, v, last = r.list(1)
			stride, isPaired = 1, last-v == end-k
		}
		if !isPaired {
			return nil, errJSONUnpaired
		}
		dst = append(dst, '{')
		for n := 0; k+n < end && err == nil; n += stride {
			dst, err = write(dst, n, keys, k+n, values, v+n)
		}
		return append(dst, '}'), err
	}
}

func jsonObjectOfPairs(write jsonPairWriter) jsonMaker {
	return func(dst []byte, r row) (_ []byte, err error) {
		pairs, from, to := r.list(0)
		dst = append(dst, '{')
		for i := from; i < to && err == nil; i++ {
			k := int(pairs.Offsets[i])
			if pairs.IsNull(i) || int(pairs.Offsets[i+1]) != k+2 {
				return nil, errJSONUnpaired
			}
			dst, err = write(dst, i-from, pairs.Children[0], k, pairs.Children[0], k+1)
		}
		return append(dst, '}'), err
	}
}

func jsonAgg(call *operators.Call) jsonMaker {
	element := call.Args[0].Type().Element()
	write := newJSONWriter(element, ",")
	return func(dst []byte, r row) ([]byte, error) {
		elements, from, to := r.list(0)
		dst = append(dst, '[')
		for i := from; i < to; i++ {
			dst = separated(dst, i-from, ", ")
			if element.IsNested() && !elements.IsNull(i) {
				dst = separated(dst, i-from, "\n ")
			}
			dst = write(dst, elements, i)
		}
		return append(dst, ']'), nil
	}
}

func jsonObjectAgg(call *operators.Call) jsonMaker {
	pair := call.Args[0].Type().Element().Members()
	write := newJSONPairWriter(pair[0].Type, pair[1].Type)
	return func(dst []byte, r row) (_ []byte, err error) {
		pairs, from, to := r.list(0)
		dst = append(dst, "{ "...)
		for i := from; i < to && err == nil; i++ {
			dst, err = write(dst, i-from, pairs.Children[0], i, pairs.Children[1], i)
		}
		return append(dst, " }"...), err
	}
}

// structOf takes names and values by turns. It copies only constants and dictionaries.
func structOf(call *operators.Call) kernel {
	members := make([]*vector.Vector, len(call.Result.Members()))
	var zeros []int32
	return func(f *frame) error {
		for i := range members {
			members[i] = f.args[2*i+1]
			if members[i].Len == f.out.Len && members[i].Layout != vector.Dictionary {
				continue
			}
			rows := firstRows(f.out.Len)
			if members[i].Len < f.out.Len {
				rows = resize(&zeros, f.out.Len)
			}
			err := f.scope.copyRows(f.out.Children[i], members[i], rows)
			if err != nil {
				return err
			}
			members[i] = f.out.Children[i]
		}
		f.view = *f.out
		f.view.Children, f.out = members, &f.view
		return nil
	}
}
