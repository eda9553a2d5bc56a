package postgres

import (
	"strconv"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// coreQuery returns a query with what the connection adds to its meaning. A nil value is a parameter's whose type is
// to be inferred.
func (c *connection) coreQuery(query command.Query, values []*operators.Literal) (core.Query, *sessionView) {
	params := wayang.Params{}
	for i, value := range values[:min(len(values), query.Parameters)] {
		if value != nil {
			params[strconv.Itoa(i+1)] = value
		}
	}
	view := &sessionView{settings: c.settings}
	options := []wayang.Option{view.option(c)}
	return core.Query{SQL: query.Source.Text, Locate: query.Source.Locate, Params: params, Options: options}, view
}

// startStatement starts a statement that is a query. One that reads no table is answered at once if that is cheap.
func (c *connection) startStatement(s *statement, values []*operators.Literal) (*result, error) {
	query := s.command.(command.Query)
	if query.IsRow && s.parsed == nil {
		s.parsed, _ = sql.Parse(query.Source) // its syntax has been checked
	}
	if s.parsed != nil {
		q, view := c.coreQuery(query, values)
		fields, rows := c.session.Evaluate(c.briefContext(), q, s.parsed)
		if rows != nil {
			return &result{fields: fields, page: &page{rows: rows}, view: view}, nil
		}
	}
	return c.startQuery(query, values)
}

// startQuery starts a query's job, and waits for its first rows.
func (c *connection) startQuery(query command.Query, values []*operators.Literal) (*result, error) {
	q, view := c.coreQuery(query, values)
	cursor, err := c.session.Query(c.workContext(), q)
	if err != nil {
		return nil, err
	}
	return &result{fields: fieldsOf(query, cursor.Fields()), cursor: cursor, view: view}, nil
}

// fieldsOf gives a plan's column the name that tools look for.
func fieldsOf(query command.Query, fields []wayang.Field) []wayang.Field {
	if query.Explain {
		return textFields("QUERY PLAN")
	}
	return fields
}

func textFields(names ...string) []wayang.Field {
	fields := make([]wayang.Field, len(names))
	for i, name := range names {
		fields[i] = wayang.Field{Name: name, Type: operators.Text}
	}
	return fields
}
