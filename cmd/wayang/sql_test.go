package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/wayang/wayang"
)

var exploredFiles = map[string]string{
	"exports/a.csv": "id,city\n1,Oslo\n2,Rome\n",
	"exports/b.csv": "id,city\n3,Oslo\n4,\n",
	"other/a.csv":   "Unit Price,order,unit\n1,2,3\n",
}

// TestSQLStatements runs its scripts in order, since later ones read what earlier ones wrote.
func TestSQLStatements(t *testing.T) {
	inFolder(t, exploredFiles)
	const summary = "column_name,column_type,min,max,distinct,avg,std,q25,q50,q75,count,null_percentage\n"
	for _, test := range []struct{ flags, script, stdout, stderr string }{
		{"", "SELECT sum(id) AS n FROM 'exports/*.csv'", "n\n10\n", ""},
		{"", "SELECT a.id, x.id FROM 'exports/a.csv' JOIN 'exports/b.csv' x USING (city)", "id,id_2\n1,3\n", ""},
		{"", "SELECT * FROM 'nowhere.csv'", "", "query:1:15: "},
		{"", "SELECT * FROM ''", "", "the path is empty"},
		{"--data exports/b.csv", "SHOW TABLES", "name,schema,type\nb,fs,BASE TABLE\n", ""},
		{"--data exports/a.csv --data other/a.csv", "SELECT 1", "", `would both be the table "a"`},
		{"--data -", "SELECT sum(a.n * b.n) AS n FROM stdin a, stdin b", "n\n9\n", ""},
		{"--data - --stdin-format text", "SELECT count(*) FROM stdin", "count\n3\n", ""},
		{"--data exports", "DESCRIBE a", "column_name,column_type,null\nid,BIGINT,YES\ncity,TEXT,YES\n", ""},
		{"", "DESC SELECT city FROM 'exports'", "column_name,column_type,null\ncity,TEXT,YES\n", ""},
		{"--data exports", "DESCRIBE nothing", "", `query:1:10: unknown table "nothing"`},
		{"", "DESCRIBE", "", "expected a table, a path or a query"},
		{"", "SUMMARIZE 'exports/*.csv'", summary + "id,BIGINT,1,4,4,2.5,1.2909944487358056,1.75,2.5,3.25,4,0\n" +
			"city,TEXT,Oslo,Rome,2,,,,,,4,25\n", ""},
		{"", "SUMMARIZE SELECT 1 AS a WHERE false", summary + "a,INTEGER,,,0,,,,,,0,\n", ""},
		{"", "SUMMARIZE SELECT true AS a, ARRAY[1] AS a, '1'::json AS j, DATE '2026-01-02' AS d, 1.5::numeric AS n",
			summary + "a,BOOLEAN,true,true,1,,,,,,1,0\na,INTEGER[],,,,,,,,,1,0\nj,JSON,,,,,,,,,1,0\n" +
				"d,DATE,2026-01-02,2026-01-02,1,,,,,,1,0\nn,NUMERIC,1.5,1.5,1,1.5,,1.5,1.5,1.5,1,0\n", ""},

		{"", "CREATE TEMP VIEW v AS SELECT 1 AS a; CREATE OR REPLACE TEMP VIEW V AS SELECT 2 AS a; FROM v", "a\n2\n", ""},
		{"", "CREATE TEMP VIEW v AS SELECT 1; DROP VIEW v; DROP VIEW IF EXISTS v; FROM v", "", "unknown table"},
		{"", "CREATE TEMP VIEW v AS SELECT 1; CREATE TEMP VIEW v AS SELECT 1", "", "already exists"},
		{"", "CREATE TEMP VIEW v AS SELECT 1; CREATE OR REPLACE TEMP VIEW v AS FROM v", "", "reads itself"},
		{"--data exports", "CREATE TEMP VIEW a AS SELECT 1", "", "already a table"},
		{"--data exports", "DROP VIEW a", "", "no temporary view"},
		{"", "SET TIME ZONE 'UTC'; SET timezone = utc", "", ""},
		{"", "SET TIME ZONE 'Europe/Oslo'; SELECT TIMESTAMPTZ '2026-07-01 22:30Z' AS t", "t\n2026-07-02 00:30:00+02\n", ""},
		{"", "SET TIME ZONE INTERVAL '-08:30' HOUR TO MINUTE; SELECT to_timestamp(0) t", "t\n1969-12-31 15:30:00-08:30\n", ""},
		{"", "PIVOT (VALUES (10, 1), (9, 2), (10, 3), (NULL, 4)) v (k, n) ON k USING sum(n)", "\"9\",\"10\"\n2,4\n", ""},
		{"", "SET TIME ZONE -7; RESET timezone; SHOW TIME ZONE", "TimeZone\nUTC\n", ""},
		{"", "SET TIME ZONE 'Mars/Olympus'", "", `query:1:15: time zone "Mars/Olympus" not recognized`},

		{"", "COPY (SELECT * FROM 'exports') TO 'all.parquet'; SELECT count(*) FROM 'all.parquet'", "count\n4\n", ""},
		{"", "COPY (SELECT 1 / (id - 4) FROM 'exports') TO 'all.parquet'", "", "division by zero"},
		{"", "SELECT count(city) FROM 'all.parquet'", "count\n3\n", ""},
		{"--data exports", "COPY b TO 'b.txt' WITH (FORMAT CSV, HEADER false, DELIMITER '|', NULL 'NA'); FROM 'b.txt'",
			"line\n\"3|Oslo\"\n\"4|NA\"\n", ""},
		{"", "COPY 'exports' TO 'parts' (PARTITION_BY (city)); SELECT count(*) FROM 'parts/city=Oslo'", "count\n2\n", ""},
		{"", "COPY (SELECT 1) TO 'x.csv' (FORMAT xml)", "", "query:1:1: "},
		{"", "COPY (SELECT 1) TO 'x.csv' (APPEND)", "", "expected FORMAT"},
		{"", "COPY shop.t FROM 'exports/a.csv'", "", "COPY needs TO"},
		{"", "CREATE TABLE shop.t AS FROM 'exports/a.csv'", "", ""},
		{"", "CREATE TABLE shop.t AS SELECT 1", "", "exists"},
		{"", "CREATE TABLE t AS SELECT 1", "", `query:1:1: "t" does not name a table of a platform`},
		{"", "INSERT INTO shop.t VALUES (5, 'Bern'), (6, NULL); INSERT INTO shop.t (CITY, id) (SELECT 'Graz', 7)", "", ""},
		{"", "INSERT INTO shop.t SELECT 8 AS city; INSERT INTO shop.t VALUES ('9', NULL)", "", ""},
		{"", "INSERT INTO shop.t SELECT 1 / (id - 4), city FROM 'exports'", "", "division by zero"},
		{"", "INSERT INTO shop.t VALUES (1, 'a', 2)", "", "3 values for 2 columns"},
		{"", "INSERT INTO shop.t (id, cty) VALUES (1, 'a')", "", `did you mean "city"`},
		{"", "INSERT INTO shop.t VALUES (1, 'a') ON CONFLICT DO NOTHING", "", "query:1:36: "},
		{"", "INSERT INTO shop.missing VALUES (1)", "", "unknown table"},
		{"", "CREATE TABLE shop.u AS SELECT '' AS s, 1.25 AS n, TIMESTAMP '2026-01-01' AS t LIMIT 0", "", ""},
		{"", "INSERT INTO shop.u VALUES ('007', '1.24', '2026-01-02 10:00'), (1.5, 1.5, DATE '2026-01-03'), " +
			"((ARRAY[8, 9])[1], NULL, NULL); FROM shop.u ORDER BY s",
			"s,n,t\n007,1.24,2026-01-02 10:00:00\n1.5,1.50,2026-01-03 00:00:00\n8,,\n", ""},
		{"", "INSERT INTO shop.u (s) VALUES (2.50), (2.125); SELECT s FROM shop.u WHERE s LIKE '2%' ORDER BY s",
			"s\n2.125\n2.50\n", ""},
		{"", "INSERT INTO shop.u VALUES ('a'), (oops)", "", "query:1:35: unknown column"},
		{"", "CREATE TABLE IF NOT EXISTS shop.t AS SELECT 1; CREATE TABLE IF NOT EXISTS shop.v AS SELECT 1 AS a, 'x' AS b", "", ""},
		{"", "INSERT INTO shop.v VALUES (2, DEFAULT), (DEFAULT, 'y'), (3, DEFAULT); FROM shop.v", "a,b\n1,x\n2,\n,y\n3,\n", ""},
		{"", "INSERT INTO shop.v (b) VALUES ('p'), (2.5), ('q'); SELECT b FROM shop.v OFFSET 4", "b\np\n2.5\nq\n", ""},
		{"", "INSERT INTO shop.v VALUES (DEFAULT, DEFAULT)", "", "other than DEFAULT"},
		{"", "INSERT INTO shop.v VALUES (1), (2, 'z')", "", "query:1:33: this row"},
		{"", "DELETE FROM shop.t", "", "not a query, nor one of"},
		{"--read-only", "INSERT INTO shop.t VALUES (1)", "", "--read-only"},
		{"--read-only", "COPY shop.t TO 'x.csv'", "", "--read-only"},
		{"--read-only", "DESCRIBE 'exports'", "", "a path in place of"},
		{"", "FROM shop.t ORDER BY id", "id,city\n1,Oslo\n2,Rome\n5,Bern\n6,\n7,Graz\n8,\n9,\n", ""},
	} {
		args := append(strings.Fields("sql --format csv --spill-dir other "+test.flags), test.script)
		if strings.Contains(test.script, "shop.") {
			args = append(args, "--platform", "shop=sqlite:shop.db")
		}
		status, stdout, stderr := call(t, "n\n1\n2\n", args...)
		if (status == succeeded) != (test.stderr == "") || stdout != test.stdout ||
			!strings.Contains(stderr, test.stderr) || strings.Contains(stderr, ".go:") {
			t.Errorf("%s: status %d\n%s\n%s", test.script, status, stdout, stderr)
		}
	}
	if left, _ := os.ReadDir("other"); len(left) != 1 {
		t.Error("temporary files are left:", left)
	}
}

func TestNamesComplete(t *testing.T) {
	inFolder(t, exploredFiles)
	s := &sqlSession{context: wayang.New()}
	s.context.AddFiles("prices", "other/a.csv")
	for typed, want := range map[string][]string{
		"SELECT * FROM PR|":          {"prices"},
		"SELECT 'é', u| FROM prices": {`"Unit Price"`, "unit"},
		"SELECT p.or| FROM prices p": {`"order"`},
		"SELECT u|":                  nil,
	} {
		before, after, _ := strings.Cut(typed, "|")
		head, names, tail := s.completeName(t.Context(), "", before+after, len([]rune(before)))
		if !slices.Equal(names, want) || tail != after || !strings.HasPrefix(before, head) {
			t.Errorf("%s: got %q, %q, %q", typed, head, names, tail)
		}
	}
}
