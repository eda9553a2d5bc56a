package job

import (
	"cmp"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/pgcatalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
)

// newCatalog returns a catalog with the default schema and the system tables.
func (c *Compilation) newCatalog() *catalog.Catalog {
	tables := catalog.New(c.env.CatalogName, c.defaultSchema())
	c.system = pgcatalog.New(c.ctx, pgcatalog.Config{
		Database: cmp.Or(c.env.CatalogName, catalog.DefaultName), SearchPath: c.env.SearchPath, TimeZone: c.env.TimeZone,
		Session: c.env.Session, Inspect: func() pgcatalog.Inspector { return c.env.Inspect(c.ctx) },
	})
	c.system.AddTo(tables)
	for name, schema := range c.env.SystemTables {
		tables.SetSystemSchema(name, schema)
	}
	return tables
}

// FieldsOf returns the columns of a table or a view.
func (c *Compilation) FieldsOf(name catalog.Name) (_ []operators.Field, err error) {
	defer guard.Recover(&err)
	binder := &sql.Binder{Catalog: c.catalog, Paths: c.paths(), Functions: c.functions, Now: c.now, System: c.system}
	relation, err := binder.Table(c.ctx, compiler.Source{Text: name.Quoted(), File: name.String()})
	if err != nil {
		return nil, err
	}
	return fieldsOf(relation), nil
}

// QueryOf returns the SQL of a view of the default schema. It names other tables, so a context with grants gets none.
func (c *Compilation) QueryOf(view catalog.Name) (string, bool) {
	entry, err := c.Table(c.ctx, []compiler.Identifier{{Name: view.Holder}, {Name: view.Name, Quoted: true}})
	return entry.View.Text, err == nil && c.env.grants == nil
}

func (c *Compilation) narrowSystemTables(written []operators.Node, plan *optimizer.Plan) {
	if !c.system.Used() {
		return
	}
	roots := make([]operators.Node, len(plan.Stages))
	for i, stage := range plan.Stages {
		roots[i] = stage.Root
	}
	pgcatalog.Narrow(written, roots)
}
