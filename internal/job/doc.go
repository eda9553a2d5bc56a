// Package job takes a job from its recipes to its commit. The root package is the fluent API over it.
//
// Four types hold the state, from the longest life to the shortest:
//
//	Environment  the platforms, tables and options of a wayang.Context, shared by any number of jobs
//	Job          what to compute and where to put it; it never changes, and can run many times
//	run          one call of Run, Explain or Analyze: its clock, stores, snapshots and connections
//	Compilation  one attempt within a run: the catalog, and the graph that the recipes compile to
//
// A run usually makes one attempt. It starts another when a source contradicts a guessed column type, or a file
// changes, before any row has reached the caller. So whatever must be the same for a whole job belongs in the run. A
// platform keeps such state in a [platforms.Snapshot], which the run holds.
//
// After a transient fault, a call may make another run (retry.go). A run that has committed or delivered anything is
// never repeated in either way.
//
// An attempt compiles each [Recipe] once (recipe.go), hands the graph to the optimizer (plan.go), and has package
// executor run the plan and commit its sinks (execute.go). describe.go turns a plan into data, which package planview
// renders, and report.go does the same for what a run did.
package job
