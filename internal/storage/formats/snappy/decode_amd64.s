//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define in       SI
#define out      DI
#define inLimit  R8
#define outLimit R9
#define start    R10
#define table    R11
#define tag      AX
#define length   CX
#define offset   DX
#define from     BX
#define next     R12

// func decodeAVX2(dst *byte, at, dstLimit int, src *byte, srcLimit int, t *lookups) (end, used int)
// It moves more bytes than an element has, and the next element overwrites the excess.
TEXT ·decodeAVX2(SB), NOSPLIT, $0-64
	MOVQ    dst+0(FP), start
	MOVQ    at+8(FP), out
	MOVQ    dstLimit+16(FP), outLimit
	MOVQ    src+24(FP), in
	MOVQ    srcLimit+32(FP), inLimit
	MOVQ    t+40(FP), table
	ADDQ    start, out
	ADDQ    start, outLimit
	ADDQ    in, inLimit
	MOVBLZX (in), tag

	PCALIGN $64

loop:
	MOVWLZX 1(in), offset
	MOVWLZX (table)(tag*8), length
	MOVWLZX 2(table)(tag*8), R13
	ANDL    4(table)(tag*8), offset
	ORL     R13, offset
	MOVQ    out, from
	SUBQ    offset, from
	CMPQ    from, start
	JLT     done
	CMPL    offset, length
	JB      overlap

	// The next tag is loaded for both kinds of element, so that the loads need not wait for the choice.
	MOVL    tag, R13
	SHRL    $2, R13
	MOVBLZX 2(in)(R13*1), offset
	LEAQ    2(in)(R13*1), next
	INCQ    in
	MOVL    tag, R13
	ANDL    $3, R13
	MOVBLZX (in)(R13*1), tag
	CMOVQEQ in, from
	CMOVLEQ offset, tag
	LEAQ    (in)(R13*1), in
	CMOVQEQ next, in

	VMOVDQU (from), Y0
	VMOVDQU 32(from), Y1
	VMOVDQU Y0, (out)
	VMOVDQU Y1, 32(out)

advance:
	ADDQ length, out
	CMPQ out, outLimit
	JAE  done
	CMPQ in, inLimit
	JB   loop

done:
	SUBQ start, out
	SUBQ src+24(FP), in
	MOVQ out, end+48(FP)
	MOVQ in, used+56(FP)
	VZEROUPPER
	RET

overlap:
	TESTL   offset, offset
	JZ      done
	ANDL    $3, tag
	LEAQ    1(in)(tag*1), in
	MOVBLZX (in), tag
	XORL    R13, R13
	CMPL    offset, $16
	JB      pattern

blocks:
	VMOVDQU (from)(R13*1), X0
	VMOVDQU X0, (out)(R13*1)
	ADDL    $16, R13
	CMPL    R13, length
	JB      blocks
	JMP     advance

pattern:
	MOVBLZX lookups_steps(table)(offset*1), next
	SHLL    $4, offset
	VMOVDQU (from), X0
	VPSHUFB lookups_patterns(table)(offset*1), X0, X0

repeat:
	VMOVDQU X0, (out)(R13*1)
	ADDL    next, R13
	CMPL    R13, length
	JB      repeat
	JMP     advance
