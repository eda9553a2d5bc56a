package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	reference "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/storage/formats"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// scanLazily loads random columns of each batch, for random rows. It visits each with the position of its batch.
func scanLazily(
	d formats.Dataset, request platforms.ScanRequest, random *rand.Rand,
	visit func(column int, v *vector.Vector, position int64, rows []int32),
) error {
	ctx := context.Background()
	scanner, err := d.Scan(ctx, upTo(len(d.(*dataset).files)), request)
	if err != nil {
		return err
	}
	defer scanner.Close()
	for w := scanner.NewWorker().(*worker); ; {
		batch, _, err := w.NextLazy(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for column := range batch.Columns {
			var rows []int32
			oneIn := []int{1, 2, 8, 8, 500, math.MaxInt, math.MaxInt}[random.IntN(7)]
			for row := range batch.Len {
				if random.IntN(oneIn) == 0 {
					rows = append(rows, int32(row))
				}
			}
			if rows == nil {
				continue
			}
			v, err := w.Load(column, rows)
			if err != nil {
				return err
			}
			visit(column, v, w.Position(), rows)
		}
	}
}

// readsLazilyAs takes a dataset of one file.
func readsLazilyAs(t *testing.T, d formats.Dataset, want []row) {
	t.Helper()
	random := rand.New(rand.NewPCG(uint64(len(want)), 7))
	compare := func(column int, v *vector.Vector, position int64, rows []int32) {
		for _, row := range rows {
			got, wanted := v.Value(int(row)), want[position+int64(row)][column]
			if eval.Compare(v.Type, got, wanted) != 0 {
				t.Fatalf("column %d of row %d is %v, want %v", column, position+int64(row), got, wanted)
			}
		}
	}
	for range 3 {
		check(t, scanLazily(d, everything(d), random, compare))
	}
}

// summarizesAs checks whatever the footers claim against the rows.
func summarizesAs(t *testing.T, d formats.Dataset, rows []row) {
	t.Helper()
	for i, field := range d.Fields() {
		var least, greatest operators.Value
		var count int64
		for _, r := range rows {
			if r[i] == nil {
				continue
			}
			if count == 0 || eval.Compare(field.Type, r[i], least) < 0 {
				least = r[i]
			}
			if count == 0 || eval.Compare(field.Type, r[i], greatest) > 0 {
				greatest = r[i]
			}
			count++
		}
		got := d.(*dataset).Summarize(i)
		if got.Min != nil && got.Min != least || got.Max != nil && got.Max != greatest ||
			got.Count != nil && *got.Count != count {
			t.Errorf("%s: got %+v, want %d from %v to %v", field.Name, got, count, least, greatest)
		}
	}
}

func writtenBy(t *testing.T, data []byte, writer string) []byte {
	return withFooter(t, data, func(meta *format.FileMetaData) { meta.CreatedBy = writer })
}

func TestDuckDBGivesNoRangeWithNaN(t *testing.T) {
	dir := t.TempDir()
	duckdb(t, dir, "COPY (FROM (VALUES (1::DOUBLE, 1::FLOAT), ('nan', 'nan'), (2, 2))) TO 't.parquet'")
	readsAsDuckDB(t, readFile(t, dir, "t.parquet"))
}

func TestSummariesAreExactOrMissing(t *testing.T) {
	ints := column(t, operators.Integer, int64(-5), nil, int64(5))
	noStatistics := withFooter(t, ints, func(meta *format.FileMetaData) {
		meta.RowGroups[0].Columns[0].MetaData.Statistics = format.Statistics{}
	})
	nulls := column(t, operators.Integer, nil, nil)
	floats, texts := column(t, operators.Double, 1.0, 2.0), column(t, operators.Text, "a", "b")
	for _, test := range []struct {
		why   string
		files [][]byte
		want  string
	}{
		{"integers", [][]byte{ints, nulls, column(t, operators.BigInt, int64(9))}, "3 -5 9"},
		{"no values", [][]byte{nulls}, "0 <nil> <nil>"},
		{"a file without statistics", [][]byte{ints, noStatistics}, "<nil> <nil> <nil>"},
		{"our floats", [][]byte{floats}, "2 1 2"},
		{"our floats with a NaN", [][]byte{floats, column(t, operators.Double, 3.0, math.NaN())}, "<nil> <nil> <nil>"},
		{"a NaN may be the greatest", [][]byte{writtenBy(t, floats, "DuckDB version v1.1.3")}, "2 1 <nil>"},
		{"zero has two signs", [][]byte{column(t, operators.Double, 0.0, 2.0)}, "2 <nil> 2"},
		{"our texts", [][]byte{texts}, "2 a b"},
		{"texts may be cut short", [][]byte{writtenBy(t, texts, "another")}, "2 <nil> <nil>"},
	} {
		summary := mustOpen(t, test.files...).(*dataset).Summarize(0)
		var count any
		if summary.Count != nil {
			count = *summary.Count
		}
		if got := fmt.Sprintf("%v %v %v", count, summary.Min, summary.Max); got != test.want {
			t.Errorf("%s: got %s, want %s", test.why, got, test.want)
		}
	}
}

type indexed struct {
	Sorted    int64
	Scattered int32
	Name      *string `parquet:",optional"`
}

const indexedRows = 40_000

// indexedFile has four row groups, with page indexes and Bloom filters.
func indexedFile(t *testing.T) []byte {
	records := make([]indexed, indexedRows)
	for i := range records {
		records[i] = indexed{Sorted: int64(i), Scattered: int32(i * 7919 % indexedRows)}
		if i%5000 > 2000 {
			records[i].Name = new(fmt.Sprint(records[i].Scattered))
		}
	}
	var file bytes.Buffer
	check(t, reference.Write(&file, records, reference.PageBufferSize(4000), reference.MaxRowsPerRowGroup(10_000),
		reference.BloomFilters(reference.SplitBlockFilter(20, "Scattered"), reference.SplitBlockFilter(20, "Name"))))
	return file.Bytes()
}

func TestIndexesSkipOnlyRowsThatCannotMatch(t *testing.T) {
	d := mustOpen(t, indexedFile(t))
	all, err := readRows(d, everything(d))
	check(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 60 {
		wanted := all[random.IntN(8)*5000+2001+random.IntN(2999)]
		field, request := i%3, everything(d)
		request.Bounds = []platforms.Bound{{Field: field, Min: wanted[field], Max: wanted[field]}}
		if other := all[indexedRows-1][field]; i%2 == 0 {
			values := []operators.Value{wanted[field], other}
			slices.SortFunc(values, func(a, b operators.Value) int { return eval.Compare(d.Fields()[field].Type, a, b) })
			request.Bounds[0] = platforms.Bound{Field: field, Min: values[0], Max: values[1], Values: values}
		}
		rows, err := readRows(d, request)
		check(t, err)
		found := false
		for _, r := range rows {
			found = found || reflect.DeepEqual(r, wanted)
		}
		if most := []int{1000, 10_000, 10_000}[field] * (2 - i%2); !found || len(rows) > most {
			t.Fatalf("looking for %v in field %d: found is %v, among %d rows", wanted, field, found, len(rows))
		}
	}
}

func TestATopNReadsLittleButItsBestRows(t *testing.T) {
	d := mustOpen(t, indexedFile(t))
	var cutoff operators.Value
	request := everything(d)
	request.Top = &platforms.Top{Descending: true, NullsFirst: true, Cutoff: func() operators.Value { return cutoff }}
	rows := 0
	check(t, scan(d, request, func(batch *vector.Batch) error {
		last := batch.Columns[0].Ints[batch.Len-1]
		if cutoff == nil || last > cutoff.(int64) {
			cutoff = last
		}
		rows += batch.Len
		return nil
	}))
	if cutoff != int64(indexedRows-1) || rows > tailRows {
		t.Errorf("found %v in %d rows", cutoff, rows)
	}
}

func TestUnwantedMembersAreNotRead(t *testing.T) {
	pair := operators.Struct(
		operators.Field{Name: "a", Type: operators.BigInt}, operators.Field{Name: "b", Type: operators.Text})
	list := operators.List(pair)
	d := mustOpen(t, column(t, list, row{row{int64(1), "x"}, nil}, nil, row{}))
	members := platforms.Members{list.Members()[0].Name: {"b": nil}}
	got, err := readRows(d, platforms.ScanRequest{Fields: []int{0}, Members: map[int]platforms.Members{0: members}})
	check(t, err)
	if want := []row{{row{row{nil, "x"}, nil}}, {nil}, {row{}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
