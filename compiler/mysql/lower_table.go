package mysql

import (
	"strconv"
	"strings"

	ast "github.com/dolthub/vitess/go/vt/sqlparser"
	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
)

func (l *lowerer) tables(written ast.TableExprs) []*syntax.Table {
	if len(written) > syntax.MaxTables {
		l.unsupported("a FROM clause of over " + strconv.Itoa(syntax.MaxTables) + " tables")
	}
	tables := lo.Map(written, func(t ast.TableExpr, _ int) *syntax.Table { return l.table(t) })
	if len(tables) == 0 || len(tables) == 1 && len(tables[0].Name) == 1 && tables[0].Name[0].Matches("dual") {
		return nil
	}
	return tables
}

func (l *lowerer) table(written ast.TableExpr) *syntax.Table {
	if !l.enter() {
		return &syntax.Table{}
	}
	defer l.leave()
	switch t := written.(type) {
	case *ast.AliasedTableExpr:
		return l.aliasedTable(t)
	case *ast.JoinTableExpr:
		return l.join(t)
	case *ast.ParenTableExpr:
		var joined *syntax.Table
		for _, next := range l.tables(t.Exprs) {
			if joined != nil {
				join := &syntax.Join{At: next.At, Kind: syntax.Cross, Left: joined, Right: next}
				next = &syntax.Table{At: joined.At, Join: join}
			}
			joined = next
		}
		if joined != nil {
			return joined
		}
	}
	l.unsupported("this kind of table")
	return &syntax.Table{}
}

func (l *lowerer) aliasedTable(written *ast.AliasedTableExpr) *syntax.Table {
	t := &syntax.Table{Lateral: written.Lateral}
	if name, ok := written.Expr.(ast.TableName); ok {
		t.Name = l.name(name.DbQualifier.String(), name.Name.String())
		t.At = l.at
	} else {
		t.Query = l.derived(written.Expr)
		t.At = t.Query.At
	}
	if subquery, ok := written.Expr.(*ast.Subquery); ok {
		t.Columns = l.columnNames(subquery.Columns)
	}
	if !written.As.IsEmpty() {
		t.Alias = l.identifier(written.As.String()).Name
	}
	if written.AsOf != nil || len(written.Partitions) > 0 {
		l.unsupported("choosing a table's version or partitions")
	}
	return t
}

func (l *lowerer) join(written *ast.JoinTableExpr) *syntax.Table {
	j := &syntax.Join{Left: l.table(written.LeftExpr), Right: l.table(written.RightExpr)}
	at := j.Left.At
	j.At, j.Natural = j.Right.At, strings.HasPrefix(written.Join, "natural")
	if written.Condition.On != nil {
		j.On = l.condition(written.Condition.On)
	}
	for _, column := range written.Condition.Using {
		name := l.name(column.String())
		j.Using = append(j.Using, &syntax.Expr{Kind: syntax.Name, At: l.at, Name: name})
	}
	switch isRight := strings.Contains(written.Join, "right"); {
	case strings.Contains(written.Join, "full"):
		l.unsupported("FULL JOIN, which MySQL lacks,")
	case strings.Contains(written.Join, "left"):
		j.Kind = syntax.Left
	case isRight && j.On != nil:
		j.Kind = syntax.Right
	case isRight: // after the shared columns, * lists those of the right side first
		j.Kind, j.Left, j.Right = syntax.Left, j.Right, j.Left
	case j.On == nil && j.Using == nil && !j.Natural:
		j.Kind = syntax.Cross
	}
	return &syntax.Table{At: at, Join: j}
}
