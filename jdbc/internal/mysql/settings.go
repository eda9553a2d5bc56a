package mysql

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// errorBoundVariable asks for estimates, as Wayang's other front ends do under the same name.
const errorBoundVariable = "wayang.error_within"

// startingState returns the state of a connection that has set nothing.
func (c *connection) startingState(database string) mysql.Session {
	idle := int(c.config.IdleTimeout.Seconds())
	return mysql.Session{User: c.client.User, Database: database, ID: c.id, Defaults: map[string]any{
		errorBoundVariable:   "",
		"system_time_zone":   cmp.Or(c.server.TimeZone(), "UTC"),
		"max_allowed_packet": maxPayload - 1, "max_connections": c.config.MaxConnections,
		"net_write_timeout": int(c.config.CursorTimeout.Seconds()), "wait_timeout": idle, "interactive_timeout": idle,
	}}
}

// adopt makes a state the connection's, unless the server cannot give what it asks for.
func (c *connection) adopt(state mysql.Session) error {
	if err := core.CheckIsolation(strings.ReplaceAll(state.Text("transaction_isolation"), "-", " ")); err != nil {
		return err
	}
	if _, err := operators.ParseErrorSetting(state.Text(errorBoundVariable)); err != nil {
		return core.Errorf(core.StateBadSetting, "%s", err)
	}
	c.session.Configure(core.Settings{
		TimeZone: state.TimeZone(), SearchPath: []string{state.Database}, Timeout: state.Timeout(),
		ErrorWithin: state.Text(errorBoundVariable),
	})
	c.state, c.manualCommit = state, state.Number("autocommit") == 0
	c.maxRows = 0
	if limit := state.Number("sql_select_limit"); limit < math.MaxInt32 {
		c.maxRows = int(limit)
	}
	return nil
}

// set makes all of the assignments, or none.
func (c *connection) set(ctx context.Context, text string, assignments mysql.Set, params wayang.Params) error {
	state := c.state
	for _, a := range assignments {
		if a.Query != nil {
			value, err := c.valueOf(ctx, c.query(text, a.Query, params))
			if err != nil {
				return err
			}
			a.Value = value
		}
		if err := state.Assign(a); err != nil {
			return c.public(err)
		}
	}
	return c.adopt(state)
}

// valueOf runs a query of one value.
func (c *connection) valueOf(ctx context.Context, query core.Query) (*operators.Literal, error) {
	result, err := c.session.Query(ctx, query)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	page, err := result.Next(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer page.Release()
	if page.Len == 0 {
		return nil, core.Errorf(core.StateSyntax, "a variable's value must be one expression")
	}
	value := page.Columns[0].Value(0)
	if text, ok := value.(string); ok {
		value = strings.Clone(text)
	}
	return &operators.Literal{Of: result.Fields()[0].Type, Value: value}, nil
}

func (c *connection) use(ctx context.Context, name string) error {
	database, err := c.findDatabase(ctx, name)
	if err != nil {
		return err
	}
	state := c.state
	state.Database = database
	return c.adopt(state)
}

// findDatabase returns the catalog's spelling of a database's name.
func (c *connection) findDatabase(ctx context.Context, name string) (string, error) {
	if name == core.DefaultSchema {
		return name, nil
	}
	schemas, err := c.session.Schemas(ctx, nil)
	if err != nil {
		return "", err
	}
	schemas = append(slices.Clip(schemas), informationSchema)
	found := compiler.Find(compiler.Identifier{Name: name}, schemas, func(schema string) string { return schema })
	if len(found) != 1 {
		return "", core.Errorf(stateUnknownSchema, "unknown database %q%s", name, suggest.Hint(name, schemas))
	}
	return found[0], nil
}
