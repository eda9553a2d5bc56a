package estimate

import "github.com/wayang/wayang/operators"

// How many values each unit of extract has; a year's are counted from the column's span.
var unitValues = map[operators.Value]float64{
	"quarter": 4, "month": 12, "week": 53, "day": 31, "dow": 7, "isodow": 7, "doy": 366, "hour": 24, "minute": 60,
}

// Describe estimates the values of an expression over r's rows.
func (r *Relation) Describe(e operators.Expr) Column {
	switch e := e.(type) {
	case *operators.Ref:
		if c, ok := r.Column(e.Column.ID); ok {
			return c
		}
		return unknownColumn(e.Type(), nil, r.Rows.Mid)
	case *operators.Cast:
		if operators.Widens(e.Arg.Type(), e.To) {
			c := r.Describe(e.Arg)
			c.statistics = nil
			return c
		}
	}
	c := unknownColumn(e.Type(), nil, r.Rows.Mid)
	if operators.Volatile(e) {
		return c
	}
	if values, ok := r.countValues(e); ok && values < c.Domain {
		c.Domain, c.Distinct, c.Guessed = values, values, false
	}
	return c
}

// countValues bounds the distinct values of a computed expression.
func (r *Relation) countValues(e operators.Expr) (float64, bool) {
	if args, ok := operators.AsCall(e, operators.Extract); ok {
		if unit, ok := args[0].(*operators.Literal); ok {
			if span := r.Describe(args[1]).span; unit.Value == "year" && span.known() {
				return (span.high-span.low)/365 + 1, true
			}
			if values := unitValues[unit.Value]; values > 0 {
				return values, true
			}
		}
	}
	if branches, ok := e.(*operators.Case); ok {
		values := r.Describe(branches.Else).Distinct
		for _, when := range branches.Whens {
			values += r.Describe(when.Then).Distinct
		}
		return values, true
	}
	values, known := 1.0, true
	for _, c := range operators.ColumnsOf(e).Sorted() {
		column := r.Describe(c.Ref())
		values, known = values*column.Distinct, known && !column.Guessed
	}
	return values, known
}

// Groups estimates the distinct combinations of some of r's columns.
func (r *Relation) Groups(keys []operators.Column) Interval {
	if len(keys) == 0 {
		return Exactly(1)
	}
	// Columns of one table have no more combinations than it has rows left, which its most varied column shows.
	type table struct{ combinations, rows float64 }
	var tables []*table
	byOrigin := map[operators.Node]*table{}
	certainty := measured(1)
	for _, key := range keys {
		c := r.Describe(key.Ref())
		t := byOrigin[c.origin]
		if t == nil || c.origin == nil {
			t = &table{1, max(c.originRows, 1)}
			tables, byOrigin[c.origin] = append(tables, t), t
		}
		t.combinations *= c.Distinct
		if c.Domain >= 0.9*c.originRows && c.Domain <= max(c.originRows, 1) {
			t.rows = min(t.rows, c.Distinct)
		}
		if c.Guessed {
			certainty = guessed(1)
		}
	}
	groups := 1.0
	for _, t := range tables {
		groups = min(groups*min(t.combinations, t.rows), r.Rows.High)
	}
	return Exactly(groups).Times(certainty).atMost(r.Rows)
}
