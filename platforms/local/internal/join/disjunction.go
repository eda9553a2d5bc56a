package join

import (
	"context"

	"github.com/wayang/wayang/internal/compute/joincond"
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/local/internal/keys"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// disjunction is the residual index for a = x OR b = y: a hash table for each choice. A pair that several choices
// admit is offered by the first of them.
type disjunction struct {
	choices []choice
	account store.Account
}

type choice struct {
	columns []int // among the operands of either side
	index   *keys.Index
	ids     []int32 // of each build row
}

// KeyOf returns the key by which a hash table compares two expressions.
func KeyOf(a, b operators.Expr, nullsMatch bool) keys.Key {
	t := a.Type()
	if b.Type().Precision > t.Precision {
		t = b.Type()
	}
	return keys.Key{Type: t, Strict: !nullsMatch}
}

func planDisjunction(terms []operators.Expr, d joincond.Disjunction) *residualPlan {
	const operandBytes = 16
	plan := &residualPlan{rest: terms}
	if d.Exact {
		plan.rest = joincond.Without(terms, d.Term)
	}
	for _, equalities := range d.Choices {
		for _, c := range equalities {
			plan.build, plan.probe = append(plan.build, c.Left), append(plan.probe, c.Right)
		}
		plan.rowBytes += indexBytes + operandBytes*int64(len(equalities))
	}
	plan.index = func(ctx context.Context, j *Join, operands *store.Table) (residualIndex, error) {
		x := &disjunction{account: j.Env.Account(holder)}
		return x, x.fill(ctx, j, operands, d.Choices)
	}
	return plan
}

func (x *disjunction) fill(ctx context.Context, j *Join, operands *store.Table, choices [][]joincond.Comparison) error {
	next := 0
	for _, equalities := range choices {
		var columns []int
		var key []keys.Key
		for _, c := range equalities {
			columns, key = append(columns, next), append(key, KeyOf(c.Left, c.Right, c.Func == operators.NotDistinct))
			next++
		}
		if len(j.Keys) > 0 {
			columns, key = append(columns, len(operands.Types)-1), append(key, keys.Key{Type: operators.BigInt, Strict: true})
		}
		index, err := keys.NewIndex(j.Env.Crew(ctx), operands, columns, key, j.Env.Account(holder))
		if err != nil {
			return err
		}
		x.choices = append(x.choices, choice{columns, index, index.IDs(operands.Len())})
	}
	return x.account.Add(4 * int64(len(choices)) * int64(operands.Len()))
}

func (x *disjunction) release() {
	x.account.Release()
	for _, c := range x.choices {
		c.index.Release()
	}
}

// choiceFinder is one worker's search of a disjunction.
type choiceFinder struct {
	*disjunction
	scratch       []keys.Scratch
	found         [][]int32       // for each choice, the id of each probe row
	seen          []vector.Bitmap // for each choice, the ids whose rows are all found
	keyIDs        *vector.Vector
	operands, key []*vector.Vector
	fresh         []int32
}

func (x *disjunction) newFinder() finder {
	f := &choiceFinder{
		disjunction: x, keyIDs: vector.New(operators.BigInt), seen: make([]vector.Bitmap, len(x.choices)),
		scratch: make([]keys.Scratch, len(x.choices)), found: make([][]int32, len(x.choices)),
	}
	return f.find
}

func (f *choiceFinder) find(p *prober, operands []*vector.Vector, rows, ids []int32) (err error) {
	setIDs(f.keyIDs, ids)
	f.operands = append(append(f.operands[:0], operands...), f.keyIDs)
	for at, c := range f.choices {
		f.key = f.key[:0]
		for _, column := range c.columns {
			f.key = append(f.key, f.operands[column])
		}
		f.found[at], err = c.index.Find(&f.scratch[at], f.key, len(rows))
		if err != nil {
			return err
		}
		for i, id := range f.found[at] {
			if id < 0 || ids[i] < 0 {
				continue
			}
			matches := c.index.Rows(id)
			switch {
			case p.Pairs:
				matches = f.withoutRepeats(matches, at, i)
			case p.test == nil && p.Build.Keep != None && f.isRepeat(at, id):
				continue
			}
			_, err = p.offer(rows[i], matches)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// isRepeat reports whether a choice's id has been looked up before.
func (f *choiceFinder) isRepeat(choice int, id int32) bool {
	f.seen[choice] = store.Extended(f.seen[choice], int(id)/64+1)
	repeat := f.seen[choice].Has(int(id))
	f.seen[choice].Set(int(id))
	return repeat
}

// withoutRepeats drops the matches that probe row i has had from the choices before the given one.
func (f *choiceFinder) withoutRepeats(matches []int32, before, i int) []int32 {
	for at, earlier := range f.choices[:before] {
		id := f.found[at][i]
		if id < 0 {
			continue
		}
		fresh := f.fresh[:0] // may be the memory of matches, which it never overtakes
		for _, match := range matches {
			if earlier.ids[match] != id {
				fresh = append(fresh, match)
			}
		}
		matches, f.fresh = fresh, fresh
	}
	return matches
}
