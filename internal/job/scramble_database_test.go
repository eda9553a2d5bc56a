package job_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func (k *keeper) load(table, query string, mode wayang.WriteMode, key ...string) {
	k.Helper()
	k.must(k.wc.SQL(query).ToTable(table, mode, key...).Run(k.Context()))
}

// eachDatabase runs a test with the platform db, once for each engine and each kind of place.
func eachDatabase(t *testing.T, test func(k *keeper)) {
	for _, place := range []string{"default", "db", "folder"} {
		for _, engine := range []string{"sqlite", "postgres"} {
			t.Run(engine+" "+place, func(t *testing.T) {
				url := "sqlite:" + filepath.Join(t.TempDir(), "shop.db")
				if engine == "postgres" {
					url = pgtest.NewSchema(t).URL
				}
				places := map[string]string{"db": "db", "folder": t.TempDir()}
				test(keeperIn(t, t.TempDir(), []string{"db", url}, wayang.WithScrambles(places[place])))
			})
		}
	}
}

func TestScrambleOfADatabasesTable(t *testing.T) {
	eachDatabase(t, func(k *keeper) {
		k.load("db.sales", salesSQL(1, 2000), wayang.Upsert, "id")
		k.create("db.sales", wayang.ScrambleOptions{})
		k.load("db.other", "SELECT 1 AS one", wayang.Create)
		k.fresh("sales")
		k.load("db.sales", salesSQL(2001, 2500), wayang.Append)
		k.stale("db.sales", "out of date")
		k.must(k.append("db.sales"))
		k.fresh("db.sales")

		listed, err := k.wc.Scrambles(k.Context(), "")
		if err != nil || len(listed) != 1 || listed[0].Rows != 2500 || listed[0].Stale != "" {
			k.Fatalf("got %+v, %v", listed, err)
		}
		k.mustFail(k.run("SELECT * FROM db."+listed[0].ID), "unknown table")
		if slices.ContainsFunc(k.tableNames(), func(name string) bool { return strings.HasPrefix(name, "_") }) {
			k.Errorf("the tables are %q", k.tableNames())
		}

		k.load("db.sales", strings.Replace(salesSQL(5, 5), "1e6", "2e6", 1), wayang.Upsert, "id")
		k.stale("db.sales", "out of date")
		k.mustFail(k.append("db.sales"), "has to be created again")
		dropped, err := k.wc.DropScrambles(k.Context(), "db.sales")
		if dropped != 1 || err != nil {
			k.Errorf("dropped %d: %v", dropped, err)
		}
	})
}

func TestScrambleIsTheSameOnEveryPlatform(t *testing.T) {
	eachDatabase(t, func(k *keeper) {
		k.write("files.parquet", salesSQL(1, 600))
		k.load("db.sales", "SELECT * FROM files", wayang.Create)
		for _, key := range [][]string{nil, {"basket"}, {"region", "day", "id"}} {
			var contents [2][]string
			for i, table := range []string{"files", "db.sales"} {
				k.create(table, wayang.ScrambleOptions{Hash: key, Seed: -3})
				contents[i] = k.fresh(table).contents()
				_, err := k.wc.DropScrambles(k.Context(), table)
				k.must(err)
			}
			if !slices.Equal(contents[0], contents[1]) {
				k.Errorf("by %q, the files give %d rows and the database %d, or others", key, len(contents[0]), len(contents[1]))
			}
		}
	})
}

func TestScrambleOfAResidentTableStaysResident(t *testing.T) {
	eachDatabase(t, func(k *keeper) {
		k.load("db.sales", salesSQL(1, 2000), wayang.Create)
		place := k.env.Scrambles
		for _, declared := range []string{"db", "db.sales"} {
			resident := k.with(wayang.WithResident(declared), wayang.WithScrambles(place))
			_, err := resident.wc.CreateScramble(k.Context(), "db.sales", wayang.ScrambleOptions{})
			if filepath.IsAbs(place) {
				k.mustFail(err, "must be kept on db")
				continue
			}
			k.must(err)
			c := resident.env.Inspect(k.Context())
			defer c.Close()
			table, offer, err := c.SamplesOfName("db.sales")
			if err != nil || len(offer.Samples) != 1 {
				k.Fatalf("got %+v, %v", offer, err)
			}
			rows, _, err := offer.Samples[0].Read(operators.NewScan(table), 0, 40)
			k.must(err)
			err = c.RunAhead(operators.Projection{Node: rows, Cols: rows.Columns()}, func(*vector.Batch) error { return nil })
			k.mustFail(err, "only aggregates may leave")
		}
	})
}

func TestUntouchedDatabaseFileIsProofEnough(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.db")
	k := newKeeper(t, "db", "sqlite:"+path)
	k.load("db.sales", salesSQL(1, 100), wayang.Upsert, "id")
	yesterday := time.Now().Add(-24 * time.Hour)
	k.must(os.Chtimes(path, yesterday, yesterday))
	k.create("db.sales", wayang.ScrambleOptions{})
	k.fresh("db.sales")
	k.load("db.sales", strings.Replace(salesSQL(5, 5), "1e6", "2e6", 1), wayang.Upsert, "id")
	k.must(os.Chtimes(path, yesterday, yesterday))
	k.stale("db.sales", "the table has changed")
}

func TestEveryChangeInPostgreSQLIsNoticed(t *testing.T) {
	server := pgtest.NewSchema(t)
	k := newKeeper(t, "db", server.URL)
	for _, change := range []string{
		"UPDATE %s SET n = 2 WHERE n = 1",
		"DELETE FROM %s WHERE n = 1",
		"DELETE FROM %s WHERE n = 1; INSERT INTO %[1]s VALUES (1000)",
		"TRUNCATE %s; INSERT INTO %[1]s SELECT generate_series(2, 51)",
		"ALTER TABLE %s DROP tag; ALTER TABLE %[1]s ADD tag text DEFAULT 'b'",
		"ALTER TABLE %s ALTER n TYPE integer USING n + 1",
		"ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'; SELECT FROM %s",
	} {
		server.Exec(t, `DROP TYPE IF EXISTS mood CASCADE; DROP TABLE IF EXISTS t; CREATE TYPE mood AS ENUM ('sad');
			CREATE TABLE t AS SELECT generate_series(1, 50) AS n, 'sad'::mood AS mood, 'a' AS tag`)
		k.create("db.t", wayang.ScrambleOptions{Share: 1})
		k.fresh("db.t")
		server.Exec(t, fmt.Sprintf(change, "t"))
		k.stale("db.t", "out of date")
		k.mustFail(k.append("db.t"), "has to be created again")
		_, err := k.wc.DropScrambles(t.Context(), "db.t")
		k.must(err)
	}
	server.Exec(t, "CREATE VIEW v AS SELECT now() AS at")
	_, err := k.wc.CreateScramble(t.Context(), "db.v", wayang.ScrambleOptions{})
	k.mustFail(err, "nothing shows when its rows change")
}

func TestScrambleMissesNoLateCommit(t *testing.T) {
	server := pgtest.NewSchema(t)
	k := newKeeper(t, "db", server.URL)
	server.Exec(t, "CREATE TABLE t AS SELECT generate_series(1, 50) AS n")
	server.Exec(t, "BEGIN; INSERT INTO t VALUES (0)")
	k.create("db.t", wayang.ScrambleOptions{Share: 1})
	k.fresh("db.t")
	server.Exec(t, "COMMIT")
	k.stale("db.t", "the table has new rows")
	k.must(k.append("db.t"))
	k.fresh("db.t")
}

func TestScrambleKeepsEveryType(t *testing.T) {
	server := pgtest.NewSchema(t)
	server.Exec(t, `CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE TABLE t AS SELECT n, n / 7.0 AS exact, 'glad'::mood AS mood, 'a'::char(3) AS code, inet '10.0.0.1' AS host,
		  md5(n::text)::uuid AS uuid, interval '1.000001 s' AS span, jsonb_build_object('n', n) AS doc, ARRAY[n / 3.0] AS list,
		  'infinity'::date AS never, CASE n WHEN 1 THEN 'NaN'::float8 ELSE n END AS ratio, '\xff'::bytea AS raw, 1 AS block
		FROM generate_series(1, 300) n`)
	for _, place := range []string{"", t.TempDir()} {
		k := keeperIn(t, t.TempDir(), []string{"db", server.URL}, wayang.WithScrambles(place))
		for _, options := range []wayang.ScrambleOptions{{}, {Hash: []string{"exact", "uuid", "code"}}} {
			k.create("db.t", options)
			if place != "" { // only the server can read an inet from its text
				server.Exec(t, "ALTER TABLE t DROP IF EXISTS host")
				k.create("db.t", options)
			}
			k.fresh("db.t")
			_, err := k.wc.DropScrambles(t.Context(), "db.t")
			k.must(err)
		}
	}
}
