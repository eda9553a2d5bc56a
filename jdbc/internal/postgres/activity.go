package postgres

import (
	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc/internal/core"
)

var errTerminated = core.Errorf(core.StateShutdown, "the connection was closed by pg_terminate_backend")

// usersConnections returns the connections of this one's user. Those of other users are hidden.
func (c *connection) usersConnections() (list []wayang.Connection) {
	for _, found := range c.loggedIn.Range {
		other := found.(*connection)
		if other.client.User != c.client.User {
			continue
		}
		list = append(list, wayang.Connection{
			ProcessID: int32(other.id), Active: other.running.Load() != nil,
			Cancel: other.cancelStatement, Terminate: func() { other.hangUp(errTerminated) },
		})
	}
	return list
}

func (c *connection) cancelStatement() {
	if w := c.running.Load(); w != nil {
		w.cancel(core.ErrCancelled)
	}
}
