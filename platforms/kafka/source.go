package kafka

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/wayang/wayang/internal/storage/formats/jsonl"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

const (
	sampleRecords    = 4096 // over all partitions
	leastOfPartition = 64
)

// The columns that every topic has, by their position after those of the value.
const (
	keyColumn = iota
	partitionColumn
	offsetColumn
	timestampColumn
)

// source is a feed's records as rows.
type source struct {
	*feed
	reading operators.ReadOptions
	json    bool
	fields  []operators.Field
	values  int // how many of the fields come from a record's value
}

func newSource(ctx context.Context, a *address, f *feed, options operators.ReadOptions) (*source, error) {
	s := &source{feed: f, reading: options, json: a.valueEncoding() == asJSON}
	if !s.json {
		s.fields = []operators.Field{{Name: "value", Type: typeOf(a.valueEncoding())}}
	} else if err := s.guessFields(ctx); err != nil {
		return nil, err
	}
	s.values = len(s.fields)
	for _, own := range []operators.Field{
		keyColumn:       {Name: "key", Type: typeOf(a.options["key_type"])},
		partitionColumn: {Name: "partition", Type: operators.Integer, NotNull: true},
		offsetColumn:    {Name: "offset", Type: operators.BigInt, NotNull: true},
		timestampColumn: {Name: "timestamp", Type: operators.TimestampTZ},
	} {
		own.Name = cmp.Or(a.options["prefix"], "_") + own.Name
		if slices.ContainsFunc(s.fields, func(f operators.Field) bool { return strings.EqualFold(f.Name, own.Name) }) {
			return nil, fmt.Errorf("the values have the key %q, which is also a column of every topic; "+
				"rename those with an option in the URL such as prefix=kafka_", own.Name)
		}
		s.fields = append(s.fields, own)
	}
	return s, nil
}

func typeOf(encoding string) operators.Type {
	if encoding == asBytes {
		return operators.Bytes
	}
	return operators.Text
}

func (s *source) guessFields(ctx context.Context) error {
	most := int64(s.reading.SampleRows)
	switch {
	case most < -1:
		return errors.New("the option sample_rows cannot be below -1")
	case most == -1:
		most = math.MaxInt64
	case most == 0:
		most = max(leastOfPartition, sampleRecords/int64(len(s.spans)))
	}
	sample, added, err := s.sample(ctx, s.spans, most, s.reading.SkipMalformed)
	if err == nil && added == 0 {
		// A job that finds nothing new must still have its columns, which the records before it tell.
		earlier := slices.Clone(s.spans)
		for i, now := range earlier {
			earlier[i].From, earlier[i].To = max(s.first[now.Partition], now.From-min(most, sampleRecords)), now.From
		}
		sample, _, err = s.sample(ctx, earlier, most, true)
	}
	if err != nil {
		return err
	}
	s.fields, err = sample.Fields()
	if err == nil && len(s.fields) == 0 {
		return errors.New("no record has a JSON key, so the columns are unknown; the option types names them")
	}
	if added > 0 {
		for _, doubt := range sample.Doubts() {
			platforms.Warn(ctx, s.name()+": "+doubt)
		}
	}
	return err
}

// sample reads up to so many values of each span, and returns how many it took in all.
func (s *source) sample(ctx context.Context, spans []span, most int64, lenient bool) (*jsonl.Sample, int64, error) {
	sample, err := jsonl.NewSample(s.reading)
	if err != nil {
		return nil, 0, err
	}
	var total int64
	for _, rest := range spans {
		var added int64
		for rest.From < rest.To && added < most {
			c, err := s.fetch(ctx, &s.layout, rest)
			if err != nil {
				return nil, 0, err
			}
			for _, record := range c.records {
				if record.Value == nil || added == most {
					continue
				}
				if err := addValue(sample, record.Value); err == nil {
					added++
				} else if !lenient {
					return nil, 0, malformed(record, err)
				}
			}
			rest.From = c.Span.To
		}
		total += added
	}
	return sample, total, nil
}

func addValue(sample *jsonl.Sample, value []byte) error {
	if !utf8.Valid(value) {
		return errors.New("the value is not UTF-8")
	}
	return sample.Add(value)
}

func place(record *kgo.Record) string {
	return fmt.Sprintf("partition %d, offset %d", record.Partition, record.Offset)
}

func malformed(record *kgo.Record, err error) error {
	return fmt.Errorf("%s: %w; see the options value, key_type and skip_malformed", place(record), err)
}

// Statistics takes each offset for a record, which markers and compaction make too many.
func (s *source) Statistics(context.Context) (*platforms.Statistics, error) {
	stats := &platforms.Statistics{}
	for _, part := range s.spans {
		stats.Rows += float64(part.To - part.From)
	}
	return stats, nil
}

// OnlyNewRows implements [platforms.Incremental].
func (s *source) OnlyNewRows() bool { return s.options["group"] != "" }

// Extent implements [platforms.Log].
func (s *source) Extent() platforms.LogExtent {
	id, _ := s.layout.locate(0)
	extent := platforms.LogExtent{
		ID: hex.EncodeToString(id[:]), From: map[int32]int64{}, To: map[int32]int64{},
		PartitionField: s.values + partitionColumn, OffsetField: s.values + offsetColumn,
	}
	if s.OnlyNewRows() { // the brokers are left out, as their addresses may change
		extent.Reader = fmt.Sprintf("group %s of topic %s (%s)", s.options["group"], s.topic, extent.ID)
	}
	for _, part := range s.spans {
		extent.From[part.Partition], extent.To[part.Partition] = part.From, part.To
	}
	return extent
}
