package worker

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/gofunc"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	// loadedValues is the most values in a block from this process: few, so that slow functions spread over workers.
	loadedValues = 256
	// mostBroadcast is the most bytes of blocks in a plan, all of which every worker reads.
	mostBroadcast = 256 << 20
)

// Runner runs the lowered stage on an engine, as [platforms.Session] does, with a plan for the workers to read.
type Runner func(plan []byte, inputs []platforms.Reader, emit platforms.Emit) (platforms.Pending, error)

// Run computes the original stage. What it holds in this process is charged to memory.
func (l *Lowered) Run(
	ctx context.Context, memory *platforms.Budget, inputs []platforms.Reader, emit platforms.Emit, run Runner,
) (platforms.Pending, error) {
	memory = memory.Share()
	defer memory.ReleaseAll()
	readers, err := l.open(ctx, memory, inputs)
	if err != nil {
		return nil, err
	}
	p := plan{build: thisBuild(), Passes: l.passes}
	if p.Sides, err = gather(ctx, memory, readers[len(l.feeds):]); err != nil {
		return nil, err
	}
	text, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	if l.result.record != nil {
		if emit, err = l.unpacking(ctx, emit); err != nil {
			return nil, err
		}
	}
	pending, err := run(text, readers[:len(l.feeds)], emit)
	return pending, explain(err)
}

// open returns a reader for each feed, and then for each broadcast. An input that several need is held.
func (l *Lowered) open(
	ctx context.Context, memory *platforms.Budget, inputs []platforms.Reader,
) (readers []platforms.Reader, err error) {
	feeds, held := slices.Concat(l.feeds, l.sides), map[int][]*vector.Batch{}
	uses := lo.CountValuesBy(feeds, func(f feed) int { return f.input })
	for i, input := range inputs {
		if uses[i] < 2 {
			continue
		}
		err := platforms.Drain(ctx, input, func(batch *vector.Batch) error {
			held[i] = append(held[i], batch)
			return memory.Reserve("an input that several steps on a cluster read", batch.Size())
		})
		if err != nil {
			return nil, err
		}
	}
	for _, f := range feeds {
		reader := inputs[f.input]
		if uses[f.input] > 1 {
			reader = new(replay(held[f.input]))
		}
		if f.record != nil {
			blocks, err := newBlocks(f.record.Go)
			if err != nil {
				return nil, err
			}
			reader = &packer{feed: f, from: reader, columns: l.original.Inputs[f.input].Cols, blocks: blocks}
		}
		readers = append(readers, reader)
	}
	return readers, nil
}

// gather returns the blocks of each broadcast.
func gather(ctx context.Context, memory *platforms.Budget, broadcasts []platforms.Reader) ([][]string, error) {
	sides, size := make([][]string, len(broadcasts)), 0
	for i, blocks := range broadcasts {
		err := platforms.Drain(ctx, blocks, func(batch *vector.Batch) error {
			blocks := batch.Columns[1]
			if size += len(blocks.Data); size > mostBroadcast {
				return fmt.Errorf("a stage's broadcasts to a cluster may take %d MiB; join tables instead", mostBroadcast>>20)
			}
			for row := range batch.Len {
				sides[i] = append(sides[i], blocks.Text(row))
			}
			return memory.Reserve("a broadcast to a cluster", batch.Size())
		})
		if err != nil {
			return nil, err
		}
	}
	return sides, nil
}

type replay []*vector.Batch

func (r *replay) Next(context.Context) (*vector.Batch, error) {
	if len(*r) == 0 {
		return nil, io.EOF
	}
	batch := (*r)[0]
	*r = (*r)[1:]
	return batch, nil
}

// packer reads an input as blocks, labelled in order.
type packer struct {
	feed
	from    platforms.Reader
	columns []operators.Column
	blocks  *blocks
	packed  int
}

func (p *packer) Next(ctx context.Context) (*vector.Batch, error) {
	out := vector.NewBatch(blockColumns())
	pack := func(values *vector.Batch) error {
		return p.blocks.pack(p.record.Values(values.Columns[0]), loadedValues, func(block []byte) error {
			out.Columns[0].AppendBytes(appendPosition(nil, p.packed))
			out.Columns[1].AppendBytes(block)
			p.packed++
			out.Len++
			return nil
		})
	}
	for out.Len == 0 {
		batch, err := p.from.Next(ctx)
		switch {
		case err != nil:
		case p.decode == nil:
			err = pack(batch)
		default:
			err = converting(ctx, p.decode, pack)(selected(batch, p.columns, p.decode.From[0].Cols))
		}
		if err != nil {
			return nil, err
		}
	}
	return out, nil
}

// unpacking returns what takes the lowered stage's blocks, and emits the original's rows.
func (l *Lowered) unpacking(ctx context.Context, emit platforms.Emit) (platforms.Emit, error) {
	record, have := l.result.record, l.original.Root.Columns()
	if l.result.encode != nil {
		have = l.result.encode.Cols
	}
	give := func(batch *vector.Batch) error { return emit(selected(batch, have, l.original.Root.Columns())) }
	if l.result.encode != nil {
		give = converting(ctx, l.result.encode, give)
	}
	blocks, err := newBlocks(record.Go)
	return func(batch *vector.Batch) error {
		for row := range batch.Len {
			var values *vector.Batch
			err := blocks.unpack(batch.Columns[1].Bytes(row), func(n int) reflect.Value {
				values = record.Zeros(n)
				return record.Values(values.Columns[0])
			})
			if err == nil {
				err = give(values)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, err
}

// converting returns what decodes or encodes batches in this process.
func converting(ctx context.Context, n *operators.Apply, next platforms.Emit) platforms.Emit {
	convert := functionOf(n).Start(gofunc.Env{Workers: 1}).Inputs[0].Add
	var converted *vector.Batch
	w := &gofunc.Worker{Context: ctx, Emit: func(batch *vector.Batch) error {
		converted = batch
		return nil
	}}
	return func(batch *vector.Batch) error {
		if err := convert(w, batch); err != nil {
			return fmt.Errorf("%s: %w", titleOf(n), err)
		}
		return next(converted)
	}
}

// selected returns some of a batch's columns.
func selected(batch *vector.Batch, have, want []operators.Column) *vector.Batch {
	return &vector.Batch{Len: batch.Len, Columns: lo.Map(want, func(c operators.Column, _ int) *vector.Vector {
		return batch.Columns[operators.IndexOf(have, c.ID)]
	})}
}
