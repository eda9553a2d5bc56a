package approximate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/job/sample"
	"github.com/wayang/wayang/operators"
)

// addKnownValues adds relations for the columns of a sampled table that the keys and terms read. Columns that come from
// one list keep their combinations, so it first takes the list that has the most keys.
func (d *domain) addKnownValues(scan *operators.Scan, s *sample.Sample) {
	keys := operators.ColumnsOf(d.keys...)
	wanted := operators.ColumnsOf(d.expressions()...)
	count := func(list sample.Domain, among operators.ColumnSet) (count int) {
		for _, column := range columnsAt(scan, list.Fields) {
			if wanted.Has(column) && among.Has(column) {
				count++
			}
		}
		return count
	}
	for range s.Domains {
		best := slices.MaxFunc(s.Domains, func(a, b sample.Domain) int {
			return cmp.Or(count(a, keys)-count(b, keys), count(a, wanted)-count(b, wanted), len(b.Rows)-len(a.Rows))
		})
		if count(best, wanted) == 0 {
			break
		}
		columns, taken := columnsAt(scan, best.Fields), operators.ColumnSet{}
		for i, column := range columns {
			if wanted.Has(column) {
				taken.Add(column)
				delete(wanted, column.ID)
			} else {
				columns[i] = operators.NewColumn("other", scan.Table.Fields[best.Fields[i]].Type)
			}
		}
		values := &operators.Values{Cols: columns, Rows: best.Rows}
		d.relations = append(d.relations, &relation{columns: taken, rows: func() operators.Node { return values }})
	}
	for _, column := range scan.Cols {
		if wanted.Has(column) && keys.Has(column) {
			d.addSeries(column)
		}
	}
}

// expressions returns all that could be computed from the relations.
func (d *domain) expressions() []operators.Expr {
	exprs := slices.Concat(d.keys, d.source.terms)
	for _, leaf := range d.leaves {
		exprs = append(exprs, leaf.on...)
	}
	return exprs
}

func listOf(column operators.Column, values []operators.Value) *relation {
	rows := sync.OnceValue(func() operators.Node {
		list := &operators.Values{Cols: []operators.Column{column}, Rows: make([][]operators.Value, len(values))}
		for i := range values {
			list.Rows[i] = values[i : i+1]
		}
		return list
	})
	return &relation{columns: operators.SetOf(column), rows: rows}
}

// addSeries adds a relation for a column of which only the range is known. It has each integer or date of that range,
// or a timestamp in each period that the query can tell from the next.
func (d *domain) addSeries(column operators.Column) {
	const mostTimes = 400_000 // over ten years of quarter hours
	facts := d.factsOf(column)
	low, hasLow := facts.Min.(int64)
	high, hasHigh := facts.Max.(int64)
	step, most, isGrid := int64(1), float64(mostGroups), column.Type.IsTimestamp()
	switch {
	case isGrid:
		step, most = d.stepFor(column, low), mostTimes
	case !column.Type.IsInteger() && column.Type.Kind != operators.KindDate:
		return
	}
	if !hasLow || !hasHigh || step == 0 || (float64(high)-float64(low))/float64(step) > most || high > math.MaxInt64-step {
		return
	}
	var values []operators.Value
	for value := low; value <= high; value += step - (value%step+step)%step {
		values = append(values, value)
	}
	if !facts.NoNulls {
		values = append(values, nil)
	}
	series := listOf(column, values)
	series.isGrid = isGrid
	d.relations = append(d.relations, series)
}

// stepFor returns the shortest period that a key or term tells apart, in the unit of a timestamp, or 0.
func (d *domain) stepFor(column operators.Column, earliest int64) int64 {
	unit, shortest := time.Microsecond, day
	if column.Type.HasNanos() {
		unit = time.Nanosecond
	}
	for _, e := range d.expressions() {
		shortest = min(shortest, cmp.Or(periodOf(e, column), day))
	}
	const tenYears = 3653 * day
	if shortest == zoneStep && earliest < int64(tenYears/unit) {
		return 0 // before 1980, some zones were not whole quarter hours from UTC
	}
	return int64(shortest / unit)
}

const day, zoneStep = 24 * time.Hour, 15 * time.Minute

// periodOf returns a period in UTC within which a timestamp can change without changing e, or 0 if there is none.
func periodOf(e operators.Expr, column operators.Column) time.Duration {
	if isMoment(e, column) {
		return 0
	}
	period := day
	for _, operand := range e.Operands() {
		if !isMoment(operand, column) {
			period = min(period, periodOf(operand, column))
			continue
		}
		period = min(period, resolutionOf(e))
		if operators.Contains(operand, func(e operators.Expr) bool { return isCallOf(e, "timezone") }) {
			period = min(period, zoneStep)
		}
	}
	return period
}

// isMoment reports whether e is a timestamp column, perhaps in another type of timestamp or in a named zone.
func isMoment(e operators.Expr, column operators.Column) bool {
	switch e := e.(type) {
	case *operators.Ref:
		return e.Column.ID == column.ID
	case *operators.Cast:
		return e.To.IsTimestamp() && isMoment(e.Arg, column)
	case *operators.Call:
		isNamedZone := e.Func == "timezone" && (strings.Contains(textOf(e.Args[0]), "/") || textOf(e.Args[0]) == "utc")
		return isNamedZone && isMoment(e.Args[1], column)
	default:
		return false
	}
}

// resolutionOf returns the period within which a function of a timestamp is constant, or 0.
func resolutionOf(e operators.Expr) time.Duration {
	call, isCall := e.(*operators.Call)
	switch {
	case !isCall:
		if _, isCast := e.(*operators.Cast); isCast && e.Type().Kind == operators.KindDate {
			return day
		}
	case call.Func == operators.IsNull:
		return day
	case call.Func == operators.Extract || call.Func == "date_trunc" && len(call.Args) == 2:
		return unitPeriods[textOf(call.Args[0])]
	case call.Func == "to_char" && textOf(call.Args[1]) != "":
		if strings.Trim(dateFields.Replace(textOf(call.Args[1])), " -/.") == "" {
			return day
		}
	}
	return 0
}

var (
	unitPeriods = map[string]time.Duration{
		"hour": time.Hour, "day": day, "dow": day, "isodow": day, "doy": day, "week": day, "month": day,
		"quarter": day, "year": day, "isoyear": day, "decade": day,
	}
	// dateFields removes the usual fields of a date from a format of to_char.
	dateFields = strings.NewReplacer("yyyy", "", "yy", "", "month", "", "mon", "", "mm", "", "day", "", "dd", "", "dy", "")
)

// textOf returns a text literal in lower case, and nothing for another expression.
func textOf(e operators.Expr) string {
	literal, ok := e.(*operators.Literal)
	if !ok {
		return ""
	}
	text, _ := literal.Value.(string)
	return strings.ToLower(text)
}

// choicesOf returns the values to which an IN or an equality limits an expression, or nil.
func (d *domain) choicesOf(e operators.Expr) []operators.Value {
	for _, term := range d.source.terms {
		tested, low, _ := bounds.RangeOf(term)
		switch {
		case tested == nil || !operators.Same(tested, e) || !e.Type().Equal(term.Operands()[1].Type()):
		case isCallOf(term, operators.Equal) && term.Operands()[0] == tested:
			return []operators.Value{low}
		case isCallOf(term, operators.In):
			return bounds.ChoicesOf(term)
		}
	}
	return nil
}

// resultsOf returns the values that an expression can have, judging by its form or its range, or nil.
func (d *domain) resultsOf(e operators.Expr) (values []operators.Value) {
	switch e := e.(type) {
	case *operators.Literal:
		return []operators.Value{e.Value}
	case *operators.Case:
		values = d.resultsOf(e.Else)
		for _, when := range e.Whens {
			more := d.resultsOf(when.Then)
			if more == nil || values == nil {
				return nil
			}
			values = append(values, more...)
		}
		return values
	}
	if operators.HasSubquery(e) {
		return nil
	}
	return d.wholeResultsOf(e)
}

// wholeResultsOf lists the values of a condition, of a whole number in a small range, or of a multiple of one.
func (d *domain) wholeResultsOf(e operators.Expr) (values []operators.Value) {
	whole, isBoolean := wholePartOf(e), e.Type().Kind == operators.KindBoolean
	if whole == nil {
		return nil
	}
	x := d.valuesOf(whole)
	if isBoolean && operators.NeverNull(whole, d.withoutNulls(whole)) {
		x.null = no
	}
	if args, isRemainder := operators.AsCall(whole, operators.Modulo); isRemainder {
		most := d.valuesOf(args[1]).magnitude() - 1
		x.low, x.high = max(x.low, -most), min(x.high, most)
	}
	const exactUpTo = 1 << 53
	if x.high-x.low > mostGroups || x.magnitude() > exactUpTo {
		return nil
	}
	var literals []*operators.Literal
	for number := math.Floor(x.low); number <= math.Ceil(x.high); number++ {
		literals = append(literals, operators.Int(int64(number)))
		if isBoolean {
			literals[len(literals)-1] = operators.Bool(number > 0)
		}
	}
	if x.null != no {
		literals = append(literals, operators.NullOf(whole.Type()))
	}
	for _, literal := range literals {
		value, err := valueWith(e, whole, literal)
		if err != nil {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// wholePartOf returns the innermost part of e that is a condition or a rounded number, and from which e follows.
func wholePartOf(e operators.Expr) operators.Expr {
	isRemainder := isCallOf(e, operators.Modulo) && e.Type().IsInteger()
	isRounded := isCallOf(e, "floor") || isCallOf(e, "ceil") || dropsDigits(e) && e.Type().Scale == 0 ||
		(isCallOf(e, "round") || isCallOf(e, "trunc")) && len(e.Operands()) == 1
	if isRemainder || isRounded || e.Type().Kind == operators.KindBoolean {
		if cast, ok := e.(*operators.Cast); ok {
			return cmp.Or(wholePartOf(cast.Arg), e)
		}
		return e
	}
	varying := slices.DeleteFunc(slices.Clone(e.Operands()), isConstant)
	if len(varying) != 1 {
		return nil
	}
	return wholePartOf(varying[0])
}

func (d *domain) withoutNulls(e operators.Expr) operators.ColumnSet {
	columns := operators.ColumnsOf(e)
	maps.DeleteFunc(columns, func(_ operators.ColumnID, column operators.Column) bool { return !d.factsOf(column).NoNulls })
	return columns
}

// valueWith computes e with a literal in place of the only part of it that is not constant.
func valueWith(e, part operators.Expr, literal *operators.Literal) (operators.Value, error) {
	typed, err := operators.NewCast(literal, part.Type(), false)
	if err != nil {
		return nil, err
	}
	return eval.Constant(operators.Rewrite(e, func(e operators.Expr) operators.Expr {
		if e == part {
			return typed
		}
		return e
	}))
}
