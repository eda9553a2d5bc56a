package table

import (
	"context"
	"slices"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// indexBytes is what a held row takes in bucketOf and sorted.
const indexBytes = 8

// buckets is rows that are sorted into numbered buckets, each of which keeps the order in which its rows came. Rows
// are held in memory up to a limit, and then move to a spill file, as one run of blocks for each bucket.
type buckets struct {
	fields []operators.Field
	memory *platforms.Budget
	limit  int64
	file   *spill.File

	held     *vector.Batch
	bucketOf []int32 // for each held row
	sorted   []int32 // the held rows by bucket, once sort has been called
	all      []bucket
	count    int64 // of all rows that were added
}

type bucket struct {
	blocks   []spill.Block
	from, to int // its held rows, in sorted
}

func newBuckets(fields []operators.Field, memory *platforms.Budget, limit int64, disk *spill.Disk) *buckets {
	return &buckets{fields: fields, memory: memory.Elastic(), limit: limit, file: disk.NewFile(), held: newBatch(fields)}
}

func newBatch(fields []operators.Field) *vector.Batch {
	batch := &vector.Batch{Columns: make([]*vector.Vector, len(fields))}
	for i, field := range fields {
		batch.Columns[i] = vector.New(field.Type)
	}
	return batch
}

// add copies rows, each into the bucket that bucketOf gives.
func (b *buckets) add(columns []*vector.Vector, bucketOf []int32) error {
	if len(bucketOf) == 0 {
		return nil
	}
	for i, v := range b.held.Columns {
		v.AppendRange(columns[i], 0, len(bucketOf))
	}
	b.held.Len += len(bucketOf)
	b.count += int64(len(bucketOf))
	b.bucketOf = append(b.bucketOf, bucketOf...)
	missing := int(slices.Max(bucketOf)) + 1 - len(b.all)
	if missing > 0 {
		b.all = append(b.all, make([]bucket, missing)...)
	}
	return b.memory.Reserve("a write", b.held.Size()+int64(cap(b.bucketOf))*indexBytes-b.memory.Used())
}

// full reports whether the held rows must leave memory.
func (b *buckets) full() bool {
	return b.held.RangeSize(0, b.held.Len)+int64(b.held.Len)*indexBytes > b.limit || b.memory.Crowded(0)
}

// sort orders the held rows by bucket, by counting. It must come between add and the methods below.
func (b *buckets) sort() {
	counts := make([]int, len(b.all))
	for _, n := range b.bucketOf {
		counts[n]++
	}
	start := 0
	for n, count := range counts {
		b.all[n].from, b.all[n].to = start, start
		start += count
	}
	b.sorted = slices.Grow(b.sorted[:0], b.held.Len)[:b.held.Len]
	for row, n := range b.bucketOf {
		b.sorted[b.all[n].to] = int32(row)
		b.all[n].to++
	}
}

// heldRows returns how many rows of a bucket are in memory.
func (b *buckets) heldRows(n int) int { return b.all[n].to - b.all[n].from }

// bytes estimates the size of a bucket's rows.
func (b *buckets) bytes(n int) int64 {
	if n >= len(b.all) {
		return 0
	}
	total := int64(b.heldRows(n)) * b.rowBytes()
	for _, block := range b.all[n].blocks {
		total += int64(block.Bytes)
	}
	return total
}

func (b *buckets) rowBytes() int64 {
	return b.held.RangeSize(0, b.held.Len)/int64(max(b.held.Len, 1)) + 1
}

// read hands a bucket's rows to use. Several goroutines may read at once.
func (b *buckets) read(ctx context.Context, n int, use func(*vector.Batch) error) error {
	if n >= len(b.all) {
		return nil
	}
	batch := newBatch(b.fields)
	for _, block := range b.all[n].blocks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := b.file.Read(block, batch); err != nil {
			return err
		}
		if err := use(batch); err != nil {
			return err
		}
	}
	return b.readHeld(ctx, n, newBatch(b.fields), use)
}

func (b *buckets) readHeld(ctx context.Context, n int, batch *vector.Batch, use func(*vector.Batch) error) error {
	for rows := range slices.Chunk(b.sorted[b.all[n].from:b.all[n].to], vector.RowsFor(b.rowBytes())) {
		if err := ctx.Err(); err != nil {
			return err
		}
		Gather(batch, b.held, rows)
		if err := use(batch); err != nil {
			return err
		}
	}
	return nil
}

// drop forgets the rows of a bucket.
func (b *buckets) drop(n int) { b.all[n] = bucket{} }

// spill moves the held rows to disk.
func (b *buckets) spill(ctx context.Context) error {
	batch := newBatch(b.fields)
	for n := range b.all {
		err := b.readHeld(ctx, n, batch, func(rows *vector.Batch) error {
			block, err := b.file.Write(rows)
			b.all[n].blocks = append(b.all[n].blocks, block)
			return err
		})
		if err != nil {
			return err
		}
		b.all[n].from, b.all[n].to = 0, 0
	}
	b.held.Reset()
	b.bucketOf = b.bucketOf[:0]
	if b.memory.Crowded(0) { // otherwise the next rows reuse the memory
		b.dropHeld()
	}
	return nil
}

func (b *buckets) dropHeld() {
	b.held, b.bucketOf, b.sorted = newBatch(b.fields), nil, nil
	b.memory.ReleaseAll()
}

// close gives back the memory and the disk space.
func (b *buckets) close() {
	b.dropHeld()
	b.file.Close()
}
