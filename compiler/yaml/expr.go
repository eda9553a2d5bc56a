package yaml

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
)

// expr is SQL. Decoding refuses what is valid in both languages and yet does not mean what it seems to.
type expr struct{ *tree.Node }

var (
	isoDate      = pattern(`^\d{4}-\d\d-\d\d$`)
	leadingZero  = pattern(`^0\d+$`)
	oneWord      = pattern(`^[\pL\pN_.]+$`)
	quoteOrNote  = pattern(`(?s)'[^']*'|"[^"]*"|/\*.*?\*/|--[^\n]*`)
	anyReference = pattern(`\$\{[\pL\pN_.]+\}`)
)

func (e *expr) decode(d *decoder, n *tree.Node) {
	if !d.expect(n, tree.Scalar, "SQL") {
		return
	}
	e.Node = n
	switch {
	case strings.TrimSpace(n.Text) == "":
		d.fail(n, `the SQL is empty; for empty text write "''"`)
	case isoDate().MatchString(n.Text):
		d.fail(n, "SQL reads %s as a subtraction; write DATE '%[1]s'", n.Text)
	case leadingZero().MatchString(n.Text):
		d.fail(n, `SQL reads %s as a number, without its zeros; for text write "'%[1]s'"`, n.Text)
	}
	err := checkSQL(n.Source())
	if err == nil && d.params != nil {
		e.Node, err = d.params.withNames(n)
	}
	d.record(err)
}

func (*expr) form() form { return textForm("SQL") }

func checkSQL(src compiler.Source) error {
	if _, err := namesWithParams(src); err != nil {
		return err
	}
	for _, at := range quoteOrNote().FindAllStringIndex(src.Text, -1) {
		last := at[0] + len(strings.TrimSpace(src.Text[at[0]:at[1]])) - 1
		if src.Text[at[0]] == '-' && src.Position(at[0]).Line != src.Position(last).Line {
			return src.Errorf(at[0], "YAML joins these lines, so this comment would hide the next one; "+
				"start the value with | to keep them apart")
		}
	}
	return nil
}

// namedExpr is the SQL after a new column's name, where 'word' is likely meant as text.
type namedExpr struct{ expr }

func (e *namedExpr) decode(d *decoder, n *tree.Node) {
	if n.Style == tree.SingleQuoted && oneWord().MatchString(n.Text) {
		d.fail(n, `YAML removes these quotes before SQL sees them; write "'%s'" for text, or %[1]s with none`, n.Text)
		return
	}
	e.expr.decode(d, n)
}

// source returns the SQL to bind. Text that is exactly the name of a column of rows is that column, since YAML
// takes the quotes off "unit price", and SQL would read what is left as unit AS price.
func (e expr) source(rows sql.Relation) compiler.Source { return namesOf(rows).source(e) }

// fieldNames is the names of the fields of some rows.
type fieldNames map[string]bool

func namesOf(rows sql.Relation) fieldNames {
	names := make(fieldNames, len(rows.Fields))
	for _, field := range rows.Fields {
		names[field.Name] = true
	}
	return names
}

func (names fieldNames) source(e expr) compiler.Source {
	src := e.Source()
	if e.Text != "*" && names[e.Text] {
		src.Text = quoteName(e.Text)
		src.Locate = func(int) compiler.Position { return e.Position() }
	}
	return src
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func (e expr) orNothing() compiler.Source {
	if e.Node == nil {
		return compiler.Source{}
	}
	return e.Source()
}

func asExprs(names []text) []expr {
	return lo.Map(names, func(name text, _ int) expr { return expr(name) })
}

func sources(exprs []expr, rows sql.Relation) []compiler.Source {
	names := namesOf(rows)
	return lo.Map(exprs, func(e expr, _ int) compiler.Source { return names.source(e) })
}

func (s selection) named(rows sql.Relation) []sql.Named {
	names := namesOf(rows)
	return lo.Map(s, func(item selected, _ int) sql.Named {
		return sql.Named{Name: item.name, Expr: names.source(item.expr)}
	})
}

// spliced is SQL put together from parts of a file, which keep their places.
type spliced []compiler.Source

// then appends words of our own, which are placed at the end of the part before them, and more parts with commas
// between them. A line break ends any comment that a part ends in.
func (s spliced) then(words string, parts ...compiler.Source) spliced {
	s = slices.Clip(s).with(words)
	for i, part := range parts {
		if i > 0 {
			s = s.with(",")
		}
		s = append(s, part)
	}
	return s
}

func (s spliced) with(words string) spliced {
	last := s[len(s)-1]
	end := func(int) compiler.Position { return last.Position(len(last.Text)) }
	return append(s, compiler.Source{Text: "\n" + words + " ", Locate: end})
}

func (s spliced) source() compiler.Source {
	var whole strings.Builder
	starts := make([]int, len(s))
	for i, part := range s {
		starts[i] = whole.Len()
		whole.WriteString(part.Text)
	}
	return compiler.Source{Text: whole.String(), File: s[0].File, Locate: func(offset int) compiler.Position {
		next, _ := slices.BinarySearch(starts, offset+1)
		return s[next-1].Position(offset - starts[next-1])
	}}
}
