//go:build !amd64 || purego

package parquet

var useAVX2 = false

// wholeRunsAVX2 is never called.
func wholeRunsAVX2(*int32, int, *byte, int, *packing) (written, used int) { return 0, 0 }
