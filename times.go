package wayang

import "github.com/wayang/wayang/internal/compute/govalue"

// The times that stand for PostgreSQL's infinity and -infinity, as results, fields and parameters. They are later, and
// earlier, than every other date and timestamp. Test for them with [time.Time.Equal].
var (
	Infinity         = govalue.Infinity
	NegativeInfinity = govalue.NegativeInfinity
)
