package job

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/wayang/wayang/internal/base/withhold"
	"github.com/wayang/wayang/internal/job/catalog"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/optimizer"
	"github.com/wayang/wayang/optimizer/explain"
	"github.com/wayang/wayang/platforms"
)

// A run is sealed from the moment that it touches what its grants do not cover, as through a view. Any message from an
// engine or a file may then hold a hidden name or value. So its warnings, its errors and its plan are withheld whole.

// Restrict narrows the settings to what the grants cover too. A grant that cannot be read fails every job.
func (s *Settings) Restrict(texts []string) {
	var grants []catalog.Grant
	for _, text := range texts {
		grant, err := catalog.ParseGrant(text)
		if err != nil {
			s.badGrant = err
			continue
		}
		grants = append(grants, grant)
	}
	if !slices.ContainsFunc(grants, catalog.Grant.IsEverything) {
		s.grants = append(slices.Clip(s.grants), grants)
	}
}

var errOtherGrants = errors.New("this table's context has grants, and the job's context does not have them")

// obeys reports whether the settings have at least the given restrictions. A job compiles all of its steps under its
// own settings, so a step from a context with other grants would escape them.
func (s *Settings) obeys(grants [][]catalog.Grant) bool {
	return len(grants) == 0 || len(grants) <= len(s.grants) && reflect.DeepEqual(grants, s.grants[:len(grants)])
}

func (r *run) seal() { r.sealed.Store(true) }

// unlessSealed returns a report that withholds the messages of a sealed run.
func (r *run) unlessSealed(report func(string)) func(string) {
	return func(message string) {
		if r.sealed.Load() {
			withhold.Report(r.ctx, message)
		} else if report != nil {
			report(message)
		}
	}
}

// shownEngines returns the job's engines without those that the grants hide, unless the job needs one of those.
func (c *Compilation) shownEngines() []platforms.Platform {
	if c.catalog.Hides(c.env.Planning.On) {
		c.seal()
	}
	return slices.DeleteFunc(c.engines(), func(platform platforms.Platform) bool {
		return !c.sealed.Load() && c.catalog.Hides(platform.Profile().Name)
	})
}

// asWritten returns a graph in which each view behind a barrier is a table.
func asWritten(roots []operators.Node) []operators.Node {
	return replaceBarriers(roots, func(_, barrier *operators.Barrier) operators.Node {
		columns := barrier.Columns()
		scan := operators.NewScan(&operators.Table{Name: barrier.View, Fields: operators.FieldsOf(columns)})
		scan.Cols = columns
		return scan
	})
}

// describeSealed returns a plan that has the query's own operators, and no platform, statement or estimate.
func (p *planned) describeSealed() *explain.Plan {
	stage := explain.Stage{ID: 1, Inputs: []int{}, Columns: []string{}, Operators: operators.Explain(asWritten(p.written)...)}
	objective := objectiveOf(p.env.Planning.Model)
	return &explain.Plan{Stages: []explain.Stage{stage}, Objective: objective, Sampling: p.sampling, Withheld: true}
}

// withheld returns the error of an attempt as the author of its query may see it.
func (c *Compilation) withheld(err error) error {
	if err == nil || !c.sealed.Load() || !c.bound || c.isOwnFailure(err) {
		return err
	}
	summary := "the query failed"
	var raised interface{ SQLState() string } // by a database
	if condition, ok := errors.AsType[platforms.Condition](err); ok {
		summary = condition.Error()
	} else if errors.As(err, &raised) && platforms.ConditionOf(raised.SQLState()) != nil {
		summary = platforms.ConditionOf(raised.SQLState()).Error()
	}
	for _, kind := range []error{platforms.ErrMemory, optimizer.ErrResident, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, kind) {
			summary = kind.Error()
		}
	}
	return withhold.Error(c.ctx, summary+"; the details are withheld, as they may tell of what is not granted", err)
}

// isOwnFailure reports whether an error comes from an expression that the query's author wrote, in this process. Its
// place tells, unless a view's expression can fail too, since that may have been moved into the author's.
func (c *Compilation) isOwnFailure(err error) bool {
	var analysis operators.Analysis
	hasFallibleView := slices.ContainsFunc(operators.Walk(operators.Children, c.roots...), func(n operators.Node) bool {
		_, isBarrier := n.(*operators.Barrier)
		return isBarrier && analysis.Of(n).MayFail
	})
	if hasFallibleView || !errors.As(err, new(platforms.Condition)) {
		return false
	}
	return slices.ContainsFunc(operators.Walk(operators.Children, asWritten(c.roots)...), func(n operators.Node) bool {
		place := n.Notes().Place
		return place != "" && strings.HasPrefix(err.Error(), place+": ")
	})
}
