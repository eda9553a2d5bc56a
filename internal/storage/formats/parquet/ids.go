package parquet

import (
	"slices"

	"github.com/wayang/wayang/platforms/vector"
)

// A row's id is the position of its file in the dataset, followed by this many bits for its position in the file.
const positionBits = 40

// CanFetch implements [platforms.Fetcher].
func (d *dataset) CanFetch() bool { return len(d.files) < 1<<(63-positionBits) }

// firstID returns the id of the first row of a morsel's row group.
func (d *dataset) firstID(m morsel) int64 {
	return int64(m.file)<<positionBits + d.files[m.file].groups[m.group].first
}

// wantedIn returns the ids that the scan asks for in a morsel, which is a whole row group.
func (s *scanner) wantedIn(m morsel) []int64 {
	first := s.dataset.firstID(m)
	from, _ := slices.BinarySearch(s.ids, first)
	to, _ := slices.BinarySearch(s.ids, first+m.rows)
	return s.ids[from:to]
}

// unwantedRows returns the gaps between the rows that the scan asks for in a morsel.
func (s *scanner) unwantedRows(m morsel) []rowRange {
	var gaps []rowRange
	first, from := s.dataset.firstID(m), int64(0)
	for _, id := range s.wantedIn(m) {
		if id-first > from {
			gaps = append(gaps, rowRange{from, id - first})
		}
		from = id - first + 1
	}
	return append(gaps, rowRange{from, m.rows})
}

// batchIDs returns the ids of the rows of the latest batch.
func (w *worker) batchIDs() *vector.Vector {
	w.ids.Len = w.batch.Len
	w.ids.Ints, _ = extend(w.ids.Ints[:0], w.batch.Len)
	first := w.scanner.dataset.firstID(w.morsel) + w.row
	for i := range w.ids.Ints {
		w.ids.Ints[i] = first + int64(i)
	}
	return w.ids
}
