package postgres

import (
	"slices"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// statement is a command that has been parsed.
type statement struct {
	command command.Command // nil if the text has none
	text    string          // of the whole message
	params  []paramType
	parsed  *sql.Statement // of a query that is one row, once it has run

	fields   []wayang.Field // of a query that has been checked against the tables
	promised bool           // the client has been told the fields, and will read the rows by them
}

func (s *statement) size() int {
	const overhead, perParameter = 512, 64
	return overhead + len(s.text) + perParameter*len(s.params)
}

// queryIn returns the query that a command holds, if it has one.
func queryIn(c command.Command) (query command.Query, found bool) {
	switch c := c.(type) {
	case command.Query:
		return c, true
	case command.Declare:
		return c.Query, true
	case command.Copy:
		return c.Query, true
	default:
		return query, false
	}
}

func (c *connection) parse(text string) ([]command.Command, error) {
	commands, err := sql.ParseCommands(compiler.Source{Text: text, File: queryFile})
	return commands, in(text, c.session.Public(err))
}

// newStatement returns a statement whose first parameters have the given types, some of which may be unknown.
func newStatement(text string, parsed command.Command, params []paramType) *statement {
	query, _ := queryIn(parsed)
	params = append(params, make([]paramType, max(query.Parameters-len(params), 0))...)
	return &statement{command: parsed, text: text, params: params}
}

func (s *statement) hasUnknownTypes() bool {
	return slices.ContainsFunc(s.params, func(p paramType) bool { return p.oid == 0 })
}

// check binds a statement's query to the tables. It finds the fields, and the types of parameters that are unknown.
func (c *connection) check(s *statement) error {
	var inferred []wayang.Field
	if query, found := queryIn(s.command); found {
		nulls := make([]*operators.Literal, len(s.params))
		for i, p := range s.params {
			if p.oid != 0 {
				nulls[i] = operators.NullOf(p.of)
			}
		}
		q, _ := c.coreQuery(query, nulls)
		prepared, err := c.session.Prepare(c.workContext(), q)
		if err != nil {
			return in(s.text, err)
		}
		s.fields, inferred = fieldsOf(query, prepared.Fields), prepared.Params[:query.Parameters]
	}
	for i, p := range s.params {
		switch {
		case p.oid != 0:
		case i < len(inferred):
			s.params[i] = paramTypeOf(inferred[i].Type)
		default:
			s.params[i] = paramTypeOf(operators.Text)
		}
	}
	return nil
}

// describe returns the fields of a statement's rows, or nil if it has no rows.
func (c *connection) describe(s *statement) ([]wayang.Field, error) {
	switch parsed := s.command.(type) {
	case command.Query:
		if s.fields == nil {
			if err := c.check(s); err != nil {
				return nil, err
			}
		}
		return s.fields, nil
	case command.Show:
		return shownFields(parsed), nil
	case command.Fetch:
		cursor := c.portals.byName[parsed.Name]
		if parsed.Move || cursor == nil || !cursor.isQuery() {
			return nil, nil
		}
		return c.describePortal(cursor)
	case command.Execute:
		target, err := c.preparedQuery(parsed.Name)
		if err != nil {
			return nil, err
		}
		return c.describe(target)
	default:
		return nil, nil
	}
}

// keepsPromise reports whether rows have the types that the client was told.
func (s *statement) keepsPromise(fields []wayang.Field) bool {
	return !s.promised || slices.EqualFunc(s.fields, fields, func(a, b wayang.Field) bool {
		return a.Type.Equal(b.Type) && a.Type.Alias() == b.Type.Alias() ||
			pgvalue.TypeOf(a.Type).OID == pgvalue.TypeOf(b.Type).OID
	})
}

func (c *connection) addStatement(name string, s *statement) error {
	if c.statements.byName[name] != nil {
		return core.Errorf(stateDuplicateStatement, "prepared statement %q already exists", name)
	}
	return c.statements.add(name, s)
}

func (c *connection) statementNamed(name string) (*statement, error) {
	s := c.statements.byName[name]
	if s == nil {
		return nil, core.Errorf(stateUnknownStatement, "prepared statement %q does not exist", name)
	}
	return s, nil
}

// preparedQuery returns what EXECUTE runs.
func (c *connection) preparedQuery(name string) (*statement, error) {
	s, err := c.statementNamed(name)
	if err != nil {
		return nil, err
	}
	if _, isQuery := s.command.(command.Query); !isQuery {
		return nil, core.Errorf(core.StateUnsupported, "prepared statement %q is not a query", name)
	}
	return s, nil
}

// prepare carries out PREPARE.
func (c *connection) prepare(text string, prepare command.Prepare) error {
	var params []paramType
	for _, t := range prepare.Types {
		params = append(params, paramTypeOf(t))
	}
	s := newStatement(text, prepare.Query, params)
	if err := c.check(s); err != nil {
		return err
	}
	return c.addStatement(prepare.Name, s)
}

// startPrepared starts the query of an EXECUTE.
func (c *connection) startPrepared(execute command.Execute) (*result, error) {
	s, err := c.preparedQuery(execute.Name)
	if err != nil {
		return nil, err
	}
	var texts []*string
	if execute.Arguments != nil {
		texts, err = c.evaluate(*execute.Arguments)
		if err != nil {
			return nil, err
		}
	}
	if len(texts) != len(s.params) {
		const message = "prepared statement %q takes %d parameters, not %d"
		return nil, core.Errorf(core.StateSyntax, message, execute.Name, len(s.params), len(texts))
	}
	values, err := c.readTexts(s.params, texts)
	if err != nil {
		return nil, err
	}
	rows, err := c.startStatement(s, values)
	return rows, in("", err) // a position in the query would mean nothing in the text of the EXECUTE
}

// evaluate returns the texts of a query's one row.
func (c *connection) evaluate(query command.Query) ([]*string, error) {
	rows, err := c.startQuery(query, nil)
	if err != nil {
		return nil, err
	}
	defer rows.close()
	page, err := rows.cursor.Next(c.workContext(), 1)
	if err != nil {
		return nil, err
	}
	defer page.Release()
	texts := make([]*string, len(page.Columns))
	for i, v := range page.Columns {
		switch {
		case isNull(v, 0):
		case v.Type.Kind == operators.KindBoolean: // whose output is shorter than its cast to text
			texts[i] = new(operators.FormatValue(v.Type, v.Value(0)))
		default:
			text, err := textWriter(v.Type, c.settings)(nil, v, 0)
			if err != nil {
				return nil, err
			}
			texts[i] = new(string(text))
		}
	}
	return texts, nil
}

// deallocate carries out DEALLOCATE, of every named statement if the name is empty.
func (c *connection) deallocate(name string) (tag string, err error) {
	if name != "" {
		_, err := c.statementNamed(name)
		c.statements.remove(name)
		return "DEALLOCATE", err
	}
	for name := range c.statements.byName {
		if name != "" {
			c.statements.remove(name)
		}
	}
	return "DEALLOCATE ALL", nil
}
