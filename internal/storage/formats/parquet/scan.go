package parquet

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

const sliceRows = 64 * vector.BatchRows // of a row group that workers share

// morsel is some rows of a row group.
type morsel struct {
	file, group int
	from, rows  int64
	number      int
	prospect    prospect
}

type scanner struct {
	dataset *dataset
	fields  []int
	members map[int]platforms.Members
	bounds  []platforms.Bound
	top     *platforms.Top
	withIDs bool
	ids     []int64
	morsels []morsel
	taken   atomic.Int64

	mu      sync.Mutex
	workers []*worker
}

func (d *dataset) Scan(_ context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	for _, i := range request.Fields {
		if field := d.fields[i]; field.Type.Kind == operators.KindUnsupported {
			return nil, fmt.Errorf("%s: column %q has the type %s, which is not supported",
				d.files[0].Name, field.Name, field.Type)
		}
	}
	s := &scanner{dataset: d, fields: request.Fields, members: request.Members, bounds: request.Bounds, top: request.Top}
	s.withIDs, s.ids = request.WithIDs, request.IDs
	for _, i := range files {
		for j, group := range d.files[i].groups {
			m := morsel{file: i, group: j, rows: group.rows}
			if d.mayMatch(m, request.Bounds) && (s.ids == nil || len(s.wantedIn(m)) > 0) {
				s.morsels = append(s.morsels, m)
			}
		}
	}
	if workers := runtime.GOMAXPROCS(0); workers > 1 && s.ids == nil {
		s.sliceLast(2*workers - 1)
	}
	for i := range s.morsels {
		s.morsels[i].number = i
	}
	if s.top != nil {
		s.putBestFirst()
	}
	return s, nil
}

// sliceLast cuts the large ones among the last so many row groups, so that every worker has a share until the end.
func (s *scanner) sliceLast(groups int) {
	const mostSlices = 1 << 12
	first := max(len(s.morsels)-groups, 0)
	last := slices.Clone(s.morsels[first:])
	s.morsels = s.morsels[:first]
	for _, m := range last {
		end, size := m.rows, max(sliceRows, m.rows/mostSlices)
		if s.dataset.files[m.file].Remote || end < 2*size {
			size = end
		}
		for ; m.from < end; m.from += size {
			m.rows = min(size, end-m.from)
			s.morsels = append(s.morsels, m)
		}
	}
}

// take returns the next morsel that no worker has had.
func (s *scanner) take() (morsel, bool) {
	next := s.taken.Add(1) - 1
	if next >= int64(len(s.morsels)) {
		return morsel{}, false
	}
	return s.morsels[next], true
}

func (s *scanner) NewWorker() platforms.MorselReader {
	w := &worker{scanner: s, columns: make([]columnReader, len(s.fields))}
	w.batch.Columns = make([]*vector.Vector, len(s.fields))
	if s.withIDs {
		w.batch.Columns, w.ids = append(w.batch.Columns, nil), vector.New(operators.BigInt)
	}
	for i, field := range s.fields {
		w.columns[i].typ, w.columns[i].members = s.dataset.fields[field].Type, s.members[field]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.workers = append(s.workers, w)
	return w
}

func (s *scanner) Close() (err error) {
	for _, w := range s.workers {
		err = errors.Join(err, w.closeFile())
	}
	return err
}
