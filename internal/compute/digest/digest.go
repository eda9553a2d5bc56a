// Package digest gives a key to plain data, such as options or a logical graph, that no other data has. It looks at
// every field by reflection, so a field that is added to an operator cannot be forgotten.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// Of returns the key of some values, or "" if they are not plain data.
func Of(values ...any) string {
	key, _ := OfGraph(nil, values...)
	return key
}

// OfGraph is [Of] for values that hold operators. Graphs that differ only in the ids of their columns have one key. A
// table counts as what identify gives for it, and "" there means that the graph has no key. The size is in proportion
// to the graph's memory.
func OfGraph(identify func(*operators.Table) string, values ...any) (key string, size int) {
	w := &writer{identify: identify, pointers: map[pointer]int{}, columns: map[uint64]int{}}
	w.value(reflect.ValueOf(values))
	if w.refused {
		return "", 0
	}
	sum := sha256.Sum256(w.bytes)
	return string(sum[:]), len(w.bytes)
}

// writer encodes values so that no two differing ones give the same bytes.
type writer struct {
	identify func(*operators.Table) string
	pointers map[pointer]int // numbered from 1, so that sharing counts
	columns  map[uint64]int
	bytes    []byte
	refused  bool
}

type pointer struct {
	to      reflect.Type
	address uintptr
}

var (
	columnIDType = reflect.TypeFor[operators.ColumnID]()
	literalType  = reflect.TypeFor[operators.Literal]()
	tableType    = reflect.TypeFor[operators.Table]()
)

func (w *writer) number(n uint64) { w.bytes = binary.AppendUvarint(w.bytes, n) }

func (w *writer) text(text string) {
	w.number(uint64(len(text)))
	w.bytes = append(w.bytes, text...)
}

func (w *writer) flag(set bool) bool {
	if set {
		w.number(1)
	} else {
		w.number(0)
	}
	return set
}

func (w *writer) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case w.refused:
	case kind == reflect.Bool:
		w.flag(v.Bool())
	case v.CanInt():
		w.number(uint64(v.Int()))
	case v.CanUint() && v.Type() == columnIDType:
		w.column(v.Uint())
	case v.CanUint():
		w.number(v.Uint())
	case v.CanFloat():
		w.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		w.text(v.String())
	case kind == reflect.Struct:
		w.fields(v)
	case kind == reflect.Slice, kind == reflect.Array:
		w.flag(kind == reflect.Slice && v.IsNil())
		w.number(uint64(v.Len()))
		for i := range v.Len() {
			w.value(v.Index(i))
		}
	case w.flag(v.IsZero()):
	case kind == reflect.Interface:
		w.text(v.Elem().Type().String())
		w.value(v.Elem())
	case kind == reflect.Pointer:
		w.pointer(v)
	default:
		w.refused = true
	}
}

func (w *writer) column(id uint64) {
	if w.columns[id] == 0 {
		w.columns[id] = len(w.columns) + 1
	}
	w.number(uint64(w.columns[id]))
}

// isImmutable reports whether a type is of the logical graph. Behind any other pointer or map, there may be state that
// is being changed.
func isImmutable(t reflect.Type) bool { return t.PkgPath() == tableType.PkgPath() }

func (w *writer) fields(v reflect.Value) {
	for i := range v.NumField() {
		field := v.Field(i)
		if field.Kind() == reflect.Map && field.Type().Key().Kind() == reflect.String && isImmutable(v.Type()) {
			w.entries(field)
		} else {
			w.value(field)
		}
	}
}

func (w *writer) entries(v reflect.Value) {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	w.number(uint64(len(keys)))
	for _, key := range keys {
		w.text(key.String())
		w.value(v.MapIndex(key))
	}
}

func (w *writer) pointer(v reflect.Value) {
	target := v.Elem()
	at := pointer{target.Type(), v.Pointer()}
	w.number(uint64(w.pointers[at]))
	if w.pointers[at] > 0 {
		return
	}
	w.pointers[at] = len(w.pointers) + 1
	switch {
	case at.to == tableType && w.identify != nil && v.CanInterface():
		identity := w.identify(v.Interface().(*operators.Table))
		w.text(identity)
		w.refused = identity == ""
	case at.to == literalType && v.CanInterface():
		w.value(reflect.ValueOf(withoutIdleClock(*v.Interface().(*operators.Literal))))
	case isImmutable(at.to), target.Kind() == reflect.Bool, target.CanInt():
		w.value(target)
	default:
		w.refused = true
	}
}

// withoutIdleClock drops the time at which a text was written, unless the text may be read by it.
func withoutIdleClock(literal operators.Literal) operators.Literal {
	text, _ := literal.Value.(string)
	text = strings.ToLower(text)
	isIn := func(word string) bool { return strings.Contains(text, word) }
	if !slices.ContainsFunc([]string{"now", "today", "tomorrow", "yesterday"}, isIn) {
		literal.Now = 0
	}
	return literal
}
