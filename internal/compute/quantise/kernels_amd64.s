//go:build !purego

// The loops of portable.go, eight values at a time and operation for operation. No product is fused with a sum.
// SI is the source, DI the destination, CX the number of values, AX the place, and BX a count.

#include "go_asm.h"
#include "textflag.h"

#define EQUAL     $0x00
#define NOT_EQUAL $0x04
#define GREATER   $0x1E
#define TO_EVEN   $0x08
#define DOWN      $0x09

#define ALL_BUT_SIGN    $0x7FFFFFFF
#define EXPONENT        $0x7F800000
#define JUST_UNDER_HALF $0x3EFFFFFF
#define FIFTEEN         $0x41700000
#define THIRTY_ONE      $0x41F80000
#define MINUS_32        $0xC2000000

// SPLAT fills a vector with a float32's bits.
#define SPLAT(bits, y) \
	MOVL         bits, DX \
	VMOVD        DX, X0   \
	VPBROADCASTD X0, y

#define START \
	XORL AX, AX \
	XORL BX, BX

#define NEXT(label) \
	ADDQ $8, AX \
	CMPQ AX, CX \
	JLT  label

// COUNT adds the number of a mask's true lanes to BX.
#define COUNT(mask) \
	VMOVMSKPS mask, DX \
	POPCNTL   DX, DX   \
	ADDQ      DX, BX

// WIDEN turns Y0 into float64, in Y1 and Y2.
#define WIDEN \
	VCVTPS2PD    X0, Y1     \
	VEXTRACTF128 $1, Y0, X2 \
	VCVTPS2PD    X2, Y2

// SUM_WIDE leaves the sum of the float64 in Y8 and Y9 in X8.
#define SUM_WIDE \
	VADDPD       Y9, Y8, Y8 \
	VEXTRACTF128 $1, Y8, X9 \
	VADDPD       X9, X8, X8 \
	VUNPCKHPD    X8, X8, X9 \
	VADDSD       X9, X8, X8

// REDUCE leaves the minimum or the maximum of a vector in its first lane.
#define REDUCE(op, y, x) \
	VEXTRACTF128 $1, y, X0 \
	op           X0, x, x  \
	VMOVHLPS     x, x, X0  \
	op           X0, x, x  \
	VMOVSHDUP    x, X0     \
	op           X0, x, x

// COPY_SIGN gives the magnitudes in Y1 the signs of Y0. Y7 is ALL_BUT_SIGN.
#define COPY_SIGN \
	VANDNPS Y0, Y7, Y0 \
	VORPS   Y0, Y1, Y1

// func spanAVX2(src *float32, n int) (low, high float32, sumAbs float64)
TEXT ·spanAVX2(SB), NOSPLIT, $0-32
	MOVQ    src+0(FP), SI
	MOVQ    n+8(FP), CX
	SPLAT(ALL_BUT_SIGN, Y7)
	VMOVUPS (SI), Y4
	VMOVUPS (SI), Y5
	VXORPS  Y8, Y8, Y8
	VXORPS  Y9, Y9, Y9
	START

loop:
	VMOVUPS (SI)(AX*4), Y0
	VMINPS  Y0, Y4, Y4
	VMAXPS  Y0, Y5, Y5
	VANDPS  Y7, Y0, Y0
	WIDEN
	VADDPD  Y1, Y8, Y8
	VADDPD  Y2, Y9, Y9
	NEXT(loop)

	REDUCE(VMINPS, Y4, X4)
	REDUCE(VMAXPS, Y5, X5)
	SUM_WIDE
	VMOVSS X4, low+16(FP)
	VMOVSS X5, high+20(FP)
	VMOVSD X8, sumAbs+24(FP)
	VZEROUPPER
	RET

// func sumAboveAVX2(src *float32, n int, threshold float32) (sum float64, count int64)
TEXT ·sumAboveAVX2(SB), NOSPLIT, $0-40
	MOVQ         src+0(FP), SI
	MOVQ         n+8(FP), CX
	VBROADCASTSS threshold+16(FP), Y4
	SPLAT(ALL_BUT_SIGN, Y7)
	VXORPS       Y8, Y8, Y8
	VXORPS       Y9, Y9, Y9
	START

loop:
	VANDPS (SI)(AX*4), Y7, Y0
	VCMPPS GREATER, Y4, Y0, Y3
	COUNT(Y3)
	VANDPS Y3, Y0, Y0
	WIDEN
	VADDPD Y1, Y8, Y8
	VADDPD Y2, Y9, Y9
	NEXT(loop)

	SUM_WIDE
	VMOVSD X8, sum+24(FP)
	MOVQ   BX, count+32(FP)
	VZEROUPPER
	RET

// func roundEvenlyAVX2(dst, src *float32, n int, step, offset, lowest, highest float32) (clipped int)
TEXT ·roundEvenlyAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS step+24(FP), Y4
	VBROADCASTSS offset+28(FP), Y5
	VBROADCASTSS lowest+32(FP), Y6
	VBROADCASTSS highest+36(FP), Y7
	START

loop:
	VMOVUPS  (SI)(AX*4), Y0
	VSUBPS   Y5, Y0, Y0
	VDIVPS   Y4, Y0, Y0
	VROUNDPS TO_EVEN, Y0, Y0
	VMAXPS   Y6, Y0, Y1
	VMINPS   Y7, Y1, Y1
	VCMPPS   NOT_EQUAL, Y0, Y1, Y3
	COUNT(Y3)
	VMULPS   Y4, Y1, Y1
	VADDPS   Y5, Y1, Y1
	VMOVUPS  Y1, (DI)(AX*4)
	NEXT(loop)

	MOVQ BX, clipped+40(FP)
	VZEROUPPER
	RET

// func roundToSignsAVX2(dst, src *float32, n int, step, threshold, limit float32) (clipped int)
TEXT ·roundToSignsAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS step+24(FP), Y4
	VBROADCASTSS threshold+28(FP), Y5
	VBROADCASTSS limit+32(FP), Y6
	SPLAT(ALL_BUT_SIGN, Y7)
	START

loop:
	VMOVUPS (SI)(AX*4), Y0
	VANDPS  Y7, Y0, Y2
	VCMPPS  GREATER, Y6, Y2, Y3
	COUNT(Y3)
	VCMPPS  GREATER, Y5, Y2, Y3
	VMOVAPS Y4, Y1
	COPY_SIGN
	VANDPS  Y3, Y1, Y1
	VMOVUPS Y1, (DI)(AX*4)
	NEXT(loop)

	MOVQ BX, clipped+40(FP)
	VZEROUPPER
	RET

// func roundToFloatsAVX2(dst, src *float32, n int, step, shift, smallestNormal, largest float32) (clipped int)
TEXT ·roundToFloatsAVX2(SB), NOSPLIT, $0-48
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS step+24(FP), Y4
	VBROADCASTSS shift+28(FP), Y5
	VBROADCASTSS smallestNormal+32(FP), Y6
	VBROADCASTSS largest+36(FP), Y8
	SPLAT(ALL_BUT_SIGN, Y7)
	SPLAT(EXPONENT, Y9)
	START

loop:
	VMOVUPS (SI)(AX*4), Y0
	VANDPS  Y7, Y0, Y1
	VDIVPS  Y4, Y1, Y1
	VANDPS  Y9, Y1, Y2
	VMAXPS  Y6, Y2, Y2
	VMULPS  Y5, Y2, Y2
	VADDPS  Y2, Y1, Y1
	VSUBPS  Y2, Y1, Y1
	VCMPPS  GREATER, Y8, Y1, Y3
	COUNT(Y3)
	VMINPS  Y8, Y1, Y1
	VMULPS  Y4, Y1, Y1
	COPY_SIGN
	VMOVUPS Y1, (DI)(AX*4)
	NEXT(loop)

	MOVQ BX, clipped+40(FP)
	VZEROUPPER
	RET

// PAST counts, in Y1, the lanes of Y0 that lie above border number i.
#define PAST(i) \
	VBROADCASTSS (4*i)(R9), Y2       \
	VCMPPS       GREATER, Y2, Y0, Y2 \
	VPSUBD       Y2, Y1, Y1

// func roundToTableAVX2(dst, src *float32, n int, levels *[16]float32, borders *[15]float32, step float32)
TEXT ·roundToTableAVX2(SB), NOSPLIT, $0-44
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         levels+24(FP), R8
	MOVQ         borders+32(FP), R9
	VBROADCASTSS step+40(FP), Y4
	START

loop:
	VMOVUPS (SI)(AX*4), Y0
	VDIVPS  Y4, Y0, Y0
	VPXOR   Y1, Y1, Y1
	PAST(0)
	PAST(1)
	PAST(2)
	PAST(3)
	PAST(4)
	PAST(5)
	PAST(6)
	PAST(7)
	PAST(8)
	PAST(9)
	PAST(10)
	PAST(11)
	PAST(12)
	PAST(13)
	PAST(14)

	// The count's low three bits choose within each half of the table, and its fourth between them.
	VPERMPS   (R8), Y1, Y2
	VPERMPS   32(R8), Y1, Y3
	VPSLLD    $28, Y1, Y1
	VBLENDVPS Y1, Y3, Y2, Y1
	VMULPS    Y4, Y1, Y1
	VMOVUPS   Y1, (DI)(AX*4)
	NEXT(loop)

	VZEROUPPER
	RET

// func roundTiesAwayAVX2(dst, src *float32, n int, inverse, step float32)
TEXT ·roundTiesAwayAVX2(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         n+16(FP), CX
	VBROADCASTSS inverse+24(FP), Y4
	VBROADCASTSS step+28(FP), Y5
	SPLAT(JUST_UNDER_HALF, Y6) // a whole half would carry the float32 just under it up to 1
	SPLAT(ALL_BUT_SIGN, Y7)
	START

loop:
	VMOVUPS  (SI)(AX*4), Y0
	VMULPS   Y4, Y0, Y1
	VANDPS   Y7, Y1, Y1
	VADDPS   Y6, Y1, Y1
	VROUNDPS DOWN, Y1, Y1
	VMULPS   Y5, Y1, Y1
	COPY_SIGN
	VMOVUPS  Y1, (DI)(AX*4)
	NEXT(loop)

	VZEROUPPER
	RET

// func compareAVX2(rounded, original *float32, n int) (squares float64, zeros int64, largest float32)
TEXT ·compareAVX2(SB), NOSPLIT, $0-44
	MOVQ   rounded+0(FP), DI
	MOVQ   original+8(FP), SI
	MOVQ   n+16(FP), CX
	SPLAT(ALL_BUT_SIGN, Y7)
	VXORPS Y4, Y4, Y4
	VXORPS Y5, Y5, Y5
	VXORPS Y8, Y8, Y8
	VXORPS Y9, Y9, Y9
	START

loop:
	VMOVUPS (DI)(AX*4), Y0
	VCMPPS  EQUAL, Y4, Y0, Y3
	COUNT(Y3)
	VSUBPS  (SI)(AX*4), Y0, Y0
	VANDPS  Y7, Y0, Y0
	VMAXPS  Y0, Y5, Y5
	WIDEN
	VMULPD  Y1, Y1, Y1
	VMULPD  Y2, Y2, Y2
	VADDPD  Y1, Y8, Y8
	VADDPD  Y2, Y9, Y9
	NEXT(loop)

	SUM_WIDE
	REDUCE(VMAXPS, Y5, X5)
	VMOVSD X8, squares+24(FP)
	MOVQ   BX, zeros+32(FP)
	VMOVSS X5, largest+40(FP)
	VZEROUPPER
	RET

// func fitAffineAVX2(b *affineBlock, low, inverse *lanes, sums *affineSums)
TEXT ·fitAffineAVX2(SB), NOSPLIT, $0-32
	MOVQ    b+0(FP), SI
	MOVQ    low+8(FP), R8
	MOVQ    inverse+16(FP), R9
	MOVQ    sums+24(FP), DI
	MOVQ    $const_SuperBlock, CX
	VMOVUPS (R8), Y4
	VMOVUPS (R9), Y5
	VXORPS  Y6, Y6, Y6
	SPLAT(FIFTEEN, Y7)
	VXORPS  Y8, Y8, Y8
	VXORPS  Y9, Y9, Y9
	VXORPS  Y10, Y10, Y10
	START

loop:
	VMOVUPS  affineBlock_values(SI)(AX*4), Y0
	VSUBPS   Y4, Y0, Y1
	VMULPS   Y5, Y1, Y1
	VROUNDPS TO_EVEN, Y1, Y1
	VMAXPS   Y6, Y1, Y1
	VMINPS   Y7, Y1, Y1
	VMOVUPS  Y1, affineBlock_levels(SI)(AX*4)
	VMULPS   affineBlock_weights(SI)(AX*4), Y1, Y2
	VMULPS   Y2, Y1, Y1
	VMULPS   Y2, Y0, Y0
	VADDPS   Y2, Y8, Y8
	VADDPS   Y1, Y9, Y9
	VADDPS   Y0, Y10, Y10
	NEXT(loop)

	VMOVUPS Y8, affineSums_level(DI)
	VMOVUPS Y9, affineSums_square(DI)
	VMOVUPS Y10, affineSums_product(DI)
	VZEROUPPER
	RET

// func affineLossAVX2(b *affineBlock, low, step, loss *lanes)
TEXT ·affineLossAVX2(SB), NOSPLIT, $0-32
	MOVQ    b+0(FP), SI
	MOVQ    low+8(FP), R8
	MOVQ    step+16(FP), R9
	MOVQ    loss+24(FP), DI
	MOVQ    $const_SuperBlock, CX
	VMOVUPS (R8), Y4
	VMOVUPS (R9), Y5
	VXORPS  Y8, Y8, Y8
	START

loop:
	VMULPS affineBlock_levels(SI)(AX*4), Y5, Y0
	VADDPS Y4, Y0, Y0
	VSUBPS affineBlock_values(SI)(AX*4), Y0, Y0
	VMULPS Y0, Y0, Y0
	VMULPS affineBlock_weights(SI)(AX*4), Y0, Y0
	VADDPS Y0, Y8, Y8
	NEXT(loop)

	VMOVUPS Y8, (DI)
	VZEROUPPER
	RET

// func fitSignedAVX2(values *[q6SubBlock]lanes, inverse, product, square *lanes)
TEXT ·fitSignedAVX2(SB), NOSPLIT, $0-32
	MOVQ    values+0(FP), SI
	MOVQ    inverse+8(FP), R8
	MOVQ    product+16(FP), R9
	MOVQ    square+24(FP), R10
	MOVQ    $(const_Q6SubBlock*const_laneCount), CX
	VMOVUPS (R8), Y5
	SPLAT(MINUS_32, Y6)
	SPLAT(THIRTY_ONE, Y7)
	VXORPS  Y8, Y8, Y8
	VXORPS  Y9, Y9, Y9
	START

loop:
	VMOVUPS  (SI)(AX*4), Y0
	VMULPS   Y5, Y0, Y1
	VROUNDPS TO_EVEN, Y1, Y1
	VMAXPS   Y6, Y1, Y1
	VMINPS   Y7, Y1, Y1
	VMULPS   Y0, Y0, Y2
	VMULPS   Y2, Y0, Y0
	VMULPS   Y1, Y0, Y0
	VMULPS   Y1, Y2, Y2
	VMULPS   Y1, Y2, Y2
	VADDPS   Y0, Y8, Y8
	VADDPS   Y2, Y9, Y9
	NEXT(loop)

	VMOVUPS Y8, (R9)
	VMOVUPS Y9, (R10)
	VZEROUPPER
	RET
