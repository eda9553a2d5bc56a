package postgres

import (
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/jdbc/internal/core"
	"github.com/wayang/wayang/operators"
)

// execute runs an open portal. If the portal has rows, it stops after so many.
func (c *connection) execute(p *portal, limit int64) error {
	switch {
	case p.statement.command == nil:
		c.send(&pgproto3.EmptyQueryResponse{})
		return nil
	case p.rows != nil:
		return c.sendRows(p, limit)
	case p.done:
		return core.Errorf(stateWrongState, "the portal has already run")
	}
	p.done = true
	tag, err := c.control(p)
	if err != nil {
		return in(p.statement.text, err)
	}
	c.complete(tag)
	return nil
}

func (c *connection) complete(tag string) { c.send(&pgproto3.CommandComplete{CommandTag: []byte(tag)}) }

func countedTag(verb string, rows int64) string { return verb + " " + strconv.FormatInt(rows, 10) }

func (c *connection) sendRows(p *portal, limit int64) error {
	var out *output
	if p.hasRows() {
		if err := p.formats.check(len(p.rows.fields)); err != nil {
			return err
		}
		out = &output{encoder: p.rows.dataRows(p.formats, c.settings), send: c.sendEncoded}
	} else {
		limit = command.All
	}
	count, err := c.read(p.rows, min(limit, p.wanted), out)
	if err != nil {
		return err
	}
	p.wanted -= count
	if count == limit {
		c.send(&pgproto3.PortalSuspended{})
		return nil
	}
	switch parsed := p.statement.command.(type) {
	case command.Show:
		c.complete("SHOW")
	case command.Fetch:
		c.complete(fetchTag(parsed, count, p.rows))
	default:
		c.complete(countedTag("SELECT", count))
	}
	return nil
}

func fetchTag(fetch command.Fetch, count int64, rows *result) string {
	switch {
	case !fetch.Move:
		return countedTag("FETCH", count)
	case fetch.Count == 0 && rows.position > 0 && !rows.isPastEnd: // the cursor stays on its row
		return "MOVE 1"
	default:
		return countedTag("MOVE", count)
	}
}

// control carries out a command that has no result, and returns the tag that reports it.
func (c *connection) control(p *portal) (tag string, err error) {
	switch parsed := p.statement.command.(type) {
	case command.Begin:
		return c.begin(parsed)
	case command.End:
		return c.end(parsed)
	case command.Savepoint:
		return "SAVEPOINT", c.addSavepoint(parsed.Name)
	case command.Release:
		return "RELEASE", c.transaction.release(parsed.Name)
	case command.RollbackTo:
		return "ROLLBACK", c.rollbackTo(parsed.Name)
	case command.Set:
		if parsed.Local && !c.transaction.isBlock && !c.transaction.isScript {
			c.warn(stateNoTransaction, "SET LOCAL and SET TRANSACTION have no effect outside a transaction block")
		}
		return "SET", c.set(parsed.Settings, parsed.Local)
	case command.Reset:
		return "RESET", c.reset(parsed.Name)
	case command.Declare:
		return "DECLARE CURSOR", c.declare(p, parsed)
	case command.Close:
		return c.closeCursor(parsed.Name)
	case command.Prepare:
		return "PREPARE", c.prepare(p.statement.text, parsed)
	case command.Deallocate:
		return c.deallocate(parsed.Name)
	case command.Discard:
		return "DISCARD " + parsed.What, c.discard(parsed.What)
	case command.Unlisten: // pools send it to clean a connection, although none here can listen
		return "UNLISTEN", nil
	case command.SetConstraints: // a constraint is checked only by a write
		return "SET CONSTRAINTS", nil
	case command.Copy:
		return c.copyOut(parsed, p.values)
	default:
		return "", core.Errorf(stateInternal, "the command %T has no handler", parsed)
	}
}

// discard carries out DISCARD. A session has no sequences or temporary tables, and its plans are never stale.
func (c *connection) discard(what string) error {
	if what != "ALL" {
		return nil
	}
	if c.transaction.isBlock {
		return core.Errorf(stateInTransaction, "DISCARD ALL cannot run inside a transaction block")
	}
	c.closePortals(func(*portal) bool { return true })
	if _, err := c.deallocate(""); err != nil {
		return err
	}
	return c.reset("")
}

func shownFields(show command.Show) []wayang.Field {
	if show.Name == "" {
		return textFields("name", "setting", "description")
	}
	return textFields(spelling(show.Name))
}

// show returns the rows of SHOW.
func (c *connection) show(show command.Show) (*result, error) {
	fields := shownFields(show)
	rows := core.NewBatch(fields)
	value, found := c.settings.lookup(show.Name)
	switch {
	case found:
		rows.AppendRow([]operators.Value{value})
	case show.Name == "":
		for _, name := range c.settings.names() {
			rows.AppendRow([]operators.Value{spelling(name), c.settings.get(name), nil})
		}
	default:
		return nil, unknownSetting(show.Name)
	}
	return &result{fields: fields, page: &page{rows: rows}}, nil
}
