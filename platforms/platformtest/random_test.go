package platformtest_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/testing/mysqltest"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/mysql"
	"github.com/wayang/wayang/platforms/platformtest"
	"github.com/wayang/wayang/platforms/postgres"
	"github.com/wayang/wayang/platforms/sqlite"
)

var (
	queries = flag.Int("queries", 0, "how many random queries to compare; by default, a few seconds' worth")
	seed    = flag.Uint64("seed", 0, "the seed of the first random query")
	only    = flag.String("engines", "", "the engines to use, as a regular expression; by default, all")
)

func engine(open platforms.Opener, url func(*testing.T) string) platformtest.Engine {
	return platformtest.Engine{Tables: true, Open: func(t *testing.T, name string) platforms.Platform {
		platform, err := open(name, url(t))
		if err != nil {
			t.Fatal(err)
		}
		return platform
	}}
}

var engines = map[string]platformtest.Engine{
	"postgres": engine(postgres.Open, func(t *testing.T) string { return pgtest.NewDatabase(t, "") }),
	"mysql":    engine(mysql.Open, func(t *testing.T) string { return mysqltest.MySQL.NewDatabase(t).URL }),
	"mariadb":  engine(mysql.Open, func(t *testing.T) string { return mysqltest.MariaDB.NewDatabase(t).URL }),
	"sqlite": engine(sqlite.Open, func(t *testing.T) string {
		return "sqlite:" + filepath.Join(t.TempDir(), "test.db")
	}),
}

func TestRandomQueries(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // little is kept, and much is made
	count := *queries
	if count == 0 {
		if count = 200; testing.Short() {
			count = 30
		}
	}
	chosen := lo.PickBy(engines, func(name string, _ platformtest.Engine) bool {
		return regexp.MustCompile(*only).MatchString(name)
	})
	platformtest.RandomQueries(t, chosen, *seed, count)
}
