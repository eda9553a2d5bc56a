package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wayang/wayang"
)

func (a *app) testCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test FILE...",
		Short: "Run pipelines on the fixtures of their tests, and compare the rows",
		Long: "Run the tests of pipelines, which are under the key tests in each file, or in NAME.test.yaml beside it.\n" +
			"A test reads only its fixtures. It connects to no platform, and changes no output and no state.",
		Example:           "  wayang test nightly.yaml",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completePipelines,
		RunE: func(command *cobra.Command, files []string) error {
			return a.withContext(func(wc *wayang.Context) error {
				return a.interruptible(command.Context(), func(ctx context.Context) error { return a.test(ctx, wc, files) })
			})
		},
	}
}

func (a *app) test(ctx context.Context, wc *wayang.Context, files []string) error {
	var mistakes []error
	passed, failed := 0, 0
	for _, file := range files {
		if strings.Contains(file, ".test.") && slices.Contains(files, strings.Replace(file, ".test.", ".", 1)) {
			continue // a glob has matched both a pipeline and its tests
		}
		results, err := wc.TestPipeline(ctx, file)
		mistakes = append(mistakes, err)
		for _, result := range results {
			if result.Err != nil {
				failed++
				a.say("FAIL  %s: %s\n%s", file, result.Name, a.render(result.Err))
				continue
			}
			passed++
			a.inform("ok    " + file + ": " + result.Name)
		}
	}
	if failed > 0 {
		mistakes = append(mistakes, fmt.Errorf("%d passed, %d failed", passed, failed))
	} else if passed > 0 {
		a.inform(fmt.Sprintf("%d passed", passed))
	}
	return errors.Join(mistakes...)
}
