package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// lakeWrite is how the executors write the data files of an Iceberg or Delta table, which this process then commits.
type lakeWrite struct {
	*lake.Delegation
	layout
}

// planLakeWrite returns the write, or the reason why Spark cannot make it. A trial is not ended.
func (p *platform) planLakeWrite(ctx context.Context, n *operators.Write, sink *lake.Sink, trial bool) (*lakeWrite, error) {
	if len(p.cluster.Sees) == 0 { // spares a catalog the question of where the table is
		return nil, p.cluster.CheckVisible("", n.Target.Name)
	}
	given := make([]operators.Field, len(n.Cols))
	for i, c := range n.Cols {
		given[i] = operators.Field{Name: c.Name, Type: c.Type}
	}
	delegation, err := sink.Delegate(ctx, given, trial)
	if err != nil {
		return nil, err
	}
	w := &lakeWrite{Delegation: delegation, layout: layout{compression: cmp.Or(sink.Options.Compression, "snappy")}}
	address, err := w.Folder.Address(w.Folder.Path)
	if err == nil {
		err = p.cluster.CheckVisible(address, n.Target.Name)
	}
	if err == nil {
		w.folder, err = hadoopPath(address)
	}
	if err == nil {
		err = w.settleValues(given, view{Columns: n.Cols}.Fields())
	}
	return w, cmp.Or(err, checkCompression(w.compression), checkColumns(n))
}

// settleValues finds the SQL for the table's fields and partitions, given the rows' fields and their names in Spark.
func (w *lakeWrite) settleValues(given []operators.Field, named []operators.Column) error {
	values := map[int]string{}
	types := map[int]operators.Type{}
	for _, field := range w.Fields() {
		_, err := typeName(field.Type)
		if err != nil || field.Type.IsNested() || field.Type.Subtype != operators.SubtypeNone || field.Length > 0 {
			return fmt.Errorf("Spark does not write the column %q as the table keeps it", field.Name)
		}
		sql := "NULL"
		at := formats.FieldNamed(given, field.Name)
		switch {
		case at < 0 && field.WriteDefault != nil:
			return fmt.Errorf("the column %q gets its default", field.Name)
		case at < 0 || given[at].Type.Kind == operators.KindNull:
		case !castsExactly(given[at].Type, field.Type):
			return fmt.Errorf("the column %q is %s in the table, but %s in the rows",
				field.Name, field.Type, given[at].Type)
		default:
			sql = quoteName(named[at].Name)
		}
		values[field.ID], types[field.ID] = castTo(sql, field.Type), field.Type
	}
	for _, field := range w.StoredFields() {
		w.columns = append(w.columns, writtenColumn{name: field.StoredName(), sql: values[field.ID], id: field.ID})
	}
	for _, by := range w.Definition.Partitioning.Fields {
		sql, err := partitionName(by, values[by.Source], types[by.Source])
		if err != nil {
			return err
		}
		w.partitions = append(w.partitions, sql)
	}
	return nil
}

func castsExactly(from, to operators.Type) bool {
	sameFamily := from.Kind == to.Kind || from.IsInteger() && to.IsInteger()
	return from.Equal(to) || sameFamily && operators.Widens(from, to)
}

// writeLake returns the pending commit of the files that the executors have written.
func (s *session) writeLake(
	ctx context.Context, n *operators.Write, sink *lake.Sink, views scope, emit platforms.Emit,
) (platforms.Pending, error) {
	w, err := s.planLakeWrite(ctx, n, sink, false)
	if err != nil {
		return nil, err
	}
	err = s.fillLake(ctx, n, w, views, emit)
	if err != nil {
		lasting, cancel := context.WithTimeout(context.WithoutCancel(ctx), tidyTime)
		defer cancel()
		return nil, errors.Join(err, w.Abort(lasting))
	}
	return w.Delegation, nil
}

func (s *session) fillLake(ctx context.Context, n *operators.Write, w *lakeWrite, views scope, emit platforms.Emit) error {
	if err := w.Start(ctx); err != nil {
		return err
	}
	written, err := s.writeFiles(ctx, n, views, &w.layout)
	if err != nil {
		return err
	}
	rows, err := w.Collect(ctx, parsePartitionName)
	if err == nil {
		err = checkArrival(written, rows, n.Target)
	}
	if err != nil {
		return err
	}
	return emit(&vector.Batch{Len: int(rows)})
}
