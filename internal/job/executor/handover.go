package executor

import (
	"context"
	"slices"

	"github.com/wayang/wayang/platforms"
)

// offerTakes lets each stage that has one consumer hand its rows straight to it, if that consumer's platform can take them.
func offerTakes(stages []*stage) {
	consumers := map[*stage]int{}
	for _, s := range stages {
		for _, source := range s.sources {
			consumers[source]++
		}
	}
	for _, s := range stages {
		taker, ok := s.session.(platforms.Taker)
		if !ok {
			continue
		}
		for i, source := range s.sources {
			isAllowed := slices.Contains(s.Platform.Profile().TakesFrom, source.name)
			if isAllowed && consumers[source] == 1 && len(source.Outputs) == 0 {
				source.take = taker.Take(&s.Stage.Stage, s.Inputs[i])
			}
		}
	}
}

// withTake returns the context in which the stage runs. Rows that are handed over count, but their bytes do not.
func (s *stage) withTake(ctx context.Context) context.Context {
	if s.take == nil {
		return ctx
	}
	fetch := func(ctx context.Context, rows platforms.Handover) (int64, error) {
		count, err := s.take.Fetch(ctx, rows)
		s.rows.Add(count)
		return count, err
	}
	return platforms.WithTake(ctx, &platforms.Take{Parts: s.take.Parts, Fetch: fetch})
}
