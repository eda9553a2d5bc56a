package regress

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/postgres"
)

const jsonTables = `
	CREATE TABLE docs (id integer PRIMARY KEY, b jsonb, j json, t text);
	INSERT INTO docs SELECT id, t::jsonb, t::json, t FROM (VALUES
		(1, '{"user": {"name": "Ada", "id": 7}, "tags": ["a", "b"], "n": 1.50, "items": [{"id": 1}, {"id": 2, "x": [3]}]}'),
		(2, '{"tags":[],"user":null,"n":2.5,"items":[]}'), (3, '{"n":2.50,"items":[],"user":null,"tags":[]}'),
		(4, NULL)) AS v (id, t);
	CREATE TABLE notes (doc integer, note text);
	INSERT INTO notes VALUES (1, 'x'), (1, NULL), (3, 'y')`

// Each query has one column of text.
var jsonQueries = []string{
	`SELECT b -> 'user' ->> 'name' FROM docs`,
	`SELECT (j #> '{items,1}')::text || (t::jsonb #>> '{tags,-1}') || (b['items'][0]['id'])::text FROM docs`,
	`SELECT id::text FROM docs WHERE b @> '{"tags": ["a"]}' OR '{"n": 2.500}' <@ b AND b ? 'user'`,
	`SELECT id::text FROM docs WHERE b ?| '{x,n}' AND b?&ARRAY['n', 'tags'] AND b @? '$.items[*] ? (@.id > 1)'`,
	`SELECT (b @@ '$.n > 2')::text FROM docs`,
	`SELECT ((b - 'items' || '{"z": 1}') #- '{user,id}')::text FROM docs`,
	`SELECT (b -> 'n')::integer || ' ' || (b -> 'n')::float8 FROM docs`,
	`SELECT count(DISTINCT b)::text FROM docs`,
	`SELECT string_agg(id::text, ',' ORDER BY b, id) FROM docs`,
	`SELECT count(*)::text FROM docs x JOIN docs y ON x.b = y.b`,
	`SELECT jsonb_set(b, '{user,id}', to_jsonb(id), create_if_missing => false)::text FROM docs`,
	`SELECT id || (e ->> 'id') || e.value::text FROM docs, jsonb_array_elements(b -> 'items') e`,
	`SELECT id || coalesce(tag, '-') FROM docs LEFT JOIN json_array_elements_text(j -> 'tags') tag ON true`,
	`SELECT key || value::text FROM docs, json_each(j)`,
	`SELECT jsonb_object_keys(b) FROM docs`,
	`SELECT jsonb_path_query(b, '$.items[*] ? (@.id >= $least)', vars => '{"least": 2}')::text FROM docs`,
	`SELECT r.id || coalesce(r.x::text, '') FROM docs, jsonb_to_recordset(b -> 'items') AS r (ID integer, x integer[])`,
	`SELECT r.n::text FROM docs, json_to_record(j) AS r (n float8)`,
	`SELECT json_agg(n ORDER BY doc, note)::text FROM notes n`,
	`SELECT jsonb_agg(DISTINCT doc) FILTER (WHERE doc > 0)::text FROM notes`,
	`SELECT json_object_agg(id, j -> 'n' ORDER BY id DESC)::text || jsonb_object_agg(id, b)::text FROM docs`,
	`SELECT (json_agg(id) OVER (ORDER BY id))::text FROM docs`,
	`SELECT json_agg(id)::text FROM docs WHERE id < 0`,
	`SELECT id || json_agg(n.* ORDER BY note)::text FROM docs LEFT JOIN notes n ON n.doc = id GROUP BY id`,
	`SELECT row_to_json(d)::text || to_jsonb(ROW(id, 'a'))::text FROM docs d`,
	`SELECT json_build_object('id', id, 'notes', (SELECT json_agg(note ORDER BY note) FROM notes WHERE doc = id))::text
		FROM docs`,
	`SELECT json_extract_path_text(j, VARIADIC ARRAY['user', 'name']) FROM docs`,
	`SELECT json_agg(1)::text`,
	`SELECT json_build_array((b -> 'n')::numeric / 3, (b -> 'n')::numeric(5,3), 'NaN'::numeric)::text FROM docs`,
}

func jsonDatabase(t *testing.T) (*wayang.Context, pgtest.Schema) {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, jsonTables)
	server, err := postgres.Open("pg", schema.URL)
	if err != nil {
		t.Fatal(err)
	}
	c := wayang.New()
	t.Cleanup(func() { _ = c.Close() })
	if err := c.AddPlatform(server); err != nil {
		t.Fatal(err)
	}
	return c, schema
}

func TestJSONAgreesWithPostgreSQL(t *testing.T) {
	c, schema := jsonDatabase(t)
	for _, query := range jsonQueries {
		rows, _ := schema.Admin.Query(t.Context(), query)
		want, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
		if err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		for _, platform := range []string{"go", "pg"} {
			got := printedRows(t, c.With(wayang.WithPlacement(platform)).SQL(query))
			if got != fmt.Sprint(sorted(want)) {
				t.Errorf("%s on %s:\ngot  %s\nwant %s", query, platform, got, want)
			}
		}
	}
}

func TestJSONIsPushedAndCopied(t *testing.T) {
	c, schema := jsonDatabase(t)
	const query = `SELECT b #- '{n}' AS b, j -> 'user' AS j, tag FROM docs, jsonb_array_elements_text(b -> 'tags') tag
		WHERE b @> '{"tags": ["a"]}' AND b ? 'user' AND b @? '$.items[1]' AND (b -> 'n')::numeric > 1`
	job := c.With(wayang.WithPlacement("pg")).SQL(query).ToTable("pg.copied", wayang.Replace)
	plan, err := job.RunWithPlan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, sent := range []string{" @> ", " ? ", " #- ", "AS jsonpath", "jsonb_array_elements_text("} {
		if !strings.Contains(plan.String(), sent) {
			t.Errorf("the plan lacks %q:\n%s", sent, plan)
		}
	}
	var got string
	const types = `SELECT concat_ws(' ', pg_typeof(b), pg_typeof(j), j) FROM copied WHERE tag = 'a'`
	err = schema.Admin.QueryRow(t.Context(), types).Scan(&got)
	if want := `jsonb json {"name": "Ada", "id": 7}`; err != nil || got != want {
		t.Errorf("the copy has %s (%v), want %s", got, err, want)
	}
}

// Operators on text that is cast to JSONB avoid making all of it canonical.
func TestJSONBOperatorsOverText(t *testing.T) {
	db := newOnPostgres(t)
	db.Exec(t, `CREATE TABLE docs AS SELECT id, s, s::json AS j FROM unnest(ARRAY[' {"a":"x", "a" : {"c":1e1,"b":"y"}} ',
		'{"\u0061": "\u0078"}', '{"a": "x", "b": ["y", 1.0]}', '{"a": null}', '["x"]', '"x"', '{"b": "x"}', NULL])
		WITH ORDINALITY v (s, id)`)
	for _, doc := range []string{"s::jsonb", "j::jsonb"} {
		list := `D -> 'a', D ->> 'a', D -> 'a' ->> 'c', D -> 0, (D @> '{"a": "x"}')::text, (D @> '"x"')::text,
			(D @> '{"b": [1, "y"]}')::text, (D @> '{}')::text`
		db.agree(t, "SELECT "+strings.ReplaceAll(list, "D", doc)+" FROM docs ORDER BY id")
	}
}
