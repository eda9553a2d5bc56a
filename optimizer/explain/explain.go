// Package explain describes a job's plan as plain data, which is what wayang explain prints as JSON. The root package
// returns these types under the same names.
package explain

import "time"

// Plan says where each part of a job runs. Its JSON form is what wayang explain prints.
type Plan struct {
	Stages    []Stage       `json:"stages"`    // each after those that it reads
	Objective string        `json:"objective"` // what costs count: "time" (nanoseconds), "money", "energy" (joules) or "custom"
	Cost      float64       `json:"cost"`
	Planning  time.Duration `json:"planning_ns"`

	// Withheld says that the job reads what its grants hide. Its one stage then has only the operators as written.
	Withheld bool `json:"withheld,omitempty"`

	Sampling []Sampling `json:"sampling,omitempty"` // one for each query that has an error bound

	// These are set only under wayang.WithReasons.
	Alternatives []Alternative `json:"alternatives,omitempty"` // cheapest first
	Obstacles    []Obstacle    `json:"obstacles,omitempty"`
	Measures     string        `json:"measures,omitempty"` // the operators that a run would measure before it settles the plan
}

// Stage is a piece of a job on one platform: on a database, one statement.
type Stage struct {
	ID        int      `json:"id"` // from 1
	Platform  string   `json:"platform"`
	Engine    string   `json:"engine"`
	Dataset   string   `json:"dataset,omitempty"`   // the pipeline's dataset that the stage computes, checks or writes
	Checks    []string `json:"checks,omitempty"`    // the rules whose bad rows the stage finds
	Inputs    []int    `json:"inputs"`              // the stages whose rows move to this one
	Operators string   `json:"operators"`           // as an indented tree
	Statement string   `json:"statement,omitempty"` // what is sent to the engine
	Columns   []string `json:"columns"`             // of the rows that leave the stage
	Target    string   `json:"target,omitempty"`    // the file or table that the stage writes
	Output    bool     `json:"output,omitempty"`    // whether the rows go to the caller
	Estimate  Estimate `json:"estimate"`
	Actual    *Actual  `json:"actual,omitempty"` // nil unless the job has run
	// Checkpoint says that the stage ran ahead of the others, which were planned knowing its size. If no stage reads
	// it, it had more rows than were worth holding, and was ended early.
	Checkpoint bool `json:"checkpoint,omitempty"`
}

// Estimate is what the optimizer expects of a stage.
type Estimate struct {
	Rows       float64 `json:"rows"`
	LowRows    float64 `json:"low_rows"`
	HighRows   float64 `json:"high_rows"`
	Confidence float64 `json:"confidence"` // that the rows lie from LowRows to HighRows
	Bytes      float64 `json:"bytes"`
	Cost       float64 `json:"cost"` // with the move of the rows, and without the platform's start-up
}

// Actual is what a stage has done.
type Actual struct {
	Rows    int64         `json:"rows"`  // that left the stage, or that it wrote
	Bytes   int64         `json:"bytes"` // that moved to other stages
	Elapsed time.Duration `json:"elapsed_ns"`
	Done    bool          `json:"done"`
}

// Alternative is a placement that was not chosen.
type Alternative struct {
	Choice    string   `json:"choice"`    // such as "on go" or "without spark"
	Platforms []string `json:"platforms"` // of its stages
	Cost      float64  `json:"cost"`
	Bytes     float64  `json:"bytes"` // that would move between its stages
}

// Obstacle is why an operator could not go to a platform, whatever the cost.
type Obstacle struct {
	Operator string `json:"operator"`
	Place    string `json:"place,omitempty"` // where it was written
	Platform string `json:"platform"`
	Reason   string `json:"reason"`
}
