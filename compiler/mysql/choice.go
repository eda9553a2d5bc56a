package mysql

import (
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/operators"
)

func choiceRules() map[string]body {
	return map[string]body{
		"case of(any...)":          cases,
		"if(any, any, any)":        cases,
		"coalesce(any...)":         coalesce,
		"ifnull(any, any)":         coalesce,
		"nullif(any, any)":         nullIf,
		"greatest(any, any...)":    extreme("greatest"),
		"least(any, any...)":       extreme("least"),
		"elt(int, text, text?...)": element,
		"field(any, any...)":       field,
	}
}

// commonClass returns the class of a column or a result that has all of the values.
func commonClass(values []value) class {
	classes := lo.Without(lo.Uniq(lo.Map(values, func(v value, _ int) class { return v.class() })), nullClass)
	switch {
	case len(classes) <= 1, lo.EveryBy(classes, class.isNumber):
		return lo.Max(classes)
	case lo.EveryBy(classes, class.isTemporal):
		return datetimeClass
	case slices.Contains(classes, bytesClass):
		return bytesClass
	default:
		return textClass
	}
}

// unified converts values to one type, and gives them all the same traits.
func (b *builder) unified(values []value) []value {
	common := commonClass(values)
	known := lo.Filter(values, func(v value, _ int) bool { return v.class() != nullClass })
	isUniform := lo.EveryBy(known, func(v value) bool { return v.Type().Equal(known[0].Type()) })
	if !isUniform || common == jsonClass {
		values = each(values, func(v value) value { return b.as(common, v) })
	}
	exprs, err := operators.Unify(exprsOf(values)...)
	if b.Fail(err) {
		return each(values, func(value) value { return null() })
	}
	shared := withMostPlaces(plain(exprs[0]), values).traits
	shared.isNormal = common == jsonClass
	shared.isUnsigned = len(known) > 0 && lo.EveryBy(known, func(v value) bool { return v.isUnsigned })
	return lo.Map(exprs, func(e operators.Expr, _ int) value { return value{e, shared} })
}

// choice gives the result of the first true condition, or else the last result.
func (b *builder) choice(conditions, results []value) value {
	unified := b.unified(results)
	whens := lo.Map(conditions, func(c value, _ int) operators.When { return operators.When{Condition: c.Expr} })
	chosen := value{withResults(&operators.Case{Whens: whens}, unified), unified[0].traits}
	if chosen.class().isNumber() {
		chosen.branches = results
	}
	return chosen
}

func withResults(choice *operators.Case, results []value) operators.Expr {
	whens := slices.Clone(choice.Whens)
	for i := range whens {
		whens[i].Then = results[i].Expr
	}
	return &operators.Case{Whens: whens, Else: results[len(whens)].Expr}
}

// cases takes a subject if the number of its arguments is even, then each WHEN and its THEN, and the ELSE.
func cases(b *builder, args []value) value {
	test := b.condition
	if len(args)%2 == 0 {
		subject := args[0]
		args, test = args[1:], func(v value) value { return b.compare(operators.Equal, subject, v) }
	}
	var conditions, results []value
	for ; len(args) > 1; args = args[2:] {
		conditions, results = append(conditions, test(args[0])), append(results, args[1])
	}
	return b.choice(conditions, append(results, args[0]))
}

func coalesce(b *builder, args []value) value {
	args = b.unified(args)
	return value{b.call(operators.Coalesce, args...).Expr, args[0].traits}
}

func nullIf(b *builder, args []value) value {
	first := args[0]
	first.branches = nil
	if first.class().isTemporal() { // which MySQL gives as text
		return b.sql("CASE WHEN $1 THEN NULL ELSE $2 END", b.compare(operators.Equal, first, args[1]), b.text(first))
	}
	if first.class() != jsonClass && args[1].class() != jsonClass {
		pair := b.comparable(args)
		if result := b.call("nullif", pair...); pair[0].Expr == first.Expr && result.Type().Equal(first.Type()) {
			return value{result.Expr, first.traits}
		}
	}
	isEqual := b.compare(operators.Equal, first, args[1])
	return value{b.sql("CASE WHEN $1 THEN NULL ELSE $2 END", isEqual, first).Expr, first.traits}
}

// unlessNull makes a result NULL if any of the values is.
func (b *builder) unlessNull(result value, values ...value) value {
	tests := each(values, func(v value) value { return b.call(operators.IsNull, v) })
	anyIsNull := b.call(operators.Or, append(tests, plain(operators.Bool(false)))...)
	return value{b.sql("CASE WHEN $1 THEN NULL ELSE $2 END", anyIsNull, result).Expr, result.traits}
}

func extreme(f operators.Func) body {
	return func(b *builder, args []value) value {
		common := commonClass(args)
		hasTime := slices.ContainsFunc(args, func(v value) bool { return v.class().isTemporal() })
		mixesTimes := hasTime && !common.isTemporal()
		if mixesTimes {
			args = each(args, b.constantMoment)
		}
		if hasClass(args, jsonClass) || mixesTimes && !commonClass(args).hasDate() {
			return b.unsupported(string(f) + " of these types, without a CAST,")
		}
		args = b.unified(args)
		result := b.unlessNull(value{b.call(f, args...).Expr, args[0].traits}, args...)
		if mixesTimes {
			return b.text(result)
		}
		return result
	}
}

// constantMoment reads constant text as a date, if it is one.
func (b *builder) constantMoment(v value) value {
	if v.class() != textClass {
		return v
	}
	moment := b.moment(v)
	if _, isDate := constantAs[int64](b, moment); isDate {
		return moment
	}
	return v
}

func element(b *builder, args []value) value {
	conditions := lo.Times(len(args)-1, func(i int) value { return b.call(operators.Equal, args[0], intValue(i+1)) })
	return b.choice(conditions, append(args[1:], null()))
}

func field(b *builder, args []value) value {
	switch common := commonClass(args); {
	case lo.EveryBy(args, func(v value) bool { return !v.class().isNumber() }):
		args = b.comparable(each(args, b.octets))
	case common.isExact():
		args = each(args, b.number)
	default:
		args = each(args, b.double)
	}
	conditions := each(args[1:], func(v value) value { return b.call(operators.Equal, args[0], v) })
	positions := lo.Times(len(args), func(i int) value { return intValue((i + 1) % len(args)) })
	return b.choice(conditions, positions)
}
