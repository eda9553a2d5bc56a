// Package compiler holds what the SQL and YAML compilers share: the catalog that they read, and their one kind of
// error.
package compiler

import (
	"context"

	"github.com/wayang/wayang/operators"
)

// Catalog finds tables.
type Catalog interface {
	// Table resolves a name of one or more parts. Its error has no position, and names the nearest valid name.
	Table(ctx context.Context, name []Identifier) (Entry, error)
}

// Entry is what a name in a [Catalog] stands for: a table, or else a view's SQL.
type Entry struct {
	Table *operators.Table
	View  Source
	// Catalog, if not nil, finds the tables that the view reads, in place of the catalog that found the view.
	Catalog Catalog
	// Qualifiers are further names that a query may write before the table's own, such as its schema.
	Qualifiers []string
	// Sealed marks a view whose reader has only some grants, and so may see neither its SQL nor its mistakes.
	Sealed bool
	// Hidden marks a table that the reader's grants do not cover, or a database's view that may read such a table.
	Hidden bool
}
