package sql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

// Relation is a node, and the names by which SQL sees its columns. The node may have more columns than those.
type Relation struct {
	Node   operators.Node
	Fields []Field
}

// Field is one name for a column. Two fields may share a column.
type Field struct {
	Qualifier, Name string
	Column          operators.Column

	hidden  bool           // merged by USING: only a qualified name reaches it
	schemas []string       // what may be written before the qualifier
	untyped operators.Expr // the quoted text or parameter in the column, whose type a set operation may yet decide
	note    any            // see [syntax.Value]

	isRow            bool // its table's name stands for it, as e does in FROM json_array_elements(…) AS e
	padded           bool // an outer join may give NULLs in place of a row of its table
	nullOnlyIfPadded bool
}

// NewRelation returns the relation that shows the given columns of node under their own names.
func NewRelation(node operators.Node, columns []operators.Column) Relation {
	fields := make([]Field, len(columns))
	for i, c := range columns {
		fields[i] = Field{Name: c.Name, Column: c}
	}
	return Relation{node, fields}
}

// oneRow returns what a SELECT without FROM reads.
func oneRow() Relation { return Relation{Node: &operators.Values{Rows: [][]operators.Value{{}}}} }

func (r Relation) visible() []Field {
	fields := make([]Field, 0, len(r.Fields))
	for i := range r.Fields {
		if !r.Fields[i].hidden {
			fields = append(fields, r.Fields[i])
		}
	}
	return fields
}

// Columns returns the columns that * stands for, under their fields' names: the Cols of an [operators.Output].
func (r Relation) Columns() []operators.Column {
	return lo.Map(r.visible(), func(f Field, _ int) operators.Column {
		f.Column.Name = f.Name
		return f.Column
	})
}

// As returns r under another table name, which replaces all of its qualifiers.
func (r Relation) As(qualifier string) Relation {
	fields := r.visible()
	for i, f := range fields {
		fields[i] = Field{Qualifier: qualifier, Name: f.Name, Column: f.Column, note: f.note}
	}
	return Relation{r.Node, fields}
}

// Renumbered returns r with new column ids, so that it can meet itself in a join or a subquery.
func (r Relation) Renumbered() Relation {
	project, fields := &operators.Project{Input: r.Node}, slices.Clone(r.Fields)
	renumbered := make(map[operators.ColumnID]operators.Column, len(fields))
	for i, f := range fields {
		if _, done := renumbered[f.Column.ID]; !done {
			item := operators.NewItem(f.Name, f.Column.Ref())
			project.Items, renumbered[f.Column.ID] = append(project.Items, item), item.Column
		}
		fields[i].Column = renumbered[f.Column.ID]
	}
	return Relation{project, fields}
}

// separated returns r with a column of its own for each visible field, since a grouping set may have one of two
// fields that hold the same values, and not the other.
func (r Relation) separated() Relation {
	x, fields, seen := extend(r.Node), slices.Clone(r.Fields), operators.ColumnSet{}
	for i, f := range fields {
		switch {
		case f.hidden:
		case seen.Has(f.Column):
			fields[i].Column = x.add(f.Name, f.Column.Ref())
		default:
			seen.Add(f.Column)
		}
	}
	return Relation{x.done(), fields}
}

// Limit skips offset rows and keeps at most count, which may be [operators.NoLimit].
func (r Relation) Limit(offset, count int64) Relation {
	if offset != 0 || count != operators.NoLimit {
		r.Node = &operators.Limit{Input: r.Node, Offset: offset, Count: count}
	}
	return r
}

// Distinct keeps one of each set of equal rows.
func (r Relation) Distinct() Relation {
	fields := r.visible()
	return Relation{operators.Distinct(r.Node, columnsOf(fields)), fields}
}

func columnsOf(fields []Field) []operators.Column {
	return lo.Map(fields, func(f Field, _ int) operators.Column { return f.Column })
}
