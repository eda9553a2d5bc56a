package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Searching returns c for queries whose bare table names are looked for in the given schemas first. The names in a
// view are not.
func (c *Catalog) Searching(schemas []string) compiler.Catalog {
	if len(schemas) == 0 {
		return c
	}
	return searchPath{c, schemas}
}

type searchPath struct {
	catalog *Catalog
	schemas []string
}

func (p searchPath) Table(ctx context.Context, parts []compiler.Identifier) (compiler.Entry, error) {
	if len(parts) > 1 {
		return p.catalog.Table(ctx, parts)
	}
	for _, schema := range p.schemas {
		entry, err := p.catalog.Table(ctx, []compiler.Identifier{{Name: schema}, parts[0]})
		if !errors.Is(err, ErrUnknownTable) {
			return entry, err
		}
	}
	return p.catalog.Table(ctx, parts)
}

// withoutOwnName drops the catalog's name from catalog.schema.table. A platform of that name wins.
func (c *Catalog) withoutOwnName(parts []compiler.Identifier) []compiler.Identifier {
	if len(parts) > 2 && parts[0].Matches(c.name) && len(c.holdersNamed(parts[0])) == 0 {
		return parts[1:]
	}
	return parts
}

// resolve reads a name as table, holder.table, schema.table or holder.schema.table. Unless the name has a holder, the
// default schema is searched first, and the platforms only if it has no such table.
func (c *Catalog) resolve(ctx context.Context, parts []compiler.Identifier) (Name, error) {
	const mostParts = 3
	if len(parts) > mostParts {
		const form = "a name has at most a platform, a schema and a table"
		return Name{}, fmt.Errorf("%w %q: %s", ErrUnknownTable, written(parts), form)
	}
	parts = c.splitSchema(parts)
	rounds, rest := [][]Holder{c.holders[:1], c.holders[1:]}, parts
	if named := c.holdersNamed(parts[0]); len(parts) > 1 && len(named) > 0 {
		rounds, rest = [][]Holder{named}, parts[1:]
		if exact, found := c.findExactly(ctx, named[0], rest); found {
			return exact, nil
		}
	}
	for _, holders := range rounds {
		found, down := c.search(ctx, holders, rest)
		switch {
		case len(found) > 1:
			return Name{}, fmt.Errorf("table %q is ambiguous: it may be %s or %s", written(parts), found[0], found[1])
		case len(found) == 1:
			for _, name := range down {
				cause := c.listings[name].err
				platforms.Warn(ctx, fmt.Sprintf("platform %s is down, so its tables are not searched: %v", name, cause))
			}
			return found[0], context.Cause(ctx)
		case len(down) > 0:
			return Name{}, c.listings[down[0]].err
		}
	}
	var searched []Name
	for _, holder := range slices.Concat(rounds...) {
		searched = append(searched, c.listings[holder.Name].names...)
	}
	return Name{}, fmt.Errorf("%w %q%s", ErrUnknownTable, written(parts), hint(parts, searched))
}

// findExactly looks for schema.table without listing a holder's tables, if the holder can.
func (c *Catalog) findExactly(ctx context.Context, holder Holder, parts []compiler.Identifier) (Name, bool) {
	if holder.Has == nil || len(parts) != 2 {
		return Name{}, false
	}
	name := Name{holder.Name, platforms.TableName{Schema: parts[0].Name, Name: parts[1].Name}}
	_, known := c.entries[name]
	return name, known || holder.Has(ctx, name.TableName)
}

// search returns the tables that table or schema.table stands for, and the holders that could not list theirs. An
// exact spelling wins only within its holder, so that a name which two platforms have is always ambiguous.
func (c *Catalog) search(ctx context.Context, holders []Holder, parts []compiler.Identifier) (found []Name, down []string) {
	table := parts[len(parts)-1]
	for _, holder := range holders {
		listed := c.list(ctx, holder)
		if listed.err != nil {
			down = append(down, holder.Name)
		}
		var candidates []Name
		for _, name := range listed.byName[compiler.Fold(table.Name)] {
			if len(parts) == 1 && (name.Default || name.Schema == "") || len(parts) == 2 && parts[0].Matches(name.Schema) {
				candidates = append(candidates, name)
			}
		}
		candidates = compiler.Find(table, candidates, func(n Name) string { return n.Name })
		if len(parts) == 2 {
			candidates = compiler.Find(parts[0], candidates, func(n Name) string { return n.Schema })
		}
		found = append(found, candidates...)
	}
	slices.SortFunc(found, func(a, b Name) int { return strings.Compare(a.String(), b.String()) })
	return found, down
}

// splitSchema reads "holder.schema".table as three names. SQL clients know one level of schemas, and write it so.
func (c *Catalog) splitSchema(parts []compiler.Identifier) []compiler.Identifier {
	if len(parts) != 2 || len(c.holdersNamed(parts[0])) > 0 {
		return parts
	}
	for _, holder := range c.holders[1:] {
		if schema, ok := strings.CutPrefix(parts[0].Name, holder.Name+"."); ok {
			return []compiler.Identifier{{Name: holder.Name, Quoted: true}, {Name: schema, Quoted: true}, parts[1]}
		}
	}
	return parts
}

func written(parts []compiler.Identifier) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Name
	}
	return strings.Join(texts, ".")
}

// hint names the table whose own name is nearest, spelled so that it can be found.
func hint(parts []compiler.Identifier, searched []Name) string {
	if len(searched) == 0 {
		return ": there are no tables"
	}
	names := make([]string, len(searched))
	for i, name := range searched {
		names[i] = name.Name
	}
	nearest := suggest.Nearest(parts[len(parts)-1].Name, names)
	var spellings []string
	for _, name := range searched {
		if name.Name != nearest {
			continue
		}
		if len(parts) == 1 && (name.Default || name.Schema == "") {
			spellings = append(spellings, name.Name)
		}
		spellings = append(spellings, name.String())
	}
	return suggest.QualifiedHint(written(parts), spellings)
}

// Target resolves platform.table or platform.schema.table as a table to write, which need not exist.
func (c *Catalog) Target(ctx context.Context, parts []compiler.Identifier) (*operators.Target, error) {
	if c.restriction != nil {
		return nil, errOnlyReads
	}
	parts = c.withoutOwnName(parts)
	named := c.holdersNamed(parts[0])
	if len(parts) < 2 || len(parts) > 3 || len(named) != 1 || named[0].Name == DefaultSchema {
		var spellings []string
		for _, holder := range c.holders[1:] {
			spellings = append(spellings, holder.Name+"."+parts[len(parts)-1].Name)
		}
		hint := suggest.QualifiedHint(written(parts), spellings)
		return nil, fmt.Errorf("%q does not name a table of a platform%s", written(parts), hint)
	}
	existing, err := c.resolve(ctx, parts)
	if !errors.Is(err, ErrUnknownTable) && !errors.Is(err, fs.ErrNotExist) { // a write makes a database's file
		return &operators.Target{Platform: existing.Holder, Schema: existing.Schema, Name: existing.Name}, err
	}
	target := &operators.Target{Platform: named[0].Name, Name: parts[len(parts)-1].Name}
	if len(parts) == 3 {
		target.Schema = parts[1].Name
		found := compiler.Find(parts[1], c.list(ctx, named[0]).names, func(n Name) string { return n.Schema })
		if len(found) > 0 {
			target.Schema = found[0].Schema
		}
	}
	return target, nil
}
