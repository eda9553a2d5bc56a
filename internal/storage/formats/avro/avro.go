// Package avro reads Avro's object container files.
package avro

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/samber/lo"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Format is Avro, which is only read.
var Format = formats.Format{Open: open}

// readAhead makes few requests of a remote store.
const readAhead = 1 << 20

type dataset struct {
	files  []formats.File
	fields []operators.Field
}

func open(ctx context.Context, files []formats.File, options operators.ReadOptions) (formats.Dataset, error) {
	if len(options.Types) > 0 {
		return nil, errors.New("the option types does not apply to Avro, whose files state their types; use a cast")
	}
	d := &dataset{files: files}
	for _, file := range files {
		err := withReader(ctx, file, 4096, func(reader *ocf.Reader) error {
			columns, err := columnsOf(reader.Schema())
			if err != nil {
				return err
			}
			merged, conflict := formats.MergeFields(d.fields, columns)
			if conflict >= 0 {
				return fmt.Errorf("column %q is %s, and no type holds that and its values in the files before; "+
					"read the files apart", columns[conflict].Name, columns[conflict].Type)
			}
			d.fields = merged
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

func withReader(ctx context.Context, file formats.File, buffer int, use func(*ocf.Reader) error) error {
	contents, err := file.Open(ctx)
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	defer contents.Close()
	bytes := bufio.NewReaderSize(io.NewSectionReader(contents, 0, file.Size), buffer)
	reader, err := ocf.NewReader(bytes, ocf.WithSchemaOpts(avro.WithLaxNames(nil)))
	if err != nil {
		return fmt.Errorf("%s cannot be read as Avro: %w", file.Name, err)
	}
	defer reader.Close()
	if err := use(reader); err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	return nil
}

func (d *dataset) Fields() []operators.Field { return d.fields }

// Statistics guesses from the size, since a file does not say how many records it has.
func (d *dataset) Statistics(context.Context) (*platforms.Statistics, error) {
	const bytesPerValue = 6
	size := lo.SumBy(d.files, func(f formats.File) int64 { return f.Size })
	return &platforms.Statistics{Rows: float64(size) / float64(bytesPerValue*len(d.fields))}, nil
}

func (d *dataset) Scan(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	fields := lo.Map(request.Fields, func(field, _ int) operators.Field { return d.fields[field] })
	read := func(ctx context.Context, file int, batch *vector.Batch, next func() bool) error {
		return withReader(ctx, d.files[file], readAhead, func(reader *ocf.Reader) error {
			return readRecords(reader, fields, batch, next)
		})
	}
	return formats.ScanRows(ctx, fields, files, read), nil
}

func readRecords(reader *ocf.Reader, fields []operators.Field, batch *vector.Batch, next func() bool) error {
	record := map[string]any{}
	for n := 1; ; n++ {
		clear(record)
		err := reader.Decode(&record)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = appendMembers(batch.Columns, fields, record)
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", n, err)
		}
		if !next() {
			return nil
		}
	}
}
