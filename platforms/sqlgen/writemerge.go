package sqlgen

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
)

// marked chooses among held rows by their delete marker. The zero value chooses all.
type marked struct {
	marker  operators.Column
	deleted bool
}

// setColumns takes the delete marker, if there is one, off the end of a write's columns.
func (p *pendingWrite) setColumns(columns []operators.Column) {
	p.columns = columns
	if p.target.DeleteMarker != "" {
		p.columns, p.chosen.marker = columns[:len(columns)-1], columns[len(columns)-1]
	}
}

// narrowed returns the write of some of the rows, with only the columns for which keep is true.
func (p *pendingWrite) narrowed(chosen marked, keep func(name string) bool) *pendingWrite {
	part := *p
	part.chosen = chosen
	part.columns = slices.DeleteFunc(slices.Clone(p.columns), func(c operators.Column) bool { return !keep(c.Name) })
	return &part
}

// inspectDeletion describes an upsert of only the keys of the marked rows. The rows that it matches are to go.
func (p *pendingWrite) inspectDeletion(ctx context.Context, t *operators.Table) (*Change, error) {
	if p.target.DeleteMarker == "" {
		return nil, nil
	}
	key, err := p.key()
	if err != nil {
		return nil, err
	}
	inKey := func(name string) bool {
		return slices.ContainsFunc(key, func(at int) bool { return p.columns[at].Name == name })
	}
	return p.narrowed(marked{p.chosen.marker, true}, inKey).inspect(ctx, t)
}

// isNew reports whether the write adds a column of that name to the table. The older rows are NULL in it, so it cannot
// be part of the key.
func (p *pendingWrite) isNew(t *operators.Table, name string) bool {
	inKey := slices.ContainsFunc(p.target.Key, func(key string) bool { return strings.EqualFold(key, name) })
	return p.target.AddsColumns && !inKey && formats.FieldNamed(t.Fields, name) < 0
}

// addColumns gives the table the written columns that it lacks, and describes it again.
func (p *pendingWrite) addColumns(ctx context.Context, t *operators.Table) (*operators.Table, error) {
	l, altered := p.transaction.link, false
	for _, column := range p.columns {
		if !p.isNew(t, column.Name) {
			continue
		}
		definition, err := p.generator.targetColumns(ctx, l.Conn, p.target, []operators.Column{column})
		if strings.Contains(definition, "\x00") {
			err = errNulInName
		}
		if err == nil {
			err = l.exec(ctx, "ALTER TABLE "+p.generator.nameOf(t)+" ADD COLUMN "+definition)
		}
		if err != nil {
			return nil, withColumns(fmt.Errorf("adding the column %q: %w", column.Name, err), t, p.columns)
		}
		altered = true
	}
	if !altered {
		return t, nil
	}
	t, err := l.Target(ctx, p.target)
	if t == nil && err == nil {
		err = errTableGone
	}
	return t, err
}

// withColumns adds the columns of a table, and those of the rows that it did not take, to an error.
func withColumns(err error, t *operators.Table, columns []operators.Column) error {
	return fmt.Errorf("%w; the table has (%s), and the rows have (%s)",
		err, table.Describe(t.Fields), table.Describe(operators.FieldsOf(columns)))
}

// hasOtherColumns reports whether the columns of the table may be why it refuses the rows.
func (c *Change) hasOtherColumns() bool {
	for field, stored := range c.Table.Fields {
		at := slices.Index(c.Fields, field)
		if at < 0 && stored.NotNull {
			return true
		}
		if at < 0 {
			continue
		}
		written := c.Columns[at].Type
		if written.Kind != stored.Type.Kind && !operators.Widens(written, stored.Type) {
			return true
		}
	}
	return false
}
