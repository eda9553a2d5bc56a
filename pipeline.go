package wayang

import (
	"cmp"
	"context"
	"io"
	"os"

	"github.com/wayang/wayang/compiler/yaml"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/operators"
)

// PipelineOptions says how to run a YAML pipeline.
type PipelineOptions struct {
	Params    map[string]string           // values in place of the params' defaults
	Only      []string                    // the datasets whose outputs to write; by default all
	LookupEnv func(string) (string, bool) // for ${env.NAME}; by default [os.LookupEnv]
	Output    io.Writer                   // where print steps write; by default nowhere
	Format    string                      // how they write, as for [Table.ToWriter]; by default "table"
	CSV       WriteOptions                // how they write CSV
}

const pipelineRetries = 3

// Pipeline returns the job that a YAML file describes. The platforms that the file names are opened for each run and
// closed after it, except that one which the context has under the same name takes its place.
func (c *Context) Pipeline(path string, options ...PipelineOptions) *Job {
	given := lastOf(options)
	if given.LookupEnv == nil {
		given.LookupEnv = os.LookupEnv
	}
	if c != nil && c.env.Retries == nil {
		c = c.With(WithRetries(pipelineRetries))
	}
	return c.newJob(func(c *job.Compilation) ([]operators.Node, error) {
		options := yaml.Options{Set: given.Params, Only: given.Only, LookupEnv: given.LookupEnv}
		return c.Pipeline(path, options, job.Printing{
			Output: cmp.Or(given.Output, io.Discard), Format: cmp.Or(given.Format, "table"), Options: given.CSV,
		})
	}).writing()
}

// TestResult is the outcome of one of a pipeline's tests. It has the test's Name, and an Err that is nil if it passed.
type TestResult = job.TestResult

// TestPipeline runs the tests of a YAML pipeline: those in the file, and those in NAME.test.yaml beside it. A test
// reads only its fixtures, opens no platform and writes nothing. The error is for a pipeline that cannot be read or
// has no tests.
func (c *Context) TestPipeline(ctx context.Context, path string) ([]TestResult, error) {
	return c.env.TestPipeline(ctx, path)
}
