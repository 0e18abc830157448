package main

import "fmt"

const (
	// A product's tile has as many sums as leave registers for one row of the right operand and a few weights.
	productRows, productVectors = 6, 4
	// leftPitchBytes is the distance between the packed rows of the left operand, as in package cpu.
	leftPitchBytes = 1024 + 64
)

// multiplyTile keeps a tile of sums in registers while it walks the depth, and then adds them to memory.
func (g *generator) multiplyTile(valueSize int) {
	floats := func(v vector) vector { return v.as(valueSize, vectorBytes/valueSize) }
	loadOne := map[int]string{floatBytes: "FMOVS", doubleBytes: "FMOVD"}[valueSize]
	signature := fmt.Sprintf("func(sum *float%[1]d, pitch int, left, right *float%[1]d, depth int)", 8*valueSize)
	g.function(fmt.Sprintf("multiplyTile%dNEON", 8*valueSize), signature, func() {
		left, right := g.param("left"), g.param("right")
		var sums [productRows][productVectors]vector
		for row := range sums {
			for col := range productVectors {
				sums[row][col] = floats(g.zeros())
			}
		}
		g.loop("depth", g.param("depth"), 1, func() {
			across, weights := g.next(right, productVectors), g.vectors(productRows/2)
			for row := range sums {
				weight := floats(weights[row%len(weights)])
				g.op(loadOne, left.at(row*leftPitchBytes), weight.scalar())
				for col, sum := range sums[row] {
					g.op("VFMLA", weight.firstLane(), floats(across[col]), sum)
				}
			}
			g.op("ADD", valueSize, left)
		})
		out, pitch := g.param("sum"), g.param("pitch")
		for row := range sums {
			for col, sum := range sums[row] {
				g.mergeInto(out.at(col*vectorBytes), "VFADD", sum)
			}
			g.op("ADD", pitch.shifted(valueSize), out)
		}
	})
}

// reflectRow is the loop of cpu.ReflectRow, for a count that is a multiple of eight.
func (g *generator) reflectRow() {
	const step = 8
	signature := "func(row, v, w, next, product *float64, count int, weights *[3]float64, dots *[8]float64)"
	g.function("reflectRow", signature, func() {
		row, v, w, next, product := g.param("row"), g.param("v"), g.param("w"), g.param("next"), g.param("product")
		rowOut, productOut := g.copyOf(row), g.copyOf(product)
		here := g.vectors(3)
		vHere, wHere, nextHere := here[0].D2(), here[1].D2(), here[2].D2()
		g.op("VLD3R", g.param("weights").at(0), list(vHere, wHere, nextHere))
		dots := []vector{g.zeros().D2(), g.zeros().D2(), g.zeros().D2(), g.zeros().D2()}
		g.loop("columns", g.param("count"), step, func() {
			values, sums := g.next(row, len(dots)), g.next(product, len(dots))
			vs, ws, nexts := g.next(v, len(dots)), g.next(w, len(dots)), g.next(next, len(dots))
			for i, dot := range dots {
				value := values[i].D2()
				g.op("VFMLS", ws[i].D2(), vHere, value)
				g.op("VFMLS", vs[i].D2(), wHere, value)
				g.op("VFMLA", nexts[i].D2(), value, dot)
				g.op("VFMLA", nextHere, value, sums[i].D2())
			}
			g.put(rowOut, values...)
			g.put(productOut, sums...)
		})
		g.put(g.param("dots"), dots...)
	})
}
