package build

import (
	"errors"
	"slices"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
)

// ErrAssertion is wrapped by the error of a job whose rows fail a check.
var ErrAssertion = errors.New("assertion failed")

// Level says what comes of a broken rule.
type Level uint8

// The levels.
const (
	Fail   Level = iota // the job fails, and commits nothing
	Warn                // the job goes on with all rows
	Divert              // the job goes on without the bad rows, which go elsewhere
)

// Rule is one thing that must be true of some rows.
type Rule struct {
	Text     string
	Position compiler.Position
}

// Assertion is the Handle of an [operators.Output] whose rows each break one or more rules. The last columns of the
// output are a BOOLEAN for each rule, which says whether the row breaks it. Whoever runs the job puts a sink in its
// place.
type Assertion struct {
	Rules   []Rule
	Level   Level
	Dataset string // in a pipeline
	Via     string // the templates through which the dataset has the rules, to follow a message
}

// AssertionOf returns the assertion of a root, or nil if the root is another kind of output or a write.
func AssertionOf(root operators.Node) *Assertion {
	output, ok := root.(*operators.Output)
	if !ok {
		return nil
	}
	assertion, _ := output.Handle.(*Assertion)
	return assertion
}

// flag is a rule, and an expression that is true where the rule is broken.
type flag struct {
	Rule
	broken operators.Expr
}

// Roots returns the rows to go on with, and the outputs of what breaks the rules. All rules about single rows share one
// output, and all rules about totals another, so the cost of a check hardly depends on their number. Settle marks a
// node that they share as placed.
func (c *Checker) Roots(level Level, settle func(operators.Node) operators.Node) (sql.Relation, []*operators.Output) {
	rows, checked := c.rows, c.rows.Node
	if parsesText(rows.Node) {
		// The optimizer gives each reader of a bare scan a scan of its own, which suits Parquet and databases, but would
		// parse text again. It shares the rows once they have a computed column that some reader needs.
		shared := operators.NewItem("shared", operators.Bool(true))
		rows.Node = settle(operators.Extend(rows.Node, shared))
		checked = operators.Where(rows.Node, shared.Column.Ref())
	}
	var roots []*operators.Output
	add := func(node operators.Node, shown []operators.Column, flags ...flag) {
		if len(flags) > 0 {
			flagged, columns := withFlags(node, flags)
			roots = append(roots, offenders(flagged, shown, columns, flags, level))
		}
	}
	add(checked, rows.Columns(), c.ofRows...)
	for _, unique := range c.ofKeys {
		groups := operators.Distinct(checked, unique.key)
		groups.Calls = []operators.AggregateCall{countRows()}
		add(groups, groups.Columns(), unique.brokenBy(groups.Calls[0].Column))
	}
	totals := &operators.Aggregate{Input: checked, Calls: c.totals}
	add(totals, totals.Columns(), c.ofTotals...)
	return rows, roots
}

// parsesText reports whether a node only passes on columns of text files.
func parsesText(n operators.Node) bool {
	switch n := n.(type) {
	case *operators.Scan:
		return files.Parsed(n.Table)
	case *operators.Filter:
		return operators.IsTrue(n.Predicate) && parsesText(n.Input)
	case *operators.Project:
		computes := func(item operators.Item) bool {
			_, copies := item.Expr.(*operators.Ref)
			return !copies
		}
		return !slices.ContainsFunc(n.Items, computes) && parsesText(n.Input)
	default:
		return false
	}
}

// FailedChecks is the column that says which rules a diverted row breaks.
const FailedChecks = "failed_checks"

// Mark returns the rows with [FailedChecks] as one more field, for [GoodRows] and [BadRows], and the output that
// counts the bad rows. Both read the node that settle returns, which marks it as placed.
func (c *Checker) Mark(settle func(operators.Node) operators.Node) (sql.Relation, *operators.Output, error) {
	if len(c.ofTotals) > 0 {
		return c.rows, nil, &compiler.Error{Position: c.ofTotals[0].Position, Err: errors.New(
			"this rule is about all rows together, so it finds no bad rows to divert; give it a check of its own")}
	}
	node, flags := c.rows.Node, slices.Clone(c.ofRows)
	for _, unique := range c.ofKeys {
		count := operators.WindowCall{Column: countRows().Column, Func: operators.Count, Frame: operators.DefaultFrame()}
		node = &operators.Window{Input: node, Partition: unique.key, Calls: []operators.WindowCall{count}}
		flags = append(flags, unique.brokenBy(count.Column))
	}
	node, columns := withFlags(node, flags)
	reasons, err := reasonsOf(columns, flags)
	if err != nil {
		return c.rows, nil, err
	}
	failed := operators.NewItem(FailedChecks, reasons)
	marked := sql.Relation{
		Node:   settle(operators.Extend(node, failed)),
		Fields: append(slices.Clip(c.rows.Fields), sql.Field{Name: FailedChecks, Column: failed.Column}),
	}
	return marked, offenders(marked.Node, c.rows.Columns(), columns, flags, Divert), nil
}

// GoodRows returns the rows of [Checker.Mark] that break no rule, with the columns that they had before.
func GoodRows(marked sql.Relation) sql.Relation {
	last := len(marked.Fields) - 1
	passes := operators.Predicate(operators.IsNull, marked.Fields[last].Column.Ref())
	return sql.Relation{Node: operators.Where(marked.Node, passes), Fields: marked.Fields[:last:last]}
}

// BadRows returns the other rows of [Checker.Mark].
func BadRows(marked sql.Relation) sql.Relation {
	last := len(marked.Fields) - 1
	failed := marked.Fields[last].Column
	fails := operators.Predicate(operators.Not, operators.Predicate(operators.IsNull, failed.Ref()))
	return WithColumn(sql.Relation{Node: operators.Where(marked.Node, fails), Fields: marked.Fields[:last]}, failed)
}

// withFlags adds a column for each flag, and returns those columns.
func withFlags(node operators.Node, flags []flag) (operators.Node, []operators.Column) {
	items, columns := make([]operators.Item, len(flags)), make([]operators.Column, len(flags))
	for i, f := range flags {
		items[i] = operators.NewItem("broken", f.broken)
		columns[i] = items[i].Column
	}
	return operators.Extend(node, items...), columns
}

func offenders(node operators.Node, shown, columns []operators.Column, flags []flag, level Level) *operators.Output {
	assertion := &Assertion{Level: level}
	for _, f := range flags {
		assertion.Rules = append(assertion.Rules, f.Rule)
	}
	return &operators.Output{
		Input: operators.Where(node, anyOf(columns)), Cols: slices.Concat(shown, columns), Handle: assertion,
	}
}

func anyOf(columns []operators.Column) operators.Expr {
	if len(columns) == 1 {
		return columns[0].Ref()
	}
	half := len(columns) / 2
	return operators.Predicate(operators.Or, anyOf(columns[:half]), anyOf(columns[half:]))
}

// reasonsOf returns the text of the rules that a row breaks, which is NULL for a good row.
func reasonsOf(columns []operators.Column, flags []flag) (operators.Expr, error) {
	onlyIf := func(condition, text operators.Expr) operators.Expr {
		when := operators.When{Condition: condition, Then: text}
		return &operators.Case{Whens: []operators.When{when}, Else: operators.NullOf(operators.Text)}
	}
	args := []operators.Expr{&operators.Literal{Of: operators.Text, Value: "; "}}
	for i, f := range flags {
		args = append(args, onlyIf(columns[i].Ref(), &operators.Literal{Of: operators.Text, Value: f.Text}))
	}
	joined, err := operators.NewCall("concat_ws", args...)
	return onlyIf(anyOf(columns), joined), err
}
