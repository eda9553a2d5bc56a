package parquet

import (
	"slices"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms"
	"github.com/wayang/wayang/platforms/vector"
)

// columnReader assembles the vector of a column, or of a part of a nested one, in the table's type.
type columnReader struct {
	typ      operators.Type
	node     *node // nil if the file lacks the column
	children []*columnReader
	members  platforms.Members // those of a struct that are wanted; nil for all
	leaves   []*leafReader     // of a whole column
	witness  *columnReader     // a member that is read only for the shape of a struct, if no other is read
	leaf     *leafReader       // the node's own, or the first below it, whose levels give its shape
	out      *vector.Vector    // for NULLs, and for values that had to be widened
	nested   vector.Vector     // whose children are those of the readers below
	zeros    []int32           // the positions that repeat a constant
}

// bind prepares to read a file's node. It keeps its buffers from file to file, and adds its leaves to those given.
func (c *columnReader) bind(n *node, leaves []*leafReader) []*leafReader {
	c.node = n
	if c.out == nil {
		c.out = vector.New(c.typ)
	}
	c.out.Reset()
	switch {
	case n == nil, n.constant != nil:
		return leaves
	case n.leaf != nil:
		return append(leaves, c.bindLeaf())
	}
	members := c.typ.Members()
	for _, member := range members[len(c.children):] {
		c.children = append(c.children, &columnReader{typ: member.Type, members: c.members[member.Name]})
	}
	sources, first := n.children, len(leaves)
	if c.typ.Kind == operators.KindStruct {
		sources = c.wantedOf(n.childrenFor(members))
	}
	for i, child := range c.children {
		leaves = child.bind(sources[i], leaves)
	}
	c.witness = nil
	if len(leaves) == first {
		c.witness = &columnReader{typ: n.children[0].typ, members: platforms.Members{}}
		leaves = c.witness.bind(n.children[0], leaves)
	}
	c.leaf = leaves[first]
	return leaves
}

// wantedOf leaves out the members of a struct that nobody reads, as if the file lacked them.
func (c *columnReader) wantedOf(sources []*node) []*node {
	if c.members == nil {
		return sources
	}
	wanted := make([]*node, len(sources))
	for i, member := range c.typ.Members() {
		if _, ok := c.members[member.Name]; ok {
			wanted[i] = sources[i]
		}
	}
	return wanted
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

// read returns so many rows from the given one on. Unless wanted is nil, only the wanted ones need hold their values.
func (c *columnReader) read(from int64, rows int, wanted []int32) (*vector.Vector, error) {
	if c.isOnlyTestedForNull() {
		wanted = []int32{}
	}
	for _, leaf := range c.leaves {
		leaf.moveTo(from)
		if err := leaf.read(rows, wanted); err != nil {
			return nil, err
		}
	}
	return c.assemble(rows)
}

// isOnlyTestedForNull reports whether nobody reads the values of a column that is not nested.
func (c *columnReader) isOnlyTestedForNull() bool { return c.members != nil && !c.typ.IsNested() }

// hasNoNulls reports whether the footer shows that a column which is not nested has a value in every row.
func (f *file) hasNoNulls(n *node) bool {
	if n == nil || n.leaf == nil || n.typ.Kind == operators.KindNull {
		return false
	}
	mayHaveNulls := func(group rowGroup) bool {
		stats := group.chunks[n.leaf.index].stats
		return !stats.nullsKnown || stats.nulls > 0
	}
	return n.defined == 0 || !slices.ContainsFunc(f.groups, mayHaveNulls)
}

// anyValueOf returns a vector of one value that is not NULL, and that is safe to read.
func anyValueOf(t operators.Type) *vector.Vector {
	v := vector.New(t)
	v.AppendNull()
	v.Valid = nil
	return v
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
		v.Offsets, _ = extend(v.Offsets[:0], n+1)
		c.leaf.fillOffsets(v.Offsets, c.node.levels)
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
	c.out.Blank(n)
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
	if c.leaf.sparse {
		scatterValues(v, c.leaf.placed)
	} else if present < n {
		spreadValues(v, present)
	}
	return v, nil
}

// shape gives v the length n, and the NULLs that the batch's levels give a node above or at the leaf.
func (r *leafReader) shape(v *vector.Vector, at levels, n int) error {
	v.Len, v.Valid = n, v.Valid[:0]
	if r.node.repeats > 0 {
		return r.markRepeatedNulls(v, at)
	}
	r.markFlatNulls(v, at)
	return nil
}
