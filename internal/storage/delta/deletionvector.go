package delta

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"strings"

	"github.com/google/uuid"

	"github.com/wayang/wayang/internal/storage/lake"
	"github.com/wayang/wayang/internal/storage/lake/deletionvector"
	"github.com/wayang/wayang/internal/storage/place"
	"github.com/wayang/wayang/platforms/vector"
)

// deletionVector says where the positions of a file's deleted rows are.
type deletionVector struct {
	StorageType    string `json:"storageType"`
	PathOrInlineDv string `json:"pathOrInlineDv"`
	Offset         *int32 `json:"offset,omitempty"`
	SizeInBytes    int32  `json:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality"`
}

// The storage types.
const (
	storedByID   = "u"
	storedByPath = "p"
	storedInline = "i"
)

// id tells a vector from the others of its file. That of nil is empty.
func (d *deletionVector) id() string {
	if d == nil {
		return ""
	}
	return fmt.Sprintf("%s%s@%d", d.StorageType, d.PathOrInlineDv, d.offset())
}

func (d *deletionVector) offset() int64 {
	if d.Offset == nil {
		return 1 // after the byte that gives the file's version
	}
	return int64(*d.Offset)
}

func (t *table) deletesOf(file liveFile) *lake.PositionDeletes {
	d := file.DeletionVector
	mark := func(ctx context.Context, deleted vector.Bitmap, rows int64) error {
		if d.StorageType == storedInline {
			return file.place.Wrap(file.place.Path, d.markInline(deleted, rows))
		}
		p, err := t.locateVector(ctx, d)
		if err != nil {
			return err
		}
		stored, err := lake.OpenFile(ctx, p)
		if err != nil {
			return err
		}
		size := int64(d.SizeInBytes) + deletionvector.FrameBytes
		if d.SizeInBytes < 0 || d.offset() < 0 || d.offset()+size > stored.Size {
			return p.Wrap(p.Path, errors.New("the deletion vector is corrupt: it lies outside its file"))
		}
		contents, err := stored.Open(ctx)
		if err != nil {
			return p.Wrap(p.Path, err)
		}
		defer contents.Close()
		framed := make([]byte, size)
		if _, err := io.ReadFull(io.NewSectionReader(contents, d.offset(), size), framed); err != nil {
			return p.Wrap(p.Path, err)
		}
		return p.Wrap(p.Path, deletionvector.MarkFramed(framed, deleted, rows))
	}
	return &lake.PositionDeletes{Key: d.id(), Rows: d.Cardinality, Mark: mark}
}

func (d *deletionVector) markInline(deleted vector.Bitmap, rows int64) error {
	data, ok := decodeZ85(d.PathOrInlineDv)
	if !ok {
		return errors.New("its deletion vector is corrupt: it is not in Z85")
	}
	return deletionvector.Mark(data, deleted, rows)
}

// locateVector returns the file of a vector that is not inline.
func (t *table) locateVector(ctx context.Context, d *deletionVector) (place.Place, error) {
	const idLength = 20
	if d.StorageType == storedByPath {
		return t.locate(ctx, d.PathOrInlineDv)
	}
	start := max(len(d.PathOrInlineDv)-idLength, 0)
	decoded, _ := decodeZ85(d.PathOrInlineDv[start:])
	id, err := uuid.FromBytes(decoded)
	if err != nil || d.StorageType != storedByID {
		return place.Place{}, t.wrap(fmt.Errorf("the log is corrupt: it names the deletion vector %q", d.id()))
	}
	return t.root.At(path.Join(t.root.Path, d.PathOrInlineDv[:start], "deletion_vector_"+id.String()+".bin")), nil
}

// decodeZ85 decodes ZeroMQ's base 85, whose alphabet is not that of encoding/ascii85.
func decodeZ85(text string) (data []byte, ok bool) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	const groupLength = 5
	for ; len(text) >= groupLength; text = text[groupLength:] {
		var word uint64
		for i := range groupLength {
			digit := strings.IndexByte(alphabet, text[i])
			word = word*uint64(len(alphabet)) + uint64(digit)
			if digit < 0 || word > math.MaxUint32 {
				return nil, false
			}
		}
		data = binary.BigEndian.AppendUint32(data, uint32(word))
	}
	return data, text == ""
}
