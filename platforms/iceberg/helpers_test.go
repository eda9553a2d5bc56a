package iceberg_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/laketest"
)

// user names tables by their paths, and can look into their metadata.
type user struct{ laketest.User }

func newUser(t *testing.T) user { return user{laketest.NewUser(t)} }

// peer is a user with another program at hand.
type peer struct {
	user
	program *laketest.Peer
}

// runEach runs subtests that share a program.
func runEach(t *testing.T, program *laketest.Peer, tests map[string]func(*peer)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			test(&peer{u, program.As(u.User)})
		})
	}
}

func (u user) newPath() string { return filepath.Join(u.TempDir(), "table") }

func (u user) tryWrite(path, query string, options wayang.WriteOptions) error {
	options.Format = "iceberg"
	return u.Wayang.SQL(query).ToFile(path, options).Run(u.Context())
}

func (u user) append(path, query string, partitionBy ...string) {
	u.Helper()
	u.Check(u.tryWrite(path, query, wayang.WriteOptions{Mode: wayang.Append, PartitionBy: partitionBy}))
}

// upsert goes by the column id, and takes a table of either format.
func (u user) upsert(path, query string) {
	u.Helper()
	options := wayang.WriteOptions{Mode: wayang.Upsert, Key: []string{"id"}}
	u.Check(u.Wayang.SQL(query).ToFile(path, options).Run(u.Context()))
}

func (u user) expectSame(got, want *wayang.Table) {
	u.Helper()
	u.Expect(got, u.Rows(want))
}

func (u user) read(path string, options ...wayang.ReadOptions) *wayang.Table {
	return u.Wayang.Read(path, options...)
}

func (u user) sql(query string) *wayang.Table { return u.Wayang.SQL(query) }

func (u user) history(table string) []wayang.TableVersion {
	u.Helper()
	versions, err := u.Wayang.TableHistory(u.Context(), table)
	u.Check(err)
	return versions
}

func (u user) readFile(path string) []byte {
	u.Helper()
	data, err := os.ReadFile(path)
	u.Check(err)
	return data
}

func (u user) writeFile(path string, data []byte) {
	u.Helper()
	u.Check(os.WriteFile(path, data, 0o600))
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
	u.Check(decoder.Decode(&document))
	return document
}

// edit changes the newest metadata of a folder table in place.
func (u user) edit(table string, change func(document object)) {
	u.Helper()
	file := u.newestFile(table)
	document := u.metadata(file)
	change(document)
	text, err := json.Marshal(document)
	u.Check(err)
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

	"year(day),month(local),day(instant)": "day < DATE '1969-12-31' AND local >= TIMESTAMP '1969-10-01'",

	"month(day),hour(local),year(instant)": "local = TIMESTAMP '1969-11-20 07:59:59'",

	"bucket(3, small),bucket(2, price),bucket(5, a name)": `small = -2 AND price = -2.5 AND "a name" = 'é/ %='`,

	"bucket(4, day),bucket(4, instant),bucket(3, raw),bucket(3, code)": `raw = '\x00ff12' AND day = DATE '1969-06-15'`,

	"truncate(2, small),truncate(200, price),truncate(2, a name),truncate(3, raw)": `small < -1 AND price >= -2.5 AND "a name" > 'é'`,
}

// terms splits a key of everyPartitioning.
func terms(partitioning string) []string {
	return strings.Split(strings.ReplaceAll(partitioning, "),", ")\n"), "\n")
}
