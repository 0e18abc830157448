package placement

import (
	"context"
	"strconv"
	"unsafe"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// Factor is one side of a product: a box of a float32 matrix, or its transpose.
type Factor struct {
	// Name is that of the matrix, or the zero Name if it is not worth keeping.
	Name       compute.Name
	Box        tensor.Box
	Transposed bool
	// Read returns the box's values. It is not called while a device has them, and may be called several times.
	Read func() (compute.Matrix[float32], error)
}

// FactorOf is a matrix that is uploaded for one product, if at all.
func FactorOf(m compute.Matrix[float32]) Factor {
	transposed := m.ColStride != 1
	if transposed {
		m = m.T()
	}
	return Factor{
		Box: tensor.Box{Rows: int64(m.Rows), Cols: int64(m.Cols)}, Transposed: transposed,
		Read: func() (compute.Matrix[float32], error) { return m, nil },
	}
}

// Keep is FactorOf for a matrix that many products share. It must not change until release is called.
func (e *Engine) Keep(m compute.Matrix[float32]) (factor Factor, release func()) {
	factor = FactorOf(m)
	factor.Name, release = e.NewName()
	return factor, release
}

// NewName names a matrix that has no identity. Its pieces may stay on a device until release is called.
func (e *Engine) NewName() (name compute.Name, release func()) {
	name.Variant = "kept " + strconv.FormatInt(e.kept.Add(1), 10)
	return name, func() { e.Forget(func(other compute.Name) bool { return other == name }) }
}

// Rows is how many rows the factor has.
func (f Factor) Rows() int { return int(f.turned(f.Box).Rows) }

// T is the transpose.
func (f Factor) T() Factor {
	f.Transposed = !f.Transposed
	return f
}

func (f Factor) matrix() (compute.Matrix[float32], error) {
	m, err := f.Read()
	if f.Transposed {
		m = m.T()
	}
	return m, err
}

// turned converts a box between the factor's axes and the stored ones.
func (f Factor) turned(box tensor.Box) tensor.Box {
	if f.Transposed {
		return box.Transposed()
	}
	return box
}

// factorSource is a Factor as a Source.
type factorSource struct{ Factor }

func (f factorSource) Name() compute.Name { return f.Factor.Name }

func (factorSource) DType() tensor.DType { return tensor.F32 }

func (f factorSource) Lend(_ context.Context, box tensor.Box, use func(compute.Block) error) error {
	m, err := f.Read()
	if err != nil {
		return err
	}
	m = m.Cut(int(box.Row-f.Box.Row), int(box.Col-f.Box.Col), int(box.Rows), int(box.Cols))
	if m.ColStride != 1 {
		room, release := tensor.Scratch[float32](box.Count())
		defer release()
		m = packed(m, room)
	}
	data := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(m.Data))), 4*((m.Rows-1)*m.RowStride+m.Cols))
	return use(compute.Block{DType: tensor.F32, Data: data, Rows: m.Rows, Cols: m.Cols, Pitch: 4 * m.RowStride})
}

// packed copies a matrix into room, row-major. It goes by strips, whose columns stay in the processor's cache.
func packed(m compute.Matrix[float32], room []float32) compute.Matrix[float32] {
	const strip = 16
	out := compute.MatrixOf(room, m.Rows, m.Cols)
	for first := 0; first < m.Cols; first += strip {
		for row := range m.Rows {
			for col := first; col < min(first+strip, m.Cols); col++ {
				out.Data[row*m.Cols+col] = m.At(row, col)
			}
		}
	}
	return out
}

// MultipliesOnDevice reports whether a device is ready for products, so that steps of them should be larger.
func (e *Engine) MultipliesOnDevice() bool { return e.isReadyFor(accelerator.Product) }

// MultiplyAdd adds left × right to sum, which overlaps neither.
func (e *Engine) MultiplyAdd(ctx context.Context, sum compute.Matrix[float32], left, right Factor) error {
	onCPU := func(kernels compute.Backend) error {
		a, err := left.matrix()
		if err != nil {
			return err
		}
		b, err := right.matrix()
		if err == nil {
			kernels.MultiplyAdd32(sum, a, b)
		}
		return err
	}
	whole := term{cells: tensor.Box{Rows: int64(sum.Rows), Cols: int64(sum.Cols)}, depth: left.turned(left.Box).Cols}
	units := whole.cells.Count() * whole.depth
	if e.staysOnCPU(units) {
		return onCPU(e.cpu)
	}
	p := &product{sum: sum, left: left, right: right}
	p.work = work{
		operation: accelerator.Product, units: units, onCPU: onCPU,
		pieces: []Piece{{factorSource{left}, left.Box}, {factorSource{right}, right.Box}},
		divide: func(largest int64) []call { return p.calls(whole, largest) },
	}
	onDevice, err := e.do(ctx, &p.work)
	if onDevice && p.partial.Data != nil {
		for row := range sum.Rows {
			for col, value := range p.partial.Row(row) {
				sum.Data[row*sum.RowStride+col*sum.ColStride] += value
			}
		}
	}
	return err
}

type product struct {
	work
	sum         compute.Matrix[float32]
	left, right Factor
	// partial gathers the terms of a product that is cut, so that sum is untouched if a later one fails.
	partial compute.Matrix[float32]
}

// term is what a run of the inner dimension adds to some cells of a product.
type term struct {
	cells        tensor.Box
	first, depth int64
}

func (p *product) calls(whole term, largest int64) (calls []call) {
	terms := p.cut(whole, largest)
	for _, t := range terms {
		calls = append(calls, call{p.piecesOf(t), func(backend accelerator.Backend, views []accelerator.View) error {
			sum := p.sum
			if len(terms) > 1 {
				if p.partial.Data == nil {
					p.partial = compute.NewMatrix[float32](sum.Rows, sum.Cols)
				}
				sum = p.partial.Cut(int(t.cells.Row), int(t.cells.Col), int(t.cells.Rows), int(t.cells.Cols))
			}
			return backend.MultiplyAdd(sum,
				accelerator.Operand{View: views[0], Transposed: p.left.Transposed},
				accelerator.Operand{View: views[1], Transposed: p.right.Transposed})
		}})
	}
	return calls
}

func (p *product) piecesOf(t term) []Piece {
	ofLeft := tensor.Box{Row: t.cells.Row, Rows: t.cells.Rows, Col: t.first, Cols: t.depth}
	ofRight := tensor.Box{Row: t.first, Rows: t.depth, Col: t.cells.Col, Cols: t.cells.Cols}
	return []Piece{p.pieces[0].within(p.left.turned(ofLeft)), p.pieces[1].within(p.right.turned(ofRight))}
}

// cut halves the longer side of a factor that is too large, until both fit. It is nil if they never do.
func (p *product) cut(t term, largest int64) []term {
	pieces := p.piecesOf(t)
	leftFits, rightFits := pieces[0].bytes() <= largest, pieces[1].bytes() <= largest
	if leftFits && rightFits {
		return []term{t}
	}
	a, b := t, t
	length, rest, start := &a.depth, &b.depth, &b.first
	if !leftFits && t.cells.Rows > t.depth {
		length, rest, start = &a.cells.Rows, &b.cells.Rows, &b.cells.Row
	} else if leftFits && t.cells.Cols > t.depth {
		length, rest, start = &a.cells.Cols, &b.cells.Cols, &b.cells.Col
	}
	if *length = firstHalf(*length, accelerator.ColumnAlignment); *length == 0 {
		return nil
	}
	*rest, *start = *rest-*length, *start+*length
	before, after := p.cut(a, largest), p.cut(b, largest)
	if before == nil || after == nil {
		return nil
	}
	return append(before, after...)
}
