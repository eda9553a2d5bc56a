package group

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// shared is the groups that the workers have flushed, in partitions by the hash of their keys. They are the partitions
// into which spilled rows go.
//
// Groups that keep coming back are merged into their partition at once, so that each is held once. While most are new,
// that would only cost cache misses and growing tables, so they are set aside, and merged in the end a partition at a
// time. The first partition is the sample that tells which is the case: it always merges at once.
type shared struct {
	parts   [flow.Fanout]partition
	flushed atomic.Bool

	mu     sync.Mutex
	chunks []*chunk
}

type partition struct {
	sync.Mutex
	*partial // nil while it has no group
}

// chunk is groups that were set aside, partition by partition.
type chunk struct {
	*partial
	starts [flow.Fanout + 1]int
}

func (s *shared) release() {
	for i := range s.parts {
		if p := s.parts[i].partial; p != nil {
			p.release()
		}
	}
	for _, c := range s.chunks {
		c.release()
	}
}

// isEmpty reports whether a partition has no group.
func (s *shared) isEmpty(part int) bool {
	for _, c := range s.chunks {
		if c.starts[part] < c.starts[part+1] {
			return false
		}
	}
	return s.parts[part].partial == nil
}

// mergeChunks makes a partial absorb the groups of a partition that were set aside. No worker may be flushing.
func (s *shared) mergeChunks(ctx context.Context, m *merger, into *partial, part int) error {
	var groups []int32
	for _, c := range s.chunks {
		groups = store.Span(groups, c.starts[part], c.starts[part+1])
		err := m.merge(ctx, into, c.partial, groups)
		if err != nil {
			return err
		}
	}
	return nil
}

// sample is what the first partition has shown in a flush.
type sample struct {
	flushed, added int
	groups         int // that it then had
}

func (s sample) isMostlyNew() bool { return 2*s.added >= s.flushed }

// flusher is one worker's working memory for moving groups to the partitions.
type flusher struct {
	merger
	from   *partial
	homes  []uint8
	groups []int32 // by partition
	starts [flow.Fanout + 1]int
}

// flush moves all of a partial's groups to the partitions, as many at a time as stay in the cache. The last flush of
// a worker sets them aside in any case, since few more will come.
func (p *pass) flush(f *flusher, from *partial, isLast bool) (s sample, err error) {
	const most = 2 * cachedGroups
	p.shared.flushed.Store(true)
	f.from = from
	for first := 0; first < from.len() && err == nil; first += most {
		f.divide(p.env, first, min(first+most, from.len()))
		p.shared.parts[0].Lock()
		s, err = p.mergeLocked(f, 0)
		switch {
		case err != nil:
		case !p.lists && (isLast || s.isMostlyNew()):
			err = p.setAside(f)
		default:
			err = p.mergeOthers(f)
		}
	}
	return s, err
}

// divide lists a range of groups partition by partition.
func (f *flusher) divide(env flow.Env, from, to int) {
	var next [flow.Fanout]int
	f.homes = store.Sized(f.homes, to-from)
	for first := from; first < to; first += len(f.own) {
		f.own = store.Span(f.own, first, min(first+vector.BatchRows, to))
		homes := f.homes[first-from:]
		for i, hash := range f.from.table.HashKeys(&f.scratch, f.own) {
			homes[i] = env.Home(hash) % flow.Fanout
			next[homes[i]%flow.Fanout]++
		}
	}
	for part, count := range next {
		next[part], f.starts[part+1] = f.starts[part], f.starts[part]+count
	}
	f.groups = store.Sized(f.groups, to-from)
	groups := f.groups
	for i, home := range f.homes {
		place := &next[home%flow.Fanout]
		groups[*place] = int32(from + i)
		*place++
	}
}

// mergeLocked merges the divided groups of a partition into it, and unlocks it.
func (p *pass) mergeLocked(f *flusher, part int) (s sample, err error) {
	target, groups := &p.shared.parts[part], f.groups[f.starts[part]:f.starts[part+1]]
	defer target.Unlock()
	if len(groups) == 0 {
		return sample{}, nil
	}
	if target.partial == nil {
		target.partial, err = p.newPartial(p.ctx)
		if err != nil {
			return sample{}, err
		}
	}
	before := target.len()
	err = f.merge(p.ctx, target.partial, f.from, groups)
	return sample{len(groups), target.len() - before, target.len()}, err
}

// mergeOthers merges the divided groups into the partitions after the first.
func (p *pass) mergeOthers(f *flusher) (err error) {
	waiting := store.Span(nil, 1, flow.Fanout)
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
		_, err = p.mergeLocked(f, int(part))
		passed = 0
	}
	return err
}

// setAside copies the divided groups of the partitions after the first into a chunk.
func (p *pass) setAside(f *flusher) error {
	groups := f.groups[f.starts[1]:]
	copied, err := p.newPartial(p.ctx)
	if err != nil || len(groups) == 0 {
		return err
	}
	c := &chunk{partial: copied}
	for part := 1; part < len(c.starts); part++ {
		c.starts[part] = f.starts[part] - f.starts[1]
	}
	p.shared.mu.Lock()
	p.shared.chunks = append(p.shared.chunks, c)
	p.shared.mu.Unlock()
	err = cmp.Or(p.ctx.Err(), c.table.AppendFrom(&f.scratch, f.from.table, groups), c.states.Resize(len(groups)))
	if err != nil {
		return err
	}
	f.own = store.Span(f.own, 0, len(groups))
	return c.states.Merge(f.own, f.from.states, groups)
}
