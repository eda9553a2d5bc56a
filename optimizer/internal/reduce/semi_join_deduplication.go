package reduce

import "github.com/wayang/wayang/operators"

// deduplicate proposes to drop the repeats from the side of a join that is only searched, before it is held or moved.
//
//	Join semi on a.k = b.k          Join semi on a.k = b.k
//	  Scan a                  →       Scan a
//	  Scan b                          Aggregate [] by [b.k] (Scan b)
func (g Graph) deduplicate(join *operators.Join) []operators.Node {
	if join.Kind.Pairs() || join.Pin != "" || tellsEqualsApart(join.On) {
		return nil
	}
	read := g.keptBelow(join, nil, join.Right)
	// Where the left side is the smaller, it is the one that is held.
	if read.Len() == 0 || read.Len() > mostKeys || g.Estimator.Rows(join.Left) < g.Estimator.Rows(join.Right)/4 {
		return nil
	}
	proposals := g.grouped(join.Right, read, nil)
	for i, distinct := range proposals {
		proposals[i] = withInput(join, 1, distinct)
	}
	return proposals
}
