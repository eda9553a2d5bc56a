package delta_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
)

// everyType has values at both sides of 1970, and a row of NULLs.
const everyType = `SELECT n AS id, v % 2 = 0 AS even, CAST(v AS SMALLINT) AS tiny, CAST(v AS INTEGER) AS small,
	CAST(v AS REAL) / 10 AS single, CAST(v AS DOUBLE) / 3 AS wide, CAST(v * 1.25 + 10 AS DECIMAL(9,2)) AS price,
	CAST(v * 12345678901234567.891 AS DECIMAL(30,3)) AS huge, DATE '1970-01-01' + CAST(v * 200 AS INTEGER) AS day,
	TIMESTAMP '1970-01-01' + v * INTERVAL '1000 hours 0.000123 seconds' AS naive,
	TIMESTAMPTZ '1970-01-01 00:00+00' + v * INTERVAL '5000 hours 0.5 seconds' AS instant,
	repeat('é/ %=+:', CAST(v + 3 AS INTEGER)) AS name, CAST('\x00ff' || (v + 13) AS BYTEA) AS raw, ARRAY[v, NULL] AS list
	FROM (SELECT n, nullif(n, 3) AS v FROM generate_series(-2, 3) n) numbers`

func TestDeltalake(t *testing.T) {
	peer := laketest.NewUser(t).StartPython()
	for name, test := range map[string]func(laketest.Table, *laketest.Peer){
		"reads ours": readsOurs, "writes for us": writesForUs, "keeps its own rules": keepsItsRules,
		"writes statistics as structs": writesParsedStats,
	} {
		t.Run(name, func(t *testing.T) {
			table := laketest.NewUser(t).NewTable("delta")
			peer.As(table.User).Open(table)
			test(table, peer.As(table.User))
		})
	}
}

var partitionColumns = []string{"even", "tiny", "single", "wide", "price", "day", "naive", "instant", "name"}

// expectLookups finds each row by each of its values, which prunes by partitions or by statistics.
func expectLookups(table laketest.Table) {
	for _, column := range append(partitionColumns, "small", "huge", "raw") {
		for _, id := range []int{-2, 1} {
			filter := fmt.Sprintf(" WHERE %s IN (SELECT %[1]s FROM (%s) t WHERE id = %d)", column, everyType, id)
			table.Expect(table.Query("SELECT id FROM $table"+filter),
				table.Rows(table.Query("SELECT id FROM ("+everyType+") t"+filter)))
		}
	}
}

func readsOurs(table laketest.Table, peer *laketest.Peer) {
	want := table.Rows(table.Query(everyType))
	for _, partitionBy := range [][]string{{"id"}, partitionColumns} {
		table = table.NewTable("delta")
		table.Write(wayang.Append, everyType, partitionBy...)
		table.Expect(table.All(), want)
		expectLookups(table)
		peer.Open(table)
		table.Expect(peer.Read("t.rows()"), want)
		table.Expect(peer.Read(`t.query("SELECT * FROM t")`), want)
		table.Expect(peer.Read(`t.query("SELECT id FROM t WHERE small = 1 AND price = 11.25 AND day > '1970-01-01' AND
		naive = '1970-02-11 16:00:00.000123' AND name > 'é' AND NOT even AND wide > 0.3")`), "1")
	}
}

func writesForUs(table laketest.Table, peer *laketest.Peer) {
	source := peer.Folder + "/source.parquet"
	table.Check(table.Query(everyType).ToFile(source).Run(table.Context()))
	want := table.Rows(table.Query(everyType))
	for _, partitionBy := range []string{`["id"]`, `["even", "tiny", "wide", "price", "day", "naive", "instant", "name"]`} {
		table = table.NewTable("delta")
		peer.Open(table)
		peer.Do("deltalake.write_deltalake(t.path, pq.read_table(%q), partition_by=%s)", source, partitionBy)
		table.Expect(table.All(), want)
		peer.Do("t.load().create_checkpoint()")
		table.Expect(table.All(), want)
		expectLookups(table)
		table.Write(wayang.Upsert, everyType)
		table.Expect(peer.Read("t.rows()"), want)
	}
}

func keepsItsRules(table laketest.Table, peer *laketest.Peer) {
	peer.Do(`
	schema = pa.schema([pa.field("id", pa.int64(), False), ("tags", pa.map_(pa.string(), pa.struct({"n": pa.int8()})))])
	deltalake.write_deltalake(t.path, pa.Table.from_pylist([{"id": 1, "tags": [("a", {"n": 1})]}], schema),
		configuration={"delta.enableChangeDataFeed": "true"})`)
	table.Write(wayang.Append, "SELECT id + 1 AS id, tags FROM $table")
	table.Expect(peer.Read("t.rows()"), table.Rows(table.All()))
	table.Expect(peer.Read(`pa.table(t.load().load_cdf(starting_version=1).read_all()).select(["id", "_change_type"])`),
		"2,insert")
	peer.Do(`t.load().alter.add_constraint({"positive": "id > 0"})`)
	table.ExpectError(table.Writing(wayang.Append, "SELECT -1 AS id").Run(table.Context()), "positive")
}

func writesParsedStats(table laketest.Table, peer *laketest.Peer) {
	peer.Do(`deltalake.write_deltalake(t.path, pa.table({"id": [1], "note": ["a"]}),
		configuration={"delta.checkpoint.writeStatsAsJson": "false", "delta.checkpoint.writeStatsAsStruct": "true"})`)
	table.Check(os.Remove(table.Glob(table.Path, "*.parquet")[0]))
	peer.Do(`
	t.append([{"id": 2, "note": "b"}])
	t.load().create_checkpoint()`)
	table.Expect(table.Query("SELECT * FROM $table WHERE id = 2"), "2,b")
	table.Expect(table.Query("SELECT * FROM $table WHERE note >= 'b'"), "2,b")
}
