package spark_test

import (
	"path/filepath"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/spark"
)

const awkwardSQL = `CREATE TABLE awkward (id int, small smallint, price numeric(30,3), ratio float8, single real,
		note text, code char(3), uid uuid, raw bytea, ok boolean, day date, local timestamp, instant timestamptz);
	INSERT INTO awkward VALUES
		(1, -7, 123456789012345678901234567.891, 'NaN', 0.1, 'it''s \ {a} ?', 'a', gen_random_uuid(), '\x00ff', true,
			'1500-03-01', '0044-03-15 01:02:03.000004 BC', '2026-03-01 01:02:03.5+05'),
		(2, 0, -0.001, '-0', '-Infinity', '', '', NULL, '', false, 'infinity', '-infinity', 'infinity'),
		(3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
		(4, 1, 1, 1e-300, 1, 'dropped', 'abc', NULL, NULL, NULL, '-infinity', NULL, NULL);
	CREATE TABLE many AS SELECT i AS id, i % 3 AS kind FROM generate_series(1, 210000) i; ANALYZE many`

func TestExecutorsReadPostgres(t *testing.T) {
	url := serverURL(t) + "&reads=pg&jdbc_jar=" + engineURL(t, "WAYANG_TEST_PGJDBC")
	schema, c := pgtest.NewSchema(t), connectTo(t, url, wayang.WithOpener(postgres.Open, "postgres"))
	schema.Exec(t, awkwardSQL)
	check(t, c.Connect("pg", schema.URL))
	target := filepath.Join(t.TempDir(), "out")
	awkward := func(c *wayang.Context) *wayang.Table {
		return c.Table("pg.awkward").Filter(`note IS DISTINCT FROM $1`, `it's \ {b} ?`).Pin("pg").Sort("id")
	}
	expectEqualRows(t, awkward(c), awkward(inGo(c)))

	job := c.Table("pg.many").ToFile(target, wayang.WriteOptions{PartitionBy: []string{"kind"}})
	plan, err := job.RunWithPlan(t.Context())
	check(t, err)
	if from := plan.Stages[0]; from.Platform != "pg" || from.Actual.Rows != 210000 || from.Actual.Bytes != 0 {
		t.Errorf("the rows passed through this process:\n%s", plan)
	}
	want := inGo(c).SQL("SELECT 210000, 210000, 210000")
	expectEqualRows(t, inGo(c).Read(target).Aggregate("count(*), count(DISTINCT id), sum(kind)"), want)
}

func TestAPasswordNeedsTLSToLeaveThisMachine(t *testing.T) {
	for url, want := range map[string]bool{
		"sc://spark.invalid?reads=pg": true, "sc://spark.invalid?reads=pg&tls=false": false, "sc://localhost?reads=pg": false,
	} {
		if got := spark.UsesTLS(url); got != want {
			t.Errorf("%s: got %v", url, got)
		}
	}
}
