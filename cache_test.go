package wayang_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/sqlite"
)

// Each case is asked until all is kept, and then something changes. A context without a cache has the right answers.
func TestNothingKeptIsStale(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	fresh := wayang.New(wayang.WithTableFormat(delta.Format), wayang.WithTableFormat(iceberg.Format),
		wayang.WithOpener(sqlite.Open, "sqlite"))
	defer fresh.Close()
	fresh.AddFolder(dir)
	lo.Must0(fresh.Connect("db", "sqlite://"+filepath.Join(t.TempDir(), "db.sqlite")))
	write := func(name, query string, options ...wayang.WriteOptions) {
		lo.Must0(fresh.SQL(query).ToFile(filepath.Join(dir, name), options...).Run(t.Context()))
	}
	// overwrite leaves the file its inode, its size and its time.
	overwrite := func(name, query string) {
		path, other := filepath.Join(dir, name), "_other"+filepath.Ext(name)
		write(other, query)
		was, text := lo.Must(os.Stat(path)), lo.Must(os.ReadFile(filepath.Join(dir, other)))
		if int64(len(text)) != was.Size() {
			t.Fatalf("%s had %d bytes, and would have %d", name, was.Size(), len(text))
		}
		lo.Must0(os.WriteFile(path, text, 0o600))
		lo.Must0(os.Chtimes(path, was.ModTime(), was.ModTime()))
	}
	appendTo := func(format string) func(string, string) {
		return func(name, query string) { write(name, query, wayang.WriteOptions{Format: format, Mode: wayang.Append}) }
	}
	remake := func(name, query string) {
		lo.Must0(os.RemoveAll(filepath.Join(dir, name)))
		appendTo("delta")(name, query)
	}
	create := func(name, query string) { write(name, query) }
	const one, two, renamed = "SELECT 10 AS a", "SELECT 20 AS a", "SELECT 20 AS b"
	cases := []struct {
		name, query  string
		make, change func(name, query string)
		changed      string
	}{
		{"p.parquet", "SELECT max(a), min(a) FROM p WHERE a > 15", create, overwrite, two},
		{"q.parquet", "SELECT max(a) FROM q", create, overwrite, two},
		{"c.csv", "SELECT * FROM c", create, overwrite, "SELECT 'xy' AS a"},
		{"j.jsonl", "SELECT b FROM j", create, overwrite, renamed},
		{"f", "SELECT sum(a) FROM f", appendTo("csv"), appendTo("csv"), two},
		{"g", "SELECT sum(a) FROM g WHERE a <> '0'", appendTo("parquet"), appendTo("parquet"), two},
		{"d", "SELECT sum(a), count(*) FROM d", appendTo("delta"), appendTo("delta"), two},
		{"e", "SELECT max(a) FROM e", appendTo("delta"), remake, two},
		{"i", "SELECT sum(a), count(*) FROM i", appendTo("iceberg"), appendTo("iceberg"), two},
		{"v", "SELECT * FROM v", fresh.AddView, fresh.AddView, two},
	}
	for _, c := range cases {
		c.make(c.name, one)
	}
	time.Sleep(2 * time.Second) // nothing is kept of a younger file

	kept := fresh.With(wayang.WithMetadataCache(1 << 20))
	compare := func(query string) (answer string) {
		answer = answerOf(t, fresh, query)
		var clients sync.WaitGroup
		for range 4 {
			clients.Go(func() {
				if got := answerOf(t, kept, query); got != answer {
					t.Errorf("%s: got %s, and without a cache %s", query, got, answer)
				}
			})
		}
		clients.Wait()
		return answer
	}
	for _, c := range cases {
		before := compare(c.query)
		_, hits, misses := kept.MetadataCacheUse()
		compare(c.query)
		if _, hitsAfter, missesAfter := kept.MetadataCacheUse(); hitsAfter == hits || missesAfter != misses {
			t.Errorf("%s: asked again, it had %d hits and %d misses", c.query, hitsAfter-hits, missesAfter-misses)
		}
		c.change(c.name, c.changed)
		if after := compare(c.query); after == before || !strings.HasPrefix(after, "[[") {
			t.Errorf("%s gave %s, and after the change %s", c.query, before, after)
		}
	}
	for _, query := range []string{one, two} {
		lo.Must0(fresh.SQL(query).ToTable("db.t", wayang.Replace).Run(t.Context()))
		compare("SELECT a, a IS NULL FROM db.t WHERE a > '15'")
	}
}

func TestAKeptPlanServesOnlyTheSameMeaning(t *testing.T) {
	kept := wayang.New(wayang.WithMetadataCache(1 << 20))
	kept.AddView("v", "SELECT 1 AS a")
	const instant = "SELECT CAST(x AS TEXT) FROM (VALUES (TIMESTAMPTZ '2026-01-01 00:00:00+00')) t(x)"
	seen := map[string]bool{}
	for range 2 {
		for _, table := range []*wayang.Table{kept.SQL("SELECT now()"), kept.SQL("SELECT random()")} {
			time.Sleep(time.Millisecond)
			seen[fmt.Sprint(lo.Must(table.Collect(t.Context())).Rows)] = true
		}
		var got []string
		for _, wc := range []*wayang.Context{kept, kept.With(wayang.WithTimeZone("Asia/Tokyo"), wayang.WithGrants())} {
			got = append(got, answerOf(t, wc, instant)[13:15], answerOf(t, wc, "SELECT a FROM v")[:2])
		}
		for _, value := range []any{1, 2, "2"} {
			got = append(got, fmt.Sprintf("%#v", lo.Must(kept.SQL("SELECT ?", value).Collect(t.Context())).Rows[0][0]))
		}
		if got, want := strings.Join(got, " "), `00 [[ 09 `; !strings.HasPrefix(got, want) ||
			strings.Count(got, "[[") != 1 || !strings.HasSuffix(got, ` 1 2 "2"`) {
			t.Error(got)
		}
	}
	if len(seen) != 4 {
		t.Error(seen)
	}
}

// BenchmarkRepeatedQuery times one small query over 5,000 rows of each format, without a cache and with one.
func BenchmarkRepeatedQuery(b *testing.B) {
	dir := b.TempDir()
	fresh := wayang.New(wayang.WithTableFormat(delta.Format), wayang.WithTableFormat(iceberg.Format))
	fresh.AddFolder(dir)
	formats := []string{"parquet", "csv", "jsonl", "delta", "iceberg"}
	for _, format := range formats {
		for range 10 {
			rows := fresh.SQL("SELECT n, n % 7 AS k, md5(n::text) AS note FROM generate_series(1, 500) n")
			options := wayang.WriteOptions{Format: format, Mode: wayang.Append}
			lo.Must0(rows.ToFile(filepath.Join(dir, format), options).Run(b.Context()))
		}
	}
	time.Sleep(2 * time.Second) // nothing is kept of a younger file
	for _, format := range formats {
		for _, bytes := range []int64{0, 16 << 20} {
			query := fresh.With(wayang.WithMetadataCache(bytes)).SQL("SELECT k, sum(n) FROM " + format + " GROUP BY k ORDER BY k")
			b.Run(fmt.Sprint(format, "/cache=", bytes > 0), func(b *testing.B) {
				for b.Loop() {
					lo.Must(query.Collect(b.Context()))
				}
			})
		}
	}
}
