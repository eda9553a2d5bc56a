//go:build !purego

package simd

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var useAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasPOPCNT && cpu.X86.HasBMI1

//go:noescape
func widenAVX2(dst *int64, src *int32, n int)

//go:noescape
func maxUnsignedAVX2(values *int32, n int) uint32

//go:noescape
func fillAVX2(dst *int32, n int, value int32)

//go:noescape
func aboveAVX2(bitmap *uint64, values *int32, n int, limit int32)

//go:noescape
func selectWithinAVX2(values *int64, n int, first int64, width uint64, out *int32, table *[256][lanes]int8) int

//go:noescape
func selectMembersAVX2(
	values *int64, n int, first int64, width uint64, set *uint64, out *int32, table *[256][lanes]int8,
) int

//go:noescape
func spread32AVX2(values unsafe.Pointer, n, present int, bitmap *uint64, table *[256][lanes]int8)

//go:noescape
func spread64AVX2(values unsafe.Pointer, n, present int, bitmap *uint64, table *[16][lanes]int8)

//go:noescape
func findEndsAVX2(text *byte, n, gap int, ends *endBytes) int
