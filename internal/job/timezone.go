package job

import (
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/job/timezone"
	"github.com/wayang/wayang/operators"
)

// timeZone returns the name of the job's time zone, which is empty for UTC.
func (c *Compilation) timeZone() (string, error) {
	if c.env.TimeZone == "" {
		return "", nil
	}
	return scalar.SessionZone(c.env.TimeZone)
}

// inTimeZone makes a graph compute what it means in the job's time zone.
func (c *Compilation) inTimeZone(roots []operators.Node) ([]operators.Node, error) {
	zone, err := c.timeZone()
	if err != nil || zone == "" {
		return roots, err
	}
	return timezone.Rewrite(roots, zone)
}

// Shown returns rows for printing, whose instants have become text if the job's time zone is not UTC.
func (c *Compilation) Shown(rows sql.Relation, iso bool) (sql.Relation, error) {
	zone, err := c.timeZone()
	if err != nil || zone == "" {
		return rows, err
	}
	visible := rows.Columns()
	items := make([]operators.Item, len(visible))
	columns := make([]operators.Column, len(visible))
	for i, column := range visible {
		items[i] = operators.NewItem(column.Name, timezone.Shown(column.Ref(), zone, iso))
		columns[i] = items[i].Column
	}
	return sql.NewRelation(&operators.Project{Input: rows.Node, Items: items}, columns), nil
}
