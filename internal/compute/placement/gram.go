package placement

import (
	"context"
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// longestSum is how many terms a device adds in float32 before float64 takes over.
const longestSum = 32 << 10

// Gram returns the inner product of each two rows of a finite matrix, if a device has taken them. Its error does not
// grow with the rows' length. Otherwise the caller takes them in float64, within OnGram.
func (e *Engine) Gram(ctx context.Context, m compute.Matrix[float32]) (gram compute.Matrix[float64], onDevice bool, err error) {
	whole := tensor.Box{Rows: int64(m.Rows), Cols: int64(m.Cols)}
	units := whole.Count() * whole.Rows
	if e.staysOnCPU(units) {
		return gram, false, nil
	}
	rows := Factor{Box: whole, Read: func() (compute.Matrix[float32], error) { return m, nil }}
	w := &work{operation: accelerator.Product, pieces: []Piece{{factorSource{rows}, whole}}, units: units}
	w.boxwise(grain{whole.Rows, accelerator.ColumnAlignment}, func(backend accelerator.Backend, views []accelerator.View, _ tensor.Box) error {
		if gram.Data == nil {
			gram = compute.NewMatrix[float64](m.Rows, m.Rows)
		}
		return addGram(gram, backend, views[0])
	})
	divide := w.divide
	w.divide = func(largest int64) []call { return divide(min(largest, 4*whole.Rows*longestSum)) }
	onDevice, err = e.try(ctx, w)
	return gram, onDevice, err
}

// addGram refuses products that overflow float32. The backend itself refuses those that underflow.
func addGram(gram compute.Matrix[float64], backend accelerator.Backend, rows accelerator.View) error {
	part := compute.NewMatrix[float32](gram.Rows, gram.Cols)
	if err := backend.MultiplyAdd(part, accelerator.Operand{View: rows}, accelerator.Operand{View: rows, Transposed: true}); err != nil {
		return err
	}
	for cell, value := range part.Data {
		if !(math.Abs(float64(value)) <= math.MaxFloat32) {
			return accelerator.ErrNoKernel
		}
		gram.Data[cell] += float64(value)
	}
	return nil
}

// OnGram runs float64 multiply-adds that Gram left to the CPU, and learns what they cost. Each counts as two in float32.
func (e *Engine) OnGram(multiplyAdds int64, step func()) {
	began := e.now()
	step()
	if !e.staysOnCPU(multiplyAdds) {
		e.learn(&work{operation: accelerator.Product, units: 2 * multiplyAdds}, e.now().Sub(began).Seconds(), 0)
	}
}
