//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define in    SI
#define out   DI
#define inEnd R8
#define left  R9
#define width R10
#define half  R11
#define table R12
#define count CX
#define body  DX
#define next  BX

// func wholeRunsAVX2(dst *int32, room int, src *byte, size int, p *packing) (written, used int)
TEXT ·wholeRunsAVX2(SB), NOSPLIT, $0-56
	MOVQ         dst+0(FP), out
	MOVQ         room+8(FP), left
	MOVQ         src+16(FP), in
	MOVQ         size+24(FP), inEnd
	MOVQ         p+32(FP), table
	ADDQ         in, inEnd
	SUBQ         $8, left
	MOVQ         packing_width(table), width
	MOVQ         width, half
	SHRQ         $1, half
	VMOVDQU      packing_bytes(table), Y1
	VMOVDQU      packing_shifts(table), Y2
	VPBROADCASTD packing_mask(table), Y3
	VPBROADCASTD packing_repeatedMask(table), Y4

run:
	MOVBLZX (in), count
	LEAQ    1(in), body
	TESTB   count, count
	JS      twoBytes

header:
	SHRL $1, count
	JCS  packed

	LEAQ         7(width), next
	SHRQ         $3, next
	ADDQ         body, next
	CMPQ         next, inEnd
	JA           done
	SUBQ         count, left
	JLT          done
	VPBROADCASTD (body), Y0
	VPAND        Y4, Y0, Y0
	MOVQ         next, in
	MOVQ         out, AX
	LEAQ         (out)(count*4), out

fill:
	VMOVDQU Y0, (AX)
	ADDQ    $32, AX
	CMPQ    AX, out
	JB      fill
	JMP     run

packed:
	JZ    done
	MOVQ  count, next
	IMULQ width, next
	ADDQ  body, next
	CMPQ  next, inEnd
	JA    done
	SHLQ  $3, count
	SUBQ  count, left
	JLT   done
	MOVQ  next, in

unpack:
	VMOVDQU     (body), X0
	VINSERTI128 $1, (body)(half*1), Y0, Y0
	VPSHUFB     Y1, Y0, Y0
	VPSRLVD     Y2, Y0, Y0
	VPAND       Y3, Y0, Y0
	VMOVDQU     Y0, (out)
	ADDQ        $32, out
	ADDQ        width, body
	CMPQ        body, next
	JB          unpack
	JMP         run

twoBytes:
	MOVBLZX (body), AX
	TESTB   AX, AX
	JS      done
	INCQ    body
	ANDL    $0x7f, count
	SHLL    $7, AX
	ORL     AX, count
	JMP     header

done:
	SUBQ dst+0(FP), out
	SHRQ $2, out
	SUBQ src+16(FP), in
	MOVQ out, written+40(FP)
	MOVQ in, used+48(FP)
	VZEROUPPER
	RET
