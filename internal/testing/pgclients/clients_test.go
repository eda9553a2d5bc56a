package pgclients_test

import (
	"bytes"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/testing/golden"
)

// client is a program that prints what it finds at the server which the variables PGHOST and the like name.
type client struct {
	// command may have variables, which .ci/engines sets. Its last word is a file in testdata, and what it prints is in
	// the file with .out added.
	command string
	// ownAnswers says that PostgreSQL's answers differ: it has other roles, databases and privileges, and stores more.
	ownAnswers bool
}

var clients = []client{
	{command: "$WAYANG_TEST_PSQL -X -a -v ON_ERROR_STOP=1 -f psql.sql"},
	{command: "$WAYANG_TEST_PSQL -X -a -v ON_ERROR_STOP=1 -f psql_own.sql", ownAnswers: true},
	{command: "$WAYANG_TEST_PSYCOPG psql_completion.py"},
	{command: "java -XX:TieredStopAtLevel=1 -cp $WAYANG_TEST_PGJDBC Pgjdbc.java"},
	{command: "$WAYANG_TEST_PSYCOPG with_psycopg.py"},
	{command: "$WAYANG_TEST_PSYCOPG with_asyncpg.py"},
	{command: "$WAYANG_TEST_PSYCOPG with_adbc.py"},
	{command: "$WAYANG_TEST_SCANNER with_duckdb.py"},
	{command: "env NODE_PATH=$WAYANG_TEST_NODE_POSTGRES node node_postgres.js"},
	{command: "env DRIVER=$WAYANG_TEST_PSQLODBC $WAYANG_TEST_PSYCOPG with_psqlodbc.py"},
}

func TestClients(t *testing.T) {
	if testing.Short() {
		t.Skip("the clients take long to start")
	}
	s := startServers(t)
	for _, c := range clients {
		script := c.command[strings.LastIndexByte(c.command, ' ')+1:]
		t.Run(script, func(t *testing.T) {
			got := c.run(t, s.wayang)
			golden.File(t, filepath.Join("testdata", script+".out"), got)
			if c.ownAnswers {
				return
			}
			if want := c.run(t, s.postgres); got != want {
				ours, theirs := lo.Difference(strings.Split(got, "\n"), strings.Split(want, "\n"))
				t.Errorf("the output differs. Only Wayang gave:\n%s\nOnly PostgreSQL gave:\n%s",
					strings.Join(ours, "\n"), strings.Join(theirs, "\n"))
			}
		})
	}
}

func (c client) run(t *testing.T, server *url.URL) string {
	words := lo.Map(strings.Fields(c.command), func(word string, _ int) string {
		return os.Expand(word, func(name string) string {
			if os.Getenv(name) == "" {
				t.Skip(name + " is not set")
			}
			return os.Getenv(name)
		})
	})
	password, _ := server.User.Password()
	database := server.Path[1:]
	var out, log bytes.Buffer
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = "testdata", &out, &log
	cmd.Env = append(os.Environ(), "PGHOST="+server.Hostname(), "PGPORT="+server.Port(), "PGDATABASE="+database,
		"PGUSER="+server.User.Username(), "PGPASSWORD="+password, "PGSSLMODE=disable", "LC_ALL=C.UTF-8", "TZ=UTC")
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v at %s:\n%s%s", err, server.Redacted(), &out, &log)
	}
	return strings.ReplaceAll(out.String(), database, "wayang")
}
