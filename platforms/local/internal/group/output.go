package group

import (
	"cmp"
	"context"

	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// output is one worker's batch of groups.
type output struct {
	batch   *vector.Batch
	results []*vector.Vector // the columns of the batch that the calls give
	scratch keys.Scratch
	groups  []int32
}

func (a *aggregate) newOutput() (*output, error) {
	out := &output{batch: store.NewBatch(a.types[:a.keys])}
	for _, v := range out.batch.Columns {
		if !keys.Restores(v.Type) {
			out.results = append(out.results, v)
		}
	}
	for _, call := range a.calls[len(out.results):] {
		v := vector.New(call.Result)
		out.batch.Columns, out.results = append(out.batch.Columns, v), append(out.results, v)
	}
	return out, nil
}

// pushWhole has all the workers push a partial's groups.
func (a *aggregate) pushWhole(ctx context.Context, p *partial, push flow.Push) error {
	err := p.states.Finish(ctx, a.env.Workers)
	if err != nil {
		return err
	}
	groups, each := p.len(), vector.BatchRows
	if p.states.ListedRows() > fewGroups { // each result takes time
		const morselsEach = 16
		each = min(groups/(morselsEach*a.env.Workers)+1, each)
	}
	return a.env.Each(ctx, (groups+each-1)/each, func(w *flow.Worker, morsel int) error {
		return a.pushGroups(w, p, morsel*each, min((morsel+1)*each, groups), push)
	})
}

// pushPartition has one worker push a partial's groups.
func (a *aggregate) pushPartition(w *flow.Worker, p *partial, push flow.Push) error {
	err := p.states.Finish(w.Context(), 1)
	if err != nil {
		return err
	}
	return a.pushGroups(w, p, 0, p.len(), push)
}

func (a *aggregate) pushGroups(w *flow.Worker, p *partial, from, to int, push flow.Push) error {
	out, _ := a.outputs.Get(w)
	for from < to {
		n := min(to-from, vector.BatchRows)
		if a.keys > 0 {
			n = p.table.Fit(from, from+n)
		}
		out.groups = store.Span(out.groups, from, from+n)
		out.groups = out.groups[:p.states.Fit(out.groups)]
		if a.keys > 0 {
			p.table.Values(&out.scratch, out.batch.Columns, out.groups)
		}
		err := a.pushResults(w, p, out, push)
		if err != nil {
			return err
		}
		from += len(out.groups)
	}
	return nil
}

// pushResults completes a batch that has its keys, and pushes it. Large results are charged until they are dropped.
func (a *aggregate) pushResults(w *flow.Worker, p *partial, out *output, push flow.Push) error {
	out.batch.Len = len(out.groups)
	err := p.states.Result(out.results, out.groups)
	if err != nil {
		return err
	}
	account := a.env.Account(holder)
	defer account.Release()
	for _, v := range out.results {
		if v.Size() > pieces.MaxBytes {
			err = cmp.Or(err, account.Add(v.Size()))
		}
	}
	err = cmp.Or(err, push.UnlessCancelled(w, out.batch))
	for _, v := range out.results {
		if v.Size() > pieces.MaxBytes {
			*v = *vector.New(v.Type)
		}
	}
	return err
}
