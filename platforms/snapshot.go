package platforms

import (
	"context"

	"github.com/wayang/wayang/operators"
)

// Versioned is the Handle of a table that keeps its earlier versions.
type Versioned interface {
	// AsOf describes the version that the options Version, Timestamp, Ref and Except choose.
	AsOf(ctx context.Context, options operators.ReadOptions) (*operators.Table, error)
	// Version returns the option Version that chooses this one.
	Version() int64
	// ID tells the table from any other that has had its name.
	ID() string
}

// Snapshotter is implemented by a platform that can show all of a job's stages its tables as they were at one moment.
// A job may have several sessions on a platform: one for each checkpoint, one for the remaining stages, and more if it
// starts again. On a Snapshotter it begins them all through one [Snapshot], and never calls [Platform.Begin].
type Snapshotter interface {
	// Snapshot reserves what the job needs on the platform until it ends, and waits until it can. The stages are
	// those of the job's first plan: later plans may have others, but read no other tables.
	//
	// A job takes all of its snapshots, in the order of the platforms' names, before it begins any session. So that
	// two jobs cannot deadlock, Snapshot takes no lock in the engine, and [Snapshot.Begin] waits for no other job's
	// reservation.
	Snapshot(ctx context.Context, job Job) (Snapshot, error)
}

// Snapshot is one job's view of a platform. Its sessions follow one another, and never overlap.
type Snapshot interface {
	// Begin starts a session. It reads the same state of the tables as the earlier sessions did. Only after a restart,
	// which discards every row that the job has read, may it read a newer state.
	Begin(ctx context.Context, job Job) (Session, error)
	// Close gives back what the snapshot reserved. It is called once, after the last session has closed, with a
	// context that outlives the job's.
	Close(ctx context.Context) error
}

// Yielder is a [Snapshot] that may hold what its platform's [Catalog] needs, such as a pooler's last connection.
type Yielder interface {
	// Yield is called after the last session of each attempt, since the job may use the catalog again.
	Yield(ctx context.Context)
}

// Sequel says what may follow a session of a [Snapshot], so that the platform holds the snapshot no longer than it must.
type Sequel uint8

// The sequels of a session.
const (
	NoSequel   Sequel = iota // the session is the job's last
	MayRestart               // the job may fail and start again, as it does when a file contradicts a guessed type
	Continues                // the session is a checkpoint's, and the job goes on with its rows
)
