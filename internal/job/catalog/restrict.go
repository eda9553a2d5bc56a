package catalog

import (
	"context"
	"errors"
	"slices"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/withhold"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

var errOnlyReads = errors.New("grants allow only reading, so a context that has them cannot write to a table")

// restriction is what a restricted catalog knows beyond its own holders. Those list only the granted tables, so no
// other code of this package can find, suggest or describe the rest.
type restriction struct {
	whole    *Catalog
	grants   [][]Grant // a table needs a grant in each of these lists
	onHidden func()
	shown    *Catalog
}

// Restricted returns a catalog that has only those of c's tables that each list of grants covers. Its views still read
// all of c, and it calls onHidden before they open what is not granted. Holders must then be added to it, and not to c.
func (c *Catalog) Restricted(grants [][]Grant, onHidden func()) *Catalog {
	shown := *c
	shown.holders, shown.listings, shown.entries = nil, map[string]*listing{}, map[Name]compiler.Entry{}
	shown.restriction = &restriction{whole: c, grants: grants, onHidden: onHidden, shown: &shown}
	for _, holder := range c.holders {
		shown.restriction.show(holder)
	}
	return &shown
}

// Unrestricted is [Catalog.Table] for a name that the program gave. Its error is not for the author of a query.
func (c *Catalog) Unrestricted(ctx context.Context, parts []compiler.Identifier) (compiler.Entry, error) {
	if c.restriction == nil {
		return c.Table(ctx, parts)
	}
	return c.restriction.whole.Table(quietly(ctx), parts)
}

// Hides reports whether a platform has tables, of which no grant names any.
func (c *Catalog) Hides(platform string) bool {
	r := c.restriction
	return r != nil && slices.Contains(r.whole.Holders(), platform) && !slices.Contains(c.Holders(), platform)
}

// Grants reports whether a table that the catalog gave, to a query or to a view, may itself be read.
func (c *Catalog) Grants(table *operators.Table) bool {
	if c.restriction == nil {
		return true
	}
	for _, entry := range c.entries {
		if entry.Table == table {
			return true
		}
	}
	return false
}

// grantsIn returns the grants of each list that concern a holder.
func (r *restriction) grantsIn(holder string) [][]Grant {
	lists := make([][]Grant, len(r.grants))
	for i, list := range r.grants {
		for _, grant := range list {
			if grant, applies := grant.within(holder); applies {
				lists[i] = append(lists[i], grant)
			}
		}
	}
	return lists
}

// eachHas reports whether each list has a grant in a holder that passes a test.
func (r *restriction) eachHas(holder string, test func(Grant) bool) bool {
	return !slices.ContainsFunc(r.grantsIn(holder), func(list []Grant) bool { return !slices.ContainsFunc(list, test) })
}

// show adds the granted part of a holder, if a grant names it. The default schema is always there.
func (r *restriction) show(holder Holder) {
	if len(r.shown.holders) > 0 && !r.eachHas(holder.Name, func(Grant) bool { return true }) {
		return
	}
	part := Holder{Name: holder.Name}
	part.List = func(ctx context.Context) ([]platforms.TableName, error) { return r.list(ctx, holder) }
	part.Entry = func(ctx context.Context, table platforms.TableName) (compiler.Entry, error) {
		return r.entry(ctx, Name{holder.Name, table})
	}
	if holder.Has != nil {
		part.Has = func(ctx context.Context, table platforms.TableName) bool {
			return r.spells(Name{holder.Name, table}) && holder.Has(ctx, table)
		}
	}
	r.shown.holders = append(r.shown.holders, part)
}

func (r *restriction) spells(name Name) bool {
	return r.eachHas(name.Holder, func(g Grant) bool { return g.spells(name) })
}

func (r *restriction) list(ctx context.Context, holder Holder) ([]platforms.TableName, error) {
	all := r.whole.list(quietly(ctx), holder)
	if all.err != nil { // which may name the table or folder at which the listing stopped
		return nil, withhold.Error(ctx, "the tables of "+holder.Name+" cannot be listed", all.err)
	}
	lists := map[Name]int{} // how many of the lists, from the first on, cover a table
	for i, list := range r.grantsIn(holder.Name) {
		for _, grant := range list {
			for _, name := range grant.among(all.names) {
				if lists[name] == i {
					lists[name]++
				}
			}
		}
	}
	var granted []platforms.TableName
	for _, name := range all.names {
		if lists[name] == len(r.grants) {
			granted = append(granted, name.TableName)
		}
	}
	return granted, nil
}

func quietly(ctx context.Context) context.Context {
	return platforms.WithWarnings(ctx, func(message string) { withhold.Report(ctx, message) })
}

// entry opens a granted table. A database's own view may read any of that database's tables.
func (r *restriction) entry(ctx context.Context, name Name) (compiler.Entry, error) {
	hidden := name.View && name.Holder != DefaultSchema && !r.eachHas(name.Holder, func(g Grant) bool { return g.anySchema })
	if hidden {
		r.onHidden()
	}
	entry, err := r.whole.entry(ctx, name)
	if err != nil && hidden {
		return entry, withhold.Error(ctx, "the view cannot be read, and the cause is withheld", err)
	}
	entry.Sealed, entry.Hidden = name.View, hidden
	return entry, err
}

// Table implements [compiler.Catalog] for the names in a view.
func (r *restriction) Table(ctx context.Context, parts []compiler.Identifier) (compiler.Entry, error) {
	parts = r.whole.withSystemSchema(quietly(ctx), r.whole.withoutOwnName(parts))
	if r.whole.systemSchema(parts) != "" {
		return r.shown.Table(ctx, parts)
	}
	name, err := r.whole.resolve(quietly(ctx), parts)
	if err != nil {
		return compiler.Entry{}, err
	}
	if r.shows(ctx, name) {
		return r.shown.entry(ctx, name)
	}
	r.onHidden()
	entry, err := r.whole.entry(ctx, name)
	entry.Catalog, entry.Hidden = r, true
	return entry, err
}

func (r *restriction) shows(ctx context.Context, name Name) bool {
	holders := r.shown.holdersNamed(compiler.Identifier{Name: name.Holder, Quoted: true})
	if len(holders) == 0 {
		return false
	}
	return r.spells(name) || slices.Contains(r.shown.list(ctx, holders[0]).byName[compiler.Fold(name.Name)], name)
}
