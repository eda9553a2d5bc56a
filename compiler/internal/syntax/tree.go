package syntax

import (
	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/operators"
)

// Statement is a query, and what was asked of it.
type Statement struct {
	Explain, Analyze bool
	Params           []string // in order of first appearance
	Query            *Query
	Bound            operators.ErrorBound // zero without ERROR WITHIN
}

// Query is one of Select, Values, or Operands under Op. A query in parentheses is a lone operand.
// Here and in every other node, At is a byte offset in the text.
type Query struct {
	At        int
	With      []CTE
	Recursive bool

	Select   *Select
	Values   []*Expr // each a Row
	Op       SetOp
	All      bool
	ByName   bool
	Operands []*Query // more than two only for UNION ALL

	Order         []SortKey
	Limit, Offset *Expr
	WithTies      bool

	height int // of its tree of set operations
}

// HasEnding reports whether q has ORDER BY, LIMIT, OFFSET or FETCH.
func (q *Query) HasEnding() bool { return len(q.Order) > 0 || q.Limit != nil || q.Offset != nil }

// SetOp is a set operation.
type SetOp uint8

// The set operations.
const (
	Union SetOp = iota
	Intersect
	Except
)

// CTE is one query of a WITH clause.
type CTE struct {
	At      int
	Name    compiler.Identifier
	Columns []compiler.Identifier
	Query   *Query
}

// Select is a SELECT without its ORDER BY and limits.
type Select struct {
	Distinct   bool
	DistinctOn []*Expr
	Items      []Item
	From       []*Table
	Where      *Expr
	GroupBy    *GroupBy
	Having     *Expr
	Windows    []NamedWindow
	Qualify    *Expr

	// HavingPrefersAliases lets an alias hide a column in HAVING. Without grouping, that clause is then a filter.
	HavingPrefersAliases bool
}

// Item is an entry of a select list.
type Item struct {
	Expr  *Expr
	Alias string
	EndAt int // after the alias

	// The modifiers of a Star.
	Exclude []*Expr // each a Name
	Replace []Replacement
	Rename  []Renaming
}

// Replacement gives one of the columns of * another value.
type Replacement struct{ Value, Column *Expr }

// Renaming gives one of the columns of * another name.
type Renaming struct {
	Column *Expr
	Alias  string
}

// GroupBy is a GROUP BY clause.
type GroupBy struct {
	At       int
	Entries  []*Expr // nil for GROUP BY ALL
	Distinct bool    // a grouping set that repeats another is dropped
}

// SortKey is an entry of an ORDER BY.
type SortKey struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// Table is an entry of a FROM clause: one of Name, Query, Call, Join, Pivot or Unpivot.
type Table struct {
	At      int
	Name    []compiler.Identifier
	Path    *string
	Query   *Query
	Call    *Expr
	Join    *Join
	Pivot   *Pivot
	Unpivot *Unpivot

	Alias               string
	Columns             []compiler.Identifier
	Lateral, Ordinality bool
	Sample              *Sample
	// At most one of these is set, and only with a Name or a Path.
	Version, Timestamp *Expr

	Definitions []operators.Field // of a Call, in place of Columns: AS t (id integer)
}

// Sample is a TABLESAMPLE clause.
type Sample struct {
	Percent *Expr
	Seed    *Expr // nil without REPEATABLE
}

// Join is two tables joined. It has On or Using, unless it is natural or a cross join.
type Join struct {
	At          int
	Kind        JoinKind
	Natural     bool
	AsOf        bool // each left row meets only the nearest right row
	Left, Right *Table
	On          *Expr
	Using       []*Expr // each a Name of one part
}

// JoinKind says which rows a join produces.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
	Semi
	Anti
	Cross
)
