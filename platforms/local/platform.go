// Package local is the go platform: a columnar, parallel engine in this process, which runs every operator but
// deep learning.
//
// A stage becomes pipelines that push batches from a source, through fused steps, to an operator that holds rows.
// Up to GOMAXPROCS workers share a pipeline by taking morsels of its source, and a small input stays on the calling
// goroutine. A source's order is kept through filters, projections and limits. Rows that are held are charged to
// the job's [platforms.Budget], and go to disk when it runs short.
package local

import (
	"context"
	"errors"
	"fmt"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/plan"
)

// Platform is the go platform.
type Platform struct{}

var _ interface {
	platforms.Platform
	platforms.Catalog
} = (*Platform)(nil)

// New returns the go platform.
func New() *Platform { return &Platform{} }

// Profile implements [platforms.Platform]. The costs are wall time on two cores.
func (*Platform) Profile() platforms.Profile {
	return platforms.Profile{
		Name: platforms.Go, Engine: platforms.Go, Channel: platforms.Stream, TextSubtypes: true, Numerics: true,
		RangeJoins: true,
		Conversions: []platforms.Conversion{
			{From: platforms.Stream, To: platforms.Buffer, Work: platforms.HoldWork},
			{From: platforms.Buffer, To: platforms.Stream},
		},
		Costs: platforms.Costs{
			platforms.ScanWork:     {Fixed: 50_000, PerRow: 0.5, PerValue: 3},
			platforms.FilterWork:   {Fixed: 1000, PerRow: 0.3, PerValue: 0.5},
			platforms.ProjectWork:  {Fixed: 1000, PerRow: 0.1, PerValue: 0.7},
			platforms.BuildWork:    {Fixed: 5000, PerRow: 15, PerValue: 3},
			platforms.ProbeWork:    {Fixed: 2000, PerRow: 3, PerValue: 1.5},
			platforms.PairWork:     {PerRow: 4},
			platforms.GroupWork:    {Fixed: 5000, PerRow: 6, PerValue: 1.5},
			platforms.SpillWork:    {PerRow: 15},
			platforms.SortWork:     {Fixed: 3000, PerRow: 1.5, PerValue: 8},
			platforms.WindowWork:   {Fixed: 5000, PerRow: 20, PerValue: 15},
			platforms.WriteWork:    {Fixed: 500_000, PerRow: 10, PerValue: 25},
			platforms.FunctionWork: {Fixed: 1000, PerRow: 5, PerValue: 3},
			platforms.TrainWork:    {Fixed: 20_000, PerRow: 3, PerValue: 0.6},
			platforms.PredictWork:  {Fixed: 20_000, PerRow: 8, PerValue: 1},
			platforms.GraphWork:    {Fixed: 20_000, PerRow: 3},
			platforms.HoldWork:     {Fixed: 1000, PerRow: 1, PerValue: 3},
		},
	}
}

// Accepts implements [platforms.Platform]. It declines only deep learning, and the tables of other platforms.
func (*Platform) Accepts(node operators.Node) (err error) {
	if t, needed := operators.NeedsEngine(node); needed {
		return fmt.Errorf("only the platform %s can compare values of the type %s, or read them from text", t.Platform(), t)
	}
	switch node := node.(type) {
	case *operators.Scan:
		_, err = plan.SourceOf(node.Table)
	case *operators.Write:
		_, err = sinkOf(node.Target)
	case *operators.Algorithm:
		err = plan.Runs(node.Method)
	case *operators.Output:
		err = errors.New("an output runs on no platform")
	}
	return err
}

func sinkOf(target *operators.Target) (platforms.Sink, error) {
	sink, ok := target.Handle.(platforms.Sink)
	if !ok || target.Platform != platforms.Go {
		return nil, fmt.Errorf("the target %s is on the platform %s", target.Name, target.Platform)
	}
	return sink, nil
}

// Describe implements [platforms.Platform]. Nothing is sent anywhere, so it returns "".
func (*Platform) Describe(*platforms.Stage) (string, error) { return "", nil }

// Begin implements [platforms.Platform]. It never waits.
func (*Platform) Begin(_ context.Context, job platforms.Job) (platforms.Session, error) {
	return &session{job}, nil
}

// Close implements [platforms.Platform].
func (*Platform) Close() error { return nil }

// Tables implements [platforms.Catalog]. The platform names no tables of its own: its scans bring their sources.
func (*Platform) Tables(context.Context) ([]platforms.TableName, error) { return nil, nil }

// Table implements [platforms.Catalog], and always fails.
func (*Platform) Table(_ context.Context, name platforms.TableName) (*operators.Table, error) {
	return nil, fmt.Errorf("the go platform has no table named %s", name.Name)
}

// Statistics implements [platforms.Catalog] by asking the table's [platforms.Source].
func (*Platform) Statistics(ctx context.Context, table *operators.Table) (*platforms.Statistics, error) {
	source, err := plan.SourceOf(table)
	if err != nil {
		return nil, err
	}
	return source.Statistics(ctx)
}
