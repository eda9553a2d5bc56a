package yaml

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/internal/base/suggest"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

type test struct {
	Set    map[string]string `yaml:"set" doc:"Values for params, as --set gives them."`
	Now    text              `yaml:"now" doc:"The time at which the test runs, for now(), yesterday and fresh. By default the real time."`
	Given  entries[fixture]  `yaml:"given" doc:"Rows in place of the first step of a dataset, or of a table, under its name."`
	Expect entries[fixture]  `yaml:"expect" doc:"The rows that a dataset must end with, or an output must get, in any order. Only the columns that they name are compared."`
	Fails  text              `yaml:"fails" doc:"A part of the error of a check that must fail."`
	Only   []string          `yaml:"only" doc:"The datasets to run. By default those under expect, or else all."`

	files Environment // the real one, for the files of the fixtures alone
}

// Expectation is two sets of rows that a test compares. They have the same number of columns, which pair up in order.
type Expectation struct {
	Name      string
	Position  compiler.Position
	Got, Want operators.Projection
}

// testFile is the file beside a pipeline that holds its tests.
type testFile struct {
	Version version       `yaml:"version,required"`
	Tests   entries[test] `yaml:"tests,required"`
}

const testSuffix = ".test"

// ReadTests is [ReadFile] that adds the tests in NAME.test.yaml to those in NAME.yaml. The path is that of either.
func ReadTests(path string) (*Document, error) {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(strings.TrimSuffix(path, extension), testSuffix)
	path, beside := stem+extension, stem+testSuffix+extension
	text, err := readLimited(path)
	if err != nil {
		return nil, err
	}
	l := newLoader(path)
	root, p := l.load(path, ".", text)
	text, err = readLimited(beside)
	switch {
	case err == nil:
		p.Tests = append(p.Tests, l.tests(beside, text)...)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case l.faults == 0 && len(p.Tests) == 0:
		l.fail(root, "the pipeline has no tests; put some under the key tests, here or in %s", beside)
	}
	for i, t := range p.Tests {
		if slices.Index(p.Tests.names(), t.key.Text) < i {
			l.fail(t.key, "%s has a test of this name too", path)
		}
	}
	return l.document(root, p)
}

func (l *loader) tests(name string, text []byte) entries[test] {
	var file testFile
	if root := l.parse(name, ".", text); root != nil {
		l.into(root, &file)
	}
	return file.Tests
}

// Tests returns the names of the pipeline's tests, for [Options.Test].
func (d *Document) Tests() []string { return d.pipeline.Tests.names() }

// enterTest cuts the compilation off from everything but the test's fixtures.
func (c *compilation) enterTest() {
	tests := c.document.pipeline.Tests
	chosen, found := lo.Find(tests, func(t entry[test]) bool { return t.key.Text == c.options.Test })
	if !found {
		c.report(keyOr(c.document.root, "tests").Errorf("there is no test %q", c.options.Test))
	}
	c.test = &chosen.value
	c.test.files, c.env = c.env, sandbox{c}
	c.binder = sql.Binder{Functions: c.binder.Functions, Now: c.binder.Now, TimeZone: c.binder.TimeZone}
	c.options.Set, c.options.Only = c.test.Set, c.test.datasets(c.document.pipeline.Datasets)
	c.options.LookupEnv = func(name string) (string, bool) { return name, true }
	if now := c.test.Now; now.Node != nil {
		micros, err := operators.ParseValue(operators.TimestampTZ, now.Text)
		if err != nil {
			c.report(placeAt(now.Node, err))
			return
		}
		c.binder.Now = time.UnixMicro(micros.(int64))
	}
}

// datasets returns the names of those that the test runs, or nil for all.
func (t *test) datasets(declared entries[steps]) []string {
	expected := t.Expect.names()
	ofDatasets := lo.Filter(expected, func(name string, _ int) bool {
		_, found := declared.find(name)
		return found
	})
	if len(t.Only) == 0 && len(ofDatasets) < len(expected) {
		return nil // an output can be in any dataset
	}
	return append(ofDatasets, t.Only...)
}

// actionOf returns what a step does, which in a test may be to read a fixture.
func (c *chain) actionOf(s *step) action {
	if c.test == nil || c.rows.Node != nil {
		return s.action
	}
	given, found := c.test.Given.find(c.dataset.name)
	if !found {
		return s.action
	}
	return &fixtureStep{given, s.action}
}

// expect adds the test's expectations to the program, and lets no write remain in it.
func (c *compilation) expect() {
	for i, root := range c.program.Roots {
		if write, ok := root.(*operators.Write); ok {
			c.program.Roots[i] = &operators.Output{Input: write.Input, Cols: write.Cols, Handle: new(Print)}
		}
	}
	if c.test.Fails.Node != nil {
		c.program.Fails = c.test.Fails.Source()
	}
	if len(c.errs) > 0 {
		return
	}
	for _, e := range c.test.Expect {
		c.report(c.addExpectation(e.key, e.value))
	}
}

func (c *compilation) addExpectation(key *tree.Node, expected fixture) error {
	rows, found := c.outputs[key.Text]
	if d := c.datasets[strings.ToLower(key.Text)]; d != nil {
		rows, found = d.rows, true
	}
	if !found {
		names := append(c.document.pipeline.Datasets.names(), slices.Sorted(maps.Keys(c.outputs))...)
		return key.Errorf("%q is neither a dataset nor an output%s", key.Text, suggest.Hint(key.Text, names))
	}
	want, err := expected.asWritten(c)
	if err != nil {
		return err
	}
	got := rows.Columns()
	if len(want.Cols) == 0 { // no row is expected
		want = operators.Projection{Node: &operators.Values{Cols: got}, Cols: got}
	} else {
		got, err = columnsNamed(got, want.Cols)
	}
	if err != nil {
		return key.Errorf("%s has %w", key.Text, err)
	}
	c.program.Expected = append(c.program.Expected, Expectation{
		Name: key.Text, Position: key.Position(), Got: operators.Projection{Node: rows.Node, Cols: got}, Want: want,
	})
	return nil
}

// columnsNamed returns the one of columns that has the name of each of wanted.
func columnsNamed(columns, wanted []operators.Column) ([]operators.Column, error) {
	nameOf := func(column operators.Column) string { return column.Name }
	picked := make([]operators.Column, len(wanted))
	for i, column := range wanted {
		found := compiler.Find(compiler.Identifier{Name: column.Name}, columns, nameOf)
		switch len(found) {
		case 0:
			names := lo.Map(columns, func(column operators.Column, _ int) string { return column.Name })
			return nil, fmt.Errorf("no column %q%s", column.Name, suggest.Hint(column.Name, names))
		case 1:
			picked[i] = found[0]
		default:
			return nil, fmt.Errorf("two columns named %q", column.Name)
		}
	}
	return picked, nil
}

// sandbox is the environment of a test. Its only tables are the test's fixtures, and its targets lead nowhere.
type sandbox struct{ c *compilation }

func (s sandbox) Table(_ context.Context, name []compiler.Identifier) (compiler.Entry, error) {
	sameName := func(a, b compiler.Identifier) bool { return strings.EqualFold(a.Name, b.Name) }
	for _, given := range s.c.test.Given {
		parts, err := sql.ParseName(given.key.Source())
		if err == nil && slices.EqualFunc(parts, name, sameName) {
			return given.value.entry(s.c, operators.ReadOptions{})
		}
	}
	return compiler.Entry{}, fmt.Errorf("a test reads no real table; put rows for %s under given", dotted(name))
}

func (s sandbox) Read(context.Context, string, operators.ReadOptions) (*operators.Table, error) {
	dataset := s.c.underWay[len(s.c.underWay)-1]
	return nil, fmt.Errorf("a test reads no real source; put rows for %s under given", dataset.name)
}

func (sandbox) AddPlatform(_, _, _ string) error { return nil }

func (sandbox) Platforms() []string { return []string{platforms.Go} }

func (sandbox) FileTarget(path string, options operators.WriteOptions) (*operators.Target, error) {
	return &operators.Target{Platform: platforms.Go, Name: path, Mode: options.Mode}, nil
}

func (sandbox) TableTarget(_ context.Context, name []compiler.Identifier, options operators.WriteOptions) (
	*operators.Target, error,
) {
	return &operators.Target{Name: dotted(name), Mode: options.Mode}, nil
}

func dotted(name []compiler.Identifier) string {
	return strings.Join(lo.Map(name, func(part compiler.Identifier, _ int) string { return part.Name }), ".")
}
