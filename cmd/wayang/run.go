package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
	"github.com/wayang/wayang/compiler/yaml"
)

func completePipelines(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

func (a *app) runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run a YAML pipeline",
		Long:  "Run a YAML pipeline. Its files and tables change only after all of it has succeeded.",
		Example: `  wayang run pipelines/quickstart.yaml
  wayang run nightly.yaml --set since=2026-06-01 --timeout 30m --report report.json
  wayang run nightly.yaml --backfill day=2026-01-01..yesterday`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completePipelines,
	}
	set, format, days := declareSet(command), declareRowFormat(command), declareBackfill(command)
	only := command.Flags().StringSlice("only", nil, "write only the outputs of the datasets `NAME,...`")
	reportFile := command.Flags().String("report", "", "write what the run did to `FILE` as JSON, even if it fails")
	refresh := command.Flags().Bool("full-refresh", false, "start each incremental load again, and replace its outputs' rows")
	command.MarkFlagsMutuallyExclusive("full-refresh", "backfill")
	command.RunE = func(command *cobra.Command, args []string) error {
		return a.reported(command.Context(), *reportFile, args[0], func() (*wayang.Report, error) {
			params, err := assignments("set", *set)
			if err := errors.Join(err, days.check(params)); err != nil {
				return nil, err
			}
			options := wayang.PipelineOptions{Params: params, Only: *only, Format: format.value, CSV: csvOptions(command)}
			return a.run(command.Context(), pipelineRun{args[0], options, *days, *reportFile != "", *refresh})
		})
	}
	return command
}

// pipelineRun is what wayang run is asked to do.
type pipelineRun struct {
	file     string
	options  wayang.PipelineOptions
	backfill backfill
	reports  bool
	refresh  bool
}

// run may return no report, unless one is asked for and the job has started.
func (a *app) run(ctx context.Context, run pipelineRun) (report *wayang.Report, err error) {
	err = a.withContext(func(wc *wayang.Context) error {
		return a.interruptible(ctx, func(ctx context.Context) (err error) {
			screen := a.newScreen()
			defer screen.clear()
			wc, run.options.Output = wc.With(screen.options()...), screen
			if run.refresh {
				wc = wc.With(wayang.WithFullRefresh())
			}
			var plan *wayang.Plan
			switch {
			case run.backfill.param != "":
				report, err = a.runBackfill(ctx, wc, run.backfill, run.file, run.options)
			case run.reports:
				report, err = wc.Pipeline(run.file, run.options).RunWithReport(ctx)
				plan = (*wayang.Plan)(report.Plan)
			default:
				plan, err = wc.Pipeline(run.file, run.options).RunWithPlan(ctx)
			}
			if err == nil && plan != nil {
				screen.summarize(plan)
			}
			return err
		})
	})
	return report, err
}

func (a *app) validateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate FILE...",
		Short: "Report every mistake in pipelines, without running them",
		Long: "Report every mistake in pipelines, without running them. Columns and types are checked against the\n" +
			"files and tables that each pipeline reads, so those must be reachable.",
		Example:           "  wayang validate pipelines/*.yaml",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completePipelines,
	}
	set := declareSet(command)
	command.RunE = func(command *cobra.Command, files []string) error {
		params, err := assignments("set", *set)
		if err != nil {
			return err
		}
		return a.withContext(func(wc *wayang.Context) error {
			return a.interruptible(command.Context(), func(ctx context.Context) error {
				var mistakes []error
				for _, file := range files {
					if _, err := wc.Pipeline(file, wayang.PipelineOptions{Params: params}).Explain(ctx); err != nil {
						mistakes = append(mistakes, err)
					} else if !a.flags.quiet {
						a.say("%s: valid\n", file)
					}
				}
				return errors.Join(mistakes...)
			})
		})
	}
	return command
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of pipelines, for editors",
		Example: "  wayang schema > pipeline.schema.json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.print(string(yaml.Schema())) },
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.print("wayang version " + version() + "\n") },
	}
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (a *app) print(text string) error {
	if _, err := fmt.Fprint(a.stdout, text); err != nil {
		return jobError{err}
	}
	return nil
}
