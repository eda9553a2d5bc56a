// Package jsonl reads and writes JSON records. It writes JSON Lines, which has an object on each line, and also reads
// indented objects and an array of objects. [Sample], [Decoder] and [RecordWriter] work on single records, so that
// other sources such as Kafka can use them.
package jsonl

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/internal/storage/formats/textfile"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// Format is JSON Lines.
var Format = formats.Format{Open: open, Reopen: reopen, NewEncoder: newEncoder}

type dataset struct {
	options operators.ReadOptions
	files   []*textfile.File
	layouts []layout // one for each file
	fields  []operators.Field
}

func open(ctx context.Context, sources []formats.File, options operators.ReadOptions) (formats.Dataset, error) {
	if err := cell.CheckWritable(lo.MapToSlice(options.Types, func(name string, t operators.Type) operators.Field {
		return operators.Field{Name: name, Type: t}
	})); err != nil {
		return nil, err
	}
	layouts := make([]layout, len(sources))
	files, err := textfile.OpenAll(ctx, sources, options, 0, func(i int, head *textfile.Chunk) error {
		layouts[i] = sniff(head)
		return nil
	})
	if err != nil {
		return nil, err
	}
	d := &dataset{options: options, files: files, layouts: layouts}
	sample, err := d.sample(ctx, options.SampleRows, (*textfile.File).Sample)
	if err == nil && (len(sample.unseen()) > 0 || len(sample.root.keys) == 0) && !textfile.SampledWhole(files) {
		// Where one key comes late others may, and a job that starts again for the first should get them all.
		sample, err = d.sample(ctx, -1, (*textfile.File).Sample)
	}
	if err != nil {
		return nil, err
	}
	sample.whole = textfile.SampledWhole(files)
	d.fields, err = sample.Fields()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files[0].Name, err)
	}
	if len(d.fields) == 0 { // an export of no rows is still a table, and a table has a column
		platforms.Warn(ctx, files[0].Name+" has no keys, so its columns are unknown; the option types names them")
		d.fields = []operators.Field{{Name: "json", Type: operators.Text}}
	}
	d.warnOfDoubts(ctx, sample)
	return d, nil
}

func reopen(opened formats.Dataset, sources []formats.File) formats.Dataset {
	d := *opened.(*dataset)
	d.files = textfile.Reopen(d.files, sources)
	return &d
}

func (d *dataset) warnOfDoubts(ctx context.Context, sample *Sample) {
	for _, doubt := range sample.Doubts() {
		platforms.Warn(ctx, d.files[0].Name+": "+doubt)
	}
}

type walker func(*textfile.File, context.Context, func(rows int) bool, textfile.RowReader) error

// sample reads the files as the option sample_rows would with the given value.
func (d *dataset) sample(ctx context.Context, rows int, walk walker) (*Sample, error) {
	sample, err := NewSample(d.options)
	for i := 0; i < len(d.files) && err == nil; i++ {
		read := func(chunk *textfile.Chunk) (bool, error) { return d.layouts[i].read(chunk, sample.Add) }
		if limit := textfile.SampleRows(rows, i, len(d.files)); limit > 0 {
			err = walk(d.files[i], ctx, func(rows int) bool { return rows < limit }, read)
		}
	}
	return sample, err
}

// read hands the object of the next record to take, if it has one, and gives the error its place.
func (l layout) read(chunk *textfile.Chunk, take func([]byte) error) (taken bool, err error) {
	object, start, err := l.next(chunk)
	if err == nil {
		err = chunk.CheckText(start, chunk.At)
	}
	if err != nil || len(object) == 0 {
		return false, err
	}
	err = take(object)
	if err == nil {
		return true, nil
	}
	fault, _ := errors.AsType[*Error](err)
	if wrong, ok := errors.AsType[*platforms.WrongGuessError](err); ok {
		wrong.Place = chunk.Place(start + fault.Offset)
		return false, wrong
	}
	placed := chunk.Errorf(start+fault.Offset, "%w", fault.Err)
	if l != lined && errors.As(fault.Err, new(syntaxError)) {
		return false, runawayError{placed}
	}
	return false, placed
}

func (d *dataset) Fields() []operators.Field { return d.fields }

func (d *dataset) Statistics(ctx context.Context) (*platforms.Statistics, error) {
	return textfile.Statistics(ctx, d, d.files)
}

func (d *dataset) Scan(ctx context.Context, files []int, request platforms.ScanRequest) (platforms.Scanner, error) {
	s := &scan{dataset: d, wanted: request.Fields}
	s.wholeSample = sync.OnceValues(func() (*Sample, error) {
		whole, err := d.sample(ctx, -1, (*textfile.File).Walk)
		if err == nil {
			d.warnOfDoubts(ctx, whole)
		}
		return whole, err
	})
	return textfile.Scan(ctx, d.files, files, func() textfile.Parser {
		return s.newParser(ctx)
	}), nil
}

// scan is what the workers of one pass share.
type scan struct {
	*dataset
	wanted      []int
	wholeSample func() (*Sample, error)
	warning     sync.Once // of a late key
}

func (s *scan) newParser(ctx context.Context) textfile.Parser {
	decoder, _ := NewDecoder(s.fields, s.wanted, s.options) // open has checked the options
	everyColumn := decoder.ReadsEveryKey(s.wanted)
	var file string
	decoder.OnLateKey = func(key string) error {
		if everyColumn {
			return &platforms.WrongGuessError{Column: key, Guessed: operators.Null}
		}
		s.warning.Do(func() {
			platforms.Warn(ctx, fmt.Sprintf("%s has the key %s, which the sample lacks and so is no column; "+
				"the option sample_rows: -1 finds every key", file, scalar.Quote(key)))
		})
		return nil
	}
	return func(_ context.Context, chunk *textfile.Chunk) (*vector.Batch, error) {
		file = chunk.File.Name
		return &decoder.Batch, s.read(chunk, decoder)
	}
}

func (s *scan) read(chunk *textfile.Chunk, decoder *Decoder) error {
	decode, rows := decoder.decodeText, textfile.BatchRows(len(s.wanted))
	for decoder.Reset(); decoder.Batch.Len < rows && !chunk.Done(); {
		_, err := s.layouts[chunk.Position].read(chunk, decode)
		if err == nil {
			continue
		}
		if wrong, ok := errors.AsType[*platforms.WrongGuessError](err); ok {
			return s.widen(wrong)
		}
		if errors.As(err, new(runawayError)) || chunk.Reject(err) != nil {
			return err
		}
	}
	return nil
}

// widen completes an error with a type that fits every record, so that the next guess is the last.
func (s *scan) widen(wrong *platforms.WrongGuessError) error {
	whole, err := s.wholeSample()
	if err != nil {
		return err
	}
	wrong.Wider = operators.Text
	if shape := whole.root.members[wrong.Column]; shape != nil && !shape.typ().Equal(wrong.Guessed) {
		wrong.Wider = shape.typ()
	}
	return wrong
}

// MayBeWrong implements [formats.Guesser].
func (d *dataset) MayBeWrong() bool { return !textfile.SampledWhole(d.files) }
