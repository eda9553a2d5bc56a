package wayang

import (
	"context"
	"iter"

	"github.com/wayang/wayang/compiler/sql"
	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/job"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer/explain"
)

// Sampling says whether a query with an error bound was answered from a sample, why not, and how much was read.
type Sampling = explain.Sampling

// ErrorWithin lets the table's aggregates be estimated from a sample, as ERROR WITHIN does in SQL. With the given
// confidence, all of them are within the bound and no group is missing. Where that cannot be promised they are exact.
// Both numbers are fractions, such as 0.02 and 0.99. A confidence of 0 stands for 0.95.
func (t *Table) ErrorWithin(bound, confidence float64) *Table {
	return t.then(job.Caller(), func(_ *job.Compilation, input sql.Relation) (sql.Relation, error) {
		within := errorBound(bound, confidence)
		return input.Within(within), within.Check()
	})
}

// WithErrorBound applies [Table.ErrorWithin] to every result and write that has no bound of its own. A bound of 0 asks
// for exact answers again.
func WithErrorBound(bound, confidence float64) Option {
	return func(s *settings) {
		s.ErrorBound = operators.ErrorBound{}
		if bound != 0 {
			s.ErrorBound = errorBound(bound, confidence)
		}
	}
}

func errorBound(bound, confidence float64) operators.ErrorBound {
	if confidence == 0 {
		confidence = operators.DefaultConfidence
	}
	return operators.ErrorBound{Error: bound, Confidence: confidence}
}

// WithSampling reports what became of each error bound, before the first row. Without it, that is a warning.
func WithSampling(report func(Sampling)) Option { return func(s *settings) { s.Notice = report } }

// Approximation is a table's rows at one stage of [Table.Approximations].
type Approximation struct {
	Result
	// Final marks the answer, which keeps the promise of the bound. An earlier estimate may be off, and may lack groups.
	Final    bool
	Sampling Sampling
}

// Approximations computes a table that has an error bound, and yields ever closer estimates on the way. The last is the
// answer that [Table.Collect] gives, or a failure. Leaving the loop early cancels the job and waits for it to end.
func (t *Table) Approximations(ctx context.Context) iter.Seq2[*Approximation, error] {
	return func(yield func(*Approximation, error) bool) {
		if t == nil || t.context == nil {
			yield(nil, job.ErrNoContext)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		estimates, err := make(chan *Approximation), guard.ErrExited
		go func() {
			defer close(estimates)
			err = t.estimate(ctx, func(estimate *Approximation) { estimates <- estimate })
		}()
		defer func() {
			cancel()
			for range estimates { //nolint:revive // only the job's end is awaited
			}
		}()
		for estimate := range estimates {
			if !yield(estimate, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

func (t *Table) estimate(ctx context.Context, give func(*Approximation)) error {
	final := &Approximation{Final: true}
	watched := t.context.With(WithSampling(func(s Sampling) { final.Sampling = s }), func(s *settings) {
		s.Preview = func(preview job.Preview) {
			estimate := &Approximation{Result: Result{Fields: preview.Fields}, Sampling: preview.Sampling}
			for _, batch := range preview.Batches {
				estimate.add(batch)
			}
			give(estimate)
		}
	})
	result, err := (&Table{watched, t.recipe}).Collect(ctx)
	if err != nil {
		return err
	}
	final.Result = *result
	give(final)
	return nil
}
