package syntax

import (
	"time"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/operators"
)

// Dialect is a statement in another SQL. Its front end has lowered it to this package's tree, in which each operation
// whose meaning depends on its operands' types is a [Foreign] node. The binder resolves the names and builds the
// query's nodes as usual, and asks the dialect wherever values meet. It never asks about a view, which has its own text.
type Dialect interface {
	compiler.Dialect

	// Statement returns the lowered tree.
	Statement() *Statement
	// Expr binds a Foreign node. Its result may hold an operand any number of times.
	Expr(b Binder, e *Expr) Value
	// Compare binds the comparison of two entries of rows, as in a IN (SELECT …).
	Compare(b Binder, f operators.Func, left, right Value) operators.Expr
	// Adapt returns a value as one of the binder's own clauses needs it.
	Adapt(b Binder, use Use, v Value) Value
	// Unify converts the operands' values in one column of a set operation to one type.
	Unify(b Binder, column []Value) []Value
	// Assign converts a value of a recursive query's step to the type of a column that its first part has fixed.
	Assign(b Binder, v, column Value) Value
}

// Value is a bound expression.
type Value struct {
	Expr operators.Expr
	// Note is what a dialect knows of the value beyond its type. It follows the value through names and subqueries.
	Note any
}

// Use is a place where the binder hands a value to [Dialect.Adapt].
type Use uint8

// The uses.
const (
	TableColumn  Use = iota // of a table or view in the catalog
	GroupKey                // of GROUP BY
	OrderKey                // of any ORDER BY
	ResultColumn            // of the whole statement
)

// Binder is what the binder does for a [Dialect] at one place in the text. It keeps the first error, and after one
// each method gives NULL.
type Binder interface {
	// Bind binds a part of the lowered tree.
	Bind(e *Expr) Value
	// Define binds an expression of Wayang's SQL, in which $1 to $9 are the arguments.
	Define(definition string, args ...operators.Expr) operators.Expr
	// Fail notes an error, unless it is nil, and reports whether there has been one.
	Fail(err error) bool
	// Clock returns the statement's instant, and the name of its time zone. An empty name is UTC.
	Clock() (now time.Time, zone string)
	// HasFunction reports whether the program has given a function of its own that name.
	HasFunction(name string) bool
}

// Finished returns a node that a dialect has built, once it has noted whether the node holds a subquery.
func Finished(e *Expr) *Expr {
	e.hasSubquery = e.Query != nil
	for _, arg := range e.Args {
		e.include(arg)
	}
	return e
}
