package pgclients_test

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/samber/lo"
)

// A file of queries has an empty line between them. Each must give the columns and rows that PostgreSQL gives, in any
// order. A comment in a query can ask for less:
//
//	-- except: a b    leaves out the values of those columns
//	-- subset         lets PostgreSQL have more rows, as it has more types

// TestQueriesOfTools stands in for the tools that cannot run here. In testdata, the folder metadata has the kinds of
// query with which each looks at the catalog, and shapes has the kinds that each generates for its charts.
func TestQueriesOfTools(t *testing.T) {
	s := startServers(t)
	ours, theirs := connect(t, s.wayang), connect(t, s.postgres)
	for _, path := range lo.Must(filepath.Glob("testdata/*/*.sql")) {
		t.Run(path, func(t *testing.T) {
			for _, query := range queriesIn(path) {
				compare(t, query, ours, theirs)
			}
		})
	}
}

func queriesIn(path string) []string {
	return strings.Split(string(lo.Must(os.ReadFile(path))), "\n\n")
}

func connect(t testing.TB, server *url.URL) *pgconn.PgConn {
	conn := lo.Must(pgconn.Connect(t.Context(), server.String()+"&search_path=fs,shop"))
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

func compare(t *testing.T, query string, ours, theirs *pgconn.PgConn) {
	want, err := linesOf(t, theirs, query)
	if err != nil {
		t.Errorf("%s\nPostgreSQL: %v", query, err)
		return
	}
	got, err := linesOf(t, ours, query)
	if err != nil {
		t.Errorf("%s\n%v", query, err)
		return
	}
	extra, missing := lo.Difference(got, want)
	if strings.Contains(query, "-- subset") && len(extra) == 0 && len(got) > 1 || slices.Equal(got, want) {
		return
	}
	t.Errorf("%s\nOnly Wayang gave:\n%s\nOnly PostgreSQL gave:\n%s",
		query, strings.Join(extra, "\n"), strings.Join(missing, "\n"))
}

var exceptions = regexp.MustCompile(`-- except: (.*)`)

// linesOf returns the names of a query's columns, and then its rows, sorted.
func linesOf(t *testing.T, conn *pgconn.PgConn, query string) ([]string, error) {
	reader := conn.ExecParams(t.Context(), query, nil, nil, nil, nil)
	fields := slices.Clone(reader.FieldDescriptions())
	result := reader.Read()
	var leftOut []string
	if match := exceptions.FindStringSubmatch(query); match != nil {
		leftOut = strings.Fields(match[1])
	}
	names := lo.Map(fields, func(field pgconn.FieldDescription, _ int) string { return strings.ToLower(field.Name) })
	lines := lo.Map(result.Rows, func(row [][]byte, _ int) string {
		var values []string
		for i, value := range row {
			if !slices.Contains(leftOut, names[i]) {
				values = append(values, comparableText(fields[i].DataTypeOID, value))
			}
		}
		return strings.Join(values, "|")
	})
	slices.Sort(lines)
	return slices.Insert(lines, 0, strings.Join(names, "|")), result.Err
}

// comparableText hides the OIDs that a server gives to its own objects, and a number's trailing digits.
func comparableText(typeOID uint32, value []byte) string {
	const firstOwnOID = 16384
	number, err := strconv.ParseFloat(string(value), 64)
	switch {
	case value == nil:
		return "NULL"
	case err != nil:
		return string(value)
	case typeOID == pgtype.OIDOID && number >= firstOwnOID:
		return "an OID"
	case typeOID == pgtype.NumericOID, typeOID == pgtype.Float8OID:
		return fmt.Sprintf("%.12g", number)
	default:
		return string(value)
	}
}

// BenchmarkMetadata reports the time of each tool's queries of the catalog, and its ratio to PostgreSQL's.
func BenchmarkMetadata(b *testing.B) {
	s := startServers(b)
	ours, theirs := connect(b, s.wayang), connect(b, s.postgres)
	for _, path := range lo.Must(filepath.Glob("testdata/metadata/*.sql")) {
		queries := queriesIn(path)
		timeOn := func(conn *pgconn.PgConn) time.Duration {
			start := time.Now()
			for _, query := range queries {
				lo.Must0(conn.ExecParams(b.Context(), query, nil, nil, nil, nil).Read().Err)
			}
			return time.Since(start)
		}
		b.Run(filepath.Base(path), func(b *testing.B) {
			var own, peer time.Duration
			for b.Loop() {
				own += timeOn(ours)
				peer += timeOn(theirs)
			}
			b.ReportMetric(own.Seconds()*1000/float64(b.N*len(queries)), "ms/query")
			b.ReportMetric(float64(own)/float64(peer), "×PostgreSQL")
		})
	}
}
