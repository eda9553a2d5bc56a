package scalar

// roundMicros rounds to so many digits of a second, with halves away from zero.
func roundMicros(micros Int128, digits int64) Int128 {
	unit := int64(Pow10(6 - int(min(max(digits, 0), 6))).Lo)
	half := Widen(unit / 2 * int64(micros.Sign()))
	moved := micros.Add(half)
	_, excess := moved.QuoRem(Widen(unit))
	return moved.Sub(excess)
}

// RoundTime rounds a time of day to so many digits of a second.
func RoundTime(clock, digits int64) (int64, error) {
	rounded, _ := roundMicros(Widen(clock), digits).Narrow()
	return rounded, nil
}

// RoundTimestamp rounds to so many digits of a second. As in PostgreSQL, a half goes away from the year 2000.
func RoundTimestamp(timestamp, digits int64) (int64, error) {
	const year2000 = 10_957
	if IsInfiniteTimestamp(timestamp) {
		return timestamp, nil
	}
	rounded, _ := roundMicros(Widen(timestamp-year2000*MicrosPerDay), digits).Narrow()
	return Timestamp(year2000, rounded)
}

// Round rounds x to so many digits of a second.
func (x Interval) Round(digits int64) (Interval, error) {
	return intervalOf(int64(x.Months), int64(x.Days), roundMicros(Widen(x.Micros), digits))
}

// Truncate drops the parts of x that are finer than a unit, which is any of [TimeUnit] but the week.
func (x Interval) Truncate(unit string) Interval {
	switch length := intervalUnits[unit]; {
	case length.Months != 0:
		return Interval{Months: x.Months - x.Months%length.Months}
	case length.Micros != 0:
		x.Micros -= x.Micros % length.Micros
	default:
		x.Micros = 0
	}
	return x
}

// JustifyHours turns each 24 hours into a day, and gives the days and the time one sign.
func (x Interval) JustifyHours() (Interval, error) {
	days, micros := carry(int64(x.Days), x.Micros, MicrosPerDay)
	return intervalOf(int64(x.Months), days, Widen(micros))
}

// JustifyDays turns each 30 days into a month, and gives the months and the days one sign.
func (x Interval) JustifyDays() (Interval, error) {
	months, days := carry(int64(x.Months), int64(x.Days), daysPerMonth)
	return intervalOf(months, days, Widen(x.Micros))
}

// Justify does both, and gives all parts one sign.
func (x Interval) Justify() (Interval, error) {
	days, micros := carry(int64(x.Months)*daysPerMonth+int64(x.Days), x.Micros, MicrosPerDay)
	return intervalOf(days/daysPerMonth, days%daysPerMonth, Widen(micros))
}

// carry moves whole units from a small part into a large one, and borrows one back if their signs then differ.
func carry(large, small, unit int64) (int64, int64) {
	large, small = large+small/unit, small%unit
	switch {
	case large > 0 && small < 0:
		return large - 1, small + unit
	case large < 0 && small > 0:
		return large + 1, small - unit
	default:
		return large, small
	}
}
