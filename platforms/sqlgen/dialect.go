package sqlgen

import (
	"strings"

	"github.com/wayang/wayang/operators"
)

// Dialect states how an engine's SQL differs from standard SQL. Every field is optional, and the zero Dialect writes
// the standard's forms. An error from any of its functions declines the node, and is the reason shown to the user.
type Dialect struct {
	// Names, types and values.

	// Quote writes a name. The default is [QuoteName].
	Quote func(name string) string
	// Type names the engine's type for t, or declines every node that touches a value of t. The default is
	// [StandardType].
	Type func(t operators.Type) (string, error)
	// Declare names the type of a column in a table that a write creates. The default is Type.
	Declare func(t operators.Type) (string, error)
	// CastType names a type that Type has accepted as a CAST does. The default is Type.
	CastType func(t operators.Type) string
	// Literal writes a constant that is not NULL. It must pass anything that may hold a user's text to bind, which
	// returns the SQL for that parameter. The default binds all but integers, and casts each to its type.
	Literal func(l *operators.Literal, bind func(*operators.Literal) string) (string, error)
	// Parameter refers to a statement's nth parameter, from 1, which the statement may use several times. The
	// default writes ?, and repeats the parameter for each use.
	Parameter func(n int, l *operators.Literal) string

	// Functions.

	// Cast converts the call's one argument to its result type. The default is [StandardCast].
	Cast Spelling
	// TryCast is like Cast, but gives NULL where that fails. The default declines.
	TryCast Spelling
	// Functions spells scalar, aggregate and window functions, and declines those that it lacks. The default is
	// [Standard], which is also the table to start from.
	Functions map[operators.Func]Spelling

	// Comparison.

	// Equality returns a term in a form that the engine tests for equality as Wayang does.
	Equality func(Term) (string, error)
	// FromEquality turns the key of a group back into a value, if Equality gave it in another type.
	FromEquality func(Term) (string, error)
	// Ordering returns a term in a form that the engine sorts as Wayang does.
	Ordering func(Term) (string, error)
	// TextSubtypes says that the dialect knows each [operators.Subtype]. Otherwise it gets their values as TEXT, and
	// only where they act as TEXT.
	TextSubtypes bool
	// Numeric, if set, spells every cast and scalar call that takes or gives a NUMERIC, for an engine that holds those
	// only as text. Equality and Ordering must then decline them.
	Numeric Spelling
	// NullsLargest says that the engine sorts NULL as the largest value, so that such a key needs no NULLS clause.
	NullsLargest bool
	// NoNullsClause says that the engine sorts NULL as the smallest value, and has no NULLS clause. Another order then
	// takes a further key.
	NoNullsClause bool

	// Clauses.

	// Limit writes the clause that keeps count rows after offset. The count may be [operators.NoLimit]. The default
	// is [LimitOffset].
	Limit func(count, offset int64) string
	// SemiJoin and AntiJoin are the keywords of those joins. The default is to write EXISTS and NOT EXISTS.
	SemiJoin, AntiJoin string
	// ValuesAsUnion says that rows of constants are written as a UNION ALL, and not as VALUES.
	ValuesAsUnion bool
	// Materialized says that the engine takes AS MATERIALIZED, to compute a common table expression only once.
	Materialized bool
	// AggregatesInSelectOnly says that aggregates and window functions may stand only in a select list. A filter or
	// a sort then reads them from a subquery, not in HAVING or ORDER BY.
	AggregatesInSelectOnly bool
	// RecursiveColumn returns a term in the form that both halves of a recursive query must share.
	RecursiveColumn func(Term) string
	// Unnest returns what to join a row with to get a list's elements, as the columns element and position of alias.
	// The default declines.
	Unnest func(list Term, alias string) (string, error)
	// Check declines a node for a reason of the engine's own, such as a kind of join or frame that it lacks.
	Check func(operators.Node) error

	// The engine's planner.

	// JoinKeys spells = and IS NOT DISTINCT FROM between the two sides of a join, where the engine cannot hash the
	// spelling in Functions.
	JoinKeys map[operators.Func]Spelling
	// PrepareJoin may reshape the inputs of a join, before the join is written.
	PrepareJoin func(*Join)
	// Opaque hides a constant from a planner that would compute it, and fail, in a branch that no row takes.
	Opaque func(Term) string
	// MostKeys is how many keys may be written as an IN list, in place of a join with a temporary table.
	MostKeys int
	// MostKeyBytes bounds the size of those keys. The default is 16 MiB.
	MostKeyBytes int64
	// MostOperators, if above zero, is how many operators a statement may have once the planner has copied each common
	// table expression for each of its uses. Past that, temporary tables hold the shared rows.
	MostOperators int

	// Tables.

	// TableName writes the name of one of the platform's tables. The default quotes its schema and its name.
	TableName func(table *operators.Table) string
	// Foreign returns the FROM item for another platform's table, such as a file. The default declines.
	Foreign func(scan *operators.Scan, bind func(*operators.Literal) string) (string, error)
	// Source returns the FROM item for one of the platform's own tables, given its quoted name. The default is that name.
	Source func(table *operators.Table, name string) string
	// Read turns a table's column into a value of its field's type. It must give NULL for NULL.
	Read func(table *operators.Table, field int, column string) (string, error)
	// Validate returns a condition that is true for a table's row, unless it fails because one of the columns holds
	// a value that its field's type does not. It returns "" if there can be no such value.
	Validate func(columns []Origin) string
	// Store turns a value into what an existing table's column takes.
	Store func(table *operators.Table, field int, value Term) (string, error)
}

// QuoteName writes a name in double quotes, as standard SQL does.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteText writes a text as standard SQL does. Use it only where a parameter cannot stand.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (d *Dialect) quote(name string) string {
	if d.Quote == nil {
		return QuoteName(name)
	}
	return d.Quote(name)
}

func (d *Dialect) tableName(schema, name string) string {
	if schema == "" {
		return d.quote(name)
	}
	return d.quote(schema) + "." + d.quote(name)
}

func (d *Dialect) nameOf(table *operators.Table) string {
	if d.TableName == nil {
		return d.tableName(table.Schema, table.Name)
	}
	return d.TableName(table)
}

// adapted returns t as one of a dialect's optional functions rewrites it.
func adapted(t Term, adapt func(Term) (string, error)) (Term, error) {
	if adapt == nil {
		return t, nil
	}
	sql, err := adapt(t)
	if err != nil || sql == t.SQL {
		return t, err
	}
	return t.With(sql), nil
}
