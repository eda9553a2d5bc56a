package yaml

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// Decode reads a YAML file into the struct that into points to, with the checks, limits and errors of [Parse].
//
// A field is read if it has a tag such as `yaml:"path"`. After the name, "required" insists on the key, "short"
// lets the field's value stand for the whole struct, and "nonzero" refuses a 0 that would be taken for the default. An
// `enum:"a,b"` tag lists a string's values. The fields of an embedded struct count as the outer one's.
//
// A field may be a string, a bool, a signed integer, a float, an [operators.Type], an [encoding.TextUnmarshaler], a
// [compiler.Source] (text that knows its place), such a struct, or a pointer, slice or string-keyed map of these.
func Decode(name string, text []byte, into any) error {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("cannot decode into %T: it is not a pointer to a value", into)
	}
	root, errs := tree.Parse(name, text)
	d := &decoder{errs: errs}
	if root != nil {
		d.decode(root, target.Elem())
	}
	return joinInOrder(d.errs)
}

// shape is a type that decodes and describes itself, in place of by its tags.
type shape interface {
	decode(d *decoder, n *tree.Node)
	form() form
}

// option is a tagged field of a struct.
type option struct {
	reflect.StructField
	name                     string
	required, short, nonzero bool
	enum                     []string
}

func optionsOf(t reflect.Type) []option {
	var options []option
	for _, field := range reflect.VisibleFields(t) {
		tag := strings.Split(field.Tag.Get("yaml"), ",")
		if tag[0] != "" && tag[0] != "-" && field.IsExported() {
			enum := lo.Compact(strings.Split(field.Tag.Get("enum"), ","))
			has := func(flag string) bool { return slices.Contains(tag[1:], flag) }
			options = append(options, option{field, tag[0], has("required"), has("short"), has("nonzero"), enum})
		}
	}
	return options
}

func optionNames(options []option) []string {
	return lo.Map(options, func(o option, _ int) string { return o.name })
}

type decoder struct {
	errs []error
	// faults counts the values that did not decode, those that the tree has already reported too.
	faults int
	// digits, if it is set, lets a :param stand for any number.
	digits func(number) (string, error)
	// params, if it is set, gives the values for each ${name} in SQL and in other names.
	params *compilation
}

// record counts an error that has its place, if there is one.
func (d *decoder) record(err error) {
	if err != nil {
		d.errs, d.faults = append(d.errs, err), d.faults+1
	}
}

// name returns a scalar that may be a name, with the params' values in it.
func (d *decoder) name(n *tree.Node) *tree.Node {
	if d.params == nil {
		return n
	}
	return d.params.withText(n)
}

func (d *decoder) fail(n *tree.Node, format string, args ...any) {
	if d.faults++; n.Kind != tree.Invalid {
		d.errs = append(d.errs, n.Errorf(format, args...))
	}
}

// expect reports whether n is of the given kind, and fails if not.
func (d *decoder) expect(n *tree.Node, kind tree.Kind, what string) bool {
	switch n.Kind {
	case kind:
		return true
	case tree.Empty:
		d.fail(n, "the value is missing; expected %s", what)
	case tree.List:
		d.fail(n, "expected %s, not a list", what)
	case tree.Mapping:
		hint := ""
		if kind == tree.Scalar {
			hint = `; put text that holds ": " or starts with { in quotes`
		}
		d.fail(n, "expected %s, not a mapping%s", what, hint)
	default:
		d.fail(n, "expected %s, not a single value", what)
	}
	return false
}

func (d *decoder) into(n *tree.Node, target any) { d.decode(n, reflect.ValueOf(target).Elem()) }

func (d *decoder) decode(n *tree.Node, v reflect.Value) {
	if target, ok := v.Addr().Interface().(shape); ok {
		target.decode(d, n)
		return
	}
	if set := scalarSetter(v); set != nil {
		if d.expect(n, tree.Scalar, formOf(v.Type()).name) {
			d.setScalar(n, v, set)
		}
		return
	}
	switch t := v.Type(); {
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		d.decode(n, v.Elem())
	case t.Kind() == reflect.Struct:
		d.decodeStruct(n, v)
	case t.Kind() == reflect.Slice:
		d.decodeSlice(n, v)
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		v.Set(reflect.MakeMap(t))
		for _, pair := range d.pairs(n) {
			element := reflect.New(t.Elem()).Elem()
			d.decode(pair.Value, element)
			v.SetMapIndex(reflect.ValueOf(pair.Key.Text).Convert(t.Key()), element)
		}
	default:
		d.fail(n, "cannot decode into a Go %s", t)
	}
}

func (d *decoder) setScalar(n *tree.Node, v reflect.Value, set func(*tree.Node) error) {
	if d.digits != nil && strings.HasPrefix(n.Text, ":") && (v.CanInt() || v.CanFloat()) {
		digits, err := d.digits(number{n})
		if err != nil {
			d.record(err)
			return
		}
		replaced := *n
		n, replaced.Text = &replaced, digits
	}
	if err := set(n); err != nil {
		d.fail(n, "%w", err)
	}
}

// scalarSetter returns what sets v from a scalar, or nil if v is not of a scalar type.
func scalarSetter(v reflect.Value) func(n *tree.Node) error {
	switch target := v.Addr().Interface().(type) {
	case *compiler.Source:
		return func(n *tree.Node) error { *target = n.Source(); return nil }
	case *operators.Type:
		return func(n *tree.Node) (err error) { *target, err = sql.ParseType(n.Text); return withoutPosition(err) }
	case encoding.TextUnmarshaler:
		return func(n *tree.Node) error { return target.UnmarshalText([]byte(n.Text)) }
	}
	switch {
	case v.Kind() == reflect.String:
		return func(n *tree.Node) error { v.SetString(n.Text); return nil }
	case v.Kind() == reflect.Bool:
		return func(n *tree.Node) error { b, err := parseBool(n.Text); v.SetBool(b); return err }
	case v.CanInt():
		return func(n *tree.Node) error { i, err := parseInt(n.Text, v.Type().Bits()); v.SetInt(i); return err }
	case v.CanFloat():
		return func(n *tree.Node) error { f, err := parseFloat(n.Text); v.SetFloat(f); return err }
	default:
		return nil
	}
}

func withoutPosition(err error) error {
	if placed, ok := errors.AsType[*compiler.Error](err); ok {
		return placed.Err
	}
	return err
}

// pairs returns the entries of a mapping, which may be left empty.
func (d *decoder) pairs(n *tree.Node) []tree.Pair {
	if n.IsNull() || !d.expect(n, tree.Mapping, "a mapping") {
		return nil
	}
	return n.Pairs
}

// decodeSlice takes a single value for a list of one.
func (d *decoder) decodeSlice(n *tree.Node, v reflect.Value) {
	items := n.Items
	if n.Kind == tree.Scalar {
		items = []*tree.Node{n}
		if n.Style == tree.Plain && strings.Contains(n.Text, ",") && v.Type().Elem() != reflect.TypeFor[expr]() {
			d.fail(n, "write a list in brackets, as [a, b], or one value that holds a comma in quotes")
		}
	} else if !d.expect(n, tree.List, "a list") {
		return
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(item, v.Index(i))
	}
}

func (d *decoder) decodeStruct(n *tree.Node, v reflect.Value) {
	options := optionsOf(v.Type())
	short, hasShort := lo.Find(options, func(o option) bool { return o.short })
	switch {
	case hasShort && (n.Kind == tree.Scalar || n.Kind == tree.List || n.Kind == tree.Empty && short.required):
		d.decodeOption(n, v, short)
		options = lo.Reject(options, func(o option, _ int) bool { return o.short })
	case !n.IsNull() && !d.expect(n, tree.Mapping, "a mapping"):
		return
	}
	mistyped := false
	for _, pair := range n.Pairs {
		if o, ok := lo.Find(options, func(o option) bool { return o.name == pair.Key.Text }); ok {
			d.decodeOption(pair.Value, v, o)
		} else {
			d.unknown(pair.Key, "key", optionNames(options))
			mistyped = true
		}
	}
	for _, o := range options {
		if _, given := n.Get(o.name); o.required && !given && !mistyped {
			d.fail(n, "the key %q is missing", o.name)
		}
	}
}

func (d *decoder) decodeOption(n *tree.Node, owner reflect.Value, o option) {
	faults := d.faults
	d.decode(n, owner.FieldByIndex(o.Index))
	switch {
	case d.faults > faults:
	case len(o.enum) > 0 && !slices.Contains(o.enum, n.Text):
		d.unknown(n, o.name, o.enum)
	case o.nonzero && owner.FieldByIndex(o.Index).IsZero():
		d.fail(n, "%s cannot be 0; leave it out for its default", o.name)
	case o.required && n.Kind != tree.Scalar && len(n.Items)+len(n.Pairs) == 0:
		d.fail(n, "%q is empty", o.name)
	}
}

func (d *decoder) unknown(n *tree.Node, what string, valid []string) {
	d.fail(n, "unknown %s %s%s", what, scalar.Quote(n.Text), suggest.Hint(n.Text, valid))
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	default:
		return false, fmt.Errorf("expected true or false, not %s", scalar.Quote(text))
	}
}

// plainNumber matches the numbers that every reader of YAML agrees on: some take 010 for eight.
var plainNumber = pattern(`^[-+]?((0|[1-9]\d*)(\.\d+)?|\.\d+)$`)

// pattern compiles a regular expression when it is first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func parseInt(text string, bits int) (int64, error) {
	value, err := strconv.ParseInt(text, 10, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is out of range", scalar.Quote(text))
	case err != nil || !plainNumber().MatchString(text):
		return 0, fmt.Errorf("expected a whole number in plain digits with no leading zero, not %s", scalar.Quote(text))
	default:
		return value, nil
	}
}

func parseFloat(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if mantissa, _, _ := strings.Cut(strings.ToLower(text), "e"); err != nil || !plainNumber().MatchString(mantissa) {
		return 0, fmt.Errorf("expected a number such as 12, 0.5 or 1e6, not %s", scalar.Quote(text))
	}
	return value, nil
}
