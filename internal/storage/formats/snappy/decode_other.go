//go:build !amd64 || purego

package snappy

var useAVX2 = false

// decodeAVX2 is never called.
func decodeAVX2(*byte, int, int, *byte, int, *lookups) (end, used int) { return 0, 0 }
