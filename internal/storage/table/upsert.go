package table

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

const (
	keyBuckets       = 1024
	filterBitsPerKey = 32
	newRow           = -1 // in place of a file's position
)

// keyFields is what an upsert keeps of a row to match it: its encoded key, and where the row is.
var keyFields = []operators.Field{
	{Name: "key", Type: operators.Bytes}, {Name: "file", Type: operators.BigInt}, {Name: "row", Type: operators.BigInt},
}

// matcher finds the rows of a table that an upsert replaces, by a hash join that spills. The keys of the new rows go
// into buckets by their hashes. The table's keys follow them, unless a filter of those hashes rules a match out. Each
// bucket is then joined in memory.
type matcher struct {
	*writer
	base    *Snapshot // nil if the table is new
	keys    *buckets
	seed    maphash.Seed
	filter  vector.Bitmap
	asText  []bool // for each column of the key, whether its types in the rows and in the table differ
	pending *vector.Batch
	hashes  []int32 // the bucket of each pending key
	encoded []byte
}

// planUpsert marks the rows of the table that new ones replace as deleted, and adds their files to the tasks.
func (w *writer) planUpsert(ctx context.Context, tasks []task) ([]task, error) {
	m := &matcher{writer: w, base: w.schema.base, seed: maphash.MakeSeed(), pending: newBatch(keyFields)}
	m.keys = newBuckets(keyFields, w.Memory, w.heldBytes(), w.disk)
	defer m.keys.close()
	if err := m.addNewKeys(ctx); err != nil {
		return nil, err
	}
	taskOf := map[string]int{}
	for i, t := range tasks {
		taskOf[m.partitionText(t.partition)] = i
	}
	if err := m.addOldKeys(ctx, taskOf); err != nil {
		return nil, err
	}
	if err := m.join(ctx); err != nil || m.base == nil {
		return tasks, err
	}
	for i, file := range m.base.Files {
		if len(file.Deleted) == 0 {
			continue
		}
		text := m.partitionTextOfFile(i)
		at, known := taskOf[text]
		if !known {
			at, taskOf[text] = len(tasks), len(tasks)
			tasks = append(tasks, task{})
		}
		tasks[at].rewritten = append(tasks[at].rewritten, i)
	}
	return tasks, nil
}

func (m *matcher) partitionText(p *partition) string {
	var text []byte
	for i, field := range m.change.PartitionBy {
		text = AppendText(text, field.Type, p.values[i])
	}
	return string(text)
}

func (m *matcher) partitionTextOfFile(file int) string {
	var text []byte
	for _, field := range m.change.PartitionBy {
		column := m.base.Partitions[formats.FieldNamed(m.base.Fields, field.Name)]
		text = AppendText(text, column.Type, column.Values[file])
	}
	return string(text)
}

// keyColumns returns the key of a partition's rows, given their written columns.
func (m *matcher) keyColumns(p *partition, batch *vector.Batch) []*vector.Vector {
	key := make([]*vector.Vector, len(m.upsertKey))
	for i, at := range m.upsertKey {
		field := m.fields[at]
		level := slices.Index(m.partitionBy, at)
		if level >= 0 {
			key[i] = Repeat(field.Type, p.values[level], batch.Len)
		} else {
			key[i] = batch.Columns[formats.FieldNamed(m.schema.written, field.Name)]
		}
	}
	return key
}

// chooseEncodings settles how keys are encoded, and sizes the filter.
func (m *matcher) chooseEncodings() {
	m.asText = make([]bool, len(m.upsertKey))
	for i, field := range m.keyFields() {
		m.asText[i] = m.base != nil && !field.Type.Alike(m.base.Fields[formats.FieldNamed(m.base.Fields, field.Name)].Type)
	}
	const wordBytes = 8
	words := min((m.rows.count+m.deletions.count())*filterBitsPerKey/wordBits, m.heldBytes()/wordBytes/2)
	m.filter = make(vector.Bitmap, words+1)
}

func (m *matcher) addNewKeys(ctx context.Context) error {
	m.chooseEncodings()
	return m.eachNewKey(ctx, func(key []*vector.Vector, row int, position int64) error {
		for i, v := range key {
			if v.IsNull(row) {
				return m.wrap(fmt.Errorf("a row has NULL in %q, which is part of the key", m.fields[m.upsertKey[i]].Name))
			}
		}
		hash := m.encode(key, row)
		m.filter.Set(m.filterBit(hash))
		return m.add(ctx, hash, newRow, position)
	})
}

// eachNewKey calls use for the key of each new row and of each deletion, in the same order every time.
func (m *matcher) eachNewKey(ctx context.Context, use func(key []*vector.Vector, row int, position int64) error) error {
	var position int64
	useAll := func(key []*vector.Vector, rows int) error {
		for row := range rows {
			if err := use(key, row, position); err != nil {
				return err
			}
			position++
		}
		return nil
	}
	for _, p := range m.partitions {
		err := m.readRows(ctx, p, func(batch *vector.Batch) error { return useAll(m.keyColumns(p, batch), batch.Len) })
		if err != nil {
			return err
		}
	}
	return m.deletions.read(ctx, m.keyFields(), useAll)
}

// keyFields returns the columns of the key, in the types with which they are written.
func (m *matcher) keyFields() []operators.Field {
	fields := pick(m.fields, m.upsertKey)
	for i, field := range fields {
		at := formats.FieldNamed(m.schema.written, field.Name)
		if at >= 0 {
			fields[i] = m.schema.written[at]
		}
	}
	return fields
}

// addOldKeys reads the keys of the table. written has the partitions that get new rows.
func (m *matcher) addOldKeys(ctx context.Context, written map[string]int) error {
	if m.base == nil {
		return nil
	}
	var fields []int
	for _, field := range pick(m.fields, m.upsertKey) {
		fields = append(fields, formats.FieldNamed(m.base.Fields, field.Name))
	}
	mayMove := slices.ContainsFunc(m.partitionBy, func(at int) bool { return !slices.Contains(m.upsertKey, at) })
	mayMove = mayMove || m.deletions.count() > 0 // which belong to no partition that gets rows
	untouched, err := m.filesOutsideKeys(ctx, fields)
	if err != nil {
		return err
	}
	for file := range m.base.Files {
		_, getsRows := written[m.partitionTextOfFile(file)]
		if untouched[file] || !getsRows && !mayMove {
			continue
		}
		if err := m.addKeysOfFile(ctx, file, fields); err != nil {
			return err
		}
	}
	return nil
}

func (m *matcher) addKeysOfFile(ctx context.Context, file int, fields []int) error {
	position := 0
	return m.base.read(ctx, file, fields, func(batch *vector.Batch) error {
		for row := range batch.Len {
			for m.base.Files[file].isDeleted(position) {
				position++
			}
			hash := m.encode(batch.Columns, row)
			if m.filter.Has(m.filterBit(hash)) {
				if err := m.add(ctx, hash, file, int64(position)); err != nil {
					return err
				}
			}
			position++
		}
		return nil
	})
}

// encode puts a row's key in m.encoded, and returns its hash.
func (m *matcher) encode(key []*vector.Vector, row int) uint64 {
	m.encoded = m.encoded[:0]
	for i, v := range key {
		if m.asText[i] {
			m.encoded = AppendText(m.encoded, v.Type, v.Value(row))
		} else {
			m.encoded = AppendKey(m.encoded, v, row)
		}
	}
	return maphash.Bytes(m.seed, m.encoded)
}

func (m *matcher) filterBit(hash uint64) int {
	return int(hash / keyBuckets % uint64(len(m.filter)*wordBits))
}

// add keeps the key that was last encoded.
func (m *matcher) add(ctx context.Context, hash uint64, file int, position int64) error {
	m.pending.Columns[0].AppendBytes(m.encoded)
	m.pending.Columns[1].AppendInt(int64(file))
	m.pending.Columns[2].AppendInt(position)
	m.hashes = append(m.hashes, int32(hash%keyBuckets))
	if len(m.hashes) < vector.BatchRows && len(m.pending.Columns[0].Data) < vector.BatchBytes {
		return nil
	}
	return m.flush(ctx)
}

func (m *matcher) flush(ctx context.Context) error {
	err := m.keys.add(m.pending.Columns, m.hashes)
	m.pending.Reset()
	m.hashes = m.hashes[:0]
	if err != nil || !m.keys.full() {
		return err
	}
	m.keys.sort()
	return m.keys.spill(ctx)
}

// join marks the old rows whose keys are among the new ones, which come first in each bucket.
func (m *matcher) join(ctx context.Context) error {
	if err := m.flush(ctx); err != nil {
		return err
	}
	m.keys.sort()
	newKeys := map[string]bool{}
	for n := range m.keys.all {
		clear(newKeys)
		err := m.keys.read(ctx, n, func(batch *vector.Batch) error {
			for row := range batch.Len {
				key, file, position := batch.Columns[0].Bytes(row), batch.Columns[1].Ints[row], batch.Columns[2].Ints[row]
				isNew := newKeys[string(key)]
				switch {
				case file == newRow && isNew:
					return m.repeatedKeyError(ctx, position)
				case file == newRow:
					newKeys[string(key)] = true
				case isNew:
					m.base.Files[file].deleteRow(int(position))
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// repeatedKeyError shows the key of the new row at a position.
func (m *matcher) repeatedKeyError(ctx context.Context, wanted int64) error {
	err := m.eachNewKey(ctx, func(key []*vector.Vector, row int, position int64) error {
		if position != wanted {
			return nil
		}
		var parts []string
		for i, v := range key {
			parts = append(parts, m.fields[m.upsertKey[i]].Name+" = "+operators.FormatValue(v.Type, v.Value(row)))
		}
		return errors.New("two rows have the same key, " + strings.Join(parts, ", ") + "; keep one row for each key")
	})
	return m.wrap(err)
}
