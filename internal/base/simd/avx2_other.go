//go:build !amd64 || purego

package simd

import "unsafe"

var useAVX2 = false

// Without AVX2, nothing calls these.

func widenAVX2(*int64, *int32, int)                                              {}
func maxUnsignedAVX2(*int32, int) uint32                                         { return 0 }
func fillAVX2(*int32, int, int32)                                                {}
func aboveAVX2(*uint64, *int32, int, int32)                                      {}
func selectWithinAVX2(*int64, int, int64, uint64, *int32, *[256][lanes]int8) int { return 0 }
func spread32AVX2(unsafe.Pointer, int, int, *uint64, *[256][lanes]int8)          {}
func spread64AVX2(unsafe.Pointer, int, int, *uint64, *[16][lanes]int8)           {}
func findEndsAVX2(*byte, int, int, *endBytes) int                                { return 0 }

func selectMembersAVX2(*int64, int, int64, uint64, *uint64, *int32, *[256][lanes]int8) int { return 0 }
