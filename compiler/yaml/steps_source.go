package yaml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
)

var readKind = kind{"read", source, new(readStep),
	"Reads a file, a folder, a glob or a URL. Whatever no option settles is guessed from the data.",
	`- read: {path: "exports/*.csv", separator: ";", types: {zip: text}}`}

type readStep struct {
	Path text `yaml:"path,short,required" doc:"A path, relative to the pipeline, or a URL."`
	operators.ReadOptions
}

func (s *readStep) compile(c *chain) (sql.Relation, error) {
	options := s.ReadOptions
	path, err := c.path(s.Path)
	if err := errors.Join(err, c.expandOptions(c.step.value, &options)); err != nil {
		return sql.Relation{}, err
	}
	table, err := c.env.Read(c.ctx, path, options)
	if err != nil {
		return sql.Relation{}, placeAt(s.Path.Node, err)
	}
	scan := operators.NewScan(table)
	return sql.NewRelation(scan, scan.Cols), nil
}

var tableKind = kind{"table", source, new(tableStep),
	"Reads a table or a view, named as in SQL: table, platform.table or platform.schema.table.",
	`- table: shop.customers`}

type tableStep struct{ expr }

func (s *tableStep) compile(c *chain) (sql.Relation, error) {
	tablesOnly := c.compilation.binder
	return tablesOnly.Table(c.ctx, s.Source())
}

var fromKind = kind{"from", source, new(fromStep),
	"Starts from the rows of another dataset. However many steps read a dataset, it is computed once.",
	`- from: orders`}

type fromStep struct{ text }

func (s *fromStep) compile(c *chain) (sql.Relation, error) {
	rows, found, err := c.relation(c.ctx, compiler.Identifier{Name: s.Text})
	switch {
	case err != nil:
		return rows, placeAt(s.Node, err)
	case found:
		return rows.Renumbered().As(s.Text), nil
	case compiler.Identifier{Name: s.Text}.Matches(c.dataset.name):
		return rows, s.Errorf("a dataset cannot start from itself")
	default:
		return rows, s.Errorf("unknown dataset %q%s", s.Text, suggest.Hint(s.Text, c.otherDatasets()))
	}
}

var sqlKind = kind{"sql", query, new(sqlStep),
	"Runs a query over datasets and tables. After other steps, it reads their rows under this dataset's own name.",
	`- sql: |
    SELECT city, count(*) AS orders
    FROM orders JOIN customers ON customer_id = customers.id
    GROUP BY city`}

type sqlStep struct{ expr }

func (s *sqlStep) compile(c *chain) (sql.Relation, error) { return c.binder.Query(c.ctx, s.Source()) }

var valuesKind = kind{"values", source, new(valuesStep),
	"Starts from rows that are written in the pipeline. They are data and not SQL, so text needs no quotes.",
	`- values:
    columns: [country, vat]
    rows:
      - [DE, 0.19]
      - [NO, 0.25]
      - [HK, null]`}

type valuesStep struct {
	Columns []text                  `yaml:"columns,required" doc:"The names of the columns."`
	Rows    [][]datum               `yaml:"rows" doc:"A list of values for each row. An unquoted null is NULL."`
	Types   entries[operators.Type] `yaml:"types" doc:"The SQL type of each named column. By default it follows from how the values are written."`
}

func (s *valuesStep) names() []string {
	return lo.Map(s.Columns, func(name text, _ int) string { return name.Text })
}

func (s *valuesStep) check(d *decoder, at *tree.Node) {
	names := s.names()
	for i, name := range s.Columns {
		if slices.Index(names, name.Text) < i {
			d.fail(name.Node, "two columns are named %q", name.Text)
		}
	}
	for _, typed := range s.Types {
		if !slices.Contains(names, typed.key.Text) {
			d.unknown(typed.key, "column", names)
		}
	}
	for _, row := range s.Rows {
		if len(row) != len(names) {
			d.fail(cmp.Or(lo.FirstOrEmpty(row).Node, at), "a row must have a value for each of %d columns, and this has %d",
				len(names), len(row))
		}
	}
}

func (s *valuesStep) compile(*chain) (sql.Relation, error) {
	values, err := s.values(s.columnType)
	return sql.NewRelation(values, values.Cols), err
}

func (s *valuesStep) values(typeOf func(column int) operators.Type) (*operators.Values, error) {
	values := &operators.Values{Rows: make([][]operators.Value, len(s.Rows))}
	var errs []error
	for i, name := range s.names() {
		t := typeOf(i)
		values.Cols = append(values.Cols, operators.NewColumn(name, t))
		for r, row := range s.Rows {
			value, err := cellValue(t, row[i])
			values.Rows[r], errs = append(values.Rows[r], value), append(errs, placeAt(row[i].Node, err))
		}
	}
	return values, errors.Join(errs...)
}

func (s *valuesStep) columnType(column int) operators.Type {
	for _, typed := range s.Types {
		if typed.key.Text == s.Columns[column].Text {
			return typed.value
		}
	}
	return s.commonType(column, guessType)
}

// commonType returns the type that fits the guesses for all of a column's values, or else TEXT.
func (s *valuesStep) commonType(column int, guess func(*tree.Node) operators.Type) operators.Type {
	common, fits := operators.Null, true
	for i := 0; i < len(s.Rows) && fits; i++ {
		common, fits = operators.CommonType(common, guess(s.Rows[i][column].Node))
	}
	if !fits || common.Kind == operators.KindNull {
		return operators.Text
	}
	return common
}

func cellValue(t operators.Type, cell datum) (operators.Value, error) {
	if cell.IsNull() {
		return nil, nil
	}
	if anyReference().MatchString(cell.Text) {
		return nil, fmt.Errorf("${...} is not replaced in values; derive a column from the param")
	}
	literal, err := exactly(t, cell.Text)
	if err != nil {
		return nil, err
	}
	return literal.Value, nil
}
