package mysql

import (
	"fmt"
	"math"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// cast declines to read text, in which the server ignores whatever it does not understand.
func cast(c sqlgen.Call) (string, error) {
	value, to := c.Args[0], c.Result
	switch from := value.Type; {
	case from.Kind == operators.KindNull:
		return castTo("NULL", to), nil
	case isSameOnServer(from, to):
		return value.Bare(), nil
	case from.IsFixedPoint() && to.IsInteger():
		return toInteger(value, to), nil
	case from.IsInteger() && to.Kind == operators.KindBoolean:
		return value.SQL + " <> 0", nil
	case from.IsFixedPoint() && to.Kind == operators.KindDecimal && !operators.Widens(from, to):
		rounded := fmt.Sprintf("round(%s, %d)", castTo(value.Bare(), asDecimal(from)), to.Scale)
		return castTo(within(rounded, to), to), nil
	case from.IsFixedPoint() && (to.Kind == operators.KindDecimal || to.Kind == operators.KindDouble),
		from.IsInstant() && to.IsInstant(), from.IsTimestamp() && to.Kind == operators.KindTime:
		return castTo(value.Bare(), to), nil
	case to.IsPlainText():
		return toText(value)
	default:
		return "", fmt.Errorf("it has no exact form from %s to %s", from, to)
	}
}

// isSameOnServer reports whether a cast changes nothing there. A decimal's scale matters only when it is printed.
func isSameOnServer(from, to operators.Type) bool {
	switch {
	case from.Kind == operators.KindBoolean:
		return to.IsInteger() || to.Kind == operators.KindBoolean
	case from.IsTimestamp():
		return to.IsTimestamp()
	default:
		sameFamily := from.Kind == to.Kind || from.IsInteger() && to.IsInteger() || from.IsFloat() && to.IsFloat()
		return sameFamily && operators.Widens(from, to)
	}
}

func asDecimal(t operators.Type) operators.Type {
	if t.IsInteger() {
		return wideInteger
	}
	return t
}

func toInteger(value sqlgen.Term, to operators.Type) string {
	if !value.Type.IsInteger() {
		value = value.With("round(" + value.Bare() + ") DIV 1")
	}
	largest := math.MaxInt32
	switch to.Kind {
	case operators.KindBigInt:
		return value.Bare()
	case operators.KindSmallInt:
		largest = math.MaxInt16
	}
	isOutside := fmt.Sprintf("%s NOT BETWEEN %d AND %d", value.SQL, -largest-1, largest)
	return outOfRange.guarding(to.String(), isOutside, value.Bare())
}

func toText(value sqlgen.Term) (string, error) {
	switch t := value.Type; {
	case t.IsInteger(), t.Kind == operators.KindDate:
		return castTo(value.Bare(), operators.Text), nil
	case t.Kind == operators.KindDecimal:
		return castTo(castTo(value.Bare(), t), operators.Text), nil
	case t.Kind == operators.KindBoolean:
		return "CASE " + value.SQL + " WHEN 1 THEN 'true' WHEN 0 THEN 'false' END", nil
	default:
		return "", fmt.Errorf("MySQL prints %s in another way", t)
	}
}
