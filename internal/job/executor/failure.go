package executor

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
)

// Check is a sink for the rows that break some rules.
type Check interface {
	platforms.Sink
	// Checks does nothing.
	Checks()
}

// failures stops a round's stages when one fails. If a value caused the failure, the checks go on to their end where
// they can, since they often explain it: a division fails by the very zero that a check has not seen yet.
type failures struct {
	stages  []*stage
	stopAll context.CancelCauseFunc
	stop    map[*stage]context.CancelCauseFunc

	once   sync.Once
	first  error // nil unless some stages were spared
	spared map[*stage]bool
}

// add is told the error of a stage that has ended.
func (f *failures) add(failed *stage, err error) {
	f.once.Do(func() {
		if errors.As(err, new(platforms.Condition)) {
			f.spared = checksApartFrom(failed, f.stages)
		}
		if len(f.spared) == 0 {
			return
		}
		f.first = err
		for s, stop := range f.stop {
			if !f.spared[s] {
				stop(err)
			}
		}
	})
	if len(f.spared) == 0 || f.spared[failed] {
		f.stopAll(err)
		return
	}
	for _, input := range failed.in {
		input.close()
	}
}

// checksApartFrom returns the stages that checks need, leaving out the checks that need a given stage. Each of the
// stages comes after those that it reads.
func checksApartFrom(failed *stage, stages []*stage) map[*stage]bool {
	doomed := map[*stage]bool{}
	for _, s := range stages {
		doomed[s] = s == failed || slices.ContainsFunc(s.sources, func(source *stage) bool { return doomed[source] })
	}
	needed := map[*stage]bool{}
	for _, s := range slices.Backward(stages) {
		if !needed[s] && (doomed[s] || !slices.ContainsFunc(s.Outputs, isCheck)) {
			continue
		}
		needed[s] = true
		for _, source := range s.sources {
			needed[source] = true
		}
	}
	return needed
}

func isCheck(output *operators.Output) bool {
	_, checks := output.Handle.(Check)
	return checks
}
