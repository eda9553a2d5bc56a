package wayang

import (
	"slices"

	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/optimizer/explain"
	"github.com/wayang/wayang/platforms"
)

// Option changes how a [Context] runs jobs.
type Option func(*settings)

type settings = job.Settings

// WithOpener lets [Context.Connect] and pipelines open platforms whose URLs have one of the given schemes.
func WithOpener(open platforms.Opener, schemes ...string) Option {
	return func(s *settings) { s.Openers = job.WithEntries(s.Openers, open, schemes...) }
}

// WithStore lets jobs read and write files at URLs that have one of the given schemes.
func WithStore(open platforms.StoreOpener, schemes ...string) Option {
	return func(s *settings) { s.Stores = job.WithEntries(s.Stores, open, schemes...) }
}

// WithMemory sets the bytes of rows that the context's jobs may hold in this process, all together. Past
// that they spill to disk. The default is 60% of the container's memory limit, or of the machine's memory.
func WithMemory(bytes int64) Option {
	return func(s *settings) { s.Memory = platforms.NewBudget(bytes) }
}

// MemoryBudget returns the bytes that [WithMemory] set, or the default.
func (c *Context) MemoryBudget() int64 { return c.env.Memory.Limit() }

// Memory returns the budget that the context's jobs share. A sink that holds rows can draw on it.
func (c *Context) Memory() *platforms.Budget { return c.env.Memory }

// SpillDir returns the folder that [WithSpillDir] set, or "" for the default.
func (c *Context) SpillDir() string { return c.env.SpillDir }

// WithSpillDir sets the folder in which jobs keep the rows that do not fit in memory. The default is the system's
// temporary folder.
func WithSpillDir(dir string) Option { return func(s *settings) { s.SpillDir = dir } }

// WithPlacement runs on the named platform every operator that it can run exactly, whatever the cost. A pin still
// holds. The empty name leaves the choice to the optimizer.
func WithPlacement(platform string) Option { return func(s *settings) { s.Planning.On = platform } }

// WithCosts replaces some of a platform's cost parameters.
func WithCosts(platform string, costs platforms.Costs) Option {
	return func(s *settings) {
		s.Planning.Costs = job.WithEntries(s.Planning.Costs, s.Planning.Costs[platform].With(costs), platform)
	}
}

// WithCostModel sets what the optimizer minimizes: by default time; or a [platforms.MoneyModel], a
// [platforms.EnergyModel], or a model of your own.
func WithCostModel(model platforms.CostModel) Option {
	return func(s *settings) { s.Planning.Model = model }
}

// WithoutRewrites runs jobs as they are written, which is slower and gives the same answers.
func WithoutRewrites() Option { return func(s *settings) { s.Planning.NoRewrites = true } }

// WithoutReoptimization makes a job keep its first plan. Otherwise it measures an input whose size is unsure, if the
// placement depends on that, and plans the rest again.
func WithoutReoptimization() Option { return func(s *settings) { s.Planning.NoCheckpoints = true } }

// WithResident declares platforms, or tables by their names in SQL, to be resident: their rows stay on their platform,
// and only aggregates of them leave. A job that cannot obey fails with [ErrResident]. Declarations add up.
func WithResident(names ...string) Option {
	return func(s *settings) { s.Resident = slices.Concat(s.Resident, names) }
}

// WithReasons adds the runner-up placements to a job's [Plan], and what kept operators from other platforms. That
// plans the job about twice more for each platform.
func WithReasons() Option { return func(s *settings) { s.Reasons = true } }

// WithWarnings reports what does not stop a job, such as rows that were skipped, once for each run. Calls may be
// concurrent.
func WithWarnings(report func(message string)) Option { return func(s *settings) { s.Warn = report } }

// WithReports passes on what platforms say of their progress, such as a network's loss after each epoch. Calls may be
// concurrent.
func WithReports(report func(message string)) Option { return func(s *settings) { s.Report = report } }

// WithProgress reports a running job's plan, with what each stage has done so far, several times a second.
func WithProgress(report func(*Plan)) Option {
	return func(s *settings) {
		s.Progress = nil
		if report != nil {
			s.Progress = func(plan *explain.Plan) { report((*Plan)(plan)) }
		}
	}
}

// WithHistory makes jobs learn from a log of past runs, to which each that succeeds adds the rows and times of its
// stages. Jobs in any number of processes may share the file. The empty path turns learning off.
func WithHistory(path string) Option { return func(s *settings) { s.History = path } }

// WithConnector lets jobs read and write the URLs of the given schemes. Each job makes a connector of its own.
func WithConnector(connect func() platforms.Connector, schemes ...string) Option {
	return func(s *settings) { s.Connectors = job.WithEntries(s.Connectors, connect, schemes...) }
}

// WithPeek leaves every queue as it was: a job commits no offsets of a Kafka group. Its outputs are still written.
func WithPeek() Option { return func(s *settings) { s.Peek = true } }

// WithTimeZone sets the zone in which jobs read, compute and print timestamps with a zone, as PostgreSQL's SET TIME
// ZONE does. It takes a name such as Europe/Paris, or the hours ahead of UTC. The default is UTC. A job fails if the
// zone is unknown.
func WithTimeZone(zone string) Option { return func(s *settings) { s.TimeZone = zone } }

// TimeZone returns the zone that [WithTimeZone] set, or "" for UTC.
func (c *Context) TimeZone() string { return c.env.TimeZone }

// WithRetries sets how often a job starts again after a fault that wraps [platforms.ErrTransient], such as a lost
// connection. It does so only if it has committed nothing and no row has left it, and first waits a second, then two,
// and so on. The default is 3 for a [Context.Pipeline], and 0 for any other job.
func WithRetries(count int) Option { return func(s *settings) { s.Retries = &count } }
