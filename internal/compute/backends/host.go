package backends

import (
	"bytes"
	"fmt"
	"math"
	"runtime"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// bandValues are decoded at a time, and stay in the processor's cache as those of a step do.
const bandValues = 256 << 10

// host has the shape of a device, and does the work with the CPU's kernels on one core.
type host struct {
	description accelerator.Description
	kernels     compute.Backend
	blocks      map[accelerator.Handle]compute.Block
	uploaded    accelerator.Handle
}

// OnCPU lets the CPU be checked and timed as devices are. It trusts the views that it is given.
func OnCPU() accelerator.Backend {
	kernels := map[accelerator.Operation][]tensor.DType{}
	for _, operation := range accelerator.Operations {
		kernels[operation] = []tensor.DType{tensor.BF16, tensor.F16, tensor.F32}
	}
	return onCPULike(accelerator.Description{LargestBlock: math.MaxInt64, Kernels: kernels})
}

// onCPULike declares no more than a device does, so that both are timed on the same work.
func onCPULike(device accelerator.Description) accelerator.Backend {
	h := &host{kernels: cpu.New(), blocks: map[accelerator.Handle]compute.Block{}}
	h.description = accelerator.Description{
		Name: CPU, Device: h.kernels.Name(), Driver: fmt.Sprintf("%s, %d threads", runtime.GOARCH, runtime.GOMAXPROCS(0)),
		LargestBlock: device.LargestBlock, Kernels: device.Kernels,
	}
	return h
}

func (h *host) Describe() accelerator.Description { return h.description }

func (h *host) Upload(block compute.Block) (accelerator.Handle, error) {
	block.Data = bytes.Clone(block.Data)
	h.uploaded++
	h.blocks[h.uploaded] = block
	return h.uploaded, nil
}

func (h *host) Free(block accelerator.Handle) error {
	delete(h.blocks, block)
	return nil
}

func (h *host) Close() error { return nil }

func (h *host) cut(view accelerator.View) compute.Block {
	return h.blocks[view.Block].Cut(view.Row, view.Col, view.Rows, view.Cols)
}

func (h *host) Summarise(view accelerator.View, level int, out compute.BlockStats) error {
	down, across := (view.Rows-1)/stats.TileSide+1, (view.Cols-1)/stats.TileSide+1
	all := compute.BlockStats{
		Tiles: make([]stats.Summary, down*across), RowSquares: make([]float64, view.Rows), ColSquares: make([]float64, view.Cols),
	}
	h.kernels.Summarise(h.cut(view), all)
	copy(out.RowSquares, all.RowSquares)
	copy(out.ColSquares, all.ColSquares)
	clear(out.Tiles)
	mergedAcross := (across-1)>>level + 1
	for i := range all.Tiles {
		out.Tiles[(i/across)>>level*mergedAcross+(i%across)>>level].Merge(&all.Tiles[i])
	}
	return nil
}

func (h *host) Compare(a, b accelerator.View, tiles []stats.Pair) error {
	h.kernels.Compare(h.cut(a), h.cut(b), tiles)
	return nil
}

func (h *host) Coarsen(view accelerator.View, rowLevel, colLevel int, out compute.Level) error {
	h.kernels.Coarsen(h.cut(view), rowLevel, colLevel, out)
	return nil
}

func (h *host) Round(view accelerator.View, rounding accelerator.Rounding) (loss accelerator.Loss, _ error) {
	block, height := h.cut(view), max(bandValues/view.Cols, 1)
	if rounding.Down {
		height = view.Rows
	}
	for row := 0; row < view.Rows; row += height {
		loss.Merge(quantise.LinesIn(block.Cut(row, 0, height, view.Cols), rounding.Down).Losses(rounding)[0])
	}
	return loss, nil
}

func (h *host) MultiplyAdd(sum compute.Matrix[float32], left, right accelerator.Operand) error {
	h.kernels.MultiplyAdd32(sum, h.decode(left), h.decode(right))
	return nil
}

func (h *host) decode(factor accelerator.Operand) compute.Matrix[float32] {
	block, values := h.cut(factor.View), compute.NewMatrix[float32](factor.Rows, factor.Cols)
	for row := range block.Rows {
		tensor.Decode(block.DType, block.Cut(row, 0, 1, block.Cols).Data, values.Row(row))
	}
	if factor.Transposed {
		return values.T()
	}
	return values
}
