package bench

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
)

const formatVersion = 1

// Report is one run of a suite. Its JSON form is what a baseline holds.
type Report struct {
	Version  int       `json:"version"`
	Suite    string    `json:"suite"`
	Started  time.Time `json:"started"`
	Machine  Machine   `json:"machine"`
	Programs []string  `json:"programs"` // the versions of wayang and of its peers
	Results  []Result  `json:"results"`
	Verdict  []string  `json:"verdict,omitempty"`
}

// Machine is where a suite ran.
type Machine struct {
	OS          string `json:"os"`
	Arch        string `json:"arch"`
	CPU         string `json:"cpu,omitempty"`
	Cores       int    `json:"cores"`
	MemoryBytes uint64 `json:"memory_bytes,omitempty"`
}

// Result is the outcome of one case.
type Result struct {
	Name    string   `json:"name"`
	Text    string   `json:"text,omitempty"` // of a query that was drawn
	Error   string   `json:"error,omitempty"`
	Digest  string   `json:"digest,omitempty"`  // of the answer
	Checked []string `json:"checked,omitempty"` // what the answer agreed with
	Timings []Timing `json:"timings,omitempty"` // the subject's first
}

// Timing is the runs of one contender.
type Timing struct {
	Name    string        `json:"name"`
	Samples []Sample      `json:"samples,omitempty"`
	CutOff  time.Duration `json:"cut_off_ns,omitempty"` // when it was stopped, in which case it has no samples
	Offset  time.Duration `json:"offset_ns,omitempty"`  // added to both times in a ratio to this contender
}

func newReport(ctx context.Context, suite Suite, env *Env) *Report {
	report := &Report{Version: formatVersion, Suite: suite.Name, Started: time.Now().UTC().Truncate(time.Second)}
	kibibytes, _ := strconv.ParseUint(described("/proc/meminfo", `MemTotal:\s*(\d+)`), 10, 64)
	report.Machine = Machine{
		OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.GOMAXPROCS(0),
		CPU: described("/proc/cpuinfo", `model name\s*: (.*)`), MemoryBytes: kibibytes * 1024,
	}
	for _, program := range [][2]string{{env.Executable, ""}, {env.DuckDB, "duckdb "}, {env.Psql, ""}} {
		if version, err := exec.CommandContext(ctx, program[0], "--version").Output(); err == nil {
			report.Programs = append(report.Programs, program[1]+strings.TrimSpace(string(version)))
		}
	}
	if env.module.version != "" {
		report.Programs = append(report.Programs, "duckdb for Python "+env.module.version)
	}
	return report
}

// described returns a fact from a file that only some systems have.
func described(file, pattern string) string {
	text, _ := os.ReadFile(file)
	return lo.NthOrEmpty(regexp.MustCompile(pattern).FindStringSubmatch(string(text)), 1)
}

// ReadReport reads a report that was written as JSON.
func ReadReport(path string) (*Report, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	report := new(Report)
	if err := json.Unmarshal(text, report); err != nil {
		return nil, fmt.Errorf("%s is not a report of wayang bench --format json: %w", path, err)
	}
	if report.Version != formatVersion {
		return nil, fmt.Errorf("%s: this release reads reports of version %d, not %d", path, formatVersion, report.Version)
	}
	return report, nil
}

// result returns the case of that name, if it succeeded. The report may be nil.
func (r *Report) result(name string) (Result, bool) {
	if r == nil {
		return Result{}, false
	}
	return lo.Find(r.Results, func(result Result) bool { return result.Name == name && result.Error == "" })
}

func (r *Report) timed() []Result {
	return lo.Filter(r.Results, func(result Result, _ int) bool { return result.isTimed() })
}

// Failures returns an error that lists the cases that failed, if any did.
func (r *Report) Failures() error {
	var errs []error
	for _, result := range r.Results {
		if result.Error != "" {
			errs = append(errs, fmt.Errorf("%s: %s", result.Name, result.Error))
		}
	}
	return errors.Join(errs...)
}

// Regressions returns an error that lists the cases whose subject is slower than in the baseline by more than a
// fraction, and by more than noise explains: even its fastest run must be slower than the baseline's slowest.
func (r *Report) Regressions(baseline *Report, allowed float64) error {
	const jitter = 5 * time.Millisecond // of starting a process
	var errs []error
	compared := 0
	for _, result := range r.timed() {
		saved, found := baseline.result(result.Name)
		if !found || !saved.isTimed() {
			continue
		}
		compared++
		now, then := result.Timings[0], saved.Timings[0]
		slowdown := ratio(now.Median(), then.Median()) - 1
		if slowdown > allowed && slices.Min(now.walls()) > slices.Max(then.walls())+jitter {
			errs = append(errs, fmt.Errorf("%s is %.0f%% slower than in the baseline: %s against %s",
				result.Name, 100*slowdown, seconds(now.Median()), seconds(then.Median())))
		}
	}
	if compared == 0 && len(r.timed()) > 0 {
		return errors.New("the baseline has the time of none of these cases")
	}
	return errors.Join(errs...)
}

func (r *Result) isTimed() bool { return len(r.Timings) > 0 && len(r.Timings[0].Samples) > 0 }

// ratioTo returns the subject's time over another contender's.
func (r *Result) ratioTo(other Timing) float64 {
	return ratio(r.Timings[0].Median()+other.Offset, other.Median()+other.Offset)
}

// timing returns the named contender's, or nil.
func (r *Result) timing(name string) *Timing {
	if i := slices.IndexFunc(r.Timings, func(t Timing) bool { return t.Name == name }); i >= 0 {
		return &r.Timings[i]
	}
	return nil
}

func (t Timing) walls() []time.Duration {
	return lo.Map(t.Samples, func(s Sample, _ int) time.Duration { return s.Wall })
}

// Median returns the median wall time or, for a contender that was cut off, the least that it can be.
func (t Timing) Median() time.Duration { return max(median(t.walls()), t.CutOff) }

// spread returns how far the wall times lie from their median: half their range, as a fraction.
func (t Timing) spread() float64 {
	return ratio(slices.Max(t.walls())-slices.Min(t.walls()), t.Median()) / 2
}

func median(values []time.Duration) time.Duration {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }
