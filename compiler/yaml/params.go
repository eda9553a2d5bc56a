package yaml

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/relative"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

type param struct {
	Default  datum           `yaml:"default,short" doc:"The value when a run sets none. It may hold ${env.NAME}. With a date or timestamp as its type, it may be yesterday, today - 7 days, now and the like."`
	Type     *operators.Type `yaml:"type" doc:"The SQL type. By default it follows from how the default is written."`
	Required bool            `yaml:"required" doc:"Whether every run must set the param. One with no default must be set in any case."`
}

// argument is a param's value in one run.
type argument struct {
	text    string // as it was written
	literal *operators.Literal
}

// bindParams gives each param its value.
func (c *compilation) bindParams() {
	declared := c.document.pipeline.Params
	names := declared.names()
	for _, name := range slices.Sorted(maps.Keys(c.options.Set)) {
		if !slices.Contains(names, name) {
			c.report(keyOr(c.document.root, "params").Errorf("cannot set %q: the pipeline has no such param%s",
				name, suggest.Hint(name, names)))
		}
	}
	arguments := map[string]*argument{}
	for _, p := range declared {
		value, err := c.argument(p.key, p.value)
		c.report(err)
		arguments[p.key.Text] = value
	}
	c.top = scope{literals: c.binder.Params}.with(arguments)
	c.scope = c.top
}

func (c *compilation) argument(key *tree.Node, p param) (*argument, error) {
	written, isSet := c.options.Set[key.Text]
	hasDefault := p.Default.Node != nil
	switch {
	case isSet && (!hasDefault || !p.Required):
		value, err := c.newArgument(p, written)
		if err != nil {
			return nil, key.Errorf("the value set for %s: %w", key.Text, err)
		}
		return value, nil
	case !hasDefault:
		return nil, key.Errorf("param %q needs a value: --set %[1]s=VALUE", key.Text)
	default:
		return c.defaultOf(key, p)
	}
}

func (c *compilation) defaultOf(key *tree.Node, p param) (*argument, error) {
	if p.Required {
		return nil, key.Errorf("param %q is required, so it cannot have a default", key.Text)
	}
	return c.valueOf(p, "the default of "+key.Text)
}

// valueOf returns the value that is written as a param's default. Its errors call that value what.
func (c *compilation) valueOf(p param, what string) (*argument, error) {
	if p.Default.IsNull() {
		return &argument{literal: operators.NullOf(lo.FromPtr(p.Type))}, nil
	}
	written, err := c.expand(p.Default.Source())
	if err != nil {
		return nil, err
	}
	value, err := c.newArgument(p, written)
	if err != nil {
		return nil, p.Default.Errorf("%s: %w", what, err)
	}
	return value, nil
}

func (c *compilation) newArgument(p param, written string) (*argument, error) {
	written, err := c.absolute(lo.FromPtrOr(p.Type, guessType(p.Default.Node)), written)
	if err != nil {
		return nil, err
	}
	literal, err := p.literal(written)
	if err != nil {
		return nil, err
	}
	return &argument{written, literal}, nil
}

// absolute writes a value such as yesterday in ISO 8601, if its type is a date or a timestamp. It leaves any other.
func (c *compilation) absolute(t operators.Type, written string) (string, error) {
	if !t.IsTime() {
		return written, nil
	}
	zone, err := scalar.LoadZone(cmp.Or(c.binder.TimeZone, "UTC"))
	if err != nil {
		return "", err
	}
	offset := time.Duration(zone.OffsetAt(c.binder.Now.UnixMicro())) * time.Microsecond
	at, isRelative := relative.Time(written, c.binder.Now.Add(offset))
	switch {
	case !isRelative:
		return written, nil
	case t.Kind == operators.KindDate:
		return at.Format(time.DateOnly), nil
	case t.HasZone():
		instant, err := zone.Instant(at.UnixMicro())
		return time.UnixMicro(instant).UTC().Format(time.DateTime), err
	default:
		return at.Format(time.DateTime), nil
	}
}

// literal reads a value as the param's type or, without one, as the same sort of value as the default.
func (p param) literal(written string) (*operators.Literal, error) {
	if p.Type != nil {
		return exactly(*p.Type, written)
	}
	switch t := guessType(p.Default.Node); {
	case t.IsNumeric():
		return operators.NewNumber(written)
	case t.Kind == operators.KindText, t.Kind == operators.KindNull:
		return &operators.Literal{Of: operators.Text, Value: written, Untyped: true}, nil
	default:
		return exactly(t, written)
	}
}

// exactly reads text as a value of a type, and refuses to drop digits or a time of day as a cast would.
func exactly(t operators.Type, written string) (*operators.Literal, error) {
	value, err := operators.ParseValue(t, written)
	if err != nil {
		return nil, err
	}
	_, fraction, _ := strings.Cut(strings.TrimSpace(written), ".")
	if t.Kind == operators.KindDecimal && len(strings.TrimRight(fraction, "0")) > int(t.Scale) ||
		t.Kind == operators.KindDate && strings.Contains(written, ":") {
		return nil, fmt.Errorf("%q does not fit %s", written, t)
	}
	return &operators.Literal{Of: t, Value: value}, nil
}

// guessType returns the type that a scalar leaves no doubt about, or else TEXT.
func guessType(n *tree.Node) operators.Type {
	switch {
	case n == nil || n.IsNull():
		return operators.Null
	case n.Style != tree.Plain:
	case strings.EqualFold(n.Text, "true"), strings.EqualFold(n.Text, "false"):
		return operators.Boolean
	case isoDate().MatchString(n.Text):
		return operators.Date
	case plainNumber().MatchString(n.Text) && n.Text[0] != '+':
		if literal, err := operators.NewNumber(n.Text); err == nil {
			return literal.Of
		}
	}
	return operators.Text
}

var reference = pattern(`\$\$\{|\$\{[^}]*\}?`)

// expand replaces ${name} and ${env.NAME}, once: what a value holds is not looked at. $${ stands for ${.
func (c *compilation) expand(src compiler.Source) (string, error) {
	var expanded strings.Builder
	var errs []error
	done := 0
	for _, at := range reference().FindAllStringIndex(src.Text, -1) {
		value, err := c.replacement(src.Text[at[0]:at[1]])
		if err != nil {
			errs = append(errs, src.Errorf(at[0], "%w", err))
		}
		expanded.WriteString(src.Text[done:at[0]] + value)
		done = at[1]
	}
	return expanded.String() + src.Text[done:], errors.Join(errs...)
}

func (c *compilation) replacement(written string) (string, error) {
	if written == "$${" {
		return "${", nil
	}
	name, closed := strings.CutSuffix(written[len("${"):], "}")
	if !closed || !anyReference().MatchString(written) {
		return "", errors.New("expected ${name} or ${env.NAME}; for the characters themselves write $${")
	}
	if variable, ok := strings.CutPrefix(name, "env."); ok {
		return c.variable(variable)
	}
	if c.arguments == nil {
		return "", errors.New("a default may hold only ${env.NAME}")
	}
	value, err := c.param(name)
	if err != nil {
		return "", err
	}
	// An empty part would quietly turn out/${day} into the whole of out.
	if value.text == "" {
		return "", fmt.Errorf("param %q is empty", name)
	}
	return value.text, nil
}

func (c *compilation) variable(name string) (string, error) {
	var value string
	if c.options.LookupEnv != nil {
		value, _ = c.options.LookupEnv(name)
	}
	if value == "" {
		return "", fmt.Errorf("the environment variable %s is not set, or is empty", name)
	}
	return value, nil
}

func (c *compilation) param(name string) (*argument, error) {
	value, declared := c.arguments[name]
	switch {
	case !declared:
		return nil, fmt.Errorf("unknown param %q%s", name, suggest.Hint(name, slices.Sorted(maps.Keys(c.arguments))))
	case value == nil:
		return nil, errReported
	default:
		return value, nil
	}
}

// expandOptions expands the text options of the struct that options points to, which was decoded from n.
func (c *compilation) expandOptions(n *tree.Node, options any) error {
	var errs []error
	v := reflect.ValueOf(options).Elem()
	for _, o := range optionsOf(v.Type()) {
		if pair, given := n.Get(o.name); given && o.Type.Kind() == reflect.String {
			expanded, err := c.expand(pair.Value.Source())
			v.FieldByIndex(o.Index).SetString(expanded)
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// digits returns a number as it was written, in its own place or as a param's value.
func (c *compilation) digits(n number) (string, error) {
	name, isParam := strings.CutPrefix(n.Text, ":")
	if !isParam {
		return n.Text, nil
	}
	value, err := c.param(name)
	if err != nil {
		return "", n.Errorf("%w", err)
	}
	return value.text, nil
}

// count returns a whole number that is not negative, or a default if none was given.
func (c *compilation) count(n number, otherwise int64) (int64, error) {
	if n.Node == nil {
		return otherwise, nil
	}
	digits, err := c.digits(n)
	if err != nil {
		return 0, err
	}
	value, err := parseInt(digits, 64)
	switch {
	case err != nil:
		return 0, n.Errorf("%w", err)
	case value < 0:
		return 0, n.Errorf("expected a number that is not negative, not %d", value)
	default:
		return value, nil
	}
}
