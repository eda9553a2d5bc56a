package join

import (
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/flow"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// prober is one worker's part of a join.
type prober struct {
	*Join
	scratch    keys.Scratch
	keyVectors []*vector.Vector
	keyCopies  []*vector.Vector
	residual   *pairTest // nil if there is none
	run
	out assembler

	// Of the batch that is being probed.
	worker *flow.Worker
	batch  *vector.Batch
	push   flow.Push
	test   *pairTest // what the waiting pairs have yet to pass, or nil

	probeRows, buildRows []int32       // the waiting pairs
	matched              vector.Bitmap // rows of the probe batch, if that side keeps any
	kept                 []int32
}

// run is what a prober forgets when the join runs again.
type run struct {
	found    vector.Bitmap // rows of the build side, if that side keeps any
	searcher *searcher     // of the residual index, once it is needed
	entries  entryIDs

	rowsProbed, pairsTried int64
	postponed              *store.Table
}

// pairTest is a predicate over pairs of rows.
type pairTest struct {
	*eval.Predicate
	columns assembler
}

func (j *Join) newPairTest(e operators.Expr) (*pairTest, error) {
	columns := operators.ColumnsOf(e).Sorted()
	predicate, err := eval.NewPredicate(columns, e)
	return &pairTest{predicate, j.newAssembler(columns)}, err
}

func (j *Join) newProber() (p *prober, err error) {
	p = &prober{Join: j, out: j.newAssembler(j.Output), keyVectors: make([]*vector.Vector, len(j.Keys))}
	for _, column := range j.Probe.Keys {
		p.keyCopies = append(p.keyCopies, vector.New(j.Probe.Columns[column].Type))
	}
	if j.Residual != nil {
		p.residual, err = j.newPairTest(j.Residual)
	}
	return p, err
}

func (p *prober) probe(w *flow.Worker, b *vector.Batch, rows []int32, push flow.Push) error {
	ids, err := p.find(b, rows)
	if err != nil {
		return err
	}
	rows = store.Selected(b, rows)
	p.rowsProbed += int64(len(rows))
	p.worker, p.batch, p.push, p.test = w, b, push, p.residual
	p.probeRows, p.buildRows = p.probeRows[:0], p.buildRows[:0]
	if p.Probe.Keep != None {
		p.matched = store.Extended(p.matched[:0], (b.Len+63)/64)
	}
	if p.Build.Keep != None {
		p.found = store.Extended(p.found, (p.table.Len()+63)/64)
	}
	switch only, unique := p.index.Unique(); {
	case unique:
		p.pairUnique(rows, ids, only)
		err = p.flush()
	case p.narrowed != nil:
		err = p.pairByResidual(rows, ids)
	case !p.Pairs && p.residual == nil:
		p.noteMatches(rows, ids)
	default:
		err = p.pairAll(rows, ids)
	}
	if err != nil || p.Probe.Keep == None {
		return err
	}
	return p.pushKept(w, fromProbe, b, rows, p.matched, push)
}

func (p *prober) find(b *vector.Batch, rows []int32) ([]int32, error) {
	if len(p.Keys) == 1 && b.Columns[p.Probe.Keys[0]].Layout == vector.Dictionary {
		ids, err := p.findByCodes(b.Columns[p.Probe.Keys[0]], store.Selected(b, rows))
		if ids != nil || err != nil {
			return ids, err
		}
	}
	for i, column := range p.Probe.Keys {
		if p.keyVectors[i] = b.Columns[column]; rows == nil {
			continue
		}
		if err := store.Take(p.keyCopies[i], b.Columns[column], rows); err != nil {
			return nil, err
		}
		p.keyVectors[i] = p.keyCopies[i]
	}
	return p.index.Find(&p.scratch, p.keyVectors, store.Count(b, rows))
}

func (p *prober) pairUnique(rows, ids, only []int32) {
	probeRows, buildRows, n := store.Sized(p.probeRows, len(ids)), store.Sized(p.buildRows, len(ids)), 0
	for i, id := range ids {
		probeRows[n], buildRows[n] = rows[i], id
		n += int(^id>>31) & 1
	}
	if !p.out.probeOnly || p.residual != nil || p.Build.Keep != None { // otherwise nothing asks which row it is
		for i, id := range buildRows[:n] {
			buildRows[i] = only[id]
		}
	}
	p.probeRows, p.buildRows = probeRows[:n], buildRows[:n]
}

// noteMatches serves a join in which equal keys decide everything, and so needs no pairs.
func (p *prober) noteMatches(rows, ids []int32) {
	for i, id := range ids {
		if id < 0 {
			continue
		}
		switch matches := p.index.Rows(id); {
		case len(matches) == 0:
		case p.Probe.Keep != None:
			p.matched.Set(int(rows[i]))
		case !p.found.Has(int(matches[0])):
			for _, match := range matches {
				p.found.Set(int(match))
			}
		}
	}
}

// pairAll goes through all the pairs with equal keys.
func (p *prober) pairAll(rows, ids []int32) error {
	for i, id := range ids {
		if id < 0 {
			continue
		}
		_, err := p.offer(rows[i], p.index.Rows(id))
		if err != nil {
			return err
		}
	}
	return p.flush()
}

// seeksBuildRows reports whether all that counts is which build rows have a match.
func (p *prober) seeksBuildRows() bool { return !p.Pairs && p.Build.Keep != None }

// offer pairs a probe row with some build rows, and reports whether more would be of use. Where only the existence of
// a match counts, it leaves out the rows already known to have one.
func (p *prober) offer(row int32, matches []int32) (more bool, err error) {
	switch {
	case p.Pairs:
		return p.wait(row, matches)
	case p.Probe.Keep != None:
		return p.seekMatch(row, matches)
	case p.test == nil:
		setAll(p.found, matches)
		return true, nil
	}
	p.kept = p.kept[:0]
	for _, match := range matches {
		if !p.found.Has(int(match)) {
			p.kept = append(p.kept, match)
		}
	}
	if len(p.kept) == 0 {
		err = p.worker.Check()
		return err == nil, err
	}
	return p.wait(row, p.kept)
}

// seekMatch tests a long list in growing pieces, since its first rows often hold a match.
func (p *prober) seekMatch(row int32, matches []int32) (more bool, err error) {
	if p.test == nil && len(matches) > 0 {
		p.matched.Set(int(row))
	}
	for piece := 32; len(matches) > 0 && !p.matched.Has(int(row)); piece *= 2 {
		n := min(piece, len(matches))
		_, err = p.wait(row, matches[:n])
		if err == nil && n == piece {
			err = p.flush()
		}
		if err != nil {
			return false, err
		}
		matches = matches[n:]
	}
	return !p.matched.Has(int(row)), nil
}

// wait adds to the waiting pairs, and flushes each batch of them. It reports false with an error.
func (p *prober) wait(row int32, matches []int32) (bool, error) {
	for len(matches) > 0 {
		n := min(len(matches), vector.BatchRows-len(p.buildRows))
		probeRows, buildRows := p.probeRows, p.buildRows
		for _, match := range matches[:n] {
			probeRows, buildRows = append(probeRows, row), append(buildRows, match)
		}
		p.probeRows, p.buildRows, matches = probeRows, buildRows, matches[n:]
		if len(buildRows) < vector.BatchRows {
			break
		}
		err := p.flush()
		if err != nil {
			return false, err
		}
	}
	return true, nil
}

// flush tests the waiting pairs, notes those that pass, and pushes them if pairs are output.
func (p *prober) flush() error {
	w, b, push := p.worker, p.batch, p.push
	if err := w.Check(); err != nil || len(p.buildRows) == 0 {
		return err
	}
	p.pairsTried += int64(len(p.buildRows))
	if p.test != nil {
		if err := p.applyTest(); err != nil {
			return err
		}
	}
	probeRows, buildRows := p.probeRows, p.buildRows
	p.probeRows, p.buildRows = probeRows[:0], buildRows[:0]
	if p.Probe.Keep != None {
		setAll(p.matched, probeRows)
	}
	if p.Build.Keep != None {
		setAll(p.found, buildRows)
	}
	if !p.Pairs || len(buildRows) == 0 {
		return nil
	}
	_, unique := p.index.Unique()
	if unique && p.out.probeOnly {
		return push.Some(w, p.out.alone(fromProbe, b, nil), probeRows)
	}
	return p.eachBatch(&p.out, b, probeRows, buildRows, func(out *vector.Batch, _ int) error {
		return push.UnlessCancelled(w, out)
	})
}

// eachBatch assembles the pairs, in several batches if they are wide. Use also gets the index of a batch's first pair.
func (p *prober) eachBatch(a *assembler, b *vector.Batch, probeRows, buildRows []int32,
	use func(pairs *vector.Batch, first int) error,
) error {
	_, unique := p.index.Unique()
	for first := 0; first < len(buildRows); {
		repeated := probeRows[first:]
		if unique {
			repeated = nil
		}
		end := first + a.fit(b, repeated, p.table, buildRows[first:])
		taken := probeRows[first:end]
		if unique && len(taken) == b.Len {
			taken = nil
		}
		pairs, err := a.pairs(b, taken, p.Join, buildRows[first:end])
		if err != nil {
			return err
		}
		err = use(pairs, first)
		if err != nil {
			return err
		}
		first = end
	}
	return nil
}

func setAll(set vector.Bitmap, rows []int32) {
	for _, row := range rows {
		set.Set(int(row))
	}
}

// applyTest drops the waiting pairs that fail the test.
func (p *prober) applyTest() error {
	p.test.RunUnder(p.worker.Context(), p.Env.Stage)
	probeRows, buildRows, kept := p.probeRows, p.buildRows, 0
	err := p.eachBatch(&p.test.columns, p.batch, probeRows, buildRows, func(pairs *vector.Batch, first int) error {
		passed, err := p.test.Select(pairs, nil)
		if err != nil {
			return flow.At(p.Place, err)
		}
		for _, pair := range passed {
			probeRows[kept], buildRows[kept] = probeRows[first+int(pair)], buildRows[first+int(pair)]
			kept++
		}
		return nil
	})
	p.probeRows, p.buildRows = probeRows[:kept], buildRows[:kept]
	return err
}

// pushKept pushes those of a side's rows that it keeps.
func (p *prober) pushKept(w *flow.Worker, side origin, b *vector.Batch, rows []int32, matched vector.Bitmap,
	push flow.Push,
) error {
	keep := p.Probe.Keep
	if side == fromBuild {
		keep = p.Build.Keep
	}
	if keep != Marked {
		p.kept = p.kept[:0]
		for _, row := range rows {
			if matched.Has(int(row)) == (keep == Matched) {
				p.kept = append(p.kept, row)
			}
		}
		if rows = p.kept; len(rows) == 0 {
			return nil
		}
	}
	return push.Some(w, p.out.alone(side, b, matched), rows)
}
