package job_test

import (
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/operators"
)

// checkPages tests that the blocks of a table's one sample have whole pages, each once and dealt evenly. The table's
// second field numbers its pages.
func (k *keeper) checkPages(table string, pages int, rowsInPage int64) drawn {
	k.Helper()
	samples, _ := k.offer(table)
	if len(samples) != 1 || samples[0].Kind != sample.Stored || samples[0].UnitRows < rowsInPage {
		k.Fatalf("got %+v", samples)
	}
	s := samples[0]
	rowsOfPage, rowsOfReplicate := map[operators.Value]int64{}, map[operators.Value]int64{}
	for _, row := range append(s.read(0, 1), s.read(1, 3)...) {
		rowsOfPage[row[1]]++
		rowsOfReplicate[row[len(row)-1]]++
	}
	drawnPages := int(s.Share(3)*float64(pages) + 0.5)
	if len(rowsOfPage) != drawnPages || len(rowsOfReplicate) != s.Replicates {
		k.Fatalf("read %d pages in %d replicates, not %d in %d", len(rowsOfPage), len(rowsOfReplicate), drawnPages, s.Replicates)
	}
	for replicate, rows := range rowsOfReplicate {
		if rows != rowsInPage*int64(drawnPages/s.Replicates) {
			k.Fatalf("the replicate %v has %d rows", replicate, rows)
		}
	}
	return s
}

func TestRowGroupsAreASample(t *testing.T) {
	k := newKeeper(t)
	k.write("few.parquet", salesSQL(1, 100))
	k.stale("few", "")
	k.write("many", "SELECT n, n / 2 AS page FROM generate_series(0, 599) t(n)", wayang.WriteOptions{PartitionBy: []string{"page"}})
	s := k.checkPages("many", 300, 2)
	k.checkRest(s, s.all)
	if s.Columns[0].Max != int64(599) || len(s.Domains) != 1 {
		t.Errorf("the footers and the folders gave %+v and %d domains", s.Columns, len(s.Domains))
	}
}

func TestPagesOfPostgreSQLAreASample(t *testing.T) {
	server := pgtest.NewSchema(t)
	server.Exec(t, `CREATE TABLE t (label integer, page integer, filler char(500)) WITH (fillfactor = 10);
		INSERT INTO t SELECT n, n, '' FROM generate_series(1, 2100) n; ANALYZE t; CREATE VIEW v AS TABLE t`)
	k := newKeeper(t, "db", server.URL)
	k.checkPages("db.t", 2100, 1)
	k.stale("db.v", "")
}
