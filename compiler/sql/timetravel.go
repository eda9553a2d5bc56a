package sql

import (
	"cmp"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// timeTravel returns the version of a table that FOR VERSION AS OF or FOR TIMESTAMP AS OF chooses. Without either, or
// after an error, it returns the table itself, which is nil for a view.
func (s *scope) timeTravel(t *syntax.Table, table *operators.Table) *operators.Table {
	choice := cmp.Or(t.Version, t.Timestamp)
	if choice == nil || s.err != nil {
		return table
	}
	var versioned platforms.Versioned
	if table != nil {
		versioned, _ = table.Handle.(platforms.Versioned)
	}
	if versioned == nil {
		s.errorf(t.At, "only a Delta or Iceberg table has earlier versions")
		return table
	}
	options, known := s.versionOptions(choice, t.Version != nil)
	if !known {
		return table
	}
	earlier, err := versioned.AsOf(s.ctx, options)
	if !s.check(choice.Start(), err) {
		return table
	}
	return earlier
}

// versionOptions computes a version's number, the name of a branch or tag, or a time. It reports false after an error,
// and for a parameter that has no value yet.
func (s *scope) versionOptions(choice *syntax.Expr, isVersion bool) (options operators.ReadOptions, known bool) {
	const user = "AS OF"
	at, bound := choice.Start(), s.over(nil, user).expr(choice)
	t := operators.TimestampTZ
	if isVersion {
		t = operators.BigInt
	}
	name, isLiteral := bound.(*operators.Literal)
	if isVersion && isLiteral && name.Type().Kind == operators.KindText && name.Value != nil {
		_, err := operators.ParseValue(t, name.Value.(string))
		if err != nil && name.Value != "" {
			return operators.ReadOptions{Ref: name.Value.(string)}, true
		}
	}
	bound = s.coerce(at, bound, t, user)
	if s.err != nil || s.inference.occursIn(bound) {
		return options, false
	}
	value, err := eval.SmallConstant(bound)
	switch {
	case err != nil:
		s.errorf(at, "AS OF needs a constant: %w", err)
	case value == nil:
		s.errorf(at, "AS OF needs a value that is not NULL")
	case isVersion:
		options.Version = new(value.(int64))
	default:
		options.Timestamp = operators.FormatValue(t, value)
	}
	return options, s.err == nil
}
