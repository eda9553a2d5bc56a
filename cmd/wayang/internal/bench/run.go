package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

// Options says which cases to run, and how.
type Options struct {
	Match    *regexp.Regexp // of the names of the cases to run
	Repeats  int            // timed runs of each contender, after the one that is checked
	Cutoff   float64        // how many times longer than the subject a rival may take; zero for no limit
	Answers  string         // a folder with the published answer of a case a/b/c in c.txt; may be empty
	Baseline *Report        // an earlier run, whose answers must hold; may be nil
	Progress func(Result)   // told of each case as it ends; may be nil
}

// Run checks and times a suite. A case that fails is part of the report, and does not stop the others.
func Run(ctx context.Context, suite Suite, env Env, options Options) (report *Report, err error) {
	if env.Scratch, err = os.MkdirTemp("", "wayang-bench-"); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(env.Scratch)) }()
	if err := env.findModule(ctx); err != nil {
		return nil, err
	}
	cases, err := suite.Cases(ctx, &env)
	if env.cleanUp != nil {
		defer func() { err = errors.Join(err, env.cleanUp(context.WithoutCancel(ctx))) }()
	}
	if err != nil {
		return nil, err
	}
	if cases, err = options.choose(cases); err != nil {
		return nil, err
	}
	report = newReport(ctx, suite, &env)
	for _, c := range cases {
		result := options.run(ctx, c)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if report.Results = append(report.Results, result); options.Progress != nil {
			options.Progress(result)
		}
	}
	if timed := report.timed(); suite.Verdict != nil && len(timed) > 0 {
		report.Verdict = suite.Verdict(timed)
	}
	return report, nil
}

// choose returns the cases that match, with their published answers.
func (o Options) choose(all []Case) ([]Case, error) {
	cases := slices.DeleteFunc(slices.Clone(all), func(c Case) bool { return !o.Match.MatchString(c.Name) })
	if len(cases) == 0 {
		return nil, fmt.Errorf("no case matches %q; the first of the %d is %s", o.Match, len(all), all[0].Name)
	}
	if o.Answers == "" {
		return cases, nil
	}
	found := false
	for i, c := range cases {
		answer, err := readPublished(filepath.Join(o.Answers, path.Base(c.Name)+".txt"))
		if err == nil {
			cases[i].Want, found = &answer, true
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if !found {
		return nil, fmt.Errorf("%s has no answer, such as %s.txt, to any of the cases", o.Answers, path.Base(cases[0].Name))
	}
	return cases, nil
}

func (o Options) run(ctx context.Context, c Case) Result {
	result := Result{Name: c.Name, Text: c.Text}
	timed, err := o.check(ctx, c, &result)
	// The contenders take turns, so that a change in the machine's load falls on all of them.
	for i := 0; i < o.Repeats*len(timed) && err == nil; i++ {
		contender := timed[i%len(timed)]
		var sample Sample
		if sample, _, err = measure(ctx, contender); err == nil {
			timing := result.timing(contender.Name)
			timing.Samples = append(timing.Samples, sample)
		}
	}
	if err != nil {
		result.Error, result.Timings = err.Error(), nil
	}
	return result
}

// check runs each contender once, which also warms the caches. It returns those that are left to time.
func (o Options) check(ctx context.Context, c Case, result *Result) (timed []Contender, err error) {
	const grace = 200 * time.Millisecond // so that a short job's jitter cuts nothing off
	subject := c.Contenders[0]
	sample, answer, err := answerOf(ctx, subject, 0)
	if err == nil {
		err = o.checkRecords(c, answer, result)
	}
	if err != nil {
		return nil, err
	}
	timed, result.Timings = []Contender{subject}, []Timing{{Name: subject.Name}}
	for _, contender := range c.Contenders[1:] {
		var limit time.Duration
		if contender.Role == Rival && o.Cutoff > 0 {
			limit = time.Duration(o.Cutoff*float64(sample.Wall)) + grace
		}
		_, other, err := answerOf(ctx, contender, limit)
		if errors.Is(err, errCutOff) {
			result.Timings = append(result.Timings, Timing{Name: contender.Name, CutOff: limit})
			continue
		}
		if err != nil {
			return nil, err
		}
		if err := answer.Check(other); err != nil {
			return nil, fmt.Errorf("the answers of %s and %s differ: %w", subject.Name, contender.Name, err)
		}
		if result.Checked = append(result.Checked, contender.Name); contender.Role != Witness {
			timed = append(timed, contender)
			result.Timings = append(result.Timings, Timing{Name: contender.Name, Offset: contender.Offset})
		}
	}
	return timed, nil
}

// checkRecords compares the subject's answer with those that are on record.
func (o Options) checkRecords(c Case, answer Answer, result *Result) error {
	result.Digest = answer.Digest()
	if c.Want != nil {
		if err := answer.Check(*c.Want); err != nil {
			return fmt.Errorf("the answer differs from the known one: %w", err)
		}
		result.Checked = append(result.Checked, "known answer")
	}
	if saved, found := o.Baseline.result(c.Name); found {
		if saved.Digest != result.Digest {
			return errors.New("the answer differs from that of the baseline")
		}
		result.Checked = append(result.Checked, "baseline")
	}
	return nil
}

var errCutOff = errors.New("cut off")

func answerOf(ctx context.Context, c Contender, limit time.Duration) (Sample, Answer, error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errCutOff)
		defer cancel()
	}
	sample, output, err := measure(ctx, c)
	if err != nil {
		return sample, Answer{}, cmp.Or(context.Cause(ctx), err)
	}
	answer, err := output()
	return sample, answer, err
}

func measure(ctx context.Context, c Contender) (Sample, Output, error) {
	start := time.Now()
	sample, output, err := c.Run(ctx)
	if err != nil {
		return sample, nil, fmt.Errorf("%s failed: %w", c.Name, err)
	}
	sample.Wall = cmp.Or(sample.Wall, time.Since(start))
	return sample, output, nil
}
