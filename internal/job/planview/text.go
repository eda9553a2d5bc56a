// Package planview renders a plan as text, as a Graphviz graph and as an HTML page.
package planview

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/samber/lo"

	"github.com/wayang/wayang/optimizer/explain"
)

const measuresHeading = "A run measures this first, and may then change the plan"

// Text returns the plan as wayang explain prints it.
func Text(p *explain.Plan) string {
	if p.Withheld {
		return p.Stages[0].Operators + "\nThe plan is withheld, as it may tell of what is not granted.\n"
	}
	var out strings.Builder
	writeSampling(&out, p.Sampling)
	to := destinations(p)
	for _, stage := range p.Stages {
		if len(p.Stages) == 1 {
			stage.Dataset = "" // it is the whole job, however many datasets that has
		}
		fmt.Fprintf(&out, "%s, cost %s\n", titleOf(stage), formatCost(p, stage.Estimate.Cost))
		writeIndented(&out, "  ", stage.Operators)
		writeIndented(&out, "  | ", stage.Statement)
		fmt.Fprintf(&out, "  → %s: %s\n", to[stage.ID], estimateText(stage.Estimate))
		if stage.Actual != nil {
			fmt.Fprintf(&out, "  actual: %s\n", actualText(stage.Actual))
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "Estimated cost %s\n", formatCost(p, p.Cost))
	writeSection(&out, "Runners-up", alternativeLines(p))
	writeSection(&out, "Ruled out", obstacleLines(p))
	writeSection(&out, measuresHeading, slices.Collect(strings.Lines(p.Measures)))
	return out.String()
}

func writeSection(out *strings.Builder, heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(out, "\n%s:\n", heading)
	}
	for _, line := range lines {
		writeIndented(out, "  ", line)
	}
}

func writeIndented(out *strings.Builder, indent, text string) {
	for line := range strings.Lines(text) {
		out.WriteString(indent + strings.TrimSuffix(line, "\n") + "\n")
	}
}

func titleOf(s explain.Stage) string {
	title := fmt.Sprintf("Stage %d on %s", s.ID, s.Platform)
	if s.Engine != s.Platform {
		title += " (" + s.Engine + ")"
	}
	switch {
	case len(s.Checks) > 0:
		title += " checks " + cmp.Or(s.Dataset, "rows")
	case s.Dataset != "":
		title += " for " + s.Dataset
	}
	if s.Checkpoint {
		title += ", measured first"
	}
	return title
}

func estimateText(e explain.Estimate) string {
	low, high := humanize.Commaf(e.LowRows), humanize.Commaf(e.HighRows)
	return fmt.Sprintf("%s (%s to %s), %s", Count(e.Rows, "row"), low, high, sizeOf(e.Bytes))
}

func actualText(a *explain.Actual) string {
	if a.Bytes == 0 {
		return fmt.Sprintf("%s, %s", Count(float64(a.Rows), "row"), rounded(a.Elapsed))
	}
	return fmt.Sprintf("%s, %s moved, %s", Count(float64(a.Rows), "row"), sizeOf(float64(a.Bytes)), rounded(a.Elapsed))
}

func alternativeLines(p *explain.Plan) (lines []string) {
	for _, other := range p.Alternatives {
		lines = append(lines, fmt.Sprintf("%s: cost %s, moves %s; stages on %s",
			other.Choice, formatCost(p, other.Cost), sizeOf(other.Bytes), strings.Join(other.Platforms, ", ")))
	}
	return lines
}

func obstacleLines(p *explain.Plan) (lines []string) {
	for _, o := range p.Obstacles {
		line := fmt.Sprintf("%s cannot go to %s: %s", o.Operator, o.Platform, o.Reason)
		if o.Place != "" {
			line = o.Place + ": " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// destinations says, by the id of each stage, where its rows go.
func destinations(p *explain.Plan) map[int]string {
	readers := map[int][]string{}
	for _, stage := range p.Stages {
		for _, input := range lo.Uniq(stage.Inputs) {
			readers[input] = append(readers[input], fmt.Sprintf("stage %d on %s", stage.ID, stage.Platform))
		}
	}
	all := map[int]string{}
	for _, stage := range p.Stages {
		if stage.Output {
			readers[stage.ID] = append(readers[stage.ID], "the result")
		}
		if len(stage.Checks) > 0 {
			readers[stage.ID] = append(readers[stage.ID], "what breaks "+strings.Join(stage.Checks, "; "))
		}
		all[stage.ID] = cmp.Or(stage.Target, strings.Join(readers[stage.ID], " and "), "ended early")
	}
	return all
}

func formatCost(p *explain.Plan, cost float64) string {
	switch {
	case p.Objective == "time" && cost < math.MaxInt64:
		return rounded(time.Duration(cost)).String()
	case p.Objective == "energy":
		return fmt.Sprintf("%.3g J", cost)
	default:
		return fmt.Sprintf("%.3g", cost)
	}
}

// Count returns a number of things, such as "1,200 rows".
func Count(count float64, thing string) string {
	if count = math.Round(count); count != 1 {
		thing += "s"
	}
	return humanize.Commaf(count) + " " + thing
}

func sizeOf(bytes float64) string { return humanize.Bytes(uint64(min(bytes, math.MaxInt64))) }

// rounded keeps three significant digits.
func rounded(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d.Abs()/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
