// Package databasetest checks what all databases promise alike: a job reads one moment of a database, loses
// no other transaction's work, and changes only the tables that it names.
package databasetest

import (
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Engine says how to test a database.
type Engine struct {
	Open platforms.Opener
	// Create makes a database by running statements that are separated by semicolons, and returns its URL.
	Create func(t *testing.T, script string) string
	// ReadsBlockWriters says that nobody can commit while a job reads. Impatient is then added to the URL of a writer,
	// to make it give up at once.
	ReadsBlockWriters bool
	Impatient         string
	// Cascades says that the engine has ON DELETE CASCADE and the like.
	Cascades bool
	// NeverRounds says that a write fails where a column would round a value.
	NeverRounds bool
}

// Run runs every check as a subtest of t.
func Run(t *testing.T, e Engine) {
	for name, test := range map[string]func(*testing.T){
		"StagesShareASnapshot":      e.stagesShareASnapshot,
		"CheckpointsShareASnapshot": e.checkpointsShareASnapshot,
		"RestartsShareASnapshot":    e.restartsShareASnapshot,
		"RestartedWrites":           e.restartedWrites,
		"SnapshotOutlivesAStop":     e.snapshotOutlivesAStop,
		"BusyWriter":                e.busyWriter,
		"LostUpdates":               e.lostUpdates,
		"RacingReplaces":            e.racingReplaces,
		"ReferencedTable":           e.referencedTable,
		"UsersTableOfOurName":       e.usersTableOfOurName,
		"TextIntoAnyColumn":         e.textIntoAnyColumn,
		"KeysThatStoringMerges":     e.keysThatStoringMerges,
		"LongValues":                e.longValues,
	} {
		t.Run(name, test)
	}
}

// DB is a context in which a database is the platform db, and runs all that it can.
type DB struct {
	*wayang.Context
	t *testing.T
}

// Connect opens a database for as long as the test lasts.
func (e Engine) Connect(t *testing.T, url string) DB {
	t.Helper()
	platform, err := e.Open("db", url)
	check(t, err)
	return on(t, platform)
}

func on(t *testing.T, platform platforms.Platform) DB {
	c := wayang.New(wayang.WithPlacement("db"))
	check(t, c.AddPlatform(platform))
	t.Cleanup(func() {
		check(t, c.Close())
		check(t, platform.Close())
	})
	return DB{c, t}
}

// New makes a database, and opens it.
func (e Engine) New(t *testing.T, script string) DB {
	t.Helper()
	return e.Connect(t, e.Create(t, script))
}

// Answer returns a table's rows as "a,b; c,d", or "error: " and its error.
func (db DB) Answer(rows *wayang.Table) string {
	var lines []string
	err := rows.To(platforms.SinkFunc(func(batch *vector.Batch) error {
		for i := range batch.Len {
			var values []string
			for _, v := range batch.Columns {
				values = append(values, operators.FormatValue(v.Type, v.Value(i)))
			}
			lines = append(lines, strings.Join(values, ","))
		}
		return nil
	})).Run(db.t.Context())
	if err != nil {
		return "error: " + err.Error()
	}
	return strings.Join(lines, "; ")
}

// Gives checks the answer to a query. If want starts with "error: ", the rest must be part of the error.
func (db DB) Gives(query, want string) {
	db.t.Helper()
	got := db.Answer(db.SQL(query))
	part, isError := strings.CutPrefix(want, "error: ")
	if got != want && (!isError || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, part)) {
		db.t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

// Write returns the job that writes some rows, given as for VALUES, to the table(columns) of the database.
func (db DB) Write(target string, mode wayang.WriteMode, rows string, key ...string) *wayang.Job {
	table, columns, _ := strings.Cut(target, "(")
	return db.SQL("SELECT * FROM (VALUES "+rows+") AS v("+columns).ToTable("db."+table, mode, key...)
}

// Succeeds runs some jobs together, and checks that they succeed.
func (db DB) Succeeds(jobs ...*wayang.Job) {
	db.t.Helper()
	if err := wayang.Together(jobs...).Run(db.t.Context()); err != nil {
		db.t.Error(err)
	}
}

// Fails runs some jobs together, and checks for a part of the error.
func (db DB) Fails(want string, jobs ...*wayang.Job) {
	db.t.Helper()
	err := wayang.Together(jobs...).Run(db.t.Context())
	if err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
		db.t.Errorf("got %v; want an error with %q", err, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
