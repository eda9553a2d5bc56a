package incremental

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/job/merge"
	"github.com/wayang/wayang/internal/job/state"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

func columnsOf(write *operators.Write) []state.Column {
	var columns []state.Column
	for _, column := range merge.RowColumns(write) {
		columns = append(columns, state.Column{Name: column.Name, Type: column.Type.String()})
	}
	return columns
}

func fieldNamed(fields []operators.Field, name string) *operators.Field {
	at := formats.FieldNamed(fields, name)
	if at < 0 {
		return nil
	}
	return &fields[at]
}

// checkColumns refuses rows whose columns have changed since the last run, unless the target has been changed to match
// or can gain a column. A table alone would take them: it fills in a missing column, and rounds to its own types.
func (l *Loads) checkColumns(o *output) error {
	at := slices.IndexFunc(o.readers, func(r *reader) bool {
		_, isGroup := r.load.source.(*logSource) // whose types are guessed anew for each run
		return r.keeper == itsTarget && r.own != nil && !isGroup
	})
	if at < 0 {
		return nil
	}
	target, before := o.write.Target, o.readers[at].own.Columns
	replacesFiles := target.Platform == platforms.Go && (o.cleared || target.Mode == operators.Replace)
	if replacesFiles || slices.Equal(before, columnsOf(o.write)) {
		return nil
	}
	stored, err := l.job.Stored(o.write)
	if stored == nil || err != nil {
		return err
	}
	change := o.firstChange(before, stored.Fields)
	if change == "" {
		return nil
	}
	remedy := "change the table to match, or drop it to load it again"
	if target.Platform == platforms.Go && target.Mode != operators.History {
		remedy = "convert the rows, or start again with --full-refresh"
	}
	return fmt.Errorf("%s: cannot write %s: %s; it has (%s), and the rows have (%s); %s", o.write.Place, target, change,
		table.Describe(stored.Fields), table.Describe(operators.FieldsOf(merge.RowColumns(o.write))), remedy)
}

// firstChange describes a change since the last run that a target with the stored fields cannot follow, or is "".
func (o *output) firstChange(before []state.Column, stored []operators.Field) string {
	columns := merge.RowColumns(o.write)
	for _, old := range before {
		if fieldNamed(operators.FieldsOf(columns), old.Name) == nil && fieldNamed(stored, old.Name) != nil {
			return fmt.Sprintf("the rows have lost the column %q", old.Name)
		}
	}
	for _, column := range columns {
		at := slices.IndexFunc(before, func(old state.Column) bool { return strings.EqualFold(old.Name, column.Name) })
		field := fieldNamed(stored, column.Name)
		switch {
		case field == nil && at < 0 && !o.cleared && o.isRequiredAtSource(column):
			return fmt.Sprintf("the new column %q is NOT NULL, and the older rows would lack it", column.Name)
		case field != nil && at >= 0 && before[at].Type != column.Type.String() && !holds(field.Type, column.Type):
			return fmt.Sprintf("the column %q has changed from %s to %s", column.Name, before[at].Type, column.Type)
		}
	}
	return ""
}

// holds reports whether a column of one type takes every value of another, as the same kind of value.
func holds(stored, written operators.Type) bool {
	bothText := stored.Kind == operators.KindText && written.Kind == operators.KindText
	sameFamily := stored.IsFloat() == written.IsFloat() || written.Kind == operators.KindNull
	return bothText || sameFamily && operators.Widens(written, stored)
}

// isRequiredAtSource reports whether a database declares a written column NOT NULL. The source's older rows then have
// values in it, which an increment does not bring.
func (o *output) isRequiredAtSource(column operators.Column) bool {
	if !operators.NotNull(o.write.Input).Has(column) {
		return false
	}
	return slices.ContainsFunc(o.nodes, func(n operators.Node) bool {
		scan, ok := n.(*operators.Scan)
		if !ok || scan.Table.Platform == platforms.Go {
			return false
		}
		field := fieldNamed(scan.Table.Fields, column.Name)
		return field != nil && field.NotNull
	})
}
