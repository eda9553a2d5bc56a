package operators

import (
	"fmt"
	"strconv"
	"strings"
)

// Margin is the function that gives the half-width of an estimate's interval. That of an exact value is 0.
const Margin Func = "margin"

// DefaultConfidence is the confidence of an [ErrorBound] that states none.
const DefaultConfidence = 0.95

// ErrorBound says how far estimates may be from the exact values. The zero value asks for exact values.
type ErrorBound struct {
	Error      float64 // as a fraction of the exact value
	Confidence float64 // the chance that all of a result's estimates are that close
}

// ParseErrorBound reads what follows ERROR WITHIN in SQL: "2%", or "2% CONFIDENCE 99%".
func ParseErrorBound(text string) (ErrorBound, error) {
	errorText, confidenceText, hasConfidence := strings.Cut(strings.ToLower(text), "confidence")
	bound, ok := ErrorBound{Confidence: DefaultConfidence}, false
	bound.Error, ok = parsePercentage(errorText)
	if ok && hasConfidence {
		bound.Confidence, ok = parsePercentage(confidenceText)
	}
	if !ok {
		return ErrorBound{}, fmt.Errorf("an error bound is written as 2%% or as 2%% CONFIDENCE 99%%, not as %q", text)
	}
	return bound, bound.Check()
}

// ParseErrorSetting is [ParseErrorBound] for a flag or a setting, which "off" or nothing turns off.
func ParseErrorSetting(text string) (ErrorBound, error) {
	if text == "" || strings.EqualFold(text, "off") {
		return ErrorBound{}, nil
	}
	return ParseErrorBound(text)
}

func parsePercentage(text string) (fraction float64, ok bool) {
	digits, hasSign := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	return percent / 100, hasSign && err == nil
}

// Check returns an error unless the bound can be asked for.
func (b ErrorBound) Check() error {
	errorInRange := b.Error > 0 && b.Error < 1
	if !errorInRange {
		return fmt.Errorf("an error bound must be above 0%% and below 100%%, so it cannot be %.10g%%", 100*b.Error)
	}
	confidenceInRange := b.Confidence >= 0.5 && b.Confidence < 1
	if !confidenceInRange {
		return fmt.Errorf("a confidence must be at least 50%% and below 100%%, so it cannot be %.10g%%", 100*b.Confidence)
	}
	return nil
}

// String returns the bound as [ParseErrorBound] reads it.
func (b ErrorBound) String() string {
	return fmt.Sprintf("%.10g%% CONFIDENCE %.10g%%", 100*b.Error, 100*b.Confidence)
}

// Approximate produces the rows of its input, whose aggregates may be estimates. A job replaces it, with estimates or
// with its input, before the optimizer runs.
type Approximate struct {
	Meta
	Input Node
	Bound ErrorBound
}

// NewApproximate returns some columns of input under a bound. They get new ids, since estimates are other values than
// those that input's further readers see.
func NewApproximate(input Node, columns []Column, bound ErrorBound) *Approximate {
	return &Approximate{Input: Renumber(input, columns), Bound: bound}
}

// Expand implements [Composite]. Exact rows meet any bound.
func (n *Approximate) Expand() Node { return n.Input }

// Inputs implements [Node].
func (n *Approximate) Inputs() []Node { return []Node{n.Input} }

// Columns implements [Node].
func (n *Approximate) Columns() []Column { return n.Input.Columns() }

func (n *Approximate) rebuild(in []Node, m Meta) Node { return &Approximate{m, in[0], n.Bound} }

func (*Approximate) expressions() []Expr { return nil }

func (n *Approximate) withExpressions([]Expr) Node { return n }

func (*Approximate) namedColumns() []Column { return nil }

func (n *Approximate) describe(*printer) string { return "Error within " + n.Bound.String() }

func (*Approximate) behavior() Behavior {
	return Behavior{KeepsOrder, ignoresOrder, unrepeatable, cannotFail, noSideEffects}
}

func (n *Approximate) notNull(a *Analysis) ColumnMask { return a.NotNull(n.Input) }

func (*Approximate) dependencies(*Analysis) dependencies { return dependencies{} }
