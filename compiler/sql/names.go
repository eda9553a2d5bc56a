package sql

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// A match is what a name stands for: a field, and the members of it that the name's last parts select.
type match struct {
	owner    *scope // the innermost scope that has the name; nil if there is none
	position int    // in the owner's namespace
	members  []compiler.Identifier
}

func (m match) field() Field { return *m.owner.visible.at(m.position) }

// column resolves a name. Its first parts may name a table, and its last ones members of a struct.
func (s *scope) column(e *syntax.Expr) operators.Expr {
	if s.prefersAliases {
		if value := s.preferredAlias(e); value != nil {
			return value
		}
	}
	found := s.lookUp(e)
	if found.owner == nil {
		if fields := s.tableNamed(e.Name); len(fields) > 0 && fields[0].isRow {
			return s.fieldOf(e, fields[0])
		}
		if item := s.findAlias(e); item != nil {
			return s.aliased(e, item)
		}
		if value := s.sessionValue(e); value != nil {
			return value
		}
		return s.unknownColumn(e)
	}
	field := found.field()
	if field.Column.Type.Kind == operators.KindUnsupported {
		return s.unsupported(e.At, "the type "+field.Column.Type.String()+" of column "+field.Name)
	}
	ref := field.Column.Ref()
	if block := found.owner.block; block != nil {
		block.uses = append(block.uses, use{ref, s.src, e.At})
		if found.owner != s {
			// A subquery's plan cannot be rewritten later, so it reads a grouped column's final form at once.
			if i := block.findKey(ref); i >= 0 {
				ref = block.keys[i].out.Ref()
			}
		}
	}
	value := s.noted(ref, field.note)
	for _, member := range found.members {
		value = s.member(e.At, value, member)
	}
	return value
}

// lookUp finds a name among the columns of s and of the scopes around it.
func (s *scope) lookUp(e *syntax.Expr) match {
	const mostQualifiers = 4 // catalog, platform, schema and table
	for owner := s; owner != nil; owner = owner.outer {
		fields := owner.visible
		if fields.names == nil {
			continue
		}
		for n := min(len(e.Name)-1, mostQualifiers); n >= 0; n-- {
			qualifier, name, members := e.Name[:n], e.Name[n], e.Name[n+1:]
			found := fields.named(qualifier, name)
			if len(members) > 0 {
				found = slices.DeleteFunc(found, func(i int) bool { return !hasMembers(fields.at(i).Column.Type) })
			}
			found = fields.bestSpelled(found, qualifier, name)
			if len(found) > 1 {
				s.ambiguous(e, *fields.at(found[0]), *fields.at(found[1]))
			}
			if len(found) > 0 {
				return match{owner, found[0], members}
			}
		}
		// A table hides the tables of its name in enclosing queries.
		if len(e.Name) == 2 && len(fields.inTable(e.Name[:1])) > 0 {
			break
		}
	}
	return match{}
}

func qualifiedName(f Field) string { return strings.TrimPrefix(f.Qualifier+"."+f.Name, ".") }

func dotted(name []compiler.Identifier) string {
	return strings.Join(lo.Map(name, func(part compiler.Identifier, _ int) string { return part.Name }), ".")
}

func (s *scope) ambiguous(e *syntax.Expr, a, b Field) {
	if first, second := qualifiedName(a), qualifiedName(b); first != second {
		s.errorf(e.At, "column %q %w: it may be %s or %s", dotted(e.Name), ErrAmbiguousColumn, first, second)
	}
	s.errorf(e.At, "column %q %w: more than one has that name", dotted(e.Name), ErrAmbiguousColumn)
}

func (s *scope) unknownColumn(e *syntax.Expr) operators.Expr {
	if s.err != nil {
		return null()
	}
	var names []string
	for owner := s; owner != nil; owner = owner.outer {
		for _, f := range owner.visible.fields() {
			if len(e.Name) > 1 {
				names = append(names, qualifiedName(f))
			} else {
				names = append(names, f.Name)
			}
		}
	}
	name := dotted(e.Name)
	return s.errorf(e.At, "%w %q%s", ErrUnknownColumn, name, suggest.QualifiedHint(name, lo.Without(names, name, "")))
}

func hasMembers(t operators.Type) bool { return t.IsNested() || t.IsJSON() }

// member reads a member of a struct or of a JSON object, or a map's value under a text key.
func (s *scope) member(at int, value operators.Expr, name compiler.Identifier) operators.Expr {
	if value.Type().IsJSON() {
		return s.jsonMember(at, value, name)
	}
	switch t := value.Type(); t.Kind {
	case operators.KindStruct:
		found := compiler.Find(name, t.Members(), func(f operators.Field) string { return f.Name })
		if len(found) > 1 {
			return s.errorf(at, "member %q is ambiguous: it may be %q or %q", name.Name, found[0].Name, found[1].Name)
		}
		if len(found) == 1 {
			name.Name = found[0].Name
		}
	case operators.KindMap:
	default:
		return s.errorf(at, "%s has no member %q: only a struct or a map has members", t, name.Name)
	}
	return s.apply(at, "subscript", value, text(name.Name))
}
