package iceberg_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/wayang/wayang"
)

// selected returns the rows of a query of Spark's.
func (p *peer) selected(query string, args ...any) *wayang.Table {
	p.Helper()
	folder := filepath.Join(p.TempDir(), "rows")
	p.program.Do("INSERT OVERWRITE DIRECTORY '"+folder+"' USING parquet "+query, args...)
	return p.read(folder)
}

// TestWithSpark covers Delta too, so that one JVM serves both formats.
func TestWithSpark(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a slow engine")
	}
	u := newUser(t)
	args := []string{"-Xmx1500m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + t.TempDir()}
	for _, name := range []string{
		"java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch", "sun.util.calendar",
	} {
		args = append(args, "--add-opens=java.base/"+name+"=ALL-UNNAMED")
	}
	spark := u.StartPeer("java", append(args, "-cp", u.Engine("SPARK_LAKE"), "testdata/SparkPeer.java")...)
	spark.Do(`CREATE TEMPORARY VIEW source AS SELECT CAST(id AS INT) AS id, nullif(concat('name', id %% 4), 'name3') AS name,
		CAST(id / 4 AS FLOAT) AS weight, CAST(id * 1.5 AS DECIMAL(5,1)) AS price,
		timestamp_seconds((id - 6) * 40000) AS at, named_struct('x', CAST(id AS INT), 'y', 'why') AS point,
		array(id, NULL) AS list, map('k', named_struct('v', id)) AS pairs FROM range(12)`)
	runEach(t, spark, map[string]func(*peer){
		"it reads our Iceberg": sparkReadsOurIceberg, "version 1": sparksVersion1, "version 2": sparksVersion2,
		"version 3": sparksVersion3, "it reads our Delta": sparkReadsOurDelta, "its Delta": sparksDelta,
	})
}

// sparkTypes leaves out the types that Spark lacks.
const sparkTypes = "SELECT * EXCLUDE (clock, code) FROM (" + everyType + ") t"

func sparkReadsOurIceberg(p *peer) {
	path := filepath.Join(p.program.Folder, "ours")
	p.append(path, sparkTypes, "bucket(3, a name)", "truncate(200, price)", "month(local)", "bucket(2, huge)", "day", "raw")
	p.upsert(path, sparkTypes+" WHERE id = 1")
	p.expectSame(p.selected("SELECT * FROM ice.ours"), p.sql(sparkTypes))
	p.Expect(p.selected("SELECT id FROM ice.ours WHERE `a name` = repeat('é/ %%=', 5) AND price = 2.5 AND day > '1970-01-01'"+
		" AND huge = 24691357802469135.782 AND local > TIMESTAMP_NTZ '1970-03-01' AND wide = 0.25"), "2")
	p.program.Do("DELETE FROM ice.ours WHERE id = 2")
	p.expectSame(p.read(path), p.sql(sparkTypes).Filter("id <> 2"))
}

// expectAgreement compares a table that Spark wrote. It then changes the table in every way, and compares it again.
func (p *peer) expectAgreement(path, name string) {
	p.Helper()
	theirs := p.selected("SELECT * FROM " + name)
	p.expectSame(p.read(path), theirs)
	for _, filter := range []string{"id = 5", "at < TIMESTAMPTZ '1970-01-01 00:00+00'", "price > 6"} {
		p.expectSame(p.read(path).Filter(filter), theirs.Filter(filter))
	}
	before := filepath.Join(p.TempDir(), "before.parquet")
	p.Check(p.read(path).ToFile(before).Run(p.Context()))
	changed := "SELECT * REPLACE (CASE WHEN id = 5 THEN -price ELSE price END AS price) FROM '" + before + "'"
	p.upsert(path, changed+" WHERE id = 5")
	p.expectSame(p.selected("SELECT * FROM "+name), p.sql(changed))
	_, err := p.Wayang.CompactTable(p.Context(), path)
	p.Check(err)
	_, err = p.Wayang.ExpireTable(p.Context(), path, time.Now())
	p.Check(err)
	p.expectSame(p.selected("SELECT * FROM "+name), p.sql(changed))
}

func sparksVersion1(p *peer) {
	p.program.Do(`
	CREATE TABLE ice.v1 USING iceberg PARTITIONED BY (days(at), name)
		TBLPROPERTIES ('format-version' = '1', 'write.metadata.compression-codec' = 'gzip') AS SELECT * FROM source WHERE id < 6
	ALTER TABLE ice.v1 DROP PARTITION FIELD name
	ALTER TABLE ice.v1 RENAME COLUMN name TO label
	INSERT INTO ice.v1 SELECT * FROM source WHERE id >= 6`)
	p.expectAgreement(filepath.Join(p.program.Folder, "v1"), "ice.v1")
	p.program.Do("CREATE TABLE ice.orc USING iceberg TBLPROPERTIES ('write.format.default' = 'orc') AS SELECT 1 AS id")
	p.ExpectFailure(p.read(filepath.Join(p.program.Folder, "orc")), "format ORC")
}

const mergeOnRead = "'write.delete.mode' = 'merge-on-read', 'write.update.mode' = 'merge-on-read'"

func sparksVersion2(p *peer) {
	p.program.Do(`
	CREATE TABLE ice.v2 USING iceberg PARTITIONED BY (truncate(5, name))
		TBLPROPERTIES (%s, 'write.delete.granularity' = 'partition') AS SELECT * FROM source WHERE id < 6
	INSERT INTO ice.v2 SELECT * FROM source WHERE id >= 6
	ALTER TABLE ice.v2 CREATE BRANCH early
	DELETE FROM ice.v2 WHERE id IN (0, 8)
	EQUALITY ice.v2 name name2
	ALTER TABLE ice.v2 DROP PARTITION FIELD truncate(5, name)
	ALTER TABLE ice.v2 ADD COLUMN flag STRING
	INSERT INTO ice.v2 SELECT id + 20, name, weight, price, at, point, list, pairs, concat('f', id %% 2) FROM source
	EQUALITY ice.v2 flag f0
	EQUALITY ice.v2 name null
	ALTER TABLE ice.v2 ALTER COLUMN id TYPE BIGINT
	ALTER TABLE ice.v2 ALTER COLUMN weight TYPE DOUBLE
	ALTER TABLE ice.v2 ALTER COLUMN price TYPE DECIMAL(20,1)
	ALTER TABLE ice.v2 RENAME COLUMN point.x TO z
	ALTER TABLE ice.v2 DROP COLUMN point.y
	ALTER TABLE ice.v2 ADD COLUMNS (point.y INT FIRST, pairs.value.w STRING)
	ALTER TABLE ice.v2 ADD PARTITION FIELD bucket(2, id)
	UPDATE ice.v2 SET name = 'name2' WHERE id = 1`, mergeOnRead)
	path := filepath.Join(p.program.Folder, "v2")
	p.Expect(p.read(path).Select("id"), "1;21;25;29;4;5;9")
	p.expectSame(p.read(path, wayang.ReadOptions{Ref: "early"}), p.selected("SELECT * FROM ice.v2 VERSION AS OF 'early'"))
	p.expectAgreement(path, "ice.v2")
	p.Expect(p.selected("SELECT count(*) FROM ice.v2.delete_files"), "0")
	p.Expect(p.read(path, wayang.ReadOptions{Ref: "early"}).Aggregate("count(*)"), "12")
}

func sparksVersion3(p *peer) {
	p.program.Do(`
	CREATE TABLE ice.v3 USING iceberg PARTITIONED BY (bucket(2, id)) TBLPROPERTIES (%s) AS SELECT * FROM source
	DELETE FROM ice.v3 WHERE id IN (0, 1, 2, 3)
	ALTER TABLE ice.v3 SET TBLPROPERTIES ('format-version' = '3')
	DELETE FROM ice.v3 WHERE id IN (4, 7)
	DEFAULT ice.v3 origin old
	INSERT INTO ice.v3 SELECT id + 20, name, weight, price, at, point, list, pairs, 'new' FROM source WHERE id < 4
	DELETE FROM ice.v3 WHERE id IN (8, 21)`, mergeOnRead)
	path := filepath.Join(p.program.Folder, "v3")
	p.Expect(p.read(path).Select("id, origin"), "10,old;11,old;20,new;22,new;23,new;5,old;6,old;9,old")
	p.expectAgreement(path, "ice.v3")
	p.program.Do("INSERT INTO ice.v3 (id, origin) VALUES (30, 'last')")
	p.Expect(p.selected("SELECT count(DISTINCT _row_id) FROM ice.v3"), "9")
}

func sparkReadsOurDelta(p *peer) {
	path := filepath.Join(p.program.Folder, "our_delta")
	options := wayang.WriteOptions{Format: "delta", Mode: wayang.Append, PartitionBy: []string{"even", "day", "instant"}}
	rows := `SELECT * EXCLUDE ("a name"), "a name" AS name FROM (` + sparkTypes + ") t"
	p.Check(p.sql(rows).ToFile(path, options).Run(p.Context()))
	p.upsert(path, rows+" WHERE id = 1")
	p.expectSame(p.selected("SELECT * FROM delta.`%s`", path), p.sql(rows))
}

func sparksDelta(p *peer) {
	path := filepath.Join(p.program.Folder, "their_delta")
	p.program.Do(`
	CREATE TABLE delta.%[1]s USING delta PARTITIONED BY (name) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true',
		'delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true') AS SELECT * FROM source
	DELETE FROM delta.%[1]s WHERE id IN (0, 9)
	ALTER TABLE delta.%[1]s RENAME COLUMN weight TO mass
	ALTER TABLE delta.%[1]s ALTER COLUMN id TYPE BIGINT
	INSERT INTO delta.%[1]s SELECT id + 5000000000, name, weight, price, at, point, list, pairs FROM source WHERE id < 2`,
		"`"+path+"`")
	p.expectAgreement(path, "delta.`"+path+"`")
}
