package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wayang/wayang"
)

// result is how one query fared.
type result struct {
	query
	exact answer

	mu                                 sync.Mutex
	trials, held, sampled, marginsHeld int
	read, worst                        float64 // the sum of the shares read, and the largest error, of sampled trials
}

// An answer has, for each key, each aggregate followed by its margin.
type answer map[any][]float64

func (q query) sql() string {
	list := []string{q.key}
	for _, aggregate := range q.aggregates {
		list = append(list, aggregate+"::double", "margin("+aggregate+")")
	}
	text := fmt.Sprintf("SELECT %s FROM %s", strings.Join(list, ", "), q.from)
	if q.key != "0" {
		text += " GROUP BY 1 " + q.ending
	}
	return text
}

func answerOf(rows []wayang.Row) answer {
	a := answer{}
	for _, row := range rows {
		for _, value := range row[1:] {
			number, _ := value.(float64) // NULL counts as 0, which is far from every true value here
			a[row[0]] = append(a[row[0]], number)
		}
	}
	return a
}

// against returns the largest error of an answer, as a fraction, and whether every exact value is within its margin.
func (a answer) against(exact answer) (worst float64, inMargins bool) {
	const floatNoise = 1e-9
	inMargins = true
	for key, want := range exact {
		got := a[key]
		if got == nil || len(a) != len(exact) {
			return math.Inf(1), false
		}
		for i := 0; i < len(want); i += 2 {
			off, size := math.Abs(got[i]-want[i]), math.Abs(want[i])
			worst, inMargins = max(worst, off/size), inMargins && off <= got[i+1]+floatNoise*size
		}
	}
	return worst, inMargins
}

func (set dataSet) study(ctx context.Context, dir string, trials int) ([]*result, error) {
	data := filepath.Join(dir, set.name)
	for _, t := range set.tables {
		if err := t.write(ctx, data); err != nil {
			return nil, err
		}
	}
	wc := wayang.New()
	wc.AddFolder(data)
	var results []*result
	for _, q := range set.queries {
		exact, err := wc.SQL(q.sql()).Collect(ctx)
		if err != nil {
			return nil, err
		}
		results = append(results, &result{query: q, exact: answerOf(exact.Rows)})
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0)) // a trial also waits for the disk
	for seed := range int64(trials) {
		group.Go(func() error {
			place := filepath.Join(dir, fmt.Sprint("scrambles", seed))
			err := set.trial(ctx, wc.With(wayang.WithScrambles(place)), seed, results)
			return errors.Join(err, os.RemoveAll(place))
		})
	}
	return results, group.Wait()
}

func (set dataSet) trial(ctx context.Context, wc *wayang.Context, seed int64, results []*result) error {
	for _, t := range set.tables {
		if t.scrambles == nil {
			continue
		}
		options := *t.scrambles
		options.Seed = seed
		if _, err := wc.CreateScramble(ctx, t.name, options); err != nil {
			return err
		}
	}
	for _, r := range results {
		var sampling wayang.Sampling
		watched := wc.With(wayang.WithSampling(func(s wayang.Sampling) { sampling = s }))
		got, err := watched.SQL(r.sql()).ErrorWithin(bound, confidence).Collect(ctx)
		if err != nil {
			return err
		}
		r.add(answerOf(got.Rows), sampling)
	}
	return nil
}

func (r *result) add(got answer, sampling wayang.Sampling) {
	worst, inMargins := got.against(r.exact)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trials++
	if worst <= bound {
		r.held++
	}
	if !sampling.Sampled {
		return
	}
	r.sampled++
	r.read, r.worst = r.read+sampling.Share(), max(r.worst, worst)
	if inMargins {
		r.marginsHeld++
	}
}

func (r *result) figures() []string {
	percent := func(part float64, whole int) string {
		if whole == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f%%", 100*part/float64(whole))
	}
	return []string{
		percent(float64(r.held), r.trials), percent(float64(r.sampled), r.trials),
		percent(float64(r.marginsHeld), r.sampled), percent(r.read, r.sampled), percent(r.worst, min(r.sampled, 1)),
	}
}

// check allows for the study's own sampling error, of three standard errors.
func (r *result) check(set string) error {
	trials := float64(r.trials)
	allowed := trials*(1-confidence) + 3*math.Sqrt(trials*confidence*(1-confidence))
	switch {
	case float64(r.trials-r.held) > allowed:
		return fmt.Errorf("%s, %s: the bound held in only %d of %d trials", set, r.name, r.held, r.trials)
	case float64(r.sampled-r.marginsHeld) > allowed:
		return fmt.Errorf("%s, %s: the margins held in only %d of %d samples", set, r.name, r.marginsHeld, r.sampled)
	case r.benign && 2*r.sampled <= r.trials:
		return fmt.Errorf("%s, %s: only %d of %d trials were sampled", set, r.name, r.sampled, r.trials)
	default:
		return nil
	}
}
