package verbatim

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
)

func (r *rewriter) rebuildAll(nodes []operators.Node) []operators.Node {
	rebuilt := make([]operators.Node, len(nodes))
	for i, n := range nodes {
		rebuilt[i] = r.rebuild(n)
	}
	return rebuilt
}

// rebuild returns a node with the copies that are wanted of it, as far as its inputs give them. A shared node stays
// shared, even with a subquery or a loop's body.
func (r *rewriter) rebuild(original operators.Node) operators.Node {
	if done := r.rebuilt[original]; done != nil {
		return done
	}
	n := original
	if len(r.wanted) > 0 {
		n = operators.MapChildren(original, r.rebuild)
	}
	if write, ok := original.(*operators.Write); ok {
		n = r.write(write, n.(*operators.Write))
	} else if len(r.wanted[original]) > 0 {
		r.copies[original] = map[readingKey]copied{}
		n = r.addCopies(original, n)
	}
	r.rebuilt[original] = n
	return n
}

func (r *rewriter) addCopies(original, n operators.Node) operators.Node {
	switch n := n.(type) {
	case *operators.Scan:
		return r.scan(n)
	case *operators.Project:
		return r.project(original, *n)
	case *operators.Union:
		return r.union(original.(*operators.Union), *n)
	case *operators.Aggregate:
		return r.aggregate(original, *n)
	default:
		r.passOn(original, n)
		return n
	}
}

func (r *rewriter) scan(n *operators.Scan) operators.Node {
	var asked []operators.ColumnCopy
	names := map[readingKey]string{}
	for _, w := range r.wanted[n] {
		at := operators.IndexOf(n.Cols, w.column.ID)
		t, needed := copyType(w.column.Type, w.target)
		if at < 0 || !needed {
			continue
		}
		field := n.Table.Fields[n.Fields[at]].Name
		name := fmt.Sprintf("%s (as %s)", field, t)
		names[w.key()] = name
		if !slices.ContainsFunc(asked, func(c operators.ColumnCopy) bool { return c.Name == name }) {
			asked = append(asked, operators.ColumnCopy{Name: name, Of: field, Type: t})
		}
	}
	if len(asked) == 0 {
		return n
	}
	table, err := r.tables.WithCopies(n.Table, asked)
	r.err = cmp.Or(r.err, err)
	if err != nil || table == nil {
		return n
	}
	positions := map[string]int{}
	for i, field := range table.Fields {
		positions[field.Name] = i
	}
	scan := &operators.Scan{Meta: n.Meta, Table: table, Cols: slices.Clone(n.Cols)}
	for _, field := range n.Fields {
		was := n.Table.Fields[field]
		at, found := positions[was.Name]
		if !found || !table.Fields[at].Type.Equal(was.Type) {
			r.err = cmp.Or(r.err, fmt.Errorf("%s: its columns have changed since the job was planned", table.Name))
			return n
		}
		scan.Fields = append(scan.Fields, at)
	}
	for _, w := range r.wanted[n] {
		name, asked := names[w.key()]
		if at, given := positions[name]; asked && given {
			column := operators.NewColumn(w.column.Name, table.Fields[at].Type)
			scan.Fields, scan.Cols = append(scan.Fields, at), append(scan.Cols, column)
			r.copies[n][w.key()] = copied{column: column}
		}
	}
	return scan
}

func (r *rewriter) project(original operators.Node, n operators.Project) operators.Node {
	input, sources := r.copies[original.Inputs()[0]], sourcesOf(&n)
	n.Items = slices.Clone(n.Items)
	for _, w := range r.wanted[original] {
		source, unchanged := sources[w.column.ID]
		c, found := input[reading{source, w.target}.key()]
		if !unchanged || !found {
			continue
		}
		item := operators.Item{Column: c.column, Expr: c.column.Ref()}
		if source.ID != w.column.ID {
			item = operators.NewItem(w.column.Name, item.Expr)
		}
		n.Items = append(n.Items, item)
		r.copies[original][w.key()] = copied{item.Column, c.mixed}
	}
	return &n
}

// union casts the column of a branch that has no copy, such as one that is text in its file or is not from a file.
func (r *rewriter) union(original *operators.Union, n operators.Union) operators.Node {
	n.Cols, n.Branches = slices.Clone(n.Cols), slices.Clone(n.Branches)
	casts := make([][]operators.Item, len(n.Branches))
	for _, w := range r.wanted[original] {
		at := operators.IndexOf(original.Cols, w.column.ID)
		if at < 0 {
			continue
		}
		items, c, ok := r.branchCopies(original, at, w.target)
		if !ok {
			continue
		}
		for i, item := range items {
			n.Branches[i].Cols = append(slices.Clip(n.Branches[i].Cols), item.Column)
			if item.Expr != nil {
				casts[i] = append(casts[i], item)
			}
		}
		n.Cols = append(n.Cols, c.column)
		r.copies[original][w.key()] = c
	}
	for i, items := range casts {
		if len(items) > 0 {
			n.Branches[i].Node = operators.Extend(n.Branches[i].Node, items...)
		}
	}
	return &n
}

// branchCopies returns each branch's part of the copy of a union's column. An item has an expression if it is new.
func (r *rewriter) branchCopies(n *operators.Union, at int, target operators.Type) ([]operators.Item, copied, bool) {
	items := make([]operators.Item, len(n.Branches))
	var all copied
	for i, branch := range n.Branches {
		if c, found := r.copies[branch.Node][reading{unconverted(branch, at), target}.key()]; found {
			items[i].Column = c.column
			all = copied{operators.NewColumn(n.Cols[at].Name, c.column.Type), all.mixed || c.mixed}
		}
	}
	if all.column.ID == 0 {
		return nil, all, false
	}
	for i, branch := range n.Branches {
		source := items[i].Column
		if source.ID == 0 {
			source = unconverted(branch, at)
			all.mixed = all.mixed || source.Type.Kind != operators.KindNull
		} else if source.Type.Equal(all.column.Type) {
			continue
		}
		cast, err := operators.NewCast(source.Ref(), all.column.Type, false)
		if err != nil {
			return nil, all, false
		}
		items[i] = operators.NewItem(source.Name, cast)
	}
	return items, all, true
}

// aggregate groups by the copies of its keys too, since the codes 1.1 and 1.10 are two values of a text column.
func (r *rewriter) aggregate(original operators.Node, n operators.Aggregate) operators.Node {
	input, keys := r.copies[original.Inputs()[0]], operators.SetOf(n.Keys...)
	n.Keys = slices.Clone(n.Keys)
	for _, w := range r.wanted[original] {
		c, found := input[w.key()]
		if found && keys.Has(w.column) && (!c.mixed || w.column.Type.IsInteger()) {
			n.Keys = append(n.Keys, c.column)
			r.copies[original][w.key()] = c
		}
	}
	return &n
}

// passOn notes the copies that come out of a node which keeps its inputs' columns, such as a filter or a join.
func (r *rewriter) passOn(original, n operators.Node) {
	columns := operators.SetOf(n.Columns()...)
	for _, input := range original.Inputs() {
		for key, c := range r.copies[input] {
			if columns.Has(c.column) {
				r.copies[original][key] = c
			}
		}
	}
}

func (r *rewriter) write(original, n *operators.Write) operators.Node {
	write := *n
	write.Cols = slices.Clone(n.Cols)
	var texts []operators.Item
	for i, column := range n.Cols {
		target, exists := typeOf(r.targets[original], column.Name)
		c, found := r.copies[original.Input][reading{column, target}.key()]
		if exists && found {
			write.Cols[i] = c.column
		}
		// PostgreSQL keeps 15 digits of a float that it converts to a decimal, and all of a text.
		float := exists && found && c.column.Type.IsFloat()
		if float || !exists && column.Type.Kind == operators.KindNull {
			item := operators.NewItem(column.Name, &operators.Cast{Arg: write.Cols[i].Ref(), To: operators.Text})
			texts, write.Cols[i] = append(texts, item), item.Column
		}
		write.Cols[i].Name = column.Name
	}
	if len(texts) > 0 {
		write.Input = operators.Extend(write.Input, texts...)
	}
	return &write
}
