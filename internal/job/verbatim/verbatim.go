// Package verbatim lets a field of a CSV or JSON file reach an existing table as it was spelled.
//
// A file's column types are guesses. Guessing DECIMAL for the codes 1.1 and 7 and then storing them in a text column
// would give 1.10 and 7.00. So where a field goes unchanged into a column of another kind, the scan reads it a second
// time, in that column's type, and the copy travels beside the field to the write:
//
//	Write(code)                       Write(code' AS code)
//	  Filter(code > 1)          →       Filter(code > 1)
//	    Scan(code DECIMAL)                Scan(code DECIMAL, code' TEXT)
//
// Everything else in the job still sees the guessed type. If nothing else uses the field, the optimizer prunes it.
package verbatim

import (
	"slices"
	"strings"

	"github.com/wayang/wayang/operators"
)

// Tables is what the rewrite asks of its job.
type Tables interface {
	// TargetFields returns the columns of the table that a write goes into, or nil if there is no such table yet.
	TargetFields(target *operators.Target) ([]operators.Field, error)
	// WithCopies opens a table again with those of the copies that it can give, or returns nil.
	WithCopies(table *operators.Table, copies []operators.ColumnCopy) (*operators.Table, error)
}

// Rewrite returns the roots with copies in place of the guessed fields that they write unchanged. It also gives a
// column of nothing but NULLs the type TEXT where a write creates it.
func Rewrite(roots []operators.Node, tables Tables) ([]operators.Node, error) {
	r := &rewriter{
		tables: tables, targets: map[*operators.Write][]operators.Field{}, wanted: map[operators.Node][]reading{},
		rebuilt: map[operators.Node]operators.Node{}, copies: map[operators.Node]map[readingKey]copied{},
	}
	for _, root := range roots {
		if write, ok := root.(*operators.Write); ok {
			if err := r.demandFor(write); err != nil {
				return nil, err
			}
		}
	}
	if len(r.wanted) > 0 {
		for _, n := range slices.Backward(operators.PostOrder(roots...)) {
			r.passDown(n)
		}
	}
	roots = r.rebuildAll(roots)
	return roots, r.err
}

// reading asks for a column as it would be if its file were read for a table column of the given type.
type reading struct {
	column operators.Column
	target operators.Type
}

type readingKey struct {
	column operators.ColumnID
	target string
}

func (r reading) key() readingKey { return readingKey{r.column.ID, r.target.String()} }

// copied is a column that answers a reading.
type copied struct {
	column operators.Column
	// mixed says that some of its rows were cast from values that are not in files, and may be spelled otherwise.
	mixed bool
}

type rewriter struct {
	tables  Tables
	targets map[*operators.Write][]operators.Field
	wanted  map[operators.Node][]reading // what each node's consumers ask of it

	rebuilt map[operators.Node]operators.Node
	copies  map[operators.Node]map[readingKey]copied // by the original node
	err     error
}

func (r *rewriter) demandFor(write *operators.Write) error {
	fields, err := r.tables.TargetFields(write.Target)
	r.targets[write] = fields
	for _, column := range write.Cols {
		if target, exists := typeOf(fields, column.Name); exists && !column.Type.Equal(target) {
			r.wanted[write.Input] = append(r.wanted[write.Input], reading{column, target})
		}
	}
	return err
}

// typeOf finds a column as a write does: by its exact name or, failing that, in any letter case.
func typeOf(fields []operators.Field, name string) (operators.Type, bool) {
	at := slices.IndexFunc(fields, func(f operators.Field) bool { return f.Name == name })
	if at < 0 {
		at = slices.IndexFunc(fields, func(f operators.Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if at < 0 {
		return operators.Null, false
	}
	return fields[at].Type, true
}

// copyType returns the type in which to read a field for a column, unless the guessed type loses nothing on the way.
// Text is left to the database, which parses it as its own loader does.
func copyType(guessed, target operators.Type) (operators.Type, bool) {
	switch {
	case guessed.Kind == operators.KindText, guessed.Kind == operators.KindNull, guessed.Equal(target):
		return guessed, false
	case guessed.IsNumeric() && target.IsInteger():
		return target, !guessed.IsInteger() // takes 1.0 and refuses 1.5, which a cast would round
	case guessed.IsNumeric() && target.Kind == operators.KindNumeric:
		return target, true // keeps every digit, and each value's own scale
	case guessed.IsFloat() && target.Kind == operators.KindDecimal:
		return guessed, true // see [rewriter.write]
	case guessed.IsNumeric() && target.IsNumeric(), guessed.IsTime() && target.IsTime(),
		guessed.IsNested() && target.IsNested():
		return guessed, false
	default:
		return operators.Text, true
	}
}

// passDown asks a node's inputs for the columns that the wanted ones come from. Its consumers have had their turn.
func (r *rewriter) passDown(n operators.Node) {
	seen := map[readingKey]bool{}
	wanted := slices.DeleteFunc(r.wanted[n], func(w reading) bool {
		repeated := seen[w.key()]
		seen[w.key()] = true
		return repeated
	})
	if len(wanted) == 0 {
		return
	}
	r.wanted[n] = wanted
	switch n := n.(type) {
	case *operators.Project:
		sources := sourcesOf(n)
		for _, w := range wanted {
			if source, unchanged := sources[w.column.ID]; unchanged {
				r.wanted[n.Input] = append(r.wanted[n.Input], reading{source, w.target})
			}
		}
	case *operators.Union:
		for _, w := range wanted {
			at := operators.IndexOf(n.Cols, w.column.ID)
			for i := 0; at >= 0 && i < len(n.Branches); i++ {
				branch := n.Branches[i]
				r.wanted[branch.Node] = append(r.wanted[branch.Node], reading{unconverted(branch, at), w.target})
			}
		}
	default:
		for _, input := range n.Inputs() {
			r.wanted[input] = append(r.wanted[input], wanted...)
		}
	}
}

// sourcesOf returns the input column of each column that a projection only passes on or renames.
func sourcesOf(n *operators.Project) map[operators.ColumnID]operators.Column {
	sources := map[operators.ColumnID]operators.Column{}
	for _, item := range n.Items {
		if ref, ok := item.Expr.(*operators.Ref); ok {
			sources[item.Column.ID] = ref.Column
		}
	}
	return sources
}

// unconverted returns a column of a union's branch as it was before the union cast it to the common type. The union
// keeps that column beside its cast, which tells the cast from one that a query's select list asked for.
func unconverted(branch operators.Projection, at int) operators.Column {
	column := branch.Cols[at]
	project, ok := branch.Node.(*operators.Project)
	if !ok {
		return column
	}
	columns := project.Columns()
	cast, ok := project.Items[operators.IndexOf(columns, column.ID)].Expr.(*operators.Cast)
	if !ok {
		return column
	}
	ref, ok := cast.Arg.(*operators.Ref)
	if !ok || ref.Column.Name != column.Name || operators.IndexOf(columns, ref.Column.ID) < 0 {
		return column
	}
	return ref.Column
}
