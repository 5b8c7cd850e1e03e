#include "go_asm.h"
#include "textflag.h"

// HITS sets a byte of out for each of 32 positions at which the pair starts.
#define HITS(offset, out) \
	VPOR     offset(SI)(AX*1), Y2, out \
	VPOR     offset(DI)(AX*1), Y3, Y4  \
	VPCMPEQB Y0, out, out              \
	VPCMPEQB Y1, Y4, Y4                \
	VPAND    Y4, out, out

// func skipVectors(text []byte, p *pair) int
TEXT ·skipVectors(SB), NOSPLIT, $0-40
	MOVQ         p+24(FP), DX
	VPBROADCASTB pair_first(DX), Y0
	VPBROADCASTB pair_second(DX), Y1
	VPBROADCASTB pair_firstMask(DX), Y2
	VPBROADCASTB pair_secondMask(DX), Y3
	MOVQ         text_base+0(FP), SI
	MOVQ         pair_gap(DX), DI
	MOVQ         text_len+8(FP), CX
	SUBQ         DI, CX
	SUBQ         $64, CX                 // the last position at which a whole block can be read
	ADDQ         SI, DI
	XORQ         AX, AX

loop:
	CMPQ      AX, CX
	JGT       done
	HITS(0, Y5)
	HITS(32, Y6)
	VPOR      Y5, Y6, Y4
	VPMOVMSKB Y4, BX
	TESTL     BX, BX
	JNZ       found
	ADDQ      $64, AX
	JMP       loop

found:
	VPMOVMSKB Y5, BX
	VPMOVMSKB Y6, DX
	SHLQ      $32, DX
	ORQ       DX, BX
	BSFQ      BX, BX
	ADDQ      BX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+32(FP)
	RET
