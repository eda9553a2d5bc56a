package job

import (
	"errors"
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/job/scramble"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// residency is one declaration, which covers a table if it returns true.
type residency func(*operators.Table) (bool, error)

// residents returns the test for a resident table, or nil if none is declared. A name that stands for nothing fails
// the job, since a misspelled one would protect nothing.
func (c *Compilation) residents() (func(*operators.Table) (bool, error), error) {
	if len(c.env.Resident) == 0 {
		return nil, nil
	}
	var declared []residency
	for _, name := range c.env.Resident {
		covers, err := c.residencyOf(name)
		if err != nil {
			return nil, err
		}
		declared = append(declared, covers)
	}
	return func(table *operators.Table) (bool, error) {
		if table.Platform != platforms.Go && scramble.IsStored(table.Name) { // its name does not tell whose rows it has
			return true, nil
		}
		for _, covers := range declared {
			if resident, err := covers(table); resident || err != nil {
				return resident, err
			}
		}
		return false, nil
	}, nil
}

func (c *Compilation) residencyOf(name string) (residency, error) {
	named := func(id compiler.Identifier) []string {
		return compiler.Find(id, c.Platforms(), func(platform string) string { return platform })
	}
	if platform := named(compiler.Identifier{Name: name}); len(platform) > 0 {
		return func(table *operators.Table) (bool, error) { return slices.Contains(platform, table.Platform), nil }, nil
	}
	parts, err := sql.ParseName(compiler.Source{Text: name, File: "resident " + name})
	if err != nil {
		return nil, err
	}
	covers := func(table *operators.Table) (bool, error) {
		entry, err := c.catalog.Unrestricted(c.ctx, parts)
		if len(parts) == 1 && errors.Is(err, catalog.ErrUnknownTable) {
			tables, _ := c.catalog.All(c.ctx) // only for the hint
			names := append(c.Platforms(), lo.Map(tables, func(table catalog.Name, _ int) string { return table.Name })...)
			err = fmt.Errorf("no platform or table has that name%s", suggest.Hint(name, names))
		} else if err == nil && entry.Table == nil {
			err = errors.New("it is a view; declare the tables that it reads")
		}
		if err != nil {
			if c.env.grants != nil {
				c.seal()
			}
			return false, fmt.Errorf("%s cannot be resident: %w", name, err)
		}
		return entry.Table.Platform == table.Platform && entry.Table.Schema == table.Schema && entry.Table.Name == table.Name, nil
	}
	// A platform is asked about its table only by a job that reads from it.
	if platform := named(parts[0]); len(platform) > 0 && len(parts) > 1 {
		return func(table *operators.Table) (bool, error) {
			if !slices.Contains(platform, table.Platform) {
				return false, nil
			}
			return covers(table)
		}, nil
	}
	return covers, nil
}
