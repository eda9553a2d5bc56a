package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
)

// Grant names tables that may be read. A nil part is a star.
//
//	orders, fs.orders     a table or view of the default schema
//	shop.orders, shop.*   those that a platform finds without a schema
//	shop.sales.orders     those of one schema, as does "shop.sales".orders; or shop.sales.*
//	shop.*.*              all of a platform
//	*                     everything
type Grant struct {
	holder, schema, table *compiler.Identifier
	anySchema             bool // otherwise a nil schema stands for the holder's default
}

// ParseGrant reads a grant. Its names are written as in SQL.
func ParseGrant(text string) (Grant, error) {
	if text == "*" {
		return Grant{anySchema: true}, nil
	}
	names, stars := text, 0
	for ; strings.HasSuffix(names, ".*"); stars++ {
		names = strings.TrimSuffix(names, ".*")
	}
	parts, err := sql.ParseName(compiler.Source{Text: names})
	if err != nil {
		return Grant{}, fmt.Errorf("%q is not a name such as fs.orders or shop.*: %w", text, errors.Unwrap(err))
	}
	switch [2]int{len(parts), stars} {
	case [2]int{1, 0}:
		return Grant{holder: &compiler.Identifier{Name: DefaultSchema}, table: &parts[0]}, nil
	case [2]int{1, 1}, [2]int{1, 2}:
		return Grant{holder: &parts[0], anySchema: stars == 2}, nil
	case [2]int{2, 0}:
		return Grant{holder: &parts[0], table: &parts[1]}, nil
	case [2]int{2, 1}:
		return Grant{holder: &parts[0], schema: &parts[1]}, nil
	case [2]int{3, 0}:
		return Grant{holder: &parts[0], schema: &parts[1], table: &parts[2]}, nil
	default:
		return Grant{}, fmt.Errorf("%q has more than a platform, a schema and a table", text)
	}
}

// Equal reports whether two grants are spelled alike, apart from needless quotes and the name of the default schema.
func (g Grant) Equal(other Grant) bool {
	same := func(a, b *compiler.Identifier) bool { return a == b || a != nil && b != nil && a.Name == b.Name }
	return same(g.holder, other.holder) && same(g.schema, other.schema) && same(g.table, other.table) &&
		g.anySchema == other.anySchema
}

// IsEverything reports whether the grant is a lone star.
func (g Grant) IsEverything() bool { return g.holder == nil }

// within returns the grant as it applies to a holder's tables, if it does.
func (g Grant) within(holder string) (Grant, bool) {
	if g.IsEverything() || g.holder.Matches(holder) {
		return g, true
	}
	schema, isFlat := strings.CutPrefix(g.holder.Name, holder+".")
	if !isFlat || g.schema != nil {
		return g, false
	}
	g.schema, g.anySchema = &compiler.Identifier{Name: schema, Quoted: true}, false
	return g, true
}

// among returns the tables that the grant covers, of all that a holder has. As in SQL, an exact spelling wins, and
// another letter case counts only if it leaves no doubt.
func (g Grant) among(names []Name) []Name {
	if g.schema != nil {
		names = unambiguous(*g.schema, names, func(n Name) string { return n.Schema })
	} else if !g.anySchema {
		names = slices.DeleteFunc(slices.Clone(names), func(n Name) bool { return n.FlatSchema() != n.Holder })
	}
	if g.table == nil {
		return names
	}
	return unambiguous(*g.table, names, func(n Name) string { return n.Name })
}

func unambiguous(id compiler.Identifier, names []Name, part func(Name) string) []Name {
	found := compiler.Find(id, names, part)
	if slices.ContainsFunc(found, func(n Name) bool { return part(n) != part(found[0]) }) {
		return nil
	}
	return found
}

// spells reports whether the grant covers a table of its holder whatever others there are.
func (g Grant) spells(name Name) bool {
	inSchema := g.anySchema || g.schema != nil && g.schema.Name == name.Schema
	return inSchema && (g.table == nil || g.table.Name == name.Name)
}
