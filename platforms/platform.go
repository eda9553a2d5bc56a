// Package platforms is the contract between Wayang and an engine.
//
// A [Platform] is one instance of an engine, registered under a name. While planning, the optimizer asks which
// nodes it accepts, where its data can sit ([Channel]) and what work and moves cost there ([Costs]). It then cuts
// the graph into stages, and the executor runs each [Stage] in a [Session] of its platform. Rows cross between
// stages as streams of columnar batches.
//
// Placement may change a job's speed, never its answer: a platform declines whatever it cannot compute exactly.
package platforms

import (
	"context"

	"github.com/wayang/wayang/operators"
)

// Go is the name of the platform that runs in this process and is always there.
const Go = "go"

// Platform is one instance of an engine. Its methods may be called concurrently. Making one, and calling Profile,
// Accepts or Describe, starts no connection or process.
type Platform interface {
	// Profile describes the platform to the optimizer.
	Profile() Profile
	// Accepts returns nil if the platform computes exactly what the node means, whichever platforms its inputs
	// come from, and otherwise the reason why not. This is the platform's table of mappings.
	Accepts(node operators.Node) error
	// Describe returns what the platform would send to its engine for a stage, such as SQL, or "".
	Describe(stage *Stage) (string, error)
	// Begin reserves, all together, whatever the job's stages on this platform need. It waits until it can.
	Begin(ctx context.Context, job Job) (Session, error)
	// Close releases the platform's connections and processes.
	Close() error
}

// Opener makes the platform for a URL, under the name that it is being registered as. Its errors hold no
// credentials.
type Opener func(name, url string) (Platform, error)

// Profile is what the optimizer knows about a platform besides its mappings.
type Profile struct {
	Name   string // as registered; also the platform's schema in SQL
	Engine string // such as "postgres"
	// Channel is where the platform's operators leave their rows and expect their inputs.
	Channel Channel
	// Conversions link the platform's own channels with each other and with [Stream] and [Buffer].
	Conversions []Conversion
	Costs       Costs
	// Link is what is known so far of the network to the engine.
	Link Link
	// Splitting says which fetches are faster than [FetchWork] says, because several connections share them.
	Splitting Splitting
	// TakesFrom names the platforms whose rows a [Taker] may fetch itself.
	TakesFrom []string
	// MostListedKeys is how many keys from elsewhere the engine takes as constants of a statement. A join that only
	// tests its own rows against no more keys than this does not pay for [MixWork].
	MostListedKeys int
	// MostCopies, if above zero, is for an engine that writes a shared node out again for each of its readers. A
	// node that one stage would so have more often than this gets a stage of its own.
	MostCopies int
	// Cores, if above zero, is how many share a Go function's calls there. It scales the time that the user expects.
	Cores int
	// Unfused is for an engine that runs one node at a time. Each of its stages is then one node over placeholders,
	// under a projection that only picks columns if some are not needed.
	Unfused bool
	// TextSubtypes says that Accepts knows each [operators.Subtype]. Any other platform is asked only about nodes in
	// which their values act as TEXT, so it may go by a type's kind alone.
	TextSubtypes bool
	// Numerics says that the engine stores, sorts and sums NUMERIC values, which each have their own scale. Any other
	// platform gets an average as a sum and a count, and writes such values to its tables as DOUBLE or DECIMAL.
	Numerics bool
	// ExactWrites is for an engine that would round or cut a value to fit a column, without an error. A job converts
	// what it writes to the types of an existing table there, and fails if that changes a value.
	ExactWrites bool
	// RangeJoins says that the engine joins on inequalities, and on an OR of equalities, without trying every pair.
	RangeJoins bool
}

// Job is the part of a job that runs on one platform.
type Job struct {
	Stages []*Stage
	Memory *Budget // for rows held in this process
	// SpillDir is the folder for rows that do not fit in Memory. If it is empty, that is the system's temporary one.
	SpillDir string
	Sequel   Sequel // what may follow, for a session of a [Snapshot]
}

// Session runs one job's stages on one platform.
type Session interface {
	// Concurrency returns how many stages may be inside Run at once. If that is not all of them, the executor
	// starts a stage only when its inputs are complete, and never lets it wait for another stage to read.
	Concurrency() int
	// Run computes a stage. It reads one input for each of the stage's Inputs, and may stop reading early.
	//
	// If the stage's root is an [operators.Write], Run stages the rows where no reader sees them, counts them by
	// passing batches without columns to emit, and returns the pending write. Otherwise it passes the root's columns
	// to emit, in order if the root is ordered, and returns nil.
	//
	// An error from emit ends the stage with that error. Cancelling ctx stops the work on the engine.
	Run(ctx context.Context, stage *Stage, inputs []Reader, emit Emit) (Pending, error)
	// Close removes the session's temporary data and gives back what Begin reserved. It is called on every path
	// out, after every Run has returned, with a context that outlives the job's.
	Close(ctx context.Context) error
}

// Stage is a connected piece of the graph on one platform: on a database, one statement. A node inside it may
// have several consumers, and is computed once.
type Stage struct {
	Root   operators.Node
	Inputs []*operators.Placeholder // the leaves whose rows come from other stages
	// Rows is the estimated output of each node, loop bodies included. It may be wrong or missing.
	Rows map[operators.Node]float64
	// Resident says that the rows which the stage writes must not pass through anything but the platform.
	Resident bool
}

// Pending is a write that has not taken effect. When every stage of a job has succeeded, the executor prepares
// each pending write and then commits each; after any failure it aborts those not committed. The calls are never
// concurrent.
type Pending interface {
	// Prepare does all that can still fail, short of making the write visible.
	Prepare(ctx context.Context) error
	// Commit makes the write visible, atomically.
	Commit(ctx context.Context) error
	// Abort leaves the target as it was.
	Abort(ctx context.Context) error
}
