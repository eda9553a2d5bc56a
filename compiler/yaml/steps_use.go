package yaml

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

type template struct {
	Params entries[param] `yaml:"params" doc:"Values that each use can set. They are declared and written like the pipeline's params, and hide those of the same name."`
	Steps  steps          `yaml:"steps,short,required" doc:"The steps."`
}

var useKind = kind{"use", macro, new(useStep),
	"Stands for the steps of a [template](projects.md#templates).",
	`- use: {template: latest, with: {key: id}}`}

type useStep struct {
	Template text           `yaml:"template,short,required" doc:"The template's name."`
	With     entries[datum] `yaml:"with" doc:"Values for its params. They are data and not SQL, and may hold ${name}."`
}

// scope is what the steps that are being compiled can see.
type scope struct {
	dir       string                        // what their paths are relative to
	arguments map[string]*argument          // nil for a param that has an error
	literals  map[string]*operators.Literal // what SQL sees of the arguments
	uses      []*tree.Node                  // the templates that are under way, as their uses name them
}

// with returns the scope with more arguments. One that has an error is NULL, which SQL takes anywhere.
func (s scope) with(arguments map[string]*argument) scope {
	s.arguments, s.literals = lo.Assign(s.arguments, arguments), lo.Assign(s.literals)
	for name, value := range arguments {
		s.literals[name] = operators.NullOf(operators.Null)
		if value != nil {
			s.literals[name] = value.literal
		}
	}
	return s
}

// via returns words to follow a message about a step in a template, which say how the dataset came to have it.
func (s scope) via() string {
	if len(s.uses) == 0 {
		return ""
	}
	var hops []string
	for _, use := range slices.Backward(s.uses) {
		hops = append(hops, fmt.Sprintf("in template %s, used at %s", use.Text, use.Position()))
	}
	return " (" + strings.Join(hops, "; ") + ")"
}

func (s *useStep) compile(c *chain) (sql.Relation, error) {
	used, err := s.find(c)
	if err != nil {
		return c.rows, err
	}
	arguments, err := s.arguments(c, used)
	if err != nil {
		return c.rows, err
	}
	outer, step := c.scope, c.step
	c.scope = outer.with(arguments)
	c.uses, c.binder.Params = append(slices.Clip(outer.uses), s.Template.Node), c.literals
	c.run(used.Steps)
	c.scope, c.binder.Params, c.step = outer, outer.literals, step
	return c.rows, nil
}

func (s *useStep) find(c *chain) (template, error) {
	const mostNested = 32
	templates, name := c.document.pipeline.Templates, s.Template.Text
	used, found := templates.find(name)
	switch {
	case c.step.notes != notes{}:
		return used, errors.New("use takes no platform, name or rows; put them beside the template's own steps")
	case !found:
		return used, s.Template.Errorf("unknown template %q%s", name, suggest.Hint(name, templates.names()))
	case slices.ContainsFunc(c.uses, func(use *tree.Node) bool { return strings.EqualFold(use.Text, name) }):
		return used, s.Template.Errorf("template %q uses itself", name)
	case len(c.uses) == mostNested:
		return used, s.Template.Errorf("templates are nested deeper than the limit of %d", mostNested)
	default:
		return used, nil
	}
}

func (s *useStep) arguments(c *chain, used template) (map[string]*argument, error) {
	var errs []error
	given, names := map[string]datum{}, used.Params.names()
	for _, e := range s.With {
		given[e.key.Text] = e.value
		if !slices.Contains(names, e.key.Text) {
			errs = append(errs, e.key.Errorf("template %q has no param %q%s",
				s.Template.Text, e.key.Text, suggest.Hint(e.key.Text, names)))
		}
	}
	arguments := map[string]*argument{}
	for _, p := range used.Params {
		var err error
		value, isGiven := given[p.key.Text]
		switch {
		case isGiven:
			arguments[p.key.Text], err = c.passed(p.key.Text, p.value, value)
		case p.value.Default.Node == nil:
			err = s.Template.Errorf("template %q needs a value for %s: with: {%[2]s: ...}", s.Template.Text, p.key.Text)
		default:
			arguments[p.key.Text], err = c.defaultOf(p.key, p.value)
		}
		errs = append(errs, err)
	}
	return arguments, errors.Join(errs...)
}

// passed returns the value that a use gives a template's param. Without a type, it keeps its own.
func (c *compilation) passed(name string, p param, value datum) (*argument, error) {
	for outer, forwarded := range c.arguments {
		isOuter := value.Text == "${"+outer+"}" || value.Text == ":"+outer
		switch {
		case !isOuter:
		case forwarded == nil:
			return nil, errReported
		case p.Type == nil || forwarded.literal.Value == nil:
			return forwarded, nil
		default:
			typed, err := c.newArgument(p, forwarded.text)
			return typed, placeAt(value.Node, err)
		}
	}
	p.Default = value
	return c.valueOf(p, "the value of "+name)
}
