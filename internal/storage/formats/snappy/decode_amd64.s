//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// While elements are decoded, in points into a table on the stack. For each byte of a stretch of the source, that has
// the size of the element which would start there. So finding the next element takes one load and one addition, and
// nothing else holds up the loop.
#define in         SI
#define toSource   R12 // from in
#define stretchEnd R8
#define out        DI
#define outLimit   R9
#define start      R10
#define table      R11
#define tag        AX
#define length     CX
#define offset     DX
#define from       BX
#define step       R15

#define STRETCH 1024

#define SPLAT(value, X, Y) \
	MOVL         $value, AX \
	VMOVD        AX, X      \
	VPBROADCASTB X, Y

// func decodeAVX2(dst *byte, at, dstLimit int, src *byte, srcLimit int, t *lookups) (end, used int)
// It moves more bytes than an element has, and the next element overwrites the excess.
TEXT ·decodeAVX2(SB), 0, $1024-64
	MOVQ dst+0(FP), start
	MOVQ at+8(FP), out
	MOVQ dstLimit+16(FP), outLimit
	MOVQ src+24(FP), in
	MOVQ t+40(FP), table
	ADDQ start, out
	ADDQ start, outLimit
	XORL toSource, toSource
	SPLAT(1, X2, Y2)
	SPLAT(3, X3, Y3)
	SPLAT(63, X4, Y4)
	VPXOR Y5, Y5, Y5

	// Rare elements end the call, and may come in runs. So the first stretches are short.
	MOVL $32, step

stretch:
	ADDQ    toSource, in
	MOVQ    src+24(FP), length
	ADDQ    srcLimit+32(FP), length
	XORL    toSource, toSource
	SUBQ    in, length
	JLE     done
	ADDL    step, step
	MOVL    $STRETCH, R13
	CMPL    step, R13
	CMOVLHI R13, step
	CMPQ    length, step
	CMOVQGT step, length
	XORL    R13, R13

sizes:
	VMOVDQU   (in)(R13*1), Y0
	VPSRLW    $2, Y0, Y1
	VPAND     Y4, Y1, Y1
	VPADDB    Y2, Y1, Y1     // the bytes after a literal's tag
	VPAND     Y3, Y0, Y0     // and after a copy's
	VPCMPEQB  Y5, Y0, Y6
	VPBLENDVB Y6, Y1, Y0, Y0
	VPADDB    Y2, Y0, Y0
	VMOVDQU   Y0, (SP)(R13*1)
	ADDL      $32, R13
	CMPL      R13, length
	JB        sizes

	MOVQ in, toSource
	MOVQ SP, in
	SUBQ in, toSource
	LEAQ (in)(length*1), stretchEnd

	PCALIGN $64

loop:
	MOVBLZX (in)(toSource*1), tag
	MOVWLZX 1(in)(toSource*1), offset
	MOVWLZX (table)(tag*8), length
	ANDL    4(table)(tag*8), offset
	ORW     2(table)(tag*8), offset
	MOVQ    out, from
	SUBQ    offset, from
	CMPQ    from, start
	JLT     done
	CMPL    offset, length
	JB      overlap
	LEAQ    1(in)(toSource*1), R13
	TESTB   $3, tag
	CMOVQEQ R13, from
	VMOVDQU (from), X0
	VMOVDQU X0, (out)
	CMPL    length, $16
	JA      long

advance:
	MOVBLZX (in), R13
	ADDQ    R13, in
	ADDQ    length, out
	CMPQ    out, outLimit
	JAE     done
	CMPQ    in, stretchEnd
	JB      loop
	JMP     stretch

done:
	SUBQ start, out
	ADDQ toSource, in
	SUBQ src+24(FP), in
	MOVQ out, end+48(FP)
	MOVQ in, used+56(FP)
	VZEROUPPER
	RET

long:
	VMOVDQU 16(from), X0
	VMOVDQU 32(from), Y1
	VMOVDQU X0, 16(out)
	VMOVDQU Y1, 32(out)
	JMP     advance

overlap:
	TESTL   offset, offset
	JZ      done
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
	MOVBLZX lookups_steps(table)(offset*1), tag
	SHLL    $4, offset
	VMOVDQU (from), X0
	VPSHUFB lookups_patterns(table)(offset*1), X0, X0

repeat:
	VMOVDQU X0, (out)(R13*1)
	ADDL    tag, R13
	CMPL    R13, length
	JB      repeat
	JMP     advance
