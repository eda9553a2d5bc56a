package spark

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// lakeStep reads the job's version of an Iceberg or Delta table, without a library for either format on the cluster.
// Spark gets the data files as plain Parquet, and joins their rows with what only the table's metadata knows: each
// file's partition values and defaults, and the positions of its deleted rows.
func (p *platform) lakeStep(n *operators.Scan, source *lake.Source, readers []operators.Node) (*step, error) {
	address, err := source.Address()
	if err == nil {
		err = p.cluster.CheckVisible(address, n.Table.Name)
	}
	if err == nil {
		err = source.CheckShares(context.Background(), n.Fields, p.reach)
	}
	if err != nil {
		return nil, err
	}
	request := platforms.ScanRequest{Fields: n.Fields, Bounds: boundsOf(n, readers)}
	return &step{
		describe: fmt.Sprintf("read %s at version %d as parquet", n.Table.Name, source.Version()),
		stable:   true,
		run: func(ctx context.Context, s *session, _ []view) (view, error) {
			return s.readLake(ctx, view{Columns: n.Cols}, source, request)
		},
	}, nil
}

// reach implements [lake.Reach].
func (p *platform) reach(address string) error {
	err := p.cluster.CheckVisible(address, address)
	if err == nil {
		_, err = pathToRead(address)
	}
	return err
}

// boundsOf returns the ranges to which a filter limits a scan, if nothing else reads that.
func boundsOf(n *operators.Scan, readers []operators.Node) (found []platforms.Bound) {
	if len(readers) != 1 {
		return nil
	}
	filter, ok := readers[0].(*operators.Filter)
	if !ok {
		return nil
	}
	for _, term := range operators.Conjuncts(filter.Predicate) {
		e, low, high := bounds.RangeOf(term)
		ref, ok := e.(*operators.Ref)
		if !ok {
			continue
		}
		at := operators.IndexOf(n.Cols, ref.Column.ID)
		if at >= 0 {
			found = append(found, bounds.OnField(n.Fields[at], ref.Type(), low, high))
		}
	}
	return found
}

func (s *session) readLake(
	ctx context.Context, shape view, source *lake.Source, request platforms.ScanRequest,
) (view, error) {
	shares, rest, err := source.Shares(ctx, request, s.reach)
	if err != nil {
		return view{}, err
	}
	var parts []view
	if rest != nil || len(shares) == 0 {
		loaded, err := s.loadScan(ctx, shape, rest)
		if err != nil {
			return view{}, err
		}
		parts = append(parts, loaded)
	}
	for _, share := range shares {
		part, err := s.readShare(ctx, shape, share)
		if err != nil {
			return view{}, err
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return s.define(ctx, shape, query(unionOf(parts...)))
}

// loadScan sends Spark the rows of the files that it cannot read itself. The scanner is nil if there are none.
func (s *session) loadScan(ctx context.Context, shape view, scanner platforms.Scanner) (view, error) {
	if scanner == nil {
		return s.load(ctx, shape, &batches{})
	}
	loaded, err := s.load(ctx, shape, morsels{scanner.NewWorker()})
	return loaded, errors.Join(err, scanner.Close())
}

// morsels reads a whole scan, for a caller that keeps no batch.
type morsels struct{ platforms.MorselReader }

func (m morsels) Next(ctx context.Context) (*vector.Batch, error) {
	batch, _, err := m.MorselReader.Next(ctx)
	return batch, err
}

// batches is rows that are made here.
type batches struct{ all []*vector.Batch }

func (b *batches) add(columns []operators.Column, row ...operators.Value) {
	if len(b.all) == 0 || b.all[len(b.all)-1].Len == vector.BatchRows {
		b.all = append(b.all, vector.NewBatch(columns))
	}
	b.all[len(b.all)-1].AppendRow(row)
}

func (b *batches) Next(context.Context) (*vector.Batch, error) {
	if len(b.all) == 0 {
		return nil, io.EOF
	}
	batch := b.all[0]
	b.all = b.all[1:]
	return batch, nil
}
