package platforms

import "github.com/wayang/wayang/operators"

// Splitting says when an engine shares a stage that is a [SoleScan] among several connections. The zero value never does.
type Splitting struct {
	MostReaders   int
	RowsPerReader float64 // the fewest rows that are worth another connection
	LeastShare    float64 // of the scanned rows, that the stage must keep
}

// Readers returns how many connections share a stage that scans so many rows, and keeps some.
func (s Splitting) Readers(scanned, kept float64) int {
	if s.MostReaders <= 1 || kept < s.LeastShare*scanned {
		return 1
	}
	return max(int(min(kept/s.RowsPerReader, float64(s.MostReaders))), 1)
}

// SoleScan returns the scan under a node that only filters and projects its rows, or else nil.
func SoleScan(n operators.Node) *operators.Scan {
	const longest = 32 // so that asking about each node of a chain does not take the square of its length
	for range longest {
		switch node := n.(type) {
		case *operators.Scan:
			return node
		case *operators.Filter, *operators.Project:
			n = node.Inputs()[0]
		default:
			return nil
		}
	}
	return nil
}
