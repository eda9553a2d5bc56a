package web_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/platforms/stores/web"
)

// serve starts a server with TLS, which the default transport trusts until the test ends.
func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewTLSServer(handle)
	usual := http.DefaultTransport
	http.DefaultTransport = server.Client().Transport
	t.Cleanup(func() {
		http.DefaultTransport = usual
		server.Close()
	})
	return server.URL
}

func total(t *testing.T, address string) (int64, error) {
	wc := wayang.New(wayang.WithStore(web.Open, "https"), wayang.WithPaths(true))
	defer wc.Close()
	sums, err := wayang.FromTable[int64](wc.SQL("SELECT sum(n)::BIGINT FROM '" + address + "'")).Collect(t.Context())
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}

type countingWriter struct {
	http.ResponseWriter
	sent *atomic.Int64
}

func (w countingWriter) Write(p []byte) (int, error) {
	w.sent.Add(int64(len(p)))
	return w.ResponseWriter.Write(p)
}

func TestOnlyTheWantedColumnIsFetched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wide.parquet")
	wc := wayang.New()
	defer wc.Close()
	wide := wc.SQL("SELECT n, md5(n::TEXT) || md5((-n)::TEXT) AS noise FROM generate_series(1, 100000) AS g(n)")
	if err := wide.ToFile(path).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var sent atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/my data.parquet" || r.URL.RawQuery != "signature=a%2Fb" || r.Method != http.MethodGet {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(countingWriter{w, &sent}, r, "", time.Unix(1e9, 0), bytes.NewReader(data))
	})
	got, err := total(t, address+"/my%20data.parquet?signature=a%2Fb")
	if got != 5000050000 || err != nil || sent.Load() > int64(len(data)/2) {
		t.Errorf("got %d (%v) from %d of %d bytes", got, err, sent.Load(), len(data))
	}
}

func TestServers(t *testing.T) {
	const csv = "n\n1\n2\n"
	var requests atomic.Int64
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/no-ranges.csv":
			_, _ = w.Write([]byte(csv))
		case "/no-version.csv":
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(csv))
		case "/moved.csv":
			http.Redirect(w, r, "/no-ranges.csv", http.StatusFound)
		case "/insecure.csv":
			http.Redirect(w, r, "http://"+r.Host+"/no-ranges.csv", http.StatusFound)
		case "/changing.csv":
			http.ServeContent(w, r, "", time.Unix(1e9+requests.Add(1), 0), strings.NewReader(csv))
		case "/cut.csv":
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte(csv))
		case "/login.csv":
			_, _ = w.Write([]byte("<html>Sign in</html>"))
		case "/private.csv":
			w.WriteHeader(http.StatusForbidden)
		default:
			http.NotFound(w, r)
		}
	})
	for name, wantError := range map[string]string{
		"no-ranges": "", "no-version": "", "moved": "", "insecure": "without TLS", "changing": "the file changed",
		"cut": "unexpected EOF", "login": "a web page", "private": "access is denied", "missing": "does not exist",
	} {
		got, err := total(t, address+"/"+name+".csv?token=secret")
		switch {
		case wantError == "" && (got != 3 || err != nil):
			t.Errorf("%s: got %d, %v", name, got, err)
		case wantError != "" && (err == nil || !strings.Contains(err.Error(), wantError)):
			t.Errorf("%s: got %d, %v; want an error with %q", name, got, err, wantError)
		case err != nil && strings.Contains(err.Error(), "secret"):
			t.Errorf("%s: the error shows the token: %v", name, err)
		}
	}
}
