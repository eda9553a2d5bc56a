package postgres

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler/command"
	"github.com/wayang/wayang/jdbc/internal/core"
)

// transaction is a block from BEGIN to its end. Outside a block it is one simple query, or the messages up to a Sync.
type transaction struct {
	isBlock, failed bool
	isScript        bool // it holds a simple query of several statements
	before          *settings
	portalsBefore   int
	savepoints      []savepoint
}

type savepoint struct {
	name     string
	settings *settings
	portals  int
	bytes    int // of this savepoint and those before it
}

func (t *transaction) status() byte {
	switch {
	case t.failed:
		return 'E'
	case t.isBlock:
		return 'T'
	default:
		return 'I'
	}
}

// allows refuses every command but those that end a failure, if the transaction has failed.
func (t *transaction) allows(c command.Command) error {
	switch c.(type) {
	case nil, command.End, command.RollbackTo:
		return nil
	}
	if t.failed {
		const message = "current transaction is aborted, commands ignored until end of transaction block"
		return core.Errorf(stateFailedTransaction, message)
	}
	return nil
}

func (t *transaction) needsBlock(what string) error {
	if !t.isBlock {
		return core.Errorf(stateNoTransaction, "%s can only be used in transaction blocks", what)
	}
	return nil
}

func (c *connection) begin(begin command.Begin) (tag string, err error) {
	if err := c.set(begin.Modes, true); err != nil {
		return "", err
	}
	if c.transaction.isBlock {
		c.warn(stateInTransaction, "there is already a transaction in progress")
	}
	c.transaction.isBlock = true
	if begin.IsStart {
		return "START TRANSACTION", nil
	}
	return "BEGIN", nil
}

func (c *connection) end(end command.End) (tag string, err error) {
	if !c.transaction.isBlock {
		if end.Chain {
			return "", c.transaction.needsBlock("AND CHAIN")
		}
		c.warn(stateNoTransaction, "there is no transaction in progress")
	}
	commit, modes := end.Commit && !c.transaction.failed, c.settings.transactionModes()
	c.endTransaction(commit)
	if end.Chain {
		_, err = c.begin(command.Begin{Modes: modes})
	}
	if commit {
		return "COMMIT", err
	}
	return "ROLLBACK", err
}

// endTransaction keeps or undoes the transaction's settings, and closes its portals. A cursor WITH HOLD outlives a
// transaction that commits.
func (c *connection) endTransaction(commit bool) {
	t := &c.transaction
	c.closePortals(func(p *portal) bool { return !p.hold || !commit && p.number > t.portalsBefore })
	if commit {
		c.configure(c.settings.withoutLocal())
	} else {
		c.configure(t.before)
	}
	*t = transaction{before: c.settings, portalsBefore: c.portalCount}
}

// abort undoes what a failure has spoilt. A block then waits for its client to roll back.
func (c *connection) abort() {
	t := &c.transaction
	if !t.isBlock {
		c.endTransaction(false)
		return
	}
	t.failed = true
	if len(t.savepoints) > 0 {
		c.configure(t.savepoints[len(t.savepoints)-1].settings)
	} else {
		c.configure(t.before)
	}
}

func (c *connection) addSavepoint(name string) error {
	t := &c.transaction
	if err := t.needsBlock("SAVEPOINT"); err != nil {
		return err
	}
	const overhead = 128
	bytes := overhead + c.settings.size()
	if len(t.savepoints) > 0 {
		bytes += t.savepoints[len(t.savepoints)-1].bytes
	}
	if bytes > maxNamedBytes {
		return core.Errorf(core.StateTooLarge, "the transaction's savepoints take over %d MiB; release some", maxNamedBytes>>20)
	}
	t.savepoints = append(t.savepoints, savepoint{truncatedName(name), c.settings, c.portalCount, bytes})
	return nil
}

// truncatedName returns a copy of as much of a name as counts in PostgreSQL.
func truncatedName(name string) string {
	const longest = 63
	return strings.Clone(name[:min(len(name), longest)])
}

// find returns the index of the latest savepoint that has a name.
func (t *transaction) find(what, name string) (int, error) {
	if err := t.needsBlock(what); err != nil {
		return 0, err
	}
	name = truncatedName(name)
	for i, point := range slices.Backward(t.savepoints) {
		if point.name == name {
			return i, nil
		}
	}
	return 0, core.Errorf(stateUnknownSavepoint, "savepoint %q does not exist", name)
}

func (t *transaction) release(name string) error {
	i, err := t.find("RELEASE SAVEPOINT", name)
	if err == nil {
		t.savepoints = t.savepoints[:i]
	}
	return err
}

func (c *connection) rollbackTo(name string) error {
	t := &c.transaction
	i, err := t.find("ROLLBACK TO SAVEPOINT", name)
	if err != nil {
		return err
	}
	point := t.savepoints[i]
	t.savepoints, t.failed = t.savepoints[:i+1], false
	c.closePortals(func(p *portal) bool { return p.number > point.portals })
	c.configure(point.settings)
	return nil
}
