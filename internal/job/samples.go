package job

import (
	"context"
	"path"
	"slices"

	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/job/scramble"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// samplesOf returns what there is to sample a table with. A sample shows more than a view does, so it takes the table's
// own grant.
func (c *Compilation) samplesOf(table *operators.Table) (sample.Offer, error) {
	if !c.catalog.Grants(table) {
		return sample.Offer{}, nil
	}
	offer, err := c.scrambles().Offer(table)
	if len(offer.Samples) > 0 || err != nil {
		return offer, err
	}
	own, err := c.scrambles().OwnBlocks(table)
	if own != nil {
		offer.Samples = append(offer.Samples, own)
	}
	return offer, err
}

// versionOf returns a text that is equal in two jobs only if a table has the same rows, if there is a cheap one.
func (c *Compilation) versionOf(table *operators.Table) (string, bool) {
	version := c.scrambles().Version(table)
	return version, version != ""
}

func (c *Compilation) scrambles() *scramble.Library {
	if c.library == nil {
		c.library = &scramble.Library{Job: scrambleHost{loadHost{c}}, Place: c.env.Scrambles, Cache: &c.env.scrambles}
	}
	return c.library
}

// scrambleHost implements [scramble.Job].
type scrambleHost struct{ loadHost }

func (c scrambleHost) Files() *files.System { return c.files }

func (c scrambleHost) Platform(name string) platforms.Platform { return c.platformNamed(name) }

func (c scrambleHost) Origin(table *operators.Table) (string, operators.ReadOptions, bool) {
	from, known := c.origins[table]
	return from.path, from.options, known
}

func (c scrambleHost) IsGuess(table *operators.Table, column string) bool {
	_, isCorrected := c.widened[table.Name].types[column]
	return files.Guessed(table) && !isCorrected
}

func (c scrambleHost) Write(write *operators.Write) error {
	defer c.snapshots.Close(c.ctx) // the next write reads other tables
	p, err := c.optimize([]operators.Node{write})
	if err != nil {
		return err
	}
	return p.execute()
}

// withoutScrambles is a platform's tables as names in SQL reach them.
type withoutScrambles struct{ platforms.Catalog }

func (w withoutScrambles) Tables(ctx context.Context) ([]platforms.TableName, error) {
	tables, err := w.Catalog.Tables(ctx)
	isStored := func(table platforms.TableName) bool { return scramble.IsStored(table.Name) }
	if slices.ContainsFunc(tables, isStored) {
		tables = slices.DeleteFunc(slices.Clone(tables), isStored)
	}
	return tables, err
}

// holdsOnlyScrambles reports whether what looks like a table in a data folder is the place for scrambles.
func (c *Compilation) holdsOnlyScrambles(table string) bool {
	if c.env.Scrambles == "" || path.Base(table) != path.Base(c.env.Scrambles) {
		return false
	}
	inside, err := c.files.Folder(c.ctx, table)
	return err == nil && len(inside) == 0
}
