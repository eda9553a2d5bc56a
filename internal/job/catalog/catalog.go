// Package catalog finds the table that a name in SQL stands for.
//
// Tables belong to holders: the default schema, which has the files, views and Go values, and each platform that has
// tables. A holder is asked for its tables only when a name needs it, so a query over files connects to no database.
// System schemas, such as pg_catalog, have tables whose rows are computed when they are read.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/platforms"
)

const (
	// DefaultSchema holds the files, views and Go values.
	DefaultSchema = "fs"
	// DefaultName is the catalog's own name, unless it is given another.
	DefaultName = "wayang"
)

// ErrUnknownTable is wrapped by the error for a name that stands for no table.
var ErrUnknownTable = errors.New("unknown table")

// Holder is a platform that has tables, or the default schema.
type Holder struct {
	Name  string
	List  func(ctx context.Context) ([]platforms.TableName, error)
	Entry func(ctx context.Context, name platforms.TableName) (compiler.Entry, error)
	// Has may be nil. It finds a table that is spelled exactly, for a holder whose list is costly.
	Has func(ctx context.Context, name platforms.TableName) bool
}

// HolderOf returns the holder of a platform's tables.
func HolderOf(name string, catalog platforms.Catalog) Holder {
	entry := func(ctx context.Context, name platforms.TableName) (compiler.Entry, error) {
		table, err := catalog.Table(ctx, name)
		return compiler.Entry{Table: table}, err
	}
	return Holder{Name: name, List: catalog.Tables, Entry: entry}
}

// Catalog is the tables as one job sees them. It asks a holder only when a name needs it, and then only once.
// It is not safe for concurrent use.
type Catalog struct {
	name     string
	holders  []Holder // the default schema first
	listings map[string]*listing
	entries  map[Name]compiler.Entry
	system   map[string]SystemSchema

	restriction *restriction // nil if every table may be read
}

// listing is a holder's tables, or why it could not list them.
type listing struct {
	names  []Name
	byName map[string][]Name // by the table's own name, folded
	err    error
}

// Name is a table's full name.
type Name struct {
	Holder string
	platforms.TableName
}

// FlatSchema names the table's schema for clients that know one level of schemas: the holder's name for its default
// schema, and otherwise holder.schema.
func (n Name) FlatSchema() string {
	if n.Default || n.Schema == "" {
		return n.Holder
	}
	return n.Holder + "." + n.Schema
}

func (n Name) String() string { return n.FlatSchema() + "." + n.Name }

// Quoted returns the name as SQL spells it, with each of its parts in quotes.
func (n Name) Quoted() string {
	var parts []string
	for _, part := range []string{n.Holder, n.Schema, n.Name} {
		if part != "" {
			parts = append(parts, `"`+strings.ReplaceAll(part, `"`, `""`)+`"`)
		}
	}
	return strings.Join(parts, ".")
}

// New returns a catalog that has only the default schema. If its name is empty, it is [DefaultName].
func New(name string, defaultSchema Holder) *Catalog {
	return &Catalog{
		name: cmp.Or(name, DefaultName), holders: []Holder{defaultSchema},
		listings: map[string]*listing{}, entries: map[Name]compiler.Entry{}, system: map[string]SystemSchema{},
	}
}

// Add adds a platform's tables.
func (c *Catalog) Add(holder Holder) {
	if c.restriction == nil {
		c.holders = append(c.holders, holder)
		return
	}
	c.restriction.whole.Add(holder)
	c.restriction.show(holder)
}

// Holders returns the name of each holder.
func (c *Catalog) Holders() []string {
	names := make([]string, len(c.holders))
	for i, holder := range c.holders {
		names[i] = holder.Name
	}
	return names
}

// All lists the tables of the named holders, or with none named, every table. It leaves out the system tables.
func (c *Catalog) All(ctx context.Context, names ...string) ([]Name, error) {
	var holders []Holder
	for _, name := range names {
		named := c.holdersNamed(compiler.Identifier{Name: name})
		if len(named) == 0 {
			return nil, fmt.Errorf("unknown schema %q%s", name, suggest.Hint(name, c.Holders()))
		}
		holders = append(holders, named...)
	}
	if len(names) == 0 {
		holders = c.holders
	}
	var all []Name
	for _, holder := range holders {
		listed := c.list(ctx, holder)
		if listed.err != nil {
			return nil, listed.err
		}
		all = append(all, listed.names...)
	}
	return all, nil
}

func (c *Catalog) list(ctx context.Context, holder Holder) *listing {
	if listed := c.listings[holder.Name]; listed != nil {
		return listed
	}
	tables, err := holder.List(ctx)
	listed := &listing{byName: map[string][]Name{}, err: err}
	c.listings[holder.Name] = listed
	if err != nil {
		return listed
	}
	for _, table := range tables {
		name, key := Name{holder.Name, table}, compiler.Fold(table.Name)
		listed.names = append(listed.names, name)
		listed.byName[key] = append(listed.byName[key], name)
	}
	return listed
}

func (c *Catalog) holdersNamed(id compiler.Identifier) []Holder {
	return compiler.Find(id, c.holders, func(h Holder) string { return h.Name })
}

// Table implements [compiler.Catalog].
func (c *Catalog) Table(ctx context.Context, parts []compiler.Identifier) (compiler.Entry, error) {
	parts = c.withSystemSchema(ctx, c.withoutOwnName(parts))
	if schema := c.systemSchema(parts); schema != "" {
		return c.systemEntry(schema, parts[1])
	}
	name, err := c.resolve(ctx, parts)
	if err != nil {
		return compiler.Entry{}, err
	}
	return c.entry(ctx, name)
}

func (c *Catalog) entry(ctx context.Context, name Name) (compiler.Entry, error) {
	if entry, known := c.entries[name]; known {
		return entry, nil
	}
	holder := c.holdersNamed(compiler.Identifier{Name: name.Holder, Quoted: true})[0]
	entry, err := holder.Entry(ctx, name.TableName)
	if err != nil {
		return compiler.Entry{}, err
	}
	entry.Catalog, entry.Qualifiers = c, []string{c.name, name.Holder, name.FlatSchema()}
	if c.restriction != nil {
		entry.Catalog = c.restriction
	}
	c.entries[name] = entry
	return entry, nil
}
