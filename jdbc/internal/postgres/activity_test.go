package postgres_test

import (
	"fmt"
	"testing"

	"github.com/wayang/wayang/jdbc"
)

func TestSQLStopsAnotherConnection(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	own, stranger := s.connect(""), s.connect("&user=bob")
	for function, state := range map[string]string{"pg_cancel_backend": "57014", "pg_terminate_backend": "57P01"} {
		busy := s.connect("").PgConn()
		failure := make(chan error)
		go func() {
			_, err := busy.Exec(t.Context(), slow).ReadAll()
			failure <- err
		}()
		s.await("wayang_jobs 1")
		itsRow := fmt.Sprintf(" FROM pg_stat_activity WHERE pid = '%d'", busy.PID())
		call := fmt.Sprintf("%s(%d)", function, busy.PID())
		expect(t, "for another user", scalarOf[int](t, stranger, "SELECT count(*)"+itsRow), 0)
		expect(t, "by another user", scalarOf[bool](t, stranger, "SELECT "+call), false)
		expect(t, "its plan", failureOf(t, own, "EXPLAIN SELECT "+call), nil)
		several := "SELECT " + function + "(pid) FROM pg_stat_activity"
		expect(t, "among several", stateOf(failureOf(t, own, several)), "0A000")
		expect(t, "its state", scalarOf[string](t, own, "SELECT state"+itsRow), "active")

		expect(t, function, scalarOf[bool](t, own, "SELECT "+function+"(pid)"+itsRow), true)
		expect(t, "the query", stateOf(<-failure), state)
		s.await("wayang_jobs 0")
	}
}

func TestACallHasItsEffectOnlyIfARowReachesIt(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	const call = "set_config('application_name', 'set', false)"
	for query, want := range map[string]string{
		"EXPLAIN SELECT " + call:                                  "",
		"SELECT CASE WHEN id < 0 THEN " + call + " END FROM teas": "",
		"SELECT " + call + " FROM teas WHERE id < 0":              "",
		"SELECT " + call + " FROM teas WHERE id = 1":              "set",
		"SELECT 1 WHERE " + call + " IS NULL":                     "set",
		"EXPLAIN ANALYZE SELECT " + call:                          "set",
	} {
		conn := s.connect("")
		expect(t, query, failureOf(t, conn, query), nil)
		expect(t, query, scalarOf[string](t, conn, "SHOW application_name"), want)
	}
}
