package platforms

import "maps"

// Work names a kind of work that has a cost on a platform.
type Work string

// The kinds of work, with the rows and the values (rows times columns or expressions) that each is charged for.
const (
	Startup      Work = "startup"         // once for a job that uses the platform
	ScanWork     Work = "scan"            // the table's rows; the values read
	FilterWork   Work = "filter"          // input rows; one value for each operation in the predicate
	ProjectWork  Work = "project"         // input rows; one value for each operation
	BuildWork    Work = "join.build"      // the rows and values of the smaller input
	ProbeWork    Work = "join.probe"      // the rows of the larger input; the values produced
	PairWork     Work = "join.pair"       // pairs of rows tested by a join without an equality
	MixWork      Work = "join.loaded"     // own rows joined with loaded ones that are more than keys; or those looked up
	LookupWork   Work = "lookup"          // searches of an index; one value for each row found apart from the one before
	GroupWork    Work = "aggregate"       // input rows; keys and calls
	SpillWork    Work = "aggregate.large" // the input rows whose groups lie beyond the first 4 MB of groups
	SortWork     Work = "sort"            // comparisons; the values sorted
	WindowWork   Work = "window"          // input rows; calls. The sort is charged apart.
	WriteWork    Work = "write"           // the rows and values written
	FetchWork    Work = "fetch"           // the rows and values moved out of the platform
	LoadWork     Work = "load"            // the rows and values moved into it
	HoldWork     Work = "materialize"     // the rows and values kept for several consumers
	FunctionWork Work = "function"        // the rows given to a Go function; the values that it takes and gives
	TrainWork    Work = "train"           // for each pass of a learner: its rows; their features and label
	PredictWork  Work = "predict"         // the rows given to a model; their features
	GraphWork    Work = "graph"           // for each pass over a graph: its edges; their columns
)

// Works returns every kind of work.
func Works() []Work {
	return []Work{
		Startup, ScanWork, FilterWork, ProjectWork, BuildWork, ProbeWork, PairWork, MixWork, LookupWork, GroupWork,
		SpillWork, SortWork, WindowWork, WriteWork, FetchWork, LoadWork, HoldWork, FunctionWork, TrainWork, PredictWork,
		GraphWork,
	}
}

// Rate is the time that a kind of work takes, in nanoseconds.
type Rate struct {
	Fixed    float64 `yaml:"fixed"`
	PerRow   float64 `yaml:"per_row"`
	PerValue float64 `yaml:"per_value"`
}

// Costs is a platform's cost parameters. Work that has no entry is free, except that without [LookupWork] the
// platform is taken to use no index.
type Costs map[Work]Rate

// With returns the costs with some rates replaced.
func (c Costs) With(changes Costs) Costs {
	if len(changes) == 0 {
		return c
	}
	changed := Costs{}
	maps.Copy(changed, c)
	maps.Copy(changed, changes)
	return changed
}

// Usage is an amount of one kind of work.
type Usage struct {
	Work         Work
	Rows, Values float64 // as the kind of work counts them
	Bytes        float64 // for work that handles whole rows, such as a move; otherwise zero
	Time         float64 // the nanoseconds that the user expects the work to take, if above zero
}

// CostModel prices work. The optimizer picks the plan whose prices have the least sum, so any unit will do.
type CostModel interface {
	Cost(platform *Profile, usage Usage) float64
}

// TimeModel is the default [CostModel]: nanoseconds, linear in the platform's [Costs], unless its [Link] is slower.
type TimeModel struct{}

// Cost implements [CostModel].
func (TimeModel) Cost(platform *Profile, usage Usage) float64 {
	if usage.Time > 0 {
		return usage.Time
	}
	rate := platform.Costs[usage.Work]
	fixed, variable := rate.Fixed, rate.PerRow*usage.Rows+rate.PerValue*usage.Values
	if platform.Link == (Link{}) {
		return fixed + variable
	}
	// The link works while the engine does, and calibrated rates include it, so the slower of the two counts.
	return max(fixed, platform.Link.waiting(usage)) + max(variable, platform.Link.sending(usage))
}
