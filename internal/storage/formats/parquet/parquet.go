// Package parquet reads and writes Parquet files.
//
// A table's footers are read when it is opened. A scan hands out the row groups that its bounds leave, and each
// worker decodes them a batch at a time:
//
//	chunkBytes → pages → leafReader → columnReader → vector
//	ranged reads  codecs  levels, values  lists, structs
//
// A column is decoded only when its consumer asks for it, and then only for the rows that passed its filters.
// A page of over 4 MiB is streamed, so memory does not grow with a file's pages or row groups.
//
// The writer collects a row group, and encodes its columns in parallel while it collects the next.
//
// parquet-go supplies the Thrift decoder, most codecs, bit packing and the rarer encodings. Its readers and its
// writer are not used:
//
//   - Its readers copy each page once more between the file and the vectors, and hold every page whole.
//   - Its writer takes boxed values when a schema is known only at run time. For a file of the same size it needs about
//     twice the processor time of ours (BenchmarkWriter). It also fixes each column's encoding in the schema, whereas
//     ours tries a dictionary for each chunk.
package parquet

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// Format is Parquet.
var Format = formats.Format{Open: open, NewEncoder: newEncoder}

// concurrentReads is how many requests one task has in flight, to hide a remote store's latency.
const concurrentReads = 16

// dataset is the files of one table.
type dataset struct {
	fields []operators.Field
	files  []*file
}

func open(ctx context.Context, files []formats.File, options operators.ReadOptions) (formats.Dataset, error) {
	options.Copies = nil // no type is a guess, so none needs a copy
	if err := refuseOptions(options, "format", "types"); err != nil {
		return nil, err
	}
	d := &dataset{files: make([]*file, len(files))}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrentReads)
	for i, f := range files {
		group.Go(func() error {
			err := guard.Func(func() (err error) { d.files[i], err = readFooter(ctx, f); return err })()
			if err != nil {
				return fmt.Errorf("%s: %w", f.Name, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := d.mergeFields(); err != nil {
		return nil, err
	}
	d.guardNanos(options.Types)
	return d, d.applyTypes(options.Types)
}

func (d *dataset) Fields() []operators.Field { return d.fields }

// applyTypes gives columns the types that the user asked for.
func (d *dataset) applyTypes(types map[string]operators.Type) error {
	names := formats.FieldNames(d.fields)
	for _, name := range slices.Sorted(maps.Keys(types)) {
		i := formats.MatchNames([]string{name}, names)[0]
		if i < 0 {
			return fmt.Errorf("%s: the option types names %q, which is not a column%s",
				d.files[0].Name, name, suggest.Hint(name, names))
		}
		from, to := d.fields[i].Type, types[name]
		if !formats.WidensExactly(from, to) && !from.InMicros().Equal(to) && (!holdsBytes(from) || !holdsBytes(to)) {
			return fmt.Errorf("%s: column %q is %s, and the option types can only widen it; use CAST to get %s",
				d.files[0].Name, name, from, to)
		}
		d.fields[i].Type = to
	}
	for i := range d.fields {
		d.fields[i].Type = settle(d.fields[i].Type)
	}
	return nil
}

func holdsBytes(t operators.Type) bool { return vector.LayoutOf(t) == vector.Strings }

// refuseOptions reports an option that is set and is not one of those allowed.
func refuseOptions(options any, allowed ...string) error {
	for field, value := range reflect.ValueOf(options).Fields() {
		if name := field.Tag.Get("yaml"); !value.IsZero() && !slices.Contains(allowed, name) {
			return fmt.Errorf("the option %s does not apply to Parquet", name)
		}
	}
	return nil
}

// corrupt returns the error for a file that breaks the format's rules.
func corrupt(format string, args ...any) error {
	return fmt.Errorf("the file is corrupt: "+format, args...)
}
