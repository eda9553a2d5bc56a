package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wayang/wayang/internal/testing/golden"
)

// varying matches what differs from run to run: lengths of time with the blanks that align them, and times of day.
var varying = regexp.MustCompile(` +[\d.]+[µm]?s\b *|"(seconds|started)": ?["\d][^,}\n]*`)

// TestProjects runs sessions in an empty folder. A line "# NAME" starts a file, and a line "$ COMMAND" runs wayang, cat,
// mv, ls, or json, which shows some fields of a file.
func TestProjects(t *testing.T) {
	sessions, err := filepath.Abs("testdata/projects/*.txt")
	if err != nil {
		t.Fatal(err)
	}
	golden.Cases(t, sessions, func(t *testing.T, input string) string {
		t.Chdir(t.TempDir())
		var terminal strings.Builder
		input = strings.NewReplacer("\n# ", "\x00# ", "\n$ ", "\x00$ ").Replace(input)
		for _, part := range strings.Split(input, "\x00")[1:] {
			first, content, _ := strings.Cut(part[2:], "\n")
			if part[0] == '#' {
				saveFile(t, first, content+"\n")
				continue
			}
			terminal.WriteString("$ " + first + "\n")
			runLine(t, first, &terminal)
		}
		return strings.ReplaceAll(varying.ReplaceAllString(terminal.String(), " …"), "\n\n", "\n")
	})
}

func saveFile(t *testing.T, name, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func runLine(t *testing.T, line string, terminal *strings.Builder) {
	t.Helper()
	words := shellWord.FindAllString(line, -1)
	for i, word := range words {
		words[i] = strings.ReplaceAll(strings.Trim(word, `"`), "`", `"`)
	}
	var err error
	switch words[0] {
	case "cat":
		var content []byte
		content, err = os.ReadFile(words[1])
		terminal.Write(content)
	case "json":
		err = showJSON(words[1], words[2:], terminal)
	case "mv":
		err = os.Rename(words[1], words[2])
	case "ls":
		err = filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				terminal.WriteString(path + "\n")
			}
			return err
		})
	default:
		if execute(t.Context(), words[1:], strings.NewReader(""), terminal, terminal) != succeeded {
			terminal.WriteString("(failed)\n")
		}
	}
	if err != nil {
		t.Errorf("%v, after\n%s", err, terminal)
	}
}

// showJSON writes fields on a line each, and lists with a line for each item.
func showJSON(file string, keys []string, terminal *strings.Builder) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var fields map[string]any
	if err := json.Unmarshal(content, &fields); err != nil {
		return err
	}
	encoder := json.NewEncoder(terminal)
	encoder.SetEscapeHTML(false)
	for _, key := range keys {
		items, isList := fields[key].([]any)
		if !isList {
			items = []any{fields[key]}
		}
		for _, item := range items {
			fmt.Fprintf(terminal, "%s: ", key)
			if err := encoder.Encode(item); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestPlansHaveThePipelinesNames(t *testing.T) {
	inFolder(t, map[string]string{"t.csv": "id\n1\n", "job.yaml": `version: 1
datasets:
  orders: [read: t.csv, assert: {not_null: id, unique: id}, assert: {min_rows: 1}, write: out.csv]
`})
	for _, format := range []string{"text", "dot", "html"} {
		_, plan, stderr := call(t, "", "explain", "job.yaml", "--format", format)
		for _, want := range []string{"on go for orders", "on go checks orders", "id must be unique"} {
			if !strings.Contains(plan, want) {
				t.Errorf("%s lacks %q:\n%s%s", format, want, plan, stderr)
			}
		}
		if format == "text" && strings.Count(plan, "Scan t.csv") != 1 {
			t.Errorf("the checks do not share one pass:\n%s", plan)
		}
	}
}
