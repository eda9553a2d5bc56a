package wayang_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/operators"
)

const nanoRows = `SELECT id, at::timestamp(9) AS at FROM (VALUES (1, '2026-01-31 23:59:59.999999001'),
	(2, '2026-01-31 23:59:59.999999999'), (3, '1969-12-31 23:59:59.9999995'), (4, 'infinity'), (5, NULL)) v (id, at)`

func TestNanosecondsInFilesAreKept(t *testing.T) {
	for _, name := range []string{"t.parquet", "t.csv", "t.jsonl"} {
		c, folder := wayang.New(), t.TempDir()
		runNumerics(t, c.SQL(nanoRows).ToFile(filepath.Join(folder, name)))
		c.AddFolder(folder)
		for query, want := range map[string]string{
			"SELECT count(DISTINCT at), min(at)::text FROM t":                       "[[4 1969-12-31 23:59:59.9999995]]",
			"SELECT id FROM t ORDER BY at DESC":                                     "[[5] [4] [2] [1] [3]]",
			"SELECT id FROM t WHERE at = '2026-01-31 23:59:59.999999001'":           "[[1]]",
			"SELECT count(*) FROM t WHERE at BETWEEN '0001-01-01' AND '9999-12-31'": "[[3]]",
			"SELECT count(*) FROM t WHERE at < DATE '9999-12-31'":                   "[[3]]",
			"SELECT count(*) FROM t WHERE at > at::timestamp":                       "[[3]]",
			"SELECT count(*) FROM t a JOIN t b USING (at)":                          "[[4]]",
			"SELECT at::date::text, date_trunc('hour', at)::text, extract(second FROM at), year(at) FROM t WHERE id = 2": "" +
				"[[2026-01-31 2026-01-31 23:00:00 59.999999999 2026]]",
			"SELECT (at + INTERVAL '1 month')::text, (at AT TIME ZONE 'Asia/Tokyo')::text FROM t WHERE id = 1": "" +
				"[[2026-02-28 23:59:59.999999001 2026-01-31 14:59:59.999999001+00]]",
			"SELECT count(*) OVER (ORDER BY at RANGE INTERVAL '0' PRECEDING) FROM t WHERE id < 3": "[[1] [1]]",
		} {
			expectNumerics(t, c.SQL(query), want)
		}
	}
}

func TestFoldersMixUnitsOfTime(t *testing.T) {
	c, folder := wayang.New(), t.TempDir()
	runNumerics(t, c.SQL(nanoRows).ToFile(filepath.Join(folder, "a.parquet")))
	runNumerics(t, c.SQL("SELECT 6 AS id, TIMESTAMP '2001-01-01 00:00:00.5' AS at").ToFile(filepath.Join(folder, "b.parquet")))
	expectNumerics(t, c.Read(folder).Filter("at < '2002-01-01'").Sort("id").Select("at::text"),
		"[[1969-12-31 23:59:59.9999995] [2001-01-01 00:00:00.5]]")
	inMicros := wayang.ReadOptions{Types: map[string]operators.Type{"at": operators.Timestamp}}
	expectNumerics(t, c.Read(folder, inMicros).Filter("id IN (2, 4)").Sort("id").Select("at::text"),
		"[[2026-01-31 23:59:59.999999] [infinity]]")
}

func TestLateNanosecondsWidenAGuess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	text := "at\n" + strings.Repeat("2026-01-01T00:00:00Z\n", 10_000) + "2026-01-01T00:00:00.000000001Z\n"
	lo.Must0(os.WriteFile(path, []byte(text), 0o600))
	c := wayang.New()
	c.AddFolder(filepath.Dir(path))
	expectNumerics(t, c.SQL("SELECT max(at)::text FROM t"), "[[2026-01-01 00:00:00.000000001+00]]")
}

func TestADatabaseDropsNoNanosecond(t *testing.T) {
	c := withNumericSQLite(t)
	err := c.SQL(nanoRows).ToTable("db.t", wayang.Create).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), `column "at" holds`) {
		t.Errorf("got the error %v", err)
	}
	runNumerics(t, c.SQL(nanoRows).Filter("id > 3").ToTable("db.t", wayang.Create))
	expectNumerics(t, c.SQL("SELECT at::text FROM db.t WHERE at > '2100-01-01'"), "[[infinity]]")
}

func TestInfinitiesAndNanosecondsAsGoValues(t *testing.T) {
	c := wayang.New()
	moment := time.Date(2026, 1, 31, 23, 59, 59, 999_999_001, time.UTC)
	result, err := c.SQL("SELECT at, DATE 'infinity', $2::date::text FROM ("+nanoRows+") t WHERE at = $1",
		moment, wayang.NegativeInfinity).Collect(t.Context())
	if err != nil || len(result.Rows) != 1 {
		t.Fatal(result, err)
	}
	if row := result.Rows[0]; row[0] != moment || row[1] != wayang.Infinity || row[2] != "-infinity" {
		t.Errorf("got %v", row)
	}
}

func TestStoredNumericsGetAScaleThatHoldsThem(t *testing.T) {
	for values, want := range map[string]string{
		"('0.76923076923076923077'), ('2')":                     "[[0.76923076923076923077] [2.00000000000000000000]]",
		"('0.0000000000333333333333333333'), ('2')":             "[[0.0000000000333333333333333333] [2.0000000000000000000000000000]]",
		"('1e25'), ('0.5')":                                     "[[10000000000000000000000000.0000000000] [0.5000000000]]",
		"('0.0000000000333333333333333333'), ('1e20'), ('NaN')": "[[0.0000000000333333333333333333] [100000000000000000000] [NaN]]",
	} {
		c, path := wayang.New(), filepath.Join(t.TempDir(), "n.parquet")
		runNumerics(t, c.SQL("SELECT x::numeric AS x FROM (VALUES "+values+") v (x)").ToFile(path))
		expectNumerics(t, c.Read(path), want)
	}
}
