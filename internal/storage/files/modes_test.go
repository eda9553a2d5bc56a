package files

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

func appending(partitionBy ...string) operators.WriteOptions {
	return operators.WriteOptions{Mode: operators.Append, PartitionBy: partitionBy}
}

func upsert(key []string, partitionBy ...string) operators.WriteOptions {
	return operators.WriteOptions{Mode: operators.Upsert, Key: key, PartitionBy: partitionBy}
}

func sortedRows(text string) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(text, "; ")), "; ")
}

// Random appends and upserts, with so little memory that rows and keys spill, are checked against a slice of rows.
func TestAppendsAndUpsertsMatchAModel(t *testing.T) {
	fields := []operators.Field{
		{Name: "id", Type: operators.BigInt}, {Name: "v", Type: operators.Text}, {Name: "k", Type: operators.Integer},
	}
	for _, format := range []string{"parquet", "csv", "jsonl"} {
		for _, layout := range []struct{ key, by []string }{
			{[]string{"id"}, nil}, {[]string{"id"}, []string{"k"}}, {[]string{"k", "ID"}, []string{"k"}},
		} {
			enter(t, nil)
			random := rand.New(rand.NewPCG(1, 2))
			keyOf := func(r row) string { return fmt.Sprint(r[0], " ", len(layout.key) == 2 && r[2] == int64(1)) }
			var model []row
			for step := range 6 {
				var rows []row
				keys := map[string]bool{}
				for _, id := range random.Perm(400)[:random.IntN(200)] {
					rows = append(rows, row{int64(id), fmt.Sprint("v", step), int64(random.IntN(2))})
					keys[keyOf(rows[len(rows)-1])] = true
				}
				out := output{system: &System{Memory: platforms.NewBudget(16 << 10)}, path: "t", fields: fields}
				out.options = appending(layout.by...)
				if step%3 != 1 {
					out.options = upsert(layout.key, layout.by...)
					model = slices.DeleteFunc(model, func(r row) bool { return keys[keyOf(r)] })
				}
				out.options.Format = format
				check(t, out.write(t.Context(), rows...))
				model = append(model, rows...)
				var want []string
				for _, r := range model {
					want = append(want, fmt.Sprintf("%d,%s,%d", r...))
				}
				wantText(t, sortedRows(mustRead(t, "t")), sortedRows(strings.Join(want, "; ")))
			}
		}
	}
}

func TestAnUpsertRewritesOnlyTheFilesWithItsKeys(t *testing.T) {
	enter(t, nil)
	out := output{path: "t", options: upsert([]string{"n"}, "k")}
	check(t, out.write(t.Context(), row{"a", int64(1)}, row{"b", int64(2)}, row{"b", int64(3)}, row{"c", int64(4)}))
	untouched, _ := filepath.Glob("t/k=c/*")
	check(t, out.write(t.Context(), row{"b", int64(1)}, row{"b", int64(2)}))
	wantText(t, mustRead(t, "t"), "3,b; 1,b; 2,b; 4,c")
	wantText(t, everything(t), "t/_wayang_commit t/k=b/part-00000.parquet t/k=c/part-00000.parquet")
	_, err := os.Stat(untouched[0])
	check(t, err)
}

func TestAnUpsertKeepsTheValuesOfOtherRowsInText(t *testing.T) {
	enter(t, tree{"t/theirs.csv": "id,code,price\n1,1.10,1.255\n2,7,2\n"})
	fields := []operators.Field{
		{Name: "price", Type: operators.Decimal(2, 1)}, {Name: "code", Type: operators.Text},
		{Name: "id", Type: operators.Decimal(3, 1)},
	}
	out := output{path: "t", options: upsert([]string{"id"}), fields: fields}
	out.options.Format = "csv"
	check(t, out.write(t.Context(), row{operators.Int128{Lo: 35}, "x", operators.Int128{Lo: 20}}))
	wantText(t, mustRead(t, "t"), "1.0,1.10,1.255; 2.0,x,3.500")

	const kept = `{"k":"2026-01-31T08:00:00.50Z","n":1}` + "\n"
	enter(t, tree{"t/theirs.jsonl": kept + `{"k":"2026-01-31T09:00:00Z","n":2}`})
	out = output{path: "t", options: upsert([]string{"n"})}
	out.options.Format = "jsonl"
	check(t, out.write(t.Context(), row{"soon", int64(2)}))
	wantText(t, mustRead(t, "t"), "2026-01-31T08:00:00.50Z,1; soon,2")
}

func TestAnUpsertDoesNotRoundTheNanosecondsOfOtherRows(t *testing.T) {
	enterCopy(t, "nanoseconds")
	fields := []operators.Field{keyAndNumber[1], {Name: "at", Type: operators.Timestamp}}
	out := output{path: "t", options: upsert([]string{"n"}), fields: fields}
	check(t, out.write(t.Context(), row{int64(3), int64(0)}))
	check(t, out.write(t.Context(), row{int64(1), int64(0)}))
	if got := mustRead(t, "t"); !strings.Contains(got, "2,1970-01-01 00:00:00.000001001") {
		t.Errorf("the rows are %s", got)
	}
}

func TestRowsTakeTheOrderAndTheTypesOfTheFolder(t *testing.T) {
	enter(t, nil)
	first := []operators.Field{{Name: "id", Type: operators.Integer}, {Name: "price", Type: operators.Decimal(5, 2)}}
	create := output{path: "t", options: appending(), fields: first}
	check(t, create.write(t.Context(), row{int64(1), operators.Int128{Lo: 150}}))
	later := output{path: "t", options: upsert([]string{"id"}), fields: []operators.Field{
		{Name: "PRICE", Type: operators.Double}, {Name: "id", Type: operators.BigInt},
	}}
	check(t, later.write(t.Context(), row{0.1, int64(1)}, row{nil, int64(2)}))
	wantText(t, fieldsText(mustOpen(t, new(System), "t")), "id INTEGER, price DECIMAL(5,2)")
	wantError(t, later.write(t.Context(), row{0.125, int64(1)}),
		"is DECIMAL(5,2), which cannot hold the DOUBLE 0.125")
	wantError(t, later.write(t.Context(), row{1.0, int64(1 << 40)}), "which cannot hold the BIGINT 1099511627776")
	wantText(t, mustRead(t, "t"), "1,0.10; 2,NULL")
}

func TestEveryTypeCanBeWrittenTwice(t *testing.T) {
	point := operators.Struct(operators.Field{Name: "x", Type: operators.Integer})
	for typ, value := range map[*operators.Type]operators.Value{
		&operators.Null: nil, &operators.Boolean: true, &operators.SmallInt: int64(1), &operators.Real: 0.5,
		&operators.Text: "007", &operators.Bytes: "\x01", &operators.Date: int64(1), &operators.Timestamp: int64(0),
		&operators.TimestampTZ: int64(1), &operators.Time: int64(1), &operators.Interval: operators.Span{Months: 1},
		new(operators.List(operators.Integer)): row{int64(1)}, &point: row{int64(1)},
		new(operators.Map(operators.Text, operators.Integer)): row{row{"a", int64(1)}},
	} {
		for _, format := range []string{"parquet", "csv", "tsv", "jsonl"} {
			enter(t, nil)
			out := output{path: "t", options: appending(), fields: []operators.Field{{Name: "v", Type: *typ}, keyAndNumber[1]}}
			out.options.Format = format
			check(t, out.write(t.Context(), row{value, int64(1)}, row{value, int64(2)}))
			want := mustRead(t, "t")
			out.options.Mode, out.options.Key = operators.Upsert, []string{"n"}
			err := out.write(t.Context(), row{value, int64(2)})
			if got := mustRead(t, "t"); err != nil || got != want {
				t.Errorf("%s in %s: got %s (%v), want %s", typ, format, got, err, want)
			}
		}
	}
}

func TestSubtypesOfTextJoinTheTextThatTheyWereWrittenAs(t *testing.T) {
	enter(t, nil)
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	fields := []operators.Field{{Name: "k", Type: operators.CIText}, {Name: "id", Type: operators.UUID}}
	out := output{path: "t", options: upsert([]string{"id"}, "k"), fields: fields}
	check(t, out.write(t.Context(), row{"01", id}))
	check(t, out.write(t.Context(), row{"02", id}))
	wantText(t, mustRead(t, "t"), id+",02")
}

func TestRowsThatDoNotFitTheFolderAreRefused(t *testing.T) {
	enter(t, nil)
	check(t, output{path: "t", options: appending("k")}.write(t.Context(), row{"a", int64(1)}))
	before := everything(t)
	k, n, byN := keyAndNumber[0], keyAndNumber[1], upsert([]string{"n"}, "k")
	m := operators.Field{Name: "m", Type: n.Type}
	asCSV := appending("k")
	asCSV.Format = "csv"
	for want, test := range map[string]struct {
		options operators.WriteOptions
		fields  []operators.Field
		rows    []row
	}{
		`t: the column "n" is BIGINT in the folder, but TEXT in the rows; ` +
			`the folder has (n BIGINT, k TEXT), and the rows have (k TEXT, n TEXT)`: {
			appending("k"), []operators.Field{k, {Name: "n", Type: operators.Text}}, []row{{"a", "1"}},
		},
		`"k" is TEXT in the folder, but BIGINT`: {
			byN, []operators.Field{{Name: "k", Type: n.Type}, n}, []row{{int64(1), int64(1)}},
		},
		`the rows lack the column "n"`:      {appending("k"), []operators.Field{k, m}, []row{{"a", nil}}},
		`the folder lacks the column "m"`:   {byN, []operators.Field{k, n, m}, []row{{"a", int64(1), nil}}},
		"the rows are written as csv":       {asCSV, nil, []row{{"a", int64(1)}}},
		"two rows have the same key, n = 2": {byN, nil, []row{{"a", int64(2)}, {"a", int64(1)}, {"b", int64(2)}}},
		`a row has NULL in "n"`:             {byN, nil, []row{{"a", nil}}},
	} {
		wantError(t, output{path: "t", options: test.options, fields: test.fields}.write(t.Context(), test.rows...), want)
		wantText(t, everything(t), before)
	}
}

func TestAFolderWithoutPartitionsIsCreatedEmptyAndReplacedWhole(t *testing.T) {
	enter(t, nil)
	grow := output{path: "t", options: appending()}
	check(t, grow.write(t.Context()))
	wantText(t, mustRead(t, "t"), "")
	for _, format := range []string{"", "parquet"} {
		check(t, grow.write(t.Context(), row{"a", int64(1)}))
		check(t, grow.write(t.Context()))
		replace := output{path: "t", options: operators.WriteOptions{Mode: operators.Replace, Format: format}}
		check(t, replace.write(t.Context(), row{"b", int64(2)}))
		wantText(t, mustRead(t, "t")+" in "+everything(t), "b,2 in t/_wayang_commit t/part-00000.parquet")
		check(t, replace.write(t.Context()))
		wantText(t, mustRead(t, "t"), "")
	}
}
