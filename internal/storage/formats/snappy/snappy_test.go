package snappy

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/klauspost/compress/snappy"
)

// randomBlock has every kind of element, with offsets and lengths around the limits of the assembly's cases.
func randomBlock(random *rand.Rand) []byte {
	var elements []byte
	size := 0
	for range 1 + random.IntN(200) {
		kind, length := random.IntN(4), 1+random.IntN(64)
		offset := 1 + random.IntN(max(min(size, []int{3, 20, 70, 2047}[random.IntN(4)]), 1))
		switch {
		case kind == literal || size == 0:
			if length <= longLiteral {
				elements = append(elements, byte(length-1)<<2)
			} else {
				elements = append(elements, longLiteral<<2, byte(length-1))
			}
			for range length {
				elements = append(elements, byte(random.Uint32()))
			}
		case kind == copy1:
			length = 4 + length%8
			elements = append(elements, byte(offset>>8<<5|(length-4)<<2|copy1), byte(offset))
		case kind == copy2:
			elements = binary.LittleEndian.AppendUint16(append(elements, byte(length-1)<<2|copy2), uint16(offset))
		default:
			elements = binary.LittleEndian.AppendUint32(append(elements, byte(length-1)<<2|copy4), uint32(offset))
		}
		size += length
	}
	return append(binary.AppendUvarint(nil, uint64(size)), elements...)
}

func TestBlocksDecodeAsInTheLibrary(t *testing.T) {
	available := useAVX2
	defer func() { useAVX2 = available }()
	random, guard := rand.New(rand.NewPCG(1, 2)), bytes.Repeat([]byte{0xaa}, 128)
	for i := range 20_000 {
		block := randomBlock(random)
		size, header := binary.Uvarint(block)
		if i%2 == 1 {
			block[header+random.IntN(len(block)-header)] = byte(random.Uint32())
		}
		want, wantErr := snappy.DecodeStrict(nil, block)
		useAVX2 = available && i%8 > 1
		buffer := bytes.Repeat(guard[:1], int(size)+2*len(guard))
		got := buffer[len(guard):][:size]
		end, rest := DecodeElements(got, 0, block[header:])
		whole := end == len(got) && len(rest) == 0
		if whole != (wantErr == nil) || whole && !bytes.Equal(got, want) {
			t.Fatalf("block %d: decoded %d of %d bytes; the library's error is %v", i, end, size, wantErr)
		}
		if !bytes.HasPrefix(buffer, guard) || !bytes.HasSuffix(buffer, guard) {
			t.Fatalf("block %d: wrote outside its buffer", i)
		}
		if err := Decode(got, block); (err == nil) != whole {
			t.Fatalf("block %d: got the error %v", i, err)
		}
	}
}
