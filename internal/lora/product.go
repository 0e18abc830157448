package lora

import (
	"context"
	"slices"

	"tensormorph/internal/tensor"
)

// ranksAtOnce bounds the part of the factors that a read holds.
const ranksAtOnce = 64

// addProduct adds scale · B·A to the outputs of the box that the patch touches. It reads only the rows of B and the
// columns of A that they need. A cell's terms are added in one order, so its value does not depend on the box.
func (g grid) addProduct(ctx context.Context, p patch, scale float32, box tensor.Box, dst []float32) error {
	var rows, sources []int64
	for row := range box.Rows {
		if source, found := p.source(g.original(box.Row + row)); found {
			rows, sources = append(rows, row), append(sources, source)
		}
	}
	if len(rows) == 0 {
		return nil
	}
	first := slices.Min(sources)
	span := slices.Max(sources) - first + 1
	a, releaseA := tensor.Scratch[float32](min(p.rank, ranksAtOnce) * box.Cols)
	defer releaseA()
	b, releaseB := tensor.Scratch[float32](min(p.rank, ranksAtOnce) * span)
	defer releaseB()
	for start := int64(0); start < p.rank; start += ranksAtOnce {
		ranks := min(ranksAtOnce, p.rank-start)
		if err := p.readA(ctx, tensor.Box{Row: start, Col: box.Col, Rows: ranks, Cols: box.Cols}, a); err != nil {
			return err
		}
		if err := p.readB(ctx, tensor.Box{Row: first, Col: start, Rows: span, Cols: ranks}, b); err != nil {
			return err
		}
		for i, row := range rows {
			addRows(dst[row*box.Cols:][:box.Cols], scale, b[(sources[i]-first)*ranks:][:ranks], a)
		}
	}
	return ctx.Err()
}

func (p patch) readA(ctx context.Context, box tensor.Box, dst []float32) error {
	if p.isBias() {
		dst[0] = 1
		return nil
	}
	return p.a.view(p.from.matrix, p.rank, p.ins).Read32(ctx, box.Within(p.ins), dst)
}

func (p patch) readB(ctx context.Context, box tensor.Box, dst []float32) error {
	return p.b.view(p.from.matrix, p.outs, p.rank).Read32(ctx, box.Within(p.rank), dst)
}

// addRows adds scale · weights[k] times row k of the matrix to dst, four rows in each pass over it.
func addRows(dst []float32, scale float32, weights, matrix []float32) {
	width := len(dst)
	for ; len(weights) >= 4; weights, matrix = weights[4:], matrix[4*width:] {
		w0, w1, w2, w3 := scale*weights[0], scale*weights[1], scale*weights[2], scale*weights[3]
		r0, r1, r2, r3 := matrix[:width], matrix[width:][:width], matrix[2*width:][:width], matrix[3*width:][:width]
		for i := range dst {
			dst[i] += (w0*r0[i] + w1*r1[i]) + (w2*r2[i] + w3*r3[i])
		}
	}
	for k, weight := range weights {
		weight *= scale
		for i, value := range matrix[k*width:][:width] {
			dst[i] += weight * value
		}
	}
}
