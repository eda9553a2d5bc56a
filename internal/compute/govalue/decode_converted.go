package govalue

import (
	"database/sql"
	"encoding"
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// convertedReader returns the reader of a type that converts itself, or nil. A list, struct or map goes into a Go
// value of its own shape where there is one.
func convertedReader(t reflect.Type, from operators.Type) reader {
	kind, isText := t.Kind(), from.Kind == operators.KindText
	sameShape := from.Kind == operators.KindStruct && IsRecord(t) ||
		from.Kind == operators.KindMap && kind == reflect.Map ||
		from.Kind == operators.KindList && (kind == reflect.Slice || kind == reflect.Array)
	switch {
	case sameShape:
		return nil
	case implements(t, scannerType):
		return scanReader(t)
	case implements(t, unmarshalerType) && (isText && kind != reflect.String || isOpaque(t) && !from.IsNested()):
		return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
			text := operators.FormatValue(v.Type, v.Value(i))
			return reflect.NewAt(t, dst).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
		}
	case isByteArray(t) && (isText || from.Kind == operators.KindBytes):
		return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
			if len(v.Bytes(i)) != t.Len() {
				return fmt.Errorf("%d bytes do not fit a %s", len(v.Bytes(i)), t)
			}
			copy(unsafe.Slice((*byte)(dst), t.Len()), v.Bytes(i))
			return nil
		}
	default:
		return nil
	}
}

// nullReader returns the reader of NULL for a type that is no pointer, or nil if the type cannot hold one.
func nullReader(t reflect.Type) reader {
	switch scans := implements(t, scannerType); {
	case scans && (holdsNull(t) || !implements(t, valuerType)):
		return func(_ *vector.Vector, _ int, dst unsafe.Pointer) error {
			return reflect.NewAt(t, dst).Interface().(sql.Scanner).Scan(nil)
		}
	case holdsNull(t) && isBytes(t):
		return func(*vector.Vector, int, unsafe.Pointer) error { return nil }
	default:
		return nil
	}
}

// scanReader hands a Scanner what a database driver would. Drivers give text as a string or as bytes, and many a
// Scanner takes only one of the two, so it is offered both. JSON is usually expected as bytes.
func scanReader(t reflect.Type) reader {
	return func(v *vector.Vector, i int, dst unsafe.Pointer) error {
		pointer := reflect.NewAt(t, dst)
		scanner := pointer.Interface().(sql.Scanner)
		kind := v.Type.Kind
		if kind == operators.KindBoolean || kind == operators.KindBytes ||
			v.Type.IsInteger() || v.Type.IsFloat() || v.Type.IsTime() {
			return scanner.Scan(ToGo(v.Type, v.Value(i)))
		}
		text := operators.FormatValue(v.Type, v.Value(i))
		var first, second any = text, []byte(text)
		if strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
			first, second = second, first
		}
		err := scanner.Scan(first)
		if err == nil {
			return nil
		}
		pointer.Elem().SetZero()
		if scanner.Scan(second) == nil {
			return nil
		}
		return err
	}
}
