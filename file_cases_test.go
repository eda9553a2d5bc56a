package wayang_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
)

// fileCase is some files, a query over them, and its rows as text or a part of its error.
type fileCase struct {
	Why, SQL, Error string
	Files           map[string]string
	Rows            [][]any
}

func TestFileCases(t *testing.T) {
	cases := append(lo.Must(os.ReadFile("testdata/file-cases.jsonl")), lo.Must(os.ReadFile("testdata/reported-cases.jsonl"))...)
	for line := range bytes.Lines(cases) {
		var c fileCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		t.Run(c.Why, c.check)
	}
}

func TestLateValuesInFiles(t *testing.T) {
	const pastTheSample = 10_000
	for _, c := range []fileCase{
		{
			Why:   "fractions after integers",
			Files: map[string]string{"t.csv": "a,b\n" + strings.Repeat("1,2\n", pastTheSample) + "0.5,2\n0.25,x\n"},
			SQL:   "SELECT sum(a), max(b) FROM t", Rows: [][]any{{"10000.75", "x"}},
		},
		{
			Why:   "a quote after a backslash",
			Files: map[string]string{"t.csv": "a,b\n" + strings.Repeat("1,x\n", pastTheSample) + `0.5,"y\"z"`},
			SQL:   "SELECT sum(a), max(b) FROM t", Rows: [][]any{{"10000.5", `y"z`}},
		},
		{
			Why:   "a key and a member",
			Files: map[string]string{"t.jsonl": strings.Repeat(`{"a":{"x":1}}`+"\n", pastTheSample) + `{"a":{"y":2},"b":3}`},
			SQL:   "SELECT * FROM t ORDER BY (a).x DESC LIMIT 1", Rows: [][]any{{"map[x:<nil> y:2]", "3"}},
		},
	} {
		t.Run(c.Why, c.check)
	}
}

func (c fileCase) check(t *testing.T) {
	dir := t.TempDir()
	for name, data := range c.Files {
		path := filepath.Join(dir, name)
		lo.Must0(os.MkdirAll(filepath.Dir(path), 0o700))
		lo.Must0(os.WriteFile(path, []byte(data), 0o600))
	}
	w := wayang.New()
	defer w.Close()
	w.AddFolder(dir)
	result, err := w.SQL(c.SQL).Collect(t.Context())
	if c.Error != "" {
		if err == nil || !strings.Contains(err.Error(), c.Error) {
			t.Errorf("got the error %v, want %s", err, c.Error)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range result.Rows {
		for i, value := range row {
			if value != nil {
				row[i] = fmt.Sprint(value)
			}
		}
	}
	if !reflect.DeepEqual(result.Rows, c.Rows) {
		t.Errorf("got %q, want %q", result.Rows, c.Rows)
	}
}
