package job

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// TestResult is the outcome of one of a pipeline's tests.
type TestResult struct {
	Name string
	Err  error // nil if the test passed
}

// TestPipeline runs each test of a pipeline as a job of its own.
func (e *Environment) TestPipeline(ctx context.Context, path string) ([]TestResult, error) {
	document, err := readPipeline(ctx, path, yaml.ReadTests)
	if err != nil {
		return nil, err
	}
	// Nothing that leads to the real world is passed on, but the stores, for fixtures that are kept there.
	apart := &Environment{e.Registry, Settings{
		Memory: e.Memory, SpillDir: e.SpillDir, Stores: e.Stores, Lakes: e.Lakes, TimeZone: e.TimeZone,
	}}
	var results []TestResult
	for _, name := range document.Tests() {
		test := &pipelineTest{document: document, path: path, name: name}
		err := apart.NewJob(test.build).Run(ctx)
		if ctx.Err() != nil {
			return results, context.Cause(ctx)
		}
		results = append(results, TestResult{name, test.verdict(err)})
	}
	return results, nil
}

// pipelineTest is one run of one test.
type pipelineTest struct {
	document   *yaml.Document
	path, name string

	fails       compiler.Source
	comparisons []*comparison
}

func (t *pipelineTest) build(c *Compilation) ([]operators.Node, error) {
	c.platforms = c.platforms[:1]
	program, err := c.compilePipeline(t.document, t.path, yaml.Options{Test: t.name})
	if err != nil {
		return nil, err
	}
	var roots []operators.Node
	for _, root := range program.Roots {
		if build.AssertionOf(root) == nil {
			root = withSink(root, gatherRows(new([][]operators.Value)))
		}
		roots = append(roots, root)
	}
	t.fails, t.comparisons = program.Fails, nil
	for _, expected := range program.Expected {
		compared := &comparison{Expectation: expected}
		t.comparisons = append(t.comparisons, compared)
		roots = append(roots,
			&operators.Output{Input: expected.Got.Node, Cols: expected.Got.Cols, Handle: gatherRows(&compared.got)},
			&operators.Output{Input: expected.Want.Node, Cols: expected.Want.Cols, Handle: gatherRows(&compared.want)})
	}
	if len(roots) == 0 {
		return nil, errors.New("the test has nothing to run: it expects no rows, and its datasets have no output or check")
	}
	return roots, nil
}

func gatherRows(rows *[][]operators.Value) platforms.Sink {
	return Gatherer(func([]operators.Field) Gathering {
		add := func(batch *vector.Batch) error {
			for i := range batch.Len {
				*rows = append(*rows, batch.Row(i))
			}
			return nil
		}
		return Gathering{Add: add, OnCommit: func() {}}
	})
}

// verdict returns why the test fails, given the error of its job.
func (t *pipelineTest) verdict(err error) error {
	switch {
	case t.fails.Text == "" && err != nil:
		return err
	case t.fails.Text == "":
		var differences []error
		for _, compared := range t.comparisons {
			differences = append(differences, compared.difference())
		}
		return errors.Join(differences...)
	case errors.Is(err, build.ErrAssertion) && strings.Contains(err.Error(), t.fails.Text):
		return nil
	default:
		return errors.Join(t.fails.Errorf(0, "no check failed with %q", t.fails.Text), err)
	}
}

// comparison is an expectation, and the rows of both of its sides.
type comparison struct {
	yaml.Expectation
	got, want [][]operators.Value
}

// difference returns an error that shows the rows which only one side has, or nil.
func (c *comparison) difference() error {
	const mostShown = 10
	got, want := c.asGot(c.got, c.Got.Cols), c.asGot(c.want, c.Want.Cols)
	var lines []string
	for _, side := range []struct {
		word string
		rows []string
	}{{"missing:   ", without(want, got)}, {"unexpected:", without(got, want)}} {
		for _, row := range side.rows[:min(len(side.rows), mostShown)] {
			lines = append(lines, side.word+" "+row)
		}
		if more := len(side.rows) - mostShown; more > 0 {
			lines = append(lines, fmt.Sprintf("%s %d more", side.word, more))
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return &compiler.Error{
		Position: c.Position,
		Err:      fmt.Errorf("%s has other rows than expected\n    %s", c.Name, strings.Join(lines, "\n    ")),
	}
}

// comparedRow is a row in the form to show, and in a form that is the same for equal rows.
type comparedRow struct{ shown, key string }

// asGot returns rows that have the given columns, with each value read as the type of the real rows.
func (c *comparison) asGot(rows [][]operators.Value, columns []operators.Column) []comparedRow {
	compared := make([]comparedRow, len(rows))
	for r, row := range rows {
		shown, keys := make([]string, len(row)), make([]string, len(row))
		for i, value := range row {
			text, t := operators.FormatValue(columns[i].Type, value), c.Got.Cols[i].Type
			if value != nil {
				keys[i], text = strconv.Quote(canonical(t, text)), quotedIfText(t, text)
			}
			shown[i] = c.Got.Cols[i].Name + "=" + text
		}
		compared[r] = comparedRow{strings.Join(shown, ", "), strings.Join(keys, ",")}
	}
	return compared
}

// without returns the rows that are left, in order, after each of others has taken away one that equals it.
func without(rows, others []comparedRow) []string {
	counts := map[string]int{}
	for _, row := range others {
		counts[row.key]++
	}
	var left []string
	for _, row := range rows {
		counts[row.key]--
		if counts[row.key] < 0 {
			left = append(left, row.shown)
		}
	}
	slices.Sort(left)
	return left
}

// canonical returns the one spelling of a value. A float keeps only the digits that the order of a sum cannot change.
// Text that is no value of the type stays as it is, and so equals none.
func canonical(t operators.Type, text string) string {
	const digitsOfDouble = 12
	if t.IsNumeric() && !t.IsFloat() {
		if exact, ok := new(big.Rat).SetString(text); ok {
			return exact.RatString()
		}
	}
	value, err := operators.ParseValue(t, text)
	switch {
	case err != nil:
		return text
	case t.Kind == operators.KindDouble:
		return strconv.FormatFloat(value.(float64), 'g', digitsOfDouble, 64)
	default:
		return operators.FormatValue(t, value)
	}
}
