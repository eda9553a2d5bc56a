package build

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

// Checker gathers the rules of one check. [Checker.Roots] or [Checker.Mark] then builds its part of the graph.
type Checker struct {
	Message string // the user's own words, which go before the text of each rule

	ctx    context.Context
	binder *sql.Binder
	rows   sql.Relation

	ofRows   []flag
	ofKeys   []uniqueKey
	ofTotals []flag // over the columns of totals
	totals   []operators.AggregateCall
}

type uniqueKey struct {
	Rule
	key []operators.Column
}

// brokenBy returns the rule's flag, given the column that counts the rows with each key.
func (u uniqueKey) brokenBy(count operators.Column) flag {
	return flag{u.Rule, operators.Predicate(operators.Greater, count.Ref(), operators.Int(1))}
}

// NewChecker returns a checker of rows that has no rules yet.
func NewChecker(ctx context.Context, binder *sql.Binder, rows sql.Relation) *Checker {
	return &Checker{ctx: ctx, binder: binder, rows: rows}
}

func (c *Checker) rule(at compiler.Position, format string, args ...any) Rule {
	text := fmt.Sprintf(format, args...)
	if c.Message != "" {
		text = fmt.Sprintf("%s (%s)", c.Message, text)
	}
	return Rule{text, at}
}

// Holds checks that a condition is true for every row. The binder has the condition's parameters.
func (c *Checker) Holds(at compiler.Position, binder *sql.Binder, condition compiler.Source) error {
	// Binding the condition alone first keeps its errors free of the words around it.
	if _, err := binder.Filter(c.ctx, c.rows, condition); err != nil {
		return err
	}
	negated := condition
	negated.Text = "(" + condition.Text + "\n) IS NOT TRUE" // the line break ends a comment
	negated.Locate = func(offset int) compiler.Position { return condition.Position(offset - 1) }
	broken, err := binder.Expr(c.ctx, c.rows, negated)
	if err != nil {
		return err
	}
	c.ofRows = append(c.ofRows, flag{c.rule(at, "%s", strings.Join(strings.Fields(condition.Text), " ")), broken})
	return nil
}

// NotNull checks that a column holds no NULL.
func (c *Checker) NotNull(at compiler.Position, column operators.Column) {
	broken := operators.Predicate(operators.IsNull, column.Ref())
	c.ofRows = append(c.ofRows, flag{c.rule(at, "%s must not be NULL", column.Name), broken})
}

// Unique checks that no two rows have the same key. NULLs count as equal.
func (c *Checker) Unique(at compiler.Position, key []operators.Column) {
	c.ofKeys = append(c.ofKeys, uniqueKey{c.rule(at, "%s must be unique", strings.Join(Names(key), ", ")), key})
}

// Accepted checks that a column holds only NULL and the given values.
func (c *Checker) Accepted(at compiler.Position, column operators.Column, values []*operators.Literal) error {
	const mostShown = 10
	values = slices.DeleteFunc(slices.Clone(values), func(v *operators.Literal) bool { return v.Value == nil })
	if len(values) == 0 {
		return &compiler.Error{Position: at, Err: fmt.Errorf("no value is accepted for %s", column.Name)}
	}
	params, shown := make([]string, len(values)), make([]string, len(values))
	for i, value := range values {
		params[i], shown[i] = "$"+strconv.Itoa(i+1), operators.FormatValue(value.Of, value.Value)
	}
	if len(shown) > mostShown {
		shown = append(shown[:mostShown], "…")
	}
	broken, err := c.bind(at, "(checked NOT IN ("+strings.Join(params, ", ")+")) IS TRUE", column, sql.Relation{}, values...)
	if err != nil {
		return err
	}
	c.ofRows = append(c.ofRows, flag{c.rule(at, "%s must be one of %s", column.Name, strings.Join(shown, ", ")), broken})
	return nil
}

// References checks that each value of a column, other than NULL, is also in a column of other rows.
func (c *Checker) References(at compiler.Position, column operators.Column, other sql.Relation, key operators.Column,
	name string,
) error {
	const dangles = "checked IS NOT NULL AND NOT EXISTS (SELECT 1 FROM other WHERE referenced = checked)"
	other.Fields = []sql.Field{{Name: "referenced", Column: key}}
	broken, err := c.bind(at, dangles, column, other)
	if err != nil {
		return err
	}
	c.ofRows = append(c.ofRows, flag{c.rule(at, "%s must be in %s", column.Name, name), broken})
	return nil
}

// Fresh checks that the latest value of a column is at most an interval old. A date counts until its day ends.
func (c *Checker) Fresh(at compiler.Position, column operators.Column, age operators.Span) error {
	stale := "(checked >= now() - $1) IS NOT TRUE"
	if column.Type.Kind == operators.KindDate {
		stale = "(checked >= CAST(now() - $1 AS date)) IS NOT TRUE"
	} else if !column.Type.IsTime() {
		return &compiler.Error{Position: at, Err: fmt.Errorf(
			"%s is %s, and only a date or a timestamp can be fresh", column.Name, column.Type)}
	}
	latest, err := operators.NewAggregateCall(operators.Max, column.Ref())
	if err != nil {
		return err
	}
	latest.Column.Name = "max(" + column.Name + ")"
	broken, err := c.bind(at, stale, latest.Column, sql.Relation{}, &operators.Literal{Of: operators.Interval, Value: age})
	if err != nil {
		return err
	}
	rule := c.rule(at, "the latest %s must be at most %s old", column.Name, operators.FormatValue(operators.Interval, age))
	c.addTotal(latest)
	c.ofTotals = append(c.ofTotals, flag{rule, broken})
	return nil
}

// MinRows checks that there are at least count rows.
func (c *Checker) MinRows(at compiler.Position, count int64) {
	c.bound(c.rule(at, "the number of rows must be at least %d", count), operators.Less, count)
}

// MaxRows checks that there are at most count rows.
func (c *Checker) MaxRows(at compiler.Position, count int64) {
	c.bound(c.rule(at, "the number of rows must be at most %d", count), operators.Greater, count)
}

func (c *Checker) bound(rule Rule, breaks operators.Func, count int64) {
	at := slices.IndexFunc(c.totals, func(call operators.AggregateCall) bool { return call.Func == operators.Count })
	if at < 0 {
		at = len(c.totals)
		c.addTotal(countRows())
	}
	broken := operators.Predicate(breaks, c.totals[at].Column.Ref(), operators.Int(count))
	c.ofTotals = append(c.ofTotals, flag{rule, broken})
}

func (c *Checker) addTotal(call operators.AggregateCall) {
	call.Asked = true
	c.totals = append(c.totals, call)
}

func countRows() operators.AggregateCall {
	count := operators.CountRows()
	count.Column.Name = "rows"
	return count
}

// bind binds a rule's own SQL, which knows the column as checked, the other rows as other, and the values as $1 and
// so on.
func (c *Checker) bind(
	at compiler.Position, text string, column operators.Column, other sql.Relation, values ...*operators.Literal,
) (operators.Expr, error) {
	binder := *c.binder
	binder.Params = map[string]*operators.Literal{}
	for i, value := range values {
		binder.Params[strconv.Itoa(i+1)] = value
	}
	binder.Relations = func(context.Context, compiler.Identifier) (sql.Relation, bool, error) { return other, true, nil }
	rows := sql.Relation{Node: c.rows.Node, Fields: []sql.Field{{Name: "checked", Column: column}}}
	return binder.Expr(c.ctx, rows, compiler.Source{Text: text, Locate: func(int) compiler.Position { return at }})
}
