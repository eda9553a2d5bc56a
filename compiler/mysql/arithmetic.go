package mysql

import (
	"slices"

	"github.com/wayang/wayang/operators"
)

func arithmeticRules() map[string]body {
	return map[string]body{
		"+(number, number)":      arithmetic(operators.Add),
		"-(number, number)":      arithmetic(operators.Subtract),
		"*(number, number)":      arithmetic(operators.Multiply),
		"/(number, number)":      divide,
		"div(any, any)":          divideWhole,
		"%, mod(number, number)": remainder,
		"prefix +(any)":          unchanged,
		"prefix -(number)":       keepingDigits("-$1"),
		"hex literal(bytes)": func(_ *builder, args []value) value {
			args[0].isHex = true
			return args[0]
		},

		"&(any, any)":    bitwise(defined("$1 & $2")),
		"|(any, any)":    bitwise(defined("$1 | $2")),
		"^(any, any)":    bitwise(defined("$1 # $2")),
		"<<(any, any)":   bitwise(computed("<<")),
		">>(any, any)":   bitwise(computed(">>")),
		"prefix ~(any)":  bitwise(defined("$1 # -1")),
		"bit_count(int)": computed("bit_count"),
	}
}

// keepingDigits returns a body whose result has the places of its first argument.
func keepingDigits(definition string) body {
	return func(b *builder, args []value) value {
		result := b.sql(definition, args...)
		result.places, result.heldPlaces = args[0].places, args[0].heldPlaces
		return result
	}
}

func hasClass(values []value, wanted class) bool {
	return slices.ContainsFunc(values, func(v value) bool { return v.class() == wanted })
}

func hasOwnPlaces(values []value) bool {
	return slices.ContainsFunc(values, func(v value) bool { return v.places == ownPlaces })
}

// withMostPlaces gives a result the places of whichever operand has most.
func withMostPlaces(result value, operands []value) value {
	if hasOwnPlaces(operands) {
		return result
	}
	result = result.showing(0)
	for _, operand := range operands {
		result.places, result.heldPlaces = max(result.places, operand.places), max(result.heldPlaces, operand.heldPlaces)
	}
	return result
}

// asNumeric returns an exact result as a NUMERIC if an operand is one. The graph may prefer a DECIMAL for a constant.
func (b *builder) asNumeric(result value, operands []value) value {
	if slices.ContainsFunc(operands, func(v value) bool { return v.is(operators.KindNumeric) }) {
		return b.cast(result, operators.AnyDecimal)
	}
	return result
}

func arithmetic(f operators.Func) body {
	return func(b *builder, args []value) value {
		if hasClass(args, doubleClass) {
			return b.call(f, each(args, b.double)...)
		}
		result := b.asNumeric(b.call(f, args...), args)
		if f != operators.Multiply || hasOwnPlaces(args) {
			return withMostPlaces(result, args)
		}
		result = result.showing(args[0].places + args[1].places)
		if result.places > mostPlaces {
			result = b.cast(result, operators.AnyDecimal).showing(mostPlaces)
		}
		result.heldPlaces = args[0].heldPlaces + args[1].heldPlaces
		return result
	}
}

// nonzero makes a division by zero give NULL.
func (b *builder) nonzero(divisor value) value {
	return b.folded(b.sql("nullif($1, 0)", divisor))
}

// divide gives a quotient that shows four more places than its dividend. MySQL computes it in groups of nine digits,
// and keeps them all without rounding, so that 1 / 3 * 100 is 33.3333.
func divide(b *builder, args []value) value {
	const group = 9
	if hasClass(args, doubleClass) {
		return b.sql("$1 / $2", b.double(args[0]), b.nonzero(b.double(args[1])))
	}
	dividend, divisor := args[0], args[1]
	if hasOwnPlaces(args) {
		return b.sql("$1::numeric / $2", dividend, b.nonzero(divisor))
	}
	whole := func(digits int) int { return (digits + group - 1) / group * group }
	needed := dividend.heldPlaces + divisor.heldPlaces + int(b.divisionPlaces)
	held := max(whole(dividend.heldPlaces)+whole(divisor.heldPlaces), whole(needed))
	held = min(held, 7*group) // MySQL has nine groups in all
	scaled := b.call(operators.Multiply, b.cast(dividend, operators.AnyDecimal), b.power10(held))
	quotient := b.sql("div($1, $2) * $3", scaled, b.nonzero(divisor), b.power10(-held))
	quotient.places, quotient.heldPlaces = min(dividend.places+int(b.divisionPlaces), mostPlaces), held
	return quotient
}

func divideWhole(b *builder, args []value) value {
	dividend, divisor := b.decimal(args[0]), b.nonzero(b.decimal(args[1]))
	if dividend.class() == integerClass && divisor.class() == integerClass {
		return b.sql("$1 / $2", dividend, divisor)
	}
	return b.sql("div($1, $2)::bigint", dividend, divisor)
}

func remainder(b *builder, args []value) value {
	if hasClass(args, doubleClass) {
		return b.kernel("mod", each(args, b.double)...)
	}
	return withMostPlaces(b.asNumeric(b.sql("$1 % $2", args[0], b.nonzero(args[1])), args), args)
}

// bitwise applies an operator to 64 bits, and reads its result as unsigned.
func bitwise(operator body) body {
	return func(b *builder, args []value) value {
		if slices.ContainsFunc(args, func(v value) bool { return v.class() == bytesClass && !v.isHex }) {
			return b.unsupported("an operation on the bits of a binary string")
		}
		args = each(args, b.integer)
		result := operator(b, args)
		_, isAnd := operators.AsCall(result.Expr, "&")
		isMasked := isAnd && slices.ContainsFunc(args, func(v value) bool {
			mask, isKnown := constantAs[int64](b, v)
			return isKnown && mask >= 0
		})
		if isMasked {
			return result
		}
		return b.unsigned(result)
	}
}
