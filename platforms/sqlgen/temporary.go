package sqlgen

import (
	"context"
	"io"
	"slices"

	"github.com/wayang/wayang/internal/compute/spill"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// createTemporary makes an empty temporary table, and returns its name.
func (s *session) createTemporary(ctx context.Context, l *link, columns []operators.Column) (string, error) {
	table := l.newTable()
	if stager, ok := l.Conn.(Stager); ok {
		return table, stager.CreateTemporary(ctx, table, columns)
	}
	definition, err := s.generator.temporaryColumns(columns)
	if err != nil {
		return table, err
	}
	return table, l.exec(ctx, "CREATE TEMPORARY TABLE "+table+" ("+definition+")")
}

// copyForEachUse gives a [Stager] a table for each time that a stage reads one of its inputs.
func (s *session) copyForEachUse(ctx context.Context, l *link, stage *platforms.Stage, inputs []held) error {
	if !l.isStager() {
		return nil
	}
	uses := map[operators.Node]int{stage.Root: 1}
	for _, n := range slices.Backward(operators.PostOrder(stage.Root)) {
		for _, input := range n.Inputs() {
			uses[input] += uses[n]
		}
	}
	for i, input := range stage.Inputs {
		rows := &inputs[i]
		for rows.carried == nil && 1+len(rows.copies) < uses[input] {
			query := Statement{SQL: "SELECT * FROM " + rows.table}
			table, err := s.insertTemporary(ctx, l, query, storedColumns(input.Cols, input.Ordered))
			if err != nil {
				return err
			}
			rows.copies = append(rows.copies, table)
		}
	}
	return nil
}

// insertTemporary makes a temporary table and fills it from a query, in two statements.
func (s *session) insertTemporary(
	ctx context.Context, l *link, query Statement, columns []operators.Column,
) (string, error) {
	table, err := s.createTemporary(ctx, l, columns)
	if err != nil {
		return table, err
	}
	query.SQL = "INSERT INTO " + table + "\n" + query.SQL
	return table, l.Exec(ctx, query)
}

// keep runs a query and holds its rows, inside the engine if it may.
func (s *session) keep(ctx context.Context, l *link, query Statement, columns []operators.Column) (held, error) {
	if l.whyRowsLeave() != "" {
		return s.fetchAndLoad(ctx, l, query, columns)
	}
	if l.isStager() {
		table, err := s.insertTemporary(ctx, l, query, storedColumns(columns, false))
		return held{table: table}, err
	}
	table := l.newTable()
	// Only a subquery's columns are sure to have the names that its select list shows. At the top of this statement,
	// SQLite would call a column of a nested join "id:1".
	query.SQL = "CREATE TEMPORARY TABLE " + table + " AS SELECT * FROM (\n" + query.SQL + "\n) AS q"
	return held{table: table}, l.Exec(ctx, query)
}

// fetchAndLoad holds a query's rows on disk until the connection is free to take them back.
func (s *session) fetchAndLoad(
	ctx context.Context, l *link, query Statement, columns []operators.Column,
) (held, error) {
	disk := spill.NewDisk(s.spillDir)
	defer disk.Close()
	rows := &spilledRows{file: disk.NewFile(), columns: columns}
	err := l.Query(ctx, query, columns, rows.add)
	if err != nil {
		return held{}, err
	}
	return s.load(ctx, l, columns, false, rows)
}

// spilledRows is batches that are written to a file, and then read once.
type spilledRows struct {
	file    *spill.File
	columns []operators.Column
	blocks  []spill.Block
}

func (r *spilledRows) add(batch *vector.Batch) error {
	block, err := r.file.Write(batch)
	r.blocks = append(r.blocks, block)
	return err
}

func (r *spilledRows) Next(context.Context) (*vector.Batch, error) {
	if len(r.blocks) == 0 {
		return nil, io.EOF
	}
	block, batch := r.blocks[0], vector.NewBatch(r.columns)
	r.blocks = r.blocks[1:]
	return batch, r.file.Read(block, batch)
}
