// Package linkmeter measures the network between this process and an engine, by timing the rows of one statement.
package linkmeter

import (
	"sync"
	"time"

	"github.com/wayang/wayang/platforms"
)

// A probe asks for so many rows of so many bytes: enough to time, and only 40 ms at 100 Mbit/s.
const (
	Rows     = 64
	RowBytes = 8 << 10
)

const (
	// A link as near and as fast as this takes less time than the engine does to send a row.
	near = time.Millisecond
	fast = 400e6

	// A busy machine can make one probe look slow, so one that took little time is repeated.
	mostProbes = 3
	enoughTime = 50 * time.Millisecond
	lifetime   = 10 * time.Minute
)

// Probe asks the engine for the rows in one round trip, and calls arrived for each.
type Probe func(arrived func()) error

// Meter remembers the measurement of one link. It is safe for concurrent use, and its zero value has none.
type Meter struct {
	mu       sync.Mutex
	link     platforms.Link
	measured time.Time
}

// Link returns the last measurement.
func (m *Meter) Link() platforms.Link {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.link
}

// IsFresh reports whether there is a recent measurement.
func (m *Meter) IsFresh() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.measured) < lifetime
}

// Measure replaces the measurement.
func (m *Meter) Measure(probe Probe) error {
	roundTrip, bandwidth := time.Hour, 0.0
	start := time.Now()
	for range mostProbes {
		var arrivals []time.Duration
		sent := time.Now()
		err := probe(func() { arrivals = append(arrivals, time.Since(sent)) })
		if len(arrivals) < Rows || err != nil {
			return err
		}
		roundTrip, bandwidth = min(roundTrip, arrivals[0]), max(bandwidth, bandwidthOf(arrivals))
		if roundTrip < near && bandwidth > fast || time.Since(start) > enoughTime {
			break
		}
	}
	var link platforms.Link
	if roundTrip >= near {
		link.RoundTrip = roundTrip
	}
	if bandwidth <= fast {
		link.BytesPerSecond = bandwidth
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.link, m.measured = link, time.Now()
	return nil
}

// bandwidthOf leaves out the pauses of about a round trip. In those, a new TCP connection waits to widen its window,
// which a long transfer does not.
func bandwidthOf(arrivals []time.Duration) float64 {
	roundTrip, busy := arrivals[0], time.Microsecond
	for i := 1; i < len(arrivals); i++ {
		gap := arrivals[i] - arrivals[i-1]
		if gap < roundTrip/2 || gap > roundTrip*3/2 || roundTrip < 5*near {
			busy += gap
		}
	}
	return float64((len(arrivals)-1)*RowBytes) / busy.Seconds()
}
