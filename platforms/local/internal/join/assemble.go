package join

import (
	"github.com/wayang/wayang/internal/compute/pieces"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

type origin uint8

const (
	fromProbe origin = iota
	fromBuild
	fromMark
)

// assembler puts together batches whose columns come from both sides.
type assembler struct {
	parts []part
	batch vector.Batch
	// probeOnly says that no column comes from the build side.
	probeOnly bool
}

type part struct {
	origin
	column int
	own    *vector.Vector
}

func (j *Join) newAssembler(columns []operators.Column) assembler {
	a := assembler{batch: vector.Batch{Columns: make([]*vector.Vector, len(columns))}, probeOnly: true}
	inProbe, inBuild := operators.Finder(j.Probe.Columns), operators.Finder(j.Build.Columns)
	probed := operators.MaskOf(j.Probe.Columns...)
	for _, c := range columns {
		p := part{origin: fromMark, own: vector.New(c.Type)}
		if probed.Has(c) {
			p.origin, p.column = fromProbe, inProbe(c.ID)
		} else if at := inBuild(c.ID); at >= 0 {
			p.origin, p.column, a.probeOnly = fromBuild, at, false
		}
		a.parts = append(a.parts, p)
	}
	return a
}

// fit returns how many of the pairs make one batch. Nil for probeRows says that no probe row repeats, so that their
// batch bounds them already.
func (a *assembler) fit(probe *vector.Batch, probeRows []int32, build *store.Table, buildRows []int32) int {
	return pieces.Fit(len(buildRows), func(n int) int64 {
		var size int64
		for _, p := range a.parts {
			if p.origin == fromBuild {
				size += build.Column(p.column).Size(buildRows[:n])
			} else if probeRows != nil {
				size += pieces.Size(probe.Columns[p.column], probeRows[:n])
			}
		}
		return size
	})
}

// pairs returns a row for each pair. Nil for probeRows stands for each row of the probe batch, once.
func (a *assembler) pairs(probe *vector.Batch, probeRows []int32, j *Join, buildRows []int32) (*vector.Batch, error) {
	a.batch.Len = len(buildRows)
	for i, p := range a.parts {
		var err error
		switch a.batch.Columns[i] = p.own; {
		case p.origin == fromBuild:
			err = j.gather(p.own, p.column, buildRows)
		case probeRows == nil:
			a.batch.Columns[i] = probe.Columns[p.column]
		default:
			err = store.Take(p.own, probe.Columns[p.column], probeRows)
		}
		if err != nil {
			return nil, err
		}
	}
	return &a.batch, nil
}

// alone returns a batch of one side, without a copy, beside NULLs for the other and a mark from matched.
func (a *assembler) alone(side origin, b *vector.Batch, matched vector.Bitmap) *vector.Batch {
	a.batch.Len = b.Len
	for i, p := range a.parts {
		switch a.batch.Columns[i] = p.own; p.origin {
		case side:
			a.batch.Columns[i] = b.Columns[p.column]
		case fromMark:
			p.own.Ints, p.own.Len = store.Sized(p.own.Ints, b.Len), b.Len
			for row := range p.own.Ints {
				p.own.Ints[row] = int64(matched[row/64] >> (row % 64) & 1)
			}
		default:
			p.own.Reset()
			for range b.Len {
				p.own.AppendNull()
			}
		}
	}
	return &a.batch
}
