package mysql_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang"
)

func TestErrorBounds(t *testing.T) {
	wc, dir := wayang.New(), t.TempDir()
	lo.Must0(os.WriteFile(filepath.Join(dir, "big.csv"), []byte("n\n"+strings.Repeat("1\n2\n", 20_000)), 0o600))
	wc.AddFolder(dir)
	lo.Must(wc.CreateScramble(t.Context(), "big", wayang.ScrambleOptions{}))
	conn := connectTo(t, serve(t, wc))
	for _, step := range []struct{ setting, clause, warning string }{
		{"'10% confidence 99%'", "", "sampled: within 10% at 99% confidence"},
		{"off", "", ""},
		{"DEFAULT", "ERROR WITHIN 20%", "sampled: within 20% at 95% confidence"},
	} {
		execute(conn, "SET wayang.error_within = "+step.setting)
		var sum, mean, margin float64
		query := "SELECT SUM(n), AVG(n), margin(SUM(n)) FROM big " + step.clause
		lo.Must0(conn.QueryRowContext(t.Context(), query).Scan(&sum, &mean, &margin))
		if sum < 48_000 || sum > 72_000 || mean < 1.2 || mean > 1.8 || (margin > 0) != (step.warning != "") {
			t.Errorf("%v: the sum is %v ± %v, and the mean %v", step, sum, margin, mean)
		}
		warnings := lo.Must(ask(t.Context(), conn, "SHOW WARNINGS")).rows
		if (len(warnings) > 0) != (step.warning != "") || !strings.Contains(fmt.Sprint(warnings), step.warning) {
			t.Errorf("%v: the warnings are %v", step, warnings)
		}
	}
	if _, err := conn.ExecContext(t.Context(), "SET wayang.error_within = 'soon'"); err == nil {
		t.Error("a wrong bound was taken")
	}
}
