package lake

import (
	"encoding/binary"
	"fmt"
	"slices"
	"sync"

	"github.com/wayang/wayang/internal/storage/table"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// partition is one value of a partitioning.
type partition struct {
	*Partitioning
	values []operators.Value
}

// numbering gives each partition of a write a number, so that the writer which all table formats share sees one plain
// partition column, whatever the transforms are. It is safe for concurrent use.
type numbering struct {
	mu         sync.Mutex
	numbers    map[string]int64
	partitions []partition
	key        []byte
}

// number appends the number of each row's partition to numbers.
func (n *numbering) number(numbers *vector.Vector, by *Partitioning, values []*vector.Vector, rows int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.numbers == nil {
		n.numbers = map[string]int64{}
	}
	for row := range rows {
		n.key = binary.AppendVarint(n.key[:0], int64(by.ID))
		for _, v := range values {
			n.key = table.AppendKey(n.key, v, row)
		}
		number, known := n.numbers[string(n.key)]
		if !known {
			number = int64(len(n.partitions))
			n.numbers[string(n.key)] = number
			n.partitions = append(n.partitions, partition{by, (&vector.Batch{Columns: values}).Row(row)})
		}
		numbers.AppendInt(number)
	}
}

func (n *numbering) ofFile(file *File) int64 {
	values := make([]*vector.Vector, len(file.Partition))
	for i, value := range file.Partition {
		values[i] = vector.New(file.Partitioning.Fields[i].Type)
		values[i].AppendValue(value)
	}
	number := vector.New(operators.BigInt)
	n.number(number, file.Partitioning, values, 1)
	return number.Ints[0]
}

func (n *numbering) partition(number int64) partition {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.partitions[number]
}

// valuesOf computes the partition values of rows that have the given fields.
func (p *Partitioning) valuesOf(fields []Field, rows *vector.Batch) ([]*vector.Vector, error) {
	values := make([]*vector.Vector, len(p.Fields))
	for i, by := range p.Fields {
		source := columnWithID(fields, rows.Columns, by.Source)
		if source == nil { // it was dropped
			values[i] = table.Repeat(by.Type, nil, rows.Len)
			continue
		}
		if by.Transform == Identity {
			values[i] = source
			continue
		}
		values[i] = vector.New(by.Type)
		if err := by.Transform.Apply(values[i], source); err != nil {
			return nil, fmt.Errorf("partition %q: %w", by.Name, err)
		}
	}
	return values, nil
}

// columnWithID returns the values of a column or a struct's member, or nil.
func columnWithID(fields []Field, columns []*vector.Vector, id int) *vector.Vector {
	for i, field := range fields {
		if field.ID == id {
			return columns[i]
		}
		if field.Type.Kind != operators.KindStruct {
			continue
		}
		member := columnWithID(field.Children, columns[i].Children, id)
		if member != nil {
			return member
		}
	}
	return nil
}

// equal reports whether two partitionings of one table divide rows alike.
func (p *Partitioning) equal(other *Partitioning) bool {
	return p.ID == other.ID && slices.EqualFunc(p.Fields, other.Fields, func(a, b PartitionField) bool {
		return a.Source == b.Source && a.Type.Equal(b.Type) && fmt.Sprint(a.Transform) == fmt.Sprint(b.Transform)
	})
}
