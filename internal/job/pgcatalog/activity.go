package pgcatalog

import (
	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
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

var errSeveralConnections = &scalar.Condition{SQLState: "0A000"}

// stopping returns a function that stops the connection with a process ID, and reports whether there is one.
//
// A job computes whole batches, including rows that a LIMIT then drops. So the stop waits for the job's end, and a job
// that asks for a second connection fails and stops none.
func stopping(stop func(Connection)) function {
	f := returning(operators.Boolean, operators.Integer).withEffect()
	return f.fallibly(func(s *System, args arguments) (operators.Value, error) {
		c, found := lo.Find(s.connections(), func(c Connection) bool { return int64(c.ProcessID) == args.int(0) })
		if !found {
			return false, nil
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.stops == nil {
			s.stops = map[int32]func(){}
		}
		s.stops[c.ProcessID] = func() { stop(c) }
		if len(s.stops) > 1 {
			return nil, errSeveralConnections.Errorf("a statement can stop only one connection; choose it by its pid")
		}
		return true, nil
	})
}

// stopConnection carries out the job's request to stop a connection, if it has made just one. The caller holds s.mu.
func (s *System) stopConnection() {
	if len(s.stops) == 1 {
		lo.Values(s.stops)[0]()
	}
	s.stops = nil
}
