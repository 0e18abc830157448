package linalg

import (
	"cmp"
	"context"

	"tensormorph/internal/compute"
)

// Gram returns the lower triangle of AᵀA, summed in float64.
func (e Engine) Gram(ctx context.Context, l Lines) (compute.Matrix[float64], error) {
	e.Backend.NoteCPUOnly(ctx, "the float64 products behind singular values and correlations")
	return e.gram(ctx, l)
}

// InnerProducts is Gram for those who need a cell only to 1e-5 of its columns' norms, so that a device may take them.
func (e Engine) InnerProducts(ctx context.Context, l Lines) (compute.Matrix[float64], error) {
	e.isOffered = true
	return e.gram(ctx, l)
}

// heldBand is the lines of one read or, if a device has multiplied them, their products.
type heldBand struct {
	values       compute.Matrix[float64]
	isMultiplied bool
}

func (e Engine) gram(ctx context.Context, l Lines) (compute.Matrix[float64], error) {
	gram := compute.NewMatrix[float64](l.Width, l.Width)
	held := make([]heldBand, min(l.reads(), max(1, gramValues/(l.perRead()*max(1, l.Width)))))
	for done := 0; done < l.reads(); done += len(held) {
		held = held[:min(len(held), l.reads()-done)]
		err := e.steps(ctx, len(held), l.readMemory(), func(i int) error {
			return e.hold(ctx, l, int64(done+i)*int64(l.perRead()), &held[i])
		})
		if err != nil {
			return gram, err
		}
		for _, band := range held {
			if band.isMultiplied {
				addScaled(gram.Data, 1, band.values.Data)
			} else if err := addTiles(ctx, e, gram, band.values.T(), band.values, true); err != nil {
				return gram, err
			}
		}
	}
	return gram, nil
}

// hold overwrites a band with the read that begins at the line first.
func (e Engine) hold(ctx context.Context, l Lines, first int64, band *heldBand) error {
	var ofDevice error
	err := l.Lend(ctx, first, l.perRead(), func(lines compute.Matrix[float32]) {
		if e.isOffered {
			var products compute.Matrix[float64]
			if products, band.isMultiplied, ofDevice = e.Backend.Gram(ctx, lines.T()); band.isMultiplied {
				band.values = products
				e.Task.Add(int64(GramWork(int64(lines.Rows), l.Width)))
				return
			}
		}
		band.values = widen(lines, band.values.Data)
	})
	return cmp.Or(err, ofDevice)
}

// widen copies a matrix without gaps, into room if that is large enough.
func widen(m compute.Matrix[float32], room []float64) compute.Matrix[float64] {
	if cap(room) < len(m.Data) {
		room = make([]float64, len(m.Data))
	}
	room = room[:len(m.Data)]
	convert(room, m.Data)
	return compute.Matrix[float64]{Data: room, Rows: m.Rows, Cols: m.Cols, RowStride: m.RowStride, ColStride: m.ColStride}
}

// GramWork is about how many multiply-adds Gram takes.
func GramWork(count int64, width int) float64 {
	return float64(count) * float64(width) * float64(width+min(width, tileSide/2)) / 2
}
