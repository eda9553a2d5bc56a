package scramble

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	// Row groups are few and large, so they are dealt to fewer replicates than a scramble has.
	pageReplicates = 32
	// A table needs so many row groups or pages for half of them to give each replicate a few.
	leastRowGroups = 256
	leastPages     = 2048
)

// pager is a platform whose pages can be sampled.
type pager interface {
	platforms.Pager
	platforms.Catalog
}

// paged is a table whose row groups or pages are the units of a sample.
type paged struct {
	sample.Sample
	pages int64
	only  func([]platforms.Page) *operators.Table
}

// OwnBlocks returns a sample of a table's own row groups or pages, or nil if it has too few.
func (l *Library) OwnBlocks(table *operators.Table) (*sample.Sample, error) {
	listing, err := files.List(table)
	if err != nil {
		return nil, err
	}
	var p *paged
	if listing != nil {
		p = l.rowGroupsOf(table, listing)
	} else {
		p, err = l.pagesOf(table)
	}
	if p == nil || err != nil {
		return nil, err
	}
	return p.sample(), nil
}

func (l *Library) rowGroupsOf(table *operators.Table, listing *files.Listing) *paged {
	groups := listing.RowGroups()
	if len(groups) < leastRowGroups {
		return nil
	}
	p := &paged{pages: int64(len(groups)), only: listing.OnlyPages}
	for _, group := range groups {
		p.Rows, p.UnitRows = p.Rows+group.Rows, max(p.UnitRows, group.Rows)
	}
	p.Version = l.Version(table)
	if p.Version == "" {
		return nil
	}
	footers := l.Cache.ready().footers
	p.Columns, _ = footers.Get(p.Version)
	if p.Columns == nil {
		p.Columns = summarize(table)
		footers.Add(p.Version, p.Columns)
	}
	if len(listing.Partitions()) > 0 {
		p.Domains = []sample.Domain{partitionsOf(listing)}
	}
	return p
}

func partitionsOf(listing *files.Listing) sample.Domain {
	partitions, seen := listing.Partitions(), map[string]bool{}
	keys := sample.Domain{Fields: slices.Sorted(maps.Keys(partitions))}
	for file := range listing.Addresses {
		var row []operators.Value
		for _, field := range keys.Fields {
			row = append(row, partitions[field].Values[file])
		}
		if key := fmt.Sprintf("%#v", row); !seen[key] {
			seen[key], keys.Rows = true, append(keys.Rows, row)
		}
	}
	return keys
}

// summarize returns what the footers prove of each field.
func summarize(table *operators.Table) []sample.Column {
	columns := make([]sample.Column, len(table.Fields))
	for field := range columns {
		known := table.Handle.(platforms.Summarizer).Summarize(field)
		isCounted := known.Rows != nil && known.Count != nil
		columns[field] = sample.Column{Min: known.Min, Max: known.Max, NoNulls: isCounted && *known.Count == *known.Rows}
	}
	return columns
}

// pagesOf knows no ranges, since a database's statistics come from a sample.
func (l *Library) pagesOf(table *operators.Table) (*paged, error) {
	platform, ok := l.Job.Platform(table.Platform).(pager)
	if !ok {
		return nil, nil
	}
	pages, mostRows, err := platform.Pages(l.Job.Context(), table)
	if pages < leastPages || err != nil {
		return nil, err
	}
	statistics, err := platform.Statistics(l.Job.Context(), table)
	if err != nil {
		return nil, err
	}
	p := &paged{pages: pages}
	p.only = func(chosen []platforms.Page) *operators.Table { return platform.OnlyPages(table, chosen) }
	p.Rows, p.UnitRows = int64(statistics.Rows), mostRows
	p.Version = cmp.Or(l.Version(table), fmt.Sprint(rand.Uint64()))
	for _, field := range table.Fields {
		p.Columns = append(p.Columns, sample.Column{NoNulls: field.NotNull})
	}
	return p, nil
}

// sample cuts a random order of up to half of the pages into blocks, each a quarter as large as those before it.
func (p *paged) sample() *sample.Sample {
	const growth = 4
	s := p.Sample
	s.Kind, s.Replicates = sample.Stored, pageReplicates
	ends := []int64{0}
	for {
		from := ends[len(ends)-1]
		pages := max(from/growth/pageReplicates, 1) * pageReplicates
		if from+pages > p.pages/2 {
			break
		}
		share := float64(pages) / float64(p.pages)
		s.Blocks = append(s.Blocks, sample.Block{Rows: int64(share * float64(s.Rows)), Share: share})
		ends = append(ends, from+pages)
	}
	s.Read = func(scan *operators.Scan, from, to int) (operators.Node, operators.Column, error) {
		label := operators.NewColumn(replicateColumn, operators.Integer)
		columns := append(slices.Clip(scan.Cols), label)
		if from == to {
			return &operators.Values{Cols: columns}, label, nil
		}
		table := p.only(p.draw(ends[from], ends[to]))
		fields := append(slices.Clip(scan.Fields), len(table.Fields)-1)
		return &operators.Scan{Meta: scan.Helping(), Table: table, Fields: fields, Cols: columns}, label, nil
	}
	return &s
}

// draw returns the pages between two positions of the random order, in the order in which they are stored. It shuffles
// only as far as it must. The order stays the same for as long as the table has as many pages and rows.
func (p *paged) draw(from, to int64) []platforms.Page {
	random := rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, p.pages, p.Rows))))
	moved := map[int64]int64{}
	pageAt := func(position int64) int64 {
		if page, wasMoved := moved[position]; wasMoved {
			return page
		}
		return position
	}
	var drawn []platforms.Page
	for position := range to {
		other := position + random.Int64N(p.pages-position)
		if position >= from {
			drawn = append(drawn, platforms.Page{Number: pageAt(other), Label: int32(position % pageReplicates)})
		}
		moved[other] = pageAt(position)
	}
	slices.SortFunc(drawn, func(a, b platforms.Page) int { return cmp.Compare(a.Number, b.Number) })
	return drawn
}
