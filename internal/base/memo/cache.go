package memo

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps values between jobs, within a number of bytes. Nothing in it is ever made invalid: a key names all that
// its value was derived from, so after a change nobody asks for the old value, and it ages out.
type Cache struct {
	limit int64

	mu      sync.Mutex
	use     Use
	kept    *simplelru.LRU[string, *loading]
	loading map[string]*loading
}

// Use is what a cache holds, and how often it has had what was asked for.
type Use struct{ Bytes, Hits, Misses int64 }

// loading is one call of a load function. Its other fields may be read once done is closed.
type loading struct {
	done   chan struct{}
	loaded bool
	value  any
	bytes  int64
}

// NewCache returns an empty cache.
func NewCache(bytes int64) *Cache {
	c := &Cache{limit: bytes, loading: map[string]*loading{}}
	forget := func(_ string, l *loading) { c.use.Bytes -= l.bytes }
	c.kept, _ = simplelru.NewLRU(math.MaxInt, forget) // it fails only for a size that is not positive
	return c
}

// Use returns the cache's figures. A nil cache has none.
func (c *Cache) Use() Use {
	if c == nil {
		return Use{}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.use
}

type cacheKey struct{}

// With returns a context under which [Keep] uses a cache.
func With(ctx context.Context, c *Cache) context.Context {
	return context.WithValue(ctx, cacheKey{}, c)
}

// Keeps reports whether a context has a cache, so that a key is worth making.
func Keeps(ctx context.Context) bool { return cacheOf(ctx) != nil }

func cacheOf(ctx context.Context) *Cache {
	c, _ := ctx.Value(cacheKey{}).(*Cache)
	return c
}

// Keep returns the value of some kind that the context's cache has for a key, or else loads it. Callers who ask
// meanwhile share that load, unless it fails. They all get the same value, which none may change. With no cache, or an
// empty key, it only loads.
func Keep[T any](
	ctx context.Context, kind, key string, load func() (value T, bytes int64, err error),
) (value T, err error) {
	c := cacheOf(ctx)
	if c == nil || key == "" {
		value, _, err = load()
		return value, err
	}
	key = kind + "\x00" + key
	for {
		l, isNew := c.find(key)
		if isNew {
			defer c.finish(key, l)
			value, l.bytes, err = load()
			l.value, l.loaded = value, err == nil
			return value, err
		}
		select {
		case <-l.done:
		case <-ctx.Done():
			return value, context.Cause(ctx)
		}
		if l.loaded {
			value, _ = l.value.(T) // which fails only for a nil interface
			return value, nil
		}
	}
}

func (c *Cache) find(key string) (_ *loading, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, found := c.kept.Get(key)
	if !found {
		l, found = c.loading[key]
	}
	if found {
		c.use.Hits++
		return l, false
	}
	c.use.Misses++
	c.loading[key] = &loading{done: make(chan struct{})}
	return c.loading[key], true
}

func (c *Cache) finish(key string, l *loading) {
	const bytesOfAnEntry = 400
	const largestShare = 4 // one value may not push out all the others
	c.mu.Lock()
	defer c.mu.Unlock()
	l.bytes += int64(len(key)) + bytesOfAnEntry
	delete(c.loading, key)
	close(l.done)
	if !l.loaded || l.bytes > c.limit/largestShare {
		return
	}
	c.kept.Add(key, l)
	for c.use.Bytes += l.bytes; c.use.Bytes > c.limit; {
		c.kept.RemoveOldest()
	}
}
