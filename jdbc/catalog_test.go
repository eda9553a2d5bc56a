package jdbc_test

import (
	"testing"

	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/jdbc/sqldriver"
)

func TestTheCatalogKnowsTheAccount(t *testing.T) {
	f := newFixture(t, jdbc.Config{
		Accounts: map[string]string{"ann": secretHash}, Grants: map[string][]string{"ann": {"cheap"}},
	})
	db := f.open(sqldriver.Connector{User: "ann", Password: "secret"})
	rows, err := readAll(t.Context(), db, "SELECT current_user, oid::regclass FROM pg_class WHERE oid > 16384")
	expect(t, "the error", err, nil)
	expect(t, "the rows", rows, [][]any{{"ann", "cheap"}})
}
