package sqlgen

import (
	"context"
	"strings"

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
	if err := p.makeStateTable(ctx, table.Schema); err != nil {
		return err
	}
	l, name := p.transaction.link, p.generator.tableName(table.Schema, platforms.StateTable)
	if isNew { // any entries are of a table that has been dropped
		q := p.generator.newQuery(nil)
		statement, err := q.finish("DELETE FROM " + name + " WHERE target = " + q.bindText(table.Name))
		if err == nil {
			err = l.Exec(ctx, statement)
		}
		if err != nil {
			return err
		}
	}
	for _, change := range p.target.State {
		if change.Old == "" && change.New == "" {
			continue
		}
		statement, err := p.generator.stateStatement(name, table.Name, change)
		if err != nil {
			return err
		}
		row, err := firstRow(ctx, l, statement, []operators.Column{operators.NewColumn("name", operators.Text)})
		if err != nil {
			return err
		}
		if row == nil {
			return platforms.ErrStateChanged
		}
	}
	return nil
}

func (p *pendingWrite) makeStateTable(ctx context.Context, schema string) error {
	maker := &pendingWrite{session: p.session, target: &operators.Target{
		Platform: p.target.Platform, Schema: schema, Name: platforms.StateTable,
		Mode: operators.Upsert, Key: []string{"target", "name"},
	}}
	for _, name := range []string{"target", "name", "state"} {
		maker.columns = append(maker.columns, operators.NewColumn(name, operators.Text))
	}
	existing, err := maker.findTable(ctx)
	if existing == nil && err == nil {
		_, err = maker.create(ctx)
	}
	return err
}

// stateStatement returns the statement for a change, which gives a row if the entry was the old one.
func (g Generator) stateStatement(stateTable, target string, change operators.StateChange) (Statement, error) {
	q := g.newQuery(nil)
	text := q.bindText
	matches := func() string {
		return " WHERE target = " + text(target) + " AND name = " + text(change.Key) + " AND state = " + text(change.Old)
	}
	var sql string
	switch {
	case change.Old == "":
		values := strings.Join([]string{text(target), text(change.Key), text(change.New)}, ", ")
		sql = "INSERT INTO " + stateTable + " (target, name, state) VALUES (" + values + ") ON CONFLICT DO NOTHING"
	case change.New == "":
		sql = "DELETE FROM " + stateTable + matches()
	default:
		sql = "UPDATE " + stateTable + " SET state = " + text(change.New) + matches()
	}
	return q.finish(sql + " RETURNING name")
}

func (q *query) bindText(value string) string {
	return q.bind(&operators.Literal{Of: operators.Text, Value: value})
}
