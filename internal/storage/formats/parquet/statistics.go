package parquet

import (
	"context"
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// maxRemoteProbes is the most columns whose dictionaries are worth a request each.
const maxRemoteProbes = 4 * concurrentReads

// Statistics adds up the footers. Beyond them it reads only the dictionary headers of the largest row group.
func (d *dataset) Statistics(ctx context.Context) (*platforms.Statistics, error) {
	stats := &platforms.Statistics{Exact: true, Columns: make([]platforms.ColumnStatistics, len(d.fields))}
	var sampleFile *file
	var sample *rowGroup
	for _, f := range d.files {
		for i := range f.groups {
			stats.Rows += float64(f.groups[i].rows)
			if sample == nil || f.groups[i].rows > sample.rows {
				sampleFile, sample = f, &f.groups[i]
			}
		}
	}
	if sample == nil {
		return stats, nil
	}
	dictionaries, err := sampleFile.probeDictionaries(ctx, sample)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sampleFile.Name, err)
	}
	for i := range d.fields {
		stats.Columns[i] = d.summarize(i, sample).statistics(stats.Rows, dictionaries[i])
	}
	return stats, nil
}

// dictionarySize is what the header of a dictionary page says.
type dictionarySize struct{ values, bytes float64 }

// probeDictionaries returns the size of each field's dictionary in a row group, or zero.
func (f *file) probeDictionaries(ctx context.Context, group *rowGroup) ([]dictionarySize, error) {
	sizes := make([]dictionarySize, len(f.columns))
	if f.Remote && len(f.columns) > maxRemoteProbes {
		return sizes, nil
	}
	contents, err := f.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer contents.Close()
	var probes errgroup.Group
	probes.SetLimit(1)
	if f.Remote {
		probes.SetLimit(concurrentReads)
	}
	for i, n := range f.columns {
		if n != nil && n.leaf != nil && group.chunks[n.leaf.index].hasDictionary {
			probes.Go(guard.Func(func() error {
				sizes[i] = probeDictionary(contents, &group.chunks[n.leaf.index])
				return nil
			}))
		}
	}
	return sizes, probes.Wait()
}

// probeDictionary leaves a damaged chunk for a scan to report, if any scan needs it.
func probeDictionary(contents formats.Contents, c *chunk) dictionarySize {
	var p pages
	p.bytes.reset(contents, c, 0)
	if p.readHeader() != nil || p.header.Type != format.DictionaryPage {
		return dictionarySize{}
	}
	return dictionarySize{float64(p.header.DictionaryPageHeader.V.NumValues), float64(p.header.UncompressedPageSize)}
}

// summary is what the footers say about one field.
type summary struct {
	typ              operators.Type
	nulls            float64
	bytes, textBytes float64
	groups           []groupSummary
	ranged           bool // every group that has values has a range
	sample           groupSummary
}

type groupSummary struct {
	chunk  *chunk
	values float64 // that are not NULL
	valueRange
}

func (d *dataset) summarize(field int, sample *rowGroup) *summary {
	s := &summary{typ: d.fields[field].Type, ranged: true}
	for _, f := range d.files {
		n := f.columns[field]
		for i := range f.groups {
			switch group := &f.groups[i]; {
			case n == nil:
				s.nulls += float64(group.rows)
			case n.leaf == nil:
				s.bytes, s.ranged = s.bytes+n.storedBytes(group), false
			default:
				s.add(n, group, group == sample)
			}
		}
	}
	return s
}

func (n *node) storedBytes(group *rowGroup) (size float64) {
	if n.leaf != nil {
		return float64(group.chunks[n.leaf.index].uncompressed)
	}
	for _, child := range n.children {
		size += child.storedBytes(group)
	}
	return size
}

func (s *summary) add(n *node, group *rowGroup, isSample bool) {
	c := &group.chunks[n.leaf.index]
	nulls := min(max(c.nulls, 0), group.rows)
	s.nulls += float64(nulls)
	s.bytes += float64(c.uncompressed)
	s.textBytes += float64(c.textBytes)
	if nulls == group.rows {
		return
	}
	values, known := c.valueRange(n, s.typ)
	s.ranged = s.ranged && known
	s.groups = append(s.groups, groupSummary{c, float64(group.rows - nulls), values})
	if isSample {
		s.sample = s.groups[len(s.groups)-1]
	}
}

func (s *summary) statistics(rows float64, dictionary dictionarySize) platforms.ColumnStatistics {
	stats, values := platforms.ColumnStatistics{NullFraction: s.nulls / rows}, rows-s.nulls
	if values == 0 {
		return stats
	}
	for _, g := range s.groups {
		if s.ranged && (stats.Min == nil || eval.Compare(s.typ, g.min, stats.Min) < 0) {
			stats.Min = g.min
		}
		if s.ranged && (stats.Max == nil || eval.Compare(s.typ, g.max, stats.Max) > 0) {
			stats.Max = g.max
		}
	}
	stats.Width, stats.Distinct = s.width(values, dictionary), s.distinct(values, dictionary)
	if possible := possibleValues(stats.Min, stats.Max); possible > 0 && stats.Distinct > 0 {
		stats.Distinct = min(stats.Distinct, possible)
	} else if possible > 0 {
		stats.Distinct = min(values, possible)
	}
	return stats
}

func (s *summary) width(values float64, dictionary dictionarySize) float64 {
	switch {
	case s.typ.IsNested():
		return s.bytes / values
	case !holdsBytes(s.typ):
		return 8
	case s.textBytes > 0:
		return s.textBytes / values
	case dictionary.values > 0:
		return max(dictionary.bytes/dictionary.values-lengthBytes, 1)
	default:
		return max(s.bytes/values-lengthBytes, 1)
	}
}

// distinct scales the sample's count of distinct values to the table, or returns zero. The groups whose ranges
// overlap the sample's draw on the same values as it does, and the others on as many values of their own.
func (s *summary) distinct(values float64, dictionary dictionarySize) float64 {
	if s.sample.chunk == nil {
		return 0
	}
	seen := float64(s.sample.chunk.distinct)
	if seen <= 0 {
		seen = dictionary.values
	}
	switch {
	case seen <= 0:
		return 0
	case s.sample.chunk.fellBack, seen >= s.sample.values:
		return values
	}
	alike, groups := 0.0, []groupSummary{}
	for _, g := range s.groups {
		if !s.ranged || s.overlap(g.valueRange, s.sample.valueRange) {
			alike, groups = alike+g.values, append(groups, g)
		}
	}
	shared := expectedDistinct(domainSize(seen, s.sample.values), alike)
	const fewValues = 1000 // among so few, an end that only one group has is more likely an outlier
	if s.ranged && seen > fewValues {
		shared = max(shared, min(seen/s.recurrence(groups), seen*alike/s.sample.values))
	}
	return math.Round(shared * values / alike)
}

// recurrence estimates the chance that a group has a given value, by how many have the least and the greatest of all.
// Where values come in runs, as the customers of the lines of orders do, one group repeats each and yet has few of them.
func (s *summary) recurrence(groups []groupSummary) float64 {
	all, hits := s.sample.valueRange, 0.0
	for _, g := range groups {
		if eval.Compare(s.typ, g.min, all.min) < 0 {
			all.min = g.min
		}
		if eval.Compare(s.typ, g.max, all.max) > 0 {
			all.max = g.max
		}
	}
	for _, g := range groups {
		if eval.Compare(s.typ, g.min, all.min) == 0 {
			hits++
		}
		if eval.Compare(s.typ, g.max, all.max) == 0 {
			hits++
		}
	}
	return hits / float64(2*len(groups))
}

// overlap does not count ranges that only touch, as those of sorted data do.
func (s *summary) overlap(a, b valueRange) bool {
	return a == b || eval.Compare(s.typ, a.min, b.max) < 0 && eval.Compare(s.typ, b.min, a.max) < 0
}

// expectedDistinct returns how many of a domain's equally likely values appear in a number of draws.
func expectedDistinct(domain, draws float64) float64 { return domain * -math.Expm1(-draws/domain) }

// domainSize inverts [expectedDistinct], by bisection.
func domainSize(seen, draws float64) float64 {
	low, high := seen, draws*draws
	for range 40 {
		if middle := math.Sqrt(low * high); expectedDistinct(middle, draws) < seen {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// possibleValues counts the values in a range of a discrete type, and is zero for any other.
func possibleValues(least, greatest operators.Value) float64 {
	switch least := least.(type) {
	case bool:
		return 2
	case int64:
		return float64(greatest.(int64)) - float64(least) + 1
	case operators.Int128:
		return greatest.(operators.Int128).Float(0) - least.Float(0) + 1
	default:
		return 0
	}
}
