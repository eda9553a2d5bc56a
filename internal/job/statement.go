package job

import (
	"context"
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/planview"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// planField is the one column of EXPLAIN's result.
var planField = operators.Field{Name: "plan", Type: operators.Text}

// Bind returns the rows of a statement. It runs nothing: an EXPLAIN is planned and analyzed when its job runs.
func (c *Compilation) Bind(binder *sql.Binder, statement *sql.Statement) (sql.Relation, error) {
	c.hasExplain = c.hasExplain || statement.Explain
	query, err := binder.Bind(c.ctx, statement)
	if err != nil || !statement.Explain {
		return query, err
	}
	e := &explanation{query: query, analyze: statement.Analyze}
	c.explains = append(c.explains, e)
	fields := []operators.Field{{Name: "line", Type: operators.BigInt}, planField}
	scan := ScanOf("a plan", &catalog.SystemTable{Fields: fields, Rows: e.rows}, fields...)
	sorted := &operators.Sort{Input: scan, Keys: []operators.SortKey{{Column: scan.Cols[0]}}}
	sorted.Pin = platforms.Go
	return sql.NewRelation(sorted, scan.Cols[1:]), nil
}

// Describe returns the parameters and the result columns of a statement. The parameters are those that have positions,
// from the first to the last that is used, and then those that have names.
func (c *Compilation) Describe(binder *sql.Binder, statement *sql.Statement) (params, fields []operators.Field, err error) {
	types, result, err := binder.Describe(c.ctx, statement)
	if err != nil {
		return nil, nil, err
	}
	var named []operators.Field
	for _, name := range statement.Params {
		position, err := strconv.Atoi(name)
		if err != nil {
			named = append(named, operators.Field{Name: name, Type: types[name]})
			continue
		}
		for len(params) < position {
			params = append(params, operators.Field{Name: strconv.Itoa(len(params) + 1), Type: operators.Text})
		}
		params[position-1].Type = types[name]
	}
	if statement.Explain {
		return append(params, named...), []operators.Field{planField}, nil
	}
	return append(params, named...), fieldsOf(result), nil
}

// explanation is an EXPLAIN statement.
type explanation struct {
	query   sql.Relation
	analyze bool
	lines   [][]operators.Value // numbered; set before the job that reads them starts
}

func (e *explanation) rows(context.Context, catalog.Filter) ([][]operators.Value, error) {
	return e.lines, nil
}

// runExplains plans the query of each EXPLAIN, and runs it if ANALYZE asks for that.
func (c *Compilation) runExplains() error {
	pending := c.explains
	c.explains = nil
	for _, e := range pending {
		planned, err := c.optimize(c.withErrorBound([]operators.Node{OutputOf(e.query, platforms.SinkFunc(nil))}))
		if err != nil {
			return err
		}
		if e.analyze {
			planned.peek = true
			if err := planned.execute(); err != nil {
				return err
			}
		}
		plan, err := planned.explainFully()
		if err != nil {
			return err
		}
		for line := range strings.Lines(planview.Text(plan)) {
			e.lines = append(e.lines, []operators.Value{int64(len(e.lines)), strings.TrimSuffix(line, "\n")})
		}
	}
	return nil
}

// rowsOf runs a part of a statement ahead of the rest, as a job that changes nothing.
func (c *Compilation) rowsOf(ctx context.Context, query sql.Relation) (rows [][]operators.Value, err error) {
	sink := Gatherer(func([]operators.Field) Gathering {
		rows = nil
		return Gathering{OnCommit: func() {}, Add: func(batch *vector.Batch) error {
			for i := range batch.Len {
				rows = append(rows, batch.Row(i))
			}
			return nil
		}}
	})
	env := *c.env
	env.Peek, env.History, env.ErrorBound = true, "", operators.ErrorBound{}
	job := env.NewJob(func(*Compilation) ([]operators.Node, error) { return []operators.Node{OutputOf(query, sink)}, nil })
	err = job.Run(ctx)
	return rows, err
}
