package digest

import (
	"math"
	"testing"

	"github.com/wayang/wayang/operators"
)

func TestDifferentDataHasDifferentKeys(t *testing.T) {
	typed := func(t operators.Type) operators.ReadOptions {
		return operators.ReadOptions{Types: map[string]operators.Type{"a": t, "b": operators.Text}}
	}
	values := func() []any {
		return []any{
			nil, 0, int64(0), "", 0.0, math.Copysign(0, -1), false, []byte{}, []byte(nil), []any{nil},
			[]string{"a", "b"}, []string{"ab", ""}, []any{[]any{1}, 2}, []any{[]any{1, 2}},
			typed(operators.Decimal(5, 1)), typed(operators.Decimal(5, 2)), typed(operators.List(operators.Text)),
			typed(operators.List(operators.Date)), operators.ReadOptions{Version: new(int64(0))}, operators.ReadOptions{},
			&operators.Literal{Value: "today", Now: 1}, &operators.Literal{Value: "today", Now: 2},
		}
	}
	seen, again := map[string]int{}, values()
	for i, value := range values() {
		key := Of(value)
		if other, taken := seen[key]; taken || key == "" || key != Of(again[i]) {
			t.Errorf("value %d has no key of its own; see value %d", i, other)
		}
		seen[key] = i
	}
	for _, value := range []any{func() {}, make(chan int), map[string]int{}, new(struct{ a int })} {
		if Of(value) != "" {
			t.Errorf("%T has a key", value)
		}
	}
}

func TestAGraphsKeyIgnoresOnlyTheIDsOfColumns(t *testing.T) {
	keyOf := func(name string, column int) string {
		same := operators.Field{Name: "a", Type: operators.Boolean}
		scan := operators.NewScan(&operators.Table{Name: name, Fields: []operators.Field{same, same}})
		key, _ := OfGraph(func(t *operators.Table) string { return t.Name }, operators.Where(scan, scan.Cols[column].Ref()))
		return key
	}
	first := keyOf("t", 0)
	if first == "" || first != keyOf("t", 0) || first == keyOf("t", 1) || first == keyOf("u", 0) || keyOf("", 0) != "" {
		t.Error("the keys do not tell the graphs apart")
	}
}
