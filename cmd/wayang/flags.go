package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
)

// commonFlags is what every command that plans a job takes.
type commonFlags struct {
	data, platforms []string
	on, config      string
	memory          size
	costs, history  string
	spillDir        string
	scrambles       string
	timeout         time.Duration
	quiet           bool
	resident        []string
	objective       objective
	errorBound      errorBound
	noReoptimize    bool
	retries         *int
}

func (f *commonFlags) declare(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringArrayVar(&f.data, "data", nil, "make a file, or each file or folder in the folder `PATH`, a table of fs")
	flags.StringArrayVar(&f.platforms, "platform", nil, "register a platform as `NAME=URL`; repeatable")
	flags.StringVar(&f.on, "on", "", "run on platform `NAME` all that it can run exactly, whatever the cost")
	flags.StringVar(&f.config, "config", "", "read settings, tables, views and costs from a YAML `FILE`")
	flags.StringVar(&f.costs, "costs", "", "read cost rates from a `FILE` that wayang calibrate wrote")
	flags.StringVar(&f.history, "history", "", "learn rows and times from the log of past runs in `FILE`, and add to it")
	flags.Var(&f.memory, "memory", "the go platform's memory budget, a `SIZE` such as 2GB (default 60% of all memory)")
	flags.StringVar(&f.spillDir, "spill-dir", "", "keep rows that do not fit in memory in `DIR` (default the temporary folder)")
	flags.StringVar(&f.scrambles, "scrambles", "",
		"keep scrambles in `PLACE`: a folder, a store's URL or platform.schema (default beside each table)")
	flags.StringArrayVar(&f.resident, "resident", nil, "let only aggregates leave the platform or table `NAME`; repeatable")
	flags.Var(&f.objective, "objective", "what the optimizer minimizes, with the prices in the configuration (default time)")
	flags.Var(&f.errorBound, "error", "let aggregates be estimated within a `BOUND` such as 2% or '2% confidence 99%'")
	flags.BoolVar(&f.noReoptimize, "no-reoptimize", false, "keep the first plan, however unsure its estimates are")
	flags.DurationVar(&f.timeout, "timeout", 0, "cancel a job that takes longer than this, such as 30m")
	flags.Func("retries", "start a job again up to `N` times after a transient fault (default 3 for a pipeline)", f.setRetries)
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress and no summary")
	// These fail only for a flag that does not exist.
	_ = root.MarkPersistentFlagDirname("spill-dir")
	_ = root.MarkPersistentFlagFilename("config", "yaml", "yml")
}

func (f *commonFlags) setRetries(text string) error {
	count, err := strconv.Atoi(text)
	if err != nil || count < 0 {
		return errors.New("expected a number that is not negative")
	}
	f.retries = &count
	return nil
}

// choice is a flag that takes one of some words, by default the first.
type choice struct {
	value   string
	allowed []string
}

func declareFormat(command *cobra.Command, usage string, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	command.Flags().Var(c, "format", usage)
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func declareRowFormat(command *cobra.Command) *choice {
	command.Flags().Bool("escape-formulas", false, "for CSV, =false prints raw text and =true guards all that starts "+
		"with = + - or @; by default only what a spreadsheet would run is guarded")
	return declareFormat(command, "how rows print", "table", "csv", "json", "jsonl")
}

// csvOptions returns what the flags of [declareRowFormat] say about CSV.
func csvOptions(command *cobra.Command) wayang.WriteOptions {
	escape, _ := command.Flags().GetBool("escape-formulas") // fails only for a flag that is not declared
	return wayang.WriteOptions{EscapeFormulas: escape, RawFormulas: !escape && command.Flags().Changed("escape-formulas")}
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("it must be one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

func declareSet(command *cobra.Command) *[]string {
	return command.Flags().StringArray("set", nil, "give a parameter its value as `NAME=VALUE`; repeatable")
}

// assignments reads the values of a repeated NAME=VALUE flag. A message never repeats one, which may be a secret.
func assignments(flag string, values []string) (map[string]string, error) {
	assigned := map[string]string{}
	for _, assignment := range values {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || name == "" || strings.ContainsAny(name, ":/@") {
			return nil, fmt.Errorf("--%s needs a name, an equals sign and a value", flag)
		}
		if _, repeated := assigned[name]; repeated {
			return nil, fmt.Errorf("--%s gives %s twice", flag, name)
		}
		assigned[name] = value
	}
	return assigned, nil
}

// size is a number of bytes, written with a unit.
type size int64

func (s *size) String() string { return "" }
func (s *size) Type() string   { return "size" }

func (s *size) UnmarshalText(text []byte) error { return s.Set(string(text)) }

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return fmt.Errorf("%q is not a size such as 512MB or 2GiB", text)
	}
	*s = size(bytes)
	return nil
}

// withContext calls use with a context that is set up as the configuration and then the flags say.
func (a *app) withContext(use func(*wayang.Context) error) error {
	urls, err := assignments("platform", a.flags.platforms)
	if err != nil {
		return err
	}
	if a.flags.timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	config, err := loadConfig(a.flags.config)
	if err != nil {
		return jobError{err}
	}
	config.locateScrambles(urls)
	measured, err := loadCosts(a.flags.costs)
	if err != nil {
		return jobError{err}
	}
	model, err := config.model(a.flags.objective)
	if err != nil {
		return jobError{err}
	}
	wc := wayang.New(slices.Concat(plugins(), config.options(), measured.options(), a.flags.options())...).
		With(wayang.WithWarnings(a.warn), wayang.WithReports(a.inform), wayang.WithCostModel(model)).
		With(wayang.WithSampling(a.announce))
	limitHeap(wc.MemoryBudget())
	prepareHeap(wc.MemoryBudget())
	err = addData(wc, a.flags.data)
	for _, name := range slices.Sorted(maps.Keys(urls)) {
		delete(config.Platforms, name)
		err = errors.Join(err, wc.Connect(name, urls[name]))
	}
	if err = errors.Join(err, config.register(wc)); err == nil {
		err = use(wc)
	}
	if err = errors.Join(err, wc.Close()); err != nil {
		return jobError{err}
	}
	return nil
}

func (f *commonFlags) options() (options []wayang.Option) {
	if f.on != "" {
		options = append(options, wayang.WithPlacement(f.on))
	}
	if f.noReoptimize {
		options = append(options, wayang.WithoutReoptimization())
	}
	options = append(options, wayang.WithResident(f.resident...))
	if f.memory > 0 {
		options = append(options, wayang.WithMemory(int64(f.memory)))
	}
	if f.retries != nil {
		options = append(options, wayang.WithRetries(*f.retries))
	}
	if f.history != "" {
		options = append(options, wayang.WithHistory(f.history))
	}
	options = append(options, f.errorBound.option())
	if f.scrambles != "" {
		options = append(options, wayang.WithScrambles(f.scrambles))
	}
	if f.spillDir != "" {
		options = append(options, wayang.WithSpillDir(f.spillDir))
	}
	return options
}

// limitHeap has the garbage collector keep the process close to the budget, unless GOMEMLIMIT has set a limit. The
// margin is for what the budget does not count: batches in flight, the buffers of files, and garbage. It leaves
// room for the program's code within the documented bound on the process, 1.3 times the budget plus 100 MB.
func limitHeap(budget int64) {
	const margin, marginShare = 40 << 20, 5
	if os.Getenv("GOMEMLIMIT") == "" && budget < math.MaxInt64/2 {
		debug.SetMemoryLimit(budget + budget/marginShare + margin)
	}
}

func (a *app) warn(message string) { a.say("%swarning: %s\n", a.clearLine(), message) }

func (a *app) inform(message string) {
	if !a.flags.quiet {
		a.say("%s%s\n", a.clearLine(), message)
	}
}

// stopSignals returns those that cancel work. A lost terminal does too, except under nohup.
func stopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}

// interruptible runs a job until it ends, times out or is interrupted. A second interrupt ends the process at once.
func (a *app) interruptible(ctx context.Context, job func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, stopSignals()...)
	defer stop()
	context.AfterFunc(ctx, stop)
	if timeout := a.flags.timeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took longer than --timeout %s", timeout))
		defer cancel()
	}
	err := job(ctx)
	if cause := context.Cause(ctx); cause != nil && (errors.Is(err, cause) || errors.Is(err, ctx.Err())) {
		return fmt.Errorf("the job was cancelled: %w", cause)
	}
	return err
}
