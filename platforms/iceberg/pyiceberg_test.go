package iceberg_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
)

// scanned returns the rows of a scan of pyiceberg's.
func (p *peer) scanned(scan string, args ...any) *wayang.Table {
	p.Helper()
	path := filepath.Join(p.TempDir(), "rows.parquet")
	p.program.Do("dump("+scan+", %q)", append(args, path)...)
	return p.read(path)
}

func TestWithPyiceberg(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a slow engine")
	}
	python := newUser(t).StartPython()
	python.Do(`catalog.create_namespace("db")`)
	runEach(t, python, map[string]func(*peer){
		"it reads ours":               pyicebergReadsOurs,
		"we read its":                 weReadPyicebergs,
		"imported files":              importedFilesGoByTheNameMapping,
		"a catalog owns its folder":   aCatalogOwnsItsFolder,
		"in turn through the catalog": inTurnThroughTheCatalog,
	})
}

func pyicebergReadsOurs(p *peer) {
	filters := map[string]string{
		"small": "small = -2", "price": "price = 1.25", "a name": `"a name" = 'é/ %=é/ %=é/ %=é/ %='`, "wide": "wide <= 0",
		"big": "big IS NULL", "day": "day = '1969-06-15'", "instant": "instant < '1970-01-01T00:00:00+00:00'",
		"local": "local = '1969-11-20T07:59:59'", "even": "id >= 2",
	}
	for partitioning := range everyPartitioning {
		path := p.newPath()
		p.append(path, everyType, terms(partitioning)...)
		p.upsert(path, everyType+" WHERE n = 1")
		p.expectSame(p.scanned("static(%q).scan()", path), p.sql(everyType))
		for column, filter := range filters {
			if strings.Contains(partitioning, column) { // it then prunes by our partitions, and by our statistics
				got := p.scanned(`static(%q).scan(%q, selected_fields=("id",))`, path, filter)
				p.expectSame(got, p.sql(everyType).Filter(filter).Select("id"))
			}
		}
	}
}

func weReadPyicebergs(p *peer) {
	source := filepath.Join(p.TempDir(), "source.parquet")
	p.Check(p.sql("SELECT * EXCLUDE (code) FROM (" + everyType + ") t").ToFile(source).Run(p.Context()))
	for _, version := range []string{"1", "2"} {
		p.program.Do(`
	rows = pq.read_table(%q)
	t = catalog.create_table("db.v%s", rows.schema, properties={"format-version": "%[2]s"})
	t.append(rows)
	t.update_spec().add_field("small", transforms.BucketTransform(3)).add_field("local", transforms.DayTransform())
		.add_field("a name", transforms.TruncateTransform(2)).add_identity("price").commit()
	t.append(rows)
	t.delete("id = 1")
	t.manage_snapshots().create_tag(t.current_snapshot().snapshot_id, "before").commit()
	t.update_schema().rename_column("big", "large").delete_column("even").update_column("small", types.LongType())
		.update_column("single", types.DoubleType()).commit()
	t.update_schema().add_column("even", types.StringType()).commit()
	t.append(t.scan("id = 2").to_arrow())`, source, version)
		folder := filepath.Join(p.program.Folder, "db", "v"+version)
		p.expectSame(p.read(folder), p.scanned("t.scan()"))
		p.expectSame(p.read(folder, wayang.ReadOptions{Ref: "before"}), p.scanned(`t.scan().use_ref("before")`))
		for _, filter := range []string{"small = -2", "price = 2.50", "local = '1969-11-20T07:59:59'", "large > 0"} {
			p.expectSame(p.read(folder).Filter(filter), p.scanned("t.scan()").Filter(filter))
		}
	}
}

func importedFilesGoByTheNameMapping(p *peer) {
	plain := filepath.Join(p.TempDir(), "plain.parquet")
	p.Check(p.sql("SELECT 1 AS id, 'x' AS a, 'y' AS b").ToFile(plain).Run(p.Context()))
	p.program.Do(`
	t = catalog.create_table("db.imported", pq.read_schema(%q))
	t.add_files([%[1]q])
	t.update_schema().rename_column("a", "c").commit()`, plain)
	p.Expect(p.read(filepath.Join(p.program.Folder, "db", "imported")).Select("id, b, c"), "1,y,x")
}

func aCatalogOwnsItsFolder(p *peer) {
	path := p.newPath()
	appendTo := func(path string) error {
		return p.tryWrite(path, "SELECT 9 AS id", wayang.WriteOptions{Mode: wayang.Append})
	}
	p.append(path, "SELECT 1::bigint AS id")
	p.append(path, "SELECT 2 AS id")
	p.program.Do(`
	t = catalog.register_table("db.adopted", %q)
	t.append(pa.table({"id": [3]}))`, p.newestFile(path))
	p.Expect(p.read(path), "1;2;3")
	p.ExpectError(appendTo(path), "a catalog keeps this table")
	_, err := p.Wayang.ExpireTable(p.Context(), path, time.Now())
	p.ExpectError(err, "a catalog keeps this table")

	// A commit that lost a race leaves a second file of the same number.
	adopted := p.Glob(path, "metadata", "00000-*")[0]
	loser := filepath.Join(path, "metadata", "00000-lost.metadata.json")
	p.writeFile(loser, append(p.readFile(adopted), '\n'))
	p.ExpectFailure(p.read(path), "only the table's catalog knows")
	p.program.Do(`t.append(pa.table({"id": [4]}))`)
	p.Expect(p.read(path), "1;2;3;4")

	p.program.Do(`catalog.drop_table("db.adopted")`)
	p.writeFile(filepath.Join(path, "metadata", "v3.metadata.json"), p.readFile(p.Glob(path, "metadata", "00001-*")[0]))
	p.Check(appendTo(path))
	p.Expect(p.read(path), "1;2;3;4;9")
	p.Expect(p.scanned("static(%q).scan()", path), "1;2;3;4;9")

	p.program.Do(`
	t = catalog.create_table("db.again", pa.schema({"id": pa.int64()}))
	for n in range(3): t.append(pa.table({"id": [n]}))
	catalog.drop_table("db.again")
	catalog.create_table("db.again", pa.schema({"id": pa.int64()})).append(pa.table({"id": [7]}))`)
	p.Expect(p.read(filepath.Join(p.program.Folder, "db", "again")), "7")
}

func inTurnThroughTheCatalog(p *peer) {
	address := p.Engine("ICEBERG")
	namespace := p.connect(address)
	p.program.Do(`
	shared = load_catalog("shared", uri=%q)
	shared.create_namespace(%q)`, strings.TrimPrefix(address, "iceberg+"), namespace)
	for _, version := range []string{"1", "2"} {
		name := namespace + ".v" + version
		p.program.Do(`
	rows = pa.table({"id": [1, 2, 3], "note": ["a", "b", "c"]})
	t = shared.create_table(%q, rows.schema, properties={"format-version": %q})
	t.update_spec().add_field("id", transforms.BucketTransform(2)).commit()`, name, version)
		p.Expect(p.sql("SELECT * FROM lake."+name), "")
		p.program.Do("t.append(rows)")
		p.load("lake."+name, "SELECT n AS id, 'ours' AS note, 0.5 AS price FROM generate_series(3, 5) n", wayang.Upsert, "id")
		p.program.Do(`t.refresh().delete("id = 4")`)
		_, err := p.Wayang.CompactTable(p.Context(), "lake."+name)
		p.Check(err)
		_, err = p.Wayang.ExpireTable(p.Context(), "lake."+name, time.Now())
		p.Check(err)
		const want = "1,a,;2,b,;3,ours,0.5;5,ours,0.5"
		p.Expect(p.sql("SELECT * FROM lake."+name), want)
		p.Expect(p.scanned("t.refresh().scan()"), want)
	}
}
