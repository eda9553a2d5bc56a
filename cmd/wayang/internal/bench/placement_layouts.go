package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/internal/testing/slowlink"
)

// copySchema holds the tables of the one layout that is running, if that needs copies.
const (
	copySchema    = "wayang_bench_placement"
	dropCopiesSQL = "DROP SCHEMA IF EXISTS " + copySchema + " CASCADE"
	newCopiesSQL  = dropCopiesSQL + "; CREATE SCHEMA " + copySchema + "; "
)

// spread is a layout whose tables may be in several databases, and may have to be put there first.
type spread struct {
	layout
	databases []Platform
	prepare   func(context.Context) error // runs before its first case; may be nil
}

// preparing returns a function that has a contender prepare the layout, unless another has. That falls in a first run,
// which is not timed.
func (s spread) preparing() func(Contender) Contender {
	var once sync.Once
	var failure error
	return func(c Contender) Contender {
		run := c.Run
		c.Run = func(ctx context.Context) (Sample, Output, error) {
			if s.prepare != nil {
				once.Do(func() { failure = s.prepare(ctx) })
			}
			if failure != nil {
				return Sample{}, nil, failure
			}
			return run(ctx)
		}
		return c
	}
}

// tpchSpreads returns the layouts of TPC-H that have tables in a database.
func tpchSpreads(ctx context.Context, env *Env, data tpchData) ([]spread, error) {
	database := *data.database
	whole := func(l layout) spread { return spread{layout: l, databases: []Platform{database}} }
	if database.isMySQL() {
		return []spread{whole(factsInMySQL), whole(factsInFiles), whole(allInMySQL)}, nil
	}
	spreads := []spread{whole(factsInPostgres), whole(factsInFiles), whole(allInPostgres)}
	for _, c := range []struct{ name, script string }{
		{"no-indexes", copyFactsSQL("true") + analyzeCopiesSQL},
		{"primary-keys", copyFactsSQL("true") + primaryKeysSQL + analyzeCopiesSQL},
		{"stale-statistics", copyFactsSQL("o_orderdate < '1992-09-01'") + primaryKeysSQL + analyzeCopiesSQL + laterFactsSQL},
	} {
		prepare := func(ctx context.Context) error { return database.newCopies(ctx, env, c.script) }
		spreads = append(spreads, spread{layout{c.name, tpchDimensions}, []Platform{database.onCopies()}, prepare})
	}
	if far, err := slowlink.Start(ctx, database.URL, slowlink.Regional); err == nil { // the URL may name a socket
		spreads = append(spreads, spread{layout{"slow-link", tpchDimensions}, []Platform{{database.Name, far}}, nil})
	}
	three, err := threeEngines(env, data)
	return append(spreads, three), err
}

// The stale statistics know the first tenth of the orders, and nothing of the days after those.
const (
	inCopies       = " " + copySchema + "."
	primaryKeysSQL = "ALTER TABLE" + inCopies + "orders ADD PRIMARY KEY (o_orderkey); " +
		"ALTER TABLE" + inCopies + "lineitem ADD PRIMARY KEY (l_orderkey, l_linenumber); "
	analyzeCopiesSQL = "ANALYZE" + inCopies + "orders," + inCopies + "lineitem; "
	laterFactsSQL    = "INSERT INTO" + inCopies + "orders TABLE orders ON CONFLICT DO NOTHING; " +
		"INSERT INTO" + inCopies + "lineitem TABLE lineitem ON CONFLICT DO NOTHING"
)

// copyFactsSQL copies the orders that meet a condition, and their items.
func copyFactsSQL(condition string) string {
	return fmt.Sprintf(`CREATE TABLE %[1]s.orders WITH (autovacuum_enabled = false) AS SELECT * FROM orders WHERE %[2]s;
		CREATE TABLE %[1]s.lineitem WITH (autovacuum_enabled = false) AS
		SELECT * FROM lineitem WHERE %[3]t OR l_orderkey IN (SELECT o_orderkey FROM %[1]s.orders); `,
		copySchema, condition, condition == "true")
}

// newCopies empties the schema for copies, which goes when the suite ends, and runs a script.
func (p Platform) newCopies(ctx context.Context, env *Env, script string) error {
	env.copiesIn = append(env.copiesIn, p)
	return p.exec(ctx, newCopiesSQL+script)
}

func (e *Env) dropCopies(ctx context.Context) (err error) {
	for _, database := range slices.Compact(e.copiesIn) {
		err = errors.Join(err, database.exec(ctx, dropCopiesSQL))
	}
	return err
}

// onCopies returns the platform in which bare names find the copies.
func (p Platform) onCopies() Platform {
	address, query, _ := strings.Cut(p.URL, "?")
	options := slices.DeleteFunc(strings.Split(query, "&"), func(option string) bool {
		return option == "" || strings.HasPrefix(option, "search_path=")
	})
	return Platform{p.Name, address + "?" + strings.Join(append(options, "search_path="+copySchema), "&")}
}

// threeEngines has the two largest tables in PostgreSQL, the next two in SQLite, and the rest in files.
func threeEngines(env *Env, data tpchData) (spread, error) {
	dir, err := os.MkdirTemp(env.Scratch, "sqlite")
	lite := Platform{"lite", "sqlite:" + filepath.Join(dir, "tpch.db")}
	prepare := func(ctx context.Context) error {
		err := data.database.newCopies(ctx, env, copyFactsSQL("true")+primaryKeysSQL+analyzeCopiesSQL)
		return errors.Join(err, copyInto(ctx, env, lite, data.paths, "partsupp", "part"))
	}
	inFiles := []string{"region", "nation", "supplier", "customer"}
	return spread{layout{"three-engines", inFiles}, []Platform{data.database.onCopies(), lite}, prepare}, err
}

// copyInto makes tables of a database from their files.
func copyInto(ctx context.Context, env *Env, database Platform, paths map[string]string, tables ...string) error {
	for _, table := range tables {
		statement := fmt.Sprintf(`CREATE TABLE %s."%s" AS SELECT * FROM %s`, database.Name, table, quote(paths[table]))
		if _, _, err := measure(ctx, env.Wayang("copying "+table, "sql", database.flag(), statement)); err != nil {
			return err
		}
	}
	return nil
}

// largeInPostgres is for any folder of tables. Those with a twentieth of its bytes or more are copied to the database.
func largeInPostgres(ctx context.Context, env *Env, dir string, database Platform) (tpchData, spread, error) {
	const leastShare = 20
	dir, err := filepath.Abs(dir)
	if err != nil {
		return tpchData{}, spread{}, err
	}
	data := tpchData{name: filepath.Base(dir), dir: dir}
	if data.paths, err = new(files.System).Folder(ctx, dir); err != nil {
		return tpchData{}, spread{}, err
	}
	sizes, total := map[string]int64{}, int64(0)
	for table, path := range data.paths {
		if info, err := os.Stat(path); err == nil {
			sizes[table], total = info.Size(), total+info.Size()
		}
	}
	s := spread{layout: layout{name: "large-in-postgres"}, databases: []Platform{database.onCopies()}}
	var large []string
	for table := range data.paths {
		if sizes[table]*leastShare >= total {
			large = append(large, table)
		} else {
			s.inFiles = append(s.inFiles, table)
		}
	}
	s.prepare = func(ctx context.Context) error {
		err := database.newCopies(ctx, env, "")
		if err == nil {
			err = copyInto(ctx, env, s.databases[0], data.paths, large...)
		}
		for i := 0; i < len(large) && err == nil; i++ {
			err = database.exec(ctx, fmt.Sprintf(`VACUUM (ANALYZE)%s"%s"`, inCopies, large[i]))
		}
		return err
	}
	return data, s, nil
}
