package yaml

import (
	"reflect"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
)

// kinds lists every step, in the order of the reference.
func kinds() []*kind {
	return []*kind{
		&readKind, &tableKind, &fromKind, &valuesKind, &sqlKind,
		&selectKind, &deriveKind, &dropKind, &renameKind,
		&incrementalKind, &filterKind, &sortKind, &limitKind, &distinctKind, &sampleKind,
		&aggregateKind, &errorWithinKind, &windowKind, &rowNumberKind, &unnestKind, &splitKind,
		&joinKind, &unionKind, &intersectKind, &exceptKind, &loopKind, &useKind,
		&trainKind, &predictKind,
		&pageRankKind, &componentsKind,
		&assertKind, &writeKind, &writeTableKind, &printKind,
	}
}

// kind declares a step.
type kind struct {
	name    string
	role    role
	value   action // of the type that the step's value decodes into
	doc     string
	example string // steps that may follow "from: orders", or that start a chain
}

// role says where a step may stand, and what is known of its columns if it has an error.
type role uint8

const (
	transform role = iota // it gives other columns than it takes
	selector              // it gives the same columns
	source                // it starts a chain
	query                 // it starts a chain, or reads the rows so far by name
	sink                  // it adds a root to the graph, and passes its rows on
	macro                 // it stands for other steps
)

// action is what a step does to the rows of its chain.
type action interface {
	compile(c *chain) (sql.Relation, error)
}

// checker is an action with rules about its keys that tags cannot state.
type checker interface {
	check(d *decoder, at *tree.Node)
}

// notes are the keys that any step may have beside its own.
type notes struct {
	Platform text    `yaml:"platform" doc:"The platform that must run the step. The job is refused if that platform cannot run it exactly."`
	Name     text    `yaml:"name" doc:"A name for the step in plans and errors."`
	Rows     float64 `yaml:"rows" doc:"How many rows to expect from the step, in place of the optimizer's estimate."`
}

type step struct {
	notes
	key    *tree.Node
	value  *tree.Node
	kind   *kind  // nil if it is unknown
	action action // nil if the step has an error
}

// steps is a chain. A fault in one step leaves the rest of the document fit to compile.
type steps []step

func (s *steps) decode(d *decoder, n *tree.Node) {
	faults := d.faults
	if d.expect(n, tree.List, `a list of steps, each after "- "`) && len(n.Items) == 0 {
		d.fail(n, "expected at least one step")
	}
	if d.faults > faults {
		*s = steps{{key: n}}
	}
	for _, item := range n.Items {
		*s = append(*s, decodeStep(d, item))
	}
	d.faults = faults
}

func (*steps) form() form {
	return form{"list of steps", object{"type": "array", "minItems": 1, "items": object{"$ref": "#/definitions/step"}}}
}

func kindNamed(name string) *kind {
	found, _ := lo.Find(kinds(), func(k *kind) bool { return k.name == name })
	return found
}

func decodeStep(d *decoder, n *tree.Node) step {
	s, faults := step{key: n}, d.faults
	if kindNamed(n.Text) != nil {
		d.fail(n, `a step's name needs a colon after it, and then its value or {}`)
		return s
	}
	if n.Kind != tree.Mapping || len(n.Pairs) == 0 {
		d.fail(n, `expected a step such as "filter: amount > 0", with a colon and a space after its name`)
		return s
	}
	noteOptions := optionsOf(reflect.TypeFor[notes]())
	var unknown []*tree.Node
	for _, pair := range n.Pairs {
		at, k := slices.Index(optionNames(noteOptions), pair.Key.Text), kindNamed(pair.Key.Text)
		switch {
		case at >= 0:
			d.decodeOption(pair.Value, reflect.ValueOf(&s.notes).Elem(), noteOptions[at])
		case k != nil && s.kind == nil:
			s.key, s.value, s.kind = pair.Key, pair.Value, k
		default:
			unknown = append(unknown, pair.Key)
		}
	}
	if rows, given := n.Get("rows"); given && s.Rows <= 0 && d.faults == faults {
		d.fail(rows.Value, "expected a number of rows above zero")
	}
	if s.kind == nil {
		d.unknownStep(n, unknown)
		return s
	}
	if len(unknown) == 0 || s.value.Kind != tree.Empty {
		s.decodeAction(d)
	}
	for _, key := range unknown {
		s.misplaced(d, key, optionNames(noteOptions))
	}
	if d.faults > faults {
		s.action = nil
	}
	return s
}

func (s *step) decodeAction(d *decoder) {
	faults := d.faults
	s.action = reflect.New(s.kind.valueType()).Interface().(action)
	d.into(s.value, s.action)
	if rules, ok := s.action.(checker); ok && d.faults == faults {
		rules.check(d, s.key)
	}
}

func (d *decoder) unknownStep(n *tree.Node, unknown []*tree.Node) {
	if len(unknown) == 0 {
		d.fail(n, `there is no step here; %q belongs to the step above it, without a "-"`, n.Pairs[0].Key.Text)
		return
	}
	d.unknown(unknown[0], "step", lo.Map(kinds(), func(k *kind, _ int) string { return k.name }))
}

// misplaced reports a key that stands beside a step's own.
func (s *step) misplaced(d *decoder, key *tree.Node, valid []string) {
	switch own := optionNames(optionsOf(s.kind.valueType())); {
	case slices.Contains(own, key.Text):
		d.fail(key, "%q is an option of %s, so it goes inside its value: %[2]s: {%[3]s: ...}",
			key.Text, s.kind.name, strings.Join(lo.Uniq([]string{own[0], key.Text}), ": ..., "))
	case kindNamed(key.Text) != nil:
		d.fail(key, `%q is a step of its own, and needs its own "- "`, key.Text)
		s.kind = nil
	default:
		d.unknown(key, "key", append(valid, own...))
	}
}
