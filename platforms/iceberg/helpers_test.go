package iceberg_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/delta"
	"github.com/wayang/wayang/platforms/iceberg"
	"github.com/wayang/wayang/platforms/stores/azure"
	"github.com/wayang/wayang/platforms/stores/gcs"
	"github.com/wayang/wayang/platforms/stores/hdfs"
	"github.com/wayang/wayang/platforms/stores/s3"
)

// user runs jobs in a test, which fails if one does.
type user struct {
	*testing.T
	wayang *wayang.Context
}

func newUser(t *testing.T) user {
	c := wayang.New(
		wayang.WithTableFormat(iceberg.Format), wayang.WithTableFormat(delta.Format), wayang.WithPaths(true),
		wayang.WithOpener(iceberg.Open, iceberg.Schemes...), wayang.WithStore(s3.Open, "s3"),
		wayang.WithStore(gcs.Open, "gs"), wayang.WithStore(azure.Open, "azblob"), wayang.WithStore(hdfs.Open, "hdfs"))
	u := user{t, c}
	t.Cleanup(func() { u.check(c.Close()) })
	return u
}

func (u user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) expectError(err error, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			u.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// engine returns the URL of an engine of .ci/engines.
func (u user) engine(name string) string {
	u.Helper()
	url := os.Getenv("WAYANG_TEST_" + name)
	if url == "" {
		u.Skip("WAYANG_TEST_" + name + " is not set; see .ci/engines")
	}
	return url
}

func (u user) slowEngine(name string) string {
	u.Helper()
	if testing.Short() {
		u.Skip("it needs a slow engine")
	}
	return u.engine(name)
}

func (u user) newPath() string { return filepath.Join(u.TempDir(), "table") }

func (u user) tryWrite(path, query string, options wayang.WriteOptions) error {
	options.Format = "iceberg"
	return u.wayang.SQL(query).ToFile(path, options).Run(u.Context())
}

func (u user) append(path, query string, partitionBy ...string) {
	u.Helper()
	u.check(u.tryWrite(path, query, wayang.WriteOptions{Mode: wayang.Append, PartitionBy: partitionBy}))
}

// upsert goes by the column id, and takes a table of either format.
func (u user) upsert(path, query string) {
	u.Helper()
	u.check(u.wayang.SQL(query).ToFile(path, wayang.WriteOptions{Mode: wayang.Upsert, Key: []string{"id"}}).Run(u.Context()))
}

// tryRows returns a table's rows as sorted lines of CSV, with semicolons between them.
func (u user) tryRows(table *wayang.Table) (string, error) {
	var text strings.Builder
	err := table.ToWriter(&text, "csv", wayang.WriteOptions{RawFormulas: true}).Run(u.Context())
	lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")[1:]
	slices.Sort(lines)
	return strings.Join(lines, ";"), err
}

func (u user) rows(table *wayang.Table) string {
	u.Helper()
	text, err := u.tryRows(table)
	u.check(err)
	return text
}

func (u user) expect(table *wayang.Table, want string) {
	u.Helper()
	if got := u.rows(table); got != want {
		u.Errorf("got the rows\n%s\nwant\n%s", got, want)
	}
}

func (u user) expectSame(got, want *wayang.Table) {
	u.Helper()
	u.expect(got, u.rows(want))
}

func (u user) expectFailure(table *wayang.Table, parts ...string) {
	u.Helper()
	_, err := u.tryRows(table)
	u.expectError(err, parts...)
}

func (u user) read(path string, options ...wayang.ReadOptions) *wayang.Table {
	return u.wayang.Read(path, options...)
}

func (u user) sql(query string) *wayang.Table { return u.wayang.SQL(query) }

func (u user) history(table string) []wayang.TableVersion {
	u.Helper()
	versions, err := u.wayang.TableHistory(u.Context(), table)
	u.check(err)
	return versions
}

func (u user) glob(parts ...string) []string {
	u.Helper()
	paths, err := filepath.Glob(filepath.Join(parts...))
	u.check(err)
	return paths
}

func (u user) readFile(path string) []byte {
	u.Helper()
	data, err := os.ReadFile(path)
	u.check(err)
	return data
}

func (u user) writeFile(path string, data []byte) {
	u.Helper()
	u.check(os.WriteFile(path, data, 0o600))
}

// newestFile returns the metadata file of a folder table that its hint names.
func (u user) newestFile(table string) string {
	u.Helper()
	hint := u.readFile(filepath.Join(table, "metadata", "version-hint.text"))
	return filepath.Join(table, "metadata", "v"+string(hint)+".metadata.json")
}

type object = map[string]any

func (u user) metadata(file string) (document object) {
	u.Helper()
	decoder := json.NewDecoder(strings.NewReader(string(u.readFile(file))))
	decoder.UseNumber()
	u.check(decoder.Decode(&document))
	return document
}

// edit changes the newest metadata of a folder table in place.
func (u user) edit(table string, change func(document object)) {
	u.Helper()
	file := u.newestFile(table)
	document := u.metadata(file)
	change(document)
	text, err := json.Marshal(document)
	u.check(err)
	u.writeFile(file, text)
}

// everyType has values at both sides of 1970, and a row of NULLs.
const everyType = `SELECT n AS id, v % 2 = 0 AS even, CAST(v AS INTEGER) AS small, v * 1000000007 AS big,
	CAST(v AS REAL) / 4 AS single, CAST(v AS DOUBLE) / 8 AS wide, CAST(v * 1.25 AS DECIMAL(9,2)) AS price,
	CAST(v * 12345678901234567.891 AS DECIMAL(30,3)) AS huge, DATE '1970-01-01' + CAST(v * 200 AS INTEGER) AS day,
	TIME '12:00' + v * INTERVAL '1 hour' AS clock, TIMESTAMP '1970-01-01' + v * INTERVAL '1000 hours 1 second' AS local,
	TIMESTAMPTZ '1970-01-01 00:00+00' + v * INTERVAL '5000 hours' AS instant,
	repeat('é/ %=', CAST(v + 3 AS INTEGER)) AS "a name", CAST('\x00ff' || (v + 13) AS BYTEA) AS raw,
	CAST('f79c3e09-677c-4bbd-a479-3f349cb785' || (v + 13) AS UUID) AS code, ARRAY[v, NULL] AS list
	FROM (SELECT n, nullif(n, 4) AS v FROM generate_series(-3, 4) n) numbers`

// everyPartitioning has each transform of each type that takes it, with a filter that prunes by it.
var everyPartitioning = map[string]string{
	"even": "even", "small": "small = -1", "big": "big > 0", "single": "single = 0.25", "wide": "wide <= 0",
	"price": "price = -1.25", "huge": "huge < 0", "day": "day > DATE '1970-01-01'", "clock": "clock = TIME '11:00'",
	"local": "local < TIMESTAMP '1970-01-01'", "instant": "instant = TIMESTAMPTZ '1970-01-01 00:00+00'",
	"a name": `"a name" = 'é/ %='`, "raw": `raw = '\x00ff12'`, "code": "code = 'f79c3e09-677c-4bbd-a479-3f349cb78512'",

	"year(day),month(local),day(instant)":                                          "day < DATE '1969-12-31' AND local >= TIMESTAMP '1969-10-01'",
	"month(day),hour(local),year(instant)":                                         "local = TIMESTAMP '1969-11-20 07:59:59'",
	"bucket(3, small),bucket(2, price),bucket(5, a name)":                          `small = -2 AND price = -2.5 AND "a name" = 'é/ %='`,
	"bucket(4, day),bucket(4, instant),bucket(3, raw),bucket(3, code)":             `raw = '\x00ff12' AND day = DATE '1969-06-15'`,
	"truncate(2, small),truncate(200, price),truncate(2, a name),truncate(3, raw)": `small < -1 AND price >= -2.5 AND "a name" > 'é'`,
}

// terms splits a key of everyPartitioning.
func terms(partitioning string) []string {
	return strings.Split(strings.ReplaceAll(partitioning, "),", ")\n"), "\n")
}
