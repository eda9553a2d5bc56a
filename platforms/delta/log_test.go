package delta_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
)

type object = map[string]any

// table is a local Delta table whose log a test writes to.
type table struct{ laketest.Table }

// newTable returns a table with the rows of a query, as version 0.
func newTable(t *testing.T, query string, partitionBy ...string) table {
	made := table{laketest.NewUser(t).NewTable("delta")}
	made.Write(wayang.Append, query, partitionBy...)
	return made
}

func (t table) logFile(version int, extension string) string {
	return filepath.Join(t.Path, "_delta_log", fmt.Sprintf("%020d.%s", version, extension))
}

func (t table) latest() int { return int(t.Versions()[0].Version) }

// first reads version 0, and nothing of the later ones.
func (t table) first() *wayang.Table {
	return t.Wayang.Read(t.Path, wayang.ReadOptions{Version: new(int64)})
}

// action returns the first action of a kind in a version.
func (t table) action(version int, kind string) object {
	text, err := os.ReadFile(t.logFile(version, "json"))
	t.Check(err)
	for line := range strings.Lines(string(text)) {
		var action map[string]object
		t.Check(json.Unmarshal([]byte(line), &action))
		if action[kind] != nil {
			return action[kind]
		}
	}
	t.Fatalf("version %d has no %s", version, kind)
	return nil
}

func (t table) commit(actions ...object) {
	var text []byte
	for _, action := range actions {
		line, err := json.Marshal(action)
		t.Check(err)
		text = append(append(text, line...), '\n')
	}
	t.Check(os.WriteFile(t.logFile(t.latest()+1, "json"), text, 0o600))
}

// features returns a protocol with features for readers and writers.
func features(names ...string) object {
	return object{"protocol": object{
		"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": names, "writerFeatures": names,
	}}
}

func writerFeature(name string) object {
	return object{"protocol": object{"minReaderVersion": 1, "minWriterVersion": 7, "writerFeatures": []string{name}}}
}

// metadata returns that of version 0 with some properties, and with other columns if any are given.
func (t table) metadata(properties object, columns ...string) object {
	metadata := t.action(0, "metaData")
	metadata["configuration"] = properties
	if len(columns) > 0 {
		metadata["schemaString"] = `{"type":"struct","fields":[` + strings.Join(columns, ",") + `]}`
	}
	return object{"metaData": metadata}
}

func column(name, typeInJSON, metadata string) string {
	return fmt.Sprintf(`{"name":%q,"type":%s,"nullable":true,"metadata":{%s}}`, name, typeInJSON, metadata)
}

func mapped(name, typeInJSON string, id int, physical string) string {
	return column(name, typeInJSON,
		fmt.Sprintf(`"delta.columnMapping.id":%d,"delta.columnMapping.physicalName":%q`, id, physical))
}

func TestUnknownFeaturesAreRefusedByName(t *testing.T) {
	unreadable := newTable(t, "SELECT 1 AS id")
	unreadable.commit(features("catalogManaged"))
	unreadable.ExpectFailure(unreadable.All(), "catalogManaged")
	unreadable.Expect(unreadable.first(), "1")

	withRule := func(key string) func(table) object {
		return func(t table) object { return t.metadata(nil, column("id", `"integer"`, strconv.Quote(key)+`:"1"`)) }
	}
	withProperty := func(key, value string) func(table) object {
		return func(t table) object { return t.metadata(object{key: value}) }
	}
	for want, change := range map[string]func(table) object{
		"rowTracking": func(table) object { return writerFeature("rowTracking") },
		"version 8": func(table) object {
			return object{"protocol": object{"minReaderVersion": 1, "minWriterVersion": 8}}
		},
		"CHECK constraint positive":  withProperty("delta.constraints.positive", "id > 0"),
		"delta.appendOnly":           withProperty("delta.appendOnly", "true"),
		"delta.enableChangeDataFeed": withProperty("delta.enableChangeDataFeed", "true"),
		"invariants":                 withRule("delta.invariants"),
		"generatedColumns":           withRule("delta.generationExpression"),
		"identityColumns":            withRule("delta.identity.start"),
		"allowColumnDefaults":        withRule("CURRENT_DEFAULT"),
	} {
		table := newTable(t, "SELECT 1 AS id")
		table.commit(change(table))
		table.ExpectError(table.Writing(wayang.Upsert, "SELECT 1 AS id").Run(t.Context()), want)
		table.Expect(table.All(), "1")
	}
}

func TestNotNullAndBytesAreEnforced(t *testing.T) {
	table := newTable(t, "SELECT CAST(1 AS SMALLINT) AS id, 1 AS n")
	table.commit(table.metadata(nil, `{"name":"id","type":"byte","nullable":false,"metadata":{}}`,
		column("n", `"integer"`, "")))
	for query, want := range map[string]string{
		"SELECT NULL AS id": "NOT NULL", "SELECT 1 AS n": `lack the column "id"`,
		"SELECT CAST(128 AS SMALLINT) AS id": "one byte",
	} {
		table.ExpectError(table.Writing(wayang.Append, query).Run(t.Context()), want)
	}
	table.Write(wayang.Append, "SELECT CAST(-128 AS SMALLINT) AS id")
	table.Write(wayang.Append, "SELECT 300 AS id")
	table.Expect(table.All(), "-128,;1,1;300,")
}

func TestPartitionValuesThatWouldNotReadBack(t *testing.T) {
	for _, value := range []string{"''", "DATE 'infinity'", "TIMESTAMPTZ '-infinity'", `BYTEA '\xff'`} {
		table := laketest.NewUser(t).NewTable("delta")
		err := table.Writing(wayang.Append, "SELECT 1 AS id, "+value+" AS part", "part").Run(t.Context())
		table.ExpectError(err, `the partition column "part"`)
	}
}

func TestDamageIsNamed(t *testing.T) {
	overwrite := func(text string) func(string) error {
		return func(file string) error { return os.WriteFile(file, []byte(text), 0o600) }
	}
	for name, damage := range map[string]func(file string) error{
		"missing": os.Remove, "empty": overwrite(""), "cut short": overwrite(`{"add":{"path":"a`),
		"no path": overwrite(`{"add":{}}`), "wrong type": overwrite(`{"add":{"path":1}}`),
	} {
		t.Run(name, func(t *testing.T) {
			table := newTable(t, "SELECT 1 AS id")
			table.Write(wayang.Append, "SELECT 2 AS id")
			table.Write(wayang.Append, "SELECT 3 AS id")
			table.Check(damage(table.logFile(1, "json")))
			table.ExpectFailure(table.All(), "00000000000000000001.json", "corrupt")
			data := filepath.Join(table.Path, table.action(0, "add")["path"].(string))
			table.Check(damage(data))
			table.ExpectFailure(table.first(), data)
		})
	}
}

func TestColumnMapping(t *testing.T) {
	for _, mode := range []string{"name", "id"} {
		table := newTable(t, "SELECT 1 AS a, 'p' AS b WHERE false")
		properties := object{"delta.columnMapping.mode": mode, "delta.columnMapping.maxColumnId": "7"}
		table.commit(features("columnMapping"),
			table.metadata(properties, mapped("a", `"integer"`, 1, "x"), mapped("b", `"string"`, 2, "y")))
		table.Write(wayang.Append, "SELECT 1 AS a, 'p' AS b, TIMESTAMP '2020-01-01' AS c")
		schema := table.action(2, "metaData")["schemaString"].(string)
		if !strings.Contains(schema, `"delta.columnMapping.id":8`) {
			t.Errorf("the new column has no new id in %s", schema)
		}
		// The columns swap their names, and one is dropped and added again.
		table.commit(table.metadata(properties,
			mapped("b", `"integer"`, 1, "x"), mapped("a", `"string"`, 2, "y"),
			mapped("c", `"long"`, 9, "z")))
		table.Expect(table.Query("SELECT a, b, c FROM $table WHERE b = 1"), "p,1,")
	}
}

func TestWidenedTypes(t *testing.T) {
	table := newTable(t, "SELECT 1 AS a, CAST(0.1 AS REAL) AS b, DATE '2020-01-02' AS c, 1.5 AS d, 7 AS e, 8 AS f")
	added := table.action(0, "add")
	added["stats"] = `{"numRecords":1,"minValues":{"b":0.1,"c":"2020-01-02","d":1.5},
		"maxValues":{"b":0.1,"c":"2020-01-02","d":1.5}}`
	table.commit(features("typeWidening", "timestampNtz"), object{"add": added},
		table.metadata(object{"delta.enableTypeWidening": "true"},
			column("a", `"integer"`, ""),
			column("b", `"double"`, `"delta.typeChanges":[{"fromType":"float","toType":"double"}]`),
			column("c", `"timestamp_ntz"`, ""), column("d", `"decimal(25,3)"`, ""),
			column("e", `"double"`, ""), column("f", `"decimal(12,2)"`, "")))
	const row = "1,0.10000000149011612,2020-01-02 00:00:00,1.500,7,8.00"
	table.Expect(table.Query("SELECT * FROM $table WHERE b >= 0.1000000001 AND c = TIMESTAMP '2020-01-02' AND d = 1.5"),
		row)

	table.Write(wayang.Append, "SELECT 5000000000 AS a")
	table.Expect(table.All(), row+";5000000000,,,,,")
	schema := table.action(2, "metaData")["schemaString"].(string)
	files := table.Glob(table.Path, "*.parquet")
	if !strings.Contains(schema, `[{"fromType":"integer","toType":"long"}]`) || len(files) != 2 {
		t.Errorf("the type was not widened in place: %s", schema)
	}
}

func TestDeletionVectorsInline(t *testing.T) {
	// The positions 3, 4, 7, 11, 18 and 29, in Z85.
	vector := object{
		"storageType": "i", "pathOrInlineDv": "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L",
		"sizeInBytes": 44, "cardinality": 6,
	}
	table := newTable(t, "SELECT n AS id, 'n' || n AS note FROM generate_series(0, 29) AS n")
	added := table.action(0, "add")
	added["deletionVector"] = vector
	table.commit(features("deletionVectors"), object{"add": added}, object{"remove": object{"path": added["path"]}})
	const summary = "SELECT count(*), count(id), max(id), sum(id) FROM $table"
	table.Expect(table.Query(summary), "24,24,28,363")
	table.Expect(table.Query("SELECT count(*) FROM $table"), "24")
	table.Expect(table.Query("SELECT id FROM $table ORDER BY id DESC LIMIT 1"), "28")
	table.Expect(table.Query("SELECT note FROM $table WHERE id % 7 = 4"), "n25")
	table.Write(wayang.Upsert, "SELECT n AS id, 'new' AS note FROM generate_series(4, 5) AS n")
	table.Expect(table.Query(summary), "25,25,28,367")
}

func TestCheckpointsStandInForTheLog(t *testing.T) {
	table := newTable(t, "SELECT 0 AS id, CAST(NULL AS TEXT) AS part", "part")
	table.commit(object{"txn": object{"appId": "stream", "version": 41}})
	for id := 2; id <= 11; id++ {
		table.Write(wayang.Upsert, fmt.Sprintf("SELECT %d AS id, 'p' AS part", id/2))
	}
	const rows = "0,;1,p;2,p;3,p;4,p;5,p"
	lastYear := time.Now().AddDate(-1, 0, 0)
	for version := range 11 {
		table.Check(os.Chtimes(table.logFile(version, "json"), lastYear, lastYear))
	}
	_, err := table.Wayang.ExpireTable(t.Context(), table.Path, time.Now())
	table.Check(err)
	if versions := table.Versions(); len(versions) != 2 {
		t.Errorf("the log has kept %v", versions)
	}
	table.Expect(table.All(), rows)
	table.ExpectFailure(table.Query("SELECT * FROM $table FOR VERSION AS OF 9"), "the versions 10 to 11")
	checkpoint := table.logFile(10, "checkpoint.parquet")
	table.Expect(table.Query(`SELECT max(txn.version), count("add"), count(remove) FROM '`+checkpoint+`'`), "41,6,4")

	peer := table.StartPython()
	peer.Open(table.Table)
	table.Expect(peer.Read("t.rows()"), rows)
	table.Check(os.WriteFile(checkpoint, []byte("not Parquet at all"), 0o600))
	table.ExpectFailure(table.All(), checkpoint)
}

func TestTimesInCommits(t *testing.T) {
	table := newTable(t, "SELECT 1 AS id")
	tomorrow := time.Now().AddDate(0, 0, 1).UnixMilli()
	table.commit(object{"commitInfo": object{"inCommitTimestamp": tomorrow}}, writerFeature("inCommitTimestamp"),
		table.metadata(object{"delta.enableInCommitTimestamps": "true"}))
	table.Write(wayang.Append, "SELECT 2 AS id")
	if got := table.Versions()[0].Time.UnixMilli(); got != tomorrow+1 {
		t.Errorf("the commit has the time %d, want %d", got, tomorrow+1)
	}
	table.Expect(table.Query("SELECT * FROM $table FOR TIMESTAMP AS OF now() + INTERVAL '1 hour'"), "1")
}

func TestExpiryLeavesTheFilesOfAnotherTable(t *testing.T) {
	source, clone := newTable(t, "SELECT 1 AS id"), newTable(t, "SELECT 2 AS id")
	added := source.action(0, "add")
	added["path"] = "file:" + filepath.Join(source.Path, added["path"].(string))
	clone.commit(object{"add": added})
	clone.Expect(clone.All(), "1;2")
	clone.Write(wayang.Replace, "SELECT 3 AS id")
	_, err := clone.Wayang.ExpireTable(t.Context(), clone.Path, time.Now().Add(time.Hour))
	clone.Check(err)
	source.Expect(source.All(), "1")
}

func TestNanosecondsAreNeverDropped(t *testing.T) {
	table := newTable(t, "SELECT CAST('2020-01-01 00:00:00.000001' AS TIMESTAMP(9)) AS t")
	finer := table.Writing(wayang.Append, "SELECT CAST('2020-01-01 00:00:00.000000001' AS TIMESTAMP(9)) AS t")
	table.ExpectError(finer.Run(t.Context()), "cannot hold")
	table.Expect(table.All(), "2020-01-01 00:00:00.000001")
}
