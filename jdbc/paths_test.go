package jdbc_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/jdbc/sqldriver"
)

func TestNoClientNamesAPathOrWrites(t *testing.T) {
	f := newFixture(t, jdbc.Config{}, wayang.WithPaths(true))
	path := "'" + filepath.ToSlash(filepath.Join(f.dir, "teas.csv")) + "'"
	out := filepath.Join(f.dir, "out.csv")
	f.wayang.AddView("by_path", "SELECT * FROM "+path)
	if _, err := f.wayang.SQL("SELECT * FROM by_path").Collect(t.Context()); err != nil {
		t.Fatal("the program itself may name paths:", err)
	}
	native, mysql := f.open(sqldriver.Connector{}), f.openMySQL(f.listenMySQL())
	const refusal = "a path in place of a table's name"
	for query, want := range map[string]string{
		"SELECT * FROM " + path:                            refusal,
		"SELECT (SELECT count(*) FROM " + path + ")":       refusal,
		"WITH t AS (FROM " + path + ") SELECT * FROM t":    refusal,
		"EXPLAIN SELECT * FROM " + path:                    refusal,
		"EXPLAIN ANALYZE SELECT * FROM " + path:            refusal,
		"SELECT * FROM by_path":                            refusal,
		"DESCRIBE " + path:                                 "",
		"SUMMARIZE " + path:                                "",
		"COPY teas TO '" + filepath.ToSlash(out) + "'":     "not a query",
		"CREATE TEMP VIEW v AS SELECT * FROM " + path:      "not a query",
		"CREATE TABLE t AS SELECT 1":                       "not a query",
		"INSERT INTO teas VALUES (4, 'matcha', 1)":         "not a query",
		"SELECT * FROM " + path + " WHERE id > 0 LIMIT 1;": refusal,
	} {
		_, nativeErr := readAll(t.Context(), native, query)
		_, mysqlErr := readAll(t.Context(), mysql, query)
		if nativeErr == nil || !strings.Contains(nativeErr.Error(), want) || mysqlErr == nil { // MySQL's SQL has no paths
			t.Errorf("%s: got %v, and over MySQL's protocol %v", query, nativeErr, mysqlErr)
		}
	}
	prepared := "SELECT * FROM " + path + " WHERE id = ?"
	_, nativeErr := readAll(t.Context(), native, prepared, 1)
	_, mysqlErr := readAll(t.Context(), mysql, prepared, 1)
	if nativeErr == nil || !strings.Contains(nativeErr.Error(), refusal) || mysqlErr == nil {
		t.Errorf("a prepared statement: got %v, and over MySQL's protocol %v", nativeErr, mysqlErr)
	}
	const columns = "SELECT column_name FROM information_schema.columns WHERE table_name = 'by_path'"
	if got := mysqlRows(t.Context(), mysql, columns); !strings.Contains(got, refusal) {
		t.Errorf("the view's columns: got %s", got)
	}
	if _, err := os.Stat(out); err == nil {
		t.Error("a client wrote a file")
	}
}
