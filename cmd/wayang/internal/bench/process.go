package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Sample is what one run took.
type Sample struct {
	Wall      time.Duration `json:"wall_ns"`
	CPU       time.Duration `json:"cpu_ns"`     // of the contender's own processes, so not of a server
	PeakBytes int64         `json:"peak_bytes"` // resident; zero where the system does not tell
}

// Command returns a contender that is a whole process, which prints its answer as CSV under a header.
func Command(name, program string, args ...string) Contender {
	return Contender{Name: name, Run: func(ctx context.Context) (Sample, Output, error) {
		sample, stdout, err := runProcess(ctx, program, args...)
		return sample, csvOutput(stdout), err
	}}
}

func csvOutput(text string) Output {
	return func() (Answer, error) { return ParseCSV(strings.NewReader(text)) }
}

// runProcess returns what a program used and what it printed.
func runProcess(ctx context.Context, program string, args ...string) (Sample, string, error) {
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	// An interrupt lets it cancel its statement, which would otherwise slow down the next contender.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 10 * time.Second
	if err := command.Run(); err != nil {
		return Sample{}, "", fmt.Errorf("%w\n%s", err, strings.TrimSpace(stderr.String()))
	}
	state := command.ProcessState
	return Sample{CPU: state.UserTime() + state.SystemTime(), PeakBytes: peakBytes(state)}, stdout.String(), nil
}

// inTurn returns a contender that runs several, and has the answer of the last. It is missing if any of them is.
func inTurn(name string, steps ...Contender) Contender {
	if len(installed(slices.Clone(steps)...)) < len(steps) {
		return Contender{}
	}
	return Contender{Name: name, Run: func(ctx context.Context) (total Sample, output Output, err error) {
		for _, step := range steps {
			var sample Sample
			if sample, output, err = step.Run(ctx); err != nil {
				return Sample{}, nil, err
			}
			total.CPU, total.PeakBytes = total.CPU+sample.CPU, max(total.PeakBytes, sample.PeakBytes)
		}
		return total, output, nil
	}}
}

// Wayang returns a contender that calls wayang run or wayang sql. Its own flags beat those of the environment.
func (e *Env) Wayang(name, subcommand string, args ...string) Contender {
	return Command(name, e.Executable, slices.Concat([]string{subcommand, "--quiet", "--format=csv"}, e.Flags, args)...)
}

// script returns a contender in Python that times itself. Its header holds its wall time and CPU time in nanoseconds.
func (e *Env) script(name, source string, args ...string) Contender {
	return Contender{Name: name, Run: func(ctx context.Context) (Sample, Output, error) {
		sample, stdout, err := runProcess(ctx, e.Python, append([]string{"-c", source}, args...)...)
		if err == nil {
			_, err = fmt.Sscanf(stdout, "%d,%d", &sample.Wall, &sample.CPU)
		}
		return sample, csvOutput(stdout), err
	}}
}

// psql returns a contender that runs a statement in psql, if that is installed.
func (e *Env) psql(database Platform, statement string, args ...string) Contender {
	if e.Psql == "" {
		return Contender{}
	}
	return Command("psql", e.Psql, append(args, "-X", "--quiet", "--csv", "-d", database.URL, "-c", statement)...)
}
