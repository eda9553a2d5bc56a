package incremental

import "testing"

// SetSmallWindow changes, until the test ends, how many rows of a window are told apart by their hashes.
func SetSmallWindow(t *testing.T, rows int64) {
	before := smallWindow
	smallWindow = rows
	t.Cleanup(func() { smallWindow = before })
}
