package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/storage/formats"
)

// joinBytes is how much is copied at once. On a remote store, each read is a request.
const joinBytes = 8 << 20

// Joiner makes one file of several that have one schema, without decoding their pages.
type Joiner struct {
	w      io.Writer
	offset int64
	footer *format.FileMetaData
	buffer []byte
}

// NewJoiner returns a joiner that writes to w.
func NewJoiner(w io.Writer) *Joiner { return &Joiner{w: w, buffer: make([]byte, joinBytes)} }

// Append adds a file's rows, and returns how many they are.
func (j *Joiner) Append(ctx context.Context, source formats.File) (int64, error) {
	footer, end, err := decodeFooter(ctx, source)
	if err != nil {
		return 0, err
	}
	file, err := source.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	groups, rows, start := footer.RowGroups, footer.NumRows, int64(len(magic))
	if j.footer == nil {
		j.footer, start = footer, 0
		footer.RowGroups, footer.NumRows = []format.RowGroup{}, 0
	}
	for _, group := range groups {
		moveGroup(&group, j.offset-start)
		group.Ordinal = int16(len(j.footer.RowGroups))
		j.footer.RowGroups = append(j.footer.RowGroups, group)
	}
	j.footer.NumRows += rows
	copied, err := io.CopyBuffer(j.w, io.NewSectionReader(file, start, end-start), j.buffer)
	j.offset += copied
	if err == nil && copied < end-start {
		err = io.ErrUnexpectedEOF
	}
	return rows, err
}

// CountRows returns how many rows a file's footer says that it has.
func CountRows(ctx context.Context, source formats.File) (int64, error) {
	footer, _, err := decodeFooter(ctx, source)
	if err != nil {
		return 0, err
	}
	return footer.NumRows, nil
}

// decodeFooter also returns the offset at which the footer starts.
func decodeFooter(ctx context.Context, source formats.File) (*format.FileMetaData, int64, error) {
	encoded, err := footerBytes(ctx, source)
	if err != nil {
		return nil, 0, err
	}
	footer := new(format.FileMetaData)
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), encoded, footer); err != nil {
		return nil, 0, corrupt("%w", err)
	}
	return footer, source.Size - trailerBytes - int64(len(encoded)), nil
}

// moveGroup adjusts a row group's offsets. It forgets the page indexes, which hold offsets of their own.
func moveGroup(group *format.RowGroup, by int64) {
	offsets := []*int64{&group.FileOffset}
	for i, chunk := range group.Columns {
		group.Columns[i] = format.ColumnChunk{MetaData: chunk.MetaData}
		meta := &group.Columns[i].MetaData
		offsets = append(offsets,
			&meta.DataPageOffset, &meta.DictionaryPageOffset, &meta.IndexPageOffset, &meta.BloomFilterOffset)
	}
	for _, offset := range offsets {
		if *offset != 0 {
			*offset += by
		}
	}
}

// Close ends the file, and leaves the underlying writer open.
func (j *Joiner) Close() error {
	if j.footer == nil {
		return errors.New("there is no Parquet file to join")
	}
	return writeFooter(j.w, j.footer)
}

func writeFooter(w io.Writer, footer *format.FileMetaData) error {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), footer)
	if err == nil {
		_, err = w.Write(append(binary.LittleEndian.AppendUint32(encoded, uint32(len(encoded))), magic...))
	}
	return err
}
