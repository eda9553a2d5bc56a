package postgres_test

import (
	"encoding/hex"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/samber/lo"

	"github.com/wayang/wayang/jdbc"
)

// A file in testdata holds conversations, with blank lines between. Each has a connection of its own. The client sends
// the lines that start with >, which are SQL or else the messages of parseMessage. The lines that start with < are what
// PostgreSQL 15 answers.

var update = flag.Bool("update", false, "write the real PostgreSQL's answers into testdata")

func TestAnswersAreThoseOfPostgreSQL(t *testing.T) {
	if *update {
		url := realPostgres(t)
		for _, file := range conversationFiles() {
			answered := lo.Map(conversationsIn(file), func(text string, _ int) string { return converse(t, url, text) })
			lo.Must0(os.WriteFile(file, []byte(strings.Join(answered, "\n\n")+"\n"), 0o600))
		}
	}
	checkConversations(t, newServer(t, jdbc.Config{}).url())
}

func TestRecordedAnswersAreThoseOfTheRealServer(t *testing.T) { checkConversations(t, realPostgres(t)) }

func checkConversations(t *testing.T, url string) {
	for _, file := range conversationFiles() {
		for _, recorded := range conversationsIn(file) {
			got, want := strings.Split(converse(t, url, recorded), "\n"), strings.Split(recorded, "\n")
			if slices.Equal(got, want) {
				continue
			}
			at, asked := 0, ""
			for ; at < min(len(got), len(want))-1 && got[at] == want[at]; at++ {
				if strings.HasPrefix(got[at], ">") {
					asked += "\n" + got[at]
				} else if strings.HasPrefix(got[at], "< Ready") {
					asked = ""
				}
			}
			t.Errorf("%s:%s\n got %s\nwant %s", file, asked, got[at], want[at])
		}
	}
}

func conversationFiles() []string { return lo.Must(filepath.Glob("testdata/*.txt")) }

func conversationsIn(file string) []string {
	return strings.Split(strings.TrimSpace(string(lo.Must(os.ReadFile(file)))), "\n\n")
}

// converse returns a conversation with a server's own answers.
func converse(t *testing.T, url, conversation string) string {
	conn := lo.Must(lo.Must(pgconn.Connect(t.Context(), url+"&timezone=UTC")).Hijack())
	defer conn.Conn.Close()
	var lines []string
	for line := range strings.SplitSeq(conversation, "\n") {
		if strings.HasPrefix(line, "<") {
			continue
		}
		lines = append(lines, line)
		request, isRequest := strings.CutPrefix(line, "> ")
		if !isRequest {
			continue
		}
		message := parseMessage(request)
		conn.Frontend.Send(message)
		switch message.(type) {
		case *pgproto3.Query, *pgproto3.Sync:
			lo.Must0(conn.Frontend.Flush())
			lo.Must0(conn.Conn.SetDeadline(time.Now().Add(time.Minute)))
			lines = append(lines, answersUntilReady(conn.Frontend)...)
		}
	}
	return strings.Join(lines, "\n")
}

// parseMessage reads one of the following, or else SQL. A value is text, NULL, or 0x and the digits of its binary form.
//
//	Parse name | SQL | OID…
//	Bind portal | statement | result format… | value | value…
//	Describe S name, Describe P name, Close S name, Close P name
//	Execute portal | rows
//	Sync
func parseMessage(line string) pgproto3.FrontendMessage {
	verb, rest, _ := strings.Cut(line, " ")
	parts := lo.Map(strings.Split(" "+rest+" ", " |"), func(part string, _ int) string { return strings.TrimSpace(part) })
	values := parts[min(3, len(parts)):]
	parts = append(slices.Clone(parts), "", "")
	switch verb {
	case "Parse":
		return &pgproto3.Parse{Name: parts[0], Query: parts[1], ParameterOIDs: numbers[uint32](parts[2])}
	case "Bind":
		bind := &pgproto3.Bind{
			DestinationPortal: parts[0], PreparedStatement: parts[1], ResultFormatCodes: numbers[int16](parts[2]),
		}
		for _, value := range values {
			data, format := []byte(value), int16(0)
			if digits, isBinary := strings.CutPrefix(value, "0x"); isBinary {
				data, format = lo.Must(hex.DecodeString(strings.ReplaceAll(digits, " ", ""))), 1
			} else if value == "NULL" {
				data = nil
			}
			bind.Parameters = append(bind.Parameters, data)
			bind.ParameterFormatCodes = append(bind.ParameterFormatCodes, format)
		}
		return bind
	case "Describe":
		return &pgproto3.Describe{ObjectType: rest[0], Name: strings.TrimSpace(rest[1:])}
	case "Close":
		return &pgproto3.Close{ObjectType: rest[0], Name: strings.TrimSpace(rest[1:])}
	case "Execute":
		return &pgproto3.Execute{Portal: parts[0], MaxRows: lo.Sum(numbers[uint32](parts[1]))}
	case "Sync":
		return &pgproto3.Sync{}
	default:
		return &pgproto3.Query{String: strings.ReplaceAll(line, "⏎", "\n")}
	}
}

func numbers[T uint32 | int16](text string) []T {
	return lo.Map(strings.Fields(text), func(word string, _ int) T { return T(lo.Must(strconv.Atoi(word))) })
}

func answersUntilReady(frontend *pgproto3.Frontend) (lines []string) {
	var changes []string // whose order PostgreSQL does not fix
	for {
		message, err := frontend.Receive()
		if err != nil {
			return append(lines, "< "+err.Error())
		}
		switch m := message.(type) {
		case *pgproto3.ParameterStatus:
			changes = append(changes, "< Status "+m.Name+"="+m.Value)
		case *pgproto3.ReadyForQuery:
			slices.Sort(changes)
			return append(append(lines, changes...), "< Ready "+string(m.TxStatus))
		default:
			lines = append(lines, "< "+describeMessage(message))
		}
	}
}

func describeMessage(message pgproto3.BackendMessage) string {
	switch m := message.(type) {
	case *pgproto3.RowDescription:
		return "Fields " + strings.Join(lo.Map(m.Fields, func(f pgproto3.FieldDescription, _ int) string {
			return fmt.Sprintf("%s:%d/%d/%d/%d", f.Name, f.DataTypeOID, f.DataTypeSize, f.TypeModifier, f.Format)
		}), " ")
	case *pgproto3.DataRow:
		return "Row " + strings.Join(lo.Map(m.Values, func(value []byte, _ int) string { return showValue(value) }), " ")
	case *pgproto3.CopyData:
		return "Data " + showValue(m.Data)
	case *pgproto3.CopyOutResponse:
		return fmt.Sprint("CopyOut ", m.OverallFormat, m.ColumnFormatCodes)
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("Parameters ", m.ParameterOIDs)
	case *pgproto3.CommandComplete:
		return string(m.CommandTag)
	case *pgproto3.ErrorResponse:
		if m.Code[:2] == "42" && m.Position > 0 {
			return fmt.Sprintf("%s %s at %d", m.Severity, m.Code, m.Position)
		}
		return m.Severity + " " + m.Code
	case *pgproto3.NoticeResponse:
		return m.Severity + " " + m.Code
	default:
		return strings.TrimPrefix(fmt.Sprintf("%T", m), "*pgproto3.")
	}
}

func showValue(value []byte) string {
	isOdd := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) }
	switch {
	case value == nil:
		return "NULL"
	case strings.ContainsFunc(string(value), isOdd):
		return "0x" + hex.EncodeToString(value)
	default:
		return strconv.Quote(string(value))
	}
}
