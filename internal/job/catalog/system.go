package catalog

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/compute/gofunc"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// SystemTable is a table whose rows are computed each time it is scanned. It is a [platforms.Source].
type SystemTable struct {
	Fields []operators.Field
	// Rows may be called concurrently. It may leave out the rows that the filter does not want.
	Rows func(ctx context.Context, filter Filter) ([][]operators.Value, error)
}

// The schemas in which the catalog describes itself.
const (
	InformationSchema = "information_schema"
	PostgresSchema    = "pg_catalog"
)

// SystemSchema is a schema whose tables belong to no holder.
type SystemSchema interface {
	Names() []string
	// Entry returns the table with one of the Names.
	Entry(name string) compiler.Entry
}

// SystemTables is a [SystemSchema] of the tables under their names.
type SystemTables map[string]SystemTable

// Names implements [SystemSchema].
func (t SystemTables) Names() []string { return slices.Sorted(maps.Keys(t)) }

// Entry implements [SystemSchema].
func (t SystemTables) Entry(name string) compiler.Entry {
	source := t[name]
	table := &operators.Table{Platform: platforms.Go, Name: name, Fields: source.Fields, Handle: &source}
	return compiler.Entry{Table: table}
}

// SetSystemSchema adds a schema of system tables, in place of any other of that name.
func (c *Catalog) SetSystemSchema(name string, schema SystemSchema) {
	c.system[compiler.Fold(name)] = schema
}

// systemSchema returns the key of the system schema in schema.table, or "". A platform of that name wins.
func (c *Catalog) systemSchema(parts []compiler.Identifier) string {
	key := compiler.Fold(parts[0].Name)
	if len(parts) != 2 || c.system[key] == nil || len(c.holdersNamed(parts[0])) > 0 {
		return ""
	}
	return key
}

// withSystemSchema puts pg_catalog before the bare name of one of its tables. A file or view of that name wins.
func (c *Catalog) withSystemSchema(ctx context.Context, parts []compiler.Identifier) []compiler.Identifier {
	name, system := compiler.Fold(parts[0].Name), c.system[PostgresSchema]
	if len(parts) > 1 || !strings.HasPrefix(name, "pg_") || system == nil || !slices.Contains(system.Names(), name) {
		return parts
	}
	if found, _ := c.search(ctx, c.holders[:1], parts); len(found) > 0 {
		return parts
	}
	return []compiler.Identifier{{Name: PostgresSchema}, parts[0]}
}

// systemName ignores letter case even in a quoted name, because clients differ in how they spell these.
func (c *Catalog) systemName(schema string, id compiler.Identifier) (Name, error) {
	names := c.system[schema].Names()
	found := compiler.Find(compiler.Identifier{Name: id.Name}, names, func(name string) string { return name })
	if len(found) == 0 {
		return Name{}, fmt.Errorf("%w %q%s", ErrUnknownTable, schema+"."+id.Name, suggest.Hint(id.Name, names))
	}
	return Name{schema, platforms.TableName{Name: found[0]}}, nil
}

func (c *Catalog) systemEntry(schema string, id compiler.Identifier) (compiler.Entry, error) {
	name, err := c.systemName(schema, id)
	if err != nil {
		return compiler.Entry{}, err
	}
	entry := c.system[schema].Entry(name.Name)
	entry.Qualifiers = []string{c.name, schema}
	if entry.Table != nil {
		entry.Table.Schema = schema
	}
	return entry, nil
}

// Find returns the table that a query with a search path reads under a name, without opening it. The holder of a system
// table is its schema.
func (c *Catalog) Find(ctx context.Context, parts []compiler.Identifier, searchPath []string) (Name, error) {
	for _, schema := range searchPath {
		if len(parts) > 1 || c.lacks(ctx, schema, parts[0]) {
			continue
		}
		name, err := c.Find(ctx, []compiler.Identifier{{Name: schema}, parts[0]}, nil)
		if !errors.Is(err, ErrUnknownTable) {
			return name, err
		}
	}
	parts = c.withSystemSchema(ctx, c.withoutOwnName(parts))
	if schema := c.systemSchema(parts); schema != "" {
		return c.systemName(schema, parts[1])
	}
	return c.resolve(ctx, parts)
}

// lacks reports whether a schema is sure not to have a table. It spares a search that fails the work of its hint.
func (c *Catalog) lacks(ctx context.Context, schema string, table compiler.Identifier) bool {
	holders := c.holdersNamed(compiler.Identifier{Name: schema})
	if len(holders) != 1 {
		return false
	}
	listed := c.list(ctx, holders[0])
	return listed.err == nil && listed.byName[compiler.Fold(table.Name)] == nil
}

// Statistics implements [platforms.Source] with a guess, since counting the rows would be computing them.
func (*SystemTable) Statistics(context.Context) (*platforms.Statistics, error) {
	const typicalRows = 100
	return &platforms.Statistics{Rows: typicalRows}, nil
}

// Scan implements [platforms.Source].
func (t *SystemTable) Scan(ctx context.Context, request platforms.ScanRequest) (platforms.Scanner, error) {
	rows, err := t.Rows(ctx, Filter{t.Fields, request.Bounds})
	if err != nil {
		return nil, err
	}
	columns := operators.NewScan(&operators.Table{Fields: t.Fields}).Cols
	var batches []*vector.Batch
	for chunk := range slices.Chunk(rows, vector.BatchRows) {
		batch := vector.NewBatch(columns)
		for _, row := range chunk {
			if len(row) != len(columns) {
				return nil, fmt.Errorf("a system table has %d columns, and gave a row of %d", len(columns), len(row))
			}
			batch.AppendRow(row)
		}
		batches = append(batches, batch)
	}
	return gofunc.Batches(batches).Scan(ctx, request)
}

// Filter is what a scan knows of the rows that its query keeps.
type Filter struct {
	fields []operators.Field
	bounds []platforms.Bound
}

// Wants reports whether the query may keep a row that has the given value in a TEXT column.
func (f Filter) Wants(column, value string) bool {
	for _, bound := range f.bounds {
		if !strings.EqualFold(f.fields[bound.Field].Name, column) {
			continue
		}
		least, hasLeast := bound.Min.(string)
		most, hasMost := bound.Max.(string)
		if hasLeast && value < least || hasMost && value > most {
			return false
		}
	}
	return true
}
