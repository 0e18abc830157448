//go:build unix && !purego

#include "go_asm.h"
#include "textflag.h"

// func xorBlocksAVX2(data []byte) uint64
TEXT ·xorBlocksAVX2(SB), NOSPLIT, $0-32
	MOVQ  data_base+0(FP), SI
	MOVQ  data_len+8(FP), DI
	ADDQ  SI, DI
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	JMP   check

block:
	VPXOR      (SI), Y0, Y0
	VPXOR      32(SI), Y1, Y1
	VPXOR      64(SI), Y0, Y0
	VPXOR      96(SI), Y1, Y1
	ADDQ       $const_blockBytes, SI

check:
	CMPQ SI, DI
	JCS  block

	// Fold the eight words into one.
	VPXOR        Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPXOR        X1, X0, X0
	VPSRLDQ      $8, X0, X1
	VPXOR        X1, X0, X0
	VMOVQ        X0, ret+24(FP)
	VZEROUPPER
	RET
