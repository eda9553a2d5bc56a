package mysql

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/sqlgen"
)

// joinKey is [searching] for the two sides of a join.
func joinKey(c sqlgen.Call) (string, error) {
	exact, err := onStored(sqlgen.Infix("="))(c)
	a, b := c.Args[0], c.Args[1]
	if isCollated(a) && isCollated(b) && originOf(a).collation == originOf(b).collation {
		return a.Origin.SQL + " = " + b.Origin.SQL + " AND " + exact, err
	}
	var terms []string
	for _, pair := range [][2]sqlgen.Term{{a, b}, {b, a}} {
		if stored, other := pair[0], pair[1]; isCollated(stored) {
			terms = append(terms, stored.Origin.SQL+" = "+originOf(stored).converted(other.Bare()))
		}
	}
	return strings.Join(append(terms, exact), " AND "), err
}

// notDistinct hides the comparison from MariaDB's planner, whose hash join loses some pairs of NULLs.
func notDistinct(isMySQL *atomic.Bool) sqlgen.Spelling {
	return func(c sqlgen.Call) (string, error) {
		if isMySQL.Load() {
			return sqlgen.Expand("{0} <=> {1}", c.Args...), nil
		}
		return sqlgen.Expand("({0} <=> {1}) > 0", c.Args...), nil
	}
}

// checkHashable declines a join that has keys, if MariaDB could neither hash nor look up any of them. No cost foresees
// that it would try every pair of rows.
func checkHashable(node operators.Node) error {
	join, isJoin := node.(*operators.Join)
	if !isJoin {
		return nil
	}
	keys, _ := join.Keys()
	isHashable := func(key operators.JoinKey) bool {
		mayMatchNulls := key.NullsMatch &&
			!operators.NeverNull(key.Left, operators.NotNull(join.Left)) &&
			!operators.NeverNull(key.Right, operators.NotNull(join.Right))
		isLong := isString(key.Left.Type()) && !isShortColumn(join.Left, key.Left) && !isShortColumn(join.Right, key.Right)
		return !mayMatchNulls && !isLong
	}
	if len(keys) > 0 && !slices.ContainsFunc(keys, isHashable) {
		return errors.New("MariaDB would try every pair of rows for keys that are long text, or whose NULLs match")
	}
	return nil
}

// isShortColumn reports whether an expression over a node's columns only reads a table's column of a short type.
func isShortColumn(n operators.Node, e operators.Expr) bool {
	ref, isRef := e.(*operators.Ref)
	if !isRef {
		return false
	}
	at := operators.IndexOf(n.Columns(), ref.Column.ID)
	if at < 0 {
		return false
	}
	switch n := n.(type) {
	case *operators.Scan:
		return columnOf(n.Table, n.Fields[at]).isShort()
	case *operators.Project:
		return isShortColumn(n.Input, n.Items[at].Expr)
	default:
		return slices.ContainsFunc(n.Inputs(), func(input operators.Node) bool { return isShortColumn(input, e) })
	}
}
