package iceberg_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wayang/wayang"
)

func TestEveryTypeAndTransformReadsBack(t *testing.T) {
	for partitioning, filter := range everyPartitioning {
		t.Run(partitioning, func(t *testing.T) {
			u := newUser(t)
			path := u.newPath()
			u.append(path, everyType+" WHERE n < 0", terms(partitioning)...)
			u.append(path, everyType+" WHERE n >= 0")
			u.upsert(path, everyType+" WHERE n IN (-3, 4)") // writes the manifests' partitions again
			u.expectSame(u.read(path), u.sql(everyType))
			want := u.Rows(u.sql(everyType).Filter(filter))
			if want == "" {
				t.Fatal("the filter keeps no row")
			}
			u.Expect(u.read(path).Filter(filter), want)
		})
	}
}

func TestEveryStore(t *testing.T) {
	for _, engine := range []string{"S3", "GCS", "HDFS"} {
		t.Run(engine, func(t *testing.T) {
			u := newUser(t)
			root, options, _ := strings.Cut(u.Engine(engine), "?")
			path := strings.TrimSuffix(root+"/iceberg-"+rand.Text()+"?"+options, "?")
			u.append(path, "SELECT n AS id, n % 2 AS odd FROM generate_series(1, 3) n", "odd")
			u.upsert(path, "SELECT 1::bigint AS id, 7::bigint AS odd")
			done, err := u.Wayang.ExpireTable(t.Context(), path, time.Now())
			u.Check(err)
			if done.Versions != 1 || done.Files != 1 {
				t.Errorf("expiry gives %+v", done)
			}
			u.Expect(u.read(path), "1,7;2,0;3,1")
		})
	}
}

func TestPruningOpensOnlyTheManifestsThatMatch(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	u.append(path, "SELECT 1 AS id, TIMESTAMP '2026-01-01 10:00' AS at", "day(at)")
	for _, manifest := range u.Glob(path, "metadata", "*-m0.avro") {
		u.Check(os.Remove(manifest))
	}
	u.append(path, "SELECT 2 AS id, TIMESTAMP '2026-01-02 10:00' AS at")
	u.append(path, "SELECT 3 AS id, TIMESTAMP '2026-01-03 10:00' AS at")
	u.Expect(u.read(path).Filter("at >= TIMESTAMP '2026-01-02'").Select("id"), "2;3")
	u.ExpectFailure(u.read(path), "-m0.avro", "missing")
}

func TestSchemaEvolvesAndOldVersionsKeepTheirs(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	u.append(path, "SELECT 1 AS id, 1.5::decimal(4,1) AS price, 2::real AS weight")
	u.append(path, "SELECT 5000000000 AS id, 12345.5::decimal(6,1) AS price, 0.1::float8 AS weight, 'new' AS note")
	u.Expect(u.read(path), "1,1.5,2,;5000000000,12345.5,0.1,new")
	u.Expect(u.read(path).Filter("id < 2 AND weight = 2").Select("id"), "1")
	u.Check(u.tryWrite(path, "SELECT 'x' AS id", wayang.WriteOptions{}))
	u.Expect(u.read(path), "x")

	versions := u.history(path)
	if len(versions) != 3 || versions[0].Operation != "overwrite" || versions[0].Summary["total-records"] != "1" {
		t.Fatalf("the history is %+v", versions)
	}
	first := versions[2]
	u.Expect(u.read(path, wayang.ReadOptions{Version: &first.Version}), "1,1.5,2")
	u.Expect(u.sql(fmt.Sprintf("SELECT id FROM '%s' FOR VERSION AS OF %d", path, first.Version)), "1")
	u.Expect(u.read(path, wayang.ReadOptions{Timestamp: first.Time.Format(time.RFC3339Nano)}), "1,1.5,2")
	u.Expect(u.read(filepath.Join(path, "metadata", "v1.metadata.json")), "1,1.5,2")
	u.ExpectFailure(u.read(path, wayang.ReadOptions{Timestamp: "2001-01-01"}), "no snapshot as old")
	u.ExpectFailure(u.read(path, wayang.ReadOptions{Version: new(int64(7))}), "no snapshot 7")
	u.ExpectFailure(u.read(path, wayang.ReadOptions{Ref: "mian"}), `no branch or tag "mian"`)
}

func TestDefaults(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	u.append(path, "SELECT 1 AS id")
	point := object{"type": "struct", "fields": []object{{"id": 9, "name": "x", "type": "int", "initial-default": 4}}}
	counts := object{"type": "map", "key-id": 10, "key": "string", "value-id": 11, "value": "int"}
	oneCount := object{"keys": []any{"a"}, "values": []any{1}}
	u.edit(path, func(m object) {
		schema := m["schemas"].([]any)[0].(object)
		schema["fields"] = append(schema["fields"].([]any),
			object{"id": 2, "name": "n", "type": "long", "required": true, "initial-default": 7, "write-default": 8},
			object{"id": 3, "name": "price", "type": "decimal(9, 2)", "initial-default": "14.20"},
			object{"id": 4, "name": "at", "type": "timestamptz", "initial-default": "2017-11-16T22:31:08.123456+00:00"},
			object{"id": 5, "name": "raw", "type": "fixed[2]", "initial-default": "00FF"},
			object{"id": 6, "name": "point", "type": point, "initial-default": object{}},
			object{"id": 7, "name": "counts", "type": counts, "initial-default": oneCount},
			object{"id": 8, "name": "later", "type": "unknown"})
		m["last-column-id"], m["format-version"] = 11, 3
	})
	u.append(path, "SELECT 2 AS id")
	u.Expect(u.read(path).Select("id, n, price, at = '2017-11-16 22:31:08.123456+00', raw, (point).x, counts['a'], later"),
		`1,7,14.20,true,\x00ff,4,1,;2,8,,,,,,`)
}

func TestTheOldestFormOfVersion1(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	u.append(path, "SELECT n AS id, n % 2 AS odd FROM generate_series(1, 3) n", "odd")
	u.edit(path, func(m object) {
		snapshot := m["snapshots"].([]any)[0].(object)
		old := object{
			"format-version": 1, "schema": m["schemas"].([]any)[0],
			"partition-spec": []object{{"name": "odd", "transform": "identity", "source-id": 2}},
			"snapshots": []object{{
				"snapshot-id": snapshot["snapshot-id"], "timestamp-ms": snapshot["timestamp-ms"],
				"manifests": u.Glob(path, "metadata", "*-m0.avro"),
			}},
		}
		for _, key := range []string{"location", "last-updated-ms", "last-column-id", "current-snapshot-id"} {
			old[key] = m[key]
		}
		clear(m)
		maps.Copy(m, old)
	})
	u.Expect(u.read(path).Filter("odd = 1"), "1,1;3,1")
	u.append(path, "SELECT 4 AS id, 0 AS odd, 'new' AS note")
	u.Expect(u.read(path), "1,1,;2,0,;3,1,;4,0,new")
}

func TestNanosecondsAreKeptOrRefused(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	const whole, fine = "2026-01-01 10:00:00.000001", "2026-01-01 10:00:00.000001002"
	rows := func(at string) string { return "SELECT 1 AS id, CAST('" + at + "' AS TIMESTAMP(9)) AS at" }
	u.append(path, rows(whole))
	u.ExpectError(u.tryWrite(path, rows(fine), wayang.WriteOptions{Mode: wayang.Append}), `"at"`)
	u.Expect(u.read(path), "1,"+whole)

	path = u.newPath()
	u.append(path, "SELECT 1 AS id, DATE '2026-01-01' AS at", "day(at)")
	u.edit(path, func(m object) {
		m["schemas"].([]any)[0].(object)["fields"].([]any)[1].(object)["type"] = "timestamp_ns"
		m["format-version"] = 3
	})
	u.append(path, rows(fine))
	u.Expect(u.read(path).Filter("at >= '2026-01-01'"), "1,2026-01-01 00:00:00;1,"+fine)
	u.Expect(u.read(path).Filter("at > '"+whole+"'"), "1,"+fine)
}

func TestManifestsStayFew(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	for n := range 40 {
		u.append(path, fmt.Sprintf("SELECT %d AS id", n), "bucket(2, id)")
	}
	done, err := u.Wayang.ExpireTable(t.Context(), path, time.Now())
	u.Check(err)
	if manifests := u.Glob(path, "metadata", "*.avro"); len(manifests) > 17 || done.Versions != 39 || done.Files != 0 {
		t.Errorf("%d manifests are left after %+v", len(manifests), done)
	}
	u.Expect(u.read(path).Aggregate("count(*), sum(id)"), "40,780")
	compacted, err := u.Wayang.CompactTable(t.Context(), path)
	u.Check(err)
	if compacted.Removed != 40 || compacted.Added != 2 || u.history(path)[0].Operation != "replace" {
		t.Errorf("compaction gives %+v", compacted)
	}
	u.Expect(u.read(path).Aggregate("count(*), sum(id)"), "40,780")
}

func TestExpiryKeepsWhatTagsAndRecentVersionsNeed(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	for n := range 4 {
		u.Check(u.tryWrite(path, fmt.Sprintf("SELECT %d AS id", n), wayang.WriteOptions{}))
		time.Sleep(2 * time.Millisecond) // so that the versions' times differ
	}
	versions := u.history(path)
	u.edit(path, func(m object) {
		m["refs"].(object)["first"] = object{"type": "tag", "snapshot-id": versions[3].Version}
	})
	done, err := u.Wayang.ExpireTable(t.Context(), path, versions[1].Time)
	u.Check(err)
	if done.Versions != 1 || done.Files != 1 {
		t.Errorf("expiry gives %+v", done)
	}
	u.Expect(u.read(path, wayang.ReadOptions{Ref: "first"}), "0")
	u.Expect(u.read(path, wayang.ReadOptions{Version: &versions[1].Version}), "2")
	u.ExpectFailure(u.read(path, wayang.ReadOptions{Timestamp: versions[2].Time.Format(time.RFC3339Nano)}), "no snapshot")

	u.edit(path, func(m object) { m["properties"] = object{"gc.enabled": "false"} })
	_, err = u.Wayang.ExpireTable(t.Context(), path, time.Now())
	u.ExpectError(err, "gc.enabled")
}

func TestACopyIsATableOfItsOwn(t *testing.T) {
	u := newUser(t)
	original, copied := u.newPath(), u.newPath()
	u.append(original, "SELECT n AS id, 'old' AS note FROM generate_series(1, 2) n")
	u.Check(os.CopyFS(copied, os.DirFS(original)))
	u.upsert(copied, "SELECT 2 AS id, 'new' AS note")
	_, err := u.Wayang.ExpireTable(t.Context(), copied, time.Now())
	u.Check(err)
	u.Expect(u.read(original), "1,old;2,old")
	u.Check(os.RemoveAll(original))
	u.Expect(u.read(copied), "1,old;2,new")
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	u.append(path, "SELECT 0 AS id")
	var writers sync.WaitGroup
	for n := range 12 {
		writers.Go(func() {
			err := u.tryWrite(path, fmt.Sprintf("SELECT %d AS id", n+1), wayang.WriteOptions{Mode: wayang.Append})
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	u.Expect(u.read(path).Aggregate("count(*), sum(id)"), "13,78")
	lists := u.Glob(path, "metadata", "snap-*")
	if len(lists) != 13 || filepath.Base(u.newestFile(path)) != "v13.metadata.json" {
		t.Errorf("there are %d manifest lists, and the hint names %s", len(lists), u.newestFile(path))
	}
}

func TestTheNewestFileCountsWhateverTheHintSays(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	u.append(path, "SELECT 1 AS id")
	u.edit(path, func(m object) { m["properties"] = object{"write.metadata.compression-codec": "gzip"} })
	u.append(path, "SELECT 2 AS id")
	u.Expect(u.read(filepath.Join(path, "metadata", "v2.gz.metadata.json")), "1;2")
	u.writeFile(filepath.Join(path, "metadata", "version-hint.text"), []byte("1"))
	u.writeFile(filepath.Join(path, "metadata", "12345678-1234-4234-8234-123456789012.metadata.json"), []byte("{"))
	u.Expect(u.read(path), "1;2")
}

func TestDamageIsReportedWithItsFile(t *testing.T) {
	for _, pattern := range []string{"metadata/*.json", "metadata/snap-*", "metadata/*-m0.avro", "data/*.parquet"} {
		u := newUser(t)
		path := u.newPath()
		u.append(path, "SELECT 1 AS id")
		file := u.Glob(path, pattern)[0]
		whole := u.readFile(file)
		damaged := [][]byte{nil, whole[:len(whole)/2], whole[:len(whole)-3], bytes.Repeat([]byte{0xff}, len(whole))}
		if filepath.Ext(file) == ".avro" { // cut off after its header, which ends as the file does
			marker := whole[len(whole)-16:]
			damaged = append(damaged, whole[:bytes.Index(whole, marker)+len(marker)])
		}
		for _, data := range damaged {
			u.writeFile(file, data)
			u.ExpectFailure(u.read(path), filepath.Base(file))
		}
		if filepath.Ext(file) != ".json" {
			u.Check(os.Remove(file))
			u.ExpectFailure(u.read(path), filepath.Base(file), "missing")
		}
	}
}

func TestWhatIsLackingIsRefusedByName(t *testing.T) {
	addColumn := func(typeName string) func(object) {
		return func(m object) {
			schema := m["schemas"].([]any)[0].(object)
			schema["fields"] = append(schema["fields"].([]any), object{"id": 2, "name": "more", "type": typeName})
		}
	}
	for _, c := range []struct {
		change       func(object)
		read, write  string
		readsFirstID bool
	}{
		{func(m object) { m["format-version"] = 4 }, "format version 4", "format version 4", false},
		{func(m object) { m["snapshots"].([]any)[0].(object)["key-id"] = "k" }, "encrypted", "encrypted", false},
		{addColumn("variant"), "variant", "variant", true},
		{addColumn("geometry"), "geometry", "geometry", true},
		{func(m object) {
			m["partition-specs"].([]any)[0].(object)["fields"].([]any)[0].(object)["transform"] = "zorder"
		}, "", "zorder", true},
	} {
		u := newUser(t)
		path := u.newPath()
		u.append(path, "SELECT 1 AS id", "bucket(4, id)")
		u.edit(path, c.change)
		if c.read != "" {
			u.ExpectFailure(u.read(path), c.read)
		}
		if c.readsFirstID {
			u.Expect(u.read(path).Filter("id = 1").Select("id"), "1")
		}
		u.ExpectError(u.tryWrite(path, "SELECT 2 AS id", wayang.WriteOptions{Mode: wayang.Append}), c.write)
	}
}

func TestWrongWritesChangeNothing(t *testing.T) {
	u := newUser(t)
	path := u.newPath()
	const rows = "SELECT 1 AS id, DATE '2026-01-01' AS day"
	for partitioning, want := range map[string]string{
		"hour(day)": "DATE cannot be partitioned so", "bucket(0, id)": "bucket(N, column)", "week(day)": "year, month",
		"day(dya)": `"dya" is not a column`, "year(day),month(day)": "already divides",
	} {
		u.ExpectError(u.tryWrite(path, rows, wayang.WriteOptions{PartitionBy: terms(partitioning)}), want)
	}
	u.append(path, rows, "months(day)", "bucket(id, 4)")
	u.ExpectError(u.tryWrite(path, rows, wayang.WriteOptions{PartitionBy: []string{"day"}}), "bucket(4, id), month(day)")
	u.ExpectError(u.tryWrite(path, "SELECT 1 AS id", wayang.WriteOptions{}), `partitioned by the column "day"`)
	u.ExpectError(u.tryWrite(u.newestFile(path), rows, wayang.WriteOptions{}), "name the table's folder")
	u.Expect(u.read(path), "1,2026-01-01")
}
