package yaml

import (
	"errors"
	"strings"
	"unicode"

	"github.com/wayang/wayang/compiler"
	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/compiler/yaml/internal/tree"
	"github.com/wayang/wayang/operators"
)

// ErrAssertion is wrapped by the error of a job whose rows fail an assert step.
var ErrAssertion = build.ErrAssertion

var assertKind = kind{"assert", sink, new(assertStep),
	"[Checks](checks.md) the rows. By default a broken rule fails the job before any output changes. The error lists " +
		"every broken rule, with some rows that break it.",
	`- assert:
    that: amount >= 0
    unique: [id]
    accepted: {note: [gift, rush]}
    min_rows: 1`}

type assertStep struct {
	That       []expr           `yaml:"that,short" doc:"Conditions that must be true for every row. NULL is not true."`
	NotNull    []text           `yaml:"not_null" doc:"Columns that must hold no NULL."`
	Unique     []text           `yaml:"unique" doc:"Columns whose values, taken together, no two rows may share. NULLs count as equal."`
	Accepted   entries[[]datum] `yaml:"accepted" doc:"For each named column, the values that it may hold besides NULL. They are data and not SQL."`
	References entries[expr]    `yaml:"references" doc:"For each named column, the dataset.column or table.column that must have its values, other than NULL."`
	Fresh      entries[text]    `yaml:"fresh" doc:"For each named date or timestamp, how old its latest value may be, such as 2 days."`
	MinRows    number           `yaml:"min_rows" doc:"The fewest rows that there may be."`
	MaxRows    number           `yaml:"max_rows" doc:"The most rows that there may be."`
	Message    text             `yaml:"message" doc:"Words of your own for the error."`
	Level      string           `yaml:"level" enum:"error,warn" doc:"By default error. With warn, a broken rule is reported and the job goes on."`
	Else       steps            `yaml:"else" doc:"Steps for the rows that break a rule, which get the column failed_checks. The job goes on with the other rows."`
}

func (s *assertStep) check(d *decoder, at *tree.Node) {
	rules := len(s.That) + len(s.NotNull) + len(s.Unique) + len(s.Accepted) + len(s.References) + len(s.Fresh)
	if rules == 0 && s.MinRows.Node == nil && s.MaxRows.Node == nil {
		d.fail(at, "assert needs one of that, not_null, unique, accepted, references, fresh, min_rows and max_rows")
	}
	if s.Level != "" && s.Else != nil {
		d.fail(at, "assert takes level or else, not both; to fail on too many bad rows, assert max_rows under else")
	}
}

func (s *assertStep) compile(c *chain) (sql.Relation, error) {
	checker := build.NewChecker(c.ctx, c.binder, c.rows)
	checker.Message = strings.TrimSpace(s.Message.or(""))
	err := s.addRules(rules{c, checker})
	if err != nil || c.blind {
		return c.rows, err
	}
	if s.Else != nil {
		return c.rows, s.divert(c, checker)
	}
	level := build.Fail
	if s.Level == "warn" {
		level = build.Warn
	}
	rows, roots := checker.Roots(level, c.settle)
	c.rows = rows
	c.addChecks(roots...)
	return rows, nil
}

func (s *assertStep) addRules(r rules) error {
	errs := []error{r.notNull(s.NotNull), r.unique(s.Unique)}
	for _, condition := range s.That {
		errs = append(errs, r.checker.Holds(condition.Position(), r.binder, condition.source(r.rows)))
	}
	return errors.Join(append(errs,
		eachColumn(r, s.Accepted, r.accepted), eachColumn(r, s.References, r.references), eachColumn(r, s.Fresh, r.fresh),
		r.rowCount(s.MinRows, r.checker.MinRows), r.rowCount(s.MaxRows, r.checker.MaxRows))...)
}

// divert leaves the good rows in the chain, and compiles the steps for the bad ones.
func (s *assertStep) divert(c *chain, checker *build.Checker) error {
	marked, root, err := checker.Mark(c.settle)
	if err != nil {
		return err
	}
	c.addChecks(root)
	c.rows = c.finished(build.GoodRows(marked))
	branch := c.newChain(c.dataset)
	branch.rows, branch.started = c.finished(build.BadRows(marked)), true
	branch.run(s.Else)
	return nil
}

func (c *chain) addChecks(roots ...*operators.Output) {
	for _, root := range roots {
		assertion := root.Handle.(*build.Assertion)
		assertion.Dataset, assertion.Via = c.dataset.name, c.via()
		c.addRoot(root)
	}
}

// rules adds the rules of an assert step to its checker.
type rules struct {
	*chain
	checker *build.Checker
}

func (r rules) notNull(names []text) error {
	columns, err := r.columns(names)
	for i, column := range columns {
		r.checker.NotNull(names[i].Position(), column)
	}
	return err
}

func (r rules) unique(names []text) error {
	key, err := r.columns(names)
	if len(key) > 0 {
		r.checker.Unique(names[0].Position(), key)
	}
	return err
}

func (r rules) rowCount(bound number, add func(compiler.Position, int64)) error {
	count, err := r.count(bound, 0)
	if bound.Node != nil && err == nil {
		add(bound.Position(), count)
	}
	return err
}

// eachColumn adds a rule for each entry, whose key names a column.
func eachColumn[T any](r rules, named entries[T], add func(*tree.Node, operators.Column, T) error) error {
	var errs []error
	for _, e := range named {
		columns, err := r.columns([]text{{e.key}})
		if err == nil {
			err = add(e.key, columns[0], e.value)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (r rules) accepted(key *tree.Node, column operators.Column, listed []datum) error {
	values, errs := make([]*operators.Literal, len(listed)), make([]error, len(listed))
	for i, item := range listed {
		value, err := cellValue(column.Type, item)
		values[i], errs[i] = &operators.Literal{Of: column.Type, Value: value}, placeAt(item.Node, err)
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return r.checker.Accepted(key.Position(), column, values)
}

func (r rules) references(key *tree.Node, column operators.Column, target expr) error {
	src := target.Source()
	tokens, err := sql.Tokens(src)
	if err != nil {
		return err
	}
	last := len(tokens) - 1
	if last < 2 || tokens[last-1].Text != "." {
		return target.Errorf("expected dataset.column or table.column, such as customers.id")
	}
	other, err := r.binder.Table(r.ctx, src.Slice(0, tokens[last-1].Start))
	if err != nil {
		return err
	}
	position, err := build.NewFinder(r.binder, other).Find(r.ctx, src.Slice(tokens[last].Start, tokens[last].End))
	if err != nil {
		return err
	}
	return r.checker.References(key.Position(), column, other, other.Fields[position].Column, target.Text)
}

func (r rules) fresh(key *tree.Node, column operators.Column, written text) error {
	expanded, err := r.expand(written.Original().Source())
	if err != nil {
		return err
	}
	age, err := operators.ParseValue(operators.Interval, expanded)
	if err != nil || !strings.ContainsFunc(expanded, unicode.IsLetter) {
		return written.Errorf("expected a length of time such as 2 days or 90 minutes, not %q", expanded)
	}
	return r.checker.Fresh(key.Position(), column, age.(operators.Span))
}
