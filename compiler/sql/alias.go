package sql

import (
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// aliasTable lets the rest of a SELECT use the aliases of its select list, as in SELECT a + b AS total, total / 2.
// A column of the same name wins, so that every query keeps the meaning that it has in PostgreSQL.
type aliasTable struct {
	items  []syntax.Item
	byName map[string][]*syntax.Item // made at first need
	bound  map[*syntax.Expr]*output
}

func newAliasTable(items []syntax.Item) *aliasTable {
	return &aliasTable{items: items, bound: map[*syntax.Expr]*output{}}
}

// findAlias returns the item that a name stands for, or nil. An alias is known only after its definition.
func (s *scope) findAlias(e *syntax.Expr) *syntax.Item {
	table := s.aliases
	if table == nil || len(e.Name) != 1 {
		return nil
	}
	if table.byName == nil {
		table.byName = map[string][]*syntax.Item{}
		for i, item := range table.items {
			key := compiler.Fold(item.Alias)
			table.byName[key] = append(table.byName[key], &table.items[i])
		}
	}
	var earlier []*syntax.Item
	for _, item := range table.byName[compiler.Fold(e.Name[0].Name)] {
		if item.EndAt <= e.At {
			earlier = append(earlier, item)
		}
	}
	found := compiler.Find(e.Name[0], earlier, func(item *syntax.Item) string { return item.Alias })
	if len(found) > 1 {
		s.ambiguous(e, Field{}, Field{})
	}
	if len(found) == 0 {
		return nil
	}
	return found[0]
}

// aliased returns the expression of the item that a name stands for. It binds the item again if the clause cannot
// simply share the item's expression.
func (s *scope) aliased(name *syntax.Expr, item *syntax.Item) operators.Expr {
	shared, isBound := s.aliases.bound[item.Expr]
	if isBound && shared.needs&^s.allows == 0 && repeatable(shared.expr) {
		if shared.needs != 0 {
			s.block.called |= shared.needs
		}
		s.spend(name.At, size(shared.expr))
		return settled(shared.expr)
	}
	// The scope is changed and not copied, because a name belongs to this query only if this very scope has it.
	defer func(prefers bool) { s.prefersAliases, s.aliasDepth = prefers, s.aliasDepth-1 }(s.prefersAliases)
	s.prefersAliases, s.aliasDepth = false, s.aliasDepth+1
	if s.aliasDepth > syntax.MaxNesting {
		s.errorf(name.At, "aliases refer to each other more than %d deep", syntax.MaxNesting)
	}
	before := s.volatileCalls
	e := s.expr(item.Expr)
	if s.volatileCalls > before {
		s.errorf(name.At, "using the random value %q twice is %w; compute it in a subquery first",
			item.Alias, ErrUnsupported)
	}
	return settled(e)
}
