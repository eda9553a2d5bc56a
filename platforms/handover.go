package platforms

import (
	"context"

	"github.com/wayang/wayang/operators"
)

// Handover tells a cluster how to fetch a database stage's rows itself, so that they do not pass through this process.
// It holds for as long as the [Take] that gets it runs.
type Handover struct {
	// Options are those of Spark's JDBC source. They hold a password, so they must never be shown.
	Options map[string]string
	// Setup is the statements that each connection runs first, in a transaction.
	Setup string
	// Queries together give each row once. Their columns are c1, c2 and so on. A date is its days since 1970, and a
	// timestamp its microseconds.
	Queries []string
}

// Take has a cluster fetch and hold the rows of a stage, which then emits none.
type Take struct {
	Parts int // how many queries the cluster would like
	Fetch func(ctx context.Context, rows Handover) (count int64, err error)
}

// Taker is a [Session] that can take an input from the platforms in its [Profile.TakesFrom].
type Taker interface {
	// Take returns the way to take an input of a stage, or nil if there is none. Unless Fetch is called before the
	// input ends, the input has the rows as usual.
	Take(stage *Stage, input *operators.Placeholder) *Take
}

type takeKey struct{}

// WithTake returns the context for a stage whose only consumer can take its rows.
func WithTake(ctx context.Context, take *Take) context.Context {
	return context.WithValue(ctx, takeKey{}, take)
}

// TakeOf returns what [WithTake] was given, or nil.
func TakeOf(ctx context.Context) *Take {
	take, _ := ctx.Value(takeKey{}).(*Take)
	return take
}
