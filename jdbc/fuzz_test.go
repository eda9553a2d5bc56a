package jdbc_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
	"github.com/wayang/wayang/jdbc/internal/wire"
)

// FuzzRequests sends any requests to a server, on an open connection that has a cursor. Each line is a request's type
// and the fields of its payload, in which CURSOR stands for the cursor's id.
func FuzzRequests(f *testing.F) {
	for _, seed := range []string{
		`FETCH "cursorId":"CURSOR","fetchSize":-1` + "\n" + `CLOSE_CURSOR "statementId":"s","cursorId":"CURSOR"`,
		`CANCEL_QUERY "statementId":"s"` + "\n" + `FETCH "cursorId":"CURSOR"`,
		`EXECUTE_QUERY "statementId":"s","sql":"SELECT ?","maxRows":1,"parameters":[{"type":"DATE","value":"2031-04-09"}]`,
		`EXECUTE_QUERY "statementId":"t","sql":"TABLE teas","timeoutMillis":9223372036854775807,"fetchSize":1`,
		`DESCRIBE "sql":"SELECT :a FROM cheap","parameters":[{"name":"a","value":null}]`,
		`GET_COLUMNS "schemaPattern":"f_","tableNamePattern":"%\\","columnNamePattern":"\ud800"`,
		`GET_TABLES "tableTypes":["VIEW",""]` + "\n" + `GET_FUNCTIONS "functionNamePattern":"a%"`,
		`CLOSE_CONNECTION "sql":null` + "\n" + `INTERRUPT "sql":null` + "\n" + `PING "sql":null`,
	} {
		f.Add(seed)
	}
	shared := newFixture(f, jdbc.Config{QueryTimeout: time.Second}, wayang.WithMemory(64<<20))
	f.Fuzz(func(t *testing.T, requests string) {
		server := *shared
		server.t = t
		c := server.connect(wire.WithParameters, wire.WithLimits, wire.WithInterrupt, wire.WithMetadata)
		cursor := c.ok("EXECUTE_QUERY", statement("s", "TABLE teas", 1))["cursorId"].(string)
		var frames []byte
		for line := range strings.SplitSeq(strings.ReplaceAll(requests, "CURSOR\"", cursor+"\""), "\n") {
			kind, fields, _ := strings.Cut(line, " ")
			const envelope = `{"version":1,"requestId":"r","type":"%s","payload":{"connectionId":%q,%s}}`
			frames = append(frames, framed(fmt.Sprintf(envelope, kind, c.id, fields))...)
		}
		const last = `{"version":1,"requestId":"last","type":"PING","payload":{"connectionId":%q}}`
		frames = append(frames, framed(fmt.Sprintf(last, c.id))...)
		go func() { _, _ = c.socket.Write(frames) }() // the server may hang up first
		readReplies(t, c.socket, strings.Contains(requests, "panic"))
	})
}

// readReplies reads up to the reply to the last request, or until the server hangs up.
func readReplies(t *testing.T, socket net.Conn, mayQuotePanic bool) {
	for {
		frame, err := wire.ReadFrame(socket, nil, wire.MaxFrame)
		if errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, io.ErrUnexpectedEOF) {
			t.Fatal("the server neither answers nor hangs up:", err)
		}
		if !mayQuotePanic && bytes.Contains(frame, []byte("panic at ")) {
			t.Fatalf("%s", frame)
		}
		if err != nil || bytes.Contains(frame, []byte(`"requestId":"last"`)) {
			return
		}
	}
}
