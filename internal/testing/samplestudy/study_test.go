package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBoundsHold(t *testing.T) {
	const trials = 20
	for _, set := range dataSets {
		results, err := set.study(t.Context(), t.TempDir(), trials)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			t.Log(set.name, r.name, r.figures())
			if err := r.check(set.name); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestPlotHasEveryMeasurement(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plot.svg")
	if err := drawPlot(t.Context(), t.TempDir(), 20_000, path); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(path)
	if points := strings.Count(string(svg), "<circle"); err != nil || points != 2*len(plottedBounds) {
		t.Errorf("the plot has %d points: %v", points, err)
	}
}
