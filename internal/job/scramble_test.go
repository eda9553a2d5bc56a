package job_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/job/scramble"
	"github.com/wayang/wayang/internal/testing/storetest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/stores/s3"
)

// The positions of some columns of salesSQL.
const regionField, amountField = 2, 4

func TestScrambleKeepsOutliersAndRareValuesWhole(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", salesSQL(1, 20_000))
	k.create("sales", wayang.ScrambleOptions{})
	s := k.fresh("sales")
	if highest := s.Columns[amountField].Max.(float64); highest > 5000 || s.WholeRows > 400 {
		t.Errorf("the rest reaches %g, with %d rows whole", highest, s.WholeRows)
	}
	regions := slices.IndexFunc(s.Domains, func(d sample.Domain) bool { return slices.Equal(d.Fields, []int{regionField}) })
	if got := fmt.Sprint(s.Domains[regions].Rows); got != "[[r0] [r1] [<nil>]]" {
		t.Errorf("the regions of the rest are %s", got)
	}
	if names := k.tableNames(); !slices.Equal(names, []string{"sales"}) {
		t.Errorf("the tables are %q", names)
	}
}

func TestScrambleDrawsEqualRowsIndependently(t *testing.T) {
	const rows = 120_000
	k := newKeeper(t)
	k.write("ones.parquet", fmt.Sprintf("SELECT 1 AS one FROM generate_series(1, %d)", rows))
	k.create("ones", wayang.ScrambleOptions{Share: 1})
	s := k.fresh("ones")
	if s.RowsIn(len(s.Blocks)) != rows {
		t.Errorf("a whole copy has %d rows", s.RowsIn(len(s.Blocks)))
	}
	for _, halvings := range []int{1, 4, 8} {
		got, want := float64(s.RowsIn(len(s.Blocks)-4*halvings)), float64(rows)/math.Exp2(float64(halvings))
		if math.Abs(got-want) > 4*math.Sqrt(want) {
			t.Errorf("%g rows are where %g should be", got, want)
		}
	}
	inReplicate, chiSquared := map[operators.Value]float64{}, 0.0
	for _, row := range s.read(0, len(s.Blocks)) {
		inReplicate[row[1]]++
	}
	for _, count := range inReplicate {
		excess := count - rows/sample.Replicates
		chiSquared += excess * excess / (rows / sample.Replicates)
	}
	if len(inReplicate) != sample.Replicates || chiSquared < 75 || chiSquared > 195 {
		t.Errorf("%d replicates spread with a chi-squared of %g", len(inReplicate), chiSquared)
	}
}

func TestPeriodicValuesAreNoOutliers(t *testing.T) {
	k := newKeeper(t)
	k.write("cycles.parquet", "SELECT n % 2 AS a, n % 3 AS b FROM generate_series(1, 300000) t(n)")
	if made := k.create("cycles", wayang.ScrambleOptions{Share: 0.01}); made.WholeRows > 0 {
		t.Errorf("%d rows are whole", made.WholeRows)
	}
}

func TestSeedChoosesTheScramble(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", salesSQL(1, 3000))
	var contents [3][]string
	for i, seed := range []int64{7, 7, 8} {
		k.create("sales", wayang.ScrambleOptions{Seed: seed})
		contents[i] = k.fresh("sales").contents()
	}
	if !slices.Equal(contents[0], contents[1]) || slices.Equal(contents[0], contents[2]) {
		t.Error("the rows do not follow the seed")
	}
	if items := k.shelved(); len(items) != 2 {
		t.Errorf("a manifest and a part should be left, not %q", items)
	}
}

func (k *keeper) shelved() []string {
	items, err := filepath.Glob(k.path(scramble.DefaultFolder + "/*"))
	k.must(err)
	return items
}

func TestStratifiedScrambleKeepsSmallStrataWhole(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", `SELECT n, CASE WHEN n > 15000 THEN n END AS shop, n < 0 AS odd FROM generate_series(1, 20000) t(n)`)
	k.create("sales", wayang.ScrambleOptions{Stratify: []string{"SHOP", "odd"}, Share: 0.1})
	if s := k.fresh("sales"); s.WholeRows != 5000 || s.Kind != sample.Stratified {
		t.Errorf("%d rows of a %s scramble are whole", s.WholeRows, s.Kind)
	}
}

// placesOfKeys returns the replicate of each key in the first blocks, and fails if a key has two.
func (k *keeper) placesOfKeys(s drawn, field int) map[operators.Value]operators.Value {
	places := map[operators.Value]operators.Value{}
	for _, row := range s.read(0, len(s.Blocks)-3) {
		if other, seen := places[row[field]]; seen && row[field] != nil && other != row[len(row)-1] {
			k.Fatalf("the key %v is in two replicates", row[field])
		}
		places[row[field]] = row[len(row)-1]
	}
	delete(places, nil)
	return places
}

func TestHashedScramblesAgreeOnKeys(t *testing.T) {
	for _, key := range []string{"n", "n - 500", "n * 4294967296", "'k' || n"} {
		k := newKeeper(t)
		k.write("baskets.parquet", "SELECT "+key+" AS id FROM generate_series(1, 1000) t(n)")
		k.write("items.parquet", "SELECT CASE WHEN i < 4 THEN id END AS basket FROM baskets, generate_series(1, 4) t(i)")
		k.create("baskets", wayang.ScrambleOptions{Hash: []string{"id"}})
		k.create("items", wayang.ScrambleOptions{Hash: []string{"basket"}})
		baskets, items := k.fresh("baskets"), k.fresh("items")
		ofBaskets, ofItems := k.placesOfKeys(baskets, 0), k.placesOfKeys(items, 0)
		if fmt.Sprint(ofBaskets) != fmt.Sprint(ofItems) || len(ofItems) < 240 || len(ofItems) > 355 {
			t.Errorf("by %s, the tables have %d and %d keys, or other ones", key, len(ofBaskets), len(ofItems))
		}
		if baskets.Hashing != items.Hashing || items.UnitRows != 3 || items.WholeRows != 0 {
			t.Errorf("by %s, got %q and %q with %d rows to a key", key, baskets.Hashing, items.Hashing, items.UnitRows)
		}
	}
}

func TestScrambleRefusals(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", salesSQL(1, 10))
	k.wc.AddView("recent", "SELECT * FROM sales")
	for _, c := range []struct {
		table   string
		options wayang.ScrambleOptions
		want    string
	}{
		{"sale", wayang.ScrambleOptions{}, `did you mean "sales"`},
		{"recent", wayang.ScrambleOptions{}, "it is a view"},
		{"sales", wayang.ScrambleOptions{Hash: []string{"baskets"}}, `did you mean "basket"`},
		{"sales", wayang.ScrambleOptions{Hash: []string{"amount"}}, "which is DOUBLE"},
		{"sales", wayang.ScrambleOptions{Hash: []string{"id"}, Stratify: []string{"day"}}, "either"},
		{"sales", wayang.ScrambleOptions{Share: math.NaN()}, "share"},
	} {
		_, err := k.wc.CreateScramble(t.Context(), c.table, c.options)
		k.mustFail(err, c.want)
	}
	k.mustFail(k.append("sales"), "it has no scramble")
}

func TestScrambleOfAChangedFileIsNotUsed(t *testing.T) {
	k := newKeeper(t)
	k.writeText("log.csv", "id,kind\n1,a\n2,b\n")
	k.create("log", wayang.ScrambleOptions{Share: 1})
	before, err := os.Stat(k.path("log.csv"))
	k.must(err)

	k.writeText("log.csv", "id,kind\n1,a\n2,b\n")
	k.fresh("log")
	k.writeText("log.csv", "id,kind\n1,a\n3,b\n")
	k.must(os.Chtimes(k.path("log.csv"), before.ModTime(), before.ModTime()))
	k.stale("log", "the file log.csv has changed")
	k.mustFail(k.append("log"), "has to be created again")

	k.writeText("log.csv", "id,kind\n1,a\n2,b\n9,c\n")
	k.stale("log", "has changed")
	k.must(k.append("log"))
	if got := k.fresh("log").contents(); len(got) != 3 {
		t.Errorf("got %q", got)
	}
	k.writeText("log.csv", "id,sort\n1,a\n2,b\n9,c\n")
	k.mustFail(k.append("log"), "columns have changed")
}

func TestScrambleOfAGuessedTypeThatWidens(t *testing.T) {
	k := newKeeper(t)
	k.writeText("wide.csv", "amount\n"+strings.Repeat("1\n", 30_000)+"1.5\n")
	options := wayang.ReadOptions{SampleRows: 10}
	k.wc.AddFiles("wide", k.path("wide.csv"), options)
	k.create("wide", wayang.ScrambleOptions{})
	listed, err := k.wc.Scrambles(t.Context(), "wide")
	if err != nil || len(listed) != 1 || listed[0].Stale != "" {
		t.Errorf("got %+v, %v", listed, err)
	}
	var notice wayang.Sampling
	k.wc = k.wc.With(wayang.WithSampling(func(s wayang.Sampling) { notice = s }))
	k.must(k.run("SELECT sum(amount) FROM wide ERROR WITHIN 20%"))
	if !notice.Sampled {
		t.Error(notice)
	}
}

func TestAppendAddsNewFilesAndCommits(t *testing.T) {
	for _, format := range []string{"parquet", "delta", "iceberg"} {
		k := newKeeper(t)
		add := wayang.WriteOptions{Mode: wayang.Append, Format: format}
		k.write("sales", salesSQL(1, 3000), add)
		k.create("sales", wayang.ScrambleOptions{})
		if format == "parquet" { // a copy of the folder takes its scramble along
			copied := newKeeper(t)
			k.must(os.CopyFS(copied.dir, os.DirFS(k.dir)))
			k = copied
			k.fresh("sales")
		}
		k.write("sales", strings.Replace(salesSQL(3001, 4000), "'rare'", "'new'", 1), add)
		k.stale("sales", "out of date")
		for range 2 {
			k.must(k.append("sales"))
			if s := k.fresh("sales"); s.Rows != 4000 {
				t.Errorf("%s: the scramble stands for %d rows", format, s.Rows)
			}
		}
		k.write("sales", strings.Replace(salesSQL(5, 5), "1e6", "2e6", 1),
			wayang.WriteOptions{Mode: wayang.Upsert, Key: []string{"id"}, Format: format})
		k.stale("sales", "out of date")
		k.mustFail(k.append("sales"), "has to be created again")
	}
}

func TestScrambleOfNoRows(t *testing.T) {
	k := newKeeper(t)
	add := wayang.WriteOptions{Mode: wayang.Append}
	k.write("sales", salesSQL(1, 0), add)
	k.create("sales", wayang.ScrambleOptions{})
	k.fresh("sales")
	k.write("sales", salesSQL(1, 100), add)
	k.must(k.append("sales"))
	k.fresh("sales")
}

func TestScrambleInAStore(t *testing.T) {
	root := storetest.Find(t, "WAYANG_TEST_S3", s3.Open).Root
	k := newKeeper(t)
	root.Path += "/" + filepath.Base(filepath.Dir(k.dir))
	k = k.with(wayang.WithScrambles(root.String()))
	k.write("sales.parquet", salesSQL(1, 2000))
	k.create("sales", wayang.ScrambleOptions{})
	k.fresh("sales")
	dropped, err := k.wc.DropScrambles(t.Context(), "sales")
	if dropped != 1 || err != nil {
		t.Errorf("dropped %d: %v", dropped, err)
	}
	k.stale("sales", "")
}

func TestScrambleTakesItsTablesGrantAndPermissions(t *testing.T) {
	k := newKeeper(t)
	k.writeText("secret.csv", "id\n1\n")
	k.writeText("open.csv", "id\n1\n")
	k.create("secret", wayang.ScrambleOptions{Share: 1})
	k.create("open", wayang.ScrambleOptions{Share: 1})
	guest := k.with(wayang.WithGrants("fs.open"))
	listed, err := guest.wc.Scrambles(t.Context(), "")
	if err != nil || len(listed) != 1 || listed[0].Table != "open" {
		t.Errorf("a guest sees %+v, %v", listed, err)
	}
	_, err = guest.wc.DropScrambles(t.Context(), k.path("secret.csv"))
	k.mustFail(err, "cannot drop")
	for _, item := range k.shelved() {
		info, err := os.Stat(item)
		if err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others may read %s: %v", item, err)
		}
	}
}

func TestPlaceForScramblesIsNoTable(t *testing.T) {
	k := newKeeper(t)
	k = k.with(wayang.WithScrambles(k.path("samples")))
	k.write("sales.parquet", salesSQL(1, 100))
	k.create("sales", wayang.ScrambleOptions{})
	if names := k.tableNames(); !slices.Equal(names, []string{"sales"}) {
		t.Errorf("the tables are %q", names)
	}
}

func TestScrambleOfATableThatIsGone(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", salesSQL(1, 100))
	k.create("sales", wayang.ScrambleOptions{})
	k.must(os.Remove(k.path("sales.parquet")))
	listed, err := k.wc.Scrambles(t.Context(), "")
	if err != nil || len(listed) != 1 || listed[0].Stale != "its table is not found" {
		t.Errorf("got %+v, %v", listed, err)
	}
	dropped, err := k.wc.DropScrambles(t.Context(), "sales")
	if dropped != 1 || err != nil || len(k.shelved()) > 0 {
		t.Errorf("dropped %d, and left %q: %v", dropped, k.shelved(), err)
	}
}

// A kill leaves a part without its manifest, or an old scramble beside the new one.
func TestScrambleAfterAKill(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", salesSQL(1, 500))
	k.create("sales", wayang.ScrambleOptions{Seed: 1})
	old, kept := k.fresh("sales").contents(), t.TempDir()
	k.must(os.CopyFS(kept, os.DirFS(k.path(scramble.DefaultFolder))))
	made := k.create("sales", wayang.ScrambleOptions{Seed: 2})
	k.must(os.CopyFS(k.path(scramble.DefaultFolder), os.DirFS(kept)))
	if slices.Equal(k.fresh("sales").contents(), old) {
		t.Error("the old scramble counts")
	}
	k.must(os.Remove(filepath.Join(made.Place, made.ID)))
	if !slices.Equal(k.fresh("sales").contents(), old) {
		t.Error("a part counts without its manifest")
	}
	k.create("sales", wayang.ScrambleOptions{})
	if items := k.shelved(); len(items) != 2 {
		t.Errorf("a manifest and a part should be left, not %q", items)
	}
}

func TestRacingWritersLeaveAWholeScramble(t *testing.T) {
	k := newKeeper(t)
	add := wayang.WriteOptions{Mode: wayang.Append}
	k.write("sales", salesSQL(1, 500), add)
	for round := range 3 {
		k.create("sales", wayang.ScrambleOptions{})
		k.write("sales", salesSQL(1, 100), add)
		var writers sync.WaitGroup
		for i := range 4 {
			writers.Go(func() { // those that lose may fail
				if i < round {
					_, _ = k.wc.CreateScramble(t.Context(), "sales", wayang.ScrambleOptions{Seed: int64(i)})
				} else {
					_ = k.append("sales")
				}
			})
		}
		writers.Wait()
		k.fresh("sales")
	}
}

func TestDamagedScrambleIsNotUsed(t *testing.T) {
	k := newKeeper(t)
	k.write("sales.parquet", salesSQL(1, 100))
	made := k.create("sales", wayang.ScrambleOptions{})
	for text, reason := range map[string]string{
		"{": "damaged", `{"version": 2, "rows": "many"}`: "format version 2",
		`{"version": 1, "kind": "hashed", "key": [9], "block_rows": [0]}`: "damaged",
	} {
		k.must(os.WriteFile(filepath.Join(made.Place, made.ID), []byte(text), 0o600))
		k.with().stale("sales", reason)
	}
}

// The files were made by the first release that had scrambles. Making them again must draw the same rows.
func TestScramblesOfVersion1(t *testing.T) {
	k := newKeeper(t)
	k.must(os.CopyFS(k.dir, os.DirFS("testdata/scrambles-v1")))
	for table, options := range map[string]wayang.ScrambleOptions{
		"sales": {Seed: 1}, "baskets": {Seed: 1, Hash: []string{"id", "region"}},
	} {
		stored := k.fresh(table).contents()
		k.create(table, options)
		if len(stored) == 0 || !slices.Equal(stored, k.fresh(table).contents()) {
			t.Errorf("%s: the %d stored rows are not those that the seed gives", table, len(stored))
		}
	}
}
