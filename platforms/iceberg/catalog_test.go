package iceberg_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wayang/wayang"
)

// connect registers a catalog as lake, and returns a new namespace's name.
func (u user) connect(address string) string {
	u.Helper()
	u.Check(u.Wayang.Connect("lake", address))
	return "n" + strings.ToLower(rand.Text())
}

func (u user) tryLoad(table, query string, mode wayang.WriteMode, key ...string) error {
	return u.sql(query).ToTable(table, mode, key...).Run(u.Context())
}

func (u user) load(table, query string, mode wayang.WriteMode, key ...string) {
	u.Helper()
	u.Check(u.tryLoad(table, query, mode, key...))
}

// gateway stands before the real catalog, as the servers do that check logins and vend credentials. It returns its URL.
func (u user) gateway(handle func(w http.ResponseWriter, r *http.Request, catalog http.Handler)) string {
	target, err := url.Parse(strings.TrimPrefix(u.Engine("ICEBERG"), "iceberg+"))
	u.Check(err)
	catalog := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, catalog) }))
	u.Cleanup(server.Close)
	return "iceberg+" + server.URL
}

// amend passes a request on, and lets change alter an answer that describes a table.
func amend(w http.ResponseWriter, r *http.Request, catalog http.Handler, change func(answer object)) {
	r.Header.Del("Accept-Encoding")
	recorded := httptest.NewRecorder()
	catalog.ServeHTTP(recorded, r)
	body := recorded.Body.Bytes()
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var answer object
	if decoder.Decode(&answer) == nil && answer["metadata"] != nil {
		change(answer)
		body, _ = json.Marshal(answer)
	}
	w.WriteHeader(recorded.Code)
	_, _ = w.Write(body)
}

func isCommit(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.Contains(r.URL.Path, "/tables/")
}

func TestCatalogTablesAreReadAndWritten(t *testing.T) {
	u := newUser(t)
	namespace := u.connect(u.Engine("ICEBERG"))
	table := "lake." + namespace + ".orders"
	u.ExpectFailure(u.sql("SELECT * FROM "+table), "unknown table")
	u.load(table, "SELECT n AS id, 'old' AS note FROM generate_series(1, 3) n", wayang.Create)
	u.ExpectError(u.tryLoad(table, "SELECT 1 AS id", wayang.Create), "already exists")
	u.load(table, "SELECT 4 AS id, 'more' AS note, 1.5 AS price", wayang.Append)
	u.load(strings.ToUpper(table), "SELECT 2 AS id, 'new' AS note, 2.5 AS price", wayang.Upsert, "id")
	const want = "1,old,;2,new,2.5;3,old,;4,more,1.5"
	u.Expect(u.sql("SELECT * FROM "+table), want)
	u.Expect(u.sql(fmt.Sprintf("SELECT id FROM %s FOR VERSION AS OF %d", table, u.history(table)[2].Version)), "1;2;3")

	_, err := u.Wayang.CompactTable(t.Context(), table)
	u.Check(err)
	done, err := u.Wayang.ExpireTable(t.Context(), table, time.Now())
	u.Check(err)
	if done.Versions != 3 || done.Files == 0 || len(u.history(table)) != 1 {
		t.Errorf("expiry gives %+v", done)
	}
	u.Expect(u.sql("SELECT * FROM "+table), want)

	nested := `lake."` + namespace + `.inner"."every type"`
	u.load(nested, everyType, wayang.Create)
	u.expectSame(u.sql("SELECT * FROM "+nested), u.sql(everyType))
	u.load(nested, "SELECT 'x' AS id", wayang.Replace)
	u.Expect(u.sql("SELECT * FROM "+nested), "x")
	u.Expect(u.sql("SELECT table_name FROM information_schema.tables WHERE table_schema LIKE 'lake."+namespace+"%'"),
		"every type;orders")
}

func TestPipelinesWriteHiddenPartitions(t *testing.T) {
	u := newUser(t)
	namespace, folder := u.connect(u.Engine("ICEBERG")), u.TempDir()
	run := func(rows string) error {
		u.writeFile(filepath.Join(folder, "p.yaml"), fmt.Appendf(nil, `version: 1
datasets:
  rows:
    - sql: SELECT id, CAST(at AS TIMESTAMP) AS at FROM (VALUES %s) t (id, at)
    - write: {path: orders, format: iceberg, partition_by: [day(at), "bucket(1, id)"]}
    - write_table: {table: lake.%s.orders, mode: replace, partition_by: [day(at), "bucket(1, id)"]}
`, rows, namespace))
		return u.Wayang.Pipeline(filepath.Join(folder, "p.yaml")).Run(t.Context())
	}
	u.Check(run("(1, '2026-01-01 10:00'), (2, '2026-01-02 10:00')"))
	u.Check(run("(3, '2026-01-02 23:00')"))
	u.Expect(u.sql("SELECT id FROM lake."+namespace+".orders"), "1;3")
	u.Expect(u.read(filepath.Join(folder, "orders")).Select("id"), "1;3")
}

func TestCatalogWritersAtOnceLoseNothing(t *testing.T) {
	u := newUser(t)
	table := "lake." + u.connect(u.Engine("ICEBERG")) + ".counts"
	var writers sync.WaitGroup
	for n := range 6 {
		writers.Go(func() {
			err := u.tryLoad(table, fmt.Sprintf("SELECT %d AS id", n), wayang.Append)
			if err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	u.Expect(u.sql("SELECT * FROM "+table), "0;1;2;3;4;5")
}

func TestALostAnswerCommitsOnce(t *testing.T) {
	u := newUser(t)
	var status atomic.Int32
	var reaches atomic.Bool
	table := "lake." + u.connect(u.gateway(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		if !isCommit(r) || status.Load() == 0 {
			catalog.ServeHTTP(w, r)
			return
		}
		if reaches.Load() {
			catalog.ServeHTTP(httptest.NewRecorder(), r)
		}
		w.WriteHeader(int(status.Swap(0)))
	})) + ".once"
	reaches.Store(true)
	for n, lost := range []int32{http.StatusBadGateway, http.StatusConflict, http.StatusInternalServerError} {
		status.Store(lost)
		u.load(table, fmt.Sprintf("SELECT %d AS id", n), wayang.Append)
	}
	reaches.Store(false)
	status.Store(http.StatusGatewayTimeout)
	u.ExpectError(u.tryLoad(table, "SELECT 9 AS id", wayang.Append), "may or may not")
	status.Store(http.StatusForbidden)
	u.ExpectError(u.tryLoad(table, "SELECT 9 AS id", wayang.Append), "refused", "403")
	u.Expect(u.sql("SELECT * FROM "+table), "0;1;2")
}

func TestLogins(t *testing.T) {
	const secret = "s3cret/+value"
	var token atomic.Value
	token.Store("first-token")
	address := newUser(t).gateway(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		switch sent := r.Header.Get("Authorization"); {
		case r.URL.Path == "/v1/oauth/tokens" && r.FormValue("client_secret") == secret && r.FormValue("client_id") == "ann":
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintf(w, `{"access_token": %q, "token_type": "bearer", "expires_in": 3600}`, token.Load())
		case sent == fmt.Sprint("Bearer ", token.Load()):
			catalog.ServeHTTP(w, r)
		default:
			body, _ := io.ReadAll(r.Body)
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = fmt.Fprintf(w, `{"error": {"message": %q}}`, "not "+sent+string(body)+r.FormValue("client_secret"))
		}
	})
	withUser := func(password string) string {
		return strings.Replace(address, "://", "://"+url.UserPassword("ann", password).String()+"@", 1)
	}
	for _, good := range []string{
		address + "?token=first-token", address + "?credential=ann:" + url.QueryEscape(secret), withUser(secret),
	} {
		u := newUser(t)
		table := "lake." + u.connect(good) + ".private"
		u.load(table, "SELECT 1 AS id", wayang.Create)
		if !strings.Contains(good, "token=") {
			token.Store(rand.Text()) // the catalog revokes the token
		}
		plan, err := u.sql("SELECT * FROM "+table).ToWriter(io.Discard, "csv").Analyze(t.Context())
		u.Check(err)
		if text := fmt.Sprint(plan); strings.Contains(text, "s3cret") || strings.Contains(text, "token") {
			t.Errorf("the plan shows a credential:\n%s", text)
		}
	}
	for _, bad := range []string{address, address + "?token=wr0ng", withUser("wr0ng")} {
		u := newUser(t)
		u.connect(bad)
		_, err := u.TryRows(u.sql("SELECT * FROM lake.a.b"))
		u.ExpectError(err, "platform lake", "401")
		if strings.Contains(fmt.Sprint(err), "wr0ng") {
			t.Errorf("the error shows a credential: %v", err)
		}
	}
	for _, malformed := range []string{
		"iceberg+https://ann:wr0ng/x@host", address + "?tokn=wr0ng", withUser("wr0ng") + "?token=wr0ng",
	} {
		err := newUser(t).Wayang.Connect("lake", malformed)
		if err == nil || strings.Contains(err.Error(), "wr0ng") {
			t.Errorf("%s gives %v", malformed, err)
		}
	}
}

func TestVendedCredentialsOpenTheFilesAndAreRenewed(t *testing.T) {
	u := newUser(t)
	bucket, err := url.Parse(u.Engine("S3"))
	u.Check(err)
	secret, _ := bucket.User.Password()
	data := "s3a://" + bucket.Host + "/vended-" + rand.Text()
	var loads atomic.Int32
	table := "lake." + u.connect(u.gateway(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) {
		amend(w, r, catalog, func(answer object) {
			answer["metadata"].(object)["properties"] = object{"write.data.path": data}
			answer["config"] = object{
				"s3.endpoint": bucket.Query().Get("endpoint"), "s3.access-key-id": "nobody", "s3.secret-access-key": "none",
			}
			vended := object{"s3.access-key-id": bucket.User.Username(), "s3.secret-access-key": secret}
			if loads.Add(1) <= 0 {
				vended["s3.secret-access-key"], vended["s3.session-token-expires-at-ms"] = "expired", "1"
			}
			if r.Header.Get("X-Iceberg-Access-Delegation") == "vended-credentials" {
				answer["storage-credentials"] = []object{{"prefix": "s3://other"}, {"prefix": data, "config": vended}}
			}
		})
	})) + ".remote"
	u.load(table, "SELECT 1 AS id", wayang.Create)
	u.load(table, "SELECT 2 AS id", wayang.Append)
	u.Expect(u.sql("SELECT * FROM "+table), "1;2")
	loads.Store(-2) // for the lookup of the name, and for the job's snapshot
	u.Expect(u.sql("SELECT * FROM "+table), "1;2")
	bucket.Path = strings.TrimPrefix(data, "s3a://"+bucket.Host)
	u.Expect(u.read(bucket.String()), "1;2")
}

func TestRestrictionsOfTheCatalogAreNotIgnored(t *testing.T) {
	for want, change := range map[string]func(object){
		"required-row-filter": func(a object) { a["read-restrictions"] = object{"required-row-filter": object{"type": "false"}} },
		"scan planning":       func(a object) { a["config"] = object{"scan-planning-mode": "server"} },
	} {
		owner, u := newUser(t), newUser(t)
		table := "lake." + owner.connect(owner.Engine("ICEBERG")) + ".guarded"
		owner.load(table, "SELECT 1 AS id", wayang.Create)
		u.connect(u.gateway(func(w http.ResponseWriter, r *http.Request, catalog http.Handler) { amend(w, r, catalog, change) }))
		u.ExpectFailure(u.sql("SELECT * FROM "+table), want)
	}
}
