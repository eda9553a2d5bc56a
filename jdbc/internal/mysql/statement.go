package mysql

import (
	"context"
	"errors"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/mysql"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// parse reads a statement, which takes the values that the session has now.
func (c *connection) parse(text string, mode mysql.Mode) (mysql.Statement, error) {
	statement, err := mysql.Parse(core.Query{SQL: text}.Source(), mode, &c.state)
	return statement, c.public(err)
}

// public returns what a client may know of an error of the compiler's.
func (c *connection) public(err error) error {
	switch {
	case errors.Is(err, mysql.ErrUnknownVariable):
		return core.Errorf(stateUnknownVariable, "%s", err)
	case errors.Is(err, mysql.ErrWrongValue):
		return core.Errorf(core.StateBadSetting, "%s", err)
	default:
		return c.session.Public(err)
	}
}

// query returns a parsed query as the core takes it, with those of its statement's parameters that it has.
func (c *connection) query(text string, parsed *mysql.Query, params wayang.Params) core.Query {
	return core.Query{
		SQL: text, Dialect: parsed, Params: lo.PickByKeys(params, parsed.Parameters()),
		Options: []wayang.Option{c.informationSchema},
	}
}

// run answers one statement.
func (c *connection) run(ctx context.Context, text string, mode mysql.Mode, params wayang.Params, format rowFormat) error {
	ctx, cancel := c.session.WithTimeout(ctx)
	defer cancel()
	statement, err := c.parse(text, mode)
	if err != nil {
		return err
	}
	switch action := statement.Action.(type) {
	case *mysql.Query:
		query := c.query(text, action, params)
		query.DefaultMaxRows = c.maxRows
		return c.writeResult(ctx, query, format)
	case *mysql.Show:
		query, err := c.show(ctx, text, action, params)
		if err != nil {
			return err
		}
		return c.writeResult(ctx, query, format)
	case mysql.Set:
		err = c.set(ctx, text, action, params)
	case mysql.Use:
		err = c.use(ctx, action.Database)
	case mysql.Kill:
		err = c.kill(action.ID, action.OnlyQuery)
	case mysql.Transaction: // there is nothing to start or to end
		if action.WantsSnapshot {
			err = core.CheckIsolation("REPEATABLE READ")
		}
	}
	if err == nil {
		c.writeOK()
	}
	return err
}
