package wayang

import (
	"errors"
	"io"
	"strings"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/internal/storage/printer"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// WriteOptions says how to write files.
type WriteOptions = operators.WriteOptions

// WriteMode says what happens to the rows that a database table or a folder already has.
type WriteMode = operators.WriteMode

// The write modes. Each creates a table that is missing.
const (
	Create  = operators.Create  // an existing table is an error
	Append  = operators.Append  // rows are added
	Upsert  = operators.Upsert  // rows replace those with the same key
	Replace = operators.Replace // rows replace all others; indexes, grants and dependent views stay
	History = operators.History // rows are new versions of their keys, each with the time for which it was valid
)

// Discard is a sink that drops its rows.
var Discard platforms.Sink = platforms.SinkFunc(nil)

// sink returns the job that ends t with the node that root makes.
func (t *Table) sink(place job.Place, root func(*job.Compilation, sql.Relation) (operators.Node, error)) *Job {
	if t == nil {
		return nil
	}
	recipe := t.read()
	return t.context.newJob(func(c *job.Compilation) ([]operators.Node, error) {
		input, err := c.Relation(recipe)
		if err != nil {
			return nil, err
		}
		node, err := root(c, input)
		return []operators.Node{node}, place.Wrap(err)
	})
}

// To returns a job that hands the rows to a sink, a batch at a time.
func (t *Table) To(sink platforms.Sink) *Job {
	return t.sink(job.Caller(), func(_ *job.Compilation, input sql.Relation) (operators.Node, error) {
		if sink == nil {
			return nil, errors.New("the sink is nil")
		}
		return job.OutputOf(input, sink), nil
	})
}

// ToWriter returns a job that prints the rows in a format: "table", "csv", "json" or "jsonl". The options
// for CSV apply as they do to a file.
func (t *Table) ToWriter(w io.Writer, format string, options ...WriteOptions) *Job {
	return t.sink(job.Caller(), func(c *job.Compilation, input sql.Relation) (operators.Node, error) {
		input, err := c.Shown(input, strings.HasPrefix(format, "json"))
		if err != nil {
			return nil, err
		}
		sink, err := printer.New(w, format, lastOf(options))
		return job.OutputOf(input, sink), err
	})
}

// ToFile returns a job that replaces a file, in one step, once all of the job has succeeded. With the options
// PartitionBy or Mode it changes a folder of files, also in one step: it replaces partitions, appends or upserts.
func (t *Table) ToFile(path string, options ...WriteOptions) *Job {
	place := job.Caller()
	return t.sink(place, func(c *job.Compilation, input sql.Relation) (operators.Node, error) {
		given := lastOf(options)
		target, err := c.FileTarget(path, given)
		if err != nil {
			return nil, err
		}
		return c.WriteOf(input, target, place, given.Newest, given.DeleteWhen)
	}).writing(path)
}

// ToTable returns a job that writes platform.table or platform.schema.table, in one transaction. Upsert and History
// take the columns that identify a row.
func (t *Table) ToTable(name string, mode WriteMode, key ...string) *Job {
	return t.toTable(job.Caller(), name, TableOptions{Mode: mode, Key: key})
}

// TableOptions says how to write a database table. The fields are as in [WriteOptions].
type TableOptions struct {
	Mode       WriteMode
	Key        []string
	Newest     string
	DeleteWhen string
	// PartitionBy is only for a table of an Iceberg catalog.
	PartitionBy []string
}

// ToTableWith is [Table.ToTable] with the options of a merge, and with partitions.
func (t *Table) ToTableWith(name string, options TableOptions) *Job {
	return t.toTable(job.Caller(), name, options)
}

func (t *Table) toTable(place job.Place, name string, options TableOptions) *Job {
	return t.sink(place, func(c *job.Compilation, input sql.Relation) (operators.Node, error) {
		parts, err := sql.ParseName(place.Source(name))
		if err != nil {
			return nil, err
		}
		write := WriteOptions{Mode: options.Mode, Key: options.Key, PartitionBy: options.PartitionBy}
		target, err := c.TableTarget(c.Context(), parts, write)
		if err != nil {
			return nil, err
		}
		return c.WriteOf(input, target, place, options.Newest, options.DeleteWhen)
	}).writing(name)
}
