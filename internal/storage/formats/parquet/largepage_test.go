package parquet

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	reference "github.com/parquet-go/parquet-go"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// streamPages makes every page of over so many bytes a large one, until the returned function is called.
func streamPages(over int) (restore func()) {
	page, window := largePageBytes, windowBytes
	largePageBytes, windowBytes = over, over
	return func() { largePageBytes, windowBytes = page, window }
}

func readsAlikeWhenStreamed(t *testing.T, data []byte) {
	t.Helper()
	d := mustOpen(t, data)
	whole, err := readRows(d, everything(d))
	check(t, err)
	defer streamPages(100)()
	streamed, err := readRows(d, everything(d))
	check(t, err)
	if !reflect.DeepEqual(whole, streamed) {
		t.Error("the rows differ")
	}
	readsLazilyAs(t, d, whole)
}

func TestStreamedPagesOfDuckDB(t *testing.T) {
	const query = `SELECT i, i % 50 AS few, 'v' || i % 13 AS coded, if(i % 3 = 0, NULL, repeat('é', i % 50) || i) AS text,
		[i, NULL] AS list, i % 2 = 0 AS flag, md5(i::TEXT)::UUID AS uuid FROM range(6000) t(i)`
	dir := t.TempDir()
	for _, codec := range []string{"snappy", "zstd", "gzip", "uncompressed"} {
		duckdb(t, dir, fmt.Sprintf("COPY (%s) TO 't.parquet' (COMPRESSION %s)", query, codec))
		readsAlikeWhenStreamed(t, readFile(t, dir, "t.parquet"))
	}
}

// This writer has checksums, both versions of page, and a Snappy that refers across fragments.
func TestStreamedPagesOfParquetGo(t *testing.T) {
	type record struct {
		Text     *string `parquet:",plain,optional"`
		Distinct string  `parquet:",dict"`
		Repeats  string  `parquet:",dict"`
	}
	random, records := rand.New(rand.NewPCG(5, 6)), make([]record, 5000)
	for i := range records {
		records[i] = record{Distinct: fmt.Sprint("value ", i), Repeats: fmt.Sprint("value ", i%4000)}
		if i%4 > 0 {
			records[i].Text = new(strings.Repeat(fmt.Sprint(random.IntN(500), " "), 20))
		}
	}
	for _, version := range []int{1, 2} {
		var file bytes.Buffer
		check(t, reference.Write(&file, records, reference.DataPageVersion(version),
			reference.Compression(&reference.Snappy), reference.PageBufferSize(1<<20)))
		readsAlikeWhenStreamed(t, file.Bytes())

		damaged := file.Bytes()
		damaged[1000]++
		restore := streamPages(100)
		d := mustOpen(t, damaged)
		_, err := readRows(d, everything(d))
		restore()
		wantError(t, err, "checksum")
	}
}

func TestLongTextsComeInSmallBatchesFromSmallBuffers(t *testing.T) {
	const long, count = 256 << 10, 100
	type plain struct {
		Text string `parquet:",plain"`
	}
	type coded struct {
		Text string `parquet:",dict"`
	}
	// The short texts hide the long ones from any average.
	plains, codeds := make([]plain, 50_000), []coded{}
	for i := range count {
		text := fmt.Sprint(i, strings.Repeat("x", long))
		plains, codeds = append(plains, plain{text}), append(codeds, coded{text})
	}
	var plainFile, codedFile bytes.Buffer
	check(t, reference.Write(&plainFile, plains, reference.PageBufferSize(1<<30)))
	check(t, reference.Write(&codedFile, codeds, reference.PageBufferSize(1<<30)))
	for _, file := range [][]byte{plainFile.Bytes(), codedFile.Bytes()} {
		d, total := mustOpen(t, file), int64(0)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		check(t, scan(d, everything(d), func(batch *vector.Batch) error {
			size := batch.RangeSize(0, batch.Len)
			if size > 2*vector.BatchBytes {
				t.Errorf("a batch has %d bytes", size)
			}
			total += size
			return nil
		}))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; total < long*count || allocated > long*count/3 {
			t.Errorf("read %d bytes, and allocated %d", total, allocated)
		}
	}
}

func TestRowGroupsAreBoundedInBytes(t *testing.T) {
	rows := make([]row, columnBytes>>20+8)
	for i := range rows {
		rows[i] = row{strings.Repeat("x", 1<<20)}
	}
	d := mustOpen(t, mustEncode(t, []operators.Field{{Name: "x", Type: operators.Text}}, rows...))
	if groups := d.(*dataset).files[0].groups; len(groups) != 2 || groups[0].rows != columnBytes>>20 {
		t.Errorf("got %d row groups, the first with %d rows", len(groups), groups[0].rows)
	}
}
