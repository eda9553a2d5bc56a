package scalar

// Dates and timestamps run from PostgreSQL's first day, 4714-11-24 BC, to 294246-12-31: the last whole year whose
// microseconds fit 64 bits.
const (
	FirstDay = -2_440_588
	LastDay  = 106_751_981
)

var (
	errDateRange      = ErrTimeOutOfRange.Errorf("date out of range")
	errTimestampRange = ErrTimeOutOfRange.Errorf("timestamp out of range")
)

// AddDays returns a date moved by a number of days.
func AddDays(date, days int64) (int64, error) {
	if IsInfiniteDate(date) {
		return date, nil
	}
	if days < FirstDay-date || days > LastDay-date {
		return 0, errDateRange
	}
	return date + days, nil
}

// Timestamp returns the instant that lies any number of microseconds after the start of a day.
func Timestamp(day, micros int64) (int64, error) {
	days, micros := FloorDiv(micros, MicrosPerDay)
	if days < FirstDay-day || days > LastDay-day {
		return 0, errTimestampRange
	}
	return (day+days)*MicrosPerDay + micros, nil
}

// AddInterval returns a timestamp moved by the months, then the days, then the time. A day past the end of the
// month becomes its last.
func AddInterval(timestamp int64, by Interval) (int64, error) {
	if IsInfiniteTimestamp(timestamp) {
		return timestamp, nil
	}
	day, clock := FloorDiv(timestamp, MicrosPerDay)
	if by.Months != 0 {
		year, month, dayOfMonth := CivilFromDays(day)
		years, months := FloorDiv(int64(month-1)+int64(by.Months), 12)
		year, month = year+int(years), int(months)+1
		day = DaysFromCivil(year, month, min(dayOfMonth, DaysInMonth(year, month)))
	}
	days, micros := FloorDiv(by.Micros, MicrosPerDay)
	return Timestamp(day+int64(by.Days)+days, clock+micros)
}

// SubtractInterval returns a timestamp moved back as [AddInterval] moves it on.
func SubtractInterval(timestamp int64, by Interval) (int64, error) {
	back, err := by.Neg()
	if err != nil {
		return 0, err
	}
	return AddInterval(timestamp, back)
}

// Date returns the day with the given fields. There is no year 0, and the years before it are negative.
func Date(year, month, day int64) (int64, error) {
	const farthestYear = 300_000
	counted := int(year - year>>63)
	if year == 0 || year < -farthestYear || year > farthestYear || month < 1 || month > 12 ||
		day < 1 || day > int64(DaysInMonth(counted, int(month))) {
		return 0, ErrTimeOutOfRange.Errorf("date field value out of range: %d-%02d-%02d", year, month, day)
	}
	return AddDays(0, DaysFromCivil(counted, int(month), int(day)))
}
