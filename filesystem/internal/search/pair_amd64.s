#include "go_asm.h"
#include "textflag.h"

// Only SSE2 is used, which every amd64 processor has.

// SPREAD fills a vector with one byte of the pair.
#define SPREAD(field, vector) \
	MOVBLZX   field(DX), AX      \
	IMULL     $0x01010101, AX    \
	MOVL      AX, vector         \
	PSHUFD    $0, vector, vector

// HITS sets a bit of out for each of 16 positions at which the pair starts.
#define HITS(offset, out) \
	MOVOU     offset(SI)(AX*1), X4 \
	MOVOU     offset(DI)(AX*1), X5 \
	POR       X2, X4               \
	POR       X3, X5               \
	PCMPEQB   X0, X4               \
	PCMPEQB   X1, X5               \
	PAND      X5, X4               \
	PMOVMSKB  X4, out

// func skip(text []byte, p *pair) int
TEXT ·skip(SB), NOSPLIT, $0-40
	MOVQ p+24(FP), DX
	SPREAD(pair_first, X0)
	SPREAD(pair_second, X1)
	SPREAD(pair_firstMask, X2)
	SPREAD(pair_secondMask, X3)
	MOVQ text_base+0(FP), SI
	MOVQ pair_gap(DX), DI
	MOVQ text_len+8(FP), CX
	SUBQ DI, CX
	SUBQ $32, CX // the last position at which a whole block can be read
	ADDQ SI, DI
	XORQ AX, AX

loop:
	CMPQ AX, CX
	JGT  done
	HITS(0, BX)
	HITS(16, DX)
	SHLL $16, DX
	ORL  DX, BX
	JNZ  found
	ADDQ $32, AX
	JMP  loop

found:
	BSFL BX, BX
	ADDQ BX, AX

done:
	MOVQ AX, ret+32(FP)
	RET
