package postgres_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
)

func scalarOf[T any](t *testing.T, conn *pgx.Conn, query string, args ...any) (value T) {
	t.Helper()
	if err := conn.QueryRow(t.Context(), query, args...).Scan(&value); err != nil {
		t.Fatal(query, err)
	}
	return value
}

func failureOf(t *testing.T, conn *pgx.Conn, query string) error {
	_, err := conn.Exec(t.Context(), query)
	return err
}

// await waits until a line is among the server's metrics.
func (s *server) await(line string) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		recorder := httptest.NewRecorder()
		s.Metrics().ServeHTTP(recorder, nil)
		if strings.Contains(recorder.Body.String(), "\n"+line+"\n") {
			return
		}
	}
	s.t.Error("the metrics never had", line)
}

func TestEachQueryModeOfPgx(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	type row struct {
		Name   string
		Price  float64
		Day    time.Time
		Key    uuid.UUID
		Bytes  []byte
		Absent *string
		Span   time.Duration
	}
	const query = `SELECT name, price, $3::timestamptz, $4::uuid, $5::bytea, $6::text, $7::interval
		FROM teas WHERE name = $1 AND id = ANY($2) AND price > $8`
	want := row{`it's \ 茶`, 20, time.Unix(1e9, 5000), uuid.New(), []byte{0, 255}, nil, 90 * time.Minute}
	for _, mode := range []string{"cache_statement", "cache_describe", "describe_exec", "exec", "simple_protocol"} {
		conn := s.connect("&default_query_exec_mode=" + mode)
		for range 2 {
			rows, _ := conn.Query(t.Context(), query,
				want.Name, []int64{1, 2}, want.Day, want.Key, want.Bytes, want.Absent, want.Span, 19.999)
			got, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[row])
			expect(t, mode, err, nil)
			expect(t, mode, got, want)
		}
		batch, sum := new(pgx.Batch), 0
		for i := range 200 {
			batch.Queue("SELECT $1::integer + 1", i).QueryRow(func(row pgx.Row) error {
				var n int
				defer func() { sum += n }()
				return row.Scan(&n)
			})
		}
		batch.Queue("SELECT 1 / 0")
		expect(t, mode, stateOf(conn.SendBatch(t.Context(), batch).Close()), "22012")
		expect(t, mode, sum, 20100)
		expect(t, mode, scalarOf[int](t, conn, "SELECT count(*) FROM teas"), 3)
	}
}

func TestALongResultArrivesWholeAndInOrder(t *testing.T) {
	const count, query = 100_000, `SELECT n, 'row ' || n, DATE '1970-01-01' + (n % 5000)::integer, (n % 9000 - 4500)::numeric(6,1)
		FROM generate_series(1, 100000) n ORDER BY n`
	s := newServer(t, jdbc.Config{})
	rows, _ := s.connect("").Query(t.Context(), query)
	var n, seen int
	var text string
	var day time.Time
	var amount float64
	_, err := pgx.ForEachRow(rows, []any{&n, &text, &day, &amount}, func() error {
		seen++
		if n != seen || text != "row "+strconv.Itoa(n) || day.Unix() != int64(n%5000*86400) || amount != float64(n%9000-4500) {
			return errors.New(text + " is out of place")
		}
		return nil
	})
	expect(t, "the error", err, nil)
	expect(t, "the rows", seen, count)
	s.await("wayang_spool_memory_bytes 0")
}

func TestAFailureIsNotTheEndOfTheRows(t *testing.T) {
	const failing = "SELECT 1 / (50000 - n) FROM generate_series(1, 60000) n"
	conn := newServer(t, jdbc.Config{}).connect("")
	expect(t, "a query", failureOf(t, conn, failing).Error(), "ERROR: division by zero (SQLSTATE 22012)")
	_, err := conn.PgConn().CopyTo(t.Context(), io.Discard, "COPY ("+failing+") TO STDOUT")
	expect(t, "COPY", stateOf(err), "22012")
}

func TestAPreparedStatementSeesChanges(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	conn := s.connect("")
	const highest = "SELECT max(id) FROM teas"
	expect(t, "at first", scalarOf[int](t, conn, highest), 3)
	s.write("teas.csv", "id\n77\n")
	expect(t, "with other rows", scalarOf[int](t, conn, highest), 77)
	s.write("teas.csv", "id\nword\n")
	expect(t, "with another type", stateOf(conn.QueryRow(t.Context(), highest).Scan(nil)), "0A000")
	expect(t, "prepared again", scalarOf[string](t, conn, highest), "word")

	for _, query := range []string{"SELECT now()::text", "SELECT 'now'::timestamp::text", "SELECT random()::text"} {
		first := scalarOf[string](t, conn, query)
		time.Sleep(time.Millisecond)
		expect(t, query+" has changed", scalarOf[string](t, conn, query) != first, true)
	}
}

func TestWhatStopsAQuery(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	for _, query := range []string{slow, endless, "COPY (" + endless + ") TO STDOUT"} {
		conn := s.connect("").PgConn()
		go func() {
			s.await("wayang_jobs 1")
			_ = conn.CancelRequest(t.Context()) // the query's error shows whether it worked
		}()
		_, err := conn.CopyTo(t.Context(), io.Discard, query)
		expect(t, "a cancel", stateOf(err), "57014")
		expect(t, "the next query", ask(t, conn, 0, "SELECT 1").Rows, [][]string{{`"1"`}})
		s.await("wayang_cursors 0")
	}

	conn := s.connect("&options=-c%20statement_timeout%3D50ms")
	expect(t, "a time-out", stateOf(failureOf(t, conn, slow)), "57014")
	s.await("wayang_cursors 0")

	for _, query := range []string{slow, "BEGIN; DECLARE c CURSOR FOR " + endless + "; FETCH 10 c"} {
		raw := lo.Must(s.connect("").PgConn().Hijack())
		raw.Frontend.Send(&pgproto3.Query{String: query})
		lo.Must0(raw.Frontend.Flush())
		s.await("wayang_jobs 1")
		lo.Must0(raw.Conn.Close())
		s.await("wayang_cursors 0")
		s.await("wayang_spool_memory_bytes 0")
	}
}

func TestACancelNeedsTheSecret(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	conn := s.connect("&statement_timeout=1s").PgConn()
	go func() {
		s.await("wayang_jobs 1")
		secret := bytes.Clone(conn.SecretKey())
		secret[0]++
		s.exchange(encode(&pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: secret}))
	}()
	_, err := conn.Exec(t.Context(), slow).ReadAll()
	expect(t, "the query ran to its time-out", strings.Contains(err.Error(), "statement timeout"), true)
}

func TestAnIdleTransactionEnds(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	conn := s.connect("&idle_in_transaction_session_timeout=10")
	expect(t, "BEGIN", failureOf(t, conn, "BEGIN"), nil)
	_, err := conn.PgConn().ReceiveMessage(t.Context())
	expect(t, "the farewell", stateOf(err), "25P03")
}

func TestAShutdownTellsIdleClients(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	conn := s.connect("")
	expect(t, "the shutdown", s.Shutdown(context.Background()), nil)
	_, err := conn.PgConn().ReceiveMessage(t.Context())
	expect(t, "the farewell", stateOf(err), "57P01")
}

func TestWhatTheServerCannotDoIsRefused(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	conn, target := s.connect(""), filepath.Join(s.dir, "out.csv")
	for query, want := range map[string]string{
		"BEGIN ISOLATION LEVEL REPEATABLE READ":                                     "0A000",
		"SET TRANSACTION ISOLATION LEVEL SERIALIZABLE":                              "0A000",
		"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL SERIALIZABLE":   "0A000",
		"SELECT set_config('default_transaction_isolation', 'serializable', false)": "0A000",
		"SET TRANSACTION SNAPSHOT '1'":                                              "0A000",
		"DECLARE c SCROLL CURSOR WITH HOLD FOR SELECT 1":                            "0A000",

		"SET datestyle = 'ISO, DMY'": "22023", "SET datestyle = German": "22023", "SET extra_float_digits = 0": "22023",
		"SET client_encoding = LATIN1": "22023", "SET standard_conforming_strings = off": "22023",
		"SET intervalstyle = iso_8601": "22023", "SET bytea_output = escape": "22023", "SET ROLE bob": "22023",
		"SET SESSION AUTHORIZATION bob": "22023", "SET xmloption = content": "42704", "SET wayang.nothing = 1": "42704",

		"COPY teas TO '" + target + "'": "0A000", "COPY teas TO PROGRAM 'true'": "0A000", "COPY teas FROM STDIN": "25006",
		"COPY teas FROM '" + target + "'": "25006", "INSERT INTO teas VALUES (1)": "25006", "CREATE TABLE t (a int)": "25006",
		"COPY (SELECT * FROM '" + filepath.Join(s.dir, "teas.csv") + "') TO STDOUT": "0A000",

		"SELECT $1": "42P02",
	} {
		_, err := conn.PgConn().Exec(t.Context(), query).ReadAll()
		expect(t, query, stateOf(err), want)
		expect(t, "the status after "+query, conn.PgConn().TxStatus(), 'I')
	}
	expect(t, "files", len(lo.Must(os.ReadDir(s.dir))), 1)
	_, err := pgx.Connect(t.Context(), s.url()+"&default_transaction_isolation=serializable")
	expect(t, "an isolation level at the start", stateOf(err), "0A000")
}

func TestWhatPoolsSendToCleanAConnection(t *testing.T) {
	conn := newServer(t, jdbc.Config{}).connect("")
	for _, query := range []string{
		"SELECT pg_advisory_unlock_all(); CLOSE ALL; UNLISTEN *; RESET ALL;", // asyncpg
		"SET SESSION AUTHORIZATION DEFAULT; DISCARD SEQUENCES; DISCARD TEMP", "DISCARD ALL", ";", "-- ping",
		"BEGIN; SET CONSTRAINTS ALL IMMEDIATE; COMMIT",
	} {
		expect(t, query, failureOf(t, conn, query), nil)
	}
}

func TestSettingsAtTheStart(t *testing.T) {
	s := newServer(t, jdbc.Config{}, wayang.WithTimeZone("Asia/Tokyo"))
	const instant = "SELECT TIMESTAMPTZ '2026-01-01 00:00Z'::text"
	expect(t, "the server's zone", scalarOf[string](t, s.connect(""), instant), "2026-01-01 09:00:00+09")
	conn := s.connect(`&options=-cTimeZone%3DUTC%20--application-name%3Da%5C%20b&search_path=information_schema`)
	expect(t, "RESET", failureOf(t, conn, "SET TIME ZONE 3; RESET ALL"), nil)
	expect(t, "the client's zone", scalarOf[string](t, conn, instant), "2026-01-01 00:00:00+00")
	expect(t, "a limit", scalarOf[string](t, conn, "SHOW max_connections"), "1024")
	expect(t, "the name", conn.PgConn().ParameterStatus("application_name"), "a b")
	expect(t, "the search path", scalarOf[int](t, conn, "SELECT count(*) FROM tables WHERE table_name = 'teas'"), 1)
	expect(t, "the session", scalarOf[string](t, conn, "SELECT current_user || pg_backend_pid()"),
		"ann"+strconv.Itoa(int(conn.PgConn().PID())))
}

func TestPlansAndWarnings(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	s.write("odd.csv", "n\n"+strings.Repeat("1\n", 50)+"oops\n")
	config := lo.Must(pgx.ParseConfig(s.url()))
	var notices []string
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) { notices = append(notices, notice.Message) }
	conn := lo.Must(pgx.ConnectConfig(t.Context(), config))
	defer conn.Close(t.Context())
	expect(t, "the rows", scalarOf[int](t, conn, "SELECT count(n) FROM odd"), 51)
	if len(notices) != 1 || !strings.Contains(notices[0], "oops") || strings.Contains(notices[0], s.dir) {
		t.Errorf("the notices are %q", notices)
	}
	expect(t, "a tuning", failureOf(t, conn, "SET work_mem = '1GB'"), nil)
	expect(t, "its warning", notices[1:], []string{"work_mem tunes PostgreSQL, and has no effect on this server"})
	rows, _ := conn.Query(t.Context(), "EXPLAIN SELECT * FROM teas WHERE id = $1", 1)
	expect(t, "the plan's column", rows.FieldDescriptions()[0].Name, "QUERY PLAN")
	plan := strings.Join(lo.Must(pgx.CollectRows(rows, pgx.RowTo[string])), "\n")
	expect(t, plan, strings.Contains(plan, "teas") && !strings.Contains(plan, s.dir), true)
}

func TestPsqlCopiesATable(t *testing.T) {
	psql := os.Getenv("WAYANG_TEST_PSQL")
	if psql == "" {
		t.Skip("WAYANG_TEST_PSQL is not set")
	}
	s, dir := newServer(t, jdbc.Config{}), t.TempDir()
	command := exec.CommandContext(t.Context(), psql, "-X", "-At", "-v", "ON_ERROR_STOP=1", "-v", "FETCH_COUNT=2", s.url(),
		"-c", `\copy fs.teas (name, price) to 'teas.csv' csv header`, "-f", "-")
	command.Dir, command.Stdin = dir, strings.NewReader("SELECT id FROM teas ORDER BY id;")
	printed, err := command.CombinedOutput()
	expect(t, "psql's error", err, nil)
	expect(t, "what psql printed", string(printed), "COPY 3\n1\n2\n3\n")
	copied, _ := os.ReadFile(filepath.Join(dir, "teas.csv"))
	expect(t, "the file", string(copied), "name,price\nsencha,4.50\nit's \\ 茶,20.00\n,7.25\n")
}
