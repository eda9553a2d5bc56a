package pgcatalog

import (
	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// Connection is one of the connections of a [Session]'s user.
type Connection struct {
	ProcessID int32
	// Active says that it is running a statement.
	Active bool
	// Cancel stops that statement, and Terminate closes the connection.
	Cancel, Terminate func()
}

func (s *System) connections() []Connection {
	if s.config.Session.Connections == nil {
		return nil
	}
	return s.config.Session.Connections()
}

func activityRows(s *System) []row {
	return lo.Map(s.connections(), func(c Connection, _ int) row {
		values := row{
			"datid": databaseOID, "datname": s.config.Database, "pid": int64(c.ProcessID), "usesysid": roleOID,
			"usename": s.user(), "state": "idle", "backend_type": "client backend",
		}
		if c.Active {
			values["state"] = "active"
		}
		return values
	})
}

func activityFunctions() map[string]function {
	return map[string]function{
		"pg_cancel_backend":    stopping(func(c Connection) { c.Cancel() }),
		"pg_terminate_backend": stopping(func(c Connection) { c.Terminate() }),
	}
}

// stopping returns a function that stops the connection with a process ID, and reports whether there is one.
func stopping(stop func(Connection)) function {
	f := returning(operators.Boolean, operators.Integer).withEffect()
	return f.from(func(s *System, args arguments) operators.Value {
		c, found := lo.Find(s.connections(), func(c Connection) bool { return int64(c.ProcessID) == args.int(0) })
		if found {
			stop(c)
		}
		return found
	})
}
