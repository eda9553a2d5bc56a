package postgres

import (
	"testing"

	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/platformtest"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// withoutSubtypes does not claim what only PostgreSQL's own dialect knows.
type withoutSubtypes struct{ *platform }

func (p withoutSubtypes) Profile() platforms.Profile {
	profile := p.platform.Profile()
	profile.TextSubtypes = false
	return profile
}

// A dialect that states almost nothing declines much, but what it writes must run and be right on a real engine.
func TestStandardSQL(t *testing.T) {
	open := func(t *testing.T, name string) platforms.Platform {
		opened, err := Open(name, pgtest.NewSchema(t).URL)
		if err != nil {
			t.Fatal(err)
		}
		dialect := opened.(*platform).Dialect
		*dialect = sqlgen.Dialect{
			Type: dialect.Type, Parameter: dialect.Parameter, Ordering: dialect.Ordering,
			Read: dialect.Read, Validate: dialect.Validate, Store: dialect.Store, PrepareJoin: dialect.PrepareJoin,
		}
		return withoutSubtypes{opened.(*platform)}
	}
	platformtest.RandomQueries(t, map[string]platformtest.Engine{"standard": {Tables: true, Open: open}}, 0, 60)
}
