package postgres

import (
	"context"
	"maps"
	"strings"
	"sync"

	"github.com/samber/lo"
	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	defaultReaders = 4
	rowsPerReader  = 100_000 // fewer are read in about the time that another connection takes to join
	// leastKeptShare is the share of a table's rows below which an index, or the server's own workers, do better.
	leastKeptShare = 0.1
	partsPerReader = 4 // so that all readers end together, though the rows that pass are spread unevenly
)

func splitting(mostReaders int) platforms.Splitting {
	return platforms.Splitting{MostReaders: mostReaders, RowsPerReader: rowsPerReader, LeastShare: leastKeptShare}
}

// helpersWanted returns how many connections besides its own would speed a stage up.
func (p *platform) helpersWanted(stage *platforms.Stage) int { return sharers(stage, p.readers) - 1 }

// sharers returns how many connections, up to most, are worth sharing a stage among.
func sharers(stage *platforms.Stage, most int) int {
	scan := platforms.SoleScan(stage.Root)
	if scan == nil || relationOf(scan.Table).pages != nil { // chosen pages cannot be divided further
		return 1
	}
	scanned := stage.Rows[scan]
	if relationOf(scan.Table).hasChildren { // how much is left is known only when the server has pruned them
		scanned = 0
	}
	return splitting(most).Readers(scanned, stage.Rows[stage.Root])
}

// Split implements [sqlgen.Splitter]. A row has one ctid under one snapshot, so ranges that cover every ctid give each
// row once, whatever other sessions do meanwhile.
func (c *conn) Split(ctx context.Context, stage *platforms.Stage, emit platforms.Emit) (bool, error) {
	if take := platforms.TakeOf(ctx); take != nil {
		handed, err := c.handOver(ctx, stage, take)
		if handed || err != nil {
			return handed, err
		}
	}
	if len(c.helpers[stage]) == 0 {
		return false, nil
	}
	table := platforms.SoleScan(stage.Root).Table
	if !c.inTransaction() { // the stage is the job's only read
		defer c.endTransaction(ctx)
		if err := c.takeSnapshot(ctx, []*operators.Table{table}); err != nil {
			return false, err
		}
	}
	read, err := c.extentOf(ctx, stage)
	if read == nil || err != nil {
		return false, explain(ctx, err)
	}
	joined, err := share(ctx, c.snapshot, c.helpers[stage])
	readers := []*conn{c}
	for _, helper := range joined {
		readers = append(readers, helper.(*conn))
		defer helper.(*conn).endTransaction(ctx)
	}
	if err != nil {
		return false, err
	}
	return true, readParts(ctx, readers, stage, read.ranges(partsPerReader*len(readers)), emit)
}

// readParts has each reader take the next range until none is left.
func readParts(
	ctx context.Context, readers []*conn, stage *platforms.Stage, ranges []string, emit platforms.Emit,
) error {
	left := lo.SliceToChannel(len(ranges), ranges)
	group, ctx := errgroup.WithContext(ctx)
	emit = oneAtATime(emit)
	for _, reader := range readers {
		group.Go(guard.Func(func() error {
			err := reader.Exec(ctx, sqlgen.Statement{SQL: "SET LOCAL max_parallel_workers_per_gather = 0"})
			if err != nil {
				return err
			}
			for condition := range left {
				if err := reader.readPart(ctx, stage, condition, emit); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	return group.Wait()
}

func (c *conn) readPart(ctx context.Context, stage *platforms.Stage, condition string, emit platforms.Emit) error {
	dialect := *c.Dialect
	// The decoders refuse the same values as the server's check would, at a fraction of its cost.
	computed := computedFields(stage.Root)
	dialect.Validate = func(columns []sqlgen.Origin) string {
		columns = lo.Filter(columns, func(o sqlgen.Origin, _ int) bool { return computed[o.Field] })
		return both(condition, validate(columns))
	}
	statement, err := sqlgen.Generator{Platform: c.Platform, Dialect: &dialect}.Query(stage)
	if err != nil {
		return err
	}
	return c.Query(ctx, statement, stage.Root.Columns(), emit)
}

// both joins two conditions, of which either may be empty.
func both(a, b string) string { return strings.Join(lo.Compact([]string{a, b}), " AND ") }

// computedFields returns the fields of a [platforms.SoleScan] that the server does more with than to send them.
func computedFields(root operators.Node) map[int]bool {
	computed := operators.ColumnSet{}
	scan := platforms.SoleScan(root)
	for n := root; n != scan; n = n.Inputs()[0] {
		project, ok := n.(*operators.Project)
		if !ok {
			maps.Copy(computed, operators.Reads(n))
			continue
		}
		for _, item := range project.Items {
			_, renames := item.Expr.(*operators.Ref)
			if !renames || computed.Has(item.Column) {
				maps.Copy(computed, operators.ColumnsOf(item.Expr))
			}
		}
	}
	fields := map[int]bool{}
	for i, field := range scan.Fields {
		fields[field] = fields[field] || computed.Has(scan.Cols[i])
	}
	return fields
}

// oneAtATime returns an emit that goroutines may share, and that passes nothing on after a failure.
func oneAtATime(emit platforms.Emit) platforms.Emit {
	var mu sync.Mutex
	var failure error
	return func(batch *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		if failure == nil {
			failure = emit(batch)
		}
		return failure
	}
}
