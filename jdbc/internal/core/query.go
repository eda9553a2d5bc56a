package core

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
)

// Query is one statement, which must only read, and what its session adds to its meaning.
type Query struct {
	SQL     string
	Dialect compiler.Dialect
	Locate  func(offset int) compiler.Position // if SQL is a part of the client's text; see [compiler.Source]
	Params  wayang.Params                      // :name by name; $1 and the first ? as "1"

	MaxRows        int // if positive, a limit on the result
	DefaultMaxRows int // the same, for a query that has no LIMIT of its own

	// Options hold the session's search path, the name of its catalog and its system tables.
	Options []wayang.Option
}

// Source returns the query's text for the SQL parser.
func (q Query) Source() compiler.Source {
	return compiler.Source{Text: q.SQL, File: "query", Locate: q.Locate, Dialect: q.Dialect}
}

// parsed is a query that has been parsed. The parser takes nothing but queries, and a name in one can only be that of
// a table in the catalog.
type parsed struct {
	*sql.Statement
	missing []string // the parameters that have no value
}

func (q Query) parse() (*parsed, error) {
	statement, err := sql.Parse(q.Source())
	if err != nil {
		return nil, err
	}
	p := &parsed{Statement: statement}
	for _, name := range statement.Params {
		if _, given := q.Params[name]; !given {
			p.missing = append(p.missing, name)
		}
	}
	count := p.positionalCount()
	for name := range q.Params {
		position, err := strconv.Atoi(name)
		isUsed := err == nil && position <= count || slices.Contains(statement.Params, name)
		if !isUsed {
			return nil, Errorf(StateBadParameters, "the query has no parameter %s", name)
		}
	}
	return p, nil
}

// positionalCount returns the highest position that the query uses.
func (p *parsed) positionalCount() (count int) {
	for _, name := range p.Params {
		if position, err := strconv.Atoi(name); err == nil {
			count = max(count, position)
		}
	}
	return count
}

// Description is what is known of a query before it runs.
type Description struct {
	Parameters int            // how many it takes by position
	Fields     []wayang.Field // nil if they depend on the types of parameters that were not given
}

// Describe checks a query without running it. It infers the types of the parameters that have no values.
func (s *Session) Describe(ctx context.Context, q Query) (Description, error) {
	description, err := s.describe(ctx, q)
	return description, s.server.public(ctx, err)
}

func (s *Session) describe(ctx context.Context, q Query) (Description, error) {
	p, err := q.parse()
	if err != nil {
		return Description{}, err
	}
	description := Description{Parameters: p.positionalCount()}
	statement, err := s.contextFor(q).PrepareFrom(ctx, q.Source(), q.Params)
	if err == nil {
		description.Fields = statement.Fields
		return description, nil
	}
	// The values that the client sends later have types of their own, with which the query may be valid.
	state := stateOf(err)
	if len(p.missing) > 0 && state != StateUnknownTable && state != StateUnknownColumn {
		return description, ctx.Err()
	}
	return description, err
}

// Prepare is [Session.Describe] for a client that sends values of the types that it is told. It fails unless the query
// is valid with the types that it infers.
func (s *Session) Prepare(ctx context.Context, q Query) (*wayang.Statement, error) {
	statement, err := s.contextFor(q).PrepareFrom(ctx, q.Source(), q.Params)
	return statement, s.server.public(ctx, err)
}

// Query starts a query, and returns once it has its first rows or has ended. If ctx ends before that, so does the job;
// afterwards ctx has no effect.
func (s *Session) Query(ctx context.Context, q Query) (*Cursor, error) {
	started := time.Now()
	record := func(rows int64, err error) { s.record(q, started, rows, err) }
	cursor, err := s.open(q, record)
	if err != nil {
		record(0, err)
		return nil, s.server.public(ctx, err)
	}
	if err := cursor.awaitFirstRows(ctx); err != nil {
		return nil, err
	}
	return cursor, nil
}

func (s *Session) open(q Query, record func(rows int64, err error)) (*Cursor, error) {
	p, err := q.parse()
	if err != nil {
		return nil, err
	}
	if len(p.missing) > 0 {
		return nil, Errorf(StateBadParameters, "parameter %s has no value", p.missing[0])
	}
	c := &Cursor{server: s.server, isPlan: p.Explain}
	table := s.contextFor(q).With(wayang.WithWarnings(c.warn)).SQLFrom(q.Source(), q.Params)
	if q.MaxRows > 0 {
		table = table.Limit(q.MaxRows)
	}
	if q.DefaultMaxRows > 0 && !p.HasLimit {
		table = table.Limit(q.DefaultMaxRows)
	}
	return c, s.start(c, table, record)
}
