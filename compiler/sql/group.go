package sql

import (
	"fmt"
	"slices"

	"github.com/samber/lo"

	"github.com/wayang/wayang/compiler/internal/syntax"
	"github.com/wayang/wayang/operators"
)

// groupKey is an expression of GROUP BY.
type groupKey struct {
	expr    operators.Expr
	match   operators.Expr   // what stands for the key above the grouping; usually expr itself
	in, out operators.Column // below and above the grouping; they differ only with several grouping sets
}

// grouping is a call of grouping(), whose value is a constant in each grouping set.
type grouping struct {
	column operators.Column
	keys   []int
}

// findKey returns the position of e among the keys, or -1.
func (b *block) findKey(e operators.Expr) int { return b.findHashedKey(hashOf(e), e) }

func (b *block) findHashedKey(hash uint64, e operators.Expr) int {
	return b.keyIndex.find(hash, func(i int) bool { return operators.Same(b.keys[i].match, e) })
}

// repeatedKey returns the position of the key with a subquery that e repeats, or -1. Each binding of a subquery has
// its own columns, so only its text shows that an expression is such a key.
func (s *scope) repeatedKey(e *syntax.Expr) int {
	const bytesPerStep = 64
	if len(s.block.writtenKeys) == 0 || !e.HasSubquery() {
		return -1
	}
	text := e.Fingerprint()
	s.spend(e.At, len(text)/bytesPerStep)
	return lo.ValueOr(s.block.writtenKeys, text, -1)
}

// addKey returns the position of e among the keys. Written is its text, or nil.
func (s *scope) addKey(written *syntax.Expr, name string, e operators.Expr) int {
	b := s.block
	if i := max(s.repeatedKey(written), b.findKey(e)); i >= 0 {
		return i
	}
	column := operators.NewColumn(name, e.Type())
	if ref, ok := e.(*operators.Ref); ok && s.visible.hasColumn(ref.Column) {
		column = ref.Column
	}
	if written.HasSubquery() {
		if b.writtenKeys == nil {
			b.writtenKeys = map[string]int{}
		}
		b.writtenKeys[written.Fingerprint()] = len(b.keys)
	}
	return s.appendKey(lo.FromPtr(written).At, groupKey{expr: e, match: e, in: column, out: column})
}

func (s *scope) appendKey(at int, key groupKey) int {
	b := s.block
	if len(b.keys) == maxListed {
		s.errorf(at, "GROUP BY has at most %d keys", maxListed)
	}
	b.keyIndex.add(hashOf(key.match), len(b.keys))
	b.keys = append(b.keys, key)
	return len(b.keys) - 1
}

// groupByOutput makes an output a key.
func (s *scope) groupByOutput(o *output) int {
	i := s.addKey(o.syntax, o.Name, settled(s.in("GROUP BY", 0).bindOutput(o)))
	o.expr = s.block.keys[i].match
	return i
}

// groupBy binds a list of keys and grouping sets. Its sets are every combination of its entries' sets.
func (s *scope) groupBy(clause *syntax.GroupBy, list *selectList) {
	g := grouper{scope: s, list: list, twins: map[*output]int{}}
	g.hasSets = slices.ContainsFunc(clause.Entries, func(e *syntax.Expr) bool { return e.Kind == syntax.GroupingSet })
	sets := [][]int{{}}
	for _, e := range clause.Entries {
		own := g.setsOf(e)
		if len(sets)*len(own) > maxListed {
			s.errorf(e.At, "GROUP BY has at most %d grouping sets", maxListed)
		}
		if s.err != nil {
			return
		}
		sets = g.combinations(e.At, sets, own)
	}
	for i, set := range sets {
		sets[i] = lo.Uniq(set)
	}
	if clause.Distinct {
		sets = lo.UniqBy(sets, func(set []int) string { return fmt.Sprint(slices.Sorted(slices.Values(set))) })
	}
	s.setGroupingSets(sets)
}

// groupByAll groups by each output that reads the input and calls no aggregate, window function or unnest.
func (s *scope) groupByAll(at int, outputs []output) {
	var set []int
	for i := range outputs {
		o := &outputs[i]
		varies := operators.Volatile(o.expr) || s.readsOwnRow(o.expr)
		if o.needs == 0 && varies && s.spend(at, 1) {
			set = append(set, s.groupByOutput(o))
		}
	}
	if len(set) > 0 {
		s.setGroupingSets([][]int{lo.Uniq(set)})
	}
}

// grouper binds the entries of one GROUP BY.
type grouper struct {
	*scope
	list    *selectList
	hasSets bool
	twins   map[*output]int // the keys of the outputs that repeat an earlier output
}

// combinations returns each set of a joined with each set of b. It may change a.
func (g grouper) combinations(at int, a, b [][]int) [][]int {
	combined := make([][]int, 0, len(a)*len(b))
	for _, first := range a {
		for _, second := range b {
			if len(b) > 1 {
				g.spend(at, len(first))
				first = slices.Clip(first) // so that append copies it
			}
			if !g.spend(at, len(second)) {
				return a
			}
			combined = append(combined, append(first, second...))
		}
	}
	return combined
}

// setsOf returns the grouping sets of one entry.
func (g grouper) setsOf(e *syntax.Expr) [][]int {
	const mostInCube, mostInRollup = 12, 256
	if e.Kind != syntax.GroupingSet {
		return [][]int{g.keysOf(e)}
	}
	if e.Text == "cube" && len(e.Args) > mostInCube || e.Text == "rollup" && len(e.Args) > mostInRollup {
		g.errorf(e.At, "a CUBE has at most %d entries, and a ROLLUP %d", mostInCube, mostInRollup)
	}
	var sets [][]int
	if e.Text != "grouping sets" {
		sets = [][]int{{}}
	}
	for _, entry := range e.Args {
		switch {
		case g.err != nil || len(sets) > maxListed:
			return sets
		case e.Text == "rollup":
			sets = slices.Insert(sets, 0, slices.Concat(sets[0], g.keysOf(entry)))
		case e.Text == "cube":
			sets = g.combinations(entry.At, sets, [][]int{g.keysOf(entry), {}})
		default:
			sets = append(sets, g.setsOf(entry)...)
		}
	}
	return sets
}

// keysOf binds one key, or several in parentheses. A name stands for an output only if no input column has it.
func (g grouper) keysOf(e *syntax.Expr) []int {
	if e.Kind == syntax.Row {
		return lo.FlatMap(e.Args, func(arg *syntax.Expr, _ int) []int { return g.keysOf(arg) })
	}
	if !g.spend(e.At, 1) {
		return nil
	}
	in := g.in("GROUP BY", 0)
	if e.Kind != syntax.Name || in.lookUp(e).owner != in {
		if o := in.namedOutput(e, g.list); o != nil {
			return []int{g.keyOfOutput(e.At, o)}
		}
		in.hintAtOutputs(e, g.list)
	}
	name := label(e)
	if name == unnamed {
		name = "key"
	}
	return []int{g.addKey(e, name, in.adapted(e.At, syntax.GroupKey, in.expr(e)))}
}

// keyOfOutput makes an output a key. As in PostgreSQL, two outputs that are written alike are two keys, so that a
// grouping set can have one and not the other.
func (g grouper) keyOfOutput(at int, o *output) int {
	if !g.hasSets || o.syntax == nil || g.list.writtenAs(o.syntax) == o {
		return g.groupByOutput(o)
	}
	if _, known := g.twins[o]; !known {
		e := settled(g.in("GROUP BY", 0).bindOutput(o))
		column := operators.NewColumn(o.Name, e.Type())
		o.expr = column.Ref()
		g.twins[o] = g.appendKey(at, groupKey{expr: e, match: o.expr, in: column, out: column})
	}
	return g.twins[o]
}

func (s *scope) setGroupingSets(sets [][]int) {
	b := s.block
	b.sets, b.keyOutputs = sets, operators.ColumnSet{}
	for i, key := range b.keys {
		if len(sets) > 1 {
			b.keys[i].out = operators.NewColumn(key.in.Name, key.in.Type)
		}
		b.keyOutputs.Add(b.keys[i].out)
	}
}

// groupingCall binds grouping(a, b), which has a bit for each argument that the row's grouping set lacks.
func (s *scope) groupingCall(c *call) operators.Expr {
	const mostArgs = 31
	if s.allows&aggregates == 0 {
		return s.errorf(c.at, "grouping() is not allowed in %s", s.clause)
	}
	if len(c.args) == 0 || len(c.args) > mostArgs {
		return s.errorf(c.at, "grouping() takes 1 to %d arguments", mostArgs)
	}
	b, keys := s.block, make([]int, len(c.args))
	b.called |= aggregates
	for i, arg := range c.args {
		keys[i] = s.repeatedKey(arg)
		if keys[i] < 0 {
			keys[i] = b.findKey(s.in("grouping()", 0).expr(arg))
		}
		if keys[i] < 0 {
			return s.errorf(arg.At, "each argument of grouping() must be a key of GROUP BY")
		}
	}
	if len(b.sets) == 1 {
		return &operators.Literal{Of: operators.Integer, Value: int64(0)}
	}
	name := fmt.Sprint(keys)
	column, known := b.groupingColumns[name]
	if !known {
		if b.groupingColumns == nil {
			b.groupingColumns = map[string]operators.Column{}
		}
		column = operators.NewColumn("grouping", operators.Integer)
		b.groupingColumns[name] = column
		b.groupings = append(b.groupings, grouping{column, keys})
	}
	return column.Ref()
}

// aggregate builds the grouping.
func (b *block) aggregate() operators.Node {
	x := extend(b.input.Node)
	for _, key := range b.keys {
		if ref, ok := key.expr.(*operators.Ref); !ok || ref.Column.ID != key.in.ID {
			x.items = append(x.items, operators.Item{Column: key.in, Expr: settled(key.expr)})
		}
	}
	calls := lo.Map(b.aggregates, func(a aggregate, _ int) operators.AggregateCall {
		a.Order, a.Asked = x.sortColumns(a.order), true
		a.Args = slices.Clone(a.Args)
		for arg, key := range a.sortedArgs {
			a.Args[arg] = x.column("key", a.order[key].expr).Ref()
		}
		return a.AggregateCall
	})
	input := x.done()
	if len(b.sets) <= 1 {
		keys := lo.Map(b.keys, func(key groupKey, _ int) operators.Column { return key.in })
		return &operators.Aggregate{Meta: b.place, Input: input, Keys: keys, Calls: calls}
	}
	sets := &operators.GroupingSets{Meta: b.place, Input: input, Sets: b.sets, Calls: calls}
	for _, key := range b.keys {
		sets.Keys = append(sets.Keys, operators.GroupingKey{In: key.in, Out: key.out})
	}
	for _, g := range b.groupings {
		sets.Groupings = append(sets.Groupings, operators.Grouping{Column: g.column, Keys: g.keys})
	}
	return sets
}
