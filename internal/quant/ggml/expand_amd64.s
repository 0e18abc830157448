//go:build !purego

#include "textflag.h"

// func expandAVX2(dst []float32, unpacked []byte, scales, biases []float32, groupValues int, levelOfZero float32)
TEXT ·expandAVX2(SB), NOSPLIT, $0-108
	MOVQ         dst_base+0(FP), DI
	MOVQ         unpacked_base+24(FP), SI
	MOVQ         scales_base+48(FP), R8
	MOVQ         scales_len+56(FP), R10
	MOVQ         biases_base+72(FP), R9
	MOVQ         groupValues+96(FP), R11
	VBROADCASTSS levelOfZero+104(FP), Y0
	XORQ         AX, AX // the value
	XORQ         BX, BX // its group

group:
	VBROADCASTSS (R8)(BX*4), Y1
	VBROADCASTSS (R9)(BX*4), Y2
	LEAQ         (AX)(R11*1), CX // the group's end

sixteen:
	VPMOVSXBD (SI)(AX*1), Y3
	VPMOVSXBD 8(SI)(AX*1), Y4
	VCVTDQ2PS Y3, Y3
	VCVTDQ2PS Y4, Y4
	VADDPS    Y0, Y3, Y3
	VADDPS    Y0, Y4, Y4
	VMULPS    Y1, Y3, Y3
	VMULPS    Y1, Y4, Y4
	VADDPS    Y2, Y3, Y3
	VADDPS    Y2, Y4, Y4
	VMOVUPS   Y3, (DI)(AX*4)
	VMOVUPS   Y4, 32(DI)(AX*4)
	ADDQ      $16, AX
	CMPQ      AX, CX
	JLT       sixteen

	INCQ BX
	CMPQ BX, R10
	JLT  group

	VZEROUPPER
	RET
