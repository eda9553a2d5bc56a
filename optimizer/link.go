package optimizer

import (
	"context"
	"slices"

	"github.com/wayang/wayang/platforms"
)

// leastMovedBytes is what a plan must move over a link for a measurement to be worth its time.
const leastMovedBytes = 4 << 20

// measureLinks has the platforms measure the links over which a plan moves much. It reports whether one has turned out
// to differ from what the plan assumed.
func (plan *Plan) measureLinks(ctx context.Context) (changed bool) {
	p := plan.planner
	if p.forced >= 0 {
		return false
	}
	for i, platform := range p.Platforms {
		measurer, ok := platform.(platforms.LinkMeasurer)
		if !ok || plan.movedBytes(i) < leastMovedBytes {
			continue
		}
		_ = measurer.MeasureLink(ctx) // whatever caused a failure will be reported when the platform is used
		changed = changed || platform.Profile().Link != p.sites[i].Link
	}
	return changed
}

// movedBytes returns how many bytes are expected to enter or leave a platform.
func (plan *Plan) movedBytes(platform int) (bytes float64) {
	for _, stage := range plan.Stages {
		if stage.platform != platform {
			continue
		}
		reads := func(other *Stage) bool { return slices.Contains(other.Sources, stage) }
		if len(stage.Outputs) > 0 || slices.ContainsFunc(plan.Stages, reads) {
			bytes += stage.Bytes
		}
		for _, source := range stage.Sources {
			bytes += source.Bytes
		}
	}
	return bytes
}
