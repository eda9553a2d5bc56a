package postgres_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/samber/lo"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/jdbc"
)

// releasedHash is that of the password "secret" in the first format of accounts, which SCRAM cannot use.
const releasedHash = "pbkdf2-sha256$10$c2FsdA$L7FR2lv3pExUcDRbb/BxbXJ5u8kTcpnV8aX2K7EBq50"

func TestLogins(t *testing.T) {
	web := httptest.NewUnstartedServer(nil)
	web.StartTLS()
	defer web.Close()
	roots := x509.NewCertPool()
	roots.AddCert(web.Certificate())
	s := newServer(t, jdbc.Config{
		Accounts: map[string]string{"ann": lo.Must(jdbc.HashPassword("secret")), "old": releasedHash},
		TLS:      &tls.Config{Certificates: web.TLS.Certificates},
	})
	for _, test := range []struct{ account, rest, want string }{
		{"ann:secret", "wayang?sslmode=verify-full&require_auth=scram-sha-256", "<nil>"},
		{"old:secret", "wayang?sslmode=verify-full&sslnegotiation=direct&require_auth=password", "<nil>"},
		{"old:secret", "wayang?sslmode=verify-full&max_protocol_version=3.2", "<nil>"},
		{"old:secret", "wayang?sslmode=disable", "28000"},
		{"old:secret", "other?sslmode=verify-full", "3D000"},
		{"old:wrong", "other?sslmode=verify-full", "28P01"},
		{"ann:wrong", "wayang?sslmode=verify-full", "28P01"},
	} {
		config := lo.Must(pgconn.ParseConfig("postgres://" + test.account + "@" + s.address + "/" + test.rest))
		if config.TLSConfig != nil {
			config.TLSConfig.RootCAs = roots
		}
		conn, err := pgconn.ConnectConfig(t.Context(), config)
		expect(t, test.account+" "+test.rest, stateOf(err), test.want)
		if err == nil {
			// The query outlasts the time after which a goroutine reads the socket, which must leave TLS in order.
			_, err = conn.Exec(t.Context(), "SET statement_timeout = 150; "+slow).ReadAll()
			expect(t, "a long query", stateOf(err), "57014")
			expect(t, "the next query", ask(t, conn, 0, "SELECT 1").Rows, [][]string{{`"1"`}})
			_ = conn.Close(t.Context())
		}
	}

	unnamed := lo.Must(tls.Dial("tcp", s.address, &tls.Config{RootCAs: roots}))
	defer unnamed.Close()
	expect(t, "direct TLS for no protocol", messagesIn(lo.Must(io.ReadAll(unnamed))), []string{"FATAL 08P01"})
	expect(t, "a message behind the request for TLS",
		messagesIn(s.exchange(encode(&pgproto3.SSLRequest{}, startup))), []string{"FATAL 08P01"})
}

var startup = &pgproto3.StartupMessage{
	ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "ann"},
}

func encode(messages ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range messages {
		data = lo.Must(message.Encode(data))
	}
	return data
}

// exchange sends all that a client has to say, and returns all that the server says before it closes the connection.
func (s *server) exchange(request []byte) []byte {
	conn := lo.Must(net.Dial("tcp", s.address))
	defer conn.Close()
	lo.Must0(conn.SetDeadline(time.Now().Add(time.Minute)))
	go func() {
		_, _ = conn.Write(request) // the server may hang up first
		_ = conn.(*net.TCPConn).CloseWrite()
	}()
	const most = 16 << 20
	reply, err := io.ReadAll(io.LimitReader(conn, most))
	if errors.Is(err, os.ErrDeadlineExceeded) {
		s.t.Error("the server neither answers nor hangs up")
	}
	return reply
}

func messagesIn(reply []byte) (lines []string) {
	for frontend := pgproto3.NewFrontend(bytes.NewReader(reply), io.Discard); ; {
		message, err := frontend.Receive()
		if err != nil {
			return lines
		}
		if _, isStatus := message.(*pgproto3.ParameterStatus); !isStatus {
			lines = append(lines, describeMessage(message))
		}
	}
}

func TestRawMessages(t *testing.T) {
	s := newServer(t, jdbc.Config{})
	reply := s.exchange(encode(&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{}, startup))
	greeting := []string{"AuthenticationOk", "BackendKeyData", "ReadyForQuery"}
	expect(t, "encryption", string(reply[:2]), "NN")
	expect(t, "after encryption was declined", messagesIn(reply[2:]), greeting)

	newer := &pgproto3.StartupMessage{ProtocolVersion: 3<<16 + 9999, Parameters: map[string]string{"user": "a", "_pq_.x": ""}}
	expect(t, "a newer version", messagesIn(s.exchange(encode(newer))), append([]string{"NegotiateProtocolVersion"}, greeting...))
	newer.ProtocolVersion = 2 << 16
	expect(t, "an older version", messagesIn(s.exchange(encode(newer))), []string{"FATAL 08P01"})

	for request, want := range map[string][]string{
		"Q\x00\x00\x00\x03":  {"FATAL 08P01"},
		"Q\x7f\x00\x00\x00":  {"FATAL 54000"},
		"?\x00\x00\x00\x04":  {"FATAL 08P01"},
		"B\x00\x00\x00\x05x": {"FATAL 08P01"},
		string(encode(&pgproto3.FunctionCall{}, &pgproto3.CopyDone{})):                  {"ERROR 0A000", "ReadyForQuery"},
		string(encode(&pgproto3.Parse{Query: "SHOW ALL"}, &pgproto3.Flush{})):           {"ParseComplete"},
		string(encode(&pgproto3.Describe{ObjectType: 'X'}, &pgproto3.Sync{})):           {"ERROR 08P01", "ReadyForQuery"},
		string(encode(&pgproto3.Query{String: "SELECT '\xff'"}, &pgproto3.Terminate{})): {"ERROR 42601 at 8", "ReadyForQuery"},
	} {
		expect(t, request, messagesIn(s.exchange(append(encode(startup), request...))), slices.Concat(greeting, want))
	}
}

// FuzzConnection sends any bytes to a server. Its seeds are the recorded conversations.
func FuzzConnection(f *testing.F) {
	for _, file := range conversationFiles() {
		for _, conversation := range conversationsIn(file) {
			seed := encode(startup)
			for line := range strings.SplitSeq(conversation, "\n") {
				if request, isRequest := strings.CutPrefix(line, "> "); isRequest {
					seed = append(seed, encode(parseMessage(request))...)
				}
			}
			f.Add(seed, false)
		}
	}
	first := &pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=nonce")}
	f.Add(encode(&pgproto3.SSLRequest{}, startup, first), true)
	f.Add(encode(&pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("1234")}), true)
	open := newFuzzedServer(f, nil)
	guarded := newFuzzedServer(f, map[string]string{"ann": lo.Must(jdbc.HashPassword("secret"))})
	f.Fuzz(func(t *testing.T, request []byte, hasAccounts bool) {
		s := *open
		if hasAccounts {
			s = *guarded
		}
		s.t = t
		reply := s.exchange(request)
		checkNoPanic(t, request, reply)
		if hasAccounts && slices.Contains(messagesIn(bytes.TrimLeft(reply, "N")), "AuthenticationOk") {
			t.Error("the client got in without the password")
		}
	})
}

// FuzzStatement runs any text, with any bytes as the binary form of a parameter of any type.
func FuzzStatement(f *testing.F) {
	for _, file := range conversationFiles() {
		for line := range strings.SplitSeq(strings.Join(conversationsIn(file), "\n"), "\n") {
			if request, isRequest := strings.CutPrefix(line, "> "); isRequest {
				f.Add(request, uint16(0), []byte{})
			}
		}
	}
	for _, oid := range []uint16{16, 18, 19, 20, 26, 114, 701, 1007, 1082, 1083, 1184, 1186, 1231, 1700, 2950, 3802} {
		for _, length := range []int{0, 1, 4, 8, 12, 16} {
			f.Add("SELECT $1", oid, bytes.Repeat([]byte{0x80}, length))
			f.Add("SELECT $1", oid, make([]byte, length))
		}
	}
	shared := newFuzzedServer(f, nil)
	f.Fuzz(func(t *testing.T, text string, oid uint16, value []byte) {
		s := *shared
		s.t, text = t, strings.ReplaceAll(text, "\x00", "")
		request := encode(startup, &pgproto3.Query{String: text},
			&pgproto3.Parse{Query: text, ParameterOIDs: []uint32{uint32(oid)}},
			&pgproto3.Bind{Parameters: [][]byte{value}, ParameterFormatCodes: []int16{1}, ResultFormatCodes: []int16{1}},
			&pgproto3.Execute{}, &pgproto3.Sync{})
		checkNoPanic(t, request, s.exchange(request))
	})
}

func newFuzzedServer(f *testing.F, accounts map[string]string) *server {
	return newServer(f, jdbc.Config{Accounts: accounts, QueryTimeout: time.Second}, wayang.WithMemory(64<<20))
}

// checkNoPanic looks for the error that a recovered panic becomes.
func checkNoPanic(t *testing.T, request, reply []byte) {
	const mark = "panic at "
	if _, after, found := bytes.Cut(reply, []byte(mark)); found && !bytes.Contains(request, []byte(mark)) {
		t.Errorf("%s%.200q", mark, after)
	}
}
