package yaml_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/testing/golden"
	"github.com/wayang/wayang/operators"
)

// testCase is the input of a golden case: "== title --set a=b", and a pipeline.
type testCase struct{ title, text string }

const compileFiles = "testdata/compile/*.txt"

func caseOf(input string) testCase {
	title, text, _ := strings.Cut(strings.TrimPrefix(input, "== ")+"\n", "\n")
	return testCase{title, text}
}

// pipeline returns the whole file for a case, which may give only the steps of a dataset, or only its datasets.
func (c testCase) pipeline() string {
	indent := func(by string) string {
		return by + strings.ReplaceAll(strings.TrimSuffix(c.text, "\n"), "\n", "\n"+by) + "\n"
	}
	switch {
	case strings.HasPrefix(c.text, "- "):
		return "version: 1\ndatasets:\n  t:\n" + indent("    ")
	case strings.HasPrefix(c.text, "  "):
		return "version: 1\ndatasets:\n" + c.text
	default:
		return c.text
	}
}

func (c testCase) set() map[string]string {
	set := map[string]string{}
	for _, setting := range strings.Split(c.title, " --set ")[1:] {
		name, value, _ := strings.Cut(setting, "=")
		set[name] = value
	}
	return set
}

func render(err error, text string) string {
	return compiler.Render(err, func(string) ([]byte, error) { return []byte(text), nil })
}

func outcome(text string, set map[string]string) string {
	env := new(environment)
	roots, err := env.compile(text, set)
	if err != nil {
		return render(err, text)
	}
	return strings.Join(append(env.log, operators.Explain(roots...)), "\n")
}

func TestCompile(t *testing.T) {
	golden.Cases(t, compileFiles, func(_ *testing.T, input string) string {
		c := caseOf(input)
		return outcome(c.pipeline(), c.set())
	})
}

func TestWaysOfSavingChangeNothing(t *testing.T) {
	ways := map[string]func(string) string{
		"CRLF":          func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"BOM":           func(text string) string { return "\ufeff" + text },
		"no last break": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
		"trailing spaces": func(text string) string { return strings.ReplaceAll(text, "\n", "  \n") },
	}
	for _, saved := range golden.Read(t, compileFiles) {
		c := caseOf(saved.Input)
		for way, save := range ways {
			got := strings.TrimRight(outcome(save(c.pipeline()), c.set()), "\n")
			if got != saved.Want {
				t.Errorf("%s, with %s: got\n%s\nwant\n%s", c.title, way, got, saved.Want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	deep := "a0: &a0 x\n"
	joins := "version: 1\ndatasets:\n  t:\n    - read: ab.csv\n"
	indented := ""
	for i := range 70 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
		deep += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i+1, i)
		joins += "    - join: {with: t, kind: cross}\n"
		indented += strings.Repeat(" ", i) + "a:\n"
	}
	for name, test := range map[string]struct{ text, want string }{
		"size":       {strings.Repeat("#\n", 1<<20), "job.yaml:1:1: the file is larger than the limit of 1 MiB"},
		"tokens":     {strings.Repeat("- a\n", 30_000), "job.yaml:25001:1: the file has more than the limit of 50000"},
		"brackets":   {strings.Repeat("[", 40_000), "job.yaml:1:65: values are nested deeper"},
		"dashes":     {strings.Repeat("- ", 40_000), "job.yaml:1:129: values are nested deeper"},
		"indents":    {indented, "values are nested deeper"},
		"aliases":    {bomb, "job.yaml:5:45: aliases expand to more than the limit"},
		"deep alias": {deep, "job.yaml:65:12: values are nested deeper"},
		"long alias": {"- &a " + strings.Repeat("x", 100_000) + strings.Repeat("\n- *a", 100), "aliases expand"},
		"columns":    {joins, "job.yaml:17:7: the rows have more than the limit of 10000 columns"},
		"Latin-1":    {"version: 1\n# K\xf6ln\n", "job.yaml:2:4: byte 0xF6 is not UTF-8"},
		"NUL":        {"v\x00e\x00", "job.yaml:1:2: YAML does not allow the control character U+0000"},
		"empty":      {"", "job.yaml:1:1: the file is empty"},
	} {
		if _, err := new(environment).compile(test.text, nil); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
	}
}

func TestCompileAgainWithOtherValues(t *testing.T) {
	document, err := yaml.Parse("job.yaml", []byte(`{version: 1, params: {n: 1, s: x},
  datasets: {t: [read: {path: ab.csv, separator: "${s}"}, filter: a = :n, print: {}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, n := range []string{"7", "8"} {
		env := new(environment)
		program, err := document.Compile(t.Context(), env, yaml.Options{Set: map[string]string{"n": n, "s": n}})
		if err != nil {
			t.Fatal(err)
		}
		roots := program.Roots
		if plan := operators.Explain(roots...); !strings.Contains(plan, "a = "+n) || env.log[0] != "read Separator `"+n+"`" {
			t.Errorf("with %s: got %q and\n%s", n, env.log, plan)
		}
		if handle := roots[0].(*operators.Output).Handle.(*yaml.Print); handle.Dataset != "t" {
			t.Errorf("got the dataset %q, want t", handle.Dataset)
		}
	}
}

type duration struct{ time.Duration }

func (d *duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	return err
}

func TestDecode(t *testing.T) {
	type table struct {
		Path string `yaml:"path,short,required"`
		operators.ReadOptions
	}
	var config struct {
		Timeout duration                   `yaml:"timeout"`
		Costs   map[string]float64         `yaml:"costs"`
		Tables  map[string]table           `yaml:"tables"`
		Views   map[string]compiler.Source `yaml:"views"`
	}
	err := yaml.Decode("c.yaml", []byte(`timeout: 2s
costs: {scan: 1e3}
tables:
  a: a.csv
  b: {path: b.csv, header: no, nulls: [NO, null, 007]}
views:
  v: |
    SELECT
      x
`), &config)
	b := config.Tables["b"]
	got := fmt.Sprintln(err, config.Timeout, config.Costs, config.Tables["a"].Path, b.Path, *b.Header, b.Nulls,
		config.Views["v"].Position(len("SELECT\n  ")))
	if want := "<nil> 2s map[scan:1000] a.csv b.csv false [NO null 007] c.yaml:9:7\n"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	err = yaml.Decode("c.yaml", []byte("timeout: soon\ntables: {a: {format: csv}}\nview: {}"), &config)
	want := `c.yaml:1:10: time: invalid duration "soon"
c.yaml:2:13: the key "path" is missing
c.yaml:3:1: unknown key "view"; did you mean "views"?`
	if err == nil || err.Error() != want {
		t.Errorf("got\n%v\nwant\n%s", err, want)
	}
}

func FuzzCompile(f *testing.F) {
	for _, saved := range golden.Read(f, compileFiles) {
		c := caseOf(saved.Input)
		f.Add(c.pipeline())
	}
	f.Fuzz(func(t *testing.T, text string) {
		roots, err := new(environment).compile(text, nil)
		if err == nil {
			if operators.Explain(roots...) == "" {
				t.Error("neither a graph nor an error")
			}
			return
		}
		if placed, ok := errors.AsType[*compiler.Error](err); !ok || placed.Position.Line < 1 {
			t.Errorf("an error without a position: %v", err)
		}
		// Only the YAML library's own panics are expected, and they say that the text is not valid YAML.
		if message := render(err, text); strings.Contains(message, ": panic at") && !strings.Contains(text, "panic at") {
			t.Error(message)
		}
	})
}
