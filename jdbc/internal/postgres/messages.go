package postgres

import (
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/internal/compute/pgvalue"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// simpleQuery runs the statements of a text, up to the first that fails.
func (c *connection) simpleQuery(text string) error {
	c.statements.remove("")
	c.closePortal("")
	commands, err := c.parse(text)
	if err != nil {
		return err
	}
	if len(commands) == 0 {
		c.send(&pgproto3.EmptyQueryResponse{})
	}
	for _, parsed := range commands {
		c.transaction.isScript = len(commands) > 1
		if err := c.runSimply(&statement{command: parsed, text: text}); err != nil {
			return err
		}
	}
	return nil
}

func (c *connection) runSimply(s *statement) error {
	defer c.endWork()
	p := &portal{statement: s}
	defer p.close()
	if err := c.open(p); err != nil {
		return err
	}
	if fetch, ok := s.command.(command.Fetch); ok {
		p.formats = c.portals.byName[fetch.Name].formats
	}
	if p.hasRows() {
		c.sendFields(p.rows.fields, p.formats)
	}
	return c.execute(p, command.All)
}

func (c *connection) onParse(m *pgproto3.Parse) error {
	if m.Name == "" {
		c.statements.remove("")
	}
	commands, err := c.parse(m.Query)
	if err != nil {
		return err
	}
	var parsed command.Command
	switch len(commands) {
	case 0:
	case 1:
		parsed = commands[0]
	default:
		return core.Errorf(core.StateSyntax, "cannot insert multiple commands into a prepared statement")
	}
	if err := c.transaction.allows(parsed); err != nil {
		return err
	}
	params, err := declaredTypes(m.ParameterOIDs)
	if err != nil {
		return err
	}
	s := newStatement(m.Query, parsed, params)
	// A query that is about to run once shows its mistakes then, so it need not be bound twice.
	if m.Name != "" || s.hasUnknownTypes() || !c.nextIs('B') {
		if err := c.check(s); err != nil {
			return err
		}
	}
	if err := c.addStatement(m.Name, s); err != nil {
		return err
	}
	c.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *connection) onBind(m *pgproto3.Bind) error {
	if m.DestinationPortal == "" {
		c.closePortal("")
	}
	s, err := c.statementNamed(m.PreparedStatement)
	if err != nil {
		return err
	}
	if err := c.transaction.allows(s.command); err != nil {
		return err
	}
	p := &portal{statement: s, formats: m.ResultFormatCodes}
	p.values, err = c.readParams(s.params, m.Parameters, m.ParameterFormatCodes)
	if err != nil {
		return err
	}
	for _, data := range m.Parameters {
		p.valueBytes += len(data)
	}
	if err := c.addPortal(m.DestinationPortal, p); err != nil {
		return err
	}
	c.send(&pgproto3.BindComplete{})
	return nil
}

// The kinds of object in Describe and Close.
const statementObject, portalObject = 'S', 'P'

func (c *connection) onDescribe(m *pgproto3.Describe) error {
	switch m.ObjectType {
	case statementObject:
		return c.onDescribeStatement(m.Name)
	case portalObject:
		return c.onDescribePortal(m.Name)
	default:
		return core.Errorf(stateProtocol, "cannot describe an object of the kind %q", m.ObjectType)
	}
}

func (c *connection) onDescribeStatement(name string) error {
	s, err := c.statementNamed(name)
	if err != nil {
		return err
	}
	fields, err := c.describe(s)
	if err != nil {
		return err
	}
	oids := make([]uint32, len(s.params))
	for i, p := range s.params {
		oids[i] = p.oid
	}
	c.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
	c.sendFields(fields, nil)
	_, s.promised = s.command.(command.Query)
	return nil
}

func (c *connection) onDescribePortal(name string) error {
	p, err := c.portalNamed(name)
	if err != nil {
		return err
	}
	// A query that is about to run is started, which is cheaper than binding it twice, and settles any guessed types.
	if c.nextIs('E') && p.isQuery() {
		if err := c.open(p); err != nil {
			return err
		}
	}
	fields, err := c.describePortal(p)
	if err != nil {
		return err
	}
	if err := p.formats.check(len(fields)); fields != nil && err != nil {
		return err
	}
	c.sendFields(fields, p.formats)
	// Drivers keep the fields of a statement's first portal for those that follow.
	if p.isQuery() && !p.statement.promised {
		p.statement.fields, p.statement.promised = fields, true
	}
	return nil
}

func (c *connection) sendFields(fields []wayang.Field, formats formats) {
	if fields == nil {
		c.send(&pgproto3.NoData{})
		return
	}
	described := make([]pgproto3.FieldDescription, len(fields))
	for i, field := range fields {
		t := pgvalue.TypeOf(field.Type)
		described[i] = pgproto3.FieldDescription{
			Name: []byte(plainText(field.Name)), DataTypeOID: t.OID, DataTypeSize: t.Size, TypeModifier: t.Modifier,
			Format: formats.of(i),
		}
	}
	c.send(&pgproto3.RowDescription{Fields: described})
}

func (c *connection) onExecute(m *pgproto3.Execute) error {
	defer c.endWork()
	p, err := c.portalNamed(m.Portal)
	if err != nil {
		return err
	}
	if err := c.open(p); err != nil {
		return err
	}
	limit := int64(int32(m.MaxRows))
	if limit <= 0 {
		limit = command.All
	}
	return c.execute(p, limit)
}

func (c *connection) onClose(m *pgproto3.Close) error {
	switch m.ObjectType {
	case statementObject:
		c.statements.remove(m.Name)
	case portalObject:
		c.closePortal(m.Name)
	default:
		return core.Errorf(stateProtocol, "cannot close an object of the kind %q", m.ObjectType)
	}
	c.send(&pgproto3.CloseComplete{})
	return nil
}
