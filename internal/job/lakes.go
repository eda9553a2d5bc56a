package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// useLakeCatalog adds a platform's tables, if it is a lake catalog. To the optimizer they are files.
func (c *Compilation) useLakeCatalog(platform platforms.Platform) {
	tables, isLake := platform.(lake.Catalog)
	if !isLake {
		return
	}
	entry := func(ctx context.Context, name platforms.TableName) (compiler.Entry, error) {
		table, err := c.files.LakeTable(ctx, tables.Open(name, c.files.Resolve), operators.ReadOptions{})
		return compiler.Entry{Table: table}, err
	}
	c.catalog.Add(catalog.Holder{Name: platform.Profile().Name, List: tables.Tables, Entry: entry, Has: tables.Has})
}

// engines returns the job's platforms that can run operators.
func (c *Compilation) engines() []platforms.Platform {
	return slices.DeleteFunc(slices.Clone(c.platforms), func(platform platforms.Platform) bool {
		_, isLake := platform.(lake.Catalog)
		return isLake
	})
}

// asLakeTarget returns the target in files for a table of a lake catalog, and any other target as it is.
func (c *Compilation) asLakeTarget(target *operators.Target, options operators.WriteOptions) (*operators.Target, error) {
	for _, platform := range c.platforms {
		tables, isLake := platform.(lake.Catalog)
		if isLake && platform.Profile().Name == target.Platform {
			table := tables.Open(platforms.TableName{Schema: target.Schema, Name: target.Name}, c.files.Resolve)
			return c.files.LakeTarget(table, options), nil
		}
	}
	if len(options.PartitionBy) > 0 {
		return nil, fmt.Errorf("partition_by is only for the tables of an Iceberg catalog, which %s is not",
			target.Platform)
	}
	return target, nil
}

// Lake finds an Iceberg or Delta table by its name in SQL, or else by its path or URL.
func (c *Compilation) Lake(ctx context.Context, name string) (lake.Table, error) {
	table, err := c.namedOrAt(ctx, name)
	if err != nil {
		return nil, err
	}
	if table != nil {
		if source, isLake := table.Handle.(*lake.Source); isLake {
			return source.Table, nil
		}
	}
	return nil, fmt.Errorf("%s is not an Iceberg or Delta table", redact.Text(name))
}

// namedOrAt returns nil for a view.
func (c *Compilation) namedOrAt(ctx context.Context, name string) (*operators.Table, error) {
	parts, err := sql.ParseName(compiler.Source{Text: name})
	if err != nil || strings.Contains(name, "/") {
		return c.open(ctx, name, operators.ReadOptions{})
	}
	entry, unknown := c.Table(ctx, parts)
	if !errors.Is(unknown, catalog.ErrUnknownTable) {
		return entry.Table, unknown
	}
	table, err := c.open(ctx, name, operators.ReadOptions{})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, unknown
	}
	return table, err
}
