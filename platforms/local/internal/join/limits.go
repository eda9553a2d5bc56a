package join

import (
	"context"
	"math"

	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/vector"
)

// Limit is an inequality of the residual, between integers, with the build side on its left. Its sieve passes the probe
// values that some build row could admit, so WHERE ts > (SELECT …) reads only the latest part of a file.
type Limit struct {
	joincond.Comparison
	Sieve *flow.Sieve
}

// setLimits leaves a sieve open if the build side is spilled, or if its operand fails.
func (j *Join) setLimits(ctx context.Context) error {
	for _, limit := range j.Limits {
		low, high := int64(math.MinInt64), int64(math.MaxInt64)
		least, greatest, known := j.extent(ctx, limit.Left)
		switch {
		case !known:
		case least > greatest:
			low, high = least, greatest
		case limit.IsUpperBound():
			low = least
		default:
			high = greatest
		}
		limit.Sieve.Keys = keys.Range(low, high)
	}
	return ctx.Err()
}

// extent returns the least and the greatest value of an expression over the build side. The least is the greater if all
// are NULL.
func (j *Join) extent(ctx context.Context, e operators.Expr) (least, greatest int64, known bool) {
	projection, err := eval.NewProjection(j.Build.Columns, []operators.Expr{e})
	if err != nil || j.table == nil {
		return 0, 0, false
	}
	projection.RunUnder(ctx, j.Env.Stage)
	least, greatest, _, err = keys.Extent(func(visit func(*vector.Vector)) error {
		for _, segment := range j.table.Segments() {
			err := projection.Each(segment, nil, func(values *vector.Batch) error {
				visit(values.Columns[0])
				return ctx.Err()
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	return least, greatest, err == nil
}
