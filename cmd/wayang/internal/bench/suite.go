// Package bench is wayang bench: suites of cases, in each of which several contenders compute one answer. It checks
// that they agree, then times them.
//
// A suite is one file with a function that returns its [Suite], and a line in [Suites].
package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/base/suggest"
)

// Suite is a named set of cases.
type Suite struct {
	Name, About string
	Repeats     int // the default number of timed runs
	// Cases prepares the suite's data under the scratch folder, and returns its cases.
	Cases func(ctx context.Context, env *Env) ([]Case, error)
	// Verdict, if set, says what the results amount to.
	Verdict func(results []Result) []string
}

// Suites returns the suites that are built in.
func Suites() []Suite {
	return []Suite{
		tpchSuite(),
		tpcdsSuite(),
		everydaySuite(),
		freshSuite(),
		copySuite(),
		lakesSuite(),
		loadsSuite(),
		placementSuite(),
		wordCountSuite(),
		stressSuite(),
		memorySuite(),
		mlSuite(),
		jdbcSuite(),
		postgresSuite(),
		sampledSuite(),
	}
}

// Find returns the built-in suite of that name, or else the suite of the queries and pipelines in that folder.
func Find(name string) (Suite, error) {
	suites := Suites()
	if suite, found := lo.Find(suites, func(s Suite) bool { return s.Name == name }); found {
		return suite, nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return folderSuite(name), nil
	}
	names := lo.Map(suites, func(s Suite, _ int) string { return s.Name })
	return Suite{}, fmt.Errorf("%q is neither a suite nor a folder%s", name, suggest.Hint(name, names))
}

// Env is what a suite may use.
type Env struct {
	Executable string     // the wayang command
	Data       []string   // the folders given with --data
	Platforms  []Platform // those given with --platform, in order
	Flags      []string   // the other flags that every call of the command takes
	Memory     int64      // the budget given with --memory, or 0
	Scale      float64    // multiplies the size of the data that a suite makes for itself
	Queries    string     // the folder given with --queries
	Scrambles  string     // the place given with --scrambles
	Seed       uint64     // of the first query that a suite draws
	Python     string     // empty if it is not installed
	DuckDB     string     // the DuckDB CLI; empty if it is not installed
	Psql       string     // empty if it is not installed
	Scratch    string     // a folder that is removed after the run

	module   duckDBModule
	copiesIn []Platform                  // the databases in which the placement suite has made its schema
	cleanUp  func(context.Context) error // removes what a suite has made outside Scratch; may be nil
}

// Platform is a platform as the command line gives it.
type Platform struct{ Name, URL string }

func (p Platform) flag() string { return "--platform=" + p.Name + "=" + p.URL }

// isCluster reports whether the platform computes on other machines, and holds no tables.
func (p Platform) isCluster() bool {
	return strings.HasPrefix(p.URL, "sc://") || strings.HasPrefix(p.URL, "flink://")
}

// Case is one job.
type Case struct {
	Name string // a path; cases in one folder are summed up together
	// Contenders are ways to do the job. The first is the subject, with which the others are compared.
	Contenders []Contender
	// Want, if set, is the right answer.
	Want *Answer
	// Text, if set, is a query that the user has no other way to see.
	Text string
}

// Contender is one way to do a job.
type Contender struct {
	Name string
	Role Role
	// Offset is added to both times in a ratio to this contender, so that a few milliseconds do not decide it.
	Offset time.Duration
	// Run does the job once. It need not fill in Sample.Wall.
	Run func(ctx context.Context) (Sample, Output, error)
}

// Output parses what a run printed. It is called off the clock, and only for the run that is checked.
type Output func() (Answer, error)

// Role says how much time a contender is given.
type Role int

// The roles.
const (
	Timed   Role = iota // it is always timed in full
	Rival               // it is cut off once it is far slower than the subject
	Witness             // it runs once, for its answer
)

// As returns the contender in another role.
func (c Contender) As(role Role) Contender {
	c.Role = role
	return c
}

// installed drops the peers that are missing.
func installed(contenders ...Contender) []Contender {
	return slices.DeleteFunc(contenders, func(c Contender) bool { return c.Run == nil })
}
