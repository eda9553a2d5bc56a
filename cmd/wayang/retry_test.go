package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/internal/testing/pgtest"
	"github.com/wayang/wayang/internal/testing/storetest"
)

// runReported runs job.yaml, and returns its report.
func runReported(t *testing.T, flags ...string) (r wayang.Report) {
	t.Helper()
	_, _, stderr := call(t, "", append([]string{"run", "job.yaml", "--report", "report.json"}, flags...)...)
	content, err := os.ReadFile("report.json")
	if err == nil {
		err = json.Unmarshal(content, &r)
	}
	if err != nil || strings.Contains(string(content)+stderr, "hunter2") {
		t.Fatalf("%v\n%s\n%s", err, content, stderr)
	}
	return r
}

const copyPipeline = `version: 1
datasets:
  copied:
    - table: db.numbers
    - write: {path: lake, format: parquet, mode: append}
`

func wantCopied(t *testing.T, r wayang.Report, want string) {
	t.Helper()
	_, got, _ := call(t, "", "sql", "--format", "csv", "SELECT count(*) AS n, count(DISTINCT n) AS d FROM 'lake'")
	if r.Status != "succeeded" || r.Retries != 1 || got != "n,d\n"+want+"\n" {
		t.Errorf("got %q after %d retries: %v", got, r.Retries, r.Error)
	}
}

func TestAnUnreachableDatabaseIsRetriedAndReported(t *testing.T) {
	inFolder(t, map[string]string{"job.yaml": copyPipeline})
	platform := "--platform=db=postgres://me:hunter2@" + storetest.DeadAddress(t) + "/db"
	r := runReported(t, platform, "--retries=1")
	if r.Status != "failed" || r.Retries != 1 || r.Error.Kind != "transient" || !r.Error.Retryable {
		t.Errorf("got %+v: %v", r, r.Error)
	}
	r = runReported(t, platform, "--retries=1000", "--timeout=300ms")
	if r.Error.Kind != "timeout" {
		t.Errorf("a timeout during the pause gave %v", r.Error)
	}
}

// breakOnce returns the URL of a proxy for a database. The first connection that carries more than so many bytes from
// the server is cut there.
func breakOnce(t *testing.T, database string, bytes int64) string {
	t.Helper()
	address, err := url.Parse(database)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	var broken atomic.Bool
	forward := func(client net.Conn, host string) {
		defer func() { _ = client.Close() }()
		server, err := net.Dial("tcp", host)
		if err != nil {
			return
		}
		defer func() { _ = server.Close() }()
		go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
		_, err = io.CopyN(client, server, bytes)
		if err == nil && broken.Swap(true) {
			_, _ = io.Copy(client, server)
		}
	}
	go func(host string) {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go forward(client, host)
		}
	}(address.Host)
	address.Host = listener.Addr().String()
	return address.String()
}

func TestALostConnectionDoublesNoRow(t *testing.T) {
	schema := pgtest.NewSchema(t)
	schema.Exec(t, "CREATE TABLE numbers AS SELECT generate_series(1, 30000) AS n")
	inFolder(t, map[string]string{"job.yaml": copyPipeline})
	wantCopied(t, runReported(t, "--platform=db="+breakOnce(t, schema.URL, 300_000)), "30000,30000")
}

func TestOnlyFaultsThatMayPassAreRetried(t *testing.T) {
	for code, kind := range map[string]string{"40P01": "", "23505": "data", "42501": "permission"} {
		schema := pgtest.NewSchema(t)
		schema.Exec(t, `CREATE SEQUENCE calls;
			CREATE FUNCTION number() RETURNS int LANGUAGE plpgsql AS $$ BEGIN
				IF nextval('calls') = 1 THEN RAISE 'the first call' USING ERRCODE = '`+code+`'; END IF;
				RETURN 1;
			END $$;
			CREATE TABLE numbers (n int CHECK (n = number()))`)
		inFolder(t, map[string]string{"job.yaml": `{version: 1,
  datasets: {t: [sql: SELECT 1 AS n, write_table: {table: db.numbers, mode: append}, write: lake/one.csv]}}`})
		r := runReported(t, "--platform=db="+schema.URL)
		if kind == "" {
			wantCopied(t, r, "1,1")
		} else if r.Retries != 0 || r.Error == nil || r.Error.Kind != kind || r.Error.Retryable {
			t.Errorf("%s: got %d retries and %v", code, r.Retries, r.Error)
		}
	}
}

func TestAStoreThatIsOverloadedIsRetried(t *testing.T) {
	const sdkAttempts = 3
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= sdkAttempts {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Unix(1, 0), strings.NewReader("n\n1\n2\n"))
	}))
	defer server.Close()
	t.Setenv("AWS_ACCESS_KEY_ID", "me")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	source := fmt.Sprintf("read: s3://bucket/n.csv?region=r&endpoint=%s", server.URL)
	inFolder(t, map[string]string{"job.yaml": strings.Replace(copyPipeline, "table: db.numbers", source, 1)})
	wantCopied(t, runReported(t), "2,2")
}
