package job

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/wayang/wayang/compiler/build"
	"github.com/wayang/wayang/internal/base/redact"
	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/job/report"
	"github.com/wayang/wayang/operators"
)

// RunWithReport is Run that also says what the job did, even if it failed.
func (j *Job) RunWithReport(ctx context.Context) (*report.Report, error) {
	return j.reporting(ctx, call{counting: true})
}

func (j *Job) reporting(ctx context.Context, call call) (*report.Report, error) {
	r := report.New()
	call.purpose = toCommit
	call.use = (*planned).execute
	outcome, err := j.recordingWarnings(r).retrying(ctx, call)
	r.Seconds, r.Retries = time.Since(r.Started).Seconds(), outcome.retries
	if outcome.last != nil {
		outcome.last.report(r)
	}
	if err != nil {
		report.Fail(ctx, r, err, outcome.last != nil)
	}
	return r, err
}

// recordingWarnings returns the job, which may be nil, with its warnings going to a report too.
func (j *Job) recordingWarnings(r *report.Report) *Job {
	const most = 1000
	if j == nil {
		return nil
	}
	var mu sync.Mutex
	env := *j.env
	env.Warn = func(message string) {
		if j.env.Warn != nil {
			j.env.Warn(message)
		}
		mu.Lock()
		defer mu.Unlock()
		if len(r.Warnings) < most {
			r.Warnings = append(r.Warnings, redact.Text(message))
		}
	}
	return env.NewJob(j.build)
}

// asCompiled is what a report needs of a job before planning changes its roots and their targets.
type asCompiled struct {
	roots     []operators.Node               // without those that the steps of the Go API add
	modes     map[string]operators.WriteMode // by target
	writtenTo map[string]string              // by dataset, a target that gets exactly its rows
}

func (c *Compilation) keepForReport(roots []operators.Node) {
	c.asCompiled = asCompiled{roots, map[string]operators.WriteMode{}, map[string]string{}}
	for _, root := range roots {
		if write, ok := root.(*operators.Write); ok {
			c.modes[write.Target.String()] = write.Target.Mode
		}
	}
	for _, dataset := range c.datasets {
		if write := wholeWrite(dataset); write != nil {
			c.writtenTo[dataset.Name] = write.Target.String()
		}
	}
}

// stagesDone is what the stages of an attempt did, by what they were for.
type stagesDone struct {
	writing  map[string]executor.Progress // by target
	counted  map[string]report.Dataset    // by name
	finished map[*finding]bool
}

func (p *planned) stagesDone() stagesDone {
	done := stagesDone{map[string]executor.Progress{}, map[string]report.Dataset{}, map[*finding]bool{}}
	if p.execution == nil {
		return done
	}
	for _, progress := range p.execution.Progress() {
		if write, ok := progress.Stage.Root.(*operators.Write); ok {
			done.writing[write.Target.String()] = progress
		}
		for _, output := range progress.Stage.Outputs {
			switch sink := output.Handle.(type) {
			case *checkSink:
				for _, f := range sink.findings {
					done.finished[f] = progress.Complete
				}
			case *rowCount:
				if sink.rows != nil {
					done.counted[sink.dataset] = report.Dataset{Rows: sink.rows, Seconds: new(progress.Elapsed.Seconds())}
				}
			}
		}
	}
	return done
}

// report adds what an attempt did to a report.
func (p *planned) report(r *report.Report) {
	r.Plan, _ = p.describe() // the report does without a plan that cannot be described
	done := p.stagesDone()
	for _, dataset := range p.datasets {
		described := done.counted[dataset.Name]
		described.Name = dataset.Name
		if progress := done.writing[p.writtenTo[dataset.Name]]; progress.Complete {
			described.Rows, described.Seconds = &progress.Rows, new(progress.Elapsed.Seconds())
		}
		r.Datasets = append(r.Datasets, described)
	}
	for _, f := range p.checks.findings {
		r.Checks = append(r.Checks, f.report(done.finished[f]))
	}
	lineage := report.NewLineage(p.roots)
	for _, root := range p.roots {
		write, ok := root.(*operators.Write)
		if !ok {
			continue
		}
		target := write.Target.String()
		r.Outputs = append(r.Outputs, report.Output{
			Dataset: p.names.ofTarget[target], Target: target, Mode: p.modes[target].String(), Status: p.statusOf(target),
			Rows: done.writing[target].Rows, Seconds: done.writing[target].Elapsed.Seconds(),
			Columns: lineage.Columns(write.Cols),
		})
	}
}

func (p *planned) statusOf(target string) string {
	switch {
	case slices.Contains(p.commits.Done, target):
		return report.Committed
	case p.inDoubt(target):
		return report.Unknown
	default:
		return report.Unchanged
	}
}

func (f *finding) report(finished bool) report.Check {
	levels := map[build.Level]string{build.Fail: "error", build.Warn: "warn", build.Divert: "divert"}
	check := report.Check{
		Dataset: f.of.Dataset, Rule: redact.Text(f.Text), Place: f.Position.String(), Level: levels[f.of.Level],
		Status: "unfinished", Rows: f.rows,
	}
	for _, example := range f.examples {
		check.Examples = append(check.Examples, redact.Text(example))
	}
	switch {
	case f.rows > 0:
		check.Status = "failed"
	case finished:
		check.Status = "passed"
	}
	return check
}
