package mysql

import (
	"strconv"

	"github.com/wayang/wayang/operators"
)

// aggregateRules are for the arguments and results of the binder's aggregate functions. Such a result arrives with the
// traits of the function's first argument.
func aggregateRules() map[string]body {
	return map[string]body{
		"as number(number)": unchanged,
		"as ordered(any)":   orderedArgument,
		"whole row(any...)": wholeRow,
		"json element(json)": func(b *builder, args []value) value {
			return b.sql("coalesce($1, 'null')", b.text(args[0]))
		},
		"json member(any, any)": func(b *builder, args []value) value {
			return b.sql("left(substr($1, 2), -1)", b.text(buildObject(b, args)))
		},

		"plain result(any)": func(_ *builder, args []value) value { return plain(args[0].Expr) },
		"sum result(any)":   sumResult,
		"bit_and result(any)": func(b *builder, args []value) value {
			return b.unsigned(b.sql("coalesce($1, -1)", args[0]))
		},
		"bit_or result(any)": func(b *builder, args []value) value {
			return b.unsigned(b.sql("coalesce($1, 0)", args[0]))
		},
		"group_concat result(any, text?)": groupConcatResult,
		"json_arrayagg result(text)": func(b *builder, args []value) value {
			array := b.sql("('[' || $1 || ']')::json", args[0])
			array.isNormal = true
			return array
		},
		"json_objectagg result(text)": func(b *builder, args []value) value {
			return b.normalJSON("sorted json keys", b.sql("'{' || $1 || '}'", args[0]))
		},
	}
}

func orderedArgument(b *builder, args []value) value {
	switch v := args[0]; {
	case v.is(operators.KindBoolean):
		return b.number(v)
	case v.class() == jsonClass, v.collation != byBytes:
		return b.unsupported("MIN or MAX of JSON, or under a COLLATE clause,")
	default:
		return v
	}
}

// wholeRow is what COUNT(DISTINCT a, b) counts: a struct of the values, or NULL if one of them is.
func wholeRow(b *builder, args []value) value {
	var members []value
	for i, arg := range args {
		members = append(members, textValue(strconv.Itoa(i)), arg)
	}
	return b.unlessNull(b.call(operators.MakeStruct, members...), args...)
}

// sumResult gives a DECIMAL for integers too.
func sumResult(b *builder, args []value) value {
	sum := args[0]
	if sum.Type().IsInteger() {
		return b.cast(sum, operators.Decimal(operators.MaxPrecision, 0))
	}
	return value{sum.Expr, traits{places: sum.places, heldPlaces: sum.heldPlaces}}
}

// groupConcatResult takes the joined text, or else a list of values and their separator.
func groupConcatResult(b *builder, args []value) value {
	text := plain(args[0].Expr)
	if len(args) == 2 {
		text = b.joined(args[0], args[1])
	}
	if b.groupConcatBytes >= longestText {
		return text
	}
	return b.kernel("first bytes", text, intValue(b.groupConcatBytes))
}

func (b *builder) joined(list, separator value) value {
	switch element := list.Type().Element(); {
	case element.Kind == operators.KindBoolean:
		return b.kernel("joined", b.cast(list, operators.List(operators.BigInt)), separator, intValue(0))
	case element.Kind == operators.KindTime:
		return b.kernel("joined", b.cast(list, operators.List(operators.Interval)), separator, intValue(list.places))
	case element.Kind == operators.KindBytes, element.HasZone() && b.zone() != "", element.HasNanos():
		return b.unsupported("GROUP_CONCAT(DISTINCT …) of this type, without a CAST,")
	case element.HasZone():
		list.Expr = b.cast(list, operators.List(operators.Timestamp)).Expr
	}
	return b.kernel("joined", list, separator, intValue(list.places))
}
