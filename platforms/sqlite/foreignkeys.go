package sqlite

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// While SQLite enforces foreign keys, it also runs their actions, such as ON DELETE CASCADE. So writes that could set
// one off run with the keys switched off, and the keys are checked after the last of them. A replace then works if
// every row that refers to the table still has its parent, and it changes no other table.

// relations is how the tables of a database depend on each other.
type relations struct {
	keys        []foreignKey
	views       []string
	hasTriggers bool
}

// foreignKey is one column of a foreign key.
type foreignKey struct {
	child, from string
	parent, to  string
	onUpdate    bool // it has an action for a key that changes
}

const (
	// A key that names no columns refers to the primary key.
	foreignKeysSQL = `SELECT t.name, k."from", k."table",
  coalesce(k."to", (SELECT name FROM pragma_table_info(k."table", 'main') WHERE pk = k.seq + 1)),
  k.on_update NOT IN ('NO ACTION', 'RESTRICT')
FROM main.sqlite_schema t, pragma_foreign_key_list(t.name, 'main') k WHERE t.type = 'table' AND t.rootpage > 0`

	viewsAndTriggersSQL = "SELECT type, name FROM main.sqlite_schema WHERE type IN ('view', 'trigger')"
)

func (c *conn) readRelations(ctx context.Context) (r relations, err error) {
	keys, err := c.rows(ctx, foreignKeysSQL)
	if len(keys) == 0 || err != nil {
		return r, err
	}
	for _, row := range keys {
		r.keys = append(r.keys, foreignKey{row[0].Data, row[1].Data, row[2].Data, row[3].Data, row[4].Int != 0})
	}
	others, err := c.rows(ctx, viewsAndTriggersSQL)
	for _, row := range others {
		if row[0].Data == "view" {
			r.views = append(r.views, row[1].Data)
		} else {
			r.hasTriggers = true
		}
	}
	return r, err
}

// hasName compares names as SQLite does, in any letter case.
func hasName(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(name, other) })
}

func (r relations) keysTo(table string) []foreignKey {
	return slices.DeleteFunc(slices.Clone(r.keys), func(k foreignKey) bool { return !strings.EqualFold(k.parent, table) })
}

// mayCascade reports whether a write may delete or change a key that rows refer to.
func (r relations) mayCascade(target *operators.Target) bool {
	keys := r.keysTo(target.Name)
	switch target.Mode {
	case operators.Replace:
		return len(keys) > 0 || hasName(r.views, target.Name)
	case operators.Upsert:
		if target.DeleteMarker != "" {
			return len(keys) > 0
		}
		return slices.ContainsFunc(keys, func(k foreignKey) bool { return k.onUpdate && !hasName(target.Key, k.to) })
	default:
		return false
	}
}

// keyCheck is a table whose foreign keys the writes may break.
type keyCheck struct {
	table    string
	cause    *sqlgen.Change // to the table if there is one, or else to a table that it refers to
	replaced bool
}

func (r relations) checksFor(steps []sqlgen.Step) (checks []keyCheck) {
	changeTo := func(table string) *sqlgen.Change {
		for _, step := range steps {
			if strings.EqualFold(step.Change.Table.Name, table) {
				return step.Change
			}
		}
		return nil
	}
	for _, key := range r.keys {
		own, parent := changeTo(key.child), changeTo(key.parent)
		check := keyCheck{table: key.child, cause: own, replaced: own != nil && own.Mode == operators.Replace}
		switch {
		case slices.ContainsFunc(checks, func(other keyCheck) bool { return other.table == key.child }):
			continue
		case own != nil:
		case parent != nil:
			check.cause = parent
		case r.hasTriggers: // they may write any table
			check.cause = steps[0].Change
		default:
			continue
		}
		checks = append(checks, check)
	}
	return checks
}

// orphansSQL counts a table's rows that lack a parent. The rowid is NULL in a table that has none.
const orphansSQL = `SELECT ?1, parent, fkid, rowid, count(*) FROM pragma_foreign_key_check(?1, 'main') GROUP BY 2, 3, 4`

// applyAndCheckKeys fails if the steps leave a row without its parent. Most programs do not enforce foreign keys, so
// rows that had none before are not held against the job.
func (c *conn) applyAndCheckKeys(ctx context.Context, steps []sqlgen.Step) error {
	checks := c.relations.checksFor(steps)
	before := "temp.wayang_orphans_" + rand.Text()
	if err := c.exec(ctx, "CREATE TABLE "+before+" (child, parent, fkid, id, n)"); err != nil {
		return steps[0].Change.Failed(err)
	}
	for _, check := range checks {
		if check.replaced {
			continue
		}
		if _, err := c.rows(ctx, "INSERT INTO "+before+" "+orphansSQL, check.table); err != nil {
			return check.cause.Failed(err)
		}
	}
	if err := sqlgen.RunSteps(ctx, c, steps); err != nil {
		return err
	}
	for _, check := range checks {
		if err := c.checkOrphans(ctx, check, before); err != nil {
			return check.cause.Failed(err)
		}
	}
	for _, step := range steps {
		if err := c.checkKeysAreWritten(ctx, step, checks); err != nil {
			return step.Change.Failed(err)
		}
	}
	return nil
}

func (c *conn) checkOrphans(ctx context.Context, check keyCheck, before string) error {
	orphans, err := c.rows(ctx, orphansSQL+" EXCEPT SELECT * FROM "+before+" LIMIT 1", check.table)
	switch {
	case len(orphans) == 0 || err != nil:
		return err
	case strings.EqualFold(check.cause.Table.Name, check.table):
		return fmt.Errorf("FOREIGN KEY constraint failed: a row would refer to a row that %s lacks", orphans[0][1].Data)
	default:
		return sqlgen.CascadeError(check.table)
	}
}

// checkKeysAreWritten refuses a replace that leaves a key to SQLite while rows refer to it. The new rows would get the
// old rows' numbers, and with them each other's children.
func (c *conn) checkKeysAreWritten(ctx context.Context, step sqlgen.Step, checks []keyCheck) error {
	if !step.Deletes {
		return nil
	}
	var written []string
	for _, field := range step.Change.Fields {
		written = append(written, step.Change.Table.Fields[field].Name)
	}
	for _, key := range c.relations.keysTo(step.Change.Table.Name) {
		isReplaced := func(check keyCheck) bool { return check.table == key.child && check.replaced }
		if hasName(written, key.to) || slices.ContainsFunc(checks, isReplaced) {
			continue
		}
		children, err := c.rows(ctx, fmt.Sprintf("SELECT 1 FROM %s AS t WHERE t.%s IS NOT NULL LIMIT 1",
			sqlgen.QuoteName(key.child), sqlgen.QuoteName(key.from)))
		if err != nil {
			return err
		}
		if len(children) > 0 {
			return sqlgen.CascadeError(key.child)
		}
	}
	return nil
}
