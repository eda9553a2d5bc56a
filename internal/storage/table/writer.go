package table

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/internal/storage/filetype"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	maxPartitions = 100_000 // in one write
	maxHeldBytes  = 128 << 20
	heldShare     = 8         // rows wait in at most one part in so many of the memory budget
	maxOpenFiles  = 16        // of the partitions that are written while rows still come
	openFileBytes = 512 << 20 // of the budget for each of those, since its encoder holds two row groups
	closingFiles  = 8         // that are written at once after the last row
)

// Destination is where and how a writer puts its rows.
type Destination struct {
	Format   Committer
	Place    place.Place
	Name     string // of the table, in messages
	Type     *filetype.Type
	Options  operators.WriteOptions // with the mode and the compression settled
	Memory   *platforms.Budget
	SpillDir string

	// Clear is as in [Change], and the others are as in [operators.Target]. The marker is the last column.
	DeleteMarker       string
	AddsColumns, Clear bool
	State              []operators.StateChange
}

// writer gives each partition one new file, in whatever order the rows come. Rows wait in memory and then on disk
// until the last has come. Only a few large partitions are written before that, which spares their rows the disk.
type writer struct {
	Destination
	columns
	change Change
	disk   *spill.Disk

	rows       *buckets   // the stored columns, with a bucket for each partition
	deletions  *deletions // nil unless the rows have a delete marker
	partitions []*partition
	numbers    map[string]int32 // of the partitions, by their encoded values
	openFiles  int
	hasValues  []bool // for each field, whether it was not NULL in some row

	commit   Commit  // nil until the first file is started
	schema   *schema // likewise
	prepared bool

	key, lastKey []byte  // scratch
	bucketOf     []int32 // scratch
}

// partition is the rows with one value of the partition columns.
type partition struct {
	number int
	values []operators.Value
	file   RowWriter // nil until it is started
}

// NewWriter starts a write of rows with the given fields to a table.
func NewWriter(ctx context.Context, to Destination, fields []operators.Field) (platforms.Writer, error) {
	w := &writer{Destination: to, disk: spill.NewDisk(to.SpillDir), numbers: map[string]int32{}}
	marked := to.DeleteMarker != ""
	if marked {
		fields = fields[:len(fields)-1]
	}
	if err := w.settleColumns(fields); err != nil {
		return nil, w.wrap(err)
	}
	w.change = Change{
		Place: to.Place, Mode: to.Options.Mode, Type: to.Type, Options: to.Options,
		PartitionBy: pick(fields, w.partitionBy), Clear: to.Clear, State: to.State,
	}
	if err := to.Format.Check(ctx, w.change); err != nil {
		return nil, err
	}
	w.hasValues = make([]bool, len(fields))
	w.rows = newBuckets(pick(fields, w.stored), to.Memory, w.heldBytes(), w.disk)
	if marked {
		w.deletions = w.newDeletions()
	}
	if len(w.partitionBy) == 0 { // the whole table is one partition, even if no row comes
		w.partitions, w.numbers[""] = []*partition{{}}, 0
	}
	return w, nil
}

func (w *writer) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", w.Name, err)
}

func (w *writer) heldBytes() int64 { return min(maxHeldBytes, w.Memory.Limit()/heldShare) }

// settleColumns makes wrong options and types show now, and not when the first file is written.
func (w *writer) settleColumns(fields []operators.Field) (err error) {
	w.columns, err = splitColumns(fields, w.Options)
	if err != nil {
		return err
	}
	probe, err := w.Type.NewEncoder(io.Discard, pick(fields, w.stored), encoderOptions(w.Options))
	if err != nil {
		return err
	}
	return probe.Close()
}

func (w *writer) Write(ctx context.Context, batch *vector.Batch) error {
	batch, err := w.deletions.take(ctx, batch)
	if err != nil {
		return err
	}
	for i, v := range batch.Columns {
		for row := 0; row < batch.Len && !w.hasValues[i]; row++ {
			w.hasValues[i] = !v.IsNull(row)
		}
	}
	if err := w.findPartitions(batch); err != nil {
		return err
	}
	if err := w.rows.add(pick(batch.Columns, w.stored), w.bucketOf); err != nil {
		return err
	}
	if !w.rows.full() {
		return nil
	}
	return w.makeRoom(ctx)
}

// makeRoom writes the rows in memory: those of large partitions to their files, and the others to the spill file.
func (w *writer) makeRoom(ctx context.Context) error {
	w.rows.sort()
	for _, p := range w.partitions {
		if p.file == nil && !w.deservesOpenFile(p) {
			continue
		}
		if p.file == nil {
			w.openFiles++
		}
		if err := w.begin(ctx); err != nil {
			return err
		}
		if err := w.writeRows(ctx, p); err != nil {
			return err
		}
		w.rows.drop(p.number)
	}
	return w.rows.spill(ctx)
}

// findPartitions notes the partition of each row in bucketOf.
func (w *writer) findPartitions(batch *vector.Batch) (err error) {
	w.bucketOf = w.bucketOf[:0]
	var number int32
	for row := range batch.Len {
		w.key, w.lastKey = w.lastKey[:0], w.key
		for _, column := range w.partitionBy {
			w.key = AppendKey(w.key, batch.Columns[column], row)
		}
		if row == 0 || !bytes.Equal(w.key, w.lastKey) {
			number, err = w.partitionOf(batch, row)
			if err != nil {
				return err
			}
		}
		w.bucketOf = append(w.bucketOf, number)
	}
	return nil
}

// partitionOf returns the number of the partition of a row, whose values are encoded in key.
func (w *writer) partitionOf(batch *vector.Batch, row int) (int32, error) {
	number, known := w.numbers[string(w.key)]
	if known {
		return number, nil
	}
	if len(w.partitions) == maxPartitions {
		return 0, w.wrap(fmt.Errorf("partition_by makes more than %d partitions", maxPartitions))
	}
	p := &partition{number: len(w.partitions)}
	for _, column := range w.partitionBy {
		p.values = append(p.values, batch.Columns[column].Value(row))
	}
	w.partitions = append(w.partitions, p)
	w.numbers[string(w.key)] = int32(p.number)
	return int32(p.number), nil
}

// deservesOpenFile reports whether a partition is one of the few large ones. An upsert must know all of its keys
// before it writes a file.
func (w *writer) deservesOpenFile(p *partition) bool {
	most := int(max(1, min(maxOpenFiles, w.Memory.Limit()/openFileBytes)))
	large := w.rows.heldRows(p.number)*2*maxOpenFiles >= w.rows.held.Len
	return w.change.Mode != operators.Upsert && w.openFiles < most && large
}

// begin starts the commit, unless it is started. It comes as late as it can, since other writers then have to wait.
func (w *writer) begin(ctx context.Context) error {
	if w.commit != nil {
		return nil
	}
	commit, err := w.Format.Begin(ctx, w.change)
	if err != nil {
		return err
	}
	w.commit = commit
	w.schema, err = w.matchSchema(ctx)
	return err
}

// writeRows writes the rows that wait for a partition to its file, which it starts if need be.
func (w *writer) writeRows(ctx context.Context, p *partition) error {
	if p.file == nil {
		file, err := w.commit.Add(ctx, p.values, w.schema.written)
		if err != nil {
			return err
		}
		p.file = file
	}
	return w.readRows(ctx, p, func(batch *vector.Batch) error { return p.file.Write(ctx, batch) })
}

// readRows hands the rows that wait for a partition to use, with the columns that are written.
func (w *writer) readRows(ctx context.Context, p *partition, use func(*vector.Batch) error) error {
	converter, err := w.schema.newConverter()
	if err != nil {
		return w.wrap(err)
	}
	return w.rows.read(ctx, p.number, func(batch *vector.Batch) error {
		converted, err := converter.convert(batch)
		if err != nil {
			return w.wrap(err)
		}
		return use(converted)
	})
}

func (w *writer) Prepare(ctx context.Context) error {
	if w.prepared {
		return nil
	}
	defer w.rows.close()
	defer w.deletions.close()
	w.rows.sort()
	if err := w.begin(ctx); err != nil {
		return err
	}
	tasks, err := w.plan(ctx)
	if err == nil {
		err = w.run(ctx, tasks)
	}
	w.prepared = err == nil
	return err
}

// task is the work that is left for one partition after the last row has come.
type task struct {
	partition *partition // nil if the partition gets no new rows
	rewritten []int      // the files of the base from which an upsert deletes rows
}

func (w *writer) plan(ctx context.Context) ([]task, error) {
	if w.rows.count+w.deletions.count() == 0 && w.schema.base != nil {
		return nil, nil
	}
	tasks := make([]task, len(w.partitions))
	for i, p := range w.partitions {
		tasks[i].partition = p
	}
	if w.change.Mode == operators.Upsert {
		return w.planUpsert(ctx, tasks)
	}
	return tasks, nil
}

// run does several small tasks at once, and a large one alone.
func (w *writer) run(ctx context.Context, tasks []task) error {
	room := max(w.heldBytes(), closingFiles)
	free := semaphore.NewWeighted(room)
	group, ctx := errgroup.WithContext(ctx)
	var stopped error
	for _, t := range tasks {
		weight := min(room, max(w.taskBytes(t), room/closingFiles))
		stopped = free.Acquire(ctx, weight)
		if stopped != nil {
			break
		}
		group.Go(guard.Func(func() error {
			defer free.Release(weight)
			return w.finish(ctx, t)
		}))
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return stopped
}

// taskBytes estimates the memory that the encoder of a task needs.
func (w *writer) taskBytes(t task) (size int64) {
	const encoderCopies, compressionRatio = 2, 4
	if t.partition != nil {
		size = w.rows.bytes(t.partition.number)
	}
	for _, file := range t.rewritten {
		size += w.schema.base.Files[file].Size * compressionRatio
	}
	return size * encoderCopies
}

func (w *writer) finish(ctx context.Context, t task) error {
	if err := w.rewrite(ctx, t); err != nil || t.partition == nil {
		return err
	}
	if w.rows.count == 0 && w.schema.base != nil && len(t.rewritten) == 0 {
		return nil // the rows only deleted keys that the table does not have
	}
	if w.change.Mode == operators.Replace {
		if err := w.commit.Clear(ctx, t.partition.values); err != nil {
			return err
		}
	}
	if err := w.writeRows(ctx, t.partition); err != nil {
		return err
	}
	return t.partition.file.Prepare(ctx)
}

func (w *writer) Commit(ctx context.Context) error {
	if err := w.Prepare(ctx); err != nil {
		return err
	}
	return w.commit.Commit(ctx)
}

func (w *writer) Abort(ctx context.Context) error {
	w.rows.close()
	w.deletions.close()
	for _, p := range w.partitions {
		if p.file != nil {
			p.file.Stop()
		}
	}
	if w.commit == nil {
		return nil
	}
	return w.commit.Abort(ctx)
}

// pick returns the items at the given positions.
func pick[T any](items []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, at := range positions {
		picked[i] = items[at]
	}
	return picked
}
