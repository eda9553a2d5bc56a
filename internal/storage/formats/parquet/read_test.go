package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/internal/testing/shared"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// withFooter returns a file whose footer has been edited.
func withFooter(t *testing.T, data []byte, edit func(*format.FileMetaData)) []byte {
	t.Helper()
	start := len(data) - trailerBytes - int(binary.LittleEndian.Uint32(data[len(data)-trailerBytes:]))
	meta, _, err := new(format.FooterDecoder).Decode(data[start:])
	check(t, err)
	edit(meta)
	return appendFooter(t, data[:start], meta)
}

func appendFooter(t *testing.T, data []byte, meta *format.FileMetaData) []byte {
	t.Helper()
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), meta)
	check(t, err)
	return slices.Concat(data, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

func TestBoundsSkipOnlyRowGroupsThatCannotMatch(t *testing.T) {
	nan := math.NaN()
	ints, texts := column(t, operators.Integer, int64(-5), int64(5)), column(t, operators.Text, "a", "é")
	floats := writtenBy(t, column(t, operators.Double, 1.0, 2.0), "another")
	unordered := func(meta *format.FileMetaData) { meta.ColumnOrders = nil }
	legacy := func(meta *format.FileMetaData) {
		stats := &meta.RowGroups[0].Columns[0].MetaData.Statistics
		*stats = format.Statistics{Min: stats.MinValue, Max: stats.MaxValue}
	}
	unsigned := withFooter(t, ints, func(meta *format.FileMetaData) {
		legacy(meta)
		meta.Schema[1].LogicalType.Value = &format.IntType{BitWidth: 32}
	})
	nanMax := withFooter(t, floats, func(meta *format.FileMetaData) {
		stats := &meta.RowGroups[0].Columns[0].MetaData.Statistics
		stats.MaxValue = binary.LittleEndian.AppendUint64(nil, math.Float64bits(nan))
	})
	tests := []struct {
		why      string
		file     []byte
		min, max operators.Value
		read     bool
	}{
		{"below the range", ints, nil, int64(-6), false},
		{"at its start", ints, nil, int64(-5), true},
		{"at its end", ints, int64(5), nil, true},
		{"above it", ints, int64(6), nil, false},
		{"only NULLs", column(t, operators.Integer, nil, nil), nil, nil, false},
		{"booleans", column(t, operators.Boolean, false), true, true, false},
		{"wide decimals", column(t, operators.Decimal(30, 0), scalar.Widen(-1)), scalar.Widen(0), nil, false},
		{"text by bytes", texts, "z", nil, true},
		{"text past the range", texts, "ü", nil, false},
		{"empty text", column(t, operators.Text, ""), "a", nil, false},
		{"text in no declared order", withFooter(t, texts, unordered), "ü", nil, true},
		{"text with legacy statistics", withFooter(t, texts, legacy), "ü", nil, true},
		{"integers with legacy statistics", withFooter(t, ints, legacy), int64(6), nil, false},
		{"unsigned with legacy statistics", unsigned, nil, int64(1), true},
		{"a NaN may be above the range", floats, 3.0, nil, true},
		{"a NaN is sought", floats, nan, nan, true},
		{"a NaN would not pass", floats, 3.0, 4.0, false},
		{"a NaN in the statistics", nanMax, nil, 0.5, true},
		{"the other zero", column(t, operators.Double, 0.0), nil, math.Copysign(0, -1), true},
	}
	for _, test := range tests {
		read := countOf(t, mustOpen(t, test.file), platforms.Bound{Min: test.min, Max: test.max}) > 0
		if read != test.read {
			t.Errorf("%s: read is %v", test.why, read)
		}
	}
	cents := mustOpen(t, ints, column(t, operators.Decimal(4, 2), scalar.Widen(1)))
	if got := countOf(t, cents, platforms.Bound{Min: scalar.Widen(400)}); got != 2 {
		t.Errorf("a bound on a widened column leaves %d rows, want 2", got)
	}
}

func TestFilesAreMatchedByName(t *testing.T) {
	field := func(name string, typ operators.Type) operators.Field {
		return operators.Field{Name: name, Type: typ, NotNull: name == "id" || name == "ID"}
	}
	d := mustOpen(t,
		mustEncode(t, []operators.Field{
			field("id", operators.Integer), field("price", operators.Integer), field("at", operators.Date),
			field("s", operators.Struct(field("a", operators.SmallInt))), field("tags", operators.Null),
		}, row{int64(1), int64(7), int64(1), row{int64(2)}, nil}),
		mustEncode(t, []operators.Field{
			field("tags", operators.List(operators.Text)), field("at", operators.Timestamp),
			field("ID", operators.BigInt),
			field("s", operators.Struct(field("b", operators.Text), field("a", operators.Double))),
			field("price", operators.Decimal(4, 2)), field("extra", operators.Text),
		}, row{row{"t"}, int64(5), int64(2), row{"x", 0.5}, scalar.Widen(150), "e"}))
	var types []string
	for _, f := range d.Fields() {
		types = append(types, fmt.Sprint(f.Name, " ", f.Type, " ", f.NotNull))
	}
	wantTypes := "id BIGINT true; price DECIMAL(12,2) false; at TIMESTAMP false; s STRUCT(a DOUBLE, b TEXT) false; " +
		"tags TEXT[] false; extra TEXT false"
	if got := strings.Join(types, "; "); got != wantTypes {
		t.Errorf("got %s\nwant %s", got, wantTypes)
	}
	rows, err := readRows(d, everything(d))
	check(t, err)
	want := []row{
		{int64(1), scalar.Widen(700), int64(scalar.MicrosPerDay), row{2.0, nil}, nil, nil},
		{int64(2), scalar.Widen(150), int64(5), row{0.5, "x"}, row{"t"}, "e"},
	}
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("got %v\nwant %v", rows, want)
	}
}

func TestTypesThatNoTypeHoldsExactlyConflict(t *testing.T) {
	for _, pair := range [][2]operators.Type{
		{operators.Integer, operators.Text}, {operators.Decimal(20, 2), operators.Double},
		{operators.Timestamp, operators.TimestampTZ}, {operators.Decimal(38, 0), operators.Decimal(38, 2)},
		{operators.List(operators.BigInt), operators.List(operators.Text)},
	} {
		// The footers must not show that a column has no values, since that takes any type.
		withValues := func(typ operators.Type) []byte {
			return withFooter(t, column(t, typ, nil), func(meta *format.FileMetaData) {
				meta.RowGroups[0].Columns[0].MetaData.Statistics.NullCount = 0
			})
		}
		_, err := open(t.Context(), filesOf(withValues(pair[0]), withValues(pair[1])), operators.ReadOptions{})
		wantError(t, err, fmt.Sprintf(`1.parquet: column "x" is %s, but %s in 0.parquet`, pair[1], pair[0]))
	}
}

func TestOptions(t *testing.T) {
	read := func(data []byte, options operators.ReadOptions) ([]row, error) {
		d, err := open(t.Context(), filesOf(data), options)
		if err != nil {
			return nil, err
		}
		return readRows(d, everything(d))
	}
	as := func(name string, typ operators.Type) operators.ReadOptions {
		return operators.ReadOptions{Types: map[string]operators.Type{name: typ}}
	}
	rows, err := read(column(t, operators.Integer, int64(3)), as("X", operators.Decimal(12, 1)))
	if err != nil || rows[0][0] != scalar.Widen(30) {
		t.Errorf("got %v, %v", rows, err)
	}
	_, err = read(column(t, operators.Bytes, "\xff"), as("x", operators.Text))
	wantError(t, err, `0.parquet: column "x"`, "not UTF-8")
	latin := withFooter(t, column(t, operators.Bytes, "\xff"), func(meta *format.FileMetaData) {
		meta.Schema[1].LogicalType.Value = &format.StringType{}
	})
	if rows, err = read(latin, as("x", operators.Bytes)); err != nil || rows[0][0] != "\xff" {
		t.Errorf("got %v, %v", rows, err)
	}
	_, err = read(column(t, operators.BigInt), as("x", operators.Integer))
	wantError(t, err, "can only widen")
	_, err = read(column(t, operators.BigInt), as("y", operators.Integer))
	wantError(t, err, `did you mean "x"`)
	_, err = read(column(t, operators.BigInt), operators.ReadOptions{Separator: ";"})
	wantError(t, err, "separator does not apply")
}

func TestAnUnsupportedColumnBlocksOnlyItself(t *testing.T) {
	d := mustOpen(t, withFooter(t, orders(t, 3), func(meta *format.FileMetaData) {
		meta.Schema[3].LogicalType.Value = &format.DecimalType{Precision: 50}
	}))
	_, err := readRows(d, everything(d))
	wantError(t, err, `column "price" has the type DECIMAL(50,0)`)
	if rows, err := readRows(d, platforms.ScanRequest{Fields: []int{0}}); err != nil || len(rows) != 3 {
		t.Errorf("got %v, %v", rows, err)
	}
	_, err = d.Statistics(t.Context())
	check(t, err)
}

func TestReadsAreFew(t *testing.T) {
	m := &memory{data: orders(t, groupRows+10)}
	file := m.file("remote")
	file.Remote = true
	d, err := open(t.Context(), []formats.File{file}, operators.ReadOptions{})
	check(t, err)
	if rows := countOf(t, d); rows != groupRows+10 || m.reads.Swap(0) != 1 {
		t.Errorf("counted %d rows, or read more than the footer", rows)
	}
	request := platforms.ScanRequest{Fields: []int{4, 1, 3, 4}}
	m.bytes.Store(0)
	got, err := readRows(d, request)
	check(t, err)
	if reads, size := m.reads.Load(), m.bytes.Load(); reads > 3 || size > int64(len(m.data)/4) {
		t.Errorf("%d reads of %d bytes, for three small columns of two row groups", reads, size)
	}
	want, err := readRows(mustOpen(t, m.data), request)
	check(t, err)
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Error("remote and local reads differ")
	}
}

func TestBatchesAllocateNothingAndKeepDictionaries(t *testing.T) {
	d := mustOpen(t, orders(t, groupRows))
	scanner, err := d.Scan(t.Context(), []int{0}, everything(d))
	check(t, err)
	defer scanner.Close()
	worker := scanner.NewWorker()
	var batch *vector.Batch
	allocations := testing.AllocsPerRun(50, func() { batch, _, err = worker.Next(t.Context()) })
	check(t, err)
	if allocations > 0 || batch.Columns[4].Layout != vector.Dictionary {
		t.Errorf("%v allocations for a batch; status has the layout %d", allocations, batch.Columns[4].Layout)
	}
}

func TestStatistics(t *testing.T) {
	const rows = 2 * groupRows
	stats, err := mustOpen(t, orders(t, rows)).Statistics(t.Context())
	check(t, err)
	if id := stats.Columns[0]; stats.Rows != rows || !stats.Exact || id.Min != int64(0) || id.Max != int64(rows-1) {
		t.Errorf("got %+v", stats)
	}
	for what, pair := range map[string][2]float64{
		"distinct ids": {stats.Columns[0].Distinct, rows}, "distinct customers": {stats.Columns[1].Distinct, 20_000},
		"distinct days": {stats.Columns[3].Distinct, 1000}, "distinct statuses": {stats.Columns[4].Distinct, 3},
		"width of status": {stats.Columns[4].Width, 4}, "NULL weights": {stats.Columns[6].NullFraction, 0.25},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.05 {
			t.Errorf("%s: got %v, want %v", what, pair[0], pair[1])
		}
	}
}

func TestWhatIsNotParquetIsNamed(t *testing.T) {
	whole := orders(t, 10)
	flipped := bytes.Clone(whole)
	flipped[40] ^= 1
	for want, data := range map[string][]byte{
		"only 0 bytes": nil, "not a Parquet file": []byte("id,name\n1,Ada\n2,Lin\n"), "cut short": whole[:len(whole)/2],
		"encrypted": append(bytes.Clone(whole[:len(whole)-4]), encryptedMagic...), "checksum": flipped,
	} {
		wantError(t, readThrough(t, data), "0.parquet: ", want)
	}
}

func readThrough(t testing.TB, data []byte) error {
	d, err := open(t.Context(), filesOf(data), operators.ReadOptions{})
	if err != nil {
		return err
	}
	if _, err := d.Statistics(t.Context()); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(uint64(len(data)), 1))
	lazyErr := scanLazily(d, everything(d), random, func(_ int, v *vector.Vector, _ int64, _ []int32) {
		for i := range v.Len {
			v.Value(i)
		}
	})
	return cmp.Or(lazyErr, scan(d, everything(d), func(batch *vector.Batch) error {
		for i := range batch.Len {
			batch.Row(i) // panics unless the vectors are well formed
		}
		return nil
	}))
}

func TestDamagedFilesGiveErrorsThatNameThem(t *testing.T) {
	files := [][]byte{orders(t, 20)}
	t.Run("add the files of other writers", func(t *testing.T) {
		for _, path := range shared.Glob(t, "parquet-testing/*.parquet") {
			if data := readFile(t, path); len(data) < 20_000 {
				files = append(files, data)
			}
		}
	})
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 4000 {
		data := bytes.Clone(files[i%len(files)])
		for range 1 + random.IntN(3) {
			data[random.IntN(len(data))] = byte(random.IntN(256))
		}
		err := readThrough(t, data)
		if err != nil && (!strings.HasPrefix(err.Error(), "0.parquet: ") || strings.Contains(err.Error(), "panic") ||
			errors.Is(err, io.EOF)) {
			t.Fatalf("damage %d: %v", i, err)
		}
	}
}
