package memo

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestACacheStaysWithinItsBytes(t *testing.T) {
	cache, loads := NewCache(10_000), map[string]int{}
	ask := func(key string, bytes int64) {
		got, err := Keep(With(t.Context(), cache), "test", key, func() (string, int64, error) {
			loads[key]++
			return key, bytes, nil
		})
		if got != key || err != nil || cache.Use().Bytes > 10_000 {
			t.Errorf("%q: got %q, %v, with %+v", key, got, err, cache.Use())
		}
	}
	for i := range 100 {
		ask("hot", 1000)
		ask("large", 5000)
		ask("", 1)
		ask(strconv.Itoa(i%50), 1000)
	}
	if loads["hot"] != 1 || loads["large"] != 100 || loads[""] != 100 || loads["7"] != 2 {
		t.Error(loads)
	}
}

func TestCallersShareALoadButNotItsFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, loads := With(t.Context(), NewCache(1<<20)), 0
		load := func() (int, int64, error) {
			loads++
			time.Sleep(time.Second)
			if loads == 1 {
				return 0, 0, context.Canceled
			}
			return 7, 8, nil
		}
		var callers sync.WaitGroup
		for i := range 20 {
			callers.Go(func() {
				if got, err := Keep(ctx, "test", "key", load); i > 0 && (got != 7 || err != nil) || i == 0 && err == nil {
					t.Errorf("caller %d got %d, %v", i, got, err)
				}
			})
			synctest.Wait()
		}
		impatient, cancel := context.WithTimeout(ctx, time.Millisecond)
		defer cancel()
		if _, err := Keep(impatient, "test", "key", load); !errors.Is(err, context.DeadlineExceeded) {
			t.Error(err)
		}
		callers.Wait()
		if loads != 2 {
			t.Errorf("%d loads", loads)
		}
	})
}
