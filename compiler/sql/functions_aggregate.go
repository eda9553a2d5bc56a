package sql

import (
	"strings"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// bothPresent starts a CASE that skips the rows in which either argument is NULL.
const bothPresent = "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN "

// compoundAggregates define aggregates as expressions over other ones, each of which takes the call's FILTER and OVER.
var compoundAggregates = map[string]string{
	"regr_sxx(_, _)": "regr_count($1, $2) * var_pop(" + bothPresent + "$2 END)",
	"regr_syy(_, _)": "regr_count($1, $2) * var_pop(" + bothPresent + "$1 END)",
	"regr_sxy(_, _)": "regr_count($1, $2) * covar_pop($1, $2)",

	// Comparing pairs breaks ties by the value, so the result does not depend on the order of the rows.
	"arg_max(_, _)": "(max(" + bothPresent + `"struct of"('key', $2, 'value', $1) END))['value']`,
	"arg_min(_, _)": "(min(" + bothPresent + `"struct of"('key', $2, 'value', $1) END))['value']`,

	"approx_count_distinct(_)": "count(DISTINCT $1)",
	"approx_quantile(_, _)":    "percentile_disc($1, $2)",
}

// hypotheticalRanks define rank(value) WITHIN GROUP (ORDER BY key) and its like. $1 is the value and $2 the key.
// {before} tests whether the key sorts before the value.
var hypotheticalRanks = map[string]string{
	"rank": "1 + count_if({before})",
	"dense_rank": "1 + count(DISTINCT CASE WHEN {before} THEN $2 END) + " +
		"least(count_if(({before}) AND $2 IS NULL), 1)",
	"percent_rank": "count_if({before})::double / greatest(count(1), 1)",
	"cume_dist":    "(1 + count_if({before} OR $2 IS NOT DISTINCT FROM $1))::double / (1 + count(1))",
}

func (s *scope) hypotheticalRank(c *call) operators.Expr {
	if len(c.args) != 1 || c.Over != nil {
		return s.errorf(c.at, "write %s(value) WITHIN GROUP (ORDER BY key), without OVER", c.written)
	}
	if !isConstant(s.expr(c.args[0])) {
		return s.unsupported(c.args[0].At, c.written+" WITHIN GROUP of a value that is not constant")
	}
	values, nulls := "$2 < $1", "$2 IS NOT NULL AND $1 IS NULL"
	if c.Within.Descending {
		values = "$2 > $1"
	}
	if c.Within.NullsFirst {
		nulls = "$2 IS NULL AND $1 IS NOT NULL"
	}
	definition := strings.ReplaceAll(hypotheticalRanks[c.name], "{before}", values+" OR "+nulls)
	c.args, c.Within = []*syntax.Expr{c.args[0], c.Within.Expr}, nil
	return s.compoundAggregate(c, definition)
}

func (s *scope) compoundAggregate(c *call, definition string) operators.Expr {
	if c.Distinct || c.Order != nil || c.Within != nil {
		return s.unsupported(c.At, "DISTINCT, ORDER BY or WITHIN GROUP for "+c.written)
	}
	arguments := map[*syntax.Expr]bool{}
	for _, arg := range c.args {
		arguments[arg] = true
	}
	var modify func(e *syntax.Expr)
	modify = func(e *syntax.Expr) {
		if e == nil || arguments[e] {
			return
		}
		isAggregate := operators.Func(e.Text).IsAggregate() || e.Text == "count_if" || e.Text == "regr_count"
		if e.Kind == syntax.Call && isAggregate {
			modifiers := c.Modifiers
			modifiers.Distinct = e.Modifiers != nil && e.Modifiers.Distinct
			e.Modifiers = &modifiers
			return
		}
		for _, arg := range e.Args {
			modify(arg)
		}
	}
	meaning := s.expand(c.at, definition, c.args)
	modify(meaning)
	return s.expr(meaning)
}
