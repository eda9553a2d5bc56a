package wayang

import (
	"context"
	"iter"
	"slices"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/pgcatalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// ErrUnknownTable is wrapped by the error for a name that stands for no table.
var ErrUnknownTable = catalog.ErrUnknownTable

// ReadOptions settles what reading files would otherwise guess.
type ReadOptions = operators.ReadOptions

// AddFolder makes each file, or folder of files, in dir a table of the default schema, named without its extension.
// Each job sees the files that are there when it starts.
func (c *Context) AddFolder(dir string) {
	c.env.AddFolder(dir)
}

// AddFiles makes a file, folder, glob or URL a table of the default schema, in place of any other of that name.
func (c *Context) AddFiles(name, path string, options ...ReadOptions) {
	c.env.AddFiles(name, path, lastOf(options))
}

// AddView makes a query a table of the default schema, in place of any other of that name.
func (c *Context) AddView(name, query string) {
	c.AddViewFrom(name, compiler.Source{Text: query, File: "view " + name})
}

// AddViewFrom is [Context.AddView] for a query that is kept outside the program, as for [Context.SQLFrom].
func (c *Context) AddViewFrom(name string, query compiler.Source) {
	c.env.AddEntry(name, compiler.Entry{View: query})
}

// RemoveView removes the view that was added under exactly that name, if there is one.
func (c *Context) RemoveView(name string) { c.env.RemoveView(name) }

// WithPaths says whether SQL may name files by a path or URL, as in SELECT * FROM 'exports/*.csv'. By default it may
// not. Allow it only for SQL whose author may read everything that the process can. A server never allows it.
func WithPaths(allowed bool) Option { return func(s *job.Settings) { s.Paths = allowed } }

// lastOf returns an optional argument.
func lastOf[T any](given []T) (last T) {
	if len(given) > 0 {
		last = given[len(given)-1]
	}
	return last
}

// WithSearchPath makes SQL look for a bare table name in the given schemas first, in order. A schema is "fs", a
// platform, or platform.schema. The names inside a view are found as they are without a search path.
func WithSearchPath(schemas ...string) Option {
	return func(s *job.Settings) { s.SearchPath = slices.Clone(schemas) }
}

// WithCatalogName sets the name that information_schema reports for the catalog, and that SQL may write before a
// schema, as in wayang.fs.orders. The default is "wayang".
func WithCatalogName(name string) Option { return func(s *job.Settings) { s.CatalogName = name } }

// Session is what SQL can ask about the connection that runs it, through current_user, current_setting and the like.
type Session = pgcatalog.Session

// Setting is a named value of a [Session].
type Setting = pgcatalog.Setting

// Connection is a connection that a [Session] can see and stop.
type Connection = pgcatalog.Connection

// WithSession tells SQL about the connection that runs it. A server gives each of its clients one.
func WithSession(session Session) Option { return func(s *job.Settings) { s.Session = session } }

// SystemTable is a table whose rows are computed each time a query reads it, as those of information_schema are.
type SystemTable struct {
	Fields []Field
	// Rows computes the rows. It may leave out those in which a TEXT column has a value that the query does not want.
	Rows func(ctx context.Context, wanted func(column, value string) bool) ([][]operators.Value, error)
}

// WithSystemTables adds a schema of system tables, in place of any other of that name. A server uses it to describe
// the catalog as its protocol's clients expect.
func WithSystemTables(schema string, tables map[string]SystemTable) Option {
	converted := catalog.SystemTables{}
	for name, table := range tables {
		rows := func(ctx context.Context, filter catalog.Filter) ([][]operators.Value, error) {
			return table.Rows(ctx, filter.Wants)
		}
		converted[name] = catalog.SystemTable{Fields: table.Fields, Rows: rows}
	}
	return func(s *job.Settings) { s.SystemTables = job.WithEntries(s.SystemTables, converted, schema) }
}

// TableInfo names a table or view.
type TableInfo struct {
	Platform string // "fs" for the default schema
	platforms.TableName
}

// Schemas lists what has tables: "fs", and then the platforms that hold any. It makes no connection.
func (c *Context) Schemas() []string {
	compiled := c.env.Inspect(context.Background())
	defer compiled.Close()
	return compiled.Catalog().Holders()
}

// Tables lists the tables of some of [Context.Schemas], or with none named, of all.
func (c *Context) Tables(ctx context.Context, schemas ...string) ([]TableInfo, error) {
	compiled := c.env.Inspect(ctx)
	defer compiled.Close()
	names, err := compiled.Catalog().All(ctx, schemas...)
	tables := make([]TableInfo, len(names))
	for i, name := range names {
		tables[i] = TableInfo{name.Holder, name.TableName}
	}
	return tables, err
}

// FieldsOf yields the columns of each table in turn, or why it cannot be read. It lists each schema only once.
func (c *Context) FieldsOf(ctx context.Context, tables ...TableInfo) iter.Seq2[[]Field, error] {
	return func(yield func([]Field, error) bool) {
		compiled := c.env.Inspect(ctx)
		defer compiled.Close()
		for _, table := range tables {
			if !yield(compiled.FieldsOf(catalog.Name{Holder: table.Platform, TableName: table.TableName})) {
				return
			}
		}
	}
}

// Folders returns the folders that hold the files of the default schema. Plans and errors name them, so a program
// that shows those to others may want to hide them.
func (c *Context) Folders() []string {
	return c.env.Folders()
}
