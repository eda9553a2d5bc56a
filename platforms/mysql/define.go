package mysql

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// hiddenPrefix starts the name that a new table has until its rows are committed.
const hiddenPrefix = "_wayang_new_"

// hiddenTable is a table that a job has made, and not yet given its name.
type hiddenTable struct{ schema, name string }

func (c *conn) tableOf(target *operators.Target) hiddenTable {
	t := hiddenTable{cmp.Or(target.Schema, c.database), target.Name}
	if c.foldsNames {
		t = hiddenTable{strings.ToLower(t.schema), strings.ToLower(t.name)}
	}
	return t
}

// storedName is the same in each run, so that a job removes the table that a killed one has left.
func (t hiddenTable) storedName() string {
	hash := sha256.Sum256([]byte(qualifiedName(t.schema, t.name)))
	return hiddenPrefix + hex.EncodeToString(hash[:12])
}

func (t hiddenTable) storedSQL() string { return qualifiedName(t.schema, t.storedName()) }

// Target implements [sqlgen.Conn].
func (c *conn) Target(ctx context.Context, target *operators.Target) (*operators.Table, error) {
	t := c.tableOf(target)
	if !slices.Contains(c.hidden, t) {
		return c.describe(ctx, t.schema, t.name)
	}
	table, err := c.describe(ctx, t.schema, t.storedName())
	if table != nil {
		table.Name = t.name
	}
	return table, err
}

// Claim implements [sqlgen.Definer]. It takes a named lock for each table, in one order for all jobs. Its wait has an
// end, because the other job may be waiting for this one on another platform.
func (c *conn) Claim(ctx context.Context, targets []*operators.Target) error {
	var locks []string
	for _, target := range targets {
		locks = append(locks, c.tableOf(target).storedName())
	}
	slices.Sort(locks)
	for _, lock := range slices.Compact(locks) {
		rows, err := c.texts(ctx, "SELECT get_lock(?, "+strconv.Itoa(lockSeconds)+")", lock)
		if err != nil {
			return err
		}
		if rows[0][0] != "1" {
			return platforms.Transient(errors.New("another job is writing the table; run this one when that has ended"))
		}
	}
	return c.exec(ctx, "SET sql_mode = '"+writingMode+"'")
}

// CreateHidden implements [sqlgen.Definer].
func (c *conn) CreateHidden(ctx context.Context, target *operators.Target, columns []operators.Column, key []int) error {
	t := c.tableOf(target)
	definition, err := c.tableDefinition(columns, key)
	if err != nil {
		return err
	}
	if err := c.exec(ctx, "DROP TABLE IF EXISTS "+t.storedSQL()); err != nil {
		return err
	}
	c.hidden = append(c.hidden, t) // even a cancelled statement may make it
	return c.exec(ctx, "CREATE TABLE "+t.storedSQL()+definition)
}

// CreateShared implements [sqlgen.Definer].
func (c *conn) CreateShared(ctx context.Context, target *operators.Target, columns []operators.Column, key []int) error {
	t := c.tableOf(target)
	definition, err := c.tableDefinition(columns, key)
	if err != nil {
		return err
	}
	return c.exec(ctx, "CREATE TABLE IF NOT EXISTS "+qualifiedName(t.schema, t.name)+definition)
}

func (c *conn) tableDefinition(columns []operators.Column, key []int) (string, error) {
	definition, err := columnDefinitions(columns, key, declaredType)
	return " (" + definition + ") ENGINE = InnoDB" + c.tableCollation(), err
}

// DeclareType implements [sqlgen.TypeDeclarer], for a column that is added to a table.
func (c *conn) DeclareType(_ context.Context, _ *operators.Target, t operators.Type) (string, error) {
	name, err := declaredType(t)
	if t.Kind == operators.KindText {
		name += c.tableCollation()
	}
	return name, err
}

// Publish implements [sqlgen.Definer].
func (c *conn) Publish(ctx context.Context) error {
	var renames []string
	for _, t := range c.hidden {
		renames = append(renames, t.storedSQL()+" TO "+qualifiedName(t.schema, t.name))
	}
	if len(renames) > 0 {
		if err := c.exec(ctx, "RENAME TABLE "+strings.Join(renames, ", ")); err != nil {
			return err
		}
	}
	c.hidden = nil
	if c.Discard(ctx) != nil { // the writes stand, and closing the connection gives up its claims
		c.disconnect(false)
	}
	return nil
}

// Discard implements [sqlgen.Definer].
func (c *conn) Discard(ctx context.Context) error {
	var statements []string
	for _, t := range c.hidden {
		statements = append(statements, "DROP TABLE IF EXISTS "+t.storedSQL())
	}
	c.hidden = nil
	return c.exec(ctx, append(statements, "DO release_all_locks()", "SET sql_mode = '"+readingMode+"'")...)
}
