package linkmeter

import (
	"math"
	"testing"
	"testing/synctest"
	"time"
)

func TestMeasure(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		roundTrip, wantRoundTrip time.Duration
		bandwidth, wantBandwidth float64
		slowStart                bool
	}{
		"nearby":            {ms / 10, 0, 1e9, 0, false},
		"far and slow":      {20 * ms, 20 * ms, 12.5e6, 12.5e6, false},
		"near and slow":     {ms / 2, 0, 12.5e6, 12.5e6, false},
		"far with a window": {40 * ms, 40 * ms, 125e6, 125e6, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			var meter Meter
			err := meter.Measure(func(arrived func()) error {
				time.Sleep(c.roundTrip)
				for row := 1; row <= Rows; row++ {
					arrived()
					time.Sleep(time.Duration(RowBytes / c.bandwidth * 1e9))
					if c.slowStart && row&(row-1) == 0 {
						time.Sleep(c.roundTrip)
					}
				}
				return nil
			})
			got := meter.Link()
			isClose := math.Abs(got.BytesPerSecond-c.wantBandwidth) <= 0.15*c.wantBandwidth
			if err != nil || got.RoundTrip != c.wantRoundTrip || !isClose || !meter.IsFresh() {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
			time.Sleep(lifetime)
			if meter.IsFresh() {
				t.Errorf("%s: the measurement never expires", name)
			}
		})
	}
}
