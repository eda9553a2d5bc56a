package platforms

import (
	"context"
	"time"
)

// Link is the network between this process and an engine. The zero value is a link too fast to matter, which is what
// the default [Costs] assume.
type Link struct {
	RoundTrip      time.Duration
	BytesPerSecond float64 // zero if it has not been measured, or is no limit
}

// waiting returns the nanoseconds that some work spends on round trips.
func (l Link) waiting(usage Usage) float64 {
	switch usage.Work {
	case FetchWork:
		return float64(l.RoundTrip)
	case LoadWork: // a temporary table is created, filled, analyzed and dropped
		return 4 * float64(l.RoundTrip)
	default:
		return 0
	}
}

// sending returns the nanoseconds that the rows of some work spend on the link.
func (l Link) sending(usage Usage) float64 {
	const rowHeader, valueHeader = 7, 4
	if l.BytesPerSecond == 0 || usage.Work != FetchWork && usage.Work != LoadWork {
		return 0
	}
	return (usage.Bytes + rowHeader*usage.Rows + valueHeader*usage.Values) / l.BytesPerSecond * float64(time.Second)
}

// LinkMeasurer is implemented by a platform that can measure the bandwidth of its link. That takes time, so the
// optimizer asks only for a plan that moves many rows.
type LinkMeasurer interface {
	// MeasureLink brings [Profile.Link] up to date. It remembers a measurement for later calls.
	MeasureLink(ctx context.Context) error
}
