package mysql

import (
	"bufio"
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/wayang/wayang/internal/storage/formats/cell"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func TestALongMessageTakesSeveralPackets(t *testing.T) {
	for length, want := range map[int][]int{
		0: {0}, 5: {5}, maxPayload - 1: {maxPayload - 1}, maxPayload: {maxPayload, 0}, maxPayload + 7: {maxPayload, 7},
	} {
		var sent bytes.Buffer
		p := packets{out: bufio.NewWriter(&sent), sequence: 255}
		message := bytes.Repeat([]byte("abcdefg"), length/7+1)[:length]
		p.write(message)
		if err := p.out.Flush(); err != nil {
			t.Fatal(err)
		}
		var sizes []int
		var joined []byte
		for in, sequence := (cursor{rest: sent.Bytes()}), byte(255); len(in.rest) > 0; sequence++ {
			size := in.number(3)
			if got := byte(in.number(1)); got != sequence {
				t.Errorf("%d bytes: packet %d has the number %d", length, len(sizes), got)
			}
			sizes, joined = append(sizes, int(size)), append(joined, in.bytes(size)...)
		}
		if !slices.Equal(sizes, want) || !bytes.Equal(joined, message) {
			t.Errorf("%d bytes went as packets of %v", length, sizes)
		}
	}
}

func TestLengthsRoundTrip(t *testing.T) {
	for length, prefix := range map[int]string{
		0: "00", 250: "fa", 251: "fcfb00", 1<<16 - 1: "fcffff", 1 << 16: "fd000001", 1 << 24: "fe0000000100000000",
	} {
		encoded := appendLength(nil, length)
		in := cursor{rest: append(encoded, make([]byte, length)...)}
		if fmt.Sprintf("%x", encoded) != prefix || len(in.counted()) != length || in.short {
			t.Errorf("%d is written as %x", length, encoded)
		}
	}
	huge := cursor{rest: bytes.Repeat([]byte{0xfe}, 9)}
	if huge.counted() != nil || huge.err("test") == nil {
		t.Error("a length past the end of the message was taken")
	}
}

// The bytes are those that MySQL's protocol prescribes for its two kinds of row.
func TestRows(t *testing.T) {
	for _, test := range []struct {
		of                    operators.Type
		value, text, inBinary string
	}{
		{operators.Boolean, "true", "1", "01"},
		{operators.SmallInt, "-2", "-2", "feff"},
		{operators.Integer, "258", "258", "02010000"},
		{operators.BigInt, fmt.Sprint(math.MinInt64), "-9223372036854775808", "0000000000000080"},
		{operators.Real, "1.5", "1.5", "0000c03f"},
		{operators.Double, "-2", "-2", "00000000000000c0"},
		{operators.Decimal(4, 2), "4.5", "4.50", "04342e3530"},
		{operators.Bytes, `\x00ff`, "\x00\xff", "0200ff"},
		{operators.Date, "2010-10-17", "2010-10-17", "04da070a11"},
		{operators.Time, "24:00:00", "24:00:00", "0c000100000000000000000000"},
		{operators.TimestampTZ, "1969-12-31 23:59:58.000001Z", "1969-12-31 23:59:58.000001", "0bb1070c1f173b3a01000000"},
	} {
		value, err := operators.ParseValue(test.of, test.value)
		if err != nil {
			t.Fatal(err)
		}
		page := &vector.Batch{Columns: []*vector.Vector{vector.New(test.of), vector.New(test.of)}}
		page.AppendRow([]any{nil, value})
		writers := slices.Repeat([]cell.Writer{textWriter(test.of)}, 2)
		const before = "\x00\x00"
		if got := string(textRow([]byte(before), page, 0, writers)); got != fmt.Sprintf("%s\xfb%c%s", before, len(test.text), test.text) {
			t.Errorf("%s as text: %q", test.value, got)
		}
		if got := fmt.Sprintf("%x", binaryRow([]byte(before), page, 0, writers)); got != "0000"+"0004"+test.inBinary {
			t.Errorf("%s in binary: %s", test.value, got)
		}
	}
}

func TestOnlyTheYearsOfMySQLAreSent(t *testing.T) {
	for _, of := range []operators.Type{operators.Date, operators.Timestamp} {
		for text, sent := range map[string]bool{
			"0001-12-31 23:59:59 BC": false, "0001-01-01": true, "9999-12-31 23:59:59.999999": true, "10000-01-01": false,
		} {
			value, err := operators.ParseValue(of, text)
			if err != nil {
				t.Fatal(err)
			}
			page := &vector.Batch{Columns: []*vector.Vector{vector.New(of)}}
			page.AppendRow([]any{value})
			if err := checkTimes([]operators.Field{{Name: "d"}}, page); (err == nil) != sent {
				t.Errorf("%s %s: %v", of, text, err)
			}
		}
	}
}
