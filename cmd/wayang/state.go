package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
)

func (a *app) stateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "state",
		Short:   "Show or forget how far a pipeline's incremental loads have got",
		Example: "  wayang state show nightly.yaml\n  wayang state reset nightly.yaml",
	}
	show := a.stateAction("show", "Show how far each incremental load has got in each output", a.showState)
	reset := a.stateAction("reset", "Forget how far each load has got, so that the next run reads every row", a.resetState)
	reset.Long = reset.Short + ".\nThe outputs keep their rows. To replace those, use 'wayang run --full-refresh' instead."
	command.AddCommand(show, reset)
	return command
}

func (a *app) stateAction(name, short string, act func(context.Context, *wayang.Job) error) *cobra.Command {
	command := &cobra.Command{
		Use: name + " FILE", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: completePipelines,
	}
	set := declareSet(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		params, err := assignments("set", *set)
		if err != nil {
			return err
		}
		return a.withContext(func(wc *wayang.Context) error {
			return a.interruptible(command.Context(), func(ctx context.Context) error {
				return act(ctx, wc.Pipeline(args[0], wayang.PipelineOptions{Params: params}))
			})
		})
	}
	return command
}

func (a *app) showState(ctx context.Context, job *wayang.Job) error {
	states, err := job.State(ctx)
	if err != nil {
		return err
	}
	if len(states) == 0 {
		return a.print("The pipeline stores no state.\n")
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	lines := []string{"load\tstored with\tposition\tmoved at\n"}
	for _, s := range states {
		moved := "-"
		if !s.Moved.IsZero() {
			moved = s.Moved.Format(time.DateTime + " MST")
		}
		lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%s\n", s.Load, s.Holder, cmp.Or(s.Position, "not run yet"), moved))
	}
	_, _ = columns.Write([]byte(strings.Join(lines, ""))) // a builder takes everything
	_ = columns.Flush()
	return a.print(text.String())
}

func (a *app) resetState(ctx context.Context, job *wayang.Job) error {
	err := job.ResetState(ctx)
	if err == nil && !a.flags.quiet {
		a.say("The next run reads every row. An output with mode: append will get them a second time, " +
			"unless that run has --full-refresh.\n")
	}
	return err
}
