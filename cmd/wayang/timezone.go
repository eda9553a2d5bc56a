package main

import (
	"cmp"
	"strconv"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/scalar"
)

// setTimeZone reads:
//
//	[SESSION] (TIME ZONE | timezone (TO | =)) zone
func (s *sqlSession) setTimeZone(st *statement) error {
	st.accept("session")
	if !st.accept("time", "zone") && !st.accept("timezone", "to") && !st.accept("timezone", "=") {
		return st.errorf("SET can only set TIME ZONE and error_within")
	}
	at := *st
	zone, err := readZone(st)
	if err != nil {
		return err
	}
	if err := st.end(); err != nil {
		return err
	}
	if _, err := scalar.SessionZone(zone); err != nil {
		return at.errorf("%w", err)
	}
	s.useTimeZone(zone)
	return nil
}

// readZone reads:
//
//	name | [+ | -] hours | INTERVAL 'offset' [HOUR [TO MINUTE]] | LOCAL | DEFAULT
func readZone(st *statement) (string, error) {
	switch {
	case st.accept("default"), st.accept("local"):
		return "UTC", nil
	case st.accept("interval"):
		return readZoneInterval(st)
	case st.accept("-"):
		return "-" + st.next().Text, nil
	}
	st.accept("+")
	if st.peek().Kind == sql.SymbolToken {
		return "", st.expected("a time zone, such as 'Europe/Paris'")
	}
	return st.next().Text, nil
}

func readZoneInterval(st *statement) (string, error) {
	at := *st
	text := st.next().Text
	var fields scalar.IntervalFields
	if !st.accept("hour", "to", "minute") && st.accept("hour") {
		fields = scalar.IntervalFields{First: "hour", Last: "hour"}
	}
	offset, err := fields.Parse(text)
	if err != nil || offset.Months != 0 || offset.Days != 0 {
		return "", at.expected("an interval of some hours, such as '-08:00'")
	}
	return strconv.FormatFloat(float64(offset.Micros)/scalar.MicrosPerHour, 'f', -1, 64), nil
}

func (s *sqlSession) useTimeZone(zone string) {
	s.timeZone, s.context = zone, s.context.With(wayang.WithTimeZone(zone))
}

func (s *sqlSession) showTimeZone(wc *wayang.Context) *wayang.Table {
	return wc.SQL(`SELECT $1 AS "TimeZone"`, cmp.Or(s.timeZone, "UTC"))
}
