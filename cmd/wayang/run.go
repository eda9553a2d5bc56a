package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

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
  wayang run nightly.yaml --set since=2026-06-01 --timeout 30m`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completePipelines,
	}
	set, format := declareSet(command), declareRowFormat(command)
	only := command.Flags().StringSlice("only", nil, "write only the outputs of the datasets `NAME,...`")
	command.RunE = func(command *cobra.Command, args []string) error {
		params, err := assignments("set", *set)
		if err != nil {
			return err
		}
		return a.withContext(func(wc *wayang.Context) error {
			return a.interruptible(command.Context(), func(ctx context.Context) error {
				start, screen := time.Now(), a.newScreen()
				options := wayang.PipelineOptions{
					Params: params, Only: *only, Output: screen, Format: format.value, CSV: csvOptions(command),
				}
				plan, err := wc.With(screen.options()...).Pipeline(args[0], options).RunWithPlan(ctx)
				if screen.clear(); err == nil && !a.flags.quiet {
					a.summarize(plan, time.Since(start))
				}
				return err
			})
		})
	}
	return command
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
