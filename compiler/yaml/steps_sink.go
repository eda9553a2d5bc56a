package yaml

import (
	"errors"
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/operators"
)

var writeKind = kind{"write", sink, new(writeStep),
	"Writes a file, a folder of partitions or a URL. What was there changes in one step, once the whole job has succeeded.",
	`- write: {path: out/orders, format: parquet, partition_by: [placed]}`}

type writeStep struct {
	Path text   `yaml:"path,short,required" doc:"A path, relative to the pipeline, or a URL."`
	Mode string `yaml:"mode" enum:"replace,append,upsert,history" doc:"By default replace: the file, or the partitions that get rows. A job whose source gives only new rows must say so. Append adds rows to a folder, upsert replaces its rows with the same key, and history keeps each version."`
	merging
	operators.WriteOptions
	Escape *bool `yaml:"escape_formulas" doc:"CSV: true puts an apostrophe before all text that starts with =, +, - or @, and false before none. By default only formulas get one."`
}

// merging is the keys of an upsert and a history. Its fields are not named as those of WriteOptions, beside which it
// is embedded.
type merging struct {
	KeyColumns []text `yaml:"key" doc:"For upsert and history, the columns that identify a row."`
	Version    text   `yaml:"newest" doc:"The column that [orders the versions](merging.md) of a key. Upsert keeps the newest, and history dates each by it."`
	Deletion   expr   `yaml:"delete_when" doc:"A condition. Where it holds, upsert deletes the row with that key, and history ends its current version."`
}

// modeNamed returns the write mode of a name, or else the zero mode.
func modeNamed(name string) operators.WriteMode {
	modes := []operators.WriteMode{operators.Append, operators.Upsert, operators.Replace, operators.History}
	return lo.FindOrElse(modes, operators.Create, func(mode operators.WriteMode) bool { return mode.String() == name })
}

func (m *merging) checkMode(d *decoder, at *tree.Node, mode string) {
	switch hasKey := modeNamed(mode).HasKey(); {
	case modeNamed(mode) == operators.History && len(m.KeyColumns) == 0:
		d.fail(at, "mode: history needs a key")
	case hasKey != (len(m.KeyColumns) > 0):
		d.fail(at, "mode: upsert and a key go together; give both or neither")
	case !hasKey && (m.Version.Node != nil || m.Deletion.Node != nil):
		d.fail(at, "newest and delete_when need mode: upsert or history")
	}
}

func (s *writeStep) check(d *decoder, at *tree.Node) { s.checkMode(d, at, s.Mode) }

func (s *writeStep) compile(c *chain) (sql.Relation, error) {
	options := s.WriteOptions
	options.Mode = modeNamed(s.Mode)
	if s.Escape != nil {
		options.EscapeFormulas, options.RawFormulas = *s.Escape, !*s.Escape
	}
	path, pathErr := c.path(s.Path)
	optionsErr := c.expandOptions(c.step.value, &options)
	var partitionsErr, keyErr error
	options.PartitionBy, partitionsErr = c.partitions(strings.EqualFold(options.Format, "iceberg"))
	options.Key, keyErr = c.exactNames(s.KeyColumns)
	if err := errors.Join(pathErr, optionsErr, partitionsErr, keyErr); err != nil {
		return c.rows, err
	}
	target, err := c.env.FileTarget(path, options)
	if err != nil {
		return c.rows, placeAt(s.Path.Node, err)
	}
	return c.rows, c.write(s.Path.Node, target, s.merging)
}

// partitions decodes partition_by again, this time with places, and looks its columns up. Any other term, such as
// day(ordered_at), is left to Iceberg.
func (c *chain) partitions(isIceberg bool) ([]string, error) {
	var names []text
	if pair, given := c.step.value.Get("partition_by"); given {
		(&decoder{params: c.compilation}).into(pair.Value, &names)
	}
	var terms []string
	var errs []error
	for _, name := range names {
		exact, err := c.exactNames([]text{name})
		isTerm := strings.HasSuffix(name.Text, ")") || isIceberg && strings.Contains(name.Text, ".")
		if err != nil && isTerm {
			exact, err = []string{name.Text}, nil
		}
		terms, errs = append(terms, exact...), append(errs, err)
	}
	return terms, errors.Join(errs...)
}

// exactNames returns the names of columns as the rows spell them.
func (c *chain) exactNames(names []text) ([]string, error) {
	if c.blind { // so that the target is still checked
		return lo.Map(names, func(name text, _ int) string { return name.Text }), nil
	}
	columns, err := c.columns(names)
	if err != nil || len(columns) == 0 {
		return nil, err
	}
	return build.Names(columns), nil
}

func (c *chain) write(at *tree.Node, target *operators.Target, m merging) error {
	if twice := lo.FindDuplicates(build.Names(c.rows.Columns())); len(twice) > 0 {
		return fmt.Errorf("two columns are named %q; select, rename or drop one before writing", twice[0])
	}
	key := [3]string{target.Platform, target.Schema, target.Name}
	if earlier := c.written[key]; earlier != nil {
		return at.Errorf("%s writes %s too; union the rows and write them once", seenFrom(at, earlier), target.Name)
	}
	c.written[key] = at
	c.outputs[at.Original().Text] = c.rows
	var newest []string
	var newestErr error
	if m.Version.Node != nil {
		newest, newestErr = c.exactNames([]text{m.Version})
	}
	write, err := build.Write(c.ctx, c.binder, c.rows, target, lo.FirstOrEmpty(newest), m.Deletion.orNothing())
	c.addRoot(write)
	return errors.Join(newestErr, err)
}

// addRoot adds a Write or an Output. A root has no platform to choose, so its input takes the step's pin.
func (c *chain) addRoot(root operators.Node) {
	notes := c.notes()
	own := operators.Meta{Label: notes.Label, Place: notes.Place}
	notes.Label = ""
	root = operators.WithInputs(root, c.placed.Annotate(root.Inputs()[0], notes))
	c.dataset.roots = append(c.dataset.roots, operators.WithNotes(root, own))
}

var writeTableKind = kind{"write_table", sink, new(writeTableStep),
	"Writes a platform's table, and creates it if it is missing. Nothing shows until the whole job has succeeded.",
	`- write_table: {table: shop.orders, mode: upsert, key: [id]}`}

type writeTableStep struct {
	Table expr   `yaml:"table,short,required" doc:"The table, as platform.table or platform.schema.table."`
	Mode  string `yaml:"mode" enum:"create,append,upsert,history,replace" doc:"By default create, for which the table must not exist. Upsert replaces the rows with the same key, history keeps each version, and replace takes the place of all rows."`
	merging
	PartitionBy []string `yaml:"partition_by" doc:"For a table of an Iceberg catalog, its [partitions](iceberg.md#partitions). Replace then replaces only those that get rows."`
}

func (s *writeTableStep) check(d *decoder, at *tree.Node) { s.checkMode(d, at, s.Mode) }

func (s *writeTableStep) compile(c *chain) (sql.Relation, error) {
	name, nameErr := sql.ParseName(s.Table.Source())
	key, keyErr := c.exactNames(s.KeyColumns)
	partitionBy, partitionsErr := c.partitions(true)
	if err := errors.Join(nameErr, keyErr, partitionsErr); err != nil {
		return c.rows, err
	}
	options := operators.WriteOptions{Mode: modeNamed(s.Mode), Key: key, PartitionBy: partitionBy}
	target, err := c.env.TableTarget(c.ctx, name, options)
	switch {
	case err == nil:
		return c.rows, c.write(s.Table.Node, target, s.merging)
	case c.mayBeOnFailedPlatform(name):
		return c.rows, errReported
	default:
		return c.rows, placeAt(s.Table.Node, err)
	}
}

// Print is the Handle of the [operators.Output] of a print step. Whoever runs the job puts a sink in its place.
type Print struct {
	Dataset string
}

var printKind = kind{"print", sink, new(printStep),
	"Prints the rows to standard output, in the format that --format gives.",
	`- print: {limit: 20}`}

type printStep struct {
	Limit number `yaml:"limit" doc:"The most rows to print. Later steps still get them all."`
}

func (s *printStep) compile(c *chain) (sql.Relation, error) {
	limit, err := c.count(s.Limit, operators.NoLimit)
	rows := c.rows
	if limit != operators.NoLimit {
		rows = rows.Limit(0, limit)
	}
	c.addRoot(&operators.Output{Input: rows.Node, Cols: rows.Columns(), Handle: &Print{c.dataset.name}})
	return c.rows, err
}
