package yaml

import (
	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/operators"
)

var errorWithinKind = kind{"error_within", transform, new(errorWithinStep),
	"Lets the aggregates before it be estimated from a sample, as ERROR WITHIN does in SQL. " +
		"See [sampled answers](sampling.md).",
	`- aggregate: {by: [customer_id], values: {total: sum(amount)}}
- error_within: 2%`}

type errorWithinStep struct {
	Error      text `yaml:"error,short,required" doc:"The bound, as a percentage of each exact value."`
	Confidence text `yaml:"confidence" doc:"The chance that all values are within it. By default 95%."`
}

func (s *errorWithinStep) compile(c *chain) (sql.Relation, error) {
	written, err := c.expand(s.Error.Source())
	if err == nil && s.Confidence.Node != nil {
		var confidence string
		confidence, err = c.expand(s.Confidence.Source())
		written += " confidence " + confidence
	}
	if err != nil {
		return c.rows, err
	}
	bound, err := operators.ParseErrorBound(written)
	return c.rows.Within(bound), placeAt(s.Error.Node, err)
}
