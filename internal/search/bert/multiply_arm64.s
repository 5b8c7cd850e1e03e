#include "textflag.h"

// ROW adds the weight at address, times the row of b in V16 to V19, to four sums.
#define ROW(address, weight, s0, s1, s2, s3) \
	VLD1R (address), [weight.S4]; \
	ADD   R3, address;            \
	VFMLA weight.S4, V16.S4, s0.S4; \
	VFMLA weight.S4, V17.S4, s1.S4; \
	VFMLA weight.S4, V18.S4, s2.S4; \
	VFMLA weight.S4, V19.S4, s3.S4

// func tileNEON(out *row, a *float32, rowStep, columnStep int, b *row, columns int)
// Four rows of out are summed in V0 to V15.
TEXT ·tileNEON(SB), NOSPLIT, $0-48
	MOVD out+0(FP), R0
	MOVD a+8(FP), R1
	MOVD rowStep+16(FP), R2
	MOVD columnStep+24(FP), R3
	MOVD b+32(FP), R4
	MOVD columns+40(FP), R5
	ADD  R2, R1, R6
	ADD  R2, R6, R7
	ADD  R2, R7, R8
	MOVD R0, R9
	VLD1.P 64(R9), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R9), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P 64(R9), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P 64(R9), [V12.S4, V13.S4, V14.S4, V15.S4]

column:
	VLD1.P 64(R4), [V16.S4, V17.S4, V18.S4, V19.S4]
	ROW(R1, V20, V0, V1, V2, V3)
	ROW(R6, V21, V4, V5, V6, V7)
	ROW(R7, V22, V8, V9, V10, V11)
	ROW(R8, V23, V12, V13, V14, V15)
	SUBS $1, R5
	BNE  column

	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], 64(R0)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R0)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(R0)
	RET
