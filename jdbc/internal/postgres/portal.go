package postgres

import (
	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// portal is a statement with the values of its parameters, and the place that its client has reached in its rows. A
// cursor is a portal that DECLARE has made.
type portal struct {
	statement  *statement
	values     []*operators.Literal
	valueBytes int
	formats    formats
	number     int  // in the order in which the connection's portals were made
	hold       bool // it outlives its transaction

	rows   *result // nil until the portal is open, and if its command has none; a FETCH has its cursor's
	wanted int64   // the most rows that are still to be sent
	done   bool    // its command, which has no rows, has run
}

func (p *portal) size() int {
	const unreadRows = 32 << 10 // an allowance for those that no budget counts
	return unreadRows + p.statement.size() + p.valueBytes + 2*len(p.formats)
}

func (p *portal) isQuery() bool {
	_, isQuery := p.statement.command.(command.Query)
	return isQuery
}

// hasRows reports whether an open portal sends rows.
func (p *portal) hasRows() bool {
	fetch, _ := p.statement.command.(command.Fetch)
	return p.rows != nil && !fetch.Move
}

func (p *portal) close() {
	if _, isFetch := p.statement.command.(command.Fetch); p.rows != nil && !isFetch {
		p.rows.close()
	}
}

func (c *connection) addPortal(name string, p *portal) error {
	if c.portals.byName[name] != nil {
		return core.Errorf(stateDuplicateCursor, "cursor %q already exists", name)
	}
	c.portalCount++
	p.number = c.portalCount
	return c.portals.add(name, p)
}

func (c *connection) portalNamed(name string) (*portal, error) {
	p := c.portals.byName[name]
	if p == nil {
		return nil, core.Errorf(stateUnknownCursor, "cursor %q does not exist", name)
	}
	return p, nil
}

func (c *connection) closePortal(name string) {
	if p := c.portals.byName[name]; p != nil {
		p.close()
		c.portals.remove(name)
	}
}

func (c *connection) closePortals(test func(*portal) bool) {
	for name, p := range c.portals.byName {
		if test(p) {
			c.closePortal(name)
		}
	}
}

func (c *connection) describePortal(p *portal) ([]wayang.Field, error) {
	if p.hasRows() {
		return p.rows.fields, nil
	}
	return c.describe(p.statement)
}

// open finds a portal's rows, if its command has any and it is not open yet.
func (c *connection) open(p *portal) error {
	if err := c.transaction.allows(p.statement.command); err != nil || p.rows != nil {
		return err
	}
	var err error
	p.wanted = command.All
	switch parsed := p.statement.command.(type) {
	case command.Query:
		p.rows, err = c.startStatement(p.statement, p.values)
		if err == nil && !p.statement.keepsPromise(p.rows.fields) {
			p.close()
			p.rows, err = nil, errChangedResult
		}
	case command.Execute:
		p.rows, err = c.startPrepared(parsed)
	case command.Show:
		p.rows, err = c.show(parsed)
	case command.Fetch:
		p.rows, p.wanted, err = c.seek(parsed)
	}
	return in(p.statement.text, err)
}

// declare carries out DECLARE. The query starts at once, so it reads the tables as they are then.
func (c *connection) declare(source *portal, declare command.Declare) error {
	if !declare.Hold && !c.transaction.isScript {
		if err := c.transaction.needsBlock("DECLARE CURSOR"); err != nil {
			return err
		}
	}
	cursor := &portal{
		statement: &statement{command: declare.Query, text: source.statement.text},
		values:    source.values, valueBytes: source.valueBytes, hold: declare.Hold,
	}
	if declare.Binary {
		cursor.formats = formats{binaryFormat}
	}
	if err := c.addPortal(declare.Name, cursor); err != nil {
		return err
	}
	err := c.open(cursor)
	if err != nil {
		c.closePortal(declare.Name)
	}
	return err
}

var errOnlyForward = core.Errorf(stateWrongState, "cursor can only scan forward")

// seek moves a cursor to the first row of a FETCH or MOVE, and returns its rows and how many are wanted.
func (c *connection) seek(fetch command.Fetch) (rows *result, wanted int64, err error) {
	cursor, err := c.portalNamed(fetch.Name)
	if err != nil {
		return nil, 0, err
	}
	if !cursor.isQuery() {
		return nil, 0, core.Errorf(stateWrongState, "portal %q is not a query", fetch.Name)
	}
	if err := c.open(cursor); err != nil {
		return nil, 0, err
	}
	rows, distance := cursor.rows, fetch.Count
	if fetch.Origin == command.Absolute {
		distance -= rows.position
	}
	isOnRow := rows.position > 0 && !rows.isPastEnd
	switch {
	case fetch.Count < 0, distance < 0, distance == 0 && isOnRow && !fetch.Move:
		return nil, 0, errOnlyForward
	case fetch.Origin == command.Forward, distance == 0:
		return rows, distance, nil
	}
	if _, err := c.read(rows, distance-1, nil); err != nil {
		return nil, 0, err
	}
	return rows, 1, nil
}

// closeCursor carries out CLOSE, of every cursor if the name is empty.
func (c *connection) closeCursor(name string) (tag string, err error) {
	if name == "" {
		c.closePortals(func(*portal) bool { return true })
		return "CLOSE CURSOR ALL", nil
	}
	_, err = c.portalNamed(name)
	c.closePortal(name)
	return "CLOSE CURSOR", err
}
