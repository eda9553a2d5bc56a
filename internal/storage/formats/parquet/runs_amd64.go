//go:build !purego

package parquet

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

// wholeRunsAVX2 decodes runs for as long as they lie within src and leave 8 values of dst to spare. It may read 32
// bytes past src.
//
//go:noescape
func wholeRunsAVX2(dst *int32, room int, src *byte, size int, p *packing) (written, used int)
