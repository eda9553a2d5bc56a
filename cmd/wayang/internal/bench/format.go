package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/samber/lo"
)

// Format returns the report as a "table", as "json", or as what "benchstat" reads.
func (r *Report) Format(format string) string {
	switch format {
	case "json":
		text, _ := json.MarshalIndent(r, "", "  ") // it has only texts and integers
		return string(text) + "\n"
	case "benchstat":
		return r.benchstat()
	default:
		return r.table()
	}
}

func (r *Report) benchstat() string {
	var out strings.Builder
	fmt.Fprintf(&out, "goos: %s\ngoarch: %s\ncpu: %s\n", r.Machine.OS, r.Machine.Arch, r.Machine.CPU)
	for _, result := range r.Results {
		for _, timing := range result.Timings {
			name := fmt.Sprintf("BenchmarkSuite/%s/%s/by=%s", r.Suite, result.Name, timing.Name)
			for _, s := range timing.Samples {
				fmt.Fprintf(&out, "%s-%d 1 %d ns/op %d cpu-ns/op %d peak-B/op\n",
					strings.Join(strings.Fields(name), "_"), r.Machine.Cores, s.Wall, s.CPU, s.PeakBytes)
			}
		}
	}
	return out.String()
}

func (r *Report) table() string {
	var out strings.Builder
	m := r.Machine
	fmt.Fprintf(&out, "%s on %s/%s, %d cores", r.Suite, m.OS, m.Arch, m.Cores)
	if m.CPU != "" {
		fmt.Fprintf(&out, " (%s), %s", m.CPU, humanize.IBytes(m.MemoryBytes))
	}
	fmt.Fprintf(&out, "\n%s\n", strings.Join(r.Programs, "\n"))
	for _, group := range lo.PartitionBy(r.Results, func(result Result) string { return path.Dir(result.Name) }) {
		out.WriteString("\n")
		writeGroup(&out, group)
	}
	if len(r.Verdict) > 0 {
		fmt.Fprintf(&out, "\n%s\n", strings.Join(r.Verdict, "\n"))
	}
	return out.String()
}

// writeGroup writes a line for each case, and a column for each contender.
func writeGroup(out *strings.Builder, results []Result) {
	timed := lo.Filter(results, func(r Result, _ int) bool { return r.isTimed() })
	names := lo.Uniq(lo.FlatMap(timed, func(r Result, _ int) []string {
		return lo.Map(r.Timings, func(t Timing, _ int) string { return t.Name })
	}))
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	line := func(name string, cells []string, last string) {
		_, _ = fmt.Fprintln(table, strings.Join(slices.Concat([]string{name}, cells, []string{last}), "\t"))
	}
	var header []string
	if len(names) > 0 {
		header = slices.Insert(slices.Clone(names), 1, "cpu", "peak")
	}
	line("case", header, "checked against")
	for _, result := range results {
		cells := make([]string, len(header))
		if result.isTimed() {
			cells = result.cells(names[1:])
		}
		line(result.Name, cells, result.status())
	}
	_ = table.Flush() // a strings.Builder never fails
	for _, name := range lo.Drop(names, 1) {
		out.WriteString(comparison(timed, name))
	}
}

func (r *Result) cells(others []string) []string {
	subject := r.Timings[0]
	cpu := median(lo.Map(subject.Samples, func(s Sample, _ int) time.Duration { return s.CPU }))
	peak := slices.Max(lo.Map(subject.Samples, func(s Sample, _ int) int64 { return s.PeakBytes }))
	cells := []string{subject.String(), seconds(cpu), humanize.Bytes(uint64(peak))}
	for _, name := range others {
		switch other := r.timing(name); {
		case other == nil:
			cells = append(cells, "")
		case other.CutOff > 0:
			cells = append(cells, other.String())
		default:
			cells = append(cells, fmt.Sprintf("%s (%.2f×)", other, r.ratioTo(*other)))
		}
	}
	return cells
}

func (r *Result) status() string {
	if r.Error != "" {
		return "FAILED"
	}
	return cmp.Or(strings.Join(r.Checked, ", "), "nothing")
}

// String returns the case in one line.
func (r Result) String() string {
	if !r.isTimed() {
		if r.Error != "" {
			return r.Name + ": " + r.status()
		}
		return r.Name + ": checked against " + r.status()
	}
	return r.Name + ": " + strings.Join(lo.Map(r.Timings, func(t Timing, _ int) string { return t.Name + " " + t.String() }), ", ")
}

// String returns the median and the spread.
func (t Timing) String() string {
	if t.CutOff > 0 {
		return "> " + seconds(t.CutOff)
	}
	return fmt.Sprintf("%s ±%.0f%%", seconds(t.Median()), 100*t.spread())
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.3f s", d.Seconds()) }

// comparison sums up the subject's times against another contender's, unless that was ever cut off.
func comparison(results []Result, name string) string {
	var own, others time.Duration
	var logs []float64
	for _, result := range results {
		other := result.timing(name)
		if other == nil || other.CutOff > 0 {
			return ""
		}
		own, others = own+result.Timings[0].Median(), others+other.Median()
		logs = append(logs, math.Log(result.ratioTo(*other)))
	}
	return fmt.Sprintf("%s against %s: geometric mean %.2f×, worst %.2f×, in total %.2f× (%s against %s)\n",
		results[0].Timings[0].Name, name, math.Exp(lo.Mean(logs)), math.Exp(slices.Max(logs)),
		ratio(own, others), seconds(own), seconds(others))
}
