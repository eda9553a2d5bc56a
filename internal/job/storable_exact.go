package job

import (
	"fmt"
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

func (c *Compilation) writesExactly(target *operators.Target) bool {
	return slices.ContainsFunc(c.platforms, func(p platforms.Platform) bool {
		profile := p.Profile()
		return profile.Name == target.Platform && profile.ExactWrites
	})
}

// storedExactly converts a column for a field of a platform with [platforms.Profile.ExactWrites]. The expression fails
// for a value that would change, except that a float takes the nearest value to a NUMERIC that was rounded already.
func (c *Compilation) storedExactly(
	column operators.Column, rounded bool, field operators.Field,
) (operators.Expr, error) {
	var value operators.Expr = column.Ref()
	from, to := column.Type, field.Type
	if keepsEveryValue(from, to) {
		return value, nil
	}
	if to.Kind == operators.KindText {
		value = asText(value)
	}
	converted, err := operators.NewCast(value, to, true)
	if err != nil {
		return nil, err
	}
	if to.IsPlainText() || rounded && to.IsFloat() {
		return operators.NewCast(value, to, false)
	}
	isTime := to.IsInstant() || to.Kind == operators.KindTime
	if from.Kind == operators.KindText && isTime {
		value = c.readTime(asText(value), to)
		converted, _ = operators.NewCast(value, to, false) // it is from one instant to another, if anything
	}
	description := &operators.Literal{Of: operators.Text, Value: fmt.Sprintf("the column %q, of type %s,", field.Name, to)}
	null := operators.NullOf(to)
	return &operators.Case{Else: null, Whens: []operators.When{
		{Condition: isUnchanged(value, converted), Then: converted},
		{Condition: operators.Predicate(operators.Misfit, asText(column.Ref()), description), Then: null},
	}}, nil
}

// keepsEveryValue reports whether an engine either stores a value of one type unchanged in the other, or finds it out
// of range.
func keepsEveryValue(from, to operators.Type) bool {
	switch {
	case from.Kind == operators.KindNull, from.Equal(to):
		return true
	case from.IsFixedPoint():
		return to.IsFixedPoint() && from.Scale <= to.Scale
	case from.Kind == operators.KindBoolean:
		return to.IsInteger()
	default:
		return from.Kind == operators.KindReal && to.Kind == operators.KindDouble
	}
}

// readTime reads text for a field of a date or a time, and keeps the time of day that a DATE would drop.
func (c *Compilation) readTime(text operators.Expr, to operators.Type) operators.Expr {
	if to.HasZone() && c.env.TimeZone != "" {
		return &operators.Cast{Arg: text, To: to}
	}
	if to.Kind == operators.KindDate {
		to = operators.Timestamp
	}
	return &operators.Call{Func: operators.ReadISO, Args: []operators.Expr{text}, Result: to}
}

// isUnchanged returns the condition that a conversion, which gives NULL where it fails, has kept a value.
func isUnchanged(value, converted operators.Expr) operators.Expr {
	from, to := value.Type(), converted.Type()
	isText := from.Kind == operators.KindText
	var kept operators.Expr
	switch {
	case from.IsNumeric() && to.IsNumeric(), isText && to.IsFixedPoint():
		kept = operators.Predicate(operators.Equal, printedNumber(value), printedNumber(converted))
	case isText, from.IsTimestamp() && to.IsTimestamp():
		kept = operators.Predicate(operators.Not, operators.Predicate(operators.IsNull, converted))
	default:
		back, err := operators.NewCast(converted, from, true)
		if err != nil {
			back = operators.NullOf(from)
		}
		kept = operators.Predicate(operators.Equal, value, back)
	}
	return operators.Predicate(operators.Or, operators.Predicate(operators.IsNull, value), kept)
}

// printedNumber returns the NUMERIC that a value prints as, so that the float 0.1 is the decimal 0.1.
func printedNumber(value operators.Expr) operators.Expr {
	return &operators.Cast{Arg: asText(value), To: operators.AnyDecimal, Try: true}
}

func asText(value operators.Expr) operators.Expr {
	if value.Type().IsPlainText() {
		return value
	}
	return &operators.Cast{Arg: value, To: operators.Text}
}
