// Package memo keeps what has been loaded, so that goroutines which need the same thing load it once.
package memo

import "sync"

// Map keeps a value for each key. It keeps no failure, which may be that of one caller's context. The zero value is
// ready, and safe for concurrent use.
type Map[T any] struct{ entries sync.Map }

type entry[T any] struct {
	mu     sync.Mutex
	value  T
	loaded bool
}

// Get calls load, unless an earlier call for the key has succeeded.
func (m *Map[T]) Get(key string, load func() (T, error)) (_ T, err error) {
	stored, _ := m.entries.LoadOrStore(key, new(entry[T]))
	e := stored.(*entry[T])
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.loaded {
		e.value, err = load()
		e.loaded = err == nil
	}
	return e.value, err
}
