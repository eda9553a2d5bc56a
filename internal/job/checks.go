package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/internal/job/planview"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// examplesShown is how many bad rows are kept for each rule.
const examplesShown = 5

// checks is what one attempt finds out about each of its rules. A broken rule does not stop the stages, so that the
// other rules are tested too. It fails the job when the sinks are prepared, and so before any of them commits.
type checks struct {
	findings []*finding // in the order of their places
	complete bool       // every row has been tested
}

// finding is the rows that break one rule. It may be read once the job's stages have ended.
type finding struct {
	build.Rule
	of       *build.Assertion
	rows     int64
	examples []string
}

// connect gives each assertion among the roots its sink.
func (c *checks) connect(roots []operators.Node) []operators.Node {
	roots = slices.Clone(roots)
	for i, root := range roots {
		assertion := build.AssertionOf(root)
		if assertion == nil {
			continue
		}
		sink := &checkSink{all: c}
		for _, rule := range assertion.Rules {
			sink.findings = append(sink.findings, &finding{Rule: rule, of: assertion})
		}
		c.findings = append(c.findings, sink.findings...)
		roots[i] = withSink(root, sink)
	}
	slices.SortStableFunc(c.findings, func(a, b *finding) int {
		p, q := a.Position, b.Position
		return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
	})
	return roots
}

// withSink returns a copy of an output that hands its rows to a sink.
func withSink(output operators.Node, sink platforms.Sink) operators.Node {
	connected := *output.(*operators.Output)
	connected.Handle = sink
	return &connected
}

// conclude warns of the broken rules that let the job go on, and returns the failure of the others.
func (c *checks) conclude(ctx context.Context) error {
	if c.complete {
		return nil
	}
	c.complete = true
	for _, f := range c.findings {
		switch {
		case f.rows == 0:
		case f.of.Level == build.Warn:
			platforms.Warn(ctx, fmt.Sprintf("%s: check failed: %s", f.Position, f))
		case f.of.Level == build.Divert:
			platforms.Warn(ctx, fmt.Sprintf("%s: %s diverted: %s%s",
				f.Position, planview.Count(float64(f.rows), "row"), f.Text, f.of.Via))
		}
	}
	return c.failure()
}

// failure returns an error for each rule that is broken so far, and that fails the job.
func (c *checks) failure() error {
	var errs []error
	for _, f := range c.findings {
		if f.rows > 0 && f.of.Level == build.Fail {
			errs = append(errs, &compiler.Error{Position: f.Position, Err: fmt.Errorf("%w: %s", build.ErrAssertion, f)})
		}
	}
	return errors.Join(errs...)
}

// withBrokenRules adds to the error of an attempt, which may be nil, the rules that were found broken before it failed
// in another way. They often explain that failure.
func (p *planned) withBrokenRules(err error) error {
	if err == nil || p == nil || p.checks.complete {
		return err
	}
	broken := p.checks.failure()
	if broken == nil {
		return err
	}
	return errors.Join(broken, err)
}

// String returns the rule, and a line for each example.
func (f *finding) String() string {
	lines := append([]string{f.Text + f.of.Via}, f.examples...)
	if more := f.rows - int64(len(f.examples)); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n    ")
}

// checkSink takes the rows of one [build.Assertion].
type checkSink struct {
	all      *checks
	findings []*finding
	shown    []operators.Field // the fields before the flags
}

// Checks implements [executor.Check].
func (*checkSink) Checks() {}

// Open implements [platforms.Sink].
func (s *checkSink) Open(_ context.Context, fields []operators.Field) (platforms.Writer, error) {
	s.shown = fields[:len(fields)-len(s.findings)]
	return s, nil
}

// Write implements [platforms.Writer].
func (s *checkSink) Write(_ context.Context, batch *vector.Batch) error {
	for i, f := range s.findings {
		flags := batch.Columns[len(s.shown)+i]
		for row := range batch.Len {
			if flags.Value(row) != true {
				continue
			}
			f.rows++
			if len(f.examples) < examplesShown {
				f.examples = append(f.examples, describeRow(s.shown, batch.Row(row)))
			}
		}
	}
	return nil
}

// Prepare implements [platforms.Pending].
func (s *checkSink) Prepare(ctx context.Context) error { return s.all.conclude(ctx) }

// Commit implements [platforms.Pending].
func (*checkSink) Commit(context.Context) error { return nil }

// Abort implements [platforms.Pending].
func (*checkSink) Abort(context.Context) error { return nil }

// describeRow writes the values of the given fields, with text in quotes.
func describeRow(fields []operators.Field, row []operators.Value) string {
	cells := make([]string, len(fields))
	for i, field := range fields {
		value := operators.FormatValue(field.Type, row[i])
		if row[i] != nil {
			value = quotedIfText(field.Type, value)
		}
		cells[i] = field.Name + "=" + value
	}
	return strings.Join(cells, ", ")
}

func quotedIfText(t operators.Type, value string) string {
	if t.Kind >= operators.KindText && !t.IsTime() {
		return scalar.Quote(value)
	}
	return value
}
