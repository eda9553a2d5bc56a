package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/pipelines/tpch"
	"github.com/wayang/wayang/platforms/postgres"
)

var (
	tpchFacts      = []string{"orders", "lineitem"}
	tpchDimensions = []string{"region", "nation", "supplier", "customer", "part", "partsupp"}
	tpchTables     = slices.Concat(tpchDimensions, tpchFacts)
)

// tpchData is TPC-H at one scale, as files and perhaps also in PostgreSQL.
type tpchData struct {
	name     string
	paths    map[string]string // of each table
	database *Platform
	schema   string // the database's current one, where DuckDB's scanner needs it
	dir      string
}

// tpchDatasets pairs each --data folder with the --platform in the same position, not counting clusters.
func tpchDatasets(ctx context.Context, env *Env) ([]tpchData, error) {
	databases := slices.DeleteFunc(slices.Clone(env.Platforms), Platform.isCluster)
	if len(env.Data) == 0 || len(databases) > len(env.Data) {
		return nil, errors.New("TPC-H needs a --data folder for each scale, which this makes:\n" +
			"  pipx run tpchgen-cli==4.0.0 parquet --scale-factor 1 --output-dir sf1")
	}
	var datasets []tpchData
	for i, dir := range env.Data {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		data := tpchData{name: filepath.Base(dir), dir: dir}
		if data.paths, err = new(files.System).Folder(ctx, dir); err != nil {
			return nil, err
		}
		if missing := lo.Without(tpchTables, lo.Keys(data.paths)...); len(missing) > 0 {
			return nil, fmt.Errorf("%s lacks the TPC-H tables %s", dir, strings.Join(missing, ", "))
		}
		if slices.ContainsFunc(datasets, func(other tpchData) bool { return other.name == data.name }) {
			return nil, fmt.Errorf("two --data folders are named %s, and cases are named after their folder", data.name)
		}
		if i < len(databases) {
			data.database = &databases[i]
		}
		if env.scannerOf(data.database) != "" && !data.database.isMySQL() {
			err := data.database.connected(ctx, func(conn *pgx.Conn) error {
				return conn.QueryRow(ctx, "SELECT current_schema").Scan(&data.schema)
			})
			if err != nil {
				return nil, err
			}
		}
		datasets = append(datasets, data)
	}
	return datasets, nil
}

// connected calls use with a connection to a PostgreSQL platform.
func (p Platform) connected(ctx context.Context, use func(*pgx.Conn) error) error {
	config, err := pgx.ParseConfig(p.URL)
	if err != nil { // its message may show the password
		return fmt.Errorf("the URL of %s is not one of PostgreSQL", p.Name)
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close(ctx))
}

func (p Platform) exec(ctx context.Context, sql string) error {
	if p.isMySQL() {
		return p.execMySQL(ctx, sql)
	}
	return p.connected(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

// layout says where the tables sit.
type layout struct {
	name    string
	inFiles []string // the others are in PostgreSQL
}

var (
	allInFiles      = layout{"files", tpchTables}
	allInPostgres   = layout{"postgres", nil}
	factsInPostgres = layout{"facts-in-postgres", tpchDimensions}
	factsInFiles    = layout{"facts-in-files", tpchFacts}
)

// flags returns the flags by which wayang finds each table where a layout has it. A file hides the database's table.
func (d tpchData) flags(env *Env, l layout) ([]string, error) {
	dir, err := d.folderOf(env, l)
	if dir == d.dir {
		return []string{"--data=" + dir}, nil
	}
	return []string{"--data=" + dir, d.database.flag()}, err
}

// folderOf returns a folder of the tables that a layout has in files.
func (d tpchData) folderOf(env *Env, l layout) (string, error) {
	if l.name == allInFiles.name {
		return d.dir, nil
	}
	dir, err := os.MkdirTemp(env.Scratch, l.name)
	for _, table := range l.inFiles {
		err = cmp.Or(err, os.Symlink(d.paths[table], filepath.Join(dir, filepath.Base(d.paths[table]))))
	}
	return dir, err
}

func tpchQueries() []query {
	return lo.Times(22, func(i int) query {
		name := fmt.Sprintf("q%02d", i+1)
		return query{name: name, text: tpchFile(name + ".sql")}
	})
}

func tpchFile(name string) string {
	text, _ := tpch.Files.ReadFile(name) // it is part of the program
	return string(text)
}

// LoadTPCH copies each --data folder into its database, and indexes it. The tables must not exist.
func LoadTPCH(ctx context.Context, env Env) error {
	datasets, err := tpchDatasets(ctx, &env)
	if err == nil && datasets[len(datasets)-1].database == nil {
		err = errors.New("each --data folder needs a PostgreSQL or MySQL --platform to be loaded into")
	}
	for i := 0; i < len(datasets) && err == nil; i++ {
		err = datasets[i].load(ctx)
	}
	return err
}

func (d tpchData) load(ctx context.Context) error {
	if d.database.isMySQL() {
		return d.loadMySQL(ctx)
	}
	wc := wayang.New(wayang.WithOpener(postgres.Open, "postgres", "postgresql"))
	defer wc.Close()
	if err := wc.Connect("db", d.database.URL); err != nil {
		return err
	}
	return d.database.connected(ctx, func(conn *pgx.Conn) error { return d.fill(ctx, wc, conn) })
}

func (d tpchData) fill(ctx context.Context, wc *wayang.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, tpchFile("postgres/tables.sql")); err != nil {
		return err
	}
	if err := d.appendTables(ctx, wc); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, tpchFile("postgres/indexes.sql")); err != nil {
		return err
	}
	_, err := conn.Exec(ctx, "VACUUM (FREEZE, ANALYZE) "+strings.Join(tpchTables, ", "))
	return err
}

// appendTables copies the files into the tables of the platform db.
func (d tpchData) appendTables(ctx context.Context, wc *wayang.Context) error {
	for _, table := range tpchTables {
		if err := wc.Read(d.paths[table]).ToTable("db."+table, wayang.Append).Run(ctx); err != nil {
			return err
		}
	}
	return nil
}
