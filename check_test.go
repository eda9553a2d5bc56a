package wayang_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/wayang/wayang"
)

func checkedOrders(wc *wayang.Context) *wayang.Table {
	return wc.SQL(`SELECT * FROM (VALUES (1, 1, 'paid'), (2, 9, 'paid'), (3, NULL, 'lost'), (3, 2, NULL))
		AS t (id, customer, status)`).Derive("now() - INTERVAL '2 hours' AS at")
}

func TestCheckReportsEveryBrokenRule(t *testing.T) {
	wc, _ := shop(t, nil)
	err := checkedOrders(wc).Check(
		wayang.Holds("id < $1", 9), wayang.Unique("id"), wayang.Accepted("status", "paid", "new"),
		wayang.References("customer", wc.Table("customers"), "id"),
		wayang.Fresh("at", time.Hour), wayang.Fresh("at", 3*time.Hour),
	).AssertNotNull("customer").To(wayang.Discard).Run(t.Context())
	if !errors.Is(err, wayang.ErrAssertion) || strings.Count(err.Error(), "check_test.go:") != 5 {
		t.Fatalf("got %v", err)
	}
	for _, want := range []string{"id=3, rows=2", `status="lost"`, "customer=9", "01:00:00 old", "must not be NULL"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWarnAndDivertGoOn(t *testing.T) {
	wc, dir := shop(t, nil)
	var warnings []string
	wc = wc.With(wayang.WithWarnings(func(message string) { warnings = append(warnings, message) }))
	good, bad := checkedOrders(wc).Warn(wayang.MaxRows(1)).Divert(wayang.Unique("id"), wayang.NotNull("status"))
	goodFile, badFile := filepath.Join(dir, "good.csv"), filepath.Join(dir, "bad.csv")
	if err := wayang.Together(good.ToFile(goodFile), bad.ToFile(badFile)).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	got := rowsOf(t, wc.Read(goodFile).Drop("at").Sort("id")) + rowsOf(t, wc.Read(badFile).Select("failed_checks").Sort("1"))
	want := "[[1 1 paid] [2 9 paid]][[id must be unique] [status must not be NULL; id must be unique]]"
	if got != want || len(warnings) != 3 {
		t.Errorf("got %s with %q, want %s", got, warnings, want)
	}
}
