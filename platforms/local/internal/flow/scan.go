package flow

import (
	"context"
	"slices"
	"sync"

	"github.com/samber/lo"

	"github.com/wayang/wayang/internal/compute/bounds"
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/vector"
)

// Scan reads a source, leaving out what it can of the rows that operators above it would drop.
type Scan struct {
	env     Env
	source  platforms.Source
	request platforms.ScanRequest
	columns []operators.Column

	terms   []term
	place   string // of the terms
	unused  []bool // for each column, whether only the terms read it
	sieves  []columnSieve
	cutoff  *Cutoff
	keyed   []int // the columns that hold its first keys
	sifters *Local[sifter]
}

// Sieve carries the keys of a join's build side to the scans under its probe side. Keys is set before they start.
type Sieve struct {
	Keys   *keys.Filter
	Wanted bool // whether any scan uses it
}

type columnSieve struct {
	*Sieve
	column int
}

// term is a part of a scan's filter.
type term struct {
	columns   []int
	conjuncts []operators.Expr
	mayFail   bool
}

// isRange reports whether a term passes every value of its one column that lies between two that it passes.
func (t term) isRange() bool {
	return len(t.columns) == 1 && !t.mayFail && lo.EveryBy(t.conjuncts, func(conjunct operators.Expr) bool {
		e, _, _ := bounds.RangeOf(conjunct)
		_, isColumn := e.(*operators.Ref)
		return isColumn && joincond.Mirrored(conjunct.(*operators.Call).Func) != ""
	})
}

// NewScan returns a scan that gives a column for each of some fields.
func NewScan(env Env, source platforms.Source, fields []int, columns []operators.Column) *Scan {
	s := &Scan{env: env, source: source, request: platforms.ScanRequest{Fields: fields}, columns: columns}
	s.sifters = NewLocal(env, s.newSifter)
	return s
}

// Filter makes the scan give only the rows for which a predicate is true. It may be called once. The conjuncts that
// read the same columns stay together, and so do all that can fail, in their order. Any column but the used ones
// may then hold anything.
func (s *Scan) Filter(predicate operators.Expr, place string, used operators.ColumnMask) {
	for _, column := range s.columns {
		s.unused = append(s.unused, !used.Has(column))
	}
	var fallible []operators.Expr
	for _, conjunct := range operators.Conjuncts(predicate) {
		if operators.MayFail(conjunct) || operators.Volatile(conjunct) {
			fallible = append(fallible, conjunct)
			continue
		}
		columns := s.readBy(conjunct)
		at := slices.IndexFunc(s.terms, func(t term) bool { return slices.Equal(t.columns, columns) })
		if at < 0 {
			at, s.terms = len(s.terms), append(s.terms, term{columns: columns})
		}
		s.terms[at].conjuncts = append(s.terms[at].conjuncts, conjunct)
	}
	if len(fallible) > 0 {
		s.terms = append(s.terms, term{s.readBy(fallible...), fallible, true})
	}
	s.place = place
}

// readBy returns the positions of the columns that expressions read.
func (s *Scan) readBy(exprs ...operators.Expr) (positions []int) {
	read := new(operators.Analysis).ReadBy(exprs...)
	for i, column := range s.columns {
		if read.Has(column) {
			positions = append(positions, i)
		}
	}
	return positions
}

// CutOff says that a row is of no use if it comes after a cutoff, and that the order of the rows does not matter. The
// columns hold the cutoff's first few keys.
func (s *Scan) CutOff(columns []int, cutoff *Cutoff) {
	for i, column := range columns {
		if t := s.columns[column].Type; t.IsNested() || !t.Equal(cutoff.Keys[i].Column.Type) {
			columns = columns[:i]
			break
		}
	}
	if len(columns) == 0 {
		return
	}
	key := cutoff.Keys[0]
	s.cutoff, s.keyed = cutoff, columns
	s.request.Top = &platforms.Top{
		Field: s.request.Fields[columns[0]], Descending: key.Descending, NullsFirst: key.NullsFirst,
		Cutoff: cutoff.first, Strict: len(cutoff.Keys) == 1,
	}
}

// OnlyMembers says which parts of a column are read, as [platforms.ScanRequest] does. With nil, all are.
func (s *Scan) OnlyMembers(column int, members platforms.Members) {
	field := s.request.Fields[column]
	if members == nil || lo.Count(s.request.Fields, field) > 1 {
		return
	}
	if s.request.Members == nil {
		s.request.Members = map[int]platforms.Members{}
	}
	s.request.Members[field] = members
}

// Bound says that a row is of no use unless a column lies in a closed range. A nil end is unlimited.
func (s *Scan) Bound(column int, low, high operators.Value) {
	s.request.Bounds = append(s.request.Bounds, s.bound(column, low, high))
}

// Sift says that a row is of no use unless a column passes a sieve.
func (s *Scan) Sift(column int, sieve *Sieve) {
	s.sieves, sieve.Wanted = append(s.sieves, columnSieve{sieve, column}), true
}

func (s *Scan) bound(column int, low, high operators.Value) platforms.Bound {
	return bounds.OnField(s.request.Fields[column], s.columns[column].Type, low, high)
}

// Run is the scan's [Flow].
func (s *Scan) Run(ctx context.Context, push Push) (err error) {
	request := s.request
	request.Bounds = slices.Clip(request.Bounds)
	for _, sieve := range s.sieves {
		if sieve.Keys.Min > sieve.Keys.Max {
			return nil
		}
		low, high := sieve.Keys.Ends()
		request.Bounds = append(request.Bounds, s.bound(sieve.column, low, high))
	}
	scanner, err := s.source.Scan(ctx, request)
	if err != nil {
		return err
	}
	defer func() {
		if closeErr := scanner.Close(); closeErr != nil && err == nil {
			err = closeErr
		}
	}()
	if len(s.terms)+len(s.sieves) == 0 && s.cutoff == nil {
		return s.env.Read(ctx, scanner.NewWorker, push)
	}
	return s.env.pull(ctx, push, func(w *Worker) (feeder, error) {
		sifter, err := s.sifters.Get(w)
		if err != nil {
			return nil, err
		}
		sifter.start(scanner.NewWorker())
		return sifter, nil
	})
}

func (s *Scan) newSifter() (*sifter, error) {
	var checks []*check
	if s.cutoff != nil {
		checks = append(checks, s.cutoff.newCheck(s.columns, s.keyed[:1]))
	}
	if len(s.keyed) > 1 { // apart, so that the other keys are decoded only if the first leaves any rows
		checks = append(checks, s.cutoff.newCheck(s.columns, s.keyed))
	}
	for _, sieve := range s.sieves {
		checks = append(checks, sieve.newCheck())
	}
	for _, t := range s.terms {
		predicate, err := eval.NewPredicate(s.columns, operators.AllOf(t.conjuncts...))
		if err != nil {
			return nil, err
		}
		passes := func(w *Worker, b *vector.Batch, rows []int32) ([]int32, error) {
			predicate.RunUnder(w.ctx, s.env.Stage)
			rows, err := predicate.Select(b, rows)
			return rows, At(s.place, err)
		}
		checks = append(checks, &check{columns: t.columns, passes: passes, mayFail: t.mayFail, isRange: t.isRange()})
	}
	return &sifter{checks: checks, columns: s.columns, unused: s.unused}, nil
}

func (s columnSieve) newCheck() *check {
	var passed []int32
	passes := func(_ *Worker, b *vector.Batch, rows []int32) ([]int32, error) {
		passed = s.Keys.Select(b.Columns[s.column], rows, passed)
		return passed, nil
	}
	return &check{columns: []int{s.column}, passes: passes, optional: true}
}

// Input returns the rows that come from another stage. Each batch is a morsel.
func Input(env Env, reader platforms.Reader) Flow {
	shared := &sharedReader{reader: reader}
	return func(ctx context.Context, push Push) error {
		return env.Read(ctx, func() platforms.MorselReader { return shared }, push)
	}
}

type sharedReader struct {
	mu     sync.Mutex
	reader platforms.Reader
	taken  int
	err    error
}

func (r *sharedReader) Next(ctx context.Context) (batch *vector.Batch, morsel int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil {
		batch, r.err = r.reader.Next(ctx)
		r.taken++
	}
	return batch, r.taken - 1, r.err
}
