package bench

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"
)

func answerIn(t *testing.T, rows string) Answer {
	t.Helper()
	answer, err := ParseCSV(strings.NewReader("header\n" + rows))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestAnswersAgree(t *testing.T) {
	for _, c := range []struct {
		got, want     string
		rounded, same bool
	}{
		{"a,1\nb,2", "b,2\na   ,1", false, true},
		{"a,1\nb,2", "a,2\nb,1", false, false},
		{"a\na\nb", "a\nb\nb", false, false},
		{"a", "a\na", false, false},
		{"3.00", "3", false, true},
		{"0.30000000000000004", "0.3", false, true},
		{"0.3000001", "0.3", false, false},
		{"56586554400.73", "56586554400.74", false, false},
		{"9007199254740993", "9007199254740992", false, false},
		{"x,", "x,0", false, false},
		{"NaN", "1", false, false},
		{"25.522005853", "25.52", true, true},
		{"25.54", "25.52", true, false},
		{"1000000001", "1000000000", true, false},
	} {
		want := answerIn(t, c.want)
		want.Rounded = c.rounded
		if err := answerIn(t, c.got).Check(want); (err == nil) != c.same {
			t.Errorf("%q against %q: %v", c.got, c.want, err)
		}
	}
}

func TestDigestIgnoresOnlyOrderAndFloatError(t *testing.T) {
	digest := func(rows string) string { return answerIn(t, rows).Digest() }
	want := digest("a,1234567.8949999998\nb,3")
	if digest("b,3.0000000000000004\na,1234567.8950000002") != want || digest("a,3\nb,1234567.8949999998") == want {
		t.Error("the digest does not follow the answer")
	}
}

// taking is a contender whose runs report the given milliseconds in turn.
func taking(t *testing.T, name, rows string, milliseconds ...int) Contender {
	runs := 0
	return Contender{Name: name, Run: func(context.Context) (Sample, Output, error) {
		runs++
		wall := time.Duration(milliseconds[runs%len(milliseconds)]) * time.Millisecond
		return Sample{Wall: wall}, func() (Answer, error) { return answerIn(t, rows), nil }, nil
	}}
}

func reportOf(t *testing.T, contenders ...Contender) *Report {
	t.Helper()
	suite := Suite{Name: "s", Verdict: placementVerdict, Cases: func(context.Context, *Env) ([]Case, error) {
		return []Case{{Name: "group/c", Contenders: contenders}}, nil
	}}
	report, err := Run(t.Context(), suite, Env{}, Options{Match: regexp.MustCompile(""), Repeats: 3, Cutoff: 0.001})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestReport(t *testing.T) {
	endless := Contender{Name: "endless", Role: Rival, Run: func(ctx context.Context) (Sample, Output, error) {
		<-ctx.Done()
		return Sample{}, nil, ctx.Err()
	}}
	report := reportOf(t, taking(t, "own", "1", 900, 1000, 1100), taking(t, "peer", "1", 500), endless, taking(t, "seen", "1", 1).As(Witness))
	for format, wants := range map[string][]string{
		"table":     {"1.000 s ±10%", "0.500 s ±0% (2.00×)", "> 0.201 s", "peer, seen", "geometric mean 2.00×", "0 of 1 cases"},
		"benchstat": {"BenchmarkSuite/s/group/c/by=peer-", " 1 500000000 ns/op"},
		"json":      {`"version": 1`, `"wall_ns": 1100000000`},
	} {
		if text := report.Format(format); !lo.EveryBy(wants, func(want string) bool { return strings.Contains(text, want) }) {
			t.Errorf("want %q in:\n%s", wants, text)
		}
	}
}

func TestWrongAnswerIsNotTimed(t *testing.T) {
	report := reportOf(t, taking(t, "own", "1", 1), taking(t, "peer", "2", 1))
	if report.Failures() == nil || len(report.Results[0].Timings) > 0 {
		t.Errorf("the result is %+v", report.Results)
	}
}

func TestRegressions(t *testing.T) {
	baseline := reportOf(t, taking(t, "own", "1", 950, 1000, 1050))
	for _, c := range []struct {
		milliseconds []int
		regressed    bool
	}{
		{[]int{1080, 1080, 1080}, false}, // within what is allowed
		{[]int{1000, 1300, 1400}, false}, // within the noise
		{[]int{1150, 1200, 1250}, true},
	} {
		if err := reportOf(t, taking(t, "own", "1", c.milliseconds...)).Regressions(baseline, 0.1); (err != nil) != c.regressed {
			t.Errorf("%v: %v", c.milliseconds, err)
		}
	}
}

func TestAnswerWithinABound(t *testing.T) {
	exact := Answer{Rows: [][]string{{"1995", "100"}, {"1996", "200"}}}
	for estimates, isRight := range map[string]bool{
		"1996,209\n1995,96": true, "1995,106\n1996,200": false, "1995,200\n1996,100": false, "1995,100": false,
	} {
		answer, err := ParseCSV(strings.NewReader("year,sum\n" + estimates))
		answer.Bound = 0.05
		if err != nil || (answer.Check(exact) == nil) != isRight {
			t.Errorf("%q gives %v and %v", estimates, err, answer.Check(exact))
		}
	}
}
