package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	// tileVectors is the width of a product's tile.
	tileVectors = 2
	// leftPitchBytes is the distance between the packed rows of the left operand, as in package cpu.
	leftPitchBytes = 1024 + 64
)

// precision holds the instructions for one type of float.
type precision struct {
	bits                  string
	size                  int
	broadcast, fused, add func(...operand.Op)
}

func (g *generator) precisions() []precision {
	return []precision{
		{"32", 4, g.VBROADCASTSS, g.VFMADD231PS, g.VADDPS},
		{"64", 8, g.VBROADCASTSD, g.VFMADD231PD, g.VADDPD},
	}
}

// multiplyTile keeps a tile of sums in registers while it walks the depth, and then adds them to memory.
func (g *generator) multiplyTile(p precision) {
	signature := "func(sum *float" + p.bits + ", pitch int, left, right *float" + p.bits + ", depth int)"
	g.function("multiplyTile"+p.bits, signature, func() {
		sum, pitch, left, right := g.param("sum"), g.param("pitch"), g.param("left"), g.param("right")
		depth := g.param("depth")
		sums := make([][tileVectors]reg.VecVirtual, g.set.tileRows)
		for row := range sums {
			for col := range tileVectors {
				sums[row][col] = g.zeros()
			}
		}
		step := g.counter()
		g.loop("depth", step, depth, func() {
			var across [tileVectors]reg.VecVirtual
			for col := range across {
				across[col] = g.loaded(operand.Mem{Base: right, Disp: col * g.set.vectorBytes})
			}
			for row := range sums {
				weight := g.vector()
				p.broadcast(operand.Mem{Base: left, Disp: row * leftPitchBytes}, weight)
				for col := range across {
					p.fused(across[col], weight, sums[row][col])
				}
			}
			g.ADDQ(operand.U32(p.size), left)
			g.ADDQ(operand.U32(tileVectors*g.set.vectorBytes), right)
			g.INCQ(step)
		})
		for row := range sums {
			for col, vector := range sums[row] {
				place := operand.Mem{Base: sum, Disp: col * g.set.vectorBytes}
				p.add(place, vector, vector)
				g.VMOVUPS(vector, place)
			}
			g.LEAQ(operand.Mem{Base: sum, Index: pitch, Scale: uint8(p.size)}, sum)
		}
	})
}
