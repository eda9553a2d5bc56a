package sqlgen

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// heldAsText takes a column for TEXT if only a table of its type compares it. See [Change.checkStoredKey].
func heldAsText(c operators.Column, _ int) operators.Column {
	if c.Type.Subtype == operators.SubtypeCIText || c.Type.Subtype == operators.SubtypeOpaque {
		c.Type = operators.Text
	}
	return c
}

// checkKey refuses keys that are NULL or repeated, on which engines disagree.
func (p *pendingWrite) checkKey(ctx context.Context) error {
	key, err := p.key()
	if len(key) == 0 || err != nil {
		return err
	}
	source := &operators.Placeholder{Cols: lo.Map(p.source.Cols, heldAsText), Ordered: p.source.Ordered}
	keyColumns := lo.Map(key, func(at, _ int) operators.Column { return p.columns[at] })
	stage := &platforms.Stage{Root: source, Inputs: []*operators.Placeholder{source}}
	return p.findBadKey(ctx, stage, []held{p.rows}, lo.Map(keyColumns, heldAsText))
}

// findBadKey returns an error that shows a NULL or repeated key among the rows of a stage, if there is one.
func (p *pendingWrite) findBadKey(ctx context.Context, rows *platforms.Stage, inputs []held, key []operators.Column) error {
	groups := operators.Distinct(rows.Root, key)
	groups.Calls = []operators.AggregateCall{operators.CountRows()}
	faults := []operators.Expr{operators.Predicate(operators.Greater, groups.Calls[0].Column.Ref(), operators.Int(1))}
	for _, c := range groups.Keys {
		faults = append(faults, operators.Predicate(operators.IsNull, c.Ref()))
	}
	root := &operators.Limit{Input: operators.Where(groups, operators.Predicate(operators.Or, faults...)), Count: 1}
	statement, err := p.generator.statement(&platforms.Stage{Root: root, Inputs: rows.Inputs}, inputs)
	if err != nil {
		return err
	}
	return p.transaction.link.Query(ctx, statement, root.Columns(), func(batch *vector.Batch) error {
		if batch.Len == 0 {
			return nil
		}
		row := batch.Row(0)
		values := lo.Map(groups.Keys, func(c operators.Column, i int) string {
			return c.Name + " = " + operators.Format(&operators.Literal{Of: c.Type, Value: row[i]})
		})
		return fmt.Errorf("the key must be unique and not NULL, but %d of the rows have %s",
			row[len(row)-1], strings.Join(values, ", "))
	})
}

// checkOrDeferKey checks the key, unless the write is to make its table on a [Creator]. The table then gets its primary
// key after its rows, which checks them too, and is several times as fast as indexing them one by one.
func (p *pendingWrite) checkOrDeferKey(ctx context.Context) error {
	l := p.transaction.link
	if _, isCreator := l.Conn.(Creator); isCreator && p.target.Mode == operators.Upsert {
		existing, err := l.Target(ctx, p.target)
		p.keyIsDeferred = existing == nil
		if p.keyIsDeferred || err != nil {
			return err
		}
	}
	return p.checkKey(ctx)
}

// primaryKey returns the clause that declares the key, or "" if the write has none.
func (p *pendingWrite) primaryKey() (string, error) {
	key, err := p.key()
	if len(key) == 0 {
		return "", err
	}
	names := lo.Map(key, func(at, _ int) string { return p.generator.quoteName(p.columns[at].Name) })
	return "PRIMARY KEY (" + strings.Join(names, ", ") + ")", nil
}

// addDeferredKey gives a table that the write has made and filled its primary key.
func (p *pendingWrite) addDeferredKey(ctx context.Context, table *operators.Table) error {
	if !p.keyIsDeferred {
		return nil
	}
	l := p.transaction.link
	clause, err := p.primaryKey()
	if err == nil {
		err = l.exec(ctx, "SAVEPOINT filled")
	}
	if err != nil {
		return err
	}
	refusal := l.exec(ctx, "ALTER TABLE "+p.generator.nameOf(table)+" ADD "+clause)
	if refusal == nil || l.exec(ctx, "ROLLBACK TO filled") != nil {
		return refusal
	}
	key, _ := p.key() // which primaryKey has checked
	scan := operators.NewScan(table)
	columns := lo.Map(key, func(at, _ int) operators.Column { return scan.Cols[at] })
	return cmp.Or(p.findBadKey(ctx, &platforms.Stage{Root: scan}, nil, columns), refusal)
}
