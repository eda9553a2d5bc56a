package postgres

import (
	"strconv"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// coreQuery returns a query with what the connection adds to its meaning. A nil value is a parameter's whose type is
// to be inferred.
func (c *connection) coreQuery(query command.Query, values []*operators.Literal) core.Query {
	params := wayang.Params{}
	for i, value := range values[:min(len(values), query.Parameters)] {
		if value != nil {
			params[strconv.Itoa(i+1)] = value
		}
	}
	return core.Query{SQL: query.Source.Text, Locate: query.Source.Locate, Params: params, Options: c.options()}
}

func (c *connection) options() []wayang.Option { return nil }

// startQuery starts a query's job, and waits for its first rows.
func (c *connection) startQuery(query command.Query, values []*operators.Literal) (*result, error) {
	cursor, err := c.session.Query(c.workContext(), c.coreQuery(query, values))
	if err != nil {
		return nil, err
	}
	return &result{fields: fieldsOf(query, cursor.Fields()), cursor: cursor}, nil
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
