package optimizer_test

import (
	"context"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/internal/testing/slowlink"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/postgres"
)

type catalogued interface {
	platforms.Platform
	platforms.Catalog
}

// linked is a database whose link turns out to be a given one.
type linked struct {
	catalogued
	truth, known platforms.Link
	measured     int
}

func (l *linked) Profile() platforms.Profile {
	profile := l.catalogued.Profile()
	profile.Link = l.known
	return profile
}

func (l *linked) MeasureLink(context.Context) error {
	l.known = l.truth
	l.measured++
	return nil
}

func TestASlowLinkKeepsWorkInTheDatabase(t *testing.T) {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, "CREATE TABLE notes AS SELECT i AS id, md5(i::text) AS note FROM generate_series(1, 150000) i")
	schema.Exec(t, "ANALYZE notes")
	for _, c := range []struct {
		link             platforms.Link
		filter           string
		stages, measured int
	}{{platforms.Link{}, "true", 2, 1}, {slowlink.Regional, "true", 1, 1}, {slowlink.Regional, "id < 9000", 2, 0}} {
		opened, err := postgres.Open("pg", schema.URL)
		if err != nil {
			t.Fatal(err)
		}
		defer opened.Close()
		db := &linked{catalogued: opened.(catalogued), truth: c.link}
		wc := wayang.New(wayang.WithCosts("pg", platforms.Costs{platforms.WindowWork: {PerRow: 1500}}))
		defer wc.Close()
		if err := wc.AddPlatform(db); err != nil {
			t.Fatal(err)
		}
		sql := "SELECT max(n) FROM (SELECT count(*) OVER (PARTITION BY note, id) AS n FROM pg.notes WHERE " + c.filter + ") q"
		plan, err := wc.SQL(sql).To(wayang.Discard).Explain(t.Context())
		if err != nil || len(plan.Stages) != c.stages || db.measured != c.measured {
			t.Errorf("%+v: measured %d times, and got %v\n%s", c, db.measured, err, plan)
		}
	}
}
