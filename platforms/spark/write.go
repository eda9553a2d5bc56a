package spark

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/spark/internal/connect"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	errorIfExists = 3 // a mode of Spark's writes
	// settleTime is given to a failed write's tasks, which stop some time after Spark has said that they will.
	settleTime = time.Second
	tidyTime   = time.Minute
)

// checkWrite accepts a Parquet file, a folder of them or a lake table that the cluster sees.
func (p *platform) checkWrite(n *operators.Write) error {
	sink, err := files.LakeSink(context.Background(), n.Target)
	if sink != nil {
		_, err = p.planLakeWrite(context.Background(), n, sink, true)
	}
	if sink != nil || err != nil {
		return err
	}
	if files.IsFolder(n.Target) {
		_, err = p.planFolderWrite(context.Background(), n)
		return err
	}
	address, compression, err := p.cluster.Target(n.Target)
	if err == nil {
		_, err = hadoopPath(address)
	}
	return cmp.Or(err, checkWrittenColumns(n), checkCompression(compression))
}

func checkWrittenColumns(n *operators.Write) error {
	switch {
	case len(n.Cols) == 0 || len(lo.FindDuplicatesBy(n.Cols, func(c operators.Column) string { return c.Name })) > 0:
		return errors.New("a Parquet file needs columns, with names of their own")
	case slices.ContainsFunc(n.Cols, func(c operators.Column) bool { return c.Name == "" || isUntyped(c.Type) }):
		return errors.New("Spark writes no column that lacks a name or a type")
	}
	return checkColumns(n)
}

func checkCompression(compression string) error {
	if !slices.Contains([]string{"none", "snappy", "gzip", "zstd"}, compression) {
		return fmt.Errorf("%s is not a compression that Spark is asked for", compression)
	}
	return nil
}

func isUntyped(t operators.Type) bool {
	return t.Contains(func(part operators.Type) bool { return part.Kind == operators.KindNull })
}

// write has the executors encode the rows, each its share, and joins their files into the pending target.
func (s *session) write(
	ctx context.Context, n *operators.Write, views scope, emit platforms.Emit,
) (platforms.Pending, error) {
	sink, err := files.LakeSink(ctx, n.Target)
	if err != nil {
		return nil, err
	}
	if sink != nil {
		return s.writeLake(ctx, n, sink, views, emit)
	}
	if files.IsFolder(n.Target) {
		return s.writeFolder(ctx, n, views, emit)
	}
	parts, err := n.Target.Handle.(platforms.FileSink).OpenParts(ctx)
	if err != nil {
		return nil, err
	}
	var rows int64
	written, err := s.writeParts(ctx, n, views, parts.Folder())
	if err != nil {
		time.Sleep(settleTime)
	} else {
		rows, err = parts.Join(ctx)
	}
	if err == nil {
		err = checkArrival(written, rows, n.Target)
	}
	if err == nil {
		err = emit(&vector.Batch{Len: int(rows)})
	}
	if err = tidy(ctx, parts, err); err != nil {
		return nil, err
	}
	return parts, nil
}

// A stagedWrite has a temporary folder in which the executors write.
type stagedWrite interface {
	Remove(ctx context.Context) error
	Abort(ctx context.Context) error
}

// tidy removes a write's temporary folder, even if ctx has ended. It aborts the write if that or the write has failed.
func tidy(ctx context.Context, w stagedWrite, failure error) error {
	lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
	defer cancel()
	err := errors.Join(failure, w.Remove(lasting))
	if err != nil {
		return errors.Join(err, w.Abort(lasting))
	}
	return nil
}

// checkArrival compares the rows that were found with Spark's count, which may be nil. Spark reports success even if
// some executors wrote to disks of their own.
func checkArrival(written *int64, found int64, target *operators.Target) error {
	if written == nil || *written == found {
		return nil
	}
	return fmt.Errorf("Spark wrote %d rows for %s, but %d arrived; does every executor share its folder, as sees= says?",
		*written, target.Name, found)
}

func (s *session) writeParts(ctx context.Context, n *operators.Write, views scope, folder string) (*int64, error) {
	relation, err := s.queryOf(operators.Projection{Node: n.Input, Cols: n.Cols}, views)
	if err != nil {
		return nil, err
	}
	named := lo.Map(view{Columns: n.Cols}.Fields(), func(field operators.Column, i int) string {
		return quoteName(field.Name) + " AS " + quoteName(n.Cols[i].Name)
	})
	if folder, err = hadoopPath(folder); err != nil {
		return nil, err
	}
	_, compression, _ := s.cluster.Target(n.Target)
	return s.writeCounted(ctx, parquetWrite(selecting(relation, named...), folder, compression))
}

func parquetWrite(rows *connect.Relation, folder, compression string) *connect.Command_Write {
	return &connect.Command_Write{
		Input: rows, Format: "parquet", Path: &folder, Mode: errorIfExists,
		// With longer bounds, Spark would drop a column's statistics, and the file would say that it has no NULLs.
		Options: map[string]string{"compression": compression, "parquet.statistics.truncate.length": "256"},
	}
}

// writeCounted returns the number of rows, or nil if Spark, which counts them in the background, ends without it.
func (s *session) writeCounted(ctx context.Context, write *connect.Command_Write) (*int64, error) {
	write.Input = &connect.Relation{Observe: &connect.Relation_Observe{
		Input: write.Input, Name: rand.Text(),
		Aggregates: []*connect.Expression{{Text: &connect.Expression_Text{Sql: "count(1)"}}},
	}}
	result, err := s.command(ctx, &connect.Command{Write: write})
	if counts := lo.FirstOrEmpty(result.GetObserved()).GetValues(); len(counts) > 0 {
		return counts[0].Long, err
	}
	return nil, err
}
