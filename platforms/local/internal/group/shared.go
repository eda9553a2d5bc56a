package group

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
)

// shared is the groups that the workers have flushed, each once, in partitions by the hash of their keys. They are
// the partitions into which spilled rows go.
type shared struct {
	parts  [flow.Fanout]partition
	groups atomic.Int64
}

type partition struct {
	sync.Mutex
	*partial // nil while it has no group
}

func (s *shared) release() {
	for i := range s.parts {
		if p := s.parts[i].partial; p != nil {
			p.release()
		}
	}
}

// flusher is one worker's working memory for moving groups to the partitions.
type flusher struct {
	merger
	groups []int32 // by partition
	starts [flow.Fanout + 1]int
}

// flush merges all of a partial's groups into the partitions, and returns how many were new there. It takes as many
// at a time as stay in the cache.
func (p *pass) flush(f *flusher, from *partial) (added int, err error) {
	f.start(from)
	for first := 0; first < from.len() && err == nil; first += 2 * cachedGroups {
		f.divide(p.env, first, min(first+2*cachedGroups, from.len()))
		var more int
		more, err = p.mergeDivided(f)
		added += more
	}
	p.shared.groups.Add(int64(added))
	return added, err
}

func (p *pass) mergeDivided(f *flusher) (added int, err error) {
	waiting := make([]int, 0, flow.Fanout)
	for part := range flow.Fanout {
		if f.starts[part] < f.starts[part+1] {
			waiting = append(waiting, part)
		}
	}
	for passed := 0; len(waiting) > 0 && err == nil; {
		part := waiting[0]
		waiting = waiting[1:]
		target := &p.shared.parts[part]
		if passed > len(waiting) {
			target.Lock()
		} else if !target.TryLock() { // another worker is there, so the other partitions come first
			waiting, passed = append(waiting, part), passed+1
			continue
		}
		var more int
		more, err = p.mergeLocked(p.ctx, f, target, f.groups[f.starts[part]:f.starts[part+1]])
		added, passed = added+more, 0
	}
	return added, err
}

// mergeLocked merges groups into a partition, and unlocks it.
func (a *aggregate) mergeLocked(ctx context.Context, f *flusher, target *partition, groups []int32) (
	added int, err error,
) {
	defer target.Unlock()
	if target.partial == nil {
		target.partial, err = a.newPartial(ctx)
		if err != nil {
			return 0, err
		}
	}
	before := target.len()
	err = f.merge(ctx, target.partial, groups)
	return target.len() - before, err
}

// divide lists a range of groups partition by partition.
func (f *flusher) divide(env flow.Env, from, to int) {
	hashes := f.hashes[from:to]
	var next [flow.Fanout]int
	for _, hash := range hashes {
		next[env.Home(hash)%flow.Fanout]++
	}
	for part, count := range next {
		next[part], f.starts[part+1] = f.starts[part], f.starts[part]+count
	}
	f.groups = store.Sized(f.groups, len(hashes))
	groups := f.groups
	for i, hash := range hashes {
		part := env.Home(hash) % flow.Fanout
		groups[next[part]] = int32(from + i)
		next[part]++
	}
}
