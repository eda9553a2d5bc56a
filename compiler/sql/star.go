package sql

import (
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// expandStar returns the outputs that * or t.* stands for, after its EXCLUDE, REPLACE and RENAME.
func (s *scope) expandStar(item syntax.Item) []output {
	if item.Alias != "" {
		s.errorf(item.Expr.At, "%w: * cannot be named %q", ErrSyntax, item.Alias)
	}
	outputs := s.starOutputs(item.Expr)
	fields := lo.Map(outputs, func(o output, _ int) Field { return o.Field })
	own := rangeOf(fields)
	excluded, modified := map[int]bool{}, map[int]bool{}
	// find returns the positions of the columns that a modifier names.
	find := func(name *syntax.Expr) []int {
		qualifier, last := name.Name[:len(name.Name)-1], name.Name[len(name.Name)-1]
		found := own.bestSpelled(own.named(qualifier, last), qualifier, last)
		if len(found) == 0 {
			(&scope{binding: s.binding, src: s.src, visible: own}).unknownColumn(name)
		}
		for _, i := range found {
			if modified[i] {
				s.errorf(name.At, "the modifiers of * name column %q twice", last.Name)
			}
			modified[i] = true
		}
		return found
	}
	for _, name := range item.Exclude {
		for _, i := range find(name) {
			excluded[i] = true
		}
	}
	for _, replacement := range item.Replace {
		found := find(replacement.Column)
		if len(found) > 1 {
			s.ambiguous(replacement.Column, fields[found[0]], fields[found[1]])
		}
		for _, i := range found {
			outputs[i] = output{Field: Field{Name: fields[i].Name}, aliased: true, src: s.src, syntax: replacement.Value}
		}
	}
	for _, renaming := range item.Rename {
		for _, i := range find(renaming.Column) {
			outputs[i].Field = Field{Name: renaming.Alias, Column: fields[i].Column}
		}
	}
	outputs = lo.Filter(outputs, func(_ output, i int) bool { return !excluded[i] })
	for _, o := range outputs {
		if ref, ok := o.expr.(*operators.Ref); ok {
			s.block.uses = append(s.block.uses, use{ref, s.src, item.Expr.At})
		}
	}
	return outputs
}

func isBareStar(e *syntax.Expr) bool { return e.Kind == syntax.Star && e.Name == nil && e.Args == nil }

// starOutputs returns the outputs that *, t.* or (struct).* stands for.
func (s *scope) starOutputs(e *syntax.Expr) []output {
	if e.Args == nil {
		fields := s.starFields(e)
		for i := range fields {
			fields[i].hidden = false
		}
		return outputsOf(fields)
	}
	t := s.steady(e.Args[0], true)[0].Type()
	if t.Kind != operators.KindStruct || e.Args[0].Kind == syntax.Row {
		s.errorf(e.At, ".* needs a struct, not %s", t)
		return nil
	}
	return lo.Map(t.Members(), func(member operators.Field, _ int) output {
		name := []compiler.Identifier{{Name: member.Name, Quoted: true}}
		written := &syntax.Expr{Kind: syntax.Member, At: e.At, Name: name, Args: e.Args}
		return output{Field: Field{Name: member.Name}, src: s.src, syntax: written}
	})
}

// starFields returns a copy of the fields that * or t.* stands for.
func (s *scope) starFields(e *syntax.Expr) []Field {
	for owner := s; owner != nil; owner = owner.outer {
		if fields := owner.visible.inTable(e.Name); len(fields) > 0 {
			return fields
		}
		if len(e.Name) == 0 {
			s.errorf(e.At, "* needs a FROM clause")
		}
	}
	name := dotted(e.Name)
	tables := lo.Map(s.visible.fields(), func(f Field, _ int) string { return f.Qualifier })
	s.errorf(e.At, "unknown table %q%s", name, suggest.Hint(name, lo.Compact(tables)))
	return nil
}
