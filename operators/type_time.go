package operators

import (
	"slices"

	"github.com/wayang/wayang/internal/base/scalar"
)

// IsTime reports whether t is a date or a timestamp, in any unit.
func (t Type) IsTime() bool { return t.IsInstant() || t.HasNanos() }

// IsTimestamp reports whether t is a timestamp, in any unit, with a zone or without.
func (t Type) IsTimestamp() bool { return t.IsTime() && t.Kind != KindDate }

// HasNanos reports whether t is a timestamp in nanoseconds.
func (t Type) HasNanos() bool { return t.Kind == KindNanoTimestamp || t.Kind == KindNanoTimestampTZ }

// HasZone reports whether t is a timestamp with a zone, in any unit.
func (t Type) HasZone() bool { return t.Kind == KindTimestampTZ || t.Kind == KindNanoTimestampTZ }

// InNanos returns the timestamp in nanoseconds that has a zone if t has one.
func (t Type) InNanos() Type {
	if t.HasZone() {
		return NanoTimestampTZ
	}
	return NanoTimestamp
}

// InMicros returns t, or its counterpart in microseconds if it is a timestamp in nanoseconds.
func (t Type) InMicros() Type {
	switch t.Kind {
	case KindNanoTimestamp:
		return Timestamp
	case KindNanoTimestampTZ:
		return TimestampTZ
	default:
		return t
	}
}

// IsInfinite reports whether a value of a date or timestamp type is infinity or -infinity.
func (t Type) IsInfinite(value int64) bool {
	if t.Kind == KindDate {
		return scalar.IsInfiniteDate(value)
	}
	return t.IsTimestamp() && scalar.IsInfiniteTimestamp(value)
}

// InMicros drops the nanoseconds of a timestamp. It returns any other expression as it is.
func InMicros(e Expr) Expr {
	if !e.Type().HasNanos() {
		return e
	}
	return &Cast{Arg: e, To: e.Type().InMicros()}
}

func hasNanos(e Expr) bool { return e.Type().HasNanos() }

func isNanoLiteral(e Expr) bool {
	_, isLiteral := e.(*Literal)
	return isLiteral && hasNanos(e)
}

// comparableWithNanos converts the dates and timestamps that are compared with a TIMESTAMP(9). One that is out of its
// range, such as 9999-12-31, becomes the nearest value, which compares in the same way.
func comparableWithNanos(args []Expr) []Expr {
	common, err := commonTypeOf(slices.Clone(args))
	if err != nil || !common.HasNanos() {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		_, isText := untypedText(arg)
		parameter, isLiteral := arg.(*Literal)
		if isText || isLiteral && parameter.Nanos != 0 {
			exact, err := Coerce(arg, common)
			if err == nil && Contains(exact, isNanoLiteral) {
				args[i] = exact
				continue
			}
		}
		micros, err := Coerce(arg, common.InMicros())
		if err == nil {
			args[i] = &Call{Func: NearestNanos, Args: []Expr{micros}, Result: common}
		}
	}
	return args
}

// ShownInZone returns the type that [ShowInZone] gives: t with TEXT in place of each timestamp that has a zone.
func (t Type) ShownInZone() Type {
	if t.HasZone() {
		return Text
	}
	if !t.IsNested() {
		return t
	}
	members := slices.Clone(t.Members())
	for i := range members {
		members[i].Type = members[i].Type.ShownInZone()
	}
	return Type{Kind: t.Kind, detail: &typeDetail{members: members}}
}
