package account

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// The clock of these tests is synctest's, so the delays are exact and take no time.
func TestFailuresSlowOnlyTheirOwnHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		throttle := NewThrottle(100)
		for i, step := range []struct {
			pause         time.Duration
			address, user string
			right         bool
			delay         time.Duration
		}{
			{0, "192.0.2.1:1", "pool", true, 0},
			{0, "192.0.2.1:2", "ann", false, 0},
			{0, "192.0.2.1:3", "ann", false, firstDelay},
			{0, "192.0.2.1:4", "bob", false, 2 * firstDelay},
			{0, "192.0.2.2:1", "ann", true, 0},
			{0, "192.0.2.1:5", "pool", true, 0},
			{0, "192.0.2.1:6", "ann", true, 4 * firstDelay},
			{0, "192.0.2.1:7", "pool", false, 0},
			{0, "192.0.2.1:8", "pool", false, 8 * firstDelay},
			{0, "192.0.2.1:9", "pool", false, longestDelay},
			{0, "192.0.2.1:10", "pool", false, longestDelay},
			{2 * forgetAfter, "192.0.2.1:11", "bob", true, 0},
			{0, "[2001:db8::1]:1", "ann", false, 0},
			{0, "[2001:db8::2]:1", "ann", false, firstDelay},
			{0, "[2001:db8:1::1]:1", "ann", false, 0},
		} {
			time.Sleep(step.pause)
			start := time.Now()
			err := throttle.Attempt(t.Context(), step.address, step.user, func() bool { return step.right })
			if delay := time.Since(start); delay != step.delay || (err == nil) != step.right {
				t.Errorf("step %d: %v after %v", i, err, delay)
			}
		}
	})
}

func TestParallelGuessesAreSlowedAndBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const mostWaiting, guesses = 2 * turnsOfAHost, 1000
		throttle, wrong := NewThrottle(mostWaiting), func() bool { return false }
		for range 10 {
			_ = throttle.Attempt(t.Context(), "192.0.2.1:1", "ann", wrong)
		}
		var guessers sync.WaitGroup
		var checked atomic.Int64
		start := time.Now()
		for range guesses {
			guessers.Go(func() {
				if errors.Is(throttle.Attempt(t.Context(), "192.0.2.1:1", "ann", wrong), ErrWrong) {
					checked.Add(1)
				}
			})
			synctest.Wait()
		}
		err := throttle.Attempt(t.Context(), "192.0.2.2:1", "ann", func() bool { return true })
		if err != nil || time.Since(start) > 0 {
			t.Errorf("another host got %v after %v", err, time.Since(start))
		}
		guessers.Wait()
		if checked.Load() != turnsOfAHost+mostWaiting || time.Since(start) != 3*longestDelay {
			t.Errorf("%d guesses were checked in %v", checked.Load(), time.Since(start))
		}
	})
}
