package avro

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/samber/lo"
	"github.com/twmb/avro"

	"github.com/wayang/wayang/internal/base/scalar"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

// appendMembers adds the fields of a record to a vector each. A field that the record lacks is NULL.
func appendMembers(to []*vector.Vector, fields []operators.Field, record map[string]any) error {
	for i, field := range fields {
		value, found := record[field.Name]
		if !found { // another file may have spelled it
			name, _ := lo.FindKeyBy(record, func(name string, _ any) bool { return strings.EqualFold(name, field.Name) })
			value = record[name]
		}
		if err := appendValue(to[i], value); err != nil {
			return fmt.Errorf("field %q: %w", field.Name, err)
		}
	}
	return nil
}

// appendValue adds what the library decoded. The vector's type may be wider than the file's.
func appendValue(to *vector.Vector, value any) error {
	if value != nil && to.Type.IsJSON() {
		text, err := json.Marshal(asJSON(value))
		to.AppendBytes(text)
		return err
	}
	switch value := value.(type) {
	case nil:
		to.AppendNull()
	case bool:
		to.AppendValue(value)
	case int32:
		return appendInteger(to, int64(value))
	case int64:
		return appendInteger(to, value)
	case float32:
		to.AppendFloat(float64(value))
	case float64:
		to.AppendFloat(value)
	case string:
		return appendText(to, value)
	case []byte:
		to.AppendBytes(value)
	case [16]byte:
		to.AppendText(uuid.UUID(value).String())
	case *big.Rat:
		return appendText(to, spellDecimal(value))
	case time.Time:
		return appendTime(to, value)
	case time.Duration:
		to.AppendInt(value.Microseconds())
	case avro.Duration:
		if max(value.Months, value.Days) > math.MaxInt32 {
			return fmt.Errorf("the duration %s is too long for an INTERVAL", value)
		}
		micros := int64(value.Milliseconds) * 1000
		to.AppendSpan(operators.Span{Months: int32(value.Months), Days: int32(value.Days), Micros: micros})
	case []any:
		return appendList(to, value)
	case map[string]any:
		return appendRecordOrMap(to, value)
	default:
		return fmt.Errorf("a value of %T cannot be read as %s", value, to.Type)
	}
	return nil
}

func appendInteger(to *vector.Vector, n int64) error {
	switch {
	case to.Type.IsInteger():
		to.AppendInt(n)
	case !to.Type.IsFloat():
		return appendText(to, fmt.Sprint(n))
	case float64(n) >= 1<<63 || int64(float64(n)) != n:
		return fmt.Errorf("it is read as DOUBLE, which cannot hold %d; read this file apart", n)
	default:
		to.AppendFloat(float64(n))
	}
	return nil
}

func appendText(to *vector.Vector, text string) error {
	if to.Type.IsPlainText() && utf8.ValidString(text) {
		to.AppendText(text)
		return nil
	}
	if to.Type.IsPlainText() {
		return fmt.Errorf("%s is not UTF-8", scalar.Quote(text))
	}
	value, err := operators.ParseValue(to.Type, text)
	to.AppendValue(value)
	return err
}

func spellDecimal(value *big.Rat) string {
	places, _ := value.FloatPrec() // a decimal has an end
	return value.FloatString(places)
}

func appendTime(to *vector.Vector, moment time.Time) error {
	const secondsPerDay = 24 * 60 * 60
	switch {
	case to.Type.Kind == operators.KindDate:
		to.AppendInt(moment.Unix() / secondsPerDay)
	case to.Type.IsInstant() && time.UnixMicro(moment.UnixMicro()).Equal(moment):
		to.AppendInt(moment.UnixMicro())
	case !to.Type.IsInstant() && time.Unix(0, moment.UnixNano()).Equal(moment):
		to.AppendInt(moment.UnixNano())
	default:
		return fmt.Errorf("%s is out of the range of %s", moment, to.Type)
	}
	return nil
}

func appendList(to *vector.Vector, elements []any) error {
	for _, element := range elements {
		if err := appendValue(to.Children[0], element); err != nil {
			return err
		}
	}
	to.EndValue()
	return nil
}

func appendRecordOrMap(to *vector.Vector, value map[string]any) error {
	if to.Type.Kind == operators.KindStruct {
		err := appendMembers(to.Children, to.Type.Members(), value)
		to.Advance(1)
		return err
	}
	entries := to.Children[0]
	for _, key := range slices.Sorted(maps.Keys(value)) {
		err := cmp.Or(appendText(entries.Children[0], key), appendValue(entries.Children[1], value[key]))
		if err != nil {
			return err
		}
		entries.Advance(1)
	}
	to.EndValue()
	return nil
}

// asJSON replaces the values that package json would spell badly.
func asJSON(value any) any {
	switch value := value.(type) {
	case *big.Rat:
		return json.Number(spellDecimal(value))
	case [16]byte:
		return uuid.UUID(value)
	case time.Duration:
		return string(scalar.AppendTime(nil, value.Microseconds()))
	case []any:
		return lo.Map(value, func(element any, _ int) any { return asJSON(element) })
	case map[string]any:
		return lo.MapValues(value, func(member any, _ string) any { return asJSON(member) })
	default:
		return value
	}
}
