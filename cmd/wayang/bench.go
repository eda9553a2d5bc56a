package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang/cmd/wayang/internal/bench"
)

// benchFlags is what wayang bench takes beyond the common flags.
type benchFlags struct {
	options               bench.Options
	match, baseline, save string
	queries               string
	seed                  uint64
	maxRegression         percentage
	scale                 float64
	format                *choice
}

func (a *app) benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bench SUITE",
		Short: "Check and time a suite of jobs",
		Long:  "Check the answers of a suite's jobs, then time them, beside DuckDB and psql where those are installed.\n\nSuites:\n",
		Example: `  wayang bench tpch --data sf1 --run 'q0[156]'
  wayang bench placement --data sf1 --platform pg=postgres://localhost/tpch
  wayang bench jobs/ --baseline main.json --max-regression 10%`,
		Args: cobra.ExactArgs(1),
	}
	for _, suite := range bench.Suites() {
		command.Long += fmt.Sprintf("  %-10s %s\n", suite.Name, suite.About)
		command.ValidArgs = append(command.ValidArgs, suite.Name)
	}
	command.Long += fmt.Sprintf("  %-10s each .sql and .yaml file in a folder", "FOLDER")
	f, flags := &benchFlags{maxRegression: 0.1}, command.Flags()
	flags.StringVar(&f.match, "run", "", "run only the cases whose names match `REGEXP`")
	flags.IntVar(&f.options.Repeats, "repeats", 0, "time each job `N` times; 0 only checks answers (by default the suite chooses)")
	flags.Float64Var(&f.options.Cutoff, "cutoff", 2, "stop a forced placement after `N` times the chosen plan's time; 0 never does")
	flags.Float64Var(&f.scale, "scale", 1, "multiply by `N` the size of the data that a suite makes for itself")
	flags.StringVar(&f.queries, "queries", "", "read the queries of the tpcds suite from `DIR`")
	flags.Uint64Var(&f.seed, "seed", 1, "draw the queries of the fresh suite from seed `N` on")
	flags.StringVar(&f.options.Answers, "answers", "", "check against the published answers in `DIR`")
	flags.StringVar(&f.save, "save", "", "also write the report as JSON to `FILE`")
	flags.StringVar(&f.baseline, "baseline", "", "check answers and times against the JSON report in `FILE`")
	flags.Var(&f.maxRegression, "max-regression", "the slowdown against --baseline that is allowed")
	f.format = declareFormat(command, "how the report prints", "table", "json", "benchstat")
	command.RunE = func(command *cobra.Command, args []string) error {
		suite, err := bench.Find(args[0])
		if err == nil {
			err = f.settle(command, suite)
		}
		if err != nil {
			return err
		}
		return a.withBenchEnv(command.Context(), func(ctx context.Context, env bench.Env) error { return a.bench(ctx, suite, env, f) })
	}
	command.AddCommand(&cobra.Command{
		Use:     "load",
		Short:   "Load TPC-H files into PostgreSQL or MySQL, and index them",
		Example: "  wayang bench load --data sf1 --platform pg=postgres://localhost/tpch",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withBenchEnv(command.Context(), bench.LoadTPCH)
		},
	})
	return command
}

// settle checks the flags and fills in their defaults.
func (f *benchFlags) settle(command *cobra.Command, suite bench.Suite) (err error) {
	if !command.Flags().Changed("repeats") {
		f.options.Repeats = suite.Repeats
	}
	switch {
	case command.Flags().Changed("max-regression") && f.baseline == "":
		return errors.New("--max-regression needs --baseline")
	case f.options.Repeats < 0 || !(f.options.Cutoff >= 0):
		return errors.New("--repeats and --cutoff cannot be negative")
	case !(f.scale > 0):
		return errors.New("--scale must be above 0")
	}
	f.options.Match, err = regexp.Compile(f.match)
	return err
}

func (a *app) withBenchEnv(ctx context.Context, use func(context.Context, bench.Env) error) error {
	if _, err := assignments("platform", a.flags.platforms); err != nil {
		return err
	}
	env := bench.Env{Data: a.flags.data, Scrambles: a.flags.scrambles}
	for _, platform := range a.flags.platforms {
		name, url, _ := strings.Cut(platform, "=")
		env.Platforms = append(env.Platforms, bench.Platform{Name: name, URL: url})
	}
	env.Flags = []string{"--on=" + a.flags.on, "--config=" + a.flags.config, "--costs=" + a.flags.costs}
	if a.flags.memory > 0 {
		env.Memory = int64(a.flags.memory)
		env.Flags = append(env.Flags, fmt.Sprintf("--memory=%d", env.Memory))
	}
	// A peer that is not installed is left out.
	env.DuckDB, _ = exec.LookPath("duckdb")
	env.Python, _ = exec.LookPath("python3")
	env.Psql, _ = exec.LookPath("psql")
	var err error
	if env.Executable, err = os.Executable(); err == nil {
		err = a.interruptible(ctx, func(ctx context.Context) error { return use(ctx, env) })
	}
	if err != nil {
		return jobError{err}
	}
	return nil
}

func (a *app) bench(ctx context.Context, suite bench.Suite, env bench.Env, f *benchFlags) (err error) {
	if f.baseline != "" {
		if f.options.Baseline, err = bench.ReadReport(f.baseline); err != nil {
			return err
		}
	}
	if !a.flags.quiet {
		f.options.Progress = func(result bench.Result) { a.say("%s\n", result) }
	}
	env.Scale, env.Queries, env.Seed = f.scale, f.queries, f.seed
	report, err := bench.Run(ctx, suite, env, f.options)
	if err != nil {
		return err
	}
	err = errors.Join(a.print(report.Format(f.format.value)), report.Failures())
	if f.save != "" {
		err = errors.Join(err, os.WriteFile(f.save, []byte(report.Format("json")), 0o666))
	}
	if f.baseline != "" {
		err = errors.Join(err, report.Regressions(f.options.Baseline, float64(f.maxRegression)))
	}
	return err
}

// percentage is a fraction, written as 10%.
type percentage float64

func (p *percentage) String() string { return fmt.Sprintf("%g%%", 100*float64(*p)) }
func (p *percentage) Type() string   { return "percentage" }

func (p *percentage) Set(text string) error {
	number, found := strings.CutSuffix(text, "%")
	value, err := strconv.ParseFloat(number, 64)
	if !found || err != nil || !(value >= 0) {
		return fmt.Errorf("%q is not a percentage such as 10%%", text)
	}
	*p = percentage(value / 100)
	return nil
}
