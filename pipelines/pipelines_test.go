package pipelines_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/yaml"
)

// folder is a copy of this folder, for the pipelines to write to.
type folder struct {
	*testing.T
	dir string
	wc  *wayang.Context
}

func newFolder(t *testing.T) folder {
	f := folder{t, t.TempDir(), wayang.New()}
	t.Cleanup(func() { f.wc.Close() })
	if err := errors.Join(os.CopyFS(f.dir, os.DirFS(".")), os.RemoveAll(f.path("out"))); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) write(name, content string) {
	if err := os.WriteFile(f.path(name), []byte(content), 0o644); err != nil {
		f.Fatal(err)
	}
}

func (f folder) run(file string, params map[string]string) (printed string, err error) {
	var out strings.Builder
	err = f.wc.Pipeline(f.path(file), wayang.PipelineOptions{Params: params, Output: &out, Format: "csv"}).Run(f.Context())
	return out.String(), err
}

func (f folder) expect(file string, params map[string]string, want string) {
	f.Helper()
	if got, err := f.run(file, params); err != nil || got != want {
		f.Errorf("%s: got %v and\n%s\nwant\n%s", file, err, got, want)
	}
}

// expectWritten checks the result of a query over what a pipeline wrote, which it calls "written".
func (f folder) expectWritten(path, query, want string) {
	f.Helper()
	f.write("check.yaml", "version: 1\ndatasets:\n  written:\n  - read: "+path+"\n  - sql: "+query+"\n  - print: {}")
	f.expect("check.yaml", nil, want)
}

func TestWordCount(t *testing.T) {
	f := newFolder(t)
	f.expect("wordcount.yaml", nil, "word,count\nthe,10\ncoffee,4\ngood,4\nis,4\ntea,3\n")
	f.expectWritten("out/words.csv", "SELECT count(*) AS words FROM written", "words\n39\n")
}

func TestDeduplicate(t *testing.T) {
	const latest = `order_id,status,seen_at
1451,delivered,2026-03-02 15:20:00
1452,delivered,2026-03-02 16:05:00
1453,cancelled,2026-03-02 12:50:00
1454,packed,2026-03-02 12:15:00
`
	f := newFolder(t)
	f.expect("deduplicate.yaml", nil, latest)
	f.expectWritten("out/parcels.csv", "SELECT * FROM written ORDER BY 1", latest)
}

func TestShortestRoutes(t *testing.T) {
	f := newFolder(t)
	f.expect("shortest_routes.yaml", nil, "city,distance\nHamburg,0\nBerlin,290\nKöln,425\nUtrecht,460\nLeipzig,480\n"+
		"München,910\nLyon,1155\nGraz,1310\nNantes,1325\n")
	f.expect("shortest_routes.yaml", map[string]string{"depot": "München"},
		"city,distance\nMünchen,0\nGraz,400\nLyon,740\nNantes,1425\n")
}

func TestPageRank(t *testing.T) {
	f := newFolder(t)
	f.expect("pagerank.yaml", nil, "page,rank\nhome,0.1774\nshop,0.1669\ncoffee,0.1297\n\n"+
		"cut_off\ndraft\nold-offers\nold-prices\n")
	f.expectWritten("out/ranks.parquet", "SELECT count(*) AS pages, round(sum(rank), 9) AS total FROM written",
		"pages,total\n11,1\n")
}

func TestSegments(t *testing.T) {
	newFolder(t).expect("segments.yaml", nil, "segment,customers,orders,basket\n0,7,6.6,6.5\n1,20,10.4,6.3\n2,13,15.2,6.7\n")
}

func TestDailyExport(t *testing.T) {
	f, second := newFolder(t), map[string]string{"day": "2026-03-02"}
	f.expect("daily_export.yaml", nil, "day,orders,revenue\n2026-03-01,12,930.75\n")
	for range 2 {
		f.expect("daily_export.yaml", second, "day,orders,revenue\n2026-03-02,12,986.55\n")
	}
	for rows, complaint := range map[string]string{
		"":                                    "the number of rows must be at least 1",
		"1,7,TE-200,-2,2026-03-02 09:00:00\n": "quantity > 0",
		"1,7,TE-200,2,2026-03-03 09:00:00\n":  "day = :day",
		"1,,TE-200,2,2026-03-02 09:00:00\n":   "customer_id must not be NULL",
		"1,7,XX-999,2,2026-03-02 09:00:00\n":  "not in the price list",
		strings.Repeat("1,7,TE-200,2,2026-03-02 09:00:00\n", 2): "id must be unique",
	} {
		f.write("data/incoming/2026-03-02.csv", "id,customer_id,sku,quantity,placed_at\n"+rows)
		_, err := f.run("daily_export.yaml", second)
		if !errors.Is(err, yaml.ErrAssertion) || !strings.Contains(err.Error(), complaint) {
			t.Errorf("with %q: got %v, want a failed assertion: %s", rows, err, complaint)
		}
	}
	f.expectWritten("out/orders", "SELECT day, count(*) AS n, sum(amount) AS total FROM written GROUP BY 1 ORDER BY 1",
		"day,n,total\n2026-03-01,12,930.75\n2026-03-02,12,986.55\n")
}
