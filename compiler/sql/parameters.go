package sql

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// Describe infers the type of each parameter that has no value in [Binder.Params], and returns the types of all of
// them with the statement's result. The result is only to be looked at: its graph cannot run.
//
// As in PostgreSQL, a parameter takes the type that its first use asks for, and is TEXT if none asks.
func (b *Binder) Describe(ctx context.Context, statement *Statement) (map[string]operators.Type, Relation, error) {
	guess := &inference{
		types: map[string]operators.Type{}, columns: map[string]operators.Column{}, names: map[operators.ColumnID]string{},
	}
	for _, name := range statement.Params {
		if value := b.Params[name]; value != nil {
			guess.types[name] = value.Of
		}
	}
	// A type that is learned late can change what was bound before it, so the last round learns nothing.
	for {
		known := len(guess.types)
		r, err := run(ctx, b, statement.src, func(s *scope) Relation {
			s.inference = guess
			return s.statement(statement)
		})
		switch {
		case len(guess.types) > known:
		case err != nil:
			return nil, Relation{}, err
		case known == len(statement.Params):
			return guess.types, r, nil
		default:
			for _, name := range statement.Params {
				guess.types[name] = cmp.Or(guess.types[name], operators.Text)
			}
		}
	}
}

// inference learns the types of parameters. Each is bound as a column of bare NULLs, which every function takes, and
// the cast that a function puts around that column shows the type that it asks for. A nil inference does nothing.
type inference struct {
	types   map[string]operators.Type
	columns map[string]operators.Column
	names   map[operators.ColumnID]string
}

func (n *inference) standIn(name string) operators.Expr {
	column, made := n.columns[name]
	if !made {
		column = operators.NewColumn(name, operators.Null)
		n.columns[name], n.names[column.ID] = column, name
	}
	if t, known := n.types[name]; known {
		return &operators.Cast{Arg: column.Ref(), To: t}
	}
	return column.Ref()
}

// nameOf returns the name of the parameter that e stands for if it has no type yet, or else "".
func (n *inference) nameOf(e operators.Expr) string {
	if ref, ok := e.(*operators.Ref); ok && n != nil {
		return n.names[ref.Column.ID]
	}
	return ""
}

// learn notes the type of e, if e is a parameter that has none.
func (n *inference) learn(e operators.Expr, t operators.Type) {
	name := n.nameOf(e)
	if name != "" && t.Kind != operators.KindNull {
		n.types[name] = cmp.Or(n.types[name], t)
	}
}

// observe learns from those of the expressions that are casts of parameters.
func (n *inference) observe(exprs ...operators.Expr) {
	if n == nil {
		return
	}
	for _, e := range exprs {
		if cast, ok := e.(*operators.Cast); ok {
			n.learn(cast.Arg, cast.To)
		}
		// A comparison with a TIMESTAMP(9) puts a call around the cast.
		if args, ok := operators.AsCall(e, operators.NearestNanos); ok && len(args[0].Operands()) == 1 {
			n.learn(args[0].Operands()[0], e.Type())
		}
	}
}

// occursIn reports whether e depends on a parameter that has no value.
func (n *inference) occursIn(e operators.Expr) bool {
	return n != nil && operators.Contains(e, func(part operators.Expr) bool { return n.nameOf(part) != "" })
}

func (s *scope) parameter(e *syntax.Expr) operators.Expr {
	switch value := s.Params[e.Text]; {
	case value != nil:
		literal := *value
		literal.Zone, literal.Now = s.TimeZone, s.Now.UnixMicro()
		return &literal
	case s.inference != nil:
		return s.inference.standIn(e.Text)
	case e.Text[0] <= '9':
		return s.errorf(e.At, "parameter %s has no value", e.Text)
	default:
		hint := suggest.Hint(e.Text, slices.Sorted(maps.Keys(s.Params)))
		return s.errorf(e.At, "parameter :%s has no value%s", e.Text, hint)
	}
}

// isUntyped reports whether e takes its type from its context: quoted text, or a parameter whose type is not known.
func (s *scope) isUntyped(e operators.Expr) bool {
	literal, ok := e.(*operators.Literal)
	return ok && literal.Untyped || s.inference.nameOf(e) != ""
}

// sampleOf returns a value that can stand for a parameter where the graph needs a constant.
func sampleOf(t operators.Type) *operators.Literal {
	if t.Kind == operators.KindText {
		return text("")
	}
	value, _ := operators.ParseValue(t, "0") // a number or an interval
	return &operators.Literal{Of: t, Value: value}
}
