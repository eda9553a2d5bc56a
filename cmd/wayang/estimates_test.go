package main

import (
	"strings"
	"testing"
)

func TestErrorBounds(t *testing.T) {
	inFolder(t, map[string]string{"data/note.txt": ""})
	const query = "SELECT round(avg(n), -2) AS n FROM t"
	for _, test := range []struct {
		args           []string
		stdout, stderr string
	}{
		{[]string{"sql", "COPY (SELECT 995 + i % 10 AS n FROM generate_series(1, 50000) s (i)) TO 'data/t.parquet'"}, "", ""},
		{[]string{"sql", "--error", "5%", query}, "1000", "exact: the aggregate reads no table that has a scramble"},
		{[]string{"scramble", "create", "t"}, "", ""},
		{[]string{"sql", "-q", "--error", "5%", query}, "1000", "sampled: within 5% at 95% confidence; read "},
		{[]string{"sql", "SET error_within = '9% confidence 99%'; " + query}, "1000", "sampled: within 9% at 99%"},
		{[]string{"sql", "--error", "5%", "SET wayang.error_within TO 'off'; RESET error_within; " + query}, "1000", "within 5%"},
		{[]string{"sql", "SET error_within = 2"}, "", "write SET error_within = '2%'"},
		{[]string{"sql", "--error", "0.05", query}, "", `written as 2% or as 2% CONFIDENCE 99%, not as "0.05"`},
		{[]string{"sql", "--error", "5%", "EXPLAIN " + query}, "The answer is sampled: within 5%", ""},
	} {
		_, stdout, stderr := call(t, "", append(test.args, "--data", "data")...)
		if !strings.Contains(stdout, test.stdout) || !strings.Contains(stderr, test.stderr) {
			t.Errorf("%q:\n%s\n%s", test.args, stdout, stderr)
		}
	}
	_, _, stderr := call(t, "", "sql", "--data", "data", "--error", "5%", "SET error_within = 'off'; "+query)
	if stderr != "" {
		t.Error(stderr)
	}
}

func TestEstimatesAreDrawnOverEachOther(t *testing.T) {
	var drawn strings.Builder
	s := (&app{stderr: &drawn}).newScreen()
	s.drawEstimates(fitted("a very long line\nb\nc\n", 8, 2))
	s.drawEstimates([]string{"d"})
	s.clear()
	if want := "a very…\nb\n\r\x1b[2A\x1b[Jd\n\r\x1b[1A\x1b[J"; drawn.String() != want {
		t.Errorf("got %q, want %q", drawn.String(), want)
	}
}
