#include "go_asm.h"
#include "textflag.h"

// LANES sets each byte of out to the lanes in which the byte of the text at that position may stand.
#define LANES(base, low, high, out) \
	VMOVDQU (base)(AX*1), out \
	VPSRLW  $4, out, Y9       \
	VPAND   Y8, out, out      \
	VPAND   Y8, Y9, Y9        \
	VPSHUFB out, low, out     \
	VPSHUFB Y9, high, Y9      \
	VPAND   Y9, out, out

// func sift(text []byte, t *tables) int
TEXT ·sift(SB), NOSPLIT, $0-40
	MOVQ           t+24(FP), DX
	VBROADCASTI128 tables_low+0(DX), Y0
	VBROADCASTI128 tables_low+16(DX), Y1
	VBROADCASTI128 tables_low+32(DX), Y2
	VBROADCASTI128 tables_low+48(DX), Y3
	VBROADCASTI128 tables_high+0(DX), Y4
	VBROADCASTI128 tables_high+16(DX), Y5
	VBROADCASTI128 tables_high+32(DX), Y6
	VBROADCASTI128 tables_high+48(DX), Y7
	MOVQ           $15, AX
	VMOVQ          AX, X8
	VPBROADCASTB   X8, Y8
	VPXOR          Y12, Y12, Y12
	MOVQ           text_base+0(FP), R8
	MOVQ           R8, R9
	MOVQ           R8, R10
	MOVQ           R8, R11
	ADDQ           tables_offsets+0(DX), R8
	ADDQ           tables_offsets+8(DX), R9
	ADDQ           tables_offsets+16(DX), R10
	ADDQ           tables_offsets+24(DX), R11
	MOVQ           text_len+8(FP), CX
	SUBQ           $const_slack, CX           // the last position at which every probe can read a whole block
	XORQ           AX, AX

loop:
	CMPQ      AX, CX
	JGT       done
	LANES(R8, Y0, Y4, Y10)
	LANES(R9, Y1, Y5, Y11)
	VPAND     Y11, Y10, Y10
	LANES(R10, Y2, Y6, Y11)
	VPAND     Y11, Y10, Y10
	LANES(R11, Y3, Y7, Y11)
	VPAND     Y11, Y10, Y10
	VPCMPEQB  Y12, Y10, Y10
	VPMOVMSKB Y10, BX
	XORL      $-1, BX
	JNZ       found
	ADDQ      $const_block, AX
	JMP       loop

found:
	BSFL BX, BX
	ADDQ BX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
