// Package merge turns a write that keeps the newest row of each key, or a history, into a plain upsert.
//
// It joins the new rows with those that the target has for the same keys, in the job's own plan. So the logic is the
// same for every target, and the optimizer decides where it runs. A target only has to replace rows by key, and to
// delete those that are marked.
package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// The columns that a history has after those of its rows. A version is valid from the first, and until just before the
// second, which is NULL for the current version.
const (
	validFrom = "valid_from"
	validTo   = "valid_to"
)

// merger builds the query for one write. In its SQL, the relations incoming and stored have the written columns as c0,
// c1 and so on. incoming also has deleted, and the stored rows of a history have valid_from and valid_to.
type merger struct {
	write   *operators.Write
	columns []operators.Column // without the delete marker
	key     []int
	newest  int // or -1

	table            *operators.Table // nil if the target has no rows to merge with
	incoming, stored *operators.Project
}

// Needed reports whether a target takes more than rows as they are.
func Needed(target *operators.Target) bool {
	return target.Mode == operators.History || target.Newest != "" || target.DeleteMarker != ""
}

// StoredFields returns the columns that a write gives a new target.
func StoredFields(write *operators.Write) []operators.Field {
	target, fields := write.Target, operators.FieldsOf(RowColumns(write))
	if target.Mode != operators.History {
		return fields
	}
	t := operators.TimestampTZ
	if at := formats.FieldNamed(fields, target.Newest); at >= 0 {
		t = fields[at].Type
	}
	return append(fields, operators.Field{Name: validFrom, Type: t}, operators.Field{Name: validTo, Type: t})
}

// RowColumns returns a write's columns without its delete marker.
func RowColumns(write *operators.Write) []operators.Column {
	if write.Target.DeleteMarker != "" {
		return write.Cols[:len(write.Cols)-1]
	}
	return write.Cols
}

// Plan returns the write as an upsert, and changes its target to match. stored is the rows that the target has, or nil.
// The binder's Now is when a version without a time of its own becomes valid.
func Plan(ctx context.Context, binder sql.Binder, write *operators.Write, stored *operators.Table) (*operators.Write, error) {
	m := &merger{write: write, columns: RowColumns(write), table: stored}
	if err := m.findColumns(); err != nil {
		return nil, err
	}
	if err := m.align(); err != nil {
		return nil, err
	}
	target, names := write.Target, make([]string, len(m.columns))
	for i, column := range m.columns {
		names[i] = column.Name
	}
	var query string
	switch {
	case target.Mode == operators.History:
		query, names = m.historyQuery(), append(names, validFrom, validTo)
		target.Key, target.DeleteMarker = append(slices.Clip(target.Key), validFrom), ""
	case target.DeleteMarker != "" && stored != nil:
		query, names = "SELECT "+m.list("")+", deleted FROM ("+m.upsertQuery()+") AS u", append(names, target.DeleteMarker)
	default:
		query, target.DeleteMarker = "SELECT "+m.list("")+" FROM ("+m.upsertQuery()+") AS u WHERE NOT deleted", ""
	}
	target.Mode, target.Newest = operators.Upsert, ""
	binder.Relations = m.relation
	rows, err := binder.Query(ctx, compiler.Source{Text: query})
	if err != nil {
		return nil, err
	}
	merged := &operators.Write{Meta: write.Meta, Input: rows.Node, Cols: rows.Columns(), Target: target}
	for i, name := range names {
		merged.Cols[i].Name = name
	}
	return merged, nil
}

func (m *merger) relation(_ context.Context, name compiler.Identifier) (sql.Relation, bool, error) {
	rows := map[string]*operators.Project{"incoming": m.incoming, "stored": m.stored}[name.Name]
	if rows == nil {
		return sql.Relation{}, false, nil
	}
	return sql.NewRelation(rows, rows.Columns()), true, nil
}

func (m *merger) findColumns() (err error) {
	target, fields := m.write.Target, operators.FieldsOf(m.columns)
	find := func(option, name string) int {
		at := formats.FieldNamed(fields, name)
		if at < 0 && err == nil {
			var known []string
			for _, field := range fields {
				known = append(known, field.Name)
			}
			err = fmt.Errorf("%s names %q, which is not a column%s", option, name, suggest.Hint(name, known))
		}
		return at
	}
	for _, name := range target.Key {
		m.key = append(m.key, find("key", name))
	}
	m.newest = -1
	if target.Newest != "" {
		m.newest = find("newest", target.Newest)
	}
	for _, name := range []string{validFrom, validTo} {
		if target.Mode == operators.History && formats.FieldNamed(fields, name) >= 0 {
			return fmt.Errorf("a history adds the column %s, which the rows have already; rename theirs", name)
		}
	}
	return err
}

// align makes the two relations, with columns whose values can be compared.
func (m *merger) align() error {
	m.incoming = &operators.Project{Input: m.write.Input}
	m.stored = &operators.Project{Input: &operators.Values{}}
	if m.table != nil {
		m.stored.Input = operators.NewScan(m.table)
	}
	for i, column := range m.columns {
		incoming, stored, err := m.alignColumn(column)
		if err != nil {
			return m.mismatch(err.Error())
		}
		m.incoming.Items = append(m.incoming.Items, operators.NewItem(nameAt(i), incoming))
		m.stored.Items = append(m.stored.Items, operators.NewItem(nameAt(i), stored))
	}
	var deleted operators.Expr = operators.Bool(false)
	if m.write.Target.DeleteMarker != "" {
		deleted = m.write.Cols[len(m.columns)].Ref()
	}
	m.incoming.Items = append(m.incoming.Items, operators.NewItem("deleted", deleted))
	if m.write.Target.Mode != operators.History {
		return nil
	}
	return m.alignValidity()
}

func (m *merger) alignValidity() error {
	t := operators.TimestampTZ
	if m.newest >= 0 {
		t = m.incoming.Items[m.newest].Column.Type
	}
	for _, name := range []string{validFrom, validTo} {
		value, field := m.storedValue(name, t)
		if m.table != nil && field < 0 {
			return m.mismatch("it is no history, as it lacks the column " + name)
		}
		value, err := operators.NewCast(value, t, false)
		if err != nil {
			return m.mismatch(fmt.Sprintf("its %s is not %s", name, t))
		}
		m.stored.Items = append(m.stored.Items, operators.NewItem(name, value))
	}
	return nil
}

// storedValue returns the target's column of a name and its position, or else a NULL of the type and -1.
func (m *merger) storedValue(name string, t operators.Type) (operators.Expr, int) {
	if m.table != nil {
		if at := formats.FieldNamed(m.table.Fields, name); at >= 0 {
			return m.stored.Input.Columns()[at].Ref(), at
		}
	}
	return operators.NullOf(t), -1
}

// alignColumn converts the new values as a database would when it stored them, so that an unchanged row is known as
// such. Files convert nothing that would change, so there the stored values take the new type.
func (m *merger) alignColumn(column operators.Column) (incoming, stored operators.Expr, err error) {
	incoming = column.Ref()
	stored, field := m.storedValue(column.Name, column.Type)
	from, to := column.Type, stored.Type()
	if from.Equal(to) {
		return incoming, stored, nil
	}
	loose, isLoose := m.table.Handle.(operators.LooselyTyped)
	converts := m.table.Platform != platforms.Go && (!isLoose || !loose.IsLoose(field))
	cutsText := to.Kind == operators.KindText && to.Length() > 0 // which the write must refuse
	switch {
	case converts && !cutsText, from.Kind == operators.KindNull:
		incoming, err = operators.NewCast(incoming, to, false)
	case from.IsNumeric() && to.IsNumeric(), from.IsTime() && to.IsTime(), cutsText:
	case to.Kind == operators.KindText || to.Kind == operators.KindNull || from.IsNested() && to.IsNested():
		stored, err = operators.NewCast(stored, from, false)
	default:
		incoming, err = operators.NewCast(incoming, to, false)
	}
	if err != nil {
		err = fmt.Errorf("the column %q is %s there, but %s in the rows", column.Name, to, from)
	}
	return incoming, stored, err
}

func (m *merger) mismatch(reason string) error {
	return fmt.Errorf("%s; it has (%s), and the rows have (%s)",
		reason, table.Describe(m.table.Fields), table.Describe(operators.FieldsOf(m.columns)))
}

func nameAt(column int) string { return fmt.Sprint("c", column) }

// list returns all of the written columns, each after a prefix.
func (m *merger) list(prefix string) string {
	names := make([]string, len(m.columns))
	for i := range names {
		names[i] = prefix + nameAt(i)
	}
	return strings.Join(names, ", ")
}

// eachKey joins a format, whose verbs stand for a column's name, for the columns of the key.
func (m *merger) eachKey(format, separator string) string {
	parts := make([]string, len(m.key))
	for i, column := range m.key {
		parts[i] = fmt.Sprintf(format, nameAt(column))
	}
	return strings.Join(parts, separator)
}

// sameKey is the condition that a new row n and a stored row s have the same key.
func (m *merger) sameKey() string { return m.eachKey("n.%[1]s = s.%[1]s", " AND ") }

// values returns the columns outside the key, after a prefix, in a form that can be compared and sorted anywhere.
func (m *merger) values(prefix string) (values []string) {
	for i := range m.columns {
		t, value := m.incoming.Items[i].Column.Type, prefix+nameAt(i)
		switch {
		case slices.Contains(m.key, i):
		case t.IsNested() || t.Kind == operators.KindText && !t.IsPlainText() && t.Length() == 0:
			values = append(values, "CAST("+value+" AS text)")
		default:
			values = append(values, value)
		}
	}
	return values
}

// tieBreaker continues an ORDER BY so that the choice among rows that tie does not depend on the platform.
func (m *merger) tieBreaker() string {
	return strings.Join(append([]string{""}, m.values("")...), ", ")
}
