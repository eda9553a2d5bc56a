package parquet

import (
	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

var errBadLevels = corrupt("its levels do not describe whole rows")

// columnReader assembles the vector of a column, or of a part of a nested one, in the table's type.
type columnReader struct {
	typ      operators.Type
	node     *node // nil if the file lacks the column
	children []*columnReader
	witness  *columnReader  // a member that is read only for the shape of a struct, if no other is read
	leaf     *leafReader    // the node's own, or the first below it, whose levels give its shape
	out      *vector.Vector // for NULLs, and for values that had to be widened
	nested   vector.Vector  // whose children are those of the readers below
	zeros    []int32        // the positions that repeat a constant
}

// bind prepares to read a file's node. It keeps its buffers from file to file, and adds its leaves to those given.
func (c *columnReader) bind(n *node, leaves []*leafReader) []*leafReader {
	c.node = n
	if c.out == nil {
		c.out = vector.New(c.typ)
	}
	switch {
	case n == nil, n.constant != nil:
		return leaves
	case n.leaf != nil:
		return append(leaves, c.bindLeaf())
	}
	members := c.typ.Members()
	for _, member := range members[len(c.children):] {
		c.children = append(c.children, &columnReader{typ: member.Type})
	}
	sources, first := n.children, len(leaves)
	if c.typ.Kind == operators.KindStruct {
		sources = n.childrenFor(members)
	}
	for i, child := range c.children {
		leaves = child.bind(sources[i], leaves)
	}
	c.witness = nil
	if len(leaves) == first {
		c.witness = &columnReader{typ: n.children[0].typ}
		leaves = c.witness.bind(n.children[0], leaves)
	}
	c.leaf = leaves[first]
	return leaves
}

func (c *columnReader) bindLeaf() *leafReader {
	stored := storedType(c.node.typ, c.typ)
	if c.leaf == nil || len(c.children) > 0 || !c.leaf.values.out.Type.Equal(stored) {
		c.leaf, c.children = &leafReader{values: valueReader{out: vector.New(stored)}}, nil
	}
	c.leaf.node, c.leaf.values.leaf = c.node, c.node.leaf
	c.leaf.values.dictionary = nil
	return c.leaf
}

// read returns the column's next rows.
func (c *columnReader) read(rows int) (*vector.Vector, error) {
	if err := c.readLeaves(rows); err != nil {
		return nil, err
	}
	return c.assemble(rows)
}

func (c *columnReader) readLeaves(rows int) error {
	if c.node == nil || c.node.constant != nil {
		return nil
	}
	if c.node.leaf != nil {
		return c.leaf.read(rows)
	}
	if c.witness != nil {
		return c.witness.readLeaves(rows)
	}
	for _, child := range c.children {
		if err := child.readLeaves(rows); err != nil {
			return err
		}
	}
	return nil
}

// assemble returns the vector of n values that the leaves have read.
func (c *columnReader) assemble(n int) (*vector.Vector, error) {
	switch {
	case c.node == nil || c.node.typ.Kind == operators.KindNull:
		return c.nulls(n), nil
	case c.node.constant != nil:
		return c.repeatConstant(n), nil
	case c.node.leaf != nil:
		return c.assembleLeaf(n)
	}
	v, below := &c.nested, n
	v.Type, v.Layout = c.typ, vector.LayoutOf(c.typ)
	if err := c.leaf.shape(v, c.node.levels, n); err != nil {
		return nil, err
	}
	if v.Layout == vector.Lists {
		v.Offsets = c.leaf.appendOffsets(v.Offsets[:0], c.node.levels)
		below = int(v.Offsets[n])
	}
	v.Children = v.Children[:0]
	for _, child := range c.children {
		part, err := child.assemble(below)
		if err != nil {
			return nil, err
		}
		v.Children = append(v.Children, part)
	}
	return v, nil
}

func (c *columnReader) nulls(n int) *vector.Vector {
	c.out.Reset()
	for range n {
		c.out.AppendNull()
	}
	return c.out
}

func (c *columnReader) assembleLeaf(n int) (*vector.Vector, error) {
	v := c.leaf.values.out
	if !v.Type.Equal(c.typ) {
		if err := widen(c.out, v); err != nil {
			return nil, err
		}
		v = c.out
	}
	present := v.Len
	if err := c.leaf.shape(v, c.node.levels, n); err != nil {
		return nil, err
	}
	if present < n {
		spreadValues(v, present)
	}
	return v, nil
}

// shape gives v the length n, and the NULLs that the batch's levels give a node above or at the leaf.
func (r *leafReader) shape(v *vector.Vector, at levels, n int) error {
	v.Len, v.Valid = n, v.Valid[:0]
	if len(r.defs) == 0 {
		return nil
	}
	v.Valid, _ = extend(v.Valid, (n+63)/64)
	clear(v.Valid)
	count, present := 0, 0
	for i, def := range r.defs {
		if def < at.exists || len(r.reps) > 0 && r.reps[i] > at.repeats {
			continue
		}
		if count == n {
			return errBadLevels
		}
		bit := uint64(uint32(at.defined-1-def) >> 31) // def >= at.defined, without a branch
		v.Valid[count>>6] |= bit << (count & 63)
		count, present = count+1, present+int(bit)
	}
	switch {
	case count != n:
		return errBadLevels
	case present == n:
		v.Valid = v.Valid[:0]
	case n&63 != 0:
		v.Valid[n>>6] |= ^uint64(0) << (n & 63)
	}
	return nil
}

// appendOffsets appends where each list of a node starts among its elements, and where the last one ends.
func (r *leafReader) appendOffsets(offsets []int32, list levels) []int32 {
	element, elements := list.element(), int32(0)
	for i, def := range r.defs {
		if r.reps[i] <= list.repeats && def >= list.exists {
			offsets = append(offsets, elements)
		}
		if r.reps[i] <= element.repeats && def >= element.exists {
			elements++
		}
	}
	return append(offsets, elements)
}

// spreadValues moves the values that lie at the start of v to the positions that are not NULL.
func spreadValues(v *vector.Vector, present int) {
	switch v.Layout {
	case vector.Ints:
		v.Ints = spread(v.Ints, v.Valid, v.Len)
	case vector.Wides:
		v.Wides = spread(v.Wides, v.Valid, v.Len)
	case vector.Floats:
		v.Floats = spread(v.Floats, v.Valid, v.Len)
	case vector.Spans:
		v.Spans = spread(v.Spans, v.Valid, v.Len)
	case vector.Dictionary:
		v.Codes = spread(v.Codes, v.Valid, v.Len)
	default:
		v.Offsets, _ = extend(v.Offsets, v.Len-present)
		for i := v.Len - 1; i >= present; i-- {
			v.Offsets[i+1] = v.Offsets[present]
			present -= int(v.Valid[i>>6] >> (i & 63) & 1)
		}
	}
}

func spread[T any](values []T, valid vector.Bitmap, n int) []T {
	var zero T
	present := len(values)
	values, _ = extend(values, n-present)
	for i := n - 1; i >= present; i-- {
		if valid.Has(i) {
			present--
			values[i] = values[present]
		} else {
			values[i] = zero
		}
	}
	return values
}
