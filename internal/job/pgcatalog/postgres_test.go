package pgcatalog_test

import (
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/golden"
	"github.com/wayang/wayang/internal/testing/pgtest"
)

// lines turns a query into one that gives each row as a line of text.
func lines(query string) string {
	return "SELECT line::text FROM (" + query + ") q (line) ORDER BY line::text COLLATE \"C\""
}

func realAnswer(t *testing.T, server pgtest.Schema, query string) string {
	t.Helper()
	rows, _ := server.Admin.Query(t.Context(), query, pgx.QueryExecModeSimpleProtocol)
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		t.Fatalf("%s\nPostgreSQL: %v", query, err)
	}
	return strings.Join(got, "\n")
}

func TestFunctionsAgreeWithPostgreSQL(t *testing.T) {
	server, c := pgtest.NewSchema(t), wayang.New()
	golden.Cases(t, "testdata/functions.txt", func(t *testing.T, query string) string {
		want := realAnswer(t, server, lines(query))
		wantAnswer(t, c, lines(query), want)
		return want
	})
}

func TestBuiltInRowsAreThoseOfPostgreSQL(t *testing.T) {
	server, c := pgtest.NewSchema(t), wayang.New()
	for _, query := range []string{
		`SELECT concat_ws(' ', oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typdelim, typelem,
			typarray, typinput, typoutput, typreceive, typsend, typalign, typstorage, typcollation, format_type(oid, -1))
		FROM pg_type WHERE typname <> 'internal'`,
		`SELECT concat_ws(' ', attrelid::regclass, relkind, attnum, attname)
		FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE c.oid < 16384 AND attname <> 'column_type'`,
	} {
		ours, theirs := answer(t, c, lines(query)), realAnswer(t, server, lines(query))
		extra, _ := lo.Difference(strings.Split(ours, "\n"), strings.Split(theirs, "\n"))
		if len(extra) > 0 {
			t.Errorf("PostgreSQL lacks these rows:\n%s", strings.Join(extra, "\n"))
		}
	}
}
