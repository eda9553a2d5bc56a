//go:build duckdb

package duckdb_test

import (
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/duckdb"
)

func TestScrambles(t *testing.T) {
	for _, place := range []string{"", "duck"} {
		c := wayang.New(wayang.WithOpener(duckdb.Open, "duckdb"), wayang.WithScrambles(place))
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatalf("in %q: %v", place, err)
			}
		}
		wantFresh := func(want bool) {
			t.Helper()
			listed, err := c.Scrambles(t.Context(), "")
			if err != nil || len(listed) != 1 || (listed[0].Stale == "") != want {
				t.Fatalf("in %q, got %+v, %v", place, listed, err)
			}
		}
		must(c.Connect("duck", "duckdb:"+file(t, `CREATE TABLE t (id BIGINT PRIMARY KEY, n BIGINT);
			INSERT INTO t SELECT i, i % 7 FROM range(500) r(i); CREATE VIEW v AS FROM t`)))
		_, err := c.CreateScramble(t.Context(), "t", wayang.ScrambleOptions{})
		must(err)
		wantFresh(true)
		must(c.SQL("SELECT 500 AS id, 1 AS n").ToTable("duck.t", wayang.Append).Run(t.Context()))
		wantFresh(false)
		_, err = c.AppendScrambles(t.Context(), "t")
		must(err)
		wantFresh(true)
		must(c.SQL("SELECT 3 AS id, 9 AS n").ToTable("duck.t", wayang.Upsert, "id").Run(t.Context()))
		wantFresh(false)
		_, err = c.DropScrambles(t.Context(), "t")
		must(err)
		if _, err := c.CreateScramble(t.Context(), "v", wayang.ScrambleOptions{}); err == nil {
			t.Error("a view got a scramble")
		}
		must(c.Close())
	}
}
