package sqlgen

import (
	"context"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Merges implements [platforms.Merger].
func (Generator) Merges() {}

// changeState makes the write's changes to the state of its table, in the open transaction. Each statement tests the
// old entry as it writes the new one. So of two jobs, the second waits for the first to commit, and then fails.
func (p *pendingWrite) changeState(ctx context.Context, table *operators.Table, isNew bool) error {
	if len(p.target.State) == 0 {
		return nil
	}
	entries := p.stateOf(table)
	if p.transaction.hasDefiner() {
		return entries.changeChecked(ctx, p.target.State)
	}
	maker := p.stateTableMaker(table.Schema)
	existing, err := maker.findTable(ctx)
	if existing == nil && err == nil {
		_, err = maker.create(ctx)
	}
	if isNew && err == nil {
		err = entries.clear(ctx)
	}
	if err != nil {
		return err
	}
	return entries.change(ctx, p.target.State)
}

// checkState is the part of changeState that a [Definer] does before the transaction. Its claim on the table keeps the
// entries as they are. The transaction then touches only rows that it knows, and so waits for no other table's job.
func (p *pendingWrite) checkState(ctx context.Context, definer Definer, table *operators.Table) error {
	if len(p.target.State) == 0 {
		return nil
	}
	entries, maker := p.stateOf(table), p.stateTableMaker(table.Schema)
	existing, err := maker.findTable(ctx)
	if existing == nil && err == nil {
		err = definer.CreateShared(ctx, maker.target, maker.columns, []int{0, 1})
	}
	if p.hidden != nil && err == nil {
		err = entries.clear(ctx)
	}
	if err != nil {
		return err
	}
	return entries.check(ctx, p.target.State)
}

func (p *pendingWrite) stateTableMaker(schema string) *pendingWrite {
	maker := &pendingWrite{session: p.session, target: &operators.Target{
		Platform: p.target.Platform, Schema: schema, Name: platforms.StateTable,
		Mode: operators.Upsert, Key: []string{"target", "name"},
	}}
	for _, name := range []string{"target", "name", "state"} {
		maker.columns = append(maker.columns, operators.NewColumn(name, operators.Text))
	}
	return maker
}

// stateEntries is the rows of a state table that belong to one target.
type stateEntries struct {
	link      *link
	generator Generator
	table     string // as SQL
	target    string
}

func (p *pendingWrite) stateOf(table *operators.Table) stateEntries {
	name := p.generator.tableName(table.Schema, platforms.StateTable)
	return stateEntries{p.transaction.link, p.generator, name, table.Name}
}

// clear removes the entries, which are those of a table that has been dropped.
func (e stateEntries) clear(ctx context.Context) error {
	q := e.generator.newQuery(nil)
	return e.exec(ctx, q, "DELETE FROM "+e.table+" WHERE target = "+q.bindText(e.target))
}

// change makes each change by a statement that gives a row if the entry was the old one.
func (e stateEntries) change(ctx context.Context, changes []operators.StateChange) error {
	for _, change := range effective(changes) {
		q := e.generator.newQuery(nil)
		sql := e.changing(q, change)
		if change.Old == "" {
			sql += " ON CONFLICT DO NOTHING"
		}
		row, err := e.firstText(ctx, q, sql+" RETURNING name")
		if err != nil {
			return err
		}
		if row == nil {
			return platforms.ErrStateChanged
		}
	}
	return nil
}

// check fails unless each entry is still the old one.
func (e stateEntries) check(ctx context.Context, changes []operators.StateChange) error {
	for _, change := range effective(changes) {
		q := e.generator.newQuery(nil)
		stored, err := e.firstText(ctx, q, "SELECT state FROM "+e.table+e.whereKey(q, change.Key))
		if err != nil {
			return err
		}
		text, _ := stored.(string)
		if text != change.Old {
			return platforms.ErrStateChanged
		}
	}
	return nil
}

func (e stateEntries) changeChecked(ctx context.Context, changes []operators.StateChange) error {
	for _, change := range effective(changes) {
		q := e.generator.newQuery(nil)
		if err := e.exec(ctx, q, e.changing(q, change)); err != nil {
			return err
		}
	}
	return nil
}

// effective leaves out the changes from no entry to no entry.
func effective(changes []operators.StateChange) []operators.StateChange {
	return lo.Reject(changes, func(c operators.StateChange, _ int) bool { return c.Old == "" && c.New == "" })
}

func (e stateEntries) changing(q *query, change operators.StateChange) string {
	if change.Old == "" {
		values := strings.Join([]string{q.bindText(e.target), q.bindText(change.Key), q.bindText(change.New)}, ", ")
		return "INSERT INTO " + e.table + " (target, name, state) VALUES (" + values + ")"
	}
	where := e.whereKey(q, change.Key) + " AND state = " + q.bindText(change.Old)
	if change.New == "" {
		return "DELETE FROM " + e.table + where
	}
	return "UPDATE " + e.table + " SET state = " + q.bindText(change.New) + where
}

func (e stateEntries) whereKey(q *query, key string) string {
	return " WHERE target = " + q.bindText(e.target) + " AND name = " + q.bindText(key)
}

func (e stateEntries) exec(ctx context.Context, q *query, sql string) error {
	statement, err := q.finish(sql)
	if err != nil {
		return err
	}
	return e.link.Exec(ctx, statement)
}

// firstText returns nil if a statement gives no row.
func (e stateEntries) firstText(ctx context.Context, q *query, sql string) (operators.Value, error) {
	statement, err := q.finish(sql)
	if err != nil {
		return nil, err
	}
	row, err := firstRow(ctx, e.link, statement, []operators.Column{operators.NewColumn("text", operators.Text)})
	return lo.FirstOrEmpty(row), err
}

func (q *query) bindText(value string) string {
	return q.bind(&operators.Literal{Of: operators.Text, Value: value})
}
