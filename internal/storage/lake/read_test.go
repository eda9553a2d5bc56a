package lake_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
)

// inBothFormats runs a test on a new local table of each format.
func inBothFormats(t *testing.T, test func(table laketest.Table)) {
	for _, format := range laketest.Formats {
		t.Run(format, func(t *testing.T) { test(laketest.NewUser(t).NewTable(format)) })
	}
}

// numbers returns the query for the rows with some ids.
func numbers(first, last int, note string) string {
	return fmt.Sprintf("SELECT n AS id, n %% 2 AS part, '%s' AS note FROM generate_series(%d, %d) AS n", note, first, last)
}

// dataFiles returns the paths of a local table's Parquet files, whether or not a version names them.
func dataFiles(table laketest.Table) (files []string) {
	err := filepath.WalkDir(table.Path, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasPrefix(filepath.Base(path), "lake-") {
			files = append(files, path)
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		table.Check(err)
	}
	return files
}

// removeDataFiles shows which files a later job needs.
func removeDataFiles(table laketest.Table) {
	for _, file := range dataFiles(table) {
		table.Check(os.Remove(file))
	}
}

func TestScansSkipFilesByPartitionsAndStatistics(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, `SELECT -n AS id, 'a' AS part, CAST(NULL AS TEXT) AS note, DATE '2020-01-01' AS day
			FROM generate_series(1, 5000) AS n`, "part")
		removeDataFiles(table)
		table.Write(wayang.Append, "SELECT 5 AS id, 'b' AS part, 'x' AS note, DATE '2021-01-01' AS day")
		for _, filter := range []string{
			"part = 'b'", "part >= 'b'", "id >= 2", "id IN (4, 5)", "note = 'x'", "day > DATE '2020-06-01'",
			"id IN (SELECT n FROM generate_series(3, 5) AS n WHERE md5(n::text) > '' AND n > 4 LIMIT 1)",
		} {
			got, err := table.TryRows(table.Query("SELECT id, part FROM $table WHERE " + filter))
			if got != "5,b" {
				table.Errorf("%s gives %q and %v", filter, got, err)
			}
		}
		table.ExpectFailure(table.All(), "part=a/lake-", "missing")
	})
}

func TestManyFilesAreOpenedAsTheyAreNeeded(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, "SELECT n AS id, 1000 + n / 3 AS part, 'n' || n AS note FROM generate_series(0, 599) AS n",
			"part")
		table.Expect(table.Query("SELECT count(*), sum(id), max(note), count(DISTINCT part) FROM $table"),
			"600,179700,n99,200")
		table.Expect(table.Query("SELECT note FROM $table WHERE id % 250 = 7"), "n257;n507;n7")
		table.Expect(table.Query("SELECT note FROM $table ORDER BY id DESC LIMIT 2"), "n598;n599")
		table.Check(os.Remove(dataFiles(table)[198]))
		table.Expect(table.Query("SELECT note FROM $table LIMIT 1"), "n0")
		table.ExpectFailure(table.All(), "part=1198", "missing")
	})
}

func TestPruningKeepsEveryMatchingRow(t *testing.T) {
	long := strings.Repeat("é", 70)
	values := map[string][]string{
		"DOUBLE": {"NaN", "1.5", "-0", "Infinity", "-Infinity", "1e-320"},
		"REAL":   {"0.1", "16777216", "NaN"},
		"TEXT": {"", "a", long + "a", long + "\U0010FFFF", strings.Repeat("\U0010FFFF", 30),
			"\x7f", strings.Repeat("z", 2000)},
		"TIMESTAMP": {"1969-12-31 23:59:59.999999", "2020-01-01 00:00:00.000001",
			"9999-12-31 23:59:59.999999", "infinity"},
		"DATE":          {"-infinity", "2020-01-01", "0044-03-15 BC"},
		"TIMESTAMPTZ":   {"0001-01-01 00:00:00+00", "2020-01-01 00:00:00.000999+00"},
		"DECIMAL(38,9)": {"12345678901234567890.123456789", "-0.000000001"},
		"BIGINT":        {"9223372036854775807", "-9223372036854775807"},
		"BOOLEAN":       {"true", "false"},
		"BYTEA":         {`\xff00`, `\x`},
	}
	inBothFormats(t, func(base laketest.Table) {
		for name, texts := range values {
			table := base.NewTable(base.Format)
			casts := make([]string, len(texts))
			for i, text := range texts {
				casts[i] = fmt.Sprintf("CAST('%s' AS %s)", text, name)
				table.Write(wayang.Append, "SELECT "+casts[i]+" AS v UNION ALL SELECT "+casts[i/2])
			}
			plain := filepath.Join(table.TempDir(), "plain.parquet")
			table.Check(table.All().ToFile(plain).Run(table.Context()))
			for _, value := range casts {
				for _, comparison := range []string{" = ", " >= ", " <= "} {
					want := table.Rows(table.Query("SELECT * FROM '" + plain + "' WHERE (v" + comparison + value + ") IS TRUE"))
					table.Expect(table.Query("SELECT * FROM $table WHERE v"+comparison+value), want)
				}
			}
		}
	})
}

func TestTimeTravel(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, "SELECT 1 AS id")
		time.Sleep(2 * time.Millisecond) // times are kept in milliseconds
		table.Write(wayang.Append, "SELECT 2 AS id, 'new' AS note")
		first := table.Versions()[1]
		moment := first.Time.Format(time.RFC3339Nano)
		table.Expect(table.Query("SELECT t.* FROM $table FOR VERSION AS OF ? AS t", first.Version), "1")
		table.Expect(table.Query("SELECT * FROM $table t FOR TIMESTAMP AS OF '"+moment+"' WHERE t.id > 0"), "1")
		table.Expect(table.Query("SELECT * FROM $table FOR SYSTEM_TIME AS OF now() + INTERVAL '1 day'"), "1,;2,new")
		table.Expect(table.Wayang.Read(table.Path, wayang.ReadOptions{Version: &first.Version}), "1")
		table.Expect(table.Wayang.Read(table.Path, wayang.ReadOptions{Timestamp: moment}), "1")
		table.Expect(table.Wayang.Read(table.Path, wayang.ReadOptions{Except: &first.Version}), "2,new")

		table.Wayang.AddFolder(filepath.Dir(table.Path))
		table.Expect(table.Query(`SELECT id FROM "table" EXCEPT SELECT id FROM "table" FOR VERSION AS OF ?`,
			first.Version), "2")
		table.ExpectFailure(table.Query("SELECT * FROM $table FOR VERSION AS OF 77"), "77")
		table.ExpectFailure(table.Query("SELECT * FROM $table FOR TIMESTAMP AS OF DATE '2001-01-01'"), "2001-01-01")
		table.ExpectFailure(table.Query("SELECT * FROM $table FOR VERSION AS OF NULL"), "not NULL")
		table.ExpectFailure(table.Query("WITH w AS (SELECT 1) SELECT * FROM w FOR VERSION AS OF 1"),
			"only a Delta or Iceberg")
		table.ExpectFailure(table.Wayang.Read(dataFiles(table)[0], wayang.ReadOptions{Version: &first.Version}), "no Delta")
		table.ExpectFailure(table.Wayang.Read(table.Path, wayang.ReadOptions{SkipRows: 1}), "skip_rows does not apply")
	})
}

func TestALakeIsNeverReadOrWrittenAsPlainFiles(t *testing.T) {
	inBothFormats(t, func(table laketest.Table) {
		table.Write(wayang.Append, numbers(1, 2, "a"), "part")
		asPlain := wayang.WriteOptions{Format: "parquet", Mode: wayang.Append, PartitionBy: []string{"part"}}
		table.ExpectError(table.Query(numbers(1, 2, "a")).ToFile(table.Path, asPlain).Run(table.Context()), "table")
		above, partition := filepath.Dir(table.Path), filepath.Dir(dataFiles(table)[0])
		for _, path := range []string{table.Path + "/**/*.parquet", above, partition} {
			table.ExpectFailure(table.Wayang.Read(path), "name the table's own folder")
		}
		table.ExpectFailure(wayang.New().Read(table.Path), "WithTableFormat("+table.Format+".Format)")

		itself := laketest.NewContext()
		itself.AddFolder(table.Path)
		table.Expect(itself.SQL(`SELECT count(*) FROM "table"`), "2")
	})
}

func TestEveryStore(t *testing.T) {
	for _, engine := range []string{"S3", "GCS", "AZURE", "HDFS"} {
		for _, format := range laketest.Formats {
			t.Run(engine+"/"+format, func(t *testing.T) {
				table := laketest.NewUser(t).NewTableOn(format, engine)
				table.Write(wayang.Append, "SELECT 1 AS id, 'a b/%' AS part, 0 AS n UNION ALL SELECT 2, NULL, 0", "part")
				for n := range 10 { // which reaches a checkpoint
					table.Write(wayang.Upsert, fmt.Sprintf("SELECT 1 AS id, 'a b/%%' AS part, %d AS n", n+1))
				}
				third := table.Versions()[2]
				table.Expect(table.Query("SELECT n FROM $table FOR VERSION AS OF ? WHERE id = 1", third.Version), "8")
				expired, err := table.Wayang.ExpireTable(table.Context(), table.Path, time.Now().Add(time.Hour))
				table.Check(err)
				if expired.Files != 10 {
					t.Errorf("expiry deleted %d files, want 10", expired.Files)
				}
				table.Expect(table.All(), "1,a b/%,10;2,,0")
			})
		}
	}
}
