package pgcatalog

import (
	"context"
	"sync"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Inspector looks at the tables on behalf of a [System]. Scans run concurrently with planning, so it has a catalog of
// its own.
type Inspector interface {
	Catalog() *catalog.Catalog
	// FieldsOf returns the columns of a table or a view.
	FieldsOf(name catalog.Name) ([]operators.Field, error)
	// QueryOf returns the SQL of a view of the default schema, if the account may see it.
	QueryOf(view catalog.Name) (string, bool)
	Close()
}

// Config is what a [System] knows of its job.
type Config struct {
	Database   string
	SearchPath []string
	TimeZone   string
	Session    Session
	// Inspect is called at most once.
	Inspect func() Inspector
}

// System is the system tables and functions of one job. It lists each platform and opens each table at most once, so
// all parts of a query agree. Its functions and scans may run concurrently.
type System struct {
	ctx    context.Context
	config Config
	used   bool

	quotedUser func() string

	mu        sync.Mutex
	inspector Inspector // nil until it is needed
	holders   []*holder
	stops     map[int32]func() // by process ID
}

// New returns a system, which the caller closes.
func New(ctx context.Context, config Config) *System {
	s := &System{ctx: ctx, config: config}
	s.quotedUser = sync.OnceValue(func() string { return quoteIdentifier(s.user()) })
	return s
}

// Close releases what the system has opened, and stops the connection that the job has asked to stop.
func (s *System) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopConnection()
	if s.inspector != nil {
		s.inspector.Close()
	}
}

// Used reports whether any of the system's tables or functions has been bound.
func (s *System) Used() bool { return s.used }

// AddTo gives a catalog the system's schemas.
func (s *System) AddTo(c *catalog.Catalog) {
	c.SetSystemSchema(catalog.PostgresSchema, systemSchema{s, catalog.PostgresSchema})
	c.SetSystemSchema(catalog.InformationSchema, systemSchema{s, catalog.InformationSchema})
}

// systemSchema implements [catalog.SystemSchema].
type systemSchema struct {
	system *System
	name   string
}

func (s systemSchema) Names() []string {
	var names []string
	for _, d := range definitions() {
		if d.schema == s.name {
			names = append(names, d.name)
		}
	}
	return names
}

func (s systemSchema) Entry(name string) compiler.Entry {
	s.system.used = true
	d := systemListing().byName[qualified{s.name, name}].definition
	content, hasRows := contents()[name]
	if !hasRows {
		return compiler.Entry{View: compiler.Source{Text: d.emptyQuery()}}
	}
	handle := &source{system: s.system, definition: d, content: content}
	return compiler.Entry{Table: &operators.Table{Platform: platforms.Go, Name: name, Fields: d.fields(), Handle: handle}}
}
