package regress

import (
	"fmt"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms/postgres"
)

// onPostgres is a schema on PostgreSQL, whose own answers are the reference.
type onPostgres struct {
	pgtest.Schema
	places map[string]*wayang.Context
}

func newOnPostgres(t *testing.T) onPostgres {
	db := onPostgres{Schema: pgtest.NewSchema(t), places: map[string]*wayang.Context{}}
	for _, place := range []string{"go", "pg"} {
		c := wayang.New(wayang.WithOpener(postgres.Open, "postgres"), wayang.WithPlacement(place))
		t.Cleanup(func() { c.Close() })
		if err := c.Connect("pg", db.URL); err != nil {
			t.Fatal(err)
		}
		db.places[place] = c
	}
	return db
}

// agree checks that a query has PostgreSQL's text in every cell, or fails where PostgreSQL does.
func (db onPostgres) agree(t *testing.T, query string) {
	t.Helper()
	results, wantErr := db.Admin.PgConn().Exec(t.Context(), query).ReadAll()
	for place, c := range db.places {
		got, err := c.SQL(query).Collect(t.Context())
		if err != nil || wantErr != nil {
			if err == nil || wantErr == nil {
				t.Errorf("%s on %s: got the error %v, want %v", query, place, err, wantErr)
			}
			continue
		}
		if len(got.Rows) != len(results[0].Rows) {
			t.Errorf("%s on %s: got %d rows, want %d", query, place, len(got.Rows), len(results[0].Rows))
			continue
		}
		for i, row := range got.Rows {
			var want []any
			for _, cell := range results[0].Rows[i] {
				if want = append(want, nil); cell != nil {
					want[len(want)-1] = string(cell)
				}
			}
			if fmt.Sprintln(row...) != fmt.Sprintln(want...) {
				t.Errorf("%s on %s:\ngot  %q\nwant %q", query, place, fmt.Sprintln(row...), fmt.Sprintln(want...))
				break
			}
		}
	}
}
