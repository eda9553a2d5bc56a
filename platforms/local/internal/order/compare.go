package order

import (
	"github.com/wayang/wayang/internal/compute/eval"
	"github.com/wayang/wayang/platforms/local/internal/store"
	"github.com/wayang/wayang/platforms/vector"
)

// CompareRows orders two values of a column upward, NULLs last.
func CompareRows(c *store.Column, a, b int32) int {
	u, i := c.At(a)
	v, j := c.At(b)
	return Key{}.Compare(u, i, v, j)
}

// Compare orders row i of a and row j of b by some keys.
func Compare(keys []Key, a *vector.Batch, i int, b *vector.Batch, j int) int {
	for _, key := range keys {
		c := key.Compare(a.Columns[key.Column], i, b.Columns[key.Column], j)
		if c != 0 {
			return c
		}
	}
	return 0
}

// Compare orders two values as the key does.
func (k Key) Compare(u *vector.Vector, i int, v *vector.Vector, j int) int {
	switch first, second := u.IsNull(i), v.IsNull(j); {
	case first && second:
		return 0
	case first || second:
		if first == k.NullsFirst {
			return -1
		}
		return 1
	case k.Descending:
		return eval.CompareAt(v, j, u, i)
	default:
		return eval.CompareAt(u, i, v, j)
	}
}

// CompareIn orders two rows of a table by some keys.
func CompareIn(keys []Key, t *store.Table, a, b int32) int {
	for _, key := range keys {
		u, i := t.Column(key.Column).At(a)
		v, j := t.Column(key.Column).At(b)
		c := key.Compare(u, i, v, j)
		if c != 0 {
			return c
		}
	}
	return 0
}
