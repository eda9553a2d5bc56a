package bench

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/mysql"
)

var (
	allInMySQL   = layout{"mysql", nil}
	factsInMySQL = layout{"facts-in-mysql", tpchDimensions}
)

func (p Platform) isMySQL() bool { return strings.HasPrefix(p.URL, "mysql://") }

// engine names a database's engine, as its cases and DuckDB do.
func (p Platform) engine() string {
	if p.isMySQL() {
		return "mysql"
	}
	return "postgres"
}

// execMySQL runs statements on a MySQL platform. Of the URL's options it heeds none.
func (p Platform) execMySQL(ctx context.Context, script string) error {
	address, err := url.Parse(p.URL)
	if err != nil { // its message may show the password
		return fmt.Errorf("the URL of %s is not one of MySQL", p.Name)
	}
	config := mysqldriver.NewConfig()
	config.Addr, config.DBName, config.User = address.Host, strings.TrimPrefix(address.Path, "/"), address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.MultiStatements, config.TLSConfig = true, "preferred"
	connector, err := mysqldriver.NewConnector(config)
	if err != nil {
		return err
	}
	database := sql.OpenDB(connector)
	_, err = database.ExecContext(ctx, script)
	return errors.Join(err, database.Close())
}

// loadMySQL gives the database the tables and indexes that PostgreSQL gets.
func (d tpchData) loadMySQL(ctx context.Context) error {
	wc := wayang.New(wayang.WithOpener(mysql.Open, "mysql"))
	defer wc.Close()
	if err := wc.Connect("db", d.database.URL); err != nil {
		return err
	}
	if err := d.database.execMySQL(ctx, tpchFile("postgres/tables.sql")); err != nil {
		return err
	}
	if err := d.appendTables(ctx, wc); err != nil {
		return err
	}
	unnamedIndex := regexp.MustCompile(`CREATE INDEX ON (\w+)`)
	indexes := unnamedIndex.ReplaceAllString(tpchFile("postgres/indexes.sql"), "ALTER TABLE $1 ADD INDEX")
	return d.database.execMySQL(ctx, indexes+"ANALYZE TABLE "+strings.Join(tpchTables, ", "))
}
