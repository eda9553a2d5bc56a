package sqlgen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

// pendingWrite is rows that wait beside their target. The target is touched only in Prepare, when every stage that
// might read it has ended.
type pendingWrite struct {
	*session
	target  *operators.Target
	columns []operators.Column
	source  *operators.Placeholder // the held rows, which have those columns and perhaps others
	rows    held
	chosen  marked // those of the rows that are written
	// seen is the fingerprint, in the job's snapshot, of the rows that the write overwrites. It is empty unless the
	// job may have read them.
	seen string
	// keyIsDeferred says that the key has not been checked, as the table is to be new.
	keyIsDeferred bool
	hidden        *operators.Table // the table that a [Definer] has made for this write
}

var errTableGone = errors.New("the table has gone")

func writeError(target *operators.Target, err error) error {
	return fmt.Errorf("cannot write %s: %w", target, err)
}

func (p *pendingWrite) Prepare(ctx context.Context) error {
	p.endReads(ctx)
	if lost := p.transaction.link.lost; lost != nil {
		return writeError(p.target, lost)
	}
	return p.transaction.prepare(ctx)
}

func (p *pendingWrite) Commit(ctx context.Context) error {
	if err := p.transaction.commit(ctx); err != nil {
		return fmt.Errorf("cannot commit the writes to %s: %w", p.generator.Platform, err)
	}
	return nil
}

func (p *pendingWrite) Abort(ctx context.Context) error {
	if p.transaction.committed {
		return fmt.Errorf("%s was already committed, with the job's other writes to %s", p.target, p.generator.Platform)
	}
	p.transaction.rollBack(ctx)
	return nil
}

// recordRead notes the state of the rows that the write will overwrite, if the job may have computed its own rows from
// them. Overwriting a later state would lose another transaction's work.
func (p *pendingWrite) recordRead(ctx context.Context, l *link) error {
	if !l.reading || p.target.Mode != operators.Replace && p.target.Mode != operators.Upsert {
		return nil
	}
	table, err := l.Target(ctx, p.target)
	if table == nil || err != nil {
		return err
	}
	overlaps, err := l.Conn.(Isolator).Overlaps(ctx, table, p.tables)
	if !overlaps || err != nil {
		return err
	}
	p.seen, err = p.fingerprint(ctx, table)
	return err
}

// fingerprint stands for the rows that the write overwrites or deletes.
func (p *pendingWrite) fingerprint(ctx context.Context, table *operators.Table) (string, error) {
	change, err := p.narrowed(marked{}, func(name string) bool { return !p.isNew(table, name) }).inspect(ctx, table)
	if err != nil {
		return "", err
	}
	return p.transaction.link.Conn.(Isolator).Fingerprint(ctx, table, change.overwritten())
}

// change describes the write, in the open transaction. It makes the table if it is missing.
func (p *pendingWrite) change(ctx context.Context, earlier []*Change) (*Change, error) {
	table, isNew, err := p.findOrCreate(ctx)
	switch {
	case err != nil:
		return nil, err
	case isNew:
		if err := p.changeState(ctx, table, true); err != nil {
			return nil, err
		}
		return p.newChange(table)
	case slices.ContainsFunc(earlier, func(c *Change) bool { return sameTable(c.Table, table) && !p.appendsLike(c) }):
		return nil, errors.New("the job writes this table twice; make it the union of both")
	case p.target.Mode == operators.Create:
		return nil, errors.New("the table already exists; the modes append, upsert and replace write to an existing table")
	}
	if p.keyIsDeferred { // another job has made the table meanwhile
		p.keyIsDeferred = false
		if err := p.checkKey(ctx); err != nil {
			return nil, err
		}
	}
	if err := p.changeState(ctx, table, false); err != nil {
		return nil, err
	}
	if err := p.lockUnchanged(ctx, table); err != nil {
		return nil, err
	}
	if !p.transaction.hasDefiner() {
		table, err = p.addColumns(ctx, table)
	}
	if err != nil {
		return nil, err
	}
	change, err := p.inspect(ctx, table)
	if err != nil {
		return nil, err
	}
	change.deletion, err = p.inspectDeletion(ctx, table)
	return change, err
}

// lockUnchanged locks the table if the write needs that, and fails if rows that the job read have changed.
func (p *pendingWrite) lockUnchanged(ctx context.Context, table *operators.Table) error {
	if p.target.Mode != operators.Replace && p.seen == "" {
		return nil
	}
	if err := p.transaction.writer().Lock(ctx, table); err != nil || p.seen == "" {
		return err
	}
	now, err := p.fingerprint(ctx, table)
	if err == nil && now != p.seen {
		err = errors.New("another transaction changed rows of the table after the job read it, " +
			"and the write would undo that; run the job again")
	}
	return err
}

// appendsLike reports whether this write and another only add rows, so that neither can undo the other.
func (p *pendingWrite) appendsLike(other *Change) bool {
	return p.target.Mode == operators.Append && other.Mode == operators.Append
}

// findOrCreate returns the target, and whether it was made for this write.
func (p *pendingWrite) findOrCreate(ctx context.Context) (table *operators.Table, isNew bool, err error) {
	if p.hidden != nil {
		return p.hidden, true, nil
	}
	table, err = p.findTable(ctx)
	switch {
	case table != nil || err != nil:
		return table, false, err
	case p.transaction.hasDefiner():
		return nil, false, errTableGone
	}
	table, err = p.create(ctx)
	return table, true, err
}

// findTable returns nil if the target is missing, and no other job is creating it.
func (p *pendingWrite) findTable(ctx context.Context) (*operators.Table, error) {
	l := p.transaction.link
	table, err := l.Target(ctx, p.target)
	creator, ok := l.Conn.(Creator)
	if !ok || table != nil || err != nil {
		return table, err
	}
	if _, err := creator.ClaimName(ctx, p.target, true); err != nil {
		return nil, err
	}
	return l.Target(ctx, p.target)
}

// inspect describes the write to an existing table.
func (p *pendingWrite) inspect(ctx context.Context, table *operators.Table) (*Change, error) {
	change, err := p.newChange(table)
	if err != nil {
		return nil, err
	}
	if change.Key, err = p.key(); err != nil {
		return nil, err
	}
	change.Mode = p.target.Mode
	return change, p.transaction.writer().Inspect(ctx, change)
}

// newChange returns the change that appends the rows to a table.
func (p *pendingWrite) newChange(table *operators.Table) (*Change, error) {
	written := lo.Map(p.columns, func(c operators.Column, _ int) string { return c.Name })
	fields, err := positionsOf(written, table.Fields, "the table has")
	if err != nil {
		return nil, withColumns(err, table, p.columns)
	}
	change := &Change{
		Table: table, Mode: operators.Append, Columns: p.columns, Fields: fields,
		Rules: make([]FieldRule, len(table.Fields)), target: p.target, generator: p.generator,
	}
	change.Rows, err = p.generator.storing(p.source, p.rows, p.chosen, p.columns, table, fields)
	return change, err
}

// create makes the target, and describes it.
func (p *pendingWrite) create(ctx context.Context) (*operators.Table, error) {
	l := p.transaction.link
	definition, err := p.generator.targetColumns(ctx, l.Conn, p.target, p.columns)
	if err != nil {
		return nil, err
	}
	key, err := p.primaryKey()
	if err != nil {
		return nil, err
	}
	if key != "" && !p.keyIsDeferred {
		definition += ", " + key
	}
	sql := "CREATE TABLE " + p.generator.tableName(p.target.Schema, p.target.Name) + " (" + definition + ")"
	if strings.Contains(sql, "\x00") {
		return nil, errNulInName
	}
	if err := l.exec(ctx, sql); err != nil {
		return nil, err
	}
	return p.describeCreated(ctx)
}

func (p *pendingWrite) describeCreated(ctx context.Context) (*operators.Table, error) {
	table, err := p.transaction.link.Target(ctx, p.target)
	if table == nil && err == nil {
		err = errors.New("the engine does not keep the table under that name")
	}
	return table, err
}

// key returns the positions, among the written columns, of those that identify a row.
func (p *pendingWrite) key() ([]int, error) {
	if p.target.Mode != operators.Upsert {
		return nil, nil
	}
	if len(p.target.Key) == 0 {
		return nil, errors.New("an upsert needs a key")
	}
	return positionsOf(p.target.Key, operators.FieldsOf(p.columns), "the rows have")
}

// positionsOf finds each name among the fields: by its exact spelling, or else in any letter case.
func positionsOf(names []string, fields []operators.Field, owner string) ([]int, error) {
	known := lo.Map(fields, func(f operators.Field, _ int) string { return f.Name })
	exact, folded := map[string][]int{}, map[string][]int{}
	for i, name := range known {
		exact[name] = append(exact[name], i)
		folded[strings.ToLower(name)] = append(folded[strings.ToLower(name)], i)
	}
	var positions []int
	for _, name := range names {
		found := exact[name]
		if len(found) == 0 {
			found = folded[strings.ToLower(name)]
		}
		switch {
		case len(found) == 0:
			return nil, fmt.Errorf("%s no column %q%s", owner, name, suggest.Hint(name, known))
		case len(found) > 1 || slices.Contains(positions, found[0]):
			return nil, fmt.Errorf("more than one column is named %q", name)
		}
		positions = append(positions, found[0])
	}
	return positions, nil
}
