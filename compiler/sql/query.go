package sql

import (
	"strconv"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// statement binds a statement's query. As in PostgreSQL, a column of bare NULLs is TEXT.
func (s *scope) statement(statement *Statement) Relation {
	r := s.adaptedColumns(0, syntax.ResultColumn, s.query(statement.query).As(""))
	x := extend(r.Node)
	for i, f := range r.Fields {
		if f.Column.Type.Kind == operators.KindNull {
			r.Fields[i].Column = x.add(f.Name, operators.NullOf(operators.Text))
		}
		value := f.Column.Ref()
		if printed := s.printedBySystem(0, value); printed != value {
			r.Fields[i].Column = x.add(f.Name, printed)
		}
	}
	return Relation{x.only(columnsOf(r.Fields)), r.Fields}
}

// query binds a query that is nested in s.
func (s *scope) query(q *syntax.Query) Relation {
	if !s.spend(q.At, 1) {
		return oneRow()
	}
	s = s.with(q)
	var r Relation
	switch {
	case q.Select != nil:
		return s.selectQuery(q)
	case q.Values != nil:
		r = s.values(q)
	default:
		r = s.setOperation(q, q.Operands)
	}
	if !q.HasEnding() {
		return r
	}
	s = s.newBlock(r, "ORDER BY", 0)
	list := &selectList{outputs: outputsOf(r.As("").Fields)}
	return s.finish(list.outputs, s.ending(q, list))
}

// values binds VALUES. A row that is not constant is a branch of a union.
func (s *scope) values(q *syntax.Query) Relation {
	columns, rows := s.valuesRows(q.Values)
	if s.err != nil {
		return oneRow()
	}
	union := &operators.Union{Cols: columns}
	var constants *operators.Values // the last branch, if it is constant
	for _, row := range rows {
		values, ok := constantsOf(row)
		switch {
		case ok && constants != nil:
			constants.Rows = append(constants.Rows, values)
			continue
		case ok:
			constants = &operators.Values{Cols: freshColumns(columns), Rows: [][]operators.Value{values}}
			union.Branches = append(union.Branches, operators.Projection{Node: constants, Cols: constants.Cols})
		default:
			x := extend(oneRow().Node)
			cols := lo.Map(row, func(e operators.Expr, i int) operators.Column { return x.add(columns[i].Name, e) })
			constants, union.Branches = nil, append(union.Branches, operators.Projection{Node: x.done(), Cols: cols})
		}
	}
	if only := union.Branches[0]; len(union.Branches) == 1 {
		return NewRelation(only.Node, only.Cols)
	}
	return NewRelation(union, columns)
}

// valuesRows binds each row, and converts each column to one type.
func (s *scope) valuesRows(lists []*syntax.Expr) (columns []operators.Column, rows [][]operators.Expr) {
	s = s.over(nil, "VALUES")
	for _, list := range lists {
		rows = append(rows, s.exprs(list.Args))
		if len(list.Args) != len(rows[0]) {
			s.errorf(list.At, "this row has %d values, and the first has %d", len(list.Args), len(rows[0]))
			return nil, nil
		}
	}
	for i := range rows[0] {
		column := lo.Map(rows, func(row []operators.Expr, _ int) operators.Expr { return row[i] })
		typed, err := operators.Unify(column...)
		if err != nil {
			s.errorf(lists[0].Args[i].At, "column %d of VALUES: %w", i+1, err)
			return nil, nil
		}
		s.inference.observe(typed...)
		for row := range rows {
			rows[row][i] = typed[row]
		}
		columns = append(columns, operators.NewColumn("column"+strconv.Itoa(i+1), typed[0].Type()))
	}
	return columns, rows
}

func freshColumns(like []operators.Column) []operators.Column {
	return lo.Map(like, func(c operators.Column, _ int) operators.Column { return operators.NewColumn(c.Name, c.Type) })
}
