package local_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/parquet"
	op "github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Parquet is the source that decodes lazily, follows a cutoff, leaves out members and knows summaries.

type parquetSource struct {
	formats.Dataset
	platforms.Summarizer
	files int
}

func (s parquetSource) Scan(ctx context.Context, request platforms.ScanRequest) (platforms.Scanner, error) {
	return s.Dataset.Scan(ctx, lo.Range(s.files), request)
}

func (s parquetSource) CanFetch() bool { return s.Dataset.(platforms.Fetcher).CanFetch() }

type contents struct{ *bytes.Reader }

func (contents) Close() error { return nil }

// moveToParquet makes a scan read its rows from several files.
func (g generator) moveToParquet(t *testing.T, scan *op.Scan) {
	var files []formats.File
	for rows := range slices.Chunk(sourceOf(scan).rows, pick(g, 40, 3000, 10_000)) {
		var data bytes.Buffer
		encoder := must(parquet.Format.NewEncoder(&data, scan.Table.Fields, op.WriteOptions{}))
		batch := vector.NewBatch(scan.Cols)
		for _, r := range rows {
			batch.AppendRow(r)
		}
		if encoder.Encode(batch) != nil || encoder.Close() != nil {
			t.Fatal("the file was not written")
		}
		open := func(context.Context) (formats.Contents, error) { return contents{bytes.NewReader(data.Bytes())}, nil }
		files = append(files, formats.File{Size: int64(data.Len()), Open: open})
	}
	dataset := must(parquet.Format.Open(t.Context(), files, op.ReadOptions{}))
	scan.Table.Handle = parquetSource{dataset, dataset.(platforms.Summarizer), len(files)}
}

func overParquet(t *testing.T, seeds int, ordered bool, draw func(g generator, scan *op.Scan) op.Node) {
	for seed := range seeds {
		g := seeded(seed)
		scan := g.table(pick(g, 100, 1000, 9000), small, many, float, money, text, date, list, pair)
		j := jobOf(draw(g, scan))
		want := reference{}.rows(j.Root)
		g.moveToParquet(t, scan)
		j.Rows = map[op.Node]float64{scan: pick(g, 100.0, 1e6)} // a top-n fetches late from a large table
		j.check(t, fmt.Sprintf("seed %d", seed), ample, want, ordered)
	}
}

func TestFiltersOverParquet(t *testing.T) {
	overParquet(t, 40, true, func(g generator, scan *op.Scan) op.Node {
		var terms []op.Expr
		for range 4 {
			if filter, ok := g.sometimesFiltered(scan).(*op.Filter); ok {
				terms = append(terms, filter.Predicate)
			}
		}
		if g.chance() { // which leaves some files whole
			terms = append(terms, fn(pick(g, op.Less, op.GreaterOrEqual), scan.Cols[0].Ref(), op.Int(40*g.Int64N(90))))
		}
		return g.someColumns(op.Where(scan, terms...))
	})
}

func TestTopNOverParquet(t *testing.T) {
	overParquet(t, 100, true, func(g generator, scan *op.Scan) op.Node {
		key, id := pick(g, scan.Cols[:7]...), scan.Cols[0]
		sorted := &op.Sort{Input: g.sometimesFiltered(scan), Keys: g.directions(key)}
		limit := &op.Limit{Input: sorted, Offset: g.Int64N(3), Count: pick[int64](g, 1, 10, 300)}
		if g.chance() { // ties may come in any order, so only the key is shown
			return &op.Project{Input: limit, Items: op.PassThrough([]op.Column{key})}
		}
		sorted.Keys = append(sorted.Keys, g.directions(pick(g, scan.Cols[1:]...), id)[g.IntN(2):]...)
		return limit
	})
}

func TestSummariesOverParquet(t *testing.T) {
	overParquet(t, 30, true, func(g generator, scan *op.Scan) op.Node {
		aggregate := &op.Aggregate{Input: scan}
		for range 1 + g.IntN(4) {
			call := aggregateOf(pick(g, op.Min, op.Max, op.Count), pick(g, scan.Cols[:7]...).Ref())
			aggregate.Calls = append(aggregate.Calls, pick(g, call, call, call, op.CountRows()))
		}
		return aggregate
	})
}

func TestNullTestsOverParquet(t *testing.T) {
	overParquet(t, 40, true, func(g generator, scan *op.Scan) op.Node {
		var rows op.Node = scan
		if g.chance() {
			rows = op.Where(scan, fn(op.Not, fn(op.IsNull, pick(g, scan.Cols...).Ref())))
		}
		aggregate := &op.Aggregate{Input: g.sometimesFiltered(rows)}
		for range 1 + g.IntN(4) {
			call := aggregateOf(pick(g, op.Count, op.Count, op.Max), pick(g, scan.Cols[:7]...).Ref())
			aggregate.Calls = append(aggregate.Calls, call)
		}
		return aggregate
	})
}

func TestMembersOverParquet(t *testing.T) {
	overParquet(t, 20, true, func(g generator, scan *op.Scan) op.Node {
		whole := scan.Cols[8].Ref()
		part := func() op.Expr {
			return pick(g, fn("subscript", whole, literal(op.Text, pick(g, "a", "a", "b"))), op.Expr(whole))
		}
		shown := part()
		items := []op.Item{{Column: op.NewColumn("shown", shown.Type()), Expr: shown}}
		return &op.Project{Input: op.Where(scan, fn(op.Not, fn(op.IsNull, part()))), Items: items}
	})
}
