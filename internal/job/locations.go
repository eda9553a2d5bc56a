package job

import (
	"context"
	"errors"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Read opens files as a table, with what earlier attempts have learned about them.
func (c *Compilation) Read(ctx context.Context, path string, options operators.ReadOptions) (*operators.Table, error) {
	table, err := c.open(ctx, path, options)
	if isAbsent(err) {
		if empty := c.standIn(absence{path: path}); empty != nil {
			return empty, nil
		}
	}
	if err != nil {
		return nil, err
	}
	if learned, ok := c.widened[table.Name]; ok {
		table, err = c.open(ctx, path, learned.apply(options))
	}
	if err == nil {
		c.origins[table] = origin{path, options}
	}
	return table, err
}

// paths returns what opens the paths in SQL, or nil if SQL may name none.
func (c *Compilation) paths() func(context.Context, string) (*operators.Table, error) {
	if !c.env.Paths || c.env.grants != nil {
		return nil
	}
	return func(ctx context.Context, path string) (*operators.Table, error) {
		return c.Read(ctx, path, operators.ReadOptions{})
	}
}

// connector returns the job's connector for a URL, or nil if it names files.
func (c *Compilation) connector(url string) platforms.Connector {
	scheme, _, isURL := strings.Cut(url, "://")
	if scheme = strings.ToLower(scheme); !isURL || c.env.Connectors[scheme] == nil {
		return nil
	}
	if c.connectors[scheme] == nil {
		c.connectors = WithEntries(c.connectors, c.env.Connectors[scheme](), scheme)
	}
	return c.connectors[scheme]
}

// endAttempt closes the connectors, and releases what the loads hold.
func (c *Compilation) endAttempt() {
	c.loads.Close()
	c.system.Close()
	for _, connector := range c.connectors {
		c.warnOfClosing(connector.Close())
	}
}

func (c *Compilation) open(ctx context.Context, path string, options operators.ReadOptions) (*operators.Table, error) {
	connector := c.connector(path)
	if connector == nil {
		return c.files.Table(ctx, path, options)
	}
	return connector.Table(ctx, path, options)
}

// FileTarget returns the target for a path or URL.
func (c *Compilation) FileTarget(path string, options operators.WriteOptions) (*operators.Target, error) {
	targetAt, connector := c.files.Target, c.connector(path)
	if connector != nil {
		targetAt = connector.Target
	}
	options.Newest, options.DeleteWhen = "", "" // which the job carries out
	target, err := targetAt(path, options)
	if err != nil {
		return nil, err
	}
	if connector != nil {
		c.topics = append(c.topics, target)
	}
	if connector != nil && c.purpose == toTry {
		target.Handle = platforms.SinkFunc(nil) // a topic shows even aborted records to most of its consumers
	}
	c.targets = append(c.targets, path)
	c.replacedByDefault[target] = target.Mode == operators.Replace && options.Mode != operators.Replace
	return target, nil
}

// TableTarget returns the target for a table of a platform.
func (c *Compilation) TableTarget(
	ctx context.Context, name []compiler.Identifier, options operators.WriteOptions,
) (*operators.Target, error) {
	mode, key := options.Mode, options.Key
	switch {
	case mode > operators.History:
		return nil, errors.New("the write mode is not one of Create, Append, Upsert, History and Replace")
	case mode.HasKey() != (len(key) > 0):
		return nil, errors.New("an upsert needs the columns of its key, as a history does, and no other mode takes any")
	}
	target, err := c.catalog.Target(ctx, name)
	if err != nil {
		return nil, err
	}
	target.Mode, target.Key = mode, key
	c.targets = append(c.targets, target.String())
	return c.asLakeTarget(target, options)
}
