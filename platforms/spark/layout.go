package spark

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/spark/internal/connect"
)

// rowsPerFile keeps the files of a large partition to a size that an upsert can rewrite.
const rowsPerFile = "4000000"

// layout is how the executors put the rows of a write into Parquet files, in a level of folders for each partition.
type layout struct {
	folder      string // as Spark names it
	compression string
	columns     []writtenColumn
	partitions  []string // the SQL for the name of each partition folder
}

// writtenColumn is a column of the files.
type writtenColumn struct {
	name, sql string
	id        int // its field id, or zero
}

// writeFiles returns what [session.writeCounted] does.
func (s *session) writeFiles(ctx context.Context, n *operators.Write, views scope, l *layout) (*int64, error) {
	input, err := s.queryOf(operators.Projection{Node: n.Input, Cols: n.Cols}, views)
	if err != nil {
		return nil, err
	}
	relation, partitionBy, err := s.arrange(ctx, l, input)
	if err != nil {
		return nil, err
	}
	command := parquetWrite(relation, l.folder, l.compression)
	command.PartitionBy, command.Options["maxRecordsPerFile"] = partitionBy, rowsPerFile
	written, err := s.writeCounted(ctx, command)
	if err != nil {
		time.Sleep(settleTime)
	}
	return written, err
}

// arrange returns the columns of the files with their names and ids, and then those that name the partitions.
func (s *session) arrange(ctx context.Context, l *layout, input *connect.Relation) (*connect.Relation, []string, error) {
	var list, partitionBy []string
	for i, column := range l.columns {
		list = append(list, fmt.Sprintf("%s AS c%d", column.sql, i))
	}
	prefix := "p"
	hasPrefix := func(c writtenColumn) bool { return strings.HasPrefix(strings.ToLower(c.name), prefix) }
	for slices.ContainsFunc(l.columns, hasPrefix) {
		prefix += "p"
	}
	for i, sql := range l.partitions {
		partitionBy = append(partitionBy, fmt.Sprint(prefix, i))
		list = append(list, sql+" AS "+partitionBy[i])
	}
	relation := selecting(input, list...)
	if len(partitionBy) > 0 { // otherwise each task would write a small file in every partition
		named, err := s.define(ctx, view{}, relation)
		if err != nil {
			return nil, nil, err
		}
		relation = query(fmt.Sprintf("SELECT /*+ REBALANCE(%s) */ * FROM %s", strings.Join(partitionBy, ", "), named.Name))
	}
	relation = selecting(relation, partitionBy...)
	for i, column := range l.columns {
		alias := &connect.Expression_Alias{
			Value: &connect.Expression{Text: &connect.Expression_Text{Sql: fmt.Sprintf("c%d", i)}},
			Names: []string{column.name}, Metadata: new("{}"),
		}
		if column.id > 0 {
			alias.Metadata = new(fmt.Sprintf(`{"parquet.field.id": %d}`, column.id))
		}
		relation.Project.Expressions = append(relation.Project.Expressions, &connect.Expression{Alias: alias})
	}
	return relation, partitionBy, nil
}
