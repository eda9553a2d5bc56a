package approximate

import "math"

// truth returns the interval of a condition, from the values that it can have.
func truth(canBeTrue, canBeFalse, canBeNull bool) interval {
	if !canBeTrue && !canBeFalse {
		return null
	}
	x := between(0, 0, 1)
	switch {
	case !canBeFalse:
		x = point(1)
	case !canBeTrue:
		x = point(0)
	}
	if canBeNull {
		x.null = maybe
	}
	return x
}

func (x interval) canBeTrue() bool { return x.null != yes && x.high > 0 }

func (x interval) canBeFalse() bool { return x.null != yes && x.low < 1 }

// isTrue says whether a condition keeps a row.
func (x interval) isTrue() certainty {
	switch {
	case !x.canBeTrue():
		return no
	case x.canBeFalse() || x.null != no:
		return maybe
	default:
		return yes
	}
}

func (x interval) not() interval { return truth(x.canBeFalse(), x.canBeTrue(), x.null != no) }

func conjunction(terms []interval) interval {
	allTrue, someFalse, noneFalse, someNull := true, false, true, false
	for _, term := range terms {
		allTrue = allTrue && term.canBeTrue()
		someFalse = someFalse || term.canBeFalse()
		noneFalse = noneFalse && (term.canBeTrue() || term.null != no)
		someNull = someNull || term.null != no
	}
	return truth(allTrue, someFalse, noneFalse && someNull)
}

func disjunction(terms []interval) interval {
	negated := make([]interval, len(terms))
	for i, term := range terms {
		negated[i] = term.not()
	}
	return conjunction(negated).not()
}

// orders reports whether x can be less than y, equal to it, and greater.
func orders(x, y interval) (less, equal, greater bool) {
	// Floats stand in for decimals here, so their last digits decide nothing. Whole numbers of this size are exact.
	const noise, exactUpTo = 1e-12, 1 << 53
	isWhole := func(x interval) bool {
		return x.low == math.Trunc(x.low) && x.high == math.Trunc(x.high) && x.magnitude() < exactUpTo
	}
	var doubt float64
	if !isWhole(x) || !isWhole(y) {
		doubt = noise * max(math.Abs(x.estimate), math.Abs(y.estimate))
	}
	return x.low < y.high+doubt, x.low <= y.high+doubt && y.low <= x.high+doubt, y.low < x.high+doubt
}

// comparison returns the test that holds if its first argument is less than its second, equal, or greater.
func comparison(ifLess, ifEqual, ifGreater bool) strictFunction {
	return func(_ precision, args []interval) interval {
		less, equal, greater := orders(args[0], args[1])
		canHold := less && ifLess || equal && ifEqual || greater && ifGreater
		canFail := less && !ifLess || equal && !ifEqual || greater && !ifGreater
		return truth(canHold, canFail, false)
	}
}
