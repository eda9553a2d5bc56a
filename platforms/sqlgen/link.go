package sqlgen

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// cleanUpTime bounds the statements that follow a stage, which run even if the stage was cancelled.
const cleanUpTime = 5 * time.Second

// link is a connection, and what a job has on it.
type link struct {
	Conn
	tables  []string // the temporary ones
	reading bool     // it is in a transaction of the job's snapshot
	lost    error    // why it left the snapshot before its time
	dirty   bool     // it may hold a transaction or a table that could not be removed
}

func (l *link) exec(ctx context.Context, sql string) error { return l.Exec(ctx, Statement{SQL: sql}) }

func (l *link) carrier() (Carrier, bool) {
	carrier, ok := l.Conn.(Carrier)
	return carrier, ok && carrier.MustCarry()
}

func (l *link) isStager() bool {
	_, ok := l.Conn.(Stager)
	return ok
}

// whyRowsLeave returns why the engine cannot keep a query's rows by itself, or "" if it can.
func (l *link) whyRowsLeave() string {
	_, carries := l.carrier()
	switch {
	case carries:
		return "allows no temporary table to hold them"
	case l.reading && l.isStager():
		return "cannot keep them as the job's snapshot has them"
	default:
		return ""
	}
}

// newTable returns a name for a temporary table. The name is random, so that it can neither hide a user's table nor,
// if the temporary table is never made, have that one dropped in its place.
func (l *link) newTable() string {
	name := temporaryPrefix + strings.ToLower(rand.Text())
	l.tables = append(l.tables, name)
	return name
}

func (l *link) dropTables(ctx context.Context) {
	for _, table := range l.tables {
		l.dirty = l.dirty || l.exec(ctx, "DROP TABLE IF EXISTS "+table) != nil
	}
	l.tables = nil
}

// endStage readies the link for another stage of the same snapshot.
func (l *link) endStage(ctx context.Context, keep bool) {
	if !l.reading {
		return
	}
	err := l.Conn.(Isolator).EndStage(ctx, keep)
	if err != nil {
		l.reading, l.lost = false, fmt.Errorf("the job's snapshot was lost: %w", err)
		l.dirty = l.dirty || l.exec(ctx, "ROLLBACK") != nil
	}
}

// endReads leaves the snapshot, and keeps the temporary tables.
func (l *link) endReads(ctx context.Context) {
	if !l.reading {
		return
	}
	l.reading = false
	err := l.exec(ctx, "COMMIT")
	if err != nil {
		l.lost, l.dirty = err, true
	}
}
