package mysql

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// BeginWrites implements [sqlgen.Writer]. Under SERIALIZABLE, each statement reads the latest rows and locks them.
func (c *conn) BeginWrites(ctx context.Context, _ []*operators.Target) error {
	return c.exec(ctx, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE", "START TRANSACTION")
}

// Lock implements [sqlgen.Writer]. The transaction locks the rows that it reads and the gaps between them, so that a
// fingerprint holds until the commit.
func (*conn) Lock(context.Context, *operators.Table) error { return nil }

// Inspect implements [sqlgen.Writer].
func (c *conn) Inspect(ctx context.Context, change *sqlgen.Change) error {
	table, stored := change.Table, relationOf(change.Table)
	if stored.isView() {
		return errors.New("it is a view; write to its table")
	}
	if !stored.isTransactional {
		return fmt.Errorf("its engine, %s, cannot undo a write that fails; convert the table to InnoDB", stored.engine)
	}
	// ON DUPLICATE KEY UPDATE would also update a row that only has the same value in some other unique index.
	change.Joins = true
	for field, column := range stored.columns {
		change.Rules[field].ReadOnly = column.isGenerated && !slices.Contains(change.Fields, field)
		if table.Fields[field].Type.Kind == operators.KindText {
			change.Rules[field].Equal = column.sameText
		}
	}
	if err := c.checkValues(ctx, change); err != nil || change.Mode == operators.Append {
		return err
	}
	if change.Mode == operators.Upsert {
		if err := c.checkKeyIndex(ctx, change); err != nil {
			return err
		}
	}
	return c.inspectForeignKeys(ctx, change)
}

// sameText is the condition that a stored text has the bytes of a written one. If the table calls two different texts
// equal, its index refuses the second, so no row takes another's place.
func (c column) sameText(stored, written string) string {
	exact := castTo(stored, operators.Text) + " = " + written
	if !c.hasKnownCharset() {
		return exact
	}
	return stored + " = " + c.converted(written) + " AND " + exact
}

func (c *conn) checkKeyIndex(ctx context.Context, change *sqlgen.Change) error {
	indexes, err := c.indexesOf(ctx, change.Table)
	key := lo.Map(change.Key, func(at, _ int) int { return change.Fields[at] })
	isOnKey := func(i index) bool { return i.isUnique && lo.ElementsMatch(i.fields, key) }
	if err != nil || slices.ContainsFunc(indexes, isOnKey) {
		return err
	}
	names := lo.Map(key, func(field, _ int) string { return change.Table.Fields[field].Name })
	return fmt.Errorf("an upsert needs a primary key or a unique index on (%s)", strings.Join(names, ", "))
}

// checkValues refuses the values that the server would change without an error, even in its strict mode. The job has
// converted them to the types of the fields, but a column may hold less than its field's type does.
func (c *conn) checkValues(ctx context.Context, change *sqlgen.Change) error {
	var positions, shown strings.Builder
	for at, field := range change.Fields {
		value := "n." + sqlgen.RowsColumn(at)
		test := columnOf(change.Table, field).misfit(value, change.Columns[at].Type, change.Table.Fields[field])
		if test == "" {
			continue
		}
		if change.Columns[at].Type.Kind == operators.KindBytes {
			value = "hex(" + value + ")"
		}
		fmt.Fprintf(&positions, " WHEN %s THEN %d", test, field)
		fmt.Fprintf(&shown, " WHEN %s THEN coalesce(left(%s, 200), 'NULL')", test, castTo(value, operators.Text))
	}
	if positions.Len() == 0 {
		return nil
	}
	query := change.Rows
	query.SQL = fmt.Sprintf("SELECT CASE%s END, CASE%s END FROM (\n%s\n) AS n WHERE CASE%[1]s END IS NOT NULL LIMIT 1",
		positions.String(), shown.String(), query.SQL)
	rows, err := c.textsOf(ctx, query)
	if len(rows) == 0 || err != nil {
		return err
	}
	field := int(number(rows[0][0]))
	return platforms.ErrOutOfRange.Errorf("the column %q, of type %s, cannot hold %s unchanged",
		change.Table.Fields[field].Name, columnOf(change.Table, field).declared, scalar.Quote(rows[0][1]))
}

// misfit returns the condition that the column would silently change a value of a type, or "".
func (c column) misfit(value string, t operators.Type, field operators.Field) string {
	const secondDigits = 6
	var tests []string
	switch {
	case t.Kind == operators.KindNull:
	case c.base == "char": // it drops trailing spaces
		tests = append(tests, value+" LIKE '% '")
	case c.isText(): // it cuts trailing spaces that do not fit
		tests = append(tests, fmt.Sprintf("char_length(%s) > %d", value, c.length))
	case c.base == "binary": // it pads
		tests = append(tests, fmt.Sprintf("length(%s) < %d", value, c.length))
	case c.base == "year": // it takes 99 for 1999
		tests = append(tests, value+" BETWEEN 1 AND 99")
	case c.base == "bit":
		tests = append(tests, value+" < 0")
	case c.base == "set": // it takes a number for bits
		tests = append(tests, value+" REGEXP '^[0-9]+$' AND locate(concat('''', "+value+", ''''), "+
			sqlgen.QuoteText(c.declared)+") = 0")
	case t.Kind == operators.KindNumeric:
		tests = append(tests, fmt.Sprintf("%s REGEXP '[.][0-9]{%d}0*[1-9]'", value, c.scale))
	case c.base == "float" && c.scale >= 0:
		tests = append(tests, fmt.Sprintf("CAST(CAST(round(%s, %d) AS FLOAT) AS DOUBLE) <> %[1]s", value, c.scale))
	case c.base == "double" && c.scale >= 0:
		tests = append(tests, fmt.Sprintf("CAST(round(%s, %d) AS DOUBLE) <> %[1]s", value, c.scale))
	case c.base == "date" && t.IsTimestamp():
		tests = append(tests, castTo(value, operators.Date)+" <> "+value)
	case (t.IsTimestamp() || t.Kind == operators.KindTime) && c.scale >= 0 && c.scale < secondDigits:
		tests = append(tests, fmt.Sprintf("microsecond(%s) %% %.0f <> 0", value, math.Pow10(secondDigits-c.scale)))
	}
	if c.base == "timestamp" && field.NotNull { // some servers take NULL for the present
		tests = append(tests, value+" IS NULL")
	}
	return strings.Join(tests, " OR ")
}

// Apply implements [sqlgen.Writer].
func (c *conn) Apply(ctx context.Context, steps []sqlgen.Step) error {
	for _, step := range steps {
		err := c.checkCascades(ctx, step)
		if err == nil {
			err = c.Exec(ctx, step.Statement)
		}
		if err != nil {
			return step.Change.Failed(err)
		}
	}
	return nil
}
