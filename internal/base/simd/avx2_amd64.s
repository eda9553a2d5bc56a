//go:build !purego

#include "textflag.h"

// In each function n is above zero and, except in fillAVX2, a whole number of blocks.

// func widenAVX2(dst *int64, src *int32, n int)
TEXT ·widenAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORQ AX, AX

loop:
	VPMOVSXDQ (SI)(AX*4), Y0
	VPMOVSXDQ 16(SI)(AX*4), Y1
	VMOVDQU   Y0, (DI)(AX*8)
	VMOVDQU   Y1, 32(DI)(AX*8)
	ADDQ      $8, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET

// func maxUnsignedAVX2(values *int32, n int) uint32
TEXT ·maxUnsignedAVX2(SB), NOSPLIT, $0-20
	MOVQ  values+0(FP), SI
	MOVQ  n+8(FP), CX
	VPXOR Y0, Y0, Y0

loop:
	VPMAXUD -32(SI)(CX*4), Y0, Y0
	SUBQ    $8, CX
	JNZ     loop

	VEXTRACTI128 $1, Y0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMAXUD      X1, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+16(FP)
	VZEROUPPER
	RET

// func fillAVX2(dst *int32, n int, value int32)
// It works from the end, and the block at the start may overlap the one after it.
TEXT ·fillAVX2(SB), NOSPLIT, $0-20
	MOVQ         dst+0(FP), DI
	MOVQ         n+8(FP), CX
	MOVL         value+16(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0

loop:
	VMOVDQU Y0, -32(DI)(CX*4)
	SUBQ    $8, CX
	CMPQ    CX, $8
	JG      loop
	VMOVDQU Y0, (DI)
	VZEROUPPER
	RET

// func aboveAVX2(bitmap *uint64, values *int32, n int, limit int32)
TEXT ·aboveAVX2(SB), NOSPLIT, $0-28
	MOVQ         bitmap+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         limit+24(FP), AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0

loop:
	VMOVDQU   (SI), Y1
	VPCMPGTD  Y0, Y1, Y1
	VMOVMSKPS Y1, AX
	MOVB      AX, (DI)
	ADDQ      $32, SI
	INCQ      DI
	SUBQ      $8, CX
	JNZ       loop
	VZEROUPPER
	RET

// func selectWithinAVX2(values *int64, n int, first int64, width uint64, out *int32, table *[256][8]int8) int
// AVX2 compares only signed numbers, so both sides have their sign bit flipped.
TEXT ·selectWithinAVX2(SB), NOSPLIT, $0-56
	MOVQ         values+0(FP), SI
	MOVQ         n+8(FP), CX
	MOVQ         first+16(FP), AX
	MOVQ         width+24(FP), BX
	MOVQ         out+32(FP), DI
	MOVQ         table+40(FP), R8
	BTCQ         $63, AX
	BTCQ         $63, BX
	VMOVQ        AX, X0
	VPBROADCASTQ X0, Y0
	VMOVQ        BX, X1
	VPBROADCASTQ X1, Y1
	MOVL         $8, AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	VPXOR        Y3, Y3, Y3 // the position of the block, in every lane
	XORQ         DX, DX     // how many passed

loop:
	VMOVDQU   (SI), Y4
	VMOVDQU   32(SI), Y5
	VPSUBQ    Y0, Y4, Y4
	VPSUBQ    Y0, Y5, Y5
	VPCMPGTQ  Y1, Y4, Y4
	VPCMPGTQ  Y1, Y5, Y5
	VMOVMSKPD Y4, AX
	VMOVMSKPD Y5, BX
	SHLL      $4, BX
	ORL       BX, AX
	XORL      $0xff, AX
	VPMOVSXBD (R8)(AX*8), Y4
	VPADDD    Y3, Y4, Y4
	VMOVDQU   Y4, (DI)(DX*4)
	POPCNTL   AX, AX
	ADDQ      AX, DX
	VPADDD    Y2, Y3, Y3
	ADDQ      $64, SI
	SUBQ      $8, CX
	JNZ       loop
	MOVQ      DX, ret+48(FP)
	VZEROUPPER
	RET

// SPREAD fills 32 bytes from the values that end at index DX, by the mask in AX and the table at R8.
#define SPREAD(size, to) \
	VPMOVSXBD (R8)(AX*8), Y0;        \
	POPCNTL   AX, AX;                \
	SUBQ      AX, DX;                \
	VPERMD    (DI)(DX*size), Y0, Y1; \
	VPSRAD    $31, Y0, Y0;           \
	VPANDN    Y1, Y0, Y1;            \
	VMOVDQU   Y1, to

// func spread32AVX2(values unsafe.Pointer, n, present int, bitmap *uint64, table *[256][8]int8)
// It works from the end, so no value is overwritten before it has moved.
TEXT ·spread32AVX2(SB), NOSPLIT, $0-40
	MOVQ values+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ present+16(FP), DX
	MOVQ bitmap+24(FP), SI
	MOVQ table+32(FP), R8
	LEAQ (DI)(CX*4), R9
	SHRQ $3, CX

loop:
	SUBQ    $32, R9
	MOVBLZX -1(SI)(CX*1), AX
	SPREAD(4, (R9))
	DECQ    CX
	JNZ     loop
	VZEROUPPER
	RET

// func spread64AVX2(values unsafe.Pointer, n, present int, bitmap *uint64, table *[16][8]int8)
TEXT ·spread64AVX2(SB), NOSPLIT, $0-40
	MOVQ values+0(FP), DI
	MOVQ n+8(FP), CX
	MOVQ present+16(FP), DX
	MOVQ bitmap+24(FP), SI
	MOVQ table+32(FP), R8
	LEAQ (DI)(CX*8), R9
	SHRQ $3, CX

loop:
	SUBQ    $64, R9
	MOVBLZX -1(SI)(CX*1), BX
	MOVL    BX, AX
	SHRL    $4, AX
	SPREAD(8, 32(R9))
	MOVL    BX, AX
	ANDL    $15, AX
	SPREAD(8, (R9))
	DECQ    CX
	JNZ     loop
	VZEROUPPER
	RET

// func findEndsAVX2(text *byte, n, gap int, ends *endBytes) int
// It returns the first of n places that has the first byte, and the last one gap bytes later; or else n.
TEXT ·findEndsAVX2(SB), NOSPLIT, $0-40
	MOVQ         text+0(FP), SI
	MOVQ         n+8(FP), CX
	MOVQ         gap+16(FP), DI
	MOVQ         ends+24(FP), BX
	ADDQ         SI, DI
	VPBROADCASTB (BX), Y0
	VPBROADCASTB 1(BX), Y1
	VPBROADCASTB 2(BX), Y2
	VPBROADCASTB 3(BX), Y3
	XORQ         DX, DX

loop:
	VPOR      (SI)(DX*1), Y1, Y4
	VPOR      (DI)(DX*1), Y3, Y5
	VPCMPEQB  Y0, Y4, Y4
	VPCMPEQB  Y2, Y5, Y5
	VPAND     Y4, Y5, Y4
	VPMOVMSKB Y4, AX
	TESTL     AX, AX
	JNZ       found
	ADDQ      $32, DX
	CMPQ      DX, CX
	JB        loop
	JMP       done

found:
	TZCNTL AX, AX
	ADDQ   AX, DX

done:
	MOVQ DX, ret+32(FP)
	VZEROUPPER
	RET

// func selectMembersAVX2(values *int64, n int, first int64, width uint64, set *uint64, out *int32, table *[256][8]int8) int
// The width is below 2^32, and only the lanes within it load a word of the set.
TEXT ·selectMembersAVX2(SB), NOSPLIT, $0-64
	MOVQ         values+0(FP), SI
	MOVQ         n+8(FP), CX
	VPBROADCASTQ first+16(FP), Y0
	MOVQ         width+24(FP), BX
	MOVQ         set+32(FP), R9
	MOVQ         out+40(FP), DI
	MOVQ         table+48(FP), R8
	VMOVD        BX, X1
	VPBROADCASTD X1, Y1
	MOVL         $8, AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	MOVL         $31, AX
	VMOVD        AX, X9
	VPBROADCASTD X9, Y9
	VPXOR        Y3, Y3, Y3    // the position of the block, in every lane
	VPXOR        Y10, Y10, Y10
	XORQ         DX, DX        // how many passed

loop:
	VMOVDQU    (SI), Y4
	VMOVDQU    32(SI), Y5
	VPSUBQ     Y0, Y4, Y4
	VPSUBQ     Y0, Y5, Y5
	VSHUFPS    $0x88, Y5, Y4, Y6  // the low halves, with the middle pairs exchanged
	VSHUFPS    $0xdd, Y5, Y4, Y7  // the high halves
	VPCMPEQD   Y10, Y7, Y7
	VPMINUD    Y1, Y6, Y4
	VPCMPEQD   Y6, Y4, Y4
	VPAND      Y4, Y7, Y7
	VPSRLD     $5, Y6, Y4
	VPXOR      Y5, Y5, Y5
	VPGATHERDD Y7, (R9)(Y4*4), Y5
	VPANDN     Y9, Y6, Y6         // how far the bit is from the top of its word
	VPSLLVD    Y6, Y5, Y5
	VPERMQ     $0xd8, Y5, Y5
	VMOVMSKPS  Y5, AX
	VPMOVSXBD  (R8)(AX*8), Y4
	VPADDD     Y3, Y4, Y4
	VMOVDQU    Y4, (DI)(DX*4)
	POPCNTL    AX, AX
	ADDQ       AX, DX
	VPADDD     Y2, Y3, Y3
	ADDQ       $64, SI
	SUBQ       $8, CX
	JNZ        loop
	MOVQ       DX, ret+56(FP)
	VZEROUPPER
	RET
