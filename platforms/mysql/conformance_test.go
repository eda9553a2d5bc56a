package mysql_test

import (
	"flag"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wayang/wayang/internal/testing/databasetest"
	"github.com/wayang/wayang/internal/testing/mysqltest"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/mysql"
	"github.com/wayang/wayang/platforms/platformtest"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func TestConformance(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) {
		platformtest.Run(t, platformtest.Engine{
			Tables: true, Update: *update, Declined: filepath.Join("testdata", "declined-"+string(server)+".txt"),
			Open: func(t *testing.T, name string) platforms.Platform {
				platform, err := mysql.Open(name, server.NewDatabase(t).URL)
				if err != nil {
					t.Fatal(err)
				}
				return platform
			},
		})
	})
}

// inlineReference matches a foreign key beside its column, which MySQL 8 ignores.
var inlineReference = regexp.MustCompile(`(\w+) (BIGINT|TEXT) REFERENCES`)

// translated returns a script of package databasetest in MySQL's SQL.
func translated(script string) string {
	script = inlineReference.ReplaceAllString(script, "$1 $2, FOREIGN KEY ($1) REFERENCES")
	return strings.NewReplacer(
		"mail TEXT", "mail VARCHAR(20)", "note TEXT", "note VARCHAR(20)", " s TEXT", " s LONGTEXT",
		" UUID", " CHAR(36)", " TIMESTAMP", " DATETIME", "AS BIGINT", "AS SIGNED",
		// The servers end a recursion after 1,000 rounds.
		"WHERE id < 200000)", "WHERE id < 500)", "FROM r, a", "FROM r, r AS again, a",
	).Replace(script)
}

func engine(server mysqltest.Server) databasetest.Engine {
	return databasetest.Engine{
		Open: mysql.Open, Cascades: true, NeverRounds: true,
		Create: func(t *testing.T, script string) string {
			database := server.NewDatabase(t)
			database.Exec(t, translated(script))
			return database.URL
		},
	}
}

func TestPromises(t *testing.T) {
	mysqltest.Each(t, func(t *testing.T, server mysqltest.Server) { databasetest.Run(t, engine(server)) })
}
