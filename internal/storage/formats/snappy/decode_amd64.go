//go:build !purego

package snappy

import "golang.org/x/sys/cpu"

var useAVX2 = cpu.X86.HasAVX2

// decodeAVX2 decodes elements that start before both limits, up to the first that is rare or not valid.
//
//go:noescape
func decodeAVX2(dst *byte, at, dstLimit int, src *byte, srcLimit int, t *lookups) (end, used int)
