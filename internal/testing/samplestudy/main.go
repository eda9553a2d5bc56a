// Samplestudy measures how often sampled answers keep their error bounds, and how their error falls with time. It uses
// only the public API. docs/sampling.md describes the results.
//
//	go run ./internal/testing/samplestudy -trials 1000
//	go run ./internal/testing/samplestudy -plot docs/sampling.svg
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
)

func main() {
	trials := flag.Int("trials", 1000, "the scrambles to make of each data set")
	only := flag.String("run", "", "run only the data sets whose names contain this")
	plot := flag.String("plot", "", "in place of the study, draw error against time in this SVG `file`")
	rows := flag.Int("rows", 20_000_000, "the rows of the table for the plot")
	flag.Parse()
	dir, err := os.MkdirTemp("", "samplestudy")
	if err == nil && *plot != "" {
		err = drawPlot(context.Background(), dir, *rows, *plot)
	} else if err == nil {
		err = printStudy(context.Background(), dir, *only, *trials)
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func printStudy(ctx context.Context, dir, only string, trials int) error {
	fmt.Println("| Data | Query | Bound held | Sampled | Margins held | Rows read | Worst error |")
	fmt.Println("|---|---|---|---|---|---|---|")
	var broken error
	for _, set := range dataSets {
		if !strings.Contains(set.name, only) {
			continue
		}
		results, err := set.study(ctx, dir, trials)
		if err != nil {
			return err
		}
		for _, r := range results {
			fmt.Printf("| %s | %s | %s |\n", set.name, r.name, strings.Join(r.figures(), " | "))
			broken = errors.Join(broken, r.check(set.name))
		}
	}
	return broken
}
